//! Turns one case's files into an answer key, or into the reason why it is set aside.

use std::path::Path;
use std::sync::Arc;

use super::layout::CaseFiles;
use crate::check::diff::Row;
use crate::check::{AnswerKey, Comparison, Solved};
use crate::config::{Config, ProblemSettings};
use crate::model::{Digest, Notice, ProblemId, ShownPath, Verdict};
use crate::puzzle::{self, Puzzle, Untidiness};
use crate::text::{self, Decoded, Form, Guess};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Entry, ReadRules, Wait};

/// The size limit of a case's files, unless the limit on a student's output is higher. Students do
/// not hand inputs in, so an input may be larger than a student's file.
pub const MAX_INPUT_BYTES: u64 = 64 << 20;

/// Reads the cases of one problem.
pub struct CaseReader<'a> {
    pub problem: &'a ProblemId,
    pub folder: &'a Path,
    pub settings: &'a ProblemSettings,
    pub config: &'a Config,
    pub rules: &'a ReadRules,
    /// True if a case needs no answer file, because the problem is interactive or the teacher's
    /// solution makes the answers.
    pub may_lack_answer: bool,
    /// True if programs get each input exactly as it was saved, as in an ICPC package.
    pub keeps_input_bytes: bool,
    /// The size of the longest answer that a student could give.
    pub max_output_bytes: u64,
    /// True if a checker reads the answer file, which then need not be a possible output.
    pub has_checker: bool,
}

/// The result of reading one case.
#[derive(Clone, Default)]
pub struct LoadedCase {
    /// The digest that identifies the input. A case that is set aside has one too, provided that
    /// its input could be read.
    pub input: Option<Digest>,
    /// `None` if the case is set aside.
    pub key: Option<Arc<AnswerKey>>,
    pub notices: Vec<Notice>,
    /// The case's files whose encoding had to be guessed.
    pub guesses: Vec<(ShownPath, Guess)>,
}

impl CaseReader<'_> {
    /// Reads one case. An `Err` means that a file is not ready yet. A faulty case is `Ok`, with a
    /// notice and no key.
    pub fn read(&self, files: &CaseFiles, comparison: Comparison) -> Result<LoadedCase, Wait> {
        let mut loaded = LoadedCase::default();
        match self.key(files, comparison, &mut loaded) {
            Ok(key) => Ok(LoadedCase {
                key: Some(Arc::new(key)),
                ..loaded
            }),
            Err(Unread::Later(wait)) => Err(wait),
            Err(Unread::Faulty(notice)) => Ok(LoadedCase {
                notices: vec![notice],
                ..loaded
            }),
        }
    }

    /// Builds the case's answer key. The input's digest, warnings and guessed encodings are added
    /// to `loaded` along the way.
    fn key(
        &self,
        files: &CaseFiles,
        comparison: Comparison,
        loaded: &mut LoadedCase,
    ) -> Result<AnswerKey, Unread> {
        let region = self.config.region;
        let max_bytes = MAX_INPUT_BYTES.max(self.max_output_bytes);
        let saved = self.bytes(files.input, max_bytes)?;
        let input = text::decode(&saved, region);
        let mut untidy = untidy_encoding(&input);
        let solved = self
            .settings
            .solver
            .map(|puzzle| {
                self.solve(
                    puzzle,
                    comparison,
                    files,
                    input.bytes(),
                    &mut untidy,
                    &mut loaded.notices,
                )
            })
            .transpose()?;
        let clean = solved
            .as_ref()
            .map_or_else(|| clean_input(&saved, &input), |key| key.input.to_vec());
        // A guessed encoding depends on `region`. Such an input is identified by its bytes on disk,
        // so that changing `region` does not look like a new input.
        let depends_on_region = solved.is_none() && input.guess().is_some();
        loaded.input = Some(Digest::of(if depends_on_region { &saved } else { &clean }));

        // A package's input is still identified by its clean copy, so that saving it with other
        // line ends does not make it a new input, which students would have to answer again.
        let is_verbatim = self.keeps_input_bytes && solved.is_none();
        let given = if is_verbatim {
            untidy.clear();
            loaded
                .notices
                .extend(self.warn_of_windows_form(files.input, &saved));
            saved
        } else {
            loaded
                .guesses
                .extend(input.guess().map(|guess| (self.shown(files.input), guess)));
            clean
        };

        let answer = files
            .answer
            .map(|file| self.bytes(file, max_bytes))
            .transpose()?;
        if let Some((file, bytes)) = files.answer.zip(answer.as_ref())
            && comparison.reads_bytes()
        {
            loaded
                .notices
                .extend(self.warn_of_windows_form(file, bytes));
        }
        let decoded = answer
            .as_ref()
            .map(|answer| comparison.decode(answer, region));
        loaded.guesses.extend(
            files
                .answer
                .map(|file| self.shown(file))
                .zip(decoded.as_ref().and_then(Decoded::guess)),
        );
        let key = match (solved, decoded) {
            (Some(key), _) => key,
            (None, Some(answer)) => {
                AnswerKey::from_teacher(given, answer.bytes().into(), comparison, region)
            }
            (None, None) if self.may_lack_answer && !files.is_tentative => {
                AnswerKey::from_teacher(given, Vec::new(), comparison, region)
            }
            (None, None) => return Err(self.lacks_an_answer(files).into()),
        };
        if let Some((file, answer)) = files.answer.zip(answer).filter(|_| key.puzzle().is_some()) {
            self.check_against_solver(&key, file, &answer)?;
        }
        if key.answer.len() as u64 > self.max_output_bytes && !self.has_checker {
            return Err(self
                .set_aside(
                    files.input,
                    "its answer is larger than a student may hand in; raise `max_file_mib`",
                )
                .into());
        }
        if !untidy.is_empty() {
            let forms = text::list(untidy.iter().map(|form| form.description()), untidy.len());
            let clean = self
                .config
                .paths
                .shown(&self.config.paths.clean_input(self.problem, &files.id));
            let message = format!(
                "a student's program would misread this input ({forms}); hand out the clean copy, {clean}"
            );
            loaded
                .notices
                .push(Notice::warning(self.shown(files.input), message));
        }
        Ok(key)
    }

    /// Parses the input as a built-in puzzle, and makes a key from the solver's answer. If the
    /// input is valid for a different puzzle, the error suggests moving it there.
    fn solve(
        &self,
        puzzle: &'static dyn Puzzle,
        comparison: Comparison,
        files: &CaseFiles,
        input: &[u8],
        untidy: &mut Vec<Untidiness>,
        notices: &mut Vec<Notice>,
    ) -> Result<AnswerKey, Notice> {
        let reading = puzzle.read(input).map_err(|error| {
            let fault = format!("column {}: {error}", error.column);
            let other = puzzle::PUZZLES
                .iter()
                .find(|other| other.read(input).is_ok());
            let notice = match other {
                Some(other) => {
                    let likely_path = self
                        .config
                        .paths
                        .shown(&self.config.paths.problems)
                        .join(other.name())
                        .join(&files.input.path);
                    self.set_aside(
                        files.input,
                        &format!(
                            "{fault}. It is a valid {} input; does it belong at {likely_path}?",
                            other.name()
                        ),
                    )
                }
                None => self.set_aside(files.input, &fault),
            };
            // A `.txt` file may never have been meant as a case, so it gets only a warning.
            let notice = if files.is_tentative {
                Notice::warning(
                    self.shown(files.input),
                    format!("this is not used, because it is not a valid input ({fault})"),
                )
            } else {
                notice
            };
            notice.at_line(error.line)
        })?;
        untidy.extend(reading.untidy);
        let over_limit = reading.over_limit.map(|remark| {
            Notice::warning(
                self.shown(files.input),
                format!("{}; a correct program may fail on it", remark.message),
            )
            .at_line(remark.line)
        });
        notices.extend(over_limit);
        Ok(AnswerKey::from_solver(
            Solved::new(puzzle, reading.input),
            comparison,
            self.config.region,
        ))
    }

    /// Checks the teacher's answer file against the built-in solver. The error quotes the first
    /// line that differs.
    fn check_against_solver(
        &self,
        key: &AnswerKey,
        file: &Entry,
        answer: &[u8],
    ) -> Result<(), Notice> {
        let judgement = key.judge(answer);
        if judgement.finding.verdict == Verdict::Accepted {
            return Ok(());
        }
        let first = judgement
            .diff
            .iter()
            .flat_map(|diff| &diff.rows)
            .find_map(|row| match row {
                Row::Changed {
                    expected, given, ..
                } => Some((
                    given.number,
                    format!(
                        "it has `{}` where the solver has `{}`",
                        given.text(),
                        expected.text()
                    ),
                )),
                Row::Missing(expected) => {
                    Some((expected.number, format!("it lacks `{}`", expected.text())))
                }
                Row::Extra(given) => {
                    Some((given.number, format!("it has `{}` as well", given.text())))
                }
                _ => None,
            });
        let (line, how) = first.map_or((None, "it is not text".to_owned()), |(line, how)| {
            (Some(line), how)
        });
        let fault = format!(
            "this answer disagrees with the built-in solver: {how}. Delete it, or set solver = \"none\" to use it"
        );
        Err(self.set_aside(file, &fault).at_line(line))
    }

    /// Warns if a file that is used byte for byte seems to have been saved by a Windows editor.
    fn warn_of_windows_form(&self, file: &Entry, bytes: &[u8]) -> Option<Notice> {
        let marks = [&b"\xEF\xBB\xBF"[..], b"\xFF\xFE", b"\xFE\xFF"];
        let form = if marks.iter().any(|mark| bytes.starts_with(mark)) {
            "starts with a byte order mark"
        } else if bytes
            .split_inclusive(|byte| *byte == b'\n')
            .next()?
            .ends_with(b"\r\n")
        {
            "has Windows line ends"
        } else {
            return None;
        };
        let message = format!(
            "this file {form}. A package's files are used byte for byte, so a right program may fail. Save it as plain UTF-8 with Unix line ends"
        );
        Some(Notice::warning(self.shown(file), message))
    }

    fn lacks_an_answer(&self, files: &CaseFiles) -> Notice {
        let (id, solvers) = (&files.id, text::list(puzzle::names(), 20));
        if files.is_tentative {
            return Notice::warning(
                self.shown(files.input),
                format!("this is not used; a case is {id}.in with its answer in {id}.ans"),
            );
        }
        self.set_aside(
            files.input,
            &format!(
                "it has no answer. Put one beside it as {}.ans, or name a `solution` or a `solver` ({solvers}) in problem.toml",
                id.last_part()
            ),
        )
    }

    fn bytes(&self, file: &Entry, limit: u64) -> Result<Vec<u8>, Unread> {
        let path = self.folder.join(&file.raw);
        match teacher_file::read(&path, limit, &self.config.paths, self.rules) {
            // The file was moved or deleted after the folder was listed, so try again later.
            Err(Unread::Faulty(_)) if path.try_exists().is_ok_and(|exists| !exists) => {
                Err(Unread::Later(Wait::Unsettled))
            }
            read => read,
        }
    }

    fn set_aside(&self, file: &Entry, fault: &str) -> Notice {
        Notice::error(self.shown(file), format!("{fault} (the case is set aside)"))
    }

    fn shown(&self, file: &Entry) -> ShownPath {
        self.config.paths.shown(&self.folder.join(&file.raw))
    }
}

/// Lists the features of an input's encoding that would trip up a student's program.
fn untidy_encoding(input: &Decoded) -> Vec<Untidiness> {
    let encoding = match input.form {
        Form::Utf8 | Form::Guessed(_) => None,
        Form::MarkedUtf8 => Some(Untidiness::ByteOrderMark),
        Form::Utf16 => Some(Untidiness::Utf16),
    };
    encoding
        .into_iter()
        .chain(
            input
                .text
                .contains('\u{A0}')
                .then_some(Untidiness::NoBreakSpaces),
        )
        .collect()
}

/// Makes the copy of an input that programs and students get, for a problem with no built-in
/// solver.
///
/// The input's format is unknown, so the clean-up is minimal: text becomes UTF-8 with plain line
/// ends, plain spaces and a final newline. An input that is not text gets no clean-up.
fn clean_input(saved: &[u8], input: &Decoded) -> Vec<u8> {
    match str::from_utf8(input.bytes()) {
        Ok(text) if !text.is_empty() && !text.contains('\0') => {
            let text = input.document().replace('\u{A0}', " ");
            (if text.ends_with('\n') {
                text
            } else {
                text + "\n"
            })
            .into_bytes()
        }
        _ if input.guess().is_some() => saved.to_owned(),
        _ => input.bytes().to_owned(),
    }
}

//! Works out from their names which files in a problem's folder make up which case.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::model::{CaseId, Notice, ShownPath};
use crate::names::{self, Half, TeacherFile};
use crate::workspace::Entry;

/// A problem's cases in order, with warnings about the files that are not used.
#[derive(Default)]
pub struct Layout<'a> {
    pub cases: Vec<CaseFiles<'a>>,
    pub notices: Vec<Notice>,
}

/// The order in which a problem's cases are judged and listed.
#[derive(Clone, Copy)]
pub enum CaseOrder {
    /// As people count, so `9` comes before `10`.
    Natural,
    /// By the bytes of each part of the path, as in an ICPC package, so `10` comes before `9`.
    Lexicographic,
}

impl CaseOrder {
    pub fn compare(self, a: &CaseId, b: &CaseId) -> Ordering {
        match self {
            Self::Natural => a.cmp(b),
            Self::Lexicographic => a.as_str().split('/').cmp(b.as_str().split('/')),
        }
    }
}

/// The files of one case.
pub struct CaseFiles<'a> {
    pub id: CaseId,
    pub input: &'a Entry,
    pub answer: Option<&'a Entry>,
    /// True if the input is a plain `.txt` file, which may just as well be a note. It counts as a
    /// case only if it has an answer file or the built-in solver can read it.
    pub is_tentative: bool,
    /// True if the files follow another judge's naming, such as `input1.txt` and `output1.txt`.
    pub is_foreign: bool,
}

/// The kind of problem, as far as it affects which files count as cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayoutStyle {
    /// Each input needs an answer file.
    NeedsAnswerFiles,
    /// A program makes the answers, so an input needs no answer file.
    Solved(AnswerSource),
    /// An ICPC package. Only the usual extensions count, and other files are ignored without a
    /// warning.
    Package,
}

/// The program that makes a problem's answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnswerSource {
    BuiltInSolver,
    TeachersSolution,
}

/// The files that could be the input or the answer of one case. In each list, the lowest rank wins.
#[derive(Default)]
struct Candidates<'a> {
    inputs: Vec<(Rank, &'a Entry)>,
    answers: Vec<(Rank, &'a Entry)>,
}

/// How clearly a file's name marks it as an input or an answer, clearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// `1.in` or `1.ans`.
    Usual,
    /// Another judge's naming, such as `input1.txt`.
    Foreign,
    /// `1.txt` as an input, or `1.out` as an answer.
    Weak,
}

impl<'a> Layout<'a> {
    /// Pairs `files` into cases. `folder` is the problem's folder, for use in warnings.
    pub fn of(mut files: Vec<&'a Entry>, style: LayoutStyle, folder: &ShownPath) -> Self {
        // Among files of equal rank, the plainest name wins: `1.in` before `1.IN` and `1.in.txt`.
        files.sort_by_key(|file| (file.path.len(), std::cmp::Reverse(&file.path)));
        let mut layout = Self::default();
        let mut by_case: BTreeMap<CaseId, Candidates> = BTreeMap::new();
        let mut warn = |file: &Entry, message: String| {
            layout
                .notices
                .push(Notice::warning(folder.join(&file.path), message))
        };
        let foreign = if style == LayoutStyle::Package {
            HashMap::new()
        } else {
            foreign_names(&files, style)
        };
        for file in files {
            let (half, rank, stem) = match (
                foreign.get(file.path.as_str()),
                TeacherFile::of(&file.path),
            ) {
                (Some((half, case)), _) => (*half, Rank::Foreign, case.as_str()),
                (_, TeacherFile::Input(stem)) => (Half::Input, Rank::Usual, stem),
                (_, TeacherFile::Answer(stem)) => (Half::Answer, Rank::Usual, stem),
                (_, TeacherFile::Output(stem)) => (Half::Answer, Rank::Weak, stem),
                _ if style == LayoutStyle::Package => continue,
                (_, TeacherFile::Text(stem)) => (Half::Input, Rank::Weak, stem),
                _ if TeacherFile::of(file.name()) == TeacherFile::Settings => {
                    warn(
                        file,
                        format!(
                            "these settings are not read; they belong in {folder}/problem.toml"
                        ),
                    );
                    continue;
                }
                _ if names::is_source_code(file.name()) => {
                    warn(file, "this is not used. Name it in problem.toml as `solution`, `validator`, `checker` or `generator`".into());
                    continue;
                }
                _ => {
                    warn(
                        file,
                        format!(
                            "this is not used; a case is {folder}/<case>.in. Start its name with a dot to hide it"
                        ),
                    );
                    continue;
                }
            };
            let candidates = by_case
                .entry(CaseId::new(stem.strip_prefix("data/").unwrap_or(stem)))
                .or_default();
            match half {
                Half::Input => candidates.inputs.push((rank, file)),
                Half::Answer => candidates.answers.push((rank, file)),
            }
        }
        for (
            id,
            Candidates {
                mut inputs,
                mut answers,
            },
        ) in by_case
        {
            inputs.sort_by_key(|(rank, _)| *rank);
            answers.sort_by_key(|(rank, _)| *rank);
            let Some(&(rank, input)) = inputs.first() else {
                let message =
                    format!("this answer has no input; put its input at {folder}/{id}.in");
                answers
                    .iter()
                    .filter(|_| style != LayoutStyle::Package)
                    .for_each(|(_, file)| warn(file, message.clone()));
                continue;
            };
            for (role, candidates) in [("input", &inputs), ("answer", &answers)] {
                for (_, spare) in candidates
                    .iter()
                    .skip(1)
                    .filter(|(rank, _)| !(style == LayoutStyle::Package && *rank == Rank::Weak))
                {
                    warn(
                        spare,
                        format!(
                            "this is not used: case {id} takes its {role} from {}. Remove or rename one",
                            candidates[0].1.path
                        ),
                    );
                }
            }
            let answer = answers.first().map(|(_, file)| *file);
            layout.cases.push(CaseFiles {
                id,
                input,
                answer,
                is_tentative: rank == Rank::Weak,
                is_foreign: rank == Rank::Foreign,
            });
        }
        layout
    }
}

/// Finds the files that form cases by another judge's naming. Maps each such path to its half of
/// the case (input or answer) and to the case's name.
fn foreign_names<'a>(files: &[&'a Entry], style: LayoutStyle) -> HashMap<&'a str, (Half, String)> {
    let halves: Vec<_> = files
        .iter()
        .filter_map(|file| Some((file.path.as_str(), names::half_of_a_case(&file.path)?)))
        .collect();
    let present: HashSet<_> = halves
        .iter()
        .map(|(_, (half, case))| (*half, case))
        .collect();
    let usual_answers: HashSet<_> = files
        .iter()
        .filter_map(|file| match TeacherFile::of(&file.path) {
            TeacherFile::Answer(stem) | TeacherFile::Output(stem) => Some(stem),
            _ => None,
        })
        .collect();
    // This maps a case's name by the foreign naming to the name that the case gets. The two differ
    // with a built-in solver: `input1.txt` is then the case `input1` even without an answer file,
    // and keeps that name if `output1.txt` is added.
    let mut names: HashMap<&String, &str> = HashMap::new();
    for (path, (_, case)) in halves.iter().filter(|(_, (half, _))| *half == Half::Input) {
        let stem = match TeacherFile::of(path) {
            TeacherFile::Input(stem) | TeacherFile::Text(stem) => Some(stem),
            _ => None,
        };
        // `input1.txt` beside `input1.ans` is already a case by the usual naming.
        if stem.is_some_and(|stem| usual_answers.contains(stem)) {
            continue;
        }
        if present.contains(&(Half::Answer, case))
            || style == LayoutStyle::Solved(AnswerSource::TeachersSolution)
        {
            names.insert(
                case,
                stem.filter(|_| style == LayoutStyle::Solved(AnswerSource::BuiltInSolver))
                    .unwrap_or(case),
            );
        }
    }
    halves
        .iter()
        .filter_map(|(path, (half, case))| Some((*path, (*half, (*names.get(case)?).to_owned()))))
        .collect()
}

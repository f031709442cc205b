//! Fills in a package's statement with its name, its constants and its samples.
//!
//! Each sample is shown where the statement asks for it, and the rest follow at the end. A sample's
//! files are headed by their own names, which read the same in every locale.

use serde_json::Value;

use super::Package;
use super::metadata::Feature;
use super::yaml::scalar;
use crate::locale::Locale;
use crate::model::{CaseId, Handout, Statement};
use crate::problems::files::Files;
use crate::problems::handout::LanguageFit;
use crate::problems::programs::with_constants;
use crate::workspace::teacher_file::Unread;
use crate::{statement, text};

/// A sample's file is cut off after this many letters.
const MAX_SHOWN_LETTERS: usize = 4000;
const MAX_SAMPLES: usize = 50;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The name and the text of each file that is shown for one sample.
type Sample = Vec<(String, String)>;

impl Package {
    pub fn fill_in(&self, handout: &mut Handout, files: &mut Files, cases: &[CaseId]) {
        self.add_names(handout);
        if !self.has_metadata || handout.statements.is_empty() {
            return;
        }
        let samples = self.samples(files, cases);
        for statement in handout.statements.values_mut() {
            match statement {
                Statement::Markdown(text) => {
                    let filled = with_constants(text.as_bytes().into(), Some(&self.constants));
                    *text = with_samples(
                        &String::from_utf8_lossy(&filled),
                        ["{{nextsample}}", "{{remainingsamples}}"],
                        samples.iter().map(as_markdown),
                    );
                }
                Statement::Tex(text) => {
                    *text = with_samples(
                        &self.with_tex_constants(text),
                        ["\\nextsample", "\\remainingsamples"],
                        samples.iter().map(as_latex),
                    );
                }
            }
        }
    }

    /// Makes the package's name the title, unless the statement opens with a title of its own. A
    /// package's statement usually has no title, so a later heading only names a section.
    fn add_names(&self, handout: &mut Handout) {
        let metadata = self.metadata.spellings().unwrap_or_default();
        for locale in Locale::all() {
            let name = match &metadata["name"] {
                Value::Object(by_language) => by_language
                    .iter()
                    .min_by_key(|(tag, _)| LanguageFit::of(Some(tag), locale))
                    .map(|(_, name)| scalar(name)),
                name => name.as_str().map(str::to_owned),
            };
            let own_title = handout.statements.get(&locale).and_then(statement::title);
            if !own_title.is_some_and(|title| title.is_at_start) {
                let name = name.as_deref().and_then(statement::as_title);
                handout.titles.extend(name.map(|name| (locale, name)));
            }
        }
    }

    /// Replaces each `\constant{name}`. An unknown name is left as it is.
    fn with_tex_constants(&self, text: &str) -> String {
        const COMMAND: &str = "\\constant{";
        let mut pieces = text.split(COMMAND);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece
                .split_once('}')
                .and_then(|(name, rest)| Some([self.constants.get(name)?.as_str(), rest]));
            filled.extend(known.unwrap_or([COMMAND, piece]));
        }
        filled
    }

    /// Reads the samples in order. A log of an interaction is a sample even without an input.
    fn samples(&self, files: &mut Files, cases: &[CaseId]) -> Vec<Sample> {
        let logs = files.below("data/sample").into_iter().filter_map(|file| {
            file.path
                .strip_prefix("data/")?
                .strip_suffix(".interaction")
        });
        let mut names: Vec<_> = cases
            .iter()
            .map(CaseId::as_str)
            .filter(|name| name.starts_with("sample/"))
            .chain(logs)
            .collect();
        names.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        names.dedup();
        if names.len() > MAX_SAMPLES {
            let message = format!("the statement shows only the first {MAX_SAMPLES} samples");
            files.warn("data/sample", &message);
        }
        let shown = names.into_iter().take(MAX_SAMPLES);
        shown.map(|name| self.sample(files, name)).collect()
    }

    fn sample(&self, files: &mut Files, name: &str) -> Sample {
        // Each part has the ending that heads it, and the endings of the files that may stand for
        // it, best first. An interactor's input and answer hold what the program must find out.
        let parts: &[(&str, &[&str])] = if files.get(&format!("data/{name}.interaction")).is_some()
        {
            &[("interaction", &["interaction"])]
        } else if self.has(Feature::Interactive) {
            &[
                ("in", &["in.statement"]),
                ("ans", &["ans.statement", "out"]),
            ]
        } else {
            &[
                ("in", &["in.statement", "in"]),
                ("ans", &["ans.statement", "out", "ans"]),
            ]
        };
        let mut sample = Sample::new();
        for (heading, endings) in parts {
            let Some(file) = endings
                .iter()
                .find_map(|ending| files.get(&format!("data/{name}.{ending}")))
            else {
                continue;
            };
            match files.read(file, MAX_FILE_BYTES) {
                Ok(bytes) => {
                    let text = text::decode(&bytes, files.config.region).document();
                    let shown = text::clip(text.trim_end_matches('\n'), MAX_SHOWN_LETTERS);
                    sample.push((format!("{name}.{heading}"), shown));
                }
                Err(Unread::Later(wait)) => files.wait = Some(wait),
                Err(Unread::Faulty(_)) => files.warn(
                    &file.path,
                    "the statement does not show this file, because it is over 1 MiB or cannot be read",
                ),
            }
        }
        sample
    }
}

/// Replaces the commands `next` and `remaining` with samples, and appends any that are left.
fn with_samples(
    text: &str,
    [next, remaining]: [&str; 2],
    mut samples: impl Iterator<Item = String>,
) -> String {
    let mut filled = String::new();
    for section in text.split(remaining) {
        for (at, piece) in section.split(next).enumerate() {
            filled.extend(samples.by_ref().take(usize::from(at > 0)));
            filled.push_str(piece);
        }
        filled.extend(&mut samples);
    }
    filled
}

fn as_markdown(sample: &Sample) -> String {
    let blocks = sample.iter().map(|(name, text)| {
        // The fence is longer than any run of backticks in the sample, which so cannot close it.
        let longest_run = text.split(|letter| letter != '`').map(str::len).max();
        let fence = "`".repeat(longest_run.unwrap_or_default() + 3);
        format!("\n\n`{name}`\n\n{fence}\n{text}\n{fence}\n\n")
    });
    blocks.collect()
}

fn as_latex(sample: &Sample) -> String {
    let blocks = sample
        .iter()
        .map(|(name, text)| format!("\n\n\\verb|{name}|\n{}\n", statement::verbatim(text)));
    blocks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_go_where_they_are_asked_for_and_the_rest_at_the_end() {
        for (text, filled) in [
            ("a", "a123"),
            ("aNbNc", "a1b2c3"),
            ("aNbRcNdR", "a1b23cd"),
            ("NNNNa", "123a"),
        ] {
            let samples = ["1", "2", "3"].map(String::from).into_iter();
            assert_eq!(with_samples(text, ["N", "R"], samples), filled);
        }
    }

    #[test]
    fn a_sample_cannot_close_its_own_block() {
        let sample = vec![("1.in".to_owned(), "```\n# a".to_owned())];
        assert!(as_markdown(&sample).contains("``````\n```\n# a\n``````\n"));
    }
}

//! Diagnoses a student's mistake by finding a known wrong program that prints the same outputs. A
//! known wrong program is one of a puzzle's wrong solvers, or one that the teacher supplied.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{AnswerKey, Finding};
use crate::model::message::{self, Insight, Support};
use crate::model::{Digest, Hint, Verdict};
use crate::puzzle::{Mistake, MistakeId, Puzzle};
use crate::text;

/// One of the student's outputs, right or wrong, with the key of its case.
pub struct JudgedOutput<'a> {
    pub key: &'a AnswerKey,
    pub finding: &'a Finding,
}

/// A wrong program that the teacher supplied, with what it prints on each case.
#[derive(Clone, Debug)]
pub struct TeachersMistake {
    pub code: Arc<str>,
    pub hint: String,
    /// Maps the digest of a case's answer key to the fingerprint of the program's output. A case is
    /// absent if the program gave no output to compare, or has yet to run on it.
    pub fingerprints: HashMap<Digest, Digest>,
}

/// A known mistake that the student may have made.
#[derive(Clone, Copy)]
pub enum Suspect<'a> {
    BuiltIn(MistakeId, &'static Mistake),
    Teachers(&'a TeachersMistake),
}

/// The known mistakes that best fit a student's outputs. The default means that none fits.
#[derive(Default)]
pub struct Diagnosis {
    /// One hint for each code of mistake that fits.
    pub hints: Vec<Hint>,
    /// The first mistake that fits, if it is a built-in one. Pictures are drawn for this mistake.
    pub likeliest: Option<MistakeId>,
    /// Whether the diagnosis rests on more than a single wrong number, which could match by chance.
    pub is_firm: bool,
    /// The digests of the answer keys whose outputs the diagnosis does not explain.
    pub exceptions: HashSet<Digest>,
}

impl<'a> Suspect<'a> {
    /// The puzzle's mistakes and the teacher's, except those whose names are in `ruled_out`.
    pub fn all(
        puzzle: Option<&'static dyn Puzzle>,
        teachers: &'a [TeachersMistake],
        ruled_out: &[String],
    ) -> Vec<Self> {
        let built_in = puzzle
            .into_iter()
            .flat_map(|puzzle| puzzle.mistakes())
            .map(|(id, mistake)| Self::BuiltIn(id, mistake));
        let all = built_in.chain(teachers.iter().map(Self::Teachers));
        all.filter(|suspect| ruled_out.is_empty() || !ruled_out.contains(&suspect.name()))
            .collect()
    }

    /// The mistake's code, with its form if it has several: `boggle/missing-direction (up)`.
    pub fn name(&self) -> String {
        self.form().map_or_else(
            || self.code().into(),
            |form| format!("{} ({form})", self.code()),
        )
    }

    pub fn form(&self) -> Option<&'static str> {
        if let Self::BuiltIn(_, mistake) = self {
            mistake.form
        } else {
            None
        }
    }

    /// Whether a program with this mistake fails the case.
    pub fn is_caught_by(&self, key: &AnswerKey) -> bool {
        self.output_on(key) != Some(key.answer_fingerprint)
    }

    /// The fingerprint of what a program with this mistake prints on the case, if that is known.
    pub fn output_on(&self, key: &AnswerKey) -> Option<Digest> {
        match self {
            Self::BuiltIn(id, _) => key.mistaken_fingerprint(*id),
            Self::Teachers(mistake) => mistake.fingerprints.get(&key.digest).copied(),
        }
    }

    pub fn code(&self) -> &'a str {
        match self {
            Self::BuiltIn(_, mistake) => mistake.code,
            Self::Teachers(mistake) => &mistake.code,
        }
    }

    /// The positions of the outputs that this mistake does not reproduce. `None` if there are more
    /// than `most` of them.
    fn exceptions(&self, outputs: &[JudgedOutput], most: usize) -> Option<Vec<usize>> {
        let differs = |it: &JudgedOutput| match (self.output_on(it.key), it.finding.fingerprint) {
            (Some(own), Some(given)) => own != given,
            (None, Some(_)) => it.finding.verdict != Verdict::Accepted,
            (_, None) => true,
        };
        let found: Vec<_> = (0..outputs.len())
            .filter(|at| differs(&outputs[*at]))
            .take(most + 1)
            .collect();
        (found.len() <= most).then_some(found)
    }
}

impl Diagnosis {
    /// Finds the suspects that reproduce the student's outputs.
    ///
    /// Normally a suspect must reproduce every output. Set `may_be_edited` for output files, of
    /// which the student may have corrected a few by hand. A suspect may then miss one output for
    /// every four wrong ones, rounded up, as long as it explains more different wrong outputs than
    /// it misses.
    pub fn of(outputs: &[JudgedOutput], suspects: &[Suspect], may_be_edited: bool) -> Self {
        let wrong_outputs_except = |exceptions: &[usize]| -> Vec<_> {
            let explained = outputs
                .iter()
                .enumerate()
                .filter(|(at, _)| !exceptions.contains(at));
            explained
                .map(|(_, it)| it)
                .filter(|it| it.finding.verdict == Verdict::WrongAnswer)
                .collect()
        };
        let count_distinct = |wrong: &[&JudgedOutput]| {
            wrong
                .iter()
                .map(|it| it.finding.fingerprint)
                .collect::<HashSet<_>>()
                .len()
        };
        let all_wrong = wrong_outputs_except(&[]);
        if all_wrong.is_empty() {
            return Self::default();
        }
        let max_exceptions = if may_be_edited && count_distinct(&all_wrong) > 1 {
            all_wrong.len().div_ceil(4)
        } else {
            0
        };
        let mut fits: Vec<_> = suspects
            .iter()
            .filter_map(|suspect| Some((suspect, suspect.exceptions(outputs, max_exceptions)?)))
            .collect();
        fits.retain(|(_, exceptions)| {
            exceptions.is_empty()
                || count_distinct(&wrong_outputs_except(exceptions)) > exceptions.len()
        });
        // Keep the suspect that misses the fewest outputs, and those that miss the very same ones.
        let Some(exceptions) = fits
            .iter()
            .map(|(_, exceptions)| exceptions)
            .min_by_key(|it| it.len())
            .cloned()
        else {
            return Self::default();
        };
        let fits: Vec<_> = fits
            .into_iter()
            .filter(|(_, own)| *own == exceptions)
            .map(|(suspect, _)| *suspect)
            .collect();
        let explained = wrong_outputs_except(&exceptions);
        // An answer of several lines, or two different wrong outputs, will hardly match by chance.
        let is_firm = text::lines(&explained[0].key.answer).nth(1).is_some()
            || count_distinct(&explained) > 1;
        let support = if is_firm {
            Support::Outputs(outputs.len() - exceptions.len())
        } else {
            Support::OneNumber
        };
        let by_code: Vec<_> = fits.chunk_by(|a, b| a.code() == b.code()).collect();
        Self {
            hints: by_code
                .iter()
                .map(|forms| hint(forms, by_code.len(), support))
                .collect(),
            likeliest: if let Suspect::BuiltIn(id, _) = fits[0] {
                Some(id)
            } else {
                None
            },
            is_firm,
            exceptions: exceptions
                .iter()
                .map(|at| outputs[*at].key.digest)
                .collect(),
        }
    }
}

/// The hint for one code. `forms` are the suspects with that code that fit, and `candidates` is the
/// number of codes that fit.
fn hint(forms: &[Suspect], candidates: usize, support: Support) -> Hint {
    let code = forms[0].code();
    if let Suspect::Teachers(TeachersMistake { hint, .. }) = forms[0] {
        let is_sure = candidates == 1 && support != Support::OneNumber;
        return Hint::about_the_program(
            code,
            Insight::TeachersMistake {
                hint: hint.clone(),
                is_sure,
            },
        );
    }
    let forms = forms
        .iter()
        .filter_map(Suspect::form)
        .map(str::to_owned)
        .collect();
    Hint::about_the_program(
        code,
        message::Diagnosis {
            code: code.into(),
            forms,
            support,
            candidates,
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Comparison, Solved};
    use crate::puzzle::princesses::Princesses;

    const SAMPLE: &str = "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n";
    const ALL_S: &str = "SSSSS\nSSSSS\nSSSSS\nSSSSS\nSSSSS\n";

    fn hints(outputs: &[(&str, &str)]) -> Vec<Hint> {
        let judged = outputs.iter().map(|(grid, output)| {
            let input = Princesses.read(grid.as_bytes()).unwrap().input;
            let key = AnswerKey::from_solver(
                Solved::new(&Princesses, input),
                Comparison::Lines,
                Default::default(),
            );
            (key.judge(output.as_bytes()).finding, key)
        });
        let judged: Vec<_> = judged.collect();
        let outputs: Vec<_> = judged
            .iter()
            .map(|(finding, key)| JudgedOutput { key, finding })
            .collect();
        Diagnosis::of(&outputs, &Suspect::all(Some(&Princesses), &[], &[]), true).hints
    }

    #[test]
    fn two_numbers_make_it_likely() {
        let [hint] = &hints(&[(SAMPLE, "1"), (ALL_S, "1474")])[..] else {
            panic!("one mistake fits")
        };
        assert_eq!(&*hint.code, "1941/paths-only");
        assert!(hint.message.to_string().contains("likely"));
    }

    #[test]
    fn one_number_is_only_a_possibility() {
        let message = &hints(&[(ALL_S, "1474")])[0].message.to_string();
        assert!(message.starts_with("Possibly") && !message.contains("likely"));
    }

    #[test]
    fn several_that_fit_are_all_named() {
        let hints = hints(&[(SAMPLE, "1")]);
        assert_eq!(
            hints.iter().map(|hint| &*hint.code).collect::<Vec<_>>(),
            ["1941/paths-only", "1941/right-down"]
        );
        assert!(
            hints
                .iter()
                .all(|hint| hint.message.to_string().starts_with("Several"))
        );
    }

    #[test]
    fn one_file_that_was_mended_by_hand_does_not_hide_the_rest() {
        const ONE_Y: &str = "YSSSS\nSSSSS\nSSSSS\nSSSSS\nSSSSS\n";
        let codes = |outputs| {
            hints(outputs)
                .iter()
                .map(|hint| hint.code.to_string())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            codes(&[(SAMPLE, "1"), (ALL_S, "1474"), (ONE_Y, "3546")]),
            ["1941/paths-only"]
        );
        assert_eq!(
            codes(&[(SAMPLE, "2"), (ALL_S, "1474"), (ONE_Y, "1474")]),
            [""; 0]
        );
    }

    #[test]
    fn a_right_answer_can_rule_a_mistake_out() {
        assert_eq!(hints(&[(SAMPLE, "2"), (ALL_S, "1474")]), []);
    }
}

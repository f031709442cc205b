//! Names a puzzle's mistake when its wrong solver reproduces every one of a student's outputs.

use super::{AnswerKey, Finding};
use crate::model::message::{self, Support};
use crate::model::{Hint, Verdict};
use crate::puzzle::{Mistake, MistakeId};
use crate::text;

/// One output of the student's, right or wrong.
pub struct JudgedOutput<'a> {
    pub key: &'a AnswerKey,
    pub finding: &'a Finding,
}

#[derive(Default)]
pub struct Diagnosis {
    /// One for each code that fits.
    pub hints: Vec<Hint>,
    /// The mistake to draw evidence for.
    pub likeliest: Option<MistakeId>,
    /// Whether it rests on more than a single wrong number.
    pub is_firm: bool,
}

impl Diagnosis {
    pub fn of(outputs: &[JudgedOutput]) -> Self {
        let mut wrong = outputs.iter().filter(|output| output.finding.verdict == Verdict::WrongAnswer);
        let Some(first) = wrong.next() else { return Self::default() };
        let mut fits = first.key.puzzle().map(|puzzle| puzzle.mistakes()).unwrap_or_default();
        fits.retain(|(id, _)| {
            outputs.iter().all(|it| {
                it.finding.fingerprint.is_some() && it.finding.fingerprint == it.key.mistaken_fingerprint(*id)
            })
        });
        let is_firm = !fits.is_empty()
            && (text::lines(&first.key.answer).nth(1).is_some()
                || wrong.any(|other| other.finding.fingerprint != first.finding.fingerprint));
        let by_code: Vec<_> = fits.chunk_by(|a, b| a.1.code == b.1.code).collect();
        let hints = by_code.iter().map(|forms| hint(forms, by_code.len(), is_firm, outputs.len())).collect();
        Self { hints, likeliest: fits.first().map(|(id, _)| *id), is_firm }
    }
}

fn hint(forms: &[(MistakeId, &Mistake)], codes_that_fit: usize, is_firm: bool, outputs: usize) -> Hint {
    let Mistake { code, habit, lesson, .. } = forms[0].1;
    let habit = match forms.iter().filter_map(|(_, mistake)| mistake.form).collect::<Vec<_>>() {
        forms if forms.is_empty() => (*habit).to_owned(),
        forms => format!("{habit} ({})", forms.join(" or ")),
    };
    let support = if is_firm { Support::Outputs(outputs) } else { Support::OneNumber };
    let lesson = (*lesson).to_owned();
    Hint::about_the_program(code, message::Diagnosis { habit, lesson, support, candidates: codes_that_fit })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Comparison, Solved};
    use crate::puzzle::{Puzzle, princesses::Princesses};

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
        Diagnosis::of(&judged.iter().map(|(finding, key)| JudgedOutput { key, finding }).collect::<Vec<_>>())
            .hints
    }

    #[test]
    fn two_numbers_make_it_likely() {
        let [hint] = &hints(&[(SAMPLE, "1"), (ALL_S, "1474")])[..] else { panic!("one mistake fits") };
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
        assert!(hints.iter().all(|hint| hint.message.to_string().starts_with("Several")));
    }

    #[test]
    fn a_right_answer_can_rule_a_mistake_out() {
        assert_eq!(hints(&[(SAMPLE, "2"), (ALL_S, "1474")]), []);
    }
}

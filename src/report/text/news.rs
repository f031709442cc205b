//! New verdicts as the daemon prints them. A few are printed in full, and a large batch is only
//! summarised.

use std::collections::{BTreeMap, HashSet};

use super::{Ink, Tone, case, cause};
use crate::locale::Locale;
use crate::model::ShownPath;
use crate::report::{CaseView, News};
use crate::text::count;

const MAX_VERDICTS_IN_FULL: usize = 12;
const MAX_SUMMARY_LINES: usize = 12;
/// If a batch has at most this many summary lines, each is followed by its first failed case.
const MAX_WITH_AN_EXAMPLE: usize = 2;

/// Announces the answer files that the judge has just worked out.
pub fn new_answers(paths: &[ShownPath], ink: Ink) -> String {
    let label = ink.paint(Tone::Hint, "Solved");
    match paths {
        [first, .., last] if paths.len() > MAX_SUMMARY_LINES => {
            format!(
                "{label}  {}: {first} to {last}\n",
                count(paths.len(), "case")
            )
        }
        _ => paths
            .iter()
            .map(|path| format!("{label}  {path}\n"))
            .collect(),
    }
}

pub fn news(batch: &[News], ink: Ink) -> String {
    let causes = batch
        .iter()
        .filter_map(|news| Some((news, cause(news.explained.as_ref()?, ink.into()))));
    let causes = causes.filter(|(_, words)| !words.is_empty() && batch.len() <= MAX_SUMMARY_LINES);
    let causes: String = causes
        .map(|(news, words)| format!("{} {}, explained:{words}", news.student, news.problem))
        .collect();
    verdicts(
        &batch
            .iter()
            .filter(|news| !news.cases.is_empty())
            .collect::<Vec<_>>(),
        ink,
    ) + &causes
}

fn verdicts(batch: &[&News], ink: Ink) -> String {
    let cases = || batch.iter().flat_map(|news| &news.cases);
    if cases().count() <= MAX_VERDICTS_IN_FULL {
        return batch.iter().map(|news| in_full(news, ink)).collect();
    }
    if batch.len() > MAX_SUMMARY_LINES {
        let students = batch
            .iter()
            .map(|news| &news.student)
            .collect::<HashSet<_>>()
            .len();
        return format!(
            "{} for {}: {}\n",
            count(cases().count(), "new verdict"),
            count(students, "student"),
            tally(cases(), ink)
        );
    }
    let summaries = batch.iter().map(|news| {
        let wrong = news
            .cases
            .iter()
            .find(|case| case.verdict.is_failure() && batch.len() <= MAX_WITH_AN_EXAMPLE);
        let example = wrong
            .map(|wrong| case(&title(news, wrong), wrong, ink))
            .unwrap_or_default();
        format!(
            "{} {}: {}\n{example}",
            news.student,
            news.problem,
            tally(news.cases.iter(), ink)
        )
    });
    summaries.collect()
}

/// Prints each case with its explanation. A hint about the whole program is printed only once,
/// after the last case that has it.
fn in_full(news: &News, ink: Ink) -> String {
    let shown = news.cases.iter().enumerate().map(|(at, view)| {
        let mut view = view.clone();
        view.hints.retain(|hint| {
            !hint.is_about_the_program()
                || news.cases[at + 1..]
                    .iter()
                    .all(|later| !later.hints.contains(hint))
        });
        case(&title(news, &view), &view, ink)
    });
    shown.collect()
}

fn title(news: &News, case: &CaseView) -> String {
    let note = case
        .tally
        .explanation(Locale::ENGLISH)
        .filter(|_| case.tally.is_late() || case.tally.late_since + case.tally.over_limit > 0);
    let note = note.or((case.tally.stored > 1).then(|| format!("attempt {}", case.tally.stored)));
    format!(
        "{} {}/{}{}",
        news.student,
        news.problem,
        case.id,
        note.map(|note| format!(", {note}")).unwrap_or_default()
    )
}

/// Counts the cases by verdict, as in "3 AC, 1 WA".
fn tally<'a>(cases: impl Iterator<Item = &'a CaseView>, ink: Ink) -> String {
    let mut counts = BTreeMap::new();
    cases.for_each(|case| *counts.entry(case.verdict).or_insert(0) += 1);
    let parts = counts
        .into_iter()
        .map(|(verdict, cases)| ink.paint(Tone::of(verdict), format_args!("{cases} {verdict}")));
    parts.collect::<Vec<_>>().join(", ")
}

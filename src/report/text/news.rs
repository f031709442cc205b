//! New verdicts as the daemon prints them. A few are printed in full, and a large batch is only
//! summarised.

use std::collections::{BTreeMap, HashSet};

use super::{Ink, Tone, case, cause};
use crate::locale::Locale;
use crate::model::{ShownPath, Verdict};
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
            tally(batch, ink)
        );
    }
    let summaries = batch.iter().map(|news| {
        let wrong = news
            .cases
            .iter()
            .filter(|case| news.passed_over(case).is_none())
            .find(|case| case.verdict.is_failure() && batch.len() <= MAX_WITH_AN_EXAMPLE);
        let example = wrong
            .map(|wrong| case(&title(news, wrong), wrong, ink))
            .unwrap_or_default();
        format!(
            "{} {}: {}\n{example}",
            news.student,
            news.problem,
            tally(&[news], ink)
        )
    });
    summaries.collect()
}

/// Prints each case with its explanation. A hint about the whole program is printed only once,
/// after the last case that has it.
fn in_full(news: &News, ink: Ink) -> String {
    let shown = news.cases.iter().enumerate().map(|(at, view)| {
        if news.passed_over(view).is_some() {
            return passed_over(news, view, ink);
        }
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

/// Announces a new attempt that does not count, with its own verdict and the verdict that stands.
fn passed_over(news: &News, case: &CaseView, ink: Ink) -> String {
    format!(
        "{}  {} {}/{}, attempt {} ({}): {} stands\n",
        painted(news.verdict(case), "", ink),
        news.student,
        news.problem,
        case.id,
        case.tally.stored,
        news.caveat(case).unwrap_or_default(),
        case.verdict
    )
}

fn painted(verdict: Option<Verdict>, prefix: &str, ink: Ink) -> String {
    match verdict {
        Some(verdict) => ink.paint(Tone::of(verdict), format_args!("{prefix}{verdict}")),
        None => ink.paint(Tone::Faint, format_args!("{prefix}not judged")),
    }
}

fn title(news: &News, case: &CaseView) -> String {
    let note = case
        .tally
        .explanation(Locale::ENGLISH)
        .filter(|_| case.tally.is_late() || case.tally.passed_over.is_some());
    let note = note.or((case.tally.stored > 1).then(|| format!("attempt {}", case.tally.stored)));
    format!(
        "{} {}/{}{}",
        news.student,
        news.problem,
        case.id,
        note.map(|note| format!(", {note}")).unwrap_or_default()
    )
}

/// Counts the cases by verdict, as in "3 AC, 1 WA, 1 AC (late)".
fn tally(batch: &[&News], ink: Ink) -> String {
    let mut counts = BTreeMap::new();
    for news in batch {
        for case in &news.cases {
            *counts
                .entry((news.caveat(case), news.verdict(case)))
                .or_insert(0) += 1;
        }
    }
    let parts = counts.into_iter().map(|((caveat, verdict), cases)| {
        let caveat = caveat.map(|it| format!(" ({it})")).unwrap_or_default();
        painted(verdict, &format!("{cases} "), ink) + &caveat
    });
    parts.collect::<Vec<_>>().join(", ")
}

//! One student's report.

use std::fmt::Write;

use super::{Ink, Tone, diff, notices, picture};
use crate::grading::GroupScore;
use crate::model::{Hint, Verdict};
use crate::report::cases::excerpt;
use crate::report::{CaseView, ProblemView, Stored, StudentView};
use crate::text;

/// Beside the one that leads. With more, each is given in a line.
const MAX_CASES_IN_FULL: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    WithInput,
    Whole,
    Folded,
}

pub fn student(view: &StudentView, ink: Ink) -> String {
    let name =
        view.student.name.as_ref().map(|name| format!(" ({})", text::visible(name))).unwrap_or_default();
    let title = format!("{}{name}: {} of {} points", view.student.id, view.points(), view.worth());
    let mut out = ink.paint(Tone::Strong, title) + "\n";
    if !view.notices.is_empty() {
        out += &format!("\n{}", notices(&view.notices, ink));
    }
    view.in_reading_order().iter().for_each(|it| problem(&mut out, it, ink));
    out
}

/// The answer to an upload, with the report on its problem.
pub fn receipt(stored: &Stored, results: Option<&ProblemView>, ink: Ink) -> String {
    let mut out = stored.sentences().iter().map(|sentence| format!("{sentence}\n")).collect();
    results.iter().for_each(|it| problem(&mut out, it, ink));
    out
}

/// One verdict on its own, with all that explains it.
pub fn case(title: &str, case: &CaseView, ink: Ink) -> String {
    let mut out = String::new();
    explain(&mut out, title, case, Extent::Whole, "", ink);
    case.hints.iter().filter(|it| it.is_about_the_program()).for_each(|it| hint(&mut out, it, "    ", ink));
    out
}

fn problem(out: &mut String, problem: &ProblemView, ink: Ink) {
    let score = problem.score;
    let title = format!("{}: {} of {} points", problem.id, score.points, score.worth);
    _ = writeln!(
        out,
        "\n{}, {} of {} right",
        ink.paint(Tone::Strong, title),
        score.passed,
        text::count(score.total, "case")
    );
    let terms = problem.terms.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    if !terms.is_empty() {
        _ = writeln!(out, "  {terms}");
    }
    *out += &cause(problem, ink);
    let (lead, rest) = problem.explained();
    let title = |case: &CaseView| format!("{}/{}", problem.id, case.id);
    if let Some(case) = lead {
        out.push('\n');
        explain(out, &title(case), case, Extent::WithInput, "  ", ink);
    }
    if !problem.groups.is_empty() {
        out.push('\n');
    }
    for GroupScore { name, score } in &problem.groups {
        let name = ink.paint(Tone::Strong, text::visible(name));
        _ = writeln!(
            out,
            "  {name}: {} of {} points, {} of {} right",
            score.points, score.worth, score.passed, score.total
        );
    }
    list_cases(out, problem, ink);
    problem.program_note().iter().for_each(|note| _ = writeln!(out, "\n  {note}"));
    let extent = if rest.len() > MAX_CASES_IN_FULL { Extent::Folded } else { Extent::Whole };
    for (at, case) in rest.iter().enumerate() {
        if at == 0 || extent == Extent::Whole {
            out.push('\n');
        }
        explain(out, &title(case), case, extent, "  ", ink);
    }
    if extent == Extent::Folded {
        _ = writeln!(
            out,
            "  {}",
            ink.paint(
                Tone::Faint,
                "report.html has these in full, and so has `dropjudge show STUDENT PROBLEM CASE`."
            )
        );
    }
}

/// What is known of why the program as a whole fails. Each part has a blank line before it.
pub fn cause(problem: &ProblemView, ink: Ink) -> String {
    let mut out = String::new();
    for it in problem.diagnosis() {
        out.push('\n');
        hint(&mut out, it, "  ", ink);
    }
    if let Some(found) = problem.counterexample() {
        let indent = "      ";
        _ = writeln!(out, "\n  {}  A small input that breaks the program", ink.verdict(found.verdict));
        found.remarks.iter().for_each(|remark| _ = writeln!(out, "{indent}{remark}"));
        for (label, words) in [
            ("Input:", &found.input),
            ("Right answer:", &found.expected),
            ("The program prints:", &found.given),
        ] {
            quote(&mut out, label, &excerpt(words.as_bytes()), indent, ink);
        }
        found
            .diff
            .iter()
            .filter(|_| found.needs_diff())
            .for_each(|it| diff::render(&mut out, it, indent, ink));
        found.pictures.iter().for_each(|it| picture::render(&mut out, it, indent, ink));
        found.checker.iter().for_each(|words| quote(&mut out, "The checker:", words, indent, ink));
        found.log.iter().for_each(|log| quote(&mut out, "It also said:", log, indent, ink));
    }
    problem.observations().iter().for_each(|observation| _ = writeln!(out, "\n  {observation}"));
    out
}

/// The lines stand alone, so that they can be copied.
fn quote(out: &mut String, label: &str, words: &str, indent: &str, ink: Ink) {
    _ = writeln!(
        out,
        "{indent}{}{}",
        ink.paint(Tone::Faint, label),
        if words.is_empty() { " (nothing)" } else { "" }
    );
    words.lines().for_each(|line| _ = writeln!(out, "{indent}  {line}"));
}

/// A class's reports hold as many of these lines as it has files, so they are padded here: a table library would
/// take longer over them than grading does.
fn list_cases(out: &mut String, problem: &ProblemView, ink: Ink) {
    let names: Vec<_> = problem.cases.iter().map(|case| case.id.to_string()).collect();
    let verdict_width = problem.cases.iter().map(|case| case.verdict.code().len()).max().unwrap_or(0);
    let name_width = names.iter().map(|name| text::width(name)).max().unwrap_or(0);
    out.push('\n');
    for (case, name) in problem.cases.iter().zip(&names) {
        let verdict = ink.paint(Tone::of(case.verdict), format_args!("{:verdict_width$}", case.verdict));
        _ = match problem.notes(case).join("; ") {
            notes if notes.is_empty() => writeln!(out, "  {verdict}  {name}"),
            notes => {
                let padding = " ".repeat(name_width - text::width(name));
                writeln!(out, "  {verdict}  {name}{padding}  {}", ink.paint(Tone::Faint, notes))
            }
        };
    }
}

fn explain(out: &mut String, title: &str, case: &CaseView, extent: Extent, indent: &str, ink: Ink) {
    let meaning = if case.verdict == Verdict::Accepted {
        String::new()
    } else {
        format!(": {}", case.verdict.meaning())
    };
    let diff = case.explanation.as_ref().and_then(|it| it.diff.as_ref()).filter(|_| extent == Extent::Folded);
    let summary = diff.map(|diff| format!(". {}", diff.summary)).unwrap_or_default();
    _ = writeln!(out, "{indent}{}  {title}{meaning}{summary}", ink.verdict(case.verdict));
    let indent = &format!("{indent}    ");
    for remark in &case.remarks {
        _ = writeln!(out, "{indent}{remark}");
    }
    if let Some(explanation) = case.explanation.as_ref().filter(|_| extent != Extent::Folded) {
        explanation
            .input
            .iter()
            .filter(|_| extent == Extent::WithInput)
            .for_each(|input| quote(out, "Input:", input, indent, ink));
        for line in explanation.log.iter().flat_map(|log| log.lines()) {
            _ = writeln!(out, "{indent}{} {line}", ink.paint(Tone::Faint, "|"));
        }
        for (label, words) in [
            ("The checker:", &explanation.for_student),
            ("The checker, to the teacher:", &explanation.for_teacher),
        ] {
            for (at, line) in words.iter().flat_map(|words| words.lines()).enumerate() {
                _ = writeln!(
                    out,
                    "{indent}{} {line}",
                    ink.paint(Tone::Faint, if at == 0 { label } else { "|" })
                );
            }
        }
        explanation.diff.iter().for_each(|it| diff::render(out, it, indent, ink));
        explanation.pictures.iter().for_each(|it| picture::render(out, it, indent, ink));
    }
    case.slips().for_each(|it| hint(out, it, indent, ink));
}

fn hint(out: &mut String, hint: &Hint, indent: &str, ink: Ink) {
    _ = writeln!(
        out,
        "{indent}{} {}",
        ink.paint(Tone::Hint, format_args!("Hint ({}):", hint.code)),
        hint.message
    );
}

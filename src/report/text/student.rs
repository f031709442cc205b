//! One student's report, as text.

use std::fmt::Write;

use super::{Ink, Pen, Tone, diff, notices, picture};
use crate::grading::GroupScore;
use crate::locale::Phrase;
use crate::model::{Hint, Verdict};
use crate::report::cases::excerpt;
use crate::report::{CaseView, ProblemView, StoredAttempts, StudentView};
use crate::text;

/// How many cases, besides the lead case, are explained in full. If there are more, all of them are
/// folded.
const MAX_CASES_IN_FULL: usize = 4;

/// How much of a case's explanation to print.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// Everything, including the start of the input. This is for the lead case.
    WithInput,
    /// Everything but the input.
    Whole,
    /// Only the verdict, the diff's summary, the remarks and the hints.
    Folded,
}

/// Who reads a report. Each reader has a different way to see the cases that are folded.
#[derive(Clone, Copy)]
enum Reader {
    StudentWithFiles,
    StudentOnPortal,
    Teacher,
}

/// Returns the text of a student's `report.txt`.
pub fn student(view: &StudentView, pen: Pen) -> String {
    report(view, Reader::StudentWithFiles, pen)
}

/// Returns a student's report as `dropjudge show` prints it for the teacher.
pub fn student_for_teacher(view: &StudentView, pen: Pen) -> String {
    report(view, Reader::Teacher, pen)
}

fn report(view: &StudentView, reader: Reader, pen: Pen) -> String {
    let name = view
        .student
        .name
        .as_ref()
        .map(|name| format!(" ({})", text::visible(name)))
        .unwrap_or_default();
    let points = pen
        .say("points")
        .with("points", view.points())
        .with("worth", view.worth());
    let mut out = pen.ink.paint(
        Tone::Strong,
        format_args!("{}{name}: {points}", view.student.id),
    ) + "\n";
    if !view.notices.is_empty() {
        out += &format!("\n{}", notices(&view.notices, pen));
    }
    for group in view.in_reading_order() {
        if let Some(set) = &group.set {
            let title = format!(
                "== {set}: {} ==",
                view.set_score(set).say_points(pen.locale)
            );
            _ = writeln!(out, "\n{}", pen.ink.paint(Tone::Strong, title));
        }
        for it in group.problems {
            problem(&mut out, it, reader, pen);
        }
    }
    out
}

/// Returns the reply to an upload, followed by the report on its problem.
pub fn receipt(stored: &StoredAttempts, results: Option<&ProblemView>, pen: Pen) -> String {
    let mut out = stored
        .sentences()
        .iter()
        .map(|sentence| sentence.words(pen.locale) + "\n")
        .collect();
    results
        .iter()
        .for_each(|it| problem(&mut out, it, Reader::StudentOnPortal, pen));
    out
}

/// Returns one case's verdict with its explanation and all of its hints.
pub fn case(title: &str, case: &CaseView, ink: Ink) -> String {
    let mut out = String::new();
    let pen = ink.into();
    explain(&mut out, title, case, Detail::Whole, "", pen);
    case.hints
        .iter()
        .filter(|it| it.is_about_the_program())
        .for_each(|it| hint(&mut out, it, "    ", pen));
    out
}

fn problem(out: &mut String, problem: &ProblemView, reader: Reader, pen: Pen) {
    let Pen { ink, locale } = pen;
    let score = problem.score;
    let title = ink.paint(
        Tone::Strong,
        format_args!("{}: {}", problem.id, score.say_points(locale)),
    );
    let right = pen
        .say("cases-right")
        .with("passed", score.passed)
        .with("total", score.total);
    _ = match problem.awaits_start() {
        true => writeln!(out, "\n{title}, {}", pen.say("not-started")),
        false => writeln!(out, "\n{title}, {right}"),
    };
    if !problem.terms.is_empty() {
        _ = writeln!(
            out,
            "  {}",
            text::joined(problem.terms.iter().map(|term| term.words(locale)), " ")
        );
    }
    let (opening_hints, later_hints) = problem.opening_and_later_hints();
    *out += &hints(&opening_hints, pen);
    *out += &search_results(problem, pen);
    let (lead, rest) = problem.explained();
    let title = |case: &CaseView| format!("{}/{}", problem.id, case.id);
    if let Some(case) = lead {
        out.push('\n');
        explain(out, &title(case), case, Detail::WithInput, "  ", pen);
    }
    *out += &hints(&later_hints, pen);
    if !problem.groups.is_empty() {
        out.push('\n');
    }
    for GroupScore { name, score } in &problem.groups {
        let name = ink.paint(Tone::Strong, text::visible(name));
        _ = writeln!(
            out,
            "  {name}: {}, {}",
            score.say_points(locale),
            score.say_right(locale)
        );
    }
    list_cases(out, problem, pen);
    problem
        .program_note(locale)
        .iter()
        .for_each(|note| _ = writeln!(out, "\n  {note}"));
    let detail = if rest.len() > MAX_CASES_IN_FULL {
        Detail::Folded
    } else {
        Detail::Whole
    };
    for (at, case) in rest.iter().enumerate() {
        if at == 0 || detail == Detail::Whole {
            out.push('\n');
        }
        explain(out, &title(case), case, detail, "  ", pen);
    }
    if detail == Detail::Folded {
        let advice = match reader {
            Reader::StudentWithFiles => pen.say("folded-cases"),
            Reader::StudentOnPortal => pen.say("folded-cases-on-portal"),
            Reader::Teacher => pen.say("folded-cases-for-teacher"),
        };
        _ = writeln!(out, "  {}", ink.paint(Tone::Faint, advice));
    }
}

/// Returns what is known about why the program as a whole fails: hints, a counterexample and
/// observations. Each part starts with a blank line.
pub fn cause(problem: &ProblemView, pen: Pen) -> String {
    let (opening_hints, later_hints) = problem.opening_and_later_hints();
    hints(&opening_hints, pen) + &search_results(problem, pen) + &hints(&later_hints, pen)
}

fn hints(hints: &[&Hint], pen: Pen) -> String {
    let mut out = String::new();
    for it in hints {
        out.push('\n');
        hint(&mut out, it, "  ", pen);
    }
    out
}

/// Returns the counterexample and the observations.
fn search_results(problem: &ProblemView, pen: Pen) -> String {
    let mut out = String::new();
    if let Some(found) = problem.counterexample() {
        let indent = "      ";
        _ = writeln!(
            out,
            "\n  {}  {}",
            pen.ink.verdict(found.verdict),
            pen.say("counterexample")
        );
        found
            .remarks
            .iter()
            .for_each(|remark| _ = writeln!(out, "{indent}{}", remark.words(pen.locale)));
        let quotes = [
            ("quote-input", &found.input),
            ("quote-right-answer", &found.expected),
            ("quote-printed", &found.given),
        ];
        let answer = found
            .given_answer
            .as_ref()
            .map(|answer| ("quote-printed-answer", answer));
        for (label, words) in quotes.into_iter().chain(answer) {
            quote(
                &mut out,
                pen.say(label),
                &excerpt(words.as_bytes()),
                indent,
                pen,
            );
        }
        if let Some(it) = found.diff.as_ref().filter(|_| found.needs_diff()) {
            diff::render(&mut out, it, indent, pen);
        }
        found
            .pictures
            .iter()
            .for_each(|it| picture::render(&mut out, it, indent, pen));
        found
            .checker
            .iter()
            .for_each(|words| quote(&mut out, pen.say("quote-checker"), words, indent, pen));
        found
            .log
            .iter()
            .for_each(|log| quote(&mut out, pen.say("quote-log"), log, indent, pen));
    }
    problem
        .observations()
        .iter()
        .for_each(|it| _ = writeln!(out, "\n  {}", it.words(pen.locale)));
    out
}

/// Prints `words` under a label. The lines get no prefix, so that they can be copied.
fn quote(out: &mut String, label: Phrase, words: &str, indent: &str, pen: Pen) {
    let nothing = if words.is_empty() {
        format!(" {}", pen.say("quote-nothing"))
    } else {
        String::new()
    };
    _ = writeln!(
        out,
        "{indent}{}{nothing}",
        pen.ink.paint(Tone::Faint, format_args!("{label}:"))
    );
    words
        .lines()
        .for_each(|line| _ = writeln!(out, "{indent}  {line}"));
}

/// Prints one line for each case. A class's reports hold one such line for every file, so the
/// columns are padded by hand. A table library would take longer over them than grading does.
fn list_cases(out: &mut String, problem: &ProblemView, Pen { ink, locale }: Pen) {
    let names: Vec<_> = problem
        .cases
        .iter()
        .map(|case| case.id.to_string())
        .collect();
    let verdict_width = problem
        .cases
        .iter()
        .map(|case| case.verdict.code().len())
        .max()
        .unwrap_or(0);
    let name_width = names
        .iter()
        .map(|name| text::width(name))
        .max()
        .unwrap_or(0);
    out.push('\n');
    for (case, name) in problem.cases.iter().zip(&names) {
        let verdict = ink.paint(
            Tone::of(case.verdict),
            format_args!("{:verdict_width$}", case.verdict),
        );
        _ = match problem.notes(case, locale).join("; ") {
            notes if notes.is_empty() => writeln!(out, "  {verdict}  {name}"),
            notes => {
                let padding = " ".repeat(name_width - text::width(name));
                writeln!(
                    out,
                    "  {verdict}  {name}{padding}  {}",
                    ink.paint(Tone::Faint, notes)
                )
            }
        };
    }
    for verdict in problem.legend() {
        _ = writeln!(
            out,
            "  {}",
            ink.paint(
                Tone::Faint,
                format_args!("({verdict}: {})", verdict.meaning(locale))
            )
        );
    }
}

fn explain(out: &mut String, title: &str, case: &CaseView, detail: Detail, indent: &str, pen: Pen) {
    let Pen { ink, locale } = pen;
    let meaning = match case.verdict {
        Verdict::Accepted => String::new(),
        verdict => format!(": {}", verdict.meaning(locale)),
    };
    let diff = case
        .explanation
        .as_ref()
        .and_then(|it| it.diff.as_ref())
        .filter(|_| detail == Detail::Folded);
    let summary = diff
        .map(|diff| format!(". {}", diff.summary.words(locale)))
        .unwrap_or_default();
    _ = writeln!(
        out,
        "{indent}{}  {title}{meaning}{summary}",
        ink.verdict(case.verdict)
    );
    let indent = &format!("{indent}    ");
    for remark in &case.remarks {
        _ = writeln!(out, "{indent}{}", remark.words(locale));
    }
    if let Some(explanation) = case
        .explanation
        .as_ref()
        .filter(|_| detail != Detail::Folded)
    {
        if let Some(input) = explanation
            .input
            .as_ref()
            .filter(|_| detail == Detail::WithInput)
        {
            quote(out, pen.say("quote-input"), input, indent, pen);
        }
        for line in explanation.log.iter().flat_map(|log| log.lines()) {
            _ = writeln!(out, "{indent}{} {line}", ink.paint(Tone::Faint, "|"));
        }
        for (label, words) in [
            ("quote-checker", &explanation.for_student),
            ("quote-checker-to-teacher", &explanation.for_teacher),
        ] {
            for (at, line) in words.iter().flat_map(|words| words.lines()).enumerate() {
                let margin = if at == 0 {
                    format!("{}:", pen.say(label))
                } else {
                    "|".into()
                };
                _ = writeln!(out, "{indent}{} {line}", ink.paint(Tone::Faint, margin));
            }
        }
        explanation
            .diff
            .iter()
            .for_each(|it| diff::render(out, it, indent, pen));
        explanation
            .pictures
            .iter()
            .for_each(|it| picture::render(out, it, indent, pen));
    }
    case.slips().for_each(|it| hint(out, it, indent, pen));
}

fn hint(out: &mut String, hint: &Hint, indent: &str, pen: Pen) {
    let label = pen
        .ink
        .paint(Tone::Hint, pen.say("hint").with("code", &*hint.code));
    _ = writeln!(out, "{indent}{label} {}", hint.message.words(pen.locale));
}

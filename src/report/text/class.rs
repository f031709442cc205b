//! The teacher's summaries: the class, the notices, and a student's history.

use std::sync::Arc;

use super::{Ink, Pen, Table, Tone};
use crate::locale::Locale;
use crate::model::Notice;
use crate::report::figures::Figures;
use crate::report::{AttemptView, Class, Copies, ProblemView};
use crate::text::{self, count};

const MAX_NOTICES: usize = 100;
const MAX_LISTED: usize = 5;
const MAX_NAME_LETTERS: usize = 40;

/// Returns all that `grade` prints. The errors come last, so that they are still on the screen
/// after the scores of a large class.
pub fn class(class: &Class, ink: Ink) -> String {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        class.notices().into_iter().partition(|it| it.is_error());
    paragraphs([
        headline(class, errors.len(), warnings.len(), ink),
        figures(class, ink),
        standings(class, ink),
        notices(warnings, ink),
        notices(errors, ink),
    ])
}

fn headline(class: &Class, errors: usize, warnings: usize, ink: Ink) -> String {
    let size = [
        count(class.students.len(), "student"),
        count(class.problems.len(), "problem"),
        count(class.cases, "case"),
    ];
    let mut line = ink.paint(Tone::Strong, size.join(", ") + ".");
    let idle = class.idle_students();
    if idle > 0 {
        line += &format!(" {idle} handed in nothing.");
    }
    let found = [(warnings, "warning"), (errors, "error")]
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun));
    let found = text::joined(found, " and ");
    if !found.is_empty() {
        let tone = if errors > 0 { Tone::Bad } else { Tone::Caution };
        line += &ink.paint(tone, format_args!(" See {found} at the end."));
    }
    line + "\n"
}

/// Returns a table with one row for each problem, or nothing if nobody has a score.
fn figures(class: &Class, ink: Ink) -> String {
    let rows = class.problems_by_date().into_iter().filter_map(|problem| {
        let figures = Figures::of(class.students.iter().map(Arc::as_ref), Some(&problem.id));
        let spread = figures.spread?;
        Some([
            problem.id.to_string(),
            format!("{} of {}", figures.handed_in, figures.students),
            figures.full_marks().to_string(),
            figures.late.to_string(),
            spread.mean.to_string(),
            spread.median.to_string(),
            problem.worth.to_string(),
        ])
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return String::new();
    }
    let titles = [
        "problem",
        "handed in",
        "full marks",
        "late",
        "mean",
        "median",
        "out of",
    ];
    let mut table = Table::with_numbers_in(1..titles.len());
    table.add(titles.map(|title| (Tone::Strong, title.to_owned())));
    for row in rows {
        table.add(row.map(|cell| (Tone::Normal, cell)));
    }
    table.render("", ink)
}

/// Returns the summary of the class without its notices.
pub fn standings(class: &Class, ink: Ink) -> String {
    paragraphs([
        hardest_cases(class, ink),
        shared_mistakes(class, ink),
        same_outputs(class, ink),
        upcoming(class, ink),
        scores(class, ink),
    ])
}

pub fn notices<'a>(notices: impl IntoIterator<Item = &'a Notice>, pen: impl Into<Pen>) -> String {
    let Pen { ink, locale } = pen.into();
    let mut notices = notices.into_iter();
    let lines = notices.by_ref().take(MAX_NOTICES).map(|notice| {
        let tone = if notice.is_error() {
            Tone::Bad
        } else {
            Tone::Caution
        };
        let level = ink.paint(tone, format_args!("{}:", notice.level.label(locale)));
        format!(
            "{level} {}: {}\n",
            notice.place(),
            notice.message.words(locale)
        )
    });
    let shown: String = lines.collect();
    match notices.count() {
        0 => shown,
        more => format!(
            "{shown}{}\n",
            locale.say("more-notices").with("count", more)
        ),
    }
}

pub fn history(attempts: &[AttemptView], ink: Ink) -> String {
    let mut table = Table::with_numbers_in([0, 4]);
    table.add(
        ["id", "arrived", "for", "verdict", "bytes", "file", ""]
            .map(|title| (Tone::Strong, title.to_owned())),
    );
    for view in attempts {
        let verdict = view
            .attempt
            .verdict
            .map_or((Tone::Faint, "-".into()), |it| {
                (Tone::of(it), it.to_string())
            });
        let plain = |cell: String| (Tone::Normal, cell);
        table.add([
            plain(view.attempt.id.0.to_string()),
            plain(view.moment.to_string()),
            plain(view.subject()),
            verdict,
            plain(view.attempt.content.size().to_string()),
            (Tone::Faint, view.file()),
            plain(view.note(Locale::ENGLISH)),
        ]);
    }
    table.render("", ink)
}

pub fn copies(copies: &Copies, ink: Ink) -> String {
    let matches = copies.matches.iter().map(|it| {
        format!(
            "{}: {}\n  {}\n",
            ink.paint(Tone::Strong, &it.problem),
            text::joined(&it.students, ", "),
            it.reason
        )
    });
    let skipped = copies.skipped.iter().map(|it| {
        let problem = ink.paint(Tone::Strong, &it.problem);
        format!("Not compared in {problem}: {}.\n", it.reason)
    });
    let closing = if !copies.matches.is_empty() {
        "Likeness is a reason to look, and not proof. A match does not say who copied from whom, or why. No grade has changed.\n"
    } else if copies.skipped.is_empty() {
        "Nothing matches more closely than chance would explain. Programs and answers to personal cases are compared; outputs for cases that the class shares are not.\n"
    } else {
        "In the work that was compared, nothing matches more closely than chance would explain.\n"
    };
    paragraphs([matches.collect(), skipped.collect(), closing.into()])
}

fn paragraphs(sections: impl IntoIterator<Item = String>) -> String {
    sections
        .into_iter()
        .filter(|section| !section.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn hardest_cases(class: &Class, ink: Ink) -> String {
    let rows = class.hardest_cases(MAX_LISTED).into_iter().map(|case| {
        [
            format!("{}/{}", case.problem, case.case),
            format!("{} of {} got it wrong", case.failed, case.tried),
        ]
    });
    listing("Hardest cases", rows.collect(), ink)
}

fn shared_mistakes(class: &Class, ink: Ink) -> String {
    let rows = class.shared_mistakes().into_iter().map(|mistake| {
        let students = format!(
            "{}: {}",
            count(mistake.students.len(), "student"),
            text::list(&mistake.students, 3)
        );
        [mistake.code.to_owned(), students]
    });
    listing("Likely mistakes", rows.collect(), ink)
}

fn same_outputs(class: &Class, ink: Ink) -> String {
    let rows = class
        .same_outputs()
        .into_iter()
        .take(MAX_LISTED)
        .map(|group| {
            let students = format!(
                "{}: {}",
                count(group.students.len(), "student"),
                text::list(&group.students, 3)
            );
            [
                format!("{} ({})", group.problem.id, group.causes()),
                students,
            ]
        });
    listing("The same wrong outputs", rows.collect(), ink)
}

fn upcoming(class: &Class, ink: Ink) -> String {
    let rows = class
        .upcoming
        .iter()
        .map(|(problem, opens)| [problem.to_string(), format!("opens {opens}")]);
    listing("Not open yet", rows.collect(), ink)
}

/// Returns a table of two columns under a title, or nothing if there are no rows.
fn listing(title: &str, rows: Vec<[String; 2]>, ink: Ink) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::default();
    rows.into_iter()
        .for_each(|row| table.add(row.map(|cell| (Tone::Normal, cell))));
    format!(
        "{}\n{}",
        ink.paint(Tone::Strong, title),
        table.render("  ", ink)
    )
}

fn scores(class: &Class, ink: Ink) -> String {
    if class.problems.is_empty() && !class.upcoming.is_empty() {
        return String::new();
    }
    if class.problems.is_empty() {
        return "No cases yet. Put an input in problems/boggle/ or problems/1941/, or run `dropjudge gen boggle`.\n".into();
    }
    if class.students.is_empty() {
        return format!(
            "{} ready, and no students yet. Their files go in submissions/<student>/<problem>/<case>.out.\n",
            count(class.cases, "case")
        );
    }
    let mut table = Table::with_numbers_in((0..=class.problems.len()).map(|at| 2 + 2 * at));
    let titles = class
        .problems
        .iter()
        .flat_map(|it| [it.id.to_string(), String::new()]);
    let titles = [
        "student".into(),
        if class.has_roster { "name" } else { "" }.into(),
    ]
    .into_iter()
    .chain(titles)
    .chain(["total".into()]);
    table.add(titles.map(|title| (Tone::Strong, title)));
    for view in &class.students {
        let names = [
            view.student.id.as_str(),
            view.student.name.as_deref().unwrap_or_default(),
        ];
        let names = names.map(|name| {
            (
                Tone::Normal,
                text::clip(&text::visible(name), MAX_NAME_LETTERS),
            )
        });
        let cells = class
            .row(view)
            .flat_map(|problem| problem.map(score).unwrap_or_default());
        table.add(
            names
                .into_iter()
                .chain(cells)
                .chain([(Tone::Strong, view.points().to_string())]),
        );
    }
    table.render("", ink)
}

/// Returns a student's two cells for a problem: the points, and a summary such as "2 WA, late".
fn score(problem: &ProblemView) -> [(Tone, String); 2] {
    let by_hand = problem.is_set_by_hand().then(|| "set by hand".to_owned());
    let states = [
        (problem.is_held(), "change held"),
        (problem.score.is_excused, "excused"),
        (problem.awaits_start(), "not started"),
        (problem.cases.is_empty(), "last score"),
    ];
    if let Some((_, state)) = states.into_iter().find(|(holds, _)| *holds) {
        let words = [state.to_owned()].into_iter().chain(by_hand);
        return [
            (Tone::Normal, problem.score.points.to_string()),
            (Tone::Caution, text::joined(words, ", ")),
        ];
    }
    let verdicts_other_than_ac = problem.verdicts_other_than_ac();
    let tone = verdicts_other_than_ac
        .first()
        .map_or(Tone::Good, |(verdict, _)| Tone::of(*verdict));
    let late = problem.is_late().then(|| "late".to_owned());
    let faults = verdicts_other_than_ac
        .iter()
        .map(|(verdict, cases)| format!("{cases} {verdict}"));
    let words = faults
        .chain(
            verdicts_other_than_ac
                .is_empty()
                .then(|| "all AC".to_owned()),
        )
        .chain(late)
        .chain(problem.uncounted_late_work())
        .chain(by_hand);
    [
        (Tone::Normal, problem.score.points.to_string()),
        (tone, words.collect::<Vec<_>>().join(", ")),
    ]
}

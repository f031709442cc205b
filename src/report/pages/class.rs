//! The teacher's page of the whole class.

use std::collections::{BTreeSet, HashMap};

use askama::Template;

use super::drawing::Bar;
use super::edition::{Edition, List};
use super::{Frame, render};
use crate::locale::Locale;
use crate::model::{Notice, Points, Student, StudentId, Verdict};
use crate::report::{CaseView, Class, ClassProblem, Copies, News, SameOutputs, StudentView, pages};
use crate::text;

const STYLE: &str = include_str!("class.css");
const SCRIPT: &str = include_str!("class.js");
const MAX_NOTICES: usize = 200;
const MAX_GROUPS: usize = 5;
const HANDED_IN_NOTHING: &str = "Handed in nothing";

/// Renders the class page as a file for `results/`.
pub fn class(class: &Class) -> String {
    let frame = Frame::on_disk(Locale::ENGLISH);
    live_class(frame, class, &class.exact_copies(), &[], None).0
}

/// Renders the class page, and returns it with its edition. `feed` is oldest first.
///
/// `before` is the edition that an open page already has. An update leaves out the list items that
/// have not changed since that edition.
pub fn live_class(
    frame: Frame,
    class: &Class,
    copies: &Copies,
    feed: &[&News],
    before: Option<&Edition>,
) -> (String, Edition) {
    let problems = class.problems_by_date();
    let mut edition = Edition::default();
    let before = before.filter(|_| !frame.is_whole());

    let (errors, warnings): (Vec<_>, Vec<_>) = class
        .notices()
        .into_iter()
        .partition(|notice| notice.is_error());
    let [errors, warnings] = [errors, warnings].map(|all| {
        let items = all
            .iter()
            .take(MAX_NOTICES)
            .map(|notice| render(&NoticeItem { frame, notice }));
        List {
            total: all.len(),
            ..edition.add_list(items, before)
        }
    });
    let students: HashMap<&StudentId, _> = class
        .students
        .iter()
        .map(|view| (&view.student.id, &view.student))
        .collect();
    let feed = feed.iter().rev().filter_map(|news| {
        let case = news
            .cases
            .iter()
            .find(|case| news.verdict(case).is_some_and(Verdict::is_failure))
            .or(news.cases.first())?;
        Some(render(&FeedItem {
            frame,
            news,
            case,
            student: students.get(&news.student)?,
        }))
    });
    let feed = edition.add_list(feed, before);
    let mut alike = class.same_outputs();
    alike.truncate(MAX_GROUPS);
    let rows = edition.add_list(
        class.students.iter().map(|view| {
            render(&StudentRow {
                frame,
                view,
                problems: &problems,
                alike: &alike,
            })
        }),
        before,
    );
    let page = ClassPage {
        frame,
        class,
        problems: &problems,
        alike: &alike,
        copies,
        edition: edition.id(),
        errors,
        warnings,
        feed,
        rows,
    };
    (render(&page), edition)
}

#[derive(Template)]
#[template(path = "class.html", config = "src/report/pages/askama.toml")]
struct ClassPage<'a> {
    frame: Frame<'a>,
    class: &'a Class,
    /// Sorted by date.
    problems: &'a [&'a ClassProblem],
    alike: &'a [SameOutputs<'a>],
    copies: &'a Copies,
    edition: String,
    errors: List,
    warnings: List,
    feed: List,
    rows: List,
}

#[derive(Template)]
#[template(path = "class_row.html", config = "src/report/pages/askama.toml")]
struct StudentRow<'a> {
    frame: Frame<'a>,
    view: &'a StudentView,
    problems: &'a [&'a ClassProblem],
    alike: &'a [SameOutputs<'a>],
}

#[derive(Template)]
#[template(path = "class_news.html", config = "src/report/pages/askama.toml")]
struct FeedItem<'a> {
    frame: Frame<'a>,
    news: &'a News,
    /// The case that the entry names: the first that failed, or else the first of all.
    case: &'a CaseView,
    student: &'a Student,
}

#[derive(Template)]
#[template(
    source = r#"{% import "parts.html" as parts %}{{ parts::notice(notice) }}"#,
    ext = "html",
    config = "src/report/pages/askama.toml"
)]
struct NoticeItem<'a> {
    frame: Frame<'a>,
    notice: &'a Notice,
}

impl ClassPage<'_> {
    /// Adds up the problems' means, each of which leaves out the students who are excused from it.
    fn mean_points(&self) -> f64 {
        let means = self.problems.iter().map(|problem| {
            let scores = (self.class.students.iter())
                .filter_map(|student| Some(student.problem(&problem.id)?.score))
                .filter(|score| !score.is_excused);
            let (total, students) = scores.fold((0.0, 0_u32), |(total, students), score| {
                (total + score.points.as_f64(), students + 1)
            });
            total / f64::from(students.max(1))
        });
        (means.sum::<f64>() * 10.0).round() / 10.0
    }

    fn has_names(&self) -> bool {
        let mut students = self.class.students.iter();
        students.any(|view| view.student.name.is_some())
    }

    fn worth(&self) -> Points {
        self.class
            .problems
            .iter()
            .map(|problem| problem.worth)
            .sum()
    }
}

impl StudentRow<'_> {
    /// Returns the tags that `class.js` filters this row by, such as `verdict:WA`. They are
    /// separated by tabs, which is safe because `text::visible` leaves no tab in a name.
    fn tags(&self) -> String {
        let view = self.view;
        let mut tags = Vec::new();
        let verdicts: BTreeSet<_> = view
            .problems
            .iter()
            .flat_map(|it| &it.cases)
            .map(|case| case.verdict)
            .collect();
        tags.extend(verdicts.iter().map(|verdict| format!("verdict:{verdict}")));
        for problem in &view.problems {
            let failed = problem
                .cases
                .iter()
                .filter(|case| case.verdict.is_failure());
            tags.extend(failed.map(|case| format!("case:{}/{}", problem.id, case.id)));
            tags.extend(
                problem
                    .hints()
                    .iter()
                    .map(|hint| format!("mistake:{}", text::visible(&hint.code))),
            );
            tags.extend(
                (!problem.has_work() && view.problems.len() > 1)
                    .then(|| format!("status:Nothing for {}", problem.id)),
            );
        }
        let groups = self
            .alike
            .iter()
            .filter(|group| group.students.binary_search(&&view.student.id).is_ok());
        tags.extend(groups.map(|group| format!("mistake:{}", group.label())));
        tags.extend(
            view.student
                .section
                .iter()
                .map(|section| format!("section:{}", text::visible(section))),
        );
        let statuses = [
            (view.is_idle(), HANDED_IN_NOTHING),
            (view.problems.iter().any(|it| it.has_late_work()), "Late"),
            (
                view.problems.iter().any(|it| it.is_set_by_hand()),
                "Score set by hand",
            ),
            (
                view.problems.iter().any(|it| it.score.is_excused),
                "Excused",
            ),
            (view.own_notices > 0, "Files to look at"),
        ];
        tags.extend(
            statuses
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, status)| format!("status:{status}")),
        );
        tags.join("\t")
    }
}

impl FeedItem<'_> {
    /// Returns where the entry leads on the student's page. An attempt that does not count appears
    /// only in the list of attempts.
    fn anchor(&self) -> String {
        if self.news.passed_over(self.case).is_some() {
            return "attempts".into();
        }
        pages::anchor(
            &self.news.problem,
            Some(self.case).filter(|case| case.verdict.is_failure()),
        )
    }
}

/// Whether a line goes before the column at this position, because a set begins or ends there.
fn begins_group(problems: &[&ClassProblem], at: usize) -> bool {
    problems[at].set.as_ref()
        != at
            .checked_sub(1)
            .and_then(|before| problems[before].set.as_ref())
}

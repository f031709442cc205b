//! The teacher's page for reviewing changes, freezing and rejudging problems, and downloading grades.

use axum::response::{Html, Response};

use super::viewer::Teacher;
use crate::judge::{self, Selection};
use crate::lms::Accounts;
use crate::report::pages::{ManagePage, ManagedProblem};

pub async fn show(Teacher(viewer): Teacher) -> Response {
    viewer
        .answer(|viewer| {
            let course = viewer.course();
            let class = viewer.class();
            let frozen = course.store.frozen_problems()?;
            let problems = class.problems.iter().map(|problem| {
                let folder = course.catalog.named(problem.id.as_str());
                ManagedProblem {
                    problem,
                    is_frozen: frozen.contains(&problem.id),
                    takes_programs: folder.is_some_and(|it| it.takes_programs()),
                }
            });
            let gradebook = class.gradebook();
            let page = ManagePage {
                frame: viewer.frame(),
                class: &class,
                changes: judge::list_changes(course, &Selection::UNREVIEWED)?,
                problems: problems.collect(),
                canvas_warnings: gradebook.canvas(&Accounts::read(&course.store)?).warnings,
                set_warning: gradebook.warning_about_partly_excused_sets(),
                assistants: course.store.assistants()?,
            };
            Ok(Html(page.to_string()))
        })
        .await
}

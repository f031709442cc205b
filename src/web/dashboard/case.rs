//! The route `/case?problem=…&case=…&id=…`, which shows a case's input and answer. `id` names a
//! student, and is needed only for a personal case.

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::viewer::Viewer;
use crate::model::{CaseId, ProblemId, StudentId};
use crate::report::pages::{self, CaseFiles, CasePage, Listing};

const NO_SUCH_CASE: &str = "No such case is being graded. It may have been renamed, removed or \
                            set aside, or its problem may not be open yet.";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Wanted {
    problem: ProblemId,
    case: CaseId,
    id: Option<StudentId>,
}

pub(super) async fn case(viewer: Viewer, Query(wanted): Query<Wanted>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let class = &*viewer.class();
            let frame = viewer.frame();
            let not_found = |why| Ok((StatusCode::NOT_FOUND, Html(pages::not_found(frame, why))));
            let enrolled = wanted.id.as_ref().and_then(|id| viewer.student(id));
            if wanted.id.is_some() && enrolled.is_none() {
                return not_found("None of your students has this id.");
            }
            let is_personal = course.is_personal_case(&wanted.problem, &wanted.case);
            let found = course.find_case(&wanted.problem, &wanted.case, enrolled)?;
            if found.is_none() && (enrolled.is_some() || !is_personal) {
                return not_found(NO_SUCH_CASE);
            }
            let page = CasePage {
                frame,
                errors: class.count_errors(),
                problem: &wanted.problem,
                case: &wanted.case,
                student: enrolled.map(|it| &it.student),
                is_personal,
                files: found.map(|case| CaseFiles {
                    is_secret: case.is_secret,
                    input: Listing::of(&case.key.input, course.config.region),
                    answer: Listing::of(&case.key.answer, course.config.region),
                }),
            };
            Ok((StatusCode::OK, Html(page.html())))
        })
        .await
}

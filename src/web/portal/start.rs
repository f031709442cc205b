//! Starts a student's time on a timed problem.

use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;

use super::visitor::{Format, Visitor};
use crate::problems::Access;
use crate::report::json;
use crate::web::replies;

pub async fn receive(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let Some((problem, access)) = visitor.problem_and_access() else {
                return Ok(None);
            };
            if access == Access::Closed {
                return Ok(None);
            }
            for student in visitor
                .course
                .start(problem, &visitor.enrolled, Timestamp::now())?
            {
                visitor.site.engine.regrade(student);
            }
            let terms = visitor.terms(problem)?;
            let page = visitor.frame().problem_link(&problem.id);
            Ok(Some(match visitor.client.format {
                Format::Json => replies::json(json::start(&terms)),
                Format::Page | Format::Text => Redirect::to(&page).into_response(),
            }))
        })
        .await
}

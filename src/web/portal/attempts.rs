//! Serves one of the student's attempts, as its text or as its report.

use axum::response::{Html, IntoResponse, Response};

use super::visitor::Visitor;
use crate::model::AttemptId;
use crate::report::{Audience, pages};
use crate::web::replies;

pub async fn text(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let content = visitor.attempt()?.map(|it| it.attempt.content);
            Ok(replies::attempt_text(content, &visitor.course)?.map(IntoResponse::into_response))
        })
        .await
}

pub async fn report(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let Ok(id) = visitor.path_parameter("attempt").parse().map(AttemptId) else {
                return Ok(None);
            };
            let course = &visitor.course;
            let report = course.report_of_attempt(&visitor.enrolled, id, Audience::Student)?;
            Ok(report.map(|it| Html(pages::portal::attempt(visitor.frame(), &it)).into_response()))
        })
        .await
}

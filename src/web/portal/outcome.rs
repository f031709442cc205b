//! Replies to a hand-in or a try, in the client's format.
//!
//! A browser's form is answered with a redirect to the problem's page, so that a reload sends
//! nothing again. The outcome waits in the student's state, and the redirect's address names it.

use std::sync::Arc;

use anyhow::Result;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use jiff::Timestamp;

use super::routes;
use super::visitor::{Format, Visitor};
use crate::model::AttemptId;
use crate::model::message::{Names, UploadRefusal};
use crate::report::text::{self, Ink, Pen};
use crate::report::{AttemptView, StoredAttempts, TryView, UploadResult, json, pages};
use crate::web::replies;

/// What became of a form.
#[derive(Clone)]
pub enum Outcome {
    Stored {
        arrived: Timestamp,
        attempts: Vec<AttemptId>,
        /// The files of a zip or a folder that fit no case.
        left_out: Names,
    },
    Tried(Arc<TryView>),
    Refused(UploadRefusal),
}

impl Outcome {
    /// `history` holds the student's attempts, among which those that were stored are looked up.
    pub fn shown<'a>(&'a self, history: &'a [AttemptView]) -> UploadResult<'a> {
        match self {
            Self::Stored {
                arrived,
                attempts,
                left_out,
            } => UploadResult::Stored(StoredAttempts::among(history, attempts, *arrived, left_out)),
            Self::Tried(view) => UploadResult::Tried(view),
            Self::Refused(refusal) => UploadResult::Refused(refusal.clone().into()),
        }
    }

    fn status(&self) -> StatusCode {
        use UploadRefusal::*;
        let Self::Refused(refusal) = self else {
            return StatusCode::OK;
        };
        match refusal {
            FileTooLarge { .. }
            | SourceTooLarge { .. }
            | TooLarge { .. }
            | TooManyFiles { .. }
            | HistoryFull => StatusCode::PAYLOAD_TOO_LARGE,
            NoFile
            | BadName { .. }
            | BadZip { .. }
            | Stray { .. }
            | SameName { .. }
            | SameCase { .. }
            | NotInProgram => StatusCode::UNPROCESSABLE_ENTITY,
            BadForm => StatusCode::BAD_REQUEST,
            CourseChanged => StatusCode::CONFLICT,
            TooOften { .. } => StatusCode::TOO_MANY_REQUESTS,
            TooSlow => StatusCode::REQUEST_TIMEOUT,
            TryNotRun => StatusCode::SERVICE_UNAVAILABLE,
            Unstored => StatusCode::INSUFFICIENT_STORAGE,
        }
    }
}

pub async fn reply(visitor: Visitor, outcome: Outcome) -> Response {
    visitor
        .answer(move |visitor| {
            if let Some(problem) = visitor
                .problem()
                .filter(|_| visitor.client.is_browser_form())
            {
                let number = visitor.state.keep_outcome(&problem.id, outcome);
                let page = visitor.frame().problem_link(&problem.id);
                let address = format!("{page}?receipt={number}#receipt");
                return Ok(Some(Redirect::to(&address).into_response()));
            }
            let retry = match outcome {
                Outcome::Refused(UploadRefusal::TooOften { wait_seconds, .. }) => {
                    Some([(header::RETRY_AFTER, wait_seconds.to_string())])
                }
                _ => None,
            };
            let body = body(visitor, &outcome)?;
            Ok(Some((outcome.status(), retry, body).into_response()))
        })
        .await
}

fn body(visitor: &Visitor, outcome: &Outcome) -> Result<Response> {
    let locale = visitor.client.locale;
    let format = visitor.client.format;
    let problem = visitor.problem();
    if let Some(problem) = problem.filter(|_| format == Format::Page) {
        return routes::problem_page(visitor, problem, Some(outcome));
    }
    Ok(match outcome {
        Outcome::Refused(refusal) => {
            let message = refusal.clone().into();
            let page = || Html(pages::portal::obstacle(visitor.frame(), &message)).into_response();
            let brief = visitor.client.refusal_without_page(&message);
            brief.unwrap_or_else(page)
        }
        Outcome::Tried(view) if format == Format::Text => view.to_text(locale).into_response(),
        Outcome::Tried(view) => replies::json(json::tried(view)),
        Outcome::Stored {
            arrived,
            attempts,
            left_out,
        } => {
            let explained = problem.filter(|_| format == Format::Text);
            let history = visitor.history(explained.map(|problem| &problem.id))?;
            let stored = StoredAttempts::among(&history.attempts, attempts, *arrived, left_out);
            let pen = Pen {
                ink: Ink::Plain,
                locale,
            };
            match explained {
                Some(problem) => {
                    text::receipt(&stored, history.view.problem(&problem.id), pen).into_response()
                }
                None => replies::json(json::receipt(attempts, &stored)),
            }
        }
    })
}

//! Receives an upload, has it stored, and replies with a receipt or a refusal.
//!
//! An upload's arrival time is taken when its last byte comes in, before the upload waits for any
//! lock or for the engine. Waiting in those queues therefore cannot make a student late.

use std::io::{Seek, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use futures_util::StreamExt;
use jiff::Timestamp;
use tempfile::SpooledTempFile;
use tokio::sync::oneshot;

use super::visitor::{Format, Visitor};
use super::{form, routes};
use crate::config::Config;
use crate::intake::{Upload, unstored};
use crate::judge::StoredUpload;
use crate::model::message::UploadRefusal;
use crate::model::{AttemptId, StudentId};
use crate::report::text::{self, Ink, Pen};
use crate::report::{StoredAttempts, UploadResult, json, pages};
use crate::web::replies;

/// A larger body is kept in a temporary file until its turn comes.
const BYTES_IN_MEMORY: usize = 32 << 10;
/// A larger body must wait for one of the `large_uploads` permits before it is unpacked.
const LARGE_BYTES: u64 = 1 << 20;
/// How far a body may exceed the size limit, to leave room for the form's headers and boundaries.
const FORM_BYTES: u64 = 1 << 20;
/// The longest pause allowed in an upload. It is also how far an upload may fall behind the pace of
/// [`SLOWEST_BYTES_A_SECOND`].
const GRACE: Duration = Duration::from_secs(20);
const SLOWEST_BYTES_A_SECOND: u64 = 4 << 10;

/// An upload whose body has fully arrived, and has not been checked yet.
struct Received {
    body: SpooledTempFile,
    size: u64,
    content_type: String,
    arrived: Timestamp,
}

pub async fn receive(mut visitor: Visitor, headers: HeaderMap, body: Body) -> Response {
    if visitor.problem().is_none() {
        return visitor.not_found();
    }
    let received = match visitor
        .state
        .begin_upload(visitor.site.settings.uploads_per_minute, Instant::now())
    {
        Ok(()) => {
            spool(
                &headers,
                body,
                &visitor.course.config,
                &visitor.enrolled.student.id,
            )
            .await
        }
        Err(refusal) => Err(refusal),
    };
    // The rest runs as a separate task. A handler is cancelled if its client disconnects, and an
    // upload that has fully arrived must be stored even then.
    let stored = tokio::spawn(async move {
        let outcome = match received {
            Ok(received) => {
                let arrived = received.arrived;
                store(&mut visitor, received)
                    .await
                    .map(|attempts| (arrived, attempts))
            }
            Err(refusal) => Err(refusal),
        };
        visitor
            .answer(move |visitor| match outcome {
                Ok((arrived, attempts)) => receipt(visitor, arrived, &attempts),
                Err(refusal) => refuse(visitor, refusal),
            })
            .await
    });
    stored
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// Reads the whole body into memory or a temporary file. Refuses a body that is too large or that
/// arrives too slowly.
async fn spool(
    headers: &HeaderMap,
    body: Body,
    config: &Config,
    student: &StudentId,
) -> Result<Received, UploadRefusal> {
    let max_bytes = config.max_hand_in_bytes();
    let check_size = |size| {
        if size > max_bytes + FORM_BYTES {
            Err(UploadRefusal::TooLarge {
                limit_mib: max_bytes >> 20,
            })
        } else {
            Ok(())
        }
    };
    check_size(body.size_hint().lower())?;
    let mut chunks = body.into_data_stream();
    let mut size = 0;
    let began = Instant::now();
    let mut body = tempfile::spooled_tempfile_in(BYTES_IN_MEMORY, &config.paths.state);
    loop {
        let allowed = (GRACE + Duration::from_secs(size / SLOWEST_BYTES_A_SECOND))
            .saturating_sub(began.elapsed());
        let next = tokio::time::timeout(allowed.min(GRACE), chunks.next()).await;
        let Some(chunk) = next.map_err(|_| UploadRefusal::TooSlow)? else {
            break;
        };
        let chunk = chunk.map_err(|_| UploadRefusal::TooSlow)?;
        size += chunk.len() as u64;
        check_size(size)?;
        body.write_all(&chunk)
            .map_err(|error| unstored(student, error))?;
    }
    let arrived = Timestamp::now();
    body.rewind().map_err(|error| unstored(student, error))?;
    let content_type = headers
        .get(header::CONTENT_TYPE)
        .and_then(|it| it.to_str().ok())
        .unwrap_or_default()
        .into();
    Ok(Received {
        body,
        size,
        content_type,
        arrived,
    })
}

/// Checks the upload, waits for the engine to store it, and then copies its files to the student's
/// folder.
async fn store(visitor: &mut Visitor, received: Received) -> Result<Vec<AttemptId>, UploadRefusal> {
    let Received {
        body,
        size,
        content_type,
        arrived,
    } = received;
    let site = Arc::clone(&visitor.site);
    let state = Arc::clone(&visitor.state);
    let _upload_guard = state.upload_lock.lock().await;
    let _large_upload_permit = if size > LARGE_BYTES {
        site.large_uploads.acquire().await.ok()
    } else {
        None
    };
    visitor.refresh();

    let course = visitor.course.clone();
    let enrolled = visitor.enrolled.clone();
    let problem = visitor.path_parameter("problem").to_owned();
    let checked = tokio::task::spawn_blocking(move || {
        let problem = course
            .catalog
            .for_folder(&problem)
            .ok_or(UploadRefusal::CourseChanged)?;
        let files = form::files(&content_type, body, course.config.region)?;
        course.check_upload(Upload {
            files,
            problem,
            enrolled: &enrolled,
            arrived,
        })
    });
    let (upload, copies) = checked
        .await
        .map_err(|fault| unstored(&visitor.enrolled.student.id, fault))??;

    let (reply, replied) = oneshot::channel();
    site.upload_sender
        .hand_in(upload, |receipt| _ = reply.send(receipt));
    let StoredUpload {
        student,
        attempts,
        home,
    } = replied.await.unwrap_or(Err(UploadRefusal::Unstored))?;

    let copied = tokio::task::spawn_blocking(move || copies.write(&home?)).await;
    if let Err(fault) = copied.unwrap_or_else(|panic| Err(panic.into())) {
        tracing::warn!(
            "an upload from {student} is stored and counts, but is not copied to their folder: {fault:#}"
        );
    }
    Ok(attempts)
}

/// Returns the reply to an upload that was stored, in the client's format.
fn receipt(
    visitor: &Visitor,
    arrived: Timestamp,
    attempts: &[AttemptId],
) -> Result<Option<Response>> {
    let problem = visitor.problem();
    let history = visitor.history(
        problem
            .filter(|_| visitor.client.format != Format::Json)
            .map(|problem| &problem.id),
    )?;
    let stored = StoredAttempts::among(&history.attempts, attempts, arrived);
    Ok(Some(match (visitor.client.format, problem) {
        (Format::Page, Some(problem)) => {
            routes::problem_page(visitor, problem, &history, Some(Ok(stored)))?
        }
        (Format::Text, Some(problem)) => {
            let pen = Pen {
                ink: Ink::Plain,
                locale: visitor.client.locale,
            };
            text::receipt(&stored, history.view.problem(&problem.id), pen).into_response()
        }
        _ => replies::json(json::receipt(attempts, &stored)),
    }))
}

/// Returns the reply to an upload that was refused, with an HTTP status that fits the reason.
fn refuse(visitor: &Visitor, refusal: UploadRefusal) -> Result<Option<Response>> {
    use UploadRefusal::*;
    let status = match refusal {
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
        Unstored => StatusCode::INSUFFICIENT_STORAGE,
    };
    let retry = if let TooOften { wait_seconds, .. } = refusal {
        Some([(header::RETRY_AFTER, wait_seconds.to_string())])
    } else {
        None
    };
    let message = refusal.into();
    let reply = match (
        visitor.client.refusal_without_page(&message),
        visitor.problem(),
    ) {
        (Some(brief), _) => brief,
        (None, Some(problem)) => {
            let outcome: UploadResult = Err(message);
            routes::problem_page(
                visitor,
                problem,
                &visitor.history(Some(&problem.id))?,
                Some(outcome),
            )?
        }
        (None, None) => Html(pages::portal::obstacle(visitor.frame(), &message)).into_response(),
    };
    Ok(Some((status, retry, reply).into_response()))
}

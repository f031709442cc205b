//! Receives an upload, has it stored, and replies with a receipt or a refusal.
//!
//! An upload's arrival time is taken when its last byte comes in, before the upload waits for any
//! lock or for the engine. Waiting in those queues therefore cannot make a student late.

use std::io::{Seek, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use jiff::Timestamp;
use tempfile::SpooledTempFile;
use tokio::sync::oneshot;

use super::form::{self, Form};
use super::outcome::{self, Outcome};
use super::visitor::Visitor;
use crate::config::Config;
use crate::intake::{Upload, unstored};
use crate::judge::StoredUpload;
use crate::model::message::UploadRefusal;
use crate::model::{Attempt, StudentId};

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
pub struct Received {
    body: SpooledTempFile,
    size: u64,
    content_type: String,
    pub arrived: Timestamp,
}

impl Received {
    pub fn is_large(&self) -> bool {
        self.size > LARGE_BYTES
    }

    pub fn form(self, config: &Config) -> Result<Form, UploadRefusal> {
        form::read(&self.content_type, self.body, config.region)
    }
}

/// What a student hands in.
enum Work {
    Form(Received),
    /// One of their earlier attempts, with the time at which they asked to hand it in again.
    Earlier(Box<Attempt>, Timestamp),
}

pub async fn receive(visitor: Visitor, headers: HeaderMap, body: Body) -> Response {
    if visitor.problem().is_none() {
        return visitor.not_found();
    }
    let received = receive_body(&visitor, &headers, body).await;
    hand_in(visitor, received.map(Work::Form)).await
}

/// Hands in again the earlier attempt that the path names.
pub async fn repeat(visitor: Visitor) -> Response {
    let arrived = Timestamp::now();
    let turn = visitor.state.page_lock.clone().lock_owned().await;
    let found = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        (visitor.attempt(), visitor)
    });
    let Ok((earlier, visitor)) = found.await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let work = match (earlier, visitor.problem()) {
        (Ok(Some(earlier)), Some(problem)) if earlier.attempt.slot.problem == problem.id => {
            count_upload(&visitor).map(|()| Work::Earlier(earlier.attempt.into(), arrived))
        }
        (Ok(_), _) => return visitor.not_found(),
        (Err(fault), _) => Err(unstored(&visitor.enrolled.student.id, fault)),
    };
    hand_in(visitor, work).await
}

/// Counts the request against `uploads_per_minute`, and reads its body.
pub async fn receive_body(
    visitor: &Visitor,
    headers: &HeaderMap,
    body: Body,
) -> Result<Received, UploadRefusal> {
    count_upload(visitor)?;
    let student = &visitor.enrolled.student.id;
    spool(headers, body, &visitor.course.config, student).await
}

fn count_upload(visitor: &Visitor) -> Result<(), UploadRefusal> {
    let per_minute = visitor.site.settings.uploads_per_minute;
    visitor.state.begin_upload(per_minute, Instant::now())
}

async fn hand_in(mut visitor: Visitor, work: Result<Work, UploadRefusal>) -> Response {
    // This runs as a separate task. A handler is cancelled if its client disconnects, and an upload
    // that has fully arrived must be stored even then.
    let stored = tokio::spawn(async move {
        let stored = match work {
            Ok(work) => store(&mut visitor, work).await,
            Err(refusal) => Err(refusal),
        };
        outcome::reply(visitor, stored.unwrap_or_else(Outcome::Refused)).await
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
                bytes: size,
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
async fn store(visitor: &mut Visitor, work: Work) -> Result<Outcome, UploadRefusal> {
    let (arrived, is_large) = match &work {
        Work::Form(received) => (received.arrived, received.is_large()),
        Work::Earlier(attempt, asked) => (*asked, attempt.size() > LARGE_BYTES),
    };
    let site = Arc::clone(&visitor.site);
    let state = Arc::clone(&visitor.state);
    let _upload_guard = state.upload_lock.lock().await;
    let _large_upload_permit = if is_large {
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
        let upload = |files| Upload {
            files,
            problem,
            enrolled: &enrolled,
            arrived,
        };
        match work {
            Work::Form(Received {
                body, content_type, ..
            }) => {
                let files = form::files(&content_type, body, course.config.region)?;
                course.check_upload(upload(files))
            }
            Work::Earlier(attempt, _) => course.check_repeat(upload(Vec::new()), &attempt),
        }
    });
    let (upload, copies) = checked
        .await
        .map_err(|fault| unstored(&visitor.enrolled.student.id, fault))??;

    let left_out = upload.left_out.clone();
    let (reply, replied) = oneshot::channel();
    site.engine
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
    Ok(Outcome::Stored {
        arrived,
        attempts,
        left_out,
    })
}

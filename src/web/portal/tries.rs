//! Receives a try, waits for it to be run, and replies with what the program did.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::Response;
use tokio::sync::oneshot;

use super::form::Form;
use super::outcome::{self, Outcome};
use super::upload::{self, Received};
use super::visitor::{Format, Visitor};
use crate::intake::Upload;
use crate::judge::TryRequester;
use crate::model::message::UploadRefusal;
use crate::report::TryView;

/// How long a try may wait and run. A proxy commonly gives up on a reply after a minute.
const TIMEOUT: Duration = Duration::from_secs(55);

pub async fn receive(mut visitor: Visitor, headers: HeaderMap, body: Body) -> Response {
    if !visitor.problem().is_some_and(|it| it.allows_tries()) {
        return visitor.not_found();
    }
    let tried = match upload::receive_body(&visitor, &headers, body).await {
        Ok(received) => tokio::time::timeout(TIMEOUT, run(&mut visitor, received))
            .await
            .unwrap_or(Err(UploadRefusal::TryNotRun)),
        Err(refusal) => Err(refusal),
    };
    let outcome = tried.map_or_else(Outcome::Refused, |view| Outcome::Tried(view.into()));
    outcome::reply(visitor, outcome).await
}

async fn run(visitor: &mut Visitor, received: Received) -> Result<TryView, UploadRefusal> {
    let site = Arc::clone(&visitor.site);
    let state = Arc::clone(&visitor.state);
    let _try_guard = state.try_lock.lock().await;
    // Large tries have their own permit, so that a hand-in never waits for one. It is held to the
    // end, because the try's files stay in memory until then.
    let _large_try_permit = match received.is_large() {
        true => site.large_tries.acquire().await.ok(),
        false => None,
    };
    visitor.refresh();

    let problem = visitor.problem().filter(|it| it.allows_tries());
    let problem = problem.ok_or(UploadRefusal::CourseChanged)?.id.clone();
    let course = visitor.course.clone();
    let enrolled = visitor.enrolled.clone();
    let is_from_page = visitor.client.format == Format::Page;
    let checked = tokio::task::spawn_blocking(move || {
        let problem = course.catalog.for_folder(problem.as_str());
        let arrived = received.arrived;
        let Form { files, input } = received.form(&course.config)?;
        // A browser sends the box for an input even if the student left it empty.
        let input = input.filter(|input| !is_from_page || !input.trim_ascii().is_empty());
        let upload = Upload {
            files,
            problem: problem.ok_or(UploadRefusal::CourseChanged)?,
            enrolled: &enrolled,
            arrived,
        };
        course.check_try(upload, input)
    });
    let tried = checked.await.map_err(|_| UploadRefusal::TryNotRun)??;

    // This handler is dropped if the student leaves or the time is up. `interest` goes with it,
    // which ends the try.
    let interest = Arc::new(());
    let (reply, replied) = oneshot::channel();
    let requester = TryRequester {
        interest: Arc::downgrade(&interest),
        reply: Box::new(|view| _ = reply.send(view)),
    };
    site.engine.start_try(tried, requester);
    replied.await.map_err(|_| UploadRefusal::TryNotRun)
}

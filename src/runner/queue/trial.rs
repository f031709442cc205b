//! Tries the queue for `doctor`, by storing a file and a job on the server and removing them again.
//! The server has limits and permissions that it does not report, so only trying can find them.

use anyhow::{Result, anyhow};
use futures_util::StreamExt;
use tokio::time::timeout;

use super::account::LEAST_ROOM;
use super::connection::{Connection, JOBS, MAX_SILENCE, outcome_subject};
use super::streams::{Storage, prepare_consumer};
use crate::config::QueueSettings;
use crate::model::Blob;

/// The name of the trial's consumer. It has no description, so workers leave its job alone.
const CONSUMER: &str = "trial";

/// How the queue is stored, as a successful trial found it.
pub struct Trial {
    pub is_cluster: bool,
    /// How many servers hold a copy of both the jobs and the files.
    pub replicas: usize,
}

/// Does what a judge does to send a job. The streams are created if they are missing, and are kept.
pub fn try_out(settings: &QueueSettings) -> Result<Trial> {
    super::runtime()?.block_on(async {
        let connection = Connection::open(settings).await?;
        let jobs = connection.prepare_stream(Storage::Jobs).await?;
        let files = connection.prepare_stream(Storage::Files).await?;
        try_a_file(&connection).await?;

        let subject = format!("{JOBS}.{CONSUMER}.job");
        prepare_consumer(&jobs, CONSUMER, None).await?;
        let sent = try_a_job(&connection, subject.clone()).await;
        jobs.delete_consumer(CONSUMER).await?;
        jobs.purge().filter(subject).await?;
        sent.map_err(|fault| {
            anyhow!(
                "a job cannot be sent and answered ({fault}); the user must be allowed to publish \
                 and subscribe to `dropjudge.>`"
            )
        })?;

        let [jobs, files] = [jobs, files].map(|stream| stream.cached_info().config.num_replicas);
        Ok(Trial {
            is_cluster: connection.is_cluster(),
            replicas: jobs.min(files),
        })
    })
}

async fn try_a_file(connection: &Connection) -> Result<()> {
    // The content is new each time, so that two trials at once cannot remove each other's file.
    let mut bytes = connection.client.new_inbox().into_bytes();
    bytes.resize(LEAST_ROOM as usize / 2, 0);
    let blob = Blob::of(&bytes);
    let bucket = connection.bucket().await?;
    bucket.put_or_replace_all(blob.digest, &bytes).await?;
    bucket.get(blob).await?;
    bucket.delete(blob.digest).await
}

async fn try_a_job(connection: &Connection, subject: String) -> Result<()> {
    let outcome = outcome_subject(&subject);
    let mut outcomes = connection.client.subscribe(outcome.clone()).await?;
    let job = connection.streams.publish(subject, "job".into()).await?;
    job.await?;
    connection.client.publish(outcome, "outcome".into()).await?;
    timeout(MAX_SILENCE, outcomes.next()).await?;
    Ok(())
}

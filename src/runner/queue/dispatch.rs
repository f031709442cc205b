//! The judge's side of the queue: publishes a job, publishes it again in case it was lost, and
//! waits for its outcome.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use async_nats::Subscriber;
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use futures_util::StreamExt;
use tokio::runtime::Handle;
use tokio::sync::{self, OnceCell, oneshot};
use tokio::time::{sleep, timeout};

use super::bucket::Emptied;
use super::connection::{self, Connection, FILE_LIFE};
use super::job::{self, JobResult, Requirements};
use super::{Worker, serve};
use crate::config::QueueSettings;
use crate::model::{Blob, Digest, RunSpec};
use crate::runner::{Ran, ReadBlob};
use crate::workspace::lock;

/// How long to wait for an outcome before publishing the job again, in case the server has lost it.
const REPUBLISH_INTERVAL: Duration = Duration::from_secs(3);
/// Files are lost now and then, as when the server restarts. Only repeated losses are a fault.
const MAX_QUIET_FAILED_FETCHES: usize = 3;
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

/// Sends runs to the queue. It has a thread of its own for the network, and its callers block.
pub struct Dispatcher {
    settings: QueueSettings,
    runtime: Handle,
    connection: OnceCell<Connection>,
    last_sent: sync::Mutex<LastSent>,
    /// The queue's current fault, kept so that a lasting fault is logged only once.
    fault: Mutex<Option<String>>,
    /// Dropping this ends the dispatcher's thread.
    _stop: oneshot::Sender<()>,
}

/// When each consumer was last checked, and when each file was last uploaded, so that neither is
/// repeated for every job.
#[derive(Default)]
struct LastSent {
    consumers: HashMap<Requirements, Instant>,
    files: HashMap<Digest, Instant>,
}

/// A job whose outcome the judge is waiting for.
struct PendingJob<'a> {
    requirements: Requirements,
    subject: String,
    bytes: Vec<u8>,
    files: Vec<Blob>,
    runs: usize,
    read: ReadBlob<'a>,
    outcomes: Option<Subscriber>,
    /// How many times a worker has been unable to fetch the job's files.
    failed_fetches: usize,
}

/// The judge cannot read one of its own files. Unlike a fault of the queue, this is not retried,
/// since waiting would not help.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Unreadable(anyhow::Error);

impl Dispatcher {
    /// Starts the dispatcher's thread. If a `station` is given, this machine also takes jobs, like
    /// any other worker.
    pub fn start(settings: QueueSettings, station: Option<Worker>) -> Result<Self> {
        let runtime = super::runtime()?;
        let (stop, stopped) = oneshot::channel();
        let handle = runtime.handle().clone();
        if let Some(station) = station {
            handle.spawn(serve(settings.clone(), station));
        }
        std::thread::Builder::new()
            .name("queue".into())
            .spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self {
            settings,
            runtime: handle,
            connection: OnceCell::new(),
            last_sent: Default::default(),
            fault: Mutex::default(),
            _stop: stop,
        })
    }

    /// Sends `specs`, which must all be for one program, as one job, and waits for the outcome.
    ///
    /// A worker may stop early, so the results may cover only the first few specs. Faults of the
    /// queue are retried until `is_wanted` returns false, and then no results are returned.
    pub fn run(
        &self,
        specs: &[&RunSpec],
        read: ReadBlob,
        is_wanted: &dyn Fn() -> bool,
    ) -> Vec<Ran> {
        let requirements = Requirements::for_runs(specs.iter().copied());
        let files = job::files_of(specs.iter().copied());
        let bytes = job::encode(specs);
        let subject = connection::job_subject(&requirements, Digest::of(&bytes));
        let mut pending = PendingJob {
            requirements,
            subject,
            bytes,
            files,
            runs: specs.len(),
            read,
            outcomes: None,
            failed_fetches: 0,
        };
        self.runtime.block_on(async {
            while is_wanted() {
                match self.publish_and_wait(&mut pending).await {
                    Ok(Some(ran)) => return ran,
                    Ok(None) => {}
                    Err(fault) if fault.is::<Unreadable>() => {
                        return vec![Ran::fault(fault.to_string())];
                    }
                    Err(fault) => {
                        if lock(&self.fault).replace(fault.to_string()).is_none() {
                            tracing::warn!("programs are waiting for the queue: {fault}");
                        }
                        sleep(PAUSE_AFTER_FAULT).await;
                    }
                }
            }
            Vec::new()
        })
    }

    /// Publishes the job once, and waits a while for its outcome. `None` means that the caller
    /// should try again.
    async fn publish_and_wait(&self, pending: &mut PendingJob<'_>) -> Result<Option<Vec<Ran>>> {
        let connection = self
            .connection
            .get_or_try_init(|| Connection::open(&self.settings))
            .await?;
        self.prepare_server(connection, pending).await?;
        let outcomes = match &mut pending.outcomes {
            Some(outcomes) => outcomes,
            none => none.insert(
                connection
                    .client
                    .subscribe(connection::outcome_subject(&pending.subject))
                    .await?,
            ),
        };
        let published = Instant::now();
        // With an expected sequence of 0, the server rejects the job if it already holds a copy.
        // That rejection is not a fault.
        let message = PublishMessage::build()
            .payload(connection.pack_payload(&pending.bytes).await?.into())
            .expected_last_subject_sequence(0);
        match connection
            .streams
            .send_publish(pending.subject.clone(), message)
            .await?
            .await
        {
            Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => {
                return Err(error.into());
            }
            _ => {
                if lock(&self.fault).take().is_some() {
                    tracing::info!("the queue is working again");
                }
            }
        }
        let Ok(Some(message)) = timeout(REPUBLISH_INTERVAL, outcomes.next()).await else {
            return Ok(None);
        };
        match JobResult::decode(&connection.unpack_payload(&message.payload).await?)? {
            JobResult::Ran(ran) => {
                ensure!(
                    (1..=pending.runs).contains(&ran.len()),
                    "a worker sent the wrong number of results for a job"
                );
                Ok(Some(ran))
            }
            JobResult::LacksFiles => {
                // The server has lost files, so forget the earlier uploads and send them again. A
                // file that another job has uploaded since this job was published is still good.
                self.last_sent
                    .lock()
                    .await
                    .files
                    .retain(|_, sent| *sent > published);
                pending.failed_fetches += 1;
                ensure!(
                    pending.failed_fetches < MAX_QUIET_FAILED_FETCHES,
                    "workers keep failing to fetch a job's files; `dropjudge doctor` tests the queue"
                );
                Ok(None)
            }
        }
    }

    /// Makes sure that the server has the job's consumer and files. The lock lets only one job do
    /// this at a time, because uploading a file twice would cut off a worker that is reading the
    /// first copy.
    async fn prepare_server(
        &self,
        connection: &Connection,
        pending: &PendingJob<'_>,
    ) -> Result<()> {
        let mut last_sent = self.last_sent.lock().await;
        if last_sent
            .consumers
            .get(&pending.requirements)
            .is_none_or(|checked| checked.elapsed() >= REPUBLISH_INTERVAL)
        {
            connection.prepare(&pending.requirements).await?;
            last_sent
                .consumers
                .insert(pending.requirements.clone(), Instant::now());
            last_sent
                .files
                .retain(|_, sent| sent.elapsed() < FILE_LIFE / 2);
        }
        let lacking: Vec<_> = pending
            .files
            .iter()
            .filter(|file| !last_sent.files.contains_key(&file.digest))
            .collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let bucket = connection.bucket().await?;
        for file in lacking {
            let bytes = (pending.read)(*file).map_err(Unreadable)?;
            bucket.put(file.digest, &bytes).await.inspect_err(|fault| {
                if fault.is::<Emptied>() {
                    last_sent.files.clear();
                }
            })?;
            last_sent.files.insert(file.digest, Instant::now());
        }
        Ok(())
    }
}

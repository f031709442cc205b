//! The worker's side of the queue: takes the jobs that this machine has the tools for, runs them,
//! and publishes their outcomes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use async_nats::service::ServiceExt;
use futures_util::StreamExt;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};

use super::connection::{self, Connection, MAX_SILENCE, SERVICE, STREAM};
use super::files::{FileCache, LocalFiles};
use super::job::{self, JobResult, Requirements, VERSION};
use super::overview::WorkerInfo;
use crate::config::QueueSettings;
use crate::model::{Blob, RunSpec};
use crate::runner::{Ran, Runner, machine};

/// How often to look for new consumers, and to retry a server that cannot be reached.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long to wait before checking unmet requirements again. A compiler may have been installed in
/// the meantime.
const RECHECK_INTERVAL: Duration = Duration::from_secs(60);
/// A job is cut short once it has taken this long, or has made [`MAX_JOB_OUTPUT_BYTES`] of output.
/// The judge sends the remaining runs as a new job, which waits behind the jobs that came
/// meanwhile.
const MAX_JOB_TIME: Duration = Duration::from_secs(10);
const MAX_JOB_OUTPUT_BYTES: usize = 32 << 20;

/// A machine that takes jobs.
pub struct Worker {
    runner: Runner,
    workers: usize,
    /// Has one permit for each job that this machine can start now.
    free: Arc<Semaphore>,
    /// The folders outside `/usr` that a job may ask to see.
    mounts: Vec<PathBuf>,
    files: Mutex<FileCache>,
}

/// What this worker does about the jobs of one consumer.
enum ConsumerState {
    /// This task is taking the jobs.
    Taken(JoinHandle<Result<()>>),
    /// The machine did not meet the jobs' requirements when they were checked, at this time.
    Refused(Instant),
}

/// Takes jobs from the queue forever, and connects again after any fault.
pub async fn serve(settings: QueueSettings, station: Worker) {
    let station = Arc::new(station);
    let mut last_fault = None;
    loop {
        let Err(fault) = station.connect_and_serve(&settings).await;
        if last_fault.replace(fault.to_string()) != Some(fault.to_string()) {
            tracing::warn!("this worker is waiting for the queue: {fault}");
        }
        sleep(POLL_INTERVAL).await;
    }
}

impl Worker {
    /// Makes a station that runs up to `workers` jobs at once, and keeps fetched files and builds
    /// in `folder`. Programs cannot see the `private` folders.
    pub fn new(private: &[PathBuf], folder: PathBuf, workers: usize, mounts: Vec<PathBuf>) -> Self {
        let runner = Runner::new(private, folder.clone());
        let files = Mutex::new(FileCache::new(folder));
        Self {
            runner,
            workers,
            free: Semaphore::new(workers).into(),
            mounts,
            files,
        }
    }

    /// Checks that the sandbox works, and then takes jobs on this thread forever.
    pub fn work(self, settings: QueueSettings) -> Result<()> {
        self.runner.sandbox.finds("sh", &[])?;
        super::runtime()?.block_on(serve(settings, self));
        Ok(())
    }

    /// Connects and announces this worker. Then keeps a task taking jobs from each consumer whose
    /// requirements this machine meets.
    async fn connect_and_serve(
        self: &Arc<Self>,
        settings: &QueueSettings,
    ) -> Result<std::convert::Infallible> {
        let connection = Connection::open(settings).await?;
        let description = serde_json::to_string(&WorkerInfo {
            machine: machine(),
            workers: self.workers,
            format: VERSION,
        })?;
        let service = connection
            .client
            .service_builder()
            .description(description)
            .start(SERVICE, env!("CARGO_PKG_VERSION"));
        let _service = service.await.map_err(|error| anyhow!(error))?;
        tracing::info!(
            "taking jobs from {}, {} at a time",
            settings.url,
            self.workers
        );
        let mut states = HashMap::new();
        loop {
            // An error is normal here, because the stream does not exist until a judge sends its
            // first job.
            for (requirements, _) in connection.consumers().await.unwrap_or_default() {
                let was_refused = match states.get(&requirements) {
                    Some(ConsumerState::Taken(taking)) if !taking.is_finished() => continue,
                    Some(ConsumerState::Refused(at)) if at.elapsed() < RECHECK_INTERVAL => continue,
                    state => matches!(state, Some(ConsumerState::Refused(_))),
                };
                let station = self.clone();
                let asked = requirements.clone();
                let state = match spawn_blocking(move || station.check_requirements(&asked)).await?
                {
                    Ok(()) => ConsumerState::Taken(tokio::spawn(
                        self.clone()
                            .take_jobs(connection.clone(), requirements.clone()),
                    )),
                    Err(lack) => {
                        if !was_refused {
                            tracing::warn!("leaving some jobs to other workers: {lack}");
                        }
                        ConsumerState::Refused(Instant::now())
                    }
                };
                states.insert(requirements, state);
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Checks that this machine meets the requirements. An error says what is missing, in words
    /// that follow "leaving some jobs to other workers".
    fn check_requirements(
        &self,
        Requirements {
            version,
            tools,
            mounts,
        }: &Requirements,
    ) -> Result<()> {
        ensure!(
            *version == VERSION,
            "they are in format {version}, and this worker reads {VERSION}; install one version everywhere"
        );
        let mounts: Vec<_> = mounts.iter().cloned().collect();
        for mount in &mounts {
            ensure!(
                self.mounts.contains(mount),
                "they need to see {0}; allow that with --mount {0}",
                mount.display()
            );
        }
        tools.iter().try_for_each(|tool| {
            ensure!(
                self.runner.sandbox.finds(tool, &mounts)?,
                "they need `{tool}`, which is not installed under /usr"
            );
            Ok(())
        })
    }

    async fn take_jobs(
        self: Arc<Self>,
        connection: Connection,
        requirements: Requirements,
    ) -> Result<()> {
        let consumer: PullConsumer = connection
            .streams
            .get_consumer_from_stream(requirements.name(), STREAM)
            .await?;
        loop {
            // Wait for a free permit, but do not hold it while asking for a job. This consumer may
            // have no jobs, and another consumer's job could use the permit.
            drop(self.free.acquire().await?);
            let mut jobs = consumer
                .batch()
                .max_messages(1)
                .expires(MAX_SILENCE / 5)
                .messages()
                .await?;
            let Some(message) = jobs
                .next()
                .await
                .transpose()
                .map_err(|error| anyhow!(error))?
            else {
                continue;
            };
            let permit =
                while_reporting_progress(&message, self.free.clone().acquire_owned()).await?;
            let station = self.clone();
            let connection = connection.clone();
            let requirements = requirements.clone();
            tokio::spawn(async move {
                // After a fault the job is not acknowledged, so the server gives it out again.
                if let Err(fault) = while_reporting_progress(
                    &message,
                    station.answer(&message, &connection, &requirements),
                )
                .await
                {
                    tracing::warn!("a job's outcome could not be sent: {fault}");
                }
                drop(permit);
            });
        }
    }

    /// Runs a job, publishes its outcome, and only then acknowledges the job.
    async fn answer(
        self: &Arc<Self>,
        message: &Message,
        connection: &Connection,
        requirements: &Requirements,
    ) -> Result<()> {
        let outcome = self.outcome(message, connection, requirements).await;
        let outcome = outcome.unwrap_or_else(|fault| {
            JobResult::Ran(vec![Ran::fault(format!("on {}, {fault:#}", machine()))])
        });
        connection
            .client
            .publish(
                connection::outcome_subject(&message.subject),
                connection.pack_payload(&outcome.encode()?).await?.into(),
            )
            .await?;
        tracing::debug!("ended a job");
        message.ack().await.map_err(|error| anyhow!(error))
    }

    async fn outcome(
        self: &Arc<Self>,
        message: &Message,
        connection: &Connection,
        requirements: &Requirements,
    ) -> Result<JobResult> {
        let Ok(bytes) = connection.unpack_payload(&message.payload).await else {
            return Ok(JobResult::LacksFiles);
        };
        let specs = job::decode(&bytes)?;
        ensure!(
            Requirements::for_runs(&specs) == *requirements,
            "a job needs other tools or mounts than the ones that it was queued under"
        );
        let Some(files) = self
            .files
            .lock()
            .await
            .fetch(job::files_of(&specs), connection)
            .await?
        else {
            return Ok(JobResult::LacksFiles);
        };
        let station = self.clone();
        Ok(JobResult::Ran(
            spawn_blocking(move || station.run(&specs, &files)).await?,
        ))
    }

    /// Runs the specs in order. Stops early after a run that is out of time, or once the job has
    /// taken too long or made too much output.
    fn run(&self, specs: &[RunSpec], files: &LocalFiles) -> Vec<Ran> {
        let read = |blob: Blob| Ok(std::fs::read(&*files[&blob.digest])?.into());
        tracing::debug!(runs = specs.len(), "began a job");
        let _builds = specs.first().map(|spec| self.runner.reserve(spec));
        let began = Instant::now();
        let mut bytes = 0;
        let mut all = Vec::new();
        for spec in specs {
            let ran = self.runner.run(spec, &read);
            bytes += ran
                .outputs
                .iter()
                .map(|output| output.bytes.len())
                .sum::<usize>();
            let is_enough = ran.record.is_out_of_time()
                || bytes > MAX_JOB_OUTPUT_BYTES
                || began.elapsed() > MAX_JOB_TIME;
            all.push(ran);
            if is_enough {
                break;
            }
        }
        all
    }
}

/// Awaits `work`, and meanwhile keeps telling the server that the job is in progress, so that the
/// server does not give the job to another worker.
async fn while_reporting_progress<T>(message: &Message, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        match timeout(MAX_SILENCE / 4, &mut work).await {
            Ok(done) => return done,
            Err(_) => _ = message.ack_with(AckKind::Progress).await,
        }
    }
}

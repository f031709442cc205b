//! The worker's side: takes the jobs that this machine has the tools for.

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

use super::files::{AtHand, Files};
use super::job::{self, JobResult, Kit, VERSION};
use super::link::{self, Link, SERVICE, SILENCE, STREAM};
use super::overview::Presence;
use crate::config::QueueSettings;
use crate::model::{Blob, RunSpec};
use crate::runner::{Ran, Runner, machine};

/// For new kits, and for a server that is not there.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// A compiler may have been installed since.
const TRY_A_KIT_AGAIN: Duration = Duration::from_secs(60);
/// Past either, the rest of a job is left to be asked for again, behind the jobs that came meanwhile.
const MAX_JOB_TIME: Duration = Duration::from_secs(10);
const MAX_JOB_OUTPUT_BYTES: usize = 32 << 20;

/// A machine that takes jobs.
pub struct Station {
    runner: Runner,
    workers: usize,
    free: Arc<Semaphore>,
    /// The folders outside `/usr` that a job may ask to see.
    mounts: Vec<PathBuf>,
    files: Mutex<Files>,
}

enum Standing {
    Taken(JoinHandle<Result<()>>),
    Refused(Instant),
}

/// It never returns.
pub async fn serve(settings: QueueSettings, station: Station) {
    let (station, mut last_fault) = (Arc::new(station), None);
    loop {
        let Err(fault) = station.attend(&settings).await;
        if last_fault.replace(fault.to_string()) != Some(fault.to_string()) {
            tracing::warn!("this worker is waiting for the queue: {fault}");
        }
        sleep(LOOK_AGAIN).await;
    }
}

impl Station {
    /// Its files and builds are kept in `folder`.
    pub fn new(private: &[PathBuf], folder: PathBuf, workers: usize, mounts: Vec<PathBuf>) -> Self {
        let (runner, files) = (
            Runner::new(private, folder.clone()),
            Mutex::new(Files::new(folder)),
        );
        Self {
            runner,
            workers,
            free: Semaphore::new(workers).into(),
            mounts,
            files,
        }
    }

    /// Serves on this thread, for good.
    pub fn work(self, settings: QueueSettings) -> Result<()> {
        self.runner.sandbox.finds("sh", &[])?;
        super::runtime()?.block_on(serve(settings, self));
        Ok(())
    }

    async fn attend(
        self: &Arc<Self>,
        settings: &QueueSettings,
    ) -> Result<std::convert::Infallible> {
        let link = Link::open(settings).await?;
        let presence = serde_json::to_string(&Presence {
            machine: machine(),
            workers: self.workers,
            format: VERSION,
        })?;
        let service = link
            .client
            .service_builder()
            .description(presence)
            .start(SERVICE, env!("CARGO_PKG_VERSION"));
        let _service = service.await.map_err(|error| anyhow!(error))?;
        tracing::info!(
            "taking jobs from {}, {} at a time",
            settings.url,
            self.workers
        );
        let mut standings = HashMap::new();
        loop {
            // There is no stream until a judge has a job.
            for (kit, _) in link.kits().await.unwrap_or_default() {
                let was_refused = match standings.get(&kit) {
                    Some(Standing::Taken(taking)) if !taking.is_finished() => continue,
                    Some(Standing::Refused(at)) if at.elapsed() < TRY_A_KIT_AGAIN => continue,
                    standing => matches!(standing, Some(Standing::Refused(_))),
                };
                let (station, asked) = (self.clone(), kit.clone());
                let standing = match spawn_blocking(move || station.has(&asked)).await? {
                    Ok(()) => Standing::Taken(tokio::spawn(
                        self.clone().take_jobs(link.clone(), kit.clone()),
                    )),
                    Err(lack) => {
                        (!was_refused)
                            .then(|| tracing::warn!("leaving some jobs to other workers: {lack}"));
                        Standing::Refused(Instant::now())
                    }
                };
                standings.insert(kit, standing);
            }
            sleep(LOOK_AGAIN).await;
        }
    }

    fn has(
        &self,
        Kit {
            version,
            tools,
            mounts,
        }: &Kit,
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

    async fn take_jobs(self: Arc<Self>, link: Link, kit: Kit) -> Result<()> {
        let consumer: PullConsumer = link
            .streams
            .get_consumer_from_stream(kit.name(), STREAM)
            .await?;
        loop {
            // A worker is not held while there may be nothing to do, as another kit's job may want it.
            drop(self.free.acquire().await?);
            let mut jobs = consumer
                .batch()
                .max_messages(1)
                .expires(SILENCE / 5)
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
            let turn = holding(&message, self.free.clone().acquire_owned()).await?;
            let (station, link, kit) = (self.clone(), link.clone(), kit.clone());
            tokio::spawn(async move {
                // The job is then not acknowledged, and the server gives it out again.
                if let Err(fault) = holding(&message, station.answer(&message, &link, &kit)).await {
                    tracing::warn!("a job's outcome could not be sent: {fault}");
                }
                drop(turn);
            });
        }
    }

    async fn answer(self: &Arc<Self>, message: &Message, link: &Link, kit: &Kit) -> Result<()> {
        let outcome = self.outcome(message, link, kit).await;
        let outcome = outcome.unwrap_or_else(|fault| {
            JobResult::Ran(vec![Ran::fault(format!("on {}, {fault:#}", machine()))])
        });
        link.client
            .publish(
                link::outcome_subject(&message.subject),
                link.wrap(&outcome.encode()?).await?.into(),
            )
            .await?;
        tracing::debug!("ended a job");
        message.ack().await.map_err(|error| anyhow!(error))
    }

    async fn outcome(
        self: &Arc<Self>,
        message: &Message,
        link: &Link,
        kit: &Kit,
    ) -> Result<JobResult> {
        let Ok(bytes) = link.unwrap(&message.payload).await else {
            return Ok(JobResult::LacksFiles);
        };
        let specs = job::decode(&bytes)?;
        ensure!(
            Kit::for_runs(&specs) == *kit,
            "a job asks for more than its subject says"
        );
        let Some(files) = self
            .files
            .lock()
            .await
            .fetch(job::files_of(&specs), link)
            .await?
        else {
            return Ok(JobResult::LacksFiles);
        };
        let station = self.clone();
        Ok(JobResult::Ran(
            spawn_blocking(move || station.run(&specs, &files)).await?,
        ))
    }

    fn run(&self, specs: &[RunSpec], files: &AtHand) -> Vec<Ran> {
        let read = |blob: Blob| Ok(std::fs::read(&*files[&blob.digest])?.into());
        tracing::debug!(runs = specs.len(), "began a job");
        let _builds = specs.first().map(|spec| self.runner.reserve(spec));
        let (began, mut bytes, mut all) = (Instant::now(), 0, Vec::new());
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

/// Tells the server meanwhile that the job is in hand.
async fn holding<T>(message: &Message, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        match timeout(SILENCE / 4, &mut work).await {
            Ok(done) => return done,
            Err(_) => _ = message.ack_with(AckKind::Progress).await,
        }
    }
}

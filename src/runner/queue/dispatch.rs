//! The judge's side: puts a job in the queue, sees that it stays there, and waits for its outcome.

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

use super::job::{self, JobResult, Kit};
use super::link::{self, FILE_LIFE, Link};
use super::{Station, serve};
use crate::config::QueueSettings;
use crate::model::{Blob, Digest, RunSpec};
use crate::runner::{Ran, ReadBlob};
use crate::workspace::lock;

/// How often a job that is awaited is offered again, in case the server has lost it.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

pub struct Dispatcher {
    settings: QueueSettings,
    runtime: Handle,
    link: OnceCell<Link>,
    known: sync::Mutex<Known>,
    /// One that lasts is logged once.
    fault: Mutex<Option<String>>,
    _stop: oneshot::Sender<()>,
}

/// When the server was last given each thing.
#[derive(Default)]
struct Known {
    kits: HashMap<Kit, Instant>,
    files: HashMap<Digest, Instant>,
}

struct Order<'a> {
    kit: Kit,
    subject: String,
    bytes: Vec<u8>,
    files: Vec<Blob>,
    runs: usize,
    read: ReadBlob<'a>,
    outcomes: Option<Subscriber>,
}

/// One of the judge's own files cannot be read, which no waiting mends.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Unreadable(anyhow::Error);

impl Dispatcher {
    /// This machine takes its share of the jobs as `station`, like any other worker.
    pub fn start(settings: QueueSettings, station: Option<Station>) -> Result<Self> {
        let (runtime, (stop, stopped)) = (super::runtime()?, oneshot::channel());
        let handle = runtime.handle().clone();
        station.map(|station| handle.spawn(serve(settings.clone(), station)));
        std::thread::Builder::new()
            .name("queue".into())
            .spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self {
            settings,
            runtime: handle,
            link: OnceCell::new(),
            known: Default::default(),
            fault: Mutex::default(),
            _stop: stop,
        })
    }

    /// The specs are of one program. It waits, through any fault of the queue, until some of them have run or they are no
    /// longer wanted.
    pub fn run(
        &self,
        specs: &[&RunSpec],
        read: ReadBlob,
        is_wanted: &dyn Fn() -> bool,
    ) -> Vec<Ran> {
        let (kit, files) = (
            Kit::for_runs(specs.iter().copied()),
            job::files_of(specs.iter().copied()),
        );
        let bytes = job::encode(specs);
        let subject = link::job_subject(&kit, Digest::of(&bytes));
        let mut order = Order {
            kit,
            subject,
            bytes,
            files,
            runs: specs.len(),
            read,
            outcomes: None,
        };
        self.runtime.block_on(async {
            while is_wanted() {
                match self.offer(&mut order).await {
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

    async fn offer(&self, order: &mut Order<'_>) -> Result<Option<Vec<Ran>>> {
        let link = self
            .link
            .get_or_try_init(|| Link::open(&self.settings))
            .await?;
        self.supply(link, order).await?;
        let outcomes = match &mut order.outcomes {
            Some(outcomes) => outcomes,
            none => none.insert(
                link.client
                    .subscribe(link::outcome_subject(&order.subject))
                    .await?,
            ),
        };
        let offered = Instant::now();
        // The server takes it only if it does not hold it already.
        let message = PublishMessage::build()
            .payload(link.wrap(&order.bytes).await?.into())
            .expected_last_subject_sequence(0);
        match link
            .streams
            .send_publish(order.subject.clone(), message)
            .await?
            .await
        {
            Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => {
                return Err(error.into());
            }
            _ => lock(&self.fault)
                .take()
                .into_iter()
                .for_each(|_| tracing::info!("the queue is working again")),
        }
        let Ok(Some(message)) = timeout(PATIENCE, outcomes.next()).await else {
            return Ok(None);
        };
        match JobResult::decode(&link.unwrap(&message.payload).await?)? {
            JobResult::Ran(ran) => {
                ensure!(
                    (1..=order.runs).contains(&ran.len()),
                    "a worker has answered another job than it was given"
                );
                Ok(Some(ran))
            }
            JobResult::LacksFiles => {
                // One that was sent meanwhile, for another job, is good.
                self.known
                    .lock()
                    .await
                    .files
                    .retain(|_, sent| *sent > offered);
                Ok(None)
            }
        }
    }

    /// One job at a time, as sending a file again would cut off whoever is reading it.
    async fn supply(&self, link: &Link, order: &Order<'_>) -> Result<()> {
        let mut known = self.known.lock().await;
        if known
            .kits
            .get(&order.kit)
            .is_none_or(|checked| checked.elapsed() >= PATIENCE)
        {
            link.prepare(&order.kit).await?;
            known.kits.insert(order.kit.clone(), Instant::now());
            known.files.retain(|_, sent| sent.elapsed() < FILE_LIFE / 2);
        }
        let lacking: Vec<_> = order
            .files
            .iter()
            .filter(|file| !known.files.contains_key(&file.digest))
            .collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let bucket = link.bucket().await?;
        for file in lacking {
            bucket
                .put(file.digest, &(order.read)(*file).map_err(Unreadable)?)
                .await?;
            known.files.insert(file.digest, Instant::now());
        }
        Ok(())
    }
}

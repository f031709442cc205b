//! Creates what dropjudge keeps on the NATS server, within the account's limits: the stream of
//! jobs, its consumers, and the object store of files.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::object_store;
use async_nats::jetstream::stream::{self, DiscardPolicy, RetentionPolicy, Stream};

use super::account::{Account, LEAST_ROOM, MORE_ROOM, is_out_of_room};
use super::connection::{BUCKET, Connection, FILE_LIFE, JOBS, MAX_SILENCE, STREAM};
use super::job::Requirements;

const JOB_LIFE: Duration = Duration::from_secs(3600);

/// The two streams that dropjudge has on the server. An object store is a stream too.
#[derive(Clone, Copy)]
pub enum Storage {
    Jobs,
    Files,
}

impl Storage {
    pub fn stream_name(self) -> String {
        match self {
            Self::Jobs => STREAM.into(),
            Self::Files => format!("OBJ_{BUCKET}"),
        }
    }

    /// If the account makes streams reserve their room: the most bytes to reserve, and the largest
    /// percentage of the account's free room.
    fn wanted_room(self) -> (i64, i64) {
        match self {
            Self::Jobs => (16 << 20, 10),
            Self::Files => (2 << 30, 80),
        }
    }
}

impl Connection {
    /// Creates the object store, the stream, and the consumer for jobs with these requirements,
    /// unless they already exist.
    pub async fn prepare(&self, requirements: &Requirements) -> Result<()> {
        let jobs = self.prepare_stream(Storage::Jobs).await?;
        self.prepare_stream(Storage::Files).await?;
        let description = serde_json::to_string(requirements)?;
        prepare_consumer(&jobs, &requirements.name(), Some(description)).await
    }

    /// Creates a stream unless it exists, and gives it as many replicas as the settings ask for.
    pub async fn prepare_stream(&self, storage: Storage) -> Result<Stream> {
        let name = storage.stream_name();
        let Ok(stream) = self.streams.get_stream(&name).await else {
            self.create_within_limits(storage).await?;
            return Ok(self.streams.get_stream(&name).await?);
        };
        let config = &stream.cached_info().config;
        let Some(num_replicas) = self.replicas.filter(|it| *it != config.num_replicas) else {
            return Ok(stream);
        };
        let config = stream::Config {
            num_replicas,
            ..config.clone()
        };
        let updated = self.streams.update_stream(config).await;
        updated.map_err(|error| self.refusal(&format!("change {name}"), &error.into()))?;
        Ok(self.streams.get_stream(&name).await?)
    }

    async fn create_within_limits(&self, storage: Storage) -> Result<()> {
        let replicas = self.replicas.unwrap_or(1);
        let room = Account::ask(&self.streams).await?.room(replicas)?;
        let (bytes, percent) = storage.wanted_room();
        let mut reservation = room.reservation(bytes, percent);
        loop {
            let Err(fault) = self.create(storage, replicas, reservation).await else {
                return Ok(());
            };
            // The account does not tell of the server's own limit, or of the room that other
            // streams have reserved. So a smaller reservation may still succeed.
            reservation = reservation.map(|bytes| bytes / 2);
            ensure!(
                is_out_of_room(&fault) && reservation.is_some_and(|bytes| bytes >= LEAST_ROOM),
                self.refusal(&format!("create {}", storage.stream_name()), &fault)
            );
        }
    }

    async fn create(&self, storage: Storage, replicas: usize, bytes: Option<i64>) -> Result<()> {
        let max_bytes = bytes.unwrap_or(-1);
        match storage {
            Storage::Jobs => {
                let config = stream::Config {
                    name: STREAM.into(),
                    subjects: vec![format!("{JOBS}.>")],
                    retention: RetentionPolicy::WorkQueue,
                    // A full stream refuses a new job, which is then sent again. By default it
                    // would drop the job that has waited longest.
                    discard: DiscardPolicy::New,
                    max_age: JOB_LIFE,
                    max_bytes,
                    num_replicas: replicas,
                    ..Default::default()
                };
                self.streams.create_stream(config).await?;
            }
            Storage::Files => {
                let config = object_store::Config {
                    bucket: BUCKET.into(),
                    max_age: FILE_LIFE,
                    max_bytes,
                    num_replicas: replicas,
                    ..Default::default()
                };
                self.streams.create_object_store(config).await?;
            }
        }
        Ok(())
    }

    /// Words the server's refusal to create or change a stream, with the remedy if it is known.
    fn refusal(&self, action: &str, fault: &anyhow::Error) -> anyhow::Error {
        let replicas = self.replicas.unwrap_or(1);
        let remedy = if fault.to_string().contains("number of streams") {
            "; dropjudge needs two streams, so raise the account's `max_streams`".into()
        } else if replicas > 1 {
            format!("; `queue_replicas = {replicas}` needs that many running servers with room")
        } else if is_out_of_room(fault) {
            format!("; there is no room, so {MORE_ROOM}")
        } else {
            String::new()
        };
        anyhow!("the NATS server does not {action} ({fault}){remedy}")
    }
}

/// Creates the consumer for the jobs whose subjects hold `name`, unless it exists.
pub async fn prepare_consumer(
    jobs: &Stream,
    name: &str,
    description: Option<String>,
) -> Result<()> {
    let config = pull::Config {
        durable_name: Some(name.into()),
        description,
        filter_subject: format!("{JOBS}.{name}.*"),
        ack_wait: MAX_SILENCE,
        inactive_threshold: FILE_LIFE,
        ..Default::default()
    };
    let consumer = jobs.get_or_create_consumer(name, config).await;
    consumer.map(drop).map_err(|error| {
        anyhow!(
            "the NATS server does not create a consumer ({error}); the account's `max_consumers` \
             must allow one for each language in use"
        )
    })
}

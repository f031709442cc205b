//! The connection to the NATS server, and the names and lifetimes of what dropjudge keeps there.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::consumer::{Info, pull};
use async_nats::jetstream::object_store::{self, ObjectStore};
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::{Client, ConnectOptions, jetstream};
use futures_util::TryStreamExt;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::job::Requirements;
use crate::config::QueueSettings;
use crate::model::{Blob, Digest};

pub const STREAM: &str = "dropjudge-jobs";
pub const SERVICE: &str = "dropjudge-worker";
const BUCKET: &str = "dropjudge-files";
const JOBS: &str = "dropjudge.jobs";
const OUTCOMES: &str = "dropjudge.outcomes";

const JOB_LIFE: Duration = Duration::from_secs(3600);
pub const FILE_LIFE: Duration = Duration::from_secs(24 * 3600);
/// If a worker sends no sign of progress for this long, the server gives its job to another worker.
pub const MAX_SILENCE: Duration = Duration::from_secs(10);
/// Half of a NATS server's default limit on a message. A larger job or outcome goes through the
/// object store.
const MAX_MESSAGE_BYTES: usize = 512 << 10;
/// The first byte of a payload that holds the data itself, and not a reference to a stored file.
const INLINE: u8 = b'=';

#[derive(Clone)]
pub struct Connection {
    pub client: Client,
    pub streams: jetstream::Context,
}

pub fn job_subject(requirements: &Requirements, job: Digest) -> String {
    format!("{JOBS}.{}.{}", requirements.name(), String::from(job))
}

pub fn outcome_subject(job_subject: &str) -> String {
    job_subject.replacen(JOBS, OUTCOMES, 1)
}

impl Connection {
    /// Connects to the server. If the connection breaks later, the client reconnects by itself.
    pub async fn open(settings: &QueueSettings) -> Result<Self> {
        let address = &settings.url.0;
        let mut options = ConnectOptions::new()
            .name("dropjudge")
            .ping_interval(MAX_SILENCE);
        if let Some(user) = address.username().map(str::to_owned) {
            options = match address.password() {
                Some(password) => options.user_and_password(user, password.to_owned()),
                None => options.token(user),
            };
        }
        if let Some(file) = &settings.credentials {
            options = options
                .credentials_file(file)
                .await
                .with_context(|| format!("cannot use {}", file.display()))?;
        }
        if let Some(file) = &settings.ca {
            options = options
                .add_root_certificates(file.clone())
                .require_tls(true);
        }
        let client = options.connect(address.clone()).await;
        let client = client
            .map_err(|error| anyhow::anyhow!("cannot connect to {} ({error})", settings.url))?;
        ensure!(
            client.server_info().jetstream,
            "{} has no JetStream; start it with `nats-server -js`",
            settings.url
        );
        Ok(Self {
            streams: jetstream::new(client.clone()),
            client,
        })
    }

    /// Creates the object store, the stream, and the consumer for jobs with these requirements,
    /// unless they already exist.
    pub async fn prepare(&self, requirements: &Requirements) -> Result<()> {
        if self.streams.get_object_store(BUCKET).await.is_err() {
            let bucket = object_store::Config {
                bucket: BUCKET.into(),
                max_age: FILE_LIFE,
                ..Default::default()
            };
            self.streams.create_object_store(bucket).await?;
        }
        let stream = stream::Config {
            name: STREAM.into(),
            subjects: vec![format!("{JOBS}.>")],
            retention: RetentionPolicy::WorkQueue,
            max_age: JOB_LIFE,
            ..Default::default()
        };
        let consumer = pull::Config {
            durable_name: Some(requirements.name()),
            description: Some(serde_json::to_string(requirements)?),
            filter_subject: format!("{JOBS}.{}.*", requirements.name()),
            ack_wait: MAX_SILENCE,
            inactive_threshold: FILE_LIFE,
            ..Default::default()
        };
        self.streams
            .get_or_create_stream(stream)
            .await?
            .get_or_create_consumer(&requirements.name(), consumer)
            .await?;
        Ok(())
    }

    /// Lists the sets of requirements that judges have sent jobs for, each with the state of its
    /// consumer.
    pub async fn consumers(&self) -> Result<Vec<(Requirements, Info)>> {
        let consumers: Vec<_> = self
            .streams
            .get_stream(STREAM)
            .await?
            .consumers()
            .try_collect()
            .await?;
        let requirements =
            |info: &Info| serde_json::from_str(info.config.description.as_ref()?).ok();
        Ok(consumers
            .into_iter()
            .filter_map(|info| Some((requirements(&info)?, info)))
            .collect())
    }

    pub async fn bucket(&self) -> Result<Bucket> {
        Ok(Bucket(self.streams.get_object_store(BUCKET).await?))
    }

    /// Turns bytes into a message's payload. If they are too large for a message, they are uploaded
    /// as a file, and the payload names that file.
    pub async fn pack_payload(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        if bytes.len() <= MAX_MESSAGE_BYTES {
            return Ok([&[INLINE], bytes].concat());
        }
        self.bucket().await?.put(Digest::of(bytes), bytes).await?;
        Ok(serde_json::to_vec(&Blob::of(bytes))?)
    }

    /// Returns the bytes that were given to [`Self::pack_payload`].
    pub async fn unpack_payload(&self, message: &[u8]) -> Result<Vec<u8>> {
        match message {
            [INLINE, bytes @ ..] => Ok(bytes.to_owned()),
            _ => {
                self.bucket()
                    .await?
                    .get(serde_json::from_slice(message)?)
                    .await
            }
        }
    }
}

/// The server's object store, which holds files under their digests.
pub struct Bucket(ObjectStore);

impl Bucket {
    pub async fn put(&self, digest: Digest, mut bytes: &[u8]) -> Result<()> {
        Ok(self
            .0
            .put(&*String::from(digest), &mut bytes)
            .await
            .map(drop)?)
    }

    pub async fn get(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // An empty object has no chunks, so there is nothing to read.
        if blob.size > 0 {
            let mut object = self.0.get(String::from(blob.digest)).await?.take(blob.size);
            // If the object's chunks have expired, the read would wait forever, so each read has a
            // timeout.
            while timeout(MAX_SILENCE, object.read_buf(&mut bytes)).await?? > 0 {}
        }
        ensure!(Blob::of(&bytes) == blob, "a file does not match its digest");
        Ok(bytes)
    }
}

//! The connection to the server, and the names and lifetimes of what dropjudge keeps there.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::consumer::{Info, pull};
use async_nats::jetstream::object_store::{self, ObjectStore};
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::{Client, ConnectOptions, jetstream};
use futures_util::TryStreamExt;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use super::job::Kit;
use crate::config::QueueSettings;
use crate::model::{Blob, Digest};

pub const STREAM: &str = "dropjudge-jobs";
pub const SERVICE: &str = "dropjudge-worker";
const BUCKET: &str = "dropjudge-files";
const JOBS: &str = "dropjudge.jobs";
const OUTCOMES: &str = "dropjudge.outcomes";

const JOB_LIFE: Duration = Duration::from_secs(3600);
pub const FILE_LIFE: Duration = Duration::from_secs(24 * 3600);
/// A job whose worker is silent for this long goes to another.
pub const SILENCE: Duration = Duration::from_secs(10);
/// Half of what a server takes by default. A larger message goes as a file.
const MAX_MESSAGE_BYTES: usize = 512 << 10;
const INLINE: u8 = b'=';

#[derive(Clone)]
pub struct Link {
    pub client: Client,
    pub streams: jetstream::Context,
}

pub fn job_subject(kit: &Kit, job: Digest) -> String {
    format!("{JOBS}.{}.{}", kit.name(), String::from(job))
}

pub fn outcome_subject(job_subject: &str) -> String {
    job_subject.replacen(JOBS, OUTCOMES, 1)
}

impl Link {
    /// Once made, it mends itself.
    pub async fn open(settings: &QueueSettings) -> Result<Self> {
        let address = &settings.url.0;
        let mut options = ConnectOptions::new()
            .name("dropjudge")
            .ping_interval(SILENCE);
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

    /// Makes whatever is lacking for jobs that need this kit.
    pub async fn prepare(&self, kit: &Kit) -> Result<()> {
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
            durable_name: Some(kit.name()),
            description: Some(serde_json::to_string(kit)?),
            filter_subject: format!("{JOBS}.{}.*", kit.name()),
            ack_wait: SILENCE,
            inactive_threshold: FILE_LIFE,
            ..Default::default()
        };
        self.streams
            .get_or_create_stream(stream)
            .await?
            .get_or_create_consumer(&kit.name(), consumer)
            .await?;
        Ok(())
    }

    /// The kits that judges have asked for, each with its consumer.
    pub async fn kits(&self) -> Result<Vec<(Kit, Info)>> {
        let consumers: Vec<_> = self
            .streams
            .get_stream(STREAM)
            .await?
            .consumers()
            .try_collect()
            .await?;
        let kit = |info: &Info| serde_json::from_str(info.config.description.as_ref()?).ok();
        Ok(consumers
            .into_iter()
            .filter_map(|info| Some((kit(&info)?, info)))
            .collect())
    }

    pub async fn bucket(&self) -> Result<Bucket> {
        Ok(Bucket(self.streams.get_object_store(BUCKET).await?))
    }

    /// The bytes as a message can carry them.
    pub async fn wrap(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        if bytes.len() <= MAX_MESSAGE_BYTES {
            return Ok([&[INLINE], bytes].concat());
        }
        self.bucket().await?.put(Digest::of(bytes), bytes).await?;
        Ok(serde_json::to_vec(&Blob::of(bytes))?)
    }

    pub async fn unwrap(&self, message: &[u8]) -> Result<Vec<u8>> {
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

/// Files, by digest.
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
        // An empty object has no part to wait for.
        if blob.size > 0 {
            let mut object = self.0.get(String::from(blob.digest)).await?.take(blob.size);
            // Nor does one whose parts have expired ever end.
            while timeout(SILENCE, object.read_buf(&mut bytes)).await?? > 0 {}
        }
        ensure!(Blob::of(&bytes) == blob, "a file does not match its digest");
        Ok(bytes)
    }
}

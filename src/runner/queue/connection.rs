//! The connection to the NATS server, and the names and lifetimes of what dropjudge keeps there.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use async_nats::jetstream::consumer::Info;
use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, jetstream};
use futures_util::TryStreamExt;

use super::account::Account;
use super::bucket::Bucket;
use super::job::Requirements;
use super::tls;
use crate::config::{Login, QueueSettings};
use crate::model::{Blob, Digest};

pub const STREAM: &str = "dropjudge-jobs";
pub const SERVICE: &str = "dropjudge-worker";
pub const BUCKET: &str = "dropjudge-files";
pub const JOBS: &str = "dropjudge.jobs";
const OUTCOMES: &str = "dropjudge.outcomes";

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
    /// The setting `queue_replicas`.
    pub replicas: Option<usize>,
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
        let client = connect(settings).await?;
        let connection = Self {
            streams: jetstream::new(client.clone()),
            client,
            replicas: settings.replicas,
        };
        Account::ask(&connection.streams)
            .await
            .map_err(|fault| anyhow!("cannot use {}: {fault}", settings.url))?;
        ensure!(
            connection.is_cluster() || settings.replicas.is_none_or(|replicas| replicas == 1),
            "{} is a single server, and `queue_replicas` needs a cluster; remove that setting",
            settings.url
        );
        Ok(connection)
    }

    pub fn is_cluster(&self) -> bool {
        let name = self.client.server_info().cluster;
        name.is_some_and(|name| !name.is_empty())
    }

    /// The most bytes to put in one message. This leaves room for headers within the server's
    /// `max_payload`.
    pub fn max_message_bytes(&self) -> usize {
        MAX_MESSAGE_BYTES.min(self.client.server_info().max_payload / 2)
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
        Bucket::open(self).await
    }

    /// Turns bytes into a message's payload. If they are too large for a message, they are uploaded
    /// as a file, and the payload names that file.
    pub async fn pack_payload(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        if bytes.len() <= self.max_message_bytes() {
            return Ok([&[INLINE], bytes].concat());
        }
        let bucket = self.bucket().await?;
        bucket.put_or_replace_all(Digest::of(bytes), bytes).await?;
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

/// Connects with the first reading of the login that the server accepts.
async fn connect(settings: &QueueSettings) -> Result<Client> {
    let mut logins = settings.url.logins.iter();
    loop {
        let options = options(settings, logins.next())?;
        match options.connect(settings.url.servers.clone()).await {
            Ok(client) => return Ok(client),
            Err(error)
                if error.kind() == ConnectErrorKind::AuthorizationViolation && logins.len() > 0 => {
            }
            Err(error) => {
                let remedy = remedy(&error, settings);
                return Err(anyhow!(
                    "cannot connect to {} ({error}){remedy}",
                    settings.url
                ));
            }
        }
    }
}

fn options(settings: &QueueSettings, login: Option<&Login>) -> Result<ConnectOptions> {
    let mut options = ConnectOptions::new()
        .name("dropjudge")
        .ping_interval(MAX_SILENCE)
        .require_tls(settings.url.requires_tls() || settings.ca.is_some());
    options = match login.cloned() {
        Some(Login::Password { user, password }) => options.user_and_password(user, password),
        Some(Login::Token(token)) => options.token(token),
        None => options,
    };
    if let Some(file) = &settings.credentials {
        // The name is not shown, because a password is easily put in this setting by mistake.
        let credentials = std::fs::read_to_string(file);
        options = credentials
            .and_then(|text| options.credentials(&text))
            .map_err(|error| {
                anyhow!(
                    "`queue_credentials` or --credentials must name a NATS .creds file ({error})"
                )
            })?;
    }
    if let Some(file) = &settings.ca {
        options = options.tls_client_config(tls::trusting(file)?);
    }
    Ok(options)
}

/// Returns advice to put after a failure to connect, or nothing if the cause speaks for itself.
fn remedy(error: &ConnectError, settings: &QueueSettings) -> &'static str {
    let said = error.to_string();
    let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
    if error.kind() == ConnectErrorKind::AuthorizationViolation {
        "; check the user and the password, the token, or the credentials file"
    } else if says(&["CertificateRequired", "BadCertificate"]) {
        "; dropjudge cannot log in with a client certificate, so turn off `verify` under `tls` on \
         the server, and use a password"
    } else if says(&["UnsupportedCertVersion"]) {
        "; the server's certificate is of version 1, so make a new one with a subjectAltName"
    } else if !says(&["UnknownIssuer", "CaUsedAsEndEntity", "BadSignature"]) {
        ""
    } else if settings.ca.is_some() {
        "; the file in `queue_ca` or --ca holds neither the server's certificate nor its authority's"
    } else {
        "; give the server's certificate, or its authority's, in `queue_ca` or --ca"
    }
}

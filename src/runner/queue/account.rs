//! The limits that the NATS server sets on the account that dropjudge logs in to.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail, ensure};
use async_nats::jetstream::context::RequestErrorKind;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::{self, ErrorCode};
use serde::Deserialize;

/// With less room than this, not even a small job and its files can be stored.
pub const LEAST_ROOM: i64 = 64 << 10;
pub const MORE_ROOM: &str = "raise `max_file` under `jetstream` in the NATS server's settings, for \
                             the account and for the server itself";

/// What an account uses and may use. The client library's own type for this requires fields that
/// older servers, such as Debian 12's, do not send.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The bytes in use on disk.
    storage: i64,
    limits: Limits,
    /// An account may have separate limits for each number of replicas, under `R1`, `R3` and so on.
    tiers: HashMap<String, Account>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    /// Negative if there is no limit.
    max_storage: i64,
    /// The most that one stream may reserve. Zero or negative if there is no limit.
    storage_max_stream_bytes: i64,
    /// Whether each stream must reserve its room when it is created.
    max_bytes_required: bool,
}

/// The room that an account has for streams with a given number of replicas.
pub struct Room {
    /// How many more bytes the streams can hold, or `None` if the account has no limit.
    free: Option<i64>,
    for_one_stream: Option<i64>,
    must_be_reserved: bool,
}

impl Account {
    /// Asks the server for the account. This fails if the account cannot use JetStream.
    pub async fn ask(streams: &jetstream::Context) -> Result<Self> {
        const NO_JETSTREAM: &str = "the server has no JetStream; add `jetstream { store_dir: \
                                    \"/var/lib/nats\" }` to its settings, or start it with \
                                    `nats-server -js`";
        match streams.request("INFO", &()).await {
            Ok(Response::Ok(account)) => Ok(account),
            Ok(Response::Err { error }) => match error.error_code() {
                ErrorCode::JETSTREAM_NOT_ENABLED => bail!(NO_JETSTREAM),
                ErrorCode::JETSTREAM_NOT_ENABLED_FOR_ACCOUNT => bail!(
                    "the account has no JetStream; give it `jetstream: enabled` in the NATS \
                     server's settings"
                ),
                _ => bail!("JetStream is not ready: {error}"),
            },
            Err(error) if error.kind() == RequestErrorKind::NoResponders => bail!(NO_JETSTREAM),
            Err(error) => bail!(
                "JetStream does not answer ({error}). The user must be allowed to publish to \
                 `$JS.>` and to subscribe to `_INBOX.>`, and most of a cluster's servers must be up"
            ),
        }
    }

    pub fn room(&self, replicas: usize) -> Result<Room> {
        // A tier counts a stream's bytes once. An account without tiers counts every replica.
        let (account, copies) = if self.tiers.is_empty() {
            (self, replicas as i64)
        } else {
            let tier = self.tiers.get(&format!("R{replicas}")).ok_or_else(|| {
                let mut tiers: Vec<_> = self.tiers.keys().collect();
                tiers.sort();
                anyhow!(
                    "the account has room only in the tiers {}; set `queue_replicas` to the number \
                     after the R",
                    crate::text::list(tiers, 5)
                )
            })?;
            (tier, 1)
        };
        let limits = &account.limits;
        Ok(Room {
            free: (limits.max_storage >= 0)
                .then(|| (limits.max_storage - account.storage) / copies),
            for_one_stream: Some(limits.storage_max_stream_bytes).filter(|bytes| *bytes > 0),
            must_be_reserved: limits.max_bytes_required,
        })
    }
}

impl Room {
    pub fn ensure_some(&self) -> Result<()> {
        let free = self.free.unwrap_or(i64::MAX).max(0);
        ensure!(
            free >= LEAST_ROOM,
            "the account has no room, with only {} free on disk; {MORE_ROOM}",
            crate::text::count(free as usize, "byte")
        );
        Ok(())
    }

    /// Returns how many bytes a new stream should reserve: as many as it `wants`, but no more than
    /// `percent` of the free room. Returns `None` if the account needs no reservation.
    pub fn reservation(&self, wants: i64, percent: i64) -> Option<i64> {
        let share = self.free.map(|free| free / 100 * percent);
        let bytes = [share, self.for_one_stream].into_iter().flatten();
        self.must_be_reserved
            .then(|| bytes.fold(wants, i64::min).max(1))
    }
}

/// Whether the server refused something for lack of room. The client library passes some of these
/// refusals on only as text, so they are recognised by the server's words.
pub fn is_out_of_room(fault: &anyhow::Error) -> bool {
    let said = fault.to_string();
    [
        "insufficient storage",
        "insufficient resources",
        "resource limits exceeded",
        "maximum bytes exceeded",
    ]
    .iter()
    .any(|words| said.contains(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_stays_within_every_limit() {
        let limits = r#"{"storage": 300, "limits":
            {"max_storage": 3300, "storage_max_stream_bytes": 2000, "max_bytes_required": true}}"#;
        let plain: Account = serde_json::from_str(limits).unwrap();
        let tiered: Account =
            serde_json::from_str(&format!(r#"{{"tiers": {{"R3": {limits}}}}}"#)).unwrap();
        let reserved = |account: &Account, replicas, wants, percent| {
            account.room(replicas).unwrap().reservation(wants, percent)
        };
        assert_eq!(reserved(&plain, 1, 100, 50), Some(100));
        assert_eq!(reserved(&plain, 1, 9000, 50), Some(1500));
        assert_eq!(reserved(&plain, 1, 9000, 90), Some(2000));
        assert_eq!(reserved(&plain, 3, 9000, 50), Some(500));
        assert_eq!(reserved(&tiered, 3, 9000, 50), Some(1500));
        let fault = tiered.room(1).err().unwrap().to_string();
        assert!(fault.contains("R3; set `queue_replicas`"), "{fault}");
    }
}

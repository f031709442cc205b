//! The teacher's live view of the class. It shows results, and never changes them.
//!
//! The daemon hands over a snapshot of the class whenever it writes the class's files. `routes`
//! renders pages from the latest snapshot, after `guard` has checked the request. `copy_search`
//! finds similar programs in the background, and `compare` shows two of them side by side.

mod compare;
mod copy_search;
mod guard;
mod routes;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::sync::watch;

use super::port::Port;
use super::server::{Capacity, Server};
use crate::config::Config;
use crate::daemon::ClassSnapshot;
use crate::workspace::{lock, quick_hash};
use guard::Guard;

const SITE: &str = "dashboard";
const CAPACITY: Capacity = Capacity {
    connections: 128,
    threads: 2,
};

#[derive(Default)]
pub struct Dashboard {
    serving: Mutex<Option<Serving>>,
    /// `None` until the daemon has handed over its first snapshot.
    latest: watch::Sender<Option<Latest>>,
}

struct Serving {
    /// The address in the settings, whose port may be 0.
    configured: SocketAddr,
    /// The URL for the teacher to open.
    address: String,
    _server: Server,
}

#[derive(Clone)]
struct Latest {
    snapshot: Arc<ClassSnapshot>,
    /// A hash of the class. Open pages are told to update only when it changes.
    change_hash: u64,
}

impl Dashboard {
    /// Starts, moves or stops the dashboard to match the settings. Returns its URL if it is on.
    pub fn configure(&self, config: &Config) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|serving| Some(serving.configured) != config.dashboard);
        if let Some(configured) = config.dashboard.filter(|_| serving.is_none()) {
            let listener = Port {
                site: SITE,
                configured,
                state: &config.paths.state,
            }
            .listen()?;
            let guard = Guard::new(listener.local_addr()?, &config.paths.state)?;
            let address = guard.address();
            let server = Server::start(
                SITE,
                listener,
                routes::router(guard, &self.latest),
                CAPACITY,
            )?;
            *serving = Some(Serving {
                configured,
                address,
                _server: server,
            });
        }
        Ok(serving.as_ref().map(|serving| serving.address.clone()))
    }

    /// Makes `snapshot` the one that pages are rendered from.
    pub fn show(&self, snapshot: Arc<ClassSnapshot>) {
        let is_watched = lock(&self.serving).is_some();
        let change_hash = if is_watched {
            quick_hash(&snapshot.class)
        } else {
            0
        };
        self.latest.send_if_modified(|latest| {
            latest
                .replace(Latest {
                    snapshot,
                    change_hash,
                })
                .is_none_or(|old| old.change_hash != change_hash)
        });
    }
}

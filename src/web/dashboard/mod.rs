//! The live view of the class. It reads, and never writes a result.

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
    latest: watch::Sender<Option<Latest>>,
}

struct Serving {
    /// As in the settings, where the port may be 0.
    wanted: SocketAddr,
    address: String,
    _server: Server,
}

#[derive(Clone)]
struct Latest {
    snapshot: Arc<ClassSnapshot>,
    change_hash: u64,
}

impl Dashboard {
    pub fn configure(&self, config: &Config) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|serving| Some(serving.wanted) != config.dashboard);
        if let Some(wanted) = config.dashboard.filter(|_| serving.is_none()) {
            let listener = Port {
                site: SITE,
                wanted,
                state: &config.paths.state,
            }
            .listen()?;
            let guard = Guard::new(listener.local_addr()?, &config.paths.state)?;
            let address = guard.address();
            let server = Server::start(
                SITE,
                listener,
                routes::router(guard, self.latest.subscribe()),
                CAPACITY,
            )?;
            *serving = Some(Serving {
                wanted,
                address,
                _server: server,
            });
        }
        Ok(serving.as_ref().map(|serving| serving.address.clone()))
    }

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

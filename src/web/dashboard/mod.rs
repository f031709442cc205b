//! The staff's live view of the class, and the actions that they can take there.
//!
//! The daemon hands over a snapshot of the class whenever it writes the class's files, and pages are
//! rendered from the latest one. `routes` lists every route. Before a handler runs, `guard` checks the
//! request, and `viewer` works out who sent it and which students they may see. `actions` and
//! `downloads` call the same functions as the command line does. `copy_search` finds similar programs
//! in the background. Each other file serves one page.

mod actions;
mod case;
mod class_page;
mod compare;
mod copy_search;
mod downloads;
mod events;
mod figures;
mod guard;
mod manage_page;
mod routes;
mod student_page;
mod viewer;
mod work;

pub use guard::DashboardAddress;
pub use routes::methods_and_paths;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::sync::watch;

use super::port::Port;
use super::server::{Capacity, Server};
use crate::config::Config;
use crate::daemon::{ClassSnapshot, EngineHandle};
use crate::workspace::{lock, quick_hash};
use guard::Guard;

const SITE: &str = "dashboard";
const CAPACITY: Capacity = Capacity {
    connections: 128,
    threads: 4,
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

fn port(config: &Config) -> Option<Port<'_>> {
    config.dashboard.map(|configured| Port {
        site: SITE,
        configured,
        state: &config.paths.state,
    })
}

impl Dashboard {
    /// Starts, moves or stops the dashboard to match the settings. Returns its URL if it is on.
    pub fn configure(&self, config: &Config, engine: &EngineHandle) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|serving| Some(serving.configured) != config.dashboard);
        if let Some(port) = port(config).filter(|_| serving.is_none()) {
            let listener = port.listen()?;
            let guard = Guard::new(listener.local_addr()?, &config.paths.state)?;
            let address = guard.address();
            let server = Server::start(
                SITE,
                listener,
                routes::router(guard, &self.latest, engine.clone()),
                CAPACITY,
            )?;
            *serving = Some(Serving {
                configured: port.configured,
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

//! The live view of the class. It reads, and never writes a result.

mod guard;
mod routes;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::server::Server;
use crate::config::Config;
use crate::daemon::{ClassSnapshot, Viewer};
use crate::workspace::{lock, quick_hash};
use guard::Guard;

#[derive(Default)]
pub struct Dashboard {
    serving: Mutex<Option<Serving>>,
    latest: watch::Sender<Option<Edition>>,
}

struct Serving {
    /// As in the settings, where the port may be 0.
    wanted: SocketAddr,
    address: String,
    _server: Server,
}

#[derive(Clone)]
struct Edition {
    snapshot: Arc<ClassSnapshot>,
    change_hash: u64,
}

impl Viewer for Dashboard {
    fn configure(&self, config: &Config) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|serving| Some(serving.wanted) != config.dashboard);
        if let Some(wanted) = config.dashboard.filter(|_| serving.is_none()) {
            let listener = std::net::TcpListener::bind(wanted).with_context(|| {
                format!("the dashboard is off, as it cannot listen on {wanted}; pick another port under [dashboard], or 0 for any")
            })?;
            let guard = Guard::new(listener.local_addr()?, &config.paths.state)?;
            let address = guard.address();
            let server = Server::start(listener, routes::router(guard, self.latest.subscribe()))?;
            *serving = Some(Serving { wanted, address, _server: server });
        }
        Ok(serving.as_ref().map(|serving| serving.address.clone()))
    }

    fn show(&self, snapshot: Arc<ClassSnapshot>) {
        let is_watched = lock(&self.serving).is_some();
        let edition =
            Edition { change_hash: if is_watched { quick_hash(&snapshot.class) } else { 0 }, snapshot };
        self.latest.send_if_modified(|latest| {
            let change_hash = edition.change_hash;
            latest.replace(edition).is_none_or(|old| old.change_hash != change_hash)
        });
    }
}

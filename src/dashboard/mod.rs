//! The live view of the class, and the only async code. It reads, and never writes a result.

mod guard;
mod routes;
mod server;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use tokio::sync::watch;

use crate::config::Config;
use crate::daemon::{Bulletin, Viewer};
use crate::workspace::{fingerprint, lock};
use guard::Guard;
use server::Server;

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
    bulletin: Arc<Bulletin>,
    fingerprint: u64,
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

    fn show(&self, bulletin: Arc<Bulletin>) {
        let is_watched = lock(&self.serving).is_some();
        let edition =
            Edition { fingerprint: if is_watched { fingerprint(&bulletin.class) } else { 0 }, bulletin };
        self.latest.send_if_modified(|latest| {
            let fingerprint = edition.fingerprint;
            latest.replace(edition).is_none_or(|old| old.fingerprint != fingerprint)
        });
    }
}

//! Listens where the settings say. A port of 0 is chosen once and remembered, so that links and open pages outlive a
//! restart.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace::write_if_changed;

/// A whole class may connect at once.
const BACKLOG: i32 = 4096;

pub struct Port<'a> {
    /// Its table in the settings.
    pub site: &'static str,
    pub wanted: SocketAddr,
    pub state: &'a Path,
}

impl Port<'_> {
    pub fn listen(&self) -> Result<TcpListener> {
        let (site, wanted, remembered) = (self.site, self.wanted, self.remembered());
        let listener = remembered
            .and_then(|address| TcpListener::bind(address).ok())
            .map_or_else(|| TcpListener::bind(wanted), Ok);
        let listener = listener.with_context(|| {
            format!("the {site} is off, as it cannot listen on {wanted}; pick another port under [{site}], or 0 for any")
        })?;
        let bound = listener.local_addr()?;
        if let Some(old) = remembered.filter(|old| *old != bound) {
            tracing::warn!(
                "port {} is taken, so the {site} has moved to {}, and its old links do not work",
                old.port(),
                bound.port()
            );
        }
        if wanted.port() == 0 {
            write_if_changed(&self.file(), format!("{}\n", bound.port()).as_bytes())?;
        }
        _ = rustix::net::listen(&listener, BACKLOG);
        Ok(listener)
    }

    /// Where it listens, or will once it is started.
    pub fn address(&self) -> Result<SocketAddr> {
        let known = self
            .remembered()
            .or(Some(self.wanted).filter(|wanted| wanted.port() != 0));
        known.map_or_else(|| Ok(self.listen()?.local_addr()?), Ok)
    }

    fn remembered(&self) -> Option<SocketAddr> {
        let kept =
            (self.wanted.port() == 0).then(|| std::fs::read_to_string(self.file()).ok())??;
        Some(SocketAddr::new(self.wanted.ip(), kept.trim().parse().ok()?))
    }

    fn file(&self) -> PathBuf {
        self.state.join(format!("{}.port", self.site))
    }
}

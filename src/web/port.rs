//! Opens a site's listening socket at the address that the settings give.
//!
//! If the settings ask for port 0, the system picks a free port. That port is saved in the state
//! folder and used again, so that links and open pages still work after a restart.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace::write_if_changed;

/// How many connections may wait to be accepted. A whole class may connect at once.
const BACKLOG: i32 = 4096;

/// The address of one site, and where its port is remembered.
pub struct Port<'a> {
    /// The name of the site's table in `config.toml`: "dashboard" or "portal".
    pub site: &'static str,
    /// The address in the settings, whose port may be 0.
    pub configured: SocketAddr,
    /// The workspace's state folder.
    pub state: &'a Path,
}

impl Port<'_> {
    /// Listens on the remembered port if there is one and it is free, and otherwise on the
    /// configured address.
    pub fn listen(&self) -> Result<TcpListener> {
        let site = self.site;
        let configured = self.configured;
        let remembered = self.remembered();
        let listener = remembered
            .and_then(|address| TcpListener::bind(address).ok())
            .map_or_else(|| TcpListener::bind(configured), Ok);
        let listener = listener.with_context(|| {
            format!("the {site} is off, as it cannot listen on {configured}; pick another port under [{site}], or 0 for any free port")
        })?;
        let bound = listener.local_addr()?;
        if let Some(old) = remembered.filter(|old| *old != bound) {
            tracing::warn!(
                "port {} is taken, so the {site} has moved to {}, and its old links do not work",
                old.port(),
                bound.port()
            );
        }
        if configured.port() == 0 {
            write_if_changed(&self.file(), format!("{}\n", bound.port()).as_bytes())?;
        }
        _ = rustix::net::listen(&listener, BACKLOG);
        Ok(listener)
    }

    /// Returns the address where the site listens, or will listen once the daemon starts. If no
    /// port has been picked yet, this picks one and remembers it.
    pub fn address(&self) -> Result<SocketAddr> {
        let known = self
            .remembered()
            .or(Some(self.configured).filter(|configured| configured.port() != 0));
        known.map_or_else(|| Ok(self.listen()?.local_addr()?), Ok)
    }

    /// Returns the address that was picked earlier, if the settings still ask for port 0.
    fn remembered(&self) -> Option<SocketAddr> {
        if self.configured.port() != 0 {
            return None;
        }
        let kept = std::fs::read_to_string(self.file()).ok()?;
        Some(SocketAddr::new(
            self.configured.ip(),
            kept.trim().parse().ok()?,
        ))
    }

    fn file(&self) -> PathBuf {
        self.state.join(format!("{}.port", self.site))
    }
}

//! Compiles and runs students' programs under bubblewrap.
//!
//! Nothing of the workspace is mounted. The source, the build and the input go in over a socket, to a
//! supervisor that is this same binary running as the sandbox's process 1. It enforces the limits and sends
//! back a record, so the program's own fate is never mistaken for a fault of the sandbox.

mod bubblewrap;
mod host;
mod program;
#[cfg(target_os = "linux")]
mod supervisor;
mod talk;
mod wire;

pub use bubblewrap::Sandbox;
pub use host::has_per_sandbox_thread_limit;
pub use program::{Command, Compiled, Invocation};
#[cfg(target_os = "linux")]
pub use supervisor::supervise;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Usage};

/// Threads and the supervisor count too.
pub const MAX_PROCESSES: u64 = 64;
/// The hidden command that starts the supervisor.
pub const SUPERVISE: &str = "__supervise";

/// The sandbox failed, with the cause and the remedy. It says nothing about the program.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

#[derive(Debug)]
pub struct Execution {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Vec<u8>,
    /// Its start and its end, if there was much.
    pub stderr: Vec<u8>,
    /// When it ended, by the machine's monotonic clock.
    pub ended: std::time::Duration,
    /// What it left in the feedback folder.
    pub feedback: Vec<(String, Vec<u8>)>,
}

impl Fault {
    pub fn lacking(tool: &str, cause: impl std::fmt::Display) -> Self {
        Self(format!(
            "cannot start `{tool}` in the sandbox ({cause}). Install it under /usr, or give its full path and `mounts` under \
             [languages] in config.toml"
        ))
    }
}

impl Execution {
    pub fn has_failed(&self) -> bool {
        self.ending != Ending::Exited(0)
    }
}

#[cfg(not(target_os = "linux"))]
pub fn supervise() -> anyhow::Result<()> {
    anyhow::bail!("programs can be judged only on Linux")
}

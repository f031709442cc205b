//! Compiles and runs students' programs under bubblewrap.
//!
//! Nothing from the workspace is mounted. The source, the build and the input are sent over a
//! socket to a supervisor, which is this same binary running as the sandbox's process 1. The
//! supervisor enforces the limits and reports how the program ended, so a program's failure is
//! never mistaken for a fault of the sandbox.
//!
//! On the judge's side, `program` and `interactive` prepare requests, `bubblewrap` starts the
//! sandbox and sends them, and `host` explains a failure to start. `supervisor` is the side within
//! the sandbox, and `wire` is the protocol between the two sides.

mod bubblewrap;
mod host;
mod interactive;
mod program;
#[cfg(target_os = "linux")]
mod supervisor;
mod wire;

pub use bubblewrap::Sandbox;
pub use host::has_per_sandbox_thread_limit;
pub use interactive::Dialogue;
pub use program::{Command, Compiled, Invocation};
#[cfg(target_os = "linux")]
pub use supervisor::supervise;

use serde::{Deserialize, Serialize};

use crate::model::{Ending, Usage};

/// The most processes that a run may have. Threads and the supervisor count towards the limit.
pub const MAX_PROCESSES: u64 = 64;
/// The hidden command that starts the supervisor.
pub const SUPERVISE: &str = "__supervise";

/// A failure of the sandbox itself, as a message with the cause and the remedy. It says nothing
/// about whether the program is right.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// The result of running one command in the sandbox.
#[derive(Debug)]
pub struct Execution {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Vec<u8>,
    /// If the command wrote a lot to standard error, only the start and the end are kept.
    pub stderr: Vec<u8>,
    /// When the command ended, by the machine's monotonic clock.
    pub ended: std::time::Duration,
    /// The name and the bytes of each file that the command left in the feedback folder.
    pub feedback: Vec<(String, Vec<u8>)>,
}

impl Fault {
    /// Makes the fault for a compiler or an interpreter that cannot be started.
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

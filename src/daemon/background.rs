//! Starts the daemon as a background process, and stops a running daemon however it was started.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use super::control::{self, POLL};
use super::health::Status;
use crate::config::Paths;
use crate::workspace::DaemonLock;

/// The hidden flag that makes `watch` leave the terminal and write to the log file.
pub const BACKGROUND_FLAG: &str = "background";
const STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// Starts the daemon, and returns its status once its first pass is over.
pub fn start(binary: &Path, paths: &Paths) -> Result<Status> {
    DaemonLock::ensure_free(&paths.state)?;
    // Capture the daemon's standard error, to report why it failed to start. This is a file and not
    // a pipe, because the daemon outlives this process, and the pipe would lose its reader.
    let mut daemon_stderr =
        tempfile::tempfile().context("cannot make a temporary file; check TMPDIR")?;
    let mut command = Command::new(binary);
    command
        .args(["watch", &format!("--{BACKGROUND_FLAG}"), "--config"])
        .arg(&paths.config);
    command
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(daemon_stderr.try_clone()?);
    let mut daemon = command.spawn().context("cannot start the daemon")?;
    loop {
        if let Some(ending) = daemon.try_wait()? {
            let mut cause = String::new();
            daemon_stderr
                .rewind()
                .and_then(|()| daemon_stderr.read_to_string(&mut cause))?;
            ensure!(
                !cause.is_empty(),
                "the daemon ended at once ({ending}); run `dropjudge watch` to see why"
            );
            bail!("{}", cause.trim().trim_start_matches("error: "));
        }
        match control::status(&paths.state)? {
            Some(status) if status.pid == daemon.id() && status.is_ready => return Ok(status),
            _ => std::thread::sleep(POLL),
        }
    }
}

/// Stops the daemon, waits until it has ended, and returns its pid. Returns `None` if no daemon was
/// running.
pub fn stop(state: &Path) -> Result<Option<Pid>> {
    let Some(holder) = DaemonLock::holder(state)? else {
        return Ok(None);
    };
    let pid = holder
        .context("the daemon runs in another container or on another machine; stop it there")?;
    match rustix::process::kill_process(pid, Signal::TERM) {
        Ok(()) | Err(Errno::SRCH) => {}
        Err(error) => {
            bail!(
                "cannot stop pid {} ({error}); run this as the user who started it",
                pid.as_raw_nonzero()
            )
        }
    }
    let asked = Instant::now();
    while DaemonLock::holder(state)? == Some(holder) {
        let pid = pid.as_raw_nonzero();
        ensure!(
            asked.elapsed() < STOP_TIMEOUT,
            "pid {pid} has not stopped; `kill -9 {pid}` ends it and loses nothing"
        );
        std::thread::sleep(POLL);
    }
    Ok(Some(pid))
}

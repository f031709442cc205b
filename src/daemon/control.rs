//! The Unix socket through which other commands talk to the daemon. A client sends one word, and
//! gets one JSON value back.
//!
//! There is no login. The socket is in the state folder, whose permissions keep other users out.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use super::health::{Health, Status};
use super::inbox::{CatchUpRequest, Inbox};
use crate::config::Config;
use crate::judge::{Depth, Progress, grade_everything};
use crate::report::Class;
use crate::workspace::{DaemonLock, WriterLock};

const SOCKET: &str = "control.sock";
const STATUS: &str = "status";
const CATCH_UP: &str = "catch-up";
const CATCH_UP_ON_VERDICTS: &str = "verdicts";
/// How long to keep trying a daemon that holds its lock but does not answer. The daemon waits
/// equally long for a client's request.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
pub(super) const POLL: Duration = Duration::from_millis(10);

/// Asks the daemon for its status. Returns `None` if no daemon runs.
pub fn status(state: &Path) -> Result<Option<Status>> {
    ask(state, STATUS, |waited| waited < ANSWER_TIMEOUT)
}

/// Brings the results up to date. If a daemon runs, it is asked to catch up. Otherwise this process
/// does the grading, after waiting for any other command that is grading.
pub fn grade(config: Config, depth: Depth, on_progress: impl Fn(Progress)) -> Result<Class> {
    let state = config.paths.state.clone();
    let request = if depth == Depth::Verdicts {
        CATCH_UP_ON_VERDICTS
    } else {
        CATCH_UP
    };
    loop {
        let keep_waiting = |_| {
            on_progress(Progress::WaitingForDaemon);
            true
        };
        if let Some(reply) = ask::<Result<Class, String>>(&state, request, keep_waiting)? {
            return reply.map_err(|fault| anyhow!(fault));
        }
        match WriterLock::try_take(&state)? {
            Some(writer) => return grade_everything(config, writer, depth, on_progress),
            None => on_progress(Progress::WaitingForPass),
        }
        std::thread::sleep(POLL);
    }
}

/// Starts answering clients, each on a thread of its own. The caller must hold the daemon's lock,
/// so any existing socket file was left by a dead daemon and can be removed.
pub(super) fn serve(state: &Path, inbox: Arc<Inbox>, health: Arc<Health>) -> Result<SocketFile> {
    _ = fs::remove_file(state.join(SOCKET));
    let listener = at_socket(state, UnixListener::bind).with_context(|| {
        format!(
            "cannot make a socket in {}; set `state` under [paths] to a folder on a local disk",
            state.display()
        )
    })?;
    _ = fs::set_permissions(state.join(SOCKET), fs::Permissions::from_mode(0o600));
    super::spawn("control", move || {
        for client in listener.incoming() {
            let inbox = inbox.clone();
            let health = health.clone();
            match client {
                Ok(client) => {
                    _ = super::spawn("client", move || _ = answer(&client, &inbox, &health))
                }
                Err(_) => std::thread::sleep(POLL),
            }
        }
    })?;
    Ok(SocketFile(state.join(SOCKET)))
}

/// Removes the socket file when dropped, because some backup tools fail on a socket.
pub(super) struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

fn answer(client: &UnixStream, inbox: &Inbox, health: &Health) -> Result<()> {
    client.set_read_timeout(Some(ANSWER_TIMEOUT))?;
    let mut request = String::new();
    BufReader::new(client.take(64)).read_line(&mut request)?;
    let mut to = BufWriter::new(client);
    match request.trim_end() {
        STATUS => serde_json::to_writer(&mut to, &health.status())?,
        word @ (CATCH_UP | CATCH_UP_ON_VERDICTS) => {
            let depth = if word == CATCH_UP {
                Depth::Explanations
            } else {
                Depth::Verdicts
            };
            let (reply, replied) = mpsc::channel();
            inbox.post_catch_up(CatchUpRequest { depth, reply });
            serde_json::to_writer(&mut to, &replied.recv()?)?;
        }
        _ => {}
    }
    Ok(to.flush()?)
}

/// Sends a request to the daemon and returns the reply, or `None` if no daemon runs.
///
/// While the reply is slow to come, `keep_waiting` is called with the time waited so far. A daemon
/// that is starting or stopping holds its lock but has no socket, so a failed exchange is tried
/// again for up to [`ANSWER_TIMEOUT`].
fn ask<T: DeserializeOwned>(
    state: &Path,
    request: &str,
    keep_waiting: impl Fn(Duration) -> bool,
) -> Result<Option<T>> {
    let mut failing_since = None;
    while DaemonLock::holder(state)?.is_some() {
        let exchange = || -> io::Result<T> {
            let mut daemon = at_socket(state, UnixStream::connect)?;
            writeln!(daemon, "{request}")?;
            daemon.set_read_timeout(Some(Duration::from_millis(250)))?;
            let asked = Instant::now();
            let mut reply = Vec::new();
            while let Err(error) = daemon.read_to_end(&mut reply) {
                if error.kind() != io::ErrorKind::WouldBlock || !keep_waiting(asked.elapsed()) {
                    return Err(error);
                }
            }
            Ok(serde_json::from_slice(&reply)?)
        };
        match exchange() {
            Ok(reply) => return Ok(Some(reply)),
            Err(error)
                if error.kind() == io::ErrorKind::WouldBlock
                    || failing_since.get_or_insert_with(Instant::now).elapsed()
                        > ANSWER_TIMEOUT =>
            {
                bail!(
                    "the daemon does not answer ({error}). Restart it with `dropjudge stop` and `dropjudge start`."
                )
            }
            Err(_) => std::thread::sleep(POLL),
        }
    }
    Ok(None)
}

/// Calls `use_path` with a path to the socket. The system limits such a path to about 100 bytes. If
/// the real path is longer, the state folder is opened and reached through `/proc/self/fd`.
fn at_socket<T>(state: &Path, use_path: impl Fn(PathBuf) -> io::Result<T>) -> io::Result<T> {
    use_path(state.join(SOCKET)).or_else(|error| {
        if error.kind() != io::ErrorKind::InvalidInput {
            return Err(error);
        }
        let folder = File::open(state)?;
        use_path(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into())
    })
}

//! The daemon, which repeats the grading pass whenever something changes.
//!
//! The [`watcher`] receives file events, and [`events`] turns them into tasks. Those tasks, and the
//! ones from signals and timers, wait in one [`inbox`]. A single thread, the [`engine`], does the
//! tasks that are due and grades the students in its [`backlog`].
//!
//! The engine never waits for a client or a terminal. Other threads write the class files
//! ([`publisher`]), print ([`console`]), serve the web pages ([`web_frontend`]), answer other
//! commands ([`control`]) and send scores to Moodle or Canvas ([`score_sender`]). [`background`]
//! and [`systemd`] run the daemon without a terminal.

mod background;
mod backlog;
mod console;
mod control;
mod engine;
mod events;
mod health;
mod inbox;
mod log_file;
mod publisher;
mod score_sender;
mod settings;
mod systemd;
mod watcher;
mod web_frontend;
mod write_queue;

pub use background::{BACKGROUND_FLAG, start, stop};
pub use console::Console;
pub use control::{grade, status};
pub use health::{Status, WatchMode};
pub use systemd::unit;
pub use web_frontend::{Addresses, ClassSnapshot, EngineHandle, Receipt, WebFrontend};

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::config::Config;
use crate::workspace::{DaemonLock, WriterLock};
use engine::Engine;
use health::Health;
use inbox::{Inbox, Task};

/// How long the engine has to stop after a signal, before the process exits regardless. Exiting
/// early loses nothing, because attempts are stored in transactions.
const STOP_GRACE: Duration = Duration::from_secs(3);

/// Runs the daemon until a signal stops it. The caller should then end the process, which is what
/// releases the locks.
pub fn run(config: Config, console: &Console, web_frontend: Arc<dyn WebFrontend>) -> Result<()> {
    let inbox = Arc::new(Inbox::new(config.settle));
    forward_signals(inbox.clone())?;
    let state = config.paths.state.clone();
    // Both locks are leaked, so that they are held until the process ends. The next daemon then
    // cannot start while this one still has a port open or a thread writing.
    std::mem::forget(DaemonLock::take(&state)?);
    let health = Arc::new(Health::new(console.log_file.as_deref()));
    let _socket = control::serve(&state, inbox.clone(), health.clone())?;
    let writer = Arc::new(WriterLock::wait_for(&state)?);
    std::mem::forget(writer.clone());
    Engine::open(config, writer, inbox, health, console.clone(), web_frontend)?.run()
}

/// Turns SIGHUP into a full scan, and SIGTERM or SIGINT into a stop.
fn forward_signals(inbox: Arc<Inbox>) -> Result<()> {
    let mut signals =
        Signals::new([SIGTERM, SIGINT, SIGHUP]).context("cannot listen for signals")?;
    spawn("signals", move || {
        for _ in signals.forever().take_while(|signal| *signal == SIGHUP) {
            inbox.post_now(Task::Scan);
        }
        inbox.post_now(Task::Stop);
        std::thread::sleep(STOP_GRACE);
        std::process::exit(0);
    })
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name(name.into()).spawn(work);
    thread
        .map(drop)
        .context("cannot start a thread; check the limit on processes (`ulimit -u`)")
}

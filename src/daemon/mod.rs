//! The grading pass, run for ever.
//!
//! Events, signals and timers all become chores in one [`inbox`], and one thread, the [`engine`], does them. It
//! waits for nobody: class files, printing, the pages and the control socket each have their own thread.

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
mod settings;
mod systemd;
mod viewer;
mod watcher;
mod write_queue;

pub use background::{BACKGROUND_FLAG, start, stop};
pub use console::Console;
pub use control::{grade, status};
pub use health::{Status, WatchMode};
pub use systemd::unit;
pub use viewer::{Addresses, ClassSnapshot, Receipt, UploadSender, Viewer};

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::config::Config;
use crate::workspace::{DaemonLock, WriterLock};
use engine::Engine;
use health::Health;
use inbox::{Chore, Inbox};

/// A stop that takes longer than this is cut short, which loses nothing.
const STOP_GRACE: Duration = Duration::from_secs(3);

/// Returns when a signal stops it, and the process should then end.
pub fn run(config: Config, console: &Console, viewer: Arc<dyn Viewer>) -> Result<()> {
    let inbox = Arc::new(Inbox::new(config.settle));
    forward_signals(inbox.clone())?;
    let state = config.paths.state.clone();
    // Both locks are held to the very end, so that a next daemon finds the port free and no thread writing.
    std::mem::forget(DaemonLock::take(&state)?);
    let health = Arc::new(Health::new(console.log_file.as_deref()));
    let _socket = control::serve(&state, inbox.clone(), health.clone())?;
    let writer = Arc::new(WriterLock::wait_for(&state)?);
    std::mem::forget(writer.clone());
    Engine::open(config, writer, inbox, health, console.clone(), viewer)?.run()
}

fn forward_signals(inbox: Arc<Inbox>) -> Result<()> {
    let mut signals =
        Signals::new([SIGTERM, SIGINT, SIGHUP]).context("cannot listen for signals")?;
    spawn("signals", move || {
        for _ in signals.forever().take_while(|signal| *signal == SIGHUP) {
            inbox.post_now(Chore::Scan);
        }
        inbox.post_now(Chore::Stop);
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

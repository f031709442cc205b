//! A child process that runs alongside a test, with its output captured.

use std::fs::File;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{Course, until};

/// A running child process: the daemon, a worker, `nats-server` or `chromedriver`. Dropping this
/// value kills the process, as `kill -9` would.
pub struct Daemon {
    child: Child,
    output: NamedTempFile,
}

impl Daemon {
    /// Starts the daemon with `command`, and returns once its first pass is over.
    pub fn start(course: &Course, command: Command) -> Self {
        let mut daemon = Self::spawn(command);
        until("the first pass", || {
            assert!(
                daemon.child.try_wait().unwrap().is_none(),
                "the daemon ended: {}",
                daemon.printed()
            );
            let status = course.command("status --json").output().unwrap().stdout;
            serde_json::from_slice::<Value>(&status).is_ok_and(|status| status["ready"] == true)
        });
        daemon
    }

    /// Starts `command` without waiting for it to be ready.
    pub fn spawn(mut command: Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let append = || File::options().append(true).open(&output).unwrap();
        Self {
            child: command.stdout(append()).stderr(append()).spawn().unwrap(),
            output,
        }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(self.pid(), signal).unwrap();
    }

    /// Returns what the process has written so far to standard output and standard error.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.output).unwrap()).into_owned()
    }

    /// Waits until the process has printed `words`.
    #[track_caller]
    pub fn await_printed(&self, words: &str) {
        assert!(
            super::eventually(|| self.printed().contains(words)),
            "no `{words}` in:\n{}",
            self.printed()
        );
    }

    /// Waits for the process to end. Returns its exit status, or `None` if a signal killed it.
    pub fn exit_status(&mut self) -> Option<i32> {
        until("the daemon to end", || {
            self.child.try_wait().unwrap().is_some()
        });
        self.child.wait().unwrap().code()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

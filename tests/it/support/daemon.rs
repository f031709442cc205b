use std::fs::File;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{Course, until};

/// A daemon in the foreground. Dropping it is `kill -9`.
pub struct Daemon {
    child: Child,
    output: NamedTempFile,
}

impl Daemon {
    /// Returns once the first pass is over.
    pub fn start(course: &Course, command: Command) -> Self {
        let mut daemon = Self::spawn(command);
        until("the first pass", || {
            assert!(
                daemon.child.try_wait().unwrap().is_none(),
                "it ended: {}",
                daemon.said()
            );
            let status = course.command("status --json").output().unwrap().stdout;
            serde_json::from_slice::<Value>(&status).is_ok_and(|status| status["ready"] == true)
        });
        daemon
    }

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

    /// Both streams, so far.
    pub fn said(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.output).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn await_saying(&self, words: &str) {
        assert!(
            super::eventually(|| self.said().contains(words)),
            "no `{words}` in:\n{}",
            self.said()
        );
    }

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

//! A real `nats-server` on loopback, and workers for it.

use std::net::TcpStream;
use std::process::Command;

use super::{Course, Daemon, free_port, until};

/// The address of a queue. Tests start and kill its server and its workers separately.
#[derive(Clone, Copy)]
pub struct Queue {
    pub port: u16,
}

impl Queue {
    pub fn new() -> Self {
        Self { port: free_port() }
    }

    /// Returns settings for a daemon that sends every run to this queue, and runs no program
    /// itself.
    pub fn settings(self) -> String {
        format!(
            "[programs]\nworkers = 0\nqueue = \"nats://127.0.0.1:{}\"\n",
            self.port
        )
    }

    /// Starts `nats-server` with its storage in the folder `nats`, and waits until it listens.
    pub fn server(self, course: &Course, options: &str) -> Daemon {
        let mut command = Command::new("nats-server");
        let words = format!("-js -a 127.0.0.1 -p {} -sd nats {options}", self.port);
        command
            .args(words.split_whitespace())
            .current_dir(&course.root);
        let server = Daemon::spawn(command);
        until("the server to listen", || {
            TcpStream::connect(("127.0.0.1", self.port)).is_ok()
        });
        server
    }

    /// Starts `nats-server` with these settings, and with storage of its own. The settings may use
    /// `$STORE` for the path of that storage.
    pub fn server_with(self, course: &Course, settings: &str) -> Daemon {
        let name = format!("nats-{}", self.port);
        let settings = settings.replace("$STORE", &name);
        let settings = format!("listen: 127.0.0.1:{}\n{settings}", self.port);
        let file = course.put(format!("{name}.conf"), settings);
        let mut command = Command::new("nats-server");
        command.arg("-c").arg(file).current_dir(&course.root);
        let server = Daemon::spawn(command);
        server.await_printed("Server is ready");
        server
    }

    pub fn worker(self, course: &Course) -> Daemon {
        course.worker_at(&format!("nats://127.0.0.1:{}", self.port))
    }
}

impl Course {
    /// Starts a worker with debug logging, so that a test can wait for a line such as "began a
    /// job".
    pub fn worker_at(&self, url_and_options: &str) -> Daemon {
        let mut command = self.command(&format!("worker --workers 1 --queue {url_and_options}"));
        command
            .env("TMPDIR", &self.root)
            .env("RUST_LOG", "dropjudge=debug");
        Daemon::spawn(command)
    }
}

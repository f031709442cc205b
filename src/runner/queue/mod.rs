//! Runs programs on other machines, through a NATS JetStream work queue.
//!
//! A job is a few runs of one program, and is named by its digest. It stays in the stream until a
//! worker has published its outcome, and the server gives it out again if that worker falls silent.
//! Sources and inputs go through the server's object store. Losing the queue loses no results,
//! because the judge asks again for any run that its database lacks.
//!
//! `dispatch` is the judge's side, and `worker` is the other side, with its cache in `files`. Both
//! use `connection` to reach the server, and `job` to encode messages. `overview` reports on the
//! queue for the `status` command.

mod connection;
mod dispatch;
mod files;
pub mod job;
mod overview;
mod worker;

pub use dispatch::Dispatcher;
pub use overview::overview;
pub use worker::{Worker, serve};

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

//! Runs programs on other machines, through a NATS JetStream work queue.
//!
//! A job is a few runs of one program, and is named by its digest. It stays in the stream until a
//! worker has published its outcome, and the server gives it out again if that worker falls silent.
//! Sources and inputs go through the server's object store. Losing the queue loses no results,
//! because the judge asks again for any run that its database lacks.
//!
//! `dispatch` is the judge's side, and `worker` is the other side, with its cache in `files`. Both
//! use `connection` to reach the server, and `bucket` to move files, and `job` to encode messages.
//! `tls` checks the server's certificate, and `streams` sets up the server's storage within the
//! limits that `account` reads. `overview` reports on the queue for the `status` command, and
//! `trial` tries it for `doctor`.

mod account;
mod bucket;
mod connection;
mod dispatch;
mod files;
pub mod job;
mod overview;
mod streams;
mod tls;
mod trial;
mod worker;

pub use dispatch::Dispatcher;
pub use overview::overview;
pub use trial::try_out;
pub use worker::{Worker, serve};

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

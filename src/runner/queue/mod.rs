//! Runs on other machines, through a NATS JetStream work queue.
//!
//! A job is a few runs of one program, and is named by its digest. It stays in the stream until a worker has published
//! its outcome, and the server gives it out again if that worker falls silent. Files go through the object store. The
//! queue is no record of anything: a judge asks again for whatever its database lacks.

mod dispatch;
mod files;
pub mod job;
mod link;
mod overview;
mod worker;

pub use dispatch::Dispatcher;
pub use overview::overview;
pub use worker::{Station, serve};

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}

//! What is served over HTTP. This is the only async code.

mod dashboard;
mod server;

pub use dashboard::Dashboard;

//! The product is the `dropjudge` binary. This library exists for its tests and benchmarks, and promises
//! nothing. `docs/architecture.md` describes the layers.
#![doc(hidden)]

pub mod check;
pub mod cli;
mod config;
mod daemon;
mod explain;
mod grading;
mod intake;
mod judge;
pub mod lms;
mod locale;
pub mod model;
pub mod names;
mod problems;
pub mod puzzle;
mod report;
mod runner;
mod sources;
mod store;
pub mod text;
pub mod web;
mod workspace;

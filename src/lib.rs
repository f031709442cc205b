//! The product is the `dropjudge` binary. This library exists for its tests and benchmarks, and promises
//! nothing. `docs/architecture.md` describes the layers.
#![doc(hidden)]

pub mod check;
pub mod cli;
pub mod config;
pub mod daemon;
pub mod grading;
pub mod intake;
pub mod judge;
pub mod lms;
pub mod model;
pub mod names;
pub mod problems;
pub mod puzzle;
pub mod report;
pub mod runner;
pub mod sources;
pub mod store;
pub mod text;
pub mod web;
pub mod workspace;

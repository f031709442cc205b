//! The product is the `dropjudge` binary. This library exists for its tests and benchmarks, and promises
//! nothing. `docs/architecture.md` describes the layers.
#![doc(hidden)]

mod check;
pub mod cli;
mod commands;
mod config;
mod daemon;
mod explain;
mod grading;
mod intake;
mod judge;
mod ledger;
mod lms;
mod locale;
pub mod model;
#[cfg(test)]
mod mutations;
mod names;
mod problems;
pub mod puzzle;
mod report;
mod runner;
mod sources;
mod store;
mod text;
mod upgrade;
mod web;
mod workspace;

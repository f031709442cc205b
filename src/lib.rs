//! dropjudge is a grading daemon for programming courses.
//!
//! The product is the `dropjudge` binary. This library exists so that the tests and benchmarks can
//! call into it, and its API may change in any release. `docs/architecture.md` describes the
//! layers.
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
mod lti;
pub mod model;
#[cfg(test)]
mod mutations;
mod names;
mod platform;
mod problems;
pub mod puzzle;
mod report;
mod runner;
mod similarity;
mod sources;
mod statement;
mod store;
mod text;
mod upgrade;
mod web;
mod workspace;

pub use web::dashboard_routes;

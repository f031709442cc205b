//! Tests from outside. Most drive the real binary in a scratch workspace.
//!
//! One that needs more than Rust is marked `#[ignore = "needs ..."]`; `--include-ignored` runs them all.

mod browser;
mod classwork;
mod commands;
mod dashboard;
mod explaining;
mod grading;
mod korean;
mod ledger;
mod own_problems;
mod packages;
mod portal;
mod programs;
mod projects;
mod queue;
mod released_databases;
mod runs;
mod sandbox;
mod saying_why;
mod service;
mod several_files;
mod solvers;
mod support;

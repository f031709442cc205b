//! The integration tests. Most of them run the real binary in a temporary workspace, through
//! `support::Course`, and check what it prints and which files it writes.
//!
//! A plain `cargo test` must pass with only Rust and a C compiler, and without root. A test that
//! needs more, such as bubblewrap, Python or a browser, is marked `#[ignore = "needs ..."]`. To run
//! those tests too, use `cargo test -- --include-ignored`.

mod blame;
mod browser;
mod classwork;
mod commands;
mod counterexamples;
mod dashboard;
mod explaining;
mod grading;
mod korean;
mod ledger;
mod lti;
mod next_term;
mod own_problems;
mod packages;
mod portal;
mod programs;
mod projects;
mod queue;
mod released_databases;
mod runs;
mod sandbox;
mod service;
mod several_files;
mod solvers;
mod staff;
mod staff_views;
mod support;
mod syllabus;

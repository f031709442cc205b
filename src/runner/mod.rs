//! Runs programs.

pub mod sandbox;

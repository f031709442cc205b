//! The product is the `dropjudge` binary. This library exists for its tests and benchmarks, and promises
//! nothing. `docs/architecture.md` describes the layers.
#![doc(hidden)]

pub mod check;
pub mod config;
pub mod model;
pub mod names;
pub mod puzzle;
pub mod scoring;
pub mod text;

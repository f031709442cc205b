//! Turns the folders under `problems/` into problems that the grader can use.
//!
//! This takes three steps, and each step has its own type, so that no code can use what a later step provides:
//!
//! | Step | Gives | What it adds |
//! | --- | --- | --- |
//! | [`Loader::load`] | [`ReadProblem`] | The settings, the cases and the teacher's programs, as the files have them |
//! | [`ReadCatalog::vet`] | [`VettedProblem`] | Which cases are sound, their answers, and the problem's [`Readiness`] |
//! | [`VettedCatalog::record_history`] | [`ProblemFolder`] | The inputs that each case has had |
//!
//! A [`Catalog`] holds all of the problems at one of these steps.

mod case;
mod case_cache;
mod catalog;
mod definition;
mod examples;
mod explaining;
mod files;
mod handout;
mod layout;
mod loader;
mod package;
mod plan;
mod programs;
mod renames;
mod revisions;
mod source;
mod steps;
mod vetting;

pub use case::MAX_INPUT_BYTES;
pub use catalog::{Catalog, Library, ReadCatalog, VettedCatalog};
pub use examples::Examples;
pub use loader::Loader;
pub use renames::Aliases;
pub use revisions::PERSONAL_REVISION;
pub use source::{KnownCase, ProblemSource};
pub use steps::{ProblemFolder, ReadProblem, Readiness, VettedProblem};
pub use vetting::{ToolRuns, VettingStep};

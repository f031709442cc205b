//! Turns the folders under `problems/` into problems that the grader can use.
//!
//! This takes three steps, and each step has its own type, so that no code can use what a later
//! step provides:
//!
//! 1. [`Loader::load`] gives a [`ReadProblem`], which has the settings, the cases and the teacher's
//!    programs as they are in the files.
//! 2. [`ReadCatalog::vet`] gives a [`VettedProblem`], which adds which cases are sound, their
//!    answers, and the problem's [`Readiness`].
//! 3. [`VettedCatalog::record_history`] gives a [`ProblemFolder`], which adds the inputs that each
//!    case has had.
//!
//! A [`Catalog`] holds all of the problems at one of these steps.
//!
//! In the first step, `loader` makes a `plan` of each problem and then reads its cases (`case`,
//! `case_cache`). The plan brings together the teacher's programs (`definition`, `programs`), the
//! files that form cases (`layout`), the statement (`handout`) and the example programs
//! (`examples`). `package` supplies the same parts for an ICPC package. The second step is in
//! `vetting`, and the third in `revisions` and `renames`. `starter` collects the code that a
//! problem hands out, for `copies`.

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
mod sets;
mod source;
mod starter;
mod steps;
mod vetting;

pub use case::MAX_INPUT_BYTES;
pub use catalog::{Catalog, Library, ReadCatalog, VettedCatalog};
pub use examples::Examples;
pub use loader::Loader;
pub use renames::Aliases;
pub use revisions::PERSONAL_REVISION;
pub use sets::{NameHistory, SetCheck};
pub use source::{Access, KnownCase, ProblemSource};
pub use steps::{ProblemFolder, ReadProblem, Readiness, VettedProblem};
pub use vetting::{ToolRuns, VettingStep};

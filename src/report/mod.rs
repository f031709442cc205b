//! Turns grading results into what people and scripts read.
//!
//! The judge hands over a record, which holds everything, secrets included. [`view`] turns the
//! record into a view, which holds only what one audience may see. `cases` and `terms` work out the
//! hints and the sentences in a view, and `secrecy` alone decides which of them a student gets.
//!
//! The renderers ([`text`], [`json`] and [`pages`]) take only views, so they cannot leak a secret.
//! The remaining modules gather what the renderers need about the whole class (`class`, `copies`),
//! about what has changed (`news`, `changes`), and about a student's attempts (`history`,
//! `assignment`).

mod assignment;
pub mod cases;
mod changes;
mod class;
mod comparison;
mod copies;
pub mod figures;
mod history;
pub mod json;
mod news;
pub mod pages;
mod secrecy;
pub mod sets;
mod terms;
pub mod text;
mod tries;
pub mod view;

pub use assignment::{Assignment, Sample, StoredAttempts, UploadResult};
pub use changes::{ChangeView, review_warning};
pub use class::{Class, ClassProblem, SameOutputs};
pub use comparison::{ComparedWork, Comparison, MarkedFile, Side};
pub use copies::{Copies, Match, Skipped};
pub use history::{AttemptReport, AttemptView, NoResults};
pub use news::News;
pub use tries::{Printed, TriedOn, TryView};
pub use view::{Audience, CaseView, ProblemView, StudentView};

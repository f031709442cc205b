//! What people and scripts are shown.
//!
//! The judge hands over a record, which holds everything. [`view`] turns it into what one audience
//! may see, and the renderers take nothing but views. `secrecy` alone decides what a student's view holds.

mod assignment;
pub mod cases;
mod changes;
mod class;
mod copies;
mod history;
pub mod json;
mod news;
pub mod pages;
mod secrecy;
mod terms;
pub mod text;
pub mod view;

pub use assignment::{Assignment, Stored, UploadResult};
pub use changes::{ChangeView, review_warning};
pub use class::{Class, ClassProblem, SameOutputs};
pub use copies::Match;
pub use history::AttemptView;
pub use news::News;
pub use view::{Audience, CaseView, ProblemView, StudentView};

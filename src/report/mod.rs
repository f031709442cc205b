//! What people and scripts are shown.
//!
//! The judge hands over a [`StudentRecord`], which holds everything. [`view`] turns it into what one audience
//! may see, and the renderers take nothing but views, so none of them can leak a secret.

mod class;
mod history;
pub mod json;
pub mod pages;
mod record;
mod terms;
pub mod text;
pub mod view;

pub use class::{Class, HardCase, News, SharedMistake};
pub use history::AttemptView;
pub use record::{CaseRecord, Counted, ProblemRecord, Score, Student, StudentRecord, Tally};
pub use terms::Terms;
pub use view::{Audience, CaseView, Explanation, ProblemView, StudentView};

//! Reports for a terminal or a text file. Colour only adds emphasis, so nothing is lost without it.
//!
//! `student`, `class`, `news`, `ledger` and `rejudged` each write one kind of report. They are
//! built from `diff`, `picture` and `table`, and `ink` adds the colour.

mod class;
mod diff;
mod grants;
mod ink;
mod ledger;
mod news;
mod picture;
mod rejudged;
mod student;
mod table;

pub use class::{class, copies, history, notices, standings};
pub use grants::grants;
pub use ink::{Ink, Pen, Tone};
pub use ledger::{accepted, changes};
pub use news::{new_answers, news};
pub use rejudged::{EarlierResult, EarlierResults, rejudged};
pub use student::{case, cause, receipt, student, student_for_teacher};
pub use table::Table;

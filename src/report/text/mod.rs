//! Reports for a terminal or a text file. They are as clear without colour as with it.

mod class;
mod diff;
mod ink;
mod ledger;
mod news;
mod picture;
mod rejudged;
mod student;
mod table;

pub use class::{class, copies, history, notices, standings};
pub use ink::{Ink, Pen, Tone};
pub use ledger::{accepted, changes};
pub use news::{new_answers, news};
pub use rejudged::rejudged;
pub use student::{case, cause, receipt, student};
pub use table::Table;

//! Reports for a terminal or a text file. They are as clear without colour as with it.

mod changes;
mod class;
mod diff;
mod ink;
mod news;
mod picture;
mod student;
mod table;

pub use changes::rejudged;
pub use class::{class, copies, history, notices, standings};
pub use ink::{Ink, Pen, Tone};
pub use news::{new_answers, news};
pub use student::{case, cause, receipt, student};
pub use table::Table;

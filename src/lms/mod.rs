//! Exchanges files with a school's learning management system (LMS), such as Canvas or Moodle.
//!
//! [`roster`] reads the class list. [`import`](mod@import) puts a downloaded zip of submissions
//! into students' folders: [`download`] unpacks the zip, and [`entry_name`] works out whose each
//! file is, using [`canvas`], [`moodle`] and [`roster_names`]. [`accounts`] later tells which LMS
//! account an imported folder stands for.
//!
//! In the other direction, [`gradebook`] writes the grades for a spreadsheet or Canvas, and
//! [`worksheet`] fills in Moodle's grading worksheet. [`sheet`] reads and writes the CSV for all of
//! them.

mod accounts;
mod canvas;
mod download;
mod entry_name;
mod gradebook;
mod import;
mod moodle;
pub mod roster;
mod roster_names;
mod roster_status;
pub(crate) mod sheet;
mod worksheet;

pub use accounts::Accounts;
pub use entry_name::{NameContext, System};
pub use gradebook::{Export, Gradebook, GradebookColumn, GradebookRow};
pub use import::{
    Destination, ImportOptions, Imported, MissingFiles, Order, WITHDRAWN_FOLDER, import,
};
pub use sheet::MAX_SHEET_BYTES;
pub use worksheet::{Comments, FillOptions, People, Worksheet};

//! The class as a school's systems know it: the roster, downloads from Canvas and Moodle, and gradebooks for
//! them.

mod accounts;
mod canvas;
mod download;
mod entry_name;
mod gradebook;
mod import;
mod moodle;
mod participants;
pub mod roster;
mod roster_names;
pub(crate) mod sheet;
mod worksheet;

pub use accounts::Accounts;
pub use entry_name::Setting;
pub use gradebook::{Export, Gradebook, GradebookRow};
pub use import::{Destination, Imported, import};
pub use sheet::MAX_SHEET_BYTES;

//! The class as a school's systems know it: the roster, downloads from Canvas and Moodle, and gradebooks for
//! them.

mod download;
mod entry_name;
mod gradebook;
mod import;
pub mod roster;
pub(crate) mod sheet;
mod worksheet;

pub use download::LeftOut;
pub use gradebook::{Export, Gradebook, GradebookRow};
pub use import::{Destination, Imported, import};
pub use sheet::MAX_SHEET_BYTES;

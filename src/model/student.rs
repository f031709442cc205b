//! A member of the class.

use serde::{Deserialize, Serialize};

use super::StudentId;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Student {
    pub id: StudentId,
    /// From the roster.
    pub name: Option<String>,
    pub canvas_id: Option<String>,
    pub moodle_ids: Vec<String>,
}

//! A teaching assistant, who has an address of their own for the dashboard.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assistant {
    pub name: String,
    /// The sections whose students they may see and change. An empty list means the whole class.
    pub sections: Vec<String>,
}

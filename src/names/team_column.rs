//! The title of a roster column that holds teams.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text;

/// A column's title in lower case and with single spaces, so that a setting matches the roster's
/// header however either was typed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TeamColumn(Arc<str>);

impl TeamColumn {
    pub fn new(title: &str) -> Self {
        let title = text::joined(title.split_whitespace(), " ");
        Self(super::composed(&title).to_lowercase().into())
    }

    /// Returns the column titled `team`, which is the one that `teams = true` selects.
    pub fn usual() -> Self {
        Self::new("team")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TeamColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::visible(&text::clip(&self.0, 60)))
    }
}

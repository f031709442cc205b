//! What students are given of a problem, beside its inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::locale::Locale;

#[derive(Clone, Default)]
pub struct Handout {
    /// The one that suits each language best. Empty if there is none at all.
    pub statements: BTreeMap<Locale, Statement>,
    /// By the name that a link to each has.
    pub files: BTreeMap<String, HandoutFile>,
}

/// Without its comments, which are the teacher's own.
#[derive(Clone)]
pub enum Statement {
    Markdown(String),
    /// Shown as it is written.
    Tex(String),
}

#[derive(Clone)]
pub struct HandoutFile {
    pub bytes: Arc<[u8]>,
    /// False for a picture that the statement shows by itself.
    pub is_listed: bool,
}

//! A problem's statement and attachments: all that students are given, apart from the inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::locale::Locale;

#[derive(Clone, Default)]
pub struct Handout {
    /// For each locale, the statement that suits its readers best. Empty if the problem has no
    /// statement text.
    pub statements: BTreeMap<Locale, Statement>,
    /// The attachments, PDFs and pictures, by the name that links use for them.
    pub files: BTreeMap<String, HandoutFile>,
    /// For each locale, the statement's first heading or the package's name, as plain text.
    pub titles: BTreeMap<Locale, String>,
}

impl Handout {
    /// The problem's title for a reader, if its statement or its package gives one.
    pub fn title(&self, locale: Locale) -> Option<&str> {
        self.titles.get(&locale).map(String::as_str)
    }
}

/// The text of a statement. Its comments have been removed, since they are for the teacher alone.
#[derive(Clone)]
pub enum Statement {
    Markdown(String),
    Tex(String),
}

#[derive(Clone)]
pub struct HandoutFile {
    pub bytes: Arc<[u8]>,
    /// Whether the portal offers the file as a download. False for a picture that only appears
    /// inside the statement.
    pub is_listed: bool,
}

//! Decides where a statement's links and pictures may lead.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A file of the problem that a statement refers to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnFile {
    /// The path that the file is served under. An escape such as `%20` has been decoded.
    pub name: String,
    /// The path with its escapes. A downloaded picture may have those in its own name.
    pub typed: String,
}

impl OwnFile {
    /// Returns `None` unless `address` is a relative path that stays within the problem's folder.
    pub(super) fn at(address: &str) -> Option<Self> {
        let typed = address.strip_prefix("./").unwrap_or(address);
        let name = percent_decode_str(typed).decode_utf8().ok()?;
        let is_own = !typed.contains([':', '\\', '#', '?'])
            && name.split('/').all(|part| !matches!(part, "" | "." | ".."));
        is_own.then(|| Self {
            name: name.into_owned(),
            typed: typed.to_owned(),
        })
    }
}

/// The URL path of the file `name`, where `link` is the path of its problem.
pub fn file_link(link: &str, name: &str) -> String {
    format!("{link}/{}", utf8_percent_encode(name, ESCAPED_IN_PATHS))
}

pub fn is_on_the_web(address: &str) -> bool {
    let address = address.to_lowercase();
    ["http://", "https://", "mailto:"]
        .iter()
        .any(|scheme| address.starts_with(scheme))
}

//! Keeps updates to the class page small, by sending only the list items that have changed.
//!
//! The server remembers a hash of every item that it sent, which is called an edition. An open page
//! says which edition it has. In the update, each run of unchanged items is replaced by a
//! placeholder, which `patchList` in `live.js` fills from the items that the page already has.

use std::collections::HashMap;
use std::fmt::Write;

use crate::workspace::quick_hash;

/// For each list on a page, the hash of each item that was sent.
#[derive(Default, Hash)]
pub struct Edition(Vec<Vec<u64>>);

/// A list as it is sent: its items and placeholders, and how many items it has in all.
pub(super) struct List {
    pub html: String,
    pub total: usize,
}

impl Edition {
    pub fn id(&self) -> String {
        format!("{:x}", quick_hash(self))
    }

    /// Records the page's next list, and returns its HTML. Lists must always be added in one order.
    ///
    /// Items that also follow each other in `before` are replaced by one `<template>` element,
    /// which gives their positions in the old list.
    pub(super) fn add_list(
        &mut self,
        items: impl Iterator<Item = String>,
        before: Option<&Self>,
    ) -> List {
        let old = before
            .and_then(|before| before.0.get(self.0.len()))
            .into_iter()
            .flatten();
        let mut positions: HashMap<u64, usize> = old.copied().zip(0..).collect();
        let mut html = String::new();
        let mut hashes = Vec::new();
        // The positions in the old list of the current run of unchanged items.
        let mut kept = 0..0;
        let write_placeholder = |html: &mut String, kept: std::ops::Range<usize>| {
            if !kept.is_empty() {
                _ = write!(
                    html,
                    r#"<template data-from="{}" data-to="{}"></template>"#,
                    kept.start, kept.end
                );
            }
        };
        for item in items {
            let hash = quick_hash(&item);
            hashes.push(hash);
            match positions.remove(&hash) {
                Some(at) if at == kept.end => kept.end += 1,
                Some(at) => write_placeholder(&mut html, std::mem::replace(&mut kept, at..at + 1)),
                None => {
                    write_placeholder(&mut html, std::mem::take(&mut kept));
                    html += &item;
                }
            }
        }
        write_placeholder(&mut html, kept);
        let total = hashes.len();
        self.0.push(hashes);
        List { html, total }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_has_changed_is_sent() {
        let items = |letters: &'static str| letters.chars().map(String::from);
        let mut before = Edition::default();
        assert_eq!(before.add_list(items("ABCDE"), None).html, "ABCDE");
        let html = Edition::default()
            .add_list(items("ABXCEE"), Some(&before))
            .html;
        let ranges: String = html
            .chars()
            .filter(|letter| letter.is_ascii_digit() || letter.is_uppercase())
            .collect();
        assert_eq!(ranges, "02X2345E");
    }
}

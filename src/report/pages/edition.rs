//! Lets an open page be sent only the items of its long lists that have changed. `lists.js` is the other half.

use std::collections::HashMap;
use std::fmt::Write;

use crate::workspace::quick_hash;

/// A hash of each item in each list of a page, as it was sent.
#[derive(Default, Hash)]
pub struct Edition(Vec<Vec<u64>>);

pub(super) struct List {
    pub html: String,
    pub total: usize,
}

impl Edition {
    pub fn id(&self) -> String {
        format!("{:x}", quick_hash(self))
    }

    /// Items that follow each other in `before` become one `<template>`, which says where they are in the old list.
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
        let (mut html, mut hashes, mut kept) = (String::new(), Vec::new(), 0..0);
        let refer = |html: &mut String, kept: std::ops::Range<usize>| {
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
                Some(at) => refer(&mut html, std::mem::replace(&mut kept, at..at + 1)),
                None => {
                    refer(&mut html, std::mem::take(&mut kept));
                    html += &item;
                }
            }
        }
        refer(&mut html, kept);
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

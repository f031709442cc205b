//! Removes the tables about last term's people from a settings file, together with their comments.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::outline::{self, Content, Item, Lines};
use crate::names;

/// A shorter name, or a shorter id, would be found in comments by chance.
const MIN_NAME_BYTES: usize = 3;
/// An id that is a shorter number could be a year or a number of points.
const MIN_NUMBER_DIGITS: usize = 5;
const MAX_NAME_WORDS: usize = 6;

/// People's ids and names, to be looked for in text.
#[derive(Default)]
pub struct Names(HashSet<Vec<String>>);

impl Names {
    pub fn add(&mut self, name: &str) {
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        if name.len()
            >= if is_number {
                MIN_NUMBER_DIGITS
            } else {
                MIN_NAME_BYTES
            }
        {
            self.0.insert(words(name));
        }
    }

    /// Whether a comment on the line has one of the names, as whole words in any letter case.
    pub fn are_in_comment(&self, line: &str) -> bool {
        let words = words(line.split_once('#').map_or("", |(_, comment)| comment));
        (1..=MAX_NAME_WORDS).any(|count| words.windows(count).any(|name| self.0.contains(name)))
    }
}

fn words(text: &str) -> Vec<String> {
    let text = names::composed(text).to_lowercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Returns the text without `tables`, each of which is a path of keys.
///
/// A table takes along the comments inside it and directly above it, and any other comment that
/// names one of its people. A table that was commented out is removed too.
pub fn without_tables(text: &str, tables: &[&[&str]]) -> String {
    let is_removed = |item: &Item| tables.iter().any(|keys| item.is_under(keys));
    let mut people = Names::default();
    for item in outline::items(text) {
        match &item.keys[..] {
            _ if !is_removed(&item) => {}
            [students, name, ..] if students == "students" => people.add(name),
            [_, aliases, folder] if aliases == "aliases" => {
                people.add(folder);
                people.add(item.text().unwrap_or_default());
            }
            _ => {}
        }
    }
    let text = without_inline_entries(text, is_removed);
    let items = outline::items(&text);
    let mut sheet = Sheet::new(&text, &items);
    sheet.remove_items(&items, is_removed);
    sheet.remove_comments(tables, &people);
    sheet.kept_text()
}

/// Removes entries from inline tables that are themselves kept, such as the aliases in
/// `class = { roster = "roster.csv", aliases = { … } }`.
fn without_inline_entries(text: &str, is_removed: impl Fn(&Item) -> bool) -> String {
    let mut edits = Vec::new();
    let mut removed_to = 0;
    for item in outline::items(text).iter().filter(|item| is_removed(item)) {
        if item.span.start < removed_to {
            continue;
        }
        if item.is_in_braces {
            let start = text[..item.span.start]
                .rfind(['{', ',', '\n'])
                .map_or(0, |at| at + 1);
            let after = &text[item.span.end..];
            let after = after.trim_start().strip_prefix(',').unwrap_or(after);
            edits.push((
                start.max(removed_to)..text.len() - after.len(),
                String::new(),
            ));
            removed_to = text.len() - after.len();
        } else {
            removed_to = item.span.end;
        }
    }
    outline::edited(text, edits)
}

/// The lines of a file, each marked as kept or removed.
struct Sheet<'a> {
    lines: Vec<Line<'a>>,
    positions: Lines,
}

struct Line<'a> {
    text: &'a str,
    kind: LineKind,
    is_removed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Blank,
    Comment,
    /// A heading or a setting, or part of a value that runs over several lines.
    Item,
}

impl<'a> Sheet<'a> {
    fn new(text: &'a str, items: &[Item]) -> Self {
        let lines = text.split_inclusive('\n').map(|text| Line {
            text,
            kind: if text.trim().is_empty() {
                LineKind::Blank
            } else {
                LineKind::Comment
            },
            is_removed: false,
        });
        let mut sheet = Self {
            lines: lines.collect(),
            positions: Lines::of(text),
        };
        for item in items {
            for at in sheet.lines_of(item) {
                sheet.lines[at].kind = LineKind::Item;
            }
        }
        sheet
    }

    fn lines_of(&self, item: &Item) -> RangeInclusive<usize> {
        self.positions.index_at(item.span.start)..=self.positions.index_at(item.span.end - 1)
    }

    /// The first line of the comment that stands directly above the line `at`, or `at` itself if
    /// there is none. A setting that is commented out belongs to the table above, and so is not
    /// part of such a comment.
    fn start_of_comment_above(&self, at: usize) -> usize {
        let is_prose =
            |line: &&Line| line.kind == LineKind::Comment && !is_disabled_setting(line.text);
        at - self.lines[..at].iter().rev().take_while(is_prose).count()
    }

    fn remove_items(&mut self, items: &[Item], is_removed: impl Fn(&Item) -> bool) {
        // The lines down to here have been removed along with a heading.
        let mut removed_to = 0;
        for (at, item) in items.iter().enumerate() {
            let (first, last) = self.lines_of(item).into_inner();
            if item.is_in_braces || !is_removed(item) || first < removed_to {
                continue;
            }
            removed_to = if item.content == Content::Heading {
                let next = items[at + 1..]
                    .iter()
                    .find(|next| next.content == Content::Heading);
                next.map_or(self.lines.len(), |next| {
                    self.start_of_comment_above(*self.lines_of(next).start())
                })
            } else {
                last + 1
            };
            let start = self.start_of_comment_above(first);
            self.lines[start..removed_to]
                .iter_mut()
                .for_each(|line| line.is_removed = true);
        }
    }

    /// Removes the comments that name one of `people`, and any of `tables` that is commented out.
    fn remove_comments(&mut self, tables: &[&[&str]], people: &Names) {
        for paragraph in self.lines.split_mut(|line| line.kind != LineKind::Comment) {
            let mut is_in_table = false;
            for line in paragraph {
                let bare = without_hash(line.text);
                if bare.starts_with('[') {
                    let headings = outline::items(bare);
                    is_in_table = headings
                        .iter()
                        .any(|item| tables.iter().any(|keys| item.is_under(keys)));
                }
                line.is_removed |= is_in_table || people.are_in_comment(line.text);
            }
        }
    }

    fn kept_text(&self) -> String {
        let mut kept: Vec<_> = self.lines.iter().filter(|line| !line.is_removed).collect();
        if self.lines.last().is_some_and(|line| line.is_removed) {
            while kept.pop_if(|line| line.kind == LineKind::Blank).is_some() {}
        }
        kept.into_iter().map(|line| line.text).collect()
    }
}

fn without_hash(comment: &str) -> &str {
    comment.trim().trim_start_matches('#').trim_start()
}

/// Whether a comment is like `# points = 50`.
fn is_disabled_setting(comment: &str) -> bool {
    without_hash(comment)
        .parse::<toml::Table>()
        .is_ok_and(|table| !table.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(text: &str) -> String {
        without_tables(text, &[&["students"], &["class", "aliases"]])
    }

    #[test]
    fn a_table_goes_with_its_comments_and_the_others_stay() {
        let text = "points = 5 # few\n# max_attempts = 3\n# She was ill.\n[students.ann] # flu\n\
                    comment = '''\n[groups.fake]\n'''\n# She has a note.\n\n# The hard cases.\n\
                    [groups.students]\npoints = 5\n\n# Bob Ray appealed.\n\n[students.'Bob Ray']\npoints = 1\n# Done.";
        assert_eq!(
            stripped(text),
            "points = 5 # few\n# max_attempts = 3\n# The hard cases.\n[groups.students]\npoints = 5\n"
        );
    }

    #[test]
    fn a_table_is_removed_however_it_is_written() {
        for (text, kept) in [
            (
                "students.ann.points = 1\nstudents.bob = { points = 2 }\na = 1\n",
                "a = 1\n",
            ),
            (
                "# Appeals\nstudents = {\n  ann = { points = 1 },\n}\na = 1\n",
                "a = 1\n",
            ),
            ("[\"students\"]\nann.points = 1\n[b]\n", "[b]\n"),
            ("[[students]]\na = 1\n[b]\n[[students]]\na = 2", "[b]\n"),
            (
                "a = 1\n# [students.cho]\n# points = 3\n# [groups.a]\n",
                "a = 1\n# [groups.a]\n",
            ),
            ("[class]\naliases.an = 'ann'\na = 1\n", "[class]\na = 1\n"),
            (
                "class = { aliases = { an = 'ann' }, a = 1 }",
                "class = { a = 1 }",
            ),
            (
                "class = { aliases.x = 'y', a = 1, aliases.z = 'y' }",
                "class = { a = 1, }",
            ),
        ] {
            assert_eq!(stripped(text), kept);
        }
    }
}

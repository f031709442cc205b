//! Lists what a TOML text defines, with the position of each part, so that the text can be edited
//! without losing its comments or its layout.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

/// One table's heading, or one key with its value.
pub struct Item {
    /// The full path of keys, such as `["students", "ann", "points"]`.
    pub keys: Vec<String>,
    /// From the start of the heading or of the last key, to the end of the heading or of the value.
    pub span: Range<usize>,
    pub value_span: Range<usize>,
    pub content: Content,
    /// Whether the item stands between the braces of an inline table.
    pub is_in_braces: bool,
}

#[derive(PartialEq)]
pub enum Content {
    Heading,
    InlineTable,
    /// A string, without its quotes and escapes.
    Text(String),
    DateTime,
    Other,
}

impl Item {
    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.keys.get(..keys.len()).is_some_and(|own| own == keys)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// Returns the items in the order in which they are written. `text` must be valid TOML.
pub fn items(text: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let (table, _) = DeTable::parse_recoverable(text);
    add_items(text, table.get_ref(), &[], false, &mut items);
    items.sort_by_key(|item| item.span.start);
    items
}

/// Finds the item at exactly this path of keys.
pub fn find<'a>(items: &'a [Item], keys: &[&str]) -> Option<&'a Item> {
    items.iter().find(|item| item.keys == keys)
}

/// Replaces each range of `text`. The ranges must not overlap.
pub fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut result = String::new();
    let mut copied = 0;
    for (range, replacement) in edits {
        result += &text[copied..range.start];
        result += &replacement;
        copied = range.end;
    }
    result + &text[copied..]
}

/// Finds the line that holds a position in a text.
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            starts: [0].into_iter().chain(after_breaks).collect(),
        }
    }

    /// The index of the line, counted from 0.
    pub fn index_at(&self, position: usize) -> usize {
        self.starts.partition_point(|start| *start <= position) - 1
    }
}

fn add_items(
    text: &str,
    table: &DeTable,
    above: &[String],
    is_in_braces: bool,
    items: &mut Vec<Item>,
) {
    for (key, value) in table.iter() {
        let keys = [above, &[key.get_ref().to_string()]].concat();
        // A list of `[[tables]]` has a heading for each table. Any other value is written once.
        let values = match value.get_ref() {
            DeValue::Array(tables) if value.span().start < key.span().start => {
                tables.iter().collect()
            }
            _ => vec![value],
        };
        for value in values {
            let span = value.span();
            let content = match value.get_ref() {
                DeValue::Table(_) if text[span.clone()].starts_with('[') => Some(Content::Heading),
                DeValue::Table(_) if text[span.clone()].starts_with('{') => {
                    Some(Content::InlineTable)
                }
                // The table is only implied, as `students` is by `[students.ann]`.
                DeValue::Table(_) => None,
                DeValue::String(string) => Some(Content::Text(string.to_string())),
                DeValue::Datetime(_) => Some(Content::DateTime),
                _ => Some(Content::Other),
            };
            if let DeValue::Table(inner) = value.get_ref() {
                let is_in_braces = is_in_braces || content == Some(Content::InlineTable);
                add_items(text, inner, &keys, is_in_braces, items);
            }
            items.extend(content.map(|content| Item {
                keys: keys.clone(),
                span: if content == Content::Heading {
                    span.clone()
                } else {
                    key.span().start..span.end
                },
                value_span: span,
                content,
                is_in_braces,
            }));
        }
    }
}

//! Reads values from a platform's JSON. Platforms differ in how they write a value that is absent
//! (`null`, `""` or no key), and in whether an id is a string or a number.

use serde_json::Value;

/// The longest id, name or address that is kept. A longer one counts as absent.
const MAX_TEXT_BYTES: usize = 2048;

/// A string or a number as text, or `None` if the value is absent or blank.
pub fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    (1..=MAX_TEXT_BYTES).contains(&text.len()).then_some(text)
}

/// The texts in a list. A single text counts as a list of one.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        single => text(single).into_iter().collect(),
    }
}

/// The name in a launch or in a row of the member list. It is empty if the platform hides names.
pub fn name_of(person: &Value) -> String {
    text(&person["name"]).unwrap_or_else(|| {
        let parts = [&person["given_name"], &person["family_name"]];
        crate::text::joined(parts.into_iter().filter_map(text), " ")
    })
}

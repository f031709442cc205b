//! Reads a package's YAML files, and makes errors that point to a line in them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::spelling;

use crate::config::MAX_SETTINGS_BYTES;
use crate::model::{Level, Notice, ShownPath};
use crate::problems::files::Files;
use crate::problems::programs::{Constants, with_constants};
use crate::text;
use crate::workspace::teacher_file::Unread;

/// A parsed YAML file. Its text is kept so that a later error can give the line of a key.
pub struct Yaml<T> {
    pub value: T,
    path: ShownPath,
    text: String,
}

impl<T: DeserializeOwned + Default> Yaml<T> {
    /// Reads and parses a file, after substituting any constants. A file that is absent or empty
    /// gives the defaults.
    pub fn read(
        files: &mut Files,
        path: &str,
        constants: Option<&Constants>,
    ) -> Result<Self, Unread> {
        let bytes = files
            .get(path)
            .map(|entry| files.read(entry, MAX_SETTINGS_BYTES))
            .transpose()?
            .unwrap_or_default();
        let text = text::decode(&with_constants(bytes, constants), files.config.region).document();
        Ok(Self::parse(files.shown(path), text)?)
    }

    pub fn parse(path: ShownPath, text: String) -> Result<Self, Notice> {
        match serde_saphyr::from_str::<Option<T>>(&text) {
            Ok(value) => Ok(Self {
                value: value.unwrap_or_default(),
                path,
                text,
            }),
            Err(error) => Err(syntax_error(path, &error)),
        }
    }

    /// Reads the file again, so that every scalar in it is a string, spelled as it was typed. `T`
    /// must have no field that wants a number or a boolean.
    pub fn with_spellings(self) -> Result<Self, Notice> {
        let value = serde_json::from_value::<Option<T>>(self.spellings()?)
            .map_err(|error| self.error("", error.to_string()))?;
        Ok(Self {
            value: value.unwrap_or_default(),
            ..self
        })
    }
}

fn syntax_error(path: ShownPath, error: &serde_saphyr::Error) -> Notice {
    let message = format!(
        "{}. Correct this setting, or remove it if it does not affect judging",
        text::clip(&error.without_snippet().to_string(), 500)
    );
    Notice::error(path, message).at_line(error.location().map(|place| place.line() as usize))
}

impl<T> Yaml<T> {
    /// Returns the whole file as a tree in which every scalar is a string, spelled as it was typed.
    pub fn spellings(&self) -> Result<Value, Notice> {
        spelling::parse(&self.text).map_err(|error| syntax_error(self.path.clone(), &error))
    }

    /// Like [`Self::error`], for something that does not stop the problem from being graded.
    pub fn warning(&self, key: &str, message: &str) -> Notice {
        Notice {
            level: Level::Warning,
            ..self.error(key, message)
        }
    }

    /// Makes an error that points to the first line containing `key:`. An empty `key` points to the
    /// first line with any key.
    pub fn error(&self, key: &str, message: impl AsRef<str>) -> Notice {
        let line = self.text.lines().position(|line| {
            line.split('#')
                .next()
                .is_some_and(|line| line.contains(&format!("{key}:")))
        });
        Notice::error(self.path.clone(), message.as_ref()).at_line(line.map(|at| at + 1))
    }
}

/// Converts a value to a list of words. A string is split at whitespace, and a list gives one word
/// for each item.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => text.split_whitespace().map(str::to_owned).collect(),
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => vec![scalar(other)],
    }
}

/// Converts a value to text, with no quotes around a string.
pub fn scalar(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

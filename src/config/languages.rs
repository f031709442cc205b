//! The programming languages: the built-in ones from `languages.toml`, changed or added to by
//! `[languages.NAME]` in `config.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::parse::Document;
use super::values::{Number, WholeNumber};
use crate::model::{Language, Notice};
use crate::names;

/// Every configured language. If two claim the same extension, the later one gets it.
#[derive(Clone, Debug, PartialEq)]
pub struct Languages(Vec<Arc<Language>>);

const BUILT_IN: &str = include_str!("languages.toml");

/// One `[languages.NAME]` table. A key that is left out keeps its built-in value.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [languages.NAME] table")]
pub(super) struct RawLanguage {
    extensions: Option<Vec<String>>,
    source: Option<String>,
    compile: Option<Command>,
    run: Option<Command>,
    extra_memory_mib: Option<WholeNumber<0, 65_536>>,
    extra_seconds: Option<Number<600>>,
    mounts: Option<Vec<PathBuf>>,
    slow: Option<bool>,
}

/// A command, written as a list of words or as one line that is split at whitespace.
#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a command, such as [\"python3\", \"{source}\"]"
)]
enum Command {
    Words(Vec<String>),
    Line(String),
}

impl Languages {
    /// Applies the teacher's tables, `own`, to the built-in languages, and checks each result.
    pub(super) fn new(
        own: &BTreeMap<Spanned<String>, RawLanguage>,
        document: &Document,
    ) -> Result<Self, Notice> {
        let mut table = Self::parse(BUILT_IN);
        for (name, raw) in own {
            if let Some(fault) = table.add_or_override(name.get_ref(), raw.clone()).fault() {
                return Err(document.error_at(
                    name.span(),
                    format!("[languages.{}] {fault}", name.get_ref()),
                ));
            }
        }
        Ok(table)
    }

    /// Applies the teacher's tables to `defaults`, which is written like `languages.toml`. The
    /// results are not checked.
    pub(super) fn with_defaults(
        defaults: &str,
        own: &BTreeMap<Spanned<String>, RawLanguage>,
    ) -> Self {
        let mut table = Self::parse(defaults);
        own.iter()
            .for_each(|(name, raw)| _ = table.add_or_override(name.get_ref(), raw.clone()));
        table
    }

    fn parse(built_in: &str) -> Self {
        let built_in: BTreeMap<String, RawLanguage> =
            toml::from_str(built_in).expect("the built-in table is valid");
        let mut table = Self(Vec::new());
        built_in
            .into_iter()
            .for_each(|(name, raw)| _ = table.add_or_override(&name, raw));
        table
    }

    /// Finds the language of a file by its extension.
    pub fn of_file(&self, name: &str) -> Option<&Arc<Language>> {
        names::language_of(name, &self.0)
    }

    /// Lists the languages that a student can use. A language with no extensions is switched off,
    /// and is left out.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0
            .iter()
            .filter(|language| !language.extensions.is_empty())
    }

    /// Adds the language `name`, or overrides the keys that `raw` sets. The language moves to the
    /// end of the list, so it wins any extension that another language also claims.
    fn add_or_override(&mut self, name: &str, raw: RawLanguage) -> &Language {
        let old = self
            .0
            .extract_if(.., |language| language.name == name)
            .next()
            .map(Arc::unwrap_or_clone)
            .unwrap_or_default();
        let tidy = |extension: &String| extension.trim_start_matches('.').to_ascii_lowercase();
        let extensions = raw
            .extensions
            .map_or(old.extensions, |listed| listed.iter().map(tidy).collect());
        let source = raw
            .source
            .or((!old.source.is_empty()).then_some(old.source));
        self.0.push(Arc::new(Language {
            name: name.to_owned(),
            source: source
                .or(extensions.first().map(|first| format!("main.{first}")))
                .unwrap_or_default(),
            extensions,
            compile: raw.compile.map_or(old.compile, Command::words),
            run: raw.run.map_or(old.run, Command::words),
            extra_memory_mib: raw
                .extra_memory_mib
                .map_or(old.extra_memory_mib, WholeNumber::get),
            extra_ms: raw.extra_seconds.map_or(old.extra_ms, Number::thousandths),
            is_slow: raw.slow.unwrap_or(old.is_slow),
            mounts: raw.mounts.unwrap_or(old.mounts),
        }));
        &self.0[self.0.len() - 1]
    }
}

impl Language {
    /// Says what the language lacks to be usable, in words that follow `[languages.NAME]` in an
    /// error.
    fn fault(&self) -> Option<&'static str> {
        if self.source.is_empty() {
            Some("needs `extensions`, such as [\"rb\"]")
        } else if self.run.is_empty() {
            Some("needs `run`, such as [\"ruby\", \"{source}\"]")
        } else if !names::is_usable_id(&self.source) {
            Some("needs a plain file name in `source`, such as \"main.rb\"")
        } else if self
            .mounts
            .iter()
            .any(|mount| !mount.is_absolute() || mount.parent().is_none())
        {
            Some("needs absolute folders in `mounts`, such as [\"/opt/ruby\"]")
        } else {
            None
        }
    }
}

impl Command {
    fn words(self) -> Vec<String> {
        match self {
            Self::Words(words) => words,
            Self::Line(line) => line.split_whitespace().map(str::to_owned).collect(),
        }
    }
}

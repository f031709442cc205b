//! How the programs of one language are built and run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Its serialized form is part of the key that runs are stored under.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Language {
    pub name: String,
    #[serde(skip)]
    pub extensions: Vec<String>,
    /// The name that a program of one file is given.
    pub source: String,
    /// Empty if there is nothing to compile.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    pub extra_memory_mib: u64,
    pub extra_ms: u64,
    /// Folders outside `/usr` that it needs to see.
    pub mounts: Vec<PathBuf>,
    /// Whether it gets more time where the teacher has set no limit.
    #[serde(skip)]
    pub is_slow: bool,
}

impl Language {
    /// Whether its compiler is one that takes `-fsanitize`.
    pub fn has_sanitizers(&self) -> bool {
        let compiler = self
            .tools()
            .next()
            .filter(|_| !self.compile.is_empty())
            .and_then(|tool| tool.rsplit('/').next());
        compiler.is_some_and(|name| {
            ["gcc", "g++", "clang", "clang++"].contains(&name.split('-').next().unwrap_or(name))
        })
    }

    /// The programs that it needs to find installed.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let tools = [&self.compile, &self.run].map(|command| {
            command
                .iter()
                .find(|word| *word != "env" && !word.contains('='))
        });
        tools
            .into_iter()
            .flatten()
            .map(String::as_str)
            .filter(|tool| !tool.starts_with("./"))
    }
}

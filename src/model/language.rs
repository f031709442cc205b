//! How the programs of one programming language are built and run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The settings of one programming language.
///
/// The serialized form is part of the key that runs are stored under. So a change to any field that
/// is not skipped makes the language's programs run again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Language {
    pub name: String,
    #[serde(skip)]
    pub extensions: Vec<String>,
    /// The file name that a program of one file is given in the sandbox.
    pub source: String,
    /// The compile command. Empty if there is nothing to compile.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    /// Added to the problem's memory limit.
    pub extra_memory_mib: u64,
    /// Added to the problem's time limit.
    pub extra_ms: u64,
    /// Folders outside `/usr` that the compiler or the runtime needs in the sandbox.
    pub mounts: Vec<PathBuf>,
    /// Whether the language gets more time on a problem for which the teacher has set no time
    /// limit.
    #[serde(skip)]
    pub is_slow: bool,
}

impl Language {
    /// Whether the compiler is GCC or Clang, which accept `-fsanitize`.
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

    /// The executables that must be installed, such as `g++` or `python3`. In `env A=1 java`, the
    /// executable is `java`. A path that starts with `./` is the built program, and is left out.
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

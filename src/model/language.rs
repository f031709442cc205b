//! How the programs of one language are built and run.

use std::path::PathBuf;

use serde::Serialize;

/// Its serialized form is part of the key that runs are stored under.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Language {
    pub name: String,
    #[serde(skip)]
    pub extensions: Vec<String>,
    /// The name that the student's file is given.
    pub source: String,
    /// Empty if there is nothing to compile.
    pub compile: Vec<String>,
    pub run: Vec<String>,
    pub extra_memory_mib: u64,
    pub extra_ms: u64,
    /// Folders outside `/usr` that it needs to see.
    pub mounts: Vec<PathBuf>,
}

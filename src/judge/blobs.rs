//! Finds the bytes that a digest names: a case's files, an attempt, or what a run printed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::check::AnswerKey;
use crate::model::{Blob, Digest};
use crate::problems::Library;
use crate::store::Store;
use crate::workspace::lock;

/// The outputs that are too large for the store. Each waits in a temporary file until it has been
/// checked.
pub type Spool = HashMap<Digest, Arc<TempPath>>;

/// The places where a blob's bytes may be.
#[derive(Clone)]
pub struct Blobs {
    /// The problems' files, which are in memory.
    pub library: Arc<Library>,
    pub store: Arc<Store>,
    pub spool: Arc<Spool>,
    /// One student's personal cases, which are not kept in memory between passes.
    pub personal: Arc<Mutex<Library>>,
}

impl Blobs {
    pub fn new(library: &Arc<Library>, store: &Arc<Store>) -> Self {
        Self {
            library: library.clone(),
            store: store.clone(),
            spool: Arc::default(),
            personal: Arc::default(),
        }
    }

    /// Returns the answer key with this digest. It panics if there is none, since the grader names
    /// only the keys of the cases that it was given.
    pub fn key(&self, digest: Digest) -> Arc<AnswerKey> {
        self.library
            .keys
            .get(&digest)
            .cloned()
            .unwrap_or_else(|| lock(&self.personal).keys[&digest].clone())
    }

    fn in_memory(&self, digest: Digest) -> Option<Arc<[u8]>> {
        self.library
            .blobs
            .get(&digest)
            .cloned()
            .or_else(|| lock(&self.personal).blobs.get(&digest).cloned())
    }

    pub fn has(&self, Blob { digest, .. }: Blob) -> Result<bool> {
        Ok(self.in_memory(digest).is_some()
            || self.spool.contains_key(&digest)
            || self.store.has_bytes(digest)?)
    }

    pub fn read(&self, Blob { digest, .. }: Blob) -> Result<Arc<[u8]>> {
        match (self.in_memory(digest), self.spool.get(&digest)) {
            (Some(bytes), _) => Ok(bytes),
            (_, Some(file)) => Ok(std::fs::read(&**file)
                .context("cannot read a program's output back")?
                .into()),
            _ => Ok(self.store.bytes(digest)?.into()),
        }
    }
}

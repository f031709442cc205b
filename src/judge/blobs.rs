//! Finds the bytes that a digest names: a case's files, an attempt, or what a run printed.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempPath;

use crate::model::{Blob, Digest};
use crate::problems::Library;
use crate::store::Store;

/// Outputs too large to keep, which wait on disk until they have been checked.
pub type Spool = HashMap<Digest, Arc<TempPath>>;

#[derive(Clone)]
pub struct Blobs {
    pub library: Arc<Library>,
    pub store: Arc<Store>,
    pub spool: Arc<Spool>,
}

impl Blobs {
    pub fn has(&self, Blob { digest, .. }: Blob) -> Result<bool> {
        Ok(self.library.blobs.contains_key(&digest)
            || self.spool.contains_key(&digest)
            || self.store.has_bytes(digest)?)
    }

    pub fn read(&self, Blob { digest, .. }: Blob) -> Result<Arc<[u8]>> {
        match (self.library.blobs.get(&digest), self.spool.get(&digest)) {
            (Some(bytes), _) => Ok(bytes.clone()),
            (_, Some(file)) => {
                Ok(std::fs::read(&**file).context("cannot read a program's output back")?.into())
            }
            _ => Ok(self.store.bytes(digest)?.into()),
        }
    }
}

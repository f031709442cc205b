//! A worker's cache of the files that it has fetched from the queue. All of a class's programs read
//! the same cases, so keeping the files saves most downloads.

use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::connection::Connection;
use crate::model::{Blob, Digest};
use crate::workspace::make_private_folder;

const MAX_KEPT_BYTES: u64 = 2 << 30;
/// Each file counts as at least this large, which also bounds the number of files.
const LEAST_BYTES_ON_DISK: u64 = 16 << 10;

/// Files on the worker's disk, by digest. Each stays on disk while the map is held, even if the
/// cache has dropped it.
pub type LocalFiles = HashMap<Digest, Arc<TempPath>>;

pub struct FileCache {
    folder: PathBuf,
    kept: LocalFiles,
    oldest_first: VecDeque<Blob>,
    bytes: u64,
}

impl FileCache {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            kept: LocalFiles::new(),
            oldest_first: VecDeque::new(),
            bytes: 0,
        }
    }

    /// Returns the `wanted` files, and downloads those that are not in the cache. Returns `None` if
    /// one of them cannot be downloaded.
    pub async fn fetch(
        &mut self,
        wanted: Vec<Blob>,
        connection: &Connection,
    ) -> Result<Option<LocalFiles>> {
        // Check that each cached file still exists, because the system may clean temporary folders.
        let lacking = wanted.iter().filter(|blob| {
            self.kept
                .get(&blob.digest)
                .is_none_or(|file| !file.exists())
        });
        let lacking: Vec<_> = lacking.copied().collect();
        if !lacking.is_empty() {
            let Ok(bucket) = connection.bucket().await else {
                return Ok(None);
            };
            for blob in lacking {
                let Ok(bytes) = bucket.get(blob).await else {
                    return Ok(None);
                };
                self.keep(blob, &bytes).with_context(|| {
                    format!("a worker cannot write in {}", self.folder.display())
                })?;
            }
        }
        let local_files = wanted
            .iter()
            .map(|blob| (blob.digest, self.kept[&blob.digest].clone()))
            .collect();
        while let Some(oldest) = self
            .oldest_first
            .pop_front_if(|_| self.bytes > MAX_KEPT_BYTES)
        {
            self.kept.remove(&oldest.digest);
            self.bytes -= oldest.size.max(LEAST_BYTES_ON_DISK);
        }
        Ok(Some(local_files))
    }

    fn keep(&mut self, blob: Blob, bytes: &[u8]) -> std::io::Result<()> {
        let mut file =
            make_private_folder(&self.folder).and_then(|()| NamedTempFile::new_in(&self.folder))?;
        file.write_all(bytes)?;
        let path = file.into_temp_path().into();
        // A file that was cleaned away and fetched again has been counted already.
        if self.kept.insert(blob.digest, path).is_none() {
            self.oldest_first.push_back(blob);
            self.bytes += blob.size.max(LEAST_BYTES_ON_DISK);
        }
        Ok(())
    }
}

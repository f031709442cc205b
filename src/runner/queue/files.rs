//! The files that a worker has fetched. A class's programs all read the same cases, so they are kept.

use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::link::Link;
use crate::model::{Blob, Digest};
use crate::workspace::make_private_folder;

const MAX_KEPT_BYTES: u64 = 2 << 30;
const LEAST_BYTES_ON_DISK: u64 = 16 << 10;

/// They stay on disk while this is held.
pub type AtHand = HashMap<Digest, Arc<TempPath>>;

pub struct Files {
    folder: PathBuf,
    kept: AtHand,
    oldest_first: VecDeque<Blob>,
    bytes: u64,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            kept: AtHand::new(),
            oldest_first: VecDeque::new(),
            bytes: 0,
        }
    }

    /// `None` if the queue cannot give one of them.
    pub async fn fetch(&mut self, wanted: Vec<Blob>, link: &Link) -> Result<Option<AtHand>> {
        // A cleaner of temporary folders may have been at them.
        let lacking = wanted.iter().filter(|blob| {
            self.kept
                .get(&blob.digest)
                .is_none_or(|file| !file.exists())
        });
        let lacking: Vec<_> = lacking.copied().collect();
        if !lacking.is_empty() {
            let Ok(bucket) = link.bucket().await else {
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
        let at_hand = wanted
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
        Ok(Some(at_hand))
    }

    fn keep(&mut self, blob: Blob, bytes: &[u8]) -> std::io::Result<()> {
        let mut file =
            make_private_folder(&self.folder).and_then(|()| NamedTempFile::new_in(&self.folder))?;
        file.write_all(bytes)?;
        self.kept.insert(blob.digest, file.into_temp_path().into());
        self.oldest_first.push_back(blob);
        self.bytes += blob.size.max(LEAST_BYTES_ON_DISK);
        Ok(())
    }
}

//! The files of one problem's folder other than its cases, each read again only once it has changed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::config::{Config, MAX_SETTINGS_BYTES};
use crate::model::{Blob, Digest, ShownPath};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Entry, Kind, ReadRules, Stamp, Wait};

/// Each with its stamp, if that can be relied on.
pub type FileCache = HashMap<PathBuf, (Option<Stamp>, Arc<[u8]>)>;

pub struct Files<'a> {
    pub folder: &'a Path,
    pub config: &'a Config,
    rules: &'a ReadRules,
    entries: BTreeMap<&'a str, &'a Entry>,
    before: FileCache,
    pub cache: FileCache,
    /// What runs may ask for.
    pub blobs: HashMap<Digest, Arc<[u8]>>,
    /// Set if a file was being written, and its last version stood in for it.
    pub wait: Option<Wait>,
}

impl<'a> Files<'a> {
    pub fn new(
        folder: &'a Path,
        entries: &'a [Entry],
        config: &'a Config,
        rules: &'a ReadRules,
        before: FileCache,
    ) -> Self {
        let entries = entries
            .iter()
            .map(|entry| (entry.path.as_str(), entry))
            .collect();
        Self {
            folder,
            config,
            rules,
            entries,
            before,
            cache: FileCache::new(),
            blobs: HashMap::new(),
            wait: None,
        }
    }

    pub fn get(&self, path: &str) -> Option<&'a Entry> {
        self.entries.get(path).copied()
    }

    /// All that is not a folder, at any depth. An empty name is the problem's own folder.
    pub fn below(&self, folder: &str) -> Vec<&'a Entry> {
        self.within(folder)
            .filter(|entry| entry.kind != Kind::Folder)
            .collect()
    }

    /// The files and folders directly in it.
    pub fn children(&self, folder: &str) -> Vec<&'a Entry> {
        self.within(folder)
            .filter(|entry| entry.path.len() == folder.len() + 1 + entry.name().len())
            .collect()
    }

    pub fn read(&mut self, entry: &Entry, limit: u64) -> Result<Arc<[u8]>, Unread> {
        let known = self
            .cache
            .get(&entry.raw)
            .or(self.before.get(&entry.raw))
            .cloned();
        let read = match known {
            Some((stamp, bytes)) if stamp == Some(entry.stamp) => (stamp, bytes),
            _ => match (
                teacher_file::read(
                    &self.folder.join(&entry.raw),
                    limit,
                    &self.config.paths,
                    self.rules,
                ),
                known,
            ) {
                (Ok(bytes), _) => (
                    entry
                        .stamp
                        .is_reliable_at(Timestamp::now())
                        .then_some(entry.stamp),
                    bytes.into(),
                ),
                (Err(Unread::Later(wait)), Some((_, bytes))) => {
                    self.wait = Some(wait);
                    (None, bytes)
                }
                (Err(unread), _) => return Err(unread),
            },
        };
        self.cache.insert(entry.raw.clone(), read.clone());
        Ok(read.1)
    }

    /// For a small file that a scan may leave out, as its name starts with a dot.
    pub fn read_hidden(&self, name: &str) -> Option<Vec<u8>> {
        teacher_file::read(
            &self.folder.join(name),
            MAX_SETTINGS_BYTES,
            &self.config.paths,
            &ReadRules::default(),
        )
        .ok()
    }

    /// Makes the bytes available to runs.
    pub fn keep(&mut self, bytes: Arc<[u8]>) -> Blob {
        let blob = Blob::of(&bytes);
        self.blobs.insert(blob.digest, bytes);
        blob
    }

    pub fn shown(&self, path: &str) -> ShownPath {
        self.config.paths.shown(self.folder).join(path)
    }

    fn within(&self, folder: &str) -> impl Iterator<Item = &'a Entry> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let from = self.entries.range::<str, _>((
            std::ops::Bound::Included(&*prefix),
            std::ops::Bound::Unbounded,
        ));
        from.take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(_, entry)| *entry)
    }
}

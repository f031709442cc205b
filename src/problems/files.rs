//! Reads the files of one problem other than its cases. A file is read again only when it has
//! changed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::config::{Config, MAX_SETTINGS_BYTES};
use crate::model::{Blob, Digest, Notice, ShownPath};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Entry, Kind, ReadRules, Stamp, Wait};

/// The bytes of each file that was read, by path. The stamp is `None` if it cannot be trusted to
/// show a change, and the file is then read again.
pub type FileCache = HashMap<PathBuf, (Option<Stamp>, Arc<[u8]>)>;

/// The listing of one problem's folder, with cached access to its files. Paths are relative to that
/// folder.
pub struct Files<'a> {
    pub folder: &'a Path,
    pub config: &'a Config,
    rules: &'a ReadRules,
    entries: BTreeMap<&'a str, &'a Entry>,
    /// The files that the previous scan read.
    before: FileCache,
    /// The files that this scan has read, to be passed on to the next scan.
    pub cache: FileCache,
    /// The contents that runs may ask for, by digest.
    pub blobs: HashMap<Digest, Arc<[u8]>>,
    /// Set if a file was being written, and its last version stood in for it.
    pub wait: Option<Wait>,
    /// Warnings about the problem's files, which do not stop it from being graded.
    pub warnings: Vec<Notice>,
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
            warnings: Vec::new(),
        }
    }

    pub fn get(&self, path: &str) -> Option<&'a Entry> {
        self.entries.get(path).copied()
    }

    /// Leaves each entry whose path `is_ignored` out of the listing, and returns those entries.
    pub fn forget(&mut self, is_ignored: impl Fn(&str) -> bool) -> Vec<&'a Entry> {
        let all = std::mem::take(&mut self.entries).into_iter();
        let (ignored, kept) = all.partition(|(path, _)| is_ignored(path));
        self.entries = kept;
        ignored.into_values().collect()
    }

    pub fn warn(&mut self, path: &str, message: &str) {
        self.warnings
            .push(Notice::warning(self.shown(path), message));
    }

    /// Lists the files in `folder`, at any depth. An empty name means the problem's own folder.
    pub fn below(&self, folder: &str) -> Vec<&'a Entry> {
        self.within(folder)
            .filter(|entry| entry.kind != Kind::Folder)
            .collect()
    }

    /// Lists the files and folders directly in `folder`.
    pub fn children(&self, folder: &str) -> Vec<&'a Entry> {
        self.within(folder)
            .filter(|entry| entry.path.len() == folder.len() + 1 + entry.name().len())
            .collect()
    }

    /// Returns a file's bytes, from the cache if its stamp is unchanged. While the file is being
    /// written, returns its cached version, if there is one, and sets `self.wait`.
    pub fn read(&mut self, entry: &Entry, limit: u64) -> Result<Arc<[u8]>, Unread> {
        let known = self
            .cache
            .get(&entry.raw)
            .or(self.before.get(&entry.raw))
            .cloned();
        let read = match known {
            Some((stamp, bytes)) if stamp == Some(entry.stamp) => (stamp, bytes),
            _ => {
                let path = self.folder.join(&entry.raw);
                let fresh = teacher_file::read(&path, limit, &self.config.paths, self.rules);
                match (fresh, known) {
                    (Ok(bytes), _) => {
                        let is_reliable = entry.stamp.is_reliable_at(Timestamp::now());
                        (is_reliable.then_some(entry.stamp), bytes.into())
                    }
                    (Err(Unread::Later(wait)), Some((_, bytes))) => {
                        self.wait = Some(wait);
                        (None, bytes)
                    }
                    (Err(unread), _) => return Err(unread),
                }
            }
        };
        self.cache.insert(entry.raw.clone(), read.clone());
        Ok(read.1)
    }

    /// Reads a small file without using the listing or the cache. This reaches files such as
    /// `.timelimit`, which the listing leaves out because their names start with a dot.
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

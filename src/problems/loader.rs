//! Builds the catalog, reading and solving only the cases whose files have changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rayon::prelude::*;

use super::case::{CaseReader, Loaded};
use super::layout::{CaseFiles, Layout};
use super::{Catalog, KnownCase, ProblemFolder};
use crate::config::{Accepts, Config, Feedback, MAX_SETTINGS_BYTES, ProblemSettings};
use crate::grading::{Case, Checker, Problem, ProgramRules, Task};
use crate::model::{CaseId, Notice, ProblemId, ShownPath};
use crate::names::CaseIndex;
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Bounds, Entry, Identity, Kind, Pace, ReadRules, Wait, quick_hash, scan};

const PROBLEMS: Bounds = Bounds { depth: 1, entries: 10_000, follow_links: true };
const ONE_PROBLEM: Bounds = Bounds { depth: 7, entries: 50_000, follow_links: true };

/// Of each level, for one problem. The rest are counted.
const MAX_NOTICES: usize = 20;

#[derive(Default)]
pub struct Loader {
    problems: HashMap<ProblemId, Memory>,
}

/// What was last read of a problem. It also stands in for a file that is being written.
#[derive(Default)]
struct Memory {
    settings: Option<Vec<u8>>,
    cases: HashMap<CaseId, Remembered>,
}

#[derive(Clone, Default)]
struct Remembered {
    /// A quick hash of the files' stamps and the settings, if those can be relied on.
    source: Option<u64>,
    loaded: Option<Loaded>,
}

struct Load<'a> {
    config: &'a Config,
    rules: &'a ReadRules,
    catalog: Catalog,
}

impl Loader {
    /// The cases have no revisions yet; see [`Catalog::add_revisions`].
    pub fn load(&mut self, config: &Config, rules: &ReadRules) -> Catalog {
        let mut load = Load { config, rules, catalog: Catalog::default() };
        let mut before = std::mem::take(&mut self.problems);
        let folders = load.problem_folders();
        sum_up(&mut load.catalog.notices, 0, &config.paths.shown(&config.paths.problems));
        for (id, folder) in folders {
            let mut memory = before.remove(&id).unwrap_or_default();
            let first_notice = load.catalog.notices.len();
            let shown = config.paths.shown(&folder);
            load.problem(&id, folder, &mut memory);
            sum_up(&mut load.catalog.notices, first_notice, &shown);
            load.catalog.notices[first_notice..]
                .iter_mut()
                .for_each(|notice| notice.problem = Some(id.clone()));
            self.problems.insert(id, memory);
        }
        load.catalog
    }
}

impl Load<'_> {
    fn problem_folders(&mut self) -> Vec<(ProblemId, PathBuf)> {
        let root = &self.config.paths.problems;
        let shown = self.config.paths.shown(root);
        let mut entries = self.list(root, PROBLEMS);
        entries.sort_by_cached_key(|entry| (ProblemId::new(&entry.path), entry.raw.clone()));
        let mut folders: Vec<(ProblemId, PathBuf)> = Vec::new();
        for entry in entries {
            let message = match folders.last() {
                _ if entry.kind != Kind::Folder => format!(
                    "this is in no problem's folder; a case belongs at {shown}/<problem>/{}",
                    entry.path
                ),
                Some((last, _)) if last.as_str() == entry.path => {
                    "two folders have this name, spelled differently on disk; merge them".into()
                }
                _ => {
                    folders.push((ProblemId::new(&entry.path), root.join(entry.raw)));
                    continue;
                }
            };
            self.catalog.notices.push(Notice::warning(shown.join(&entry.path), message));
        }
        folders
    }

    fn problem(&mut self, id: &ProblemId, folder: PathBuf, memory: &mut Memory) {
        let shown = self.config.paths.shown(&folder);
        let (identity, entries) = (Identity::of(&folder), self.list(&folder, ONE_PROBLEM));
        let mut layout = Layout::of(&entries, &shown);
        self.catalog.notices.append(&mut layout.notices);
        let settings_path = shown.join(layout.settings.map_or("problem.toml", |file| &file.path));
        let settings =
            self.settings(id, layout.settings.map(|file| folder.join(&file.raw)), &settings_path, memory);

        let config = self.config;
        let loaded = match &settings {
            Ok(settings) => {
                let reader = CaseReader { problem: id, folder: &folder, settings, config, rules: self.rules };
                self.read_cases(&reader, &layout.cases, memory)
            }
            Err(_) => vec![Some(Loaded::default()); layout.cases.len()],
        };
        let is_sound = settings.is_ok();
        let settings = settings.unwrap_or_else(|salvaged| *salvaged);
        let subfolders: Vec<_> = entries.iter().filter(|entry| entry.kind == Kind::Folder).collect();
        let (mut cases, mut known) = (Vec::new(), Vec::new());
        for (files, loaded) in layout.cases.iter().zip(loaded) {
            let Some(Loaded { input, key, notices, guesses }) = loaded else { continue };
            self.catalog.notices.extend(notices);
            self.catalog.guesses.extend(guesses);
            if files.is_guess && is_sound && key.is_none() {
                continue;
            }
            known.push(KnownCase {
                id: files.id.clone(),
                input_path: shown.join(&files.input.path),
                answer_file: files.answer.map(|file| folder.join(&file.raw)),
                input,
                changed: files.input.stamp.changed(),
                folders_changed: folders_above(files.input, &subfolders),
            });
            let is_secret = files.id.is_in_secret_folder() || settings.feedback == Feedback::Verdict;
            cases.extend(key.map(|key| Case { id: files.id.clone(), key, is_secret, revisions: Vec::new() }));
        }
        if settings.deadline.is_some() && !cases.is_empty() && cases.iter().all(|case| !case.is_secret) {
            let message = "this problem has a deadline and no secret case, so a wrong try shows a student every answer. Move \
                           cases into secret/, or set feedback = \"verdict\"";
            self.catalog.notices.push(Notice::warning(settings_path.clone(), message));
        }
        self.catalog.guesses.extend(settings.guess.clone().map(|guess| (settings_path.clone(), guess)));
        for Case { key, .. } in &cases {
            self.catalog.keys.insert(key.digest, key.clone());
            self.catalog.blobs.extend([
                (key.input_blob.digest, key.input.clone()),
                (key.answer_blob.digest, key.answer.clone()),
            ]);
        }

        let keys: Vec<_> = cases.iter().map(|case| (&case.id, case.key.digest)).collect();
        let ids: Vec<_> = known.iter().map(|case| &case.id).collect();
        self.catalog.change_hash = quick_hash((self.catalog.change_hash, id, &memory.settings, keys, &ids));
        let task = match settings.accepts {
            Accepts::Outputs => Task::Outputs(Checker::Comparison),
            Accepts::Programs => {
                let languages = config.languages.iter().cloned().collect();
                Task::Programs(
                    ProgramRules {
                        languages,
                        limits: settings.limits,
                        has_time_limit: settings.has_time_limit,
                        region: config.region,
                    },
                    Checker::Comparison,
                )
            }
        };
        self.catalog.folders.push(ProblemFolder {
            id: id.clone(),
            identity,
            path: folder,
            problem: Problem {
                id: id.clone(),
                task,
                cases,
                points: settings.points,
                max_file_bytes: config.max_file_bytes,
            },
            settings,
            settings_path,
            index: CaseIndex::new(ids),
            known,
            revisions: HashMap::new(),
            first_release_languages: config.first_release_languages.clone(),
        });
    }

    /// A case whose files are being written stays as it was. If it is new, it is `None` for now.
    fn read_cases(
        &mut self,
        reader: &CaseReader,
        cases: &[CaseFiles],
        memory: &mut Memory,
    ) -> Vec<Option<Loaded>> {
        let mut read: Vec<_> =
            cases.par_iter().map(|files| refresh(reader, files, memory.cases.get(&files.id))).collect();
        hold_back_moves(cases, &mut read, memory);
        memory.cases.clear();
        let loaded = cases.iter().zip(read).map(|(files, (remembered, wait))| {
            self.wait_for(&self.config.paths.shown(&reader.folder.join(&files.input.raw)), wait);
            let loaded = remembered.loaded.clone();
            memory.cases.insert(files.id.clone(), remembered);
            loaded
        });
        loaded.collect()
    }

    /// An `Err` sets the problem aside, and holds what could be salvaged.
    fn settings(
        &mut self,
        id: &ProblemId,
        file: Option<PathBuf>,
        shown: &ShownPath,
        memory: &mut Memory,
    ) -> Result<ProblemSettings, Box<ProblemSettings>> {
        match file.map_or(Ok(Vec::new()), |file| {
            teacher_file::read(&file, MAX_SETTINGS_BYTES, &self.config.paths, self.rules)
        }) {
            Ok(bytes) => memory.settings = Some(bytes),
            Err(Unread::Later(wait)) => self.wait_for(shown, Some(wait)),
            Err(Unread::Faulty(notice)) => {
                self.catalog.notices.push(notice);
                memory.settings = None;
            }
        }
        let salvage = |bytes| Box::new(ProblemSettings::salvage(id, shown.clone(), bytes));
        let bytes = memory.settings.as_deref().ok_or_else(|| salvage(b""))?;
        ProblemSettings::parse(id, shown.clone(), bytes, self.config.region).map_err(|notice| {
            self.catalog.notices.push(Notice {
                message: format!("{} (the problem is set aside)", notice.message).into(),
                ..notice
            });
            salvage(bytes)
        })
    }

    fn list(&mut self, folder: &Path, bounds: Bounds) -> Vec<Entry> {
        let (listing, paths) = (scan(folder, bounds, self.config.region), &self.config.paths);
        let faults = listing
            .faults
            .iter()
            .map(|(below, error)| teacher_file::unlisted(&folder.join(below), error, paths));
        self.catalog.notices.extend(faults);
        if listing.overflowed {
            let message = format!(
                "this holds more than {} entries, so some were not read; move the rest out",
                bounds.entries
            );
            self.catalog.notices.push(Notice::error(paths.shown(folder), message));
        }
        let too_deep = listing
            .entries
            .iter()
            .filter(|entry| entry.kind == Kind::Folder && entry.depth() == ONE_PROBLEM.depth);
        let message = "nothing nested this deep is read; move the cases up";
        self.catalog
            .notices
            .extend(too_deep.map(|entry| Notice::warning(paths.shown(&folder.join(&entry.raw)), message)));
        listing.entries
    }

    fn wait_for(&mut self, file: &ShownPath, wait: Option<Wait>) {
        self.catalog.wait = self.catalog.wait.into_iter().chain(wait).min();
        if wait.is_some() && self.rules.pace == Pace::OnePass {
            self.catalog.notices.push(Notice::warning(
                file.clone(),
                "this, or its answer, is still being written; it is read once it is closed",
            ));
        }
    }
}

/// Keeps the first few of the notices from `start` on, which are about `folder`.
fn sum_up(notices: &mut Vec<Notice>, start: usize, folder: &ShownPath) {
    let mut own = notices.split_off(start);
    own.sort();
    for alike in own.chunk_by(|a, b| a.level == b.level) {
        notices.extend(alike.iter().take(MAX_NOTICES).cloned());
        if let more @ 1.. = alike.len().saturating_sub(MAX_NOTICES) {
            let (level, noun) = (alike[0].level, format!("more {}", alike[0].level.name()));
            let message = format!(
                "{} about this folder not shown; mend the others to see them",
                crate::text::count(more, &noun)
            );
            notices.push(Notice { level, ..Notice::error(folder.clone(), message) });
        }
    }
}

fn refresh(
    reader: &CaseReader,
    files: &CaseFiles,
    before: Option<&Remembered>,
) -> (Remembered, Option<Wait>) {
    let parts = [Some(files.input), files.answer].map(|file| file.map(|file| (&file.raw, file.stamp)));
    let settings = (
        reader.settings.solver.map(|puzzle| puzzle.name()),
        reader.settings.comparison.identity(),
        reader.config.max_file_bytes,
        reader.config.region,
    );
    let now = Timestamp::now();
    let source = parts
        .iter()
        .flatten()
        .all(|(_, stamp)| stamp.is_reliable_at(now))
        .then(|| quick_hash((parts, settings, reader.folder)));
    let before = before.cloned().unwrap_or_default();
    let old_key = before.loaded.as_ref().and_then(|loaded| loaded.key.clone());
    // A case that was set aside is read again, as the fault may have been the system's.
    if source.is_some() && before.source == source && old_key.is_some() {
        return (before, None);
    }
    match reader.read(files) {
        Ok(mut loaded) => {
            // The old key has the wrong solvers' answers worked out already.
            if old_key.as_ref().map(|key| key.digest) == loaded.key.as_ref().map(|key| key.digest) {
                loaded.key = old_key;
            }
            (Remembered { source, loaded: Some(loaded) }, None)
        }
        Err(wait) => (Remembered { source: None, ..before }, Some(wait)),
    }
}

/// While cases are being renamed, one may be read with an input that another, not ready yet, still seems to have. It
/// then waits too, so that the whole move is seen at once.
fn hold_back_moves(cases: &[CaseFiles], read: &mut [(Remembered, Option<Wait>)], memory: &Memory) {
    let input = |remembered: &Remembered| remembered.loaded.as_ref()?.input;
    loop {
        let held: HashSet<_> =
            read.iter().filter(|(_, wait)| wait.is_some()).filter_map(|(old, _)| input(old)).collect();
        let mut has_changed = false;
        for (files, (now, wait)) in cases.iter().zip(read.iter_mut()).filter(|_| !held.is_empty()) {
            let before = memory.cases.get(&files.id).cloned().unwrap_or_default();
            if wait.is_none()
                && input(now) != input(&before)
                && input(now).is_some_and(|input| held.contains(&input))
            {
                (*now, *wait, has_changed) =
                    (Remembered { source: None, ..before }, Some(Wait::Unsettled), true);
            }
        }
        if !has_changed {
            return;
        }
    }
}

fn folders_above(input: &Entry, folders: &[&Entry]) -> Vec<(String, Timestamp)> {
    let above = folders.iter().filter(|folder| input.raw.starts_with(&folder.raw) && folder.path != "data");
    above
        .map(|folder| {
            (
                format!("{}/", folder.path.strip_prefix("data/").unwrap_or(&folder.path)),
                folder.stamp.changed(),
            )
        })
        .collect()
}

//! Builds the catalog from `problems/`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::case::{CaseReader, Loaded};
use super::case_cache::{Remembered, hold_back_moves, hold_back_unsteady, refresh};
use super::files::{FileCache, Files};
use super::layout::CaseFiles;
use super::plan::{Plan, Setup};
use super::{Catalog, KnownCase, ProblemFolder};
use crate::config::{Config, Feedback, MAX_SETTINGS_BYTES, ProblemSettings};
use crate::grading::{Case, Problem, Task};
use crate::model::{CaseId, Digest, Notice, ProblemId, ShownPath};
use crate::names::{CaseIndex, TeacherFile};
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
    files: FileCache,
    cases: HashMap<CaseId, Remembered>,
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
        let (config, shown) = (self.config, self.config.paths.shown(&folder));
        let (identity, entries) = (Identity::of(&folder), self.list(&folder, ONE_PROBLEM));
        let is_settings = |entry: &&Entry| {
            entry.kind != Kind::Folder && TeacherFile::of(&entry.path) == TeacherFile::Settings
        };
        let settings_file =
            entries.iter().filter(is_settings).min_by_key(|file| (file.path.len(), Reverse(&file.path)));
        let settings_path = shown.join(settings_file.map_or("problem.toml", |file| &file.path));
        let settings =
            self.settings(id, settings_file.map(|file| folder.join(&file.raw)), &settings_path, memory);
        let are_settings_sound = settings.is_ok();
        let settings = settings.unwrap_or_else(|salvaged| *salvaged);

        let is_open =
            memory.settings.is_some() && settings.opens.is_none_or(|opens| opens.at <= Timestamp::now());

        let mut files = Files::new(&folder, &entries, config, self.rules, std::mem::take(&mut memory.files));
        let Plan { mut definition, mut layout, scoring, setups, examples, handout, fault } =
            Plan::of(id, &settings, &settings_path, settings_file, &mut files);
        self.catalog.notices.append(&mut layout.notices);
        self.wait_for(&shown, files.wait);
        let (is_sound, is_waiting) =
            (are_settings_sound && fault.is_none(), matches!(fault, Some(Unread::Later(_))));
        match fault.filter(|_| are_settings_sound) {
            Some(Unread::Faulty(notice)) => self.catalog.notices.push(set_aside(notice)),
            Some(Unread::Later(wait)) => self.wait_for(&shown, Some(wait)),
            None => {}
        }
        let is_interactive = matches!(definition.task, Task::Interactive(..));
        let loaded = if is_sound {
            let may_lack_answer = is_interactive || definition.roles.solution.is_some();
            let reader = CaseReader {
                problem: id,
                folder: &folder,
                settings: &settings,
                config,
                rules: self.rules,
                may_lack_answer,
            };
            self.read_cases(&reader, &entries, &layout.cases, &setups, memory)
        } else {
            vec![Some(Loaded::default()); layout.cases.len()]
        };

        let subfolders: Vec<_> = entries.iter().filter(|entry| entry.kind == Kind::Folder).collect();
        let (mut cases, mut known, mut answer_names) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (case, loaded)) in layout.cases.iter().zip(loaded).enumerate() {
            let Some(Loaded { input, key, notices, guesses }) = loaded else { continue };
            self.catalog.notices.extend(notices);
            self.catalog.guesses.extend(guesses);
            if case.is_guess && is_sound && key.is_none() {
                continue;
            }
            known.push(KnownCase {
                id: case.id.clone(),
                input_path: shown.join(&case.input.path),
                answer_file: case.answer.map(|file| folder.join(&file.raw)),
                input,
                changed: case.input.stamp.changed(),
                folders_changed: folders_above(case.input, &subfolders),
            });
            answer_names.extend(case.answer.filter(|_| case.is_foreign).map(|file| (&file.path, &case.id)));
            if case.answer.is_none() && settings.solver.is_none() && !is_interactive {
                definition.roles.unanswered.insert(case.id.clone());
            }
            let is_secret = case.id.is_in_secret_folder() || settings.feedback == Feedback::Verdict;
            cases.extend(key.map(|key| Case {
                id: case.id.clone(),
                key,
                is_secret,
                setup: setups[at].1.clone(),
                revisions: Vec::new(),
            }));
        }
        if settings.deadline.is_some()
            && settings.personal.is_empty()
            && !cases.is_empty()
            && cases.iter().all(|case| !case.is_secret)
        {
            let message = "this problem has a deadline and no secret case, so a wrong try shows a student every answer. Move \
                           cases into secret/, or set feedback = \"verdict\"";
            self.catalog.notices.push(Notice::warning(settings_path.clone(), message));
        }
        self.catalog.guesses.extend(settings.guess.clone().map(|guess| (settings_path.clone(), guess)));
        let library = Arc::make_mut(&mut self.catalog.library);
        cases.iter().for_each(|case| library.add(&case.key));
        let mut read: Vec<_> =
            files.cache.iter().map(|(path, (_, bytes))| (path, Digest::of(bytes))).collect();
        read.sort_by_key(|(path, _)| *path);
        self.catalog.change_hash = quick_hash((
            self.catalog.change_hash,
            id,
            &memory.settings,
            is_open,
            read,
            definition.roles.rules.limits,
        ));
        library.blobs.extend(files.blobs);
        memory.files = files.cache;

        let mut index = CaseIndex::new(known.iter().map(|case| &case.id).chain(&settings.personal));
        definition
            .roles
            .unanswered
            .extend(settings.personal.iter().filter(|_| settings.solver.is_none()).cloned());
        answer_names.into_iter().for_each(|(path, case)| index.add_answer_file(path, case));
        let (task, points, max_file_bytes, region) =
            (definition.task, settings.points, config.max_file_bytes, config.region);
        self.catalog.folders.push(ProblemFolder {
            id: id.clone(),
            identity,
            path: folder.clone(),
            problem: Problem {
                id: id.clone(),
                task,
                cases,
                points,
                scoring,
                max_file_bytes,
                region,
                mistakes: Arc::default(),
                explaining: Default::default(),
            },
            roles: definition.roles,
            examples,
            handout,
            has_personal_cases: is_sound && !settings.personal.is_empty(),
            is_waiting,
            is_open,
            settings,
            settings_path,
            index,
            known,
            revisions: HashMap::new(),
            first_release_languages: config.first_release_languages.clone(),
        });
    }

    /// A case whose files are being written stays as it was. If it is new, it is `None` for now.
    fn read_cases(
        &mut self,
        reader: &CaseReader,
        listed: &[Entry],
        cases: &[CaseFiles],
        setups: &[Setup],
        memory: &mut Memory,
    ) -> Vec<Option<Loaded>> {
        let mut read: Vec<_> = cases
            .par_iter()
            .zip(setups)
            .map(|(files, (comparison, _))| refresh(reader, files, *comparison, memory.cases.get(&files.id)))
            .collect();
        let again = scan(reader.folder, ONE_PROBLEM, self.config.region).entries;
        hold_back_unsteady(cases, &mut read, &memory.cases, &again);
        // A file that is renamed as its folder is listed may be missed under both names.
        if again.len() > listed.len() {
            self.wait_for(&self.config.paths.shown(reader.folder), Some(Wait::Unsettled));
        }
        hold_back_moves(cases, &mut read, &memory.cases);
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
            self.catalog.notices.push(set_aside(notice));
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
                "a file for this is still being written; it is read once it is closed",
            ));
        }
    }
}

fn set_aside(notice: Notice) -> Notice {
    Notice { message: Box::new(format!("{} (the problem is set aside)", notice.message).into()), ..notice }
}

/// Keeps the first few of the notices from `start` on, which are about `folder`.
pub(super) fn sum_up(notices: &mut Vec<Notice>, start: usize, folder: &ShownPath) {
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

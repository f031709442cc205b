//! The first step of loading: reads each folder under `problems/`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;

use super::case::{CaseReader, LoadedCase};
use super::case_cache::{CachedCase, hold_back_changed_inputs, hold_back_moves, read_if_changed};
use super::definition::Definition;
use super::files::{FileCache, Files};
use super::layout::CaseFiles;
use super::package;
use super::plan::{Plan, Setup};
use super::sets::{Membership, NameHistory};
use super::steps::Condition;
use super::{KnownCase, ProblemSource, ReadCatalog, ReadProblem};
use crate::config::{Config, Feedback, MAX_SETTINGS_BYTES, ProblemSettings, Sharing};
use crate::grading::{Case, Problem, Task, TeacherPrograms};
use crate::model::{CaseId, Digest, Moment, Notice, ProblemId, ShownPath};
use crate::names::{CaseIndex, TeacherFile};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Bounds, Entry, Identity, Kind, Pace, ReadRules, Wait, quick_hash, scan};

/// The limits on listing `problems/` itself.
const ROOT_BOUNDS: Bounds = Bounds {
    depth: 1,
    entries: 10_000,
    follow_links: true,
};
/// The limits on listing one problem's folder.
const PROBLEM_BOUNDS: Bounds = Bounds {
    depth: 7,
    entries: 50_000,
    follow_links: true,
};

/// How many errors, and how many warnings, are shown for one problem. The rest are only counted.
const MAX_NOTICES: usize = 20;

/// Reads `problems/`, and remembers enough to skip the files that have not changed by the next
/// time.
#[derive(Default)]
pub struct Loader {
    problems: HashMap<ProblemId, ProblemCache>,
    scorings: Scorings,
}

/// Whether the problems' groups and scoring rules are read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Scorings {
    #[default]
    Read,
    Ignored,
}

/// What the last scan read of one problem. While a file is being written, its cached version is
/// used instead.
#[derive(Default)]
struct ProblemCache {
    /// The bytes of `problem.toml`, which are empty if there is no such file. `None` if the file
    /// could not be read.
    settings: Option<Vec<u8>>,
    files: FileCache,
    cases: HashMap<CaseId, CachedCase>,
}

/// The state of one call of [`Loader::load`].
struct LoadPass<'a> {
    config: &'a Config,
    rules: &'a ReadRules,
    scorings: Scorings,
    /// The one time that every opening is compared with, so that a set opens as one.
    now: Timestamp,
    catalog: ReadCatalog,
}

/// The cases of one problem.
struct Cases {
    valid: Vec<Case>,
    known: Vec<KnownCase>,
    index: CaseIndex,
    /// The cases whose answers the teacher's solution has to make.
    unanswered: HashSet<CaseId>,
}

impl ProblemCache {
    /// A hash of the settings, and of every file that was read other than the cases.
    fn hash(&self) -> u64 {
        let mut files: Vec<_> = self
            .files
            .iter()
            .map(|(path, (_, bytes))| (path, Digest::of(bytes)))
            .collect();
        files.sort_by_key(|(path, _)| *path);
        quick_hash((&self.settings, files))
    }
}

impl Loader {
    pub(super) fn ignoring_scorings() -> Self {
        Self {
            scorings: Scorings::Ignored,
            ..Self::default()
        }
    }

    /// Reads every problem. This cannot fail, because each fault becomes a notice in the catalog.
    pub fn load(&mut self, config: &Config, rules: &ReadRules, names: &NameHistory) -> ReadCatalog {
        let mut load = LoadPass {
            config,
            rules,
            scorings: self.scorings,
            now: Timestamp::now(),
            catalog: ReadCatalog::default(),
        };
        let mut before = std::mem::take(&mut self.problems);
        let folders = load.problem_folders();
        limit_notices(
            &mut load.catalog.notices,
            0,
            &config.paths.shown(&config.paths.problems),
        );
        let mut membership = Membership::new(&config.rules, &folders, names);
        for (id, folder) in folders {
            let mut cache = before.remove(&id).unwrap_or_default();
            let first_notice = load.catalog.notices.len();
            let shown = config.paths.shown(&folder);
            let problem = load.problem(&id, &folder, &mut cache, &mut membership);
            load.catalog.folders.push(problem);
            limit_notices(&mut load.catalog.notices, first_notice, &shown);
            load.catalog.notices[first_notice..]
                .iter_mut()
                .for_each(|notice| notice.problem = Some(id.clone()));
            self.problems.insert(id, cache);
        }
        let (sets, notices) = membership.finish();
        load.catalog.change_hash = quick_hash((load.catalog.change_hash, sets.is_faulty));
        load.catalog.sets = sets;
        load.catalog.notices.extend(notices);
        load.catalog
    }
}

impl LoadPass<'_> {
    /// Lists the problems' folders in order of name. Warns of stray files, and of two folders whose
    /// names differ only in their encoding on disk.
    fn problem_folders(&mut self) -> Vec<(ProblemId, PathBuf)> {
        let root = &self.config.paths.problems;
        let shown = self.config.paths.shown(root);
        let mut entries = self.list(root, ROOT_BOUNDS);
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
            self.catalog
                .notices
                .push(Notice::warning(shown.join(&entry.path), message));
        }
        folders
    }

    /// Reads one problem's settings, programs and cases.
    fn problem(
        &mut self,
        id: &ProblemId,
        folder: &Path,
        cache: &mut ProblemCache,
        membership: &mut Membership,
    ) -> ReadProblem {
        let config = self.config;
        let shown = config.paths.shown(folder);
        let identity = Identity::of(folder);
        let entries = self.list(folder, PROBLEM_BOUNDS);

        let settings_file = settings_file(&entries);
        let settings_path = shown.join(settings_file.map_or("problem.toml", |file| &file.path));
        let settings = self.settings(
            id,
            settings_file.map(|file| folder.join(&file.raw)),
            &settings_path,
            cache,
        );
        let mut are_settings_sound = settings.is_ok();
        let mut settings = settings.unwrap_or_else(|salvaged| *salvaged);
        let set = membership.set_of(id, &settings);
        if let (Err(contradiction), true) =
            (settings.inherit(&config.rules, set), are_settings_sound)
        {
            self.catalog.notices.push(set_aside(contradiction));
            are_settings_sound = false;
        }
        if self.scorings == Scorings::Ignored {
            // Setting `scoring` also overrides the groups of a package.
            settings.scoring = Some(Sharing::Each);
            settings.groups.clear();
        }
        self.catalog.guesses.extend(
            settings
                .guess
                .clone()
                .map(|guess| (settings_path.clone(), guess)),
        );
        let has_come = |opens: Option<Moment>| opens.is_none_or(|opens| opens.at <= self.now);
        let is_open = cache.settings.is_some() && has_come(settings.first_opening());
        let openings: Vec<_> = settings.written.openings().map(has_come).collect();

        let mut files = Files::new(
            folder,
            &entries,
            config,
            self.rules,
            std::mem::take(&mut cache.files),
        );
        let mut plan = Plan::of(id, &settings, &settings_path, settings_file, &mut files);
        self.catalog.notices.append(&mut plan.layout.notices);
        self.catalog.notices.append(&mut files.warnings);
        self.wait_for(&shown, files.wait);
        let condition = self.condition(plan.fault.take(), are_settings_sound, &shown);

        let Definition { task, roles, .. } = &plan.definition;
        let reader = CaseReader {
            problem: id,
            folder,
            settings: &settings,
            config,
            rules: self.rules,
            may_lack_answer: matches!(task, Task::Interactive(..)) || roles.solution.is_some(),
            keeps_input_bytes: package::follows_the_format(&files),
            max_output_bytes: task
                .program_rules()
                .map_or(0, |rules| rules.output_bytes)
                .max(config.max_file_bytes),
            has_checker: task.checker_program().is_some(),
        };
        let Cases {
            valid,
            known,
            index,
            unanswered,
        } = self.cases(&reader, &entries, &plan, condition, cache);
        self.catalog
            .notices
            .extend(warn_of_no_secret_case(&settings, &settings_path, &valid));

        let library = Arc::make_mut(&mut self.catalog.library);
        valid.iter().for_each(|case| library.add(&case.key));
        library.blobs.extend(files.blobs);
        cache.files = files.cache;
        self.catalog.change_hash = quick_hash((
            self.catalog.change_hash,
            id,
            cache.hash(),
            is_open,
            openings,
            roles.rules.limits,
        ));

        let unvetted = Problem {
            id: id.clone(),
            task: plan.definition.task,
            cases: valid,
            points: settings.points(),
            scoring: plan.scoring,
            max_file_bytes: config.max_file_bytes,
            region: config.region,
            mistakes: Arc::default(),
            explaining: Default::default(),
        };
        let source = ProblemSource {
            id: id.clone(),
            path: folder.to_owned(),
            settings,
            settings_path,
            roles: TeacherPrograms {
                unanswered,
                ..plan.definition.roles
            },
            examples: plan.examples,
            handout: plan.handout,
            is_open,
            read_at: self.now,
            known,
            order: plan.order,
            index,
            identity,
        };
        ReadProblem {
            source,
            unvetted,
            condition,
        }
    }

    /// Decides whether the problem is sound, and reports any fault in its plan.
    ///
    /// If the settings have a fault too, the plan's fault is not reported. The plan then rests on
    /// salvaged settings, so its fault may not be real.
    fn condition(
        &mut self,
        fault: Option<Unread>,
        are_settings_sound: bool,
        folder: &ShownPath,
    ) -> Condition {
        match fault {
            None if are_settings_sound => Condition::Sound,
            None => Condition::Faulty,
            Some(Unread::Faulty(notice)) => {
                self.catalog
                    .notices
                    .extend(are_settings_sound.then(|| set_aside(notice)));
                Condition::Faulty
            }
            Some(Unread::Later(wait)) => {
                self.wait_for(folder, are_settings_sound.then_some(wait));
                Condition::Unfinished
            }
        }
    }

    /// Lists a problem's cases, and reads them too if the problem is sound.
    fn cases(
        &mut self,
        reader: &CaseReader,
        entries: &[Entry],
        plan: &Plan,
        condition: Condition,
        cache: &mut ProblemCache,
    ) -> Cases {
        let settings = reader.settings;
        let is_sound = condition == Condition::Sound;
        let loaded = if is_sound {
            self.read_cases(reader, entries, &plan.layout.cases, &plan.setups, cache)
        } else {
            vec![Some(LoadedCase::default()); plan.layout.cases.len()]
        };
        let shown = self.config.paths.shown(reader.folder);
        let subfolders: Vec<_> = entries
            .iter()
            .filter(|entry| entry.kind == Kind::Folder)
            .collect();
        let mut valid = Vec::new();
        let mut known = Vec::new();
        let mut answer_names = Vec::new();
        for (at, (case, loaded)) in plan.layout.cases.iter().zip(loaded).enumerate() {
            let Some(LoadedCase {
                input,
                key,
                notices,
                guesses,
            }) = loaded
            else {
                continue;
            };
            self.catalog.notices.extend(notices);
            self.catalog.guesses.extend(guesses);
            // This `.txt` file turned out not to be a case.
            if case.is_tentative && is_sound && key.is_none() {
                continue;
            }
            known.push(KnownCase {
                id: case.id.clone(),
                input_path: shown.join(&case.input.path),
                answer_file: case.answer.map(|file| reader.folder.join(&file.raw)),
                input,
                changed: case.input.stamp.changed(),
                folders_changed: folders_above(case.input, &subfolders),
            });
            answer_names.extend(
                case.answer
                    .filter(|_| case.is_foreign)
                    .map(|file| (&file.path, &case.id)),
            );
            valid.extend(key.map(|key| Case {
                id: case.id.clone(),
                key,
                is_secret: case.id.is_in_secret_folder()
                    || settings.feedback() == Feedback::Verdict,
                setup: plan.setups[at].1.clone(),
                revisions: Vec::new(),
            }));
        }

        let mut index = CaseIndex::new(known.iter().map(|case| &case.id).chain(&settings.personal));
        for (path, case) in answer_names {
            index.add_answer_file(path, case);
        }
        let mut unanswered = HashSet::new();
        if settings.solver.is_none() {
            unanswered.extend(settings.personal.iter().cloned());
            if !matches!(plan.definition.task, Task::Interactive(..)) {
                let lacking = known.iter().filter(|case| case.answer_file.is_none());
                unanswered.extend(lacking.map(|case| case.id.clone()));
            }
        }
        Cases {
            valid,
            known,
            index,
            unanswered,
        }
    }

    /// Reads the cases in parallel, and returns one result for each. A case whose files are being
    /// written keeps its earlier version, or is `None` if it has no earlier version.
    fn read_cases(
        &mut self,
        reader: &CaseReader,
        listed: &[Entry],
        cases: &[CaseFiles],
        setups: &[Setup],
        cache: &mut ProblemCache,
    ) -> Vec<Option<LoadedCase>> {
        let mut read: Vec<_> = cases
            .par_iter()
            .zip(setups)
            .map(|(files, (comparison, _))| {
                read_if_changed(reader, files, *comparison, cache.cases.get(&files.id))
            })
            .collect();
        let second_listing = scan(reader.folder, PROBLEM_BOUNDS, self.config.region).entries;
        hold_back_changed_inputs(cases, &mut read, &cache.cases, &second_listing);
        // A file that is renamed while its folder is being listed may be missed under both names.
        // If the second listing is longer, scan again soon.
        if second_listing.len() > listed.len() {
            self.wait_for(
                &self.config.paths.shown(reader.folder),
                Some(Wait::Unsettled),
            );
        }
        hold_back_moves(cases, &mut read, &cache.cases);
        cache.cases.clear();
        let loaded = cases.iter().zip(read).map(|(files, (cached, wait))| {
            self.wait_for(
                &self
                    .config
                    .paths
                    .shown(&reader.folder.join(&files.input.raw)),
                wait,
            );
            let loaded = cached.loaded.clone();
            cache.cases.insert(files.id.clone(), cached);
            loaded
        });
        loaded.collect()
    }

    /// Reads `problem.toml`. An `Err` sets the problem aside, and holds the settings that could be
    /// salvaged.
    fn settings(
        &mut self,
        id: &ProblemId,
        file: Option<PathBuf>,
        shown: &ShownPath,
        cache: &mut ProblemCache,
    ) -> Result<ProblemSettings, Box<ProblemSettings>> {
        match file.map_or(Ok(Vec::new()), |file| {
            teacher_file::read(&file, MAX_SETTINGS_BYTES, &self.config.paths, self.rules)
        }) {
            Ok(bytes) => cache.settings = Some(bytes),
            Err(Unread::Later(wait)) => self.wait_for(shown, Some(wait)),
            Err(Unread::Faulty(notice)) => {
                self.catalog.notices.push(notice);
                cache.settings = None;
            }
        }
        let salvage = |bytes| Box::new(ProblemSettings::salvage(id, shown.clone(), bytes));
        let bytes = cache.settings.as_deref().ok_or_else(|| salvage(b""))?;
        ProblemSettings::parse(id, shown.clone(), bytes, self.config.region).map_err(|notice| {
            self.catalog.notices.push(set_aside(notice));
            salvage(bytes)
        })
    }

    /// Lists a folder, and reports whatever could not be listed.
    fn list(&mut self, folder: &Path, bounds: Bounds) -> Vec<Entry> {
        let listing = scan(folder, bounds, self.config.region);
        let paths = &self.config.paths;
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
            self.catalog
                .notices
                .push(Notice::error(paths.shown(folder), message));
        }
        let too_deep = listing
            .entries
            .iter()
            .filter(|entry| entry.kind == Kind::Folder && entry.depth() == PROBLEM_BOUNDS.depth);
        let message = "nothing nested this deep is read; move the cases up";
        self.catalog.notices.extend(
            too_deep.map(|entry| Notice::warning(paths.shown(&folder.join(&entry.raw)), message)),
        );
        listing.entries
    }

    /// If `wait` is set, notes that `file` must be read again later. A single pass cannot come back
    /// to the file, so it warns instead.
    fn wait_for(&mut self, file: &ShownPath, wait: Option<Wait>) {
        self.catalog.wait = self.catalog.wait.into_iter().chain(wait).min();
        if wait.is_some() && self.rules.pace == Pace::OnePass {
            self.catalog.notices.push(Notice::warning(
                file.clone(),
                "this, or a file that belongs with it, is still being written; it is read once it is closed",
            ));
        }
    }
}

/// Finds the settings. If an editor has left both `problem.toml` and `problem.toml.txt`, the
/// shorter name is used.
fn settings_file(entries: &[Entry]) -> Option<&Entry> {
    let is_settings = |entry: &&Entry| {
        entry.kind != Kind::Folder && TeacherFile::of(&entry.path) == TeacherFile::Settings
    };
    entries
        .iter()
        .filter(is_settings)
        .min_by_key(|file| (file.path.len(), Reverse(&file.path)))
}

fn warn_of_no_secret_case(
    settings: &ProblemSettings,
    path: &ShownPath,
    cases: &[Case],
) -> Option<Notice> {
    let shows_every_answer = settings.personal.is_empty()
        && !cases.is_empty()
        && cases.iter().all(|case| !case.is_secret);
    let message = "this problem has a deadline and no secret case, so a wrong try shows a student every answer. Move \
                   cases into secret/, or set feedback = \"verdict\"";
    (settings.deadline().is_some() && shows_every_answer)
        .then(|| Notice::warning(path.clone(), message))
}

/// Adds to a notice that its fault has set the problem aside.
fn set_aside(notice: Notice) -> Notice {
    Notice {
        message: Box::new(format!("{} (the problem is set aside)", notice.message).into()),
        ..notice
    }
}

/// Sorts the notices from index `start` on, which are about `folder`, and keeps at most
/// [`MAX_NOTICES`] of each level. The rest are replaced by a count.
pub(super) fn limit_notices(notices: &mut Vec<Notice>, start: usize, folder: &ShownPath) {
    let mut own = notices.split_off(start);
    own.sort();
    for alike in own.chunk_by(|a, b| a.level == b.level) {
        notices.extend(alike.iter().take(MAX_NOTICES).cloned());
        if let more @ 1.. = alike.len().saturating_sub(MAX_NOTICES) {
            let level = alike[0].level;
            let noun = format!("more {}", level.name());
            let message = format!(
                "{} about this folder not shown; mend the others to see them",
                crate::text::count(more, &noun)
            );
            notices.push(Notice {
                level,
                ..Notice::error(folder.clone(), message)
            });
        }
    }
}

/// Returns the prefix that each folder above `input` gives to case ids, with the folder's ctime. A
/// package's `data/` is left out, because it is not part of a case's id.
fn folders_above(input: &Entry, folders: &[&Entry]) -> Vec<(String, Timestamp)> {
    let above = folders
        .iter()
        .filter(|folder| input.raw.starts_with(&folder.raw) && folder.path != "data");
    above
        .map(|folder| {
            (
                format!(
                    "{}/",
                    folder.path.strip_prefix("data/").unwrap_or(&folder.path)
                ),
                folder.stamp.changed(),
            )
        })
        .collect()
}

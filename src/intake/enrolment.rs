//! Who is in the class: the folders under `submissions/`, the roster, and the aliases that join them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};

use anyhow::Result;

use super::renames::Departed;
use crate::config::Config;
use crate::grading::Terms;
use crate::lms::{MAX_SHEET_BYTES, roster};
use crate::model::{Clock, FolderId, Notice, ShownPath, Student, StudentId};
use crate::names::{self, Directory};
use crate::problems::ProblemFolder;
use crate::store::{Store, StoredHome};
use crate::text::{self, Guess};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Bounds, Entry, Kind, Pace, ReadRules, Wait, scan};

const STUDENT_FOLDERS: Bounds = Bounds { depth: 1, entries: 200_000, follow_links: false };
const MAX_STRAY_NOTICES: usize = 100;

#[derive(Default)]
pub struct Enrolment {
    pub students: BTreeMap<StudentId, Enrolled>,
    /// Those whose folders are gone. The database keeps their history.
    pub former: BTreeMap<StudentId, Enrolled>,
    pub directory: Directory,
    pub notices: Vec<Notice>,
    /// False if `submissions/` could not be listed, so that nobody can be said to have gone.
    pub is_complete: bool,
    pub wait: Option<Wait>,
    /// How the roster was read, if by a guess.
    pub guess: Option<(ShownPath, Guess)>,
    /// Each folder that this process has seen renamed, with its new name.
    pub(super) renamed: HashMap<FolderId, FolderId>,
    by_home: HashMap<OsString, StudentId>,
    pub(super) stored_homes: HashMap<OsString, StoredHome>,
    pub(super) departed: Vec<Departed>,
}

#[derive(Clone, PartialEq)]
pub struct Enrolled {
    pub student: Student,
    /// All that may hold history, on disk or not.
    pub folders: Vec<FolderId>,
    /// The folders on disk.
    pub homes: Vec<Home>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    pub folder: FolderId,
    pub raw: OsString,
}

impl Enrolment {
    /// `before` stands in for a roster that is being written.
    pub fn read(config: &Config, store: &Store, rules: &ReadRules, before: &Self) -> Result<Self> {
        let mut this = Self { renamed: before.renamed.clone(), ..Self::default() };
        let rows = this.read_roster(config, rules).unwrap_or_else(|| before.directory.roster().to_owned());
        this.directory =
            Directory::new(config.aliases.clone(), rows, store.moodle_folders()?.into_iter().collect());

        let mut homes: HashMap<StudentId, Vec<Home>> =
            this.directory.roster().iter().map(|row| (row.id.clone(), Vec::new())).collect();
        this.stored_homes = store.homes()?.into_iter().map(|home| (home.raw.clone(), home)).collect();
        let with_history: HashSet<_> = store.folders()?.into_iter().collect();
        let imported: HashSet<_> = store.imported_folders()?.into_iter().collect();
        let root = config.paths.shown(&config.paths.submissions);
        for entry in this.list_folders(config) {
            // Another `region` may read the same bytes as another name.
            let stored = this
                .stored_homes
                .get(entry.raw.as_os_str())
                .map(|home| &home.folder)
                .filter(|it| with_history.contains(it));
            let folder = stored.cloned().unwrap_or_else(|| FolderId::new(&entry.path));
            let student = this.directory.student(folder.as_str());
            let doubt = match this.directory.row(student.as_str()) {
                None if !this.directory.roster().is_empty() => {
                    Some("this student is not on the roster, and is graded all the same. Add a row, or an alias under [class.aliases]".into())
                }
                Some(row) if this.directory.is_joined_by_number(&folder) && !imported.contains(&folder) => Some(format!(
                    "this counts for {student} ({}) only because its name ends in that number. If that is right, add the alias \
                     \"{folder}\" = \"{student}\" under [class.aliases]; if not, rename it, or add an alias to its real owner",
                    row.name
                )),
                _ => None,
            };
            this.notices
                .extend(doubt.map(|doubt: String| Notice::warning(root.join(folder.as_str()), doubt)));
            this.by_home.insert(entry.raw.clone().into(), student.clone());
            homes.entry(student).or_default().push(Home { folder, raw: entry.raw.into() });
        }
        let mut stored: HashMap<StudentId, Vec<FolderId>> = HashMap::new();
        for folder in with_history {
            stored.entry(this.directory.student(folder.as_str())).or_default().push(folder);
        }
        let enrolled =
            |id: StudentId, homes, folders| (id.clone(), Enrolled::new(id, homes, folders, &this.directory));
        this.students = homes
            .into_iter()
            .map(|(id, homes)| {
                let folders = stored.remove(&id).unwrap_or_default();
                enrolled(id, homes, folders)
            })
            .collect();
        this.former = stored.into_iter().map(|(id, folders)| enrolled(id, Vec::new(), folders)).collect();
        this.departed = this.find_departed(store)?;
        Ok(this)
    }

    pub fn terms(&self, problem: &ProblemFolder, enrolled: &Enrolled, clock: Clock) -> Terms {
        let mut adjustments = problem.settings.adjustments.iter();
        problem
            .settings
            .terms(adjustments.find(|it| self.directory.student(&it.student) == enrolled.student.id), clock)
    }

    pub fn owner_of(&self, home: &OsStr) -> Option<&StudentId> {
        self.by_home.get(home)
    }

    /// Whose the work is now that went by this name before an alias or a rename.
    pub fn successor(&self, former: &StudentId) -> Option<&Enrolled> {
        let names = std::iter::successors(Some(former.as_str()), |name| {
            self.renamed.get(&FolderId::new(name)).map(FolderId::as_str)
        });
        names.take(self.renamed.len() + 1).find_map(|name| self.students.get(&self.directory.student(name)))
    }

    /// A student by a name that the teacher typed, present or not.
    pub fn find(&self, typed: &str) -> Result<&Enrolled> {
        let id = self.directory.student(&names::composed(typed));
        let all: Vec<_> = self.students.values().chain(self.former.values()).collect();
        names::find_by_name(&all, id.as_str(), |it| it.student.id.as_str()).copied().ok_or_else(|| {
            anyhow::anyhow!("there is no student `{}`{}", text::visible(typed), self.suggestion(typed))
        })
    }

    pub fn suggestion(&self, typed: &str) -> String {
        let nearest = text::nearest(typed, self.students.keys().map(StudentId::as_str));
        nearest.map_or("; the class is empty".into(), |name| {
            format!("; did you mean `{}`?", text::visible(name))
        })
    }

    fn read_roster(&mut self, config: &Config, rules: &ReadRules) -> Option<Vec<names::RosterRow>> {
        let path = config.paths.roster.as_ref();
        let Some(path) = path else { return Some(Vec::new()) };
        let shown = config.paths.shown(path);
        let roster = match teacher_file::read(path, MAX_SHEET_BYTES, &config.paths, rules) {
            Ok(bytes) => {
                self.guess = text::decode(&bytes, config.region).guess().map(|guess| (shown.clone(), guess));
                roster::read(&shown, &bytes, config.region)
            }
            Err(Unread::Faulty(notice)) => roster::Roster { rows: Vec::new(), notices: vec![notice] },
            Err(Unread::Later(wait)) => {
                self.wait = Some(wait);
                self.notices.extend(
                    (rules.pace == Pace::OnePass)
                        .then(|| Notice::error(shown, "this is still being written; save and close it")),
                );
                return None;
            }
        };
        self.notices.extend(roster.notices);
        Some(roster.rows)
    }

    fn list_folders(&mut self, config: &Config) -> Vec<Entry> {
        let (paths, root) = (&config.paths, &config.paths.submissions);
        // The root is the teacher's, and may be a link.
        let listing = scan(&root.join("."), STUDENT_FOLDERS, config.region);
        self.is_complete = listing.is_complete();
        self.notices.extend(
            listing
                .faults
                .iter()
                .map(|(below, error)| teacher_file::unlisted(&root.join(below), error, paths)),
        );
        if listing.overflowed {
            let message = format!(
                "this holds more than {} entries, so some students were not seen; clear it out",
                STUDENT_FOLDERS.entries
            );
            self.notices.push(Notice::error(paths.shown(root), message));
        }
        let (folders, mut strays): (Vec<_>, Vec<_>) =
            listing.entries.into_iter().partition(|entry| entry.kind == Kind::Folder);
        strays.retain(|entry| paths.roster != Some(root.join(&entry.raw)));
        strays.sort_by(|a, b| a.path.cmp(&b.path));
        let shown = paths.shown(root);
        self.notices.extend(strays.iter().take(MAX_STRAY_NOTICES).map(|entry| stray(entry, &shown)));
        if let more @ 1.. = strays.len().saturating_sub(MAX_STRAY_NOTICES) {
            self.notices.push(Notice::warning(
                shown,
                format!("{} here are in no student's folder", text::count(more, "more file")),
            ));
        }
        folders
    }
}

impl Enrolled {
    fn new(id: StudentId, mut homes: Vec<Home>, mut folders: Vec<FolderId>, directory: &Directory) -> Self {
        homes.sort();
        folders.extend(homes.iter().map(|home| home.folder.clone()));
        folders.sort();
        folders.dedup();
        let row = directory.row(id.as_str());
        let from_canvas = folders.iter().find_map(|folder| directory.canvas_id(folder));
        let from_moodle =
            folders.iter().filter(|folder| directory.canvas_id(folder).is_none()).filter_map(names::lms_id);
        let student = Student {
            name: row.map(|row| row.name.clone()),
            section: row.and_then(|row| row.section.clone()),
            canvas_id: from_canvas.or(row.map(|row| row.id.as_str())).map(str::to_owned),
            moodle_ids: from_moodle.map(str::to_owned).collect(),
            id,
        };
        Self { student, folders, homes }
    }
}

fn stray(entry: &Entry, root: &ShownPath) -> Notice {
    let message = match entry.kind {
        Kind::Link => "links are not followed; a student needs a real folder here".to_owned(),
        _ if names::extension(&entry.path).as_deref() == Some("zip") => {
            "a download is not read from here; use `dropjudge import`".to_owned()
        }
        _ => {
            format!("this is in no student's folder; it belongs at {root}/<student>/<problem>/{}", entry.path)
        }
    };
    Notice::warning(root.join(&entry.path), message)
}

//! Who is in the class: the folders under `submissions/`, the roster, and the aliases that join
//! them. If there is no roster, the member list from Moodle or Canvas takes its place.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use anyhow::Result;

use super::folder_warnings::FolderWarning;
use super::platform_members;
use super::renames::DepartedFolder;
use super::teams::Team;
use crate::config::Config;
use crate::lms::{Accounts, MAX_SHEET_BYTES, roster};
use crate::model::{FolderId, Notice, ShownPath, Student, StudentId, TeamId, UserId};
use crate::names::{self, Directory, TeamColumn, members};
use crate::store::{Store, StoredStudentFolder, StoredTeam};
use crate::text::{self, Guess};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Bounds, Entry, Kind, Pace, ReadRules, Wait, scan};

const SUBMISSIONS_BOUNDS: Bounds = Bounds {
    depth: 1,
    entries: 200_000,
    follow_links: false,
};
/// The most notices that are listed about files that lie directly in `submissions/`.
const MAX_STRAY_NOTICES: usize = 100;

/// The class list at one moment.
#[derive(Default)]
pub struct Enrolment {
    /// The students who are graded and reported.
    pub students: BTreeMap<StudentId, Enrolled>,
    /// Students whose `status` in the roster says that they have left. They still own their folders
    /// and their history, but their folders are not read and their scores are not kept up to date.
    pub dropped: BTreeMap<StudentId, Enrolled>,
    /// Students who have no folder and are not on the roster, but whose history is still in the
    /// database.
    pub former: BTreeMap<StudentId, Enrolled>,
    pub directory: Directory,
    /// The student whom each account on Moodle or Canvas stands for. An account is included only if
    /// it is an active learner, and its student has not dropped the class.
    pub platform_users: BTreeMap<UserId, StudentId>,
    /// The words of those `notices` that are about accounts on the platform.
    pub member_warnings: Vec<String>,
    /// The roster's columns that a problem may take its teams from.
    pub team_columns: Vec<TeamColumn>,
    /// The teams of all those columns, including any that are too large to be used.
    pub teams: Vec<Arc<Team>>,
    /// The ids of the teams that are small enough to be used.
    pub(super) usable_teams: HashSet<TeamId>,
    pub(super) stored_teams: Vec<StoredTeam>,
    /// Set if there is a roster and none of it could be read. Students then seem to have no team or
    /// section, which must not be mistaken for a real change.
    pub is_roster_unreadable: bool,
    pub notices: Vec<Notice>,
    pub(super) folder_warnings: Vec<FolderWarning>,
    /// False if `submissions/` could not be listed in full. A student whose folder was not seen may
    /// then still be in the class.
    pub is_complete: bool,
    /// Set if the roster was not ready to be read.
    pub wait: Option<Wait>,
    /// The roster's path and the encoding that it was read in, if the encoding had to be guessed.
    pub guess: Option<(ShownPath, Guess)>,
    /// Each folder that this process has seen renamed, with its new name.
    pub(super) renamed: HashMap<FolderId, FolderId>,
    /// The owner of each student folder, by the folder's name on disk.
    owners_by_folder: HashMap<OsString, StudentId>,
    pub(super) stored_folders: HashMap<OsString, StoredStudentFolder>,
    pub(super) departed: Vec<DepartedFolder>,
}

/// One student, with their teams and folders.
#[derive(Clone, PartialEq)]
pub struct Enrolled {
    pub student: Student,
    /// The student's team in each column of the roster. [`Self::team_at`] picks the one for a
    /// problem.
    pub teams: Vec<Arc<Team>>,
    /// The student's folders that exist under `submissions/`. Aliases can give a student several,
    /// and a student on the roster may have none yet.
    pub student_folders: Vec<StudentFolder>,
    /// Other names that now stand for this student, and that have scores or a link in the store but
    /// no attempts.
    other_names: Vec<FolderId>,
}

/// A folder directly under `submissions/`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StudentFolder {
    /// The folder's name as text, which its attempts are stored under.
    pub id: FolderId,
    /// The folder's name as it is spelled on disk, which need not be valid Unicode.
    pub raw: OsString,
}

impl Enrolment {
    /// Reads the roster and lists `submissions/`. If the roster is still being written, the rows
    /// from the previous reading, `before`, are used instead.
    pub fn read(config: &Config, store: &Store, rules: &ReadRules, before: &Self) -> Result<Self> {
        let mut this = Self {
            renamed: before.renamed.clone(),
            ..Self::default()
        };
        let members = platform_members::read(config, store)?;
        let mut rows = this.read_roster(config, rules).unwrap_or_else(|| {
            this.team_columns = before.team_columns.clone();
            before.directory.roster().to_owned()
        });
        this.is_roster_unreadable =
            rows.is_empty() && (this.wait.is_some() || this.notices.iter().any(Notice::is_error));
        if config.paths.roster.is_none() {
            rows = members::as_roster(&members, &config.aliases);
        }
        let accounts = Accounts::read(store)?;
        let clues = accounts.clues(&rows);
        this.directory = Directory::new(config.aliases.clone(), rows, clues);

        let mut student_folders: HashMap<StudentId, Vec<StudentFolder>> = this
            .directory
            .roster()
            .iter()
            .map(|row| (row.id.clone(), Vec::new()))
            .collect();
        this.stored_folders = store
            .student_folders()?
            .into_iter()
            .map(|student_folder| (student_folder.raw.clone(), student_folder))
            .collect();
        let with_history: HashSet<_> = store.folders()?.into_iter().collect();
        for entry in this.list_folders(config) {
            // A name that is not UTF-8 is decoded according to `region`. A folder with history
            // keeps its stored name, so that changing `region` does not make it a new student.
            let stored = this
                .stored_folders
                .get(entry.raw.as_os_str())
                .map(|student_folder| &student_folder.id)
                .filter(|it| with_history.contains(it));
            let folder = stored
                .cloned()
                .unwrap_or_else(|| FolderId::new(&entry.path));
            let student = this.directory.student(folder.as_str());
            this.owners_by_folder
                .insert(entry.raw.clone().into(), student.clone());
            student_folders
                .entry(student)
                .or_default()
                .push(StudentFolder {
                    id: folder,
                    raw: entry.raw.into(),
                });
        }
        let mut stored: HashMap<StudentId, Vec<FolderId>> = HashMap::new();
        for folder in with_history {
            stored
                .entry(this.directory.student(folder.as_str()))
                .or_default()
                .push(folder);
        }
        let enrolled = |id: StudentId, student_folders, folders| {
            (
                id.clone(),
                Enrolled::new(id, student_folders, folders, &this.directory),
            )
        };
        this.students = student_folders
            .into_iter()
            .map(|(id, student_folders)| {
                let folders = stored.remove(&id).unwrap_or_default();
                enrolled(id, student_folders, folders)
            })
            .collect();
        this.former = stored
            .into_iter()
            .map(|(id, folders)| enrolled(id, Vec::new(), folders))
            .collect();
        for name in store.student_names()? {
            let student = this
                .students
                .get_mut(&this.directory.student(name.as_str()));
            if let Some(enrolled) =
                student.filter(|it| it.stored_names().all(|known| known != name))
            {
                enrolled.other_names.push(name);
            }
        }
        this.stored_teams = store.teams()?;
        this.form_teams();
        this.dropped = this
            .students
            .extract_if(.., |id, _| this.directory.has_dropped(id))
            .collect();
        this.folder_warnings = this.find_folder_warnings(&accounts, &config.paths);
        this.match_members(&members, &config.paths);
        this.departed = this.find_departed(store)?;
        Ok(this)
    }

    /// Every student who has a folder or a row of the roster, including those who have dropped.
    pub(super) fn listed(&self) -> impl Iterator<Item = &Enrolled> {
        self.students.values().chain(self.dropped.values())
    }

    pub(super) fn is_listed(&self, student: &StudentId) -> bool {
        self.students.contains_key(student) || self.dropped.contains_key(student)
    }

    /// Whether the folder or stored name `name` belongs to a student who has dropped the class.
    pub fn is_of_dropped_student(&self, name: &FolderId) -> bool {
        self.dropped
            .contains_key(&self.directory.student(name.as_str()))
    }

    /// What to tell a teacher who asks about this student, if the student has dropped the class.
    pub fn dropped_note(&self, student: &StudentId) -> Option<String> {
        self.dropped.contains_key(student).then(|| format!(
            "{student} has left the class, according to the roster's `status`. Their history is kept, but their new work is not graded, and they are in no export"
        ))
    }

    pub fn owner_of(&self, student_folder: &OsStr) -> Option<&StudentId> {
        self.owners_by_folder.get(student_folder)
    }

    /// The student who now owns the work of the id `former`, after following any renames and
    /// aliases.
    pub fn successor(&self, former: &StudentId) -> Option<&Enrolled> {
        let names = std::iter::successors(Some(former.as_str()), |name| {
            self.renamed.get(&FolderId::new(name)).map(FolderId::as_str)
        });
        names
            .take(self.renamed.len() + 1)
            .find_map(|name| self.students.get(&self.directory.student(name)))
    }

    /// The student whom the teacher means by `typed`, which may be an id, a folder's name, or a
    /// name that only one student on the roster has. The returned id need not be in the class.
    pub fn meant_by(&self, typed: &str) -> StudentId {
        let id = self.directory.student(typed);
        let is_known = self.is_listed(&id) || self.former.contains_key(&id);
        if is_known {
            id
        } else {
            self.directory
                .only_with_name(typed)
                .map_or(id, |row| row.id.clone())
        }
    }

    /// Finds a student, current, dropped or former, in the way of [`Self::meant_by`]. If there is
    /// none, the error says why.
    pub fn find(&self, typed: &str) -> Result<&Enrolled> {
        let id = self.meant_by(&names::composed(typed));
        let all: Vec<_> = self.listed().chain(self.former.values()).collect();
        let found = names::find_by_name(&all, id.as_str(), |it| it.student.id.as_str());
        found
            .copied()
            .ok_or_else(|| anyhow::anyhow!(self.why_not_found(typed)))
    }

    pub fn why_not_found(&self, typed: &str) -> String {
        let shown = text::visible(typed);
        let namesakes = self.directory.called(typed);
        if !namesakes.is_empty() {
            let ids = text::list(namesakes.iter().map(|row| &row.id), 10);
            return format!("several students are called `{shown}`; use an id: {ids}");
        }
        let names = self.directory.roster().iter().map(|row| row.name.as_str());
        match text::nearest(
            typed,
            self.students.keys().map(StudentId::as_str).chain(names),
        ) {
            Some(name) => format!(
                "there is no student `{shown}`; did you mean `{}`?",
                text::visible(name)
            ),
            None => format!("there is no student `{shown}`; the class is empty"),
        }
    }

    /// Returns the roster's rows, or `None` if the file is still being written.
    fn read_roster(&mut self, config: &Config, rules: &ReadRules) -> Option<Vec<names::RosterRow>> {
        let path = config.paths.roster.as_ref();
        let Some(path) = path else {
            return Some(Vec::new());
        };
        let shown = config.paths.shown(path);
        let roster = match teacher_file::read(path, MAX_SHEET_BYTES, &config.paths, rules) {
            Ok(bytes) => {
                self.guess = text::decode(&bytes, config.region)
                    .guess()
                    .map(|guess| (shown.clone(), guess));
                roster::read(&shown, &bytes, config.region)
            }
            Err(Unread::Faulty(notice)) => roster::Roster {
                notices: vec![notice],
                ..Default::default()
            },
            Err(Unread::Later(wait)) => {
                self.wait = Some(wait);
                self.notices.extend((rules.pace == Pace::OnePass).then(|| {
                    Notice::error(shown, "this is still being written; save and close it")
                }));
                return None;
            }
        };
        self.notices.extend(roster.notices);
        self.team_columns = roster.team_columns;
        Some(roster.rows)
    }

    /// Lists the folders in `submissions/`, and adds a notice for anything else that is there.
    fn list_folders(&mut self, config: &Config) -> Vec<Entry> {
        let paths = &config.paths;
        let root = &config.paths.submissions;
        // `submissions/` itself belongs to the teacher and may be a link. The added `.` makes the
        // scan follow that one link.
        let listing = scan(&root.join("."), SUBMISSIONS_BOUNDS, config.region);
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
                SUBMISSIONS_BOUNDS.entries
            );
            self.notices.push(Notice::error(paths.shown(root), message));
        }
        let (folders, mut strays): (Vec<_>, Vec<_>) = listing
            .entries
            .into_iter()
            .partition(|entry| entry.kind == Kind::Folder);
        strays.retain(|entry| paths.roster != Some(root.join(&entry.raw)));
        strays.sort_by(|a, b| a.path.cmp(&b.path));
        let shown = paths.shown(root);
        self.notices.extend(
            strays
                .iter()
                .take(MAX_STRAY_NOTICES)
                .map(|entry| stray(entry, &shown)),
        );
        if let more @ 1.. = strays.len().saturating_sub(MAX_STRAY_NOTICES) {
            self.notices.push(Notice::warning(
                shown,
                format!(
                    "{} here are in no student's folder",
                    text::count(more, "more file")
                ),
            ));
        }
        folders
    }
}

impl Enrolled {
    fn new(
        id: StudentId,
        mut student_folders: Vec<StudentFolder>,
        mut folders: Vec<FolderId>,
        directory: &Directory,
    ) -> Self {
        student_folders.sort();
        folders.extend(
            student_folders
                .iter()
                .map(|student_folder| student_folder.id.clone()),
        );
        folders.sort();
        folders.dedup();
        let row = directory.row(id.as_str());
        let name = row.map(|row| row.name.clone());
        let section = row.and_then(|row| row.section.clone());
        Self {
            student: Student {
                id,
                name,
                section,
                folders,
            },
            teams: Vec::new(),
            student_folders,
            other_names: Vec::new(),
        }
    }

    /// The folder that uploads are stored under and copied to. It may not exist yet.
    pub fn folder_for_uploads(&self) -> StudentFolder {
        let id = self.student.id.as_str();
        let own = StudentFolder {
            id: FolderId::new(id),
            raw: id.into(),
        };
        self.student_folders
            .iter()
            .find(|student_folder| **student_folder == own)
            .or(self.student_folders.first())
            .cloned()
            .unwrap_or(own)
    }

    /// Every name that the store may have this student's rows under, beginning with the student's
    /// id.
    pub fn stored_names(&self) -> impl Iterator<Item = FolderId> {
        let own = FolderId::from(&self.student.id);
        let others = self.student.folders.iter().chain(&self.other_names);
        [own].into_iter().chain(
            others
                .filter(|name| name.as_str() != self.student.id.as_str())
                .cloned(),
        )
    }
}

/// The warning for an entry of `submissions/` that is not a folder.
fn stray(entry: &Entry, root: &ShownPath) -> Notice {
    let message = match entry.kind {
        Kind::Link => "links are not followed; a student needs a real folder here".to_owned(),
        _ if names::extension(&entry.path).as_deref() == Some("zip") => {
            "a download is not read from here; use `dropjudge import`".to_owned()
        }
        _ => {
            format!(
                "this is in no student's folder; it belongs at {root}/<student>/<problem>/{}",
                entry.path
            )
        }
    };
    Notice::warning(root.join(&entry.path), message)
}

//! Who is in the class: the folders under `submissions/`, the roster, and the aliases that join them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use anyhow::Result;

use super::doubts::Doubt;
use super::renames::Departed;
use super::teams::Team;
use crate::config::Config;
use crate::lms::{Accounts, MAX_SHEET_BYTES, roster};
use crate::model::{FolderId, Notice, ShownPath, Student, StudentId, TeamId};
use crate::names::{self, Directory, TeamColumn};
use crate::store::{Store, StoredHome, StoredTeam};
use crate::text::{self, Guess};
use crate::workspace::teacher_file::{self, Unread};
use crate::workspace::{Bounds, Entry, Kind, Pace, ReadRules, Wait, scan};

const STUDENT_FOLDERS: Bounds = Bounds {
    depth: 1,
    entries: 200_000,
    follow_links: false,
};
const MAX_STRAY_NOTICES: usize = 100;

#[derive(Default)]
pub struct Enrolment {
    pub students: BTreeMap<StudentId, Enrolled>,
    /// Those whose folders are gone. The database keeps their history.
    pub former: BTreeMap<StudentId, Enrolled>,
    pub directory: Directory,
    /// The roster's columns that a problem may take its teams from.
    pub team_columns: Vec<TeamColumn>,
    /// The teams of all those columns, including any that are too large to be used.
    pub teams: Vec<Arc<Team>>,
    pub(super) usable_teams: HashSet<TeamId>,
    pub(super) stored_teams: Vec<StoredTeam>,
    /// Set if there is a roster and none of it could be read. Nobody can then be said to have left a team or a section.
    pub is_roster_unreadable: bool,
    pub notices: Vec<Notice>,
    pub(super) doubts: Vec<Doubt>,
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
    /// The student's team in each column of the roster. [`Self::team_at`] picks the one for a problem.
    pub teams: Vec<Arc<Team>>,
    /// The folders on disk.
    pub homes: Vec<Home>,
    /// Names that have scores or a link but no attempts, and that now stand for this student.
    other_names: Vec<FolderId>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    pub folder: FolderId,
    pub raw: OsString,
}

impl Enrolment {
    /// `before` stands in for a roster that is being written.
    pub fn read(config: &Config, store: &Store, rules: &ReadRules, before: &Self) -> Result<Self> {
        let mut this = Self {
            renamed: before.renamed.clone(),
            ..Self::default()
        };
        let rows = this.read_roster(config, rules).unwrap_or_else(|| {
            this.team_columns = before.team_columns.clone();
            before.directory.roster().to_owned()
        });
        this.is_roster_unreadable =
            rows.is_empty() && (this.wait.is_some() || this.notices.iter().any(Notice::is_error));
        let accounts = Accounts::read(store)?;
        this.directory = Directory::new(config.aliases.clone(), rows, accounts.clues());

        let mut homes: HashMap<StudentId, Vec<Home>> = this
            .directory
            .roster()
            .iter()
            .map(|row| (row.id.clone(), Vec::new()))
            .collect();
        this.stored_homes = store
            .homes()?
            .into_iter()
            .map(|home| (home.raw.clone(), home))
            .collect();
        let with_history: HashSet<_> = store.folders()?.into_iter().collect();
        for entry in this.list_folders(config) {
            // Another `region` may read the same bytes as another name.
            let stored = this
                .stored_homes
                .get(entry.raw.as_os_str())
                .map(|home| &home.folder)
                .filter(|it| with_history.contains(it));
            let folder = stored
                .cloned()
                .unwrap_or_else(|| FolderId::new(&entry.path));
            let student = this.directory.student(folder.as_str());
            this.by_home
                .insert(entry.raw.clone().into(), student.clone());
            homes.entry(student).or_default().push(Home {
                folder,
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
        let enrolled = |id: StudentId, homes, folders| {
            (
                id.clone(),
                Enrolled::new(id, homes, folders, &this.directory),
            )
        };
        this.students = homes
            .into_iter()
            .map(|(id, homes)| {
                let folders = stored.remove(&id).unwrap_or_default();
                enrolled(id, homes, folders)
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
        this.doubts = this.find_doubts(&accounts, &config.paths);
        this.departed = this.find_departed(store)?;
        Ok(this)
    }

    pub fn owner_of(&self, home: &OsStr) -> Option<&StudentId> {
        self.by_home.get(home)
    }

    /// Whose the work is now that went by this name before an alias or a rename.
    pub fn successor(&self, former: &StudentId) -> Option<&Enrolled> {
        let names = std::iter::successors(Some(former.as_str()), |name| {
            self.renamed.get(&FolderId::new(name)).map(FolderId::as_str)
        });
        names
            .take(self.renamed.len() + 1)
            .find_map(|name| self.students.get(&self.directory.student(name)))
    }

    /// Whom the teacher means by an id, a folder's name, or a name that only one student on the roster has.
    pub fn meant_by(&self, typed: &str) -> StudentId {
        let id = self.directory.student(typed);
        let is_known = self.students.contains_key(&id) || self.former.contains_key(&id);
        if is_known {
            id
        } else {
            self.directory
                .only_one_called(typed)
                .map_or(id, |row| row.id.clone())
        }
    }

    /// As [`Self::meant_by`], present or not.
    pub fn find(&self, typed: &str) -> Result<&Enrolled> {
        let id = self.meant_by(&names::composed(typed));
        let all: Vec<_> = self.students.values().chain(self.former.values()).collect();
        let found = names::find_by_name(&all, id.as_str(), |it| it.student.id.as_str());
        found
            .copied()
            .ok_or_else(|| anyhow::anyhow!(self.why_not_found(typed)))
    }

    pub fn why_not_found(&self, typed: &str) -> String {
        let (shown, namesakes) = (text::visible(typed), self.directory.called(typed));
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
        mut homes: Vec<Home>,
        mut folders: Vec<FolderId>,
        directory: &Directory,
    ) -> Self {
        homes.sort();
        folders.extend(homes.iter().map(|home| home.folder.clone()));
        folders.sort();
        folders.dedup();
        let row = directory.row(id.as_str());
        let (name, section) = (
            row.map(|row| row.name.clone()),
            row.and_then(|row| row.section.clone()),
        );
        Self {
            student: Student {
                id,
                name,
                section,
                folders,
            },
            teams: Vec::new(),
            homes,
            other_names: Vec::new(),
        }
    }

    /// The folder that uploads are stored under and copied to. It may not exist yet.
    pub fn home_for_uploads(&self) -> Home {
        let id = self.student.id.as_str();
        let own = Home {
            folder: FolderId::new(id),
            raw: id.into(),
        };
        self.homes
            .iter()
            .find(|home| **home == own)
            .or(self.homes.first())
            .cloned()
            .unwrap_or(own)
    }

    /// Every name that something of this student's may be stored under.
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

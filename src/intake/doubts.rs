//! Warns of each folder that may not belong to the student whom it counts for.

use std::collections::{HashMap, HashSet};

use super::{Enrolled, Enrolment};
use crate::config::Paths;
use crate::lms::Accounts;
use crate::model::{FolderId, Notice, StudentId};
use crate::names::{Clue, TeamColumn, name_key};
use crate::problems::Catalog;
use crate::text;

/// The students whose folders bear each name.
type Bearers<'a> = HashMap<String, HashSet<&'a StudentId>>;

/// A warning about one folder.
pub(super) struct Doubt {
    notice: Notice,
    /// The roster's columns in which a team has the folder's name. A download names a group's folder so.
    team_columns: Vec<TeamColumn>,
}

impl Enrolment {
    /// The warnings about folders. A folder that is named after a team needs none, provided that the team is in the
    /// column `team` or in a column that some problem uses. Any other column may hold people's names instead.
    pub fn doubts(&self, catalog: &Catalog) -> impl Iterator<Item = &Notice> {
        let usual = TeamColumn::usual();
        let holds_teams = move |column: &TeamColumn| {
            *column == usual
                || catalog
                    .folders
                    .iter()
                    .any(|it| it.settings.teams.as_ref() == Some(column))
        };
        let doubts = self
            .doubts
            .iter()
            .filter(move |doubt| !doubt.team_columns.iter().any(&holds_teams));
        doubts.map(|doubt| &doubt.notice)
    }

    pub(super) fn find_doubts(&self, accounts: &Accounts, paths: &Paths) -> Vec<Doubt> {
        let homes = || {
            self.students.values().flat_map(|enrolled| {
                enrolled
                    .homes
                    .iter()
                    .map(move |home| (enrolled, &home.folder))
            })
        };
        let mut bearers = Bearers::new();
        for (enrolled, folder) in homes() {
            if let Some(Clue::Name(name)) = self.directory.clue(folder) {
                bearers
                    .entry(name_key(name))
                    .or_default()
                    .insert(&enrolled.student.id);
            }
        }
        let root = paths.shown(&paths.submissions);
        let doubts = homes().filter_map(|(enrolled, folder)| {
            let message = self.doubt(enrolled, folder, accounts, &bearers)?;
            let is_on_roster = enrolled.student.name.is_some();
            let teams = enrolled.teams.iter().filter(|_| !is_on_roster);
            Some(Doubt {
                notice: Notice::warning(root.join(folder.as_str()), message),
                team_columns: teams.map(|team| team.column.clone()).collect(),
            })
        });
        doubts.collect()
    }

    fn doubt(
        &self,
        enrolled: &Enrolled,
        folder: &FolderId,
        accounts: &Accounts,
        bearers: &Bearers,
    ) -> Option<String> {
        let (directory, student) = (&self.directory, &enrolled.student.id);
        if let Some(row) = directory.row(student.as_str()) {
            return (directory.is_joined_by_number(folder) && !accounts.is_imported(folder)).then(|| format!(
                "this counts for {student} ({}) only because its name ends in that number. If that is right, add the alias \
                 \"{folder}\" = \"{student}\" under [class.aliases]; if not, rename it, or add an alias to its real owner",
                row.name
            ));
        }
        match directory.clue(folder) {
            Some(Clue::Name(name) | Clue::SharedName(name)) if !directory.called(name).is_empty() => Some(format!(
                "more than one student is called {name}, so this is graded apart from {} on the roster. Say whose it is with the \
                 alias \"{folder}\" = \"<id>\" under [class.aliases]",
                text::list(directory.called(name).iter().map(|row| &row.id), 10)
            )),
            _ if !directory.roster().is_empty() => Some(
                "this student is not on the roster, and is graded all the same. Add a row, or an alias under [class.aliases]".into(),
            ),
            Some(Clue::Name(name)) if bearers[&name_key(name)].len() > 1 => Some(format!(
                "another folder is for a {name} too, and each counts as a student. If they are one, name a `roster`, or add an \
                 alias under [class.aliases]"
            )),
            _ => None,
        }
    }
}

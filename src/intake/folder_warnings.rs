//! Warns the teacher of folders that may be counted for the wrong student, or for a student who is
//! not on the roster.

use std::collections::{HashMap, HashSet};

use super::{Enrolled, Enrolment};
use crate::config::Paths;
use crate::lms::Accounts;
use crate::model::{FolderId, Notice, StudentId};
use crate::names::{Clue, TeamColumn, sorted_words};
use crate::problems::Catalog;
use crate::text;

/// For each personal name that appears in folder names, the students who own those folders. The key
/// is the name's [`sorted_words`].
type StudentsByName<'a> = HashMap<Vec<String>, HashSet<&'a StudentId>>;

/// A warning about one folder.
pub(super) struct FolderWarning {
    notice: Notice,
    /// The roster's columns in which a team has the same name as the folder. A download names a
    /// group's folder after the group, so such a folder may be a team's and not a stranger's.
    team_columns: Vec<TeamColumn>,
}

impl Enrolment {
    /// The warnings about students' folders.
    ///
    /// A folder that is named after a team gets no warning, provided that the team is in the
    /// roster's column `team`, or in a column that some problem takes its teams from. Any other
    /// column may hold people's names rather than teams.
    pub fn folder_warnings(&self, catalog: &Catalog) -> impl Iterator<Item = &Notice> {
        let usual = TeamColumn::usual();
        let holds_teams = move |column: &TeamColumn| {
            *column == usual
                || catalog
                    .folders
                    .iter()
                    .any(|it| it.settings.teams() == Some(column))
        };
        let folder_warnings = self
            .folder_warnings
            .iter()
            .filter(move |warning| !warning.team_columns.iter().any(&holds_teams));
        folder_warnings.map(|warning| &warning.notice)
    }

    pub(super) fn find_folder_warnings(
        &self,
        accounts: &Accounts,
        paths: &Paths,
    ) -> Vec<FolderWarning> {
        let student_folders = || {
            self.students.values().flat_map(|enrolled| {
                enrolled
                    .student_folders
                    .iter()
                    .map(move |student_folder| (enrolled, &student_folder.id))
            })
        };
        let mut students_by_name = StudentsByName::new();
        for (enrolled, folder) in student_folders() {
            if let Some(Clue::Name(name)) = self.directory.clue(folder) {
                students_by_name
                    .entry(sorted_words(name))
                    .or_default()
                    .insert(&enrolled.student.id);
            }
        }
        let root = paths.shown(&paths.submissions);
        let folder_warnings = student_folders().filter_map(|(enrolled, folder)| {
            let message = self.warning_about(enrolled, folder, accounts, &students_by_name)?;
            let is_on_roster = enrolled.student.name.is_some();
            let teams = enrolled.teams.iter().filter(|_| !is_on_roster);
            Some(FolderWarning {
                notice: Notice::warning(root.join(folder.as_str()), message),
                team_columns: teams.map(|team| team.column.clone()).collect(),
            })
        });
        folder_warnings.collect()
    }

    /// The warning about one of the student's folders, if there is reason for one.
    fn warning_about(
        &self,
        enrolled: &Enrolled,
        folder: &FolderId,
        accounts: &Accounts,
        students_by_name: &StudentsByName,
    ) -> Option<String> {
        let directory = &self.directory;
        let student = &enrolled.student.id;
        if let Some(row) = directory.row(student.as_str()) {
            return (directory.is_joined_by_number(folder) && !accounts.is_imported(folder)).then(|| format!(
                "this counts for {student} ({}) only because its name ends in that number. If that is right, add the alias \
                 \"{folder}\" = \"{student}\" under [class.aliases]; if not, rename it, or add an alias to its real owner",
                row.name
            ));
        }
        match directory.clue(folder) {
            Some(Clue::Name(name) | Clue::SharedName(name)) if !directory.called_in_either_order(name).is_empty() => Some(format!(
                "more than one student is called {name}, so this folder is graded separately from {} on the roster. Say whose folder it is with the \
                 alias \"{folder}\" = \"<id>\" under [class.aliases], or give `import` or `export` a Moodle --worksheet that has ID numbers",
                text::list(directory.called_in_either_order(name).iter().map(|row| &row.id), 10)
            )),
            _ if !directory.roster().is_empty() => Some(
                "this student is not on the roster, and is graded all the same. Add a row, or an alias under [class.aliases]".into(),
            ),
            Some(Clue::Name(name)) if students_by_name[&sorted_words(name)].len() > 1 => Some(format!(
                "another folder also has the name {name}, and the two count as different students. If they are the same person, name a `roster`, or add an \
                 alias under [class.aliases]"
            )),
            _ => None,
        }
    }
}

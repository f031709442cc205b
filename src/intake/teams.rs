//! Forms teams from the roster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Enrolled, Enrolment};
use crate::model::{Student, StudentId, TeamId};
use crate::names::{Clue, RosterStatus, TeamColumn, label_key};
use crate::problems::ProblemFolder;

/// A team with more members is not used. Its name is probably a word for "none", or its column
/// holds something other than teams.
pub const MAX_TEAM_MEMBERS: usize = 30;

/// The students whose rows have the same team name in one column of the roster.
#[derive(PartialEq)]
pub struct Team {
    pub id: TeamId,
    /// Teams in different columns are unrelated, even if they have the same name.
    pub column: TeamColumn,
    /// The team's name, as the row of its first member spells it.
    pub name: String,
    /// The members who are in the class. If a download made a folder that is named after the team,
    /// that folder counts as a member too.
    pub members: Vec<Student>,
    /// The members who have dropped the class. Their favours do not apply to the team. They still
    /// help to recognise the team, so that it has its work when they return.
    pub(super) dropped_members: Vec<StudentId>,
}

impl Enrolled {
    /// The team that shares this student's work on a problem.
    pub fn team_at(&self, problem: &ProblemFolder) -> Option<&Arc<Team>> {
        let column = problem.settings.teams()?;
        self.teams.iter().find(|team| team.column == *column)
    }
}

impl Enrolment {
    /// Forms the teams of every column of the roster, including columns that no problem uses. The
    /// class list then need not be read again when a problem starts to use another column.
    pub(super) fn form_teams(&mut self) {
        let mut by_column = BTreeMap::<&TeamColumn, BTreeMap<String, Team>>::new();
        for row in self.directory.roster() {
            for (column, name) in &row.teams {
                let new = || Team {
                    id: TeamId(0),
                    column: column.clone(),
                    name: name.clone(),
                    members: Vec::new(),
                    dropped_members: Vec::new(),
                };
                let team = by_column
                    .entry(column)
                    .or_default()
                    .entry(label_key(name))
                    .or_insert_with(new);
                match row.status {
                    RosterStatus::Active => {
                        team.members.push(self.students[&row.id].student.clone())
                    }
                    RosterStatus::Dropped => team.dropped_members.push(row.id.clone()),
                }
            }
        }
        // A folder that is not on the roster, but is named after a team, joins that team.
        for Enrolled { student, .. } in self
            .students
            .values()
            .filter(|it| it.student.name.is_none())
        {
            let key =
                student
                    .folders
                    .iter()
                    .find_map(|folder| match self.directory.clue(folder)? {
                        Clue::Name(name) => Some(label_key(name)),
                        Clue::Id(_) | Clue::SharedName(_) | Clue::Nothing => None,
                    });
            for team in by_column
                .values_mut()
                .filter_map(|teams| teams.get_mut(key.as_ref()?))
            {
                team.members.push(student.clone());
            }
        }
        let columns = by_column
            .into_values()
            .map(|teams| teams.into_values().collect())
            .collect();
        self.teams = self.with_ids(columns).into_iter().map(Arc::new).collect();
        for team in self.teams.iter().filter(|team| team.is_usable()) {
            self.usable_teams.insert(team.id);
            for member in team.member_ids() {
                self.students
                    .entry(member)
                    .and_modify(|enrolled| enrolled.teams.push(team.clone()));
            }
        }
    }
}

impl Team {
    /// Whether the team is small enough. Dropped members count, so that one student's leaving
    /// cannot turn thirty others into a team.
    pub fn is_usable(&self) -> bool {
        self.members.len() + self.dropped_members.len() <= MAX_TEAM_MEMBERS
    }

    /// The ids of all members, including those who have dropped the class.
    pub(super) fn member_ids(&self) -> BTreeSet<StudentId> {
        let in_class = self.members.iter().map(|member| &member.id);
        in_class.chain(&self.dropped_members).cloned().collect()
    }
}

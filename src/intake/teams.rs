//! The roster's teams, and the terms that hold for each student.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Enrolled, Enrolment};
use crate::config::Party;
use crate::grading::Terms;
use crate::model::{Clock, Student, StudentId};
use crate::names::{Clue, label_key};
use crate::problems::ProblemFolder;

/// A larger one is likelier a word for "none", or a column that means something else.
pub const MAX_TEAM_MEMBERS: usize = 30;

#[derive(PartialEq)]
pub struct Team {
    /// As the roster first has it.
    pub name: String,
    /// A folder that a download names after the team is one of them.
    pub members: Vec<Student>,
}

impl Enrolled {
    /// The team that shares this student's work on a problem.
    pub fn team_at(&self, problem: &ProblemFolder) -> Option<&Team> {
        self.team.as_deref().filter(|team| problem.settings.teams && team.members.len() <= MAX_TEAM_MEMBERS)
    }
}

impl Enrolment {
    pub fn terms(&self, problem: &ProblemFolder, enrolled: &Enrolled, clock: Clock) -> Terms {
        let party = |student: &'_ Student| {
            let table =
                problem.settings.adjustments.iter().find(|it| self.meant_by(&it.student) == student.id);
            Party {
                table,
                section: student.section.as_deref().and_then(|name| problem.settings.section(name)),
            }
        };
        let team: Vec<_> =
            enrolled.team_at(problem).iter().flat_map(|team| &team.members).map(party).collect();
        problem.settings.terms(party(&enrolled.student), &team, clock)
    }

    pub(super) fn form_teams(&mut self) {
        let mut teams = BTreeMap::<String, (&str, Vec<StudentId>)>::new();
        for row in self.directory.roster() {
            if let Some(team) = &row.team {
                teams.entry(label_key(team)).or_insert((team, Vec::new())).1.push(row.id.clone());
            }
        }
        for Enrolled { student, .. } in self.students.values().filter(|it| it.student.name.is_none()) {
            let name = student.folders.iter().find_map(|folder| match self.directory.clue(folder)? {
                Clue::Name(name) => Some(label_key(name)),
                Clue::SharedName(_) | Clue::Nothing => None,
            });
            if let Some((_, members)) = name.and_then(|name| teams.get_mut(&name)) {
                members.push(student.id.clone());
            }
        }
        for (name, ids) in teams.into_values() {
            let members = ids.iter().map(|id| self.students[id].student.clone()).collect();
            let team = Arc::new(Team { name: name.to_owned(), members });
            for id in ids {
                self.students.entry(id).and_modify(|enrolled| enrolled.team = Some(team.clone()));
            }
        }
    }
}

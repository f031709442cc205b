//! Notices that a team has a new or a withdrawn attempt, so that all of its members are graded
//! again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::Course;
use crate::intake::Team;
use crate::model::{AttemptId, StudentId, TeamId};
use crate::store::Store;

/// The state of each team's work when its members were last graded.
#[derive(Default)]
pub struct NewestTeamAttempts(HashMap<TeamId, TeamWork>);

#[derive(Clone, Copy, PartialEq)]
struct TeamWork {
    newest: AttemptId,
    /// The sum of [`Store::withdrawal_mark`] over the members' folders.
    withdrawals: i64,
}

impl TeamWork {
    fn read(team: &Team, store: &Store) -> Result<Self> {
        let folders = team.members.iter().flat_map(|member| &member.folders);
        let marks = folders.map(|folder| store.withdrawal_mark(folder));
        Ok(Self {
            newest: store.newest_attempt_of(team.id)?,
            withdrawals: marks.sum::<Result<_>>()?,
        })
    }
}

impl NewestTeamAttempts {
    /// Returns the teams of students who are about to be graded, and notes the newest attempt of
    /// any team that is not tracked yet. Pass the teams to [`Self::members_behind`] after grading.
    pub fn watch(&mut self, students: &[StudentId], course: &Course) -> Result<Vec<Arc<Team>>> {
        let enrolled = students
            .iter()
            .filter_map(|student| course.enrolment.students.get(student));
        let problems = &course.catalog.folders;
        let teams = enrolled.flat_map(|enrolled| {
            problems
                .iter()
                .filter_map(|problem| enrolled.team_at(problem))
        });
        let teams: BTreeMap<_, _> = teams.map(|team| (team.id, team.clone())).collect();
        for (id, team) in &teams {
            if !self.0.contains_key(id) {
                self.0.insert(*id, TeamWork::read(team, &course.store)?);
            }
        }
        Ok(teams.into_values().collect())
    }

    /// Returns the members who may have been graded without a teammate's latest attempt.
    pub fn members_behind(
        &mut self,
        teams: Vec<Arc<Team>>,
        store: &Store,
    ) -> Result<Vec<StudentId>> {
        let mut behind = Vec::new();
        for team in teams {
            let work = TeamWork::read(&team, store)?;
            if self.0.insert(team.id, work) != Some(work) {
                behind.extend(team.members.iter().map(|member| member.id.clone()));
            }
        }
        // A student may be in two of the teams, and must not be graded twice in one batch.
        behind.sort();
        behind.dedup();
        Ok(behind)
    }
}

//! Notices that a team has a new attempt, so that all of its members are graded again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::Course;
use crate::intake::Team;
use crate::model::{AttemptId, StudentId, TeamId};
use crate::store::Store;

/// Each team's newest attempt when its members were last graded.
#[derive(Default)]
pub struct NewestTeamAttempts(HashMap<TeamId, AttemptId>);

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
        for team in teams.keys() {
            if !self.0.contains_key(team) {
                self.0.insert(*team, course.store.newest_attempt_of(*team)?);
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
            let newest = store.newest_attempt_of(team.id)?;
            if self.0.insert(team.id, newest) != Some(newest) {
                behind.extend(team.members.iter().map(|member| member.id.clone()));
            }
        }
        // A student may be in two of the teams, and must not be graded twice in one batch.
        behind.sort();
        behind.dedup();
        Ok(behind)
    }
}

//! Notices that a team has a new attempt, which is news for all of its members.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::Course;
use crate::intake::Team;
use crate::model::{AttemptId, StudentId};
use crate::names::TeamColumn;
use crate::store::Store;

/// Each team's newest attempt when its members were last graded, by its column and name.
#[derive(Default)]
pub struct TeamWork(HashMap<(TeamColumn, String), AttemptId>);

impl TeamWork {
    /// The teams of students who are about to be graded.
    pub fn watch(&mut self, students: &[StudentId], course: &Course) -> Result<Vec<Arc<Team>>> {
        let enrolled = students.iter().filter_map(|student| course.enrolment.students.get(student));
        let problems = &course.catalog.folders;
        let teams =
            enrolled.flat_map(|enrolled| problems.iter().filter_map(|problem| enrolled.team_at(problem)));
        let teams: BTreeMap<_, _> = teams.map(|team| (key(team), team.clone())).collect();
        for (key, team) in &teams {
            if !self.0.contains_key(key) {
                self.0.insert(key.clone(), newest(team, &course.store)?);
            }
        }
        Ok(teams.into_values().collect())
    }

    /// Those who may have been graded without a teammate's latest attempt.
    pub fn members_behind(&mut self, teams: Vec<Arc<Team>>, store: &Store) -> Result<Vec<StudentId>> {
        let mut behind = Vec::new();
        for team in teams {
            let newest = newest(&team, store)?;
            if self.0.insert(key(&team), newest) != Some(newest) {
                behind.extend(team.members.iter().map(|member| member.id.clone()));
            }
        }
        Ok(behind)
    }
}

fn key(team: &Team) -> (TeamColumn, String) {
    (team.column.clone(), team.name.clone())
}

fn newest(team: &Team, store: &Store) -> Result<AttemptId> {
    let mut folders = team.members.iter().flat_map(|member| &member.folders);
    folders
        .try_fold(AttemptId::default(), |newest, folder| Ok(newest.max(store.newest_attempt_from(folder)?)))
}

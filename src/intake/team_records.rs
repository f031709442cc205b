//! Keeps the stored teams in step with the roster, and gives teams the work that their members did
//! for them.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::{Enrolment, Team};
use crate::model::TeamId;
use crate::names::TeamColumn;
use crate::names::team_moves::{TeamSnapshot, continued_teams};
use crate::problems::Catalog;
use crate::store::{Store, StoredTeam};

impl Enrolment {
    /// Gives each team the id of the stored team that it continues, or else an unused id. `columns`
    /// has one list of teams for each column of the roster.
    pub(super) fn with_ids(&self, mut columns: Vec<Vec<Team>>) -> Vec<Team> {
        let mut last_id = self
            .stored_teams
            .iter()
            .map(|team| team.id.0)
            .max()
            .unwrap_or(0);
        for teams in &mut columns {
            let stored: Vec<_> = self
                .stored_teams
                .iter()
                .filter(|old| old.column == teams[0].column)
                .collect();
            let earlier = stored.iter().map(|old| TeamSnapshot {
                name: &old.name,
                members: old
                    .members
                    .iter()
                    .map(|member| self.directory.student(member.as_str()))
                    .collect(),
                is_present: old.is_present,
            });
            let today = teams.iter().map(|team| TeamSnapshot {
                name: &team.name,
                members: team.member_ids(),
                is_present: true,
            });
            let continued = continued_teams(&Vec::from_iter(earlier), &Vec::from_iter(today));
            for (team, continued) in teams.iter_mut().zip(continued) {
                last_id += i64::from(continued.is_none());
                team.id = continued.map_or(TeamId(last_id), |old| stored[old].id);
            }
        }
        columns.into_iter().flatten().collect()
    }

    /// Stores the teams of each column that a problem uses or has used, and then gives those teams
    /// their members' work. This must run before the members are graded, since a team's id means
    /// nothing until it is stored.
    pub fn record_teams(&self, catalog: &Catalog, store: &Store) -> Result<()> {
        if self.is_roster_unreadable {
            return Ok(());
        }
        let in_use: BTreeSet<_> = catalog
            .folders
            .iter()
            .filter_map(|problem| problem.settings.teams())
            .collect();
        let stored: HashMap<_, _> = store
            .teams()?
            .into_iter()
            .map(|team| (team.id, team))
            .collect();
        let tracked: HashSet<_> = stored
            .values()
            .map(|team| &team.column)
            .chain(in_use.iter().copied())
            .collect();
        let present = self
            .teams
            .iter()
            .filter(|team| tracked.contains(&team.column) && team.is_usable());
        let gone = stored
            .values()
            .filter(|team| !self.usable_teams.contains(&team.id));
        let changed: Vec<_> = present
            .map(|team| team.to_stored())
            .chain(gone.map(|team| StoredTeam {
                is_present: false,
                ..team.clone()
            }))
            .filter(|team| stored.get(&team.id) != Some(team))
            .collect();
        if !changed.is_empty() {
            store.write(|to| changed.iter().try_for_each(|team| to.set_team(team)))?;
        }
        in_use
            .into_iter()
            .try_for_each(|column| self.give_work_to_teams(column, catalog, store))
    }

    /// Gives teams the attempts that their members handed in before they had a team, or before the
    /// problem had teams. Such an attempt goes to the student's first team for the problem, and
    /// stays with that team if the student moves on.
    fn give_work_to_teams(
        &self,
        column: &TeamColumn,
        catalog: &Catalog,
        store: &Store,
    ) -> Result<()> {
        let problems = catalog
            .folders
            .iter()
            .filter(|problem| problem.settings.teams() == Some(column));
        let names: Vec<_> = problems
            .flat_map(|problem| catalog.aliases.names_of(&problem.id))
            .collect();
        let teams = self
            .teams
            .iter()
            .filter(|team| team.column == *column && team.is_usable());
        let team_of: HashMap<_, _> = teams
            .flat_map(|team| {
                team.members
                    .iter()
                    .flat_map(|member| &member.folders)
                    .map(|folder| (folder, team.id))
            })
            .collect();
        let work = store.work_without_a_team(column, &names)?;
        let given: Vec<_> = work
            .iter()
            .filter_map(|(folder, attempt)| Some((*attempt, *team_of.get(folder)?)))
            .collect();
        if given.is_empty() {
            return Ok(());
        }
        store.write(|to| {
            given
                .iter()
                .try_for_each(|(attempt, team)| to.give_to_team(*attempt, *team))
        })
    }
}

impl Team {
    fn to_stored(&self) -> StoredTeam {
        StoredTeam {
            id: self.id,
            column: self.column.clone(),
            name: self.name.clone(),
            is_present: true,
            members: self.member_ids().into_iter().collect(),
        }
    }
}

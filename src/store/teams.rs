//! The teams as they were last seen in the roster, and the attempts that they own.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{AttemptId, FolderId, ProblemId, StudentId, TeamId};
use crate::names::TeamColumn;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredTeam {
    pub id: TeamId,
    pub column: TeamColumn,
    pub name: String,
    /// False once the roster no longer has the team. Its last members are kept, to recognise it if
    /// it comes back.
    pub is_present: bool,
    /// The members' ids, sorted.
    pub members: Vec<StudentId>,
}

impl Store {
    pub fn teams(&self) -> Result<Vec<StoredTeam>> {
        let mut teams = BTreeMap::new();
        self.rows(
            "SELECT id, roster_column, name, is_present FROM teams",
            [],
            |row| {
                let team = StoredTeam {
                    id: row.get(0)?,
                    column: TeamColumn::new(row.get_ref(1)?.as_str()?),
                    name: row.get(2)?,
                    is_present: row.get(3)?,
                    members: Vec::new(),
                };
                Ok(teams.insert(team.id, team))
            },
        )?;
        self.rows(
            "SELECT team, name FROM team_members JOIN students ON id = student",
            [],
            |row| {
                if let Some(team) = teams.get_mut(&row.get(0)?) {
                    team.members.push(row.get(1)?);
                }
                Ok(())
            },
        )?;
        teams.values_mut().for_each(|team| team.members.sort());
        Ok(teams.into_values().collect())
    }

    /// The id of the newest attempt that the team owns, or 0 if there is none.
    pub fn newest_attempt_of(&self, team: TeamId) -> Result<AttemptId> {
        let newest = self.first(
            "SELECT ifnull(max(id), 0) FROM attempts WHERE team = ?",
            [team],
        )?;
        Ok(AttemptId(newest.unwrap_or(0)))
    }

    /// Finds the attempts at these problems that no team of `column` owns. Each comes with the name
    /// that it was handed in under.
    pub fn work_without_a_team(
        &self,
        column: &TeamColumn,
        problems: &[&ProblemId],
    ) -> Result<Vec<(FolderId, AttemptId)>> {
        let sql = "SELECT students.name, attempts.id FROM attempts \
                   CROSS JOIN students ON students.id = student \
                   WHERE problem IN (SELECT id FROM problems WHERE name IN (SELECT value FROM json_each(?))) \
                   AND (team IS NULL OR team NOT IN (SELECT id FROM teams WHERE roster_column = ?))";
        let values = params![serde_json::to_string(problems)?, column.as_str()];
        self.rows(sql, values, |row| Ok((row.get(0)?, AttemptId(row.get(1)?))))
    }
}

impl Transaction<'_> {
    pub fn rename_team(&self, old_name: &str, new_name: &str) -> Result<()> {
        self.execute(
            "UPDATE teams SET name = ? WHERE name = ?",
            [new_name, old_name],
        )
        .map(drop)
    }

    pub fn set_team(&self, team: &StoredTeam) -> Result<()> {
        let sql = "INSERT INTO teams (id, roster_column, name, is_present) VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET name = ?3, is_present = ?4";
        self.execute(
            sql,
            params![team.id, team.column.as_str(), team.name, team.is_present],
        )?;
        self.execute("DELETE FROM team_members WHERE team = ?", [team.id])?;
        for member in &team.members {
            let sql = "INSERT INTO team_members (team, student) VALUES (?, ?)";
            self.execute(sql, params![team.id, self.student_id(&member.into())?])?;
        }
        Ok(())
    }

    pub fn give_to_team(&self, attempt: AttemptId, team: TeamId) -> Result<()> {
        self.note_edit(attempt);
        self.execute(
            "UPDATE attempts SET team = ? WHERE id = ?",
            params![team, attempt.0],
        )
        .map(drop)
    }
}

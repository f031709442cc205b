//! Recognises today's teams among those that the roster had before.
//!
//! A team owns its attempts, so it must keep its id through a new name or a change of members.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::label_key;
use crate::model::StudentId;

/// The name and the members of a team in one column of the roster.
pub struct TeamSnapshot<'a> {
    pub name: &'a str,
    pub members: BTreeSet<StudentId>,
    /// False for an earlier team that had already left the roster.
    pub is_present: bool,
}

/// Returns, for each of today's teams, the position of the earlier team that it continues.
pub fn continued_teams(earlier: &[TeamSnapshot], today: &[TeamSnapshot]) -> Vec<Option<usize>> {
    let mut matching = Matching {
        earlier,
        today,
        continues: vec![None; today.len()],
        is_taken: vec![false; earlier.len()],
    };
    // Members come before names, so that two teams can swap names. One student alone is weaker
    // evidence than a name: they may have moved to another team that everyone else has left.
    matching
        .pair_by(|team| (team.is_present && team.members.len() > 1).then(|| team.members.clone()));
    matching.pair_by(|team| team.is_present.then(|| label_key(team.name)));
    matching.pair_by_majority();
    matching.pair_by(|team| Some(team.members.clone()));
    matching.pair_by(|team| Some(label_key(team.name)));
    matching.continues
}

/// The pairs of earlier and current teams that have been found so far.
struct Matching<'a> {
    earlier: &'a [TeamSnapshot<'a>],
    today: &'a [TeamSnapshot<'a>],
    /// For each of today's teams, the position of the earlier team that it is paired with.
    continues: Vec<Option<usize>>,
    /// For each earlier team, whether it has been paired.
    is_taken: Vec<bool>,
}

impl Matching<'_> {
    /// Pairs the remaining teams that have the same key. Among earlier teams with one key, the
    /// newest is chosen.
    fn pair_by<Key: Eq + std::hash::Hash>(&mut self, key: impl Fn(&TeamSnapshot) -> Option<Key>) {
        let free = self
            .earlier
            .iter()
            .enumerate()
            .filter(|(old, _)| !self.is_taken[*old]);
        let by_key: HashMap<_, _> = free
            .filter_map(|(old, team)| Some((key(team)?, old)))
            .collect();
        for (new, team) in self.today.iter().enumerate() {
            if let Some(old) = key(team).and_then(|key| by_key.get(&key)) {
                self.pair(*old, new);
            }
        }
    }

    /// Follows a team that got a new name and lost or gained members in the same edit. Only its
    /// members who are now in unpaired teams are counted, and more than half of those members must
    /// be in the same team.
    fn pair_by_majority(&mut self) {
        let unpaired = self
            .today
            .iter()
            .enumerate()
            .filter(|(new, _)| self.continues[*new].is_none());
        let team_of: HashMap<_, _> = unpaired
            .flat_map(|(new, team)| team.members.iter().map(move |member| (member, new)))
            .collect();
        let mut candidates = Vec::new();
        for (old, team) in self
            .earlier
            .iter()
            .enumerate()
            .filter(|(_, team)| team.is_present)
        {
            let mut destinations: Vec<_> = team
                .members
                .iter()
                .filter_map(|member| team_of.get(member))
                .collect();
            destinations.sort();
            let majority = destinations
                .chunk_by(|a, b| a == b)
                .find(|together| 2 * together.len() > destinations.len());
            candidates
                .extend(majority.map(|together| (Reverse(together.len()), old, *together[0])));
        }
        candidates.sort();
        candidates
            .into_iter()
            .for_each(|(_, old, new)| self.pair(old, new));
    }

    fn pair(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.continues[new].is_none() {
            self.is_taken[old] = true;
            self.continues[new] = Some(old);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `red:ab` is the team red with the members a and b. A leading `-` marks a team that has left
    /// the roster.
    fn lineups(text: &str) -> Vec<TeamSnapshot<'_>> {
        let teams = text.split(' ').filter_map(|team| team.split_once(':'));
        let lineups = teams.map(|(name, members)| TeamSnapshot {
            name: name.trim_start_matches('-'),
            members: members
                .chars()
                .map(|member| StudentId::new(member.to_string()))
                .collect(),
            is_present: !name.starts_with('-'),
        });
        lineups.collect()
    }

    #[test]
    fn a_team_is_recognised_through_each_kind_of_edit() {
        for (edit, earlier, today, expected) in [
            (
                "a rename",
                "red:ab blue:c",
                "green:ab gold:c",
                vec![Some(0), Some(1)],
            ),
            (
                "swapped names",
                "red:ab blue:cd",
                "blue:ab red:cd",
                vec![Some(0), Some(1)],
            ),
            (
                "swapped students",
                "red:ab blue:cd",
                "red:ac blue:bd",
                vec![Some(0), Some(1)],
            ),
            (
                "swapped students who work alone",
                "red:a blue:b",
                "red:b blue:a",
                vec![Some(0), Some(1)],
            ),
            (
                "a rename as one member moves",
                "red:ab blue:c",
                "green:b blue:ac",
                vec![Some(0), Some(1)],
            ),
            (
                "one member starts a team",
                "red:abc",
                "green:a red:bc",
                vec![None, Some(0)],
            ),
            (
                "an even split",
                "red:ab",
                "green:a gold:b",
                vec![None, None],
            ),
            ("a merger", "red:a blue:bc", "green:abc", vec![Some(1)]),
            (
                "a return under the same name",
                "-red:ab",
                "Red:ac",
                vec![Some(0)],
            ),
            (
                "a return with the same members",
                "-red:ab",
                "green:ab",
                vec![Some(0)],
            ),
        ] {
            assert_eq!(
                continued_teams(&lineups(earlier), &lineups(today)),
                expected,
                "{edit}"
            );
        }
    }
}

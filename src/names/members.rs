//! Works out which student an account on Moodle or Canvas stands for. Only ids are compared, because
//! a name is neither unique nor hard to change.

use std::collections::{BTreeMap, HashMap};

use super::{Directory, RosterRow, RosterStatus, composed, is_usable_id};
use crate::model::platform::Member;
use crate::model::{StudentId, UserId};

/// What a learner's account turned out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Match {
    Student(StudentId),
    /// The account has this student's id, but so has another account.
    Contested(StudentId),
    NotOnRoster,
}

/// Matches each learner who is in the course.
///
/// A match that a launch has stored holds for as long as its student is on the roster, whatever ID
/// number the account has later. Moodle lets people edit their ID number unless that is turned off,
/// so if two accounts give the same id, neither gets a new match.
pub fn match_all(members: &[Member], directory: &Directory) -> HashMap<UserId, Match> {
    let stored = |member: &Member| {
        let student = directory.student(member.student.as_ref()?.as_str());
        directory.row(student.as_str()).map(|row| &row.id)
    };
    let learners = || members.iter().filter(|it| it.is_learner() && !it.has_left);
    let owners = members.iter().filter_map(stored);
    let claims = learners().filter(|it| stored(it).is_none());
    let mut accounts = HashMap::<&StudentId, usize>::new();
    for student in owners.chain(claims.filter_map(|it| claimed_student(it, directory))) {
        *accounts.entry(student).or_default() += 1;
    }
    let matched = learners().map(|member| {
        let found = match (stored(member), claimed_student(member, directory)) {
            (Some(student), _) => Match::Student(student.clone()),
            (None, Some(student)) if accounts[student] == 1 => Match::Student(student.clone()),
            (None, Some(student)) => Match::Contested(student.clone()),
            (None, None) => Match::NotOnRoster,
        };
        (member.user.clone(), found)
    });
    matched.collect()
}

/// The student on the roster whose id the account gives now.
pub fn claimed_student<'a>(member: &Member, directory: &'a Directory) -> Option<&'a StudentId> {
    let row = ids_of(member).find_map(|id| directory.row_or_alias(&id));
    row.map(|row| &row.id)
}

/// The id of an account that has no ID number. An alias can turn it into a student's id.
pub fn fallback_id(user: &UserId) -> String {
    format!("user-{}", user.as_str().replace('/', "_"))
}

/// Makes a roster from the learners, for a workspace that has none.
pub fn as_roster(members: &[Member], aliases: &BTreeMap<String, String>) -> Vec<RosterRow> {
    let mut learners: Vec<_> = members.iter().filter(|it| it.is_learner()).collect();
    // If several accounts have the same id, the row takes its name and status from the account that
    // is already matched.
    learners.sort_by_key(|member| (member.student.is_none(), member.has_left));
    let mut rows = BTreeMap::new();
    for member in learners {
        let stored = member.student.iter().map(|name| name.as_str().to_owned());
        let Some(id) = stored.chain(ids_of(member)).next() else {
            continue;
        };
        let id = aliases.get(&id).unwrap_or(&id);
        let id = super::without_zero_decimals(id);
        rows.entry(id.to_lowercase()).or_insert_with(|| RosterRow {
            status: if member.has_left {
                RosterStatus::Dropped
            } else {
                RosterStatus::Active
            },
            ..RosterRow::new(id, &composed(&member.name))
        });
    }
    rows.into_values().collect()
}

/// The ids that an account may have on the roster, best first.
fn ids_of(member: &Member) -> impl Iterator<Item = String> {
    let given = [&member.id_number, &member.custom_id].into_iter().flatten();
    let all = given
        .map(|id| composed(id))
        .chain([fallback_id(&member.user)]);
    all.filter(|id| is_usable_id(id))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FolderId;
    use crate::model::platform::Role;

    fn learner(user: &str, id_number: &str) -> Member {
        Member {
            user: UserId::new(user),
            name: "Ann".into(),
            id_number: Some(id_number.to_owned()).filter(|id| !id.is_empty()),
            listed_role: Some(Role::Learner),
            ..Member::default()
        }
    }

    fn matched_with(student: &str, member: Member) -> Member {
        Member {
            student: Some(FolderId::new(student)),
            ..member
        }
    }

    /// The match of each member, against a roster of 41 (Ann) and 42 (Bob).
    fn matches(members: &[Member]) -> Vec<String> {
        let roster = vec![RosterRow::new("41", "Ann"), RosterRow::new("42", "Bob")];
        let aliases = [("user-9".to_owned(), "42".to_owned())];
        let found = match_all(
            members,
            &Directory::new(aliases.into(), roster, HashMap::new()),
        );
        let words = members.iter().map(|member| match found.get(&member.user) {
            Some(Match::Student(id)) => id.to_string(),
            Some(Match::Contested(id)) => format!("contests {id}"),
            Some(Match::NotOnRoster) => "unknown".into(),
            None => "no learner".into(),
        });
        words.collect()
    }

    #[test]
    fn only_an_exact_id_or_an_alias_matches() {
        let members = [
            learner("1", ""),
            learner("2", "Ann"),
            learner("3", "kim_41"),
            learner("9", ""),
        ];
        assert_eq!(matches(&members), ["unknown", "unknown", "unknown", "42"]);
    }

    #[test]
    fn the_custom_id_is_tried_after_the_id_number() {
        let with_custom = |member| Member {
            custom_id: Some("42".into()),
            ..member
        };
        assert_eq!(matches(&[with_custom(learner("1", "41"))]), ["41"]);
        assert_eq!(matches(&[with_custom(learner("1", "other"))]), ["42"]);
    }

    #[test]
    fn a_stored_match_outlasts_an_edited_id_number() {
        let members = [
            matched_with("41", learner("1", "42")),
            learner("2", "42"),
            learner("3", "41"),
        ];
        assert_eq!(matches(&members), ["41", "42", "contests 41"]);
    }

    #[test]
    fn an_id_that_two_accounts_give_matches_neither() {
        assert_eq!(
            matches(&[learner("1", "41"), learner("2", "41")]),
            ["contests 41", "contests 41"]
        );
    }

    #[test]
    fn a_student_who_has_left_the_platform_cannot_be_taken_over() {
        let gone = Member {
            has_left: true,
            ..matched_with("41", learner("1", "41"))
        };
        assert_eq!(
            matches(&[gone, learner("2", "41")]),
            ["no learner", "contests 41"]
        );
    }

    #[test]
    fn a_roster_is_made_of_learners_with_usable_ids() {
        let assistant = Member {
            launched_role: Some(Role::Teacher),
            ..learner("4", "44")
        };
        let gone = Member {
            has_left: true,
            ..learner("5", "45")
        };
        let members = [
            learner("1", "41"),
            learner("2", ""),
            learner("3", "../x"),
            assistant,
            gone,
        ];
        let rows = as_roster(&members, &BTreeMap::new());
        let rows: Vec<_> = rows
            .iter()
            .map(|row| (row.id.as_str(), row.status))
            .collect();
        let active = RosterStatus::Active;
        assert_eq!(
            rows,
            [
                ("41", active),
                ("45", RosterStatus::Dropped),
                ("user-2", active),
                ("user-3", active)
            ]
        );
    }
}

//! Joins the people on Moodle or Canvas to the class, and warns of those who cannot be joined.

use std::collections::HashSet;

use anyhow::Result;

use super::Enrolment;
use crate::config::{Config, Paths};
use crate::model::platform::Member;
use crate::model::{Notice, StudentId};
use crate::names::members::{self, Match};
use crate::store::Store;
use crate::text;

/// The most accounts that each get a warning of their own, and the most that one warning names.
const MAX_NAMED: usize = 20;

/// The stored members of the course that `[lti]` names. The list is empty if `[lti]` names no
/// course.
pub(super) fn read(config: &Config, store: &Store) -> Result<Vec<Member>> {
    let course = config
        .platform_course()
        .map(|key| store.platform_course(&key));
    match course.transpose()?.flatten() {
        Some(course) => store.platform_members(course.id),
        None => Ok(Vec::new()),
    }
}

impl Enrolment {
    pub(super) fn match_members(&mut self, members: &[Member], paths: &Paths) {
        if self.is_roster_unreadable {
            return;
        }
        let matches = members::match_all(members, &self.directory);
        let mut warnings = Vec::new();
        let mut unknown_in_list = Vec::new();
        for member in members {
            match matches.get(&member.user) {
                None => {}
                Some(Match::NotOnRoster) if member.launched_role.is_none() => {
                    unknown_in_list.push(member)
                }
                Some(found) => {
                    warnings.extend(self.warning_about_member(member, found));
                    if let Match::Student(student) = found
                        && self.students.contains_key(student)
                    {
                        self.platform_users
                            .insert(member.user.clone(), student.clone());
                    }
                }
            }
        }
        if let more @ 1.. = warnings.len().saturating_sub(MAX_NAMED) {
            warnings.truncate(MAX_NAMED);
            warnings.push(format!(
                "there are such warnings about {} on the platform",
                text::count(more, "more account")
            ));
        }
        warnings.extend(warning_about_unknown_learners(&unknown_in_list));
        if members.iter().any(|member| member.listed_role.is_some()) {
            warnings.extend(self.warning_about_students_without_account());
        }
        let file = paths.shown(paths.roster.as_ref().unwrap_or(&paths.config));
        self.notices.extend(
            warnings
                .iter()
                .map(|words| Notice::warning(file.clone(), words.as_str())),
        );
        self.member_warnings = warnings;
    }

    /// What the teacher should know about a learner's match, if anything.
    pub fn warning_about_member(&self, member: &Member, found: &Match) -> Option<String> {
        let who = describe(member);
        let fallback_id = members::fallback_id(&member.user);
        match found {
            Match::NotOnRoster => Some(format!(
                "{who} is not on the roster, and so cannot come in and is sent no score. Add a row, correct the ID number on \
                 the platform, or write \"{fallback_id}\" = \"THEIR ID\" under [class.aliases]"
            )),
            Match::Contested(student) => Some(format!(
                "{who} cannot come in, because another account also has the id {student}. Correct the ID number on the \
                 platform. If the student has moved to this account, take the ID number off the old one, and run `dropjudge lti unlink {student}`"
            )),
            Match::Student(student) => {
                let claimed = members::claimed_student(member, &self.directory)?;
                (claimed != student).then(|| format!(
                    "{who} now has the id of {claimed}, but first came in as {student}, and is still treated as {student}. If that is wrong, run \
                     `dropjudge lti unlink {student}`"
                ))
            }
        }
    }

    fn warning_about_students_without_account(&self) -> Option<String> {
        let matched: HashSet<&StudentId> = self.platform_users.values().collect();
        let listed = self.directory.roster().iter().map(|row| &row.id);
        let lacking = listed.filter(|id| self.students.contains_key(id) && !matched.contains(id));
        let lacking = text::list(lacking, MAX_NAMED);
        (!lacking.is_empty()).then(|| {
            format!(
                "no score is sent for {lacking}, because no learner in the platform's course has their id"
            )
        })
    }
}

/// One warning for all the learners in the member list who match nobody, and have yet to click.
fn warning_about_unknown_learners(members: &[&Member]) -> Option<String> {
    let example = members::fallback_id(&members.first()?.user);
    Some(format!(
        "these learners in the platform's course are not on the roster, and are sent no score: {}. For each who is a student, \
         add a row, correct the ID number on the platform, or write an alias such as \"{example}\" = \"THEIR ID\" under [class.aliases]",
        text::list(members.iter().map(|member| describe(member)), MAX_NAMED)
    ))
}

fn describe(member: &Member) -> String {
    let id = match member.id_number.as_ref().or(member.custom_id.as_ref()) {
        Some(id) => format!("ID number {id}"),
        None => "no ID number".into(),
    };
    let name = text::clip(&member.name, 100);
    format!("{name} ({id}, user {} on the platform)", member.user)
        .trim_start()
        .to_owned()
}

//! Takes a digest of each input of the grader. The ledger compares these digests to tell why a
//! score changed.
//!
//! A problem's name goes into no digest, so renaming a problem is never given as a cause. A
//! student's id goes only into the digest of their team's members.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use super::Course;
use super::scorekeeping::has_verdict;
use crate::grading::{Attempts, ProblemRecord, Scoring, Terms};
use crate::intake::{Allowances, Enrolled};
use crate::ledger::{Basis, Placement, SlipBasis};
use crate::model::{Attempt, Digest, Grant, Print, ProblemId, Verdict, time_to_ns};
use crate::names::{Clue, label_key};
use crate::problems::{Catalog, ProblemFolder};

/// The digests that are the same for every student, worked out once for each reading of the
/// problems.
#[derive(Default)]
pub struct ProblemPrints(HashMap<ProblemId, SharedPrints>);

struct SharedPrints {
    problem: Print,
    written_terms: Print,
    judge: Print,
}

impl ProblemPrints {
    pub fn of(catalog: &Catalog) -> Self {
        let shared = |folder: &ProblemFolder| {
            let languages = folder
                .problem
                .task
                .program_rules()
                .map(|rules| &rules.languages);
            SharedPrints {
                problem: problem_print(folder, catalog),
                written_terms: print(&folder.settings.written_terms()),
                judge: print(&(env!("CARGO_PKG_VERSION"), languages)),
            }
        };
        Self(
            catalog
                .graded()
                .map(|folder| (folder.id.clone(), shared(folder)))
                .collect(),
        )
    }

    /// The digests of all that went into one student's score on one problem.
    pub fn basis(
        &self,
        course: &Course,
        folder: &ProblemFolder,
        enrolled: &Enrolled,
        allowances: &Allowances,
        attempts: &Attempts,
        record: &ProblemRecord,
    ) -> Basis {
        let shared = &self.0[&folder.id];
        let student = &enrolled.student;
        let team = enrolled.team_at(folder);
        let teammates: Vec<_> = team
            .iter()
            .flat_map(|team| &team.members)
            .map(|member| &member.id)
            .collect();
        // An ID number from a worksheet joins a folder to the student, just as an alias does.
        let id_number = |folder| match course.enrolment.directory.clue(folder)? {
            Clue::Id(id) => Some(id.as_str()),
            _ => None,
        };
        let aliases: Vec<_> = student
            .folders
            .iter()
            .filter_map(|folder| {
                let alias = course.config.aliases.get(folder.as_str());
                let owner = alias.map(String::as_str).or_else(|| id_number(folder))?;
                Some((folder.as_str(), owner))
            })
            .collect();
        let all_attempts = || attempts.slots().flatten();
        let rules = &course.config.rules;
        let for_everyone = (
            course.config.clock,
            rules.slip_days,
            rules.zone.as_ref().map(|it| it.iana_name()),
        );
        let circumstances = course.circumstances(folder, enrolled, allowances);
        let start = circumstances.started.map_or(0, time_to_ns);
        let mut ungranted = circumstances.with_grants(|_| false);
        ungranted.started = None;
        let own_terms = Terms {
            comment: None,
            is_shared: false,
            ..folder.settings.terms(&ungranted)
        };
        let of_all_problems =
            |part: fn(&SharedPrints) -> Print| sum(self.0.values().map(|it| part(it).0));
        Basis {
            attempts: sum(all_attempts().map(attempt_print).chain([start])),
            attempt_count: all_attempts().count(),
            problem: sum(record
                .cases
                .iter()
                .map(|case| case.key.digest.short())
                .chain([shared.problem.0])),
            written_terms: print(&(shared.written_terms, for_everyone)),
            own_terms: print(&(own_terms, rules.slip_days)),
            grants: course.grants_print(folder, enrolled, allowances),
            is_set_by_grant: record.terms.are_points_granted || record.terms.is_excused,
            has_judge_error: has_verdict(record, Verdict::JudgeError),
            slip: record.slip_inputs.map(|inputs| SlipBasis {
                spent: record.score.slip_days,
                inputs,
                terms: of_all_problems(|it| it.written_terms),
                problems: of_all_problems(|it| it.problem),
            }),
            roster: print(&(&student.name, aliases)),
            teammates: print(&teammates),
            judge: shared.judge,
            placement: Placement {
                section: student.section.as_deref().map(label_key),
                team_column: folder.settings.teams().cloned(),
                team: team.map(|team| team.id),
                deadline: record.terms.policy.deadline.map(|deadline| deadline.at),
            },
        }
    }
}

impl Course {
    /// A digest of the grants that can affect a student's score on a problem. Slip days are for the
    /// whole term, so a grant of them counts whatever its scope.
    pub(super) fn grants_print(
        &self,
        folder: &ProblemFolder,
        enrolled: &Enrolled,
        allowances: &Allowances,
    ) -> Print {
        let circumstances = self.circumstances(folder, enrolled, allowances);
        let covering = circumstances
            .everyone()
            .flat_map(|party| party.grants.iter().copied());
        let team = enrolled
            .team_at(folder)
            .into_iter()
            .flat_map(|team| &team.members);
        let people = team.chain([&enrolled.student]);
        let of_slip_days = people
            .flat_map(|person| allowances.grants_of(&person.id))
            .filter(|grant| grant.effects.slip_days.is_some());
        sum(covering.chain(of_slip_days).map(grant_print))
    }
}

pub(super) fn attempt_print(attempt: &Attempt) -> i64 {
    time_to_ns(attempt.arrival.ctime) ^ attempt.content.digest().map_or(0, Digest::short)
}

pub(super) fn grant_print(grant: &Grant) -> i64 {
    print(&grant.id).0
}

/// A digest of everything about a problem except its cases' inputs and answers. Those differ
/// between students who have personal cases, so [`ProblemPrints::basis`] adds them for each
/// student.
fn problem_print(folder: &ProblemFolder, catalog: &Catalog) -> Print {
    let problem = &folder.problem;
    let rules = problem.task.program_rules().map(|rules| {
        let included = BTreeMap::from_iter(&rules.included);
        (
            &rules.allowed,
            rules.limits,
            rules.output_bytes,
            rules.source_bytes,
            rules.confinement,
            included,
        )
    });
    let checker = problem.task.checker_program().map(|checker| {
        (
            checker.tool.program.digest,
            checker.tool.limits,
            checker.style,
            checker.passes,
        )
    });
    // A case's name matters only where it puts the case in a group.
    let has_groups = matches!(problem.scoring, Scoring::Groups(_));
    let cases = problem.cases.iter().map(|case| {
        print(&(
            has_groups.then_some(&case.id),
            &case.setup,
            case.revisions.last().map(|revision| revision.id),
        ))
        .0
    });
    let former_names: Vec<_> = catalog
        .aliases
        .names_of(&folder.id)
        .filter(|name| **name != folder.id)
        .collect();
    print(&(
        problem.points,
        &problem.scoring,
        problem.max_file_bytes,
        rules,
        checker,
        sum(cases),
        former_names,
    ))
}

/// A digest of the value's `Debug` text. That text is stable enough, since a digest need only stay
/// the same from one pass to the next. If a new release formats a value differently, its first pass
/// stores the new digest.
fn print(value: &impl Debug) -> Print {
    Print(Digest::of(format!("{value:?}").as_bytes()).short())
}

/// Combines digests so that their order does not matter.
pub(super) fn sum(parts: impl Iterator<Item = i64>) -> Print {
    Print(parts.fold(0, i64::wrapping_add))
}

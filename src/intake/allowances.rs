//! Gathers what one student's terms depend on besides the settings: their grants, their starts of
//! timed problems, and those of their teammates.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::{Enrolled, Enrolment};
use crate::config::{Circumstances, Config, Party};
use crate::grading::Terms;
use crate::model::{Grant, ProblemId, Scope, SetId, Student, StudentId};
use crate::problems::{Catalog, ProblemFolder};
use crate::store::Store;

/// The grants and starts of one student and their teammates. Problems have their current names.
#[derive(Default)]
pub struct Allowances {
    /// The grants that have not been revoked, oldest first.
    grants: BTreeMap<StudentId, Vec<Grant>>,
    starts: Vec<Start>,
}

struct Start {
    student: StudentId,
    problem: ProblemId,
    set: Option<SetId>,
    at: Timestamp,
}

impl Allowances {
    pub fn load(
        enrolled: &Enrolled,
        enrolment: &Enrolment,
        catalog: &Catalog,
        store: &Store,
    ) -> Result<Self> {
        let teams = catalog.folders.iter().filter_map(|it| enrolled.team_at(it));
        let teammates = teams.flat_map(|team| &team.members);
        let people: BTreeMap<_, _> = teammates
            .filter_map(|member| enrolment.students.get(&member.id))
            .chain([enrolled])
            .map(|person| (&person.student.id, person))
            .collect();
        let has_timed_problem = catalog.folders.iter().any(|it| it.settings.is_timed());
        let current =
            |stored: &ProblemId| catalog.aliases.problem(stored).unwrap_or(stored).clone();
        let mut this = Self::default();
        for (student, person) in people {
            for name in person.stored_names() {
                for mut grant in store
                    .grants(&name)?
                    .into_iter()
                    .filter(|it| it.revoked.is_none())
                {
                    if let Scope::Problem(problem) = &mut grant.scope {
                        *problem = current(problem);
                    }
                    this.grants.entry(student.clone()).or_default().push(grant);
                }
                let starts = if has_timed_problem {
                    store.starts(&name)?
                } else {
                    Vec::new()
                };
                this.starts.extend(starts.into_iter().map(|(problem, at)| {
                    let problem = current(&problem);
                    let folder = catalog.named(problem.as_str());
                    Start {
                        student: student.clone(),
                        set: folder.and_then(|it| it.settings.set.clone()),
                        problem,
                        at,
                    }
                }));
            }
        }
        for grants in this.grants.values_mut() {
            grants.sort_by_key(|grant| grant.id);
        }
        Ok(this)
    }

    /// The grants of the student or of a teammate, whatever their scope.
    pub fn grants_of(&self, student: &StudentId) -> &[Grant] {
        self.grants.get(student).map_or(&[], Vec::as_slice)
    }

    /// One student's terms on one problem, before any slip day is spent.
    pub fn terms(
        &self,
        config: &Config,
        enrolment: &Enrolment,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
    ) -> Terms {
        let circumstances = self.circumstances(config, enrolment, problem, enrolled);
        problem.settings.terms(&circumstances)
    }

    pub fn circumstances<'a>(
        &'a self,
        config: &'a Config,
        enrolment: &Enrolment,
        problem: &'a ProblemFolder,
        enrolled: &Enrolled,
    ) -> Circumstances<'a> {
        let settings = &problem.settings;
        let covers = |grant: &&Grant| grant.scope.covers(&problem.id, settings.set.as_ref());
        let party = |student: &Student| Party {
            table: (settings.adjustments.iter())
                .find(|it| enrolment.meant_by(&it.student) == student.id),
            section: (student.section.as_deref()).and_then(|name| settings.written.section(name)),
            grants: self.grants_of(&student.id).iter().filter(covers).collect(),
        };
        let team = enrolled
            .team_at(problem)
            .map_or(&[][..], |team| &team.members);
        let is_involved =
            |id: &StudentId| *id == enrolled.student.id || team.iter().any(|it| it.id == *id);
        let starts = || self.starts.iter().filter(|it| is_involved(&it.student));
        let of_problem = starts()
            .filter(|it| it.problem == problem.id)
            .map(|it| it.at);
        // A problem that joins a set which the student has started is started too.
        let of_set = starts()
            .filter(|it| it.set.is_some() && it.set == settings.set)
            .map(|it| it.at);
        Circumstances {
            own: party(&enrolled.student),
            team: team.iter().map(party).collect(),
            started: of_problem.min().or(of_set.min()),
            clock: config.clock,
            zone: config.rules.zone.as_ref(),
        }
    }
}

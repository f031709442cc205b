//! Finds out what each number of slip days would do for a student's late work, and has
//! [`grading::slip_days`] choose.
//!
//! A team spends its poorest member's days, so one student's days can depend on a teammate's other
//! problems. Everyone who is linked by late team work is therefore considered together. Only
//! problems with late work are looked at, so a student who is on time costs almost nothing.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::background::Unmet;
use super::basis::{attempt_print, grant_print, sum};
use super::needs::Resolver;
use super::scorekeeping::{Scorekeeper, is_unfinished};
use crate::grading::slip_days::{self, Claim, Options, Round};
use crate::grading::{self, Attempts, Need, Problem, SlipBalance, SlipInputs, Terms};
use crate::intake::{Enrolled, History};
use crate::model::{Arrival, Grant, GrantId, Points, ProblemId, TeamId};
use crate::problems::{Access, ProblemFolder};

/// How one student's slip days are spent.
#[derive(Default)]
pub struct SlipPlan {
    /// The days for each problem that has late work.
    pub days: HashMap<ProblemId, u32>,
    /// `None` if the student has no slip days at all.
    pub balance: Option<SlipBalance>,
    /// Whether the plan may change when some run or comparison has ended.
    pub is_provisional: bool,
    pub inputs: SlipInputs,
}

/// Work that has not been handed in, and is taken to be right. It shows what a hand-in would cost.
#[derive(Clone, Copy)]
pub struct ImaginedWork<'a> {
    pub problem: &'a ProblemId,
    pub arrival: Arrival,
}

pub struct SlipPlanner<'a, 'r> {
    course: &'a Course,
    /// The student whom the plan is for, and then those whom late team work links to them.
    people: Vec<&'a Enrolled>,
    own_history: &'a History,
    other_histories: Vec<History>,
    imagined: Option<ImaginedWork<'a>>,
    works: Vec<LateWork<'a>>,
    resolver: &'a mut Resolver<'r>,
    unmet: &'a mut Vec<Unmet>,
    is_provisional: bool,
}

/// One student's or one team's late work on one problem.
struct LateWork<'a> {
    problem: ProblemId,
    team: Option<TeamId>,
    claim: Claim,
    /// The person whose history the attempts are read from.
    holder: usize,
    state: WorkState<'a>,
}

#[derive(Clone, Copy)]
enum WorkState<'a> {
    /// More than `most_days` slip days cannot help.
    Open {
        folder: &'a ProblemFolder,
        most_days: u32,
    },
    /// See [`Options::Fixed`].
    Fixed(u32),
}

/// Which favours have been given in a round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Favours {
    None,
    /// Those in `[students.NAME]` tables.
    Tables,
    /// The tables, and every grant up to this one.
    GrantsUpTo(GrantId),
}

impl<'a, 'r> SlipPlanner<'a, 'r> {
    /// The runs and comparisons that the plan waits for are added to `unmet`.
    pub fn plan(
        course: &'a Course,
        enrolled: &'a Enrolled,
        history: &'a History,
        imagined: Option<ImaginedWork<'a>>,
        resolver: &'a mut Resolver<'r>,
        unmet: &'a mut Vec<Unmet>,
    ) -> Result<SlipPlan> {
        let mut planner = Self {
            course,
            people: vec![enrolled],
            own_history: history,
            other_histories: Vec::new(),
            imagined,
            works: Vec::new(),
            resolver,
            unmet,
            is_provisional: false,
        };
        let budget = planner.budget(0, Favours::GrantsUpTo(GrantId(i64::MAX)));
        if budget == 0 {
            return Ok(SlipPlan::default());
        }
        let mut person = 0;
        while person < planner.people.len() {
            planner.find_late_work(person)?;
            person += 1;
        }
        // Teammates must all get the same plan, whichever of them it is made for.
        planner
            .works
            .sort_by_key(|work| (work.problem.clone(), work.team));
        let rounds = planner.rounds()?;
        let claims: Vec<_> = planner.works.iter().map(|it| it.claim.clone()).collect();
        let spending = slip_days::spend(&claims, &rounds);
        let own = planner.works.iter().zip(spending.days);
        let own = own.filter(|(work, _)| work.claim.members.contains(&0));
        Ok(SlipPlan {
            days: own
                .map(|(work, days)| (work.problem.clone(), days))
                .collect(),
            balance: Some(SlipBalance {
                left: spending.left[0],
                budget,
            }),
            is_provisional: planner.is_provisional,
            inputs: planner.inputs(),
        })
    }

    fn history(&self, person: usize) -> &History {
        person
            .checked_sub(1)
            .map_or(self.own_history, |at| &self.other_histories[at])
    }

    fn grants(&self, person: usize) -> &[Grant] {
        self.history(person)
            .allowances
            .grants_of(&self.people[person].student.id)
    }

    fn budget(&self, person: usize, favours: Favours) -> u32 {
        let given = self
            .grants(person)
            .iter()
            .filter(|grant| favours.includes(grant));
        let granted: u32 = given.filter_map(|grant| grant.effects.slip_days).sum();
        self.course.config.rules.slip_days + granted
    }

    fn terms(&self, person: usize, folder: &ProblemFolder, favours: Favours) -> Terms {
        let allowances = &self.history(person).allowances;
        let circumstances = self
            .course
            .circumstances(folder, self.people[person], allowances);
        let terms = folder
            .settings
            .terms(&circumstances.with_grants(|it| favours.includes(it)));
        match favours {
            Favours::None => terms.without_favours(),
            Favours::Tables | Favours::GrantsUpTo(_) => terms,
        }
    }

    fn imagined_arrival(&self, person: usize, problem: &ProblemId) -> Option<Arrival> {
        let imagined = self
            .imagined
            .filter(|it| person == 0 && it.problem == problem);
        imagined.map(|it| it.arrival)
    }

    /// Adds a person's late work, and the teammates who share it.
    fn find_late_work(&mut self, person: usize) -> Result<()> {
        let course = self.course;
        let fixed = Scorekeeper::load(course, self.people[person])?
            .fixed_slip_days(&self.history(person).allowances);
        for (problem, days) in fixed.iter().filter(|(_, days)| *days > 0) {
            self.add_work(person, problem, WorkState::Fixed(*days))?;
        }
        for folder in course.catalog.graded() {
            let attempts = self.history(person).at_problem(&folder.id);
            let attempts = attempts.into_iter().flat_map(Attempts::slots).flatten();
            let imagined = self.imagined_arrival(person, &folder.id);
            let mut arrivals = attempts.map(|it| it.arrival).chain(imagined).peekable();
            if arrivals.peek().is_none() || fixed.iter().any(|(id, _)| *id == folder.id) {
                continue;
            }
            let terms = self.terms(person, folder, Favours::None);
            let late = arrivals.filter(|arrival| terms.policy.is_late(arrival));
            let days_late = late.map(|arrival| terms.policy.days_after(&arrival)).max();
            let most_days = days_late
                .unwrap_or(0)
                .min(terms.max_slip_days.unwrap_or(u32::MAX));
            if most_days > 0 && folder.access(&terms) == Access::Open {
                self.add_work(person, &folder.id, WorkState::Open { folder, most_days })?;
            }
        }
        Ok(())
    }

    fn add_work(&mut self, holder: usize, problem: &ProblemId, state: WorkState<'a>) -> Result<()> {
        let folder = self.course.catalog.named(problem.as_str());
        let team = folder.and_then(|folder| self.people[holder].team_at(folder));
        let team_id = team.map(|team| team.id);
        let is_known = |it: &LateWork| it.problem == *problem && it.team == team_id;
        if team.is_some() && self.works.iter().any(is_known) {
            return Ok(());
        }
        let mut members = BTreeSet::from([holder]);
        for member in team.into_iter().flat_map(|team| &team.members) {
            if let Some(enrolled) = self.course.enrolment.students.get(&member.id) {
                members.insert(self.position_of(enrolled)?);
            }
        }
        self.works.push(LateWork {
            problem: problem.clone(),
            team: team_id,
            claim: Claim {
                members: members.into_iter().collect(),
                set: self.course.set_of(problem),
            },
            holder,
            state,
        });
        Ok(())
    }

    /// The student's position in `people`, where they are added if need be.
    fn position_of(&mut self, enrolled: &'a Enrolled) -> Result<usize> {
        let is_same = |known: &&Enrolled| known.student.id == enrolled.student.id;
        if let Some(at) = self.people.iter().position(is_same) {
            return Ok(at);
        }
        self.other_histories.push(self.course.history(enrolled)?);
        self.people.push(enrolled);
        Ok(self.people.len() - 1)
    }

    fn rounds(&mut self) -> Result<Vec<Round>> {
        let people = 0..self.people.len();
        let grants = people.clone().flat_map(|person| self.grants(person));
        let steps: BTreeSet<_> = grants
            .map(|grant| Favours::GrantsUpTo(grant.id))
            .chain([Favours::None, Favours::Tables])
            .collect();
        let most_generous = steps.last().copied().unwrap_or(Favours::None);
        let mut rounds: Vec<Round> = Vec::new();
        // Each work's terms in the last round. Most favours leave most works as they were.
        let mut last_terms = vec![None; self.works.len()];
        for favours in steps {
            let mut options = Vec::new();
            for (at, last_terms) in last_terms.iter_mut().enumerate() {
                let LateWork { holder, state, .. } = self.works[at];
                options.push(match state {
                    WorkState::Fixed(days) => Options::Fixed(days),
                    WorkState::Open { folder, most_days } => {
                        let terms = self.terms(holder, folder, favours);
                        let is_unchanged =
                            last_terms.replace(terms.clone()).as_ref() == Some(&terms);
                        let most_days = most_days.min(self.budget(holder, most_generous));
                        match rounds.last().filter(|_| is_unchanged) {
                            Some(last) => last.options[at].clone(),
                            None => {
                                Options::Scores(self.scores(holder, folder, &terms, most_days)?)
                            }
                        }
                    }
                });
            }
            let deadline = |at: &usize| Some(last_terms[*at].as_ref()?.policy.deadline?.at);
            let mut order: Vec<_> = (0..self.works.len()).collect();
            order.sort_by_key(|at| deadline(at).unwrap_or(Timestamp::MAX));
            rounds.push(Round {
                budgets: people
                    .clone()
                    .map(|person| self.budget(person, favours))
                    .collect(),
                order,
                options,
            });
        }
        Ok(rounds)
    }

    /// What the work earns with each number of slip days from 0 to `most_days`.
    fn scores(
        &mut self,
        holder: usize,
        folder: &ProblemFolder,
        terms: &Terms,
        most_days: u32,
    ) -> Result<Vec<Points>> {
        let nothing = vec![Points::default()];
        if !terms.is_shared && (terms.is_excused || terms.points.is_some()) {
            return Ok(nothing);
        }
        let imagined = self.imagined_arrival(holder, &folder.id);
        let history = holder
            .checked_sub(1)
            .map_or(self.own_history, |at| &self.other_histories[at]);
        let none = Attempts::default();
        let attempts = history.at_problem(&folder.id).unwrap_or(&none);
        let enrolled = self.people[holder];
        let problem =
            self.course
                .problem_for(folder, enrolled, attempts, self.resolver, self.unmet)?;
        let Ok(problem) = problem else {
            self.is_provisional = true;
            return Ok(nothing);
        };
        let problem: &Problem = &problem;
        let mut scores = Vec::new();
        for days in 0..=most_days {
            let terms = terms.with_slip_days(days);
            let grade = |known: &_| grading::grade(problem, &terms, attempts, known);
            let (record, mut unmet) = self.resolver.settle(folder, grade)?;
            unmet.retain(|it| !matches!(it.need, Need::Explain(_)));
            let mut score = record.earned;
            if is_unfinished(&record, &unmet) {
                // Assume the best, so that the report shows the late work as pending.
                self.is_provisional = true;
                score = record.score.worth;
            }
            let credit = imagined.map_or(0.0, |arrival| terms.policy.credit_at(&arrival));
            scores.push(score.max(Points::rounded(problem.points * credit)));
            self.unmet.extend(unmet);
        }
        Ok(scores)
    }

    fn inputs(&self) -> SlipInputs {
        let attempts = (0..self.people.len()).flat_map(|person| self.history(person).slots());
        let grants = (0..self.people.len()).flat_map(|person| self.grants(person));
        SlipInputs {
            attempts: sum(attempts.flatten().map(attempt_print)),
            grants: sum(grants.map(grant_print)),
        }
    }
}

impl Favours {
    fn includes(self, grant: &Grant) -> bool {
        self >= Self::GrantsUpTo(grant.id)
    }
}

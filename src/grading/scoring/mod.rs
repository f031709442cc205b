//! Adds up the results of the cases to a share of the problem's points.
//!
//! Cases may be arranged in a tree of [`Group`]s. Each group has a [`Rule`] that combines what its
//! members earned. Scores here are in the groups' own units, and the grader scales them to points.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use crate::model::CaseId;

#[derive(Clone, Debug, Default)]
pub enum Scoring {
    /// Every case is worth the same.
    #[default]
    Each,
    /// The root of a tree of groups. Cases that are in no group earn nothing.
    Groups(Group),
}

#[derive(Clone, Debug)]
pub struct Group {
    /// Reports list only the groups that have a name.
    pub name: Option<String>,
    pub rule: Rule,
    /// The cases and subgroups, in the order in which they are judged.
    pub members: Vec<Member>,
    /// The group earns nothing unless all of these cases are right.
    pub requires: Vec<CaseId>,
}

#[derive(Clone, Debug)]
pub enum Member {
    Case(CaseId),
    Group(Group),
}

/// How a group's score follows from its members' scores.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// The group is worth this much, shared equally among its members.
    Share(f64),
    /// The group earns this much, times the share that its worst member earns. It earns nothing
    /// unless every member is accepted, so without partial scores it is all or nothing.
    Worst(f64),
    /// The group earns the sum of its subgroups' scores. `spare` is how much its declared worth
    /// exceeds the sum of theirs.
    Sum {
        spare: f64,
    },
    /// The group is worth this much, and earns the lowest of its subgroups' scores.
    Least(f64),
    Legacy(DefaultGrader),
}

/// The default grader of the legacy ICPC format, with one group's settings.
#[derive(Clone, Copy, Debug)]
pub struct DefaultGrader {
    /// Whether the members after the first rejected one are ignored.
    pub stops_at_reject: bool,
    pub accepts: Accepts,
    pub combine: Combine,
    pub accept_score: f64,
    pub reject_score: f64,
    /// The top of the group's range of scores, if the checker gives the scores.
    pub top: Option<f64>,
}

/// When a legacy group is accepted: if all of its members are, if any of them is, or always.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    IfAll,
    IfAny,
    Always,
}

/// How several scores are combined into one.
#[derive(Clone, Copy, Debug)]
pub enum Combine {
    Sum,
    Mean,
    Least,
    Most,
}

/// One case's result.
#[derive(Clone, Copy)]
pub struct CaseResult {
    pub is_right: bool,
    /// The score that the checker gave, if any.
    pub score: Option<f64>,
    /// The fraction of the score that remains after any late penalty.
    pub credit: f64,
}

/// The `score` that a case or a group earns, and the `best` that it could earn, in the groups' own
/// units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Earned {
    pub score: f64,
    pub best: f64,
    pub is_accepted: bool,
    pub passed: usize,
    pub total: usize,
}

impl Scoring {
    /// Whether a case can earn anything.
    pub fn counts(&self, case: &CaseId) -> bool {
        match self {
            Self::Each => true,
            Self::Groups(group) => group.cases().contains(&case),
        }
    }

    /// The cases of each group in which one failure makes the later cases worthless. Each list is
    /// in the order of judging.
    pub fn all_or_nothing(&self) -> Vec<Vec<&CaseId>> {
        match self {
            Self::Each => Vec::new(),
            Self::Groups(group) => group.all_or_nothing(),
        }
    }

    /// Returns what the whole problem earns, and what each named group earns. A case that is
    /// missing from `outcomes` is left out, so it neither earns nor costs anything.
    pub fn add_up<'a>(
        &self,
        outcomes: impl Iterator<Item = (&'a CaseId, CaseResult)>,
    ) -> (Earned, Vec<(String, Earned)>) {
        let mut named = Vec::new();
        let whole = match self {
            Self::Each => Rule::Share(1.0).reduce(
                &outcomes
                    .map(|(_, outcome)| outcome.earned(1.0, 0.0))
                    .collect::<Vec<_>>(),
            ),
            Self::Groups(group) => group.add_up(&outcomes.collect(), &mut named),
        };
        (whole.unwrap_or_default(), named)
    }
}

impl Group {
    fn cases(&self) -> Vec<&CaseId> {
        let members = self.members.iter().flat_map(|member| match member {
            Member::Case(case) => vec![case],
            Member::Group(group) => group.cases(),
        });
        members.collect()
    }

    fn all_or_nothing(&self) -> Vec<Vec<&CaseId>> {
        if self.needs_every_case() {
            return vec![self.cases()];
        }
        self.subgroups().flat_map(Self::all_or_nothing).collect()
    }

    /// Whether the cases after any failed case can no longer add to the group's score.
    fn needs_every_case(&self) -> bool {
        matches!(
            self.rule,
            Rule::Worst(_)
                | Rule::Legacy(DefaultGrader {
                    stops_at_reject: true,
                    ..
                })
        ) && self.fails_with_any_case()
    }

    /// Whether one failed case, at any depth, is enough for the group to be rejected.
    fn fails_with_any_case(&self) -> bool {
        !matches!(self.rule, Rule::Legacy(grader) if grader.accepts != Accepts::IfAll)
            && self.subgroups().all(Self::fails_with_any_case)
    }

    fn subgroups(&self) -> impl Iterator<Item = &Self> {
        self.members.iter().filter_map(|member| {
            if let Member::Group(group) = member {
                Some(group)
            } else {
                None
            }
        })
    }

    pub fn of_cases(
        name: Option<String>,
        rule: Rule,
        cases: impl IntoIterator<Item = CaseId>,
    ) -> Self {
        Self {
            name,
            rule,
            members: cases.into_iter().map(Member::Case).collect(),
            requires: Vec::new(),
        }
    }

    /// What the group earns, or `None` if none of its cases has an outcome. The group and its
    /// subgroups are also added to `named`, if they have names.
    fn add_up(
        &self,
        outcomes: &HashMap<&CaseId, CaseResult>,
        named: &mut Vec<(String, Earned)>,
    ) -> Option<Earned> {
        let (right, wrong) = if let Rule::Legacy(grader) = self.rule {
            (grader.accept_score, grader.reject_score)
        } else {
            (1.0, 0.0)
        };
        let members = self.members.iter().filter_map(|member| match member {
            Member::Case(case) => Some(outcomes.get(case)?.earned(right, wrong)),
            Member::Group(group) => group.add_up(outcomes, named),
        });
        let mut earned = self.rule.reduce(&members.collect::<Vec<_>>())?;
        if self
            .requires
            .iter()
            .any(|case| outcomes.get(case).is_some_and(|outcome| !outcome.is_right))
        {
            earned.score = 0.0;
            earned.is_accepted = false;
        }
        named.extend(self.name.clone().map(|name| (name, earned)));
        Some(earned)
    }
}

impl Rule {
    /// Combines what a group's members earned. `None` if there are no members.
    fn reduce(self, members: &[Earned]) -> Option<Earned> {
        members.first()?;
        let scores = members.iter().map(|it| it.score);
        let shares = members.iter().map(Earned::share);
        let mut is_accepted = members.iter().all(|it| it.is_accepted);
        let (score, best) = match self {
            Self::Share(worth) => (worth * Combine::Mean.of(shares), worth),
            Self::Worst(worth) => (
                if is_accepted {
                    worth * Combine::Least.of(shares)
                } else {
                    0.0
                },
                worth,
            ),
            Self::Sum { spare } => (
                scores.sum(),
                members.iter().map(|it| it.best).sum::<f64>() + spare,
            ),
            Self::Least(worth) => (Combine::Least.of(scores), worth),
            Self::Legacy(grader) => {
                let stop = members
                    .iter()
                    .position(|it| grader.stops_at_reject && !it.is_accepted);
                let judged = &members[..stop.map_or(members.len(), |at| at + 1)];
                is_accepted |= grader.accepts == Accepts::Always
                    || grader.accepts == Accepts::IfAny && judged.iter().any(|it| it.is_accepted);
                let score = if is_accepted {
                    grader.combine.of(judged.iter().map(|it| it.score))
                } else {
                    grader.reject_score
                };
                (
                    score,
                    grader
                        .top
                        .unwrap_or_else(|| grader.combine.of(members.iter().map(|it| it.best))),
                )
            }
        };
        let (passed, total) = members.iter().fold((0, 0), |(passed, total), it| {
            (passed + it.passed, total + it.total)
        });
        Some(Earned {
            score,
            best,
            is_accepted,
            passed,
            total,
        })
    }
}

impl Combine {
    fn of(self, scores: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = scores.len() as f64;
        match self {
            Self::Sum => scores.sum(),
            Self::Mean => scores.sum::<f64>() / count,
            Self::Least => scores.fold(f64::INFINITY, f64::min),
            Self::Most => scores.fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

impl CaseResult {
    /// What the case earns, if a right case is worth `right` and a wrong one `wrong`.
    fn earned(self, right: f64, wrong: f64) -> Earned {
        let score = if self.is_right {
            self.score.unwrap_or(right) * self.credit
        } else {
            wrong
        };
        Earned {
            score,
            best: right,
            is_accepted: self.is_right,
            passed: usize::from(self.is_right),
            total: 1,
        }
    }
}

impl Earned {
    /// The fraction earned, from 0 to 1. If `best` is 0, the share is 1 when accepted and 0
    /// otherwise.
    pub fn share(&self) -> f64 {
        if self.best > 0.0 {
            (self.score / self.best).clamp(0.0, 1.0)
        } else {
            f64::from(self.is_accepted)
        }
    }
}

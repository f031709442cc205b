//! How the cases' results add up to a share of the problem's points.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

use crate::model::CaseId;

#[derive(Clone, Debug, Default)]
pub enum Scoring {
    /// Every case earns the same.
    #[default]
    Each,
    /// Cases that are in no group earn nothing.
    Groups(Group),
}

#[derive(Clone, Debug)]
pub struct Group {
    /// Reports list the groups that have one.
    pub name: Option<String>,
    pub rule: Rule,
    /// In the order of judging.
    pub members: Vec<Member>,
    /// It earns nothing unless these are right.
    pub requires: Vec<CaseId>,
}

#[derive(Clone, Debug)]
pub enum Member {
    Case(CaseId),
    Group(Group),
}

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// This much, shared equally among its members.
    Share(f64),
    /// This much, times what its worst member earns. With whole cases, that is all or nothing.
    Worst(f64),
    /// Its groups' scores. `spare` is what it is said to be worth beyond them.
    Sum {
        spare: f64,
    },
    /// The lowest of its groups' scores, out of this much.
    Least(f64),
    Legacy(DefaultGrader),
}

/// The default grader of the legacy ICPC format, with one group's settings.
#[derive(Clone, Copy, Debug)]
pub struct DefaultGrader {
    pub stops_at_reject: bool,
    pub accepts: Accepts,
    pub combine: Combine,
    pub accept_score: f64,
    pub reject_score: f64,
    /// The top of its range, where the checker gives the scores.
    pub top: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    IfAll,
    IfAny,
    Always,
}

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
    /// From the checker.
    pub score: Option<f64>,
    /// The fraction that lateness leaves.
    pub credit: f64,
}

/// What a case or a group earns, and the most that it could, in the groups' own units.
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

    /// The cases of each group that one failure loses, in the order of judging.
    pub fn all_or_nothing(&self) -> Vec<Vec<&CaseId>> {
        match self {
            Self::Each => Vec::new(),
            Self::Groups(group) => group.all_or_nothing(),
        }
    }

    /// The whole, and each named group. A case without an outcome earns and costs nothing.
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

    /// `None` if none of its cases has an outcome.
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
            (earned.score, earned.is_accepted) = (0.0, false);
        }
        named.extend(self.name.clone().map(|name| (name, earned)));
        Some(earned)
    }
}

impl Rule {
    fn reduce(self, members: &[Earned]) -> Option<Earned> {
        members.first()?;
        let (scores, shares) = (
            members.iter().map(|it| it.score),
            members.iter().map(Earned::share),
        );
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
    /// From 0 to 1. What is worth nothing is earned by being right.
    pub fn share(&self) -> f64 {
        if self.best > 0.0 {
            (self.score / self.best).clamp(0.0, 1.0)
        } else {
            f64::from(self.is_accepted)
        }
    }
}

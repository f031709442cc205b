//! Decides how many slip days are spent on each problem.
//!
//! Problems take days in the order of their deadlines, and each takes the fewest that give its best
//! score. A team can spend only what its poorest member has, and each member is charged. A set is
//! charged once, for the most days that any of its problems takes.
//!
//! On its own, that rule would let a favour lower a score. Suppose that a student has one slip day,
//! and is two days late with their first problem and one day late with their second. The day goes to
//! the second. After a one-day extension on the first, it would go to the first, and the second would
//! drop to zero. So the days are spent in rounds: first with no favours, and then with each favour
//! added in turn. Each round begins by setting aside the days that keep every score where it was.

use std::collections::HashMap;

use crate::model::{Points, SetId};

/// Late work on one problem by one student or one team, which slip days may help.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The students who are charged, as positions in [`Round::budgets`].
    pub members: Vec<usize>,
    pub set: Option<SetId>,
}

/// How the claims stand once some of the favours have been given.
#[derive(Clone, Debug)]
pub struct Round {
    /// Each student's slip days for the term.
    pub budgets: Vec<u32>,
    /// The positions of the claims, in the order of their deadlines.
    pub order: Vec<usize>,
    pub options: Vec<Options>,
}

/// What one claim can do with slip days.
#[derive(Clone, Debug)]
pub enum Options {
    /// The score with no slip day, with one, with two, and so on.
    Scores(Vec<Points>),
    /// The problem's score cannot move for now, so it keeps the days that it has.
    Fixed(u32),
}

/// The days that each claim takes, and the days that each student has left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spending {
    pub days: Vec<u32>,
    pub left: Vec<u32>,
}

/// Spends the days, and returns the result of the last round. Each round must be at least as
/// generous as the one before it.
pub fn spend(claims: &[Claim], rounds: &[Round]) -> Spending {
    let mut spending = Spending::default();
    let mut scores = vec![Points::default(); claims.len()];
    for Round {
        budgets,
        order,
        options,
    } in rounds
    {
        let mut purse = Purse {
            left: budgets.clone(),
            paid_for_sets: HashMap::new(),
            days: vec![0; claims.len()],
        };
        for (at, options) in options.iter().enumerate() {
            purse.raise(at, &claims[at], options.days_to_keep(scores[at]));
        }
        for at in order.iter().copied() {
            let Options::Scores(options) = &options[at] else {
                continue;
            };
            let affordable = purse.days[at]..=purse.most_for(at, &claims[at]);
            let offered = affordable.take_while(|days| (*days as usize) < options.len());
            let best = offered.min_by_key(|days| std::cmp::Reverse(options[*days as usize]));
            purse.raise(at, &claims[at], best.unwrap_or(0));
            scores[at] = options[purse.days[at] as usize];
        }
        spending = Spending {
            days: purse.days,
            left: purse.left,
        };
    }
    spending
}

impl Options {
    /// The fewest days with which the claim earns at least `score`.
    fn days_to_keep(&self, score: Points) -> u32 {
        match self {
            Self::Scores(scores) => scores.iter().position(|it| *it >= score).unwrap_or(0) as u32,
            Self::Fixed(days) => *days,
        }
    }
}

/// The days of one round, as they are being spent.
struct Purse<'a> {
    left: Vec<u32>,
    /// The days that each student has been charged for each set.
    paid_for_sets: HashMap<(usize, &'a SetId), u32>,
    days: Vec<u32>,
}

impl<'a> Purse<'a> {
    /// The days that a member has already paid, and that the claim can use at no further cost.
    fn paid(&self, at: usize, claim: &Claim, member: usize) -> u32 {
        match &claim.set {
            Some(set) => self.paid_for_sets.get(&(member, set)).copied().unwrap_or(0),
            None => self.days[at],
        }
    }

    fn most_for(&self, at: usize, claim: &Claim) -> u32 {
        let affordable = |member: &usize| self.left[*member] + self.paid(at, claim, *member);
        claim.members.iter().map(affordable).min().unwrap_or(0)
    }

    /// Lets the claim take `days` in all, or as many as its members can afford.
    fn raise(&mut self, at: usize, claim: &'a Claim, days: u32) {
        let days = days.min(self.most_for(at, claim)).max(self.days[at]);
        for member in claim.members.iter().copied() {
            let paid = self.paid(at, claim, member);
            self.left[member] -= days.saturating_sub(paid);
            if let Some(set) = &claim.set {
                self.paid_for_sets.insert((member, set), paid.max(days));
            }
        }
        self.days[at] = days;
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn scores(points: &[i64]) -> Options {
        Options::Scores(
            points
                .iter()
                .copied()
                .map(Points::from_hundredths)
                .collect(),
        )
    }

    fn claim(members: &[usize], set: Option<&str>) -> Claim {
        Claim {
            members: members.into(),
            set: set.map(SetId::new),
        }
    }

    fn round(budgets: &[u32], options: &[&[i64]]) -> Round {
        Round {
            budgets: budgets.into(),
            order: (0..options.len()).collect(),
            options: options.iter().map(|it| scores(it)).collect(),
        }
    }

    #[test]
    fn days_go_in_order_and_only_where_they_help() {
        let claims = vec![claim(&[0], None); 3];
        let round = round(&[3], &[&[80, 90, 100, 100], &[0, 0], &[80, 90, 100]]);
        assert_eq!(spend(&claims, &[round]).days, [2, 0, 1]);
    }

    #[test]
    fn a_set_is_charged_once() {
        let claims = [
            claim(&[0], Some("a")),
            claim(&[0], None),
            claim(&[0], Some("a")),
        ];
        let spent = spend(&claims, &[round(&[3], &[&[0, 9], &[0, 9], &[0, 0, 9]])]);
        assert_eq!((spent.days, spent.left), (vec![1, 1, 2], vec![0]));
    }

    #[test]
    fn a_team_spends_what_its_poorest_member_has() {
        let claims = [claim(&[1], None), claim(&[0, 1], None)];
        let spent = spend(&claims, &[round(&[2, 2], &[&[0, 9], &[7, 8, 9]])]);
        assert_eq!((spent.days, spent.left), (vec![1, 1], vec![1, 0]));
    }

    #[test]
    fn an_extension_does_not_take_a_day_from_another_problem() {
        let claims = vec![claim(&[0], None); 2];
        let plain = round(&[1], &[&[0, 0, 9], &[0, 9]]);
        let extended = round(&[1], &[&[0, 9], &[0, 9]]);
        assert_eq!(spend(&claims, &[plain, extended]).days, [0, 1]);
    }

    /// Returns a round that is like `last`, but with one more favour.
    fn favoured(last: &Round, rng: &mut Rng) -> Round {
        let mut next = last.clone();
        if rng.bool() {
            next.budgets[rng.usize(..last.budgets.len())] += rng.u32(1..3);
        } else if let Options::Scores(scores) = &mut next.options[rng.usize(..last.options.len())] {
            for days in 1..scores.len() {
                scores[days - 1] = scores[days - 1].max(scores[days]);
            }
            rng.shuffle(&mut next.order);
        }
        next
    }

    #[test]
    fn no_budget_is_exceeded_and_no_favour_lowers_a_score() {
        let mut rng = Rng::with_seed(25);
        for _ in 0..2000 {
            let claims: Vec<_> = (0..rng.usize(1..7))
                .map(|_| {
                    let members = [&[0][..], &[1], &[2], &[0, 1], &[1, 2]][rng.usize(..5)];
                    claim(members, [None, Some("a"), Some("b")][rng.usize(..3)])
                })
                .collect();
            let options: Vec<Vec<_>> = (0..claims.len())
                .map(|_| (0..rng.usize(1..5)).map(|_| rng.i64(0..5)).collect())
                .collect();
            let options: Vec<_> = options.iter().map(Vec::as_slice).collect();
            let mut rounds = vec![round(&[0; 3].map(|_| rng.u32(..4)), &options)];
            let mut before = vec![Points::default(); claims.len()];
            for _ in 0..4 {
                let Spending { days, left } = spend(&claims, &rounds);
                let last = rounds.last().unwrap();
                for (member, budget) in last.budgets.iter().enumerate() {
                    let mut charges = HashMap::new();
                    for (at, claim) in claims.iter().enumerate() {
                        let charge = charges.entry(claim.set.as_ref().ok_or(at)).or_insert(0);
                        if claim.members.contains(&member) {
                            *charge = days[at].max(*charge);
                        }
                    }
                    assert_eq!(charges.values().sum::<u32>() + left[member], *budget);
                }
                for (at, options) in last.options.iter().enumerate() {
                    let Options::Scores(scores) = options else {
                        unreachable!()
                    };
                    let score = scores[days[at] as usize];
                    assert!(score >= before[at], "{claims:?} {rounds:?}");
                    before[at] = score;
                }
                rounds.push(favoured(last, &mut rng));
            }
        }
    }
}

//! Finds the pairs of authors whose programs are alike.
//!
//! The similarity of two programs joins the overlap of their shapes with that of their wordings. An
//! index from runs to authors picks out the few pairs that are worth comparing in full.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::fingerprints::Run;
use super::overlap::{Shared, WeightedRuns};
use super::weights::{AuthorsByRun, authors_by_run};
use super::{Fingerprints, Weights, least_own_tokens};
use crate::model::TeamId;

/// The least similarity at which a pair is listed, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinSimilarity(f64);

impl MinSimilarity {
    pub const DEFAULT: Self = Self(0.6);

    /// At 0 every pair is listed, even one that shares too little code to be a sign of anything.
    pub fn lists_every_pair(self) -> bool {
        self.0 == 0.0
    }
}

impl FromStr for MinSimilarity {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let number = typed.parse().ok().filter(|it| (0.0..=1.0).contains(it));
        number
            .map(Self)
            .ok_or("give a number from 0 to 1, such as 0.8 for 80%")
    }
}

/// A student or a team, with all of their programs for one problem.
#[derive(Default)]
pub struct Author {
    /// Oldest first.
    pub programs: Vec<Arc<Fingerprints>>,
    /// The teams that these students are in or have been in, each with the programs that they have
    /// from that team.
    pub teams: BTreeMap<TeamId, Vec<Arc<Fingerprints>>>,
}

impl Author {
    pub fn shares_team_with(&self, other: &Self) -> bool {
        self.teams.keys().any(|team| other.teams.contains_key(team))
    }

    /// The runs of the work that the two authors did while they were in one team.
    pub(super) fn joint_work(&self, other: &Self) -> HashSet<Run> {
        let programs = self
            .teams
            .iter()
            .filter_map(|(team, own)| Some(own.iter().chain(other.teams.get(team)?)));
        programs.flatten().flat_map(|it| it.all_runs()).collect()
    }
}

/// How alike two authors' closest programs are.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// An index into each author's programs.
    pub programs: [usize; 2],
    /// From 0 to 1, rounded to four decimal places.
    pub similarity: f64,
    /// Whether the programs share more uncommon code than two students would by chance.
    is_substantial: bool,
    shared_weight: f32,
}

impl Likeness {
    /// Orders pairs of programs. Two tiny first attempts may be exactly alike, so among pairs that
    /// share little code, the amount decides and the similarity does not.
    fn rank(&self) -> (bool, f64) {
        if self.is_substantial {
            (true, self.similarity)
        } else {
            (false, self.shared_weight.into())
        }
    }
}

pub struct SimilarPair {
    /// Indexes into the list of authors, the lower first.
    pub authors: [usize; 2],
    pub likeness: Likeness,
}

struct Weighted {
    shape: WeightedRuns,
    wording: WeightedRuns,
    /// The weight that the program must share with another for a match to be substantial.
    least_shared: f32,
}

/// Lists the pairs that are at least `least` alike, and returns the weights that were used.
pub fn similar_pairs(authors: &[&Author], least: MinSimilarity) -> (Vec<SimilarPair>, Weights) {
    let index = authors_by_run(authors);
    let with_programs = authors.iter().filter(|it| !it.programs.is_empty());
    let weights = Weights::new(&index, with_programs.count());
    let weighted: Vec<_> = authors
        .par_iter()
        .map(|author| weigh(author, &weights, &HashSet::default()))
        .collect();
    let pairs = (0..authors.len()).into_par_iter().flat_map_iter(|first| {
        let others = if least.lists_every_pair() {
            (first + 1..authors.len()).collect()
        } else {
            candidates(first, authors, &weighted, &index, least)
        };
        let (weights, weighted) = (&weights, &weighted);
        others.into_iter().filter_map(move |second| {
            let likeness = if authors[first].shares_team_with(authors[second]) {
                closest_programs([authors[first], authors[second]], weights)
            } else {
                closest(&weighted[first], &weighted[second])
            }?;
            let is_listed = least.lists_every_pair()
                || likeness.is_substantial && likeness.similarity >= least.0;
            is_listed.then_some(SimilarPair {
                authors: [first, second],
                likeness,
            })
        })
    });
    (pairs.collect(), weights)
}

/// Finds the two programs, one of each author, that are most alike. Work that the authors did as
/// teammates is left out. Returns `None` if either author has no program.
pub fn closest_programs([first, second]: [&Author; 2], weights: &Weights) -> Option<Likeness> {
    let joint_work = first.joint_work(second);
    closest(
        &weigh(first, weights, &joint_work),
        &weigh(second, weights, &joint_work),
    )
}

fn weigh(author: &Author, weights: &Weights, left_out: &HashSet<Run>) -> Vec<Weighted> {
    let weigh_runs = |runs: &[Run]| {
        let kept = runs.iter().filter(|run| !left_out.contains(run));
        WeightedRuns::new(kept.copied(), weights)
    };
    let weighted = author.programs.iter().map(|program| Weighted {
        shape: weigh_runs(&program.shape),
        wording: weigh_runs(&program.wording),
        least_shared: least_own_tokens(program.family) as f32,
    });
    weighted.collect()
}

/// Lists the authors after `first` who could be at least `least` alike with `first`. The list may
/// hold authors who prove not to be, but it leaves out none who are.
fn candidates(
    first: usize,
    authors: &[&Author],
    weighted: &[Vec<Weighted>],
    index: &AuthorsByRun,
    least: MinSimilarity,
) -> Vec<usize> {
    /// Allows for the rounding of sums and of similarities.
    const SLACK: f32 = 0.999;
    let mut found = Vec::new();
    for program in &weighted[first] {
        let [shapes, wordings] = [&program.shape, &program.wording]
            .map(|runs| runs.most_shared(first + 1..authors.len(), index));
        for ((other, shape), wording) in (first + 1..).zip(shapes).zip(wordings) {
            if shape.uncommon < program.least_shared * SLACK {
                continue;
            }
            let could_be_alike = weighted[other].iter().any(|theirs| {
                similarity(program, theirs, shape, wording) >= least.0 * f64::from(SLACK)
            });
            // Former teammates are compared without their joint work, which changes the totals.
            if could_be_alike || authors[first].shares_team_with(authors[other]) {
                found.push(other);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Of pairs that are equally alike, the one with the latest programs is returned.
fn closest(first: &[Weighted], second: &[Weighted]) -> Option<Likeness> {
    let mut best = None::<Likeness>;
    for (a, one) in first.iter().enumerate().rev() {
        for (b, other) in second.iter().enumerate().rev() {
            let likeness = compare(one, other, [a, b]);
            if best.is_none_or(|best| likeness.rank() > best.rank()) {
                best = Some(likeness);
            }
            if likeness.rank() == (true, 1.0) {
                return best;
            }
        }
    }
    best
}

fn compare(one: &Weighted, other: &Weighted, programs: [usize; 2]) -> Likeness {
    let shape = one.shape.shared_with(&other.shape);
    let wording = one.wording.shared_with(&other.wording);
    Likeness {
        programs,
        similarity: (similarity(one, other, shape, wording) * 1e4).round() / 1e4,
        is_substantial: shape.uncommon >= one.least_shared.max(other.least_shared),
        shared_weight: shape.total(),
    }
}

/// The shapes decide, so a copy with all new names still scores 1. The wordings can only add to
/// that, by up to half of what is missing.
fn similarity(one: &Weighted, other: &Weighted, shape: Shared, wording: Shared) -> f64 {
    let shape = one.shape.overlap(&other.shape, shape);
    let wording = one.wording.overlap(&other.wording, wording);
    shape + (1.0 - shape) * wording / 2.0
}

//! Measures how much weight the runs of two programs share.

use std::ops::Range;

use super::Weights;
use super::fingerprints::Run;
use super::weights::{AuthorsByRun, COMMON_WEIGHT};

/// Sorted runs, each with its weight.
pub struct WeightedRuns {
    runs: Vec<(Run, f32)>,
    total: f32,
}

/// The weight of the runs that two programs share.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    common: f32,
    pub uncommon: f32,
}

impl Shared {
    pub fn total(self) -> f32 {
        self.common + self.uncommon
    }
}

impl WeightedRuns {
    pub fn new(runs: impl Iterator<Item = Run>, weights: &Weights) -> Self {
        let runs: Vec<_> = runs.map(|run| (run, weights.of(run))).collect();
        Self {
            total: runs.iter().map(|(_, weight)| weight).sum(),
            runs,
        }
    }

    /// The shared weight, divided by the geometric mean of the two programs' own weights. Padding a
    /// copy to twice its length therefore still leaves 0.7.
    pub fn overlap(&self, other: &Self, shared: Shared) -> f64 {
        let mean = (f64::from(self.total) * f64::from(other.total)).sqrt();
        let shared = shared.total().min(self.total).min(other.total);
        if mean > 0.0 {
            f64::from(shared) / mean
        } else {
            0.0
        }
    }

    pub fn shared_with(&self, other: &Self) -> Shared {
        let mut shared = Shared::default();
        let mut theirs = &other.runs[..];
        for &(run, weight) in &self.runs {
            while let [(lower, _), rest @ ..] = theirs
                && *lower < run
            {
                theirs = rest;
            }
            match theirs {
                [(same, _), ..] if *same == run && weight > COMMON_WEIGHT => {
                    shared.uncommon += weight
                }
                [(same, _), ..] if *same == run => shared.common += weight,
                _ => {}
            }
        }
        shared
    }

    /// For each of the last authors, the most that one of their programs can share with these runs.
    /// Common runs are not looked up, and every author is taken to have them.
    pub fn most_shared(&self, authors: Range<usize>, index: &AuthorsByRun) -> Vec<Shared> {
        let mut shared = vec![Shared::default(); authors.len()];
        let mut common = 0.0;
        for &(run, weight) in &self.runs {
            if weight <= COMMON_WEIGHT {
                common += weight;
                continue;
            }
            let holders = &index[&run][..];
            let mut at = holders.len();
            while at > 0 && holders[at - 1] as usize >= authors.start {
                at -= 1;
                shared[holders[at] as usize - authors.start].uncommon += weight;
            }
        }
        shared.iter_mut().for_each(|it| it.common = common);
        shared
    }
}

//! Decides how much a run of symbols counts. The more students have a run, the less it says about
//! any two of them.

use foldhash::HashMap;

use super::Author;
use super::fingerprints::Run;

/// Work that fewer students share is never taken for common work, however small the class is.
pub const MIN_STUDENTS_FOR_COMMON_WORK: usize = 10;
/// Code that this many students share is common, however large the class is. This also limits how
/// many classmates one run can lead to, so the search grows in step with the class.
const MAX_STUDENTS_FOR_COMMON_WORK: usize = 100;
/// A run that no more students have counts in full.
const MAX_STUDENTS_FOR_FULL_WEIGHT: usize = 3;
/// What a common run counts for. It is above zero so that two programs that hold nothing but common
/// code still have a similarity.
pub(super) const COMMON_WEIGHT: f32 = 0.05;

/// For each run, the indexes of the authors who have it in any of their programs, in order.
pub(super) type AuthorsByRun = HashMap<Run, Vec<u32>>;

/// The weights of the runs in one class's programs for one problem.
#[derive(Default)]
pub struct Weights {
    /// Only the runs that count for less than 1.
    reduced: HashMap<Run, f32>,
}

impl Weights {
    /// A run is common once half of the class has it. Up to there, its weight falls with the
    /// logarithm of the number of students, as a word's weight does in a search engine.
    pub(super) fn new(authors_by_run: &AuthorsByRun, authors: usize) -> Self {
        let common = authors
            .div_ceil(2)
            .clamp(MIN_STUDENTS_FOR_COMMON_WORK, MAX_STUDENTS_FOR_COMMON_WORK);
        let rarity = |students: usize| (common as f32 / students as f32).ln();
        let reduced = authors_by_run
            .iter()
            .filter(|(_, authors)| authors.len() > MAX_STUDENTS_FOR_FULL_WEIGHT)
            .map(|(run, authors)| {
                let weight = rarity(authors.len()) / rarity(MAX_STUDENTS_FOR_FULL_WEIGHT);
                (*run, weight.max(COMMON_WEIGHT))
            });
        Self {
            reduced: reduced.collect(),
        }
    }

    pub(super) fn of(&self, run: Run) -> f32 {
        self.reduced.get(&run).copied().unwrap_or(1.0)
    }

    pub(super) fn is_common(&self, run: Run) -> bool {
        self.of(run) <= COMMON_WEIGHT
    }
}

pub(super) fn authors_by_run(authors: &[&Author]) -> AuthorsByRun {
    let mut index = AuthorsByRun::default();
    for (number, author) in (0..).zip(authors) {
        for run in author
            .programs
            .iter()
            .flat_map(|program| program.all_runs())
        {
            let holders = index.entry(run).or_default();
            if holders.last() != Some(&number) {
                holders.push(number);
            }
        }
    }
    index
}

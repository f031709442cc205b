//! The one loop that meets the grader's needs.
//!
//! The grader, and each function like it, takes the known facts and returns a result together with
//! a list of the facts that it lacked. [`Facts::gather`] gets those facts from a [`FactSource`] and
//! calls the function again, until the source has no more to give.

use foldhash::HashSet;

use super::{CompareSpec, ExplainSpec, Facts, Need};
use crate::model::RunSpec;

/// A place to get facts from, such as the store. Each method adds what it can to `facts`, which may
/// be nothing.
pub trait FactSource {
    type Error;

    fn supply_comparison(
        &mut self,
        spec: CompareSpec,
        facts: &mut Facts,
    ) -> Result<(), Self::Error>;

    fn supply_run(&mut self, spec: &RunSpec, facts: &mut Facts) -> Result<(), Self::Error>;

    fn supply_findings(&mut self, spec: &ExplainSpec, facts: &mut Facts)
    -> Result<(), Self::Error>;
}

impl Facts {
    /// Calls `ask` until `source` can add no fact that `ask` lacks. Returns the last result, and
    /// the needs that remain.
    ///
    /// The source is asked for each need only once. A [`Need::Recall`] never remains, since its run
    /// is not worth making.
    pub fn gather<T, S: FactSource>(
        &mut self,
        source: &mut S,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<(T, Vec<Need>), S::Error> {
        let mut asked = HashSet::default();
        loop {
            let (result, mut needs) = ask(self);
            let known_before = self.count();
            for need in needs.iter().filter(|need| asked.insert(need.key())) {
                match need {
                    Need::Compare(spec) => source.supply_comparison(*spec, self)?,
                    Need::Run(spec) | Need::Recall(spec) | Need::Retry(spec) => {
                        source.supply_run(spec, self)?
                    }
                    Need::Explain(spec) => source.supply_findings(spec, self)?,
                }
            }
            if self.count() == known_before {
                needs.retain(|need| !matches!(need, Need::Recall(_)));
                return Ok((result, needs));
            }
        }
    }

    fn count(&self) -> usize {
        let Self {
            comparisons,
            runs,
            dropped,
            findings,
        } = self;
        comparisons.len() + runs.len() + dropped.len() + findings.len()
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;
    use crate::check::Finding;
    use crate::model::{Blob, Digest, Verdict};

    /// Makes only the comparisons of outputs below a size, and notes the size of each that it is
    /// asked for.
    struct SmallComparisons {
        size_limit: u64,
        asked: Vec<u64>,
    }

    impl FactSource for SmallComparisons {
        type Error = Infallible;

        fn supply_comparison(
            &mut self,
            spec: CompareSpec,
            facts: &mut Facts,
        ) -> Result<(), Infallible> {
            self.asked.push(spec.output.size);
            if spec.output.size < self.size_limit {
                facts
                    .comparisons
                    .insert(spec, Finding::bare(Verdict::Accepted));
            }
            Ok(())
        }

        fn supply_run(&mut self, _: &RunSpec, _: &mut Facts) -> Result<(), Infallible> {
            Ok(())
        }

        fn supply_findings(&mut self, _: &ExplainSpec, _: &mut Facts) -> Result<(), Infallible> {
            Ok(())
        }
    }

    fn comparison(size: usize) -> CompareSpec {
        CompareSpec {
            key: Digest::default(),
            output: Blob::of(&vec![0; size]),
        }
    }

    #[test]
    fn a_chain_of_needs_is_followed_and_no_need_is_asked_for_twice() {
        let mut source = SmallComparisons {
            size_limit: 3,
            asked: Vec::new(),
        };
        // Each fact leads to the next need, while the need of size 9 stays unmet throughout.
        let ask = |known: &Facts| {
            let next = known.comparisons.len();
            (
                next,
                vec![
                    Need::Compare(comparison(9)),
                    Need::Compare(comparison(next)),
                ],
            )
        };
        let Ok((known, unmet)) = Facts::default().gather(&mut source, ask);
        assert_eq!(known, 3);
        assert_eq!(
            unmet,
            [Need::Compare(comparison(9)), Need::Compare(comparison(3))]
        );
        assert_eq!(source.asked, [9, 0, 1, 2, 3]);
    }
}

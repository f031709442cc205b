//! Keeps a favour, which is an extension or a higher limit on attempts, from lowering a score.
//!
//! The last attempt within the deadline and the limit counts. So more time, or more attempts, can
//! bring in a worse attempt in place of a better one. To prevent that, a favoured student is also
//! graded as if they had not been given the favour, and the better result counts.

use super::{Attempts, Concern, Facts, Need, Policy, Problem, ProblemRecord, Terms, grade_by};

/// Grades one student on one problem. The record is that of the policy that earns the most, and the
/// student's own policy wins a tie.
pub fn grade(
    problem: &Problem,
    terms: &Terms,
    attempts: &Attempts,
    known: &Facts,
) -> (ProblemRecord, Vec<Need>) {
    let graded_by = |scoring_policy: &Policy| {
        let (record, needs) = grade_by(scoring_policy, problem, terms, attempts, known);
        Graded { record, needs }
    };
    let mut best = graded_by(&terms.policy);
    for policy in &terms.unfavoured {
        if best.record.is_pending() || best.record.earned >= best.record.score.worth {
            break;
        }
        let mut rival = graded_by(policy);
        // A pending rival may yet win. Showing it keeps the score from looking final before it is.
        if rival.record.is_pending() || rival.record.earned > best.record.earned {
            rival.record.scored_without_favour = Some(policy.clone());
            std::mem::swap(&mut best, &mut rival);
        }
        best.take_over_from(rival);
    }
    best.record.update_passed_over(attempts);
    (best.record, best.needs)
}

/// The result of grading under one policy.
struct Graded {
    record: ProblemRecord,
    needs: Vec<Need>,
}

impl Graded {
    /// Keeps what still matters of a result that does not count: the verdicts that its attempts
    /// were given, and whatever could still raise its score.
    fn take_over_from(&mut self, loser: Self) {
        // Only the program that counts gets a search for the cause of its failure.
        self.needs.extend(
            loser
                .needs
                .into_iter()
                .filter(|need| !matches!(need, Need::Explain(_))),
        );
        let record = &mut self.record;
        record.first_verdicts.extend(loser.record.first_verdicts);
        for (case, losers_case) in record.cases.iter_mut().zip(&loser.record.cases) {
            case.is_first_verdict |= losers_case.is_first_verdict;
        }
        for concern in loser.record.concerns {
            if matches!(concern, Concern::JudgeFault(_) | Concern::MayBeOnTime) {
                record.raise(concern);
            }
        }
    }
}

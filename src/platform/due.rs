//! Works out which grade a student should have in one column of the platform's gradebook.

use jiff::Timestamp;

use crate::judge::ReviewedScore;
use crate::model::Points;
use crate::model::platform::Grade;

/// What one cell of the gradebook should hold.
#[derive(Debug, PartialEq)]
pub struct Due {
    pub grade: Grade,
    /// Whether the grade is the zero for having handed nothing in by the deadline.
    pub is_for_no_work: bool,
    /// Whether the grade leaves out a change that the teacher has yet to accept.
    pub is_under_review: bool,
    /// The deadline at which a blank grade turns into a zero.
    pub zero_at: Option<Timestamp>,
}

/// Adds up the scores of a column's problems. An excused problem counts towards neither the points
/// nor the maximum. Returns `None` if the cell must be left as it is for now.
pub fn due(scores: &[ReviewedScore], now: Timestamp) -> Option<Due> {
    if scores.is_empty() || scores.iter().any(|it| it.has_judge_error) {
        return None;
    }
    let counted = || scores.iter().filter(|it| !it.score.is_excused);
    let points: Points = counted().map(|it| it.score.points).sum();
    let worth: Points = counted().map(|it| it.score.worth).sum();
    let has_work = counted().any(|it| it.has_work);
    let deadlines: Option<Vec<_>> = counted().map(|it| it.deadline).collect();
    let last_deadline = deadlines.and_then(|all| all.into_iter().max());
    let is_earned =
        has_work || points != Points::default() || counted().any(|it| it.is_set_by_grant);
    let has_grade =
        worth > Points::default() && (is_earned || last_deadline.is_some_and(|it| it < now));
    Some(Due {
        grade: if has_grade {
            Grade::Score { points, worth }
        } else {
            Grade::Blank
        },
        is_for_no_work: has_grade && !is_earned,
        is_under_review: scores.iter().any(|it| it.is_under_review),
        zero_at: last_deadline.filter(|it| !has_grade && *it >= now),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::Score;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// A problem worth 40, on which nothing has been handed in.
    fn untouched(deadline: Option<i64>) -> ReviewedScore {
        ReviewedScore {
            score: Score {
                worth: Points::rounded(40.0),
                ..Score::default()
            },
            deadline: deadline.map(at),
            ..ReviewedScore::default()
        }
    }

    fn earned(points: f64) -> ReviewedScore {
        let mut earned = ReviewedScore {
            has_work: true,
            ..untouched(Some(100))
        };
        earned.score.points = Points::rounded(points);
        earned
    }

    fn excused() -> ReviewedScore {
        let mut excused = ReviewedScore {
            is_set_by_grant: true,
            ..untouched(None)
        };
        excused.score.is_excused = true;
        excused
    }

    fn grade_at(second: i64, scores: &[ReviewedScore]) -> String {
        due(scores, at(second)).unwrap().grade.to_string()
    }

    #[test]
    fn no_work_is_a_zero_only_after_the_last_deadline() {
        let set = [untouched(Some(100)), untouched(Some(200)), excused()];
        assert_eq!(grade_at(150, &set), "no grade");
        assert_eq!(due(&set, at(150)).unwrap().zero_at, Some(at(200)));
        assert_eq!(grade_at(201, &set), "0 of 80");
        assert_eq!(
            grade_at(999, &[untouched(Some(100)), untouched(None)]),
            "no grade"
        );
    }

    #[test]
    fn wrong_work_and_a_zero_by_grant_are_sent_at_once() {
        assert_eq!(grade_at(0, &[earned(0.0)]), "0 of 40");
        let granted = ReviewedScore {
            is_set_by_grant: true,
            ..untouched(None)
        };
        assert_eq!(grade_at(0, &[granted]), "0 of 40");
    }

    #[test]
    fn an_excused_problem_costs_nothing() {
        assert_eq!(
            grade_at(0, &[earned(30.0), untouched(None), excused()]),
            "30 of 80"
        );
        assert_eq!(grade_at(999, &[excused()]), "no grade");
    }

    #[test]
    fn a_fault_of_the_judge_is_not_passed_on_as_a_low_score() {
        let unjudged = ReviewedScore {
            has_judge_error: true,
            ..earned(0.0)
        };
        assert_eq!(due(&[earned(40.0), unjudged], at(0)), None);
    }
}

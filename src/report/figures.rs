//! Sums up the scores of a group of students, such as a section, on one problem or in total.
//!
//! A student who is excused from a problem, or for whom it has not opened, is left out of that
//! problem's figures. A student who has handed in nothing counts with their score, usually zero.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{ProblemView, StudentView};
use crate::model::{CaseId, Points, ProblemId, Verdict};

/// Scores are counted in ten bands of 10% each, and in one more for full marks.
pub const BANDS: usize = 11;

/// The figures of one group. Scores are in points for a problem. For a total they are percentages,
/// since excuses give students different maximums.
#[derive(Debug, Default, PartialEq)]
pub struct Figures {
    /// How many students the figures count.
    pub students: usize,
    pub excused: usize,
    pub handed_in: usize,
    pub late: usize,
    /// `None` if no student is counted.
    pub spread: Option<Spread>,
    /// How many students are in each band, lowest first.
    pub bands: [usize; BANDS],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub mean: Points,
    pub median: Points,
    pub lowest: Points,
    pub highest: Points,
}

/// How many students got one case right, got it wrong, or have neither verdict on it.
#[derive(Default)]
pub struct CaseFigures {
    pub right: usize,
    pub wrong: usize,
    pub other: usize,
}

/// The times at which a group handed in work.
pub struct HandIns {
    pub timed: Vec<HandIn>,
    /// Whether some work came from a download, which does not say when it was handed in.
    pub has_imports: bool,
}

#[derive(Clone, Copy)]
pub struct HandIn {
    pub at: Timestamp,
    /// Whether it came after the student's own deadline, before any slip days.
    pub is_late: bool,
}

impl Figures {
    /// Works out the figures for one problem, or for the total if `problem` is `None`.
    pub fn of<'a>(
        students: impl IntoIterator<Item = &'a StudentView>,
        problem: Option<&ProblemId>,
    ) -> Self {
        let mut figures = Self::default();
        let mut scores = Vec::new();
        for student in students {
            let (excused, counted): (Vec<_>, Vec<_>) = (student.problems.iter())
                .filter(|it| problem.is_none_or(|id| it.id == *id))
                .partition(|it| it.score.is_excused);
            if counted.is_empty() {
                figures.excused += usize::from(!excused.is_empty());
                continue;
            }
            let any = |holds: fn(&ProblemView) -> bool| counted.iter().any(|it| holds(it));
            figures.students += 1;
            figures.handed_in += usize::from(any(ProblemView::has_work));
            figures.late += usize::from(any(ProblemView::has_late_work));
            let points: Points = counted.iter().map(|it| it.score.points).sum();
            let worth: Points = counted.iter().map(|it| it.score.worth).sum();
            figures.bands[band(points, worth)] += 1;
            scores.push(match problem {
                Some(_) => points.as_f64(),
                None if worth > Points::default() => 100.0 * points.as_f64() / worth.as_f64(),
                None => 0.0,
            });
        }
        figures.spread = Spread::of(scores);
        figures
    }

    pub fn full_marks(&self) -> usize {
        self.bands[BANDS - 1]
    }
}

impl Spread {
    fn of(mut scores: Vec<f64>) -> Option<Self> {
        scores.sort_by(f64::total_cmp);
        let count = scores.len();
        Some(Self {
            lowest: Points::rounded(*scores.first()?),
            highest: Points::rounded(*scores.last()?),
            mean: Points::rounded(scores.iter().sum::<f64>() / count as f64),
            median: Points::rounded(scores[(count - 1) / 2].midpoint(scores[count / 2])),
        })
    }
}

/// Counts the verdicts on each case of one problem.
pub fn by_case<'a>(
    students: impl IntoIterator<Item = &'a StudentView>,
    problem: &ProblemId,
) -> BTreeMap<&'a CaseId, CaseFigures> {
    let mut cases = BTreeMap::<_, CaseFigures>::new();
    let results = students.into_iter().filter_map(|it| it.problem(problem));
    for case in results
        .filter(|it| !it.score.is_excused)
        .flat_map(|it| &it.cases)
    {
        let counts = cases.entry(&case.id).or_default();
        match case.verdict {
            Verdict::Accepted => counts.right += 1,
            verdict if verdict.is_failure() => counts.wrong += 1,
            _ => counts.other += 1,
        }
    }
    cases
}

/// Returns a score's band. A score above the maximum counts as full marks, and any score on a
/// problem that is worth nothing is in the lowest band.
fn band(points: Points, worth: Points) -> usize {
    let tenths = (points.hundredths().saturating_mul(10)).checked_div(worth.hundredths());
    tenths.unwrap_or(0).clamp(0, BANDS as i64 - 1) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_score_is_in_the_top_band() {
        let band_of = |points, worth| band(Points::rounded(points), Points::rounded(worth));
        let points = [-5.0, 0.0, 2.99, 3.0, 29.99, 30.0, 45.0];
        assert_eq!(points.map(|it| band_of(it, 30.0)), [0, 0, 0, 1, 9, 10, 10]);
        assert_eq!(band_of(0.0, 0.0), 0);
    }

    #[test]
    fn the_median_of_an_even_number_is_between_the_middle_two() {
        let spread = Spread::of(vec![100.0, 0.0, 10.0, 20.0]).unwrap();
        assert_eq!(
            [spread.lowest, spread.median, spread.mean, spread.highest].map(Points::as_f64),
            [0.0, 15.0, 32.5, 100.0]
        );
        assert_eq!(Spread::of(Vec::new()), None);
    }
}

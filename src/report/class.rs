//! The whole class, as the teacher sees it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Audience, ProblemView, StudentView};
use crate::lms::{Gradebook, GradebookRow};
use crate::locale::{Locale, Phrase};
use crate::model::message::Diagnosis;
use crate::model::{CaseId, Moment, Notice, Points, ProblemId, StudentId, Verdict};
use crate::puzzle::PUZZLES;

/// Every student has the same problems and cases, in the same order, except while a change is being graded.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Class {
    /// Those that are open and have a valid case, and any others whose scores the ledger keeps.
    pub problems: Vec<ClassProblem>,
    /// Those that are ready, each with the time that it opens.
    pub upcoming: Vec<(ProblemId, Moment)>,
    pub cases: usize,
    pub students: Vec<Arc<StudentView>>,
    /// Those that belong to no student.
    pub own_notices: Vec<Notice>,
    /// Present while some change of a score is waiting for the teacher.
    pub review_warning: Option<Notice>,
    pub has_roster: bool,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ClassProblem {
    pub id: ProblemId,
    pub worth: Points,
    /// Its deadline, or else its opening.
    pub date: Option<Timestamp>,
}

pub struct HardCase<'a> {
    pub problem: &'a ProblemId,
    pub case: &'a CaseId,
    pub failed: usize,
    pub tried: usize,
}

pub struct SharedMistake<'a> {
    pub code: &'a str,
    pub students: Vec<&'a StudentId>,
}

/// Students whose wrong outputs on one problem are all the same.
pub struct SameOutputs<'a> {
    /// As the first of them has it.
    pub problem: &'a ProblemView,
    pub students: Vec<&'a StudentId>,
}

impl SameOutputs<'_> {
    pub fn label(&self) -> String {
        format!("{}, like {}", self.problem.id, self.students[0])
    }

    /// The codes that explain them, if any does.
    pub fn causes(&self) -> String {
        let codes = crate::text::list(self.problem.hints().iter().map(|hint| &hint.code), 2);
        if codes.is_empty() {
            "no known mistake".into()
        } else {
            codes
        }
    }
}

impl SharedMistake<'_> {
    /// What such a program does, for a puzzle's mistake.
    pub fn habit(&self) -> Option<Phrase> {
        let mut known = PUZZLES.iter().flat_map(|puzzle| puzzle.mistakes());
        known
            .any(|(_, mistake)| mistake.code == self.code)
            .then(|| Diagnosis::habit(self.code, Locale::ENGLISH))
    }
}

impl Class {
    /// Errors first, and each only once.
    pub fn notices(&self) -> Vec<&Notice> {
        let mut all: Vec<_> = self
            .own_notices
            .iter()
            .chain(&self.review_warning)
            .chain(self.students.iter().flat_map(|student| &student.notices))
            .collect();
        all.sort();
        all.dedup();
        all
    }

    /// Notices come from a pass over the folders, so a view made from the history alone has none.
    pub fn notices_about(&self, id: &StudentId, audience: Audience) -> Vec<Notice> {
        self.students
            .iter()
            .find(|view| view.student.id == *id)
            .map(|view| {
                view.notices[..if audience == Audience::Student {
                    view.own_notices
                } else {
                    view.notices.len()
                }]
                    .to_vec()
            })
            .unwrap_or_default()
    }

    /// The cases that the most students got wrong, among those that somebody did.
    pub fn hardest_cases(&self, most: usize) -> Vec<HardCase<'_>> {
        let mut cases = std::collections::HashMap::new();
        for problem in self.students.iter().flat_map(|student| &student.problems) {
            for case in problem
                .cases
                .iter()
                .filter(|case| case.verdict.is_failure() || case.verdict == Verdict::Accepted)
            {
                let blank = HardCase {
                    problem: &problem.id,
                    case: &case.id,
                    failed: 0,
                    tried: 0,
                };
                let counts = cases.entry((&problem.id, &case.id)).or_insert(blank);
                counts.tried += 1;
                counts.failed += usize::from(case.verdict.is_failure());
            }
        }
        let mut hard: Vec<_> = cases.into_values().filter(|case| case.failed > 0).collect();
        hard.sort_by_key(|case| (Reverse(case.failed), case.tried, case.problem, case.case));
        hard.truncate(most);
        hard
    }

    pub fn idle_students(&self) -> usize {
        self.students
            .iter()
            .filter(|view| view.is_idle() && !view.problems.is_empty())
            .count()
    }

    /// The commonest first.
    pub fn shared_mistakes(&self) -> Vec<SharedMistake<'_>> {
        let mut by_code: BTreeMap<&str, Vec<&StudentId>> = BTreeMap::new();
        for view in &self.students {
            for hint in view.problems.iter().flat_map(ProblemView::hints) {
                let students = by_code.entry(&hint.code).or_default();
                students.extend(Some(&view.student.id).filter(|id| students.last() != Some(id)));
            }
        }
        let mut shared: Vec<_> = by_code
            .into_iter()
            .map(|(code, students)| SharedMistake { code, students })
            .collect();
        shared.sort_by_key(|mistake| Reverse(mistake.students.len()));
        shared
    }

    /// The largest group first.
    pub fn same_outputs(&self) -> Vec<SameOutputs<'_>> {
        let mut groups = std::collections::HashMap::new();
        for (view, problem) in self
            .students
            .iter()
            .flat_map(|view| view.problems.iter().map(move |it| (view, it)))
        {
            if let Some(outputs) = problem.wrong_outputs {
                let group = groups.entry((&problem.id, outputs)).or_insert(SameOutputs {
                    problem,
                    students: Vec::new(),
                });
                group.students.push(&view.student.id);
            }
        }
        let mut groups: Vec<_> = groups
            .into_values()
            .filter(|group| group.students.len() > 1)
            .collect();
        groups.sort_by_key(|group| {
            (
                Reverse(group.students.len()),
                &group.problem.id,
                group.students[0],
            )
        });
        groups
    }

    /// A student's problems, in the order of the class's.
    pub fn row<'a>(
        &'a self,
        student: &'a StudentView,
    ) -> impl Iterator<Item = Option<&'a ProblemView>> {
        self.problems.iter().map(|it| student.problem(&it.id))
    }

    pub fn gradebook(&self) -> Gradebook {
        let rows = self.students.iter().map(|view| GradebookRow {
            student: view.student.clone(),
            has_handed_in: self
                .row(view)
                .flatten()
                .any(|it| it.has_attempts() || it.score.passed > 0),
            points: self
                .row(view)
                .map(|problem| problem.map_or(0.0, |problem| problem.score.points.as_f64()))
                .collect(),
        });
        let problems = self
            .problems
            .iter()
            .map(|it| (it.id.clone(), it.worth.as_f64()))
            .collect();
        Gradebook {
            problems,
            rows: rows.collect(),
            has_roster: self.has_roster,
        }
    }
}

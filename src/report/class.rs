//! The whole class as the teacher sees it, and summaries such as the hardest cases.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Audience, ProblemView, StudentView, sets};
use crate::grading::Score;
use crate::lms::{Gradebook, GradebookColumn, GradebookRow};
use crate::locale::{Locale, Phrase};
use crate::model::message::Diagnosis;
use crate::model::platform::OutboxCounts;
use crate::model::{
    CaseId, Message, Moment, Notice, Points, ProblemId, SetId, StudentId, Verdict, WarningId,
};
use crate::puzzle::PUZZLES;

/// The teacher's view of every student. All students have the same problems in the same order,
/// except while a change is being graded.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Class {
    /// The problems that are open and have a valid case, and any others whose scores the ledger
    /// keeps.
    pub problems: Vec<ClassProblem>,
    /// The problems that are ready but not open yet, each with the time when it opens.
    pub upcoming: Vec<(ProblemId, Moment)>,
    pub cases: usize,
    pub students: Vec<Arc<StudentView>>,
    /// The notices that are not about any one student.
    pub own_notices: Vec<Notice>,
    /// Present while some change of a score is waiting for the teacher.
    pub review_warning: Option<Notice>,
    pub has_roster: bool,
    /// How sending scores to Moodle or Canvas is going, if `[lti]` names a course.
    #[serde(default)]
    pub outbox: Option<OutboxCounts>,
    /// The warnings that the teacher has dismissed.
    #[serde(default)]
    pub dismissed: BTreeSet<WarningId>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ClassProblem {
    pub id: ProblemId,
    pub worth: Points,
    /// The problem's deadline, or else its opening time. Problems are sorted by this date.
    pub date: Option<Timestamp>,
    pub set: Option<SetId>,
}

pub struct HardCase<'a> {
    pub problem: &'a ProblemId,
    pub case: &'a CaseId,
    pub failed: usize,
    pub tried: usize,
}

/// A hint's code, and the students who were given that hint.
pub struct SharedMistake<'a> {
    pub code: &'a str,
    pub students: Vec<&'a StudentId>,
}

/// Students whose wrong outputs on one problem are all the same.
pub struct SameOutputs<'a> {
    /// The first student's results on the problem, which stand for the whole group's.
    pub problem: &'a ProblemView,
    pub students: Vec<&'a StudentId>,
}

impl SameOutputs<'_> {
    pub fn label(&self) -> String {
        format!("{}, like {}", self.problem.id, self.students[0])
    }

    /// Lists the codes of the hints that explain these outputs, or says that there are none.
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
    /// Says what a program with this mistake does, if the code is one of a puzzle's known mistakes.
    pub fn habit(&self) -> Option<Phrase> {
        let mut known = PUZZLES.iter().flat_map(|puzzle| puzzle.mistakes());
        known
            .any(|(_, mistake)| mistake.code == self.code)
            .then(|| Diagnosis::habit(self.code, Locale::ENGLISH))
    }
}

impl Class {
    /// Returns the notices that have not been dismissed, with errors first.
    pub fn notices(&self) -> Vec<&Notice> {
        let mut all = self.notices_with_dismissed();
        if !self.dismissed.is_empty() {
            all.retain(|it| {
                it.warning_id()
                    .is_none_or(|id| !self.dismissed.contains(&id))
            });
        }
        all
    }

    /// Returns each warning that can be dismissed, with its code. The reminder to review changes
    /// cannot be, since accepting the changes ends it.
    pub fn dismissible_warnings(&self) -> Vec<(WarningId, &Notice)> {
        let all = self.notices_with_dismissed().into_iter();
        let others = all.filter(|it| self.review_warning.as_ref() != Some(it));
        others
            .filter_map(|it| Some((it.warning_id()?, it)))
            .collect()
    }

    /// Returns every notice once, with errors first. A broken checker fails a little differently for
    /// each student, so only one of a problem's judge errors is given.
    fn notices_with_dismissed(&self) -> Vec<&Notice> {
        let mut all: Vec<_> = self
            .own_notices
            .iter()
            .chain(&self.review_warning)
            .chain(self.students.iter().flat_map(|student| &student.notices))
            .collect();
        all.sort();
        let is_judge_error = |it: &Notice| matches!(*it.message, Message::NotJudged { .. });
        all.dedup_by(|a, b| a == b || a.path == b.path && is_judge_error(a) && is_judge_error(b));
        all
    }

    /// Returns the notices about one student that `audience` may see. Notices come from scanning
    /// the folders, so a view that was made from stored attempts alone must get them from here.
    pub fn notices_about(&self, id: &StudentId, audience: Audience) -> Vec<Notice> {
        self.students
            .iter()
            .find(|view| view.student.id == *id)
            .map(|view| {
                let visible = match audience {
                    Audience::Student => view.own_notices,
                    Audience::Teacher => view.notices.len(),
                };
                view.notices[..visible].to_vec()
            })
            .unwrap_or_default()
    }

    /// Returns up to `most` cases, starting with the one that the most students got wrong. A case
    /// that nobody got wrong is left out, and so is the work of an excused student.
    pub fn hardest_cases(&self, most: usize) -> Vec<HardCase<'_>> {
        let mut cases = std::collections::HashMap::new();
        let problems = self.students.iter().flat_map(|student| &student.problems);
        for problem in problems.filter(|problem| !problem.score.is_excused) {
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

    /// Returns the problems by date, with the problems of each set together.
    pub fn problems_by_date(&self) -> Vec<&ClassProblem> {
        let mut problems: Vec<_> = self.problems.iter().collect();
        problems.sort_by_key(|problem| sets::date_order(problem.date));
        let groups = sets::by_set(problems, |problem| problem.set.as_ref());
        groups.into_iter().flat_map(|it| it.problems).collect()
    }

    pub fn count_errors(&self) -> usize {
        self.notices().iter().filter(|it| it.is_error()).count()
    }

    /// Counts the students who have handed in nothing.
    pub fn idle_students(&self) -> usize {
        self.students
            .iter()
            .filter(|view| view.is_idle() && !view.problems.is_empty())
            .count()
    }

    /// Groups the students by the hints that they were given, with the most common hint first.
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

    /// Returns each group of two or more students with the same wrong outputs, largest first.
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

    /// Returns the student's results for each of the class's problems, in order.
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
                .map(|problem| problem.map_or(Score::default(), |problem| problem.score))
                .map(|score| (!score.is_excused).then(|| score.points.as_f64()))
                .collect(),
        });
        let columns = self
            .problems
            .iter()
            .map(|it| GradebookColumn {
                title: it.id.as_str().into(),
                worth: it.worth.as_f64(),
                set: it.set.clone(),
            })
            .collect();
        Gradebook {
            columns,
            rows: rows.collect(),
            has_roster: self.has_roster,
        }
    }
}

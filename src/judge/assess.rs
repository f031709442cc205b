//! From a student's stored attempts to their record. Nothing here looks at `submissions/`, or writes.

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::catalog::{Case, Problem};
use super::enrolment::Enrolled;
use super::ledger::{self, Ledger};
use super::marker::{Marked, Marker};
use crate::check::Finding;
use crate::model::{Attempt, AttemptId, Clock, Notice, Origin, Points, Slot, Verdict};
use crate::report::{CaseRecord, Counted, ProblemRecord, Score, StudentRecord, Tally, Terms};
use crate::scoring::{self, LateWork, Policy, Standing};

pub struct Assessment {
    pub record: StudentRecord,
    pub counted: Vec<AttemptId>,
    /// For attempts that have just been given their first real verdict.
    pub first_verdicts: Vec<(AttemptId, Verdict)>,
}

pub fn assess(
    course: &Course,
    enrolled: &Enrolled,
    ledger: &Ledger,
    marker: &mut Marker,
    history_began: Timestamp,
) -> Result<Assessment> {
    let record = StudentRecord {
        student: enrolled.student.clone(),
        problems: Vec::new(),
        notices: Vec::new(),
        teacher_notices: Vec::new(),
    };
    let assessment = Assessment { record, counted: Vec::new(), first_verdicts: Vec::new() };
    let mut assessor = Assessor { course, enrolled, ledger, marker, history_began, assessment };
    course.catalog.graded().try_for_each(|problem| assessor.problem(problem))?;
    Ok(assessor.assessment)
}

struct Assessor<'a, 'm> {
    course: &'a Course,
    enrolled: &'a Enrolled,
    ledger: &'a Ledger,
    marker: &'a mut Marker<'m>,
    history_began: Timestamp,
    assessment: Assessment,
}

impl<'a> Assessor<'a, '_> {
    fn problem(&mut self, problem: &Problem) -> Result<()> {
        let adjustment = self.course.adjustment(problem, self.enrolled);
        let policy = problem.settings.policy(adjustment, self.course.config.clock);
        let (mut records, mut credit, mut program) = (Vec::with_capacity(problem.cases.len()), 0.0, None);
        // A program answers all of the cases at once, and an output file just one.
        for cases in problem.cases.chunks(if problem.takes_programs() { problem.cases.len() } else { 1 }) {
            let slot = Slot {
                problem: problem.id.clone(),
                case: (!problem.takes_programs()).then(|| cases[0].id.clone()),
            };
            let attempts = self.ledger.attempts(&slot);
            let standings = ledger::standings(attempts, &policy);
            let counted = policy.counted(&standings, |at| {
                let marks = self.mark(problem, cases, &attempts[at]);
                marks.map(|marks| {
                    marks.iter().filter(|marked| marked.finding.verdict == Verdict::Accepted).count()
                })
            })?;
            let marks = match counted {
                Some(at) => self.mark(problem, cases, &attempts[at])?,
                None => vec![Finding::bare(Verdict::Missing).into(); cases.len()],
            };
            if let Some(at) = counted {
                self.assessment.counted.push(attempts[at].id);
                self.doubt_lateness(problem, &policy, &attempts[at]);
                program = slot.case.is_none().then(|| attempts[at].path.clone());
            }
            let tally = tally(attempts, &standings, counted, &policy);
            for (case, Marked { finding, judgement }) in cases.iter().zip(marks) {
                let is_scored = problem.takes_programs() || !policy.came_too_late(&case.revisions);
                if let Some(at) = counted.filter(|_| is_scored && finding.verdict == Verdict::Accepted) {
                    credit += policy.credit(standings[at]);
                }
                records.push(CaseRecord {
                    id: case.id.clone(),
                    key: case.key.clone(),
                    is_secret: case.is_secret,
                    is_scored,
                    tally,
                    finding,
                    judgement,
                });
            }
        }
        let scored = || records.iter().filter(|case| case.is_scored);
        let (passed, total) =
            (scored().filter(|case| case.finding.verdict == Verdict::Accepted).count(), scored().count());
        let earned = Points::rounded(scoring::points(problem.settings.points, credit, total));
        let points = adjustment.and_then(|adjustment| adjustment.points).map_or(earned, Points::rounded);
        let score = Score { passed, total, points, worth: Points::rounded(problem.settings.points) };
        let terms = Terms { policy, adjustment: adjustment.cloned(), earned };
        self.assessment.record.problems.push(ProblemRecord {
            id: problem.id.clone(),
            score,
            terms,
            program,
            cases: records,
        });
        Ok(())
    }

    fn mark(&mut self, problem: &Problem, cases: &[Case], attempt: &Attempt) -> Result<Vec<Marked>> {
        let marks = self.marker.mark(problem, cases, attempt)?;
        let with =
            |verdict| marks.iter().map(|marked| &marked.finding).find(|finding| finding.verdict == verdict);
        let overall = if let Some(fault) = with(Verdict::JudgeError) {
            let message = format!(
                "the judge could not do its part (JE), and will try again: {}",
                fault.remark.as_ref().map(ToString::to_string).unwrap_or_default()
            );
            self.tell_teacher(
                Notice::error(self.course.config.paths.shown(&problem.folder), message).about(&problem.id),
            );
            Some(Verdict::JudgeError)
        } else if with(Verdict::Pending).is_some() {
            None
        } else {
            Some(
                marks
                    .iter()
                    .map(|marked| marked.finding.verdict)
                    .find(|verdict| verdict.is_failure())
                    .unwrap_or(Verdict::Accepted),
            )
        };
        if matches!(attempt.verdict, None | Some(Verdict::JudgeError)) && overall != attempt.verdict {
            self.assessment.first_verdicts.extend(overall.map(|verdict| (attempt.id, verdict)));
        }
        Ok(marks)
    }

    /// Copying a folder gives its files a new ctime, which would make a whole class late.
    fn doubt_lateness(&mut self, problem: &Problem, policy: &Policy, attempt: &Attempt) {
        let arrival = &attempt.arrival;
        if policy.clock == Clock::Changed
            && arrival.origin == Origin::Dropped
            && policy.is_late(arrival)
            && arrival.ctime <= self.history_began
        {
            let message = format!(
                "files for {} were already late when the judge first ran here. If they were copied in after the deadline, set \
                 `trust_mtime = true` under [class] in config.toml",
                problem.id
            );
            let paths = &self.course.config.paths;
            self.tell_teacher(Notice::warning(paths.shown(&paths.submissions), message).about(&problem.id));
        }
    }

    fn tell_teacher(&mut self, notice: Notice) {
        let notices = &mut self.assessment.record.teacher_notices;
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }
}

fn tally(attempts: &[Attempt], standings: &[Standing], counted: Option<usize>, policy: &Policy) -> Tally {
    let how_many = |standings: &[Standing], wanted| {
        standings.iter().filter(|standing| **standing == wanted).count() as u32
    };
    Tally {
        stored: attempts.len() as u32,
        counted: counted.map(|at| {
            let arrival = attempts[at].arrival;
            let is_timed = policy.deadline.is_some()
                && arrival.origin == Origin::Dropped
                && policy.late_work != LateWork::Waived;
            let is_late = standings[at] == Standing::Late && policy.late_work != LateWork::Waived;
            Counted { number: at as u32 + 1, is_late, arrived: is_timed.then(|| arrival.time(policy.clock)) }
        }),
        late_since: counted.map_or(0, |at| how_many(&standings[at + 1..], Standing::Late)),
        over_limit: how_many(standings, Standing::OverLimit),
    }
}

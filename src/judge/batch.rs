//! Grades some students: scan, store, commit, and only then report.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;

use super::Course;
use super::assess::assess;
use super::enrolment::Enrolled;
use super::intake::take_in;
use super::ledger::Ledger;
use super::marker::Marker;
use super::publish::Reports;
use super::reader::Submissions;
use super::runs::Job;
use crate::model::{Notice, Slot, StudentId, Verdict};
use crate::report::view::NO_DETAILS;
use crate::report::{Audience, CaseView, News, ProblemView, StudentRecord, StudentView};
use crate::store::Store;
use crate::workspace::{RenderCache, Wait};

/// A larger batch is only summed up, so its news needs no diffs.
const MAX_STUDENTS_EXPLAINED: usize = 12;

pub struct Batch<'a> {
    pub course: &'a Course,
    pub store: &'a Store,
    pub render_cache: &'a RenderCache,
    pub submissions: Submissions<'a>,
    pub before: &'a HashMap<StudentId, Arc<StudentView>>,
}

pub struct Outcome {
    pub view: StudentView,
    pub news: Vec<News>,
    pub jobs: Vec<Job>,
    pub wait: Option<Wait>,
    pub written: Result<()>,
}

struct Examined<'a> {
    enrolled: &'a Enrolled,
    record: StudentRecord,
    marker: Marker<'a>,
    new_slots: HashSet<Slot>,
    wait: Option<Wait>,
}

impl<'a> Batch<'a> {
    pub fn grade(&self, students: &[&'a Enrolled]) -> Result<Vec<Outcome>> {
        let examined: Vec<_> = self.store.transaction(|| {
            students.par_iter().map(|enrolled| shielded(|| self.examine(enrolled)).transpose()).collect()
        })?;
        let explains = students.len() <= MAX_STUDENTS_EXPLAINED;
        let outcomes = examined.into_par_iter().zip(students).map(|(examined, enrolled)| {
            examined
                .and_then(|examined| shielded(|| self.report(examined, explains)))
                .unwrap_or_else(|| self.failed(enrolled))
        });
        Ok(outcomes.collect())
    }

    fn examine(&self, enrolled: &'a Enrolled) -> Result<Examined<'a>> {
        let mut ledger = Ledger::load(&enrolled.folders, self.store)?;
        let mut marker = Marker::new(self.store, &self.course.config);
        let taken = take_in(self.course, self.store, &self.submissions, enrolled, &mut ledger, &mut marker)?;
        let assessment = assess(self.course, enrolled, &ledger, &mut marker, self.store.created)?;
        assessment
            .first_verdicts
            .iter()
            .try_for_each(|(attempt, verdict)| self.store.set_verdict(*attempt, *verdict))?;
        marker.save()?;
        let mut record = assessment.record;
        let (errors, warnings): (Vec<_>, _) = taken.notices.into_iter().partition(Notice::is_error);
        record.teacher_notices.extend(errors);
        record.notices = warnings;
        Ok(Examined { enrolled, record, marker, new_slots: taken.slots, wait: taken.wait })
    }

    fn report(&self, examined: Examined, explains: bool) -> Outcome {
        let Examined { enrolled, record, marker, new_slots, wait } = examined;
        let (config, details) = (&self.course.config, |_: &_, _: &_, key| marker.detail(key));
        let reports = Reports::new(&record, &details);
        let undelivered = config
            .deliver_feedback
            .then(|| reports.deliver(enrolled, &self.submissions, &config.paths, self.render_cache));
        let written = reports.write(&config.paths, self.render_cache);

        let mut view = StudentView::of(&record, Audience::Teacher, NO_DETAILS);
        view.notices.extend(undelivered.into_iter().flatten());
        let before = self.before.get(&enrolled.student.id).map(Arc::as_ref);
        let mut news = news(&view, before, &new_slots);
        if explains && !news.is_empty() {
            let is_news = |problem: &_, case: &_| {
                news.iter().any(|it| it.problem == *problem && it.cases.iter().any(|it| it.id == *case))
            };
            let explained = StudentView::of(&record, Audience::Teacher, &|problem, case, key| {
                is_news(problem, case).then(|| marker.detail(key))?
            });
            news = self::news(&explained, before, &new_slots);
        }
        Outcome { view, news, jobs: marker.jobs, wait, written }
    }

    /// The last results stand, with an error beside them.
    fn failed(&self, enrolled: &Enrolled) -> Outcome {
        let (student, paths) = (enrolled.student.clone(), &self.course.config.paths);
        let message = "a fault in dropjudge itself stopped this student from being graded; see its log. It will be tried again";
        let notices = vec![Notice::error(paths.shown(&paths.submissions).join(student.id.as_str()), message)];
        let problems = self.before.get(&student.id).map(|before| before.problems.clone()).unwrap_or_default();
        Outcome {
            view: StudentView { student, problems, notices },
            news: Vec::new(),
            jobs: Vec::new(),
            wait: None,
            written: Ok(()),
        }
    }
}

/// A panic over one student's files must not stop the class from being graded.
fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// A program's verdicts are held back until they are all in.
fn news(now: &StudentView, before: Option<&StudentView>, new_slots: &HashSet<Slot>) -> Vec<News> {
    let news = now.problems.iter().filter(|problem| !problem.is_pending()).filter_map(|problem| {
        let earlier = before.map(|before| before.problems.iter().find(|it| it.id == problem.id));
        let was_pending = earlier.flatten().is_some_and(ProblemView::is_pending);
        let is_new = |at: usize, case: &CaseView| match earlier {
            None => {
                !new_slots.is_empty()
                    && new_slots.contains(&Slot {
                        problem: problem.id.clone(),
                        case: problem.program.is_none().then(|| case.id.clone()),
                    })
            }
            Some(earlier) => earlier.is_none_or(|earlier| was_pending || has_changed(case, at, earlier)),
        };
        let cases = problem
            .cases
            .iter()
            .enumerate()
            .filter(|(at, case)| case.verdict != Verdict::Missing && is_new(*at, case));
        let cases: Vec<_> = cases.map(|(_, case)| case.clone()).collect();
        (!cases.is_empty()).then(|| News {
            time: Timestamp::now(),
            student: now.student.id.clone(),
            problem: problem.id.clone(),
            cases,
        })
    });
    news.collect()
}

fn has_changed(case: &CaseView, at: usize, earlier: &ProblemView) -> bool {
    let is_it = |old: &&CaseView| old.id == case.id;
    let old = earlier.cases.get(at).filter(is_it).or_else(|| earlier.cases.iter().find(is_it));
    old.is_none_or(|old| {
        (old.verdict, old.tally.stored, old.revision) != (case.verdict, case.tally.stored, case.revision)
    })
}

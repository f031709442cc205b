//! Takes one batch of students through the pass: take in their files, grade them, store the
//! changes, and only then publish their reports.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::background::{Background, Unmet};
use super::basis::ProblemPrints;
use super::blobs::Blobs;
use super::needs::Resolver;
use super::publish::Reports;
use super::scorekeeping::Scorekeeper;
use super::{Course, OWN_FAULT};
use crate::grading::{Need, StudentRecord};
use crate::intake::{Allowance, Enrolled, IntakeResult, Submissions, take_in};
use crate::model::{Notice, StudentId};
use crate::report::view::Details;
use crate::report::{Audience, News, StudentView};
use crate::store::{Changes, UnreadableRow};
use crate::workspace::{ImportLock, RenderCache, Wait};

/// How many bytes may be read for one student while classmates wait. The same number may then be
/// compared. Any further work goes to the background.
pub const BYTES_IN_A_TURN: u64 = 256 << 10;

/// What all of the students in a batch are graded against.
pub struct Batch<'a> {
    pub course: &'a Course,
    pub prints: &'a ProblemPrints,
    pub submissions: Submissions<'a>,
    pub background: &'a Background,
    pub render_cache: &'a RenderCache,
    /// Each student's previous results.
    pub before: &'a HashMap<StudentId, Arc<StudentView>>,
    pub news_detail: NewsDetail,
}

/// How much a batch says about the verdicts that are new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NewsDetail {
    /// No news is gathered, because nobody is following the verdicts as they come.
    Nothing,
    Verdicts,
    VerdictsAndDiffs,
}

pub struct StudentResult {
    pub next: Next,
    pub wait: Option<Wait>,
    /// `None` while the student's large files are being read or compared. Their last reports stand
    /// until that is done.
    pub published: Option<Published>,
}

/// What the background is to do for the student.
pub enum Next {
    TakeInLargeFiles,
    MeetNeeds(Vec<Unmet>),
}

pub struct Published {
    pub view: StudentView,
    pub news: Vec<News>,
    pub report: Option<LiveReport>,
    pub written: Result<()>,
}

/// What a student's live page needs to know that is not in the store.
pub struct LiveReport {
    pub student: StudentId,
    /// The notices that the student may see.
    pub notices: Vec<Notice>,
    /// Changes whenever the student's reports do.
    pub change_hash: u64,
}

/// How far one student got before the batch's changes are stored.
enum Examined<'a> {
    /// Some files were too large to read now. These are the changes from the other files.
    PartlyRead(Changes),
    Graded {
        record: StudentRecord,
        resolver: Box<Resolver<'a>>,
        unmet: Vec<Unmet>,
        wait: Option<Wait>,
    },
    /// The student cannot be graded, for this reason.
    SetAside(String),
}

impl<'a> Batch<'a> {
    /// Grades the students in parallel, stores all of their changes in one transaction, and then
    /// publishes their reports.
    pub fn grade(&self, students: &'a [(&'a Enrolled, Blobs)]) -> Result<Vec<StudentResult>> {
        let Some((_, Blobs { store, .. })) = students.first() else {
            return Ok(Vec::new());
        };
        let scanning = ImportLock::to_scan(&self.course.config.paths.state)?;
        let examined = students.par_iter().map(|(enrolled, blobs)| {
            match unless_it_panics(|| self.examine(enrolled, blobs)) {
                Some(Err(fault)) if fault.is::<UnreadableRow>() => {
                    Ok(Examined::SetAside(fault.to_string()))
                }
                Some(examined) => examined,
                None => Ok(Examined::SetAside(OWN_FAULT.into())),
            }
        });
        let examined: Vec<_> = examined.collect::<Result<_>>()?;
        store.save(
            &examined
                .iter()
                .filter_map(Examined::changes)
                .collect::<Vec<_>>(),
        )?;
        drop(scanning);
        let outcomes = examined
            .into_par_iter()
            .zip(students)
            .map(|(examined, (enrolled, _))| {
                unless_it_panics(|| self.conclude(enrolled, examined)).unwrap_or_else(|| {
                    self.conclude(enrolled, Examined::SetAside(OWN_FAULT.into()))
                })
            });
        Ok(outcomes.collect())
    }

    /// Takes in one student's files and grades them, without storing or publishing anything.
    fn examine(&self, enrolled: &Enrolled, blobs: &'a Blobs) -> Result<Examined<'a>> {
        let mut history = self.course.history(enrolled)?;
        let IntakeResult {
            changes,
            mut notices,
            mut wait,
            is_partial,
        } = take_in(
            &self.submissions,
            &blobs.store,
            enrolled,
            &mut history,
            Allowance::AtMost(BYTES_IN_A_TURN),
        )?;
        if is_partial {
            // The background reads the remaining files, unless it has already tried and got
            // nowhere. In that case the student is graded without those files.
            let Some(stalled) = self.background.stalled.get(&enrolled.student.id) else {
                return Ok(Examined::PartlyRead(changes));
            };
            notices = stalled.notices.clone();
            wait = stalled.wait;
        }
        let mut resolver = Resolver::new(blobs, &self.background.faults, BYTES_IN_A_TURN, changes);
        let (mut record, unmet) = self.course.grade(enrolled, &history, &mut resolver)?;
        let mut scorekeeper = Scorekeeper::load(self.course, enrolled)?;
        resolver.changes.ledger = scorekeeper.record(&record, &history, &unmet, self.prints);
        scorekeeper.apply_to(&mut record);
        record
            .problems
            .iter()
            .flat_map(|problem| &problem.first_verdicts)
            .for_each(|first| resolver.changes.add_verdict(*first));
        Ok(Examined::Graded {
            record: StudentRecord { notices, ..record },
            resolver: resolver.into(),
            unmet,
            wait,
        })
    }

    /// Publishes one student's reports if they are ready, and says what is left for the background.
    /// The student's changes must have been stored already.
    fn conclude(&self, enrolled: &Enrolled, examined: Examined) -> StudentResult {
        match examined {
            Examined::PartlyRead(_) => StudentResult {
                next: Next::TakeInLargeFiles,
                wait: None,
                published: None,
            },
            Examined::SetAside(cause) => StudentResult {
                next: Next::MeetNeeds(Vec::new()),
                wait: None,
                published: Some(self.last_results_with_error(enrolled, &cause)),
            },
            Examined::Graded {
                record,
                resolver,
                unmet,
                wait,
            } => {
                let is_comparing = unmet.iter().any(|it| matches!(it.need, Need::Compare(_)));
                let published = (!is_comparing).then(|| self.publish(enrolled, &record, &resolver));
                StudentResult {
                    next: Next::MeetNeeds(unmet),
                    wait,
                    published,
                }
            }
        }
    }

    fn publish(
        &self,
        enrolled: &Enrolled,
        record: &StudentRecord,
        resolver: &Resolver,
    ) -> Published {
        let config = &self.course.config;
        let diff = |spec| resolver.diff(spec);
        let reports = Reports::new(record, Details::all(&diff), config.locale);
        let undelivered = config.deliver_feedback.then(|| {
            reports.deliver(
                enrolled,
                &self.submissions,
                &config.paths,
                self.render_cache,
            )
        });
        let written = reports.write(&config.paths, self.render_cache);

        let mut view = StudentView::of(record, Audience::Teacher, Details::NONE);
        view.notices.extend(undelivered.into_iter().flatten());
        let before = self.before.get(&enrolled.student.id).map(Arc::as_ref);
        let mut news = match self.news_detail {
            NewsDetail::Nothing => Vec::new(),
            NewsDetail::Verdicts | NewsDetail::VerdictsAndDiffs => {
                News::between(before, &view, record)
            }
        };
        if self.news_detail == NewsDetail::VerdictsAndDiffs && !news.is_empty() {
            let is_wanted = |problem: &_, case: &_| {
                news.iter()
                    .any(|it| it.problem == *problem && it.cases.iter().any(|it| it.id == *case))
            };
            let explained = StudentView::of(
                record,
                Audience::Teacher,
                Details {
                    is_wanted: &is_wanted,
                    diff: &diff,
                },
            );
            news = News::between(before, &explained, record);
        }
        let report = LiveReport {
            student: enrolled.student.id.clone(),
            notices: record.notices.clone(),
            change_hash: reports.change_hash,
        };
        Published {
            view,
            news,
            report: Some(report),
            written,
        }
    }

    /// The results for a student who cannot be graded: their last results, with an error that gives
    /// the cause.
    fn last_results_with_error(&self, enrolled: &Enrolled, cause: &str) -> Published {
        let student = enrolled.student.clone();
        let paths = &self.course.config.paths;
        let message = format!(
            "{} could not be graded, so their last scores stand: {cause}",
            student.id
        );
        let notices = vec![Notice::error(
            paths.shown(&paths.submissions).join(student.id.as_str()),
            message,
        )];
        let last_scores = || {
            let record = StudentRecord {
                student: student.clone(),
                problems: Scorekeeper::load(self.course, enrolled)
                    .map(|it| it.last_scores())
                    .unwrap_or_default(),
                inputs: Vec::new(),
                notices: Vec::new(),
                teacher_notices: Vec::new(),
            };
            StudentView::of(&record, Audience::Teacher, Details::NONE).problems
        };
        let problems = self
            .before
            .get(&student.id)
            .map_or_else(last_scores, |before| before.problems.clone());
        Published {
            view: StudentView {
                student,
                problems,
                notices,
                own_notices: 0,
            },
            news: Vec::new(),
            report: None,
            written: Ok(()),
        }
    }
}

impl Examined<'_> {
    fn changes(&self) -> Option<&Changes> {
        match self {
            Self::PartlyRead(changes) => Some(changes),
            Self::Graded { resolver, .. } => Some(&resolver.changes),
            Self::SetAside(_) => None,
        }
    }
}

/// Runs `work`, and returns `None` if it panics. A panic over one student's files must not stop the
/// rest of the class from being graded.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

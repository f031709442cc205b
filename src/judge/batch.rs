//! The pass for some students: take in, grade, store, and only then publish.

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
use crate::intake::{Allowance, Enrolled, Submissions, Taken, take_in};
use crate::model::{Notice, StudentId};
use crate::report::view::Details;
use crate::report::{Audience, News, StudentView};
use crate::store::{Changes, UnreadableRow};
use crate::workspace::{FilingLock, RenderCache, Wait};

/// What is read, and again what is compared, for one student while classmates wait. More goes to the background.
pub const BYTES_IN_A_TURN: u64 = 256 << 10;

pub struct Batch<'a> {
    pub course: &'a Course,
    pub prints: &'a ProblemPrints,
    pub submissions: Submissions<'a>,
    pub background: &'a Background,
    pub render_cache: &'a RenderCache,
    pub before: &'a HashMap<StudentId, Arc<StudentView>>,
    pub news_detail: NewsDetail,
}

/// How much a batch says about the verdicts that are new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NewsDetail {
    /// Nobody is following the verdicts as they come.
    Nothing,
    Verdicts,
    VerdictsAndDiffs,
}

pub struct StudentResult {
    pub next: Next,
    pub wait: Option<Wait>,
    /// Absent while large files are being read or compared. The last reports stand until then.
    pub published: Option<Published>,
}

/// What the background is to do for the student.
pub enum Next {
    TakeInLargeFiles,
    Meet(Vec<Unmet>),
}

pub struct Published {
    pub view: StudentView,
    pub news: Vec<News>,
    pub report: Option<OwnReport>,
    pub written: Result<()>,
}

/// What a student's live page needs, beside the store.
pub struct OwnReport {
    pub student: StudentId,
    /// Those that the student may see.
    pub notices: Vec<Notice>,
    pub change_hash: u64,
}

enum Examined<'a> {
    Partly(Changes),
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
    /// One transaction covers them all.
    pub fn grade(&self, students: &'a [(&'a Enrolled, Blobs)]) -> Result<Vec<StudentResult>> {
        let Some((_, Blobs { store, .. })) = students.first() else {
            return Ok(Vec::new());
        };
        let scanning = FilingLock::to_scan(&self.course.config.paths.state)?;
        let examined = students.par_iter().map(|(enrolled, blobs)| {
            match shielded(|| self.examine(enrolled, blobs)) {
                Some(Err(fault)) if fault.is::<UnreadableRow>() => {
                    Ok(Examined::SetAside(fault.to_string()))
                }
                Some(examined) => examined,
                None => Ok(Examined::SetAside(OWN_FAULT.into())),
            }
        });
        let examined: Vec<_> = examined.collect::<Result<_>>()?;
        drop(scanning);
        store.save(
            &examined
                .iter()
                .filter_map(Examined::changes)
                .collect::<Vec<_>>(),
        )?;
        let outcomes = examined
            .into_par_iter()
            .zip(students)
            .map(|(examined, (enrolled, _))| {
                shielded(|| self.conclude(enrolled, examined)).unwrap_or_else(|| {
                    self.conclude(enrolled, Examined::SetAside(OWN_FAULT.into()))
                })
            });
        Ok(outcomes.collect())
    }

    fn examine(&self, enrolled: &Enrolled, blobs: &'a Blobs) -> Result<Examined<'a>> {
        let mut history = self.course.history(enrolled)?;
        let Taken {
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
            let Some(stalled) = self.background.stalled.get(&enrolled.student.id) else {
                return Ok(Examined::Partly(changes));
            };
            (notices, wait) = (stalled.notices.clone(), stalled.wait);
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

    fn conclude(&self, enrolled: &Enrolled, examined: Examined) -> StudentResult {
        match examined {
            Examined::Partly(_) => StudentResult {
                next: Next::TakeInLargeFiles,
                wait: None,
                published: None,
            },
            Examined::SetAside(cause) => StudentResult {
                next: Next::Meet(Vec::new()),
                wait: None,
                published: Some(self.as_before(enrolled, &cause)),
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
                    next: Next::Meet(unmet),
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
        let (config, diff) = (&self.course.config, |spec| resolver.diff(spec));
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
        let report = OwnReport {
            student: enrolled.student.id.clone(),
            notices: record.notices.clone(),
            change_hash: reports.source,
        };
        Published {
            view,
            news,
            report: Some(report),
            written,
        }
    }

    /// The last results stand, with an error beside them.
    fn as_before(&self, enrolled: &Enrolled, cause: &str) -> Published {
        let (student, paths) = (enrolled.student.clone(), &self.course.config.paths);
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
            Self::Partly(changes) => Some(changes),
            Self::Graded { resolver, .. } => Some(&resolver.changes),
            Self::SetAside(_) => None,
        }
    }
}

/// A panic over one student's files must not stop the class from being graded.
fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

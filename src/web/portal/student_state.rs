//! What the portal remembers about each student between requests. None of it is stored on disk.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::outcome::Outcome;
use crate::judge::LiveReport;
use crate::model::message::UploadRefusal;
use crate::model::{Notice, ProblemId, StudentId};
use crate::workspace::lock;

const MINUTE: Duration = Duration::from_secs(60);
const KEPT_OUTCOMES: usize = 8;

#[derive(Default)]
pub struct StudentStates(Mutex<HashMap<StudentId, Arc<StudentState>>>);

#[derive(Default)]
pub struct StudentState {
    /// Hashes of the student's report and of the problems. The student's open pages update whenever
    /// either hash changes.
    pub changes: watch::Sender<(u64, u64)>,
    /// Held while a page is rendered for this student, so that one student's pages cannot occupy
    /// more than one of the server's threads.
    pub page_lock: Arc<tokio::sync::Mutex<()>>,
    /// Held while an upload is stored, so that a student's uploads are stored in order of arrival.
    pub upload_lock: tokio::sync::Mutex<()>,
    /// Held while a try waits and runs, so that a student has only one place in the line of tries.
    pub try_lock: tokio::sync::Mutex<()>,
    /// What became of the latest forms that were answered with a redirect, oldest first.
    outcomes: Mutex<VecDeque<(u64, ProblemId, Outcome)>>,
    /// The latest notices about the student's files. They come from scanning the student's folder,
    /// so they cannot be worked out from the store.
    notices: Mutex<Vec<Notice>>,
    /// When each recent upload began, oldest first.
    recent_upload_starts: Mutex<VecDeque<Instant>>,
}

impl StudentStates {
    /// Returns the student's state, and creates it on first use.
    pub fn of(&self, student: &StudentId) -> Arc<StudentState> {
        lock(&self.0).entry(student.clone()).or_default().clone()
    }
}

impl StudentState {
    /// Takes the student's latest report, and wakes their open pages if anything has changed.
    pub fn show(&self, report: LiveReport, problems_hash: u64) {
        *lock(&self.notices) = report.notices;
        let hashes = (report.change_hash, problems_hash);
        self.changes
            .send_if_modified(|last| std::mem::replace(last, hashes) != hashes);
    }

    /// Keeps an outcome for the page that a browser is redirected to, and returns its number. The
    /// number comes from the clock, so that an address from before a restart finds nothing.
    pub fn keep_outcome(&self, problem: &ProblemId, outcome: Outcome) -> u64 {
        let mut kept = lock(&self.outcomes);
        let now = jiff::Timestamp::now().as_millisecond().unsigned_abs();
        let number = kept.back().map_or(now, |(last, ..)| now.max(last + 1));
        // A try holds the program's output, so only the latest is kept.
        kept.retain(|(.., it)| !matches!(it, Outcome::Tried(_)));
        if kept.len() == KEPT_OUTCOMES {
            kept.pop_front();
        }
        kept.push_back((number, problem.clone(), outcome));
        number
    }

    pub fn outcome(&self, number: u64, problem: &ProblemId) -> Option<Outcome> {
        let kept = lock(&self.outcomes);
        let found = kept.iter().find(|it| it.0 == number && it.1 == *problem);
        found.map(|(.., outcome)| outcome.clone())
    }

    pub fn notices(&self) -> Vec<Notice> {
        lock(&self.notices).clone()
    }

    /// Counts an upload against the limit per minute, or refuses it and says how long to wait. A
    /// refused upload is not counted.
    pub fn begin_upload(&self, per_minute: usize, now: Instant) -> Result<(), UploadRefusal> {
        let mut begun = lock(&self.recent_upload_starts);
        while begun.pop_front_if(|then| now - *then >= MINUTE).is_some() {}
        if let Some(oldest) = begun.front().filter(|_| begun.len() >= per_minute) {
            let wait_seconds = (*oldest + MINUTE - now).as_secs_f64().ceil() as u64;
            return Err(UploadRefusal::TooOften {
                per_minute,
                wait_seconds,
            });
        }
        begun.push_back(now);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_upload_does_not_prolong_the_wait() {
        let state = StudentState::default();
        let start = Instant::now();
        let waits = [0, 10, 20, 59, 60, 61, 70].map(|second| {
            match state.begin_upload(2, start + Duration::from_secs(second)) {
                Err(UploadRefusal::TooOften { wait_seconds, .. }) => wait_seconds,
                _ => 0,
            }
        });
        assert_eq!(waits, [0, 0, 40, 1, 0, 9, 0]);
    }
}

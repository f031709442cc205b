//! What the portal keeps for each student.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::judge::OwnReport;
use crate::model::message::UploadRefusal;
use crate::model::{Notice, StudentId};
use crate::workspace::lock;

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Desks(Mutex<HashMap<StudentId, Arc<Desk>>>);

#[derive(Default)]
pub struct Desk {
    /// Changes whenever one of the student's pages would.
    pub changes: watch::Sender<(u64, u64)>,
    /// A student's pages are made one at a time, so that nobody has more than one of the server's threads for them.
    pub page_turn: Arc<tokio::sync::Mutex<()>>,
    /// Their uploads are stored one at a time, in the order in which they came.
    pub upload_turn: tokio::sync::Mutex<()>,
    notices: Mutex<Vec<Notice>>,
    uploads_begun: Mutex<VecDeque<Instant>>,
}

impl Desks {
    pub fn of(&self, student: &StudentId) -> Arc<Desk> {
        lock(&self.0).entry(student.clone()).or_default().clone()
    }
}

impl Desk {
    pub fn show(&self, report: OwnReport, problems_hash: u64) {
        *lock(&self.notices) = report.notices;
        let now = (report.change_hash, problems_hash);
        self.changes
            .send_if_modified(|last| std::mem::replace(last, now) != now);
    }

    pub fn notices(&self) -> Vec<Notice> {
        lock(&self.notices).clone()
    }

    pub fn begin_upload(&self, per_minute: usize, now: Instant) -> Result<(), UploadRefusal> {
        let mut begun = lock(&self.uploads_begun);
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
        let (desk, start) = (Desk::default(), Instant::now());
        let waits = [0, 10, 20, 59, 60, 61, 70].map(|second| {
            match desk.begin_upload(2, start + Duration::from_secs(second)) {
                Err(UploadRefusal::TooOften { wait_seconds, .. }) => wait_seconds,
                _ => 0,
            }
        });
        assert_eq!(waits, [0, 0, 40, 1, 0, 9, 0]);
    }
}

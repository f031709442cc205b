//! Stores the uploads that are waiting, grades their students, and only then sends the receipts.

use super::Engine;
use crate::daemon::inbox::QueuedUpload;
use crate::judge::BATCH;
use crate::model::StudentId;
use crate::workspace::ReadRules;

/// The most uploads that share one transaction. Two batches of students are enough to keep two
/// cores busy during grading.
const UPLOADS_AT_ONCE: usize = 2 * BATCH;

impl Engine {
    pub(super) fn take_uploads(&mut self, queued: Vec<QueuedUpload>, rules: &ReadRules) {
        let mut queued = queued.into_iter().peekable();
        while queued.peek().is_some() {
            let (uploads, replies): (Vec<_>, Vec<_>) = queued
                .by_ref()
                .take(UPLOADS_AT_ONCE)
                .map(|it| (it.upload, it.reply))
                .unzip();
            if uploads
                .iter()
                .any(|upload| self.judge.course().has_lost_folder(&upload.student))
            {
                self.read_class_list(&[], rules);
            }
            let receipts = self.judge.course().store_uploads(uploads);

            let mut students: Vec<_> = receipts
                .iter()
                .flatten()
                .map(|it| it.student.clone())
                .collect();
            students.sort();
            students.dedup();
            if students
                .iter()
                .any(|student| self.judge.course().had_no_folder(student))
            {
                self.read_class_list(&students, rules);
            }
            // The portal makes the receipts from its own copy of the course. Update that copy now,
            // in case grading fails before it does so.
            self.web_frontend
                .show_reports(self.judge.course(), Vec::new());
            let outcome = self.grade(&students, rules);
            self.record_if_failed(outcome);
            replies
                .into_iter()
                .zip(receipts)
                .for_each(|(reply, receipt)| reply(receipt));
        }
    }

    /// Reads the class list now, without waiting for an event, and queues the students who have
    /// changed. Those in `graded_next` are not queued, as the caller is about to grade them.
    fn read_class_list(&mut self, graded_next: &[StudentId], rules: &ReadRules) {
        let outcome = self.judge.enrol(rules).map(|changed| {
            self.backlog.arrivals.add(
                changed
                    .into_iter()
                    .filter(|student| !graded_next.contains(student)),
            )
        });
        self.record_if_failed(outcome);
    }
}

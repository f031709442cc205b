//! Stores the uploads that are waiting, grades their students, and only then answers them.

use super::Engine;
use crate::daemon::inbox::HandIn;
use crate::judge::BATCH;
use crate::model::StudentId;
use crate::workspace::ReadRules;

/// How many uploads share a transaction. Twice a batch keeps two cores busy while their students are graded.
const UPLOADS_AT_ONCE: usize = 2 * BATCH;

impl Engine {
    pub(super) fn take_uploads(&mut self, hand_ins: Vec<HandIn>, rules: &ReadRules) {
        let mut hand_ins = hand_ins.into_iter().peekable();
        while hand_ins.peek().is_some() {
            let (uploads, replies): (Vec<_>, Vec<_>) = hand_ins
                .by_ref()
                .take(UPLOADS_AT_ONCE)
                .map(|it| (it.upload, it.reply))
                .unzip();
            if uploads
                .iter()
                .any(|upload| self.judge.course().has_lost_home(&upload.student))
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
                .any(|student| self.judge.course().had_no_home(student))
            {
                self.read_class_list(&students, rules);
            }
            // The portal makes the receipts from its own copy of the course, which must be new even if grading fails.
            self.viewer.show_reports(self.judge.course(), Vec::new());
            let outcome = self.grade(&students, rules);
            self.check(outcome);
            replies
                .into_iter()
                .zip(receipts)
                .for_each(|(reply, receipt)| reply(receipt));
        }
    }

    /// Reads the class list now, without waiting for an event. `graded_next` need not be added to the backlog.
    fn read_class_list(&mut self, graded_next: &[StudentId], rules: &ReadRules) {
        let outcome = self.judge.enrol(rules).map(|changed| {
            self.backlog.arrivals.add(
                changed
                    .into_iter()
                    .filter(|student| !graded_next.contains(student)),
            )
        });
        self.check(outcome);
    }
}

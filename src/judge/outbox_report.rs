//! Tells the teacher which scores have not reached Moodle or Canvas, and why.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Course;
use crate::config::Config;
use crate::intake::Enrolment;
use crate::model::platform::{Column, ColumnId, Delivery, Outage, OutboxCounts, OutboxEntry};
use crate::store::Store;
use crate::text;

/// The most students that one warning names.
const MAX_NAMED: usize = 20;

/// The state of the outbox at one moment.
#[derive(Default)]
pub struct OutboxReport {
    pub counts: OutboxCounts,
    pub outage: Option<Outage>,
    pub list_fault: Option<String>,
    columns: BTreeMap<ColumnId, Column>,
    /// The entries whose last try did not deliver them.
    failed: Vec<OutboxEntry>,
}

impl OutboxReport {
    /// Returns `None` unless `[lti]` names a course.
    pub fn read(config: &Config, store: &Store) -> Result<Option<Self>> {
        let Some(key) = config.platform_course() else {
            return Ok(None);
        };
        let Some(course) = store.platform_course(&key)? else {
            return Ok(Some(Self::default()));
        };
        let mut failed = store.outbox_to_try(course.id, u32::MAX)?;
        failed.extend(store.outbox_entries(course.id, Delivery::KeptBack)?);
        failed.retain(|entry| entry.reason.is_some());
        failed.sort_by(|a, b| a.user.cmp(&b.user));
        let columns = store.columns(course.id)?.into_iter();
        Ok(Some(Self {
            counts: store.outbox_counts(course.id)?,
            outage: course.outage,
            list_fault: course.list_fault,
            columns: columns.map(|it| (it.id, it)).collect(),
            failed,
        }))
    }

    /// Every failure to send, in words. Students whose scores failed in the same way share one line.
    pub fn faults(&self, enrolment: &Enrolment) -> Vec<String> {
        let outage = self
            .outage
            .iter()
            .filter(|_| self.counts.waiting > 0)
            .map(|outage| format!("scores are waiting to be sent, because {}", outage.cause));
        let mut faults: Vec<_> = outage.chain(self.list_fault.clone()).collect();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for entry in &self.failed {
            let Some(student) = enrolment.platform_users.get(&entry.user) else {
                continue;
            };
            let reason = entry.reason.as_deref().unwrap_or_default();
            let (shared, student) = match entry.delivery {
                Delivery::ChangedByHand => ("", format!("{student} ({reason})")),
                _ => (reason, student.to_string()),
            };
            groups
                .entry((entry.delivery, entry.column, shared))
                .or_default()
                .push(student);
        }
        faults.extend(groups.into_iter().map(|((delivery, column, reason), students)| {
            let name = self.columns.get(&column).map_or("", |it| &it.written_name);
            let students = text::list(students, MAX_NAMED);
            match delivery {
                Delivery::ChangedByHand => format!(
                    "{name}: a grade was changed by hand on the platform, and is left as it is, for {students}. \
                     To use dropjudge's score, clear the override in Moodle, or for Canvas run `dropjudge lti sync --overwrite STUDENT`"
                ),
                Delivery::KeptBack => format!(
                    "{name}: the new grade of {students} is kept back, because {reason}. If the new grade is right, \
                     `dropjudge lti sync --overwrite STUDENT` sends it"
                ),
                Delivery::Refused => format!("{name}: the score of {students} was refused, because {reason}"),
                _ => format!("{name}: the score of {students} will be tried again, because {reason}"),
            }
        }));
        faults
    }

    /// The faults, and what else in the workspace keeps scores from being sent.
    pub fn warnings(&self, course: &Course) -> Vec<String> {
        let mut faults = self.faults(&course.enrolment);
        let unknown = self
            .columns
            .values()
            .filter(|it| course.activity_of(it).is_none());
        faults.extend(unknown.map(|column| {
            format!(
                "an activity on the platform has problem={}, which is no problem or set here, so it is sent no scores. \
                 Correct its custom parameter, and open it once",
                column.written_name
            )
        }));
        if !course.can_send_scores() {
            faults.push(
                "no score is sent to the platform while the roster or a set has an error".into(),
            );
        }
        if course.config.portal.is_none() {
            faults.push("[lti] is set, but the portal is off, so nobody can come in. Add `listen` under [portal]".into());
        }
        faults
    }
}

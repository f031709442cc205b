//! Pauses all sending while the whole platform is down or busy.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Outbox, after_pause};
use crate::lti::Failure;
use crate::model::platform::Outage;

const FIRST_OUTAGE_PAUSE: SignedDuration = SignedDuration::from_secs(1);
const LONGEST_OUTAGE_PAUSE: SignedDuration = SignedDuration::from_mins(5);

impl Outbox<'_> {
    /// Stores the pause that the platform asked for with `Retry-After`, if it asked for one.
    pub(super) fn note_requested_pause(&mut self, failure: &Failure) -> Result<()> {
        let Some(outage) = requested_outage(failure) else {
            return Ok(());
        };
        let outage = self.stored.outage.insert(outage);
        self.course
            .store
            .write(|to| to.set_outage(self.stored.id, Some(outage)))
    }

    /// Starts or lengthens an outage if the platform was unavailable, and otherwise ends it.
    pub(super) fn note_outage(&mut self, failure: Option<&Failure>) -> Result<()> {
        let before = self.stored.outage.take();
        if let Some(Failure::Unavailable { cause, retry_after }) = failure {
            if before.as_ref().is_none_or(|before| before.cause != *cause) {
                tracing::warn!("scores are waiting to be sent, because {cause}");
            }
            let failures = before.as_ref().map_or(1, |before| before.failures + 1);
            self.stored.outage = Some(outage(cause, *retry_after, failures));
        } else if before.is_some() {
            tracing::info!("the platform answers again");
        } else {
            return Ok(());
        }
        self.course
            .store
            .write(|to| to.set_outage(self.stored.id, self.stored.outage.as_ref()))
    }
}

/// The outage to store if a failure came with `Retry-After`.
pub(super) fn requested_outage(failure: &Failure) -> Option<Outage> {
    match failure {
        Failure::Unavailable {
            cause,
            retry_after: Some(time),
        } => Some(outage(cause, Some(*time), 1)),
        _ => None,
    }
}

fn outage(cause: &str, requested_pause: Option<Timestamp>, failures: u32) -> Outage {
    let own_choice = after_pause(failures, FIRST_OUTAGE_PAUSE, LONGEST_OUTAGE_PAUSE);
    Outage {
        cause: cause.to_owned(),
        failures,
        next_try: requested_pause.map_or(own_choice, |requested| requested.max(own_choice)),
        requested_pause,
    }
}

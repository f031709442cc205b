//! The stream of events that tells an open page when to update.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::response::Response;
use tokio::sync::watch;

use super::viewer::Viewer;
use crate::web::connection_limits::RequestPermit;
use crate::web::replies;
use crate::workspace::quick_hash;

/// The shortest time between two "changed" events. Each one makes an open page fetch an update.
const EVENT_SPACING: Duration = Duration::from_millis(250);
/// How often an assistant's stream checks that their address still works.
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);

pub async fn stream(viewer: Viewer, Extension(permit): Extension<Arc<RequestPermit>>) -> Response {
    if viewer.is_teacher() {
        return replies::events(viewer.site.latest, EVENT_SPACING, permit);
    }
    let (changes, receiver) = watch::channel(quick_hash(&*viewer.class()));
    tokio::spawn(pass_on_own_changes(viewer, changes));
    replies::events(receiver, EVENT_SPACING, permit)
}

/// Passes on only the changes to what an assistant may see, since even the time of another section's
/// hand-in is not theirs to know. Returns, and so ends the stream, once they are removed.
async fn pass_on_own_changes(viewer: Viewer, changes: watch::Sender<u64>) {
    let mut latest = viewer.site.latest.clone();
    while !changes.is_closed() {
        let has_changed = match tokio::time::timeout(RECHECK_INTERVAL, latest.changed()).await {
            Ok(Ok(())) => true,
            Ok(Err(_)) => return,
            Err(_) => false,
        };
        let Some(viewer) = viewer.refreshed() else {
            return;
        };
        if has_changed {
            let hash = quick_hash(&*viewer.class());
            changes.send_if_modified(|last| std::mem::replace(last, hash) != hash);
        }
    }
}

//! The page of the whole class, or of an assistant's sections.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::viewer::Viewer;
use crate::report::pages::{self, Edition};
use crate::workspace::lock;

/// How many editions of the class page are remembered. An open page with an older edition is sent
/// its lists in full.
const EDITIONS_KEPT: usize = 32;

/// The editions of the class page that were sent most recently, newest last.
#[derive(Default)]
pub(super) struct Editions(Mutex<VecDeque<Arc<Edition>>>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Parameters {
    /// The id of the edition that the open page already has.
    since: String,
}

pub async fn show(viewer: Viewer, Query(parameters): Query<Parameters>) -> Response {
    viewer
        .answer(move |viewer| {
            let site = &viewer.site;
            let mut copies = site.copy_search.copies(viewer.unfiltered_snapshot());
            if viewer.sections().is_some() {
                copies
                    .matches
                    .retain(|it| it.students.iter().all(|id| viewer.student(id).is_some()));
            }
            let before = site.editions.find(&parameters.since);
            let class = viewer.class();
            let frame = viewer.frame();
            let (page, edition) =
                pages::live_class(frame, &class, &copies, &viewer.feed(), before.as_deref());
            site.editions.add(edition);
            Ok(Html(page))
        })
        .await
}

impl Editions {
    fn find(&self, id: &str) -> Option<Arc<Edition>> {
        lock(&self.0).iter().find(|it| it.id() == id).cloned()
    }

    fn add(&self, edition: Edition) {
        let mut editions = lock(&self.0);
        editions.retain(|old| old.id() != edition.id());
        if editions.len() == EDITIONS_KEPT {
            editions.pop_front();
        }
        editions.push_back(Arc::new(edition));
    }
}

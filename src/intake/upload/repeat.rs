//! Hands an earlier attempt in again, exactly as it was, after a worse one has replaced it.

use std::collections::HashMap;

use super::files::{AcceptedFile, checked_path};
use super::{CheckedUpload, Copies, Draft, Intent, Plan, SentFile, Upload, unstored};
use crate::config::Config;
use crate::intake::History;
use crate::model::message::UploadRefusal;
use crate::model::{Attempt, Target};
use crate::problems::Catalog;
use crate::store::Store;

impl Upload<'_> {
    /// Makes an upload of the files of `earlier`. It is an attempt like any other, so it arrives now
    /// and counts towards the limit.
    pub fn check_repeat(
        mut self,
        earlier: &Attempt,
        config: &Config,
        catalog: &Catalog,
        history: &History,
        store: &Store,
    ) -> Result<(CheckedUpload, Copies), UploadRefusal> {
        self.files.clear();
        for file in earlier.files() {
            let bytes = store.bytes(file.blob.digest);
            self.files.push(SentFile {
                name: match &earlier.slot.target {
                    Target::Output(case) => format!("{}.out", case.as_str()),
                    Target::Program => file.name,
                },
                bytes: bytes.map_err(|fault| unstored(&self.enrolled.student.id, fault))?,
            });
        }
        let first = self.files.first().ok_or(UploadRefusal::NoFile)?;
        let path = format!("{}/{}", self.problem.id.as_str(), first.name);

        let mut checker = self.checker(Intent::HandIn, config, catalog, history, store)?;
        let mut copies = Vec::new();
        for (sent, file) in self.files.iter().enumerate() {
            checker.count(file.bytes.len())?;
            copies.push(AcceptedFile {
                path: checked_path(&file.name)?,
                sent,
                zip_entry: None,
            });
        }
        let last = history.attempts(&earlier.slot).last();
        let novelty = checker.novelty(last.filter(|last| last.repeats(earlier)));
        copies.retain(|_| novelty.needs_storing());
        let draft = Draft {
            target: earlier.slot.target.clone(),
            path,
            content: earlier.content,
            sources: earlier.sources.clone(),
            novelty,
        };
        let plan = Plan {
            drafts: vec![draft],
            copies,
            left_out: Vec::new(),
        };
        Ok(self.checked(plan, HashMap::new(), config))
    }
}

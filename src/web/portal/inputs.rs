//! Makes the zip of a problem's inputs that a student downloads.
//!
//! The inputs that the whole class shares are compressed once and cached. A student's personal
//! inputs are appended to a copy of that zip.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::body::Bytes;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::model::{CaseId, ProblemId};
use crate::problems::ProblemFolder;
use crate::workspace::{lock, quick_hash};

/// A hash of the cases that are in a zip, and the zip's bytes.
type CachedZip = Option<(u64, Bytes)>;

/// The cached zip of each problem. Each has its own lock, so building one blocks no other problem.
#[derive(Default)]
pub struct InputZips(Mutex<HashMap<ProblemId, Arc<Mutex<CachedZip>>>>);

impl InputZips {
    /// Returns a zip of the problem's shared inputs together with the `personal` ones.
    pub fn with(&self, problem: &ProblemFolder, personal: &[(CaseId, Vec<u8>)]) -> Result<Bytes> {
        let shared = self.shared(problem)?;
        if personal.is_empty() {
            return Ok(shared);
        }
        let mut zip = ZipWriter::new_append(Cursor::new(shared.to_vec()))?;
        personal
            .iter()
            .try_for_each(|(case, input)| add(&mut zip, case, input))?;
        Ok(zip.finish()?.into_inner().into())
    }

    /// Returns the zip of the shared inputs, and rebuilds it first if they have changed.
    fn shared(&self, problem: &ProblemFolder) -> Result<Bytes> {
        let inputs: Vec<_> = problem
            .problem
            .cases
            .iter()
            .filter(|case| problem.hands_out(case))
            .collect();
        let hash = quick_hash(
            inputs
                .iter()
                .map(|case| (&case.id, case.key.input_blob.digest))
                .collect::<Vec<_>>(),
        );
        let slot = lock(&self.0).entry(problem.id.clone()).or_default().clone();
        let mut cached = lock(&slot);
        if let Some((_, bytes)) = cached
            .as_ref()
            .filter(|(cached_hash, _)| *cached_hash == hash)
        {
            return Ok(bytes.clone());
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        inputs
            .iter()
            .try_for_each(|case| add(&mut zip, &case.id, &case.key.input))?;
        let bytes = Bytes::from(zip.finish()?.into_inner());
        *cached = Some((hash, bytes.clone()));
        Ok(bytes)
    }
}

fn add(zip: &mut ZipWriter<Cursor<Vec<u8>>>, case: &CaseId, input: &[u8]) -> Result<()> {
    zip.start_file(
        format!("{}.in", case.as_str()),
        SimpleFileOptions::default().compression_level(Some(1)),
    )?;
    Ok(zip.write_all(input)?)
}

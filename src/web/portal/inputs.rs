//! A problem's inputs as a zip, in which what the class shares is packed only once.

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

/// With a hash of what is in it.
type Made = Option<(u64, Bytes)>;

#[derive(Default)]
pub struct InputZips(Mutex<HashMap<ProblemId, Arc<Mutex<Made>>>>);

impl InputZips {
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
        let mut made = lock(&slot);
        if let Some((_, bytes)) = made.as_ref().filter(|(of, _)| *of == hash) {
            return Ok(bytes.clone());
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        inputs
            .iter()
            .try_for_each(|case| add(&mut zip, &case.id, &case.key.input))?;
        Ok(made
            .insert((hash, zip.finish()?.into_inner().into()))
            .1
            .clone())
    }
}

fn add(zip: &mut ZipWriter<Cursor<Vec<u8>>>, case: &CaseId, input: &[u8]) -> Result<()> {
    zip.start_file(
        format!("{}.in", case.as_str()),
        SimpleFileOptions::default().compression_level(Some(1)),
    )?;
    Ok(zip.write_all(input)?)
}

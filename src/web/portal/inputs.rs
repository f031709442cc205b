//! A problem's inputs as a zip, made once for the whole class.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::body::Bytes;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::model::ProblemId;
use crate::problems::ProblemFolder;
use crate::workspace::{lock, quick_hash};

/// With a hash of what is in it.
type Made = Option<(u64, Bytes)>;

#[derive(Default)]
pub struct InputZips(Mutex<HashMap<ProblemId, Arc<Mutex<Made>>>>);

impl InputZips {
    pub fn of(&self, problem: &ProblemFolder) -> Result<Bytes> {
        let inputs: Vec<_> = problem.problem.cases.iter().filter(|case| problem.hands_out(case)).collect();
        let hash =
            quick_hash(inputs.iter().map(|case| (&case.id, case.key.input_blob.digest)).collect::<Vec<_>>());
        let slot = lock(&self.0).entry(problem.id.clone()).or_default().clone();
        let mut made = lock(&slot);
        if let Some((_, bytes)) = made.as_ref().filter(|(of, _)| *of == hash) {
            return Ok(bytes.clone());
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for case in inputs {
            zip.start_file(
                format!("{}.in", case.id.as_str()),
                SimpleFileOptions::default().compression_level(Some(1)),
            )?;
            zip.write_all(&case.key.input)?;
        }
        Ok(made.insert((hash, zip.finish()?.into_inner().into())).1.clone())
    }
}

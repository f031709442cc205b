//! `export --format sources`: packs the programs that count into a zip, for a similarity checker
//! such as JPlag.

use std::collections::HashSet;
use std::io::{Cursor, Write};

use anyhow::{Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::judge::Course;
use crate::lms::Export;
use crate::model::ProblemId;
use crate::names;
use crate::report::Audience;

/// Packs each student's program into a folder named after the student. A team's program is packed
/// only once, under its first member's name, so that it does not match itself.
pub fn zip(course: &Course, problem: &ProblemId) -> Result<Export> {
    let folder = course.catalog.find(problem.as_str())?;
    ensure!(
        folder.takes_programs(),
        "{problem} takes output files, so it has no sources"
    );
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut packed = HashSet::new();
    for (student, enrolled) in &course.enrolment.students {
        let attempts = course
            .history_of(enrolled, Audience::Teacher, |_, _| false)?
            .attempts;
        let counted = attempts
            .iter()
            .find(|it| it.is_counted && it.attempt.slot.problem == *problem);
        for file in counted
            .filter(|it| packed.insert(it.attempt.id))
            .iter()
            .flat_map(|it| it.attempt.files())
        {
            // Replace backslashes, which Windows would treat as folder separators.
            let name = format!("{}/{}", student.as_str(), names::without_txt(&file.name))
                .replace('\\', "_");
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(&course.store.bytes(file.blob.digest)?)?;
        }
    }
    let warning = packed
        .is_empty()
        .then(|| format!("nobody has handed in a program for {problem}"));
    Ok(Export {
        bytes: zip.finish()?.into_inner(),
        warnings: warning.into_iter().collect(),
    })
}

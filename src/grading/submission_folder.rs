//! Lays out the working folder of an output validator that may read the student's source files.

use super::CheckerProgram;
use crate::model::{Input, Program, RunSpec, SUBMISSION_FOLDER};
use crate::sources::Family;

impl CheckerProgram {
    /// Adds the student's source files to the checker's `spec`, if the checker may see them.
    ///
    /// The checker's own data files are added too, in place of any of the student's with the same
    /// name. Otherwise a student could supply the word list that the checker opens.
    pub(super) fn with_sources(&self, mut spec: RunSpec, program: Option<&Program>) -> RunSpec {
        let Some(program) = program.filter(|_| self.sees_sources) else {
            return spec;
        };
        let own = self.tool.program.sources.others.iter();
        let own: Vec<_> = own
            .filter(|file| Family::of(&file.name) == Family::Other)
            .map(|file| (file.name.as_str(), file.blob))
            .collect();
        let students = program
            .sources
            .files()
            .map(|file| {
                (
                    program.lone_file_name.as_deref().unwrap_or(&file.name),
                    file.blob,
                )
            })
            .filter(|(name, _)| {
                own.iter()
                    .all(|(taken, _)| first_part(taken) != first_part(name))
            });
        spec.files.extend(
            students
                .chain(own.iter().copied())
                .map(|(name, blob)| (format!("{SUBMISSION_FOLDER}{name}"), Input::Exact(blob))),
        );
        spec
    }
}

fn first_part(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}

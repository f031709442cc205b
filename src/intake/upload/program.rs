//! Checks an upload of source code. Its files become one attempt, together with any files of the
//! previous attempt that they need. So a student can upload just the one file that they changed.

use std::collections::{HashMap, HashSet};

use super::files::{AcceptedFile, Unpacker, checked_path, is_junk, stray};
use super::{Checker, Draft, Plan, unstored};
use crate::intake::programs::{self, Zipped};
use crate::intake::sorting;
use crate::model::message::{FileWarning, UploadRefusal};
use crate::model::{Attempt, Digest, Target};
use crate::names;
use crate::sources::{
    self, LastProgram, MAX_FILES, UploadFault, UploadRules, UploadedFile, UploadedProgram,
};

impl Checker<'_> {
    pub(super) fn program(&mut self) -> Result<Plan, UploadRefusal> {
        let upload = self.upload;
        let accepted = self.source_files()?;
        let mut unpacker = Unpacker::new(&upload.files, self.config.max_file_bytes);
        let mut files = Vec::new();
        let mut zipped = Vec::new();
        for file in &accepted {
            self.count(unpacker.read(file)?.len())?;
            let bytes = &upload.files[file.sent].bytes;
            if !names::is_zip(&file.path) {
                files.push(UploadedFile {
                    path: &file.path,
                    bytes,
                    date: None,
                });
                continue;
            }
            let inside = programs::unzip(&file.path, bytes, self.config)
                .map_err(|fault| stray(&file.path, FileWarning::BadZip(fault)))?;
            self.count(inside.iter().map(|file| file.bytes.len()).sum())?;
            zipped.extend(inside);
        }
        files.extend(zipped.iter().map(Zipped::as_uploaded));

        let slot = self.slot(Target::Program);
        let history = self.history;
        let last = history.attempts(&slot).last();
        let mut repeatable = last;
        let mut program = self.program_on_top_of(last, &files);
        // The files may fit nothing in the last attempt because a teammate has replaced the program
        // that this student is still changing one file at a time. In that case, try them on top of
        // the student's own last attempt.
        if matches!(program, Err(UploadRefusal::NotInProgram))
            && last.is_some_and(|it| !history.is_own(it))
        {
            program = self.program_on_top_of(history.own_last(&slot), &files);
            repeatable = None;
        }
        let UploadedProgram {
            path,
            content,
            sources,
            repeats_last,
        } = program?;

        let source_files = sources.iter().flat_map(|sources| sources.files());
        let used: HashSet<_> = source_files
            .map(|file| file.blob.digest)
            .chain(content.digest())
            .collect();
        for file in &files {
            let digest = Digest::of(file.bytes);
            if used.contains(&digest) {
                self.keep(digest, file.bytes.to_owned())?;
            }
        }
        let novelty = self.novelty(repeatable.filter(|_| repeats_last));
        Ok(Plan {
            drafts: vec![Draft {
                target: Target::Program,
                path,
                content,
                sources,
                novelty,
            }],
            copies: if novelty.needs_storing() {
                accepted
            } else {
                Vec::new()
            },
            left_out: Vec::new(),
        })
    }

    /// Picks the source files, headers and zips. Any other file is taken to be the rest of the
    /// student's project, and is skipped.
    fn source_files(&self) -> Result<Vec<AcceptedFile>, UploadRefusal> {
        let files = &self.upload.files;
        let mut accepted = Vec::new();
        let mut paths = HashSet::new();
        for (sent, file) in files.iter().enumerate() {
            let path = checked_path(&file.name)?;
            if is_junk(&path) || !sorting::is_for_a_program(&path, self.config) {
                continue;
            }
            if !paths.insert(path.clone()) {
                return Err(UploadRefusal::SameName { name: path });
            }
            accepted.push(AcceptedFile {
                path,
                sent,
                zip_entry: None,
            });
        }
        match (accepted.len(), files.first()) {
            (_, None) => Err(UploadRefusal::NoFile),
            (0, Some(first)) => Err(stray(
                &first.name,
                sorting::not_source(self.upload.problem, self.config),
            )),
            (count, _) if count > MAX_FILES => {
                Err(UploadRefusal::TooManyFiles { limit: MAX_FILES })
            }
            _ => Ok(accepted),
        }
    }

    /// Builds a program from the uploaded files and whichever files of the attempt `last` they
    /// need.
    fn program_on_top_of(
        &self,
        last: Option<&Attempt>,
        files: &[UploadedFile],
    ) -> Result<UploadedProgram, UploadRefusal> {
        let problem = self.upload.problem;
        let rules = UploadRules {
            folder: problem.id.as_str(),
            languages: &problem.roles.rules.languages,
            region: self.config.region,
            max_bytes: problem.roles.rules.source_bytes,
        };
        let mut contents = HashMap::new();
        for file in last.iter().flat_map(|attempt| attempt.files()) {
            let bytes = self.store.bytes(file.blob.digest);
            let bytes = bytes.map_err(|fault| unstored(&self.upload.enrolled.student.id, fault))?;
            contents.insert(file.blob.digest, bytes);
        }
        let last = last.map(|attempt| LastProgram {
            attempt,
            contents: &contents,
        });
        sources::program_from_upload(files, last, &rules).map_err(|fault| match fault {
            UploadFault::NotInProgram => UploadRefusal::NotInProgram,
            UploadFault::TooLarge => UploadRefusal::SourceTooLarge {
                limit_kib: rules.max_bytes >> 10,
            },
        })
    }
}

//! Checks an upload of output files. Each file becomes an attempt at its case.

use std::collections::HashMap;

use super::files::{AcceptedFile, Unpacker, Zip, checked_path, is_junk, stray};
use super::{Checker, Draft, MAX_UPLOADED_FILES, Plan};
use crate::intake::reader::content_of;
use crate::intake::sorting;
use crate::model::message::UploadRefusal;
use crate::model::{CaseId, Target};
use crate::names::{self, CaseMatch};
use crate::workspace::archive;

struct Output {
    file: AcceptedFile,
    case: CaseId,
}

impl Checker<'_> {
    pub(super) fn outputs(&mut self) -> Result<Plan, UploadRefusal> {
        let mut unpacker = Unpacker::new(&self.upload.files, self.config.max_file_bytes);
        let outputs = self.match_to_cases(&mut unpacker)?;
        refuse_two_for_one_case(&outputs)?;

        let mut drafts = Vec::new();
        for Output { file, case } in &outputs {
            let bytes = unpacker.read(file)?;
            self.count(bytes.len())?;
            let content = content_of(&bytes, self.config.region);
            let slot = self.slot(Target::Output(case.clone()));
            let repeated = self
                .history
                .attempts(&slot)
                .last()
                .filter(|last| last.content == content);
            drafts.push(Draft {
                path: format!("{}/{}", slot.problem.as_str(), file.path),
                target: slot.target,
                content,
                sources: None,
                novelty: self.novelty(repeated),
            });
        }

        let mut copies = Vec::new();
        for (Output { file, .. }, draft) in outputs.into_iter().zip(&drafts) {
            if let Some(digest) = draft
                .content
                .digest()
                .filter(|_| draft.novelty.needs_storing())
            {
                self.keep(digest, unpacker.read(&file)?.into_owned())?;
                copies.push(file);
            }
        }
        Ok(Plan { drafts, copies })
    }

    fn match_to_cases(&self, unpacker: &mut Unpacker) -> Result<Vec<Output>, UploadRefusal> {
        let files = &self.upload.files;
        let mut outputs = Vec::new();
        for (sent, file) in files.iter().enumerate() {
            let path = checked_path(&file.name)?;
            if names::is_zip(&path) {
                outputs.extend(self.outputs_in_zip(unpacker.zip(sent)?, &path, sent)?);
            } else if files.len() == 1 || !is_junk(&path) {
                outputs.push(self.match_to_case(AcceptedFile {
                    path,
                    sent,
                    zip_entry: None,
                })?);
            }
            if outputs.len() > MAX_UPLOADED_FILES {
                return Err(UploadRefusal::TooManyFiles {
                    limit: MAX_UPLOADED_FILES,
                });
            }
        }
        if outputs.is_empty() {
            Err(UploadRefusal::NoFile)
        } else {
            Ok(outputs)
        }
    }

    /// Matches the files in a zip to cases. A zip is usually the whole folder that the student
    /// worked in, so inputs and source code in it are skipped.
    fn outputs_in_zip(
        &self,
        zip: &Zip,
        name: &str,
        sent: usize,
    ) -> Result<Vec<Output>, UploadRefusal> {
        let problem = self.upload.problem;
        let is_case_folder = |folder: &str| problem.case_ids().any(|case| case.is_below(folder));
        let is_another_problem = |folder: &str| {
            self.catalog
                .named(folder)
                .is_some_and(|it| it.is_public() && it.id != problem.id)
        };
        let mut entries = archive::entries(zip, self.config.region);
        entries
            .iter()
            .try_for_each(|(_, path)| checked_path(path).map(drop))?;
        entries.retain(|(_, path)| {
            !archive::is_litter(path, is_case_folder) && !sorting::is_by_product(path)
        });
        if entries.is_empty() {
            return Err(stray(name, sorting::fits_no_case(problem)));
        }
        let wrapper =
            archive::wrapper_length(entries.iter().map(|(_, path)| path.as_str()), |folder| {
                is_case_folder(folder) || is_another_problem(folder)
            });
        let outputs = entries.into_iter().map(|(index, path)| {
            self.match_to_case(AcceptedFile {
                path: path[wrapper..].to_owned(),
                sent,
                zip_entry: Some(index),
            })
        });
        outputs.collect()
    }

    fn match_to_case(&self, file: AcceptedFile) -> Result<Output, UploadRefusal> {
        let problem = self.upload.problem;
        match problem.index.find(&file.path) {
            CaseMatch::One { case, .. } if !is_junk(&file.path) => Ok(Output {
                case: case.clone(),
                file,
            }),
            CaseMatch::Several(cases) => Err(stray(&file.path, sorting::fits_several(cases))),
            _ => Err(stray(&file.path, sorting::fits_no_case(problem))),
        }
    }
}

fn refuse_two_for_one_case(outputs: &[Output]) -> Result<(), UploadRefusal> {
    let mut path_by_case = HashMap::new();
    for Output { file, case } in outputs {
        if let Some(first) = path_by_case.insert(case, &file.path) {
            return Err(UploadRefusal::SameCase {
                names: [first.clone(), file.path.clone()],
                case: case.clone(),
            });
        }
    }
    Ok(())
}

//! Checks an upload of output files. Each file becomes an attempt at its case.

use std::collections::HashMap;

use super::files::{AcceptedFile, Unpacker, checked_path, is_junk, stray};
use super::{Checker, Draft, MAX_UPLOADED_FILES, Plan};
use crate::intake::reader::content_of;
use crate::intake::sorting;
use crate::model::message::UploadRefusal;
use crate::model::{CaseId, Target};
use crate::names::{self, CaseMatch};
use crate::text;
use crate::workspace::archive;

struct Output {
    file: AcceptedFile,
    case: CaseId,
}

impl Checker<'_> {
    pub(super) fn outputs(&mut self) -> Result<Plan, UploadRefusal> {
        let mut unpacker = Unpacker::new(&self.upload.files, self.config.max_file_bytes);
        let mut left_out = Vec::new();
        let outputs = self.match_to_cases(&mut unpacker, &mut left_out)?;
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
        Ok(Plan {
            drafts,
            copies,
            left_out,
        })
    }

    /// Matches each file to its case. The names of the files in a zip or a folder that fit no case
    /// are added to `left_out`.
    fn match_to_cases(
        &self,
        unpacker: &mut Unpacker,
        left_out: &mut Vec<String>,
    ) -> Result<Vec<Output>, UploadRefusal> {
        let files = &self.upload.files;
        let too_many = UploadRefusal::TooManyFiles {
            limit: MAX_UPLOADED_FILES,
        };
        let mut outputs = Vec::new();
        let mut in_folders = Vec::new();
        for (sent, file) in files.iter().enumerate() {
            let path = checked_path(&file.name)?;
            let accepted = |path, zip_entry| AcceptedFile {
                path,
                sent,
                zip_entry,
            };
            if files.len() > 1 && path.contains('/') || self.is_output_in_folder(&path) {
                in_folders.push(accepted(path, None));
            } else if names::is_zip(&path) {
                let entries = archive::entries(unpacker.zip(sent)?, self.config.region);
                let entries = entries
                    .into_iter()
                    .map(|(index, path)| checked_path(&path).map(|_| accepted(path, Some(index))));
                let entries = entries.collect::<Result<_, _>>()?;
                outputs.extend(self.outputs_in_folder(entries, &path, left_out)?);
            } else if files.len() == 1 || !is_junk(&path) {
                outputs.push(self.match_to_case(accepted(path, None))?);
            }
            if outputs.len() > MAX_UPLOADED_FILES {
                return Err(too_many);
            }
        }
        in_folders.retain(|file| files.len() == 1 || !is_junk(&file.path));
        if let Some(first) = in_folders.first().map(|file| file.path.clone()) {
            outputs.extend(self.outputs_in_folder(in_folders, &first, left_out)?);
        }
        match outputs.len() {
            0 => Err(UploadRefusal::NoFile),
            1..=MAX_UPLOADED_FILES => Ok(outputs),
            _ => Err(too_many),
        }
    }

    /// Whether the path lies in a folder, and would fit a case without some of its folders.
    fn is_output_in_folder(&self, path: &str) -> bool {
        let mut tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        tails.any(|tail| self.fits_a_case(tail))
    }

    fn fits_a_case(&self, path: &str) -> bool {
        !matches!(self.upload.problem.index.find(path), CaseMatch::None)
    }

    /// Matches the files of a zip or a folder to cases. That is usually the whole folder that the
    /// student worked in, so inputs and source code are skipped, and any other file that fits no
    /// case is added to `left_out`. A folder with no output at all is refused.
    fn outputs_in_folder(
        &self,
        mut files: Vec<AcceptedFile>,
        name: &str,
        left_out: &mut Vec<String>,
    ) -> Result<Vec<Output>, UploadRefusal> {
        let problem = self.upload.problem;
        let is_case_folder = |folder: &str| problem.case_ids().any(|case| case.is_below(folder));
        let is_another_problem = |folder: &str| {
            self.catalog
                .named(folder)
                .is_some_and(|it| it.is_public() && it.id != problem.id)
        };
        files.retain(|file| {
            !archive::is_litter(&file.path, is_case_folder) && !sorting::is_by_product(&file.path)
        });
        let first = files.first().map_or(name, |file| &file.path).to_owned();
        let (candidates, others): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|file| self.fits_a_case(&file.path) || self.is_output_in_folder(&file.path));
        left_out.extend(others.iter().map(|file| text::clip(&file.path, 100)));
        let wrapper =
            archive::wrapper_length(candidates.iter().map(|file| file.path.as_str()), |folder| {
                is_case_folder(folder) || is_another_problem(folder)
            });
        let mut outputs = Vec::new();
        for file in candidates {
            let path = file.path[wrapper..].to_owned();
            if self.fits_a_case(&path) {
                outputs.push(self.match_to_case(AcceptedFile { path, ..file })?);
            } else {
                left_out.push(text::clip(&file.path, 100));
            }
        }
        if outputs.is_empty() {
            return Err(stray(&first, sorting::fits_no_case(problem)));
        }
        Ok(outputs)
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

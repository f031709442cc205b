//! Stores uploads as attempts.
//!
//! An upload is checked on one of the portal's threads, against the course as it is at that time.
//! It is then stored on the thread that grades. That thread also follows renames, so the upload is
//! always stored under the current names of its student and problem.

use std::io;

use anyhow::Result;

use super::Course;
use crate::intake::{CheckedUpload, Copies, Enrolled, StudentFolder, Upload, unstored};
use crate::model::message::UploadRefusal;
use crate::model::{Attempt, AttemptId, StudentId};
use crate::store::Changes;
use crate::workspace::Folder;

pub struct StoredUpload {
    pub student: StudentId,
    pub attempts: Vec<AttemptId>,
    /// The student's folder, for the upload's copies. It is already open, so the copies reach it
    /// even if it is renamed in the meantime.
    pub home: io::Result<Folder>,
}

/// An upload whose student and problem have been looked up in the current course.
struct ResolvedUpload<'a> {
    upload: CheckedUpload,
    enrolled: &'a Enrolled,
    student_folder: StudentFolder,
    changes: Changes,
}

impl Course {
    pub fn check_upload(&self, upload: Upload) -> Result<(CheckedUpload, Copies), UploadRefusal> {
        let history = self.history(upload.enrolled);
        let history = history.map_err(|fault| unstored(&upload.enrolled.student.id, fault))?;
        upload.check(&self.config, &self.catalog, &history, &self.store)
    }

    /// Makes an upload that hands an earlier attempt in again. `upload` holds no files yet.
    pub fn check_repeat(
        &self,
        upload: Upload,
        earlier: &Attempt,
    ) -> Result<(CheckedUpload, Copies), UploadRefusal> {
        let history = self.history(upload.enrolled);
        let history = history.map_err(|fault| unstored(&upload.enrolled.student.id, fault))?;
        upload.check_repeat(earlier, &self.config, &self.catalog, &history, &self.store)
    }

    /// Whether the student's folder has been renamed or removed since the class list was read.
    pub fn has_lost_folder(&self, student: &StudentId) -> bool {
        let mut student_folders = self
            .enrolment
            .successor(student)
            .into_iter()
            .flat_map(|enrolled| &enrolled.student_folders);
        student_folders.any(|student_folder| {
            !self
                .config
                .paths
                .submissions
                .join(&student_folder.raw)
                .exists()
        })
    }

    /// Whether the class list was read while the student had no folder.
    pub fn had_no_folder(&self, student: &StudentId) -> bool {
        self.enrolment
            .students
            .get(student)
            .is_some_and(|enrolled| enrolled.student_folders.is_empty())
    }

    /// Stores the uploads in one transaction, and returns a result for each of them, in order.
    pub fn store_uploads(
        &self,
        uploads: Vec<CheckedUpload>,
    ) -> Vec<Result<StoredUpload, UploadRefusal>> {
        let resolved: Vec<_> = uploads
            .into_iter()
            .map(|upload| self.resolve_upload(upload))
            .collect();
        let changes: Vec<_> = resolved
            .iter()
            .flatten()
            .map(|resolved| &resolved.changes)
            .collect();
        let mut saved = self.store.save_and_number(&changes).map(Vec::into_iter);
        let results = resolved.into_iter().map(|resolved| {
            let ResolvedUpload {
                upload,
                enrolled,
                student_folder,
                ..
            } = resolved?;
            let student = enrolled.student.id.clone();
            let ids = saved
                .as_mut()
                .map_err(|fault| unstored(&student, fault))?
                .next()
                .unwrap_or_default();
            Ok(StoredUpload {
                student,
                attempts: upload.attempt_ids(ids),
                home: self.open_student_folder(enrolled, &student_folder),
            })
        });
        results.collect()
    }

    /// Looks up the upload's student and problem, either of which may have been renamed or changed
    /// since the check.
    fn resolve_upload(
        &self,
        mut upload: CheckedUpload,
    ) -> Result<ResolvedUpload<'_>, UploadRefusal> {
        let problem = self
            .catalog
            .for_folder(upload.problem.as_str())
            .filter(|problem| upload.fits(problem));
        let problem = problem.ok_or(UploadRefusal::CourseChanged)?;
        let enrolled = self
            .enrolment
            .successor(&upload.student)
            .ok_or(UploadRefusal::CourseChanged)?;
        let student_folder = enrolled.folder_for_uploads();
        if self.enrolment.directory.student(student_folder.id.as_str()) != enrolled.student.id {
            let cause = "an alias gives the folder of that name to another student";
            return Err(unstored(&enrolled.student.id, cause));
        }
        let changes = upload.changes(problem, enrolled, &student_folder.id);
        Ok(ResolvedUpload {
            upload,
            enrolled,
            student_folder,
            changes,
        })
    }

    /// Opens the folder for an upload's copies. A student on the roster who has no folder gets one
    /// with their first upload. A folder that has disappeared is not made again: it may have been
    /// renamed a moment ago, and a new folder would make the student into two.
    fn open_student_folder(
        &self,
        enrolled: &Enrolled,
        student_folder: &StudentFolder,
    ) -> io::Result<Folder> {
        let root = Folder::open(&self.config.paths.submissions)?;
        if enrolled.student_folders.is_empty() {
            root.make_private(&student_folder.raw)
        } else {
            root.below(student_folder.raw.as_ref())
        }
    }
}

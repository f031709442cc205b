//! Stores uploads as attempts.
//!
//! An upload is checked on one of the portal's threads, against the course as it was then. It is stored on the thread
//! that grades, which is also the thread that follows renames, so it always goes under today's names.

use std::io;

use anyhow::Result;

use super::Course;
use crate::intake::{CheckedUpload, Copies, Enrolled, Home, Upload, unstored};
use crate::model::message::UploadRefusal;
use crate::model::{AttemptId, StudentId};
use crate::store::Changes;
use crate::workspace::Folder;

pub struct StoredUpload {
    pub student: StudentId,
    pub attempts: Vec<AttemptId>,
    /// The folder for the upload's copies. It is already open, so that a rename cannot send them astray.
    pub home: io::Result<Folder>,
}

/// An upload whose student and problem have been found again.
struct Addressed<'a> {
    upload: CheckedUpload,
    enrolled: &'a Enrolled,
    home: Home,
    changes: Changes,
}

impl Course {
    pub fn check_upload(&self, upload: Upload) -> Result<(CheckedUpload, Copies), UploadRefusal> {
        let history = self.history(upload.enrolled);
        let history = history.map_err(|fault| unstored(&upload.enrolled.student.id, fault))?;
        upload.check(&self.config, &self.catalog, &history, &self.store)
    }

    /// Whether the student's folder has been renamed or removed since the class list was read.
    pub fn has_lost_home(&self, student: &StudentId) -> bool {
        let mut homes = self
            .enrolment
            .successor(student)
            .into_iter()
            .flat_map(|enrolled| &enrolled.homes);
        homes.any(|home| !self.config.paths.submissions.join(&home.raw).exists())
    }

    /// Whether the class list was read while the student had no folder.
    pub fn had_no_home(&self, student: &StudentId) -> bool {
        self.enrolment
            .students
            .get(student)
            .is_some_and(|enrolled| enrolled.homes.is_empty())
    }

    /// Stores the uploads in one transaction, and returns a result for each of them, in order.
    pub fn store_uploads(
        &self,
        uploads: Vec<CheckedUpload>,
    ) -> Vec<Result<StoredUpload, UploadRefusal>> {
        let addressed: Vec<_> = uploads
            .into_iter()
            .map(|upload| self.address(upload))
            .collect();
        let changes: Vec<_> = addressed
            .iter()
            .flatten()
            .map(|addressed| &addressed.changes)
            .collect();
        let mut saved = self.store.save_and_number(&changes).map(Vec::into_iter);
        let results = addressed.into_iter().map(|addressed| {
            let Addressed {
                upload,
                enrolled,
                home,
                ..
            } = addressed?;
            let student = enrolled.student.id.clone();
            let ids = saved
                .as_mut()
                .map_err(|fault| unstored(&student, fault))?
                .next()
                .unwrap_or_default();
            Ok(StoredUpload {
                student,
                attempts: upload.attempt_ids(ids),
                home: self.open_home(enrolled, &home),
            })
        });
        results.collect()
    }

    fn address(&self, mut upload: CheckedUpload) -> Result<Addressed<'_>, UploadRefusal> {
        let problem = self
            .catalog
            .for_folder(upload.problem.as_str())
            .filter(|problem| upload.fits(problem));
        let problem = problem.ok_or(UploadRefusal::CourseChanged)?;
        let enrolled = self
            .enrolment
            .successor(&upload.student)
            .ok_or(UploadRefusal::CourseChanged)?;
        let home = enrolled.home_for_uploads();
        if self.enrolment.directory.student(home.folder.as_str()) != enrolled.student.id {
            let cause = "an alias gives the folder of that name to another student";
            return Err(unstored(&enrolled.student.id, cause));
        }
        let changes = upload.changes(problem, enrolled, &home.folder);
        Ok(Addressed {
            upload,
            enrolled,
            home,
            changes,
        })
    }

    /// A student on the roster gets a folder with their first upload. A folder that has gone is not made again, since
    /// it may have been renamed a moment ago, and there would then be two students.
    fn open_home(&self, enrolled: &Enrolled, home: &Home) -> io::Result<Folder> {
        let root = Folder::open(&self.config.paths.submissions)?;
        if enrolled.homes.is_empty() {
            root.make_private(&home.raw)
        } else {
            root.below(home.raw.as_ref())
        }
    }
}

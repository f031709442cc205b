//! Writes `results/`, and the copies of reports that go into students' own folders.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Course;
use crate::config::Paths;
use crate::grading::StudentRecord;
use crate::intake::{Enrolled, StudentFolder, Submissions};
use crate::locale::Locale;
use crate::model::Notice;
use crate::model::message::FileWarning;
use crate::problems::VettedCatalog;
use crate::report::text::{Ink, Pen};
use crate::report::view::Details;
use crate::report::{Audience, Class, StudentView, json, pages, text};
use crate::workspace::{
    RenderCache, make_private_folder, prune, quick_hash, write_if_changed, write_with,
};

/// The files of a student's report, in the order in which they are written. The JSON comes last, so
/// that a script which sees it change finds the other files ready.
const REPORT_NAMES: [&str; 3] = ["report.txt", "report.html", "report.json"];
const INPUTS_FOLDER: &str = "inputs";
const FEEDBACK_FOLDER: &str = "_feedback";

/// Writes each case's expected output and, if every student gets the input, its clean input. Files of
/// cases that no longer exist are removed. `on_new_answer` is called for each expected output that
/// is written.
pub fn cases(
    paths: &Paths,
    catalog: &VettedCatalog,
    render_cache: &RenderCache,
    mut on_new_answer: impl FnMut(&Path),
) -> Result<()> {
    let cases = || {
        catalog
            .folders
            .iter()
            .flat_map(|it| it.problem.cases.iter().map(move |case| (it, case)))
    };
    let mut keep = HashSet::new();
    // Old files are removed before new ones are written, since a new case's file may need the path
    // that an old case's folder had.
    for (problem, case) in cases() {
        keep.insert(paths.expected(&problem.id, &case.id));
        keep.extend(
            (problem.is_public() && problem.hands_out(case))
                .then(|| paths.clean_input(&problem.id, &case.id)),
        );
    }
    _ = make_private_folder(&paths.results);
    let mut outcome = [paths.expected_root(), paths.inputs_root()]
        .iter()
        .try_for_each(|root| prune(root, &keep));
    for (problem, case) in cases() {
        let expected = paths.expected(&problem.id, &case.id);
        let input = paths.clean_input(&problem.id, &case.id);
        let files: Vec<_> = [expected, input]
            .into_iter()
            .filter(|file| keep.contains(file))
            .collect();
        let written = render_cache.refresh(&files, case.key.digest, || {
            files
                .get(1)
                .map(|input| write_if_changed(input, &case.key.input))
                .transpose()?;
            write_if_changed(&files[0], &case.key.answer)?.then(|| on_new_answer(&files[0]));
            Ok(())
        });
        outcome = outcome.and(written);
    }
    outcome
}

/// Deletes the reports of students who are no longer in the class.
pub fn remove_former_students(course: &Course) -> Result<()> {
    let paths = &course.config.paths;
    prune(
        &paths.reports_root(),
        &course
            .enrolment
            .students
            .keys()
            .map(|student| paths.reports(student))
            .collect(),
    )
}

/// Writes the gradebook, the class's page and the class's JSON, if they are out of date.
pub fn class(class: &Class, paths: &Paths, render_cache: &RenderCache) -> Result<()> {
    let files = ["grades.csv", "index.html", "results.json"].map(|name| paths.results.join(name));
    render_cache.refresh(&files, quick_hash(class), || {
        write_if_changed(&files[0], &class.gradebook().csv())?;
        write_if_changed(&files[1], pages::class(class).as_bytes())?;
        write_with(&files[2], |file| json::class(class, file))
    })
}

/// One student's reports, rendered only if some copy of them is out of date.
pub struct Reports<'a> {
    record: &'a StudentRecord,
    details: Details<'a>,
    locale: Locale,
    /// A hash that changes whenever the reports would.
    pub change_hash: u64,
    rendered: OnceCell<[Vec<u8>; 3]>,
}

impl<'a> Reports<'a> {
    pub fn new(record: &'a StudentRecord, details: Details<'a>, locale: Locale) -> Self {
        let inputs: Vec<_> = record
            .inputs
            .iter()
            .map(|(_, case)| case.key.input_blob.digest)
            .collect();
        let change_hash = quick_hash((
            StudentView::of(record, Audience::Student, Details::NONE),
            inputs,
            locale,
        ));
        Self {
            record,
            details,
            locale,
            change_hash,
            rendered: OnceCell::new(),
        }
    }

    /// Writes the reports and the personal inputs under `results/`.
    pub fn write(&self, paths: &Paths, render_cache: &RenderCache) -> Result<()> {
        let folder = paths.reports(&self.record.student.id);
        let files = self.files_in(&folder);
        render_cache.refresh(&files, self.change_hash, || {
            files
                .iter()
                .zip(self.contents())
                .try_for_each(|(file, bytes)| write_if_changed(file, bytes).map(drop))?;
            prune(
                &folder.join(INPUTS_FOLDER),
                &files.iter().cloned().collect(),
            )
        })
    }

    /// Copies the reports into each of the student's own folders. The student controls those
    /// folders, so a failure is only a warning.
    pub fn deliver(
        &self,
        enrolled: &Enrolled,
        submissions: &Submissions,
        paths: &Paths,
        render_cache: &RenderCache,
    ) -> Vec<Notice> {
        let failures = enrolled
            .student_folders
            .iter()
            .filter_map(|student_folder| {
                let folder = paths
                    .submissions
                    .join(&student_folder.raw)
                    .join(FEEDBACK_FOLDER);
                let error = render_cache
                    .refresh(&self.files_in(&folder), self.change_hash, || {
                        self.write_into(student_folder, submissions)
                    })
                    .err()?;
                let message = FileWarning::Undelivered {
                    cause: error.to_string(),
                };
                Some(Notice::warning(paths.shown(&folder), message))
            });
        failures.collect()
    }

    fn write_into(&self, student_folder: &StudentFolder, submissions: &Submissions) -> Result<()> {
        let student_folder = submissions.root()?.below(student_folder.raw.as_ref())?;
        let owner = Some(student_folder.owner()?);
        for (file, bytes) in self
            .files_in(FEEDBACK_FOLDER.as_ref())
            .iter()
            .zip(self.contents())
        {
            let folder = student_folder.make_below(file.parent().unwrap_or(file), owner)?;
            folder.replace(file.file_name().unwrap_or_default(), bytes, owner, None)?;
        }
        Ok(())
    }

    /// The paths of the student's files in `folder`: first the personal inputs, and then the
    /// reports.
    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let inputs = self.record.inputs.iter().map(|(problem, case)| {
            folder.join(format!(
                "{INPUTS_FOLDER}/{}/{}.in",
                problem.as_str(),
                case.id.as_str()
            ))
        });
        inputs
            .chain(REPORT_NAMES.map(|name| folder.join(name)))
            .collect()
    }

    /// The bytes of each file, in the order of [`Self::files_in`].
    fn contents(&self) -> impl Iterator<Item = &[u8]> {
        let inputs = self.record.inputs.iter().map(|(_, case)| &*case.key.input);
        inputs.chain(self.rendered().iter().map(Vec::as_slice))
    }

    fn rendered(&self) -> &[Vec<u8>; 3] {
        self.rendered.get_or_init(|| {
            let view = StudentView::of(self.record, Audience::Student, self.details);
            let locale = self.locale;
            [
                text::student(
                    &view,
                    Pen {
                        ink: Ink::Plain,
                        locale,
                    },
                )
                .into(),
                pages::student(&view, locale).into(),
                json::student(&view, locale),
            ]
        })
    }
}

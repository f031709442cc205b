//! The kinds of work that the background does, and what each gives back.

use std::sync::Arc;

use anyhow::Result;

use super::large_files::{self, StalledIntake};
use super::runs::{self, KeptRun, RunTask};
use super::searches::SearchTask;
use super::tries::TryTask;
use crate::check::Judgement;
use crate::grading::CompareSpec;
use crate::judge::Course;
use crate::judge::blobs::Blobs;
use crate::judge::problem_scan::{ProblemScan, ScanTask};
use crate::model::{Digest, StudentId};
use crate::report::TryView;
use crate::runner::{self, Turn};
use crate::workspace::ReadRules;

pub enum Task {
    Scan(ScanTask),
    TakeIn {
        student: StudentId,
        course: Course,
        rules: ReadRules,
    },
    Compare(CompareSpec, Arc<Blobs>),
    Run(RunTask),
    Search(SearchTask),
    Try(Box<TryTask>),
}

pub enum Done {
    Scanned(Box<ProblemScan>),
    /// Holds the reasons if another turn would take in nothing more.
    TakenIn(Option<StalledIntake>),
    Compared(Box<Judgement>),
    Ran(Box<KeptRun>),
    /// A search stores its own findings.
    Searched,
    /// Holds nothing if the try was abandoned.
    Tried(Option<Box<TryView>>),
}

impl Task {
    /// The value for [`runner::Job::batch`]. Only runs are ever done in batches.
    pub fn batch(&self) -> Option<Digest> {
        self.as_run()?.batch()
    }

    fn as_run(&self) -> Option<&RunTask> {
        if let Self::Run(run) = self {
            Some(run)
        } else {
            None
        }
    }
}

impl runner::Task for Task {
    type Output = Done;

    fn perform(batch: &[&Self], turn: &Turn<Self>) -> Vec<Result<Done>> {
        let result = match batch[0] {
            Self::Scan(scan) => scan.perform().map(|scan| Done::Scanned(scan.into())),
            Self::TakeIn {
                student,
                course,
                rules,
            } => large_files::take_a_turn(student, course, rules).map(Done::TakenIn),
            Self::Compare(spec, blobs) => blobs
                .read(spec.output)
                .map(|output| Done::Compared(blobs.key(spec.key).judge(&output).into())),
            Self::Search(search) => search.perform(turn).map(|()| Done::Searched),
            Self::Try(task) => Ok(Done::Tried(task.perform(turn).ok().map(Box::new))),
            Self::Run(_) => {
                let runs: Vec<_> = batch.iter().map_while(|task| task.as_run()).collect();
                let results = runs::perform(&runs, &|| turn.is_wanted());
                return results
                    .into_iter()
                    .map(|result| result.map(|ran| Done::Ran(ran.into())))
                    .collect();
            }
        };
        vec![result]
    }

    fn may_hang_for_everyone(&self) -> bool {
        self.as_run().is_some_and(RunTask::waits_for_tool)
    }

    fn has_run_out_of_time(done: &Done) -> bool {
        matches!(done, Done::Ran(ran) if ran.record.is_out_of_time())
    }

    fn size(done: &Done) -> u64 {
        if let Done::Ran(ran) = done {
            ran.output_bytes
        } else {
            0
        }
    }
}

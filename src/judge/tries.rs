//! A try runs a student's program on the open cases, or on their own input, without making an
//! attempt.
//!
//! A [`Try`] is made on one of the portal's threads. It is given only the cases that it may run, so
//! it cannot reach a secret one. `background/` then runs it in spare time. Its files, runs and
//! results stay in memory, so tries add nothing to the database.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Context, Result};

use super::blobs::Blobs;
use super::{Course, Judge};
use crate::check::diff::Diff;
use crate::check::{AnswerKey, Comparison, Finding};
use crate::grading::{
    Case, Checker, CompareSpec, ExplainSpec, FactSource, Facts, Judged, Problem, Task, alone,
};
use crate::intake::{Upload, unstored};
use crate::model::message::UploadRefusal;
use crate::model::{Attempt, Blob, CaseId, Digest, Purpose, RunSpec, StudentId, Verdict};
use crate::report::view::Details;
use crate::report::{Printed, ProblemView, TriedOn, TryView};
use crate::runner::{Ran, ReadBlob};
use crate::text;

const MAX_CASES: usize = 50;
/// Once a try's runs have taken this long, it starts no further case.
const TIME_BUDGET: Duration = Duration::from_secs(20);
/// How much of what the program printed is kept. The cases of a try share this equally.
const MAX_PRINTED_BYTES: usize = 256 << 10;

/// A try that has passed its checks, and waits to be run.
pub struct Try {
    pub student: StudentId,
    /// The problem with only the cases to run.
    problem: Problem,
    tried_on: TriedOn,
    /// How many cases there are to try, including those past [`MAX_CASES`].
    case_count: usize,
    program: Attempt,
    /// The bytes of the uploaded files, and of the student's own input.
    files: HashMap<Digest, Arc<[u8]>>,
    blobs: Blobs,
}

/// Whoever waits for a try.
pub struct TryRequester {
    /// The try is abandoned once this no longer leads anywhere, as when the student has left.
    pub interest: Weak<()>,
    /// This is dropped without being called if the try cannot be finished.
    pub reply: Box<dyn FnOnce(TryView) + Send>,
}

/// Makes one run, and says how long it took without any wait for spare time. Returns `None` if the
/// try is no longer wanted.
pub(super) type RunInSpareTime<'a> =
    &'a mut dyn FnMut(&RunSpec, ReadBlob) -> Option<(Ran, Duration)>;

/// Meets the needs of one case of a try.
struct CaseRunner<'a, 'r> {
    tried: &'a Try,
    case: &'a Case,
    run: RunInSpareTime<'r>,
    outputs: HashMap<Digest, Arc<[u8]>>,
    /// What the program printed in its first pass.
    printed: Option<Blob>,
    diffs: &'a mut HashMap<CompareSpec, Diff>,
    time_used: &'a mut Duration,
}

impl Course {
    /// Checks a try's files as those of a hand-in are checked. The problem must allow tries.
    pub fn check_try(&self, upload: Upload, input: Option<Vec<u8>>) -> Result<Try, UploadRefusal> {
        let student = upload.enrolled.student.id.clone();
        let history = self.history(upload.enrolled);
        let history = history.map_err(|fault| unstored(&student, fault))?;
        let mut problem = upload.problem.problem.clone();
        let (program, files) =
            upload.check_try(&self.config, &self.catalog, &history, &self.store)?;
        let mut files: HashMap<_, Arc<[u8]>> = files
            .into_iter()
            .map(|(digest, bytes)| (digest, bytes.into()))
            .collect();
        let tried_on = match input {
            None => {
                problem.cases.retain(|case| !case.is_secret);
                TriedOn::OpenCases
            }
            Some(input) => {
                let case = self.own_case(&input)?;
                files.insert(case.key.input_blob.digest, case.key.input.clone());
                problem.cases = vec![case];
                // Neither a checker nor an interactor is given an input that a student wrote.
                if let Some(rules) = problem.task.program_rules() {
                    problem.task = Task::Programs(rules.clone(), Checker::Comparison);
                }
                TriedOn::OwnInput
            }
        };
        let case_count = problem.cases.len();
        problem.cases.truncate(MAX_CASES);
        Ok(Try {
            student,
            problem,
            tried_on,
            case_count,
            program,
            files,
            blobs: self.blobs(),
        })
    }

    /// Makes a case with no answer. The input gets Unix line ends, as a case's input does.
    fn own_case(&self, input: &[u8]) -> Result<Case, UploadRefusal> {
        const NAME: &str = "input";
        let config = &self.config;
        if input.len() as u64 > config.max_file_bytes {
            return Err(UploadRefusal::FileTooLarge {
                name: NAME.into(),
                bytes: input.len() as u64,
                limit_mib: config.max_file_bytes >> 20,
            });
        }
        let mut input = text::decode(input, config.region).document();
        if !input.is_empty() && !input.ends_with('\n') {
            input.push('\n');
        }
        let key =
            AnswerKey::from_teacher(input.into(), Vec::new(), Comparison::Lines, config.region);
        Ok(Case {
            id: CaseId::new(NAME),
            key: key.into(),
            is_secret: false,
            setup: Arc::default(),
            revisions: Vec::new(),
        })
    }
}

impl Judge {
    /// Queues a try. The requester is answered from a later [`Self::collect`].
    pub fn start_try(&mut self, tried: Try, requester: TryRequester) -> Result<()> {
        self.background
            .start_try(&self.course.config, tried, requester)
    }
}

impl Try {
    /// Runs the program on each case. Fails if the try stops being wanted.
    pub(super) fn perform(&self, run: RunInSpareTime) -> Result<TryView> {
        let cases = &self.problem.cases;
        let mut judged: Vec<Judged> = Vec::new();
        let mut printed = Vec::new();
        let mut diffs = HashMap::new();
        let mut time_used = Duration::ZERO;
        for case in cases {
            let first = judged.first();
            if let Some(failure) = first.filter(|it| it.finding.verdict == Verdict::CompileError) {
                judged.push(failure.clone());
                printed.push(Printed::default());
                continue;
            }
            if time_used > TIME_BUDGET {
                break;
            }
            let mut runner = CaseRunner {
                tried: self,
                case,
                run: &mut *run,
                outputs: HashMap::new(),
                printed: None,
                diffs: &mut diffs,
                time_used: &mut time_used,
            };
            let (results, _) = Facts::default().gather(&mut runner, |known| {
                let case = std::slice::from_ref(case);
                alone::judge(&self.problem, case, &self.program, known)
            })?;
            let output = runner.printed.and_then(|it| runner.outputs.get(&it.digest));
            let output = output.map_or(&[][..], |bytes| bytes);
            let limit = MAX_PRINTED_BYTES / cases.len();
            printed.push(Printed::start_of(output, limit, self.problem.region));
            judged.extend(results);
        }
        let record = alone::record(&self.problem, cases, judged);
        let diff = |spec| diffs.get(&spec).cloned();
        Ok(TryView {
            tried_on: self.tried_on,
            not_run: self.case_count - printed.len(),
            results: ProblemView::for_student(&record, Details::all(&diff)),
            printed,
        })
    }
}

impl CaseRunner<'_, '_> {
    fn read(tried: &Try, outputs: &HashMap<Digest, Arc<[u8]>>, blob: Blob) -> Result<Arc<[u8]>> {
        match outputs.get(&blob.digest).or(tried.files.get(&blob.digest)) {
            Some(bytes) => Ok(bytes.clone()),
            None => tried.blobs.read(blob),
        }
    }
}

impl FactSource for CaseRunner<'_, '_> {
    type Error = anyhow::Error;

    fn supply_comparison(&mut self, spec: CompareSpec, facts: &mut Facts) -> Result<()> {
        let finding = match self.tried.tried_on {
            // The student's own input has no answer, so any output will do.
            TriedOn::OwnInput => Finding::bare(Verdict::Accepted),
            TriedOn::OpenCases => {
                let output = Self::read(self.tried, &self.outputs, spec.output)?;
                let judgement = self.case.key.judge(&output);
                self.diffs.extend(judgement.diff.map(|diff| (spec, diff)));
                judgement.finding
            }
        };
        facts.comparisons.insert(spec, finding);
        Ok(())
    }

    fn supply_run(&mut self, spec: &RunSpec, facts: &mut Facts) -> Result<()> {
        let mut made = spec.clone();
        // What a program says to an interactor can give the input away, so it is not shown.
        let is_shown = spec.partner.is_none() && matches!(spec.purpose, Purpose::Submission(_));
        if is_shown {
            // A probe's output comes back even if the program crashes.
            made.purpose = Purpose::Probing(spec.purpose.confinement());
        }
        let read = |blob| Self::read(self.tried, &self.outputs, blob);
        let (Ran { record, outputs }, took) =
            (self.run)(&made, &read).context("the try is no longer wanted")?;
        *self.time_used += took;
        for output in outputs {
            self.outputs
                .insert(Digest::of(&output.bytes), output.bytes.into());
        }
        if is_shown && self.printed.is_none() {
            self.printed = record.run().map(|run| run.stdout);
        }
        facts.runs.insert(spec.key(), record);
        Ok(())
    }

    fn supply_findings(&mut self, _: &ExplainSpec, _: &mut Facts) -> Result<()> {
        Ok(())
    }
}

//! `rejudge`: finds the earlier results that the new runs are compared with.
//!
//! `rejudge` begins with an ordinary pass, to take in what students have handed in. If a language's
//! settings have changed, that pass already runs the programs again. So the earlier results are
//! read from `results.json` before the pass rewrites it.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;

use anyhow::Result;
use serde::Deserialize;

use crate::config::Config;
use crate::judge::Course;
use crate::model::{CaseId, Points, ProblemId, StudentId, Verdict};
use crate::report::Class;
use crate::report::text::{EarlierResult, EarlierResults};

/// How many attempts each student has stored for each problem that takes programs.
type AttemptCounts = HashMap<(StudentId, ProblemId), usize>;

/// The results that were last written for the class.
#[derive(Default)]
pub struct Published {
    results: EarlierResults,
    attempts: AttemptCounts,
}

/// The parts of `results.json` that are compared.
#[derive(Deserialize)]
struct ResultsFile {
    results: Vec<ResultRow>,
    scores: Vec<ScoreRow>,
}

#[derive(Deserialize)]
struct ResultRow {
    student: StudentId,
    problem: ProblemId,
    case: CaseId,
    verdict: String,
}

#[derive(Deserialize)]
struct ScoreRow {
    student: StudentId,
    problem: ProblemId,
    points: f64,
}

impl Published {
    /// Reads the results. There are none if the class has never been graded.
    pub fn read(config: &Config) -> Self {
        Self::try_read(config).unwrap_or_default()
    }

    fn try_read(config: &Config) -> Result<Self> {
        let file = File::open(config.paths.results.join("results.json"))?;
        let file: ResultsFile = serde_json::from_reader(BufReader::new(file))?;
        let mut results = EarlierResults::new();
        for row in file.results {
            let result = results.entry((row.student, row.problem)).or_default();
            result.verdicts.insert(row.case, row.verdict);
        }
        for row in file.scores {
            let result = results.entry((row.student, row.problem)).or_default();
            result.points = Points::rounded(row.points);
        }
        let attempts = attempt_counts(&Course::read(config.clone())?);
        Ok(Self { results, attempts })
    }

    /// Returns the published result for each program that has one. Any other program, such as one
    /// that was handed in since, gets its result from the pass that `caught_up`. A new hand-in is
    /// thus not listed as something that rejudging changed.
    pub fn results_to_compare(mut self, caught_up: &Class, course: &Course) -> EarlierResults {
        let attempts = attempt_counts(course);
        let mut earlier = EarlierResults::new();
        for view in &caught_up.students {
            for problem in &view.problems {
                let key = (view.student.id.clone(), problem.id.clone());
                let is_same_program = attempts
                    .get(&key)
                    .is_some_and(|count| self.attempts.get(&key) == Some(count));
                let published = self.results.remove(&key).filter(|result| {
                    let is_pending = |verdict: &String| verdict == Verdict::Pending.code();
                    is_same_program && !result.verdicts.values().any(is_pending)
                });
                let result = published.unwrap_or_else(|| EarlierResult {
                    points: problem.score.points,
                    verdicts: problem
                        .cases
                        .iter()
                        .map(|case| (case.id.clone(), case.verdict.code().to_owned()))
                        .collect(),
                });
                earlier.insert(key, result);
            }
        }
        earlier
    }
}

fn attempt_counts(course: &Course) -> AttemptCounts {
    let mut counts = AttemptCounts::new();
    for (student, enrolled) in &course.enrolment.students {
        // The pass itself reports a student whose history cannot be read.
        let Ok(history) = course.history(enrolled) else {
            continue;
        };
        for problem in course.catalog.graded().filter(|it| it.takes_programs()) {
            if let Some(attempts) = history.at_problem(&problem.id) {
                let key = (student.clone(), problem.id.clone());
                counts.insert(key, attempts.slots().flatten().count());
            }
        }
    }
    counts
}

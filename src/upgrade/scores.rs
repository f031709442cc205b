//! Starts the ledger with the scores that were published before the upgrade.
//!
//! Earlier releases kept no scores in the database, so the students' reports are the only record of
//! them. Once those scores are in the ledger, a score that the upgrade itself changes is listed
//! like any other change.

use std::fs::{self, File};
use std::io::BufReader;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use crate::config::Paths;
use crate::grading::{GroupScore, Score};
use crate::ledger::{Cause, ChangeId, Edit, RecordedScore, ScoreChange, Status};
use crate::model::{FolderId, Points, ProblemId, Verdict};
use crate::store::Transaction;

/// The parts of a student's `report.json` that the upgrade needs.
#[derive(Deserialize)]
struct Report {
    results: Vec<ResultRow>,
    scores: Vec<ScoreRow>,
}

#[derive(Deserialize)]
struct ResultRow {
    problem: ProblemId,
    verdict: String,
}

#[derive(Deserialize)]
struct ScoreRow {
    student: FolderId,
    problem: ProblemId,
    passed: usize,
    total: usize,
    points: f64,
    #[serde(default)]
    groups: Vec<GroupRow>,
}

#[derive(Deserialize)]
struct GroupRow {
    name: String,
    passed: usize,
    total: usize,
    points: f64,
    worth: f64,
}

/// Adds each final score in the students' reports to the ledger, as a first score. A student whose
/// report is missing or unreadable gets their first scores from the first pass instead.
pub fn record_published_scores(paths: &Paths, to: &Transaction) -> Result<()> {
    let now = Timestamp::now();
    for folder in fs::read_dir(paths.reports_root())
        .into_iter()
        .flatten()
        .flatten()
    {
        let Ok(file) = File::open(folder.path().join("report.json")) else {
            continue;
        };
        let Ok(report) = serde_json::from_reader::<_, Report>(BufReader::new(file)) else {
            continue;
        };
        for row in report
            .scores
            .iter()
            .filter(|row| report.is_final(&row.problem))
        {
            let first = ScoreChange {
                id: ChangeId::UNSTORED,
                before: None,
                after: row.score(),
                at: now,
                causes: [Cause::Judge].into(),
                status: Status::Applied,
                was_settled: false,
                basis: None,
            };
            to.edit_ledger(&row.student, &row.problem, &Edit::Add(first))?;
        }
    }
    Ok(())
}

impl Report {
    /// Whether none of the problem's cases is pending or ended in a fault of the judge.
    fn is_final(&self, problem: &ProblemId) -> bool {
        let unfinished = [Verdict::Pending.code(), Verdict::JudgeError.code()];
        !self
            .results
            .iter()
            .any(|row| row.problem == *problem && unfinished.contains(&row.verdict.as_str()))
    }
}

impl ScoreRow {
    fn score(&self) -> RecordedScore {
        let score = |passed, total, points, worth| Score {
            passed,
            total,
            points: Points::rounded(points),
            worth: Points::rounded(worth),
            ..Score::default()
        };
        let groups = self.groups.iter().map(|group| GroupScore {
            name: group.name.clone(),
            score: score(group.passed, group.total, group.points, group.worth),
        });
        // A report does not say what the problem is worth, so the points earned stand in for that
        // until the first pass corrects it.
        RecordedScore {
            score: score(self.passed, self.total, self.points, self.points),
            groups: groups.collect(),
        }
    }
}

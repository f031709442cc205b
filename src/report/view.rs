//! What one audience may see of a record. Every report and page is made from a view.
//!
//! Hints are worked out here, from the open cases alone, so that no hint draws on a secret one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::diff::Diff;
use crate::check::{Diagnosis, JudgedOutput};
use crate::grading::{CaseRecord, CompareSpec, GroupScore, ProblemRecord, Score, StudentRecord, Tally};
use crate::model::Student;
use crate::model::message::{Remark, Slip};
use crate::model::{CaseId, Hint, Message, Notice, Points, ProblemId, Usage, Verdict};
use crate::puzzle::Evidence;
use crate::workspace::quick_hash;

/// For one problem. Past these a wrong case gets only its summary, so that a report stays small.
const MAX_DIFF_ROWS: usize = 400;
const MAX_PICTURES: usize = 6;
const MAX_CHECKER_LINES: usize = 200;
const MAX_LOGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Student,
    Teacher,
}

/// Which cases get an explanation, and where their diffs are found.
#[derive(Clone, Copy)]
pub struct Details<'a> {
    pub is_wanted: &'a dyn Fn(&ProblemId, &CaseId) -> bool,
    pub diff: &'a dyn Fn(CompareSpec) -> Option<Diff>,
}

impl<'a> Details<'a> {
    pub const NONE: Self = Self { is_wanted: &|_, _| false, diff: &|_| None };

    pub fn all(diff: &'a dyn Fn(CompareSpec) -> Option<Diff>) -> Self {
        Self { is_wanted: &|_, _| true, diff }
    }
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct StudentView {
    pub student: Student,
    pub problems: Vec<ProblemView>,
    /// The student's own come first.
    pub notices: Vec<Notice>,
    /// How many of those the student may see.
    pub own_notices: usize,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ProblemView {
    pub id: ProblemId,
    pub score: Score,
    pub groups: Vec<GroupScore>,
    pub terms: Vec<Message>,
    /// The files that count and how they are built, where the problem takes programs.
    pub program: Option<Box<Message>>,
    pub cases: Vec<CaseView>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct CaseView {
    pub id: CaseId,
    pub verdict: Verdict,
    pub is_secret: bool,
    pub is_scored: bool,
    pub tally: Tally,
    pub hints: Vec<Hint>,
    pub remarks: Box<[Message]>,
    pub usage: Option<Usage>,
    /// Changes whenever the explanation would. It is never shown.
    pub revision: u64,
    #[serde(skip)]
    pub explanation: Option<Box<Explanation>>,
}

#[derive(Clone, Debug, Hash)]
pub struct Explanation {
    pub diff: Option<Diff>,
    pub pictures: Vec<Evidence>,
    pub log: Option<Arc<str>>,
    /// What the checker said to the student, and to the teacher alone.
    pub for_student: Option<Arc<str>>,
    pub for_teacher: Option<Arc<str>>,
}

impl StudentView {
    pub fn of(record: &StudentRecord, audience: Audience, details: Details) -> Self {
        let teacher_notices = record.teacher_notices.iter().filter(|_| audience == Audience::Teacher);
        Self {
            student: record.student.clone(),
            problems: record
                .problems
                .iter()
                .map(|problem| ProblemView::of(problem, audience, details))
                .collect(),
            notices: record.notices.iter().chain(teacher_notices).cloned().collect(),
            own_notices: record.notices.len(),
        }
    }

    pub fn problem(&self, id: &ProblemId) -> Option<&ProblemView> {
        self.problems.iter().find(|problem| problem.id == *id)
    }

    pub fn points(&self) -> Points {
        self.problems.iter().map(|problem| problem.score.points).sum()
    }

    /// Whether they have handed in nothing at all, not even a file that fits no case.
    pub fn is_idle(&self) -> bool {
        self.own_notices == 0 && !self.problems.iter().any(ProblemView::has_attempts)
    }

    pub fn worth(&self) -> Points {
        self.problems.iter().map(|problem| problem.score.worth).sum()
    }
}

impl ProblemView {
    fn of(record: &ProblemRecord, audience: Audience, details: Details) -> Self {
        Self {
            id: record.id.clone(),
            score: record.score,
            groups: record.groups.clone(),
            terms: super::terms::sentences(record),
            program: record.program.clone().map(Box::new),
            cases: cases(&record.id, &record.cases, audience, details),
        }
    }

    /// Hints about the program as a whole, each once.
    pub fn diagnosis(&self) -> Vec<&Hint> {
        distinct(self.cases.iter().flat_map(|case| &case.hints).filter(|hint| hint.is_about_the_program()))
    }

    /// One hint of each code.
    pub fn hints(&self) -> Vec<&Hint> {
        distinct(self.cases.iter().flat_map(|case| &case.hints))
    }

    /// How many cases have each verdict but AC.
    pub fn shortfalls(&self) -> Vec<(Verdict, usize)> {
        let mut verdicts: Vec<_> = self
            .cases
            .iter()
            .map(|case| case.verdict)
            .filter(|verdict| *verdict != Verdict::Accepted)
            .collect();
        verdicts.sort();
        verdicts.chunk_by(Verdict::eq).map(|alike| (alike[0], alike.len())).collect()
    }

    /// Whether each case has a count of attempts left that is worth showing.
    pub fn is_limited_by_case(&self) -> bool {
        self.program.is_none()
            && self.has_attempts()
            && self.cases.iter().any(|case| case.tally.left.is_some())
    }

    pub fn has_attempts(&self) -> bool {
        self.cases.iter().any(|case| case.tally.stored > 0)
    }

    pub fn is_late(&self) -> bool {
        self.cases.iter().any(|case| case.tally.is_late())
    }

    pub fn is_pending(&self) -> bool {
        self.cases.iter().any(|case| case.verdict == Verdict::Pending)
    }

    /// Which attempt counts, where one source file stands for all of the cases.
    pub fn program_note(&self) -> Option<String> {
        let (program, tally) =
            (self.program.as_ref()?, self.cases.first().and_then(|case| case.tally.explanation()));
        Some(tally.map_or(program.to_string(), |tally| format!("{program} A{}.", &tally[1..])))
    }

    /// The short facts that go beside a case's verdict.
    pub fn notes(&self, case: &CaseView) -> Vec<String> {
        let notes = [
            (case.is_secret && !case.id.is_in_secret_folder()).then(|| "secret".to_owned()),
            (!case.is_scored).then(|| "not scored: the case came after the deadline".to_owned()),
            case.usage.map(|usage| usage.to_string()),
            self.program.is_none().then(|| case.tally.explanation()).flatten(),
        ];
        notes.into_iter().flatten().collect()
    }
}

impl CaseView {
    /// Hints about this case's output alone.
    pub fn slips(&self) -> impl Iterator<Item = &Hint> {
        self.hints.iter().filter(|hint| !hint.is_about_the_program())
    }

    pub fn has_more_to_say(&self) -> bool {
        self.explanation.is_some() || !self.remarks.is_empty() || self.slips().next().is_some()
    }
}

/// One student's cases of one problem.
pub fn cases(
    problem: &ProblemId,
    records: &[CaseRecord],
    audience: Audience,
    details: Details,
) -> Vec<CaseView> {
    // The compiler never saw a case, so its message gives none away.
    let is_open = |case: &CaseRecord| {
        audience == Audience::Teacher
            || !case.is_secret
            || case.judged.finding.verdict == Verdict::CompileError
    };
    let open: Vec<_> = records.iter().filter(|case| is_open(case)).collect();
    let diagnosis = diagnose(&open);
    let mut allowance = Allowance::default();
    let views = records.iter().map(|case| {
        let verdict_alone = CaseView {
            id: case.id.clone(),
            verdict: case.judged.finding.verdict,
            is_secret: case.is_secret,
            is_scored: case.is_scored,
            tally: case.tally,
            hints: Vec::new(),
            remarks: Box::default(),
            usage: None,
            revision: 0,
            explanation: None,
        };
        if !is_open(case) {
            return verdict_alone;
        }
        let is_explained = case.judged.has_details() && (details.is_wanted)(problem, &case.id);
        // A fault's cause may name the teacher's paths.
        let may_see_remark =
            audience == Audience::Teacher || case.judged.finding.verdict != Verdict::JudgeError;
        let remark = case.judged.finding.remark.clone().filter(|_| may_see_remark);
        let read_as = case.judged.finding.read_as.clone().map(|guess| Remark::ReadAs(guess).into());
        CaseView {
            hints: hints(case, &open, &diagnosis),
            remarks: remark.into_iter().chain(case.judged.cause.as_deref().cloned()).chain(read_as).collect(),
            usage: case.judged.finding.usage,
            revision: if case.judged.has_details() {
                quick_hash((case.judged.diff, &case.judged.log, &case.judged.for_student))
            } else {
                0
            },
            explanation: is_explained
                .then(|| allowance.explain(case, audience, details, &diagnosis))
                .flatten()
                .map(Box::new),
            ..verdict_alone
        }
    });
    views.collect()
}

/// A run that printed no answer is no evidence. A file that could not be read, or a run still to come, is
/// evidence that no mistake reproduces.
fn diagnose(open: &[&CaseRecord]) -> Diagnosis {
    let is_evidence = |case: &&&CaseRecord| match case.judged.finding.verdict {
        Verdict::Missing => false,
        _ => case.judged.finding.fingerprint.is_some() || case.judged.finding.usage.is_none(),
    };
    let outputs = open
        .iter()
        .filter(is_evidence)
        .map(|case| JudgedOutput { key: &case.key, finding: &case.judged.finding });
    Diagnosis::of(&outputs.collect::<Vec<_>>())
}

fn hints(case: &CaseRecord, open: &[&CaseRecord], diagnosis: &Diagnosis) -> Vec<Hint> {
    match case.judged.finding.verdict {
        Verdict::TimeLimit => case
            .key
            .puzzle()
            .map(|puzzle| Hint::about_the_program("too-slow", puzzle.speed_advice()))
            .into_iter()
            .collect(),
        Verdict::WrongAnswer => {
            let is_unexplained = !diagnosis.is_firm && case.judged.finding.usage.is_none();
            let other = is_unexplained.then(|| other_case(case, open)).flatten();
            case.judged.finding.slip.iter().chain(&other).chain(&diagnosis.hints).cloned().collect()
        }
        _ => Vec::new(),
    }
}

fn other_case(case: &CaseRecord, open: &[&CaseRecord]) -> Option<Hint> {
    let print = case.judged.finding.fingerprint.filter(|print| *print != case.key.answer_fingerprint)?;
    let other =
        open.iter().find(|other| other.key.answer_fingerprint == print && !other.key.answer.is_empty())?;
    Some(Slip::OtherCase(other.id.clone()).into())
}

#[derive(Default)]
struct Allowance {
    rows: usize,
    pictures: usize,
    checker_lines: usize,
    logs: Vec<Arc<str>>,
}

impl Allowance {
    fn explain(
        &mut self,
        case: &CaseRecord,
        audience: Audience,
        details: Details,
        diagnosis: &Diagnosis,
    ) -> Option<Explanation> {
        let mut diff = case.judged.diff.and_then(details.diff);
        if let Some(diff) = &mut diff {
            self.rows += diff.rows.len();
            if self.rows > MAX_DIFF_ROWS {
                diff.drop_rows();
            }
        }
        let drawable = diff
            .as_ref()
            .filter(|_| self.pictures < MAX_PICTURES && case.judged.finding.verdict == Verdict::WrongAnswer);
        let pictures = drawable.map(|diff| case.key.evidence(diff, diagnosis.likeliest)).unwrap_or_default();
        self.pictures += pictures.len();
        let log =
            case.judged.log.clone().filter(|log| self.logs.len() < MAX_LOGS && !self.logs.contains(log));
        self.logs.extend(log.clone());
        let mut quote = |words: &Option<Arc<str>>| {
            words
                .clone()
                .filter(|_| self.checker_lines < MAX_CHECKER_LINES)
                .inspect(|words| self.checker_lines += words.lines().count())
        };
        let for_student = quote(&case.judged.for_student);
        let for_teacher = if audience == Audience::Teacher { quote(&case.judged.for_teacher) } else { None };
        let is_empty =
            diff.is_none() && [&log, &for_student, &for_teacher].iter().all(|words| words.is_none());
        (!is_empty).then_some(Explanation { diff, pictures, log, for_student, for_teacher })
    }
}

fn distinct<'a>(hints: impl Iterator<Item = &'a Hint>) -> Vec<&'a Hint> {
    hints.fold(Vec::new(), |mut kept: Vec<&Hint>, hint| {
        if kept.iter().all(|other| other.code != hint.code) {
            kept.push(hint);
        }
        kept
    })
}

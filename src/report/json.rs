//! The JSON that scripts read.
//!
//! The structs in this file define the format, and are separate from the views so that the views
//! can change freely. Scripts depend on them: fields may be added, but never renamed or removed.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::{AttemptView, ChangeView, Class, Copies, StoredAttempts, StudentView, TryView};
use crate::check::Counterexample;
use crate::grading::{GroupScore, Standing, Terms};
use crate::ledger::{Causes, ChangeId, Status};
use crate::locale::Locale;
use crate::model::{AttemptId, Grant, Message, Notice, Points, SetId, StudentId};

pub const VERSION: u32 = 1;

/// Writes the results of the whole class. They are streamed, because for a large class they take
/// many megabytes.
pub fn class(class: &Class, to: impl Write) -> io::Result<()> {
    let mut to = BufWriter::with_capacity(1 << 16, to);
    results(
        &class
            .students
            .iter()
            .map(|student| &**student)
            .collect::<Vec<_>>(),
        class.notices(),
        Locale::ENGLISH,
        &mut to,
    )?;
    to.flush()
}

pub fn student(view: &StudentView, locale: Locale) -> Vec<u8> {
    let mut bytes = Vec::new();
    results(&[view], view.notices.iter().collect(), locale, &mut bytes)
        .expect("writing to memory cannot fail");
    bytes
}

pub fn history(attempts: &[AttemptView]) -> Vec<u8> {
    let attempts = attempts.iter().map(|view| AttemptRow {
        id: view.attempt.id.0,
        problem: view.attempt.slot.problem.as_str(),
        case: view.attempt.slot.target.case().map(|case| case.as_str()),
        arrived: view.arrived,
        verdict: view.attempt.verdict.map(|verdict| verdict.code()),
        counted: view.is_counted,
        late: view.standing == Standing::Late,
        withdrawn: view.attempt.is_withdrawn,
        file: format!("{}/{}", view.attempt.folder.as_str(), view.attempt.path),
        size: view.attempt.content.size(),
        files: view
            .attempt
            .sources
            .iter()
            .flat_map(|it| it.files())
            .map(|file| &*file.name)
            .collect(),
    });
    to_bytes(&History {
        version: VERSION,
        attempts: attempts.collect(),
    })
}

pub fn changes(changes: &[ChangeView]) -> Vec<u8> {
    let rows = changes.iter().map(|change| ChangeRow {
        id: change.id,
        student: change.student.as_str(),
        problem: change.problem.as_str(),
        before: change.before.map(Points::as_f64),
        after: change.after.as_f64(),
        at: change.at,
        causes: &change.causes,
        held: change.status == Status::Held,
        needs_review: change.status != Status::Applied,
    });
    to_bytes(&Changes {
        version: VERSION,
        changes: rows.collect(),
    })
}

/// Returns the reply to the start of a timed problem.
pub fn start(terms: &Terms) -> Vec<u8> {
    to_bytes(&serde_json::json!({
        "version": VERSION,
        "started": terms.timer.and_then(|timer| timer.started),
        "deadline": terms.policy.deadline.map(|deadline| deadline.at),
    }))
}

pub fn grants(grants: &[(StudentId, Grant)]) -> Vec<u8> {
    let rows = grants.iter().map(|(student, grant)| {
        serde_json::json!({
            "id": grant.id,
            "student": student,
            "scope": grant.scope.name(),
            "gives": grant.effects.to_string(),
            "by": grant.by,
            "at": grant.at,
            "reason": grant.reason,
            "revoked": grant.revoked.is_some(),
            "revoked_by": grant.revoked.as_ref().map(|it| &it.by),
            "revoked_at": grant.revoked.as_ref().map(|it| it.at),
        })
    });
    to_bytes(&serde_json::json!({ "version": VERSION, "grants": Vec::from_iter(rows) }))
}

/// Returns the reply to an upload that was stored.
pub fn receipt(attempts: &[AttemptId], stored: &StoredAttempts) -> Vec<u8> {
    let late = stored.count(Standing::Late) > 0;
    let over_limit = stored.count(Standing::OverLimit) > 0;
    to_bytes(&Receipt {
        attempts: attempts.iter().map(|id| id.0).collect(),
        arrived: stored.arrived,
        late,
        over_limit,
        left_out: stored.left_out.shown.clone(),
    })
}

/// Returns the reply to a try.
pub fn tried(view: &TryView) -> Vec<u8> {
    let runs = view.runs().map(|run| {
        let explanation = run.details.explanation.as_ref();
        serde_json::json!({
            "case": run.case,
            "verdict": run.verdict.map(|verdict| verdict.code()),
            "output": run.printed.text,
            "output_cut": run.printed.is_cut,
            "log": explanation.and_then(|it| it.log.as_deref()),
        })
    });
    let runs: Vec<_> = runs.collect();
    to_bytes(&serde_json::json!({"version": VERSION, "runs": runs, "not_run": view.not_run}))
}

pub fn copies(copies: &Copies) -> Vec<u8> {
    let rows = copies.matches.iter().map(|it| {
        serde_json::json!({
            "problem": it.problem,
            "students": it.students,
            "reason": it.reason,
            "similarity": it.similarity,
        })
    });
    let skipped = copies
        .skipped
        .iter()
        .map(|it| serde_json::json!({"problem": it.problem, "reason": it.reason}));
    to_bytes(&serde_json::json!({
        "version": VERSION,
        "copies": rows.collect::<Vec<_>>(),
        "skipped": skipped.collect::<Vec<_>>(),
    }))
}

pub fn refusal(message: &Message, locale: Locale) -> Vec<u8> {
    to_bytes(&Refusal {
        error: message.words(locale),
    })
}

/// Whether a results file that [`class`] or [`student`] wrote shows at least one attempt. Returns
/// false if the file cannot be read.
pub fn shows_attempts(file: &Path) -> bool {
    #[derive(Deserialize)]
    struct Results {
        results: Vec<Row>,
    }
    #[derive(Deserialize)]
    struct Row {
        attempts: u32,
    }
    let results = File::open(file)
        .ok()
        .and_then(|file| serde_json::from_reader::<_, Results>(BufReader::new(file)).ok());
    results.is_some_and(|it| it.results.iter().any(|row| row.attempts > 0))
}

pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes, value).expect("writing to memory cannot fail");
    bytes
}

/// Writes JSON with one record on each line, so that `grep` and `diff` work on it too.
fn write(mut to: impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut to,
        RecordPerLine::default(),
    ))?;
    to.write_all(b"\n")
}

fn results(
    students: &[&StudentView],
    notices: Vec<&Notice>,
    locale: Locale,
    to: impl Write,
) -> io::Result<()> {
    let problems = || {
        students.iter().flat_map(|view| {
            view.problems
                .iter()
                .map(|problem| (view.student.id.as_str(), problem))
        })
    };
    let results = || {
        problems().flat_map(|(student, problem)| {
            problem.cases.iter().map(move |case| ResultRow {
                student,
                problem: problem.id.as_str(),
                case: case.id.as_str(),
                verdict: case.verdict.code(),
                attempts: case.tally.stored,
                late: case.tally.is_late(),
                scored: case.is_scored,
                hints: case
                    .hints
                    .iter()
                    .map(|hint| HintRow {
                        code: &hint.code,
                        message: hint.message.words(locale),
                    })
                    .collect(),
                cpu_ms: case.usage.map(|usage| usage.cpu_ms),
                memory_kib: case.usage.map(|usage| usage.memory_kib),
            })
        })
    };
    let scores = problems().map(|(student, problem)| ScoreRow {
        student,
        problem: problem.id.as_str(),
        passed: problem.score.passed,
        total: problem.score.total,
        points: problem.score.points.as_f64(),
        slip_days: problem.score.slip_days,
        set: problem.set.as_ref(),
        excused: problem.score.is_excused,
        groups: problem
            .groups
            .iter()
            .map(|GroupScore { name, score }| GroupRow {
                name,
                passed: score.passed,
                total: score.total,
                points: score.points.as_f64(),
                worth: score.worth.as_f64(),
            })
            .collect(),
    });
    let counterexamples = problems().filter_map(|(student, problem)| {
        let Counterexample {
            input,
            expected,
            given,
            verdict,
            ..
        } = problem.counterexample()?;
        Some(CounterexampleRow {
            student,
            problem: problem.id.as_str(),
            verdict: verdict.code(),
            input,
            expected,
            given,
        })
    });
    let notices = notices.iter().map(|notice| NoticeRow {
        level: notice.level.name(),
        path: notice.path.as_str(),
        line: notice.line,
        message: notice.message.words(locale),
    });
    write(
        to,
        &Results {
            version: VERSION,
            results: Streamed(results),
            scores: scores.collect(),
            notices: notices.collect(),
            counterexamples: counterexamples.collect(),
        },
    )
}

#[derive(Serialize)]
struct Results<'a, Rows> {
    version: u32,
    results: Rows,
    scores: Vec<ScoreRow<'a>>,
    notices: Vec<NoticeRow<'a>>,
    counterexamples: Vec<CounterexampleRow<'a>>,
}

#[derive(Serialize)]
struct CounterexampleRow<'a> {
    student: &'a str,
    problem: &'a str,
    verdict: &'static str,
    input: &'a str,
    expected: &'a str,
    given: &'a str,
}

#[derive(Serialize)]
struct ResultRow<'a> {
    student: &'a str,
    problem: &'a str,
    case: &'a str,
    verdict: &'static str,
    attempts: u32,
    late: bool,
    scored: bool,
    hints: Vec<HintRow<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_kib: Option<u64>,
}

#[derive(Serialize)]
struct HintRow<'a> {
    code: &'a str,
    message: String,
}

#[derive(Serialize)]
struct ScoreRow<'a> {
    student: &'a str,
    problem: &'a str,
    passed: usize,
    total: usize,
    points: f64,
    slip_days: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<&'a SetId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    excused: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<GroupRow<'a>>,
}

#[derive(Serialize)]
struct GroupRow<'a> {
    name: &'a str,
    passed: usize,
    total: usize,
    points: f64,
    worth: f64,
}

#[derive(Serialize)]
struct NoticeRow<'a> {
    level: &'static str,
    path: &'a str,
    line: Option<usize>,
    message: String,
}

#[derive(Serialize)]
struct History<'a> {
    version: u32,
    attempts: Vec<AttemptRow<'a>>,
}

#[derive(Serialize)]
struct AttemptRow<'a> {
    id: i64,
    problem: &'a str,
    case: Option<&'a str>,
    arrived: Timestamp,
    verdict: Option<&'static str>,
    counted: bool,
    late: bool,
    /// Written only if a later download showed that the student had deleted the file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    withdrawn: bool,
    file: String,
    size: u64,
    /// The names of the source files, for a program that has several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<&'a str>,
}

#[derive(Serialize)]
struct Changes<'a> {
    version: u32,
    changes: Vec<ChangeRow<'a>>,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    id: ChangeId,
    student: &'a str,
    problem: &'a str,
    before: Option<f64>,
    after: f64,
    at: Timestamp,
    causes: &'a Causes,
    held: bool,
    needs_review: bool,
}

#[derive(Serialize)]
struct Receipt {
    attempts: Vec<i64>,
    arrived: Timestamp,
    late: bool,
    over_limit: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
}

#[derive(Serialize)]
struct Refusal {
    error: String,
}

/// Serialises as an array, taking the items from an iterator so that they are never all in memory.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Compact JSON, except that each item of an outermost array starts a new line.
#[derive(Default)]
struct RecordPerLine {
    open_arrays: usize,
}

impl Formatter for RecordPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.open_arrays += 1;
        to.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.open_arrays -= 1;
        to.write_all(b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        to.write_all(if first { b"" } else { b"," })?;
        to.write_all(if self.open_arrays == 1 { b"\n" } else { b"" })
    }

    /// Also escapes control characters, line separators and marks of text direction. JSON allows
    /// them unescaped, but a terminal would act on them.
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        to: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7F) {
            return to.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|letter| match letter {
            '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                write!(to, "\\u{:04x}", letter as u32)
            }
            _ => write!(to, "{letter}"),
        })
    }
}

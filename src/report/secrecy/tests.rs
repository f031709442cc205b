//! Tests of what a student may see. Each one fills a record with marker strings, and then looks for
//! the markers anywhere in the resulting view.

use super::*;
use crate::check::{AnswerKey, Comparison, Finding};
use crate::grading::{CompareSpec, Judged, Tally};
use crate::model::message::{MemoryFault, Remark};
use crate::model::{
    Blob, CaseId, CrashSite, Ending, Notice, ProblemId, ShownPath, SourceLine, Student, StudentId,
    Traces, Usage,
};
use crate::report::Audience;

const MARKS: [&str; 11] = [
    "the-input",
    "the-answer",
    "the-output",
    "the-log",
    "the-remark",
    "the-cause",
    "the-error",
    "the-hint",
    "to-the-student",
    "to-the-teacher",
    "cpu_ms: 4321",
];
const OUTPUT: &[u8] = b"the-output";

fn key() -> Arc<AnswerKey> {
    let region = Default::default();
    Arc::new(AnswerKey::from_teacher(
        "the-input".into(),
        "the-answer".into(),
        Comparison::Lines,
        region,
    ))
}

/// A case with text in every part of its result.
fn open(verdict: Verdict) -> CaseRecord {
    let key = key();
    let finding = Finding {
        fingerprint: key.judge(OUTPUT).finding.fingerprint,
        slip: Some(Hint::about_the_program("code", "the-hint")),
        usage: Some(Usage {
            cpu_ms: 4321,
            memory_kib: 1,
        }),
        ..Finding::remarking(verdict, "the-remark")
    };
    let at = SourceLine {
        file: None,
        line: 1,
    };
    let judged = Judged {
        finding,
        diff: Some(CompareSpec {
            key: key.digest,
            output: Blob::of(OUTPUT),
        }),
        log: Some("the-log".into()),
        cause: Some(Box::new("the-cause".into())),
        crash_site: Some(Box::new(CrashSite {
            at,
            code: "f()".into(),
            error: "the-error".into(),
        })),
        for_student: Some("to-the-student".into()),
        for_teacher: Some("to-the-teacher".into()),
        score: None,
    };
    CaseRecord {
        id: CaseId::new("1"),
        key,
        is_secret: false,
        is_scored: true,
        is_new: false,
        is_first_verdict: false,
        tally: Tally::default(),
        judged,
    }
}

fn secret(verdict: Verdict) -> CaseRecord {
    CaseRecord {
        is_secret: true,
        ..open(verdict)
    }
}

fn problem(case: CaseRecord) -> ProblemRecord {
    let bare = ProblemRecord::of_one_case(ProblemId::new("p"), case);
    ProblemRecord {
        hints_at_secret_cases: true,
        shows_inputs: true,
        ..bare
    }
}

fn record(problem: ProblemRecord) -> StudentRecord {
    StudentRecord {
        student: Student {
            id: StudentId::new("ann"),
            name: None,
            section: None,
            folders: Vec::new(),
        },
        problems: vec![problem],
        inputs: Vec::new(),
        notices: vec![Notice::warning(ShownPath::new("a"), "own notice")],
        teacher_notices: vec![Notice::warning(ShownPath::new("b"), "teacher's notice")],
    }
}

fn view(problem: ProblemRecord, audience: Audience) -> StudentView {
    StudentView::of(
        &record(problem),
        audience,
        Details::all(&|_| key().judge(OUTPUT).diff),
    )
}

fn marks_in(view: &StudentView) -> Vec<&'static str> {
    let everything = format!("{view:?}");
    MARKS
        .into_iter()
        .filter(|mark| everything.contains(mark))
        .collect()
}

fn marks_but(hidden: &[&str]) -> Vec<&'static str> {
    MARKS
        .into_iter()
        .filter(|mark| !hidden.contains(mark))
        .collect()
}

fn hint_codes(problem: ProblemRecord) -> Vec<String> {
    view(problem, Audience::Student).problems[0]
        .hints()
        .iter()
        .map(|hint| hint.code.to_string())
        .collect()
}

fn memory_error() -> Hint {
    let at = SourceLine {
        file: None,
        line: 1,
    };
    let trouble = Trouble::MemoryError {
        fault: MemoryFault::OutOfBounds,
        at,
        code: "a[n]".into(),
    };
    Hint::about_the_program("memory-error", Insight::Trouble(trouble))
}

#[test]
fn the_teacher_sees_all_of_a_secret_case() {
    assert_eq!(
        marks_in(&view(
            problem(secret(Verdict::WrongAnswer)),
            Audience::Teacher
        )),
        MARKS
    );
}

#[test]
fn a_student_sees_nothing_of_a_secret_case_but_its_verdict() {
    let verdicts = Verdict::codes().filter_map(Verdict::from_code);
    for verdict in verdicts.filter(|verdict| *verdict != Verdict::CompileError) {
        let view = view(problem(secret(verdict)), Audience::Student);
        assert_eq!(marks_in(&view), [""; 0], "{verdict}");
        assert_eq!(view.problems[0].cases[0].verdict, verdict);
        assert_eq!(view.problems[0].cases[0].revision, 0);
    }
}

#[test]
fn a_student_sees_all_of_an_open_case_but_the_words_for_the_teacher() {
    let view = view(problem(open(Verdict::WrongAnswer)), Audience::Student);
    assert_eq!(marks_in(&view), marks_but(&["to-the-teacher"]));
}

#[test]
fn an_interactors_input_is_hidden_on_an_open_case_too() {
    let interactive = ProblemRecord {
        shows_inputs: false,
        ..problem(open(Verdict::WrongAnswer))
    };
    assert_eq!(
        marks_in(&view(interactive, Audience::Student)),
        marks_but(&["the-input", "to-the-teacher"])
    );
}

#[test]
fn a_student_sees_the_compilers_words_on_a_secret_case() {
    let judged = Judged {
        log: Some("the-log".into()),
        ..Finding::bare(Verdict::CompileError).into()
    };
    let case = CaseRecord {
        judged,
        ..secret(Verdict::CompileError)
    };
    assert_eq!(
        marks_in(&view(problem(case), Audience::Student)),
        ["the-log"]
    );
}

#[test]
fn the_cause_of_a_judges_error_is_for_the_teacher() {
    let case = || CaseRecord {
        judged: Finding::remarking(Verdict::JudgeError, "the-remark").into(),
        ..open(Verdict::JudgeError)
    };
    assert_eq!(
        marks_in(&view(problem(case()), Audience::Teacher)),
        ["the-remark"]
    );
    assert_eq!(marks_in(&view(problem(case()), Audience::Student)), [""; 0]);
}

#[test]
fn words_for_the_teacher_leave_no_trace_in_a_students_view() {
    let student_sees = |for_teacher: Option<Arc<str>>| {
        let case = |for_student: Option<&str>| CaseRecord {
            judged: Judged {
                for_student: for_student.map(Arc::from),
                for_teacher: for_teacher.clone(),
                ..Finding::bare(Verdict::WrongAnswer).into()
            },
            ..open(Verdict::WrongAnswer)
        };
        let cases = vec![case(None), case(Some("to-the-student"))];
        let view = view(
            ProblemRecord {
                cases,
                ..problem(case(None))
            },
            Audience::Student,
        );
        let words = |case: &CaseView| case.explanation.as_ref().map(|it| it.for_student.clone());
        view.problems[0].cases.iter().map(words).collect::<Vec<_>>()
    };
    assert_eq!(
        student_sees(Some("line\n".repeat(500).into())),
        student_sees(None)
    );
}

#[test]
fn a_secret_case_gets_only_the_hints_that_hold_nothing_of_it() {
    let short_array = Trouble::ShortCharArray {
        name: "word".into(),
        size: 10,
    };
    let teachers = Insight::TeachersMistake {
        hint: "Mind the zero.".into(),
        is_sure: true,
    };
    for (hint, is_shown) in [
        (Slip::Empty.into(), true),
        (memory_error(), true),
        (Slip::CutShort.into(), false),
        (Slip::OtherCase(CaseId::new("2")).into(), false),
        (Hint::about_the_program("mistake", teachers), false),
        (
            Hint::about_the_program("short-array", Insight::Trouble(short_array)),
            false,
        ),
    ] {
        let hinted = |mut case: CaseRecord| {
            case.judged.finding.slip = Some(hint.clone());
            problem(case)
        };
        assert_eq!(
            hint_codes(hinted(open(Verdict::WrongAnswer))),
            [&*hint.code]
        );
        assert_eq!(
            !hint_codes(hinted(secret(Verdict::WrongAnswer))).is_empty(),
            is_shown,
            "{hint:?}"
        );
    }
}

#[test]
fn with_verdicts_only_a_student_gets_no_hint_and_no_search() {
    let slow = |hints_at_secret_cases| {
        let ended = Remark::RunEnded {
            ending: Ending::CpuLimit,
            cpu_ms: 1,
            memory_mib: 1,
            output_mib: 1,
        };
        let judged = Finding::remarking(Verdict::TimeLimit, ended).into();
        let case = CaseRecord {
            judged,
            ..secret(Verdict::TimeLimit)
        };
        ProblemRecord {
            hints_at_secret_cases,
            search: SearchState::Pending,
            ..problem(case)
        }
    };
    assert_eq!(hint_codes(slow(true)), ["too-slow"]);
    assert_eq!(hint_codes(slow(false)), [""; 0]);
    assert_eq!(
        view(slow(true), Audience::Student).problems[0]
            .observations()
            .len(),
        1
    );
    assert_eq!(
        view(slow(false), Audience::Student).problems[0].observations(),
        []
    );
}

#[test]
fn a_hint_of_the_search_is_treated_as_if_it_came_from_a_secret_case() {
    let hints = vec![
        memory_error(),
        Hint::about_the_program("unlisted", "the-hint"),
    ];
    let search = SearchState::Done(Arc::new(Findings {
        hints,
        ..Findings::default()
    }));
    let case = CaseRecord {
        judged: Finding::bare(Verdict::WrongAnswer).into(),
        ..open(Verdict::WrongAnswer)
    };
    let view = view(
        ProblemRecord {
            search,
            ..problem(case)
        },
        Audience::Student,
    );
    assert_eq!(view.problems[0].cases[0].hints, [memory_error()]);
    assert_eq!(marks_in(&view), [""; 0]);
}

#[test]
fn notices_and_comparisons_with_classmates_are_for_the_teacher() {
    let traced = || ProblemRecord {
        traces: Some(Box::<Traces>::default()),
        ..problem(open(Verdict::WrongAnswer))
    };
    let teachers = view(traced(), Audience::Teacher);
    assert_eq!(teachers.notices.len(), 2);
    assert!(teachers.problems[0].traces.is_some() && teachers.problems[0].wrong_outputs.is_some());
    let students = view(traced(), Audience::Student);
    assert_eq!(students.notices, teachers.notices[..1]);
    assert!(students.problems[0].traces.is_none() && students.problems[0].wrong_outputs.is_none());
}

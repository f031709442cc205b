//! Fuzzes what other programs send to the judge: a checker's feedback files, and the queue's
//! messages.

use super::{assert_safe, on_mutations, workspace};
use crate::grading::{Attempts, Facts, Need, Terms, grade};
use crate::model::{
    Arrival, Attempt, AttemptId, Blob, Content, Ending, FolderId, Input, Language, Origin, Program,
    Purpose, Run, RunLimits, RunRecord, RunSpec, Slot, Sources, Target, Verdict,
};
use crate::problems::Catalog;
use crate::runner::queue::job::{self, JobResult};
use crate::runner::{Output, Ran, feedback_file};

/// The checker accepts the output, and leaves mutated feedback files. The result must be either a
/// score within range or a judge's error.
///
/// The bytes encode the files as `name=content`, separated by `|`.
#[test]
fn a_checkers_files() {
    let (_folder, config) = workspace(&[
        (
            "problems/p/problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring",
        ),
        ("problems/p/output_validator/check.py", ""),
        ("problems/p/data/secret/1.in", "1\n"),
        ("problems/p/data/secret/1.ans", "2\n"),
    ]);
    let catalog = Catalog::read(&config);
    let problem = &catalog.folders[0].unvetted;
    let target = Target::Output(problem.cases[0].id.clone());
    let mut attempts = Attempts::default();
    attempts.of_mut(&target).push(Attempt {
        id: AttemptId(1),
        folder: FolderId::new("ann"),
        team: None,
        slot: Slot {
            problem: problem.id.clone(),
            target: target.clone(),
        },
        path: "p/1.out".into(),
        content: Content::Stored {
            blob: Blob::of(b"2"),
            is_blank: false,
        },
        arrival: Arrival {
            ctime: Default::default(),
            mtime: Default::default(),
            origin: Origin::Dropped,
        },
        revision: None,
        verdict: None,
        judged_by: None,
        sources: None,
        is_free: false,
        is_withdrawn: false,
    });
    let grading = |known: &Facts| grade(problem, &Terms::default(), &attempts, known);
    let [Need::Run(check)] = &grading(&Facts::default()).1[..] else {
        panic!("the checker is not asked")
    };

    let samples: [&[u8]; 2] = [
        b"score.txt=62.5\n|teammessage.txt=close",
        b"score_multiplier.txt=0.25|judgemessage.txt=x",
    ];
    on_mutations(&samples, |bytes| {
        let files = bytes.split(|byte| *byte == b'|').filter_map(|file| {
            let (name, content) = file.split_at(file.iter().position(|byte| *byte == b'=')?);
            Some(feedback_file(
                String::from_utf8_lossy(name).into(),
                &content[1..],
            ))
        });
        let run = Run {
            feedback: files.collect(),
            ..Run::plain(Ending::Exited(42), Default::default(), Blob::of(b""))
        };
        let mut known = Facts::default();
        known.runs.insert(check.key(), RunRecord::Ran(run));
        let (record, _) = grading(&known);
        let judged = &record.cases[0].judged;
        let points = record.score.points.as_f64();
        judged
            .for_student
            .iter()
            .chain(&judged.for_teacher)
            .flat_map(|it| it.lines())
            .for_each(assert_safe);
        match judged.finding.verdict {
            Verdict::Accepted => assert!((0.0..=problem.points).contains(&points), "{points}"),
            verdict => assert_eq!((verdict, points), (Verdict::JudgeError, 0.0)),
        }
        judged.finding.verdict == Verdict::Accepted
    });
}

/// Any job that can be decoded must survive being encoded and decoded again.
#[test]
fn jobs() {
    let language = Language {
        run: vec!["sh".into()],
        ..Language::default()
    };
    let program = Program::new(
        language.into(),
        Sources::single(Blob::of(b"a")),
        Default::default(),
    );
    let spec = RunSpec::new(
        &program,
        Purpose::Making,
        RunLimits {
            cpu_ms: 1,
            memory_mib: 2,
        },
        3,
    );
    let spec = RunSpec {
        stdin: Some(Input::Exact(Blob::of(b"b"))),
        partner: Some(spec.clone().into()),
        ..spec
    };
    on_mutations(&[&job::encode(&[&spec])], |bytes| {
        let Ok(specs) = job::decode(bytes) else {
            return false;
        };
        assert_eq!(
            job::decode(&job::encode(&specs.iter().collect::<Vec<_>>())).unwrap(),
            specs
        );
        true
    });
}

/// Any result of a job that can be decoded must survive being encoded and decoded again.
#[test]
fn job_results() {
    let run = Run::plain(Ending::Exited(0), Default::default(), Blob::of(b"a\nb"));
    let outputs = ["a\nb", ""]
        .map(|text| Output {
            bytes: text.into(),
            must_be_kept: true,
        })
        .into();
    let outcome = JobResult::Ran(vec![
        Ran {
            record: RunRecord::Ran(run),
            outputs,
        },
        Ran::fault("no".into()),
    ]);
    on_mutations(
        &[
            &outcome.encode().unwrap(),
            &JobResult::LacksFiles.encode().unwrap(),
        ],
        |bytes| {
            let Ok(outcome) = JobResult::decode(bytes) else {
                return false;
            };
            let tidy = outcome.encode().unwrap();
            assert_eq!(JobResult::decode(&tidy).unwrap().encode().unwrap(), tidy);
            true
        },
    );
}

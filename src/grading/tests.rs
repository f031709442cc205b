//! Tests of the grader on short sequences of attempts, called stories. Comparisons are real, but
//! runs are faked: a "program" prints its own source text. The sources `fault`, `typo`, `crash` and
//! `loop` give a judge error, a compile error, a crash and a timeout instead.

mod favours;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::*;
use crate::check::{AnswerKey, Comparison};
use crate::model::{
    Arrival, AttemptId, Blob, CaseId, Digest, Ending, FolderId, Language, ProblemId, Run,
    RunLimits, RunRecord, Slot, Target, Usage,
};

const DEADLINE: i64 = 100;

/// A problem, one student's attempts at it, and a stand-in for the judge that meets the grader's
/// needs.
struct World {
    problem: Problem,
    terms: Terms,
    attempts: Attempts,
    known: Facts,
    files: HashMap<Digest, String>,
    now: i64,
    runs: usize,
}

fn key(case: usize, answer: &str) -> Arc<AnswerKey> {
    Arc::new(AnswerKey::from_teacher(
        case.to_string().into(),
        answer.into(),
        Comparison::Lines,
        Default::default(),
    ))
}

fn programs() -> Task {
    let language = Language {
        extensions: vec!["x".into()],
        ..Language::default()
    };
    let limits = RunLimits {
        cpu_ms: 1000,
        memory_mib: 64,
    };
    let rules = ProgramRules {
        languages: vec![language.into()],
        allowed: None,
        limits,
        has_time_limit: true,
        output_bytes: 1 << 20,
        source_bytes: 1 << 20,
        confinement: Default::default(),
        included: Default::default(),
    };
    Task::Programs(rules, Checker::Comparison)
}

impl World {
    fn new(task: Task, answers: &[&str], policy: Policy) -> Self {
        let case = |(at, answer): (usize, &&str)| Case {
            id: CaseId::new(at.to_string()),
            key: key(at, answer),
            is_secret: false,
            setup: Arc::default(),
            revisions: Vec::new(),
        };
        let cases = answers.iter().enumerate().map(case).collect();
        let problem = Problem {
            id: ProblemId::new("p"),
            task,
            cases,
            points: 100.0,
            scoring: Scoring::Each,
            max_file_bytes: 1 << 20,
            region: Default::default(),
            mistakes: Default::default(),
            explaining: Default::default(),
        };
        let terms = Terms {
            policy,
            ..Terms::default()
        };
        Self {
            problem,
            terms,
            attempts: Attempts::default(),
            known: Facts::default(),
            files: HashMap::new(),
            now: DEADLINE,
            runs: 0,
        }
    }

    /// Plays a story, and grades after each word of it. `0=3` hands in the output `3` for case 0,
    /// `|` moves the clock on by a second (it starts at the deadline), and any other word hands in
    /// a program.
    fn tell(&mut self, story: &str) -> ProblemRecord {
        for event in story.split_whitespace() {
            match event.split_once('=') {
                _ if event == "|" => self.now += 1,
                Some((case, output)) => self.hand_in(Target::Output(CaseId::new(case)), output),
                None => self.hand_in(Target::Program, event),
            }
            self.settle();
        }
        self.settle()
    }

    fn hand_in(&mut self, target: Target, text: &str) {
        let time = Timestamp::from_second(self.now).unwrap();
        let attempt = Attempt {
            id: AttemptId(self.attempts.slots().map(Vec::len).sum::<usize>() as i64 + 1),
            folder: FolderId::new("ann"),
            team: None,
            slot: Slot {
                problem: self.problem.id.clone(),
                target: target.clone(),
            },
            path: "a.x".into(),
            content: Content::Stored {
                blob: self.keep(text),
                is_blank: text.is_empty(),
            },
            arrival: Arrival {
                ctime: time,
                mtime: time,
                origin: Origin::Dropped,
            },
            revision: None,
            verdict: None,
            judged_by: None,
            sources: None,
            is_free: false,
            is_withdrawn: false,
        };
        self.attempts.of_mut(&target).push(attempt);
    }

    fn keep(&mut self, text: &str) -> Blob {
        let blob = Blob::of(text.as_bytes());
        self.files.insert(blob.digest, text.to_owned());
        blob
    }

    fn ask(&self) -> (ProblemRecord, Vec<Need>) {
        grade(&self.problem, &self.terms, &self.attempts, &self.known)
    }

    /// Meets the grader's needs until nothing more can be learned, and stores the first verdicts.
    fn settle(&mut self) -> ProblemRecord {
        while self
            .ask()
            .1
            .into_iter()
            .filter(|need| self.meet(need))
            .count()
            > 0
        {}
        let record = self.ask().0;
        for first in &record.first_verdicts {
            let attempt = self
                .attempts
                .slots_mut()
                .flatten()
                .find(|it| it.id == first.attempt)
                .unwrap();
            attempt.verdict = Some(first.verdict);
            attempt.judged_by = Some(first.judged_by);
        }
        record
    }

    /// Meets one need, and returns true if that added a fact.
    fn meet(&mut self, need: &Need) -> bool {
        match need {
            Need::Recall(_) | Need::Retry(_) | Need::Explain(_) => false,
            Need::Compare(spec) => {
                let case = self
                    .problem
                    .cases
                    .iter()
                    .find(|case| case.key.digest == spec.key)
                    .unwrap();
                let finding = case
                    .key
                    .judge(self.files[&spec.output.digest].as_bytes())
                    .finding;
                self.known.comparisons.insert(*spec, finding).is_none()
            }
            Need::Run(spec) => {
                let source = self.files[&spec.program.sources.units[0].blob.digest].clone();
                let stdout = self.keep(&source);
                let run = |ending| Run::plain(ending, Usage::default(), stdout);
                let record = match source.as_str() {
                    "fault" => RunRecord::Fault("no sandbox".into()),
                    "typo" => RunRecord::NotBuilt(run(Ending::Exited(1))),
                    "crash" => RunRecord::Ran(run(Ending::Signalled(11))),
                    "loop" => RunRecord::Ran(run(Ending::CpuLimit)),
                    _ => RunRecord::Ran(run(Ending::Exited(0))),
                };
                self.runs += 1;
                self.known.dropped.remove(&stdout.digest)
                    | self.known.runs.insert(spec.key(), record).is_none()
            }
        }
    }
}

fn summary(record: &ProblemRecord) -> String {
    let verdicts: Vec<_> = record
        .cases
        .iter()
        .map(|case| case.verdict().code())
        .collect();
    format!("{} {}", verdicts.join(" "), record.score.points)
}

fn policy(late_work: LateWork, max_attempts: Option<u32>) -> Policy {
    Policy {
        deadline: Timestamp::from_second(DEADLINE).ok().map(Into::into),
        deadline_of: DeadlineOf::Class,
        late_work,
        max_attempts,
        clock: Clock::Changed,
        free_compile_errors: false,
        ..Policy::default()
    }
}

#[test]
fn output_files_earn_case_by_case() {
    use LateWork::{EarnsNothing, Penalty};
    for (late_work, max_attempts, story, expected) in [
        (EarnsNothing, None, "", "MISSING MISSING MISSING 0"),
        (EarnsNothing, None, "0=3 1=9", "AC WA MISSING 33.33"),
        (EarnsNothing, None, "0=9 0=3 1=4 2=5", "AC AC AC 100"),
        (EarnsNothing, None, "0=3 0=9", "WA MISSING MISSING 0"),
        (EarnsNothing, None, "0=9 | 0=3 1=4", "WA AC MISSING 0"),
        (
            Penalty(0.25),
            None,
            "0=9 2=5 | 0=3 2=9",
            "AC MISSING AC 58.33",
        ),
        (
            EarnsNothing,
            Some(1),
            "0=9 0=3 1= 1=4",
            "WA AC MISSING 33.33",
        ),
    ] {
        let mut world = World::new(
            Task::Outputs(Checker::Comparison),
            &["3", "4", "5"],
            policy(late_work, max_attempts),
        );
        assert_eq!(summary(&world.tell(story)), expected, "{story}");
    }
}

#[test]
fn a_program_answers_every_case_at_once() {
    use LateWork::{EarnsNothing, Penalty};
    for (late_work, max_attempts, story, expected) in [
        (EarnsNothing, None, "3", "AC AC WA 66.67"),
        (EarnsNothing, None, "3 typo", "CE CE CE 0"),
        (EarnsNothing, None, "crash", "RTE RTE RTE 0"),
        (EarnsNothing, None, "loop", "TLE TLE TLE 0"),
        (EarnsNothing, Some(1), "typo 3", "CE CE CE 0"),
        (EarnsNothing, Some(1), "fault", "JE JE JE 0"),
        (EarnsNothing, Some(1), "fault 3", "AC AC WA 66.67"),
        (Penalty(0.25), None, "4 | 3", "AC AC WA 50"),
        (Penalty(0.5), None, "4 | 3", "WA WA AC 33.33"),
    ] {
        let mut world = World::new(
            programs(),
            &["3", "3", "4"],
            policy(late_work, max_attempts),
        );
        assert_eq!(summary(&world.tell(story)), expected, "{story}");
    }
}

#[test]
fn it_asks_only_for_what_it_lacks() {
    let mut world = World::new(
        Task::Outputs(Checker::Comparison),
        &["3", "4"],
        Policy::default(),
    );
    world.hand_in(Target::Output(CaseId::new("0")), "3");
    world.hand_in(Target::Output(CaseId::new("1")), "4 ");
    let (record, needs) = world.ask();
    assert_eq!(summary(&record), "AC PENDING 50");
    assert_eq!(
        needs,
        [Need::Compare(CompareSpec {
            key: key(1, "4").digest,
            output: Blob::of(b"4 ")
        })]
    );
    assert_eq!(summary(&world.settle()), "AC AC 100");
    assert_eq!(world.ask().1, []);
}

#[test]
fn a_corrected_answer_needs_a_new_run_only_if_the_output_was_not_kept() {
    let mut world = World::new(programs(), &["9"], Policy::default());
    world.tell("3");
    world.problem.cases[0].key = key(0, "3\n");
    assert_eq!(summary(&world.settle()), "AC 100");
    assert_eq!(world.runs, 1);
    world.problem.cases[0].key = key(0, "8");
    world.known.dropped.insert(Digest::of(b"3"));
    assert_eq!(summary(&world.settle()), "WA 0");
    assert_eq!(world.runs, 2);
}

#[test]
fn a_corrected_answer_names_the_attempt_that_was_right() {
    for (task, story, right) in [
        (Task::Outputs(Checker::Comparison), "0=3 0=7", Some(1)),
        (Task::Outputs(Checker::Comparison), "0=7 0=3 0=9", Some(2)),
        (Task::Outputs(Checker::Comparison), "0=3 0=7 0=3", None),
        (Task::Outputs(Checker::Comparison), "0=7 0=8", None),
        (programs(), "3 7", Some(1)),
    ] {
        let mut world = World::new(task, &["9"], Policy::default());
        assert_eq!(world.tell(story).concerns, []);
        world.problem.cases[0].key = key(0, "3");
        let named = world
            .settle()
            .concerns
            .into_iter()
            .find_map(|concern| match concern {
                Concern::Misled { right, .. } => Some(right.0),
                _ => None,
            });
        assert_eq!(named, right, "{story}");
    }
}

#[test]
fn a_late_file_gets_a_verdict_for_its_history_and_a_late_program_is_not_run() {
    let mut world = World::new(
        Task::Outputs(Checker::Comparison),
        &["3"],
        policy(LateWork::EarnsNothing, None),
    );
    world.tell("0=9 | 0=3");
    let verdicts: Vec<_> = world
        .attempts
        .slots()
        .flatten()
        .map(|attempt| attempt.verdict)
        .collect();
    assert_eq!(
        verdicts,
        [Some(Verdict::WrongAnswer), Some(Verdict::Accepted)]
    );
    let mut world = World::new(programs(), &["3"], policy(LateWork::EarnsNothing, None));
    world.tell("9 | 3");
    assert_eq!(world.runs, 1);
}

#[test]
fn a_free_compile_error_is_found_even_if_the_next_attempt_came_first() {
    for (story, expected) in [("typo typo 3", "AC 100"), ("typo 9 3", "WA 0")] {
        let mut world = World::new(
            programs(),
            &["3"],
            Policy {
                max_attempts: Some(1),
                free_compile_errors: true,
                ..Policy::default()
            },
        );
        story
            .split(' ')
            .for_each(|source| world.hand_in(Target::Program, source));
        assert_eq!(summary(&world.settle()), expected, "{story}");
    }
}

//! Tests that more time, or more attempts, never lower a score. The terms are parsed from the text
//! of a `problem.toml`.

use std::fmt::Write;

use fastrand::Rng;

use super::*;
use crate::config::{Circumstances, Party, ProblemSettings};
use crate::model::ShownPath;

const SECTION_DEADLINES: [i64; 2] = [DEADLINE - 1, DEADLINE + 2];
const ANSWERS: [&str; 3] = ["3", "3", "4"];

/// A problem's settings, and one team. A team of one is a student who works alone.
#[derive(Clone, Debug, Default)]
struct Class {
    late_penalty: Option<f64>,
    max_attempts: Option<u32>,
    free_compile_errors: bool,
    team: Vec<Member>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Member {
    /// A position in `SECTION_DEADLINES`.
    section: Option<usize>,
    deadline: Option<i64>,
    max_attempts: Option<u32>,
    waive_late: bool,
}

fn time(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn sometimes<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

impl Class {
    fn random(rng: &mut Rng) -> Self {
        let member = |rng: &mut Rng| Member {
            section: sometimes(rng, |rng| rng.usize(..SECTION_DEADLINES.len())),
            deadline: sometimes(rng, |rng| DEADLINE + rng.i64(-2..6)),
            max_attempts: sometimes(rng, |rng| rng.u32(1..6)),
            waive_late: rng.u8(..10) == 0,
        };
        Self {
            late_penalty: sometimes(rng, |_| 0.25),
            max_attempts: sometimes(rng, |rng| rng.u32(1..4)),
            free_compile_errors: rng.bool(),
            team: (0..rng.usize(1..4)).map(|_| member(rng)).collect(),
        }
    }

    fn settings(&self) -> ProblemSettings {
        let mut text = String::new();
        let mut line = |line: Option<String>| _ = writeln!(text, "{}", line.unwrap_or_default());
        line(Some(format!("deadline = {}", time(DEADLINE))));
        line(Some(format!(
            "free_compile_errors = {}",
            self.free_compile_errors
        )));
        line(
            self.late_penalty
                .map(|lost| format!("late_penalty = {lost}")),
        );
        line(
            self.max_attempts
                .map(|most| format!("max_attempts = {most}")),
        );
        for (name, deadline) in SECTION_DEADLINES.into_iter().enumerate() {
            line(Some(format!(
                "[sections.{name}]\ndeadline = {}",
                time(deadline)
            )));
        }
        for (name, member) in self.team.iter().enumerate() {
            line(Some(format!(
                "[students.{name}]\nwaive_late = {}",
                member.waive_late
            )));
            line(
                member
                    .deadline
                    .map(|second| format!("deadline = {}", time(second))),
            );
            line(
                member
                    .max_attempts
                    .map(|most| format!("max_attempts = {most}")),
            );
        }
        let path = ShownPath::new("problem.toml");
        ProblemSettings::parse(
            &ProblemId::new("p"),
            path,
            text.as_bytes(),
            Default::default(),
        )
        .unwrap()
    }

    fn terms_of(&self, member: usize) -> Terms {
        let settings = self.settings();
        let party = |at: usize| Party {
            grants: Vec::new(),
            table: settings
                .adjustments
                .iter()
                .find(|table| table.student == at.to_string()),
            section: self.team[at]
                .section
                .and_then(|name| settings.written.section(&name.to_string())),
        };
        let team: Vec<_> = (0..self.team.len())
            .filter(|_| self.team.len() > 1)
            .map(party)
            .collect();
        settings.terms(&Circumstances {
            own: party(member),
            team,
            ..Circumstances::default()
        })
    }

    /// Every variant of this class in which one favour of one member has been taken back.
    fn with_one_favour_less(&self) -> Vec<Self> {
        let mut classes = Vec::new();
        for (at, member) in self.team.iter().enumerate() {
            let mut add = |changed: Member| {
                let mut class = self.clone();
                class.team[at] = changed;
                classes.push(class);
            };
            let usual = member
                .section
                .map_or(DEADLINE, |section| SECTION_DEADLINES[section]);
            if member.deadline.is_some_and(|own| own > usual) {
                add(Member {
                    deadline: None,
                    ..*member
                });
            }
            if member
                .max_attempts
                .zip(self.max_attempts)
                .is_some_and(|(own, usual)| own > usual)
            {
                add(Member {
                    max_attempts: None,
                    ..*member
                });
            }
        }
        classes
    }
}

fn world(task: Task, terms: Terms) -> World {
    World {
        terms,
        ..World::new(task, &ANSWERS, Policy::default())
    }
}

/// One student has two more seconds and one more attempt than the class, which has two.
fn favoured(late_penalty: Option<f64>) -> World {
    let member = Member {
        deadline: Some(DEADLINE + 2),
        max_attempts: Some(3),
        ..Member::default()
    };
    let class = Class {
        late_penalty,
        max_attempts: Some(2),
        team: vec![member],
        ..Class::default()
    };
    world(programs(), class.terms_of(0))
}

#[test]
fn the_better_result_counts() {
    for (late_penalty, story, expected, counted) in [
        (None, "4 | 3", "AC AC WA 66.67", 2),
        (None, "3 | 4", "AC AC WA 66.67", 1),
        (None, "9 3 4", "AC AC WA 66.67", 2),
        // The extension helps here, and the extra attempt would not.
        (None, "9 | 3 4", "AC AC WA 66.67", 2),
        // On a tie the student sees their newest work.
        (None, "9 | 8", "WA WA WA 0", 2),
        // Without either favour the first attempt would be late, and would still earn more than the
        // last does.
        (Some(0.25), "| 3 9", "AC AC WA 50", 1),
    ] {
        let record = favoured(late_penalty).tell(story);
        assert_eq!(summary(&record), expected, "{story}");
        assert_eq!(record.counted, [AttemptId(counted)], "{story}");
    }
}

#[test]
fn an_attempt_that_does_not_count_still_gets_its_verdict_and_is_neither_late_nor_over_the_limit() {
    let mut world = favoured(None);
    let tally = world.tell("9 3 | 4").cases[0].tally;
    assert_eq!(tally.late_since, 0);
    assert_eq!(tally.over_limit, 0);
    assert_eq!(tally.left, Some(0));
    assert_eq!(
        world.attempts.programs[2].verdict,
        Some(Verdict::WrongAnswer)
    );
    assert_eq!(favoured(None).tell("3 | 4").cases[0].tally.left, Some(1));
}

#[test]
fn the_result_is_pending_until_every_attempt_that_may_count_has_run() {
    let mut world = favoured(None);
    world.hand_in(Target::Program, "3");
    world.now += 1;
    world.hand_in(Target::Program, "4");
    loop {
        let (record, needs) = world.ask();
        if !record.is_pending() {
            assert_eq!(summary(&record), "AC AC WA 66.67");
            return;
        }
        assert!(
            needs.iter().any(|need| world.meet(need)),
            "a pending record asks for something"
        );
    }
}

#[test]
fn only_the_program_that_counts_is_asked_why_it_fails() {
    let mut world = favoured(None);
    world.problem.explaining.finds_counterexamples = true;
    world.tell("3 | 4");
    let needs = world.ask().1;
    let [Need::Explain(spec)] = &needs[..] else {
        panic!("{needs:?}")
    };
    assert_eq!(spec.failures, [(CaseId::new("2"), Verdict::WrongAnswer)]);
}

#[test]
fn the_teacher_hears_of_a_fault_in_the_result_that_lost() {
    let record = favoured(None).tell("3 | fault");
    assert_eq!(summary(&record), "AC AC WA 66.67");
    assert!(matches!(record.concerns[..], [Concern::JudgeFault(_)]));
}

#[test]
fn only_a_deadline_that_gives_more_time_is_an_extension() {
    for (section, deadline, expected) in [
        (None, DEADLINE + 1, DeadlineOf::Extension),
        (None, DEADLINE, DeadlineOf::Student),
        (None, DEADLINE - 1, DeadlineOf::Student),
        (Some(0), DEADLINE, DeadlineOf::Extension),
        (Some(1), DEADLINE + 1, DeadlineOf::Student),
    ] {
        let member = Member {
            section,
            deadline: Some(deadline),
            ..Member::default()
        };
        let terms = Class {
            team: vec![member],
            ..Class::default()
        }
        .terms_of(0);
        assert_eq!(
            terms.policy.deadline,
            Some(time(deadline).into()),
            "{member:?}"
        );
        assert_eq!(terms.policy.deadline_of, expected, "{member:?}");
        assert_eq!(
            terms.unfavoured.is_empty(),
            expected != DeadlineOf::Extension,
            "{member:?}"
        );
    }
}

fn random_story(rng: &mut Rng, takes_programs: bool) -> String {
    let event = |rng: &mut Rng| match rng.u8(..3) {
        0 => "|".to_owned(),
        _ if takes_programs => ["3", "4", "9", "typo"][rng.usize(..4)].to_owned(),
        _ => format!(
            "{}={}",
            rng.usize(..ANSWERS.len()),
            ["3", "4", ""][rng.usize(..3)]
        ),
    };
    (0..rng.usize(..14))
        .map(|_| event(rng))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The points that a reader would work out from the verdicts and the notes on lateness.
fn points_shown(record: &ProblemRecord) -> Points {
    let late_credit =
        (record.terms.policy).credit_at(&crate::model::Arrival::of_upload(time(DEADLINE + 99)));
    let right = record
        .cases
        .iter()
        .filter(|case| case.verdict() == Verdict::Accepted);
    let credits = right.map(|case| {
        if case.tally.is_late() {
            late_credit
        } else {
            1.0
        }
    });
    Points::rounded(100.0 * credits.sum::<f64>() / ANSWERS.len() as f64)
}

#[test]
fn no_favour_to_any_member_lowers_a_teams_score() {
    let mut rescued = 0;
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let class = Class::random(&mut rng);
        let takes_programs = rng.bool();
        let story = random_story(&mut rng, takes_programs);
        let graded = |terms: Terms| {
            let task = if takes_programs {
                programs()
            } else {
                Task::Outputs(Checker::Comparison)
            };
            World {
                now: DEADLINE - 1,
                ..world(task, terms)
            }
            .tell(&story)
        };
        let context = format!("seed {seed}: {story} in {class:?}");
        let record = graded(class.terms_of(0));

        // The score is the best of the student's own policy and of each class with a favour less,
        // and no higher.
        let own_policy_alone = graded(Terms {
            unfavoured: Vec::new(),
            ..class.terms_of(0)
        });
        let less_favoured = class.with_one_favour_less();
        let scores = less_favoured
            .iter()
            .map(|class| graded(class.terms_of(0)).earned);
        assert_eq!(
            record.earned,
            scores.fold(own_policy_alone.earned, Points::max),
            "{context}"
        );

        let is_rescued = record.earned > own_policy_alone.earned;
        assert_eq!(
            record.scored_without_favour.is_some(),
            is_rescued,
            "{context}"
        );
        assert_eq!(record.score.points, points_shown(&record), "{context}");
        for (case, alone) in record.cases.iter().zip(&own_policy_alone.cases) {
            assert_eq!(case.tally.left, alone.tally.left, "{context}");
            assert_eq!(case.tally.over_limit, alone.tally.over_limit, "{context}");
        }
        for member in 1..class.team.len() {
            assert_eq!(
                class.terms_of(member).policy,
                record.terms.policy,
                "{context}"
            );
            assert_eq!(
                class.terms_of(member).unfavoured,
                record.terms.unfavoured,
                "{context}"
            );
        }
        rescued += usize::from(is_rescued);
    }
    assert!(rescued >= 10, "only {rescued} stories needed the rule");
}

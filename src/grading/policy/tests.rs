//! Tests of lateness, of the limit on attempts, and of which attempt counts.

use super::*;

const DEADLINE: i64 = 100;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn policy(late_work: LateWork, max_attempts: Option<u32>) -> Policy {
    Policy {
        deadline: Some(at(DEADLINE).into()),
        deadline_of: DeadlineOf::Class,
        late_work,
        max_attempts,
        ..Policy::default()
    }
}

/// Plays a story such as "W A | W". `A`, `W` and `E` hand in an accepted, a wrong and an empty
/// file. `|` is the deadline passing, and `*` is a new input. Returns the number of the attempt
/// that counts, and the share of the case that it earns.
fn outcome(policy: Policy, story: &str) -> Option<(usize, f64)> {
    let mut second = DEADLINE;
    let mut revision = 0;
    let mut attempts = Vec::new();
    let mut right = Vec::new();
    for event in story.split(' ') {
        match event {
            "|" => second += 1,
            "*" => revision += 1,
            _ => {
                let arrival = Arrival {
                    ctime: at(second),
                    mtime: at(0),
                    origin: Origin::Dropped,
                };
                let cost = if event == "E" {
                    Cost::Free
                } else {
                    Cost::OneAttempt
                };
                attempts.push(AttemptSummary {
                    arrival,
                    cost,
                    revision: Some(RevisionId(revision)),
                });
                right.push(usize::from(event == "A"));
            }
        }
    }
    let standings = policy.standings(attempts.iter().copied());
    let credit = |at: usize| policy.credit(standings[at], &attempts[at].arrival);
    let counted = policy.counted(&standings, credit, |at| right[at] as f64)?;
    Some((counted + 1, right[counted] as f64 * credit(counted)))
}

#[test]
fn the_attempt_that_counts() {
    use LateWork::{EarnsNothing, Penalty, Waived};
    for (late_work, max_attempts, story, expected) in [
        (EarnsNothing, None, "|", None),
        (EarnsNothing, None, "W A", Some((2, 1.0))),
        (EarnsNothing, None, "A W", Some((2, 0.0))),
        (EarnsNothing, None, "W | A", Some((1, 0.0))),
        (EarnsNothing, None, "| W A", Some((2, 0.0))),
        (Penalty(0.25), None, "A | W", Some((1, 1.0))),
        (Penalty(0.25), None, "W | W", Some((1, 0.0))),
        (Penalty(0.25), None, "W | A", Some((2, 0.75))),
        (Penalty(0.25), None, "W | A W", Some((2, 0.75))),
        (Penalty(0.25), None, "| W W", Some((2, 0.0))),
        (Penalty(0.0), None, "A | A", Some((1, 1.0))),
        (Waived, None, "W | A", Some((2, 1.0))),
        (Waived, None, "A | W", Some((1, 1.0))),
        (Waived, None, "W | W", Some((2, 0.0))),
        (EarnsNothing, Some(2), "W W A", Some((2, 0.0))),
        (EarnsNothing, Some(2), "E W E A", Some((4, 1.0))),
        (EarnsNothing, Some(2), "W A E", Some((2, 1.0))),
        (EarnsNothing, Some(2), "W W W * W A W", Some((5, 1.0))),
        (Penalty(0.5), Some(2), "W | W A", Some((1, 0.0))),
    ] {
        let got = outcome(policy(late_work, max_attempts), story);
        assert_eq!(
            got, expected,
            "{story} with {late_work:?} and {max_attempts:?}"
        );
    }
}

#[test]
fn lateness_follows_the_clock_and_the_origin() {
    for (deadline, clock, origin, late) in [
        (Some(DEADLINE), Clock::Changed, Origin::Dropped, true),
        (Some(DEADLINE), Clock::Modified, Origin::Dropped, false),
        (Some(DEADLINE), Clock::Changed, Origin::Imported, false),
        (Some(DEADLINE), Clock::Modified, Origin::ImportedLate, true),
        (None, Clock::Changed, Origin::ImportedLate, false),
    ] {
        let policy = Policy {
            deadline: deadline.map(|second| at(second).into()),
            clock,
            ..Policy::default()
        };
        let arrival = Arrival {
            ctime: at(DEADLINE + 1),
            mtime: at(0),
            origin,
        };
        assert_eq!(policy.is_late(&arrival), late, "{clock:?} {origin:?}");
    }
}

#[test]
fn an_input_that_students_never_saw_is_left_out() {
    let (before, after) = (DEADLINE - 1, DEADLINE + 1);
    type History<'a> = &'a [(&'a str, i64, bool)];
    let histories: [(History, bool); 6] = [
        (&[("a", before, true)], false),
        (&[("a", after, true)], true),
        (&[("a", after, false)], false),
        (&[("a", before, false), ("b", after, true)], true),
        (
            &[("a", before, false), ("b", after, true), ("a", after, true)],
            false,
        ),
        (
            &[
                ("a", before, false),
                ("b", before, true),
                ("a", after, true),
            ],
            true,
        ),
    ];
    for (history, too_late) in histories {
        let revisions = history
            .iter()
            .map(|&(input, since, followed_attempts)| Revision {
                id: RevisionId(0),
                input: Digest::of(input.as_bytes()),
                since: at(since),
                followed_attempts,
            });
        let got =
            policy(LateWork::EarnsNothing, None).came_too_late(&revisions.collect::<Vec<_>>());
        assert_eq!(got, too_late, "{history:?}");
    }
}

#[test]
fn with_counts_best_a_later_attempt_never_lowers_the_score() {
    let best = |max_attempts| Policy {
        counts: Counts::Best,
        ..policy(LateWork::EarnsNothing, max_attempts)
    };
    assert_eq!(outcome(best(None), "W A W"), Some((2, 1.0)));
    assert_eq!(outcome(best(None), "A A"), Some((2, 1.0)));
    assert_eq!(outcome(best(None), "W W | A"), Some((2, 0.0)));
    assert_eq!(outcome(best(Some(2)), "W W A"), Some((2, 0.0)));
}

#[test]
fn a_daily_penalty_with_grace_slip_days_and_a_cutoff() {
    const MINUTE: i64 = 60;
    const DAY: i64 = 24 * 60 * MINUTE;
    let policy = Policy {
        grace: Period::seconds(300),
        cutoff: Some(Period::days(3)),
        ..policy(LateWork::PerDay(0.25), None)
    };
    for (seconds_late, slip_days, credit) in [
        (5 * MINUTE, 0, 1.0),
        (5 * MINUTE + 1, 0, 0.75),
        (DAY, 0, 0.75),
        (DAY + 1, 0, 0.5),
        (DAY + 5 * MINUTE, 1, 1.0),
        (DAY + 6 * MINUTE, 1, 0.75),
        (3 * DAY, 0, 0.25),
        (3 * DAY + 1, 0, 0.0),
        (3 * DAY + 1, 9, 0.0),
    ] {
        let arrival = Arrival::of_upload(at(DEADLINE + seconds_late));
        let given = policy.with_slip_days(slip_days).credit_at(&arrival);
        assert_eq!(
            given, credit,
            "{seconds_late} s late, {slip_days} slip days"
        );
    }
}

#[test]
fn days_end_on_the_clock_of_the_courses_zone() {
    let time = |written: &str| written.parse::<Timestamp>().unwrap();
    let mut policy = Policy {
        deadline: Some(time("2026-10-31T20:00:00-04:00").into()),
        ..Policy::default()
    };
    let arrival = Arrival::of_upload(time("2026-11-01T19:30:00-05:00"));
    assert_eq!(policy.days_after(&arrival), 2);
    policy.zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").ok();
    assert_eq!(policy.days_after(&arrival), 1);
}

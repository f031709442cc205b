//! Tests of how each scoring rule adds up its cases.

use super::*;

fn group(rule: Rule, cases: &str) -> Member {
    Member::Group(Group::of_cases(
        None,
        rule,
        cases.split(' ').map(CaseId::new),
    ))
}

fn whole(rule: Rule, members: Vec<Member>) -> Scoring {
    Scoring::Groups(Group {
        name: None,
        rule,
        members,
        requires: Vec::new(),
    })
}

fn legacy(accept_score: f64, combine: Combine, accepts: Accepts, stops_at_reject: bool) -> Rule {
    Rule::Legacy(DefaultGrader {
        stops_at_reject,
        accepts,
        combine,
        accept_score,
        reject_score: 0.0,
        top: None,
    })
}

/// The percentage earned. `results` has one character for each of the cases a to d: `+` is right,
/// `-` wrong, `h` half a score, `l` right but late, and `.` not scored.
fn percent(scoring: &Scoring, results: &str) -> f64 {
    let cases = ["a", "b", "c", "d"].map(CaseId::new);
    let outcomes = cases
        .iter()
        .zip(results.chars())
        .filter(|(_, result)| *result != '.')
        .map(|(case, result)| {
            (
                case,
                CaseResult {
                    is_right: result != '-',
                    score: (result == 'h').then_some(0.5),
                    credit: if result == 'l' { 0.8 } else { 1.0 },
                },
            )
        });
    (scoring.add_up(outcomes).0.share() * 100.0).round()
}

#[test]
fn each_rule_adds_up_its_own_way() {
    let sum = Rule::Sum { spare: 0.0 };
    let mixed = whole(
        sum,
        vec![
            group(Rule::Share(30.0), "a b"),
            group(Rule::Worst(70.0), "c d"),
        ],
    );
    let requiring = Group {
        requires: vec![CaseId::new("a")],
        ..Group::of_cases(None, Rule::Worst(90.0), [CaseId::new("b")])
    };
    let dependent = whole(
        sum,
        vec![group(Rule::Worst(10.0), "a"), Member::Group(requiring)],
    );
    let subtask = |score, cases| group(legacy(score, Combine::Least, Accepts::IfAll, true), cases);
    let subtasks = whole(
        legacy(1.0, Combine::Sum, Accepts::IfAny, false),
        vec![subtask(10.0, "a b"), subtask(90.0, "c d")],
    );
    let until_wrong = whole(
        sum,
        vec![group(
            legacy(1.0, Combine::Sum, Accepts::Always, true),
            "a b c d",
        )],
    );
    let strict = whole(
        sum,
        vec![group(
            legacy(1.0, Combine::Sum, Accepts::IfAll, false),
            "a b c d",
        )],
    );
    for (scoring, results, expected) in [
        (&Scoring::Each, "++-l", 70.0),
        (&Scoring::Each, "+-..", 50.0),
        (&Scoring::Each, "....", 0.0),
        (&mixed, "+-+-", 15.0),
        (&mixed, "--++", 70.0),
        (&mixed, "++l+", 86.0),
        (&mixed, "hhh+", 50.0),
        (&mixed, "+-..", 50.0),
        (&dependent, "-+", 0.0),
        (&dependent, "+-", 10.0),
        (&dependent, "++--", 100.0),
        (&subtasks, "+-++", 90.0),
        (&subtasks, "++-+", 10.0),
        (&until_wrong, "+-++", 25.0),
        (&strict, "+-++", 0.0),
    ] {
        assert_eq!(
            percent(scoring, results),
            expected,
            "{results} under {scoring:?}"
        );
    }
}

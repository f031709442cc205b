//! Tests of generated cases, of `audit`, and of the reasons that are given for a wrong output file.
//! `counterexamples` tests the reasons for a failing program.

use std::collections::HashSet;

use dropjudge::puzzle::{PUZZLES, Shape};
use proptest::prelude::*;

use crate::support::{
    Course, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, seeded,
};

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn ten_generated_cases_are_valid_and_tell_every_mistake_apart(seed: u64) {
        for puzzle in PUZZLES {
            let readings: Vec<_> = puzzle.generate(seed).take(10).map(|case| puzzle.read(case.text.as_bytes()).unwrap()).collect();
            prop_assert!(readings.iter().all(|reading| reading.over_limit.is_none() && reading.untidy.is_empty()));
            let mut answers = HashSet::from([readings.iter().map(|it| it.input.answer()).collect::<String>()]);
            for (id, mistake) in puzzle.mistakes() {
                prop_assert!(answers.insert(readings.iter().map(|it| it.input.mistaken_answer(id)).collect()), "{}", mistake.code);
            }
        }
    }

    #[test]
    fn a_drawn_path_spells_its_word_by_legal_moves(seed: u64) {
        let boggle = dropjudge::puzzle::named("boggle").unwrap();
        let input = boggle.read(boggle.generate(seed).next().unwrap().text.as_bytes()).unwrap().input;
        for (line, word) in (1..).zip(input.answer().lines()).filter_map(|(line, text)| Some((line, text.strip_suffix(" YES")?))) {
            let evidence = input.evidence(line, &format!("{word} NO"), None).unwrap();
            let Shape::Path(path) = evidence.shape else { panic!("no path for {word}") };
            prop_assert_eq!(path.iter().map(|cell| char::from(evidence.letters[*cell])).collect::<String>(), word);
            prop_assert!(path.windows(2).all(|step| (step[0] / 5).abs_diff(step[1] / 5).max((step[0] % 5).abs_diff(step[1] % 5)) == 1));
        }
    }
}

#[test]
fn every_mistake_is_named_on_generated_cases_and_no_other_is() {
    let course = Course::new();
    let mut wanted = Vec::new();
    for puzzle in PUZZLES {
        let name = puzzle.name();
        course.run(&format!("gen {name} --count 1 --seed 5"));
        let input = puzzle
            .read(course.read(format!("problems/{name}/gen01.in")).as_bytes())
            .unwrap()
            .input;
        for (id, mistake) in puzzle.mistakes() {
            course.put(
                format!("submissions/{name}-{}/{name}/gen01.out", id.0),
                input.mistaken_answer(id),
            );
            wanted.push((format!("{name}-{}/{name}/gen01", id.0), mistake.code));
        }
    }
    let results = course.grade();
    for (key, code) in wanted {
        assert_eq!(results.hints(&key), [code], "{key}");
    }
}

#[test]
fn gen_repeats_by_seed_overwrites_nothing_and_can_hide_its_cases() {
    let first = Course::with(&[("problems/1941/gen02.in", GRID_3546)]);
    let second = Course::new();
    assert_has(
        &first.run("gen 1941 --count 3 --seed 9"),
        &["gen01.in", "gen03.in", "gen04.in"],
    );
    second.run("gen 1941 --count 1 --seed 9");
    assert_eq!(
        first.read("problems/1941/gen01.in"),
        second.read("problems/1941/gen01.in")
    );
    assert_eq!(
        first.shell("grep -lvr Y problems | xargs grep -L Y"),
        "problems/1941/gen02.in\n"
    );
    assert_has(
        &first.run("gen 1941 --count 1 --secret"),
        &["problems/1941/secret/gen05.in"],
    );
    assert_has(
        &first.exits(2, "gen sorting").err,
        &["no built-in solver", "boggle, 1941"],
    );
}

#[test]
fn audit_names_the_mistakes_that_no_case_catches_and_gen_adds_cases_for_them() {
    let course = Course::with(&[
        ("problems/boggle/sample.in", WORDS_IN),
        ("problems/1941/sample.in", GRID_2),
    ]);
    let printed = course.exits(1, "audit boggle").out;
    assert_has(
        &printed,
        &["survives  boggle/first-board", "dropjudge gen boggle"],
    );
    assert_lacks(&printed, &["boggle/no-reuse", "1941"]);
    assert_has(
        &course.exits(1, "audit --all").out,
        &["caught    1941/paths-only", "sample"],
    );
    course.run("gen boggle");
    assert_lacks(&course.run("audit boggle"), &["survives"]);
}

#[test]
fn a_wrong_word_is_shown_on_its_board() {
    let wrong = WORDS_OUT
        .replace("GIRL YES", "GIRL NO")
        .replace("PANDORA NO", "PANDORA YES");
    let course = Course::with(&[("in", WORDS_IN), ("out", &wrong)]);
    let printed = course.exits(1, "check boggle in out").out;
    assert_has(
        &printed,
        &[
            "2 of 6 lines differ",
            "board 1",
            "+ GIRL NO\n",
            "[G]1 [I]2",
            "every path ends at letter 3",
        ],
    );
}

#[test]
fn the_teacher_is_told_what_the_class_finds_hard() {
    let course = Course::with(&[
        ("problems/1941/a.in", GRID_2),
        ("problems/1941/b.in", GRID_3546),
    ]);
    for (student, a, b) in [
        ("s1", "1", "1474"),
        ("s2", "1", "1474"),
        ("s3", "2", "3545"),
    ] {
        course.put(format!("submissions/{student}/1941/a.out"), a);
        course.put(format!("submissions/{student}/1941/b.out"), b);
    }
    assert_has(
        &course.run("grade"),
        &["Hardest cases\n  1941/b  3 of 3", "2 students: s1, s2"],
    );
    assert_has(
        &course.run("show s1 1941 b"),
        &["likely", "that mistake misses it", "[S] [S]"],
    );
}

//! A class with five personal cases each, beside the same class on five shared ones.

use std::fs;

use dropjudge::puzzle::{PUZZLES, Puzzle};

use crate::workload::Workload;
use crate::{GRADE, median};

const STUDENTS: usize = 1000;
const CASES: u64 = 5;

pub fn measure() {
    for puzzle in PUZZLES {
        let [(_, shared), (dealing, personal)] =
            [false, true].map(|is_personal| class(*puzzle, is_personal));
        println!(
            "{:6} {STUDENTS} students graded in {personal:.2} s on personal cases and {shared:.2} s on shared ones, {:.2} times; \
             making the cases took {dealing:.2} s",
            puzzle.name(),
            personal / shared
        );
    }
}

/// The seconds for the pass that hands the inputs out, and for the one that grades the answers.
fn class(puzzle: &dyn Puzzle, is_personal: bool) -> (f64, f64) {
    let (class, name) = (Workload::empty(), puzzle.name());
    class.put("config.toml", "[class]\nroster = 'roster.csv'\n");
    class.put(
        "roster.csv",
        &(0..STUDENTS).fold("id,name\n".to_owned(), |rows, at| {
            format!("{rows}s{at},S{at}\n")
        }),
    );
    if is_personal {
        class.put(
            format!("problems/{name}/problem.toml"),
            &format!("personal = {CASES}\n"),
        );
    } else {
        (1..=CASES).for_each(|case| {
            class.put(
                format!("problems/{name}/secret/personal{case}.in"),
                &puzzle.personal(case),
            )
        });
    }
    fs::create_dir(class.path("submissions")).unwrap();
    let dealing = class.seconds(GRADE);
    class.seconds("cp -a .dropjudge state-before; cp -a results results-before");
    for (student, case) in
        (0..STUDENTS).flat_map(|student| (1..=CASES).map(move |case| (student, case)))
    {
        let folder = if is_personal {
            format!("students/s{student}/inputs/{name}")
        } else {
            format!("inputs/{name}/secret")
        };
        let input = fs::read(class.path(format!("results/{folder}/personal{case}.in"))).unwrap();
        let answer = if student % 10 == 0 {
            format!("{student}\n")
        } else {
            puzzle.read(&input).unwrap().input.answer()
        };
        class.put(
            format!("submissions/s{student}/{name}/personal{case}.out"),
            &answer,
        );
    }
    let grading = median(5, || {
        class.seconds("rm -r .dropjudge results; cp -a state-before .dropjudge; cp -a results-before results; sync -f .");
        class.seconds(GRADE)
    });
    (dealing, grading)
}

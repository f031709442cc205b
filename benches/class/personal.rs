//! Times a class with five personal cases for each student against the same class with five shared
//! cases.

use std::fs;

use dropjudge::puzzle::{PUZZLES, Puzzle};

use crate::workload::Workload;
use crate::{GRADE, median};

const STUDENTS: usize = 1000;
const CASES: u64 = 5;

pub fn measure() {
    for puzzle in PUZZLES {
        let [(_, shared), (handing_out, personal)] =
            [false, true].map(|is_personal| time_class(*puzzle, is_personal));
        println!(
            "{:6} {STUDENTS} students graded in {personal:.2} s on personal cases and {shared:.2} s on shared ones, {:.2} times; \
             making the cases took {handing_out:.2} s",
            puzzle.name(),
            personal / shared
        );
    }
}

/// Returns the seconds for the pass that hands out the inputs, and for the pass that grades the
/// answers.
fn time_class(puzzle: &dyn Puzzle, is_personal: bool) -> (f64, f64) {
    let class = Workload::empty();
    let name = puzzle.name();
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
    let handing_out = class.seconds(GRADE);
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
    (handing_out, grading)
}

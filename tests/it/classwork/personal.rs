//! Tests of personal cases, which give each student or team inputs of their own.

use std::collections::HashSet;
use std::io::{Cursor, read_to_string};

use crate::support::{Course, GRID_2, assert_has, assert_lacks};

const GENERATOR: &str = "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randrange(10**9), random.randrange(10**9))\n";
const OWN_PROBLEM: &str = "personal = 1\ngenerator = \"make.py\"\nsolution = \"sum.py\"\n";

/// Returns a class with one problem. The students a and b are the team One, and c is the team Two.
pub fn class(problem: &str, settings: &str) -> Course {
    let course = Course::with(&[("roster.csv", "id,name,team\na,A,One\nb,B,One\nc,C,Two\n")]);
    course.configure("[class]\nroster = \"roster.csv\"\n");
    course.put(format!("problems/{problem}/problem.toml"), settings);
    course
}

fn input(course: &Course, student: &str, case: &str) -> String {
    course.read(format!("results/students/{student}/inputs/{case}.in"))
}

/// Has `student` hand in the right answer to the personal input of `owner`. `case` includes the
/// problem, as in `boggle/personal1`.
pub fn answer(course: &Course, student: &str, owner: &str, case: &str) {
    let puzzle = case.split('/').next().unwrap();
    let output = course.run(&format!(
        "solve {puzzle} results/students/{owner}/inputs/{case}.in"
    ));
    course.put(format!("submissions/{student}/{case}.out"), output);
}

#[test]
fn each_student_gets_different_inputs_whose_answers_stay_secret() {
    let course = class("boggle", "personal = 2\n");
    course.grade();
    let inputs = ["a", "b", "c"]
        .map(|it| ["1", "2"].map(|number| input(&course, it, &format!("boggle/personal{number}"))));
    assert_eq!(
        inputs.as_flattened().iter().collect::<HashSet<_>>().len(),
        6
    );
    answer(&course, "a", "a", "boggle/personal1");
    answer(&course, "b", "a", "boggle/personal1");
    let results = course.grade();
    assert_eq!([results.points("a"), results.points("b")], [50.0, 0.0]);
    assert_lacks(
        &course.read("results/students/b/report.txt"),
        &["YES", "NO\n"],
    );
    assert_has(&course.run("show b boggle personal1"), &["YES"]);
}

#[test]
fn personal_cases_survive_a_restore_renames_and_a_new_roster() {
    let course = class("1941", "personal = 1\nsolver = \"1941\"\n");
    course.run("backup before.tar.gz");
    course.grade();
    let given = ["a", "c"].map(|student| input(&course, student, "1941/personal1"));
    let config = course.shell(
        "mkdir restored && tar -xzf before.tar.gz -C restored && find restored -name config.toml",
    );
    course.run(&format!("grade --config {}", config.trim()));
    assert_eq!(
        course.shell("cat $(find restored -path '*/students/a/*' -name personal1.in)"),
        given[0]
    );

    course.put("roster.csv", "id,name\nnew,N\nA,A\nc2,C\n");
    course.configure("[class]\nroster = \"roster.csv\"\n[class.aliases]\nc = \"c2\"\n");
    course.shell("rm -r results && mv problems/1941 problems/sets && echo 'formerly = [\"1941\"]' >> problems/sets/problem.toml");
    course.grade();
    assert_eq!(
        ["A", "c2"].map(|student| input(&course, student, "sets/personal1")),
        given
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn generated_personal_inputs_stay_fixed_while_a_corrected_solution_changes_their_answers() {
    let course = class("sum", OWN_PROBLEM);
    course.put("problems/sum/make.py", GENERATOR);
    course.put(
        "problems/sum/sum.py",
        "print(max(map(int, input().split())))\n",
    );
    course.grade();
    let given = input(&course, "a", "sum/personal1");
    let sum = given
        .split_whitespace()
        .map(|number| number.parse::<u64>().unwrap())
        .sum::<u64>();
    course.put("submissions/a/sum/personal1.out", sum.to_string());
    assert_eq!(course.grade().points("a"), 0.0);

    course.put(
        "problems/sum/sum.py",
        "print(sum(map(int, input().split())))\n",
    );
    course.put("problems/sum/make.py", "print(1, 2)\n");
    assert_eq!(course.grade().points("a"), 100.0);
    assert_eq!(input(&course, "a", "sum/personal1"), given);

    course.put("roster.csv", "id,name\na,A\nd,D\ne,E\n");
    assert_has(
        &course.grade_with_errors().notices(),
        &["too few different inputs"],
    );
}

#[test]
fn a_team_shares_its_personal_cases_and_the_portal_hands_them_out() {
    let course = class("1941", "personal = 1\nteams = true\n");
    course.put("problems/1941/1.in", GRID_2);
    course.configure("[class]\nroster = \"roster.csv\"\n[portal]\nlisten = \"127.0.0.1:0\"\n");
    let _daemon = course.watch();
    course.grade();
    let [a, b, c] = ["a", "b", "c"].map(|student| input(&course, student, "1941/personal1"));
    assert!(a == b && a != c);
    let mut zip = zip::ZipArchive::new(Cursor::new(
        course.link("c").get("/problems/1941/inputs.zip").bytes,
    ))
    .unwrap();
    assert_eq!(
        ["1.in", "personal1.in"].map(|name| read_to_string(zip.by_name(name).unwrap()).unwrap()),
        [GRID_2, &c]
    );

    let output = course.run("solve 1941 results/students/a/inputs/1941/personal1.in");
    course
        .link("a")
        .upload("1941", &[("personal1.out", output)])
        .json(200);
    course.await_verdict("b/1941/personal1", "AC");
}

#[test]
fn personal_cases_made_after_the_deadline_cost_no_points() {
    let course = class("1941", "");
    course.put("problems/1941/secret/1.in", GRID_2);
    course.put("submissions/a/1941/1.out", "2");
    course.grade();
    course.put(
        "problems/1941/problem.toml",
        format!("personal = 1\ndeadline = {}\n", course.moment()),
    );
    let results = course.grade();
    assert_eq!(results.points("a"), 100.0);
    assert_has(&results.notices(), &["made after their student's deadline"]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (problem, settings, refusal) in [
        ("sum", "personal = 1\n", "needs a `generator`"),
        (
            "1941",
            "personal = 1\n[groups.secret]\npoints = 10\n",
            "give [groups.personal] its `points`",
        ),
    ] {
        let course = class(problem, settings);
        course.put(format!("problems/{problem}/secret/1.in"), GRID_2);
        assert_has(&course.grade_with_errors().notices(), &[refusal]);
    }
    let course = class("1941", "personal = 1\n[groups.personal]\npoints = 10\n");
    course.grade();
    answer(&course, "a", "a", "1941/personal1");
    assert_eq!(course.grade().points("a"), 10.0);
}

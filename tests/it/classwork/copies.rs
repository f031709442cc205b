//! Tests of `dropjudge copies`: which matching work it reports, and which it leaves out.

use std::fs::File;

use super::personal::{answer, class};
use crate::support::{Course, Printed, assert_has, assert_lacks};

const LONG_PROGRAM: &str = "a, b = map(int, input().split())\ntotal = 0\nfor step in range(a):\n    total += 1\nwhile b > 0:\n    total, b = total + 1, b - 1\nprint(total, end=\"\\n\")\n";
/// A program so short that several students could write it by chance.
const SHORT_PROGRAM: &str = "print(sum(map(int, input().split())))\n";

/// Returns each group of students whose work matches, as a text such as `[a,c]`.
fn copies(course: &Course) -> Vec<String> {
    course.json("copies")["copies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["students"].to_string().replace('"', ""))
        .collect()
}

/// Returns a class in which a, b and c have handed in these programs. a and b are teammates.
fn with_programs(settings: &str, programs: [&str; 3]) -> Course {
    let course = class("sum", &format!("accepts = \"programs\"\n{settings}"));
    course.put("problems/sum/1.in", "1 2");
    course.put("problems/sum/1.ans", "3");
    for (student, program) in ["a", "b", "c"].iter().zip(programs) {
        course.put(format!("submissions/{student}/sum/{student}.py"), program);
    }
    course
}

/// Returns a class in which c's program is a's with other spacing and comments. b's program differs
/// from a's inside a string.
fn with_a_disguised_copy() -> Course {
    let respaced = format!(
        "\u{FEFF}# mine\n{}",
        LONG_PROGRAM
            .replace(" = ", "=")
            .replace('\n', "  # see\r\n")
    );
    with_programs(
        "",
        [LONG_PROGRAM, &LONG_PROGRAM.replace("\\n", " "), &respaced],
    )
}

#[test]
fn programs_match_despite_different_spacing_and_comments() {
    let course = with_a_disguised_copy();
    assert_eq!(copies(&course), ["[a,c]"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_copied_program_keeps_its_points_and_only_the_teacher_is_told() {
    let course = with_a_disguised_copy();
    assert_eq!(copies(&course), ["[a,c]"]);
    assert_eq!(course.grade().points("c"), 100.0);
    course.run("export --format sources --problem sum --output sources.zip");
    assert_has(
        &course.read("results/index.html"),
        &["Work that matches", "sum: a, c"],
    );
    assert_lacks(
        &course.read("results/students/c/report.html"),
        &["same, but for"],
    );
}

#[test]
fn short_programs_starter_code_and_teammates_are_not_reported() {
    assert_eq!(copies(&with_programs("", [SHORT_PROGRAM; 3])), [""; 0]);
    assert_eq!(
        copies(&with_programs(
            "teams = true\n",
            [LONG_PROGRAM, LONG_PROGRAM, SHORT_PROGRAM]
        )),
        [""; 0]
    );
    assert_eq!(
        copies(&with_programs("teams = true\n", [LONG_PROGRAM; 3])),
        ["[a,b,c]"]
    );
    let course = with_programs("", [LONG_PROGRAM; 3]);
    course.put(
        "problems/sum/statement.md",
        format!(
            "Start from this:\n```python\n{}```\n",
            LONG_PROGRAM.replace("total += 1", "pass")
        ),
    );
    assert_eq!(copies(&course), [""; 0]);
}

#[test]
fn answering_a_classmates_personal_case_is_reported_unless_the_answer_is_one_small_number() {
    let course = class("boggle", "personal = 1\n");
    course.put("problems/1941/problem.toml", "personal = 1\n");
    course.grade();
    answer(&course, "c", "b", "1941/personal1");
    assert_eq!(copies(&course), [""; 0]);
    answer(&course, "c", "a", "boggle/personal1");
    assert_has(
        &course.run("copies boggle"),
        &[
            "boggle: a, c",
            "c handed in the right output for 1 personal case of a",
        ],
    );
}

#[test]
fn the_sources_that_count_are_exported_once_for_each_team() {
    let course = with_programs(
        "teams = true\n",
        [LONG_PROGRAM, LONG_PROGRAM, SHORT_PROGRAM],
    );
    // The sandbox is hidden, so that the test behaves the same on every machine. The programs then
    // cannot be run, which gives exit status 1, but their sources are still exported.
    let mut export = course.command("export --format sources --problem sum --output sources.zip");
    let printed = Printed::run(export.env("PATH", "/nowhere"), 1);
    assert_has(&printed.err, &["bubblewrap"]);
    let zip = zip::ZipArchive::new(File::open(course.path("sources.zip")).unwrap()).unwrap();
    assert_eq!(
        zip.file_names().flatten().collect::<Vec<_>>(),
        ["a/a.py", "c/c.py"]
    );
}

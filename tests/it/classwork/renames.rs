//! Tests that renaming a case, a problem or a student's folder changes no grade.

use crate::support::{Course, GRID_0, GRID_2, GRID_3546, assert_has};

/// Returns a course whose deadline has passed, and the settings of its problem.
///
/// ann's right answers came in time, and bob's only allowed attempt was wrong. The files on disk
/// suggest otherwise: bob's now holds the right answer, and `chmod` has made every file look late.
/// So the grades are right only as long as the stored attempts are used.
fn past_its_deadline() -> (Course, String) {
    let course = Course::with(&[
        ("problems/sum/1.in", "1 2"),
        ("problems/sum/1.ans", "3"),
        ("problems/sum/2.in", "2 2"),
        ("problems/sum/2.ans", "4"),
        ("submissions/ann/sum/1.out", "3"),
        ("submissions/ann/sum/2.out", "4"),
        ("submissions/bob/sum/1.out", "9"),
    ]);
    course.grade();
    course.put("submissions/bob/sum/1.out", "3");
    let settings = format!(
        "feedback = 'verdict'\nmax_attempts = 1\ndeadline = {}\n",
        course.moment()
    );
    course.put("problems/sum/problem.toml", &settings);
    course.shell("chmod 640 submissions/*/sum/*");
    assert_grades_unchanged(&course, "ann");
    (course, settings)
}

/// Asserts that the grades and the number of attempts are still those of [`past_its_deadline`].
/// `ann` is ann's current name.
#[track_caller]
fn assert_grades_unchanged(course: &Course, ann: &str) {
    let results = course.grade();
    assert_eq!(results.points(ann), 100.0);
    assert_eq!(results.points("bob"), 0.0);
    assert_eq!(results.notices(), "");
    assert_eq!(
        results
            .rows()
            .values()
            .map(|row| row["attempts"].as_u64().unwrap())
            .sum::<u64>(),
        4
    );
}

#[test]
fn attempts_follow_an_unambiguous_rename_of_a_problem_or_case() {
    for script in [
        "mv problems/sum problems/Sum",
        "mv problems/sum problems/week1",
        "mv problems/sum problems/week1; mv submissions/ann/sum submissions/ann/week1",
        "cp -R problems/sum problems/week1; rm -r problems/sum",
        "cd problems/sum; mkdir secret; mv 1.* secret",
        "cd problems/sum; for end in in ans; do mv 1.$end 0.$end; mv 2.$end 1.$end; mv 0.$end 2.$end; done",
        "mv problems/sum problems/week1; cd problems/week1; mv 1.in one.in; mv 1.ans one.ans",
    ] {
        let (course, _) = past_its_deadline();
        course.shell(script);
        assert_grades_unchanged(&course, "ann");
        // Copying gives every file a new inode and new times.
        course.shell("cp -R submissions copy; rm -r submissions; mv copy submissions");
        assert_grades_unchanged(&course, "ann");
    }
}

#[test]
fn after_cases_are_renumbered_a_file_that_is_saved_again_counts_for_the_case_of_its_name() {
    let (course, _) = past_its_deadline();
    course.put("problems/sum/problem.toml", "");
    course.shell("cd problems/sum; for end in in ans; do mv 2.$end 3.$end; mv 1.$end 2.$end; done; echo 0 0 > 1.in; echo 0 > 1.ans");
    assert_eq!(
        course.grade().verdicts()[..3],
        ["ann/sum/1 MISSING", "ann/sum/2 AC", "ann/sum/3 AC"]
    );
    course.put("submissions/ann/sum/1.out", "0");
    assert_eq!(course.grade().points("ann"), 100.0);
}

#[test]
fn an_uncertain_rename_is_an_error_that_asks_for_the_formerly_setting() {
    let (course, settings) = past_its_deadline();
    course.shell("cp -R problems/sum problems/week1; rm -r problems/sum problems/week1/2.*; mv submissions/ann/sum submissions/ann/week1");
    assert_has(
        &course.grade_with_errors().notices(),
        &["error problems/week1/problem.toml", "formerly = [\"sum\"]"],
    );
    course.exits(1, "export");
    course.put(
        "problems/week1/problem.toml",
        format!("formerly = ['sum']\n{settings}"),
    );
    let results = course.grade();
    assert_eq!(results.points("ann"), 100.0);
    assert_eq!(results.points("bob"), 0.0);
    assert_eq!(
        [
            &results.row("ann/week1/1")["attempts"],
            &results.row("bob/week1/1")["attempts"]
        ],
        [1, 2]
    );
    course.put(
        "problems/week1/problem.toml",
        format!("formerly = []\n{settings}"),
    );
    assert_eq!(course.grade().points("ann"), 0.0);
}

#[test]
fn a_moved_student_folder_keeps_its_history_and_a_copied_one_needs_an_alias() {
    let (course, _) = past_its_deadline();
    course.shell("mv submissions/ann submissions/lee");
    // A moved folder is recognised only where the file system records creation times.
    if course
        .path("submissions/lee")
        .metadata()
        .unwrap()
        .created()
        .is_ok()
    {
        assert_grades_unchanged(&course, "lee");
    }

    let (course, _) = past_its_deadline();
    course.shell("cp -Rp submissions/ann submissions/lee; rm -r submissions/ann");
    for _ in 0..2 {
        assert_has(
            &course.grade().notices(),
            &["warning submissions/lee", "\"ann\" = \"lee\""],
        );
    }
    course.configure("[class.aliases]\nann = 'lee'\n");
    // Before the alias was added, lee looked like a new student whose work was late, and that score
    // of 0 was published.
    assert_eq!(course.to_review(), ["lee sum 0>100 roster"]);
    course.run("changes --accept");
    assert_grades_unchanged(&course, "lee");
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_name_in_a_legacy_encoding_keeps_its_history_when_the_region_changes() {
    use std::os::unix::ffi::OsStrExt;
    let course = Course::with(&[("problems/sum/1.in", "1 2"), ("problems/sum/1.ans", "3")]);
    let file = course.put(
        std::ffi::OsStr::from_bytes(b"submissions/\xC7\xD0\xBB\xFD/sum/1.out"),
        "3",
    );
    assert_eq!(course.grade().verdicts(), ["학생/sum/1 AC"]);
    std::fs::remove_file(file).unwrap();
    course.configure("[class]\nregion = 'cn'\n");
    assert_eq!(course.grade().verdicts(), ["학생/sum/1 AC"]);
}

#[test]
#[cfg(target_os = "linux")]
fn swapping_cases_while_one_is_still_being_written_loses_no_attempt() {
    let course = Course::with(&[("problems/1941/problem.toml", "max_attempts = 1")]);
    for (case, input, output) in [(1, GRID_0, "0"), (2, GRID_2, "2"), (3, GRID_3546, "3546")] {
        course.put(format!("problems/1941/{case}.in"), input);
        course.put(format!("submissions/ann/1941/{case}.out"), output);
    }
    course.grade();
    let swap = |a, b| {
        course.shell(&format!(
            "cd problems/1941; mv {a}.in 0; mv {b}.in {a}.in; mv 0 {b}.in"
        ))
    };
    swap(1, 2);
    let unready = std::fs::File::options()
        .append(true)
        .open(course.path("problems/1941/1.in"))
        .unwrap();
    assert_has(&course.grade().notices(), &["still being written"]);
    drop(unready);
    swap(1, 3);
    assert_eq!(
        course.grade().verdicts(),
        ["ann/1941/1 AC", "ann/1941/2 AC", "ann/1941/3 AC"]
    );
}

//! Renaming a case, a problem or a student's folder moves no grade.

use crate::support::{Course, GRID_0, GRID_2, GRID_3546, assert_has};

/// ann's right answer came in time and bob has used his one attempt, though the files on disk now suggest otherwise.
fn closed() -> (Course, String) {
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
    assert_unmoved(&course, "ann");
    (course, settings)
}

#[track_caller]
fn assert_unmoved(course: &Course, ann: &str) {
    let results = course.grade();
    assert_eq!(
        (
            results.points(ann),
            results.points("bob"),
            &*results.notices()
        ),
        (100.0, 0.0, "")
    );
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
fn attempts_follow_what_was_certainly_renamed() {
    for script in [
        "mv problems/sum problems/Sum",
        "mv problems/sum problems/week1",
        "mv problems/sum problems/week1; mv submissions/ann/sum submissions/ann/week1",
        "cp -R problems/sum problems/week1; rm -r problems/sum",
        "cd problems/sum; mkdir secret; mv 1.* secret",
        "cd problems/sum; for end in in ans; do mv 1.$end 0.$end; mv 2.$end 1.$end; mv 0.$end 2.$end; done",
        "mv problems/sum problems/week1; cd problems/week1; mv 1.in one.in; mv 1.ans one.ans",
    ] {
        let (course, _) = closed();
        course.shell(script);
        assert_unmoved(&course, "ann");
        // Copying gives every file a new inode and new times.
        course.shell("cp -R submissions copy; rm -r submissions; mv copy submissions");
        assert_unmoved(&course, "ann");
    }
}

#[test]
fn a_rewritten_file_goes_by_its_name_again() {
    let (course, _) = closed();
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
fn a_rename_that_is_not_certain_asks_for_formerly() {
    let (course, settings) = closed();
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
    assert_eq!((results.points("ann"), results.points("bob")), (100.0, 0.0));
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
fn a_renamed_student_is_followed_or_named() {
    let (course, _) = closed();
    course.shell("mv submissions/ann submissions/lee");
    if course
        .path("submissions/lee")
        .metadata()
        .unwrap()
        .created()
        .is_ok()
    {
        assert_unmoved(&course, "lee");
    }

    let (course, _) = closed();
    course.shell("cp -Rp submissions/ann submissions/lee; rm -r submissions/ann");
    for _ in 0..2 {
        assert_has(
            &course.grade().notices(),
            &["warning submissions/lee", "\"ann\" = \"lee\""],
        );
    }
    course.configure("[class.aliases]\nann = 'lee'\n");
    // Until the alias, lee was a newcomer whose work was late, and that score was published.
    assert_eq!(course.to_review(), ["lee sum 0>100 roster"]);
    course.run("changes --accept");
    assert_unmoved(&course, "lee");
}

#[test]
#[cfg(target_os = "linux")]
fn a_stored_name_keeps_its_history_in_another_region() {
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
fn a_swap_that_is_seen_half_done_loses_no_attempt() {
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

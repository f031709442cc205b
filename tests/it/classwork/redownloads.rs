//! Tests of importing a second download of one assignment, after students have changed their
//! submissions.

use crate::support::{Course, assert_has, assert_lacks, zipped};

const ANN_1: (&str, &str) = ("Ann Lee_4_assignsubmission_file/1.out", "3");
const ANN_2: (&str, &str) = ("Ann Lee_4_assignsubmission_file/2.out", "12");
const BOB_1: (&str, &str) = ("Bob Ray_5_assignsubmission_file/1.out", "3");
const PAST_DEADLINE: &str = "deadline = 2020-01-01T00:00:00Z\nfeedback = \"verdict\"\n";

/// A class of three with one problem, `sum`, whose two cases are worth 50 points each.
pub fn class(settings: &str) -> Course {
    let course = Course::with(&[
        ("problems/sum/problem.toml", settings),
        ("problems/sum/1.in", "1 2\n"),
        ("problems/sum/1.ans", "3\n"),
        ("problems/sum/2.in", "5 7\n"),
        ("problems/sum/2.ans", "12\n"),
        (
            "roster.csv",
            "id,name,team\n11,Ann Lee,X\n12,Bob Ray,X\n13,Cho Kim,\n",
        ),
    ]);
    course.configure("[class]\nroster = \"roster.csv\"\n");
    course
}

/// Imports a download for `sum`, and returns all that was printed. The same files always make the
/// same zip.
#[track_caller]
pub fn import(course: &Course, files: &[(&str, &str)], flags: &str) -> String {
    course.put(
        "all.zip",
        zipped(files.iter().map(|(name, text)| (*name, text, 1))),
    );
    let command = format!("import all.zip --problem sum {flags}");
    let printed = course.exits(0, command.trim_end());
    printed.out + &printed.err
}

fn points(course: &Course) -> [f64; 2] {
    let results = course.grade();
    ["11", "12"].map(|student| results.points(student))
}

#[test]
fn a_deleted_file_stops_counting_but_stays_in_the_history() {
    let course = class(PAST_DEADLINE);
    import(&course, &[ANN_1, ANN_2], "");
    assert_eq!(points(&course), [100.0, 0.0]);
    assert_has(
        &import(&course, &[ANN_1], ""),
        &["Removed", "Ann Lee_4/sum/2.out"],
    );
    assert_eq!(
        course.change_lines("11 --all"),
        ["11 sum ->100 attempt", "11 sum 100>50 attempt"]
    );
    assert_eq!(course.grade().notices(), "");
    assert_has(&course.run("history 11"), &["sum/2.out", "withdrawn"]);
    assert_eq!(course.json("history 11")["attempts"][1]["withdrawn"], true);
    assert_eq!(course.run("history 11 --attempt 2"), "12");
}

#[test]
fn a_deleted_file_that_was_never_graded_is_not_lost() {
    let course = class("");
    for answer in ["first", "second"] {
        import(&course, &[ANN_1, (ANN_2.0, answer)], "");
        import(&course, &[ANN_1], "--latest");
    }
    course.shell("cat submissions/Ann*/.withdrawn/*/sum/2.out > kept.txt");
    assert_has(&course.read("kept.txt"), &["first", "second"]);
    assert_eq!(course.grade().row("11/sum/2")["verdict"], "MISSING");
    assert_eq!(course.grade().notices(), "");
}

#[test]
fn a_student_who_is_in_the_download_with_no_file_for_the_problem_has_no_work() {
    for (entry, status) in [
        ("Ann Lee_4_assignsubmission_onlinetext/onlinetext.html", 1),
        ("Ann Lee_4_assignsubmission_file/other/1.out", 1),
        ("Ann Lee_4_assignsubmission_file/.DS_Store", 0),
    ] {
        let course = class("");
        course.put("problems/other/1.in", "1 2\n");
        course.put("problems/other/1.ans", "3\n");
        import(&course, &[ANN_1], "");
        assert_eq!(course.grade().row("11/sum/1")["verdict"], "AC");
        course.put("new.zip", zipped([(entry, "3", 1)]));
        let printed = course.exits(status, "import new.zip --problem sum");
        assert_has(&printed.out, &["Removed", "Ann Lee_4/sum/1.out"]);
        assert_eq!(printed.err, "");
        assert_eq!(course.grade().row("11/sum/1")["verdict"], "MISSING");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_team_keeps_a_program_that_only_one_of_two_members_deletes() {
    let course = class("teams = true\naccepts = \"programs\"\n");
    let program = "print(sum(map(int, input().split())))\n";
    let from_ann = ("Ann Lee_4_assignsubmission_file/main.py", program);
    let from_bob = ("Bob Ray_5_assignsubmission_file/main.py", program);
    let notes = ("Ann Lee_4_assignsubmission_file/notes.pdf", "?");
    for download in [&[from_ann][..], &[from_ann, from_bob], &[notes, from_bob]] {
        import(&course, download, "");
        assert_eq!(points(&course), [100.0, 100.0]);
    }
}

#[test]
fn an_older_download_undoes_nothing_unless_it_is_called_the_latest() {
    let course = class(PAST_DEADLINE);
    let older = [ANN_1, ANN_2];
    let newer = [ANN_1, BOB_1];
    for download in [older, newer] {
        import(&course, &download, "");
        course.grade();
    }
    assert_has(
        &import(&course, &older, ""),
        &["Filed 0 files", "Skipped", "--latest"],
    );
    assert_eq!(points(&course), [50.0, 50.0]);
    import(&course, &older, "--latest");
    assert_eq!(points(&course), [100.0, 50.0]);
    assert_eq!(course.to_review(), [""; 0]);
    assert_eq!(
        course.json("history 11")["attempts"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_student_who_is_missing_is_named_and_the_worksheet_settles_it() {
    let course = class("");
    import(&course, &[ANN_1, BOB_1], "");
    course.grade();
    assert_has(
        &import(&course, &[ANN_1], ""),
        &["Bob Ray_5: not in this download"],
    );
    let sheet = |status: &str| {
        let rows =
            format!("Participant 4,Ann Lee,Submitted,50\nParticipant 5,Bob Ray,{status},50\n");
        course.put(
            "sheet.csv",
            format!("Identifier,Full name,Status,Grade\n{rows}"),
        );
    };
    sheet("Submitted");
    import(&course, &[ANN_1], "--worksheet sheet.csv --latest");
    assert_eq!(points(&course), [50.0, 50.0]);

    sheet("No submission");
    let export = || course.exits(0, "export --format moodle --worksheet sheet.csv");
    assert_has(
        &export().err,
        &["Bob Ray: no submission according to the worksheet"],
    );
    assert_has(
        &import(&course, &[ANN_1], "--worksheet sheet.csv"),
        &["Bob Ray_5: not in this download", "--latest"],
    );
    assert_eq!(points(&course), [50.0, 50.0]);
    let printed = import(&course, &[ANN_1], "--worksheet sheet.csv --latest");
    assert_lacks(&printed, &["not in this download"]);
    assert_has(
        &export().out,
        &["Ann Lee,Submitted,50", "Bob Ray,No submission,0"],
    );
}

#[test]
fn the_daemon_regrades_a_whole_team_and_a_restart_changes_nothing() {
    let course = class("teams = true\n");
    let both = [
        ("X_7_assignsubmission_file/1.out", "3"),
        ("X_7_assignsubmission_file/2.out", "12"),
    ];
    let daemon = course.watch();
    for (files, expected) in [(&both[..], 100.0), (&both[..1], 50.0)] {
        import(&course, files, "");
        course.await_published("both members' scores", |results| {
            ["11", "12"].map(|it| results.points(it)) == [expected; 2]
        });
    }
    drop(daemon);
    let _daemon = course.watch();
    assert_eq!(points(&course), [50.0, 50.0]);
    assert_eq!(
        course.change_lines("12 --all").last().unwrap(),
        "12 sum 100>50 attempt"
    );
}

/// Imports and grades two files from Ann, and calls `change`. Then checks that a download with only
/// her first file, under the name `folder`, withdraws the second for good. Returns the notices.
#[track_caller]
fn withdraw_after(change: impl Fn(&Course), folder: &str, problem: &str) -> String {
    let course = class("");
    import(&course, &[ANN_1, ANN_2], "");
    course.grade();
    change(&course);
    let entry = format!("{folder}_assignsubmission_file/1.out");
    course.put("new.zip", zipped([(entry.as_str(), "3", 1)]));
    for download in ["new.zip", "all.zip"] {
        course.run(&format!("import {download} --problem {problem}"));
        assert_eq!(points(&course), [50.0, 0.0], "after {download}");
    }
    course.grade().notices()
}

#[test]
fn a_file_is_withdrawn_after_its_problem_is_renamed() {
    for is_graded_between in [true, false] {
        let rename = |course: &Course| {
            course.shell("mv problems/sum problems/add");
            if is_graded_between {
                course.grade();
            }
        };
        assert_eq!(withdraw_after(rename, "Ann Lee_4", "add"), "");
    }
}

#[test]
fn a_file_is_withdrawn_by_a_download_in_another_language() {
    assert_eq!(withdraw_after(|_| {}, "Lee Ann_4", "sum"), "");
}

#[test]
fn a_file_is_withdrawn_after_the_students_name_changes() {
    let rename = |course: &Course| {
        course.put("roster.csv", "id,name\n11,Ann Oh\n12,Bob Ray\n");
        course.configure(
            "[class]\nroster = \"roster.csv\"\n[class.aliases]\n\"Ann Lee_4\" = \"11\"\n",
        );
    };
    assert_eq!(withdraw_after(rename, "Ann Oh_4", "sum"), "");
}

#[test]
fn a_file_is_withdrawn_after_its_folder_is_moved_to_the_students_id() {
    let move_folder = |course: &Course| {
        course.shell("mv submissions/Ann* submissions/11");
        course.grade();
    };
    // The moved files are the teacher's own from then on, so the import leaves them where they are.
    assert_has(
        &withdraw_after(move_folder, "Ann Lee_4", "sum"),
        &["submissions/11/sum/1.out: there are several files for case 1"],
    );
}

#[test]
fn a_file_is_withdrawn_after_its_group_is_renamed() {
    let course = class("teams = true\n");
    let first = [
        ("X_7_assignsubmission_file/1.out", "3"),
        ("X_7_assignsubmission_file/2.out", "12"),
        // A participant can have the same number as a group.
        ("Cho Kim_7_assignsubmission_file/1.out", "3"),
    ];
    import(&course, &first, "");
    assert_eq!(points(&course), [100.0, 100.0]);
    course.put("roster.csv", course.read("roster.csv").replace('X', "Owls"));
    let printed = import(&course, &[("Owls_7_assignsubmission_file/1.out", "3")], "");
    assert_has(&printed, &["X_7/sum/2.out", "warning: Cho Kim_7: not in"]);
    assert_eq!(points(&course), [50.0, 50.0]);
    assert_eq!(course.grade().points("13"), 50.0);
}

#[test]
fn an_unchanged_file_counts_again_once_its_rival_is_deleted() {
    let course = class("");
    let rival = ("Ann Lee_4_assignsubmission_file/1 (2).out", "wrong");
    import(&course, &[ANN_1, rival], "");
    assert_eq!(points(&course), [0.0, 0.0]);
    import(&course, &[ANN_1], "");
    assert_eq!(points(&course), [50.0, 0.0]);
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn a_program_is_judged_without_the_file_that_was_deleted() {
    let course = class("accepts = \"programs\"\n");
    let main = (
        "Ann Lee_4_assignsubmission_file/main.c",
        "#include <stdio.h>\nint add(int, int);\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n",
    );
    let helper = (
        "Ann Lee_4_assignsubmission_file/add.c",
        "int add(int a, int b) { return a + b; }\n",
    );
    import(&course, &[main, helper], "");
    assert_eq!(points(&course), [100.0, 0.0]);
    import(&course, &[main], "");
    assert_eq!(course.grade().row("11/sum/1")["verdict"], "CE");
    import(&course, &[main, helper], "--latest");
    assert_eq!(points(&course), [100.0, 0.0]);
    import(
        &course,
        &[("Ann Lee_4_assignsubmission_file/notes.pdf", "?")],
        "",
    );
    assert_eq!(points(&course), [0.0, 0.0]);
}

#[test]
fn a_canvas_resubmission_replaces_the_work_unless_it_is_late() {
    let course = class(PAST_DEADLINE);
    let first = [
        ("ann_11_900_1.out", "3"),
        ("ann_11_901_2.out", "12"),
        ("bob_12_902_1.out", "3"),
        ("bob_12_903_2.out", "12"),
    ];
    import(&course, &first, "");
    course.grade();
    let second = [
        ("ann_11_910_1-1.out", "3"),
        ("bob_LATE_12_911_1-1.out", "3"),
    ];
    assert_has(
        &import(&course, &second, ""),
        &["Kept, because it was on time", "bob_12/sum/2.out"],
    );
    assert_eq!(points(&course), [50.0, 100.0]);
}

#[test]
fn a_renamed_file_is_the_next_attempt_and_does_not_get_round_the_limit() {
    let course = class("max_attempts = 1\n");
    import(&course, &[("ann_11_900_1.out", "wrong")], "");
    course.grade();
    import(&course, &[("ann_11_910_1-1.out", "3")], "");
    assert_eq!(points(&course), [0.0, 0.0]);
    assert_has(&course.run("history 11"), &["over the limit"]);
}

#[test]
fn nothing_is_withdrawn_unless_the_download_is_the_whole_submission() {
    let course = class("");
    import(&course, &[ANN_1, ANN_2, ("12/1.out", "3")], "");
    course.grade();
    import(&course, &[ANN_1], "--keep-missing");
    import(&course, &[("12/2.out", "12")], "");
    let torn = ("Ann Lee_4_assignsubmission_file/rest.zip", "PK");
    course.put(
        "torn.zip",
        zipped([ANN_1, torn].map(|(name, text)| (name, text, 1))),
    );
    assert_has(
        &course.exits(1, "import torn.zip --problem sum").err,
        &["Ann Lee_4: their earlier files still count"],
    );
    assert_eq!(points(&course), [100.0, 100.0]);
}

#[test]
fn a_file_that_was_put_there_by_hand_is_not_withdrawn() {
    let course = class("");
    import(&course, &[ANN_1, (ANN_2.0, "wrong")], "");
    course.grade();
    course.put("submissions/Ann Lee_4/sum/2.out", "12");
    let printed = import(&course, &[ANN_1], "");
    assert_has(&printed, &["Kept, because it has been changed"]);
    assert_lacks(&printed, &["Removed"]);
    assert_eq!(points(&course), [100.0, 0.0]);
}

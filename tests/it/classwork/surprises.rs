//! Tests that anything which could change a grade unnoticed is refused, or gives a warning.

use std::os::unix::fs::MetadataExt;

use crate::support::{Course, assert_has, assert_lacks, cp949};

fn sum_problem() -> Course {
    Course::with(&[
        ("problems/sum/1.in", "1 2"),
        ("problems/sum/1.ans", "3"),
        ("submissions/ann/sum/1.out", "3"),
    ])
}

#[test]
fn a_lost_database_stops_every_command_until_the_teacher_chooses() {
    let course = sum_problem();
    course.grade();
    course.shell("rm -r .dropjudge results/results.json");
    for command in ["grade", "watch", "export", "history ann", "grade"] {
        assert_has(
            &course.exits(2, command).err,
            &["Restore .dropjudge/", "delete results/"],
        );
    }
    course.shell("rm -r results");
    assert_eq!(course.grade().points("ann"), 100.0);
}

#[test]
fn correcting_an_answer_names_the_students_whose_right_output_was_marked_wrong() {
    let course = sum_problem();
    course.put("problems/sum/1.ans", "9");
    course.put("submissions/bob/sum/1.out", "5");
    course.grade();
    ["ann", "bob"]
        .iter()
        .for_each(|student| _ = course.put(format!("submissions/{student}/sum/1.out"), "7"));
    assert_eq!(course.grade().notices(), "");
    course.put("problems/sum/1.ans", "3");
    let results = course.grade();
    assert_has(
        &results.notices(),
        &["warning problems/sum/problem.toml: ann was told", "sum/1"],
    );
    assert_lacks(
        &(results.notices() + &course.report("ann").notices()),
        &["bob", "\nwarning"],
    );
    assert_eq!(results.points("ann"), 0.0);
    course.put("problems/sum/problem.toml", "[students.ann]\npoints = 100");
    assert_eq!(course.grade().notices(), "");
}

#[test]
fn a_folder_that_matches_a_student_only_by_its_ending_gives_a_warning() {
    let course = sum_problem();
    course.shell(
        "mv submissions/ann submissions/ann_2; printf 'id,name\\n1,A\\n2,B\\n' > roster.csv",
    );
    course.configure("[class]\nroster = 'roster.csv'\n");
    assert_has(
        &course.grade().notices(),
        &["warning submissions/ann_2", "counts for 2 (B)"],
    );
    course.configure("[class]\nroster = 'roster.csv'\n[class.aliases]\nann_2 = '1'\n");
    let results = course.grade();
    assert_eq!(results.points("1"), 100.0);
    assert_eq!(results.notices(), "");
}

#[test]
fn an_adjusted_score_above_the_problems_points_gives_a_warning() {
    let course = sum_problem();
    course.put(
        "problems/sum/problem.toml",
        "points = 40\n[students.ann]\npoints = 400\n",
    );
    assert_has(
        &course.grade().notices(),
        &["warning problems/sum/problem.toml:2", "400", "only 40"],
    );
}

#[test]
fn warnings_about_many_stray_files_are_cut_short_with_a_count() {
    let course = sum_problem();
    (0..300).for_each(|number| _ = course.put(format!("problems/sum/{number}.png"), ""));
    let notices = course.grade().notices();
    assert_eq!(notices.lines().count(), 21);
    assert_has(&notices, &["280 more warnings"]);
}

#[test]
fn a_guessed_encoding_is_named_to_the_teacher_and_to_a_failed_student() {
    let course = sum_problem();
    course.put("problems/sum/1.ans", cp949("합 3"));
    course.put("submissions/ann/sum/1.out", "합 3");
    course.put("submissions/bob/sum/1.out", cp949("합 4"));
    assert_eq!(course.grade().verdicts(), ["ann/sum/1 AC", "bob/sum/1 WA"]);
    assert_has(
        &course.read("results/students/bob/report.txt"),
        &["+ 합 4", "EUC-KR", "region = \"kr\""],
    );
    assert_has(
        &String::from_utf8_lossy(&course.command("doctor").output().unwrap().stdout),
        &["problems/sum/1.ans", "EUC-KR", "region = \"kr\""],
    );
}

#[test]
fn a_backup_restores_a_whole_workspace_even_if_its_folders_were_elsewhere() {
    let course = sum_problem();
    course.shell(
        "mkdir ../far; mv problems ../far/cases; printf 'id,name\\nann,A\\nbob,B\\n' > ../far/list.csv",
    );
    let far = course.path("../far").canonicalize().unwrap();
    course.configure(&format!(
        "[paths]\nproblems = '../far/cases' # shared\nstate = '{}/state'\n[class]\nroster = '../far/list.csv'\n",
        far.display()
    ));
    course.put(
        "../far/cases/sum/problem.toml",
        format!("feedback = 'verdict'\ndeadline = {}", course.moment()),
    );
    course.shell("mkdir -p submissions/bob/sum; ln ../far/cases/sum/1.ans submissions/bob/sum/1.out; mkfifo submissions/bob/pipe");
    let _daemon = course.watch();
    let grades = course.run("export");
    assert_has(&course.run("backup copy.tar.gz"), &["copy.tar.gz"]);
    assert_eq!(
        course.path("copy.tar.gz").metadata().unwrap().mode() & 0o777,
        0o600
    );

    let restored = Course::new();
    restored.shell(&format!(
        "tar -xzf '{}'",
        course.path("copy.tar.gz").display()
    ));
    assert_has(
        &restored.read("config.toml"),
        &["problems = \"problems\" # shared"],
    );
    assert_eq!(restored.run("export"), grades);
    assert_eq!(
        restored.grade().verdicts(),
        ["ann/sum/1 AC", "bob/sum/1 INVALID"]
    );
    assert_has(
        &course.exits(2, "backup submissions/ann/copy.tar.gz").err,
        &["outside"],
    );
}

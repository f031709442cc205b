//! Tests of the command line itself: its output streams, exit statuses and colour, and the smaller
//! commands such as `init`, `solve`, `check` and `doctor`.

use std::fs::File;
use std::process::Stdio;

use crate::support::{Course, GRID_2, Printed, WORDS_IN, WORDS_OUT, assert_has, assert_lacks};

#[test]
fn init_gives_an_example_that_shows_each_verdict_and_passes_the_checks() {
    let mut course = Course::new();
    course.open_to_all();
    course.run("init new");
    course.root.push("new");
    let verdicts = course.grade().verdicts().join("\n");
    assert_has(&verdicts, &[" AC", " WA", " PE", " MISSING"]);
    assert_eq!(course.grade().notices(), "");
    course.run("audit");
    assert_has(&course.run("doctor"), &["All is well"]);
}

#[test]
fn init_overwrites_nothing() {
    let course = Course::with(&[
        ("problems/1941/sample.in", "mine"),
        ("config.toml", "# mine"),
    ]);
    assert_has(&course.run("init"), &["kept 2 already there"]);
    assert_eq!(
        [
            course.read("problems/1941/sample.in"),
            course.read("config.toml")
        ],
        ["mine", "# mine"]
    );
}

#[test]
fn solve_reads_a_file_or_standard_input() {
    let course = Course::with(&[("words", WORDS_IN), ("bad", "YYYYY\nYYXYY\n")]);
    assert_eq!(course.run("solve BOGGLE words"), WORDS_OUT);
    assert_eq!(
        Printed::run(
            course
                .command("solve boggle")
                .stdin(File::open(course.path("words")).unwrap()),
            0
        )
        .out,
        WORDS_OUT
    );
    assert_has(
        &course.exits(2, "solve 1941 bad").err,
        &["bad:2: column 3", "S or Y"],
    );
    assert_has(
        &course.exits(2, "solve 1941 absent").err,
        &["cannot read absent"],
    );
}

#[test]
fn check_needs_no_workspace_and_gives_each_verdict() {
    let course = Course::with(&[
        ("in", WORDS_IN),
        ("AC", WORDS_OUT),
        ("WA", ""),
        ("PE", &WORDS_OUT.replace('\n', " ")),
    ]);
    course.shell("rm config.toml; mkfifo INVALID");
    File::create(course.path("OLE"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    for (verdict, status) in [("AC", 0), ("WA", 1), ("PE", 1), ("OLE", 1), ("INVALID", 1)] {
        assert!(
            course
                .exits(status, &format!("check boggle in {verdict}"))
                .out
                .starts_with(verdict)
        );
    }
    course.exits(2, "check boggle in absent");
}

#[test]
fn piped_output_has_colour_only_if_it_is_forced_and_no_color_is_unset() {
    let course = Course::with(&[("in", GRID_2), ("out", "3")]);
    let check = |settings: &[(&str, &str)]| {
        Printed::run(
            course.command("check 1941 in out").envs(settings.to_vec()),
            1,
        )
        .out
    };
    assert_lacks(&check(&[]), &["\x1B"]);
    assert_has(&check(&[("CLICOLOR_FORCE", "1")]), &["\x1B["]);
    assert_lacks(
        &check(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]),
        &["\x1B"],
    );
}

#[test]
fn logs_obey_rust_log_and_keep_out_of_the_results() {
    let course = Course::new();
    assert_eq!(course.exits(0, "grade").err, "");
    let printed = Printed::run(course.command("grade --json").env("RUST_LOG", "debug"), 0);
    assert_has(&printed.err, &["DEBUG"]);
    assert!(printed.out.starts_with("{\"version\":1"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Printed::run(
            Course::new()
                .command("completions bash")
                .stdout(Stdio::from(writer)),
            0
        )
        .err,
        ""
    );
}

#[test]
fn paths_are_relative_to_the_config_file() {
    let course = Course::with(&[
        ("cases/1941/1.in", GRID_2),
        ("week/submissions/ann/1941/1.out", "2"),
    ]);
    course.put("week/other.toml", "[paths]\nproblems = '../cases'\n");
    assert_has(&course.run("grade --config week/other.toml"), &["all AC"]);
    assert_eq!(course.read("week/results/expected/1941/1.ans"), "2\n");
}

#[test]
fn a_command_that_cannot_be_done_exits_with_status_2_and_gives_the_remedy() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    for (words, remedy) in [
        ("grade --config absent.toml", "dropjudge init"),
        ("show anne", "did you mean `ann`?"),
        ("show ann boggle", "the problems are 1941"),
        ("show ann 1941 7", "its cases are 1"),
        ("history ann --attempt 99", "leave out --attempt"),
        ("export --format moodle", "--worksheet"),
    ] {
        let printed = course.exits(2, words);
        assert_has(&printed.err, &[remedy]);
        assert_eq!(printed.out, "");
    }
}

#[test]
fn the_class_table_lines_up_for_hangul() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "2"),
        ("submissions/학생가나/1941/1.out", "2"),
    ]);
    assert_eq!(
        course.run("grade").rsplit("\n\n").next().unwrap(),
        "student   1941          total\nann        100  all AC    100\n학생가나   100  all AC    100\n"
    );
}

#[test]
fn doctor_finds_who_can_read_an_answer_or_a_classmates_folder() {
    let course = Course::with(&[
        ("problems/p/1.in", "1"),
        ("problems/p/1.ans", "2"),
        ("submissions/ann/p/1.out", "2"),
    ]);
    course.shell("chmod -R go+rX .");
    assert_has(&course.run("doctor"), &["no other user can read"]);
    course.open_to_all();
    let printed = course
        .command("doctor")
        .output()
        .map(|done| String::from_utf8(done.stdout).unwrap())
        .unwrap();
    // The system's temporary folder may itself keep other users out.
    if course
        .root
        .ancestors()
        .all(|folder| std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 1 == 1)
    {
        assert_has(
            &printed,
            &[
                "can read problems/p/1.ans",
                "chmod go-rwx problems",
                "look in submissions/ann",
                "2 checks failed",
            ],
        );
    }
    course.shell("chmod go-rwx problems; chmod o-rwx submissions/ann");
    course.run("doctor");
    course.put("config.toml", "[wach]\n");
    assert_has(&course.exits(1, "doctor").out, &["config.toml:1", "watch"]);
}

#[test]
fn show_says_why_a_problem_has_no_cases() {
    let course = Course::with(&[
        ("problems/1941/1.in", "SY\n"),
        ("submissions/ann/1941/1.out", "1"),
    ]);
    assert_has(
        &course.exits(2, "show ann 1941").err,
        &["problems/1941/1.in:1", "nothing to show"],
    );
}

//! Tests of `init --from`, which makes next term's workspace from an old course.

use crate::support::{Course, assert_has, assert_lacks, cp949, utf16};

const INIT: &str = "init ../next --from . --shift 52w";

/// Returns a graded course with the problem `sum`, and one student who has an extension and an
/// alias.
fn old_course() -> Course {
    let course = Course::with(&[
        ("roster.csv", "Name;ID;team\nAnn Lee;alee;red\n"),
        ("problems/sum/secret/1.in", "1 2"),
        ("problems/sum/secret/1.ans", "3"),
        (
            "problems/sum/problem.toml",
            "deadline = 2090-03-01T23:59:00+09:00 # at midnight\n\n\
             # She was ill.\n[students.alee]\ndeadline = 2090-03-08T23:59:00+09:00\n",
        ),
        ("submissions/anne/sum/1.out", "3"),
    ]);
    course.configure("[class] # ours\nroster = 'roster.csv'\n[class.aliases]\nanne = 'alee'\n");
    assert_eq!(course.grade().points("alee"), 100.0);
    course
}

fn files_in(course: &Course, folder: &str) -> String {
    course.shell(&format!("cd {folder} && find . ! -type d | LC_ALL=C sort"))
}

#[test]
fn the_problems_and_settings_are_copied_and_the_people_are_not() {
    let course = old_course();
    course.put("problems/.git/HEAD", "alee");
    course.put("problems/sum/problem.toml.bak", "[students.alee]");
    let snapshot = || course.shell("find . -printf '%p %s %T@ %m\\n' | sort");
    let before = snapshot();
    assert_has(
        &course.run(INIT),
        &[
            "1 problem (3 files)",
            "Moved 1 date later by 364d",
            "roster.csv",
        ],
    );
    assert_eq!(snapshot(), before);
    assert_eq!(
        files_in(&course, "../next"),
        "./config.toml\n./problems/sum/problem.toml\n./problems/sum/secret/1.ans\n./problems/sum/secret/1.in\n./roster.csv\n"
    );
    assert_eq!(
        course.read("../next/problems/sum/problem.toml"),
        "deadline = 2091-02-28T23:59:00+09:00 # at midnight\n"
    );
    assert!(
        course
            .read("../next/config.toml")
            .ends_with("[class] # ours\nroster = 'roster.csv'\n")
    );
    assert_eq!(
        course.read("../next/roster.csv"),
        "\u{FEFF}Name,ID,team\r\n"
    );
    course.run("grade --config ../next/config.toml");
}

#[test]
fn dates_move_at_any_depth_on_the_clock_of_the_time_zone() {
    let course = old_course();
    course.configure(
        "[class]\ntimezone = 'America/New_York'\n[defaults]\nopens = '2020-10-01 08:00-04:00'\n\
         [lti] # Moodle\nclient_id = 'abc'\n[sets.deadline]\nsections.F = { deadline = 2090-10-01T20:00:00-04:00 }\n",
    );
    let printed = course.exits(0, "init ../next --from config.toml --shift 9w");
    let settings = course.read("../next/config.toml");
    assert_has(
        &settings,
        &[
            "'2020-12-03 08:00-05:00'",
            "{ deadline = 2090-12-03T20:00:00-05:00 }",
        ],
    );
    assert_lacks(&settings, &["lti", "Moodle", "abc"]);
    assert_has(&printed.err, &["still in the past: config.toml:7."]);
}

#[test]
fn no_path_leads_back_to_the_old_course() {
    let course = old_course();
    course.shell("mv problems ../shared && mv roster.csv .. && mv submissions inbox");
    course.configure(&format!(
        "[paths]\nproblems = '../shared' # all\nsubmissions = './inbox'\nstate = '{}'\n[class]\nroster = '../roster.csv'\n",
        course.path(".dropjudge").display()
    ));
    assert_has(
        &course.run(INIT),
        &["new workspace: problems, state, roster."],
    );
    assert_has(
        &course.read("../next/config.toml"),
        &[
            "problems = \"problems\" # all\nsubmissions = './inbox'\nstate = \".dropjudge\"",
            "roster = \"roster.csv\"",
        ],
    );
    course.put("../next/inbox/bob/sum/1.out", "3");
    assert_has(
        &course.run("export --config ../next/config.toml"),
        &["bob,,,100"],
    );
}

#[test]
fn links_become_copies_unless_they_lead_to_peoples_files() {
    let course = old_course();
    course.shell(
        "mv problems/sum ../sum && ln -s ../../sum problems/sum && cd ../sum && chmod 700 secret \
         && ln -s secret/1.in 2.in && ln secret/1.ans 2.ans && ln -s nowhere broken && ln -s . loop \
         && ln -s ../course/submissions theirs && ln -s ../course/roster.csv list && ln -s ../course all",
    );
    let printed = course.exits(0, INIT);
    assert_has(&printed.out, &["Replaced 2 links"]);
    assert_has(
        &printed.err,
        &["sum/all, sum/list, sum/theirs", "sum/broken", "sum/loop"],
    );
    assert_eq!(
        files_in(&course, "../next/problems/sum"),
        "./2.ans\n./2.in\n./problem.toml\n./secret/1.ans\n./secret/1.in\n"
    );
    assert_eq!(
        course.shell("find ../next -type l -o -type f -links +1"),
        ""
    );
    assert_eq!(
        course.shell("stat -c %a ../next/problems/sum/secret"),
        "700\n"
    );
}

#[test]
fn settings_are_read_as_windows_saves_them() {
    let course = old_course();
    course.shell("rm problems/sum/problem.toml");
    course.put(
        "problems/sum/Problem.toml.txt",
        utf16("deadline = 2090-03-01T00:00:00Z\r\n[students.alee]\r\npoints = 1\r\n"),
    );
    course.put("config.toml", cp949("[class] # 알고리즘 수업의 설정\r\nregion = 'kr'\r\nroster = 'roster.csv' # from Ann Lee\r\n"));
    assert_has(
        &course.exits(0, INIT).err,
        &["may name a student of the old course: config.toml:3."],
    );
    assert_eq!(
        course.read("../next/problems/sum/Problem.toml.txt"),
        "deadline = 2091-02-28T00:00:00Z\n"
    );
    assert_has(
        &course.read("../next/config.toml"),
        &["# 알고리즘 수업의 설정"],
    );
}

#[test]
fn nothing_is_overwritten_and_nothing_is_put_among_the_old_files() {
    let course = old_course();
    course.put("../next/notes.txt", "mine");
    course.run(INIT);
    assert_eq!(course.read("../next/notes.txt"), "mine");
    assert_has(&course.exits(2, INIT).err, &["config.toml exists already"]);
    course.put("../other/.dropjudge/history", "");
    assert_has(
        &course.exits(2, "init ../other --from .").err,
        &[".dropjudge exists already"],
    );
    course.shell("ln -s course/submissions ../door");
    for folder in [
        "",
        ".",
        "problems/next",
        "../door/next",
        "new/../results/next",
    ] {
        assert_has(
            &course.exits(2, &format!("init {folder} --from .")).err,
            &["is part of the old course"],
        );
    }
}

#[test]
fn bad_input_is_named_and_leaves_nothing_behind() {
    for (file, content, message) in [
        (
            "problems/sum/problem.toml",
            "points = 1\ndeadline = 'Friday'",
            "problem.toml:2: this date cannot be moved",
        ),
        (
            "problems/sum/problem.toml",
            "\n\n[students.Ann Lee]",
            "problem.toml:3: ",
        ),
        (
            "config.toml",
            "[class]\ntimezone = 'Seoul'",
            "config.toml:2: this time zone is unknown",
        ),
        (
            "config.toml",
            "[paths]\nproblems = 7",
            "config.toml:2: expected a path",
        ),
        ("config.toml", "[paths]\nproblems = 'gone'", "cannot list"),
        // This fails only while writing, since one name cannot be both a folder and a file.
        (
            "config.toml",
            "[class]\nroster = 'problems'",
            "nothing was made",
        ),
    ] {
        let course = old_course();
        course.put(file, content);
        assert_has(
            &course
                .exits(2, "init ../years/next --from . --shift 1w")
                .err,
            &[message],
        );
        assert!(!course.path("../years").exists(), "{content}");
    }
    let course = Course::new();
    assert_has(
        &course.exits(2, "init next --from nowhere").err,
        &["there is no nowhere/config.toml"],
    );
    assert_has(
        &course.exits(2, "init next --from . --shift 1y").err,
        &["units s, m, h, d or w"],
    );
    assert_has(&course.exits(2, "init next --shift 1w").err, &["--from"]);
}

//! Tests of which runs of a program take place, and that one run leaves nothing for the next.

use crate::support::{Course, Printed, Results, assert_has};

/// Returns a course whose problem `p` takes programs. Each case's input and answer are both the
/// case's name, so a program that echoes its input is right.
pub fn echoing(settings: &str, cases: &[&str]) -> Course {
    let course = Course::with(&[(
        "problems/p/problem.toml",
        &format!("accepts = \"programs\"\n{settings}"),
    )]);
    for (case, ending) in cases.iter().flat_map(|case| [(case, "in"), (case, "ans")]) {
        course.put(format!("problems/p/{case}.{ending}"), case);
    }
    course
}

/// Grades the class, and returns only the verdicts, as in `AC WA AC`.
fn verdicts(course: &Course) -> String {
    course
        .grade()
        .verdicts()
        .iter()
        .map(|row| row.rsplit(' ').next().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn after_a_failure_only_the_later_secret_cases_of_its_group_are_skipped() {
    let groups = "[groups.\"secret/a\"]\npoints = 1\n[groups.\"secret/b\"]\npoints = 2\n[groups.open]\npoints = 4\n";
    let course = echoing(
        groups,
        &[
            "open/1",
            "open/2",
            "secret/a/1",
            "secret/a/2",
            "secret/a/3",
            "secret/b/3",
        ],
    );
    course.put(
        "submissions/ann/p/a.py",
        "print(input().replace('a/2', '').replace('n/1', ''))",
    );
    assert_eq!(verdicts(&course), "WA AC AC WA SKIPPED AC");
    assert_eq!(course.grade().points("ann"), 2.0);
    for report in
        ["txt", "html"].map(|ending| course.read(format!("results/students/ann/report.{ending}")))
    {
        assert_has(
            &report,
            &["SKIPPED: Not run, as an earlier case of its group failed"],
        );
    }

    course.put("problems/p/secret/a/2.ans", "secret/");
    assert_eq!(verdicts(&course), "WA AC AC AC AC AC");
    course.put("submissions/ann/p/a.py", "print(");
    assert_eq!(verdicts(&course), "CE CE CE CE CE CE");
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_run_finds_no_trace_of_the_previous_run() {
    let course = echoing("", &["1", "2", "3"]);
    course.configure("[programs]\nworkers = 1\n");
    let program = r#"
import os, socket, time
found = ["CapPrm:\t0000000000000000" not in open("/proc/self/status").read(), len(os.listdir("/proc/1/task")) != 1]
found += [sum(name.isdigit() for name in os.listdir("/proc")) > 2, len(open("/proc/net/tcp").readlines()) > 1]
for folder in ["/box", "/tmp", "/dev/shm", "/dev/pts", "/dev", "/"]:
    found += [os.path.exists(folder + "/note"), os.stat(folder).st_mtime == 7]
    for leave in [lambda: open(folder + "/note", "w"), lambda: os.utime(folder, (7, 7))]:
        try: leave()
        except OSError: pass
listener = socket.socket(socket.AF_UNIX)
listener.bind("\0note")
print(found if any(found) else input(), flush=True)
if os.fork() == 0: time.sleep(60)
"#;
    course.put("submissions/ann/p/a.py", program);
    course.put("submissions/bob/p/a.py", format!("{program}\n"));
    assert_eq!(verdicts(&course), "AC AC AC AC AC AC");

    // Run again with a `bwrap` wrapper that turns each `--cap-add` into `--cap-drop`. This imitates
    // a host that grants no capability inside a sandbox.
    let tools = tempfile::tempdir().unwrap();
    let wrapper = "#!/bin/bash\nall=(\"${@/#--cap-add/--cap-drop}\")\nPATH=/usr/local/bin:/usr/bin exec bwrap \"${all[@]}\"\n";
    course.put("bwrap", wrapper);
    course.shell(&format!(
        "install bwrap {0} && chmod 755 {0} && rm -r .dropjudge results",
        tools.path().display()
    ));
    let printed = Printed::run(course.command("grade --json").env("PATH", tools.path()), 0);
    assert!(
        Results::parse(&printed.out)
            .verdicts()
            .iter()
            .all(|row| row.ends_with(" AC")),
        "{}",
        printed.out
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn rejudge_runs_only_what_it_is_told_to_and_says_what_changed() {
    let course = echoing("max_attempts = 1\ncounterexamples = false\n", &["1"]);
    let tools = tempfile::tempdir().unwrap();
    course.shell(&format!("chmod 755 {}", tools.path().display()));
    course.configure(&format!(
        "[languages.python]\nmounts = [{:?}]\n",
        tools.path()
    ));
    let program = format!("print(open({:?}).read())", tools.path().join("answer"));
    course.put("submissions/ann/p/a.py", &program);
    course.put("submissions/bob/p/a.py", format!("{program}\n"));
    assert_eq!(verdicts(&course), "RTE RTE");

    std::fs::write(tools.path().join("answer"), "1").unwrap();
    assert_has(
        &course.run("rejudge p --student ann"),
        &["Ran 1 program again", "0 → 100 points", "1 RTE → AC"],
    );
    assert_eq!(verdicts(&course), "AC RTE");
    let _daemon = course.watch();
    assert_has(
        &course.run("rejudge"),
        &["Ran 2 programs again. 1 result changed", "bob"],
    );
    assert_eq!(course.grade().row("bob/p/1")["attempts"], 1);
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn rejudge_lists_what_a_languages_new_settings_changed_but_no_new_hand_in() {
    let course = echoing("counterexamples = false\n", &["1"]);
    course.put("submissions/ann/p/a.py", "assert False\nprint(1)");
    course.put("submissions/bob/p/a.py", "print(2)");
    assert_eq!(verdicts(&course), "RTE WA");

    course.configure("[languages.python]\nrun = \"python3 -O {source}\"\n");
    course.put("submissions/bob/p/a.py", "print(0 + 1)");
    assert_has(
        &course.run("rejudge p"),
        &["1 result changed", "ann", "0 → 100 points", "1 RTE → AC"],
    );
    assert_has(&course.run("rejudge p"), &["Nothing changed"]);
}

//! Tests that whatever a student puts in their folder affects only that student.

use std::fs::File;

use super::{ANN_OUTPUT, ANN_RESULT, one_case};
use crate::support::{Course, assert_has, assert_lacks};

#[test]
fn links_and_special_files_earn_nothing() {
    let course = one_case();
    course.put(ANN_OUTPUT, "2\n");
    course.put("problems/1941/1.ans", "2\n");
    course.grade();
    course.shell(
        "cd submissions; for s in soft own made pipe folder; do mkdir -p $s/1941; done; mkdir inner
         ln -s ../../ann/1941/1.out soft/1941/1.out; ln ../problems/1941/1.ans own/1941/1.out
         ln ../results/expected/1941/1.ans made/1941/1.out; mkfifo pipe/1941/1.out; mkdir folder/1941/1.out
         ln -s ../ann/1941 inner/1941; ln -s ann outer",
    );
    File::create(course.put("submissions/sparse/1941/1.out", ""))
        .unwrap()
        .set_len(40 << 30)
        .unwrap();
    let results = course.grade();
    let verdicts = results.verdicts().join(", ").replace("/1941/1", "");
    assert_eq!(
        verdicts,
        "ann AC, folder INVALID, inner MISSING, made INVALID, own INVALID, pipe INVALID, soft INVALID, sparse OLE"
    );
    assert_has(
        &results.notices(),
        &[
            "warning submissions/outer",
            "warning submissions/inner/1941",
        ],
    );
    course.shell("rm -r results problems/1941/1.ans; touch -c submissions/ann");
    assert_eq!(course.grade().row("made/1941/1")["verdict"], "INVALID");
}

#[test]
#[ignore = "needs root"]
fn a_device_a_link_to_a_classmates_file_and_an_unreadable_file_are_invalid() {
    let mut course = one_case();
    course.put(ANN_OUTPUT, "2\n");
    course.put("submissions/closed/1941/1.out", "2\n");
    course.run_as(4242);
    course.shell(
        "cd submissions; mkdir -p device/1941 thief/1941; mknod device/1941/1.out c 1 5
         chown -R 4243 thief closed; ln ann/1941/1.out thief/1941/1.out; chmod 600 closed/1941/1.out",
    );
    assert_eq!(
        course.grade().verdicts(),
        [
            "ann/1941/1 AC",
            "closed/1941/1 INVALID",
            "device/1941/1 INVALID",
            "thief/1941/1 INVALID"
        ]
    );
    course.shell("chmod 644 submissions/closed/1941/1.out");
    assert_eq!(course.grade().row("closed/1941/1")["verdict"], "AC");
}

#[test]
fn huge_or_deeply_nested_submissions_keep_reports_small_and_affect_no_classmate() {
    let course = one_case();
    let _daemon = course.watch();
    course.put(format!("submissions/deep/{}1.out", "d/".repeat(300)), "2\n");
    (0..3000)
        .for_each(|number| _ = course.put(format!("submissions/flood/1941/x{number}.out"), ""));
    course.put("submissions/long/1941/1.out", "7 ".repeat(2 << 20));
    course.put(ANN_OUTPUT, "2\n");
    course.await_verdict(ANN_RESULT, "AC");
    assert_has(
        &course.grade().notices(),
        &["nested this deep", "2980 more warnings"],
    );
    assert_eq!(course.shell("find results -type f -size +60k"), "");
}

#[test]
fn a_student_cannot_fill_the_database() {
    let course = one_case();
    course.configure("[limits]\nmax_history_mib = 1\n");
    for (digit, status) in [("3", 0), ("4", 1)] {
        course.put(ANN_OUTPUT, digit.repeat(600_000));
        course.exits(status, "grade");
        assert_eq!(course.published().row(ANN_RESULT)["attempts"], 1);
    }
    assert_has(&course.report("ann").notices(), &["max_history_mib"]);
}

#[test]
fn terminal_escapes_in_names_and_content_are_never_shown_raw() {
    const ESCAPE: &str = "\x1B]0;x\x07\u{9B}2J";
    let course = one_case();
    course.put(format!("submissions/={ESCAPE}/1941/1.out"), ESCAPE);
    course.put(format!("submissions/={ESCAPE}/1941/{ESCAPE}.out"), "");
    let daemon = course.watch();
    daemon.await_printed("Hardest");
    let commands = [
        "grade",
        "grade --json",
        &format!("show ={ESCAPE}"),
        &format!("history ={ESCAPE}"),
        "doctor",
        "export",
    ];
    let files = [
        "index.html".to_owned(),
        format!("students/={ESCAPE}/report.txt"),
        format!("students/={ESCAPE}/report.html"),
    ];
    for shown in commands
        .map(|words| course.run(words))
        .into_iter()
        .chain(files.map(|file| course.read(format!("results/{file}"))))
        .chain([daemon.printed()])
    {
        assert!(!shown.is_empty());
        assert_lacks(&shown, &["\x1B", "\x07", "\u{9B}"]);
    }
    assert_has(&course.run("export"), &["\n'="]);
}

#[test]
#[cfg(target_os = "linux")]
fn folder_names_that_are_not_utf8_stay_separate_students() {
    use std::os::unix::ffi::OsStrExt;
    let course: Course = one_case();
    let _daemon = course.watch();
    for (name, answer) in [
        (&b"a\xFF"[..], "2"),
        (b"a\xFE", "1"),
        (b"\xC7\xD0\xBB\xFD", "2"),
    ] {
        course.put(
            std::ffi::OsStr::from_bytes(&[b"submissions/", name, b"/1941/1.out"].concat()),
            answer,
        );
    }
    [
        (r"a\xFF/1941/1", "AC"),
        ("aţ/1941/1", "WA"),
        ("학생/1941/1", "AC"),
    ]
    .iter()
    .for_each(|(key, verdict)| _ = course.await_verdict(key, verdict));
}

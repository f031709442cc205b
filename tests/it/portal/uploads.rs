//! Tests of uploads. An upload is stored as an attempt, and then copied to the student's folder.

use std::fs::File;

use serde_json::json;

use super::{attempts, class};
use crate::support::{Course, GRID_2, assert_has, assert_lacks, eventually, until, zipped};

/// Lists every file under `submissions/`, one on each line.
fn submitted_files(course: &Course) -> String {
    course.shell("cd submissions; find . -type f | sort")
}

#[test]
fn an_upload_with_a_receipt_survives_a_kill_as_an_attempt_and_a_file() {
    let course = class("");
    // With this settle time the daemon reads no file from a folder during the test, so any stored
    // attempt must have come from the upload itself.
    course.put(
        "config.toml",
        course
            .read("config.toml")
            .replace("settle_ms = 10", "settle_ms = 600000"),
    );
    course.grade();
    let daemon = course.watch();
    course.grade();
    let link = course.link("ann");
    let ids = ["1", "5", "2"].map(|output| {
        link.upload("1941", &[("open.out", output)]).json(200)["attempts"][0].clone()
    });
    drop(daemon);
    let stored: Vec<_> = attempts(&course, "ann")
        .iter()
        .map(|it| json!([it["id"], it["verdict"], it["counted"]]))
        .collect();
    assert_eq!(
        stored,
        [
            json!([ids[0], "WA", false]),
            json!([ids[1], "WA", false]),
            json!([ids[2], "AC", true])
        ]
    );
    assert_eq!(submitted_files(&course), "./ann/1941/open.out\n");
    assert_eq!(course.read("submissions/ann/1941/open.out"), "2");
    assert_eq!(course.grade().row("ann/1941/open")["attempts"], 3);
    course.run("doctor");
}

#[test]
fn the_last_upload_counts_whatever_it_is_called() {
    let course = class("");
    let _daemon = course.watch();
    let link = course.link("ann");
    let ids = [
        ("open.out", "2"),
        ("OPEN (1).txt", "7"),
        ("open.out", "2"),
        ("open.ans", "2"),
    ]
    .map(|file| {
        link.upload("1941", &[file]).json(200)["attempts"][0]
            .as_u64()
            .unwrap()
    });
    assert_eq!(ids, [1, 2, 3, 3]);
    let results = course.grade();
    assert_eq!(results.row("ann/1941/open")["verdict"], "AC");
    assert_eq!(results.notices(), "");
}

#[test]
fn a_zip_is_opened_as_a_dropped_folder_would_be() {
    let course = class("");
    let _daemon = course.watch();
    let zip = zipped([
        ("hw/open.out", "2", 1),
        ("hw/secret/hidden.out", "3546", 1),
        ("hw/open.in", "", 1),
        ("hw/a.py", "", 1),
        ("__MACOSX/._x", "", 1),
    ]);
    assert_eq!(
        course
            .link("ann")
            .upload("1941", &[("hw.zip", zip)])
            .json(200)["attempts"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        submitted_files(&course),
        "./ann/1941/open.out\n./ann/1941/secret/hidden.out\n"
    );
    assert_eq!(course.report("ann").points("ann"), 100.0);
}

#[test]
fn two_pasted_texts_and_a_file_named_in_cp949_are_all_taken() {
    let course = class("");
    course.put("problems/1941/합.in", GRID_2);
    let _daemon = course.watch();
    let part = |parameters: &[u8], content: &str| {
        let start = &b"--edge\r\nContent-Disposition: form-data; "[..];
        [start, parameters, b"\r\n\r\n", content.as_bytes(), b"\r\n"].concat()
    };
    let form = [
        part(b"name=\"name\"", "open.out"),
        part(b"name=\"text\"", "2"),
        part(b"name=\"name\"", "hidden.out"),
        part(b"name=\"text\"", "3546"),
        part(b"name=\"file\"; filename=\"\xC7\xD5.out\"", "2"),
        b"--edge--\r\n".to_vec(),
    ];
    let receipt = course
        .link("ann")
        .post_form("1941", form.concat())
        .unwrap()
        .json(200);
    assert_eq!(receipt["attempts"].as_array().unwrap().len(), 3);
    assert_eq!(course.grade().points("ann"), 100.0);
}

#[test]
fn a_refusal_says_why_and_stores_nothing() {
    let course = class("[limits]\nmax_file_mib = 1\n");
    course.put("problems/other/open.in", "1");
    course.put("problems/other/open.ans", "2");
    let _daemon = course.watch();
    let link = course.link("ann");
    let large = vec![b'2'; (1 << 20) + 1];
    let right = ("open.out", b"2".to_vec());
    for (name, content, status, words) in [
        (
            "essay.out",
            vec![],
            422,
            "the names expected are open.out, secret/hidden.out",
        ),
        (
            "../../bob/1941/hidden.out",
            vec![],
            422,
            "cannot be a file's name",
        ),
        ("open.txt", vec![], 422, "both for case open"),
        ("a.zip", b"PK".to_vec(), 422, "cannot be unpacked"),
        (
            "a.zip",
            zipped([("notes.docx", "", 1)]),
            422,
            "notes.docx: this fits no case",
        ),
        (
            "a.zip",
            zipped([("other/hidden.out", "1", 1)]),
            422,
            "fits no case",
        ),
        (
            "hidden.out",
            large.clone(),
            413,
            "is 1.1 MiB, which is over the limit of 1 MiB. An output usually",
        ),
        (
            "a.zip",
            zipped([("hidden.out", &large, 1)]),
            413,
            "limit of 1 MiB",
        ),
        (
            "hidden.out",
            large.repeat(10),
            413,
            "more than 8 MiB together",
        ),
    ] {
        let reply = link.upload("1941", &[right.clone(), (name, content)]);
        assert_has(
            reply.json(status)["error"].as_str().unwrap(),
            &["Nothing was handed in", words],
        );
    }
    assert_has(&link.upload("1941", &[("", "")]).text(), &["Choose a file"]);
    assert_eq!(attempts(&course, "ann").len(), 0);
    assert_eq!(submitted_files(&course), "");
}

#[test]
fn an_upload_within_an_extension_is_on_time_and_cannot_lower_the_score() {
    let course = class("");
    course.put("submissions/ann/1941/open.out", "2");
    course.grade();
    let own_deadlines = "[students.ann]\ndeadline = 2200-01-01T00:00:00Z\n[students.bob]\ndeadline = 2001-01-01T00:00:00Z";
    course.put(
        "problems/1941/problem.toml",
        format!("deadline = {}\n{own_deadlines}", course.moment()),
    );
    let _daemon = course.watch();
    let link = course.link("ann");
    assert_eq!(
        link.upload("1941", &[("open.out", "1")]).json(200)["late"],
        false
    );
    assert_eq!(course.grade().points("ann"), 50.0);
    assert_has(
        &link.get("/problems/1941").text(),
        &["(your extension)", "scored by the earlier deadline"],
    );
    assert_lacks(
        &course.link("bob").get("/problems/1941").text(),
        &["(your extension)"],
    );
}

#[test]
fn an_upload_that_is_late_or_over_the_limit_is_stored_and_the_page_says_so() {
    let course = class("");
    course.put(
        "problems/1941/problem.toml",
        "deadline = 2001-01-01T00:00:00Z\nmax_attempts = 1\nlate_penalty = 0.5",
    );
    let _daemon = course.watch();
    let link = course.link("ann");
    assert_has(
        &link.get("/problems/1941").text(),
        &[
            "The deadline has passed",
            "Late work loses 50%",
            "1 attempt</b> left",
        ],
    );
    let flags = |output| {
        let receipt = link.upload("1941", &[("open.out", output)]).json(200);
        json!([receipt["late"], receipt["over_limit"]])
    };
    assert_eq!(
        [flags("2"), flags("3")],
        [json!([true, false]), json!([false, true])]
    );
    assert_has(
        &link.get("/problems/1941").text(),
        &[
            "No attempts are left for open",
            "counts, late",
            "over the limit",
        ],
    );
    assert_eq!(course.grade().points("ann"), 25.0);
}

#[test]
fn an_upload_is_on_time_however_long_the_judge_is_held_up() {
    let course = class("");
    let _daemon = course.watch();
    let link = course.link("ann");
    // Hold the lock that `import` takes, which stops any pass from reading a folder.
    let filing = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(course.path(".dropjudge/filing.lock"))
        .unwrap();
    filing.lock().unwrap();
    let deadline = std::thread::scope(|threads| {
        let upload = threads.spawn(|| link.upload("1941", &[("open.out", "2")]));
        until("the last byte", || course.path("submissions/ann").exists());
        // The file system's clock lags behind the judge's by up to a tick, so wait until both have
        // passed the deadline.
        let deadline = jiff::Timestamp::now();
        until("the deadline to pass", || course.moment() > deadline);
        filing.unlock().unwrap();
        upload.join().unwrap().json(200);
        deadline
    });
    course.put(
        "problems/1941/problem.toml",
        format!("deadline = {deadline}"),
    );
    assert_eq!(course.grade().points("ann"), 50.0);
}

#[test]
fn a_large_upload_is_stored_whole_before_its_receipt() {
    let course = class("");
    let daemon = course.watch();
    let large = "1 2 3 4 5 6 7\n".repeat(200_000);
    course
        .link("ann")
        .upload("1941", &[("open.out", &*large), ("hidden.out", "3546")])
        .json(200);
    drop(daemon);
    let sizes: Vec<_> = attempts(&course, "ann")
        .iter()
        .map(|it| it["size"].as_u64().unwrap() as usize)
        .collect();
    assert_eq!(sizes, [large.len(), 4]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_refusal_that_leaves_the_last_file_in_place() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let course = class("");
    let daemon = course.watch();
    let link = course.link("ann");
    link.upload("1941", &[("open.out", "2")]).json(200);
    let limit_files_to = |current| {
        prlimit(
            Some(daemon.pid()),
            Resource::Fsize,
            Rlimit {
                current,
                maximum: None,
            },
        )
        .unwrap()
    };
    // A limit on the size of files stands in for a full disk. The database's next page does not
    // fit.
    limit_files_to(Some(1000));
    for output in ["7".to_owned(), "7".repeat(2000)] {
        let refusal = link
            .upload("1941", &[("open.out", &output), ("hidden.out", &output)])
            .json(507);
        assert_has(
            refusal["error"].as_str().unwrap(),
            &["Nothing was handed in", "disk may be full"],
        );
    }
    limit_files_to(None);
    assert!(eventually(|| course.json("status")["healthy"] == true));
    assert_eq!(submitted_files(&course), "./ann/1941/open.out\n");
    assert_eq!(course.read("submissions/ann/1941/open.out"), "2");
    assert_eq!(course.grade().points("ann"), 50.0);
    assert_eq!(attempts(&course, "ann").len(), 1);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_can_be_uploaded_as_loose_files_as_a_zip_or_one_file_at_a_time() {
    let course = class("");
    course.put("problems/1941/problem.toml", "accepts = 'programs'");
    let _daemon = course.watch();
    let link = course.link("ann");
    let hand_in = |files: &[(&str, Vec<u8>)], verdict: &str| {
        assert_eq!(
            link.upload("1941", files).json(200)["attempts"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        let results = course.grade();
        assert_eq!(results.row("ann/1941/open")["verdict"], verdict);
        assert_eq!(results.notices(), "");
    };
    hand_in(&[("first.py", "print(2)".into())], "AC");
    hand_in(
        &[
            ("main.py", "from util import N\nprint(N)".into()),
            ("util.py", "N = 1".into()),
            ("README", vec![]),
        ],
        "WA",
    );
    hand_in(&[("util.py", "N = 2".into())], "AC");
    hand_in(
        &[("v3.zip", zipped([("v3/solve.py", "print(3)", 1)]))],
        "WA",
    );
    hand_in(&[("first.py", "print(2)".into())], "AC");
    assert_has(
        &link
            .upload("1941", &[("open.out", "2")])
            .json(422)
            .to_string(),
        &["takes source code"],
    );
    assert_has(
        &link
            .upload("1941", &[("helper.c", "int f(void) { return 2; }")])
            .json(422)
            .to_string(),
        &["entry point"],
    );
    assert_eq!(attempts(&course, "ann").len(), 5);
    assert!(!course.path("submissions/ann/1941/helper.c").exists());
}

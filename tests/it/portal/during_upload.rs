//! Tests of what happens when the workspace changes while an upload is on its way.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;

use super::{attempts, class};
use crate::support::portal::{FORM, Link, PORTAL, form};
use crate::support::{Course, GRID_2, TIMEOUT, assert_has};

/// Uploads the right answer to the case `open`, and calls `meanwhile` between the request's headers
/// and its body. Returns the raw reply.
fn upload_around(link: &Link, meanwhile: impl FnOnce()) -> String {
    let body = form(&[("open.out", "2")]);
    let (host, path) = link.parts();
    let mut client = TcpStream::connect(host).unwrap();
    client.set_read_timeout(Some(TIMEOUT)).unwrap();
    let head = format!(
        "POST {path}/problems/1941 HTTP/1.1\r\nHost: x\r\nAccept: application/json\r\nConnection: close\r\n\
         Expect: 100-continue\r\nContent-Type: {FORM}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    client.write_all(head.as_bytes()).unwrap();
    // The server sends "100 Continue" once it has found the student and the problem, and then waits
    // for the body.
    let mut go_on = *b"HTTP/1.1 100 Continue\r\n\r\n";
    client.read_exact(&mut go_on).unwrap();
    assert_eq!(&go_on[..12], b"HTTP/1.1 100");
    meanwhile();
    client.write_all(&body).unwrap();
    let mut reply = String::new();
    client.read_to_string(&mut reply).unwrap();
    reply
}

/// A rename is tested in two ways: without waiting for the daemon to notice it, and after making
/// sure that the daemon has.
const NOTICED: [bool; 2] = [false, true];

#[test]
fn a_student_who_is_renamed_during_an_upload_stays_one_student() {
    for is_noticed in NOTICED {
        let course = Course::with(&[
            ("problems/1941/open.in", GRID_2),
            ("submissions/ann/1941/open.out", "1"),
        ]);
        course.configure(PORTAL);
        let _daemon = course.watch();
        let reply = upload_around(&course.link("ann"), || {
            course.shell("mv submissions/ann submissions/anna");
            if is_noticed {
                course.grade();
            }
        });
        assert_has(&reply, &["200 OK"]);
        assert_eq!(course.grade().verdicts(), ["anna/1941/open AC"]);
        assert_eq!(
            course.shell("ls submissions; cat submissions/*/*/*"),
            "anna\n2"
        );
    }
}

#[test]
fn an_attempt_follows_a_problem_that_is_renamed() {
    for is_noticed in NOTICED {
        let course = class("");
        let _daemon = course.watch();
        let reply = upload_around(&course.link("ann"), || {
            course.shell(
                "echo \"solver = '1941'\" > problems/1941/problem.toml; mv problems/1941 problems/week1",
            );
            if is_noticed {
                course.grade();
            }
        });
        assert_has(&reply, &["200 OK"]);
        assert_has(
            &reply.replace(char::is_whitespace, ""),
            &["\"attempts\":[1]"],
        );
        let row = course.grade().row("ann/week1/open");
        assert_eq!(row["verdict"], "AC");
        assert_eq!(row["attempts"], 1);
    }
}

#[test]
fn an_upload_for_a_problem_that_is_removed_is_refused() {
    let course = class("");
    let _daemon = course.watch();
    let reply = upload_around(&course.link("ann"), || {
        course.shell("rm -r problems/1941");
        course.grade();
    });
    assert_has(
        &reply,
        &[
            "409 Conflict",
            "Nothing was handed in",
            "changed the problem",
        ],
    );
    assert!(attempts(&course, "ann").is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn an_unfinished_file_neither_blocks_an_upload_nor_is_lost_to_it() {
    let course = class("");
    fs::create_dir_all(course.path("submissions/ann/1941")).unwrap();
    let _daemon = course.watch();
    let mut unfinished = File::create(course.path("submissions/ann/1941/open.out")).unwrap();
    unfinished.write_all(b"7").unwrap();
    course
        .link("ann")
        .upload("1941", &[("open.out", "2")])
        .json(200);
    assert_eq!(course.report("ann").row("ann/1941/open")["verdict"], "AC");

    course.moment();
    unfinished.write_all(b"7").unwrap();
    drop(unfinished);
    assert_eq!(course.await_verdict("ann/1941/open", "WA")["attempts"], 2);
}

#[test]
fn the_folders_copy_of_an_upload_is_no_new_attempt_until_it_is_moved_to_another_case() {
    let course = class("");
    let _daemon = course.watch();
    let link = course.link("ann");
    link.upload("1941", &[("open.out", "3546")]).json(200);
    link.upload("1941", &[("open.txt", "2")]).json(200);
    assert_eq!(course.grade().points("ann"), 50.0);
    course.shell("mv submissions/ann/1941/open.out submissions/ann/1941/hidden.out");
    assert_eq!(course.grade().points("ann"), 100.0);
    assert_eq!(attempts(&course, "ann").len(), 3);
}

#[test]
fn the_reply_and_the_history_agree_when_a_file_lies_in_a_build_folder() {
    let course = class("");
    course.put("problems/1941/problem.toml", "accepts = 'programs'");
    let _daemon = course.watch();
    let files = [
        ("main.c", "int main(void) { return 0; }"),
        ("build/x.c", "int x;"),
    ];
    let receipt = course.link("ann").upload("1941", &files).json(200);
    assert_eq!(
        receipt["attempts"].as_array().unwrap(),
        &[attempts(&course, "ann")[0]["id"].clone()]
    );
}

//! Tests of the limits that stop one student from using up the portal's capacity.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use super::class;
use crate::support::portal::{FORM, Link};
use crate::support::{TIMEOUT, assert_has, until};

/// Sends raw text to the portal, and leaves the connection open. `LINK` in the text stands for the
/// link's path.
fn send(link: &Link, request: &str) -> TcpStream {
    let mut client = TcpStream::connect(link.parts().0).unwrap();
    client.set_read_timeout(Some(TIMEOUT)).unwrap();
    client
        .write_all(request.replace("LINK", link.parts().1).as_bytes())
        .map(|()| client)
        .unwrap()
}

/// Reads the status code of the reply.
fn status(client: &TcpStream) -> String {
    BufReader::new(client)
        .lines()
        .next()
        .unwrap()
        .unwrap()
        .split(' ')
        .nth(1)
        .unwrap()
        .to_owned()
}

/// Starts an upload that claims to have this many bytes, and never finishes it.
fn begin_upload(link: &Link, bytes: u64) -> TcpStream {
    send(
        link,
        &format!(
            "POST LINK/problems/1941 HTTP/1.1\r\nHost: x\r\nContent-Type: {FORM}\r\nContent-Length: {bytes}\r\n\r\n--edge"
        ),
    )
}

#[test]
fn the_limit_on_uploads_per_minute_applies_to_each_student_separately() {
    let course = class("uploads_per_minute = 2\n");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let replies = ["1", "2", "3"].map(|output| ann.upload("1941", &[("open.out", output)]));
    assert_has(&replies[2].json(429).to_string(), &["2 uploads a minute"]);
    assert!(replies[2].headers.contains_key("retry-after"));
    assert_eq!(course.read("submissions/ann/1941/open.out"), "2");
    course
        .link("bob")
        .upload("1941", &[("open.out", "2")])
        .json(200);
}

#[test]
fn a_huge_upload_is_refused_before_it_is_sent() {
    let course = class("");
    let _daemon = course.watch();
    assert_eq!(status(&begin_upload(&course.link("ann"), 1 << 40)), "413");
}

#[test]
fn stalled_uploads_and_open_pages_hold_up_only_their_own_student() {
    let course = class("uploads_per_minute = 1000\n");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let bob = course.link("bob");
    let streams: Vec<_> = (0..9)
        .map(|_| send(&ann, "GET LINK/events HTTP/1.1\r\nHost: x\r\n\r\n"))
        .map(|it| (status(&it), it))
        .collect();
    assert_eq!([&streams[7].0, &streams[8].0], ["200", "429"]);
    let mut stalled: Vec<_> = (0..50).map(|_| send(&ann, "GET /")).collect();
    until("ann to reach her limit of requests", || {
        stalled.push(begin_upload(&ann, 1000));
        ann.get("").status == 429
    });
    bob.upload("1941", &[("open.out", "2")]).json(200);
    drop(stalled);
    until("ann to be served again", || ann.get("").status == 200);
}

//! Tests of the dashboard's server through plain HTTP. `browser::class` tests its pages in a
//! browser.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::{Course, GRID_3546, assert_has, assert_lacks, http, until};

/// Settings that turn the dashboard on, at any free port.
pub const ANY_PORT: &str = "[dashboard]\nlisten = '127.0.0.1:0'\n";

fn with_dashboard() -> Course {
    let course = Course::with(&[
        ("problems/1941/secret/1.in", GRID_3546),
        ("submissions/ann/1941/1.out", "1474"),
    ]);
    course.configure(ANY_PORT);
    course
}

/// Returns the dashboard's `host:port`, and its access token.
fn address(course: &Course) -> (String, String) {
    let status = course.json("status");
    let (host, token) = status["dashboard"]
        .as_str()
        .unwrap()
        .strip_prefix("http://")
        .unwrap()
        .split_once("/?token=")
        .unwrap();
    (host.to_owned(), token.to_owned())
}

#[test]
fn every_route_needs_the_token_and_a_local_host_header() {
    let course = with_dashboard();
    let daemon = course.watch();
    course.await_verdict("ann/1941/secret/1", "WA");
    let (host, token) = address(&course);
    daemon.await_printed(&token);
    for route in [
        "/?",
        "/student?id=ann&",
        "/attempt?id=1&",
        "/compare?problem=1941&first=ann&second=ann&",
        "/events?",
    ] {
        let get = |query: &str| http().get(format!("http://{host}{route}{query}"));
        for refused in [
            get(""),
            get("token="),
            get(&format!("token={token}0")),
            get(&format!("token={token}")).header("Host", "example.com"),
        ] {
            assert_eq!(refused.call().unwrap().status(), 403, "{route}");
        }
        let response = get(&format!("token={token}")).call().unwrap();
        assert_eq!(response.status(), 200, "{route}");
        let policy = response.headers()["content-security-policy"]
            .to_str()
            .unwrap();
        assert_has(policy, &["default-src 'none'"]);
        assert_lacks(policy, &["unsafe"]);
    }
    assert_eq!(
        http()
            .post(format!("http://{host}/?token={token}"))
            .send("")
            .unwrap()
            .status(),
        405
    );
    assert_eq!(
        http()
            .get(format!("http://{host}/student?id=../ann&token={token}"))
            .call()
            .unwrap()
            .status(),
        404
    );
    let page = http()
        .get(format!("http://{host}/student?id=ann&token={token}"))
        .call()
        .unwrap()
        .body_mut()
        .read_to_string()
        .unwrap();
    assert_has(&page, &["3546", "1941/paths-only", "Attempts"]);
    assert_eq!(
        course.shell(&format!("grep -rl {token} . || true")),
        "./.dropjudge/token\n"
    );
    drop(daemon);
    let _daemon = course.watch();
    assert_eq!(address(&course).1, token);
}

#[test]
fn stuck_clients_hold_up_neither_grading_nor_other_clients() {
    let course = with_dashboard();
    let _daemon = course.watch();
    let (host, token) = address(&course);
    let open = |request: &str| {
        let mut client = TcpStream::connect(&host).unwrap();
        client
            .write_all(request.as_bytes())
            .map(|()| client)
            .unwrap()
    };
    let events = format!("GET /events?token={token} HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let _stuck: Vec<_> = (0..40)
        .flat_map(|_| [open("GET / HT"), open(&events)])
        .collect();
    let mut heard = BufReader::new(open(&events))
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("data:"));
    assert!(heard.next().is_some());
    course.put("submissions/ann/1941/1.out", "3546");
    course.await_verdict("ann/1941/secret/1", "AC");
    assert!(heard.next().is_some());
}

#[test]
fn a_busy_port_is_a_warning_until_it_is_free() {
    let course = with_dashboard();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    course.configure(&format!(
        "[dashboard]\nlisten = '{}'\n",
        taken.local_addr().unwrap()
    ));
    let _daemon = course.watch();
    course.await_verdict("ann/1941/secret/1", "WA");
    assert_has(
        &course.grade().notices(),
        &["warning config.toml", "cannot listen"],
    );
    assert!(course.json("status")["dashboard"].is_null());
    drop(taken);
    until("the port", || course.grade().notices().is_empty());
    assert!(course.json("status")["dashboard"].is_string());
    course.configure("");
    until("the dashboard to close", || {
        course.json("status")["dashboard"].is_null()
    });
}

#[test]
fn no_one_client_can_take_every_connection() {
    let course = with_dashboard();
    let _daemon = course.watch();
    let (host, token) = address(&course);
    let open = |request: &str| {
        TcpStream::connect(&host)
            .and_then(|mut client| client.write_all(request.as_bytes()).map(|()| client))
            .unwrap()
    };
    let events = format!("GET /events?token={token} HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let streams: Vec<_> = (0..130)
        .map(|_| open(&events))
        .map(|it| (BufReader::new(&it).lines().next().unwrap().unwrap(), it))
        .collect();
    assert_has(&streams[129].0, &["429"]);
    let _idle: Vec<_> = (0..130).map(|_| open("")).collect();
    assert_eq!(
        http()
            .get(format!("http://{host}/?token={token}"))
            .call()
            .unwrap()
            .status(),
        200
    );
}

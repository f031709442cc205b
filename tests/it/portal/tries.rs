//! Tests of running a program through the portal without handing it in.

use serde_json::{Value, json};

use super::{attempts, class};
use crate::support::portal::{Link, Reply, form};
use crate::support::queue::Queue;
use crate::support::{Course, assert_has, assert_lacks, until};

const ADD: &str = "print(sum(map(int, input().split())))";

/// Returns the portal's class with the problem `sum`, which has an open and a secret case.
fn class_with_sum(portal_settings: &str, problem_settings: &str) -> Course {
    let course = class(portal_settings);
    let settings = format!("accepts = 'programs'\ncounterexamples = false\n{problem_settings}");
    for (file, content) in [
        ("problem.toml", settings.as_str()),
        ("1.in", "1 2\n"),
        ("1.ans", "3\n"),
        ("secret/2.in", "8001 8002\n"),
        ("secret/2.ans", "16003\n"),
    ] {
        course.put(format!("problems/sum/{file}"), content);
    }
    course
}

fn try_files(link: &Link, files: &[(&str, &str)], input: Option<&str>) -> Reply {
    let input = input.map(|input| {
        format!("--edge\r\nContent-Disposition: form-data; name=\"input\"\r\n\r\n{input}\r\n")
    });
    let body = [input.unwrap_or_default().into_bytes(), form(files)].concat();
    link.post_form("sum/try", body).unwrap()
}

/// Tries a Python program, and returns each run as its case, verdict and output.
fn runs(link: &Link, source: &str, input: Option<&str>) -> Value {
    let reply = try_files(link, &[("a.py", source)], input).json(200);
    let runs = reply["runs"].as_array().unwrap().iter();
    runs.map(|run| json!([run["case"], run["verdict"], run["output"]]))
        .collect()
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_try_runs_the_open_cases_or_the_students_input_and_stores_nothing() {
    let course = class_with_sum("", "max_attempts = 1");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let database =
        || course.shell("cat $(find . -name 'history.sqlite*') | grep -ac marker || true");
    assert_eq!(runs(&ann, ADD, None), json!([["1", "AC", "3\n"]]));
    assert_eq!(
        runs(&ann, "print(input())", None),
        json!([["1", "WA", "1 2\n"]])
    );
    assert_eq!(
        runs(&ann, ADD, Some("20 22")),
        json!([[null, null, "42\n"]])
    );
    assert_eq!(
        runs(&ann, "print(ascii(open(0).read()))", Some("a\r\nb")),
        json!([[null, null, "'a\\nb\\n'\n"]])
    );
    assert_eq!(
        runs(&ann, "print('before')\n1 / 0", Some("")),
        json!([[null, "RTE", "before\n"]])
    );
    let long = format!("# {}\nprint('marker' * 100000)", "x".repeat(300 << 10));
    let reply = try_files(&ann, &[("a.py", &long)], None).json(200);
    assert_eq!(reply["runs"][0]["output_cut"], true);
    let failure = try_files(&ann, &[("a.c", "int main( {")], None).json(200);
    assert_eq!(failure["runs"][0]["verdict"], "CE");
    assert_has(failure["runs"][0]["log"].as_str().unwrap(), &["error"]);

    assert_eq!(attempts(&course, "ann").len(), 0);
    assert_eq!(course.shell("find submissions -type f"), "");
    assert_eq!(database(), "0\n");
    ann.upload("sum", &[("a.py", &long)]).json(200);
    assert_ne!(database(), "0\n");
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_try_may_send_only_the_file_that_changed() {
    let course = class_with_sum("", "");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let main = ("main.py", "import calc\nprint(calc.answer)");
    ann.upload("sum", &[main, ("calc.py", "answer = 0")])
        .json(200);
    let reply = try_files(&ann, &[("calc.py", "answer = 3")], None).json(200);
    assert_eq!(reply["runs"][0]["verdict"], "AC");
    assert_eq!(attempts(&course, "ann").len(), 1);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_try_shows_what_a_checker_tells_the_student_and_nothing_else() {
    let course = class_with_sum("", "checker = 'check.py'");
    course.put(
        "problems/sum/check.py",
        "import sys\nif input().strip() == open(sys.argv[2]).read().strip(): exit(42)\n\
         open(sys.argv[3] + 'teammessage.txt', 'w').write('for-the-student')\n\
         open(sys.argv[3] + 'judgemessage.txt', 'w').write('for-the-teacher')\nexit(43)",
    );
    let _daemon = course.watch();
    let ann = course.link("ann");
    until("the problem to be ready", || {
        ann.get("/problems/sum").text().contains("id=\"try\"")
    });
    assert_eq!(runs(&ann, ADD, None), json!([["1", "AC", "3\n"]]));
    assert_eq!(runs(&ann, ADD, Some("5 5")), json!([[null, null, "10\n"]]));
    let page = ann.submit_in_browser("sum/try", form(&[("a.py", "print(0)")]));
    assert_has(&page, &["for-the-student", "only a try"]);
    assert_lacks(&page, &["for-the-teacher", "8001", "16003"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_try_does_not_show_what_an_interactor_said() {
    let course = class("");
    for (file, content) in [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nname: Guess\ntype: interactive\nlimits:\n  time_limit: 2",
        ),
        ("problem.toml", "accepts = 'programs'"),
        (
            "output_validator/talk.py",
            "import sys\nword = open(sys.argv[1]).read().strip()\nprint(word, flush=True)\nexit(42 if input() == word else 43)",
        ),
        ("data/sample/1.in", "hiddenword\n"),
        ("data/sample/1.ans", ""),
        ("data/secret/2.in", "secretword\n"),
        ("data/secret/2.ans", ""),
    ] {
        course.put(format!("problems/sum/{file}"), content);
    }
    let _daemon = course.watch();
    let ann = course.link("ann");
    until("the problem to be ready", || {
        ann.get("/problems/sum").text().contains("id=\"try\"")
    });
    let echo = "print(input())";
    assert_eq!(runs(&ann, echo, None), json!([["sample/1", "AC", ""]]));
    assert_eq!(
        runs(&ann, echo, Some("own")),
        json!([[null, null, "own\n"]])
    );
    assert_lacks(&ann.get("/problems/sum").text(), &["hiddenword"]);
    assert_eq!(ann.get("/problems/sum/inputs/sample/1.in").status, 404);
}

#[test]
fn there_is_no_try_where_it_is_off_or_the_problem_is_hidden() {
    for settings in [
        "try = false",
        "feedback = 'verdict'",
        "duration = '1h'",
        "opens = 2099-01-01T00:00:00Z",
        "try = flase",
    ] {
        let course = class_with_sum("", settings);
        let _daemon = course.watch();
        let ann = course.link("ann");
        let status = try_files(&ann, &[("a.py", ADD)], Some("1 2")).status;
        assert_eq!(status, 404, "{settings}");
        assert_lacks(&ann.get("/problems/sum").text(), &["id=\"try\""]);
        assert_eq!(ann.upload("1941/try", &[("a.py", ADD)]).status, 404);
    }
}

#[test]
fn a_try_counts_against_the_uploads_of_a_minute() {
    let course = class_with_sum("uploads_per_minute = 2\n", "");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let statuses = [(); 3].map(|()| try_files(&ann, &[("notes.txt", "")], None).status);
    assert_eq!(statuses, [422, 422, 429]);
    assert_eq!(ann.upload("sum", &[("a.py", ADD)]).status, 429);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_attempt_is_judged_while_tries_wait() {
    let course = class_with_sum("[programs]\nworkers = 1\n", "time_limit_seconds = 30");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let (host, path) = ann.parts();
    let body = form(&[("a.py", "import time\ntime.sleep(600)")]);
    let head = format!(
        "POST {path}/problems/sum/try HTTP/1.1\r\nHost: {host}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n",
        crate::support::portal::FORM,
        body.len()
    );
    let waiting = [(); 5].map(|()| {
        let mut stream = std::net::TcpStream::connect(host).unwrap();
        std::io::Write::write_all(&mut stream, &[head.as_bytes(), &body].concat()).unwrap();
        stream
    });
    course.link("bob").upload("sum", &[("a.py", ADD)]).json(200);
    course.await_verdict("bob/sum/secret/2", "AC");
    for stream in waiting {
        stream.set_nonblocking(true).unwrap();
        assert!(stream.peek(&mut [0]).is_err(), "a try has been answered");
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_try_runs_on_a_worker_of_the_queue() {
    let queue = Queue::new();
    let course = class_with_sum(&queue.settings(), "");
    let _running = (queue.server(&course, ""), queue.worker(&course));
    let _daemon = course.watch();
    let ann = course.link("ann");
    assert_eq!(runs(&ann, ADD, None), json!([["1", "AC", "3\n"]]));
    assert_eq!(runs(&ann, ADD, Some("4 4")), json!([[null, null, "8\n"]]));
}

//! Tests of what staff are shown: figures, cases, attempts, late work and the output of `grade`.

use crate::dashboard::ANY_PORT;
use crate::support::{Course, GRID_2, assert_has, assert_lacks, http, until};

/// Fetches a page of the dashboard. `target` is its path and query, without the token.
fn get(course: &Course, target: &str) -> (u16, String) {
    let status = course.json("status");
    let (site, token) = status["dashboard"]
        .as_str()
        .unwrap()
        .split_once("/?")
        .unwrap();
    let separator = if target.contains('?') { '&' } else { '?' };
    let request = http().get(format!("{site}{target}{separator}{token}"));
    let mut response = request.call().unwrap();
    let page = response.body_mut().read_to_string().unwrap();
    (response.status().as_u16(), page)
}

/// Returns the content of a page that must exist, without its styles and scripts.
fn page(course: &Course, target: &str) -> String {
    let (status, page) = get(course, target);
    assert_eq!(status, 200, "{target}: {page}");
    between(&page, "<main>", "</main>").to_owned()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = (text.split_once(start)).unwrap_or_else(|| panic!("no {start} in {text}"));
    rest.split_once(end).unwrap().0
}

/// Returns the text of some HTML, with one space in place of each run of tags and white space.
fn words(html: &str) -> String {
    let texts = html.split('<').map(|it| it.rsplit('>').next().unwrap());
    let words: Vec<_> = texts.flat_map(str::split_whitespace).collect();
    words.join(" ")
}

fn row(course: &Course, student: &str) -> String {
    between(
        &page(course, "/"),
        &format!("<tr id=\"s-{student}\""),
        "</tr>",
    )
    .to_owned()
}

fn feed(course: &Course) -> String {
    words(between(&page(course, "/"), "id=\"feed\"", "</ul>"))
}

#[test]
fn the_feed_gives_a_new_attempts_own_verdict_and_says_why_it_does_not_count() {
    for (rule, first, second, announced) in [
        (
            "deadline = NOW",
            "7",
            "2",
            "AC ann 1941/1 late, does not count",
        ),
        (
            "deadline = NOW\nlate_penalty = 0.5",
            "7",
            "2",
            "AC ann 1941/1 late",
        ),
        (
            "deadline = NOW\nlate_penalty = 0.5",
            "2",
            "7",
            "WA ann 1941/1 late, does not count",
        ),
        (
            "counts = 'best'",
            "2",
            "7",
            "WA ann 1941/1 an earlier attempt counts",
        ),
        (
            "max_attempts = 1",
            "7",
            "2",
            "not judged ann 1941/1 over the limit",
        ),
    ] {
        let course = Course::with(&[
            ("problems/1941/1.in", GRID_2),
            ("submissions/ann/1941/1.out", first),
        ]);
        let settings = rule.replace("NOW", &course.moment().to_string());
        course.put("problems/1941/problem.toml", settings);
        course.configure(ANY_PORT);
        course.grade();
        let daemon = course.watch();
        course.put("submissions/ann/1941/1.out", second);
        until(announced, || feed(&course).starts_with(announced));
        let row = row(&course, "ann");
        assert_eq!(
            row.contains("status:Late"),
            rule.contains("deadline"),
            "{rule}"
        );
        if rule == "deadline = NOW" {
            assert_has(&row, &["1 WA", "1 AC late"]);
            daemon.await_printed("AC  ann 1941/1, attempt 2 (late, does not count): WA stands");
            assert_has(&course.run("grade"), &["1 WA, 1 AC late"]);
        }
    }
}

#[test]
fn source_code_in_place_of_outputs_is_named_and_explained() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/exam/1.in", GRID_2),
        (
            "problems/exam/problem.toml",
            "solver = '1941'\nopens = 2099-01-01T00:00:00Z",
        ),
        ("submissions/ann/1941/main.cpp", "int main() {}"),
        ("submissions/ann/exam/early.cpp", "int main() {}"),
        ("submissions/bob/solve.py", "print(2)"),
        ("submissions/cy/solve.py", "print(2)"),
        ("submissions/cy/1941/solve.py", "print(2)"),
        ("submissions/cy/1941/1.out", "2"),
    ]);
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    let notices = course.grade().notices();
    assert_has(&notices, &["ann/1941/main.cpp", "bob/solve.py"]);
    assert_lacks(&notices, &["cy/", "exam"]);
    assert_lacks(&page(&course, "/"), &["anded in nothing"]);
    assert_has(&page(&course, "/student?id=ann"), &["main.cpp"]);
}

#[test]
fn grade_for_a_large_class_starts_with_a_summary_and_ends_with_the_errors() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2), ("problems/1941/2.in", "x")]);
    for number in 0..120 {
        course.put(
            format!("submissions/s{number}/1941/1.out"),
            ["2", "7"][number % 2],
        );
        course.put(format!("submissions/s{number}/1941/stray.out"), "");
    }
    let printed = course.exits(1, "grade").out;
    let lines: Vec<_> = printed.lines().collect();
    assert_eq!(
        lines[0],
        "120 students, 1 problem, 1 case. See 120 warnings and 1 error at the end."
    );
    assert_eq!(words(lines[3]), "1941 120 of 120 60 0 50 50 100");
    assert!(
        lines
            .last()
            .unwrap()
            .starts_with("error: problems/1941/2.in")
    );
}

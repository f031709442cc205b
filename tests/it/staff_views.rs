//! Tests of what staff are shown: figures, cases, attempts, late work and the output of `grade`.

use crate::dashboard::ANY_PORT;
use crate::support::{Course, GRID_2, GRID_3546, assert_has, assert_lacks, http, until};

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

/// Returns the targets of the links to a student's attempts, newest first.
fn attempts(course: &Course, student: &str) -> Vec<String> {
    let page = page(course, &format!("/student?id={student}"));
    let links = page.split("href=\"work?").skip(1);
    links
        .map(|it| {
            format!(
                "/work?id={student}&attempt={}",
                between(it, "attempt=", "&")
            )
        })
        .collect()
}

/// A class in which ann has both cases right and bob one. cy has handed in nothing, and dee is
/// wrong but excused.
fn two_sections() -> Course {
    let course = Course::with(&[
        (
            "roster.csv",
            "id,name,section\nann,Ann,A\nbob,Bob,A\ncy,Cy,<b>B\ndee,Dee,<b>B\n",
        ),
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/secret/2.in", GRID_3546),
        ("submissions/ann/1941/1.out", "2"),
        ("submissions/ann/1941/2.out", "3546"),
        ("submissions/bob/1941/1.out", "2"),
        ("submissions/bob/1941/2.out", "1474"),
        ("submissions/dee/1941/1.out", "7"),
    ]);
    course.configure(&format!("{ANY_PORT}[class]\nroster = 'roster.csv'\n"));
    course.shell("touch submissions/*/1941/*");
    course.run("grant dee 1941 --excuse");
    course
}

#[test]
fn figures_are_by_problem_and_section_and_leave_out_an_excused_student() {
    let course = two_sections();
    let _daemon = course.watch();
    let figures = page(&course, "/figures?problem=1941");
    assert_has(
        &words(&figures),
        &[
            "3 students, leaving out 1 excused",
            "1941 out of 100 50 50 0 100 2 of 3 1 0 1",
            "A 75 75 50 100 2 of 2 1 0 0",
            "B 0 0 0 0 0 of 1 0 0 1",
            "From 50% to under 60%: 1 student",
            "Neither 1 2 0 1 secret/2 1 1 1",
        ],
    );
    assert_lacks(&figures, &["<b>B", "style="]);
    assert_has(
        &page(&course, "/figures?section=A"),
        &["75%", "hand-ins in all"],
    );
    assert_has(
        &page(&course, "/figures?section=%3Cb%3EB"),
        &["Nothing has been handed in"],
    );
    assert_has(&words(&page(&course, "/")), &["50 of 100 on average"]);
    assert_lacks(
        between(&page(&course, "/"), "id=\"hardest\"", "</ul>"),
        &["1941/1"],
    );
    for missing in ["/figures?problem=nope", "/figures?section=C"] {
        assert_eq!(get(&course, missing).0, 404, "{missing}");
    }
}

#[test]
fn staff_open_shared_secret_and_personal_cases() {
    let course = two_sections();
    course.put("problems/boggle/problem.toml", "personal = 1");
    let _daemon = course.watch();
    let secret = page(&course, "/case?problem=1941&case=secret%2F2");
    assert_has(
        &secret,
        &["A secret case", "<li>SSSSS</li>", "<li>3546</li>"],
    );

    assert_has(
        &page(&course, "/student?id=ann"),
        &["case?id=ann", "case=personal1"],
    );
    let input_of = |id| {
        let case = page(
            &course,
            &format!("/case?problem=boggle&case=personal1&id={id}"),
        );
        words(between(&case, "class=\"listing\"", "</ol>"))
    };
    let handed_out = course.shell("cat $(find results -path '*ann*' -name personal1.in)");
    assert_eq!(input_of("ann"), words(&handed_out));
    assert_ne!(input_of("ann"), input_of("bob"));
    assert_has(
        &page(&course, "/case?problem=boggle&case=personal1"),
        &["their own input"],
    );
    for missing in ["case=..%2F..%2Froster.csv", "case=3", "case=1&id=nobody"] {
        assert_eq!(
            get(&course, &format!("/case?problem=1941&{missing}")).0,
            404
        );
    }
}

#[test]
fn an_earlier_attempt_has_its_own_diff_and_a_large_file_is_cut() {
    let course = two_sections();
    let _daemon = course.watch();
    course.put("submissions/bob/1941/2.out", "<marquee>\n".repeat(6000));
    until("the third attempt", || attempts(&course, "bob").len() == 3);
    course.put("submissions/bob/1941/2.out", "3546");
    course.await_verdict("bob/1941/secret/2", "AC");
    let pages: Vec<_> = attempts(&course, "bob")
        .iter()
        .map(|it| page(&course, it))
        .collect();
    assert_has(&pages[0], &["<b>counts</b>", "<li>3546</li>"]);
    assert_has(
        &pages[1],
        &["does not count", "first 5000 lines", "marquee"],
    );
    assert_lacks(&pages[1], &["<marquee"]);
    let first = pages
        .iter()
        .find(|it| it.contains("<li>1474</li>"))
        .unwrap();
    assert_has(first, &["<mark>3546</mark>", "<mark>1474</mark>"]);
    let of_another = attempts(&course, "bob")[0].replace("id=bob", "id=ann");
    assert_eq!(get(&course, &of_another).0, 404);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn every_file_of_a_program_can_be_read_and_a_late_one_is_announced_unjudged() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        (
            "submissions/ann/1941/main.py",
            "import helper\nprint(helper.ANSWER)\n",
        ),
        ("submissions/ann/1941/helper.py", "# <i>\nANSWER = 7\n"),
    ]);
    let settings = format!("accepts = 'programs'\ndeadline = {}", course.moment());
    course.put("problems/1941/problem.toml", settings);
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    course.await_verdict("ann/1941/1", "WA");
    course.put("submissions/ann/1941/helper.py", "ANSWER = 2\n");
    until("the news", || {
        feed(&course).contains("not judged ann 1941/1 late")
    });
    let attempts = attempts(&course, "ann");
    assert_has(
        &page(&course, &attempts[0]),
        &["has not been run", "<li>ANSWER = 2</li>"],
    );
    let first = page(&course, &attempts[1]);
    assert_has(
        &first,
        &[
            "<li>import helper</li>",
            "helper.py",
            "<li>ANSWER = 7</li>",
            "<mark>7</mark>",
        ],
    );
    assert_lacks(&first, &["<i>"]);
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
    assert_has(
        &page(&course, "/student?id=ann"),
        &["main.cpp", "1941 takes output files"],
    );
}

#[test]
fn an_error_shows_on_every_page_and_a_score_set_by_hand_is_marked() {
    let course = two_sections();
    course.put("problems/1941/problem.toml", "[students.bob]\npoints = 50");
    course.run("grant cy 1941 --points 80");
    let _daemon = course.watch();
    for (student, is_marked) in [("ann", false), ("bob", true), ("cy", true)] {
        let own_page = page(&course, &format!("/student?id={student}"));
        assert_eq!(row(&course, student).contains("set by hand"), is_marked);
        assert_eq!(own_page.contains("by-hand"), is_marked);
        assert_lacks(&own_page, &["id=\"alarm\""]);
    }
    assert_eq!(course.run("grade").matches("set by hand").count(), 2);

    course.put("problems/boggle/problem.toml", "points = ");
    until("the error", || page(&course, "/").contains("id=\"alarm\""));
    let attempt = &attempts(&course, "ann")[0];
    for target in [
        "/student?id=ann",
        "/figures",
        "/case?problem=1941&case=1",
        attempt,
    ] {
        assert_has(&page(&course, target), &["id=\"alarm\"", "1 error"]);
    }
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

//! Tests of what the portal gives a student: a problem's statement and inputs, once the problem is
//! open.

use std::io::Cursor;

use super::{attempts, class};
use crate::support::portal::Link;
use crate::support::{GRID_2, assert_has, assert_lacks, until, utf16};

/// Returns the names of the files in a problem's `inputs.zip`.
fn inputs(link: &Link, problem: &str) -> Vec<String> {
    let zip = zip::ZipArchive::new(Cursor::new(
        link.get(&format!("/problems/{problem}/inputs.zip")).bytes,
    ))
    .unwrap();
    (0..zip.len())
        .map(|at| String::from_utf8_lossy(zip.by_index_data(at).unwrap().name_raw()).into())
        .collect()
}

#[test]
fn only_a_statements_own_pictures_and_attachments_are_served() {
    let course = class("");
    course.put(
        "problems/1941/Statement.md",
        utf16("*일곱* <script>\n\n![a](seats.png)<!-- it is 42 ![b](solved.png) -->"),
    );
    [
        "seats.png",
        "solved.png",
        "statement.pdf",
        "attachments/tool.py",
    ]
    .iter()
    .for_each(|name| _ = course.put(format!("problems/1941/{name}"), name));
    let _daemon = course.watch();
    let link = course.link("ann");
    let page = link.get("/problems/1941").text();
    assert_has(
        &page,
        &[
            "<em>일곱</em> &lt;script&gt;",
            "/1941/seats.png\"",
            "/1941/statement.pdf\"",
            "/1941/attachments/tool.py\"",
        ],
    );
    assert_lacks(&page, &["it is 42"]);
    let served = [
        "seats.png",
        "statement.pdf",
        "attachments/tool.py",
        "solved.png",
    ]
    .map(|name| link.get(&format!("/problems/1941/{name}")));
    assert_eq!(
        served.each_ref().map(|reply| reply.status),
        [200, 200, 200, 404]
    );
    assert_eq!(served[1].headers["content-type"], "application/pdf");
    assert_eq!(
        course.grade().notices().lines().count(),
        1,
        "only the picture that is not used"
    );
}

#[test]
fn a_package_gives_its_statement_and_not_its_solution() {
    let course = class("");
    for (path, content) in [
        ("data/secret/1.in", "1"),
        ("data/secret/1.ans", "2"),
        ("problem_statement/problem.sv.tex", "Dubbla"),
        ("problem_statement/problem.en.tex", "Double $n$. % shift it"),
        ("problem_statement/solution.en.tex", "shift it"),
    ] {
        course.put(format!("problems/double/{path}"), content);
    }
    let _daemon = course.watch();
    let page = course.link("ann").get("/problems/double").text();
    assert_has(&page, &["Double <span class=\"formula\"><math><mi>n</mi>"]);
    assert_lacks(&page, &["shift it", "Dubbla"]);
}

#[test]
fn a_picture_is_found_however_its_name_is_spelt() {
    let course = class("");
    let links = [
        "%EA%B0%80.png",
        "a%20b.png",
        "%EB%82%98.png",
        "Big.png",
        "c%2Bd.png",
    ];
    let names = [
        "가.png",
        "a b.png",
        "\u{1102}\u{1161}.png",
        "big.PNG",
        "c%2Bd.png",
    ];
    let statement = links.map(|link| format!("![]({link})")).join(" ");
    course.put("problems/1941/statement.md", statement);
    for name in names.iter().chain(&["g.png"]) {
        course.put(format!("problems/1941/{name}"), name);
    }
    let _daemon = course.watch();
    let student = course.link("ann");
    let page = student.get("/problems/1941").text();
    for (link, name) in links.into_iter().zip(names) {
        assert_has(&page, &[&format!("/1941/{link}\"")]);
        assert_eq!(student.get(&format!("/problems/1941/{link}")).text(), name);
    }
    assert_eq!(student.get("/problems/1941/g.png").status, 404);
}

#[test]
fn every_attachment_is_offered_unless_it_is_among_the_only_cases() {
    let course = class("");
    let names = ["words.txt", "big.in", "try.in", "try.ans", "problem.toml"];
    for name in names {
        course.put(format!("problems/1941/attachments/{name}"), name);
    }
    for name in ["1.in", "1.ans", "words.txt"] {
        course.put(format!("problems/old/attachments/{name}"), name);
    }
    assert_eq!(course.grade().notices(), "");
    let _daemon = course.watch();
    let link = course.link("ann");
    for name in names {
        let reply = link.get(&format!("/problems/1941/attachments/{name}"));
        assert_eq!(reply.text(), name);
    }
    let status = |name| {
        link.get(&format!("/problems/old/attachments/{name}"))
            .status
    };
    assert_eq!(["1.ans", "words.txt"].map(status), [404, 200]);
    assert_eq!(inputs(&link, "old"), ["attachments/1.in"]);
}

#[test]
fn a_problems_page_is_headed_by_its_title() {
    let course = class("");
    course.put("problems/1941/statement.md", "# Seven <Seats>\nCount.");
    for (path, content) in [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nname: {sv: Dubbla, en: Twice}",
        ),
        ("data/secret/1.in", "1"),
        ("data/secret/1.ans", "2"),
        ("statement/problem.en.md", "Double it.\n## Limits"),
    ] {
        course.put(format!("problems/double/{path}"), content);
    }
    let _daemon = course.watch();
    let page = |problem| {
        course
            .link("ann")
            .get(&format!("/problems/{problem}"))
            .text()
    };
    assert_has(&page("1941"), &["<h1>Seven &#60;Seats&#62;</h1>"]);
    assert_has(&page("double"), &["<title>Twice ·", "<h1>Twice</h1>"]);
}

#[test]
fn a_programs_secret_inputs_are_not_handed_out() {
    let course = class("");
    let _daemon = course.watch();
    let link = course.link("ann");
    assert_eq!(inputs(&link, "1941"), ["open.in", "secret/hidden.in"]);
    course.put("problems/1941/problem.toml", "accepts = 'programs'");
    until("the change", || inputs(&link, "1941") == ["open.in"]);
}

#[test]
fn broken_settings_neither_open_a_problem_early_nor_close_an_open_one() {
    let course = class("");
    course.put("problems/1941/problem.toml", "pionts = 1");
    course.put("problems/exam/1.in", GRID_2);
    let _daemon = course.watch();
    let link = course.link("ann");
    for settings in [
        "solver = '1941'\nopens = 2099-01-01T00:00:00Z",
        "opens = 2099-01-01T00:00:00Z\npoints = ",
        "opens = next week",
    ] {
        course.put("problems/exam/problem.toml", settings);
        course.put("problems/exam/statement.md", "Hush");
        course.grade_with_errors();
        let replies = [
            link.get("/problems/exam"),
            link.get("/problems/exam/inputs.zip"),
            link.upload("exam", &[("1.out", "2")]),
        ];
        assert_eq!(replies.map(|reply| reply.status), [404; 3], "{settings}");
        assert_lacks(&link.get("").text(), &["exam"]);
    }
    assert_has(
        &link.get("/problems/1941").text(),
        &["not being judged just now"],
    );
    link.upload("1941", &[("open.out", "2")]).json(200);
    assert_eq!(attempts(&course, "ann").len(), 1);
}

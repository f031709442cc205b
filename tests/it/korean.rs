//! Tests of the reports and the portal in Korean. `src/locale/tests.rs` checks that every message
//! has a translation.

use crate::portal::class;
use crate::programs::LIMITS;
use crate::support::portal::{FORM, PORTAL, Reply, form};
use crate::support::{
    Course, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, http, until,
};

const KOREAN: &str = "[class]\nlanguage = 'ko'\n";

/// Asserts that a reader would see no English word in `text`, which is HTML or plain text. `names`
/// lists the words that are allowed, separated by spaces. A code in capitals, such as WA, is always
/// allowed.
#[track_caller]
fn assert_korean(text: &str, names: &str) {
    let is_hidden = |tag: &str| tag.starts_with("style") || tag.starts_with("script");
    let (page, _) = text.split_once("<script").unwrap_or((text, ""));
    let shown = page.split('<').map(|part| match part.split_once('>') {
        Some((tag, _)) if is_hidden(tag) => String::new(),
        Some((tag, words)) => {
            let labels =
                ["title=\"", "label=\"", "busy=\"", "lost=\""].map(|name| tag.split_once(name));
            let labels = labels
                .iter()
                .flatten()
                .filter_map(|(_, rest)| rest.split('"').next());
            labels.chain([words]).collect::<Vec<_>>().join(" ")
        }
        None => part.to_owned(),
    });
    let shown = shown.collect::<Vec<_>>().join(" ");
    let words = shown.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '-');
    let english: Vec<_> = words
        .filter(|word| word.chars().filter(char::is_ascii_lowercase).count() > 1)
        .filter(|word| {
            !names
                .split(' ')
                .chain(["dropjudge", "in", "out", "zip"])
                .any(|name| name == *word)
        })
        .collect();
    assert!(english.is_empty(), "{english:?} in:\n{shown}");
}

/// Fetches a page, with `language` as the Accept-Language header if there is one.
fn fetch(url: &str, language: Option<&str>) -> String {
    let request = language.iter().fold(http().get(url), |request, it| {
        request.header("Accept-Language", *it)
    });
    Reply::of(request.call().unwrap()).text()
}

#[test]
fn reports_follow_the_setting_and_the_teacher_reads_english() {
    let course = Course::with(&[
        ("problems/boggle/1.in", WORDS_IN),
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/2.in", GRID_3546),
        (
            "problems/1941/problem.toml",
            "deadline = 2020-01-01T00:00:00Z\nlate_penalty = 0.5\nmax_attempts = 3",
        ),
        (
            "submissions/ann/boggle/1.out",
            &WORDS_OUT
                .replace("GIRL YES", "GIRL NO")
                .replace("A NO", "A YES"),
        ),
        ("submissions/ann/boggle/stray.out", "?"),
        ("submissions/ann/1941/1.out", "1"),
        ("submissions/ann/1941/2.out", "1474"),
    ]);
    let _daemon = course.watch();
    course.await_verdict("ann/1941/2", "WA");
    let report = |ending: &str| course.read(format!("results/students/ann/report.{ending}"));
    let english = course.report("ann").verdicts();
    course.configure(KOREAN);
    until("the reports to change", || {
        report("json").contains("한붓그리기")
    });

    for ending in ["txt", "html"] {
        assert_korean(&report(ending), "ann boggle stray submissions paths-only");
        assert_has(
            &report(ending),
            &[
                "틀렸습니다",
                "지각 제출은 50% 감점됩니다.",
                "번호를 따라가 보세요",
            ],
        );
    }
    assert_has(&report("html"), &["<html lang=\"ko\">"]);
    assert_has(
        &report("json"),
        &["\"code\":\"1941/paths-only\"", "\"level\":\"warning\""],
    );
    assert_eq!(course.report("ann").verdicts(), english);
    assert_has(&course.run("show ann"), &["Wrong answer", "fits no case"]);
    assert_has(
        &course.read("results/results.json"),
        &["one walk", "fits no case"],
    );
    assert_has(
        &course.read("results/index.html"),
        &["<html lang=\"en\">", "one walk"],
    );
}

#[test]
fn the_portal_uses_the_browsers_language_and_falls_back_on_the_setting() {
    let course = class("");
    course.put(
        "problems/1941/problem.toml",
        "deadline = 2020-01-01T00:00:00Z\nmax_attempts = 1",
    );
    course.put("problems/1941/statement.md", "Seven");
    course.put("problems/1941/statement.ko.md", "칠공주");
    let _daemon = course.watch();
    let home = course.link("ann").0;
    let problem = format!("{home}/problems/1941");
    let upload = |name, content: &str| {
        let request = http()
            .post(&problem)
            .header("Accept-Language", "ko")
            .content_type(FORM);
        Reply::of(request.send(form(&[(name, content)])).unwrap()).text()
    };
    let pages = [
        upload("open.out", "1"),
        upload("stray.out", "1"),
        upload("all.zip", "PK"),
        fetch(&home, Some("ko-KR")),
        fetch(&format!("{home}/problems/none"), Some("ko")),
        fetch(&format!("{home}0"), Some("ko")),
    ];
    for page in &pages {
        let switch = "lang=\"en\">English</a>";
        assert_has(page, &[switch]);
        assert_korean(
            &page.replace(switch, ">"),
            "Ann Lee ann open secret hidden stray all paths-only right-down",
        );
    }
    assert_has(
        &pages[0],
        &[
            "<html lang=\"ko\">",
            "칠공주",
            "지각으로 제출했습니다: open.out.",
        ],
    );
    assert_has(&pages[2], &["손상되었거나 zip 형식이 아닙니다"]);
    assert_has(&fetch(&problem, None), &["<html lang=\"en\">", "Seven"]);

    course.configure(&format!("{KOREAN}roster = 'roster.csv'\n{PORTAL}"));
    until("the setting to hold", || {
        fetch(&problem, Some("fr")).contains("칠공주")
    });
    assert_lacks(
        &fetch(&problem, Some("en-GB,ko;q=0.9")),
        &["칠공주", "제출"],
    );
}

#[test]
fn a_statement_in_one_language_serves_every_reader() {
    let course = class("");
    course.put("problems/1941/statement.ko.md", "칠공주");
    for name in ["statement.en.pdf", "statement.ko.pdf"] {
        course.put(format!("problems/1941/{name}"), name);
    }
    let _daemon = course.watch();
    let link = course.link("ann");
    assert_has(
        &link.get("/problems/1941").text(),
        &["<html lang=\"en\">", "칠공주", "/statement.ko.pdf"],
    );
    assert_eq!(
        link.get("/problems/1941/statement.pdf").text(),
        "statement.en.pdf"
    );
}

#[test]
fn the_message_for_an_unknown_language_lists_the_choices() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/statement.md", "Seven"),
    ]);
    course.put("problems/1941/statement.kr.md", "칠공주");
    assert_has(
        &course.grade().notices(),
        &["statement.kr.md", "must be en or ko"],
    );
    course.configure("[class]\nlanguage = 'kr'");
    assert_has(
        &course.exits(2, "grade").err,
        &["config.toml:5", "\"en\" or \"ko\""],
    );
}

#[test]
#[ignore = "needs bubblewrap, gcc and python3"]
fn messages_about_a_program_are_translated() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/problem.toml", LIMITS),
    ]);
    course.configure(KOREAN);
    let programs = [
        ("a.py", "print(0)", "반례"),
        ("a.py", "while 1: 0", "시간 초과"),
        ("a.py", "exit(3)", "종료 코드가 3입니다"),
        (
            "a.c",
            "int a[2], n = 2; int main() { return a[n] + 1; }",
            "1번째 줄에서 배열",
        ),
    ];
    for (student, (name, source, _)) in programs.iter().enumerate() {
        course.put(format!("submissions/{student}/1941/{name}"), source);
    }
    course.grade();
    for (student, (.., words)) in programs.iter().enumerate() {
        let report = course.read(format!("results/students/{student}/report.html"));
        assert_has(&report, &[words]);
        let names = "py python compile gcc -std gnu main -lm int return too-slow memory-error MiB";
        assert_korean(&report, names);
    }
}

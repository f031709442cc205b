//! Tests of handing in work through the portal's pages, as a student does.

use serde_json::json;

use crate::portal::{attempts, class};
use crate::support::browser::{Browser, ENTER};
use crate::support::{Course, WORDS_IN, WORDS_OUT, assert_has, until};

/// Returns the portal's class with a BOGGLE problem, and a wrong output to upload in `words.out`.
fn class_with_boggle() -> Course {
    let course = class("");
    course.put("problems/boggle/words.in", WORDS_IN);
    course.put("problems/boggle/statement.md", "Find the words.");
    course.put(
        "problems/boggle/problem.toml",
        "deadline = 2099-03-01T23:59:00+09:00\nmax_attempts = 3",
    );
    course.put("words.out", WORDS_OUT.replace("GIRL YES", "GIRL NO"));
    course
}

/// Opens ann's page for the problem, and sets `window.isSamePage`, which a reload would clear.
fn open_problem_page(course: &Course) -> Browser {
    let browser = Browser::open(&format!("{}/problems/boggle", course.link("ann").0));
    until("the page to connect", || browser.text("#pulse") == "Live");
    browser.evaluate("window.isSamePage = true");
    browser
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_chosen_a_pasted_and_a_dropped_file_each_get_their_verdict_without_a_reload() {
    let course = class_with_boggle();
    let _daemon = course.watch();
    let browser = open_problem_page(&course);
    browser.set_width(360);
    browser.type_into("#files", course.path("words.out").to_str().unwrap());
    browser.type_into("#send", ENTER);
    until("the diff", || browser.text(".got mark") == "NO");
    assert_has(
        &browser.text("#hand-in"),
        &["Handed in: words.out", "2 attempts left"],
    );
    assert_eq!(
        browser.evaluate(
            "[document.querySelectorAll('.board .used').length, document.activeElement.id]"
        ),
        json!([4, "send"])
    );
    assert_eq!(
        browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
        true
    );

    browser.type_into("#paste summary", ENTER);
    browser.type_into("#text", WORDS_OUT);
    browser.type_into("#send", ENTER);
    until("the points", || browser.text(".score b") == "100");

    let drop = |name: &str| {
        let files =
            format!("(it => (it.items.add(new File(['x'], '{name}')), it))(new DataTransfer())");
        until("the last upload to end", || {
            browser.evaluate("byId('send').ariaDisabled").is_null()
        });
        browser.evaluate(&format!("document.body.dispatchEvent(new DragEvent('drop', {{bubbles: true, cancelable: true, dataTransfer: {files}}}))"));
    };
    drop("<img src=x>.out");
    until("the refusal", || {
        browser
            .text("#receipt")
            .contains("<img src=x>.out: this fits no case")
    });
    drop("words.txt");
    until("the limit", || {
        browser.text("#used-up").contains("No attempts are left")
    });
    assert_eq!(
        browser.evaluate("window.isSamePage && !document.querySelector('img')"),
        true
    );
    assert_eq!(browser.text("#attempts tbody td:last-child"), "counts||");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn handing_in_works_without_javascript() {
    let course = class_with_boggle();
    let _daemon = course.watch();
    let browser = Browser::open("about:blank");
    browser.emulate("ScriptExecutionDisabled", json!({"value": true}));
    browser.go(&course.link("ann").0);
    browser.click(".problem a");
    assert_has(
        &browser.text("main"),
        &["Find the words.", "Due 2099-03-01 23:59:00 +09:00"],
    );
    browser.type_into("#files", course.path("words.out").to_str().unwrap());
    browser.click("#send");
    until("the receipt", || {
        browser.text("#receipt").contains("Handed in: words.out")
    });
    assert_eq!(browser.text(".got mark"), "NO");
    assert_eq!(attempts(&course, "ann").len(), 1);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn an_open_page_updates_itself_without_losing_what_was_typed() {
    let course = class_with_boggle();
    let _daemon = course.watch();
    let browser = open_problem_page(&course);
    browser.emulate(
        "TimezoneOverride",
        json!({"timezoneId": "America/New_York"}),
    );
    browser.click("#paste summary");
    browser.type_into("#text", "half");
    course.put("submissions/ann/boggle/words.out", WORDS_OUT);
    until("the verdict", || browser.text(".score b") == "100");
    assert_has(&browser.text(".facts"), &["Mar 1, 2099, 09:59:00 EST"]);

    let soon = jiff::Timestamp::now() + std::time::Duration::from_secs(1);
    course.put("problems/boggle/problem.toml", format!("deadline = {soon}"));
    until("the deadline", || {
        browser.text("#late").contains("The deadline has passed")
    });
    assert_eq!(
        browser.evaluate("[window.isSamePage, document.activeElement.value]"),
        json!([true, "half"])
    );

    course.run("links --renew ann");
    course.put("submissions/ann/boggle/words.out", "");
    until("the link to end", || {
        browser.text("main").contains("This link opens nothing")
    });
}

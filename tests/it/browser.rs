//! The pages in a real browser.

use crate::dashboard::ANY_PORT;
use crate::support::browser::Browser;
use crate::support::{Course, WORDS_IN, WORDS_OUT, assert_has, until};

const NAMES: &str = "#grid tbody th";

fn class() -> Course {
    let course =
        Course::with(&[("problems/boggle/1.in", WORDS_IN), ("submissions/ann/boggle/1.out", WORDS_OUT)]);
    course.put("submissions/학생 #2/boggle/1.out", WORDS_OUT.replace("GIRL YES", "GIRL NO"));
    course.configure(ANY_PORT);
    course
}

fn live(course: &Course) -> Browser {
    let browser = Browser::open(course.json("status")["dashboard"].as_str().unwrap());
    until("the page to connect", || browser.text("#pulse") == "Live");
    browser
}

fn from_disk(course: &Course) -> Browser {
    course.grade();
    Browser::open(&format!("file://{}", course.path("results/index.html").display()))
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_dropped_file_changes_the_open_page_without_a_reload() {
    let course = Course::new();
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    let browser = live(&course);
    assert_has(&browser.text("main"), &["What to do next"]);
    browser.evaluate("window.isSamePage = true");
    course.put("problems/boggle/1.in", WORDS_IN);
    course.put("submissions/ann/boggle/1.out", "");
    until("the verdict", || browser.text("#grid").contains("1 WA"));
    browser.type_into("#search", "an");
    course.put("submissions/bob/boggle/1.out", WORDS_OUT);
    course.put("submissions/ann/boggle/1.out", WORDS_OUT);
    until("the new verdicts", || {
        browser.text("#grid").contains("all AC") && browser.text("#feed").contains("bob")
    });
    assert_eq!(browser.text(NAMES), "ann");
    assert_eq!(
        browser.evaluate("[window.isSamePage, document.activeElement.value]"),
        serde_json::json!([true, "an"])
    );
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_click_reaches_the_diff_and_the_board_live_and_from_disk() {
    let course = class();
    let _daemon = course.watch();
    for browser in [from_disk(&course), live(&course)] {
        browser.click("#grid tbody tr:last-child a.cell");
        until("the student's page", || browser.text("h1") == "학생 #2");
        assert_eq!([browser.text(".want mark"), browser.text(".got mark")], ["YES", "NO"]);
        assert_eq!(browser.evaluate("document.querySelectorAll('.board .used').length"), 4);
        browser.set_width(360);
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_grid_sorts_and_searches_by_keyboard() {
    let browser = from_disk(&class());
    const ENTER: &str = "\u{E007}";
    browser.type_into("#sort-total", ENTER);
    assert_eq!(browser.text(NAMES), "학생 #2|ann");
    browser.type_into("#sort-total", ENTER);
    assert_eq!(browser.text(NAMES), "ann|학생 #2");
    browser.type_into("#search", "wa");
    assert_eq!(browser.text(NAMES), "학생 #2");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn markup_in_a_name_or_an_output_stays_text() {
    const MARKUP: &str = "\"'><img src=x onerror=window.ran=1>";
    let course = Course::with(&[("problems/boggle/1.in", WORDS_IN)]);
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    let updated = live(&course);
    course.put(format!("submissions/{MARKUP}/boggle/1.out"), WORDS_OUT.replace("KARA NO", MARKUP));
    course.put(format!("submissions/{MARKUP}/boggle/{MARKUP}.out"), "");
    for browser in [from_disk(&course), updated] {
        let is_inert = || browser.evaluate("!window.ran && !document.querySelector('img')") == true;
        until("the name", || browser.text(NAMES) == MARKUP);
        assert!(is_inert());
        browser.click("#grid tbody th a");
        until("the output", || browser.text(".got") == MARKUP);
        assert!(is_inert());
    }
}

//! Tests of the teacher's pages, both served live by the dashboard and opened from `results/`.

use serde_json::json;

use crate::dashboard::ANY_PORT;
use crate::support::browser::{Browser, ENTER};
use crate::support::portal::PORTAL;
use crate::support::{
    Course, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, until,
};

/// Selects the link that heads each student's row in the grid.
const NAMES: &str = "#grid tbody th > a:first-child";

fn class() -> Course {
    let course = Course::with(&[
        ("problems/boggle/1.in", WORDS_IN),
        ("submissions/ann/boggle/1.out", WORDS_OUT),
    ]);
    course.put(
        "submissions/학생 #2/boggle/1.out",
        WORDS_OUT.replace("GIRL YES", "GIRL NO"),
    );
    course.configure(ANY_PORT);
    course
}

fn open_dashboard(course: &Course) -> Browser {
    let browser = Browser::open(course.json("status")["dashboard"].as_str().unwrap());
    until("the page to connect", || browser.text("#pulse") == "Live");
    browser
}

fn open_from_disk(course: &Course) -> Browser {
    course.grade();
    Browser::open(&format!(
        "file://{}",
        course.path("results/index.html").display()
    ))
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_dropped_file_changes_the_open_page_without_a_reload() {
    let course = Course::new();
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    let browser = open_dashboard(&course);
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
        json!([true, "an"])
    );
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn clicking_a_cell_shows_the_diff_and_the_board_both_live_and_from_disk() {
    let course = class();
    let _daemon = course.watch();
    for browser in [open_from_disk(&course), open_dashboard(&course)] {
        browser.click("#grid tbody tr:last-child a.cell");
        until("the student's page", || browser.text("h1") == "학생 #2");
        assert_eq!(
            [browser.text(".want mark"), browser.text(".got mark")],
            ["YES", "NO"]
        );
        assert_eq!(
            browser.evaluate("document.querySelectorAll('.board .used').length"),
            4
        );
        browser.set_width(360);
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true
        );
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_grid_sorts_and_searches_by_keyboard() {
    let browser = open_from_disk(&class());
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
    let updated = open_dashboard(&course);
    course.put(
        format!("submissions/{MARKUP}/boggle/1.out"),
        WORDS_OUT.replace("KARA NO", MARKUP),
    );
    course.put(format!("submissions/{MARKUP}/boggle/{MARKUP}.out"), "");
    for browser in [open_from_disk(&course), updated] {
        let is_inert = || browser.evaluate("!window.ran && !document.querySelector('img')") == true;
        until("the name", || browser.text(NAMES) == MARKUP);
        assert!(is_inert());
        browser.click("#grid tbody th a");
        until("the output", || browser.text(".got") == MARKUP);
        assert!(is_inert());
    }
}

/// Returns a class of forty, s0 to s39. s0 (Grace) is wrong, s1 (Hwang) has handed in nothing, and
/// s2 has only a file that fits no case. The rest are right. s38 and s39 are in section B.
fn roster_class() -> Course {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_3546),
        ("submissions/s0/1941/1.out", "1474"),
        ("submissions/s2/1941/essay.out", ""),
    ]);
    let name = |number: usize| ["Grace", "Hwang"].get(number).unwrap_or(&"Kim");
    let rows: String = (0..40)
        .map(|number| format!("s{number},{},{}\n", name(number), ["A", "B"][number / 38]))
        .collect();
    course.put("roster.csv", format!("id,name,section\n{rows}"));
    (3..40).for_each(|number| _ = course.put(format!("submissions/s{number}/1941/1.out"), "3546"));
    course.configure(&format!(
        "{ANY_PORT}{PORTAL}[class]\nroster = 'roster.csv'\n"
    ));
    course
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn filters_find_students_by_verdict_case_mistake_section_and_idleness() {
    let browser = open_from_disk(&roster_class());
    assert_has(&browser.text("nav"), &["As of 2"]);
    assert_has(&browser.text("#s-s2 th"), &["1 file to look at"]);
    for (typed, found) in [("CE", ""), ("wa", "s0"), ("wang", "s1")] {
        browser.type_into("#search", typed);
        assert_eq!(browser.text(NAMES), found, "{typed}");
        browser.click("#clear");
    }
    assert_eq!(browser.text("#heading a"), "1 handed in nothing");
    for (link, found) in [
        ("#hardest a", "s0"),
        ("#heading a", "s1"),
        ("#mistakes a", "s0"),
    ] {
        browser.click(link);
        assert_eq!(browser.text(NAMES), found, "{link}");
    }
    browser.click("#clear");
    browser.type_into("#by-section", "B");
    assert_eq!(
        [browser.text(NAMES), browser.text("#shown")],
        ["s38|s39", "2 of 40"]
    );
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_search_sort_and_scroll_position_survive_a_visit_to_a_students_page() {
    let course = roster_class();
    let _daemon = course.watch();
    for browser in [open_from_disk(&course), open_dashboard(&course)] {
        browser.type_into("#search", "kim");
        (0..2).for_each(|_| browser.click("#sort-student"));
        browser.evaluate("byId('s-s9').scrollIntoView({block: 'center'})");
        let state = || {
            (
                browser.text(NAMES),
                browser.evaluate("[scrollY, document.getElementById('sheet')?.scrollTop]"),
            )
        };
        let before = state();
        assert!(
            before.0.starts_with("s39|s38") && before.0.ends_with("s2") && before.1[1] != 0,
            "{before:?}"
        );
        for way_back in [&(|| browser.go_back()) as &dyn Fn(), &|| {
            browser.click("#to-class")
        }] {
            browser.click("#s-s9 th a");
            until("the student's page", || browser.text("h1") == "s9");
            way_back();
            until("the class as it was", || state() == before);
        }
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_new_submission_moves_only_its_own_row_and_fetches_little() {
    let course = roster_class();
    let _daemon = course.watch();
    let browser = open_dashboard(&course);
    browser.click("#sort-total");
    browser.evaluate("document.querySelector('#s-s7 a').focus()");
    browser.evaluate("void new MutationObserver(all => all.forEach(it => (window.moved ??= []).push(...[...it.addedNodes].map(row => row.id)))).observe(byId('rows'), {childList: true})");
    course.put("submissions/s20/1941/1.out", "0");
    until("the row to move", || {
        browser.text(NAMES).starts_with("s0|s1|s2|s20|s3|s4")
    });
    assert_eq!(
        browser.evaluate("[window.moved, document.activeElement.textContent]"),
        json!([["s-s20"], "s7"])
    );
    let fetched = "performance.getEntriesByType('resource').filter(it => it.initiatorType == 'fetch').at(-1).decodedBodySize";
    assert!(browser.evaluate(fetched).as_u64().unwrap() < 8000);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn errors_and_a_stopped_daemon_stay_in_view_and_a_fix_adds_no_old_verdicts_to_the_feed() {
    let course = roster_class();
    (0..5).for_each(|number| _ = course.put(format!("problems/1941/stray{number}"), ""));
    course.grade();
    let daemon = course.watch();
    let browser = open_dashboard(&course);
    let is_in_view = |id: &str| {
        browser.evaluate("scrollTo(0, 9999)");
        browser.evaluate(&format!("(box => box?.height > 0 && box.top >= 0 && box.bottom <= innerHeight)(byId('{id}')?.getBoundingClientRect())")) == true
    };
    course.put("problems/1941/1.in", "x");
    until("the error", || {
        is_in_view("alarm") && browser.text("#errors").contains("1.in")
    });
    course.put("problems/1941/1.in", GRID_3546);
    until("the mending", || {
        browser.text("#alarm").is_empty() && browser.text("#s-s9").contains("all AC")
    });
    course.put("submissions/s1/1941/1.out", "3546");
    until("the news", || browser.text("#feed a") == "Hwang");

    drop(daemon);
    until("the notice", || is_in_view("stale"));
    assert_has(
        &browser.text("#stale"),
        &["last up to date at", "dropjudge start"],
    );
    let _daemon = course.watch();
    until("the page to recover", || {
        !is_in_view("stale") && browser.text("#pulse") == "Live"
    });
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn ten_problems_fit_a_laptop_screen_in_deadline_order_and_the_headings_stay_in_view() {
    let course = roster_class();
    for week in 1..10 {
        course.put(format!("problems/week{week}/secret/1.in"), GRID_2);
        course.put(
            format!("problems/week{week}/problem.toml"),
            format!(
                "solver = '1941'\ndeadline = 2099-01-{}T00:00:00Z",
                20 - week
            ),
        );
    }
    let browser = open_from_disk(&course);
    browser.set_width(1280);
    assert!(
        browser
            .text("#grid thead th")
            .starts_with("Student Name|week9|week8")
    );
    assert_eq!(
        browser.evaluate("byId('sheet').scrollWidth <= byId('sheet').clientWidth"),
        true
    );
    browser.set_width(700);
    browser.evaluate("[byId('students').scrollIntoView(), byId('sheet').scrollTo(200, 9999)]");
    let is_on_top = "it => (box => it.contains(document.elementFromPoint(box.x + 2, box.y + 2)))(it.getBoundingClientRect())";
    let parts =
        "document.querySelectorAll('#sort-total, #sort-p-week4, #s-s39 th a, #s-s39 .total')";
    assert_eq!(
        browser.evaluate(&format!("[...{parts}].map({is_on_top})")),
        json!([true, true, true, true])
    );
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_students_page_offers_their_link_and_their_own_view_and_reports_a_rename() {
    let course = Course::with(&[
        ("problems/1941/secret/1.in", GRID_3546),
        ("submissions/anne/1941/1.out", "1474"),
    ]);
    course.configure(&format!("{ANY_PORT}{PORTAL}"));
    let _daemon = course.watch();
    let browser = open_dashboard(&course);
    browser.click(NAMES);
    until("the teacher's view", || browser.text(".want") == "3546");
    assert_eq!(
        browser.evaluate("byId('link').value"),
        course.link("anne").0
    );
    browser.click("#copy");
    until("the copy", || browser.text("#copy") == "Copied");
    browser.click("#as-student");
    until("the student's view", || {
        browser.text("#tools").contains("as the student sees it")
    });
    assert_lacks(&browser.text(".card"), &["3546", "paths-only"]);
    course.configure(&format!("{ANY_PORT}{PORTAL}[class.aliases]\nanne = 'ann'"));
    until("the notice of the new name", || {
        browser.text("#gone").contains("anne is now ann")
    });
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn filters_and_the_sort_are_in_the_address_and_next_follows_them() {
    let course = roster_class();
    let _daemon = course.watch();
    for browser in [open_from_disk(&course), open_dashboard(&course)] {
        let plain = browser.evaluate("location.href");
        browser.type_into("#by-verdict", "MISSING");
        (0..2).for_each(|_| browser.click("#sort-name"));
        assert_eq!(browser.text(NAMES), "s2|s1");
        let bookmark = browser.evaluate("location.href");
        assert_has(bookmark.as_str().unwrap(), &["verdict=MISSING&sort=-name"]);
        browser.go(plain.as_str().unwrap());
        assert!(browser.text(NAMES).starts_with("s0|s1|s2|s3"));
        browser.go(bookmark.as_str().unwrap());
        assert_eq!(browser.text(NAMES), "s2|s1");
        if browser.text("#to-figures").is_empty() {
            continue;
        }
        browser.click("#s-s2 th a");
        until("the first student", || browser.text("h1") == "s2");
        assert_eq!(browser.text("#neighbours a"), "Next: s1 ›");
        browser.click("#next-student");
        until("the next student", || browser.text("h1") == "s1");
        assert_eq!(browser.text("#neighbours a"), "‹ Previous: s2");
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_student_who_is_opened_from_a_filter_by_case_shows_that_cases_diff() {
    let course = Course::with(&[
        ("problems/1941/a.in", GRID_2),
        ("problems/1941/secret/b (1).in", GRID_3546),
        ("submissions/ann/1941/a.out", "7"),
        ("submissions/ann/1941/secret/b (1).out", "1474"),
        ("problems/1941/c.in", GRID_3546),
        ("submissions/ann/1941/c.out", "99"),
    ]);
    course.configure(ANY_PORT);
    let _daemon = course.watch();
    for link in [NAMES, "#grid a.cell"] {
        let browser = open_dashboard(&course);
        browser.type_into("#by-case", "1941/secret");
        browser.click(link);
        until("that case's diff", || browser.text(".got") == "1474");
        assert_eq!(browser.text(":target .got"), "1474");
    }
    let browser = open_from_disk(&course);
    browser.type_into("#by-case", "1941/c");
    browser.click(NAMES);
    until("the folded diff", || browser.text(":target .got") == "99");
}

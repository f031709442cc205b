//! Tests of handing in work through the portal's pages, as a student does.

use serde_json::json;

use crate::portal::{attempts, class};
use crate::support::browser::{Browser, ENTER};
use crate::support::{Course, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, until};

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
    browser.reload();
    assert_has(&browser.text("#receipt"), &["Handed in: words.out"]);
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

#[test]
#[ignore = "needs chromium, chromedriver, bubblewrap and Python"]
fn a_student_reads_the_statement_tries_a_program_and_gets_ac() {
    let course = class("");
    for (file, content) in [
        ("problem.toml", "accepts = 'programs'\nduration = '1h'"),
        ("statement.md", "# Two Giraffes\nAdd $a^2$ and $b$."),
        ("sample/1.in", "3 4\n"),
        ("sample/1.ans", "13\n"),
        ("secret/2.in", "5 1\n"),
        ("secret/2.ans", "26\n"),
    ] {
        course.put(format!("problems/add/{file}"), content);
    }
    let _daemon = course.watch();
    let browser = Browser::open(&course.link("ann").0);
    browser.set_width(375);
    browser.click("#p-add a");
    browser.click("#start button");
    until("the statement", || browser.text("h1") == "Two Giraffes");
    assert_has(&browser.text("#facts"), &["Time left:", "2 s", "256 MiB"]);
    assert_eq!(browser.text(".sample pre"), "3 4\n|13\n");

    let write = |expression: &str| {
        let source = format!("a, b = map(int, input().split())\nprint({expression})");
        browser.evaluate(&format!("byId('text').value = {}", json!(source)));
    };
    let press = |button: &str, words: &str| {
        browser.click(button);
        until(words, || {
            browser.text("#receipt").contains(words) && browser.evaluate("isSending") == false
        });
    };
    browser.click("#paste summary");
    browser.click("#paste-name [value='pasted.py']");
    write("a + b");
    press("#try", "Open cases: 0 of 1 right.");
    assert_eq!(browser.text(".tried .got mark"), "7");

    write("a * a + b");
    browser.click(".sample .copy-button");
    browser.click("#own-input summary");
    browser.type_into("#input", "\u{E009}v");
    press("#try", "your own input");
    assert_eq!(browser.text(".tried pre"), "13");
    assert_eq!(attempts(&course, "ann").len(), 0);

    press("#send", "Handed in");
    until("the points", || browser.text(".score b") == "100");
    write("0");
    press("#send", "Handed in");
    until("the warning", || browser.text(".better").contains("better"));
    assert_eq!(
        browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
    press(".better button", "Handed in");
    until("the points", || browser.text(".score b") == "100");

    browser.click(".language");
    browser.click("#attempts tr:nth-child(2) .to-report");
    assert_has(&browser.text("main"), &["틀렸습니다", "13"]);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn pasting_moves_on_to_an_unsolved_case_and_a_dropped_folder_is_opened() {
    let course = class("");
    let _daemon = course.watch();
    let browser = Browser::open(&format!("{}/problems/1941", course.link("ann").0));
    browser.click("#paste summary");
    for (answer, points) in [("2", "50"), ("3546", "100")] {
        browser.type_into("#text", answer);
        browser.click("#send");
        until("the points", || {
            browser.text(".score b") == points && browser.evaluate("isSending") == false
        });
    }

    course.put("work/README", "");
    course.put("work/out/open.out", "2");
    course.put("work/out/secret/hidden.out", "3546");
    browser.go(&format!("{}/problems/1941", course.link("bob").0));
    browser.drop_files(&[course.path("work")]);
    until("the points", || browser.text(".score b") == "100");
    assert_has(&browser.text("#receipt"), &["fits no case: work/README"]);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_large_upload_shows_its_progress_or_why_it_was_refused() {
    let course = class("[limits]\nmax_file_mib = 1\n");
    let _daemon = course.watch();
    let browser = Browser::open(&format!("{}/problems/1941", course.link("ann").0));
    browser.drop_files(&[course.put("open.out", vec![b'2'; 20 << 20])]);
    until("the refusal", || {
        let receipt = browser.text("#receipt");
        receipt.contains("open.out is 20.0 MiB, which is over the limit of 1 MiB")
    });
    assert_has(
        browser
            .evaluate("nodesOfReply({status: 413, responseText: '<h1>nginx</h1>'})[0].textContent")
            .as_str()
            .unwrap(),
        &["Nothing was handed in", "status 413"],
    );

    browser.limit_upload_speed(20 << 10);
    browser.drop_files(&[course.put("open.out", vec![b'2'; 1 << 20])]);
    until("some progress", || {
        let bar = "byId('progress')";
        browser.evaluate(&format!(
            "!{bar}.hidden && {bar}.position > 0 && {bar}.position < 1"
        )) == true
    });
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_page_has_one_time_zone_and_lets_go_of_its_connection_while_hidden() {
    let course = class_with_boggle();
    course.put(
        "problems/boggle/problem.toml",
        "deadline = 2099-03-01T23:59:00+09:00\nlate_penalty = 0.5\ncutoff = '1d'",
    );
    course.put("submissions/ann/boggle/words.out", WORDS_OUT);
    let _daemon = course.watch();
    let browser = open_problem_page(&course);
    browser.emulate("TimezoneOverride", json!({"timezoneId": "America/Phoenix"}));
    browser.reload();
    assert_has(
        &browser.text("main"),
        &["after Mon, Mar 2, 2099, 07:59:00 MST"],
    );
    assert_lacks(&browser.text("main"), &["+09:00"]);

    until("the page to connect", || browser.text("#pulse") == "Live");
    browser.evaluate("Object.defineProperty(document, 'hidden', {value: true}) && document.dispatchEvent(new Event('visibilitychange'))");
    assert_eq!(
        browser.evaluate("events.readyState === EventSource.CLOSED"),
        true
    );
}

//! Launches in a real browser, inside a frame of another site, with third-party cookies blocked.

use crate::lti::{Connected, TEACHER};
use crate::support::browser::Browser;
use crate::support::platform::Manner;
use crate::support::{free_port, until};

/// The portal is on `localhost` and the platform on `127.0.0.1`, which to a browser are two sites.
fn on_two_sites(manner: Manner) -> Connected {
    let port = free_port();
    let mut class = Connected::unstarted(manner, "");
    class.course.configure(&format!(
        "[class]\nroster = 'roster.csv'\n[portal]\nlisten = '127.0.0.1:{port}'\nurl = 'http://localhost:{port}'\n{}",
        class.platform.settings()
    ));
    class.start();
    class
}

#[test]
#[ignore = "needs Chromium"]
fn a_student_hands_in_inside_the_platforms_frame() {
    for manner in [Manner::Moodle, Manner::Canvas] {
        let class = on_two_sites(manner);
        let school = class.platform.state().school_url.clone();
        class.course.put(
            "problems/sum/statement.md",
            format!("See [the notes]({school}/notes)."),
        );
        class.course.grade();
        let browser =
            Browser::without_third_party_cookies(&class.platform.course_page("11", "sum"));
        browser.enter_frame_with("#hand-in");
        let cookie = "(document.cookie = 'probe=1; SameSite=None; Secure', document.cookie)";
        assert_eq!(browser.evaluate(cookie), "");

        // A link to another site leaves the problem's page in the frame.
        browser.click(".prose a");
        class.platform.await_requests("/notes", 1);
        browser.enter_frame_with("#hand-in");

        let output = class.course.put("1.out", "3");
        browser.type_into("input[type=file]", output.to_str().unwrap());
        browser.click("#hand-in .primary");
        until("the receipt", || {
            browser.text("#receipt").contains("Handed in")
        });
        class.platform.await_gradebook("sum/11 50");

        // The choice of language lasts from one page to the next.
        browser.click("a.language");
        browser.enter_frame_with("html[lang=ko] #hand-in");
        browser.click("nav a:not(.language)");
        browser.enter_frame_with("html[lang=ko] .problem");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_launch_works_in_a_window_of_its_own() {
    let class = on_two_sites(Manner::Moodle);
    let click = class
        .platform
        .course_page("12", "sum")
        .replace("/course?", "/click?");
    let browser = Browser::without_third_party_cookies(&click);
    let page = class.course.link("bob").0 + "/problems/sum";
    until("bob's page", || browser.evaluate("location.href") == page);
}

#[test]
#[ignore = "needs Chromium"]
fn a_teacher_chooses_a_problem_and_a_stranger_reads_a_refusal_inside_the_frame() {
    let class = on_two_sites(Manner::Canvas);
    let browser = Browser::without_third_party_cookies(&class.platform.chooser_page(TEACHER));
    browser.enter_frame_with("#offers");
    browser.click("[data-name=sum] button");
    browser.enter_frame_with("#added");
    assert_eq!(browser.text("#added"), "sum out of 40.0");

    class.platform.state().accounts[0].id_number = "nobody".into();
    browser.go(&class.platform.course_page("11", "chosen-sum"));
    browser.enter_frame_with("#gone");
    assert!(
        browser
            .text("#gone")
            .contains("cannot find you in the class list")
    );
}

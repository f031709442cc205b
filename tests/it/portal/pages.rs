//! Tests of what the portal's pages show and offer: samples, inputs, reports of earlier attempts,
//! redirects and languages.

use super::{attempts, class};
use crate::support::portal::{Link, Reply, form};
use crate::support::{Course, assert_has, assert_lacks, http, until, zipped};

/// Returns the portal's class with the problem `p`. Each case's input is `in-NAME`, and its answer
/// is `ans-NAME`.
fn class_with(settings: &str, cases: &[&str]) -> Course {
    let course = class("");
    course.put("problems/p/problem.toml", settings);
    for case in cases {
        course.put(format!("problems/p/{case}.in"), format!("in-{case}\n"));
        course.put(format!("problems/p/{case}.ans"), format!("ans-{case}\n"));
    }
    course
}

/// Hands in one file for `p`, and returns the attempt's id.
fn hand_in(link: &Link, name: &str, content: &str) -> i64 {
    let receipt = link.upload("p", &[(name, content)]).json(200);
    receipt["attempts"][0].as_i64().unwrap()
}

fn report(link: &Link, attempt: i64) -> String {
    link.get(&format!("/attempts/{attempt}/report")).text()
}

#[test]
fn only_open_samples_are_shown_with_their_answers() {
    let cases = ["sample/1", "Sample2", "3", "secret/sample4"];
    let course = class_with("", &cases);
    let _daemon = course.watch();
    let page = || course.link("ann").get("/problems/p").text();
    assert_has(&page(), &["in-sample/1", "ans-sample/1", "ans-Sample2"]);
    assert_lacks(&page(), &["ans-3", "in-secret", "ans-secret"]);

    course.put("problems/p/problem.toml", "feedback = 'verdict'");
    until("the samples to go", || {
        !page().to_lowercase().contains("ans-sample")
    });
}

#[test]
fn a_package_shows_its_samples_once_whatever_the_feedback() {
    let course = class_with("feedback = 'verdict'", &["data/sample/1", "data/secret/2"]);
    course.put("problems/p/problem.yaml", "name: Pairs");
    let _daemon = course.watch();
    let page = || course.link("ann").get("/problems/p").text();
    assert_eq!(page().matches("ans-data/").count(), 1);
    course.put("problems/p/statement/problem.en.md", "Pair them up.");
    until("the statement", || page().contains("Pair them up."));
    assert_eq!(page().matches("ans-data/").count(), 1);
}

#[test]
fn each_input_of_the_zip_and_no_other_can_be_had_singly() {
    let course = class_with("accepts = 'programs'", &["a b", "secret/2"]);
    course.put("problems/boggle/problem.toml", "personal = 1");
    let _daemon = course.watch();
    let ann = course.link("ann");
    assert_has(&ann.get("/problems/p").text(), &["/p/inputs/a%20b.in"]);
    assert_eq!(ann.get("/problems/p/inputs/a%20b.in").text(), "in-a b\n");
    for path in ["secret/2.in", "a%20b.ans", "personal1.in"] {
        assert_eq!(ann.get(&format!("/problems/p/inputs/{path}")).status, 404);
    }
    assert_eq!(
        ann.get("/problems/1941/inputs/secret/hidden.in").status,
        200
    );
    let personal = |student| {
        let link = course.link(student);
        let get = || link.get("/problems/boggle/inputs/personal1.in");
        until("the personal case", || get().status == 200);
        get().text()
    };
    assert_ne!(personal("ann"), personal("bob"));
}

#[test]
fn a_timed_problem_shows_no_title_sample_input_or_report_before_the_start() {
    let course = class_with("duration = '1h'", &["sample1"]);
    course.put("problems/p/statement.md", "# Giraffes\nCount them.");
    course.put("submissions/ann/p/sample1.out", "guess");
    let _daemon = course.watch();
    let ann = course.link("ann");
    let pages = || ["", "/problems/p"].map(|path| ann.get(path).text());
    assert_lacks(&pages().concat(), &["Giraffes", "sample1"]);
    let files = ["/attempts/1/report", "/problems/p/inputs/sample1.in"];
    assert_eq!(files.map(|path| ann.get(path).status), [404, 404]);
    assert_eq!(ann.upload("p/again/1", &[("", "")]).status, 404);

    ann.start("p").json(200);
    pages().iter().for_each(|it| assert_has(it, &["Giraffes"]));
    assert_eq!(files.map(|path| ann.get(path).status), [200, 200]);
}

#[test]
fn an_earlier_attempts_report_keeps_secrets_and_the_limit() {
    let course = class_with("max_attempts = 2", &["1", "secret/2"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    let wrong = hand_in(&ann, "1.out", "firstguess");
    let secret = hand_in(&ann, "2.out", "secretguess");
    hand_in(&ann, "1.out", "ans-1");
    hand_in(&ann, "2.out", "another");
    let over_limit = hand_in(&ann, "2.out", "ans-secret/2");

    assert_has(&report(&ann, wrong), &[">WA<", "firstguess", "ans-1"]);
    assert_has(&report(&ann, secret), &[">WA<"]);
    assert_lacks(&report(&ann, secret), &["ans-secret", "in-secret"]);
    assert_has(&report(&ann, over_limit), &["over the limit"]);
    assert_lacks(&report(&ann, over_limit), &[">AC<", ">WA<"]);
    let link = format!("/attempts/{wrong}/report");
    assert_has(&ann.get("/problems/p").text(), &[&link]);
    assert_eq!(course.link("bob").get(&link).status, 404);
    assert_eq!(ann.get("/attempts/x/report").status, 404);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_report_of_an_attempt_that_a_judge_error_made_free_reveals_nothing() {
    let settings = "accepts = 'programs'\nchecker = 'check.py'\nmax_attempts = 1";
    let course = class_with(settings, &["1", "secret/2"]);
    course.put(
        "problems/p/check.py",
        "import sys\nword = input()\nassert word != 'crash'\nexit(42 if word == open(sys.argv[2]).read().strip() else 43)",
    );
    let _daemon = course.watch();
    let ann = course.link("ann");
    until("the problem to be ready", || {
        ann.get("/problems/p").text().contains("id=\"try\"")
    });
    let guess = "print('crash' if input() == 'in-1' else 'ans-secret/2')";
    let free = hand_in(&ann, "a.py", guess);
    course.await_verdict("ann/p/1", "JE");
    assert_lacks(&report(&ann, free), &[">AC<", ">WA<"]);
    hand_in(&ann, "a.py", "print('wrong')");
    course.await_verdict("ann/p/1", "WA");
    assert_has(&report(&ann, free), &["has no results"]);
    assert_lacks(&report(&ann, free), &[">AC<", ">WA<"]);
    assert_lacks(&ann.get("/problems/p").text(), &["was better"]);
}

#[test]
fn an_attempt_that_a_worse_one_replaced_can_be_handed_in_again() {
    let course = class_with("", &["1", "secret/2"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    let page = || ann.get("/problems/p").text();
    let right = hand_in(&ann, "2.out", "ans-secret/2");
    let again = format!("p/again/{right}");
    for worse in ["wrong", ""] {
        assert_lacks(&page(), &["was better"]);
        hand_in(&ann, "2.out", worse);
        assert_has(&page(), &["attempt at p/secret/2 was better", "/p/again/"]);
        assert_has(&ann.submit_in_browser(&again, Vec::new()), &["Handed in"]);
        course.await_verdict("ann/p/secret/2", "AC");
    }
    assert_has(&ann.submit_in_browser(&again, Vec::new()), &["The same as"]);
    assert_eq!(course.grade().row("ann/p/secret/2")["verdict"], "AC");
    assert_eq!(attempts(&course, "ann").len(), 5);
    let post = |link: &Link, path: &str| link.post_form(path, Vec::new()).unwrap().status;
    assert_eq!(post(&course.link("bob"), &again), 404);
    assert_eq!(post(&ann, &format!("1941/again/{right}")), 404);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_that_passed_more_cases_can_be_handed_in_again() {
    let course = class_with("accepts = 'programs'", &["1", "2"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    let files = [("main.py", "import word"), ("word.py", "print('ans-1')")];
    let half = ann.upload("p", &files).json(200)["attempts"][0].clone();
    course.await_verdict("ann/p/1", "AC");
    hand_in(&ann, "word.py", "print('none')");
    let again = format!("p/again/{half}");
    until("the offer", || {
        ann.get("/problems/p").text().contains(&again)
    });
    ann.submit_in_browser(&again, Vec::new());
    assert_eq!(course.grade().row("ann/p/1")["verdict"], "AC");
    assert_eq!(attempts(&course, "ann").len(), 3);
}

#[test]
fn the_answers_in_a_zip_or_a_folder_are_taken_and_the_rest_is_named() {
    let course = class_with("", &["1", "secret/2"]);
    let _daemon = course.watch();
    let files = [
        ("hw/README", "Read me"),
        ("hw/a.out", "\x7fELF"),
        ("hw/a.c", ""),
        ("hw/out/1.out", "ans-1"),
        ("hw/out/secret/2.out", "ans-secret/2"),
    ];
    let zip = zipped(files.map(|(name, content)| (name, content, 1)));
    for reply in [
        course.link("ann").upload("p", &[("hw.zip", zip)]),
        course.link("bob").upload("p", &files),
    ] {
        let receipt = reply.json(200);
        assert_eq!(receipt["attempts"].as_array().unwrap().len(), 2);
        assert_eq!(
            receipt["left_out"],
            serde_json::json!(["hw/README", "hw/a.out"])
        );
    }
    let results = course.grade();
    assert_eq!([results.points("ann"), results.points("bob")], [100.0; 2]);
}

#[test]
fn a_browsers_form_is_answered_by_a_page_that_is_safe_to_reload() {
    let course = class_with("", &["1", "2"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    let page = ann.submit_in_browser("p", form(&[("1.out", "ans-1")]));
    assert_has(&page, &["Handed in: 1.out", "value=\"2.out\" selected"]);
    let page = ann.submit_in_browser("p", form(&[("essay.out", "")]));
    assert_has(&page, &["Nothing was handed in", "essay.out"]);
    assert_eq!(attempts(&course, "ann").len(), 1);
    assert_lacks(&ann.get("/problems/p?receipt=1").text(), &["Handed in:"]);
}

#[test]
fn a_chosen_language_is_remembered_and_wins_over_the_browsers() {
    let course = class_with("", &["1", "2"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    hand_in(&ann, "1.out", "wrong");
    let chosen = ann.get("?lang=ko");
    let cookie = chosen.headers["set-cookie"].to_str().unwrap();
    let request = http()
        .get(format!("{}/problems/p", ann.0))
        .header("Accept-Language", "en")
        .header("Cookie", cookie.split(';').next().unwrap());
    let page = Reply::of(request.call().unwrap()).text();
    assert_has(&page, &[">미제출<", "href=\"?lang=en\""]);
    assert_lacks(&(page + &chosen.text()), &["MISSING"]);
    for query in ["?lang=xx", "?lang=ko&update=true"] {
        assert!(!ann.get(query).headers.contains_key("set-cookie"));
    }
}

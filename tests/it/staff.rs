//! Tests of assistants' addresses, and of what staff can do on the dashboard.

use std::io::{BufRead, BufReader};

use crate::dashboard::ANY_PORT;
use crate::support::browser::Browser;
use crate::support::portal::PORTAL;
use crate::support::{Course, assert_has, assert_lacks, http, until};

/// An address for the dashboard: the teacher's, or an assistant's.
struct Address {
    origin: String,
    token: String,
}

impl Address {
    fn parse(printed: &str) -> Self {
        let (origin, token) = printed.trim().split_once("/?token=").unwrap();
        Self {
            origin: origin.into(),
            token: token.into(),
        }
    }

    fn of_teacher(course: &Course) -> Self {
        Self::parse(course.json("status")["dashboard"].as_str().unwrap())
    }

    fn of_new_assistant(course: &Course, options: &str) -> Self {
        Self::parse(&course.run(&format!("staff add {options}")))
    }

    fn url(&self, path: &str, fields: &str) -> String {
        format!("{}{path}?token={}&{fields}", self.origin, self.token)
    }

    /// Sends a request such as `POST /grant`, and returns the status and the text of the reply.
    fn ask(&self, route: &str, fields: &str) -> (u16, String) {
        let reply = match route.split_once(' ').unwrap() {
            ("GET", path) => http().get(self.url(path, fields)).call(),
            (_, path) => http().post(self.url(path, "")).send(fields),
        };
        let mut reply = reply.unwrap();
        let bytes = reply.body_mut().read_to_vec().unwrap();
        (
            reply.status().as_u16(),
            String::from_utf8_lossy(&bytes).into(),
        )
    }

    #[track_caller]
    fn text(&self, route: &str, fields: &str) -> String {
        let (status, text) = self.ask(route, fields);
        assert_eq!(status, 200, "{route}: {text}");
        text
    }
}

/// Returns a class with ann on Mondays and zed on Fridays. Both have handed in the same wrong output,
/// and zed has a stray file, a table of his own and a grant.
fn class() -> Course {
    let course = Course::with(&[
        ("roster.csv", "id,name,section\nann,Ann,Mon\nzed,Zed,Fri\n"),
        ("problems/sum/secret/1.in", "1 2"),
        ("problems/sum/secret/1.ans", "3"),
        ("problems/sum/problem.toml", "[students.zed]\npoints = 500"),
        ("submissions/zed/sum/1.out", "wrong"),
        ("submissions/zed/stray.out", "wrong"),
    ]);
    course.configure(&format!(
        "[class]\nroster = 'roster.csv'\n{ANY_PORT}{PORTAL}"
    ));
    course.run("grant zed sum --attempts 1");
    course.put("submissions/ann/sum/1.out", "wrong");
    course.grade();
    course
}

#[test]
fn no_route_shows_an_assistant_anything_of_another_section() {
    let course = class();
    let assistant = Address::of_new_assistant(&course, "Kim --section mon");
    let _daemon = course.watch();
    let teacher = Address::of_teacher(&course);
    for route in dropjudge::dashboard_routes() {
        // The fields that aim the route at zed, whose attempt and grant both have the id 1.
        let fields = match route.as_str() {
            // This has a test of its own.
            "GET /events" => continue,
            "GET /" => {
                assert_has(&teacher.text(&route, "").to_lowercase(), &["zed"]);
                let page = assistant.text(&route, "").to_lowercase();
                assert!(
                    !page
                        .split(|it: char| !it.is_alphabetic())
                        .any(|it| it == "zed"),
                    "{route}"
                );
                continue;
            }
            "GET /student" => "id=zed",
            "GET /work" => {
                assert_eq!(assistant.ask(&route, "id=ann&attempt=1").0, 404);
                "id=zed&attempt=1"
            }
            "GET /case" => "id=zed&problem=sum&case=secret/1",
            "GET /figures" => {
                let own = assistant.text(&route, "problem=sum");
                assert_has(&own, &["1 student<", "1 hand-in in all"]);
                assert_lacks(&own, &["Fri", ">500<"]);
                "section=Fri"
            }
            "GET /attempt" | "POST /revoke" => "id=1",
            "GET /compare" => "problem=sum&first=ann&second=zed",
            "POST /grant" => "student=zed&extend=1d",
            "GET /manage" | "GET /gradebook" | "POST /accept" => "",
            "POST /freeze" => "problem=sum",
            "POST /rejudge" => "student=zed",
            "GET /sources" | "POST /dismiss" => {
                assert_eq!(assistant.ask(&route, "problem=sum"), (404, String::new()));
                continue;
            }
            _ => panic!("{route} has not been tried as an assistant; add it to this test"),
        };
        assert_eq!(assistant.ask(&route, fields).0, 404, "{route}");
        teacher.text(&route, fields);
    }
    let link = course.link("ann").0;
    assert_has(&teacher.text("GET /student", "id=ann"), &[&link]);
    assert_lacks(
        &assistant.text("GET /student", "id=ann"),
        &[&link, "id=zed"],
    );
    let whole_class = Address::of_new_assistant(&course, "Lee");
    assert_lacks(&whole_class.text("GET /student", "id=ann"), &[&link]);
    whole_class.text("GET /student", "id=zed");
}

#[test]
fn an_assistant_is_told_of_a_broken_problem_without_the_errors_words() {
    let course = class();
    course.put("problems/sum/problem.toml", "[students.zed");
    let assistant = Address::of_new_assistant(&course, "Kim --section Mon");
    let _daemon = course.watch();
    let page = assistant.text("GET /", "");
    assert_has(&page, &["which the teacher must fix"]);
    assert_lacks(&page, &["students.zed"]);
}

#[test]
fn an_assistants_events_are_of_their_own_section_and_end_with_their_address() {
    let course = class();
    let assistant = Address::of_new_assistant(&course, "Kim --section Mon");
    let _daemon = course.watch();
    let teacher = Address::of_teacher(&course);
    let stream = http().get(assistant.url("/events", "")).call().unwrap();
    let lines = BufReader::new(stream.into_body().into_reader()).lines();
    let mut changes = lines
        .map_while(Result::ok)
        .filter(|line| line.contains("changed"));
    assert!(changes.next().is_some());

    course.run("grant ann sum --points 77");
    assert!(changes.next().is_some());
    course.run("grant zed sum --points 61.25");
    until("the new score", || {
        teacher.text("GET /", "").contains("61.25")
    });
    course.run("staff remove kim");
    assert_eq!(assistant.ask("GET /", "").0, 403);
    assert_eq!(changes.count(), 0);
}

#[test]
fn a_form_from_another_site_or_with_a_bad_field_changes_nothing() {
    let course = class();
    let _daemon = course.watch();
    let teacher = Address::of_teacher(&course);
    for origin in ["https://example.com", "null", "http://127.0.0.1:1"] {
        let request = http()
            .post(teacher.url("/grant", ""))
            .header("Origin", origin);
        assert_eq!(request.send("student=ann&extend=1d").unwrap().status(), 403);
    }
    for (fields, remedy) in [
        ("extend=soon", "such as"),
        ("extnd=1d", "no field"),
        ("points=5", "name the problem"),
    ] {
        let (status, text) = teacher.ask("POST /grant", &format!("student=ann&{fields}"));
        assert_eq!(status, 400);
        assert_has(&text, &[remedy]);
    }
    assert_eq!(course.run("grants ann"), "No grants.\n");
    teacher.text(
        "POST /grant",
        "student=ann&time-factor=2&reason=%3Cscript%3E",
    );
    assert_has(
        &teacher.text("GET /student", "id=ann"),
        &["&#60;script&#62;"],
    );
}

#[test]
fn the_teacher_freezes_reviews_and_downloads() {
    let course = class();
    let _daemon = course.watch();
    let teacher = Address::of_teacher(&course);
    teacher.text("POST /freeze", "problem=sum");
    course.put("problems/sum/secret/1.ans", "wrong");
    let held = course.changes("");
    assert_has(&teacher.text("GET /manage", ""), &["0 → 100", "Unfreeze"]);
    assert_has(&teacher.text("GET /gradebook", ""), &["Mon,0,0"]);
    assert_has(&teacher.text("POST /accept", "ids=999"), &["Accepted 0"]);
    teacher.text("POST /accept", &format!("ids={}", held[0].id));
    assert_has(
        &teacher.text("GET /gradebook", "format=canvas"),
        &["Ann,ann,Mon,100"],
    );
}

#[test]
fn a_dismissed_warning_stays_away_until_its_cause_changes() {
    let course = class();
    let listed = course.run("dismiss");
    let line = listed
        .lines()
        .find(|line| line.contains("500 points"))
        .unwrap();
    let code = line.split(' ').next().unwrap();
    course.run(&format!("dismiss {code}"));
    course.put(
        "problems/sum/problem.toml",
        "\n[students.zed]\npoints = 500",
    );
    let notices = course.grade().notices();
    assert_has(&notices, &["stray.out"]);
    assert_lacks(&notices, &["500 points"]);
    course.put("problems/sum/problem.toml", "[students.zed]\npoints = 600");
    assert_has(&course.grade().notices(), &["600 points"]);
    course.exits(2, &format!("dismiss {code}"));
}

#[test]
fn staff_are_listed_without_their_addresses_and_a_misspelled_section_is_named() {
    let course = class();
    let added = course.exits(0, "staff add Kim --section Mom");
    assert_has(&added.err, &["did you mean `Mon`?"]);
    assert_has(
        &course.exits(2, "staff add kim").err,
        &["already on the staff"],
    );
    let staff = course.json("staff list")["staff"].to_string();
    assert_eq!(staff, r#"[{"name":"Kim","sections":["Mom"]}]"#);
}

#[test]
#[ignore = "needs Chromium"]
fn an_assistant_makes_a_grant_in_a_browser() {
    let course = class();
    let assistant = Address::of_new_assistant(&course, "Kim --section Mon");
    let _daemon = course.watch();
    let browser = Browser::open(&assistant.url("/", ""));
    browser.click("#grid tbody th > a");
    browser.click("#new-grant summary");
    browser.type_into("#grant-points", "60");
    browser.type_into("#grant-reason", "regrade");
    browser.click("#grant-send");
    until("the refusal", || {
        browser.text("#grant-said").contains("name the problem")
    });
    browser.click("#grant-scope option[value=sum]");
    browser.click("#grant-send");
    until("the new score", || {
        browser.text("#heading .score b") == "60"
    });
    assert_has(&browser.text("#grant-list"), &["by Kim", "regrade"]);
}

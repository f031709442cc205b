//! Which launches are let in, and what those that are refused say.

use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::{Connected, TEACHER, WITH_ROSTER, in_both_manners};
use crate::support::platform::{CLAIM, CLIENT_ID, Manner, Mishap, tokens};
use crate::support::portal::Reply;
use crate::support::{assert_has, assert_lacks, http, until};

fn location(reply: &Reply) -> &str {
    reply.headers["location"].to_str().unwrap()
}

#[test]
fn a_click_leads_to_the_students_own_problem_without_a_cookie() {
    in_both_manners(|manner| {
        let class = Connected::new(manner);
        let reply = class.platform.launch("12", "sum");
        assert_eq!(
            location(&reply),
            class.course.link("bob").0 + "/problems/sum"
        );
        assert!(!reply.headers.contains_key("set-cookie"));

        let page = class.course.link("bob").get("/problems/sum");
        let policy = page.headers["content-security-policy"].to_str().unwrap();
        assert_has(policy, &[&class.platform.state().school_url]);
        assert_lacks(policy, &["*"]);
    });
}

#[test]
fn an_activity_may_name_a_set_or_something_unknown() {
    let class = Connected::with(
        Manner::Moodle,
        "",
        &format!("{WITH_ROSTER}[sets.week1]\nproblems = ['sum']"),
    );
    let home = class.course.link("ann").0;
    for (name, place) in [
        ("WEEK1", "#set-week1"),
        ("set:week1", "#set-week1"),
        ("Sum", "/problems/sum"),
        ("summ", ""),
    ] {
        class.platform.add_activity(name);
        assert_eq!(
            location(&class.platform.launch("11", name)),
            format!("{home}{place}")
        );
    }
    assert_has(
        &class.course.grade().notices(),
        &["problem=summ, which is no problem or set"],
    );
    assert_has(
        &class.platform.launch(TEACHER, "summ").text(),
        &["no problem or set of that name"],
    );
}

#[test]
fn a_launch_with_a_wrong_claim_is_refused_and_logged() {
    let class = Connected::new(Manner::Moodle);
    let claim = |name| format!("{CLAIM}{name}");
    let wrong: [(String, Value, &str); 10] = [
        (
            "iss".into(),
            json!("https://other.example\u{1b}[2J"),
            "not the `issuer`",
        ),
        (
            "aud".into(),
            json!("another-tool"),
            "the tool `another-tool`",
        ),
        (
            "aud".into(),
            json!([CLIENT_ID, "second"]),
            "second`, which is not the `client_id`",
        ),
        ("azp".into(), json!("third"), "the tool `third`"),
        ("exp".into(), json!(1_000_000_000), "has expired"),
        ("nonce".into(), json!("made-up"), "its `nonce`"),
        ("sub".into(), json!(""), "it has no `sub`"),
        (claim("version"), json!("1.1"), "not an LTI 1.3 launch"),
        (claim("deployment_id"), json!("2"), "deployment_id = \"2\""),
        (claim("context"), json!({"id": "<8>"}), "course = \"<8>\""),
    ];
    for (name, value, logged) in wrong {
        let mut login = class.platform.log_in("11", "sum");
        login.claims[&name] = value;
        let reply = class.platform.finish(&login);
        assert_eq!(
            (reply.status, class.student_behind(&reply)),
            (403, None),
            "{name}"
        );
        assert_has(&reply.text().to_lowercase(), &["tell your teacher"]);
        assert_lacks(&reply.text(), &["<8>"]);
        class.daemon().await_printed(logged);
    }
    assert_lacks(&class.daemon().printed(), &["\u{1b}[2J"]);
    assert_eq!(class.platform.requests_to("/token").len(), 0);
}

#[test]
fn only_the_platforms_signature_counts() {
    let class = Connected::new(Manner::Moodle);
    let forgeries: [&dyn Fn(&Value) -> String; 4] = [
        &|claims| tokens::sign(&tokens::header(0), claims, 1),
        &|claims| tokens::sign(&json!({"alg": "HS256", "kid": "key-0"}), claims, 0),
        &|claims| {
            let signed = tokens::sign(&json!({"alg": "none"}), claims, 0);
            format!("{}.", signed.rsplit_once('.').unwrap().0)
        },
        &|_| "not a token".into(),
    ];
    for forge in forgeries {
        let login = class.platform.log_in("11", "sum");
        assert_eq!(
            class
                .platform
                .finish_with(&login, &forge(&login.claims))
                .status,
            403
        );
    }
    class.daemon().await_printed("its signature does not fit");
}

#[test]
fn a_state_and_its_nonce_work_once_and_only_together() {
    let class = Connected::new(Manner::Moodle);
    let first = class.platform.log_in("11", "sum");
    let mut second = class.platform.log_in("11", "sum");
    assert_eq!(class.platform.finish(&first).status, 303);
    let again = class.platform.finish(&first);
    assert_eq!(again.status, 400);
    assert_has(&again.text(), &["click the activity again"]);
    second.claims = first.claims;
    assert_eq!(class.platform.finish(&second).status, 403);
}

#[test]
fn a_login_from_another_platform_is_sent_nowhere() {
    let class = Connected::new(Manner::Moodle);
    let fields = [
        ("iss", "https://other.example".to_owned()),
        ("login_hint", "11".to_owned()),
    ];
    let reply = class.platform.post_to_tool("/lti/login", &fields);
    assert_eq!((reply.status, reply.headers.get("location")), (403, None));
    let huge = [("iss", "x".repeat(300_000))];
    assert_eq!(class.platform.post_to_tool("/lti/login", &huge).status, 413);
}

#[test]
fn a_login_may_come_as_a_query() {
    let class = Connected::new(Manner::Canvas);
    let tool = class.platform.state().tool_url.clone();
    let request = http().get(format!(
        "{tool}/lti/login?iss=https://canvas.instructure.com&login_hint=a%26b"
    ));
    let reply = Reply::of(request.config().max_redirects(0).build().call().unwrap());
    assert_has(location(&reply), &["/auth?", "login_hint=a%26b"]);
}

#[test]
fn unknown_key_ids_cause_few_fetches_and_a_new_key_is_found() {
    let class = Connected::new(Manner::Moodle);
    assert_eq!(class.student_of("11").unwrap(), "ann");
    class.platform.state().key = 1;
    until("the new key", || class.student_of("12").is_some());
    let fetches = class.platform.requests_to("/keys");
    assert_eq!(fetches.len(), 2);
    assert!((fetches[1] - fetches[0]).as_secs() >= 5);
}

#[test]
fn a_reply_past_the_size_limit_is_not_used() {
    let class = Connected::new(Manner::Moodle);
    class.platform.make_trouble(|_| {
        let padded = tokens::key_set(0).to_string() + &" ".repeat(17 << 20);
        Some(Mishap::Reply(padded.into_response()))
    });
    assert_eq!(class.platform.launch("11", "sum").status, 503);
    class.daemon().await_printed("larger than 16 MiB");
}

#[test]
fn a_teacher_sees_how_the_activity_is_connected_and_nothing_else() {
    in_both_manners(|manner| {
        let class = Connected::with(manner, "", "");
        // A teacher's ID number may be that of a student.
        class.platform.state().accounts[3].id_number = "ann".into();
        let reply = class.platform.launch(TEACHER, "sum");
        assert_eq!((reply.status, class.student_behind(&reply)), (200, None));
        assert_has(&reply.text(), &["the problem sum", "worth 40 points"]);
        assert_lacks(&reply.text(), &["token=", "other_origins"]);
        assert_eq!(class.student_of("11").unwrap(), "ann");
    });
}

#[test]
fn a_preview_as_a_student_opens_no_page() {
    let class = Connected::new(Manner::Canvas);
    let mut login = class.platform.log_in("11", "sum");
    let roles = login.claims[format!("{CLAIM}roles")]
        .as_array_mut()
        .unwrap();
    roles.push("http://purl.imsglobal.org/vocab/lti/system/person#TestUser".into());
    let reply = class.platform.finish(&login);
    assert_eq!(reply.status, 403);
    assert_has(&reply.text(), &["Only the students of this course"]);
}

#[test]
fn a_refusal_is_in_the_language_of_the_class() {
    let class = Connected::with(Manner::Moodle, "", &format!("{WITH_ROSTER}language = 'ko'"));
    class.platform.state().accounts[0].id_number = "nobody".into();
    assert_has(
        &class.platform.launch("11", "sum").text(),
        &["수강생 명단에서 찾을 수 없습니다"],
    );
}

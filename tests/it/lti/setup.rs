//! Setting LTI up: the key, registration and deep linking. And a workspace that does without.

use std::os::unix::fs::PermissionsExt;

use axum::response::IntoResponse;

use super::{Connected, PAST, TEACHER, WITH_ROSTER, in_both_manners};
use crate::support::platform::{Manner, Mishap, hidden_field};
use crate::support::portal::{PORTAL, Reply};
use crate::support::{Course, assert_has, assert_lacks, http};

fn get(address: &str) -> Reply {
    Reply::of(http().get(address).call().unwrap())
}

/// A running daemon that has no `[lti]` table.
fn unconnected(manner: Manner) -> Connected {
    let mut class = Connected::unstarted(manner, PAST);
    class.course.configure(&format!("{PORTAL}{WITH_ROSTER}"));
    class.start();
    class
}

fn invitation(course: &Course) -> String {
    let printed = course.run("lti setup");
    printed
        .split_whitespace()
        .find(|word| word.contains("/lti/register?"))
        .unwrap()
        .into()
}

#[test]
fn without_the_table_there_is_no_route_no_key_and_no_mention() {
    let class = unconnected(Manner::Moodle);
    let tool = class.platform.state().tool_url.clone();
    for route in ["login", "launch", "keys", "register"] {
        assert_eq!(
            get(&class
                .platform
                .registration_address(&format!("{tool}/lti/{route}")))
            .status,
            404
        );
        assert_eq!(
            class
                .platform
                .post_to_tool(&format!("/lti/{route}"), &[])
                .status,
            404
        );
    }
    let page = class.course.link("ann").get("");
    assert_has(
        page.headers["content-security-policy"].to_str().unwrap(),
        &["frame-ancestors 'none'"],
    );
    assert_lacks(
        &(class.course.run("status") + &class.daemon().printed()),
        &["LTI", "platform"],
    );
    assert_eq!(class.course.json("status").get("lti"), None);
    assert!(!class.course.path(".dropjudge/lti-key.pem").exists());
    assert_eq!(class.platform.state().requests.len(), 0);
    assert_has(
        &class.course.exits(2, "lti sync").err,
        &["dropjudge lti setup"],
    );
}

#[test]
fn taking_the_table_away_ends_launches_and_requests() {
    let class = Connected::new(Manner::Moodle);
    let login = class.platform.log_in("12", "sum");
    class.student_of("11");
    class.course.run("lti sync");
    class.course.configure(&format!("{PORTAL}{WITH_ROSTER}"));
    class.course.grade();
    assert_eq!(class.platform.finish(&login).status, 404);
    class.hand_in("ann", "sum", 2);
    class.course.grade();
    assert_eq!(class.platform.requests_to("/scores").len(), 0);
}

#[test]
fn the_key_is_private_lasts_and_is_in_a_backup() {
    let course = Course::new();
    course.configure(PORTAL);
    let public_key = |printed: String| {
        printed
            .split_once("-----BEGIN PUBLIC KEY")
            .unwrap()
            .1
            .to_owned()
    };
    let first = course.run("lti setup");
    assert_has(&first, &["/lti/login", "/lti/launch", "/lti/keys"]);
    assert_lacks(&first, &["PRIVATE"]);
    assert_eq!(public_key(first), public_key(course.run("lti setup")));

    course.run("backup copy.tar.gz");
    course.shell("mkdir restored && tar -xzf copy.tar.gz -C restored");
    let files = [".dropjudge/lti-key.pem", "restored/.dropjudge/lti-key.pem"];
    assert_eq!(course.read(files[0]), course.read(files[1]));
    assert_eq!(
        files.map(|file| course.path(file).metadata().unwrap().permissions().mode() & 0o777),
        [0o600; 2]
    );

    course.put(files[0], "damaged");
    assert_has(
        &course.exits(2, "lti setup").err,
        &["lti-key.pem", "Restore it from a backup"],
    );
    assert_eq!(course.read(files[0]), "damaged");
}

#[test]
fn registration_gives_settings_that_lead_to_a_first_score() {
    in_both_manners(|manner| {
        let class = unconnected(manner);
        let address = class
            .platform
            .registration_address(&invitation(&class.course));
        // Moodle may load the address twice.
        for _ in 0..2 {
            let page = get(&address);
            assert_eq!(page.status, 200);
            assert_has(
                &page.text(),
                &["is registered", "tool-client", "org.imsglobal.lti.close"],
            );
        }
        let tool = class.platform.state().registrations[0].to_string();
        assert_has(
            &tool,
            &[
                "LtiDeepLinkingRequest",
                "scope/score",
                "contextmembership.readonly",
                "name_only",
            ],
        );
        assert_eq!(
            tool.contains("assignment_selection"),
            manner == Manner::Canvas
        );

        let printed = class.course.run("lti setup");
        let table = format!("[lti]{}", printed.split_once("\n[lti]").unwrap().1);
        class
            .course
            .configure(&format!("{PORTAL}{WITH_ROSTER}{table}"));
        class.course.grade();
        assert_lacks(&class.course.run("lti setup"), &["already registered"]);

        // The first launch is refused, and tells the ids that are still missing.
        let refusal = class
            .platform
            .launch(TEACHER, "sum")
            .text()
            .replace("&#34;", "\"");
        assert_has(&refusal, &["course = \"7\"", "deployment_id = \"1\""]);
        let deployment = if manner == Manner::Canvas {
            "deployment_id = '1'"
        } else {
            ""
        };
        class.course.configure(&format!(
            "{PORTAL}{WITH_ROSTER}{table}course = 7\n{deployment}"
        ));
        class.course.grade();
        assert_eq!(class.student_of("11").unwrap(), "ann");
        class
            .platform
            .await_gradebook("sum/11 0, sum/12 0, sum/13 0");
    });
}

#[test]
fn an_invitation_works_for_one_registration_and_survives_a_failed_one() {
    let class = unconnected(Manner::Moodle);
    let invitation = invitation(&class.course);
    let address = class.platform.registration_address(&invitation);
    assert_eq!(
        get(&address.replace("invitation=", "invitation=0")).status,
        403
    );
    assert_has(
        &get(&invitation).text(),
        &["Give this address to the platform"],
    );
    assert_eq!(class.platform.state().requests.len(), 0);

    let impostor = r#"{"issuer": "https://other.example"}"#;
    class
        .platform
        .make_trouble(move |_| Some(Mishap::Reply(impostor.into_response())));
    assert_has(
        &get(&address).text(),
        &["is not registered", "those of another platform"],
    );
    class.platform.end_trouble();
    assert_eq!(get(&address).status, 200);
    assert_eq!(
        get(&address.replace("registration-token", "another")).status,
        403
    );
    assert_eq!(class.platform.requests_to("/register").len(), 1);
    assert_lacks(&class.daemon().printed(), &["registration-token"]);
}

#[test]
fn deep_linking_makes_an_activity_whose_scores_arrive_before_anyone_opens_it() {
    in_both_manners(|manner| {
        let mut class = Connected::unstarted(manner, "");
        class.add_problem("exam", "opens = 2200-01-01T00:00:00Z");
        class
            .course
            .put("problems/exam/statement.md", "# A secret title");
        class.configure(&format!(
            "{WITH_ROSTER}[sets.sum]\nproblems = ['sum', 'exam']"
        ));
        class.start();
        assert_eq!(class.platform.launch_chooser("11").status, 403);
        let page = class.platform.launch_chooser(TEACHER).text();
        assert_lacks(&page, &["secret title"]);
        let chosen = format!("{}/chosen", class.platform.state().school_url);
        for (name, added) in [
            ("sum", "sum out of 40"),
            ("set:sum", "sum out of 80"),
            ("exam", "exam out of 40"),
        ] {
            let token = hidden_field(&page, &format!("data-name=\"{name}\""));
            let reply = Reply::of(http().post(&chosen).send_form([("JWT", token)]).unwrap());
            assert_has(&reply.text(), &[added]);
        }
        class.platform.launch("11", "chosen-exam");
        class.hand_in("ann", "sum", 2);
        class.course.run("lti sync");
        assert_eq!(
            class.platform.gradebook(),
            "chosen-set:sum/11 50, chosen-sum/11 100"
        );
    });
}

#[test]
fn the_routes_are_also_below_the_portals_path() {
    let port = crate::support::free_port();
    let mut class = Connected::unstarted(Manner::Moodle, "");
    let portal =
        format!("[portal]\nlisten = '127.0.0.1:{port}'\nurl = 'http://127.0.0.1:{port}/algo'\n");
    class.course.configure(&format!(
        "{portal}{}{WITH_ROSTER}",
        class.platform.settings()
    ));
    class.start();
    assert_eq!(class.student_of("11").unwrap(), "ann");
    class.hand_in("ann", "sum", 2);
    class.platform.await_gradebook("sum/11 100");
}

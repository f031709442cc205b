//! What becomes of scores when the platform is down, slow, or unwilling.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse;

use super::{Connected, PAST, TEACHER, WITH_ROSTER, in_both_manners};
use crate::support::platform::{Manner, Mishap, Request};
use crate::support::{assert_has, assert_lacks, http, until};

/// A class whose members and column are known, and for which nothing has been sent.
fn ready(manner: Manner) -> Connected {
    let class = Connected::new(manner);
    class.platform.launch(TEACHER, "sum");
    class.course.run("lti sync");
    class
}

fn answering_scores_with(status: u16) -> impl FnMut(&Request) -> Option<Mishap> {
    move |request| {
        request
            .is_score()
            .then(|| Mishap::Reply(StatusCode::from_u16(status).unwrap().into_response()))
    }
}

fn dashboard(class: &Connected) -> String {
    let address = class.course.json("status")["dashboard"]
        .as_str()
        .unwrap()
        .to_owned();
    http()
        .get(address)
        .call()
        .unwrap()
        .body_mut()
        .read_to_string()
        .unwrap()
}

#[test]
fn scores_outlast_an_outage_and_a_kill_and_the_pauses_grow() {
    let mut class = ready(Manner::Moodle);
    class.platform.make_trouble(answering_scores_with(503));
    class.hand_in("ann", "sum", 1);
    class.hand_in("bob", "sum", 1);
    class.hand_in("ann", "sum", 2);
    let tries = class.platform.await_requests("/scores", 3);
    assert!(tries[1] - tries[0] >= Duration::from_secs(1));
    assert!(tries[2] - tries[1] >= Duration::from_secs(2));
    class.kill();
    assert_has(
        &class.course.exits(1, "status").out,
        &["0 scores sent, 2 waiting", "answered 503"],
    );
    class.platform.end_trouble();
    class.start();
    class.platform.await_gradebook("sum/11 100, sum/12 50");
    class.await_outbox("sent", 2);
    assert_eq!(class.outbox()["faults"], serde_json::json!([]));
}

#[test]
fn retry_after_holds_through_a_restart_and_for_sync() {
    let mut class = ready(Manner::Canvas);
    let pause = |seconds: &'static str| {
        move |request: &Request| {
            let reply = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds)]);
            request
                .is_score()
                .then(|| Mishap::Reply(reply.into_response()))
        }
    };
    class.platform.make_trouble(pause("4"));
    class.hand_in("ann", "sum", 2);
    class.daemon().await_printed("answered 429");
    until("the stored pause", || {
        class.outbox()["faults"][0].is_string()
    });
    class.kill();
    class.platform.make_trouble(pause("3600"));
    class.start();
    let tries = class.platform.await_requests("/scores", 2);
    assert!(tries[1] - tries[0] >= Duration::from_secs(4));
    // Whether the command meets the pause at its start or later, it sends nothing and fails.
    assert!(
        !class
            .course
            .command("lti sync")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(class.platform.requests_to("/scores").len(), 2);
}

#[test]
fn a_platform_that_never_answers_holds_up_neither_grading_nor_launches() {
    let class = ready(Manner::Moodle);
    class
        .platform
        .make_trouble(|request| request.is_score().then_some(Mishap::NoReply));
    class.hand_in("ann", "sum", 2);
    class.platform.await_requests("/scores", 1);
    class.hand_in("bob", "sum", 2);
    assert_eq!(class.course.grade().points("bob"), 40.0);
    assert_eq!(class.student_of("13").unwrap(), "cho");
    // The first request is still open, so none of that has waited for it.
    assert_lacks(&class.daemon().printed(), &["did not answer"]);

    // The open request ends at the time limit, and both scores then go out.
    class.platform.end_trouble();
    class.daemon().await_printed("did not answer within 20 s");
    class.platform.await_gradebook("sum/11 100, sum/12 100");
}

#[test]
fn a_score_whose_reply_was_lost_is_not_taken_for_a_teachers() {
    let mut class = ready(Manner::Moodle);
    class
        .platform
        .make_trouble(|request| request.is_score().then_some(Mishap::LostReply));
    class.hand_in("ann", "sum", 1);
    class.platform.await_gradebook("sum/11 50");
    class.hand_in("ann", "sum", 2);
    class.kill();
    class.platform.end_trouble();
    class.start();
    class.platform.await_gradebook("sum/11 100");
}

#[test]
fn a_grade_that_was_changed_by_hand_is_left_and_named() {
    in_both_manners(|manner| {
        let class = ready(manner);
        class.hand_in("ann", "sum", 0);
        class.hand_in("bob", "sum", 2);
        class.platform.await_gradebook("sum/11 0, sum/12 100");
        class.platform.change_by_hand("sum", "11", Some(70.0));
        class.platform.change_by_hand("sum", "12", Some(90.0));
        class.hand_in("ann", "sum", 1);
        class.await_outbox("changed_by_hand", 1);
        let printed = class.course.run("lti sync");
        assert_has(
            &printed,
            &["ann (35 of 50 there, 20 of 40 here), bob (45 of 50 there, 40 of 40 here)"],
        );
        assert_eq!(class.platform.gradebook(), "sum/11 70, sum/12 90");

        class.platform.change_by_hand("sum", "11", None);
        class.course.run("lti sync");
        assert_eq!(class.platform.gradebook(), "sum/11 50, sum/12 90");
        // Moodle keeps a teacher's grade whatever it is sent.
        class.course.run("lti sync --overwrite ann");
        assert_eq!(class.platform.gradebook(), "sum/11 50, sum/12 90");
        let printed = class.course.run("lti sync --overwrite");
        assert_eq!(
            printed.contains("1 changed by hand"),
            manner == Manner::Moodle
        );
        let bob = if manner == Manner::Moodle { 90 } else { 100 };
        assert_eq!(
            class.platform.gradebook(),
            format!("sum/11 50, sum/12 {bob}")
        );
    });
}

#[test]
fn sync_sends_again_what_the_platform_has_lost_and_needs_no_daemon() {
    let mut class = Connected::with(Manner::Moodle, PAST, WITH_ROSTER);
    class.platform.launch(TEACHER, "sum");
    class.await_outbox("sent", 3);
    class.platform.state().cells.pop_last();
    // A platform that was given the public key has no need of the portal.
    let keys = http()
        .get(format!("{}/lti/keys", class.platform.state().tool_url))
        .call();
    class.platform.state().pasted_keys = Some(keys.unwrap().body_mut().read_to_string().unwrap());
    class.kill();
    assert_has(
        &class.course.run("lti sync"),
        &["Sent 1 score:\n  cho sum 0 of 40"],
    );
    assert_eq!(class.platform.gradebook(), "sum/11 0, sum/12 0, sum/13 0");
}

#[test]
fn one_refused_score_stops_no_other_and_is_shown_without_the_token() {
    let class = ready(Manner::Canvas);
    class.configure(&format!("{WITH_ROSTER}[dashboard]\nlisten = '127.0.0.1:0'"));
    class.platform.make_trouble(|request| {
        let echo = format!(
            "<b>no attempts left for {}",
            request.header("authorization")
        );
        let reply = (StatusCode::UNPROCESSABLE_ENTITY, format!("error: {echo}"));
        request
            .body
            .contains("\"userId\":\"11\"")
            .then(|| Mishap::Reply(reply.into_response()))
    });
    class.hand_in("ann", "sum", 2);
    class.hand_in("bob", "sum", 2);
    class.platform.await_gradebook("sum/12 100");
    let words = ["the score of ann was refused", "422", "no attempts left"];
    let sync = class.course.exits(1, "lti sync");
    until("the dashboard's counts", || {
        dashboard(&class).contains("1 score sent, 0 waiting, 1 refused")
    });
    for shown in [sync.out, class.course.run("status"), dashboard(&class)] {
        assert_has(&shown, &words);
        assert_lacks(&(shown + &class.daemon().printed()), &["access-"]);
    }
    assert_lacks(&dashboard(&class), &["<b>no attempts"]);

    // The student's next click has the score tried again.
    class.platform.end_trouble();
    class.student_of("11");
    class.platform.await_gradebook("sum/11 100, sum/12 100");
}

#[test]
fn a_conflict_does_not_count_as_delivered() {
    let class = ready(Manner::Moodle);
    class.platform.make_trouble(answering_scores_with(409));
    class.hand_in("ann", "sum", 2);
    class.daemon().await_printed("409 Conflict");
    class.platform.end_trouble();
    class.platform.await_gradebook("sum/11 100");
}

#[test]
fn a_token_is_reused_until_the_platform_withdraws_it() {
    let class = ready(Manner::Moodle);
    class.hand_in("ann", "sum", 2);
    class.platform.await_gradebook("sum/11 100");
    let issued = class.platform.requests_to("/token").len();
    class.hand_in("bob", "sum", 2);
    class.platform.await_gradebook("sum/11 100, sum/12 100");
    assert_eq!(class.platform.requests_to("/token").len(), issued);
    class.platform.state().access_tokens.clear();
    class.hand_in("cho", "sum", 2);
    class
        .platform
        .await_gradebook("sum/11 100, sum/12 100, sum/13 100");
}

#[test]
fn a_redirect_is_not_followed() {
    let class = ready(Manner::Moodle);
    let elsewhere = format!("{}/elsewhere", class.platform.state().school_url);
    class.platform.make_trouble(move |request| {
        request
            .is_score()
            .then(|| Mishap::Reply(axum::response::Redirect::temporary(&elsewhere).into_response()))
    });
    class.hand_in("ann", "sum", 2);
    class.await_outbox("refused", 1);
    assert_eq!(class.platform.requests_to("/elsewhere").len(), 0);
}

#[test]
fn no_token_goes_to_an_origin_that_the_settings_do_not_name() {
    let mut class = Connected::unstarted(Manner::Canvas, PAST);
    class.configure(WITH_ROSTER);
    let settings = class.course.read("config.toml");
    class.course.put(
        "config.toml",
        settings.replace("other_origins", "# other_origins"),
    );
    class.start();
    let remedy = format!(
        "other_origins = [\"{}\"]",
        class.platform.state().school_url
    );
    assert_has(&class.platform.launch(TEACHER, "sum").text(), &[&remedy]);
    class.student_of("11");
    assert_has(&class.course.exits(1, "lti sync").out, &[&remedy]);
    assert!(
        class
            .platform
            .state()
            .requests
            .iter()
            .all(|(_, path)| path == "/keys")
    );

    // Once the settings are right, nothing else is needed.
    class.course.put("config.toml", settings);
    class
        .platform
        .await_gradebook("sum/11 0, sum/12 0, sum/13 0");
}

#[test]
fn a_deleted_activity_is_forgotten() {
    let class = ready(Manner::Moodle);
    class.platform.state().activities.clear();
    class.hand_in("ann", "sum", 2);
    class
        .daemon()
        .await_printed("no longer has a column for sum");
    assert_has(
        &class.course.run("lti sync"),
        &["0 columns", "0 waiting, 0 refused"],
    );
}

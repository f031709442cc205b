//! Which student an account on the platform stands for.

use axum::response::IntoResponse;

use super::{Connected, PAST, ROSTER, TEACHER, WITH_ROSTER, in_both_manners};
use crate::support::platform::{Account, CLAIM, Manner, Mishap};
use crate::support::{assert_has, assert_lacks};

fn students(class: &Connected) -> Vec<String> {
    class
        .course
        .grade()
        .scores()
        .into_keys()
        .map(|(student, _)| student)
        .collect()
}

#[test]
fn someone_whom_the_roster_lacks_is_refused_and_named_until_an_alias_joins_them() {
    let class = Connected::new(Manner::Moodle);
    class.platform.state().accounts[2] = Account {
        name: "Cho".into(),
        ..Account::learner("13", "")
    };
    class.platform.launch(TEACHER, "sum");
    assert_has(
        &class.course.run("lti sync"),
        &[
            "are sent no score: Cho (no ID number, user 13",
            "no score is sent for cho",
        ],
    );
    let reply = class.platform.launch("13", "sum");
    assert_eq!(reply.status, 403);
    assert_has(&reply.text(), &["cannot find you in the class list"]);
    let named = "Cho (no ID number, user 13 on the platform) is not on the roster";
    class
        .daemon()
        .await_printed(&format!("a launch was refused: {named}"));
    assert_has(&class.course.grade().notices(), &[named, "\"user-13\" = "]);

    class.configure(&format!("{WITH_ROSTER}[class.aliases]\nuser-13 = 'cho'"));
    assert_lacks(&class.course.grade().notices(), &["not on the roster"]);
    assert_eq!(class.student_of("13").unwrap(), "cho");
}

#[test]
fn the_custom_parameter_stands_in_for_a_missing_id_number() {
    let class = Connected::new(Manner::Canvas);
    class.platform.state().accounts[1].id_number.clear();
    let mut login = class.platform.log_in("12", "sum");
    login.claims[format!("{CLAIM}custom")]["user_id"] = "BOB".into();
    assert_eq!(
        class
            .student_behind(&class.platform.finish(&login))
            .unwrap(),
        "bob"
    );
    class.hand_in("bob", "sum", 2);
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/12 100");
}

#[test]
fn editing_an_id_number_opens_nobody_elses_page() {
    let mut class = Connected::new(Manner::Moodle);
    assert_eq!(class.student_of("11").unwrap(), "ann");
    class.course.run("lti sync");
    class.kill();
    class.start();

    // ann has come in before, and so stays ann. cho has not, and bob's id is now given twice.
    class.platform.state().accounts[0].id_number = "bob".into();
    assert_eq!(class.student_of("11").unwrap(), "ann");
    class.platform.state().accounts[2].id_number = "bob".into();
    assert_eq!(class.student_of("13"), None);
    class.platform.state().accounts[2].id_number = "ann".into();
    assert_eq!(class.student_of("13"), None);
    assert_eq!(class.student_of("12").unwrap(), "bob");
    let notices = class.course.grade().notices();
    assert_has(
        &notices,
        &[
            "first came in as ann",
            "another account also has the id ann",
        ],
    );
}

#[test]
fn unlinking_lets_a_student_move_to_a_new_account() {
    let class = Connected::new(Manner::Moodle);
    class.student_of("11");
    class.hand_in("ann", "sum", 2);
    class.platform.await_gradebook("sum/11 100");
    let old_link = class.course.link("ann");
    class.platform.state().accounts[0].user = "31".into();
    assert_eq!(class.student_of("31"), None);

    class.course.run("lti sync");
    assert_has(&class.course.run("lti unlink Ann"), &["ann is unlinked"]);
    assert_eq!(old_link.get("").status, 404);
    assert_eq!(class.student_of("31").unwrap(), "ann");
    class.platform.await_gradebook("sum/11 100, sum/31 100");
}

#[test]
fn a_dropped_student_is_refused_and_sent_no_score() {
    let class = Connected::with(Manner::Moodle, PAST, WITH_ROSTER);
    class.course.put(
        "roster.csv",
        "id,name,status\nann,Ann,\nbob,Bob,dropped\ncho,Cho,\n",
    );
    class.course.grade();
    assert_has(
        &class.platform.launch("12", "sum").text(),
        &["you have left this class"],
    );
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/11 0, sum/13 0");
}

#[test]
fn a_broken_roster_refuses_nobody_for_good_and_moves_no_grade() {
    let class = Connected::new(Manner::Moodle);
    class.student_of("11");
    class.hand_in("ann", "sum", 2);
    class.platform.await_gradebook("sum/11 100");
    class.course.put("roster.csv", "no header here");
    assert_has(
        &class.course.grade_with_errors().notices(),
        &["no score is sent to the platform"],
    );
    assert_eq!(class.platform.launch("12", "sum").status, 503);
    assert_has(
        &class.course.exits(2, "lti sync").err,
        &["while the roster or a set has an error"],
    );
    class.course.put("roster.csv", ROSTER);
    class.course.run("lti sync");
    assert_eq!(class.student_of("12").unwrap(), "bob");
    assert_eq!(class.platform.requests_to("/scores").len(), 1);
}

#[test]
fn with_no_roster_the_member_list_is_the_roster() {
    in_both_manners(|manner| {
        let class = Connected::with(manner, "", "");
        class.platform.state().accounts[1].id_number = "../x".into();
        class.platform.launch(TEACHER, "sum");
        class
            .course
            .await_published("the members", |results| results.scores().len() == 3);
        assert_eq!(students(&class), ["ann", "cho", "user-12"]);
        assert_has(&class.course.run("export"), &["ann,Person 11"]);

        // A student who has joined since the list was read gets in at the first click.
        class
            .platform
            .state()
            .accounts
            .push(Account::learner("14", "dan"));
        assert_eq!(class.student_of("14").unwrap(), "dan");
        class.hand_in("dan", "sum", 1);
        class.platform.await_gradebook("sum/14 50");

        // A student who leaves the course keeps their history, for the day when they return.
        let dan = class.platform.state().accounts.pop().unwrap();
        class.course.run("lti sync");
        assert_eq!(students(&class), ["ann", "cho", "user-12"]);
        class.platform.state().accounts.push(dan);
        assert_eq!(class.student_of("14").unwrap(), "dan");
        assert_eq!(class.course.grade().points("dan"), 20.0);
    });
}

#[test]
fn an_assistant_whom_moodle_lists_as_a_learner_is_no_student_after_a_click() {
    let class = Connected::with(Manner::Moodle, PAST, "send_grades = 'manual'");
    class.platform.state().accounts[2].role = "Instructor";
    class.platform.launch(TEACHER, "sum");
    assert_has(
        &class.course.exits(1, "lti sync").out,
        &["the score of cho was refused", "non-editing teacher"],
    );
    assert_eq!(class.platform.launch("13", "sum").status, 200);
    assert_has(
        &class.course.run("lti sync"),
        &["2 scores sent, 0 waiting, 0 refused"],
    );
    assert_eq!(students(&class), ["ann", "bob"]);
}

#[test]
fn a_list_that_cannot_be_read_whole_drops_nobody() {
    let class = Connected::with(Manner::Moodle, "", "");
    class.platform.launch(TEACHER, "sum");
    class.course.run("lti sync");
    let school = class.platform.state().school_url.clone();
    // Nothing listens on port 1 of this machine.
    let next_pages = [
        (format!("{school}/members"), "leads back to a page"),
        (format!("{school}/missing"), "404"),
        (
            "http://127.0.0.1:1/members".into(),
            "which [lti] does not name",
        ),
        (
            format!("{school}/members?page=PAGE"),
            "more than 2000 pages",
        ),
    ];
    for (next, complaint) in next_pages {
        let mut pages = 0;
        class.platform.make_trouble(move |request| {
            pages += 1;
            let link = format!("<{}>; rel=\"next\"", next.replace("PAGE", &pages.to_string()));
            let page = r#"{"members": [{"user_id": 11, "lis_person_sourcedid": "ann", "roles": ["Learner"]}]}"#;
            (request.path == "/members").then(|| Mishap::Reply(([("link", link)], page).into_response()))
        });
        assert_has(
            &class.course.exits(1, "lti sync").out,
            &["member list could not be read", complaint],
        );
        assert_eq!(students(&class), ["ann", "bob", "cho"]);
    }
}

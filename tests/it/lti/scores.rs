//! Which scores are sent, and when.

use jiff::{SignedDuration, Timestamp};

use super::{Connected, PAST, TEACHER, WITH_ROSTER, in_both_manners};
use crate::support::platform::Manner;
use crate::support::{assert_has, until, zipped};

/// A class whose teacher has opened the activity, so that scores can be sent.
fn opened(manner: Manner, terms: &str, settings: &str) -> Connected {
    let class = Connected::with(manner, terms, settings);
    class.platform.launch(TEACHER, "sum");
    class
}

#[test]
fn the_newest_score_arrives_with_the_time_of_handing_in() {
    in_both_manners(|manner| {
        let class = opened(manner, "", WITH_ROSTER);
        for right in [0, 2, 0, 1] {
            class.hand_in("ann", "sum", right);
        }
        class.platform.await_gradebook("sum/11 50");
        let score = class.platform.cell("sum", "11").last_score;
        assert_eq!([&score["scoreGiven"], &score["scoreMaximum"]], [20.0, 40.0]);
        let time =
            |value: &serde_json::Value| value.as_str().unwrap().parse::<Timestamp>().unwrap();
        let history = class.course.json("history ann");
        let last_attempt = history["attempts"].as_array().unwrap().last().unwrap();
        assert_eq!(
            time(&score["submission"]["submittedAt"]).as_second(),
            time(&last_attempt["arrived"]).as_second()
        );
        assert!(time(&score["timestamp"]) >= time(&score["submission"]["submittedAt"]));
    });
}

#[test]
fn a_zero_is_sent_when_the_deadline_passes_and_taken_back_by_an_extension() {
    in_both_manners(|manner| {
        let class = opened(manner, "", WITH_ROSTER);
        class.course.run("lti sync");
        assert_eq!(class.platform.gradebook(), "");
        // Nothing but the clock tells the daemon that this deadline has passed.
        let deadline = Timestamp::now() + SignedDuration::from_secs(2);
        class.set_terms(
            "sum",
            &format!("deadline = {deadline}\n[sections.Fri]\ndeadline = 2200-01-01T00:00:00Z"),
        );
        class.platform.await_gradebook("sum/11 0, sum/13 0");
        let cell = class.platform.cell("sum", "11");
        assert!(cell.timestamp.as_millisecond() >= deadline.as_millisecond());
        assert_eq!(
            (cell.submissions, cell.last_score.get("submission")),
            (0, None)
        );

        class.course.run("grant cho sum --extend 7d");
        class.platform.await_gradebook("sum/11 0");
        class.hand_in("cho", "sum", 2);
        class.platform.await_gradebook("sum/11 0, sum/13 100");
    });
}

#[test]
fn a_change_that_needs_review_waits_until_it_is_accepted() {
    let class = opened(Manner::Canvas, "", WITH_ROSTER);
    class.hand_in("ann", "sum", 2);
    class.await_outbox("sent", 1);
    // The score has been sent, and so is settled although there is no deadline.
    class.course.put("problems/sum/2.ans", "13");
    assert_has(
        &class.course.run("lti sync"),
        &["1 change of a settled score is waiting"],
    );
    assert_eq!(class.platform.gradebook(), "sum/11 100");
    class.course.run("changes --accept");
    class.platform.await_gradebook("sum/11 50");
    assert_eq!(class.platform.cell("sum", "11").submissions, 1);
}

#[test]
fn a_new_attempt_does_not_carry_an_unreviewed_change_along_but_a_grant_goes_at_once() {
    let class = opened(Manner::Moodle, "", WITH_ROSTER);
    class.hand_in("ann", "sum", 2);
    class.await_outbox("sent", 1);
    class
        .course
        .put("problems/sum/problem.toml", "points = 100");
    class.course.grade();
    class.hand_in("ann", "sum", 1);
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/11 100");
    class.course.run("grant ann sum --points 75");
    class.platform.await_gradebook("sum/11 75");
    class.course.run("grant ann sum --excuse");
    class.platform.await_gradebook("");
}

#[test]
fn a_frozen_problem_sends_its_published_score() {
    let class = opened(
        Manner::Moodle,
        "",
        &format!("send_grades = 'manual'\n{WITH_ROSTER}"),
    );
    class.hand_in("ann", "sum", 1);
    class.course.run("freeze sum");
    class.hand_in("ann", "sum", 2);
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/11 50");
    class.course.run("freeze sum --undo");
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/11 100");
}

#[test]
fn in_manual_mode_scores_wait_for_sync_or_for_a_switch_to_live() {
    let class = opened(
        Manner::Moodle,
        "",
        &format!("send_grades = 'manual'\n{WITH_ROSTER}"),
    );
    class.hand_in("ann", "sum", 1);
    class.await_outbox("waiting", 1);
    assert_eq!(class.platform.gradebook(), "");
    assert_has(
        &class.course.run("lti sync"),
        &["3 of the 3 students", "Sent 1 score:\n  ann sum 20 of 40"],
    );
    assert_has(&class.course.run("lti sync"), &["Sent 0 scores."]);
    class.hand_in("ann", "sum", 2);
    class.await_outbox("waiting", 1);
    assert_eq!(class.platform.gradebook(), "sum/11 50");
    class.configure(WITH_ROSTER);
    class.platform.await_gradebook("sum/11 100");
}

#[test]
fn each_member_of_a_team_is_sent_the_teams_score() {
    let class = opened(Manner::Moodle, "teams = true", WITH_ROSTER);
    class.hand_in("bob", "sum", 2);
    class.platform.await_gradebook("sum/11 100, sum/12 100");
    assert!(class.platform.cell("sum", "11").last_score["submission"]["submittedAt"].is_string());
}

#[test]
fn a_set_is_out_of_all_its_problems_less_those_that_are_excused() {
    let mut class = Connected::unstarted(Manner::Moodle, "");
    class.add_problem("second", "");
    class.add_problem("later", "opens = 2200-01-01T00:00:00Z");
    class.configure(&format!(
        "{WITH_ROSTER}[sets.week1]\nproblems = ['sum', 'second', 'later']"
    ));
    class.start();
    class.platform.add_activity("week1");
    class.platform.launch("11", "week1");
    class.hand_in("ann", "sum", 2);
    class.hand_in("ann", "second", 1);
    class.platform.await_gradebook("week1/11 50");
    // A problem whose points cannot be read must not change the set's maximum.
    class
        .course
        .put("problems/later/problem.toml", "points = forty");
    assert_has(
        &class.course.run("lti sync"),
        &["week1: nothing new is sent for ann, bob, cho"],
    );
    assert_eq!(class.platform.gradebook(), "week1/11 50");
    class.set_terms("later", "opens = 2200-01-01T00:00:00Z");
    class.course.run("grant ann later --excuse");
    class.platform.await_gradebook("week1/11 75");
    class.course.run("grant --revoke 1");
    class.course.run("grant ann second --excuse");
    class.platform.await_gradebook("week1/11 50");
    until("the smaller maximum", || {
        class.platform.cell("week1", "11").last_score["scoreMaximum"] == 80.0
    });
    assert_eq!(
        class.platform.cell("week1", "11").last_score["scoreGiven"],
        40.0
    );
}

#[test]
fn a_column_follows_its_problem_through_a_rename() {
    let class = opened(Manner::Moodle, "", WITH_ROSTER);
    class.hand_in("ann", "sum", 1);
    class.platform.await_gradebook("sum/11 50");
    class.course.shell("mv problems/sum problems/addition");
    class.course.grade();
    let reply = class.platform.launch("11", "sum");
    assert!(
        reply.headers["location"]
            .to_str()
            .unwrap()
            .ends_with("/problems/addition")
    );
    class.hand_in("ann", "addition", 2);
    class.platform.await_gradebook("sum/11 100");
    assert_eq!(class.platform.requests_to("/scores").len(), 2);
}

#[test]
fn an_account_follows_its_student_through_a_corrected_id() {
    let class = Connected::new(Manner::Moodle);
    class.student_of("11");
    class.hand_in("ann", "sum", 1);
    class.platform.await_gradebook("sum/11 50");
    class.configure(&format!("{WITH_ROSTER}[class.aliases]\nann = 'anna'"));
    class
        .course
        .put("roster.csv", super::ROSTER.replace("ann,", "anna,"));
    class.course.grade();
    assert_eq!(class.student_of("11").unwrap(), "anna");
    class.hand_in("anna", "sum", 2);
    class.platform.await_gradebook("sum/11 100");
}

#[test]
fn removing_a_problem_leaves_its_grades_on_the_platform() {
    let class = opened(Manner::Moodle, PAST, WITH_ROSTER);
    class.course.run("grant ann sum --points 30");
    class
        .platform
        .await_gradebook("sum/11 75, sum/12 0, sum/13 0");
    class.course.shell("rm -r problems/sum");
    class.course.grade();
    class.course.run("changes --accept");
    class.course.run("lti sync");
    assert_eq!(class.platform.gradebook(), "sum/11 75, sum/12 0, sum/13 0");
}

#[test]
fn an_activity_that_is_given_another_problem_gets_that_problems_scores() {
    let class = opened(Manner::Moodle, "", WITH_ROSTER);
    class.add_problem("second", "");
    class.course.grade();
    class.hand_in("ann", "sum", 2);
    class.hand_in("bob", "second", 1);
    class.platform.await_gradebook("sum/11 100");
    class
        .platform
        .state()
        .activities
        .get_mut("sum")
        .unwrap()
        .problem = "second".into();
    class.platform.launch(TEACHER, "sum");
    class.platform.await_gradebook("sum/11 100, sum/12 50");
    // The parameter may have been changed by mistake, so ann's points are not simply erased.
    assert_has(
        &class.course.exits(1, "lti sync").out,
        &["the new grade of ann is kept back"],
    );
    class.course.run("lti sync --overwrite ann");
    assert_eq!(class.platform.gradebook(), "sum/12 50");
}

#[test]
fn another_course_inherits_no_column_and_no_account() {
    let class = opened(Manner::Moodle, "", WITH_ROSTER);
    class.course.run("lti sync");
    let settings = class.course.read("config.toml");
    class.course.put(
        "config.toml",
        settings.replace("course = '7'", "course = '8'"),
    );
    class.course.grade();
    class.hand_in("ann", "sum", 2);
    assert_has(
        &class.course.exits(2, "lti sync").err,
        &["no launch has come from the course yet"],
    );
    assert_eq!(class.platform.gradebook(), "");
}

#[test]
fn work_that_a_second_download_withdraws_loses_its_grade_on_the_platform() {
    let class = opened(Manner::Moodle, "", WITH_ROSTER);
    class.course.put(
        "all.zip",
        zipped([("Ann_4_assignsubmission_file/1.out", "3", 1)]),
    );
    class.course.run("import all.zip --problem sum");
    class.platform.await_gradebook("sum/11 50");
    class.course.put("Grades.csv", "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 4,Ann,No submission,,40\nParticipant 5,Bob,Submitted for grading,,40\n");
    class.course.put(
        "all.zip",
        zipped([("Bob_5_assignsubmission_file/1.out", "0", 1)]),
    );
    class
        .course
        .run("import all.zip --problem sum --worksheet Grades.csv");
    class.platform.await_gradebook("sum/11 0, sum/12 0");
}

#[test]
fn a_zero_follows_the_students_present_section_and_its_grace() {
    let terms = format!("{PAST}[sections.Fri]\ndeadline = 2200-01-01T00:00:00Z");
    let class = opened(Manner::Moodle, &terms, WITH_ROSTER);
    class.platform.await_gradebook("sum/11 0, sum/13 0");
    class.course.put(
        "roster.csv",
        "id,name,section\nann,Ann,Fri\nbob,Bob,Mon\ncho,Cho,Mon\n",
    );
    class.platform.await_gradebook("sum/12 0, sum/13 0");
    let just_now = Timestamp::now() - SignedDuration::from_mins(1);
    class.set_terms("sum", &format!("deadline = {just_now}\ngrace = '1h'"));
    class.platform.await_gradebook("");
}

#[test]
fn a_first_attempt_that_a_freeze_holds_leaves_the_zero() {
    let class = Connected::with(
        Manner::Moodle,
        &format!("{PAST}late_penalty = 0.5"),
        WITH_ROSTER,
    );
    class.course.run("freeze sum");
    class.hand_in("ann", "sum", 2);
    class.platform.launch(TEACHER, "sum");
    class
        .platform
        .await_gradebook("sum/11 0, sum/12 0, sum/13 0");
}

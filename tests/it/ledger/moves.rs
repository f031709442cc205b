//! Tests of how scores and the ledger follow renames, and students who change team or section.

use super::{FUTURE, NO_CHANGES, PAST, class, hand_in, points};
use crate::support::portal::PORTAL;
use crate::support::{Course, assert_has};

/// Writes a roster that puts ann, bob and cho in these teams. An empty name means no team, and `-`
/// leaves the student off the roster.
fn set_teams(course: &Course, teams: [&str; 3]) {
    let rows = ["ann", "bob", "cho"]
        .into_iter()
        .zip(teams)
        .filter(|(_, team)| *team != "-");
    let rows: String = rows
        .map(|(student, team)| format!("{student},{student},{team}\n"))
        .collect();
    course.put("roster.csv", format!("id,name,team\n{rows}"));
}

/// Returns a class in which ann and cho are the team X, which has ann's right answer. bob is alone
/// in the team Y.
fn with_teams(deadline: &str) -> Course {
    let course = class(&format!("{deadline}teams = true"));
    set_teams(&course, ["X", "Y", "X"]);
    assert_eq!(
        points(&course),
        [100.0, 0.0, 100.0],
        "a first team applies at once"
    );
    course.run("changes --accept");
    course
}

#[test]
fn work_stays_with_the_team_that_it_was_handed_in_for() {
    for (teams, expected) in [
        (["Z", "Y", "Z"], [100.0, 0.0, 100.0]),
        (["Y", "X", "Y"], [100.0, 0.0, 100.0]),
        (["-", "Y", "X"], [0.0, 0.0, 100.0]),
        (["Y", "Y", "X"], [0.0, 0.0, 100.0]),
        (["Y", "Y", "Z"], [0.0, 0.0, 100.0]),
        (["", "", ""], [100.0, 0.0, 0.0]),
    ] {
        let course = with_teams(FUTURE);
        set_teams(&course, teams);
        assert_eq!(points(&course), expected, "{teams:?}");
    }
}

#[test]
fn a_student_who_changes_teams_can_hand_the_same_file_in_again() {
    let course = with_teams(FUTURE);
    set_teams(&course, ["Y", "Y", "X"]);
    course.grade();
    assert_has(&course.run("history ann"), &["stays with a former team"]);
    course.moment();
    hand_in(&course, "ann", "3", "2020-02-02");
    assert_eq!(points(&course), [100.0; 3]);
}

#[test]
fn saving_an_answer_again_brings_it_back_but_copying_the_workspace_does_not() {
    let course = with_teams(FUTURE);
    hand_in(&course, "cho", "5", "2020-02-02");
    course.moment();
    course.shell("cp -R submissions copy; rm -r submissions; mv copy submissions");
    assert_eq!(course.grade().row("ann/sum/secret/1")["attempts"], 2);
    course.moment();
    course.put("submissions/ann/sum/1.out", "3");
    let row = course.grade().row("cho/sum/secret/1");
    assert_eq!(row["verdict"], "AC");
    assert_eq!(row["attempts"], 3);
}

#[test]
fn a_change_of_teams_after_the_deadline_is_held() {
    let course = with_teams(PAST);
    set_teams(&course, ["X", "X", "Y"]);
    assert_eq!(points(&course), [100.0, 0.0, 100.0]);
    assert_eq!(
        course.to_review(),
        ["bob sum 0>100 roster held", "cho sum 100>0 roster held"]
    );
    set_teams(&course, ["X", "Y", "X"]);
    assert_eq!(course.to_review(), NO_CHANGES);
}

#[test]
fn a_change_of_sections_after_the_deadline_is_held() {
    let course = class(&format!(
        "{PAST}[sections.Fri]\ndeadline = 2020-03-05T00:00:00Z"
    ));
    hand_in(&course, "cho", "3", "2020-03-04");
    course.put(
        "roster.csv",
        "id,name,section\nann,A,Mon\nbob,B,Fri\ncho,C,Fri\n",
    );
    assert_eq!(
        course.to_review(),
        ["cho sum 0>100 roster"],
        "a first section applies at once"
    );
    course.run("changes --accept");
    course.put(
        "roster.csv",
        "id,name,section\nann,A,Fri\nbob,B,Fri\ncho,C,Mon\n",
    );
    assert_eq!(course.to_review(), ["cho sum 100>0 roster held"]);
    course.run("changes --accept");
    assert_eq!(points(&course), [100.0, 0.0, 0.0]);
}

/// Returns a class with two problems that have personal cases, one for each student and one for
/// each team. ann has solved both, and bob is her teammate.
fn with_personal_cases() -> Course {
    let course = Course::with(&[
        ("roster.csv", "id,name,team\nann,A,X\nbob,B,X\n"),
        ("problems/own/problem.toml", "solver = '1941'\npersonal = 1"),
        (
            "problems/shared/problem.toml",
            "solver = '1941'\npersonal = 1\nteams = true",
        ),
    ]);
    course.configure(&format!(
        "[class]\nroster = 'roster.csv'\n{}",
        PORTAL.replace(":0", ":8942")
    ));
    course.grade();
    for problem in ["own", "shared"] {
        let answer = course.run(&format!(
            "solve 1941 results/students/ann/inputs/{problem}/personal1.in"
        ));
        course.put(format!("submissions/ann/{problem}/personal1.out"), answer);
    }
    course.run("export");
    assert_eq!(course.grade().points("ann"), 200.0);
    course
}

#[test]
fn personal_cases_follow_a_renamed_problem_and_a_renamed_team() {
    let course = with_personal_cases();
    course.shell("mv problems/own problems/week1; sed -i s/X/Z/ roster.csv");
    let results = course.grade();
    assert_eq!(
        [results.points("ann"), results.points("bob")],
        [200.0, 100.0]
    );
    assert_eq!(
        course.change_lines("ann --all --problem week1"),
        ["ann week1 ->0 problem", "ann week1 0>100 attempt"]
    );
}

#[test]
fn a_renamed_student_keeps_everything_whether_the_folder_or_the_roster_changes_first() {
    let [folder, roster] = [
        "mv submissions/ann submissions/anna",
        "sed -i s/ann,/anna,/ roster.csv",
    ];
    for edits in [
        vec![format!("{folder}; {roster}")],
        vec![folder.into(), roster.into()],
        vec![roster.into(), folder.into()],
    ] {
        let course = with_personal_cases();
        let link = course.link("ann").0;
        for edit in &edits {
            course.shell(edit);
            course.grade();
        }
        let results = course.grade();
        assert_eq!(
            [results.points("anna"), results.points("bob")],
            [200.0, 100.0],
            "{edits:?}"
        );
        assert_eq!(
            results.row("anna/own/personal1")["attempts"],
            1,
            "{edits:?}"
        );
        assert_eq!(results.notices(), "", "{edits:?}");
        assert_eq!(
            course.change_lines("anna --all --problem own").len(),
            2,
            "{edits:?}"
        );
        assert_eq!(course.link("anna").0, link);
    }
}

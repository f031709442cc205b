//! A teacher's edits that must not move a grade on the platform before the teacher has agreed.

use super::{Connected, PAST, TEACHER, WITH_ROSTER};
use crate::support::platform::Manner;

/// A class with the set `week` of `sum` and `second`. ann has solved `sum` and bob `second`, and the
/// platform has the set's scores.
fn with_a_graded_set() -> Connected {
    let mut class = Connected::unstarted(Manner::Moodle, "");
    class.add_problem("second", "");
    list_in_set(&class, "'sum', 'second'");
    class.start();
    class.platform.add_activity("week");
    class.platform.launch(TEACHER, "week");
    class.hand_in("ann", "sum", 2);
    class.hand_in("bob", "second", 2);
    class.await_outbox("sent", 2);
    class
}

fn list_in_set(class: &Connected, problems: &str) {
    class.configure(&format!(
        "{WITH_ROSTER}[sets.week]\nproblems = [{problems}]"
    ));
}

/// A class whose deadline has passed, and in which only ann has points. The platform has them.
fn after_the_deadline() -> Connected {
    let class = Connected::new(Manner::Moodle);
    class.student_of("11");
    class.hand_in("ann", "sum", 2);
    class.set_terms("sum", &format!("{PAST}[students.ann]\nwaive_late = true"));
    class.await_outbox("sent", 3);
    assert_eq!(class.platform.gradebook(), ONLY_ANN);
    class
}

const ONLY_ANN: &str = "sum/11 100, sum/12 0, sum/13 0";

/// Runs `lti sync`, which must exit with `status`, and returns the gradebook after it.
#[track_caller]
fn synced(class: &Connected, status: i32) -> String {
    class.course.exits(status, "lti sync");
    class.platform.gradebook()
}

#[test]
fn an_alias_sends_neither_the_zero_nor_the_points_of_a_misspelt_folder_unreviewed() {
    let class = after_the_deadline();
    class.course.put("submissions/anm/sum/notes.txt", "");
    class.course.put("submissions/bbo/sum/1.out", "3");
    class.course.run("grant bbo sum --waive-late");
    class.configure(&format!(
        "{WITH_ROSTER}[class.aliases]\nanm = 'ann'\nbbo = 'bob'"
    ));
    assert_eq!(synced(&class, 0), ONLY_ANN);
    class.course.run("changes --accept");
    class
        .platform
        .await_gradebook("sum/11 100, sum/12 50, sum/13 0");
}

#[test]
fn a_new_problem_does_not_take_over_the_column_of_a_set_with_its_name() {
    let class = with_a_graded_set();
    class.add_problem("week", "");
    list_in_set(&class, "'sum', 'second', 'week'");
    assert_eq!(synced(&class, 0), "week/11 33.33, week/12 33.33");
}

#[test]
fn an_activity_that_loses_its_parameter_gets_no_more_scores() {
    let class = after_the_deadline();
    class
        .platform
        .state()
        .activities
        .get_mut("sum")
        .unwrap()
        .problem
        .clear();
    class.platform.launch(TEACHER, "sum");
    class.course.run("grant bob sum --points 40");
    assert_eq!(synced(&class, 0), ONLY_ANN);
}

#[test]
fn correcting_an_id_in_the_roster_first_sends_no_zero() {
    let class = after_the_deadline();
    class
        .course
        .put("roster.csv", super::ROSTER.replace("ann,", "anna,"));
    class.platform.state().accounts[0].id_number = "anna".into();
    assert_eq!(synced(&class, 1), ONLY_ANN);
    class.configure(&format!("{WITH_ROSTER}[class.aliases]\nann = 'anna'"));
    class.course.run("changes --accept");
    assert_eq!(synced(&class, 0), ONLY_ANN);
}

#[test]
fn a_deleted_problem_leaves_a_sets_grade_only_once_that_is_accepted() {
    let class = with_a_graded_set();
    class.course.shell("rm -r problems/second");
    assert_eq!(synced(&class, 0), "week/11 100, week/12 50");
    list_in_set(&class, "'sum'");
    assert_eq!(synced(&class, 1), "week/11 100, week/12 50");
    class.course.run("changes --accept");
    // bob has no work left in the set, which is the one thing that needs a further word.
    class.course.run("lti sync --overwrite bob");
    assert_eq!(class.platform.gradebook(), "week/11 100");
}

#[test]
fn taking_a_frozen_problem_out_of_a_set_moves_no_grade() {
    let class = with_a_graded_set();
    class.course.run("freeze second");
    list_in_set(&class, "'sum'");
    assert_eq!(synced(&class, 1), "week/11 50, week/12 50");
    list_in_set(&class, "'sum', 'second'");
    assert_eq!(synced(&class, 0), "week/11 50, week/12 50");
}

#[test]
fn a_frozen_grade_keeps_its_maximum() {
    let class = Connected::new(Manner::Moodle);
    class.student_of("11");
    class.hand_in("ann", "sum", 2);
    class.await_outbox("sent", 1);
    class.course.run("freeze sum");
    class.course.put("problems/sum/2.ans", "13");
    class.course.put("problems/sum/problem.toml", "points = 80");
    assert_eq!(synced(&class, 1), "sum/11 100");
    class.course.run("freeze sum --undo");
    class.platform.await_gradebook("sum/11 50");
}

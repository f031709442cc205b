//! Tests of matching Moodle's downloads and worksheets to a roster.

use super::redownloads::{class, import};
use crate::support::{Course, assert_has, assert_lacks};

/// Fills in a worksheet whose last column is the grade. Returns the grades with spaces between them,
/// and the warnings.
fn fill(course: &Course, worksheet: &str) -> (String, String) {
    course.put("sheet.csv", worksheet);
    let printed = course.exits(0, "export --format moodle --worksheet sheet.csv");
    let rows = printed.out.lines().skip(1);
    let grades: Vec<_> = rows.map(|row| row.rsplit(',').next().unwrap()).collect();
    (grades.join(" "), printed.err)
}

const NAMESAKES: [(&str, &str); 2] = [
    ("가나 학_7_assignsubmission_file/1.out", "3"),
    ("가나 학_8_assignsubmission_file/1.out", "wrong"),
];
const NAMESAKES_ROSTER: &str = "id,name\n21,학가나\n22,학가나\n";
const NAMESAKES_SHEET: &str =
    "식별자,전체 이름,id 번호,성적\n참가자7,학 가나,22,\n참가자8,학 가나,21,\n";

#[test]
fn exporting_a_worksheet_with_id_numbers_tells_namesakes_apart() {
    let course = class("");
    course.put("roster.csv", NAMESAKES_ROSTER);
    import(&course, &NAMESAKES, "");
    assert_has(
        &course.grade().notices(),
        &["more than one student is called 가나 학"],
    );
    let (grades, said) = fill(&course, NAMESAKES_SHEET);
    assert_eq!(grades, "50 0");
    assert_eq!(
        said,
        "By the worksheet's ID numbers, 가나 학_7 is 22, 가나 학_8 is 21.\n"
    );
    let results = course.grade();
    assert_eq!(["21", "22"].map(|it| results.points(it)), [0.0, 50.0]);
    assert_eq!(results.notices(), "");
    assert_eq!(
        course.change_lines("22 --all").last().unwrap(),
        "22 sum 0>50 roster"
    );

    course.configure("[class]\nroster = \"roster.csv\"\n[class.aliases]\n\"가나 학_7\" = \"21\"\n\"가나 학_8\" = \"22\"\n");
    assert_eq!(course.grade().points("21"), 50.0);
    assert_has(
        &fill(&course, NAMESAKES_SHEET).1,
        &["가나 학_7 counts for 21, but the worksheet gives it the ID number 22"],
    );
}

#[test]
fn a_running_daemon_learns_of_the_id_numbers_from_an_import() {
    let course = class("");
    course.put("roster.csv", NAMESAKES_ROSTER);
    course.put("sheet.csv", NAMESAKES_SHEET);
    let _daemon = course.watch();
    import(&course, &NAMESAKES, "");
    course.await_verdict("가나 학_7/sum/1", "AC");
    import(&course, &NAMESAKES, "--worksheet sheet.csv");
    course.await_verdict("22/sum/1", "AC");
}

#[test]
fn each_member_of_a_group_gets_their_own_score_with_no_false_warning() {
    let course = class("teams = true\n");
    course.put(
        "roster.csv",
        "id,name,team\n1,Ann Lee,Q&A\n2,Ann Lee,Y\n3,Bob Ray,Q&A\n4,Cho Kim,Y\n5,Dan Oh,Z\n",
    );
    let files = [
        ("Qamp;A_1_assignsubmission_file/1.out", "3"),
        ("Y_2_assignsubmission_file/1.out", "wrong"),
    ];
    import(&course, &files, "");
    assert_eq!(course.grade().notices(), "");
    let sheet = "Identifier,Full name,Group,Grade\nParticipant 1,Lee Ann,Q&A,\nParticipant 2,Lee Ann,Y,\n\
                 Participant 3,Ray Bob,Q&A,\nParticipant 4,Kim Chohee,Y,\nParticipant 5,Oh Dan,Z,\n";
    let absent = "warning: Oh Dan: handed nothing in, so the grade was left unchanged\n";
    assert_eq!(fill(&course, sheet), ("50 0 50 0 ".into(), absent.into()));

    for student in ["2", "4", "5"] {
        course.run(&format!("grant {student} sum --points 70"));
    }
    let (grades, warnings) = fill(&course, sheet);
    assert_eq!(grades, "50 70 50 0 70");
    assert_has(&warnings, &["Cho Kim (4): not in the worksheet"]);
}

#[test]
fn a_regrade_names_the_box_even_with_the_first_worksheet() {
    let course = class("");
    let sheet = "Identifier,Full name,Grade\nParticipant 4,Ann Lee,\n";
    import(
        &course,
        &[("Ann Lee_4_assignsubmission_file/1.out", "3")],
        "",
    );
    for _ in 0..2 {
        assert_eq!(fill(&course, sheet), ("50".into(), String::new()));
    }
    course.run("grant 11 sum --points 70");
    assert_has(&fill(&course, sheet).1, &["modified more recently"]);
}

#[test]
fn the_column_of_comments_can_be_left_out() {
    let course = class("");
    course.put("submissions/11/sum/1.out", "3");
    course.put(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Feedback comments\n\
         Participant 4,Lee Ann,No submission - Assignment is overdue by: 6 secs,,See the notes\n",
    );
    let export = "export --format moodle --worksheet sheet.csv";
    let warnings = course.exits(0, export).err;
    assert_has(&warnings, &["Lee Ann: uploading", "--without-comments"]);
    assert_lacks(&warnings, &["late", "no submission"]);
    let printed = course.exits(0, &format!("{export} --without-comments"));
    assert!(printed.out.ends_with("6 secs,50\r\n"), "{}", printed.out);
    assert_eq!(printed.err, "");
}

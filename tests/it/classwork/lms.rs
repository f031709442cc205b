//! Tests of importing a download from a learning management system (Canvas or Moodle), and of
//! exporting grades back to it.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Course, GRID_2, WORDS_IN, assert_has};

const IMPORT: &str = "import download.zip --problem 1941";

/// Builds a zip. An entry whose content is `-> target` becomes a symbolic link to `target`.
fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        match content.strip_prefix(b"-> ") {
            Some(target) => zip
                .add_symlink(
                    *name,
                    str::from_utf8(target).unwrap(),
                    SimpleFileOptions::default(),
                )
                .unwrap(),
            None => zip
                .start_file(*name, SimpleFileOptions::default())
                .map(|()| zip.write_all(content).unwrap())
                .unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

fn with_download(entries: &[(&str, &[u8])]) -> Course {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    course.put("download.zip", zipped(entries));
    course
}

#[test]
fn a_canvas_download_is_imported_once_and_exported_while_the_daemon_runs() {
    let course = with_download(&[
        ("studenta_11_900_1-1.out", b"2"),
        ("studenta_11_800_1.out", b"1"),
        ("studentb_LATE_12_901_1.out", b"2"),
        (
            "anon_13_902_work.zip",
            &zipped(&[("work/1.txt", b"2"), ("__MACOSX/work/._1.txt", b"")]),
        ),
    ]);
    course.put(
        "problems/1941/problem.toml",
        "deadline = 2020-01-01T00:00:00Z\nlate_penalty = 0.5",
    );
    let _daemon = course.watch();
    assert_has(
        &course.run(IMPORT),
        &[
            "Filed 4 files from 3 students",
            "Marked late: 1 file",
            "Nothing was left out",
        ],
    );
    course.await_verdict("studentb_12/1941/1", "AC");
    let first = course.grade().0;
    let tree = course.shell("ls -liR submissions");
    assert_has(
        &course.run(IMPORT),
        &["Filed 0 files", "Already there: 4 files"],
    );
    assert_eq!(course.grade().0, first);
    assert_eq!(course.shell("ls -liR submissions"), tree);
    let rows = "Student,ID,Section,1941\nPoints Possible,,,100\nanon_13,13,,100\nstudenta_11,11,,100\nstudentb_12,12,,50\n";
    assert_eq!(
        course
            .run("export --format canvas")
            .replace(['\r', '\u{FEFF}'], ""),
        rows
    );
}

#[test]
fn a_moodle_export_fills_in_the_teachers_worksheet() {
    let course = with_download(&[
        ("학생 가_41_assignsubmission_file/1.out", b"2"),
        ("Student B_42_assignsubmission_file_1.out", b"3"),
    ]);
    assert_has(&course.run(IMPORT), &["Moodle marks nothing"]);
    course.put("sheet.csv", "식별자,전체 이름,성적,최고 성적\n참가자 41,학생 가,,100.00\n참가자 42,Student B,,100.00\n참가자 43,Student C,,100.00\n");
    let printed = course.exits(0, "export --format moodle --worksheet sheet.csv");
    assert_has(
        &printed.out,
        &[
            "참가자 41,학생 가,100,",
            "참가자 42,Student B,0,",
            "참가자 43,Student C,,",
        ],
    );
    assert_has(&printed.err, &["Student C: handed nothing in"]);
}

#[test]
fn import_names_the_entries_that_it_refuses_and_files_the_rest() {
    let many: Vec<_> = (0..20_001).map(|number| format!("{number}.out")).collect();
    let course = with_download(&[
        ("Good_1_assignsubmission_file/1.out", b"2"),
        (
            "Climber_2_assignsubmission_file/../../../problems/1941/1.in",
            b"gone",
        ),
        (
            "Link_3_assignsubmission_file/1.out",
            b"-> ../../../problems/1941/1.in",
        ),
        ("Large_4_assignsubmission_file/1.out", &vec![b'0'; 2 << 20]),
        (
            "Nested_5_assignsubmission_file/a.zip",
            &zipped(&[("b.zip", &zipped(&[("1.out", b"2")]))]),
        ),
        (
            "Many_6_assignsubmission_file/a.zip",
            &zipped(
                &many
                    .iter()
                    .map(|name| (name.as_str(), &b""[..]))
                    .collect::<Vec<_>>(),
            ),
        ),
        ("Torn_7_assignsubmission_file/a.zip", b"PK\x03\x04"),
        ("nobody.out", b"2"),
    ]);
    course.configure("[limits]\nmax_file_mib = 1\n");
    assert_has(
        &course.exits(1, IMPORT).out,
        &[
            "Climber_2",
            "Link_3",
            "Large_4",
            "Nested_5",
            "Many_6",
            "Torn_7",
            "nobody.out",
        ],
    );
    assert_eq!(
        course.shell("find submissions ! -type d"),
        "submissions/Good_1/1941/1.out\n"
    );
    assert_eq!(course.read("problems/1941/1.in"), GRID_2);
    course.put("download.zip", "no zip");
    assert_has(&course.exits(2, IMPORT).err, &["download it again"]);
}

#[test]
fn a_broken_problem_fails_only_the_exports_that_include_it() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/boggle/1.in", &WORDS_IN[..20]),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    assert_has(&course.exits(1, "export").err, &["problems/boggle/1.in"]);
    course.exits(1, "export --problem boggle");
    assert_eq!(
        course.run("export --problem 1941"),
        "\u{FEFF}student,1941,total\r\nann,100,100\r\n"
    );
}

fn with_roster(course: &Course, roster: &str) {
    course.configure("[class]\nroster = \"roster.csv\"\n");
    course.put("roster.csv", roster);
}

#[test]
fn a_moodle_name_joins_the_roster_only_if_one_person_has_it() {
    let course = with_download(&[
        ("Student A_41_assignsubmission_file/1.out", b"2"),
        ("Student B_42_assignsubmission_file/1.out", b"2"),
        ("Student C_43_assignsubmission_file/1.out", b"2"),
        ("Student C_44_assignsubmission_file/1.out", b"2"),
    ]);
    with_roster(
        &course,
        "id,name\na,Student A\nb1,Student B\nb2,Student B\nc,Student C\n",
    );
    course.run(IMPORT);
    let results = course.grade();
    assert_eq!(
        ["a", "b1", "b2", "c"].map(|student| results.points(student)),
        [100.0, 0.0, 0.0, 0.0]
    );
    assert_has(
        &results.notices(),
        &[
            "more than one student is called Student B",
            "\"Student C_44\" = \"<id>\"",
        ],
    );
}

#[test]
fn work_that_was_not_imported_is_matched_to_a_worksheet_row_by_id_or_name() {
    let course = with_download(&[]);
    with_roster(
        &course,
        "id,name\n1,Student A\n2,Student B\n3,Student B\n4,Student D\n",
    );
    ["1", "2"]
        .iter()
        .for_each(|id| _ = course.put(format!("submissions/{id}/1941/1.out"), "2"));
    let rows = "Participant 7,Student A,,\nParticipant 8,Student B,3,\nParticipant 9,Student B,2,\nParticipant 1,Student D,4,\n";
    course.put(
        "sheet.csv",
        format!("Identifier,Full name,ID number,Grade\n{rows}"),
    );
    let filled = course.run("export --format moodle --worksheet sheet.csv");
    let grades: Vec<_> = filled
        .lines()
        .skip(1)
        .map(|row| row.rsplit(',').next().unwrap())
        .collect();
    assert_eq!(grades, ["100", "", "100", ""]);
}

#[test]
fn a_canvas_late_mark_is_overruled_by_an_extension_or_gives_a_warning() {
    let course = with_download(&[("a_LATE_1_901_1.out", b"2"), ("b_LATE_2_902_1.out", b"2")]);
    let tables = "[students.a_1]\ndeadline = 2099-01-01T00:00:00Z\n[students.b_2]\ndeadline = 2020-02-01T00:00:00Z\n";
    course.put(
        "problems/1941/problem.toml",
        format!("deadline = 2020-01-01T00:00:00Z\n{tables}"),
    );
    course.run(IMPORT);
    let results = course.grade();
    assert_eq!([results.points("a_1"), results.points("b_2")], [100.0, 0.0]);
    assert_has(
        &results.notices(),
        &["set `waive_late = true` under [students.\"b_2\"]"],
    );
}

#[test]
fn a_zip_from_any_system_is_filed_by_roster_id() {
    let inner = zipped(&[("1.out", b"2")]);
    let course = with_download(&[
        ("학생가(2401)_1.out", b"2"),
        ("2402.zip", &inner),
        ("2403_1.out", b"2"),
    ]);
    with_roster(&course, "학번,이름\n2401,학생가\n2402,학생나\n");
    assert_has(
        &course.exits(1, IMPORT).out,
        &["Filed 2 files", "2403_1.out", "holds no id of the roster"],
    );
    assert_eq!(
        course.grade().verdicts(),
        ["2401/1941/1 AC", "2402/1941/1 AC"]
    );
    assert_has(&course.run("show 학생나"), &["2402 (학생나): 100"]);
}

#[test]
fn import_stops_unpacking_at_a_students_size_limit() {
    let large = vec![b'2'; 1_000_000];
    let names: Vec<_> = (1..=9)
        .map(|number| format!("a_1_90{number}_file{number}.out"))
        .collect();
    let course = with_download(
        &names
            .iter()
            .map(|name| (name.as_str(), &large[..]))
            .collect::<Vec<_>>(),
    );
    course.configure("[limits]\nmax_file_mib = 1\n");
    assert_has(
        &course.exits(1, IMPORT).out,
        &["Filed 8 files", "unpack to more than 8 MiB"],
    );
}

//! From a download to a gradebook.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Course, GRID_2, WORDS_IN, assert_has};

const IMPORT: &str = "import download.zip --problem 1941";

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        match content.strip_prefix(b"-> ") {
            Some(target) => {
                zip.add_symlink(*name, str::from_utf8(target).unwrap(), SimpleFileOptions::default()).unwrap()
            }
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
fn canvas_there_and_back_beside_a_daemon() {
    let course = with_download(&[
        ("studenta_11_900_1-1.out", b"2"),
        ("studenta_11_800_1.out", b"1"),
        ("studentb_LATE_12_901_1.out", b"2"),
        ("anon_13_902_work.zip", &zipped(&[("work/1.txt", b"2"), ("__MACOSX/work/._1.txt", b"")])),
    ]);
    course.put("problems/1941/problem.toml", "deadline = 2020-01-01T00:00:00Z\nlate_penalty = 0.5");
    let _daemon = course.watch();
    assert_has(
        &course.run(IMPORT),
        &["Filed 4 files from 3 students", "Marked late: 1 file", "Nothing was left out"],
    );
    course.await_verdict("studentb_12/1941/1", "AC");
    let (first, tree) = (course.grade().0, course.shell("ls -liR submissions"));
    assert_has(&course.run(IMPORT), &["Filed 0 files", "Already there: 4 files"]);
    assert_eq!((course.grade().0, course.shell("ls -liR submissions")), (first, tree));
    let rows = "Student,ID,Section,1941\nPoints Possible,,,100\nanon_13,13,,100\nstudenta_11,11,,100\nstudentb_12,12,,50\n";
    assert_eq!(course.run("export --format canvas").replace(['\r', '\u{FEFF}'], ""), rows);
}

#[test]
fn moodle_fills_in_the_teachers_own_worksheet() {
    let course = with_download(&[
        ("학생 가_41_assignsubmission_file/1.out", b"2"),
        ("Student B_42_assignsubmission_file_1.out", b"3"),
    ]);
    assert_has(&course.run(IMPORT), &["Moodle marks nothing"]);
    course.put("sheet.csv", "식별자,전체 이름,성적,최고 성적\n참가자 41,학생 가,,100.00\n참가자 42,Student B,,100.00\n참가자 43,Student C,,100.00\n");
    let said = course.exits(0, "export --format moodle --worksheet sheet.csv");
    assert_has(&said.out, &["참가자 41,학생 가,100,", "참가자 42,Student B,0,", "참가자 43,Student C,,"]);
    assert_has(&said.err, &["참가자 43", "handed nothing in"]);
}

#[test]
fn what_is_left_out_is_named_and_the_rest_is_filed() {
    let many: Vec<_> = (0..20_001).map(|number| format!("{number}.out")).collect();
    let course = with_download(&[
        ("Good_1_assignsubmission_file/1.out", b"2"),
        ("Climber_2_assignsubmission_file/../../../problems/1941/1.in", b"gone"),
        ("Link_3_assignsubmission_file/1.out", b"-> ../../../problems/1941/1.in"),
        ("Large_4_assignsubmission_file/1.out", &vec![b'0'; 2 << 20]),
        ("Nested_5_assignsubmission_file/a.zip", &zipped(&[("b.zip", &zipped(&[("1.out", b"2")]))])),
        (
            "Many_6_assignsubmission_file/a.zip",
            &zipped(&many.iter().map(|name| (name.as_str(), &b""[..])).collect::<Vec<_>>()),
        ),
        ("Torn_7_assignsubmission_file/a.zip", b"PK\x03\x04"),
        ("nobody.out", b"2"),
    ]);
    course.configure("[limits]\nmax_file_mib = 1\n");
    assert_has(
        &course.exits(1, IMPORT).out,
        &["Climber_2", "Link_3", "Large_4", "Nested_5", "Many_6", "Torn_7", "nobody.out"],
    );
    assert_eq!(course.shell("find submissions ! -type d"), "submissions/Good_1/1941/1.out\n");
    assert_eq!(course.read("problems/1941/1.in"), GRID_2);
    course.put("download.zip", "no zip");
    assert_has(&course.exits(2, IMPORT).err, &["download it again"]);
}

#[test]
fn an_error_fails_only_an_export_that_it_touches() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/boggle/1.in", &WORDS_IN[..20]),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    assert_has(&course.exits(1, "export").err, &["problems/boggle/1.in"]);
    course.exits(1, "export --problem boggle");
    assert_eq!(course.run("export --problem 1941"), "\u{FEFF}student,1941,total\r\nann,100,100\r\n");
}

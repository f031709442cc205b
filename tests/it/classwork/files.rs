//! Tests of files as people really save and name them: odd encodings, wrong folders and junk.

use crate::support::{
    Course, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, cp949, utf16,
};

/// Returns `text` as various editors might save it, with other line endings, encodings or spacing.
fn untidy_forms(text: &str) -> [Vec<u8>; 6] {
    [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{FEFF}{text}").into(),
        utf16(&text.replace('\n', "\r\n")),
        text.replace(' ', "\u{A0}")
            .replace('\n', "\n\u{A0}\n")
            .into(),
        text.replace(' ', "\t")
            .replace('\n', "  \n\n")
            .trim_end()
            .into(),
    ]
}

#[test]
fn encodings_line_endings_and_spacing_do_not_change_how_a_file_is_read() {
    let course = Course::new();
    course.put("config.toml", utf16("[class]\r\ntrust_mtime = false\r\n"));
    course.put("problems/boggle/problem.toml.txt", "\u{FEFF}points = 8\r\n");
    let inputs = untidy_forms(WORDS_IN).into_iter().chain([
        WORDS_IN.to_lowercase().into(),
        WORDS_IN.replace("URLPM", "U R L P M").into(),
    ]);
    for (case, input) in inputs.enumerate() {
        course.put(format!("problems/boggle/{case}.in"), input);
        for (student, output) in untidy_forms(WORDS_OUT).iter().enumerate() {
            course.put(format!("submissions/s{student}/boggle/{case}.out"), output);
            course.put(format!("problems/boggle/{case}.ans"), output);
        }
    }
    let results = course.grade();
    assert!(
        (0..6).all(|student| results.points(&format!("s{student}")) == 8.0),
        "{:?}",
        results.verdicts()
    );
    assert!((0..8).all(|case| course.read(format!("results/inputs/boggle/{case}.in")) == WORDS_IN));
    let warned: Vec<_> = (0..8)
        .filter(|case| {
            results
                .notices()
                .contains(&format!("results/inputs/boggle/{case}.in"))
        })
        .collect();
    assert_eq!(warned, [2, 3, 4, 6, 7]);
}

#[test]
fn a_wrong_file_is_shown_readably_with_what_is_wrong() {
    for (content, shown) in [
        (
            b"2\nelapsed: 3 ms\n".to_vec(),
            &["+ elapsed: 3 ms", "extra-output"][..],
        ),
        (b"2\0\0".to_vec(), &["2‹NUL›‹NUL›"]),
        ([cp949("정답: "), b"2".to_vec()].concat(), &["정답: 2"]),
        (b"\xEF\xBB\xBF2\xFF".to_vec(), &["2‹xFF›"]),
        ("2\u{200B}".into(), &["2‹U+200B›"]),
        (Vec::new(), &["empty"]),
        (b" \n\n".to_vec(), &["only"]),
        (b"%PDF-1.7\n".to_vec(), &["PDF", "not-text"]),
        (b"{\\rtf1 2}".to_vec(), &["RTF"]),
    ] {
        let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
        course.put("submissions/ann/1941/1.out", content);
        assert_eq!(course.grade().verdicts(), ["ann/1941/1 WA"]);
        assert_has(&course.read("results/students/ann/report.txt"), shown);
    }
}

#[test]
fn the_warning_for_a_misplaced_file_says_where_it_belongs() {
    for (path, content, advice) in [
        ("submissions/ann/1.out", "2", "submissions/ann/1941/1.out"),
        (
            "submissions/ann/1491/1.out",
            "2",
            "submissions/ann/1941/1.out",
        ),
        (
            "submissions/ann/week1/1941/1.out",
            "2",
            "submissions/ann/1941/1.out",
        ),
        (
            "submissions/ann/1941/outputs/1.out",
            "2",
            "submissions/ann/1941/1.out",
        ),
        (
            "submissions/1941/ann/1.out",
            "2",
            "submissions/ann/1941/1.out",
        ),
        ("submissions/ann/1941/answer.out", "2", "1.out"),
        (
            "submissions/1.out",
            "2",
            "submissions/<student>/<problem>/1.out",
        ),
        ("submissions/all.zip", "", "dropjudge import"),
        ("problems/2.in", GRID_2, "problems/<problem>/2.in"),
        ("problems/1941/2.ans", "2", "problems/1941/2.in"),
        (
            "problems/1941/secret/problem.toml",
            "",
            "problems/1941/problem.toml",
        ),
    ] {
        let notices = Course::with(&[("problems/1941/1.in", GRID_2), (path, content)])
            .grade()
            .notices();
        assert_has(
            notices
                .strip_prefix(&format!("warning {path}: "))
                .unwrap_or_else(|| panic!("{path}: {notices}")),
            &[advice],
        );
    }
}

#[test]
fn junk_files_and_by_products_give_no_warning() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    for junk in [
        "__MACOSX/ann/._1.out",
        ".git/HEAD",
        "Thumbs.db",
        "ann/1941/1.out~",
        "ann/1941/1.in",
        "ann/1941/main.cpp",
        "ann/_feedback/x",
    ] {
        course.put(format!("submissions/{junk}"), "junk");
    }
    let results = course.grade();
    assert_eq!(results.verdicts(), ["ann/1941/1 AC"]);
    assert_eq!(results.notices(), "");
}

#[test]
fn of_two_files_for_a_case_the_numbered_copy_counts_until_the_other_is_saved_again() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/ann/1941/1 (1).out", "2"),
        ("submissions/ann/1941/1.out", "7"),
    ]);
    let results = course.grade();
    assert_eq!(results.verdicts(), ["ann/1941/1 AC"]);
    assert_has(
        &results.notices(),
        &["warning submissions/ann/1941/1.out", "several files"],
    );
    course.put("submissions/ann/1941/1.out", "8");
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 WA"]);
}

#[test]
fn a_file_keeps_its_case_when_its_name_stops_being_unique() {
    let course = Course::with(&[
        ("problems/1941/a/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "7"),
    ]);
    course.grade();
    course.put("problems/1941/b/1.in", GRID_3546);
    course.put("submissions/ann/1941/1.out", "2");
    course.put("submissions/bob/1941/1.out", "2");
    let results = course.grade();
    assert_eq!(
        results.verdicts(),
        [
            "ann/1941/a/1 AC",
            "ann/1941/b/1 MISSING",
            "bob/1941/a/1 MISSING",
            "bob/1941/b/1 MISSING"
        ]
    );
    assert_has(&course.report("bob").notices(), &["a/1.out, b/1.out"]);
}

#[test]
fn an_icpc_package_is_graded_in_its_own_folder_layout() {
    let course = Course::with(&[
        ("problems/area/problem.yaml", "name: Area"),
        (
            "problems/area/problem.toml",
            "compare = 'icpc'\nicpc_flags = 'float_tolerance 1e-4'",
        ),
        ("problems/area/data/sample/1.in", "1"),
        ("problems/area/data/sample/1.ans", "Area 3.14159"),
        ("problems/area/data/secret/big.in", "10"),
        ("problems/area/data/secret/big.ans", "Area 314.159"),
        ("problems/area/data/invalid_input/bad.in", "-1"),
        ("problems/area/submissions/accepted/a.py", ""),
        ("submissions/ann/area/1.out", "AREA\n3.1416e0"),
        ("submissions/ann/area/big.out", "area 314"),
    ]);
    let results = course.grade();
    assert_eq!(
        results.verdicts(),
        ["ann/area/sample/1 AC", "ann/area/secret/big WA"]
    );
    assert_eq!(results.notices(), "");
    assert_lacks(
        &course.read("results/students/ann/report.txt"),
        &["314.159"],
    );
}

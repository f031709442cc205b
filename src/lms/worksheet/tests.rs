//! Tests of filling in Moodle's grading worksheet.

use super::*;
use crate::lms::entry_name::System;
use crate::lms::{Accounts, Gradebook, GradebookColumn, GradebookRow};
use crate::model::{FolderId, Student, StudentId};

/// Fills in the worksheet, and returns it with `|` between its rows, and the warnings. Each of
/// `folders` is a student from Moodle. The first has 1 point, the second 2, and so on.
fn fill(folders: &[&str], worksheet: &str) -> Result<(String, String)> {
    fill_with(folders, worksheet, FillOptions::default())
}

/// Like [`fill`], with options. The one problem is worth 100 points.
fn fill_with(folders: &[&str], worksheet: &str, options: FillOptions) -> Result<(String, String)> {
    let mut accounts = Accounts::default();
    let mut rows = Vec::new();
    for (points, folder) in (1..).zip(folders) {
        accounts
            .systems
            .insert(FolderId::new(folder), System::Moodle);
        let id = StudentId::new(folder);
        let folders = vec![FolderId::new(folder)];
        let student = Student {
            id,
            name: None,
            section: None,
            folders,
        };
        rows.push(GradebookRow {
            student,
            has_handed_in: true,
            points: vec![Some(f64::from(points))],
        });
    }
    let gradebook = Gradebook {
        columns: vec![GradebookColumn {
            title: "sum".into(),
            worth: 100.0,
            set: None,
        }],
        rows,
        has_roster: false,
    };
    let people = People {
        accounts: &accounts,
        directory: &Default::default(),
        dropped: &[],
    };
    let export = Worksheet::parse(worksheet, None)?.fill(&gradebook, people, options);
    let filled = text::decode(&export.bytes, Default::default())
        .text
        .trim_end()
        .replace("\r\n", "|");
    Ok((filled, export.warnings.join("\n")))
}

#[test]
fn the_grade_finds_its_cell_however_the_sheet_was_saved() {
    for (saved, filled) in [
        (
            "ID;Name;Bewertung;Bestwertung;Datum\nTeilnehmer/in41;A;;100,00;-",
            "ID,Name,Bewertung,Bestwertung,Datum|Teilnehmer/in41,A,1,\"100,00\",-",
        ),
        (
            "Week 1\nId,Name,Grade\n,,points\nParticipant 41,A,",
            "Id,Name,Grade|Participant 41,A,1",
        ),
        (
            "Id\tNimi\tArvosana\tMax\nOsallistuja 41\tA\t\t100.00",
            "Id,Nimi,Arvosana,Max|Osallistuja 41,A,1,100.00",
        ),
        (
            "Id,Name,Grade,Grade\nParticipant 41,A,11,",
            "Id,Name,Grade,Grade|Participant 41,A,11,1",
        ),
        (
            "Id,Name,Grade,Comments\nParticipant 41,A,,- see\tme",
            "Id,Name,Grade,Comments|Participant 41,A,1,- see\tme",
        ),
    ] {
        assert_eq!(
            fill(&["A_41"], saved).unwrap(),
            (filled.into(), String::new())
        );
    }
}

#[test]
fn a_number_alone_gives_nobody_a_grade() {
    let grades = |folders: &[&str], sheet: &str| {
        let filled = fill(folders, sheet).unwrap().0;
        filled
            .split('|')
            .skip(1)
            .map(|row| row.rsplit(',').next().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let teams = "Id,Name,Group,Grade\nParticipant 7,A,Team 21,\nParticipant 8,B,Team_12,\nParticipant 9,C,Team_12,";
    assert_eq!(grades(&["Team 12_7", "Team 21_8"], teams), "2 1 1");
    assert_eq!(
        grades(
            &["Team 12_7", "Team 21_8"],
            &teams.replace("Group", "Ryhmä")
        ),
        "2 1 1"
    );
    assert_eq!(grades(&["Team 12_7", "Team-12_5"], teams), "  ");
    assert_eq!(
        grades(
            &["Otters_7", "Lee Ann_8"],
            "Id,Name,Grade\nParticipant 7,A,\nParticipant 8,\"Ann, Lee\","
        ),
        " 2"
    );
    assert_eq!(
        grades(
            &["Participant_7"],
            "Id,Status,Grade\nParticipant 7,Submitted,"
        ),
        "1"
    );
}

#[test]
fn late_and_draft_rows_get_warnings_and_a_scale_is_refused() {
    let sheet = "Id,Name,Status,Grade\nParticipant 1,A,Submitted for grading - 2 hours late,\nParticipant 2,B,Draft (not submitted),";
    let warnings = fill(&["A_1", "B_2"], sheet).unwrap().1;
    assert!(
        warnings.contains("A: late") && warnings.contains("B: only a draft"),
        "{warnings}"
    );
    let refusal = fill(
        &["A_1"],
        "Id,Name,Grade,Scale\nParticipant 1,A,,\"Fail\nPass\"",
    )
    .unwrap_err();
    assert!(refusal.to_string().contains("on a scale"));
}

#[test]
fn a_group_is_found_under_the_name_that_moodle_gives_its_folder() {
    let sheet = "Id,Name,Group,Grade\nParticipant 7,A,Q&A,\nParticipant 8,B,I <3 C,\nParticipant 9,C,Salt; Pepper,";
    assert_eq!(
        fill(&["Qamp;A_1", "I lt;3 C_2", "Salt; Pepper_3"], sheet).unwrap(),
        (
            "Id,Name,Group,Grade|Participant 7,A,Q&A,1|Participant 8,B,I <3 C,2|Participant 9,C,Salt; Pepper,3".into(),
            String::new()
        )
    );
}

/// A worksheet's header in English, in Korean, and in a language that we do not know.
const HEADERS: [&str; 3] = [
    "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade),Feedback comments",
    "식별자,전체 이름,성적,최대 성적,마지막 수정됨(제출),마지막 수정됨(성적),피드백 코멘트",
    "Tunniste,Nimi,Arvosana,Maksimi,Palautettu,Arvioitu,Palaute",
];
const DATE: &str = "1 May 2026 4:16";

#[test]
fn the_box_is_named_if_moodle_has_graded_a_row() {
    for header in HEADERS {
        let warnings = |grade: &str, graded_at: &str| {
            let sheet = format!("{header}\nP1,A,{grade},100.00,{DATE},{graded_at},");
            fill(&["A_1"], &sheet).unwrap().1
        };
        assert_eq!(warnings("", "-"), "");
        for warning in [warnings("50.00", DATE), warnings("", DATE)] {
            assert!(warning.contains("modified more recently"), "{warning}");
            assert_eq!(warning.contains("업데이트 허용"), header == HEADERS[1]);
        }
    }
}

#[test]
fn comments_get_a_warning_or_are_left_out() {
    let leave_out = FillOptions {
        comments: Comments::LeaveOut,
        is_regrade: false,
    };
    for header in HEADERS {
        let sheet =
            format!("{header}\nP1,A,,100.00,{DATE},-,See the notes\nP2,B,,100.00,-,-,Hello");
        let (filled, warnings) = fill(&["A_1"], &sheet).unwrap();
        assert!(filled.contains("See the notes"), "{filled}");
        assert!(warnings.contains("A, B: uploading this"), "{warnings}");

        let (filled, warnings) = fill_with(&["A_1"], &sheet, leave_out).unwrap();
        let kept = header.rsplit_once(',').unwrap().0;
        assert_eq!(
            filled,
            format!("{kept}|P1,A,1,100.00,{DATE},-|P2,B,,100.00,-,-")
        );
        assert!(!warnings.contains("comment"), "{warnings}");
    }
    let warning = fill_with(&["A_1"], "Id,Name,Grade,Other\nP1,A,,x", leave_out);
    assert!(warning.unwrap().1.contains("every column was kept"));
}

#[test]
fn a_removed_submission_is_named_in_any_language() {
    for header in HEADERS {
        let sheet = format!("{header}\nP1,A,,100.00,-,-,\nP2,B,,100.00,{DATE},-,");
        let warnings = fill(&["A_1", "B_2"], &sheet).unwrap().1;
        assert!(warnings.starts_with("A: no submission"), "{warnings}");
    }
}

#[test]
fn a_maximum_that_differs_and_a_locked_grade_get_warnings() {
    let warnings = |row: &str| {
        let sheet = format!("Id,Name,Grade,Maximum Grade,Grade can be changed\nP1,A,{row}");
        fill(&["A_1"], &sheet).unwrap().1
    };
    assert_eq!(warnings(",100.00,Yes"), "");
    for maximum in ["50", "200"] {
        let expected = format!("maximum grade is {maximum}, but the problem is worth 100");
        assert!(warnings(&format!(",{maximum}.00,Yes")).contains(&expected));
    }
    assert!(warnings(",100.00,No").starts_with("A: the grade is locked"));
}

#[test]
fn a_warning_gives_the_identifier_only_where_the_name_is_not_enough() {
    let warnings = |sheet| fill(&[], sheet).unwrap().1;
    assert!(
        warnings("Id,Name,Grade\nP1,A,\nP2,B,\nP3,B,").starts_with("A, B (P2), B (P3): handed")
    );
    assert!(warnings("Id,Status,Grade\nP1,No submission,").starts_with("P1: handed"));
}

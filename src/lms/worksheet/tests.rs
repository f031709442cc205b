//! Tests of filling in Moodle's grading worksheet.

use super::*;
use crate::lms::GradebookRow;
use crate::lms::entry_name::System;
use crate::model::{FolderId, Student, StudentId};

/// Fills in the worksheet, and returns it with `|` between its rows, and the warnings. Each of
/// `folders` is a student from Moodle. The first has 1 point, the second 2, and so on.
fn fill(folders: &[&str], worksheet: &str) -> Result<(String, String)> {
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
    let export = Gradebook {
        columns: Vec::new(),
        rows,
        has_roster: false,
    }
    .moodle(worksheet, None, &accounts, &[])?;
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
            "Id\tNimi\tArvosana\tMax\nOsallistuja 41\tA\t\t10.00",
            "Id,Nimi,Arvosana,Max|Osallistuja 41,A,1,10.00",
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
        warnings.contains("Participant 1: late")
            && warnings.contains("Participant 2: only a draft"),
        "{warnings}"
    );
    let refusal = fill(
        &["A_1"],
        "Id,Name,Grade,Scale\nParticipant 1,A,,\"Fail\nPass\"",
    )
    .unwrap_err();
    assert!(refusal.to_string().contains("on a scale"));
}

//! Tests of reading a roster.

use super::*;

fn read_all(bytes: &[u8]) -> (Vec<String>, Vec<String>) {
    let roster = read(&ShownPath::new("roster.csv"), bytes, Region::default());
    let rows = roster
        .rows
        .iter()
        .map(|row| format!("{}={}", row.id, row.name));
    (
        rows.collect(),
        roster
            .notices
            .iter()
            .map(|notice| format!("{} {}", notice.level.name(), notice.place()))
            .collect(),
    )
}

#[test]
fn rosters_are_read_as_excel_saves_them() {
    let utf16: Vec<u8> = "\u{FEFF}ID\tName\r\n007\t김, 민수\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        "id,name\n007,\"김, 민수\"".as_bytes(),
        "\u{FEFF}Class 2, spring;;\r\n;;\r\nNAME ;mail; Id\r\n\r\n김,\u{A0}민수;a@b;=\"007\"\r\n"
            .as_bytes(),
        "sep=;\r학번;이름\r'007;김, 민수\r".as_bytes(),
        b"id;name\r\n007;\xB1\xE8, \xB9\xCE\xBC\xF6\r\n",
        &utf16,
    ] {
        assert_eq!(read_all(bytes), (vec!["007=김, 민수".to_owned()], vec![]));
    }
}

#[test]
fn a_faulty_row_is_named_and_the_rest_are_read() {
    let (rows, notices) =
        read_all(b"id,name\n\na1,Ann\nA1,Bob\n\n\n../x,Cho\n2.02E+09,Dan\n,Eve\nb,Lee, Jr\n");
    assert_eq!(rows, ["a1=Ann", "b=Lee"]);
    let expected = [
        "error roster.csv:4",
        "error roster.csv:7",
        "error roster.csv:8",
        "warning roster.csv:9",
        "warning roster.csv:10",
    ];
    assert_eq!(notices, expected);
}

#[test]
fn an_id_that_was_saved_as_a_number_is_mended_or_refused() {
    let (rows, notices) =
        read_all(b"id;name\n2027001.0;Ann\n2027002,00;Bob\n12e4;Cho\n2027001;Ann\n");
    assert_eq!(rows, ["2027001=Ann", "2027002=Bob", "12e4=Cho"]);
    assert_eq!(notices, ["warning roster.csv:5"]);
    for id in ["2.027E+06", "2.027e+06", "2,027E+06", "2.027E6", "2E+06"] {
        let read = read_all(format!("id;name\n{id};Ann\n").as_bytes());
        assert_eq!(
            read,
            (vec![], vec!["error roster.csv:2".to_owned()]),
            "{id}"
        );
    }
}

#[test]
fn a_row_keeps_its_team_in_every_column() {
    let bytes = "id,name,조,Final  Project,lab,\na,Ann,Otters,7,-,\n".as_bytes();
    let roster = read(&ShownPath::new("roster.csv"), bytes, Region::default());
    assert_eq!(
        roster.team_columns,
        ["team", "조", "final project", "lab"].map(TeamColumn::new)
    );
    let team = |title| {
        roster.rows[0]
            .teams
            .get(&TeamColumn::new(title))
            .map(String::as_str)
    };
    assert_eq!(
        ["team", "final project", "lab"].map(team),
        [Some("Otters"), Some("7"), None]
    );
}

#[test]
fn moodles_participants_page_gives_whole_names_and_teams() {
    for header in [
        "First name,Last name,ID number,Email address,Groups",
        "이름,성,id 번호,이메일 주소,모둠",
    ] {
        let page = format!("{header}\nAnn,Lee,7,a@example.edu,Q&A\n가나,학,8,b@example.edu,\n");
        let (rows, notices) = read_all(page.as_bytes());
        assert_eq!(rows, ["7=Ann Lee", "8=학가나"]);
        assert!(notices.is_empty(), "{notices:?}");
        let roster = read(&ShownPath::new("r"), page.as_bytes(), Region::default());
        assert_eq!(roster.rows[0].teams[&TeamColumn::usual()], "Q&A");
    }
}

#[test]
fn a_participants_page_that_cannot_be_used_as_it_is_says_why() {
    for (page, remedy) in [
        (
            "First name,Last name,Groups\nAnn,Lee,",
            "Show user identity",
        ),
        ("이름,성,모둠\n가나,학,", "Show user identity"),
        ("이름,성,id 번호\n가나,학,", "nobody on this list has an ID"),
        ("이름,성,id 번호,모둠\n가나,학,8,\"A, B\"", "several groups"),
    ] {
        let roster = read(&ShownPath::new("r"), page.as_bytes(), Region::default());
        assert_eq!(roster.notices.len(), 1, "{page}");
        let message = roster.notices[0].message.to_string();
        assert!(message.contains(remedy), "{message}");
    }
}

#[test]
fn no_header_is_an_error() {
    assert_eq!(
        read_all(b"007,Ann\n"),
        (vec![], vec!["error roster.csv".to_owned()])
    );
}

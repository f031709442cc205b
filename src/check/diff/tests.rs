//! Tests of how lines are paired, marked and clipped in a diff.

use super::*;

/// The rows that differ, with marked text in brackets, and then the summary.
fn differences(
    comparison: Comparison,
    expected: impl AsRef<[u8]>,
    given: impl AsRef<[u8]>,
) -> Vec<String> {
    let draw = |side: &Side| {
        let spans = side.spans.iter().map(|s| {
            if s.differs {
                format!("[{}]", s.text)
            } else {
                s.text.clone()
            }
        });
        format!("{}:{}", side.number, spans.collect::<String>())
    };
    let diff = Diff::new(&comparison, expected.as_ref(), given.as_ref(), |_| None);
    let rows = diff.rows.iter().filter_map(|row| match row {
        Row::Changed {
            expected,
            given,
            note,
            ..
        } => {
            let note = note
                .as_ref()
                .map(|note| format!(" ({note})"))
                .unwrap_or_default();
            Some(format!("{} | {}{note}", draw(expected), draw(given)))
        }
        Row::Missing(side) => Some(format!("-{}", draw(side))),
        Row::Extra(side) => Some(format!("+{}", draw(side))),
        _ => None,
    });
    rows.chain([diff.summary.to_string()]).collect()
}

fn lines(expected: impl AsRef<[u8]>, given: impl AsRef<[u8]>) -> Vec<String> {
    differences(Comparison::Lines, expected, given)
}

fn numbered(range: impl Iterator<Item = usize>) -> String {
    range.map(|number| format!("W{number} NO\n")).collect()
}

#[test]
fn a_wrong_yes_is_marked_on_its_own_line() {
    assert_eq!(
        lines("NO\nNO\nNO\nYES\nYES\n", "NO\nNO\nYES\nYES\nYES\n"),
        ["3:[NO] | 3:[YES]", "1 of 5 lines differs"]
    );
}

#[test]
fn line_numbers_are_each_files_own() {
    assert_eq!(
        lines("A NO\nB NO\n", "\r\nA NO\r\n\r\nB YES"),
        ["2:B [NO] | 4:B [YES]", "1 of 2 lines differs"]
    );
}

#[test]
fn a_dropped_line_is_one_difference_however_long_the_file() {
    for total in [10, 30_000] {
        let given = numbered((1..=total).filter(|number| *number != 3));
        assert_eq!(
            lines(numbered(1..=total), given),
            [
                "-3:W3 NO".to_owned(),
                format!("1 of {total} lines differs, 1 missing")
            ]
        );
    }
}

#[test]
fn a_dropped_and_an_added_line_do_not_spoil_those_between() {
    let found = lines(numbered(1..=50), numbered(2..=50) + "done\n");
    assert_eq!(
        found,
        [
            "-1:W1 NO",
            "+50:done",
            "1 of 50 lines differs, 1 missing, 1 extra line"
        ]
    );
}

#[test]
fn a_wrong_line_beside_a_dropped_one_finds_its_partner() {
    let found = lines("A NO\nB NO\nC NO\nD NO\n", "A NO\nC YES\nD NO\n");
    assert_eq!(found[..2], ["-2:B NO", "3:C [NO] | 2:C [YES]"]);
}

#[test]
fn what_looks_the_same_is_drawn_or_named() {
    assert_eq!(lines("2", "2\0\0")[0], "1:[2] | 1:[2‹NUL›‹NUL›]");
    assert_eq!(
        lines("NO", "N\u{41E}")[0],
        "1:[NO] | 1:[N\u{41E}] (expected U+004F, found U+041E)"
    );
    assert!(lines("2", b"2\xFF")[0].starts_with("1:[2] | 1:[2‹xFF›]"));
    let strict = Comparison::Icpc("space_change_sensitive".parse().unwrap());
    assert_eq!(
        differences(strict, "a b\n", "a  b\r\n")[0],
        "1:a[·]b[‹LF›] | 1:a[··]b[‹CR›‹LF›]"
    );
}

#[test]
fn a_difference_after_many_invisible_characters_is_still_shown() {
    let hidden = "\x1E".repeat(30);
    let row = &lines(format!("{hidden}NO"), format!("{hidden}YES"))[0];
    assert!(row.contains("NO]") && row.contains("YES]"), "{row}");
}

#[test]
fn tokens_within_tolerance_are_not_marked() {
    let tolerant = Comparison::Icpc("float_tolerance 0.1".parse().unwrap());
    assert_eq!(
        differences(tolerant, "1 2\n3\n", "1.01 5\n3.0\n"),
        ["1:1 [2] | 1:1.01 [5]", "1 of 2 lines differs"]
    );
}

#[test]
fn a_long_line_is_clipped_around_its_difference() {
    let (before, after) = ("1 ".repeat(5000), " 1".repeat(5000));
    let row = &lines(format!("{before}7{after}"), format!("{before}8{after}"))[0];
    assert!(
        row.starts_with("1:…1 1") && row.contains("[7]") && row.contains("[8]") && row.len() < 300,
        "{row}"
    );
}

#[test]
fn the_rest_is_counted_not_kept() {
    let diff = Diff::new(
        &Comparison::Lines,
        b"2\n",
        "YES\nNO\n".repeat(50_000).as_bytes(),
        |_| None,
    );
    assert_eq!(diff.rows.len(), MAX_DIFFERENCES);
    assert_eq!(diff.not_shown, 100_000 - MAX_DIFFERENCES);
}

#[test]
fn only_the_wrong_number_of_a_long_line_is_marked() {
    let line = |wrong: &str| {
        let numbers = (1000..1200).map(|it| match it {
            1100 => wrong.to_owned(),
            _ => it.to_string(),
        });
        numbers.collect::<Vec<_>>().join(" ")
    };
    for (wrong, marked) in [
        ("7", "1100,7"),
        ("123456789012345", "1100,123456789012345"),
        ("1100 5", "5"),
        ("", "1100"),
    ] {
        let row = &differences(Comparison::Lines, line("1100"), line(wrong))[0];
        let marks = row.split('[').skip(1).filter_map(|it| it.split(']').next());
        assert_eq!(marks.collect::<Vec<_>>().join(","), marked, "{row}");
    }
}

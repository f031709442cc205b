//! Fuzzes the readers of puzzle inputs, text encodings, outputs, file names and rosters.

use super::{assert_safe, on_mutations};
use crate::check::{AnswerKey, Comparison, IcpcFlags};
use crate::lms::roster;
use crate::model::{CaseId, ShownPath, Verdict};
use crate::names::{self, CaseIndex, CaseMatch, TeacherFile};
use crate::puzzle;
use crate::text::{self, Decoded, Region};

const WORDS_IN: &str = "1\nURLPM\nXPRET\nGIAET\nXTNZY\nXOQRS\n4\nPRETTY\nGIRL\nREPEAT\nKARA\n";
const WORDS_OUT: &str = "PRETTY YES\nGIRL YES\nREPEAT YES\nKARA NO\n";
const GRID: &str = "YYYYY\nSYSYS\nYYYYY\nYSYYS\nYYYYY\n";

#[test]
fn boggle_inputs() {
    on_mutations(&[WORDS_IN.as_bytes(), &utf16(WORDS_IN)], |bytes| {
        check_puzzle_input("boggle", bytes)
    });
}

#[test]
fn princesses_inputs() {
    let spaced = GRID.replace('Y', "y ");
    on_mutations(
        &[GRID.as_bytes(), &utf16(GRID), spaced.as_bytes()],
        |bytes| check_puzzle_input("1941", bytes),
    );
}

#[test]
fn encodings() {
    on_mutations(
        &[
            WORDS_OUT.as_bytes(),
            &utf16("답: 2\r\n"),
            &cp949("답: 2\r\n"),
        ],
        check_decoding,
    );
}

#[test]
fn outputs() {
    on_mutations(
        &[
            format!("{WORDS_OUT}|{WORDS_OUT}").as_bytes(),
            b"0.5 1e3\n7|0.5001 1000\n7",
        ],
        check_comparison,
    );
}

#[test]
fn file_names() {
    on_mutations(
        &[
            b"1\n01\n10\n1-2\nsecret/1\n1 (1).out.txt",
            "가\nA\na\ndata/a-1.OUT".as_bytes(),
        ],
        check_name_matching,
    );
}

#[test]
fn rosters() {
    let roster = "2반\r\n\r\nID;Name\r\n007;\"가, 나\"\r\nab9;B\r\nAB9;C\r\n";
    on_mutations(
        &[
            roster.as_bytes(),
            &cp949(roster),
            &utf16(&roster.replace(';', "\t")),
        ],
        check_roster,
    );
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

/// Reads the bytes as an input of the puzzle `name`. If they are valid, the clean copy must have
/// the same answer and need no further cleaning. If not, the error must be short and safe to show.
fn check_puzzle_input(name: &str, bytes: &[u8]) -> bool {
    let puzzle = puzzle::named(name).unwrap();
    match puzzle.read(decode(bytes).bytes()) {
        Ok(reading) => {
            let clean = puzzle.read(reading.input.clean_text().as_bytes()).unwrap();
            assert_eq!(
                (clean.input.answer(), clean.untidy),
                (reading.input.answer(), Vec::new())
            );
            true
        }
        Err(error) => {
            assert!(error.line >= 1 && error.column >= 1 && error.to_string().len() < 1000);
            assert_safe(&error.to_string());
            false
        }
    }
}

/// Any bytes must decode to text that can be shown safely, and both ways of counting its lines must
/// agree.
fn check_decoding(bytes: &[u8]) -> bool {
    let decoded = decode(bytes);
    assert_safe(&text::visible_bytes(decoded.bytes()));
    assert_safe(&text::visible_lines(&decoded.document()).replace('\n', ""));
    assert_eq!(
        decoded.document().lines().count(),
        text::lines(decoded.text.as_bytes()).count()
    );
    true
}

fn decode(bytes: &[u8]) -> Decoded<'_> {
    text::decode(bytes, Region::default())
}

/// Splits the bytes at the first `|` into an answer and an output. Under every comparison, the
/// answer must match itself, and a diff must never show two identical-looking lines without a note.
fn check_comparison(bytes: &[u8]) -> bool {
    let (answer, output) = bytes.split_at(bytes.iter().position(|byte| *byte == b'|').unwrap_or(0));
    let flags = [
        "",
        "case_sensitive space_change_sensitive",
        "float_tolerance 1e-3",
    ];
    let icpc = flags.map(|flags| Comparison::Icpc(flags.parse::<IcpcFlags>().unwrap()));
    for comparison in icpc.into_iter().chain([Comparison::Lines]) {
        let key = AnswerKey::from_teacher(
            Vec::new(),
            decode(answer).bytes().into(),
            comparison,
            Region::default(),
        );
        assert_eq!(key.judge(answer).finding.verdict, Verdict::Accepted);
        let diff = key.judge(output.get(1..).unwrap_or_default()).diff;
        for row in diff.iter().flat_map(|diff| &diff.rows) {
            if let crate::check::diff::Row::Changed {
                expected,
                given,
                note,
                ..
            } = row
            {
                assert_safe(&given.text());
                assert!(
                    expected.text() != given.text() || note.is_some(),
                    "two lines look the same: {row:?}"
                );
            }
        }
    }
    true
}

/// Reads the bytes as one name on each line: the names of cases, and lastly a student's file. The
/// cases must sort in a strict order, and `<case>.out` must find each case.
fn check_name_matching(bytes: &[u8]) -> bool {
    let mut names: Vec<_> = bytes
        .split(|byte| *byte == b'\n')
        .map(|raw| names::decode_path(raw, Region::default()))
        .collect();
    let file = names.pop().unwrap_or_default();
    names.sort();
    names.dedup();
    let mut cases: Vec<_> = names.iter().map(CaseId::new).collect();
    cases.sort();
    assert!(
        cases
            .iter()
            .enumerate()
            .all(|(at, first)| cases[at + 1..].iter().all(|later| first < later))
    );
    let index = CaseIndex::new(&cases);
    if let CaseMatch::Several(several) = index.find(&file) {
        assert!(several.len() > 1);
    }
    _ = (
        TeacherFile::of(&file),
        names::is_junk(&file),
        names::without_copy_number(&file),
    );
    for case in cases.iter().filter(|case| !case.last_part().is_empty()) {
        assert_eq!(
            index.find(&format!("{}.out", case.as_str())),
            CaseMatch::One { case, copy: 0 }
        );
    }
    true
}

/// Reads the bytes as a roster. Each id must be unique, and safe to use as a folder's name.
fn check_roster(bytes: &[u8]) -> bool {
    let roster = roster::read(&ShownPath::new("roster.csv"), bytes, Region::default());
    let mut seen = std::collections::HashSet::new();
    for id in roster.rows.iter().map(|row| row.id.as_str()) {
        assert!(
            !id.is_empty() && id.len() <= 255 && !id.starts_with('.') && !id.contains(['/', '\0']),
            "{id:?}"
        );
        assert!(seen.insert(id), "{id:?} is there twice");
    }
    roster
        .notices
        .iter()
        .for_each(|notice| assert_safe(&notice.message.to_string()));
    !roster.rows.is_empty()
}

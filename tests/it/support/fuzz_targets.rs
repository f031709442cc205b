//! What must hold for any bytes at all, for each reader of our own.

use dropjudge::check::{AnswerKey, Comparison, IcpcFlags};
use dropjudge::lms::roster;
use dropjudge::model::{CaseId, ShownPath, Verdict};
use dropjudge::names::{self, CaseIndex, CaseMatch, TeacherFile};
use dropjudge::puzzle;
use dropjudge::text::{self, Decoded, Region};

pub fn boggle_input(bytes: &[u8]) {
    input_of("boggle", bytes);
}

pub fn princesses_input(bytes: &[u8]) {
    input_of("1941", bytes);
}

/// The clean copy reads as the original did, and needs no cleaning itself.
fn input_of(name: &str, bytes: &[u8]) {
    let puzzle = puzzle::named(name).unwrap();
    match puzzle.read(decode(bytes).bytes()) {
        Ok(reading) => {
            let clean = puzzle.read(reading.input.clean_text().as_bytes()).unwrap();
            assert_eq!((clean.input.answer(), clean.untidy), (reading.input.answer(), Vec::new()));
        }
        Err(error) => {
            assert!(error.line >= 1 && error.column >= 1 && error.to_string().len() < 1000);
            assert_safe(&error.to_string());
        }
    }
}

pub fn decoding(bytes: &[u8]) {
    let decoded = decode(bytes);
    assert_safe(&text::visible_bytes(decoded.bytes()));
    assert_safe(&text::visible_lines(&decoded.document()).replace('\n', ""));
    assert_eq!(decoded.document().lines().count(), text::lines(decoded.text.as_bytes()).count());
}

fn decode(bytes: &[u8]) -> Decoded<'_> {
    text::decode(bytes, Region::default())
}

/// The bytes are an answer and an output, split at the first `|`.
pub fn comparing(bytes: &[u8]) {
    let (answer, output) = bytes.split_at(bytes.iter().position(|byte| *byte == b'|').unwrap_or(0));
    let flags = ["", "case_sensitive space_change_sensitive", "float_tolerance 1e-3"];
    let icpc = flags.map(|flags| Comparison::Icpc(flags.parse::<IcpcFlags>().unwrap()));
    for comparison in icpc.into_iter().chain([Comparison::Lines]) {
        let key =
            AnswerKey::from_teacher(Vec::new(), decode(answer).bytes().into(), comparison, Region::default());
        assert_eq!(key.judge(answer).finding.verdict, Verdict::Accepted);
        let diff = key.judge(output.get(1..).unwrap_or_default()).diff;
        for row in diff.iter().flat_map(|diff| &diff.rows) {
            if let dropjudge::check::diff::Row::Changed { expected, given, note, .. } = row {
                assert_safe(&given.text());
                assert!(
                    expected.text() != given.text() || note.is_some(),
                    "two lines look the same: {row:?}"
                );
            }
        }
    }
}

/// The bytes are cases' names and then a file's, one to a line.
pub fn name_matching(bytes: &[u8]) {
    let mut names: Vec<_> =
        bytes.split(|byte| *byte == b'\n').map(|raw| names::decode_path(raw, Region::default())).collect();
    let file = names.pop().unwrap_or_default();
    names.sort();
    names.dedup();
    let mut cases: Vec<_> = names.iter().map(CaseId::new).collect();
    cases.sort();
    assert!(cases.iter().enumerate().all(|(at, first)| cases[at + 1..].iter().all(|later| first < later)));
    let index = CaseIndex::new(&cases);
    if let CaseMatch::Several(several) = index.find(&file) {
        assert!(several.len() > 1);
    }
    _ = (TeacherFile::of(&file), names::is_junk(&file), names::without_copy_number(&file));
    for case in cases.iter().filter(|case| !case.last_part().is_empty()) {
        assert_eq!(index.find(&format!("{}.out", case.as_str())), CaseMatch::One { case, copy: 0 });
    }
}

/// Each id is safe as a folder's name, and there once.
pub fn class_roster(bytes: &[u8]) {
    let roster = roster::read(&ShownPath::new("roster.csv"), bytes, Region::default());
    let mut seen = std::collections::HashSet::new();
    for id in roster.rows.iter().map(|row| row.id.as_str()) {
        assert!(
            !id.is_empty() && id.len() <= 255 && !id.starts_with('.') && !id.contains(['/', '\0']),
            "{id:?}"
        );
        assert!(seen.insert(id), "{id:?} is there twice");
    }
    roster.notices.iter().for_each(|notice| assert_safe(&notice.message.to_string()));
}

fn assert_safe(shown: &str) {
    assert!(!shown.contains(char::is_control), "{shown:?}");
}

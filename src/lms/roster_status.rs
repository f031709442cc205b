//! Reads the roster's column `status`, which says whether a student is still in the class.
//!
//! Only a word that we know takes a student out of the class. Any other word leaves them in, so
//! that nobody loses a grade to a guess, and the teacher is warned.

use unicode_normalization::UnicodeNormalization;

use crate::names::RosterStatus;
use crate::text;

pub const HEADERS: [&str; 8] = [
    "status",
    "enrollment status",
    "enrolment status",
    "상태",
    "수강상태",
    "수강 상태",
    "학적상태",
    "학적 상태",
];
const DROPPED_WORDS: [&str; 7] = [
    "dropped",
    "withdrawn",
    "inactive",
    "수강취소",
    "수강철회",
    "철회",
    "비활성",
];
const ACTIVE_WORDS: [&str; 13] = [
    "active",
    "enrolled",
    "registered",
    "current",
    "audit",
    "auditing",
    "auditor",
    "재학",
    "수강",
    "수강중",
    "청강",
    "정상",
    "활성",
];
/// How alike two words must be, from 0 to 1, for one to be offered as a correction of the other.
const MIN_LIKENESS: f64 = 0.8;

/// The status that a cell states, or `None` if its word is unknown. A cell that is empty, or that
/// holds only a dash, means that the student is in the class.
pub fn parse(cell: &str) -> Option<RosterStatus> {
    let word = word_in(cell);
    if DROPPED_WORDS.contains(&&*word) {
        Some(RosterStatus::Dropped)
    } else if ACTIVE_WORDS.contains(&&*word) || word.chars().all(|it| "-–—".contains(it)) {
        Some(RosterStatus::Active)
    } else {
        None
    }
}

/// The warning about an unknown status, which `students` rows have.
pub fn unknown_word_warning(cell: &str, students: usize) -> String {
    let word = text::clip(&word_in(cell), 100);
    let correction = text::nearest(&word, DROPPED_WORDS.into_iter().chain(ACTIVE_WORDS))
        .filter(|known| strsim::jaro_winkler(&word, known) >= MIN_LIKENESS);
    let remedy = match correction {
        Some(known) => format!("did you mean `{known}`?"),
        None => {
            "write `dropped` or `active`, or give the column another title if it is not about that"
                .into()
        }
    };
    let who = match students {
        1 => "this student stays".into(),
        _ => format!("the {students} students who have it stay"),
    };
    format!(
        "the status `{}` is unknown, so {who} in the class; {remedy}",
        text::clip(cell, 40)
    )
}

/// The cell's text in lower case, without spaces, and with full-width letters made ordinary.
pub fn word_in(cell: &str) -> String {
    cell.nfkc()
        .filter(|letter| !letter.is_whitespace())
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_word_drops_a_student() {
        for cell in ["DROPPED", "Withdrawn", "ｉｎａｃｔｉｖｅ", "수강 철회"] {
            assert_eq!(parse(cell), Some(RosterStatus::Dropped), "{cell}");
        }
        for cell in ["", "-", "Active", "재학"] {
            assert_eq!(parse(cell), Some(RosterStatus::Active), "{cell}");
        }
        for cell in ["droped", "dropped?", "not dropped", "W", "휴학", "?"] {
            assert_eq!(parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_misspelling_is_offered_its_correction() {
        for (cell, remedy) in [
            ("Droped", "did you mean `dropped`?"),
            ("withdrew", "did you mean `withdrawn`?"),
            ("inactve", "did you mean `inactive`?"),
            ("actve", "did you mean `active`?"),
            ("senior", "write `dropped` or `active`"),
        ] {
            let warning = unknown_word_warning(cell, 1);
            assert!(warning.contains(remedy), "{warning}");
        }
    }
}

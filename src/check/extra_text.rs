//! Tells a program's answer from the prompts, timings and debugging lines that it prints as well.
//!
//! Such an output is always rejected, but the student needs to know whether the answer in it is
//! wrong too. A debugging line can hold any number, so the output does not always show that. The
//! answer is therefore called right or wrong only when no other reading is plausible.

use std::collections::{HashMap, HashSet};

use super::Comparison;
use crate::model::Verdict;
use crate::puzzle::{LineKind, Puzzle};

/// No answer is looked for among more extra lines than this, to bound the memory that it takes.
const MAX_EXTRA_LINES: usize = 1 << 20;
/// A number that is followed by one of these words is a running time, and not an answer.
const TIME_UNITS: [&str; 7] = ["ms", "us", "ns", "sec", "seconds", "milliseconds", "초"];
/// A line with one of these words may hold the program's real answer, as `total: 3` does.
const ANSWER_LABELS: [&str; 8] = ["ans", "res", "total", "count", "cnt", "out", "답", "결과"];

/// What can be said about an output that holds more than an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtraText {
    /// The first line that does not look like an answer. `None` if every line does, as when the
    /// answer is one number and the output is several.
    pub first_line: Option<String>,
    /// The output without the extra text, if the two can be told apart.
    pub answer: Option<String>,
    pub status: AnswerStatus,
}

/// Whether the answer is right, once the extra text is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerStatus {
    Right,
    Wrong,
    /// The right answer may be in the output, but it cannot be told from the other text.
    Unclear,
}

impl ExtraText {
    /// Examines a rejected output. Returns `None` if it is an ordinary wrong answer, with no extra
    /// text. Without a `puzzle`, the look of an answer is guessed from `expected`.
    pub fn find(
        comparison: &Comparison,
        puzzle: Option<&dyn Puzzle>,
        expected: &str,
        given: &str,
    ) -> Option<Self> {
        if expected.trim().is_empty() || !is_longer(given, expected) {
            return None;
        }
        let format = AnswerFormat::new(puzzle, expected);
        if lines(given)
            .nth(format.line_count + MAX_EXTRA_LINES)
            .is_some()
        {
            let first_line = lines(given)
                .take(MAX_EXTRA_LINES)
                .find(|line| format.kind_of(line) == LineKind::Other)?;
            return Some(Self {
                first_line: Some(first_line.to_owned()),
                answer: None,
                status: AnswerStatus::Unclear,
            });
        }
        let (answer_lines, other_lines): (Vec<_>, Vec<_>) =
            lines(given).partition(|line| format.kind_of(line) == LineKind::Answer);
        let is_one_token = expected.split_whitespace().nth(1).is_none();
        if other_lines.is_empty() && !(is_one_token && answer_lines.len() > 1) {
            return None;
        }

        // A lone number may be a debugging line too, so it has to be weighed against the other
        // lines. A puzzle's longer lines, such as `WORD YES`, cannot be mistaken in that way.
        let is_unmistakable =
            puzzle.is_some() && !is_one_token && answer_lines.len() >= format.line_count;
        let rivals = (is_one_token && !answer_lines.is_empty()).then(|| last_of_each(&other_lines));
        let answer = if is_unmistakable || answer_lines.len() == format.line_count {
            let answer = answer_lines.join("\n");
            let is_contested = rivals
                .iter()
                .flatten()
                .any(|line| announces_another_answer(line, &answer));
            (!is_contested).then_some(answer)
        } else {
            format.answer_after_labels(given)
        };

        let is_right = answer.as_ref().is_some_and(|answer| {
            comparison.verdict(expected.as_bytes(), answer.as_bytes()) == Verdict::Accepted
        });
        let may_be_right = || match &rivals {
            Some(rivals) => {
                let lines = answer_lines.iter().chain(rivals);
                let offered = lines.flat_map(|line| atoms_except_times(line));
                holds_in_order(expected, offered, |a, b| atoms_agree(comparison, a, b))
            }
            // A program that prints no line break joins its answer to the text beside it.
            None => holds_in_order(expected, atoms(given), |a, b| {
                atoms_agree(comparison, a, b) || b.starts_with(a) || b.ends_with(a)
            }),
        };
        let status = if is_right {
            AnswerStatus::Right
        } else if !is_unmistakable && may_be_right() {
            AnswerStatus::Unclear
        } else {
            AnswerStatus::Wrong
        };

        let first_line = other_lines
            .iter()
            .find(|line| format.kind_of(line) == LineKind::Other);
        if first_line.is_none() && !is_one_token && !is_right {
            return None;
        }
        // Text with no trace of an answer in it is a wrong answer, and not an addition to one.
        let has_no_answer =
            status == AnswerStatus::Wrong && answer.is_none() && answer_lines.is_empty();
        if has_no_answer && other_lines.len() <= format.line_count {
            return None;
        }
        Some(Self {
            first_line: first_line.map(|line| (*line).to_owned()),
            answer: answer.map(|answer| answer + "\n"),
            status,
        })
    }
}

/// What the lines of an answer look like.
struct AnswerFormat<'a> {
    puzzle: Option<&'a dyn Puzzle>,
    shapes: HashSet<Vec<TokenKind>>,
    line_count: usize,
    /// The largest number of tokens on one line.
    width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TokenKind {
    Integer,
    Decimal,
    Capitals,
    Other,
}

impl<'a> AnswerFormat<'a> {
    fn new(puzzle: Option<&'a dyn Puzzle>, expected: &str) -> Self {
        let widths = lines(expected).map(|line| line.split_whitespace().count());
        Self {
            puzzle,
            shapes: lines(expected).map(shape).collect(),
            line_count: lines(expected).count(),
            width: widths.max().unwrap_or(0),
        }
    }

    fn kind_of(&self, line: &str) -> LineKind {
        match self.puzzle {
            Some(puzzle) => puzzle.line_kind(line),
            None if self.shapes.contains(&shape(line)) => LineKind::Answer,
            None => LineKind::Other,
        }
    }

    /// Reads an answer whose lines follow a label or a prompt, as in `Enter a grid: 2`. Returns
    /// `None` unless there is exactly one way to read it, and no other line comes after it.
    fn answer_after_labels(&self, given: &str) -> Option<String> {
        let is_numeric = self
            .shapes
            .iter()
            .flatten()
            .any(|kind| matches!(kind, TokenKind::Integer | TokenKind::Decimal));
        let may_hide_answer = |text: &str| is_numeric && has_digit(text);
        let mut answer = Vec::new();
        for line in lines(given) {
            let after_mark = line.rsplit([':', '=', '>', '?']).next().unwrap_or(line);
            let (label, last_tokens) = split_before_last_tokens(line, self.width);
            if self.kind_of(after_mark) == LineKind::Answer {
                answer.push(after_mark.trim());
            } else if self.kind_of(last_tokens) == LineKind::Answer && !may_hide_answer(label) {
                answer.push(last_tokens);
            } else if may_hide_answer(line) || answer.len() == self.line_count {
                return None;
            }
        }
        (answer.len() == self.line_count).then(|| answer.join("\n"))
    }
}

/// The kinds of a line's tokens. A run of numbers counts once, since a wrong answer may list too
/// many numbers or too few.
fn shape(line: &str) -> Vec<TokenKind> {
    let kind = |token: &str| {
        let digits = token.strip_prefix('-').unwrap_or(token);
        if has_digit(digits) && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            TokenKind::Integer
        } else if has_digit(token) && token.parse::<f64>().is_ok() {
            TokenKind::Decimal
        } else if token.bytes().all(|byte| byte.is_ascii_uppercase()) {
            TokenKind::Capitals
        } else {
            TokenKind::Other
        }
    };
    let mut kinds: Vec<_> = line.split_whitespace().map(kind).collect();
    kinds.dedup_by(|a, b| a == b && matches!(a, TokenKind::Integer | TokenKind::Decimal));
    kinds
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_longer(given: &str, expected: &str) -> bool {
    given.len() > expected.trim().len()
        && (lines(given).nth(lines(expected).count()).is_some()
            || atoms(given).nth(atoms(expected).count()).is_some())
}

fn split_before_last_tokens(line: &str, count: usize) -> (&str, &str) {
    let label = (0..count).fold(line, |rest, _| {
        rest.trim_end()
            .trim_end_matches(|letter: char| !letter.is_whitespace())
    });
    line.split_at(label.len())
}

/// Of the lines that differ only in their digits, such as `row 0` and `row 1`, keeps the last. A
/// loop prints such lines, so the earlier ones cannot hold the program's final answer.
fn last_of_each<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let without_digits = |line: &str| line.replace(|letter: char| letter.is_ascii_digit(), "");
    let last: HashMap<_, _> = lines
        .iter()
        .map(|line| (without_digits(line), *line))
        .collect();
    last.into_values().collect()
}

fn announces_another_answer(line: &str, answer: &str) -> bool {
    let lower_case = line.to_lowercase();
    let numbers: Vec<_> = atoms_except_times(line)
        .filter(|atom| has_digit(atom))
        .collect();
    ANSWER_LABELS.iter().any(|label| lower_case.contains(label))
        && !numbers.is_empty()
        && !numbers.contains(&answer)
}

/// Splits a text into its words and numbers, without the punctuation. `n=2.5ms` gives `n`, `2.5`
/// and `ms`.
fn atoms(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let is_number = rest.starts_with(|letter: char| letter.is_ascii_digit());
        let end = rest.find(|letter: char| {
            if is_number {
                !letter.is_ascii_digit() && letter != '.'
            } else {
                letter.is_ascii_digit() || !letter.is_alphanumeric()
            }
        });
        let (atom, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(atom.trim_end_matches('.'))
    })
}

fn atoms_except_times(line: &str) -> impl Iterator<Item = &str> {
    let following = atoms(line).skip(1).chain([""]);
    atoms(line)
        .zip(following)
        .filter(|(atom, next)| !(has_digit(atom) && TIME_UNITS.contains(next)))
        .map(|(atom, _)| atom)
}

fn atoms_agree(comparison: &Comparison, expected: &str, given: &str) -> bool {
    comparison.tokens_agree(expected.as_bytes(), given.as_bytes())
}

/// Whether `offered` holds all the words and numbers of `expected`, in their order.
fn holds_in_order<'a>(
    expected: &str,
    mut offered: impl Iterator<Item = &'a str>,
    agree: impl Fn(&str, &str) -> bool,
) -> bool {
    atoms(expected).all(|wanted| offered.any(|atom| agree(wanted, atom)))
}

#[cfg(test)]
mod tests {
    use super::AnswerStatus::{Right, Unclear, Wrong};
    use super::*;

    fn assert_statuses(puzzle: &str, expected: &str, outputs: &[(&str, Option<AnswerStatus>)]) {
        let puzzle = crate::puzzle::named(puzzle);
        for (given, status) in outputs {
            let found = ExtraText::find(&Comparison::Lines, puzzle, expected, given);
            assert_eq!(found.map(|it| it.status), *status, "{given:?}");
        }
    }

    #[test]
    fn a_number_is_judged_only_where_no_other_line_could_be_the_answer() {
        let outputs = [
            ("3\n", None),
            ("2.0\n", None),
            ("0x7f3a\n", None),
            ("row 0\nrow 1\n2\ndone\n", Some(Right)),
            ("2\n0.0031\n", Some(Right)),
            ("1 1\n2\n-----\n", Some(Right)),
            ("Enter 5 rows: 2\n", Some(Right)),
            ("The answer is 2\n", Some(Right)),
            ("정답=2\n", Some(Right)),
            ("row 1\nrow 2\nrow 3\n0\n", Some(Wrong)),
            ("1\ntook 2 ms\n", Some(Wrong)),
            ("1\n17\n", Some(Wrong)),
            ("Enter a grid: 1\n", Some(Wrong)),
            ("row 0\nrow 1\nrow 2\n0\n", Some(Unclear)),
            ("row 1\nrow 2\n", Some(Unclear)),
            ("2\n0\n", Some(Unclear)),
            ("7\n2\n9\n", Some(Unclear)),
            ("2\nanswer: 0\n", Some(Unclear)),
            ("25\nfound 2 sets\n", Some(Unclear)),
            ("visited 2\n0 sets\n", Some(Unclear)),
            ("depth 2\nNone\n", Some(Unclear)),
            ("215ms\n", Some(Unclear)),
        ];
        assert_statuses("1941", "2\n", &outputs);
    }

    #[test]
    fn a_flood_is_never_called_right_or_wrong() {
        let flood = "x\n".repeat(MAX_EXTRA_LINES + 1) + "3\n";
        assert_statuses("1941", "2\n", &[(&flood, Some(Unclear))]);
    }

    #[test]
    fn words_are_judged_by_the_lines_that_answer_them() {
        let outputs = [
            ("A NO\nB NO\n", None),
            ("A YES\nA NO\nB NO\n", None),
            ("A YES\nNO\nNO\n", None),
            ("A: YES\nB: NO\n", None),
            ("CASE ONE\nA YES\ntry B\nB NO\n3\n", Some(Right)),
            ("YES\nA YES\nNO\nB NO\n", Some(Right)),
            ("Word? A YES\nWord? B NO\n", Some(Right)),
            ("try A YES\nA NO\nB NO\n", Some(Wrong)),
            ("start\nA YES\nA NO\nB NO\n", Some(Wrong)),
            ("Word? A NO\nWord? B NO\n", Some(Wrong)),
            ("A at 1 2\nYES\nB at 0 0\nNO\n", Some(Unclear)),
        ];
        assert_statuses("boggle", "A YES\nB NO\n", &outputs);
    }

    #[test]
    fn without_a_puzzle_the_right_answer_shows_what_an_answer_looks_like() {
        let outputs = [
            ("1 2 3 4\n", None),
            ("1 2 3\n1 3\n", None),
            ("sorting\n1 2 3\n", Some(Right)),
            ("read 1 2 3\n3 2 1\n", Some(Unclear)),
            ("sorting\n3 2 1\n", Some(Wrong)),
        ];
        assert_statuses("none", "1 2 3\n", &outputs);
        assert_statuses("none", "YES\n", &[("YES\nNO\n", Some(Unclear))]);
    }
}

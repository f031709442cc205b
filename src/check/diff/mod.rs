//! A diff as data: the first few wrong lines with their context, and a count of the rest. Its size
//! is bounded, and its text is safe to show.
//!
//! `align` pairs the expected lines with the given ones. This file chooses the better of two
//! pairings and picks the pairs to show, and `line` turns each of those pairs into a [`Row`].

mod align;
mod line;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Comparison;
use crate::model::Message;
use crate::model::message::DiffNote;
use align::Pair;

const CONTEXT_LINES: usize = 2;
const MAX_DIFFERENCES: usize = 8;
const MAX_ROWS: usize = 24;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Diff {
    pub rows: Vec<Row>,
    /// A sentence such as "3 of 500 lines differ".
    pub summary: Message,
    /// The number of differences that have no row.
    pub not_shown: usize,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Row {
    /// Names the part of the input that the next rows belong to.
    Section(Message),
    /// Stands for matching lines that are left out.
    Gap,
    Same {
        expected: Side,
        given: Side,
    },
    Changed {
        expected: Side,
        given: Side,
        /// The start of the given line, with single spaces between its tokens. A puzzle reads this
        /// to draw a picture.
        given_tokens: String,
        /// Names characters that may look alike.
        note: Option<Message>,
    },
    Missing(Side),
    Extra(Side),
}

/// One line of one file.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Side {
    pub number: usize,
    pub spans: Vec<Span>,
}

/// A stretch of a line's text, which is highlighted if it `differs`.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub differs: bool,
}

impl Side {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

impl Diff {
    /// Compares the two texts. Given the number of a line of `expected`, `section` returns a
    /// heading for the part of the input that the line belongs to.
    pub fn new(
        comparison: &Comparison,
        expected: &[u8],
        given: &[u8],
        section: impl Fn(usize) -> Option<Message>,
    ) -> Self {
        let excerpt = best_pairing(comparison, expected, given);
        let mut rows = Vec::new();
        let mut current_section = None;
        for pair in &excerpt.kept {
            let here = pair
                .and_then(Pair::expected)
                .and_then(|line| section(line.number));
            if here.is_some() && here != current_section {
                rows.pop_if(|row| matches!(row, Row::Gap));
                rows.extend(here.clone().map(Row::Section));
                current_section = here;
            }
            rows.push(pair.map_or(Row::Gap, |pair| line::row(comparison, pair)));
        }
        Self {
            rows,
            summary: excerpt.summary(),
            not_shown: excerpt.differences() - excerpt.shown,
        }
    }

    /// Removes all the rows and counts their differences as not shown. The summary stays.
    pub fn drop_rows(&mut self) {
        let is_difference =
            |row: &Row| matches!(row, Row::Changed { .. } | Row::Missing(_) | Row::Extra(_));
        self.not_shown += self.rows.drain(..).filter(is_difference).count();
    }
}

/// Chooses between pairing the lines by position and aligning them by content.
///
/// When both files have the same number of lines, position is preferred. Among many lines of YES
/// and NO, an alignment can have just as few differences and still blame the wrong line. So it wins
/// only with fewer than half as many, as when one line was dropped and another added. When the
/// numbers of lines differ, the alignment wins unless it has more differences.
fn best_pairing<'a>(comparison: &Comparison, expected: &'a [u8], given: &'a [u8]) -> Excerpt<'a> {
    let aligned = || {
        let mut excerpt = Excerpt::default();
        align::by_content(
            comparison,
            comparison.lines(expected),
            comparison.lines(given),
            |pair| excerpt.add(pair),
        );
        excerpt
    };
    let mut by_position = Excerpt::default();
    align::by_position(
        comparison,
        comparison.lines(expected),
        comparison.lines(given),
        |pair| by_position.add(pair),
    );
    let has_same_line_count = by_position.changed == by_position.differences();
    if by_position.changed == 0 || by_position.differences() <= 2 && has_same_line_count {
        return by_position;
    }
    let aligned = aligned();
    let is_better = if has_same_line_count {
        aligned.differences() * 2 < by_position.differences()
    } else {
        aligned.differences() <= by_position.differences()
    };
    if is_better { aligned } else { by_position }
}

/// Counts every pair, and keeps the first differences with the lines around them.
#[derive(Default)]
struct Excerpt<'a> {
    /// The pairs to show. `None` stands for matching lines that are left out.
    kept: Vec<Option<Pair<'a>>>,
    /// The latest matching pairs that are not in `kept`. They become the context before the next
    /// difference.
    recent: VecDeque<Pair<'a>>,
    /// The number of matching pairs since the last difference.
    same_in_a_row: usize,
    /// The number of differences in `kept`.
    shown: usize,
    same: usize,
    changed: usize,
    missing: usize,
    extra: usize,
}

impl<'a> Excerpt<'a> {
    fn add(&mut self, pair: Pair<'a>) {
        let nothing_left_out = self.shown == self.differences();
        match pair {
            Pair::Same(..) => return self.add_context(pair, nothing_left_out),
            Pair::Changed(..) => self.changed += 1,
            Pair::Missing(_) => self.missing += 1,
            Pair::Extra(_) => self.extra += 1,
        }
        if self.shown < MAX_DIFFERENCES && self.kept.len() < MAX_ROWS {
            if self.shown > 0 && self.same_in_a_row > 2 * CONTEXT_LINES {
                self.kept.push(None);
            }
            self.kept
                .extend(self.recent.drain(..).chain([pair]).map(Some));
            self.shown += 1;
        }
        self.same_in_a_row = 0;
    }

    fn add_context(&mut self, pair: Pair<'a>, nothing_left_out: bool) {
        self.same += 1;
        self.same_in_a_row += 1;
        if self.shown > 0 && nothing_left_out && self.same_in_a_row <= CONTEXT_LINES {
            self.kept.push(Some(pair));
        } else {
            self.recent.push_back(pair);
            if self.recent.len() > CONTEXT_LINES {
                self.recent.pop_front();
            }
        }
    }

    fn differences(&self) -> usize {
        self.changed + self.missing + self.extra
    }

    fn summary(&self) -> Message {
        let Self {
            same,
            changed,
            missing,
            extra,
            ..
        } = *self;
        DiffNote::Summary {
            lines: same + changed + missing,
            changed,
            missing,
            extra,
        }
        .into()
    }
}

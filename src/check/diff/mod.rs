//! A diff as data: a few wrong lines with their context, and a count of the rest. Its size is bounded, and
//! its text is safe to show.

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
    /// "3 of 500 lines differ".
    pub summary: Message,
    /// Differences that have no row.
    pub not_shown: usize,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Row {
    /// Names the part of the input that the next rows belong to.
    Section(Message),
    /// Stands for lines that agree.
    Gap,
    Same {
        expected: Side,
        given: Side,
    },
    Changed {
        expected: Side,
        given: Side,
        /// The start of the given line, with single spaces, for the puzzle to read.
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
    /// `section` names the part of the input that a line of `expected` belongs to.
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

    /// Leaves the summary alone.
    pub fn drop_rows(&mut self) {
        let is_difference =
            |row: &Row| matches!(row, Row::Changed { .. } | Row::Missing(_) | Row::Extra(_));
        self.not_shown += self.rows.drain(..).filter(is_difference).count();
    }
}

/// Line by line is the honest pairing when the counts agree: among many YES and NO, an alignment can be as
/// short and still blame the wrong line. It gives way only to a much better one, as when a line is dropped and
/// another added.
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
    let mut in_order = Excerpt::default();
    align::by_position(
        comparison,
        comparison.lines(expected),
        comparison.lines(given),
        |pair| in_order.add(pair),
    );
    if in_order.changed == 0
        || in_order.differences() <= 2 && in_order.changed == in_order.differences()
    {
        return in_order;
    }
    let aligned = aligned();
    let is_better = if in_order.changed == in_order.differences() {
        aligned.differences() * 2 < in_order.differences()
    } else {
        aligned.differences() <= in_order.differences()
    };
    if is_better { aligned } else { in_order }
}

/// Counts every pair, and keeps the first differences with the lines around them.
#[derive(Default)]
struct Excerpt<'a> {
    /// `None` is a gap.
    kept: Vec<Option<Pair<'a>>>,
    recent: VecDeque<Pair<'a>>,
    same_in_a_row: usize,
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

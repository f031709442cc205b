//! Pairs the lines of two files. Aligning is costly, so it works on a limited number of windows of
//! lines, which bounds its time and memory however long the files are.

use std::collections::VecDeque;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::check::Comparison;
use crate::text::Line;

/// How many lines of each file are aligned at once.
const WINDOW: usize = 1000;
/// The most windows that one diff aligns. Any lines after them are paired by position.
const MAX_WINDOWS: usize = 8;

/// An expected line with its given line, in that order, or a line that has no partner.
#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Same(Line<'a>, Line<'a>),
    Changed(Line<'a>, Line<'a>),
    Missing(Line<'a>),
    Extra(Line<'a>),
}

impl<'a> Pair<'a> {
    pub fn expected(self) -> Option<Line<'a>> {
        match self {
            Self::Same(line, _) | Self::Changed(line, _) | Self::Missing(line) => Some(line),
            Self::Extra(_) => None,
        }
    }
}

/// Pairs the first line with the first, the second with the second, and so on.
pub fn by_position<'a>(
    comparison: &Comparison,
    mut expected: impl Iterator<Item = Line<'a>>,
    mut given: impl Iterator<Item = Line<'a>>,
    mut emit: impl FnMut(Pair<'a>),
) {
    loop {
        emit(match (expected.next(), given.next()) {
            (Some(expected), Some(given)) if comparison.lines_agree(expected, given) => {
                Pair::Same(expected, given)
            }
            (Some(expected), Some(given)) => Pair::Changed(expected, given),
            (Some(expected), None) => Pair::Missing(expected),
            (None, Some(given)) => Pair::Extra(given),
            (None, None) => return,
        });
    }
}

/// Pairs equal lines with each other, so that one dropped line does not make all later lines
/// differ.
pub fn by_content<'a>(
    comparison: &Comparison,
    expected: impl Iterator<Item = Line<'a>>,
    given: impl Iterator<Item = Line<'a>>,
    mut emit: impl FnMut(Pair<'a>),
) {
    let mut expected = Window::over(expected);
    let mut given = Window::over(given);
    for _ in 0..MAX_WINDOWS {
        while let (Some(left), Some(right)) = (expected.first(), given.first())
            && comparison.lines_agree(left, right)
        {
            emit(Pair::Same(left, right));
            expected.held.pop_front();
            given.held.pop_front();
        }
        let (left, right) = (expected.fill(), given.fill());
        let mut blocks = blocks(left, right, |line| normalised_line(comparison, line));
        // The lines after the last match may have partners beyond this window, so they are left for
        // the next window.
        if left.len().max(right.len()) == WINDOW
            && let Some(last_match) = blocks.iter().rposition(|block| block.matched)
        {
            blocks.truncate(last_match + 1);
        }
        let mut left_used = 0;
        let mut right_used = 0;
        for block in blocks {
            pair_block(comparison, &block, &mut emit);
            left_used += block.expected.len();
            right_used += block.given.len();
        }
        expected.held.drain(..left_used);
        given.held.drain(..right_used);
    }
    by_position(comparison, expected.rest(), given.rest(), emit);
}

/// Pairs the lines of one block. If the two sides differ in length, lines with the same first token
/// are paired, such as `KARA NO` and `KARA YES`.
fn pair_block<'a>(comparison: &Comparison, block: &Block<'_, 'a>, emit: &mut impl FnMut(Pair<'a>)) {
    let mut pair = |part: &Block<'_, 'a>| {
        by_position(
            comparison,
            part.expected.iter().copied(),
            part.given.iter().copied(),
            &mut *emit,
        );
    };
    if block.expected.len() == block.given.len() {
        return pair(block);
    }
    blocks(block.expected, block.given, |line| {
        comparison.spaces().tokens(line.text).next()
    })
    .iter()
    .for_each(pair);
}

/// Consecutive lines of both files, which either all match or have no match.
struct Block<'w, 'a> {
    matched: bool,
    expected: &'w [Line<'a>],
    given: &'w [Line<'a>],
}

/// Splits the lines into alternating blocks that match and that do not. Two lines match if `key`
/// gives the same value for both.
fn blocks<'w, 'a, K: Eq + std::hash::Hash>(
    mut expected: &'w [Line<'a>],
    mut given: &'w [Line<'a>],
    key: impl Fn(&Line<'a>) -> K,
) -> Vec<Block<'w, 'a>> {
    let keys = |lines: &[Line<'a>]| lines.iter().map(&key).collect::<Vec<_>>();
    let steps = capture_diff_slices(Algorithm::Myers, &keys(expected), &keys(given));
    let runs = steps.chunk_by(|a, b| (a.tag() == DiffTag::Equal) == (b.tag() == DiffTag::Equal));
    runs.map(|run| Block {
        matched: run[0].tag() == DiffTag::Equal,
        expected: expected
            .split_off(..run.iter().map(|step| step.old_range().len()).sum())
            .unwrap_or_default(),
        given: given
            .split_off(..run.iter().map(|step| step.new_range().len()).sum())
            .unwrap_or_default(),
    })
    .collect()
}

/// The line in a form for exact matching: with single spaces, and in lower case if the comparison
/// ignores letter case.
fn normalised_line(comparison: &Comparison, line: &Line) -> Vec<u8> {
    let mut key = Vec::with_capacity(line.text.len() + 1);
    comparison
        .spaces()
        .tokens(line.text)
        .for_each(|token| key.extend(token.iter().chain(b" ")));
    if !comparison.is_case_sensitive() {
        key.make_ascii_lowercase();
    }
    key
}

/// A file's lines. `held` have been read and are not yet paired, and `ahead` are still unread.
struct Window<'a, I> {
    held: VecDeque<Line<'a>>,
    ahead: I,
}

impl<'a, I: Iterator<Item = Line<'a>>> Window<'a, I> {
    fn over(ahead: I) -> Self {
        Self {
            held: VecDeque::new(),
            ahead,
        }
    }

    fn first(&mut self) -> Option<Line<'a>> {
        if self.held.is_empty() {
            self.held.extend(self.ahead.next());
        }
        self.held.front().copied()
    }

    fn fill(&mut self) -> &[Line<'a>] {
        self.held
            .extend(self.ahead.by_ref().take(WINDOW - self.held.len()));
        self.held.make_contiguous()
    }

    fn rest(self) -> impl Iterator<Item = Line<'a>> {
        self.held.into_iter().chain(self.ahead)
    }
}

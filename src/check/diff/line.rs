//! Turns one pair of lines into a row of the diff. A long line is clipped around its first
//! difference, the differing tokens are marked, and invisible characters are made visible.

use std::ops::Range;

use super::align::Pair;
use super::{Row, Side, Span};
use crate::check::Comparison;
use crate::model::Message;
use crate::model::message::{Character, DiffNote};
use crate::text::{self, Line};

/// The most bytes of a line that are shown.
const MAX_BYTES: usize = 100;
/// Limits a line's length after its invisible characters have been replaced by their names.
const MAX_DRAWN_CHARS: usize = 160;
/// How many bytes of a clipped line are kept before its first difference.
const LEAD_IN: usize = 16;

pub fn row(comparison: &Comparison, pair: Pair) -> Row {
    let plain = |line: Line| Piece::new(comparison, line, 0).side(&[]);
    match pair {
        Pair::Same(expected, given) => Row::Same {
            expected: plain(expected),
            given: plain(given),
        },
        Pair::Missing(line) => Row::Missing(plain(line)),
        Pair::Extra(line) => Row::Extra(plain(line)),
        Pair::Changed(expected, given) => changed(comparison, expected, given),
    }
}

fn changed(comparison: &Comparison, expected: Line, given: Line) -> Row {
    let (left_at, right_at) = first_difference(comparison, expected.whole, given.whole);
    let left = Piece::new(comparison, expected, left_at);
    let right = Piece::new(comparison, given, right_at);
    let (left_marks, right_marks) = differing_parts(comparison, &left, &right);
    let tokens = comparison
        .spaces()
        .tokens(&given.text[..given.text.len().min(MAX_BYTES)]);
    let given_tokens = tokens
        .map(String::from_utf8_lossy)
        .collect::<Vec<_>>()
        .join(" ");
    let note = look_alike_note(&expected.whole[left_at..], &given.whole[right_at..]);
    Row::Changed {
        expected: left.side(&left_marks),
        given: right.side(&right_marks),
        given_tokens,
        note,
    }
}

/// The byte ranges to compare: the tokens, and also the gaps between them if spacing matters.
fn parts(comparison: &Comparison, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_space_sensitive = comparison.is_space_sensitive();
    let mut after_token = 0;
    let stops = comparison
        .spaces()
        .token_ranges(text)
        .chain(std::iter::once(text.len()..text.len()));
    let parts = stops.flat_map(move |token| {
        let gap = std::mem::replace(&mut after_token, token.end)..token.start;
        [if is_space_sensitive { gap } else { 0..0 }, token]
    });
    parts.filter(|part| !part.is_empty())
}

/// The byte offset, in each line, of the first character that the comparison finds different.
fn first_difference(comparison: &Comparison, expected: &[u8], given: &[u8]) -> (usize, usize) {
    let (mut left, mut right) = (parts(comparison, expected), parts(comparison, given));
    loop {
        match (left.next(), right.next()) {
            (Some(a), Some(b))
                if comparison.tokens_agree(&expected[a.clone()], &given[b.clone()]) => {}
            (Some(a), Some(b)) => {
                let alike = |(x, y): &(&u8, &u8)| {
                    x == y || !comparison.is_case_sensitive() && x.eq_ignore_ascii_case(y)
                };
                let shared = expected[a.clone()]
                    .iter()
                    .zip(&given[b.clone()])
                    .take_while(alike)
                    .count();
                return (
                    char_start(expected, a.start + shared),
                    char_start(given, b.start + shared),
                );
            }
            (a, b) => {
                return (
                    a.map_or(expected.len(), |a| a.start),
                    b.map_or(given.len(), |b| b.start),
                );
            }
        }
    }
}

type Marks = Vec<Range<usize>>;

/// The byte ranges to mark in each piece. If the lines have equally many parts, each differing part
/// is marked. Otherwise one mark covers all that lies between their common start and common end.
///
/// The whole lines are compared, because the pieces may begin and end at different parts.
fn differing_parts(comparison: &Comparison, left: &Piece, right: &Piece) -> (Marks, Marks) {
    let a = || parts(comparison, left.line);
    let b = || parts(comparison, right.line);
    let agree = |(x, y): &(Range<usize>, Range<usize>)| {
        comparison.tokens_agree(&left.line[x.clone()], &right.line[y.clone()])
    };
    let (a_count, b_count) = (a().count(), b().count());
    if a_count == b_count {
        let in_sight = a()
            .zip(b())
            .take_while(|(x, y)| x.start < left.shown.end || y.start < right.shown.end);
        return in_sight.filter(|pair| !agree(pair)).unzip();
    }
    let head = a().zip(b()).take_while(agree).count();
    let most = a_count.min(b_count) - head;
    let ends = a().skip(a_count - most).zip(b().skip(b_count - most));
    let tail = ends.fold(0, |run, pair| if agree(&pair) { run + 1 } else { 0 });
    let middle = |line: &[u8], count: usize| {
        let middle = parts(comparison, line).take(count - tail).skip(head);
        Vec::from_iter(middle.reduce(|first, last| first.start..last.end))
    };
    (middle(left.line, a_count), middle(right.line, b_count))
}

/// Names the first character of each text by its code point, if either is not ASCII. Such
/// characters can look the same, as the Latin and the Cyrillic O do.
fn look_alike_note(expected: &[u8], given: &[u8]) -> Option<Message> {
    let is_ascii = |rest: &[u8]| rest.first().is_none_or(u8::is_ascii);
    let name = |rest: &[u8]| match rest[..rest.len().min(4)]
        .utf8_chunks()
        .next()
        .map(|chunk| chunk.valid().chars().next())
    {
        Some(Some('\n' | '\r')) | None => Character::EndOfLine,
        Some(Some(letter)) => Character::Letter(letter),
        Some(None) => Character::NotUtf8(rest[0]),
    };
    (!is_ascii(expected) || !is_ascii(given)).then(|| {
        DiffNote::LookAlike {
            expected: name(expected),
            found: name(given),
        }
        .into()
    })
}

/// The offset of the first byte of the UTF-8 character that contains byte `at`.
fn char_start(bytes: &[u8], at: usize) -> usize {
    let starts_here = |index: &usize| bytes.get(*index).is_none_or(|byte| byte & 0xC0 != 0x80);
    (at.saturating_sub(3)..=at)
        .rev()
        .find(starts_here)
        .unwrap_or(at)
}

/// The part of a line that is shown.
struct Piece<'a> {
    number: usize,
    line: &'a [u8],
    shown: Range<usize>,
    draw_spaces: bool,
}

impl<'a> Piece<'a> {
    /// Clips the line so that the byte at `focus` is shown.
    fn new(comparison: &Comparison, line: Line<'a>, focus: usize) -> Self {
        let draw_spaces = comparison.is_space_sensitive();
        let all = if draw_spaces { line.whole } else { line.text };
        let focus = focus.min(all.len());
        // An invisible character is drawn as a name, which takes more room than its bytes.
        let fits = |length: usize| length < MAX_BYTES - LEAD_IN;
        let is_near_start = fits(focus) && fits(text::visible_bytes(&all[..focus]).chars().count());
        let start = if is_near_start {
            0
        } else {
            char_start(all, focus.saturating_sub(LEAD_IN))
        };
        let end = char_start(all, all.len().min(start + MAX_BYTES));
        Self {
            number: line.number,
            line: all,
            shown: start..end,
            draw_spaces,
        }
    }

    /// Draws the piece, and highlights what it shows of the line's byte ranges in `marks`.
    fn side(&self, marks: &[Range<usize>]) -> Side {
        let mut spans = Vec::new();
        let mut room = MAX_DRAWN_CHARS;
        let mut add = |bytes: &[u8], differs: bool| {
            let drawn = text::visible_bytes(bytes);
            // A difference always gets some room, even if the matching text before it used all of
            // it.
            let limit = if differs { room.max(LEAD_IN) } else { room };
            let text = text::clip(
                &if self.draw_spaces {
                    drawn.replace(' ', "·")
                } else {
                    drawn
                },
                limit,
            );
            room = room.saturating_sub(text.chars().count());
            if !text.is_empty() {
                spans.push(Span { text, differs });
            }
        };
        add(
            if self.shown.start > 0 {
                "…".as_bytes()
            } else {
                b""
            },
            false,
        );
        let Range { mut start, end } = self.shown;
        for mark in marks {
            let mark = mark.start.clamp(start, end)..mark.end.clamp(start, end);
            add(&self.line[start..mark.start], false);
            add(&self.line[mark.clone()], true);
            start = mark.end;
        }
        add(&self.line[start..end], false);
        if end < self.line.len() && room > 0 {
            spans.push(Span {
                text: "…".to_owned(),
                differs: false,
            });
        }
        Side {
            number: self.number,
            spans,
        }
    }
}

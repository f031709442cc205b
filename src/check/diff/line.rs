//! Draws one pair of lines: clipped around the difference, with the differing tokens marked and nothing
//! invisible left in them.

use std::ops::Range;

use super::align::Pair;
use super::{Row, Side, Span};
use crate::check::Comparison;
use crate::model::Message;
use crate::model::message::{Character, DiffNote};
use crate::text::{self, Line};

const MAX_BYTES: usize = 100;
const MAX_DRAWN_CHARS: usize = 160;
/// Bytes of a clipped line kept before its first difference.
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
    let (left, right) = (
        Piece::new(comparison, expected, left_at),
        Piece::new(comparison, given, right_at),
    );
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

/// The tokens, and the spaces too where they matter.
fn parts(comparison: &Comparison, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let minds_spacing = comparison.minds_spacing();
    let mut after_token = 0;
    let stops = comparison
        .spaces()
        .token_ranges(text)
        .chain(std::iter::once(text.len()..text.len()));
    let parts = stops.flat_map(move |token| {
        let gap = std::mem::replace(&mut after_token, token.end)..token.start;
        [if minds_spacing { gap } else { 0..0 }, token]
    });
    parts.filter(|part| !part.is_empty())
}

/// Where, in each line, the first character that matters differs.
fn first_difference(comparison: &Comparison, expected: &[u8], given: &[u8]) -> (usize, usize) {
    let (mut left, mut right) = (parts(comparison, expected), parts(comparison, given));
    loop {
        match (left.next(), right.next()) {
            (Some(a), Some(b))
                if comparison.tokens_agree(&expected[a.clone()], &given[b.clone()]) => {}
            (Some(a), Some(b)) => {
                let alike = |(x, y): &(&u8, &u8)| {
                    x == y || !comparison.minds_letter_case() && x.eq_ignore_ascii_case(y)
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

fn differing_parts(comparison: &Comparison, left: &Piece, right: &Piece) -> (Marks, Marks) {
    let (a, b): (Marks, Marks) = (
        parts(comparison, left.bytes).collect(),
        parts(comparison, right.bytes).collect(),
    );
    let agree = |(x, y): &(&Range<usize>, &Range<usize>)| {
        comparison.tokens_agree(&left.bytes[(*x).clone()], &right.bytes[(*y).clone()])
    };
    if a.len() == b.len() {
        return a
            .iter()
            .zip(&b)
            .filter(|pair| !agree(pair))
            .map(|(x, y)| (x.clone(), y.clone()))
            .unzip();
    }
    let head = a.iter().zip(&b).take_while(agree).count();
    let tail = a[head..]
        .iter()
        .rev()
        .zip(b[head..].iter().rev())
        .take_while(agree)
        .count();
    let middle = |parts: &Marks| {
        let middle = &parts[head..parts.len() - tail];
        middle
            .first()
            .zip(middle.last())
            .map(|(first, last)| first.start..last.end)
            .into_iter()
            .collect()
    };
    (middle(&a), middle(&b))
}

/// Outside ASCII, two characters can be drawn alike, so the first that differs is named.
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

/// The start of the UTF-8 character that holds `at`.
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
    bytes: &'a [u8],
    clipped_before: bool,
    clipped_after: bool,
    draw_spaces: bool,
}

impl<'a> Piece<'a> {
    fn new(comparison: &Comparison, line: Line<'a>, focus: usize) -> Self {
        let draw_spaces = comparison.minds_spacing();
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
            bytes: &all[start..end],
            clipped_before: start > 0,
            clipped_after: end < all.len(),
            draw_spaces,
        }
    }

    fn side(&self, marks: &[Range<usize>]) -> Side {
        let mut spans = Vec::new();
        let mut room = MAX_DRAWN_CHARS;
        let mut add = |bytes: &[u8], differs: bool| {
            let drawn = text::visible_bytes(bytes);
            // What agrees may not use up the room that the difference needs.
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
            if self.clipped_before {
                "…".as_bytes()
            } else {
                b""
            },
            false,
        );
        let mut shown = 0;
        for mark in marks {
            add(&self.bytes[shown..mark.start], false);
            add(&self.bytes[mark.clone()], true);
            shown = mark.end;
        }
        add(&self.bytes[shown..], false);
        if self.clipped_after && room > 0 {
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

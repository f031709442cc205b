//! Hides from the Markdown parser the parts of a statement that it would misread.
//!
//! The parser finds tables and lists before it finds maths, so a `|` or a `+` would cut a formula
//! in two. Each formula is therefore replaced by a numbered mark before parsing, and put back
//! afterwards. The marks are noncharacters, which Unicode sets aside for such internal use.

use std::cell::Cell;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::formulas::Formula;

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);

/// Comes before and after the number of a formula.
const FORMULA_MARK: char = '\u{FDD0}';
/// Counts as a letter for the parser, and is never shown. Markdown does not end bold text between
/// punctuation and a letter, but Korean has no space there, as in `**정수(N)**를`.
const FILLER: char = '\u{FDD1}';

pub struct Shielded<'a> {
    /// The Markdown to parse.
    pub text: String,
    formulas: Vec<Formula<'a>>,
    /// How many more bytes of formulas may be put back. A mark can occur many times, for example in
    /// a link's definition, and must not make a small statement into a huge page.
    bytes_left: Cell<usize>,
}

pub enum Piece<'a> {
    Text(String),
    Formula(Formula<'a>),
}

impl<'a> Shielded<'a> {
    pub fn new(markdown: &'a str) -> Self {
        let mut shielded = Self {
            text: String::new(),
            formulas: Vec::new(),
            bytes_left: Cell::new(4 * markdown.len()),
        };
        let mut done = 0;
        for code in code_ranges(markdown) {
            shielded.add_prose(&markdown[done..code.start]);
            shielded.add_unchanged(&markdown[code.clone()]);
            done = code.end;
        }
        shielded.add_prose(&markdown[done..]);
        shielded
    }

    /// Splits a text that came from the parser at the marks of formulas.
    pub fn pieces(&self, parsed: &str) -> Vec<Piece<'a>> {
        let parts = parsed.split(FORMULA_MARK).enumerate();
        let piece = |(at, part): (usize, &str)| {
            let number = part.parse::<usize>().ok().filter(|_| at % 2 == 1);
            match number.and_then(|number| self.take_formula(number)) {
                Some(formula) => Piece::Formula(formula),
                None => Piece::Text(part.replace(FILLER, "")),
            }
        };
        parts.map(piece).collect()
    }

    /// A text that came from the parser, with each formula as it was typed.
    pub fn restored(&self, parsed: &str) -> String {
        let pieces = self.pieces(parsed).into_iter();
        pieces
            .map(|piece| match piece {
                Piece::Text(text) => text,
                Piece::Formula(formula) => formula.typed.to_owned(),
            })
            .collect()
    }

    fn take_formula(&self, number: usize) -> Option<Formula<'a>> {
        let formula = *self.formulas.get(number)?;
        let bytes_left = self.bytes_left.get().checked_sub(formula.typed.len())?;
        self.bytes_left.set(bytes_left);
        Some(formula)
    }

    fn add_prose(&mut self, prose: &'a str) {
        let mut at = 0;
        while let Some(letter) = prose[at..].chars().next() {
            let (before, rest) = prose.split_at(at);
            let formula = Formula::at_start_of(rest)
                .filter(|formula| !formula.is_prose(before, &rest[formula.typed.len()..]));
            if let Some(formula) = formula {
                let number = self.formulas.len();
                self.text += &format!("{FORMULA_MARK}{number}{FORMULA_MARK}");
                self.formulas.push(formula);
                at += formula.typed.len();
                continue;
            }
            let length = match letter {
                '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
                '*' | '~' | '$' => rest.len() - rest.trim_start_matches(letter).len(),
                _ => letter.len_utf8(),
            };
            let (signs, after) = rest.split_at(length);
            match letter {
                '~' if length == 1 => self.text.push_str("\\~"),
                '*' | '~' => self.add_emphasis(before, signs, after),
                _ => self.add_unchanged(signs),
            }
            at += length;
        }
    }

    /// Adds a run of `*` or `~`. If the run touches an East Asian letter on one side, a filler
    /// separates it from any punctuation on the other side.
    fn add_emphasis(&mut self, before: &str, signs: &str, after: &str) {
        let is_east_asian = |letter: char| letter.is_alphabetic() && letter >= '\u{2E80}';
        let is_punctuation = |letter: char| !letter.is_alphanumeric() && !letter.is_whitespace();
        // The text that has been added so far may end with code, which `before` leaves out.
        if self.text.ends_with(is_punctuation) && after.starts_with(is_east_asian) {
            self.text.push(FILLER);
        }
        self.text.push_str(signs);
        if before.ends_with(is_east_asian)
            && (after.is_empty() || after.starts_with(is_punctuation))
        {
            self.text.push(FILLER);
        }
    }

    fn add_unchanged(&mut self, text: &str) {
        let letters = text.chars().filter(|letter| *letter != FORMULA_MARK);
        self.text.extend(letters);
    }
}

/// The places of the code and the bare web addresses in `markdown`, in order. Markdown shows these
/// exactly as they are typed.
pub fn code_ranges(markdown: &str) -> Vec<Range<usize>> {
    let events = Parser::new_ext(markdown, OPTIONS).into_offset_iter();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (event, range) in events {
        let is_code = match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => true,
            Event::Start(Tag::Link { link_type, .. }) => link_type == LinkType::Autolink,
            _ => false,
        };
        if is_code && ranges.last().is_none_or(|last| last.end <= range.start) {
            ranges.push(range);
        }
    }
    ranges
}

//! Reduces a source file to symbols: the tokens that are left once the easy disguises are undone.
//!
//! Comments, imports, braces, semicolons, modifiers and basic types are left out. All literals
//! count as the same symbol. `n++`, `++n` and `n = n + 1` are all read as `n += 1`.

use std::ops::Range;

use super::vocabulary::{self, Word};
use crate::sources::{Family, is_name_letter};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A keyword, a punctuation mark, or a name from a standard library.
    Fixed(&'a str),
    /// A name that the student chose.
    Name(&'a str),
    Literal,
}

#[derive(Clone)]
pub struct Symbol<'a> {
    pub kind: Kind<'a>,
    /// The symbol's bytes in the file.
    pub span: Range<usize>,
}

/// `tokens` must be what `without_comments` gives for `text`.
pub fn symbols<'a>(text: &str, tokens: &[&'a str], family: Family) -> Vec<Symbol<'a>> {
    let vocabulary = vocabulary::of(family);
    // Each token is a slice of `text`, so its address gives its position.
    let start_of = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
    let end_of = |token: &str| start_of(token) + token.len();
    let starts_line =
        |at: usize| at == 0 || text[end_of(tokens[at - 1])..start_of(tokens[at])].contains('\n');

    let mut symbols = Vec::with_capacity(tokens.len());
    let mut next = 0;
    while let Some(&token) = tokens.get(next) {
        let at = next;
        next += 1;
        let before = if at == 0 { "" } else { tokens[at - 1] };
        let after = tokens.get(next).copied().unwrap_or_default();
        let kind = match token.as_bytes()[0] {
            b'{' | b'}' | b';' | b'\\' => continue,
            b'#' if vocabulary.get(after) == Some(&Word::Import) => continue,
            // Without this, leaving out `std` would leave its `::` behind.
            b':' if family == Family::C && (before == ":" || after == ":") => continue,
            b'"' | b'\'' | b'0'..=b'9' => Kind::Literal,
            b'`' if matches!(family, Family::JavaScript | Family::Go) => {
                let length = tokens[next..].iter().position(|token| *token == "`");
                next = length.map_or(tokens.len(), |length| next + length + 1);
                Kind::Literal
            }
            _ if !token.starts_with(is_name_letter) => Kind::Fixed(token),
            _ => match vocabulary.get(token) {
                Some(Word::Import) if starts_line(at) || matches!(before, "#" | ";") => {
                    while next < tokens.len() && tokens[next] != ";" && !starts_line(next) {
                        next += 1;
                    }
                    continue;
                }
                Some(Word::Filler) => continue,
                Some(Word::Keyword) => Kind::Fixed(token),
                Some(Word::Loop) => Kind::Fixed("for"),
                Some(Word::Constant) => Kind::Literal,
                Some(Word::Library) if before == "." || matches!(after, "(" | ".") => {
                    Kind::Fixed(token)
                }
                _ => Kind::Name(token),
            },
        };
        let span = start_of(token)..end_of(tokens[next - 1]);
        symbols.push(Symbol { kind, span });
        respell_end(&mut symbols);
    }
    symbols
}

/// If the last symbols are one of several ways to write the same thing, replaces them with the way
/// that stands for all.
fn respell_end(symbols: &mut Vec<Symbol>) {
    use Kind::{Fixed, Literal, Name};
    let from_end = |back: usize| match symbols.len().checked_sub(back) {
        Some(at) => symbols[at].kind,
        None => Fixed(""),
    };
    let (replaced, kinds) = match [from_end(4), from_end(3), from_end(2), from_end(1)] {
        // The lexer splits `1.5` at its dot.
        [_, Literal, Fixed("."), Literal] => (3, vec![Literal]),
        [_, name @ Name(_), sign @ Fixed("+" | "-"), again]
        | [_, sign @ Fixed("+" | "-"), again, name @ Name(_)]
            if sign == again =>
        {
            (3, vec![name, sign, Fixed("="), Literal])
        }
        [
            name @ Name(_),
            Fixed("="),
            again,
            sign @ Fixed("+" | "-" | "*" | "/" | "%"),
        ] if name == again => (4, vec![name, sign, Fixed("=")]),
        _ => return,
    };
    let first = symbols.len() - replaced;
    let span = symbols[first].span.start..symbols[symbols.len() - 1].span.end;
    symbols.truncate(first);
    symbols.extend(kinds.into_iter().map(|kind| Symbol {
        kind,
        span: span.clone(),
    }));
}

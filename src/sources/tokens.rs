//! Splits source code into tokens. This is not a full lexer, but is good enough to find the names
//! in a file, and to tell whether two files differ only in spacing and comments.

use super::Family;

/// The texts that open and close a comment or a literal.
type Pair = (&'static str, &'static str);

const C_COMMENTS: [Pair; 2] = [("//", "\n"), ("/*", "*/")];
const C_LITERALS: [Pair; 3] = [("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
/// Triple-quoted strings count as comments, because they hold a docstring far more often than data.
const PYTHON_COMMENTS: [Pair; 3] = [("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''")];

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// The words and punctuation marks of code with C-like syntax, without its comments and its string
/// and character literals.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = without_comments(text, Family::C);
    tokens.retain(|token| !token.starts_with(['"', '\'']));
    tokens
}

/// The string literals among the tokens, without their quotes.
pub fn literals<'a>(tokens: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let quotes = ['"', '\''];
    tokens
        .into_iter()
        .filter_map(move |token| Some(token.strip_prefix(quotes)?.trim_end_matches(quotes)))
}

/// Splits code into words, single punctuation marks and whole quoted literals.
pub fn without_comments(mut rest: &str, family: Family) -> Vec<&str> {
    let comments = if family == Family::Python {
        &PYTHON_COMMENTS[..]
    } else {
        &C_COMMENTS
    };
    let mut tokens = Vec::new();
    while let Some(letter) = rest.chars().next() {
        let past = |pairs: &[Pair], has_escapes| {
            pairs.iter().find_map(|(open, close)| {
                Some(text_after(rest.strip_prefix(open)?, close, has_escapes))
            })
        };
        if let Some(after_comment) = past(comments, false) {
            rest = after_comment;
            continue;
        }
        let word = || {
            rest.find(|letter| !is_name_letter(letter))
                .unwrap_or(rest.len())
                .max(letter.len_utf8())
        };
        let length = past(&C_LITERALS, true)
            .map_or_else(word, |after_literal| rest.len() - after_literal.len());
        tokens.extend((!letter.is_whitespace()).then_some(&rest[..length]));
        rest = &rest[length..];
    }
    tokens
}

/// The text after the first `close`, which is empty if there is no `close`.
fn text_after<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        if let Some(rest) = text[at..].strip_prefix(close) {
            return rest;
        }
        // An unmatched quote, as in `1'000` or a Rust lifetime, hides only the rest of its line.
        if close.len() == 1 && letter == '\n' {
            return &text[at..];
        }
        if has_escapes && letter == '\\' {
            letters.next();
        }
    }
    ""
}

/// The token that follows each occurrence of `keyword`.
pub fn after<'a>(tokens: &[&'a str], keyword: &str) -> impl Iterator<Item = &'a str> {
    tokens
        .windows(2)
        .filter(move |two| two[0] == keyword)
        .map(|two| two[1])
}

pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_name_letter(letter))
        .filter(|word| !word.is_empty())
}

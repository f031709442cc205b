//! Finds the names that a source file takes from outside itself, by one rule for every language.
//!
//! No import is parsed here, and no file is left out of a program for lack of such a name. The
//! names settle only which of two files is the other's module, and which files must compile. So the
//! rule has to tell the module `old` from a variable called `old`. A name comes from outside if the
//! file quotes it as a path, or lists it in a statement that computes nothing and does not treat it
//! as a value of its own.

use std::collections::HashSet;

use super::Family;
use super::tokens::{is_name_letter, literals};

/// A statement that starts with one of these words is about the file's own names.
const OWN_NAME_KEYWORDS: &str = "assert class def del function global let local module nonlocal \
    program raise return var yield";
/// The functions that take a module's name as a string. Only the function tells `require("a")` from
/// `print("a")`.
const LOADERS: &str = "__import__ forName import import_module require require_relative";

pub struct Mentions {
    /// The names of files and modules, in lower case.
    pub outside_names: HashSet<String>,
    /// Whether the file may load a module whose name it works out while it runs.
    pub may_load_any_file: bool,
}

impl Mentions {
    /// Each of `tokens` must be a slice of `text`.
    pub fn of(family: Family, text: &str, tokens: &[&str]) -> Self {
        let mut names = quoted_paths(family, tokens);
        if matches!(family, Family::Python | Family::Rust | Family::Other) {
            names.extend(listed_names(&statements(text, tokens)));
        }
        let loads_while_running = matches!(
            family,
            Family::Python | Family::JavaScript | Family::Java | Family::Other
        );
        let is_computed_load = |four: &[&str]| {
            let is_plain_name = literals([four[2]]).next().is_some() && four[3] == ")";
            is_call(four[0], four[1])
                && is_among(LOADERS, four[0])
                && (!is_plain_name || family == Family::Java)
        };
        Self {
            outside_names: names.into_iter().map(str::to_lowercase).collect(),
            may_load_any_file: loads_while_running && tokens.windows(4).any(is_computed_load),
        }
    }
}

/// The last part of each string that is a path to source code, such as `"lib/calc.h"` or
/// `"./calc"`.
fn quoted_paths<'a>(family: Family, tokens: &[&'a str]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut word_before = "";
    for &token in tokens {
        if let Some(path) = literals([token]).next() {
            let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty());
            let name = name.unwrap_or_default();
            if is_among(LOADERS, word_before) {
                names.push(name);
                names.extend(name.split('.'));
            } else if path.contains("./") || name.contains('.') && Family::of(name) == family {
                names.push(name);
            }
        }
        if token != "(" {
            word_before = token;
        }
    }
    names
}

/// The words that stand in mere lists of names, and that are not the file's own variables or
/// functions.
fn listed_names<'a>(statements: &[&[&'a str]]) -> Vec<&'a str> {
    let mut certain = Vec::new();
    let mut listed = HashSet::new();
    let mut values = HashSet::new();
    for statement in statements {
        if is_list_of_names(statement) {
            // The first name of a list says where the others come from. It is a module even if the
            // file later gives a variable the same name.
            let first_name = statement[1..]
                .chunk_by(|a, b| *a == "." || *b == ".")
                .next()
                .unwrap_or_default();
            certain.extend(first_name.iter().filter(|word| !values.contains(*word)));
            listed.extend(&statement[1..]);
        } else {
            // A module appears only beside a dot or `::`, as in `calc.twice(2)`.
            let values_here = (0..statement.len()).filter(|at| {
                !statement[..*at].ends_with(&["."])
                    && !matches!(statement[at + 1..], [".", ..] | [":", ":", ..])
            });
            values.extend(values_here.map(|at| statement[at]));
        }
    }
    certain.extend(listed.difference(&values));
    certain.retain(|token: &&str| is_word(token));
    certain
}

/// Whether a statement has only names, with no call, assignment or block.
fn is_list_of_names(statement: &[&str]) -> bool {
    let is_separator = |token: &str| [".", ",", "*", "(", ")", "\\", ";"].contains(&token);
    let calls_a_function = |two: &[&str]| is_call(two[0], two[1]) && !is_among(LOADERS, two[0]);
    is_word(statement[0])
        && !statement[1..].starts_with(&["("])
        && !is_among(OWN_NAME_KEYWORDS, statement[0])
        && statement.iter().all(|it| is_word(it) || is_separator(it))
        && !statement.windows(2).any(calls_a_function)
}

/// Splits the tokens after each `;`, brace and single `:`, and at each line break outside round
/// brackets. No statement is empty.
fn statements<'t, 'a>(text: &str, tokens: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    let start_of = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
    let mut depth = 0_usize;
    let mut before = "";
    let continues = |token: &&'a str, next: &&'a str| {
        match *token {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_last = match *token {
            ";" | "{" | "}" => true,
            ":" => depth == 0 && before != ":" && *next != ":",
            "\\" => false,
            _ => depth == 0 && text[start_of(token) + token.len()..start_of(next)].contains('\n'),
        };
        before = token;
        !is_last
    };
    tokens.chunk_by(continues).collect()
}

/// Whether `next` is a round bracket that touches the word `token`.
fn is_call(token: &str, next: &str) -> bool {
    next == "(" && is_word(token) && token.as_bytes().as_ptr_range().end == next.as_ptr()
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_name_letter)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

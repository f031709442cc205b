//! Removes a statement's comments, in which a teacher may have noted the answer. Where a text could
//! be either a comment or code, it is taken for a comment.

use super::latex::syntax::{command_name, literal_length};
use super::shielding::code_ranges;

/// Removes each comment outside code. An unclosed comment runs to the end of the text.
pub fn without_html_comments(text: &str) -> String {
    let code = code_ranges(text);
    let mut code = &code[..];
    let mut kept = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices("<!--") {
        if start < done || text[..start].ends_with('\\') {
            continue;
        }
        code = &code[code.partition_point(|range| range.end <= start)..];
        let end = || Some(start + 2 + text[start + 2..].find("-->")? + 3);
        // A comment that is indented by four spaces looks like the start of a block of code.
        let is_code = code.first().is_some_and(|range| {
            range.start < start || range.start == start && !is_closed(&text[start..])
        });
        if is_code {
            continue;
        }
        kept.push_str(&text[done..start]);
        done = end().unwrap_or(text.len());
        // If a stray backtick in the comment seemed to start code, later ranges are wrong too.
        code = &code[code.partition_point(|range| range.end <= done)..];
        if code
            .first()
            .is_some_and(|range| start < range.start && range.start < done)
        {
            code = &[];
        }
    }
    kept + &text[done..]
}

/// Whether the comment that `text` starts with is closed before another one opens.
fn is_closed(text: &str) -> bool {
    let comment = text.split("<!--").nth(1);
    comment.is_some_and(|comment| comment.contains("-->"))
}

/// Removes everything from a `%` to the end of its line, each `comment` environment, and whatever
/// follows `\iffalse`. Verbatim text and addresses keep their `%`.
pub fn without_tex_comments(mut rest: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = rest.find(['%', '\\']) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with('%') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            // A line that holds only a comment must not become a break between paragraphs.
            let before = kept.trim_end_matches([' ', '\t']);
            if before.is_empty() || before.ends_with('\n') {
                kept.truncate(before.len());
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
        } else if rest.starts_with("\\begin{comment}") {
            rest = rest.split_once("\\end{comment}").unwrap_or_default().1;
        } else if command_name(rest) == "iffalse" {
            rest = after_false_branch(rest);
        } else {
            let length = literal_length(rest).unwrap_or(1 + command_name(rest).len());
            kept.push_str(&rest[..length]);
            rest = &rest[length..];
        }
    }
    kept + rest
}

/// The text after the `\fi` that closes the `\iffalse` at the start of `text`. If there is an
/// `\else`, its branch is left out too, which errs towards hiding.
fn after_false_branch(text: &str) -> &str {
    let mut depth = 0;
    for (at, _) in text.match_indices('\\') {
        match command_name(&text[at..]) {
            "fi" if depth == 1 => return &text[at + "\\fi".len()..],
            "fi" => depth -= 1,
            "iff" | "ifthenelse" => {}
            name if name.starts_with("if") => depth += 1,
            _ => {}
        }
    }
    ""
}

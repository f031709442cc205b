//! Reads a problem's statement, which is written in Markdown or LaTeX, and converts it to HTML.
//!
//! A statement may come from a stranger's package, so it is not trusted. HTML in it is shown as
//! text, and it cannot load anything from another site. Whatever cannot be converted is shown as it
//! was typed.
//!
//! `markdown` and `latex` each convert one format. Both find formulas with `formulas`, have them
//! typeset by `mathml`, and check their links with `links`. `comments` removes what is for the
//! teacher alone, and `shielding` hides from the Markdown parser what it would misread.

mod comments;
mod formulas;
mod latex;
mod links;
mod markdown;
mod mathml;
mod shielding;
#[cfg(test)]
mod tests;

pub use comments::{without_html_comments, without_tex_comments};
pub use latex::syntax::verbatim;
pub use markdown::linked_files;

use std::collections::BTreeMap;
use std::thread;

use crate::model::{HandoutFile, Statement};
use crate::text;

const MAX_TITLE_LETTERS: usize = 100;
/// Headings that name a part of a statement, and so are not its title.
const SECTION_NAMES: [&str; 14] = [
    "description",
    "example",
    "examples",
    "input",
    "output",
    "problem",
    "problem statement",
    "statement",
    "task",
    "문제",
    "문제 설명",
    "예제",
    "입력",
    "출력",
];

/// The page that a statement is shown on.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The URL path under which the problem's files are served.
    pub link: &'a str,
    pub files: &'a BTreeMap<String, HandoutFile>,
    /// The page's own heading. A statement that opens with the same words does not repeat them.
    pub title: Option<&'a str>,
}

/// A statement's first heading, as plain text.
pub struct Title {
    pub text: String,
    /// Whether nothing comes before the heading.
    pub is_at_start: bool,
}

pub fn to_html(statement: &Statement, page: Page) -> String {
    let convert = || match statement {
        Statement::Markdown(text) => markdown::to_html(text, page),
        Statement::Tex(text) => latex::to_html(text, page),
    };
    // Deeply nested maths would overflow an ordinary thread's stack, which ends the process.
    let html = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(mathml::STACK_BYTES);
        builder.spawn_scoped(scope, convert).ok()?.join().ok()
    });
    let (Statement::Markdown(source) | Statement::Tex(source)) = statement;
    html.unwrap_or_else(|| format!("<pre>{}</pre>", escaped(source)))
}

/// The statement's first heading, unless that only names a section such as "Input".
pub fn title(statement: &Statement) -> Option<Title> {
    let title = match statement {
        Statement::Markdown(text) => markdown::first_heading(text)?,
        Statement::Tex(text) => latex::problem_name(text)?,
    };
    let text = as_title(&title.text)?;
    let is_section = SECTION_NAMES.contains(&text.to_lowercase().trim_end_matches(':'));
    (!is_section).then_some(Title { text, ..title })
}

/// Makes one short line of `words`, or returns `None` if there are none.
pub fn as_title(words: &str) -> Option<String> {
    let line = text::joined(words.split_whitespace(), " ");
    (!line.is_empty()).then(|| text::clip(&text::visible(&line), MAX_TITLE_LETTERS))
}

fn escaped(text: &str) -> String {
    let Ok(html) = askama::filters::escape(text, askama::filters::Html);
    html.to_string()
}

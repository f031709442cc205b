//! Converts a Markdown statement to HTML, and finds its heading and the files that it links to.

use std::collections::BTreeSet;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};

use super::formulas::Formula;
use super::links::{OwnFile, file_link, is_on_the_web};
use super::mathml::Typesetter;
use super::shielding::{OPTIONS, Piece, Shielded};
use super::{Page, Title, as_title};

pub fn to_html(markdown: &str, page: Page) -> String {
    let shielded = Shielded::new(markdown);
    let mut events: Vec<_> = Parser::new_ext(&shielded.text, OPTIONS).collect();
    if let Some(length) = repeated_title_length(&events, &shielded, page) {
        events.drain(..length);
    }
    let mut converter = Converter {
        shielded: &shielded,
        link: page.link,
        typesetter: Typesetter::new(),
        open: Vec::new(),
        plain_depth: 0,
        quote_depth: 0,
        is_in_table: false,
    };
    let mut html = String::new();
    let events = events.into_iter().flat_map(|it| converter.convert(it));
    pulldown_cmark::html::push_html(&mut html, events);
    // The page's security policy blocks a `style` attribute. Only a table's cells can match here,
    // because a `<` in the statement's text has been escaped.
    html.replace("<th style=\"text-align: ", "<th class=\"align-")
        .replace("<td style=\"text-align: ", "<td class=\"align-")
}

pub fn first_heading(markdown: &str) -> Option<Title> {
    let shielded = Shielded::new(markdown);
    let mut events = Parser::new_ext(&shielded.text, OPTIONS);
    let place = events.position(|event| matches!(event, Event::Start(Tag::Heading { .. })))?;
    let inside = events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let mut text = String::new();
    for event in inside {
        let words = match &event {
            Event::Text(words) | Event::Code(words) | Event::InlineHtml(words) => words,
            Event::SoftBreak | Event::HardBreak => " ",
            _ => continue,
        };
        for piece in shielded.pieces(words) {
            text += match &piece {
                Piece::Text(words) => words,
                Piece::Formula(formula) => formula.as_plain_text(),
            };
        }
    }
    Some(Title {
        text,
        is_at_start: place == 0,
    })
}

/// The problem's files that a statement shows or links to.
pub fn linked_files(markdown: &str) -> BTreeSet<OwnFile> {
    let shielded = Shielded::new(markdown);
    let files = Parser::new_ext(&shielded.text, OPTIONS).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            OwnFile::at(&shielded.restored(&dest_url))
        }
        _ => None,
    });
    files.collect()
}

/// The number of events in the opening heading, if that heading is just the page's own title.
fn repeated_title_length(events: &[Event], shielded: &Shielded, page: Page) -> Option<usize> {
    let [Event::Start(Tag::Heading { .. }), rest @ ..] = events else {
        return None;
    };
    let mut heading = String::new();
    for (at, event) in rest.iter().enumerate() {
        match event {
            Event::Text(words) => heading += &shielded.restored(words),
            Event::End(_) => return (as_title(&heading)? == page.title?).then_some(at + 2),
            _ => break,
        }
    }
    None
}

/// Turns the parser's events into events that are safe to write as HTML.
struct Converter<'a> {
    shielded: &'a Shielded<'a>,
    link: &'a str,
    typesetter: Typesetter,
    /// The end of each open element, which may have become another kind of element. `None` means
    /// that the element was dropped, and only its content is shown.
    open: Vec<Option<TagEnd>>,
    /// How many of the open elements can hold only plain text, as code and a picture's label do.
    plain_depth: usize,
    quote_depth: usize,
    is_in_table: bool,
}

impl Converter<'_> {
    fn convert<'e>(&mut self, event: Event<'e>) -> Vec<Event<'e>> {
        let event = match event {
            Event::Start(tag) => {
                let tag = self.made_safe(tag);
                self.open.push(tag.as_ref().map(Tag::to_end));
                match tag {
                    Some(Tag::CodeBlock(_) | Tag::Image { .. }) => self.plain_depth += 1,
                    Some(Tag::BlockQuote(_)) => self.quote_depth += 1,
                    Some(Tag::Table(_)) => self.is_in_table = true,
                    _ => {}
                }
                tag.map(Event::Start)
            }
            Event::End(_) => {
                let end = self.open.pop().flatten();
                match end {
                    Some(TagEnd::CodeBlock | TagEnd::Image) => self.plain_depth -= 1,
                    Some(TagEnd::BlockQuote(_)) => self.quote_depth -= 1,
                    Some(TagEnd::Table) => self.is_in_table = false,
                    _ => {}
                }
                end.map(Event::End)
            }
            Event::Text(text) => return self.text(&text),
            // The parser does not read escapes in HTML, so those that shield a tilde are still there.
            Event::Html(text) | Event::InlineHtml(text) => {
                return self.text(&text.replace("\\~", "~"));
            }
            Event::Code(code) => Some(Event::Code(self.restored(&code))),
            Event::FootnoteReference(label) => Some(Event::FootnoteReference(footnote_id(
                &self.restored(&label),
            ))),
            other => Some(other),
        };
        event.into_iter().collect()
    }

    fn text(&mut self, parsed: &str) -> Vec<Event<'static>> {
        if self.plain_depth > 0 {
            return vec![Event::Text(self.restored(parsed))];
        }
        let pieces = self.shielded.pieces(parsed).into_iter();
        pieces
            .map(|piece| match piece {
                Piece::Text(text) => Event::Text(text.into()),
                Piece::Formula(formula) => Event::InlineHtml(self.formula(formula).into()),
            })
            .collect()
    }

    /// Typesets a formula, without the signs that a quotation or a table has put into it.
    fn formula(&mut self, formula: Formula) -> String {
        let mut lines = formula.tex.split_inclusive('\n');
        let mut tex = lines.next().unwrap_or_default().to_owned();
        for mut line in lines {
            for _ in 0..self.quote_depth {
                let Some(rest) = line.trim_start().strip_prefix('>') else {
                    break;
                };
                line = rest;
            }
            tex += line;
        }
        if self.is_in_table {
            tex = tex.replace("\\|", "|");
        }
        self.typesetter.html(Formula {
            tex: &tex,
            ..formula
        })
    }

    /// Returns `None` if only the element's content should be kept. A picture on another site
    /// becomes a link, and a relative path is pointed at the problem's files.
    fn made_safe<'e>(&self, mut tag: Tag<'e>) -> Option<Tag<'e>> {
        match &mut tag {
            Tag::HtmlBlock | Tag::CodeBlock(_) => tag = Tag::CodeBlock(CodeBlockKind::Indented),
            // The page itself uses `h1` and `h2`.
            Tag::Heading { level, .. } => {
                *level = HeadingLevel::try_from(*level as usize + 2).unwrap_or(HeadingLevel::H6);
            }
            Tag::FootnoteDefinition(label) => *label = footnote_id(&self.restored(label)),
            Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }
            | Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            } => {
                *title = self.restored(title);
                let address = self.restored(dest_url);
                if is_on_the_web(&address) || *link_type == LinkType::Email {
                    return Some(Tag::Link {
                        link_type: *link_type,
                        dest_url: address,
                        title: title.clone(),
                        id: id.clone(),
                    });
                }
                *dest_url = file_link(self.link, &OwnFile::at(&address)?.name).into();
            }
            _ => {}
        }
        Some(tag)
    }

    fn restored(&self, parsed: &str) -> CowStr<'static> {
        self.shielded.restored(parsed).into()
    }
}

/// Makes the id of a footnote's element. The prefix keeps a statement from taking an id that the
/// page itself uses. A label matches in any letter case.
fn footnote_id(label: &str) -> CowStr<'static> {
    format!("footnote-{}", label.to_lowercase()).into()
}

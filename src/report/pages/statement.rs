//! Converts a problem's Markdown statement to HTML.
//!
//! A statement may come from a stranger's package, so it is not trusted. HTML in it is shown as
//! text, and it cannot load anything from another site.

use pulldown_cmark::{
    CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
};

/// Converts a statement. `files` is the URL path under which its pictures and attachments are
/// served.
pub fn to_html(markdown: &str, files: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_MATH
        | Options::ENABLE_FOOTNOTES;
    // The end tag for each link or picture that has been started, since `made_safe` may have
    // changed its kind. `None` means that the start tag was dropped.
    let mut endings = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: demoted(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(demoted(level))),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let tag = made_safe(tag, files);
                endings.push(tag.as_ref().map(Tag::to_end));
                Event::Start(tag?)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => Event::End(endings.pop()??),
            Event::FootnoteReference(label) => Event::FootnoteReference(footnote_id(&label)),
            Event::Start(Tag::FootnoteDefinition(label)) => {
                Event::Start(Tag::FootnoteDefinition(footnote_id(&label)))
            }
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// Makes the id of a footnote's element. The prefix keeps a statement from taking an id that the
/// page itself uses. A label matches in any letter case.
fn footnote_id(label: &str) -> CowStr<'static> {
    format!("footnote-{}", label.to_lowercase()).into()
}

/// Moves a heading down two levels, because the page itself uses `h1` and `h2`.
fn demoted(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

/// Returns a safe version of a link or a picture, or `None` if only its text should be kept. A
/// picture on another site becomes a link, and a relative path is pointed into `files`.
fn made_safe<'a>(tag: Tag<'a>, files: &str) -> Option<Tag<'a>> {
    let is_picture = matches!(tag, Tag::Image { .. });
    let (Tag::Link {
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
    }) = tag
    else {
        return None;
    };
    let is_on_the_web = ["http://", "https://", "mailto:"]
        .iter()
        .any(|scheme| dest_url.to_lowercase().starts_with(scheme));
    if is_on_the_web || link_type == LinkType::Email {
        return Some(Tag::Link {
            link_type,
            dest_url,
            title,
            id,
        });
    }
    let path = dest_url.strip_prefix("./").unwrap_or(&dest_url);
    let is_own = !path.contains([':', '\\', '#', '?'])
        && crate::workspace::archive::stays_inside(path).is_ok();
    let dest_url = CowStr::from(is_own.then(|| format!("{files}/{path}"))?);
    Some(if is_picture {
        Tag::Image {
            link_type,
            dest_url,
            title,
            id,
        }
    } else {
        Tag::Link {
            link_type,
            dest_url,
            title,
            id,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_footnote_is_linked_under_an_id_of_its_own() {
        let html = to_html("Pairs.[^Main]\n\n[^main]: Unordered.", "/p");
        for part in [
            r##"href="#footnote-main">1<"##,
            r#"id="footnote-main""#,
            "Unordered.",
        ] {
            assert!(html.contains(part), "{html}");
        }
    }

    #[test]
    fn a_statement_runs_nothing_and_loads_only_its_own_files() {
        for (markdown, html) in [
            ("# Sets", "<h3>Sets</h3>"),
            ("a <b onclick=x>", "<p>a &lt;b onclick=x&gt;</p>"),
            (
                "<script>x</script>",
                "<pre><code>&lt;script&gt;x&lt;/script&gt;</code></pre>",
            ),
            (
                "[a](javascript:x) [b](//example.com) [c](../x)",
                "<p>a b c</p>",
            ),
            (
                "![a](./board.png)",
                r#"<p><img src="/p/board.png" alt="a" /></p>"#,
            ),
            (
                "![a](https://example.com/a.png)",
                r#"<p><a href="https://example.com/a.png">a</a></p>"#,
            ),
            (
                "$a_1 < b_1$",
                r#"<p><span class="math math-inline">a_1 &lt; b_1</span></p>"#,
            ),
        ] {
            assert_eq!(to_html(markdown, "/p").trim_end(), html);
        }
    }
}

//! Converts a LaTeX statement to HTML. It knows maths and the commands that statements commonly
//! use. Any other command is shown as it was typed, and any other environment as its source.
//!
//! Paragraphs, items and cells get no end tags, because HTML ends each where the next one starts.

pub mod syntax;
mod vocabulary;

use math_core::MathDisplay;

use super::formulas::{Formula, starts_with_line_end};
use super::links::{file_link, is_on_the_web};
use super::mathml::Typesetter;
use super::{Page, Title, as_title, escaped};
use syntax::{
    MAX_ARGUMENT_BYTES, VERBATIM_ENVIRONMENTS, argument, command_name, environment_body,
    verb_argument,
};
use vocabulary::{LIGATURES, accent_of, style_of, symbol_of};

const MATHS_ENVIRONMENTS: [&str; 5] = ["align", "displaymath", "equation", "gather", "multline"];

pub fn to_html(source: &str, page: Page) -> String {
    let mut converter = Converter::new(source, page);
    converter.run();
    converter.html
}

/// The argument of `\problemname`, if it is plain text apart from simple maths.
pub fn problem_name(source: &str) -> Option<Title> {
    let (name, _) = argument(source.split_once("\\problemname")?.1, ['{', '}'])?;
    let mut text = name.replace(['$', '{', '}'], "");
    for (typed, shown) in LIGATURES {
        text = text.replace(typed, shown);
    }
    for sign in ["&", "%", "#", "_"] {
        text = text.replace(&format!("\\{sign}"), sign);
    }
    (!text.contains('\\')).then_some(Title {
        text,
        is_at_start: true,
    })
}

/// A pair of braces, or an environment, that has been opened and not yet closed.
struct Group<'a> {
    /// `None` for braces.
    environment: Option<&'a str>,
    /// The HTML that closes the group.
    end: String,
    is_block: bool,
}

struct Converter<'a> {
    rest: &'a str,
    page: Page<'a>,
    typesetter: Typesetter,
    html: String,
    groups: Vec<Group<'a>>,
    /// The start of a paragraph or a row, which is written only once there is content for it.
    pending: &'static str,
    /// Where the last command that is shown as typed ended, as the length of the source after it.
    /// Braces that follow at once are its argument, and are shown too.
    end_of_unknown: Option<usize>,
}

impl<'a> Converter<'a> {
    fn new(source: &'a str, page: Page<'a>) -> Self {
        Self {
            rest: source,
            page,
            typesetter: Typesetter::new(),
            html: String::new(),
            groups: Vec::new(),
            pending: "<p>",
            end_of_unknown: None,
        }
    }

    fn run(&mut self) {
        while let Some(letter) = self.rest.chars().next() {
            let rest = self.rest;
            if let Some(formula) = Formula::at_start_of(rest) {
                self.rest = &rest[formula.typed.len()..];
                self.formula(formula);
            } else if letter == '\\' {
                self.command();
            } else if let Some((typed, shown)) = self.ligature() {
                self.rest = &rest[typed.len()..];
                self.inline(shown);
            } else {
                let is_unknown_argument = self.end_of_unknown == Some(rest.len());
                self.rest = &rest[letter.len_utf8()..];
                match letter {
                    '{' if is_unknown_argument => self.open_braces("{", "}"),
                    '{' => self.open_braces("", ""),
                    '}' if self.innermost() == Some(None) => self.close(),
                    '&' if self.is_in("tabular") => self.inline("<td>"),
                    '\n' if starts_with_line_end(self.rest) => self.end_paragraph(),
                    ' ' | '\t' | '\n' => self.html.push(letter),
                    _ => self.inline(&escaped(&rest[..letter.len_utf8()])),
                }
            }
        }
        while !self.groups.is_empty() {
            self.close();
        }
    }

    /// In code, such as `\texttt{--help}`, dashes and quotes stay as they are typed.
    fn ligature(&self) -> Option<(&'static str, &'static str)> {
        let is_code = self
            .groups
            .last()
            .is_some_and(|it| it.end.starts_with("</code>"));
        let mut ligatures = LIGATURES.into_iter();
        ligatures.find(|(typed, _)| self.rest.starts_with(typed) && (!is_code || *typed == "~"))
    }

    fn command(&mut self) {
        let start = self.rest;
        let name = command_name(start);
        self.rest = &start[1 + name.len()..];
        if self.known_command(name, start).is_none() {
            self.rest = &start[1 + name.len()..];
            self.inline(&escaped(&start[..1 + name.len()]));
            self.end_of_unknown = Some(self.rest.len());
        }
    }

    /// Converts the command that `start` begins with. Returns `None`, and writes nothing, if the
    /// command is unknown or lacks its arguments.
    fn known_command(&mut self, name: &'a str, start: &'a str) -> Option<()> {
        match name {
            "begin" => self.begin(start)?,
            "end" => {
                let name = self.argument()?;
                self.is_in(name).then(|| self.close())?;
            }
            "problemname" => {
                let title = problem_name(&start[..start.floor_char_boundary(MAX_ARGUMENT_BYTES)]);
                let title = title.and_then(|title| as_title(&title.text));
                if title.is_some() && title.as_deref() == self.page.title {
                    self.argument()?;
                } else {
                    self.heading("h3")?;
                }
            }
            "section" => self.heading("h4")?,
            "subsection" | "subsubsection" => self.heading("h5")?,
            "item" if self.is_in("itemize") || self.is_in("enumerate") => {
                self.pending = "";
                self.html += "<li>";
                self.rest = self.rest.trim_start();
            }
            "\\" | "newline" => {
                self.option();
                if name == "\\" && self.is_in("tabular") {
                    self.pending = "<tr><td>";
                } else {
                    self.inline("<br>");
                }
            }
            "par" => self.end_paragraph(),
            "vspace" | "hspace" | "label" => {
                self.skip("*");
                self.argument()?;
            }
            "footnote" => self
                .skip("{")
                .then(|| self.open_braces(" <small>(", ")</small>"))?,
            "verb" => {
                let (code, rest) = verb_argument(self.rest)?;
                self.rest = rest;
                self.inline(&format!("<code>{}</code>", escaped(code)));
            }
            "url" | "href" => {
                let address = self.argument().filter(|address| is_on_the_web(address))?;
                let address = escaped(&address.replace('\\', ""));
                let link = format!("<a href=\"{address}\">");
                if name == "url" {
                    self.inline(&format!("{link}{address}</a>"));
                } else {
                    self.skip("{").then(|| self.open_braces(&link, "</a>"))?;
                }
            }
            "includegraphics" => {
                self.option();
                let picture = self.picture()?;
                self.inline(&picture);
            }
            // This is `\illustration{width}{file}{credit}`.
            "illustration" => {
                self.argument()?;
                let start = format!("<span class=\"illustration\">{}<small>", self.picture()?);
                self.rest = self.rest.trim_start();
                self.skip("{")
                    .then(|| self.open_braces(&start, "</small></span>"))?;
            }
            _ => self.text_command(name)?,
        }
        Some(())
    }

    /// Converts a command that styles text, or that stands for a letter or a sign.
    fn text_command(&mut self, name: &str) -> Option<()> {
        if let Some(element) = style_of(name) {
            let start = format!("<{element}>");
            let end = format!("</{element}>");
            let is_switch = name.len() == 2 || ["bfseries", "itshape", "ttfamily"].contains(&name);
            if is_switch {
                let group = self.groups.last_mut()?;
                if group.end.contains(&end) {
                    return Some(());
                }
                group.end.insert_str(0, &end);
                self.inline(&start);
                self.skip(" ");
            } else {
                self.skip("{").then(|| self.open_braces(&start, &end))?;
            }
        } else if let Some(accent) = accent_of(name) {
            let is_in_braces = self.skip("{");
            let letter = self.rest.chars().next()?;
            if is_in_braces && letter == '}' {
                self.skip("}");
                self.inline(&escaped(name));
                return Some(());
            }
            self.rest = self.rest.strip_prefix(char::is_alphabetic)?;
            (!is_in_braces || self.skip("}")).then(|| self.inline(&format!("{letter}{accent}")))?;
        } else {
            match symbol_of(name)? {
                "" => {}
                symbol => self.inline(&escaped(symbol)),
            }
        }
        Some(())
    }

    fn begin(&mut self, start: &'a str) -> Option<()> {
        let name = self.argument()?;
        let (open, end, pending) = match name {
            "itemize" => ("<ul>", "</ul>", ""),
            "enumerate" => ("<ol>", "</ol>", ""),
            "quote" | "quotation" => ("<blockquote>", "</blockquote>", "<p>"),
            "center" | "figure" | "table" => ("<div class=\"align-center\">", "</div>", "<p>"),
            "tabular" => ("<table>", "</table>", "<tr><td>"),
            "document" => ("", "", "<p>"),
            "Input" | "Output" | "Interaction" => (&*format!("<h4>{name}</h4>"), "", "<p>"),
            _ => {
                self.whole_environment(name, start);
                return Some(());
            }
        };
        if matches!(
            name,
            "itemize" | "enumerate" | "figure" | "table" | "tabular"
        ) {
            self.option();
        }
        if name == "tabular" {
            self.argument()?;
        }
        self.html += open;
        self.pending = pending;
        self.groups.push(Group {
            environment: Some(name),
            end: end.to_owned(),
            is_block: true,
        });
        Some(())
    }

    /// Converts an environment whose content is not ordinary text.
    fn whole_environment(&mut self, name: &str, start: &'a str) {
        let kind = name.trim_end_matches('*');
        if kind == "lstlisting" {
            self.option();
        }
        let (body, rest) = environment_body(name, self.rest);
        self.rest = rest;
        let typed = &start[..start.len() - rest.len()];
        if MATHS_ENVIRONMENTS.contains(&kind) {
            self.formula(Formula {
                typed,
                tex: if kind == "displaymath" { body } else { typed },
                display: MathDisplay::Block,
            });
            return;
        }
        let shown = if VERBATIM_ENVIRONMENTS.contains(&kind) {
            let body = body.strip_prefix('\n').unwrap_or(body);
            body.strip_suffix('\n').unwrap_or(body)
        } else {
            typed
        };
        self.html += &format!("<pre><code>{}</code></pre>", escaped(shown));
        self.end_paragraph();
    }

    fn heading(&mut self, element: &str) -> Option<()> {
        self.skip("*");
        self.rest = self.rest.trim_start().strip_prefix('{')?;
        self.html += &format!("<{element}>");
        self.pending = "";
        self.groups.push(Group {
            environment: None,
            end: format!("</{element}>"),
            is_block: true,
        });
        Some(())
    }

    /// Reads a picture's name, which may lack its ending, and returns the HTML that shows it.
    fn picture(&mut self) -> Option<String> {
        let wanted = self.argument()?;
        let wanted = wanted.strip_prefix("./").unwrap_or(wanted);
        let name = self.page.files.keys().find(|name| {
            let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
            (*name == wanted || stem == wanted) && !ending.eq_ignore_ascii_case("pdf")
        })?;
        let link = escaped(&file_link(self.page.link, name));
        Some(format!("<img src=\"{link}\" alt=\"{}\">", escaped(name)))
    }

    fn formula(&mut self, formula: Formula) {
        let html = self.typesetter.html(formula);
        self.inline(&html);
    }

    fn inline(&mut self, html: &str) {
        self.html += std::mem::take(&mut self.pending);
        self.html += html;
    }

    fn end_paragraph(&mut self) {
        if !self.is_in("tabular") {
            self.pending = "<p>";
        }
    }

    fn open_braces(&mut self, start: &str, end: &str) {
        self.inline(start);
        self.groups.push(Group {
            environment: None,
            end: end.to_owned(),
            is_block: false,
        });
    }

    fn close(&mut self) {
        let Some(group) = self.groups.pop() else {
            return;
        };
        self.html += &group.end;
        if group.end == "}" {
            self.end_of_unknown = Some(self.rest.len());
        }
        if group.is_block {
            self.pending = "";
            self.end_paragraph();
        }
    }

    /// The environment of the innermost open group, if there is such a group.
    fn innermost(&self) -> Option<Option<&'a str>> {
        self.groups.last().map(|group| group.environment)
    }

    fn is_in(&self, environment: &str) -> bool {
        self.innermost() == Some(Some(environment))
    }

    /// Moves past `text` and returns true, if it comes next.
    fn skip(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn argument(&mut self) -> Option<&'a str> {
        let (inside, rest) = argument(self.rest, ['{', '}'])?;
        self.rest = rest;
        Some(inside)
    }

    /// Moves past an optional argument such as `[width=5cm]`, if one follows at once.
    fn option(&mut self) {
        if self.rest.starts_with('[')
            && let Some((_, rest)) = argument(self.rest, ['[', ']'])
        {
            self.rest = rest;
        }
    }
}

//! Prints a diff, with the line numbers of the expected and the submitted output side by side.
//!
//! In colour, the letters that differ are highlighted. Without colour they are marked by carets on
//! the next line, which leaves the line itself intact for `grep`.

use std::fmt::Write;

use super::{Ink, Pen, Tone};
use crate::check::diff::{Diff, Row, Side};
use crate::text;

pub fn render(out: &mut String, diff: &Diff, indent: &str, pen: Pen) {
    let Pen { ink, locale } = pen;
    let summary = diff.summary.words(locale);
    if diff.rows.is_empty() {
        _ = writeln!(out, "{indent}{summary} {}", pen.say("diff-left-out"));
        return;
    }
    let expected = ink.paint(Tone::Good, pen.say("diff-legend-expected"));
    let submitted = ink.paint(Tone::Bad, pen.say("diff-legend-submitted"));
    _ = writeln!(out, "{indent}{summary} ({expected}, {submitted})");
    let digits = diff
        .rows
        .iter()
        .map(highest_number)
        .max()
        .unwrap_or(0)
        .to_string()
        .len();
    let mut writer = RowWriter {
        out,
        indent,
        digits,
        ink,
    };
    for row in &diff.rows {
        match row {
            Row::Section(name) => writer.aside(Tone::Hint, &name.words(locale)),
            Row::Gap => writer.aside(Tone::Faint, "..."),
            Row::Same { expected, given } => {
                writer.line([Some(expected), Some(given)], " ", Tone::Normal)
            }
            Row::Missing(expected) => writer.line([Some(expected), None], "-", Tone::Good),
            Row::Extra(given) => writer.line([None, Some(given)], "+", Tone::Bad),
            Row::Changed {
                expected,
                given,
                note,
                ..
            } => {
                writer.line([Some(expected), None], "-", Tone::Good);
                writer.line([None, Some(given)], "+", Tone::Bad);
                if ink == Ink::Plain {
                    writer.aside(Tone::Normal, &carets(given));
                }
                note.iter()
                    .for_each(|note| writer.aside(Tone::Caution, &note.words(locale)));
            }
        }
    }
    if diff.not_shown > 0 {
        writer.aside(
            Tone::Faint,
            &pen.say("diff-more")
                .with("count", diff.not_shown)
                .to_string(),
        );
    }
}

struct RowWriter<'a> {
    out: &'a mut String,
    indent: &'a str,
    digits: usize,
    ink: Ink,
}

impl RowWriter<'_> {
    /// Writes a line of the output. `sides` are the expected and the submitted line, in that order.
    fn line(&mut self, sides: [Option<&Side>; 2], sign: &str, tone: Tone) {
        let Self {
            indent,
            digits,
            ink,
            ..
        } = *self;
        let [left, right] =
            sides.map(|side| side.map(|side| side.number.to_string()).unwrap_or_default());
        let numbers = ink.paint(
            Tone::Faint,
            format_args!("{left:>digits$} {right:>digits$} |"),
        );
        _ = write!(self.out, "{indent}{numbers} {} ", ink.paint(tone, sign));
        for span in sides[1].or(sides[0]).iter().flat_map(|side| &side.spans) {
            *self.out += &if span.differs {
                ink.highlight(tone, &span.text)
            } else {
                ink.paint(tone, &span.text)
            };
        }
        self.out.push('\n');
    }

    /// Writes a line that has no line numbers, such as a heading or a note.
    fn aside(&mut self, tone: Tone, words: &str) {
        let Self {
            indent,
            digits,
            ink,
            ..
        } = *self;
        let gutter = ink.paint(Tone::Faint, format_args!("{:digits$} {:digits$} |", "", ""));
        _ = writeln!(self.out, "{indent}{gutter}   {}", ink.paint(tone, words));
    }
}

/// Returns carets to go under the letters that differ. If the line only lacks something, a single
/// caret goes after its end.
fn carets(given: &Side) -> String {
    let marks = given
        .spans
        .iter()
        .map(|span| if span.differs { "^" } else { " " }.repeat(text::width(&span.text)));
    let marks: String = marks.collect();
    if marks.contains('^') {
        marks.trim_end().to_owned()
    } else {
        marks + " ^"
    }
}

fn highest_number(row: &Row) -> usize {
    match row {
        Row::Section(_) | Row::Gap => 0,
        Row::Same { expected, given }
        | Row::Changed {
            expected, given, ..
        } => expected.number.max(given.number),
        Row::Missing(side) | Row::Extra(side) => side.number,
    }
}

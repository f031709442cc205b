//! Draws a puzzle's board as text, with brackets around the cells that explain the answer.

use std::fmt::Write;

use super::{Pen, Tone};
use crate::puzzle::{Evidence, SIDE, Shape};

pub fn render(out: &mut String, evidence: &Evidence, indent: &str, Pen { ink, locale }: Pen) {
    let Evidence {
        caption,
        letters,
        shape,
    } = evidence;
    let legend = match shape {
        Shape::DeadEnd { wanted, .. } if !wanted.is_empty() => {
            format!(" {}", locale.say("caption-wanted-letter"))
        }
        _ => String::new(),
    };
    _ = writeln!(out, "{indent}{}{legend}", caption.words(locale));
    let visits: Vec<_> = (0..letters.len()).map(|cell| shape.visits(cell)).collect();
    let room = visits.iter().map(String::len).max().unwrap_or(0);
    for row in 0..SIDE {
        let cells = (row * SIDE..(row + 1) * SIDE).map(|cell| {
            let letter = char::from(letters[cell]);
            let visits = &visits[cell];
            let (tone, drawn) = match (shape.marks(cell), shape.wants(cell)) {
                (true, _) => (Tone::Hint, format!("[{letter}]{visits}")),
                (_, true) => (Tone::Caution, format!("({letter})")),
                _ => (Tone::Faint, format!(" {letter}")),
            };
            ink.paint(tone, &drawn) + &" ".repeat(room + 4 - drawn.len())
        });
        _ = writeln!(out, "{indent}  {}", cells.collect::<String>().trim_end());
    }
}

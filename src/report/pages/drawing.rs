//! Works out the coordinates for the pages' SVG pictures: puzzle boards and score bars.

use crate::model::Verdict;
use crate::puzzle::{Evidence, SIDE, Shape};
use crate::report::ProblemView;

/// The distance from one cell to the next, in SVG units.
const PITCH: usize = 40;

pub struct Drawing {
    pub cells: Vec<Cell>,
    /// SVG path data with an arrow for each step of a word's path.
    pub moves: String,
}

pub struct Cell {
    pub x: usize,
    pub y: usize,
    pub letter: char,
    /// The CSS class that colours the cell.
    pub class: &'static str,
    /// The steps at which the path visits the cell, such as "2,4".
    pub visits: String,
}

impl Drawing {
    pub fn of(evidence: &Evidence) -> Self {
        let shape = &evidence.shape;
        let cells = evidence
            .letters
            .iter()
            .enumerate()
            .map(|(cell, letter)| Cell {
                x: cell % SIDE * PITCH,
                y: cell / SIDE * PITCH,
                letter: char::from(*letter),
                class: match shape {
                    _ if shape.wants(cell) => "wanted",
                    _ if !shape.marks(cell) => "unused",
                    Shape::DeadEnd { .. } => "stuck",
                    Shape::Path(_) | Shape::Group(_) => "used",
                },
                visits: crate::text::clip(&shape.visits(cell), 7),
            });
        let moves = match shape {
            Shape::Path(path) => path
                .windows(2)
                .map(|step| arrow(step[0], step[1]))
                .collect(),
            _ => String::new(),
        };
        Self {
            cells: cells.collect(),
            moves,
        }
    }
}

/// Returns SVG path data for a short arrow halfway between two cells, clear of their letters.
fn arrow(from: usize, to: usize) -> String {
    let centre =
        |cell: usize| [cell % SIDE, cell / SIDE].map(|place| (place * PITCH + PITCH / 2) as f64);
    let [from_x, from_y] = centre(from);
    let [to_x, to_y] = centre(to);
    let length = (to_x - from_x).hypot(to_y - from_y);
    let (along_x, along_y) = ((to_x - from_x) / length, (to_y - from_y) / length);
    let point = |forward: f64, sideways: f64| {
        let x = (from_x + to_x) / 2.0 + along_x * forward - along_y * sideways;
        let y = (from_y + to_y) / 2.0 + along_y * forward + along_x * sideways;
        format!("{x:.1} {y:.1}")
    };
    let tip = point(6.0, 0.0);
    format!(
        "M{}L{tip}M{}L{tip}L{}",
        point(-6.0, 0.0),
        point(3.2, -2.6),
        point(3.2, 2.6)
    )
}

/// The percentages of a problem's cases that are right and wrong. The rest of the bar stays empty,
/// for cases that are missing or not judged.
pub struct Bar {
    pub right: usize,
    pub wrong: usize,
}

impl Bar {
    pub fn of(problem: &ProblemView) -> Self {
        let share = |counts: fn(Verdict) -> bool| {
            problem
                .cases
                .iter()
                .filter(|case| counts(case.verdict))
                .count()
                * 100
                / problem.cases.len().max(1)
        };
        let right = share(|verdict| verdict == Verdict::Accepted);
        Self {
            right,
            wrong: share(|verdict| verdict == Verdict::Accepted || verdict.is_failure()) - right,
        }
    }
}

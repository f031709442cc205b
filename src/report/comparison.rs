//! Two students' work on one problem, cut into lines and marked parts for reading side by side.

use jiff::Timestamp;

use crate::model::{ProblemId, Student};
use crate::similarity::{Mark, MarkKind};
use crate::text;

pub struct Comparison {
    pub problem: ProblemId,
    pub work: ComparedWork,
    pub sides: [Side; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum ComparedWork {
    /// The two attempts that are most alike.
    Programs { similarity: f64 },
    /// One student's outputs, and the right answers to the other's personal cases.
    Answers,
    /// The students are teammates, or one of them has no work that can be compared.
    Nothing,
}

pub struct Side {
    pub student: Student,
    /// For a program: when it arrived, and whether it is the student's latest.
    pub attempt: Option<(Timestamp, bool)>,
    pub files: Vec<MarkedFile>,
}

/// A file whose name and text have had their invisible characters made visible.
pub struct MarkedFile {
    pub name: String,
    pub lines: Vec<MarkedLine>,
}

#[derive(Default)]
pub struct MarkedLine {
    /// The numbers of the matching parts that start on this line.
    pub starts: Vec<usize>,
    pub pieces: Vec<(String, Option<MarkKind>)>,
}

impl MarkedFile {
    /// `marks` must be in order, and must not overlap.
    pub fn new<'a>(name: &str, text: &str, marks: impl Iterator<Item = &'a Mark>) -> Self {
        let mut file = Self {
            name: text::visible(name).into(),
            lines: Vec::new(),
        };
        let mut line = MarkedLine::default();
        let mut done = 0;
        for mark in marks {
            file.add(&mut line, &text[done..mark.span.start], None);
            if let MarkKind::Match(number) = mark.kind {
                line.starts.push(number);
            }
            file.add(&mut line, &text[mark.span.clone()], Some(mark.kind));
            done = mark.span.end;
        }
        file.add(&mut line, &text[done..], None);
        file.lines.extend((!line.pieces.is_empty()).then_some(line));
        file
    }

    /// Adds text to `line`, which joins the file at each line end.
    fn add(&mut self, line: &mut MarkedLine, text: &str, kind: Option<MarkKind>) {
        for (at, piece) in text.split('\n').enumerate() {
            if at > 0 {
                self.lines.push(std::mem::take(line));
            }
            if !piece.is_empty() {
                line.pieces.push((text::visible_lines(piece), kind));
            }
        }
    }
}

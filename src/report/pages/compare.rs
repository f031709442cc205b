//! The dashboard's page that shows two students' work side by side.

use askama::Template;

use super::{Frame, render};
use crate::model::local_time;
use crate::report::copies::percent;
use crate::report::{ComparedWork, Comparison, pages};
use crate::similarity::MarkKind;
use crate::text;

const STYLE: &str = include_str!("compare.css");
/// How many colours `compare.css` has for matching parts.
const COLOURS: usize = 4;

/// `comparison` is `None` if the address names a student or a problem that the class lacks.
pub fn compare(frame: Frame, comparison: Option<&Comparison>) -> String {
    render(&ComparePage { frame, comparison })
}

#[derive(Template)]
#[template(path = "compare.html", config = "src/report/pages/askama.toml")]
struct ComparePage<'a> {
    frame: Frame<'a>,
    comparison: Option<&'a Comparison>,
}

fn colour(number: &usize) -> usize {
    number % COLOURS
}

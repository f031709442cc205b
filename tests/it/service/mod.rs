//! The daemon, left alone.

mod control;
mod faults;
mod model;
mod renaming;
mod term;
mod untrusted;
mod watching;

use crate::support::{Course, GRID_2};

const ANN: &str = "submissions/ann/1941/1.out";
const KEY: &str = "ann/1941/1";

fn one_case() -> Course {
    Course::with(&[("problems/1941/1.in", GRID_2)])
}

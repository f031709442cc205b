//! Tests of the daemon as a long-running service.
//!
//! `control` starts, stops and reconfigures it. `watching` checks that it notices every change,
//! `faults` that it recovers from trouble with the machine, and `untrusted` that it withstands what
//! students put in their folders. `model`, `renaming` and `term` each take random steps against a
//! running daemon, and then check what must still be true.

mod control;
mod faults;
mod model;
mod renaming;
mod term;
mod untrusted;
mod watching;

use crate::support::{Course, GRID_2};

/// ann's output file for the case in [`one_case`].
const ANN_OUTPUT: &str = "submissions/ann/1941/1.out";
/// The key of ann's result on that case.
const ANN_RESULT: &str = "ann/1941/1";

/// Returns a course with one case, whose answer is 2, and no students yet.
fn one_case() -> Course {
    Course::with(&[("problems/1941/1.in", GRID_2)])
}

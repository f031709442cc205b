//! Tests of what happens in a real class.
//!
//! `files`, `people` and `renames` check that each file is credited to the right student and case.
//! `deadlines`, `teams` and `personal` check how work is scored. `secrets` and `copies` cover
//! cheating, `lms` covers Canvas and Moodle, and `surprises` covers accidents that could change a
//! grade unnoticed. `dropping` covers students who leave the class and return.

mod copies;
mod deadlines;
mod dropping;
mod files;
mod lms;
mod moodle;
mod people;
mod personal;
mod redownloads;
mod renames;
mod secrets;
mod surprises;
mod teams;

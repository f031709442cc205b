//! A real class: untidy files, secrets, deadlines, and the school's systems.

mod copies;
mod deadlines;
mod files;
mod lms;
mod people;
mod personal;
mod renames;
mod secrets;
mod surprises;
mod teams;

//! The work of the commands that need more than one module below.
//!
//! A function here takes plain values and returns what it found or did. It parses no arguments and prints nothing,
//! which is the job of `cli`.

pub mod audit;
pub mod backup;
pub mod check;
pub mod doctor;
pub mod generate;
pub mod init;
pub mod show;
pub mod sources;
pub mod status;
pub mod worker;

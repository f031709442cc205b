//! The work behind the commands that combine several lower modules, with one module for each
//! command.
//!
//! A function here takes plain values and returns what it found or did. Parsing arguments and
//! printing are left to `cli`.

pub mod audit;
pub mod backup;
pub mod check;
pub mod copies;
pub mod doctor;
pub mod generate;
pub mod grants;
pub mod init;
pub mod rejudge;
pub mod show;
pub mod sources;
pub mod staff;
pub mod status;
pub mod terms;
pub mod worker;

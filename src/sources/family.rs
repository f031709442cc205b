//! Groups file extensions by the way in which their programs are put together.

use crate::model::Program;
use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// C, C++ and their headers.
    C,
    Java,
    Kotlin,
    Go,
    Rust,
    Python,
    JavaScript,
    /// A language that the teacher has added, or a file that is not source code.
    Other,
}

impl Family {
    pub fn of(path: &str) -> Self {
        match names::extension(path).as_deref().unwrap_or_default() {
            "c" | "cc" | "cpp" | "cxx" | "c++" => Self::C,
            _ if is_header(path) => Self::C,
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "py" | "py3" => Self::Python,
            "js" => Self::JavaScript,
            _ => Self::Other,
        }
    }

    /// The family of the language that a program is written in.
    pub fn of_program(program: &Program) -> Self {
        Self::of(&program.language.source)
    }
}

pub fn is_header(path: &str) -> bool {
    names::extension(path)
        .is_some_and(|ending| ["h", "hh", "hpp", "hxx", "inc", "tpp"].contains(&&*ending))
}

//! Tells a toolchain where a project keeps its headers, modules and packages.
//!
//! On the student's machine an IDE or a build tool does this. The judge reads no build file, so it
//! goes by how the files are laid out. A program of one file needs none of this, and gets its
//! language's commands unchanged.

use std::collections::{BTreeSet, HashSet};

use super::recipe::Files;
use crate::model::Language;
use crate::sources::{self, Family, file_name, folder, is_header, is_name_letter};

/// Names that can begin a path in Rust but never mean the project's own library. Number types such
/// as `u32` are recognised separately.
const RUST_ROOTS: [&str; 11] = [
    "std", "core", "alloc", "crate", "self", "super", "usize", "isize", "char", "str", "bool",
];

#[derive(Default)]
pub enum SearchPaths {
    #[default]
    None,
    /// The folders in which a C or C++ compiler should look for headers.
    Headers(Vec<String>),
    /// The folders above a Python script, from which it may import.
    Modules(Vec<String>),
    /// The name of the Go module that the program's packages belong to.
    GoModule(String),
    /// The `lib.rs` of a Rust project, and the names by which the program may call it.
    RustLibrary {
        path: String,
        names: BTreeSet<String>,
    },
}

impl SearchPaths {
    /// Works out the search paths for a program. The first of `files` is the entry point.
    pub fn new(language: &Language, files: &Files) -> Self {
        let [(entry, _), _, ..] = &files[..] else {
            return Self::None;
        };
        let compiler = language
            .tools()
            .next()
            .filter(|_| !language.compile.is_empty())
            .map(file_name);
        let found = match Family::of(entry) {
            // The compilers that have sanitizers are GCC and Clang, which share their options.
            Family::C if language.has_sanitizers() => {
                let headers = files.iter().filter(|(path, _)| is_header(path));
                Some(Self::Headers(folders_above(
                    headers.map(|(path, _)| path.as_str()),
                )))
            }
            Family::Python if entry.contains('/') => {
                Some(Self::Modules(folders_above([entry.as_str()])))
            }
            Family::Go if compiler == Some("go") => go_module(files).map(Self::GoModule),
            Family::Rust if compiler == Some("rustc") => rust_library(files),
            _ => None,
        };
        found.unwrap_or_default()
    }

    /// Adds the header folders to a compile command. They are searched after the system's folders,
    /// so that a student's `math.h` does not replace the real one.
    pub fn with_header_folders(&self, mut compile: Vec<String>) -> Vec<String> {
        if let Self::Headers(folders) = self {
            compile.extend(folders.iter().map(|folder| format!("-idirafter{folder}")));
        }
        compile
    }

    pub fn with_module_folders(&self, run: Vec<String>) -> Vec<String> {
        let Self::Modules(folders) = self else {
            return run;
        };
        [
            vec![
                "env".to_owned(),
                format!("PYTHONPATH={}", folders.join(":")),
            ],
            run,
        ]
        .concat()
    }

    /// Wraps a compile command in a shell script that first makes the project's own packages known
    /// to the compiler. Names that a student chose reach the shell only as arguments, and never as
    /// part of the script.
    pub fn with_packages(&self, compile: Vec<String>) -> Vec<String> {
        let after_script =
            |script: &str, argument: String| ["sh".into(), "-c".into(), script.into(), argument];
        match self {
            Self::GoModule(name) => {
                let script = r#"go mod init -- "$0" 2> /dev/null; exec "$@""#;
                after_script(script, name.clone())
                    .into_iter()
                    .chain(compile)
                    .collect()
            }
            // The script goes on if the library fails to compile, so only a program that uses the
            // library is affected.
            Self::RustLibrary { path, names } => {
                let script =
                    r#""$1" --edition 2021 -O --crate-type lib -o libown.rlib "$0"; exec "$@""#;
                let externs = names
                    .iter()
                    .map(|name| format!("--extern={name}=libown.rlib"));
                after_script(script, format!("./{path}"))
                    .into_iter()
                    .chain(compile)
                    .chain(externs)
                    .collect()
            }
            _ => compile,
        }
    }
}

/// Lists each folder that contains one of the paths, innermost first. For `a/b/c.h` these are
/// `./a/b`, `./a` and `.`.
fn folders_above<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut folders = Vec::new();
    for path in paths {
        let inner = path
            .rmatch_indices('/')
            .map(|(at, _)| format!("./{}", &path[..at]));
        for folder in inner.chain([".".to_owned()]) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    folders
}

/// Infers the name of a Go program's module from its imports. For example, a program that imports
/// `homework/calc` and has a folder `calc` is in the module `homework`.
fn go_module(files: &Files) -> Option<String> {
    let entry_folder = folder(&files[0].0);
    let packages = || {
        files
            .iter()
            .filter(|(path, _)| folder(path) != entry_folder)
    };
    let module_of = |import: &String| {
        packages().find_map(|(path, source)| match folder(path).strip_suffix('/') {
            Some(package) => Some(import.strip_suffix(package)?.strip_suffix('/')?.to_owned()),
            // The package in the top folder is imported by the name of the module itself.
            None => {
                let clause = ["package", file_name(import)];
                sources::tokens(&String::from_utf8_lossy(source))
                    .starts_with(&clause)
                    .then(|| import.clone())
            }
        })
    };
    // A folder called `heap` also matches the standard import `container/heap`. Take the last
    // match, because a program's own imports usually come last.
    strings_in(files).iter().filter_map(module_of).next_back()
}

/// Finds a Rust project's `lib.rs`, and the names by which the program may refer to it.
///
/// The library's real name is the project's, which only `Cargo.toml` states. So the library is
/// offered under every name that begins a path, such as `calc` in `calc::add`, unless that name
/// could mean something else.
fn rust_library(files: &Files) -> Option<SearchPaths> {
    let (path, _) = files[1..]
        .iter()
        .find(|(path, _)| file_name(path) == "lib.rs")?;
    let texts: Vec<_> = files
        .iter()
        .map(|(_, source)| String::from_utf8_lossy(source))
        .collect();
    let tokens: Vec<_> = texts
        .iter()
        .flat_map(|text| sources::tokens(text))
        .collect();
    let entry_tokens = sources::tokens(&texts[0]);
    let entry_pairs: HashSet<_> = entry_tokens.windows(2).collect();
    let is_module = |name: &str| entry_pairs.contains(&["mod", name][..]);
    let pairs: HashSet<_> = tokens.windows(2).collect();
    let is_number_type = |name: &str| {
        name.strip_prefix(['i', 'u', 'f'])
            .is_some_and(|bits| bits.parse::<u8>().is_ok())
    };
    let comes_after =
        |name: &str, words: &[&str]| words.iter().any(|word| pairs.contains(&[*word, name][..]));
    // Offering the library as `Vec` would hide that type. A project's name seldom starts with a
    // capital, so such a name counts only if it follows `use`, and is not also an enum or an
    // imported item.
    let is_type = |name: &str| {
        name.starts_with(char::is_uppercase)
            && (!comes_after(name, &["use"]) || comes_after(name, &["enum", ":", "{"]))
    };
    let roots = tokens.windows(4).filter_map(|four| match four {
        [before, name, ":", ":"] if *before != ":" && *before != "." => Some(*name),
        ["use" | "crate", name, ";" | "as", _] => Some(*name),
        _ => None,
    });
    let names: BTreeSet<_> = roots.collect();
    let names = names.into_iter().filter(|name| {
        name.is_ascii()
            && name.starts_with(char::is_alphabetic)
            && name.chars().all(is_name_letter)
            && !(RUST_ROOTS.contains(name)
                || is_number_type(name)
                || is_module(name)
                || is_type(name))
    });
    let names = names.map(str::to_owned).collect();
    (!is_module("lib")).then(|| SearchPaths::RustLibrary {
        path: path.clone(),
        names,
    })
}

/// Returns a copy of a file for each other capitalisation of its path that the program uses.
///
/// On Windows and macOS, `#include "calc.h"` finds `Calc.h`, and `require("./calc")` finds
/// `Calc.js`. The copies make such programs work on Linux too.
pub fn copies_in_other_case(files: &Files) -> Files {
    let [_, others @ ..] = &files[..] else {
        return Files::new();
    };
    let others: Vec<_> = others
        .iter()
        .filter(|(path, _)| matches!(Family::of(path), Family::C | Family::JavaScript))
        .collect();
    if others.is_empty() {
        return Files::new();
    }
    let mut copies = Files::new();
    for string in strings_in(files) {
        let written = string.trim_start_matches(['.', '/']);
        for (path, bytes) in &others {
            let spellings = [written.to_owned(), format!("{written}.js")];
            let respelled = spellings.iter().find_map(|spelling| {
                let (start, end) =
                    path.split_at_checked(path.len().checked_sub(spelling.len())?)?;
                (start == folder(start) && end.eq_ignore_ascii_case(spelling))
                    .then(|| format!("{start}{spelling}"))
            });
            let is_missing =
                |name: &String| files.iter().chain(&copies).all(|(taken, _)| taken != name);
            if let Some(name) =
                respelled.filter(|name| copies.len() < files.len() && is_missing(name))
            {
                copies.push((name, bytes.clone()));
            }
        }
    }
    copies
}

/// The string literals in all of the files, without their quotes.
fn strings_in(files: &Files) -> Vec<String> {
    let mut strings = Vec::new();
    for (path, source) in files {
        let text = String::from_utf8_lossy(source);
        strings.extend(
            sources::literals(sources::without_comments(&text, Family::of(path)))
                .map(str::to_owned),
        );
    }
    strings
}

//! Tells a toolchain where a project keeps its headers, modules and packages.
//!
//! On the student's machine an IDE or a build tool does this. The judge reads no build file, so it goes by how the
//! files are laid out. A program of one file needs none of this, and gets its language's commands unchanged.

use std::collections::{BTreeSet, HashSet};

use super::recipe::Files;
use crate::model::Language;
use crate::sources::{self, Family, file_name, folder, is_header, is_name_letter};

/// Names that begin a path in Rust without naming the project's library. Number types are told by their form.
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
    /// The first of `files` is the entry point.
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

    /// The folders are searched last, so that a student's `math.h` does not replace the system's.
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

    /// Puts a step before the compiler that makes the project's own packages known to it. Names reach the shell only as
    /// arguments, and never as part of its script.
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
            // If the library does not compile, the compiler misses it only in a program that uses it.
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

/// Every folder on the way to each of the paths, the innermost first.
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

/// A program that imports `homework/calc`, and has a folder `calc`, is in the module `homework`.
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
    // A folder called `heap` also fits `container/heap`. The usual order of imports puts the program's own last.
    strings_in(files).iter().filter_map(module_of).next_back()
}

/// A Rust program calls its library by the name of the project, which only `Cargo.toml` states. So the library is
/// offered under each name that begins a path, and that could not mean something else.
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
    // A library called `Vec` would hide the type. A project's name seldom has a capital, and then it follows `use`.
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

/// On Windows and macOS, `#include "calc.h"` finds `Calc.h`, and `require("./calc")` finds `Calc.js`. To make those
/// work here, a file is copied to each spelling of its path that the program uses.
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

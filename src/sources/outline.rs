//! What one source file offers and what it asks for, as far as can be told without compiling it.

use std::collections::HashSet;

use super::tokens::{is_name_letter, tokens};
use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    C,
    Java,
    Kotlin,
    Go,
    Rust,
    Python,
    JavaScript,
    Other,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub has_entry_point: bool,
    /// Functions and types that other files can use.
    pub defines: HashSet<&'a str>,
    pub mentions: HashSet<&'a str>,
    /// Files that it names: for each, the paths that it may have, relative to this file's folder.
    pub imports: Vec<Vec<String>>,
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
}

pub fn is_header(path: &str) -> bool {
    names::extension(path).is_some_and(|ending| ["h", "hh", "hpp", "hxx", "inc", "tpp"].contains(&&*ending))
}

impl<'a> Outline<'a> {
    pub fn of(path: &str, text: &'a str) -> Self {
        let lines = || text.lines().map(str::trim);
        let has_line = |start: &str| {
            lines()
                .any(|line| line.split(start).nth(1).is_some_and(|rest| rest.trim_start().starts_with('(')))
        };
        let mut outline = Self::default();
        match Family::of(path) {
            Family::C => {
                outline = c(&tokens(text));
                let includes = lines()
                    .filter_map(|line| quoted(line.strip_prefix('#')?.trim_start().strip_prefix("include")?));
                outline.imports = includes.map(|name| vec![name.replace('\\', "/")]).collect();
            }
            Family::Java => outline = jvm(&tokens(text), "void", &["class", "interface", "enum", "record"]),
            Family::Kotlin => {
                outline = jvm(
                    &tokens(text),
                    "fun",
                    &["class", "interface", "object", "fun", "val", "var", "typealias"],
                )
            }
            Family::Go => outline.has_entry_point = has_line("func main"),
            Family::Rust => {
                outline.has_entry_point = has_line("fn main");
                let modules = lines().filter_map(|line| {
                    line.strip_suffix(';')?.rsplit_once("mod ").filter(|_| !line.starts_with("//"))
                });
                let own = super::stem(path);
                let places = |name: &str| {
                    vec![format!("{name}.rs"), format!("{name}/mod.rs"), format!("{own}/{name}.rs")]
                };
                outline.imports = modules.map(|(_, name)| places(name.trim())).collect();
            }
            Family::Python => {
                outline.has_entry_point = super::stem(path) != "__init__" && does_something(text);
                outline.imports = lines().flat_map(python_imports).collect();
            }
            family @ (Family::JavaScript | Family::Other) => {
                let only_exports = family == Family::JavaScript
                    && lines().any(|line| {
                        ["module.exports", "exports.", "export "].iter().any(|start| line.starts_with(start))
                    })
                    && !text.contains("stdin");
                outline.has_entry_point = !only_exports;
                let loads = lines().filter(|line| {
                    ["require", "import", "from", "include", "load"].iter().any(|word| line.contains(word))
                });
                let ending = names::extension(path).unwrap_or_default();
                let places = |name: &str| {
                    vec![name.to_owned(), format!("{name}.{ending}"), format!("{name}/index.{ending}")]
                };
                outline.imports = loads.filter_map(quoted).map(places).collect();
            }
        }
        outline
    }
}

fn quoted(text: &str) -> Option<&str> {
    text.split(['"', '\'']).nth(1).filter(|name| !name.is_empty())
}

/// A function is defined where a name, brackets and a brace follow each other outside any other function or type.
fn c<'a>(tokens: &[&'a str]) -> Outline<'a> {
    let mut outline = Outline { mentions: tokens.iter().copied().collect(), ..Outline::default() };
    let (mut depth, mut start) = (0_usize, 0);
    for (at, token) in tokens.iter().enumerate() {
        let head = &tokens[start.max(at.saturating_sub(300))..at];
        match *token {
            "{" if depth == 0 && head.iter().rev().take(3).any(|word| *word == "namespace") => start = at + 1,
            "{" if depth == 0 => {
                let name =
                    head.windows(2).rfind(|pair| pair[1] == "(" && pair[0].starts_with(is_name_letter));
                outline.defines.extend(
                    name.map(|pair| pair[0]).filter(|_| !head.contains(&"static") && !head.contains(&"=")),
                );
                depth = 1;
            }
            "{" => depth += 1,
            "}" => (depth, start) = (depth.saturating_sub(1), at + 1),
            ";" => start = at + 1,
            _ => {}
        }
    }
    outline.has_entry_point = outline.defines.contains("main")
        || tokens.windows(3).any(|it| matches!(it, ["int" | "void", "main", "("]));
    outline
}

fn jvm<'a>(tokens: &[&'a str], before_main: &str, declarers: &[&str]) -> Outline<'a> {
    let mut outline = Outline { mentions: tokens.iter().copied().collect(), ..Outline::default() };
    let mut depth = 0_usize;
    for at in 0..tokens.len() {
        match tokens[at..] {
            [before, "main", "(", ..] if before == before_main => outline.has_entry_point = true,
            [_, ".", name, "(", ..] if depth == 0 && at > 0 && tokens[at - 1] == "fun" => {
                _ = outline.defines.insert(name)
            }
            [declarer, name, ..] if depth == 0 && declarers.contains(&declarer) => {
                _ = outline.defines.insert(name)
            }
            ["{" | "(", ..] => depth += 1,
            ["}" | ")", ..] => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    outline
}

/// Whether a script does more than define things.
fn does_something(script: &str) -> bool {
    let outermost =
        script.lines().filter(|line| line.starts_with(is_name_letter) || line.starts_with(['[', '(']));
    let mut statements = outermost.filter(|line| {
        !["def ", "async ", "class ", "import ", "from "].iter().any(|start| line.starts_with(start))
    });
    statements.any(|line| {
        let is_assignment =
            line.split_once('=').is_some_and(|(left, _)| !left.contains('(') && !left.starts_with("if "));
        let is_block = ["if ", "for ", "while ", "with ", "try:"].iter().any(|start| line.starts_with(start));
        is_block
            || line.contains('(') && !is_assignment
            || ["input(", "print", "stdin.read(", "main("].iter().any(|word| line.contains(word))
    })
}

fn python_imports(line: &str) -> Vec<Vec<String>> {
    let listed = |list: &'_ str| -> Vec<String> {
        let names = list
            .split([',', ';'])
            .filter_map(|item| item.trim_start_matches([' ', '(']).split([' ', ')', '#']).next());
        names.map(str::to_owned).collect()
    };
    let modules = match (
        line.strip_prefix("import "),
        line.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")),
    ) {
        (Some(list), _) => listed(list),
        (_, Some((module, list))) => {
            listed(list).iter().map(|name| format!("{}.{name}", module.trim())).collect()
        }
        _ => Vec::new(),
    };
    let mut imports = Vec::new();
    for module in &modules {
        let parts: Vec<_> = module.split('.').filter(|part| !part.is_empty()).take(8).collect();
        let paths = (1..=parts.len()).map(|length| parts[..length].join("/"));
        imports.extend(paths.map(|path| vec![format!("{path}.py"), format!("{path}/__init__.py")]));
    }
    imports
}

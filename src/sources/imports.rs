//! Lists the names that a source file seems to import.
//!
//! The names help to choose the entry point, and to tell a program's files from leftovers. No name
//! is resolved to a path here, because the toolchain does that.

use std::collections::HashSet;

use super::Family;
use super::tokens::{after, is_name_letter, literals, words_in};

/// Whether the file imports a module whose name is known only when the program runs.
pub fn has_computed_import(family: Family, tokens: &[&str]) -> bool {
    tokens.windows(4).any(|four| match (family, four) {
        (Family::Python, ["import_module" | "__import__", "(", name, end])
        | (Family::JavaScript, ["require" | "import", "(", name, end]) => {
            !name.starts_with(['"', '\'']) || *end != ")"
        }
        (Family::Java, ["forName", "(", ..]) => true,
        _ => false,
    })
}

/// The names of the files and modules that the file seems to import, in lower case.
pub fn imported_names(family: Family, text: &str, tokens: &[&str]) -> HashSet<String> {
    let last_part = |path: &str| {
        path.rsplit(['/', '\\'])
            .find(|part| !part.is_empty())
            .map(str::to_lowercase)
    };
    let strings = || literals(tokens.iter().copied());
    // A string such as "calc.py" names a file, as in `exec(open("calc.py").read())`.
    let file_names = || {
        strings()
            .filter(|path| Family::of(path) == family)
            .filter_map(last_part)
    };
    match family {
        Family::C => literals(after(tokens, "include"))
            .filter_map(last_part)
            .collect(),
        Family::JavaScript => strings()
            .filter(|path| path.contains("./"))
            .filter_map(last_part)
            .chain(file_names())
            .collect(),
        Family::Rust => after(tokens, "mod")
            .map(str::to_lowercase)
            .chain(file_names())
            .collect(),
        Family::Python => python_imports(tokens)
            .into_iter()
            .chain(file_names())
            .collect(),
        Family::Other => {
            let keywords = [
                "require", "import", "from", "include", "load", "use ", "uses ", "source ",
            ];
            let lines = text
                .lines()
                .filter(|line| keywords.iter().any(|keyword| line.contains(keyword)));
            let pieces = lines.flat_map(|line| line.split([' ', '"', '\'', '(', ')', ',', ';']));
            pieces.filter_map(last_part).collect()
        }
        Family::Java | Family::Kotlin | Family::Go => HashSet::new(),
    }
}

/// `import a.b` gives `a` and `b`. `from a import b` gives `a` and `a/b`, since there `b` is either
/// a function or a file in the folder `a`, and never a `b.py` elsewhere.
fn python_imports(tokens: &[&str]) -> HashSet<String> {
    /// The words at the start of a list such as `(a.b as c, d)`, which ends where two words meet.
    fn listed<'t>(tokens: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
        let mut words = Vec::new();
        let mut expects_word = true;
        for token in tokens {
            match token {
                "." | "," | "(" | "\\" | "as" => expects_word = true,
                word if expects_word && word.starts_with(is_name_letter) => {
                    words.push(word);
                    expects_word = false;
                }
                _ => break,
            }
        }
        words
    }
    let mut names = Vec::new();
    let mut package = None;
    for (at, token) in tokens.iter().enumerate() {
        let following = || {
            listed(
                tokens[at + 1..]
                    .iter()
                    .copied()
                    .take_while(|it| *it != "import")
                    .take(500),
            )
        };
        match *token {
            // In `yield from a` and `raise a from b`, no `import` comes next.
            "from" => {
                let dotted = tokens[at + 1..]
                    .iter()
                    .take(30)
                    .position(|it| *it == "import");
                let dotted = &tokens[at + 1..][..dotted.unwrap_or(0)];
                let is_module = dotted.windows(2).all(|two| two.contains(&"."));
                package = dotted
                    .last()
                    .copied()
                    .filter(|last| is_module && *last != ".");
                names.extend(package.iter().flat_map(|_| following()).map(str::to_owned));
            }
            "import" => {
                let prefix = package
                    .take()
                    .map(|package| format!("{package}/"))
                    .unwrap_or_default();
                names.extend(following().iter().map(|name| format!("{prefix}{name}")));
            }
            "import_module" | "__import__" => {
                let argument = literals(tokens[at..].iter().copied().take(3));
                names.extend(argument.flat_map(words_in).map(str::to_owned));
            }
            _ => {}
        }
    }
    names.iter().map(|name| name.to_lowercase()).collect()
}

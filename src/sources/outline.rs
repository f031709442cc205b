//! Outlines one source file from its words alone: whether the file has an entry point, which names
//! it declares, and which other files it may use.

use std::collections::HashSet;

use super::mentions::Mentions;
use super::paths::{file_name, folder, folder_name, is_test, stands_for_its_folder, stem};
use super::tokens::{after, is_name_letter, without_comments, words_in};
use super::{Family, is_header};

/// The words that come before the name of a type in Java, Kotlin and Go.
const TYPE_KEYWORDS: [&str; 6] = ["class", "interface", "enum", "record", "object", "type"];

pub struct Outline<'a> {
    path: &'a str,
    family: Family,
    pub has_entry_point: bool,
    /// Whether linking the file may run code in it that nothing calls: Go's `init`, or a C++
    /// global's constructor.
    pub may_run_by_itself: bool,
    /// Every word outside comments, in lower case. Words inside strings count too.
    words: HashSet<String>,
    /// Whether the file may load a module whose name it works out while it runs.
    pub has_computed_import: bool,
    /// Whether a Python file has `from a import *`, and so may offer names that never appear in it.
    pub has_star_import: bool,
    /// The names that it takes from outside itself, in lower case.
    outside_names: HashSet<String>,
    /// The types and functions that it offers to other files, in a language where files are not
    /// imported by name.
    pub declared: HashSet<&'a str>,
    /// The names that it uses without declaring them, in such a language.
    pub undeclared: HashSet<&'a str>,
    /// Every top-level name that could be a definition, in C, Go or Kotlin. It errs towards too
    /// many.
    offered: HashSet<&'a str>,
    /// The package that a Go file belongs to.
    package: Option<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(path: &'a str, text: Option<&'a str>) -> Self {
        let family = Family::of(path);
        let source = text.unwrap_or_default();
        let tokens = without_comments(source, family);
        let mentions = Mentions::of(family, source, &tokens);
        let mut outline = Self {
            path,
            family,
            // A file that cannot be read may be the program. Its verdict then says why it was not
            // run.
            has_entry_point: text.is_none_or(|text| has_entry_point(path, text, &tokens)),
            may_run_by_itself: may_run_by_itself(path, &tokens),
            words: tokens
                .iter()
                .flat_map(|token| words_in(token))
                .map(str::to_lowercase)
                .collect(),
            has_computed_import: mentions.may_load_any_file,
            has_star_import: after(&tokens, "import").any(|token| token == "*"),
            outside_names: mentions.outside_names,
            declared: HashSet::new(),
            undeclared: HashSet::new(),
            offered: if family == Family::Go {
                go_names(&tokens)
            } else {
                offered_names(&tokens)
            },
            package: after(&tokens, "package").next(),
        };
        if matches!(family, Family::Java | Family::Kotlin | Family::Go) {
            let own = declarations(&tokens);
            outline.declared = declarations(&top_level(&tokens));
            outline.undeclared = tokens
                .into_iter()
                .filter(|token| !own.contains(token))
                .collect();
        }
        outline
    }

    /// Whether this file plainly imports the other. A false yes would make the wrong file the entry
    /// point, so this test errs towards no.
    pub fn imports(&self, other: &Self) -> bool {
        if self.family != other.family {
            return false;
        }
        let uses_a_declaration = || !other.declared.is_disjoint(&self.undeclared);
        match self.family {
            Family::Java => uses_a_declaration(),
            Family::Kotlin => !other.has_entry_point && uses_a_declaration(),
            Family::Go => {
                !other.has_entry_point
                    && folder(self.path) == folder(other.path)
                    && uses_a_declaration()
            }
            Family::C => self.imports_name(file_name(other.path)),
            Family::Python => {
                let module = other.module_path();
                let is_in_sight =
                    self.path.starts_with(folder(module)) || self.has_words(folder_name(module));
                is_in_sight && self.imports_name(stem(module))
                    || self.imports_name(file_name(other.path))
            }
            Family::Rust | Family::JavaScript | Family::Other => [
                file_name(other.path),
                stem(other.path),
                stem(other.module_path()),
            ]
            .iter()
            .any(|name| self.imports_name(name)),
        }
    }

    /// Whether this file has any way to reach the other, however its imports are written. A false
    /// no would leave a needed file out, so this test errs towards yes: the other file's name only
    /// has to appear somewhere.
    pub fn may_use(&self, other: &Self) -> bool {
        let name = stem(other.path);
        match self.family {
            _ if self.has_computed_import => true,
            Family::Java => other.is_named_after_its_type() && self.undeclared.contains(name),
            Family::Go if folder(self.path) != folder(other.path) => {
                other
                    .package
                    .is_some_and(|package| package != "main" && self.has_words(package))
                    || other.package != Some("main") && self.has_words(folder_name(other.path))
            }
            // These files see each other without being named, so a name says nothing. See
            // `may_link_to`.
            Family::Go | Family::Kotlin => false,
            // A program calls its library by the name of the project.
            Family::Rust if name == "lib" => true,
            _ => self.has_words(name) || self.has_words(stem(other.module_path())),
        }
    }

    /// Whether this file could load the other as a module, although the other is a program too.
    /// Files that are compiled together are never loaded in this way.
    pub fn may_load(&self, other: &Self) -> bool {
        let has_modules = matches!(
            self.family,
            Family::Python | Family::JavaScript | Family::Rust | Family::Other
        );
        self.has_computed_import || has_modules && self.may_use(other)
    }

    /// Whether this file may use something from another that is compiled with it. Go always builds
    /// a whole folder, and an operator is used without being named.
    pub fn may_link_to(&self, other: &Self) -> bool {
        self.family == Family::Go || other.has_words("operator") || self.mentions_a_name_from(other)
    }

    pub fn mentions_a_name_from(&self, other: &Self) -> bool {
        other
            .offered
            .iter()
            .chain(&other.declared)
            .any(|name| self.has_words(name))
    }

    /// Whether the two files may define the same thing.
    pub fn may_clash_with(&self, other: &Self) -> bool {
        !self.declared.is_disjoint(&other.declared)
            || self.family != Family::Java && !self.offered.is_disjoint(&other.offered)
    }

    /// Whether a C file includes the header that goes with `source`, as `calc.h` goes with
    /// `calc.c`.
    pub fn includes_header_of(&self, source: &str) -> bool {
        self.outside_names
            .iter()
            .any(|name| is_header(name) && stem(name).eq_ignore_ascii_case(stem(source)))
    }

    pub fn imports_name(&self, name: &str) -> bool {
        self.outside_names.contains(&name.to_lowercase())
    }

    /// Whether every word of a name such as `big-numbers` appears in the file.
    pub fn has_words(&self, name: &str) -> bool {
        !name.is_empty() && words_in(name).all(|word| self.words.contains(&word.to_lowercase()))
    }

    pub fn is_named_after_its_type(&self) -> bool {
        self.declared.contains(stem(self.path))
    }

    /// Whether the compiler must be told of this file when it builds the program that starts in
    /// `entry`.
    pub fn is_compiled_with(&self, entry: &str) -> bool {
        let is_second_program = self.has_entry_point || is_test(self.path);
        self.family == Family::of(entry)
            && match self.family {
                // Any number of Java classes may have a `main`.
                Family::Java => file_name(self.path) != "module-info.java",
                Family::C => !is_second_program && !is_header(self.path),
                Family::Kotlin => !is_second_program,
                Family::Go => {
                    !is_second_program
                        && folder(self.path) == folder(entry)
                        && self.package.is_none_or(|package| package == "main")
                }
                Family::Rust | Family::Python | Family::JavaScript | Family::Other => false,
            }
    }

    /// The path that an import names: the folder's for a file such as `__init__.py`, and otherwise
    /// the file's own.
    fn module_path(&self) -> &'a str {
        if stands_for_its_folder(self.path) {
            folder(self.path).trim_end_matches('/')
        } else {
            self.path
        }
    }
}

/// Whether the compiler must be told of the file at `path` when it builds the program that starts
/// in `entry`. Other files, such as headers and Rust modules, are found by the toolchain itself.
pub fn is_compiled_with(entry: &str, path: &str, text: &str) -> bool {
    Outline::of(path, Some(text)).is_compiled_with(entry)
}

fn has_entry_point(path: &str, text: &str, tokens: &[&str]) -> bool {
    let has_main_after = |keyword| {
        tokens
            .windows(3)
            .any(|three| three == [keyword, "main", "("])
    };
    match Family::of(path) {
        Family::C => {
            has_main_after("int")
                || has_main_after("void")
                || top_level(tokens).windows(2).any(|two| two == ["main", "("])
        }
        Family::Java => has_main_after("void"),
        Family::Kotlin => has_main_after("fun"),
        Family::Go => has_main_after("func"),
        Family::Rust => has_main_after("fn"),
        Family::Python => stem(path) != "__init__" && does_more_than_define(text),
        Family::JavaScript => {
            let is_export = |line: &str| {
                ["module.exports", "exports.", "export "]
                    .iter()
                    .any(|start| line.trim().starts_with(start))
            };
            text.contains("stdin") || !text.lines().any(is_export)
        }
        Family::Other => true,
    }
}

/// Whether a Python file does something when it is run, besides defining functions, classes and
/// constants.
fn does_more_than_define(script: &str) -> bool {
    let outermost = script
        .lines()
        .filter(|line| line.starts_with(is_name_letter) || line.starts_with(['[', '(']));
    let mut statements = outermost.filter(|line| {
        !["def ", "async ", "class ", "import ", "from "]
            .iter()
            .any(|start| line.starts_with(start))
    });
    statements.any(|line| {
        let is_assignment = line
            .split_once('=')
            .is_some_and(|(left, _)| !left.contains('(') && !left.starts_with("if "));
        let is_block = ["if ", "for ", "while ", "with ", "try:"]
            .iter()
            .any(|start| line.starts_with(start));
        is_block
            || line.contains('(') && !is_assignment
            || ["input(", "print", "stdin.read(", "main("]
                .iter()
                .any(|word| line.contains(word))
    })
}

fn may_run_by_itself(path: &str, tokens: &[&str]) -> bool {
    let has_computed_global = || {
        top_level(tokens)
            .windows(3)
            .any(|three| matches!(three, ["=", _, "("] | ["=", "[" | "func", _]))
    };
    match Family::of(path) {
        Family::Go => {
            tokens
                .windows(3)
                .any(|three| three == ["func", "init", "("])
                || has_computed_global()
        }
        Family::C if !is_header(path) => {
            tokens
                .iter()
                .any(|token| matches!(*token, "constructor" | "class" | "struct"))
                || has_computed_global()
        }
        _ => false,
    }
}

/// The types and the plain functions that the tokens declare. Methods, generics and variables are
/// passed over.
fn declarations<'a>(tokens: &[&'a str]) -> HashSet<&'a str> {
    let names = tokens.windows(3).filter_map(|three| match three {
        ["fun" | "func", name, "("] => Some(*name),
        [keyword, name, _] if TYPE_KEYWORDS.contains(keyword) => Some(*name),
        _ => None,
    });
    names
        .filter(|name| name.starts_with(is_name_letter) && !TYPE_KEYWORDS.contains(name))
        .collect()
}

fn offered_names<'a>(tokens: &[&'a str]) -> HashSet<&'a str> {
    let top_level = top_level(tokens);
    let names = top_level
        .windows(2)
        .filter(|two| ["(", "{", "[", "=", ",", ";", ":", "by", "get"].contains(&two[1]));
    let names = names
        .map(|two| two[0])
        .chain(after(&top_level, "typealias"));
    names
        .filter(|name| name.starts_with(char::is_alphabetic) || name.starts_with('_'))
        .filter(|name| *name != "std")
        .collect()
}

/// The words that follow `var`, `const` or `type` outside braces, as far as the next `func`.
fn go_names<'a>(tokens: &[&'a str]) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    let mut depth = 0_usize;
    let mut is_declaring = false;
    for token in tokens {
        match *token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            "var" | "const" | "type" => is_declaring = true,
            "func" => is_declaring = false,
            name if is_declaring && name.starts_with(char::is_alphabetic) => _ = names.insert(name),
            _ => {}
        }
    }
    names
}

/// The tokens at the top level of a file. Each pair of braces or round brackets leaves only its
/// opening sign.
fn top_level<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let mut depth = 0_usize;
    let outside = tokens.iter().copied().filter(|token| {
        let is_outside = depth == 0;
        match *token {
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    });
    outside.collect()
}

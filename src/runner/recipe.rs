//! Lays out a program's files for the compiler, and fills in the placeholders, such as `{source}`,
//! in its language's commands.

use std::collections::HashSet;
use std::sync::Arc;

use super::search_paths::{self, SearchPaths};
use crate::model::{Language, Program, RunLimits};
use crate::sources::{self, ClassNames, Family};
use crate::text::{self, Guess};

/// How to compile and run one program.
pub struct Recipe {
    language: Arc<Language>,
    /// The paths of the files that must compile, the entry point first.
    units: Vec<String>,
    /// The paths of the files that are compiled too unless they break the build, in order of
    /// preference.
    optional_units: Vec<String>,
    search_paths: SearchPaths,
    classes: ClassNames,
    /// The encoding that was guessed for the sources, if any of them needed a guess.
    pub read_as: Option<Guess>,
}

/// The path and the bytes of each of a program's files. The first file has the entry point.
pub type Files = Vec<(String, Arc<[u8]>)>;

impl Recipe {
    /// Returns a program's recipe, and its files as the compiler should get them: with the sources
    /// in UTF-8, and renamed where the language requires it. `contents` holds the bytes of
    /// `program.sources.files()`, in the same order.
    pub fn new(program: &Program, contents: Vec<Arc<[u8]>>) -> (Self, Files) {
        let mut recipe = Self {
            language: program.language.clone(),
            units: Vec::new(),
            optional_units: Vec::new(),
            search_paths: SearchPaths::default(),
            classes: ClassNames::default(),
            read_as: None,
        };
        let takes_many_files = program
            .language
            .compile
            .iter()
            .any(|word| word == "{source}");
        let mut files = Files::new();
        let mut taken = HashSet::new();
        for (at, (file, bytes)) in program.sources.files().zip(contents).enumerate() {
            let is_unit = at < program.sources.units.len();
            if !is_unit && Family::of(&file.name) == Family::Other {
                files.push((file.name.clone(), bytes));
                continue;
            }
            let decoded = text::decode(&bytes, program.region);
            recipe.read_as = recipe.read_as.or(decoded.guess());
            let source = without_coding_line(&decoded.document());
            let is_optional = !is_unit
                && takes_many_files
                && recipe
                    .units
                    .first()
                    .is_some_and(|entry| sources::is_compiled_with(entry, &file.name, &source));

            let mut name = file.name.clone();
            if is_unit || is_optional {
                let classes = ClassNames::in_source(&source, &file.name);
                name = recipe.name_for(&file.name, &classes);
                if at == 0 {
                    recipe.classes = classes;
                }
            }
            // Two files can get the same name if they hold the same public Java class. An optional
            // file is then dropped. A required file keeps its own name, and the compiler reports
            // the clash.
            if taken.contains(&name) {
                if !is_unit {
                    continue;
                }
                name = file.name.clone();
            }
            taken.insert(name.clone());
            if is_unit {
                recipe.units.push(name.clone());
            } else if is_optional {
                recipe.optional_units.push(name.clone());
            }
            files.push((name, source.into_bytes().into()));
        }
        recipe.search_paths = SearchPaths::new(&recipe.language, &files);
        files.extend(search_paths::copies_in_other_case(&files));
        (recipe, files)
    }

    /// Returns the name under which a file is compiled. A program of one file comes without a name,
    /// and gets its language's usual one. A Java file is named after its public class, as `javac`
    /// requires.
    fn name_for(&self, given: &str, classes: &ClassNames) -> String {
        let usual = &self.language.source;
        if given.is_empty() || usual.contains("{public_class}") && classes.has_public {
            format!(
                "{}{}",
                sources::folder(given),
                usual.replace("{public_class}", &classes.public)
            )
        } else {
            given.to_owned()
        }
    }

    pub fn units(&self) -> &[String] {
        &self.units
    }

    pub fn optional_units(&self) -> &[String] {
        &self.optional_units
    }

    /// The command that compiles the units together with `optional_units`, and with the program's
    /// own packages.
    pub fn compile_command(&self, optional_units: &[String]) -> Vec<String> {
        self.search_paths
            .with_packages(self.command_for(optional_units))
    }

    /// The command that compiles only what must compile.
    pub fn bare_compile_command(&self) -> Vec<String> {
        self.command_for(&[])
    }

    /// Returns the files for [`Self::bare_compile_command`], which leave out the optional Java
    /// files. `javac` finds a class's file even if the command does not name it, so a leftover
    /// `Stack.java` has to be removed before a program can use `java.util.Stack`.
    pub fn bare_files(&self, files: &Files) -> Files {
        let is_hidden =
            |path: &String| Family::of(path) == Family::Java && self.optional_units.contains(path);
        files
            .iter()
            .filter(|(path, _)| !is_hidden(path))
            .cloned()
            .collect()
    }

    /// Fills in the compile command. A word that is exactly `{source}` is replaced by all of the
    /// files to compile.
    fn command_for(&self, optional_units: &[String]) -> Vec<String> {
        let limits = RunLimits {
            cpu_ms: 0,
            memory_mib: 1024,
        };
        let mut words = Vec::new();
        for word in &self.language.compile {
            if word == "{source}" {
                words.extend(
                    self.units
                        .iter()
                        .chain(optional_units)
                        .map(|path| as_argument(path)),
                );
            } else {
                words.push(self.fill_in(word, limits));
            }
        }
        self.search_paths.with_header_folders(words)
    }

    pub fn run_command(&self, limits: RunLimits) -> Vec<String> {
        let words = self
            .language
            .run
            .iter()
            .map(|word| self.fill_in(word, limits));
        self.search_paths.with_module_folders(words.collect())
    }

    /// Replaces the placeholders in one word of a command. Here `{source}` means only the entry
    /// point.
    fn fill_in(&self, word: &str, RunLimits { memory_mib, .. }: RunLimits) -> String {
        let entry = self
            .units
            .first()
            .map(|path| as_argument(path))
            .unwrap_or_default();
        let young_mib = (memory_mib / 4).clamp(2, 64);
        let word = word
            .replace("{memory_mib}", &memory_mib.to_string())
            .replace("{young_mib}", &young_mib.to_string())
            .replace("{heap_mib}", &(memory_mib + young_mib).to_string())
            .replace("{public_class}", &self.classes.public)
            .replace("{main_class}", &self.classes.main);
        word.replace("{entry}", "{source}")
            .replace("{source}", &entry)
    }
}

/// Puts `./` before a path that a compiler could mistake for an option or for a file of options.
fn as_argument(path: &str) -> String {
    if path.starts_with(['-', '@', '+']) {
        format!("./{path}")
    } else {
        path.to_owned()
    }
}

/// Blanks a line such as `# coding: cp949` at the top of a script. The source has been converted to
/// UTF-8, so that line would make the interpreter misread it.
fn without_coding_line(source: &str) -> String {
    let is_declaration = |line: &str| {
        line.starts_with('#') && (line.contains("coding:") || line.contains("coding="))
    };
    let lines = source.split_inclusive('\n').enumerate();
    lines
        .map(|(at, line)| {
            if at < 2 && is_declaration(line) {
                "\n"
            } else {
                line
            }
        })
        .collect()
}

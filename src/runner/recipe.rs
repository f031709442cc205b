//! A program's files as the compiler gets them, and its commands with their blanks filled in.

use std::collections::HashSet;
use std::sync::Arc;

use crate::model::{Language, Program, RunLimits};
use crate::sources::{ClassNames, Family, is_header};
use crate::text::{self, Guess};

pub struct Recipe {
    language: Arc<Language>,
    /// The paths of the files to compile, the entry point first.
    units: Vec<String>,
    classes: ClassNames,
    pub read_as: Option<Guess>,
}

pub type Files = Vec<(String, Arc<[u8]>)>;

impl Recipe {
    /// `contents` are those of the program's files, in their order.
    pub fn new(program: &Program, contents: Vec<Arc<[u8]>>) -> (Self, Files) {
        let language = program.language.clone();
        let mut recipe = Self { language, units: Vec::new(), classes: ClassNames::default(), read_as: None };
        let (mut files, mut taken) = (Files::new(), HashSet::new());
        for (at, (file, bytes)) in program.sources.files().zip(contents).enumerate() {
            let is_unit = at < program.sources.units.len();
            if !(is_unit || is_header(&file.name) || Family::of(&file.name) != Family::Other) {
                files.push((file.name.clone(), bytes));
                continue;
            }
            let decoded = text::decode(&bytes, program.region);
            recipe.read_as = recipe.read_as.or(decoded.guess());
            let source = without_coding_line(&decoded.document());
            let mut name = file.name.clone();
            let usual = &recipe.language.source;
            if is_unit && (name.is_empty() || usual.contains("{public_class}")) {
                let classes = ClassNames::in_source(&source);
                let folder = name.rfind('/').map_or("", |at| &name[..=at]);
                name = format!("{folder}{}", usual.replace("{public_class}", &classes.public));
                if !file.name.is_empty() && (!classes.has_public || taken.contains(&name)) {
                    name = file.name.clone();
                }
                if at == 0 {
                    recipe.classes = classes;
                }
            }
            taken.insert(name.clone());
            // A name must not pass for an option, or for a file of options.
            recipe.units.extend(
                is_unit.then(|| {
                    if name.starts_with(['-', '@', '+']) { format!("./{name}") } else { name.clone() }
                }),
            );
            files.push((name, source.into_bytes().into()));
        }
        (recipe, files)
    }

    /// A word that is just `{source}` stands for all of the files to compile.
    pub fn compile_command(&self) -> Vec<String> {
        let limits = RunLimits { cpu_ms: 0, memory_mib: 1024 };
        let words = self.language.compile.iter();
        words
            .flat_map(
                |word| if word == "{source}" { self.units.clone() } else { vec![self.fill_in(word, limits)] },
            )
            .collect()
    }

    pub fn run_command(&self, limits: RunLimits) -> Vec<String> {
        self.language.run.iter().map(|word| self.fill_in(word, limits)).collect()
    }

    fn fill_in(&self, word: &str, RunLimits { memory_mib, .. }: RunLimits) -> String {
        let (entry, young_mib) =
            (self.units.first().map_or("", String::as_str), (memory_mib / 4).clamp(2, 64));
        let word = word
            .replace("{memory_mib}", &memory_mib.to_string())
            .replace("{young_mib}", &young_mib.to_string())
            .replace("{heap_mib}", &(memory_mib + young_mib).to_string())
            .replace("{public_class}", &self.classes.public)
            .replace("{main_class}", &self.classes.main);
        word.replace("{entry}", "{source}").replace("{source}", entry)
    }
}

/// A source is UTF-8 by now, and a script's `# coding: cp949` line would have it misread.
fn without_coding_line(source: &str) -> String {
    let is_declaration =
        |line: &str| line.starts_with('#') && (line.contains("coding:") || line.contains("coding="));
    let lines = source.split_inclusive('\n').enumerate();
    lines.map(|(at, line)| if at < 2 && is_declaration(line) { "\n" } else { line }).collect()
}

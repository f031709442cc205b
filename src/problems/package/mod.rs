//! Reads ICPC problem packages, in the legacy format and in version 2025-09.
//!
//! A setting that would change a verdict or a score is either honoured or refused with an error
//! that names it. It is never silently ignored.
//!
//! This file reads the package's limits and programs. `metadata` parses `problem.yaml`, `test_data`
//! reads the settings under `data/`, `groups` turns those settings into a scoring, and `unhonoured`
//! finds the ones that would have no effect. They use the helpers in `yaml` and `spelling`.
//! `file_names` drops the files that the format ignores, and `statement` fills in the statement.

mod file_names;
mod groups;
mod metadata;
mod spelling;
mod statement;
mod test_data;
mod unhonoured;
pub mod yaml;

pub use file_names::forget_ignored;
pub use metadata::Version;

use super::definition::{Definition, DefinitionBuilder, TOOL_LIMITS, TOOL_OUTPUT_BYTES};
use super::examples::Examples;
use super::files::Files;
use super::layout::{Layout, LayoutStyle};
use super::programs::{self, Constants, ReadOptions};
use crate::config::Accepts;
use crate::grading::{
    Checker, CheckerProgram, CheckerStyle, ProgramRules, Task, TimedExample, Timing, Tool,
    Validator,
};
use crate::model::{Confinement, NamedFile, Notice, Program, RunLimits, ShownPath};
use crate::names::TeacherFile;
use crate::text;
use crate::workspace::Entry;
use crate::workspace::teacher_file::Unread;
use metadata::{Feature, RawMetadata};
use yaml::{Yaml, words};

const METADATA: &str = "problem.yaml";
const GENERATORS: &str = "generators/generators.yaml";
/// This limit and the next are the format's typical defaults, which a package that sets no limits
/// expects.
const DEFAULT_MEMORY_MIB: u64 = 2048;
const DEFAULT_VALIDATION_MS: u64 = 60_000;
const MAX_INCLUDED_BYTES: u64 = 64 << 20;
/// The folders under `data/` that test the package itself, and hold no cases for students.
const NOT_FOR_JUDGING: [&str; 9] = [
    "invalid_input",
    "invalid_inputs",
    "invalid_answer",
    "invalid_output",
    "invalid_outputs",
    "valid_output",
    "testing_tool_test",
    "bad",
    "fuzz",
];

/// The package-wide settings, from `problem.yaml`.
pub struct Package {
    pub version: Version,
    pub constants: Constants,
    metadata: Yaml<RawMetadata>,
    features: Vec<Feature>,
    /// Whether `problem.yaml` exists. If not, the format's default comparison and memory limit do
    /// not apply, and dropjudge's own defaults are used.
    has_metadata: bool,
}

/// Whether a problem's folder is laid out as an ICPC package.
pub fn is_package(files: &Files) -> bool {
    [METADATA, "data/sample", "data/secret"]
        .iter()
        .any(|path| files.get(path).is_some())
}

/// Whether the format's rules for the names, the order and the bytes of files apply. A folder that
/// has a package's layout but no `problem.yaml` is treated as leniently as any other problem.
pub fn follows_the_format(files: &Files) -> bool {
    files.get(METADATA).is_some()
}

/// Finds a package's cases, which are in `data/sample/` and `data/secret/`. If neither folder
/// exists, cases may be anywhere under `data/`. Warns of inputs that seem misplaced.
pub fn layout<'a>(files: &Files<'a>, folder: &ShownPath) -> Layout<'a> {
    let is_split = ["data/sample", "data/secret"]
        .iter()
        .any(|path| files.get(path).is_some());
    let group = |file: &'a Entry| {
        file.path
            .strip_prefix("data/")
            .map(|rest| rest.split_once('/').map_or("", |(group, _)| group))
    };
    let is_judged = |file: &&'a Entry| {
        group(file).is_some_and(|group| {
            matches!(group, "sample" | "secret") || !is_split && !NOT_FOR_JUDGING.contains(&group)
        })
    };
    let (mut cases, rest): (Vec<_>, Vec<_>) = files.below("").into_iter().partition(is_judged);
    // A `<case>.files/` folder holds extra files for a run, not cases.
    cases.retain(|file| !file.path.contains(".files/"));
    let mut layout = Layout::of(cases, LayoutStyle::Package, folder);
    let is_misplaced = |file: &&'a Entry| {
        let is_where_cases_go = group(file).map_or(
            !file.path.contains('/') || file.path.starts_with("secret/"),
            |it| !NOT_FOR_JUDGING.contains(&it),
        );
        is_where_cases_go && matches!(TeacherFile::of(&file.path), TeacherFile::Input(_))
    };
    let misplaced = rest
        .into_iter()
        .filter(is_misplaced)
        .map(|file| folder.join(&file.path));
    layout.notices.extend(misplaced.map(|path| {
        Notice::warning(
            path,
            "this is not a case, because a package's cases belong in data/sample/ and data/secret/",
        )
    }));
    if layout.cases.is_empty() {
        layout.notices.push(Notice::warning(
            folder.clone(),
            "this package has no cases. Put them in data/secret/, or run its generators first",
        ));
    } else if files.get(GENERATORS).is_some() && files.below("data/secret").is_empty() {
        let message = "the package has no secret cases, so it is judged on its samples alone. Run its generators first";
        layout
            .notices
            .push(Notice::warning(folder.join(GENERATORS), message));
    }
    layout
}

impl Package {
    /// Reads the package, and applies its settings and programs to `definition`. Whatever
    /// `problem.toml` sets takes precedence.
    pub fn read(
        builder: &mut DefinitionBuilder,
        definition: &mut Definition,
    ) -> Result<Self, Unread> {
        let files = &mut *builder.files;
        let settings = builder.settings;
        let metadata = Yaml::<RawMetadata>::read(files, METADATA, None)?;
        let package = Self {
            version: metadata.version()?,
            features: metadata.features()?,
            constants: metadata.constants()?,
            metadata,
            has_metadata: files.get(METADATA).is_some(),
        };
        let needs_programs = package.has(Feature::Interactive) || package.has(Feature::MultiPass);
        // Set the task before any check below can fail, so that students' programs are still stored
        // while the problem is set aside.
        if needs_programs {
            definition.task = definition.task.for_programs(definition.roles.rules.clone());
        }
        package.metadata.check_limits()?;
        if package.has(Feature::CustomScore) && !package.has(Feature::Scoring) {
            let message = "a validator gives scores only in a scoring problem. Remove `score`, or set `type: scoring`";
            return Err(package.metadata.error("validation", message).into());
        }
        if needs_programs
            && (settings.accepts() == Some(Accepts::Outputs)
                || settings.comparison.is_some()
                || settings.checker_style == CheckerStyle::Testlib)
        {
            let message = "an interactive or multi-pass package needs programs and an ICPC validator; remove `accepts`, `compare` and `checker_style`";
            return Err(Notice::error(builder.settings_path.clone(), message).into());
        }
        if !files.below("static_validator").is_empty() {
            return Err(Notice::error(
                files.shown("static_validator"),
                "static validators are not supported. Remove this folder to judge without static validation",
            )
            .into());
        }

        let rules = &mut definition.roles.rules;
        package.set_limits(
            files,
            rules,
            settings.has_memory_limit || settings.solver.is_some(),
        )?;
        package.set_languages(files, rules)?;
        definition.roles.validators = package.input_validators(files)?;
        let is_overridden =
            settings.comparison.is_some() || settings.checker.is_some() && !needs_programs;
        let checker = if is_overridden {
            None
        } else {
            package.output_validator(files)?
        };
        let rules = definition.roles.rules.clone();
        definition.task = match (checker, &definition.task) {
            (Some(interactor), _) if package.has(Feature::Interactive) => {
                Task::Interactive(rules, interactor)
            }
            (checker, Task::Outputs(_)) => {
                Task::Outputs(checker.map_or(Checker::Comparison, Checker::Program))
            }
            (checker, _) => {
                Task::Programs(rules, checker.map_or(Checker::Comparison, Checker::Program))
            }
        };
        Ok(package)
    }

    /// Describes how to work out a time limit from the example programs. Returns `None` if there is
    /// no right example to time.
    pub fn timing(&self, examples: &Examples) -> Option<Timing> {
        let limits = &self.metadata.value.limits;
        let multiplier = match self.version {
            Version::Legacy => limits.time_multiplier.unwrap_or(5.0),
            Version::Current => limits.time_multipliers.ac_to_time_limit.unwrap_or(2.0),
        };
        // The legacy format works the limit out from the accepted examples alone.
        let timed = examples.all.iter().filter(|example| {
            example.bounds().next().is_some()
                && (self.version == Version::Current || !example.is_wrong())
        });
        let has_right_example = timed.clone().any(|example| !example.is_wrong());
        let programs = timed.filter_map(|example| {
            Some(TimedExample {
                name: example.name.clone(),
                program: example.program.clone()?,
                bounds: example.bounds().cloned().collect(),
                exemptions: example.exemptions.clone(),
                is_wrong: example.is_wrong(),
            })
        });
        has_right_example.then(|| Timing {
            examples: programs.collect(),
            multiplier,
            resolution_ms: milliseconds(limits.time_resolution.unwrap_or(1.0)),
        })
    }

    fn has(&self, wanted: Feature) -> bool {
        self.features.contains(&wanted)
    }

    /// Applies the package's limits to `rules`. A time limit from `problem.toml` is kept, and so is
    /// the memory limit if `keeps_memory_limit` is set.
    fn set_limits(
        &self,
        files: &Files,
        rules: &mut ProgramRules,
        keeps_memory_limit: bool,
    ) -> Result<(), Notice> {
        let limits = &self.metadata.value.limits;
        let time_limit = match limits.time_limit {
            Some(seconds) => Some(seconds),
            None => legacy_time_limit(files)?,
        };
        if let Some(seconds) = time_limit.filter(|_| !rules.has_time_limit) {
            rules.limits.cpu_ms = milliseconds(seconds);
            rules.has_time_limit = true;
        }
        if !keeps_memory_limit && self.has_metadata {
            rules.limits.memory_mib = limits.memory.map_or(DEFAULT_MEMORY_MIB, |mib| mib as u64);
        }
        rules.output_bytes = limits
            .output
            .map_or(rules.output_bytes, |mib| (mib as u64) << 20);
        rules.source_bytes = limits
            .code
            .map_or(rules.source_bytes, |kib| (kib as u64) << 10);
        if self.version == Version::Current {
            rules.confinement = Confinement {
                is_folder_read_only: !self.metadata.value.allow_file_writing,
                is_stderr_output: true,
            };
        }
        Ok(())
    }

    /// Applies the package's list of allowed languages, and reads the files under `include/` that
    /// are added to each student's program.
    fn set_languages(&self, files: &mut Files, rules: &mut ProgramRules) -> Result<(), Unread> {
        let allowed = words(&self.metadata.value.languages);
        for language in &rules.languages {
            let code = language_code(&language.name);
            let folder = [code, "default"]
                .map(|name| format!("include/{name}"))
                .into_iter()
                .find(|folder| files.get(folder).is_some());
            let included = folder
                .map(|folder| named_files(files, &folder, Some(&self.constants)))
                .transpose()?;
            rules.included.extend(
                included
                    .filter(|all| !all.is_empty())
                    .map(|all| (language.name.clone(), all)),
            );
        }
        if !allowed.is_empty() && allowed != ["all"] {
            let names = rules.languages.iter().map(|language| language.name.clone());
            let names: Vec<_> = names
                .filter(|name| allowed.iter().any(|code| code == language_code(name)))
                .collect();
            if names.is_empty() {
                let message = format!(
                    "none of its languages ({}) is set up. Add one under [languages] in config.toml",
                    text::list(allowed, 10)
                );
                return Err(self.metadata.error("languages", message).into());
            }
            rules.allowed = Some(names);
        }
        Ok(())
    }

    /// Reads the input validators. A validator that is not in a configured language, such as a
    /// Checktestdata script, is skipped with a warning, because no verdict depends on it.
    fn input_validators(&self, files: &mut Files) -> Result<Vec<Validator>, Unread> {
        let entries = [
            files.children("input_validators"),
            files.children("input_format_validators"),
        ]
        .concat();
        let mut validators = Vec::new();
        for entry in entries {
            match self.tool(files, entry)? {
                // The package's limits for validation are meant for the output validator, so they
                // may only raise an input validator's limits.
                Some(tool) => validators.push(Validator {
                    tool: Tool {
                        limits: RunLimits {
                            cpu_ms: tool.limits.cpu_ms.max(DEFAULT_VALIDATION_MS),
                            memory_mib: tool.limits.memory_mib.max(TOOL_LIMITS.memory_mib),
                        },
                        output_bytes: tool.output_bytes.max(TOOL_OUTPUT_BYTES),
                        ..tool
                    },
                    is_from_package: true,
                }),
                None => files.warn(
                    &entry.path,
                    "this input validator is not run, because it is in no language that is set up. The cases are used without its check",
                ),
            }
        }
        Ok(validators)
    }

    /// Reads the output validator, which is the format's name for a checker or an interactor.
    /// Returns `None` if the package uses the default comparison.
    fn output_validator(&self, files: &mut Files) -> Result<Option<CheckerProgram>, Unread> {
        let mut entries = files.children("output_validators");
        entries.extend(
            files
                .get("output_validator")
                .filter(|folder| !files.below(&folder.path).is_empty()),
        );
        let is_needed = [
            Feature::CustomValidator,
            Feature::Interactive,
            Feature::MultiPass,
        ]
        .into_iter()
        .any(|it| self.has(it));
        let fault =
            |path: &str, message: &str| Err(Notice::error(files.shown(path), message).into());
        let entry = match entries[..] {
            [] if is_needed => {
                return fault(
                    METADATA,
                    "this needs an output validator, and the package has none",
                );
            }
            [] => return Ok(None),
            [only, ..] if self.version == Version::Legacy && !is_needed => {
                // A legacy package uses `output_validators/` only if `problem.yaml` says so.
                // Without that file, or with 2025-09's `output_validator/`, the intention is
                // unclear.
                if self.has_metadata && only.path != "output_validator" {
                    return Ok(None);
                }
                return fault(
                    METADATA,
                    "the package has an output validator, but does not say how to use it. Add `validation: custom`, or its `problem_format_version`",
                );
            }
            [only] => only,
            _ => {
                return fault(
                    "output_validators",
                    "only one output validator is supported; put its files in one folder here",
                );
            }
        };
        let Some(tool) = self.tool(files, entry)? else {
            return Err(Notice::error(
                files.shown(&entry.path),
                "this output validator is in no language that is set up; see [languages] in config.toml",
            )
            .into());
        };
        let passes = if self.has(Feature::MultiPass) {
            self.metadata
                .value
                .limits
                .validation_passes
                .map_or(2, |passes| passes as u32)
        } else {
            1
        };
        Ok(Some(CheckerProgram {
            tool,
            style: CheckerStyle::Icpc,
            passes,
            sees_sources: self.version == Version::Current,
        }))
    }

    /// Reads a validator, with the package's limits for validation. Returns `None` if it is not in
    /// any configured language.
    fn tool(&self, files: &mut Files, entry: &Entry) -> Result<Option<Tool>, Unread> {
        let limits = &self.metadata.value.limits;
        let options = ReadOptions {
            may_be_script: true,
            constants: Some(&self.constants),
            ..ReadOptions::default()
        };
        Ok(programs::read(files, entry, &options)?.map(|read| Tool {
            name: entry.path.clone(),
            program: Program::new(read.language, read.sources, files.config.region),
            limits: RunLimits {
                cpu_ms: limits
                    .validation_time
                    .map_or(DEFAULT_VALIDATION_MS, milliseconds),
                memory_mib: limits
                    .validation_memory
                    .map_or(TOOL_LIMITS.memory_mib, |mib| mib as u64),
            },
            output_bytes: limits
                .validation_output
                .map_or(TOOL_OUTPUT_BYTES, |mib| (mib as u64) << 20),
        }))
    }
}

/// Returns the package format's code for one of dropjudge's languages.
pub fn language_code(language: &str) -> &str {
    if matches!(language, "python" | "pypy") {
        "python3"
    } else {
        language
    }
}

/// Reads every file below `folder` and makes it available to runs, named by its path within
/// `folder`.
fn named_files(
    files: &mut Files,
    folder: &str,
    constants: Option<&Constants>,
) -> Result<Vec<NamedFile>, Unread> {
    let named = files.below(folder).into_iter().map(|entry| {
        let bytes = programs::with_constants(files.read(entry, MAX_INCLUDED_BYTES)?, constants);
        Ok(NamedFile {
            name: entry.path[folder.len() + 1..].to_owned(),
            blob: files.keep(bytes),
        })
    });
    named.collect()
}

/// Reads the time limit in seconds from `.timelimit` or `domjudge-problem.ini`, where legacy
/// packages keep it.
fn legacy_time_limit(files: &Files) -> Result<Option<f64>, Notice> {
    let read = |name| {
        files
            .read_hidden(name)
            .map(|bytes| text::decode(&bytes, files.config.region).document())
    };
    let in_ini = || {
        let ini = read("domjudge-problem.ini")?;
        let (_, value) = ini
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(key, _)| key.trim() == "timelimit")?;
        Some(("domjudge-problem.ini", value.to_owned()))
    };
    let Some((name, value)) = read(".timelimit")
        .map(|value| (".timelimit", value))
        .or_else(in_ini)
    else {
        return Ok(None);
    };
    let seconds = value
        .trim()
        .trim_matches(['\'', '"'])
        .parse()
        .ok()
        .filter(|seconds| (0.001..=600.0).contains(seconds));
    seconds.map(Some).ok_or_else(|| {
        Notice::error(
            files.shown(name),
            "the time limit must be a number of seconds, up to 600",
        )
    })
}

fn milliseconds(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}

//! ICPC problem packages, legacy and 2025-09. Whatever would change a verdict or a score is honoured, or else is an
//! error that names it.

mod groups;
mod metadata;
mod test_data;
pub mod yaml;

pub use metadata::Version;

use super::definition::{Definer, Definition, TOOL_LIMITS, TOOL_OUTPUT_BYTES};
use super::examples::Examples;
use super::files::Files;
use super::layout::{Layout, Style};
use super::programs::{self, Constants, Reading};
use crate::config::Accepts;
use crate::grading::{
    Checker, CheckerProgram, CheckerStyle, ProgramRules, Task, Timing, Tool, Validator,
};
use crate::model::{Confinement, NamedFile, Notice, Program, RunLimits, ShownPath};
use crate::names::TeacherFile;
use crate::text;
use crate::workspace::Entry;
use crate::workspace::teacher_file::Unread;
use metadata::{RawMetadata, Trait};
use yaml::{Yaml, words};

const METADATA: &str = "problem.yaml";
const GENERATORS: &str = "generators/generators.yaml";
/// The format's typical defaults, which packages that set no limit are made for.
const DEFAULT_MEMORY_MIB: u64 = 2048;
const DEFAULT_VALIDATION_MS: u64 = 60_000;
const MAX_INCLUDED_BYTES: u64 = 64 << 20;
/// Folders under `data/` that test the package itself.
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

pub struct Package {
    pub version: Version,
    pub constants: Constants,
    metadata: Yaml<RawMetadata>,
    traits: Vec<Trait>,
    /// Without it, cases are compared as in any other folder.
    has_metadata: bool,
}

pub fn is_package(files: &Files) -> bool {
    [METADATA, "data/sample", "data/secret"]
        .iter()
        .any(|path| files.get(path).is_some())
}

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
    cases.retain(|file| !file.path.contains(".files/"));
    let mut layout = Layout::of(cases, Style::Package, folder);
    let is_astray = |file: &&'a Entry| {
        let is_where_cases_go = group(file).map_or(
            !file.path.contains('/') || file.path.starts_with("secret/"),
            |it| !NOT_FOR_JUDGING.contains(&it),
        );
        is_where_cases_go && matches!(TeacherFile::of(&file.path), TeacherFile::Input(_))
    };
    let astray = rest
        .into_iter()
        .filter(is_astray)
        .map(|file| folder.join(&file.path));
    layout.notices.extend(astray.map(|path| {
        Notice::warning(
            path,
            "this is not a case: a package's are in data/sample/ and data/secret/",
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
    /// Lays the package's settings and programs over `definition`, except where `problem.toml` has spoken.
    pub fn read(definer: &mut Definer, definition: &mut Definition) -> Result<Self, Unread> {
        let (files, settings) = (&mut *definer.files, definer.settings);
        let metadata = Yaml::<RawMetadata>::read(files, METADATA, None)?;
        let (version, traits, constants) = (
            metadata.version()?,
            metadata.traits()?,
            metadata.constants(),
        );
        let package = Self {
            version,
            constants,
            metadata,
            traits,
            has_metadata: files.get(METADATA).is_some(),
        };
        let needs_programs = package.is(Trait::Interactive) || package.is(Trait::MultiPass);
        if needs_programs {
            definition.task = definition.task.for_programs(definition.roles.rules.clone());
        }
        package.metadata.check_limits()?;
        if needs_programs
            && (settings.accepts == Some(Accepts::Outputs)
                || settings.comparison.is_some()
                || settings.checker_style == CheckerStyle::Testlib)
        {
            let message = "an interactive or multi-pass package needs programs and an ICPC validator; remove `accepts`, `compare` and `checker_style`";
            return Err(Notice::error(definer.settings_path.clone(), message).into());
        }
        if !files.below("static_validator").is_empty() {
            return Err(Notice::error(
                files.shown("static_validator"),
                "static validators are not supported. Remove it to judge without it",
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
            (Some(interactor), _) if package.is(Trait::Interactive) => {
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

    /// `None` if there is no example to time.
    pub fn timing(&self, examples: &Examples) -> Option<Timing> {
        let limits = &self.metadata.value.limits;
        let multiplier = match self.version {
            Version::Legacy => limits.time_multiplier.unwrap_or(5.0),
            Version::Current => limits.time_multipliers.ac_to_time_limit.unwrap_or(2.0),
        };
        let timed: Vec<_> = examples
            .all
            .iter()
            .filter(|example| example.bounds_time_limit)
            .collect();
        let programs = timed
            .iter()
            .filter_map(|example| example.program.clone())
            .collect();
        (!timed.is_empty()).then(|| Timing {
            examples: programs,
            multiplier,
            resolution_ms: thousandths(limits.time_resolution.unwrap_or(1.0)),
        })
    }

    fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    fn set_limits(
        &self,
        files: &Files,
        rules: &mut ProgramRules,
        keeps_memory_limit: bool,
    ) -> Result<(), Notice> {
        let limits = &self.metadata.value.limits;
        if let Some(seconds) = limits
            .time_limit
            .map_or_else(|| time_limit_beside(files), |seconds| Ok(Some(seconds)))?
            .filter(|_| !rules.has_time_limit)
        {
            (rules.limits.cpu_ms, rules.has_time_limit) = (thousandths(seconds), true);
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

    fn set_languages(&self, files: &mut Files, rules: &mut ProgramRules) -> Result<(), Unread> {
        let allowed = words(&self.metadata.value.languages);
        for language in &rules.languages {
            let code = code_of(&language.name);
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
                .filter(|name| allowed.iter().any(|code| code == code_of(name)))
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

    /// Those in a language that is not set up, such as Checktestdata, are left out: they decide no verdict.
    fn input_validators(&self, files: &mut Files) -> Result<Vec<Validator>, Unread> {
        let entries = [
            files.children("input_validators"),
            files.children("input_format_validators"),
        ]
        .concat();
        let tools = entries
            .into_iter()
            .filter_map(|entry| self.tool(files, entry).transpose());
        tools
            .map(|tool| {
                Ok(Validator {
                    tool: tool?,
                    is_a_packages: true,
                })
            })
            .collect()
    }

    fn output_validator(&self, files: &mut Files) -> Result<Option<CheckerProgram>, Unread> {
        let mut entries = files.children("output_validators");
        entries.extend(
            files
                .get("output_validator")
                .filter(|folder| !files.below(&folder.path).is_empty()),
        );
        let is_needed = [Trait::CustomValidator, Trait::Interactive, Trait::MultiPass]
            .into_iter()
            .any(|it| self.is(it));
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
        let passes = if self.is(Trait::MultiPass) {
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
        }))
    }

    fn tool(&self, files: &mut Files, entry: &Entry) -> Result<Option<Tool>, Unread> {
        let (limits, how) = (
            &self.metadata.value.limits,
            Reading {
                may_be_script: true,
                constants: Some(&self.constants),
                ..Reading::default()
            },
        );
        Ok(programs::read(files, entry, &how)?.map(|read| Tool {
            name: entry.path.clone(),
            program: Program::new(read.language, read.sources, files.config.region),
            limits: RunLimits {
                cpu_ms: limits
                    .validation_time
                    .map_or(DEFAULT_VALIDATION_MS, thousandths),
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

/// The format's code for a language.
pub fn code_of(language: &str) -> &str {
    if matches!(language, "python" | "pypy") {
        "python3"
    } else {
        language
    }
}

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

/// Legacy packages keep their time limit in `.timelimit`, or in DOMjudge's own file.
fn time_limit_beside(files: &Files) -> Result<Option<f64>, Notice> {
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

fn thousandths(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}

//! Joins a problem's settings and its teacher's programs into what the grader is given.

use std::collections::HashSet;

use super::files::Files;
use super::programs::{self, ReadOptions};
use crate::config::{Accepts, PERSONAL, ProblemSettings, ProgramPath, Sharing};
use crate::grading::scoring::{Group, Member, Rule};
use crate::grading::{
    Checker, CheckerProgram, ProgramRules, Scoring, Task, TeacherPrograms, Tool, Validator,
    WrongProgram,
};
use crate::model::{CaseId, Notice, ProblemId, Program, RunLimits, ShownPath};
use crate::text;
use crate::workspace::teacher_file::Unread;

/// The limits for a validator, a checker or a generator.
pub const TOOL_LIMITS: RunLimits = RunLimits {
    cpu_ms: 10_000,
    memory_mib: 2048,
};
pub const TOOL_OUTPUT_BYTES: u64 = 8 << 20;
const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// What students hand in, how it is checked, and which of the teacher's programs has which role.
pub struct Definition {
    pub task: Task,
    pub roles: TeacherPrograms,
    /// The paths of the files that belong to the teacher's programs, which must not be mistaken for
    /// cases.
    pub program_files: HashSet<String>,
}

/// Builds a problem's [`Definition`] and its scoring from its settings and files.
pub struct DefinitionBuilder<'a, 'f> {
    pub problem: &'a ProblemId,
    pub settings: &'a ProblemSettings,
    pub settings_path: &'a ShownPath,
    pub files: &'a mut Files<'f>,
}

impl DefinitionBuilder<'_, '_> {
    /// Returns a definition that has none of the teacher's programs yet. This cannot fail, and is
    /// enough to go on storing attempts while the problem is set aside.
    pub fn without_programs(&self) -> Definition {
        let settings = self.settings;
        let config = self.files.config;
        let rules = ProgramRules {
            languages: config.languages.iter().cloned().collect(),
            allowed: None,
            limits: settings.limits,
            has_time_limit: settings.has_time_limit,
            output_bytes: config.max_file_bytes,
            source_bytes: MAX_SOURCE_BYTES,
            confinement: Default::default(),
            included: Default::default(),
        };
        let task = match settings.accepts() {
            Some(Accepts::Programs) => Task::Programs(rules.clone(), Checker::Comparison),
            Some(Accepts::Outputs) | None => Task::Outputs(Checker::Comparison),
        };
        let roles = TeacherPrograms {
            rules,
            solver: settings.solver,
            comparison: settings.comparison.unwrap_or_default(),
            setup: Default::default(),
            solution: None,
            validators: Vec::new(),
            generator: None,
            mistakes: Vec::new(),
            unanswered: HashSet::new(),
            timing: None,
        };
        Definition {
            task,
            roles,
            program_files: HashSet::new(),
        }
    }

    /// Adds the programs that `problem.toml` names.
    pub fn add_programs(&mut self, definition: &mut Definition) -> Result<(), Unread> {
        let settings = self.settings;
        let max_file_bytes = self.files.config.max_file_bytes;
        let mut tool = |path: &Option<ProgramPath>| {
            path.as_ref()
                .map(|path| self.tool(path, &mut definition.program_files))
                .transpose()
        };
        let [solution, validator, checker, generator] = [
            &settings.solution,
            &settings.validator,
            &settings.checker,
            &settings.generator,
        ]
        .map(&mut tool);
        let rules = definition.roles.rules.clone();
        let with_student_limits = |tool: Tool| Tool {
            limits: rules.limits_for(&tool.program.language),
            output_bytes: max_file_bytes.max(rules.output_bytes),
            ..tool
        };
        for mistake in &settings.mistakes {
            let tool =
                with_student_limits(self.tool(&mistake.program, &mut definition.program_files)?);
            let code = format!("{}/{}", self.problem, text::visible(&mistake.name)).into();
            definition.roles.mistakes.push(WrongProgram {
                code,
                hint: mistake.hint.clone(),
                tool,
            });
        }
        let roles = &mut definition.roles;
        roles.solution = solution?.map(with_student_limits);
        roles.generator = generator?.map(|tool| Tool {
            output_bytes: super::MAX_INPUT_BYTES,
            ..tool
        });
        if let Some(tool) = validator? {
            roles.validators = vec![Validator {
                tool,
                is_from_package: false,
            }];
        }
        if let Some(tool) = checker? {
            let passes = definition
                .task
                .checker_program()
                .map_or(1, |checker| checker.passes);
            let own = CheckerProgram {
                tool,
                style: settings.checker_style,
                passes,
                sees_sources: false,
            };
            match &mut definition.task {
                Task::Outputs(checker) | Task::Programs(_, checker) => {
                    *checker = Checker::Program(own)
                }
                Task::Interactive(_, interactor) => *interactor = own,
            }
        }
        Ok(())
    }

    /// Builds the scoring from `scoring` and `[groups]` in `problem.toml`. Returns `None` if
    /// neither is set.
    pub fn scoring(&self, cases: &[CaseId]) -> Result<Option<Scoring>, Notice> {
        let ProblemSettings {
            scoring, groups, ..
        } = self.settings;
        let rule = |sharing, points| {
            if sharing == Sharing::All {
                Rule::Worst(points)
            } else {
                Rule::Share(points)
            }
        };
        if groups.is_empty() {
            let all = || {
                Scoring::Groups(Group::of_cases(
                    None,
                    Rule::Worst(1.0),
                    cases.iter().cloned(),
                ))
            };
            return Ok(scoring.map(|sharing| {
                if sharing == Sharing::All {
                    all()
                } else {
                    Scoring::Each
                }
            }));
        }
        let mut members = vec![Vec::new(); groups.len()];
        for case in cases {
            let holds = |at: &usize| {
                case.as_str()
                    .strip_prefix(groups[*at].folder.trim_start_matches("data/"))
                    .is_some_and(|rest| {
                        rest.starts_with('/')
                            || groups[*at].folder == PERSONAL
                                && self.settings.personal.contains(case)
                    })
            };
            // If one group's folder lies inside another's, the case belongs to the inner group.
            let innermost = (0..groups.len())
                .filter(holds)
                .max_by_key(|at| groups[*at].folder.len());
            if let Some(at) = innermost {
                members[at].push(case.clone());
            }
        }
        let groups = groups.iter().zip(members).map(|(group, members)| {
            if members.is_empty() {
                let mut folders: Vec<_> = cases
                    .iter()
                    .filter_map(|case| Some(case.as_str().rsplit_once('/')?.0))
                    .collect();
                folders.dedup();
                let message = format!(
                    "the group `{}` has no cases. Name a folder of cases; the folders with cases are [{}]",
                    group.folder,
                    text::list(folders, 10)
                );
                return Err(Notice::error(self.settings_path.clone(), message).at_line(group.line));
            }
            Ok(Member::Group(Group::of_cases(
                Some(group.folder.clone()),
                rule(group.scoring, group.points),
                members,
            )))
        });
        let total = self.settings.groups.iter().map(|group| group.points).sum();
        let rule = if *scoring == Some(Sharing::All) {
            Rule::Worst(total)
        } else {
            Rule::Sum { spare: 0.0 }
        };
        Ok(Some(Scoring::Groups(Group {
            name: None,
            rule,
            members: groups.collect::<Result<_, _>>()?,
            requires: Vec::new(),
        })))
    }

    /// Reads a program that `problem.toml` names, and adds the paths of its files to `used`.
    fn tool(
        &mut self,
        ProgramPath { path, line }: &ProgramPath,
        used: &mut HashSet<String>,
    ) -> Result<Tool, Unread> {
        let fault =
            |message: String| Notice::error(self.settings_path.clone(), message).at_line(*line);
        let entry = self.files.get(path).ok_or_else(|| {
            fault(format!(
                "there is no `{path}` in the problem's folder. Put it there, or correct the name"
            ))
        })?;
        let options = ReadOptions {
            has_neighbours: true,
            may_be_script: true,
            ..ReadOptions::default()
        };
        let Some(read) = programs::read(self.files, entry, &options)? else {
            let endings = self
                .files
                .config
                .languages
                .iter()
                .filter_map(|language| language.extensions.first());
            let endings = text::list(endings.map(|ending| format!(".{ending}")), 20);
            return Err(fault(format!("`{path}` is in no language that is set up. It must be source code, ending in {endings} or .sh")).into());
        };
        used.extend(read.paths);
        let program = Program::new(read.language, read.sources, self.files.config.region);
        Ok(Tool {
            name: path.clone(),
            program,
            limits: TOOL_LIMITS,
            output_bytes: TOOL_OUTPUT_BYTES,
        })
    }
}

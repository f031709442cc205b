//! Applies what the teacher's programs found to the catalog.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::{Catalog, Library, ProblemFolder, loader};
use crate::check::AnswerKey;
use crate::config::{Feedback, Paths};
use crate::grading::{self, Case, Explaining, Facts, Need, Problem, Roles, Task, ToolFault, Vetted, Vetting};
use crate::model::{Blob, Digest, Notice, seconds};
use crate::text;
use crate::workspace::quick_hash;

/// Vets one problem, with whatever runs are at hand or can be had.
pub type Vet<'a> = &'a mut dyn FnMut(VettingStep, &ProblemFolder, &Arc<Library>) -> Result<Vetting>;
pub type VettingStep = fn(&Problem, &Roles, &Facts) -> (Vetting, Vec<Need>);

impl Catalog {
    /// A problem that is still waiting for a file or a run stays as it was in `before`.
    pub fn vet(
        &mut self,
        paths: &Paths,
        before: &Self,
        vet: Vet,
        read: &dyn Fn(Blob) -> Result<Vec<u8>>,
    ) -> Result<()> {
        for folder in &mut self.folders {
            let mut notices = Vec::new();
            if folder.has_programs_to_run() {
                let vetting = vet(grading::vet, folder, &self.library)?;
                folder.is_waiting |= vetting.is_waiting;
                notices.extend(vetting.tool_faults.iter().map(|fault| tool_notice(folder, fault, paths)));
                if !folder.is_waiting {
                    folder.set_time_limit(vetting.time_limit_ms, &mut notices);
                    folder.keep_sound_cases(vetting.cases, &before.library, read, &mut notices)?;
                }
            }
            if folder.is_waiting {
                let old = before.folders.iter().find(|old| old.id == folder.id).filter(|old| old.has_cases());
                folder.has_personal_cases = old.is_some_and(|old| {
                    old.has_personal_cases && old.settings.personal == folder.settings.personal
                });
                match old {
                    Some(old) => folder.problem = old.problem.clone(),
                    None => folder.problem.cases.clear(),
                }
                let message = "this problem is being made ready, and its results are not up to date yet";
                notices.push(Notice::warning(paths.shown(&folder.path), message));
                Arc::make_mut(&mut self.library).blobs.extend(before.library.blobs.clone());
            }
            if folder.is_waiting || folder.roles.solution.is_some() {
                folder.problem.cases.iter().for_each(|case| Arc::make_mut(&mut self.library).add(&case.key));
            }
            if !folder.is_waiting {
                if !folder.roles.mistakes.is_empty() {
                    let tried = vet(grading::try_mistakes, folder, &self.library)?;
                    // A mistake that does not compile costs nobody a grade.
                    let faults = tried.tool_faults.iter().map(|fault| {
                        Notice::warning(paths.shown(&folder.path).join(&fault.tool), fault.cause.as_str())
                    });
                    notices.extend(faults);
                    folder.problem.mistakes =
                        if tried.is_waiting { Arc::default() } else { tried.mistakes.into() };
                }
                folder.problem.explaining = folder.explaining();
            }
            loader::sum_up(&mut notices, 0, &paths.shown(&folder.path));
            self.notices.extend(notices.into_iter().map(|notice| notice.about(&folder.id)));
            let cases: Vec<_> = folder.problem.cases.iter().map(|case| (&case.id, case.key.digest)).collect();
            let limits = folder.problem.task.program_rules().map(|rules| rules.limits);
            self.change_hash = quick_hash((
                self.change_hash,
                cases,
                folder.case_ids().collect::<Vec<_>>(),
                limits,
                folder.is_waiting,
                folder.has_personal_cases,
                folder.problem.mistakes.len(),
            ));
        }
        Ok(())
    }
}

impl ProblemFolder {
    pub fn has_programs_to_run(&self) -> bool {
        let (roles, task) = (&self.roles, &self.problem.task);
        let is_timed = roles.timing.is_some() && task.program_rules().is_some();
        self.has_cases()
            && (roles.solution.is_some()
                || roles.generator.is_some() && self.has_personal_cases
                || !roles.validators.is_empty()
                || !roles.mistakes.is_empty()
                || task.checker_program().is_some()
                || is_timed)
    }

    /// Makes it take programs, as its examples need.
    pub fn take_programs(&mut self) {
        self.problem.task = self.problem.task.for_programs(self.roles.rules.clone());
    }

    /// Fresh inputs can stand for the cases only if those are all run alike, with nothing but their input.
    fn explaining(&self) -> Explaining {
        let (Problem { task, cases, .. }, roles) = (&self.problem, &self.roles);
        let is_told = self.settings.feedback == Feedback::Full;
        let has_source =
            self.settings.solver.is_some() || roles.solution.is_some() && roles.generator.is_some();
        let is_plain = matches!(task, Task::Programs(..))
            && task.checker_program().is_none_or(|checker| checker.passes == 1)
            && cases.iter().all(|case| {
                let setup = &case.setup;
                setup.args.is_empty()
                    && setup.files.is_empty()
                    && (&setup.checker_args, case.key.comparison.identity())
                        == (&roles.setup.checker_args, roles.comparison.identity())
            });
        let finds_counterexamples = is_told && self.settings.counterexamples && has_source && is_plain;
        let tools = (roles.solution.iter().chain(&roles.generator))
            .chain(roles.validators.iter().map(|validator| &validator.tool))
            .chain(roles.mistakes.iter().map(|mistake| &mistake.tool))
            .chain(task.checker_program().map(|checker| &checker.tool));
        let tools: Vec<_> = tools.map(|tool| tool.program.digest).collect();
        let mistakes: Vec<_> = roles.mistakes.iter().map(|mistake| &mistake.code).collect();
        let cases: Vec<_> = cases.iter().map(|case| (case.key.digest, case.is_secret)).collect();
        let digest = Digest::of_value(&(finds_counterexamples, tools, mistakes, cases));
        Explaining { hints_at_secret_cases: is_told, finds_counterexamples, digest }
    }

    fn set_time_limit(&mut self, inferred_ms: Option<u64>, notices: &mut Vec<Notice>) {
        let (Task::Programs(rules, _) | Task::Interactive(rules, _)) = &mut self.problem.task else { return };
        match inferred_ms {
            Some(cpu_ms) => (rules.limits.cpu_ms, rules.has_time_limit) = (cpu_ms, true),
            None if self.roles.timing.is_some() => {
                let message = format!(
                    "the package sets no time limit, and none of its accepted programs could be run to work one out, so it is {} s. \
                     Set `time_limit_seconds`",
                    seconds(rules.limits.cpu_ms)
                );
                notices.push(Notice::warning(self.settings_path.clone(), message));
            }
            None => {}
        }
    }

    fn keep_sound_cases(
        &mut self,
        vetted: Vec<Vetted>,
        before: &Library,
        read: &dyn Fn(Blob) -> Result<Vec<u8>>,
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        let paths: HashMap<_, _> = self.known.iter().map(|case| (&case.id, &case.input_path)).collect();
        for (case, vetted) in std::mem::take(&mut self.problem.cases).into_iter().zip(vetted) {
            match vetted {
                Vetted::Sound { made_answer: None } => self.problem.cases.push(case),
                Vetted::Sound { made_answer: Some(answer) } => {
                    let key = match before.keys.get(&case.key.digest_with(answer)) {
                        Some(key) => key.clone(),
                        None => {
                            let (answer, region) = (read(answer)?, self.problem.region);
                            let answer = text::decode(&answer, region).bytes().to_owned();
                            AnswerKey::from_teacher(
                                case.key.input.to_vec(),
                                answer,
                                case.key.comparison,
                                region,
                            )
                            .into()
                        }
                    };
                    self.problem.cases.push(Case { key, ..case });
                }
                Vetted::Faulty(cause) => notices
                    .push(Notice::error(paths[&case.id].clone(), format!("{cause} (the case is set aside)"))),
                Vetted::Unknown => {}
            }
        }
        Ok(())
    }
}

fn tool_notice(
    folder: &ProblemFolder,
    ToolFault { tool, cause, is_harmless }: &ToolFault,
    paths: &Paths,
) -> Notice {
    let path = paths.shown(&folder.path).join(tool);
    if *is_harmless {
        Notice::warning(path, format!("the inputs are not validated, as {cause}"))
    } else {
        Notice::error(path, cause.as_str())
    }
}

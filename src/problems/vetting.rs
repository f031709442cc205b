//! The second step of loading: applies what the teacher's programs found to each problem that has
//! been read.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::explaining::explaining;
use super::steps::{AnyStep, Condition};
use super::{
    Catalog, Library, ProblemSource, ReadCatalog, ReadProblem, Readiness, VettedCatalog,
    VettedProblem, loader,
};
use crate::check::AnswerKey;
use crate::config::Paths;
use crate::grading::{self, Case, Facts, Need, Problem, Task, ToolFault, Vetted, Vetting};
use crate::model::{Blob, Notice, ProblemId, seconds};
use crate::text::Region;
use crate::workspace::quick_hash;

/// Works out part of a problem's vetting from the known facts, and lists the runs that are still
/// needed.
pub type VettingStep<'a> = &'a dyn Fn(&Facts) -> (Vetting, Vec<Need>);

/// Supplies the runs of the teacher's programs. The daemon uses only stored runs, while a command
/// waits for new ones.
pub trait ToolRuns {
    /// Repeats `step` until it has every run that can be supplied, and returns its last result.
    fn vet(
        &mut self,
        problem: &ProblemId,
        library: &Arc<Library>,
        step: VettingStep,
    ) -> Result<Vetting>;

    /// Reads the output of a run that `vet` supplied.
    fn read(&mut self, output: Blob) -> Result<Vec<u8>>;
}

impl ReadCatalog {
    /// Vets every problem. A problem that is still waiting for a file or a run stays as it was in
    /// `before`.
    pub fn vet(
        self,
        paths: &Paths,
        before: &Catalog,
        runs: &mut dyn ToolRuns,
    ) -> Result<VettedCatalog> {
        let (problems, mut catalog) = self.begin_step();
        for read in problems {
            let mut vetter = Vetter {
                paths,
                before,
                runs,
                library: &mut catalog.library,
                notices: Vec::new(),
            };
            let vetted = vetter.vet(read)?;
            let mut notices = vetter.notices;
            loader::limit_notices(&mut notices, 0, &paths.shown(&vetted.path));
            catalog
                .notices
                .extend(notices.into_iter().map(|notice| notice.about(&vetted.id)));
            catalog.change_hash = quick_hash((catalog.change_hash, change_hash(&vetted)));
            catalog.folders.push(vetted);
        }
        Ok(catalog)
    }
}

/// Vets one problem.
struct Vetter<'a> {
    paths: &'a Paths,
    before: &'a Catalog,
    runs: &'a mut dyn ToolRuns,
    library: &'a mut Arc<Library>,
    notices: Vec<Notice>,
}

impl Vetter<'_> {
    fn vet(&mut self, read: ReadProblem) -> Result<VettedProblem> {
        let has_personal_cases = read.has_personal_cases();
        let needs_runs = needs_runs(&read);
        let ReadProblem {
            source,
            unvetted: mut problem,
            condition,
        } = read;
        if condition == Condition::Unfinished {
            return Ok(self.keep_earlier_version(source, problem));
        }
        if needs_runs {
            let step = |known: &Facts| grading::vet(&problem, &source.roles, known);
            let vetting = self.runs.vet(&source.id, self.library, &step)?;
            self.notices.extend(
                vetting
                    .tool_faults
                    .iter()
                    .map(|fault| tool_notice(&source, fault, self.paths)),
            );
            if vetting.is_waiting {
                return Ok(self.keep_earlier_version(source, problem));
            }
            self.notices.extend(vetting.too_slow_to_time.iter().map(|name| {
                let message = format!(
                    "this did not end within {} s, so the time limit was worked out without it. Set `time_limit_seconds` in problem.toml",
                    seconds(grading::TIMING_LIMIT_MS)
                );
                Notice::warning(self.paths.shown(&source.path).join("submissions").join(name), message)
            }));
            self.set_time_limit(&source, &mut problem.task, vetting.time_limit_ms);
            problem.cases =
                self.sound_cases(&source, problem.cases, vetting.cases, problem.region)?;
        }
        if source.roles.solution.is_some() {
            self.add_to_library(&problem.cases);
        }
        if !source.roles.mistakes.is_empty() {
            self.try_mistakes(&source, &mut problem)?;
        }
        problem.explaining = explaining(&source, &problem);
        let has_cases = has_personal_cases || !problem.cases.is_empty();
        let readiness = if has_cases {
            Readiness::Ready
        } else {
            Readiness::SetAside
        };
        Ok(VettedProblem {
            source,
            problem,
            readiness,
        })
    }

    /// Falls back on the last version that had cases, so that students keep their results while the
    /// new one is vetted.
    fn keep_earlier_version(&mut self, source: ProblemSource, unvetted: Problem) -> VettedProblem {
        let message = "this problem is being made ready, and its results are not up to date yet";
        self.notices
            .push(Notice::warning(self.paths.shown(&source.path), message));
        Arc::make_mut(self.library)
            .blobs
            .extend(self.before.library.blobs.clone());
        let Some(earlier) = self
            .before
            .folders
            .iter()
            .find(|it| it.id == source.id && it.has_cases())
        else {
            let problem = Problem {
                cases: Vec::new(),
                ..unvetted
            };
            return VettedProblem {
                source,
                problem,
                readiness: Readiness::Waiting,
            };
        };
        self.add_to_library(&earlier.problem.cases);
        let keeps_personal_cases =
            earlier.has_personal_cases() && earlier.settings.personal == source.settings.personal;
        VettedProblem {
            source,
            problem: earlier.problem.clone(),
            readiness: Readiness::Outdated {
                keeps_personal_cases,
            },
        }
    }

    /// Applies the time limit that was worked out from a package's example programs. Warns if the
    /// package needed such a limit and no example could be timed.
    fn set_time_limit(
        &mut self,
        source: &ProblemSource,
        task: &mut Task,
        inferred_ms: Option<u64>,
    ) {
        let (Task::Programs(rules, _) | Task::Interactive(rules, _)) = task else {
            return;
        };
        if let Some(cpu_ms) = inferred_ms {
            rules.limits.cpu_ms = cpu_ms;
            rules.has_time_limit = true;
        } else if source.roles.timing.is_some() {
            let message = format!(
                "the package sets no time limit, and none of its accepted programs could be run to work one out, so it is {} s. \
                 Set `time_limit_seconds`",
                seconds(rules.limits.cpu_ms)
            );
            self.notices
                .push(Notice::warning(source.settings_path.clone(), message));
        }
    }

    /// Drops the cases that failed vetting, and gives the rest any answers that the teacher's
    /// solution made.
    fn sound_cases(
        &mut self,
        source: &ProblemSource,
        cases: Vec<Case>,
        results: Vec<Vetted>,
        region: Region,
    ) -> Result<Vec<Case>> {
        let input_paths: HashMap<_, _> = source
            .known
            .iter()
            .map(|case| (&case.id, &case.input_path))
            .collect();
        let mut sound = Vec::new();
        for (case, result) in cases.into_iter().zip(results) {
            match result {
                Vetted::Sound { made_answer: None } => sound.push(case),
                Vetted::Sound {
                    made_answer: Some(answer),
                } => {
                    sound.push(Case {
                        key: self.with_answer(&case.key, answer, region)?,
                        ..case
                    });
                }
                Vetted::Faulty(cause) => {
                    let message = format!("{cause} (the case is set aside)");
                    self.notices
                        .push(Notice::error(input_paths[&case.id].clone(), message));
                }
                Vetted::Unknown => {}
            }
        }
        Ok(sound)
    }

    /// Returns `key` with the answer that the teacher's solution printed. The key from the last
    /// scan is reused if possible, so that the answer is not read from the store again.
    fn with_answer(
        &mut self,
        key: &AnswerKey,
        answer: Blob,
        region: Region,
    ) -> Result<Arc<AnswerKey>> {
        if let Some(known) = self.before.library.keys.get(&key.digest_with(answer)) {
            return Ok(known.clone());
        }
        let printed = self.runs.read(answer)?;
        let answer = key.comparison.decode(&printed, region).bytes().to_owned();
        Ok(Arc::new(AnswerKey::from_teacher(
            key.input.to_vec(),
            answer,
            key.comparison,
            region,
        )))
    }

    /// Learns what the teacher's wrong programs print. Grades do not depend on that, so the problem
    /// does not wait for these runs, and a wrong program that cannot be built is only a warning.
    fn try_mistakes(&mut self, source: &ProblemSource, problem: &mut Problem) -> Result<()> {
        let step = |known: &Facts| grading::try_mistakes(problem, &source.roles, known);
        let tried = self.runs.vet(&source.id, self.library, &step)?;
        for fault in &tried.tool_faults {
            let path = self.paths.shown(&source.path).join(&fault.tool);
            self.notices
                .push(Notice::warning(path, fault.cause.as_str()));
        }
        if !tried.is_waiting {
            problem.mistakes = tried.mistakes.into();
        }
        Ok(())
    }

    fn add_to_library(&mut self, cases: &[Case]) {
        for case in cases {
            Arc::make_mut(self.library).add(&case.key);
        }
    }
}

/// Whether any of the teacher's programs has to be built or run before the problem is ready.
fn needs_runs(read: &ReadProblem) -> bool {
    let roles = &read.roles;
    let task = &read.unvetted.task;
    let infers_time_limit = roles.timing.is_some() && task.program_rules().is_some();
    read.has_cases()
        && (roles.solution.is_some()
            || roles.generator.is_some() && read.has_personal_cases()
            || !roles.validators.is_empty()
            || !roles.mistakes.is_empty()
            || task.checker_program().is_some()
            || infers_time_limit)
}

/// Hashes every result of vetting that a student's results depend on.
fn change_hash(vetted: &VettedProblem) -> u64 {
    let problem = &vetted.problem;
    let cases: Vec<_> = problem
        .cases
        .iter()
        .map(|case| (&case.id, case.key.digest))
        .collect();
    let case_ids: Vec<_> = vetted.case_ids().collect();
    let limits = problem.task.program_rules().map(|rules| rules.limits);
    quick_hash((
        cases,
        case_ids,
        limits,
        vetted.readiness,
        problem.mistakes.len(),
    ))
}

/// Reports a fault in one of the teacher's programs. The only harmless fault is a package's
/// validator that cannot be run, and the cases are then used without validation.
fn tool_notice(source: &ProblemSource, fault: &ToolFault, paths: &Paths) -> Notice {
    let path = paths.shown(&source.path).join(&fault.tool);
    if fault.is_harmless {
        Notice::warning(
            path,
            format!("the inputs are not validated, because {}", fault.cause),
        )
    } else {
        Notice::error(path, fault.cause.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::problems::ProblemFolder;

    /// Supplies no run, so a problem that needs one has to wait.
    struct NoRuns;

    impl ToolRuns for NoRuns {
        fn vet(&mut self, _: &ProblemId, _: &Arc<Library>, step: VettingStep) -> Result<Vetting> {
            Ok(step(&Facts::default()).0)
        }

        fn read(&mut self, _: Blob) -> Result<Vec<u8>> {
            anyhow::bail!("nothing has run")
        }
    }

    /// Vets a problem with one case and these settings, and gives a catalog that a later call can
    /// fall back on.
    fn vetted(settings: &str, before: &Catalog) -> Catalog {
        let workspace = tempfile::tempdir().unwrap();
        let problem = workspace.path().join("problems/p");
        std::fs::create_dir_all(&problem).unwrap();
        for (name, content) in [
            ("problem.toml", settings),
            ("1.in", "1\n"),
            ("1.ans", "2\n"),
            ("valid.py", "pass\n"),
        ] {
            std::fs::write(problem.join(name), content).unwrap();
        }
        let config_file = workspace.path().join("config.toml");
        std::fs::write(&config_file, "").unwrap();
        let config = Config::load(&config_file).unwrap();
        let catalog = Catalog::read(&config)
            .vet(&config.paths, before, &mut NoRuns)
            .unwrap();
        let (problems, mut catalog) = catalog.begin_step();
        catalog
            .folders
            .extend(problems.into_iter().map(|vetted| ProblemFolder {
                starter_code: Default::default(),
                vetted,
                revisions: HashMap::new(),
            }));
        catalog
    }

    #[test]
    fn a_problem_that_waits_for_a_run_is_graded_as_it_last_was_or_not_at_all() {
        let needs_a_run = "points = 7\nvalidator = \"valid.py\"";
        let first = vetted(needs_a_run, &Catalog::default());
        assert_eq!(first.folders[0].readiness, Readiness::Waiting);
        assert!(!first.folders[0].has_cases());

        let ready = vetted("points = 5", &first);
        assert_eq!(ready.folders[0].readiness, Readiness::Ready);

        let edited = vetted(needs_a_run, &ready);
        let outdated = &edited.folders[0];
        assert_eq!(
            outdated.readiness,
            Readiness::Outdated {
                keeps_personal_cases: false
            }
        );
        assert_eq!(outdated.problem.points, 5.0);
        assert!(
            edited
                .library
                .keys
                .contains_key(&outdated.problem.cases[0].key.digest)
        );
    }

    #[test]
    fn a_problem_with_faulty_settings_is_set_aside_and_still_knows_its_cases() {
        let ready = vetted("", &Catalog::default());
        let broken = &vetted("points = \"many\"", &ready).folders[0];
        assert_eq!(broken.readiness, Readiness::SetAside);
        assert!(!broken.has_cases());
        assert_eq!(broken.case_ids().count(), 1);
    }
}

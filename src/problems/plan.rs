//! Works out everything about a problem that does not depend on the contents of its cases.

use std::sync::Arc;

use super::definition::{Definition, DefinitionBuilder};
use super::examples::{self, Examples};
use super::files::Files;
use super::handout;
use super::layout::{AnswerSource, CaseOrder, Layout, LayoutStyle};
use super::package::{self, Package};
use crate::check::Comparison;
use crate::config::{PERSONAL, ProblemSettings};
use crate::grading::{CaseSetup, Scoring, Task};
use crate::model::{CaseId, Handout, Level, Notice, ProblemId, ShownPath};
use crate::workspace::Entry;
use crate::workspace::teacher_file::Unread;

/// How one case's output is compared, and the arguments and files with which the case is run.
pub type Setup = (Comparison, Arc<CaseSetup>);

/// A problem's programs, cases, scoring and handout, before any case has been read.
pub struct Plan<'a> {
    pub definition: Definition,
    pub layout: Layout<'a>,
    pub order: CaseOrder,
    pub scoring: Scoring,
    /// One setup for each of `layout.cases`, in the same order.
    pub setups: Vec<Setup>,
    pub examples: Examples,
    pub handout: Handout,
    /// The reason why the problem cannot be graded, if any. The other fields are then incomplete,
    /// but suffice to go on storing attempts.
    pub fault: Option<Unread>,
}

impl<'a> Plan<'a> {
    pub fn of(
        problem: &ProblemId,
        settings: &ProblemSettings,
        settings_path: &ShownPath,
        settings_file: Option<&Entry>,
        files: &mut Files<'a>,
    ) -> Self {
        let order = if package::follows_the_format(files) {
            package::forget_ignored(files);
            CaseOrder::Lexicographic
        } else {
            CaseOrder::Natural
        };
        let mut builder = DefinitionBuilder {
            problem,
            settings,
            settings_path,
            files,
        };
        let mut definition = builder.without_programs();
        let is_package = package::is_package(builder.files);
        let package = is_package
            .then(|| Package::read(&mut builder, &mut definition))
            .transpose();
        let package =
            package.and_then(|package| builder.add_programs(&mut definition).map(|()| package));

        let folder = builder.files.config.paths.shown(builder.files.folder);
        let found = handout::read(builder.files);
        let mut layout = if is_package {
            package::layout(builder.files, &folder)
        } else {
            let mut rest = builder.files.below("");
            rest.retain(|file| {
                // After a fault, not all of the teacher's programs are known. Leave out all source
                // code then, so that no program is wrongly reported as unused.
                let is_program = definition.program_files.contains(&file.path)
                    || package.is_err() && crate::names::is_source_code(&file.path);
                !is_program
                    && !found.paths.contains(&file.path)
                    && !file.path.starts_with("submissions/")
                    && settings_file.is_none_or(|it| it.path != file.path)
            });
            let solver = settings
                .solver
                .map(|_| AnswerSource::BuiltInSolver)
                .or(settings
                    .solution
                    .as_ref()
                    .map(|_| AnswerSource::TeachersSolution));
            Layout::of(
                rest,
                solver.map_or(LayoutStyle::NeedsAnswerFiles, LayoutStyle::Solved),
                &folder,
            )
        };
        layout.cases.sort_by(|a, b| order.compare(&a.id, &b.id));
        layout.notices.extend(found.notices);
        let usual = (settings.comparison.unwrap_or_default(), Arc::default());
        let mut plan = Self {
            definition,
            scoring: Scoring::Each,
            setups: vec![usual; layout.cases.len()],
            layout,
            order,
            examples: Examples::default(),
            handout: found.handout,
            fault: None,
        };
        plan.fault = package
            .and_then(|package| plan.complete(&mut builder, package))
            .err();
        plan
    }

    /// Adds the parts that depend on the list of cases or on the package: the scoring, the example
    /// programs and each case's setup.
    fn complete(
        &mut self,
        builder: &mut DefinitionBuilder,
        package: Option<Package>,
    ) -> Result<(), Unread> {
        let cases: Vec<_> = self
            .layout
            .cases
            .iter()
            .map(|case| case.id.clone())
            .collect();
        if let Some(package) = &package {
            package.fill_in(&mut self.handout, builder.files, &cases);
        }
        let own_scoring = builder.scoring(&[&cases[..], &builder.settings.personal].concat())?;
        self.examples = examples::read(builder.files, package.as_ref());
        if let Some(package) = &package {
            (self.setups, self.scoring) =
                package.test_data(builder, &self.definition, &cases, own_scoring.is_some())?;
            self.definition.roles.timing = package
                .timing(&self.examples)
                .filter(|_| !self.definition.roles.rules.has_time_limit);
            // A fault in the examples matters to students only if their time limit depends on it.
            let Definition { task, roles, .. } = &self.definition;
            if task.program_rules().is_some() && !roles.rules.has_time_limit {
                let faults = self.examples.faults.iter().cloned();
                builder.files.warnings.extend(faults.map(|fault| Notice {
                    level: Level::Warning,
                    ..fault
                }));
            }
        }
        // Generated cases have no settings of their own, so they use those of the last case.
        if let Some(last) = self.setups.last() {
            (
                self.definition.roles.comparison,
                self.definition.roles.setup,
            ) = last.clone();
        }
        self.scoring = own_scoring.unwrap_or(std::mem::take(&mut self.scoring));
        match self.why_not_personal(builder.settings, &cases) {
            Some(fault) => Err(Notice::error(builder.settings_path.clone(), fault).into()),
            None => Ok(()),
        }
    }

    /// Returns an error message if the settings ask for personal cases and the problem cannot have
    /// them.
    fn why_not_personal(&self, settings: &ProblemSettings, shared: &[CaseId]) -> Option<String> {
        let first = settings.personal.first()?;
        let Definition { task, roles, .. } = &self.definition;
        if matches!(task, Task::Interactive(..)) {
            Some("an interactive problem's inputs cannot be handed out; remove `personal`".into())
        } else if roles.solver.is_none() && (roles.generator.is_none() || roles.solution.is_none())
        {
            Some("`personal` needs a `generator` to make the inputs and a `solution` to answer them; name both".into())
        } else if let Some(case) = shared.iter().find(|case| settings.personal.contains(case)) {
            Some(format!(
                "`personal` makes a case called {case}, but a case already has that name; rename the existing case"
            ))
        } else {
            let fault = format!(
                "personal cases are in no group, and would earn nothing; give [groups.{PERSONAL}] its `points`"
            );
            (!self.scoring.counts(first)).then_some(fault)
        }
    }
}

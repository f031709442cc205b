//! Everything about a problem that can be told before its cases are read.

use std::sync::Arc;

use super::definition::{Definer, Definition};
use super::examples::{self, Examples};
use super::files::Files;
use super::handout;
use super::layout::{Layout, Solver, Style};
use super::package::{self, Package};
use crate::check::Comparison;
use crate::config::{PERSONAL, ProblemSettings};
use crate::grading::{CaseSetup, Scoring, Task};
use crate::model::{CaseId, Handout, Notice, ProblemId, ShownPath};
use crate::workspace::Entry;
use crate::workspace::teacher_file::Unread;

pub type Setup = (Comparison, Arc<CaseSetup>);

pub struct Plan<'a> {
    pub definition: Definition,
    pub layout: Layout<'a>,
    pub scoring: Scoring,
    /// For each case of the layout.
    pub setups: Vec<Setup>,
    pub examples: Examples,
    pub handout: Handout,
    /// What sets the problem aside. The rest is then only enough to go on storing attempts.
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
        let mut definer = Definer {
            problem,
            settings,
            settings_path,
            files,
        };
        let (mut definition, is_package) = (definer.plain(), package::is_package(definer.files));
        let package = is_package
            .then(|| Package::read(&mut definer, &mut definition))
            .transpose();
        let package =
            package.and_then(|package| definer.add_programs(&mut definition).map(|()| package));

        let folder = definer.files.config.paths.shown(definer.files.folder);
        let found = handout::read(definer.files);
        let mut layout = if is_package {
            package::layout(definer.files, &folder)
        } else {
            let mut rest = definer.files.below("");
            rest.retain(|file| {
                let is_program = definition.program_files.contains(&file.path)
                    || package.is_err() && crate::names::is_source_code(&file.path);
                !is_program
                    && !found.paths.contains(&file.path)
                    && !file.path.starts_with("submissions/")
                    && settings_file.is_none_or(|it| it.path != file.path)
            });
            let solver = settings
                .solver
                .map(|_| Solver::BuiltIn)
                .or(settings.solution.as_ref().map(|_| Solver::Teachers));
            Layout::of(rest, solver.map_or(Style::Answered, Style::Solved), &folder)
        };
        layout.notices.extend(found.notices);
        let usual = (settings.comparison.unwrap_or_default(), Arc::default());
        let mut plan = Self {
            definition,
            scoring: Scoring::Each,
            setups: vec![usual; layout.cases.len()],
            layout,
            examples: Examples::default(),
            handout: found.handout,
            fault: None,
        };
        plan.fault = package
            .and_then(|package| plan.complete(&mut definer, package))
            .err();
        plan
    }

    fn complete(&mut self, definer: &mut Definer, package: Option<Package>) -> Result<(), Unread> {
        let cases: Vec<_> = self
            .layout
            .cases
            .iter()
            .map(|case| case.id.clone())
            .collect();
        let own = definer.scoring(&[&cases[..], &definer.settings.personal].concat())?;
        self.examples = examples::read(definer.files, package.as_ref());
        if let Some(package) = &package {
            (self.setups, self.scoring) =
                package.test_data(definer, &self.definition, &cases, own.is_some())?;
            self.definition.roles.timing = package
                .timing(&self.examples)
                .filter(|_| !self.definition.roles.rules.has_time_limit);
        }
        if let Some(last) = self.setups.last() {
            (
                self.definition.roles.comparison,
                self.definition.roles.setup,
            ) = last.clone();
        }
        self.scoring = own.unwrap_or(std::mem::take(&mut self.scoring));
        match self.why_not_personal(definer.settings, &cases) {
            Some(fault) => Err(Notice::error(definer.settings_path.clone(), fault).into()),
            None => Ok(()),
        }
    }

    fn why_not_personal(&self, settings: &ProblemSettings, shared: &[CaseId]) -> Option<String> {
        let (first, Definition { task, roles, .. }) =
            (settings.personal.first()?, &self.definition);
        if matches!(task, Task::Interactive(..)) {
            Some("an interactive problem's inputs cannot be handed out; remove `personal`".into())
        } else if roles.solver.is_none() && (roles.generator.is_none() || roles.solution.is_none())
        {
            Some("`personal` needs a `generator` to make the inputs and a `solution` to answer them; name both".into())
        } else if let Some(case) = shared.iter().find(|case| settings.personal.contains(case)) {
            Some(format!(
                "`personal` makes a case called {case}, and there is one already; rename that one"
            ))
        } else {
            let fault = format!(
                "personal cases are in no group, and would earn nothing; give [groups.{PERSONAL}] its `points`"
            );
            (!self.scoring.counts(first)).then_some(fault)
        }
    }
}

//! `audit`: finds out whether a problem's cases, limits and checker tell right programs from wrong
//! ones.
//!
//! There are two parts. [`mistakes`] checks that some case catches each known mistake, and
//! [`examples`] runs the teacher's example programs and checks their verdicts.

mod examples;
mod mistakes;

pub use examples::ExampleAudit;
pub use mistakes::{MistakeAudit, MistakeTrial};

use anyhow::Result;

use crate::config::Config;
use crate::judge::ToolRunner;
use crate::model::Notice;
use crate::problems::{Catalog, VettedCatalog, VettedProblem};

pub struct ProblemAudit<'a> {
    pub problem: &'a VettedProblem,
    /// The problem's errors. If one of the teacher's wrong programs could not be run, its warnings
    /// are here too.
    pub notices: Vec<&'a Notice>,
    /// `None` if the problem has no known mistake.
    pub mistakes: Option<MistakeAudit<'a>>,
    /// `None` if the problem has no example program, or no case to run one on.
    pub examples: Option<ExampleAudit<'a>>,
}

/// Audits the problem that the teacher named, or else all of them. Running a problem's examples
/// takes a while, so `on_audit` is given each result as soon as it is ready.
pub fn audit(
    config: &Config,
    typed_problem: Option<&str>,
    mut on_audit: impl FnMut(&ProblemAudit) -> Result<()>,
) -> Result<()> {
    let mut catalog = Catalog::read(config);
    if let Some(typed) = typed_problem {
        let chosen = catalog.find(typed)?.id.clone();
        catalog.folders.retain(|problem| problem.id == chosen);
    }
    for problem in catalog
        .folders
        .iter_mut()
        .filter(|problem| !problem.examples.all.is_empty())
    {
        problem.take_programs();
    }
    let mut runner = ToolRunner::new(config);
    let catalog = catalog.vet(&config.paths, &Catalog::default(), &mut runner)?;
    for problem in &catalog.folders {
        on_audit(&ProblemAudit {
            problem,
            notices: notices(&catalog, problem),
            mistakes: MistakeAudit::of(problem),
            examples: ExampleAudit::of(problem, &catalog.library, &mut runner)?,
        })?;
    }
    Ok(())
}

impl ProblemAudit<'_> {
    /// Whether the audit fails. An error notice fails the audit only if the problem has no built-in
    /// solver. For a built-in puzzle, errors are shown but do not count.
    pub fn has_findings(&self) -> bool {
        has_untried_mistake(self.problem)
            || !self.notices.is_empty() && self.problem.settings.solver.is_none()
            || self
                .mistakes
                .as_ref()
                .is_some_and(|audit| audit.surviving().next().is_some())
            || self
                .examples
                .as_ref()
                .is_some_and(|audit| audit.agreeing() < audit.results.len())
    }
}

fn notices<'a>(catalog: &'a VettedCatalog, problem: &'a VettedProblem) -> Vec<&'a Notice> {
    let own = catalog
        .notices
        .iter()
        .filter(|notice| notice.problem.as_ref() == Some(&problem.id));
    // If a wrong program could not be run, the reason is in a warning, so show warnings too.
    let shown = own.filter(|notice| notice.is_error() || has_untried_mistake(problem));
    shown.chain(&problem.examples.faults).collect()
}

/// Whether the teacher has named a mistake whose program could not be run.
fn has_untried_mistake(vetted: &VettedProblem) -> bool {
    vetted.problem.mistakes.len() < vetted.roles.mistakes.len()
}

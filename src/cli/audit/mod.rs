//! `audit`: whether a problem's cases, limits and checker tell right programs from wrong ones.

mod examples;
mod mistakes;

use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::check::Suspect;
use crate::config::Config;
use crate::judge::ToolRunner;
use crate::problems::Catalog;
use crate::report::text::notices;

/// Run a problem's example programs, and list the known mistakes that its cases fail to catch
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge audit 1941 --all")]
pub struct Args {
    /// Every problem if absent
    problem: Option<String>,
    /// Also list what is as it should be
    #[arg(long)]
    all: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let (config, ink) = (Config::load(config)?, output::ink());
        let mut catalog = Catalog::read(&config);
        if let Some(chosen) =
            self.problem.as_deref().map(|typed| catalog.find(typed).map(|it| it.id.clone())).transpose()?
        {
            catalog.folders.retain(|folder| folder.id == chosen);
        }
        catalog
            .folders
            .iter_mut()
            .filter(|folder| !folder.examples.all.is_empty())
            .for_each(|folder| folder.take_programs());
        let mut tool_runner = ToolRunner::new(&config);
        let catalog = catalog.vet(&config.paths, &Catalog::default(), &mut tool_runner)?;

        let (mut has_printed, mut has_found) = (false, false);
        for folder in &catalog.folders {
            let lacks_a_mistake = folder.problem.mistakes.len() < folder.roles.mistakes.len();
            has_found |= lacks_a_mistake;
            let errors = catalog
                .notices
                .iter()
                .filter(|it| (it.is_error() || lacks_a_mistake) && it.problem.as_ref() == Some(&folder.id));
            let errors: Vec<_> = errors.chain(&folder.examples.faults).collect();
            output::remark(&notices(errors.iter().copied(), output::error_ink()));
            has_found |= !errors.is_empty() && folder.settings.solver.is_none();
            let (problem, roles) = (&folder.problem, &folder.roles);
            let (suspects, can_generate) = (
                Suspect::all(roles.solver, &problem.mistakes, &[]),
                roles.solver.is_some() || roles.generator.is_some(),
            );
            let mut sections =
                Vec::from_iter(mistakes::section(problem, suspects, can_generate, self.all, ink));
            if !folder.examples.all.is_empty() && !folder.problem.cases.is_empty() {
                sections.push(examples::section(&mut tool_runner, &catalog, folder, self.all, ink)?);
            }
            for (section, is_amiss) in sections {
                output::print(format!("{}{section}", if has_printed { "\n" } else { "" }))?;
                (has_printed, has_found) = (true, has_found || is_amiss);
            }
        }
        if !has_printed && !has_found {
            output::print(
                "Nothing to audit: that takes cases, and a built-in solver, named mistakes or example programs in submissions/accepted/.\n",
            )?;
        }
        Ok(Exit::found_if(has_found))
    }
}

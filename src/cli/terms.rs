//! `dropjudge terms`: prints one student's terms on a problem, and where each came from.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::commands::terms::{self, Explanation};
use crate::config::Config;
use crate::judge::Course;
use crate::model::Notice;
use crate::report::json;
use crate::report::text::{Table, Tone};

/// Show the rules that hold for one student on one problem, and where each is set
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge terms ann boggle")]
pub struct Args {
    /// The student's id, folder or name
    student: String,
    /// The problem
    problem: String,
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let course = Course::read(Config::load(config)?)?;
        let student = course.enrolment.find(&self.student)?;
        let problem = course.catalog.find(&self.problem)?;
        let Explanation { rules, report } = terms::explain(&course, problem, student)?;
        if self.json {
            let reply = serde_json::json!({ "version": json::VERSION, "terms": rules });
            output::print(json::to_bytes(&reply))?;
        } else {
            let mut table = Table::with_numbers_in([]);
            table.add(["rule", "value", "from"].map(|title| (Tone::Strong, title.into())));
            for rule in rules {
                let from = if rule.from.is_empty() {
                    "the default".into()
                } else {
                    rule.from.join("; ")
                };
                table.add([rule.rule.into(), rule.value, from].map(|cell| (Tone::Normal, cell)));
            }
            output::print(table.render("", output::ink()))?;
            if !report.is_empty() {
                output::print(format!(
                    "\nThe student's report says:\n  {}\n",
                    report.join("\n  ")
                ))?;
            }
        }
        let concerns_the_problem =
            |notice: &&Notice| notice.problem.as_ref().is_none_or(|it| *it == problem.id);
        let has_errors = output::errors(course.catalog.notices.iter().filter(concerns_the_problem));
        Ok(Exit::found_if(has_errors))
    }
}

//! `dropjudge staff`: gives assistants their own addresses for the dashboard.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Exit, output};
use crate::commands::staff;
use crate::config::Config;
use crate::intake::Enrolment;
use crate::judge::open_store;
use crate::report::json;
use crate::report::text::{Table, Tone};
use crate::text;
use crate::web::DashboardAddress;
use crate::workspace::ReadRules;

/// Give an assistant their own address for the dashboard, or take it back
///
/// An assistant can see their students' work, secret cases included, and can make and
/// revoke grants for them. They cannot see students' private links, and cannot
/// rejudge, accept changes, freeze a problem or download grades.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge staff add \"Friday assistant\" --section Friday"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an assistant, and print their address. It is shown only this once
    Add {
        /// The name that their grants are recorded under
        name: String,
        /// Limit them to this section of the roster. May be given several times
        #[arg(long = "section", value_name = "S")]
        sections: Vec<String>,
    },
    /// List the assistants and their sections
    List {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove an assistant. Their address stops working at once, and their grants stay
    Remove {
        /// The assistant's name
        name: String,
    },
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let store = open_store(&config)?;
        match self.action {
            Action::Add { name, sections } => {
                let address = DashboardAddress::of(&config)?.context(
                    "the dashboard is off. Add listen = \"127.0.0.1:8941\" under [dashboard] in config.toml",
                )?;
                let enrolment = Enrolment::read(
                    &config,
                    &store,
                    &ReadRules::default(),
                    &Enrolment::default(),
                )?;
                let token = staff::add(&store, &name, &sections)?;
                output::print(address.with(&token) + "\n")?;
                for warning in staff::empty_sections(&enrolment, &sections) {
                    output::warn(&warning);
                }
            }
            Action::List { json: true } => {
                let list =
                    serde_json::json!({ "version": json::VERSION, "staff": store.assistants()? });
                output::print(json::to_bytes(&list))?;
            }
            Action::List { json: false } => {
                let mut table = Table::with_numbers_in([]);
                table.add(["name", "sections"].map(|title| (Tone::Strong, title.into())));
                for assistant in store.assistants()? {
                    let sections = match &assistant.sections[..] {
                        [] => "the whole class".into(),
                        sections => text::visible(&sections.join(", ")).into_owned(),
                    };
                    table.add([assistant.name, sections].map(|cell| (Tone::Normal, cell)));
                }
                output::print(table.render("", output::ink()))?;
            }
            Action::Remove { name } => {
                let removed = staff::remove(&store, &name)?;
                output::print(format!(
                    "The address of {} no longer works.\n",
                    removed.name
                ))?;
            }
        }
        Ok(Exit::Fine)
    }
}

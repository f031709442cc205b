//! `dropjudge links`: prints each student's link to the portal, as CSV or JSON.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Exit, output};
use crate::config::Config;
use crate::intake::Enrolment;
use crate::judge::open_store;
use crate::lms::sheet;
use crate::report::json;
use crate::web::Links;
use crate::workspace::ReadRules;

/// Print each student's private link to the portal, as CSV for a mail merge
///
/// The portal is the web page where students hand in work and read their results.
/// Anyone who has a link can act as that student, so send each student only their
/// own. A student who has dropped the class, by the roster's `status`, is left out.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge links > links.csv"
)]
pub struct Args {
    /// Print the links as JSON
    #[arg(long)]
    json: bool,
    /// Replace this student's link first, for example if it has leaked. The old link stops working
    #[arg(long, value_name = "STUDENT")]
    renew: Option<String>,
}

/// The output of `links --json`. Scripts rely on it, so fields may be added, but never renamed or
/// removed.
#[derive(Serialize)]
struct LinksJson<'a> {
    version: u32,
    links: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    student: &'a str,
    name: Option<&'a str>,
    link: String,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let store = open_store(&config)?;
        let links = Links::of(&config)?.context(
            "the portal is off. Add listen = \"127.0.0.1:8942\" under [portal] in config.toml",
        )?;
        let enrolment = Enrolment::read(
            &config,
            &store,
            &ReadRules::default(),
            &Enrolment::default(),
        )?;
        if let Some(typed) = &self.renew {
            let student = &enrolment.find(typed)?.student.id;
            enrolment.end_links(student, &store)?;
            output::remark(&format!(
                "The old link of {student} has ended, and no longer opens the portal.\n"
            ));
            if let Some(note) = enrolment.dropped_note(student) {
                output::warn(&note);
            }
        }
        let secrets = enrolment.links(&enrolment.students.keys().collect::<Vec<_>>(), &store)?;
        let rows = enrolment
            .students
            .values()
            .zip(&secrets)
            .map(|(enrolled, secret)| Row {
                student: enrolled.student.id.as_str(),
                name: enrolled.student.name.as_deref(),
                link: links.with(secret),
            });
        if self.json {
            output::print(json::to_bytes(&LinksJson {
                version: json::VERSION,
                links: rows.collect(),
            }))?;
        } else {
            let cells =
                |cells: [&str; 3]| cells.map(|cell| sheet::as_text(cell).into_owned()).to_vec();
            let rows =
                rows.map(|row| cells([row.student, row.name.unwrap_or_default(), &row.link]));
            output::print(sheet::write(
                [cells(["student", "name", "link"])].into_iter().chain(rows),
            ))?;
        }
        let has_errors = output::errors(&enrolment.notices);
        if secrets.is_empty() && enrolment.dropped.is_empty() {
            output::warn(
                "the class is empty. Name a `roster` under [class], or give each student a folder in submissions/",
            );
        }
        Ok(Exit::found_if(has_errors))
    }
}

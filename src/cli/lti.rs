//! `dropjudge lti`: connects the workspace to Moodle or Canvas, and sends scores there.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Exit, grade, output};
use crate::config::{BaseUrl, Config, Lti};
use crate::judge::{Course, Depth, open_store};
use crate::lti::{Route, ToolKey};
use crate::platform::{self, Overwrite, SyncReport, invitations};
use crate::text::{count, visible};
use crate::web::Links;
use crate::workspace::DaemonLock;

/// The most scores that `sync` lists one by one.
const MAX_LISTED: usize = 50;

/// Connect to Moodle or Canvas, so that students come in by a click and scores go back
///
/// This uses LTI 1.3. Start with `dropjudge lti setup`. docs/lti.md has every step.
#[derive(clap::Args)]
#[command(verbatim_doc_comment, after_help = "Example:\n  dropjudge lti setup")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print what Moodle or Canvas needs to know: a one-time address to register at, and the
    /// addresses and the public key for setting up by hand
    Setup,
    /// Read the member list, and send every score that the platform lacks. The exit status is 1 if a
    /// score is refused or is still waiting
    Sync {
        /// Also send the grades that are kept back, and replace those that a teacher has changed by hand
        /// on the platform. Name some students, or none for the whole class
        #[arg(long, value_name = "STUDENT", num_args = 0..)]
        overwrite: Option<Vec<String>>,
    },
    /// Forget which account on the platform is this student's, and end the student's link. The next
    /// account that comes in with the student's id is then taken for the student
    Unlink {
        /// The student's id or name
        student: String,
    },
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        match self.action {
            Action::Setup => setup(&config),
            Action::Sync { overwrite } => {
                let overwrite = match overwrite {
                    Some(students) if students.is_empty() => Overwrite::Everyone,
                    students => Overwrite::Only(students.unwrap_or_default()),
                };
                let grade = |config| grade::with_progress(config, Depth::Verdicts);
                print_sync(&platform::sync(config, overwrite, grade)?)
            }
            Action::Unlink { student } => unlink(config, &student),
        }
    }
}

fn setup(config: &Config) -> Result<Exit> {
    let store = open_store(config)?;
    let links = Links::of(config)?.context(
        "the portal is off, and launches go through it. Add listen = \"127.0.0.1:8942\" under [portal] in config.toml",
    )?;
    let portal = links.base();
    let public_key = ToolKey::load(&config.paths.state)?.public_pem()?;
    let invitation = invitations::invite(&store, portal)?;
    output::print(instructions(portal, &invitation, &public_key))?;
    let is_in_use = |settings: &String| {
        config
            .platform()
            .is_some_and(|it| settings.contains(&format!("client_id = \"{}\"", it.client_id)))
    };
    if let Some(settings) = store.registered_settings()?.filter(|it| !is_in_use(it)) {
        let place = if config.lti == Lti::Off {
            "to config.toml"
        } else {
            "to config.toml, in place of its [lti] table"
        };
        output::print(format!(
            "\nA platform has already registered this tool. To use that registration, add these lines {place}:\n\n{settings}"
        ))?;
    }
    if portal.is_loopback() {
        output::warn(
            "only this machine can reach these addresses. Serve the portal through an https proxy, and give its address as `url` under [portal]",
        );
    } else if !portal.is_encrypted {
        output::warn(
            "the portal's address is not https, so browsers will refuse to show it inside the platform. Give an https address as `url` under [portal]",
        );
    }
    if DaemonLock::holder(&config.paths.state)?.is_none() {
        output::warn(
            "these addresses answer only while the daemon runs; `dropjudge start` starts it",
        );
    }
    Ok(Exit::Fine)
}

fn instructions(portal: &BaseUrl, invitation: &str, public_key: &str) -> String {
    let [login, launch, keys] =
        [Route::Login, Route::Launch, Route::Keys].map(|route| route.url(portal));
    let days = invitations::LIFE_DAYS;
    format!(
        "To register automatically, give this address to the platform's administrator. It works once, within {days} days:\n\
         \n  {invitation}\n\
         \nTo set the tool up by hand instead, enter these:\n\
         \n  Tool URL and redirection URI  {launch}\
         \n  Initiate login URL            {login}\
         \n  Public keyset URL             {keys}\n\
         \nIf the platform cannot fetch the keyset, paste this public key instead:\n\
         \n{public_key}"
    )
}

fn print_sync(report: &SyncReport) -> Result<Exit> {
    let mut lines = vec![format!(
        "The platform's course has {} of the {} here, and {} for scores.",
        report.matched_students,
        count(report.students, "student"),
        count(report.columns, "column"),
    )];
    lines.push(format!(
        "Sent {}{}",
        count(report.sent.len(), "score"),
        if report.sent.is_empty() { "." } else { ":" }
    ));
    lines.extend(
        report
            .sent
            .iter()
            .take(MAX_LISTED)
            .map(|sent| format!("  {sent}")),
    );
    if let more @ 1.. = report.sent.len().saturating_sub(MAX_LISTED) {
        lines.push(format!("  and {more} more"));
    }
    lines.push(format!("In all: {}.", report.counts));
    lines.extend(report.warnings.iter().map(|it| visible(it).into_owned()));
    output::print(lines.join("\n") + "\n")?;
    if output::errors(&report.errors) {
        output::warn("these errors may make scores wrong; fix them, and sync again");
    }
    Ok(Exit::found_if(report.is_incomplete))
}

fn unlink(config: Config, typed: &str) -> Result<Exit> {
    open_store(&config)?;
    let course = Course::read(config.clone())?;
    let student = &course.enrolment.find(typed)?.student.id;
    if platform::unlink(&course, student)? == 0 {
        return output::print(format!(
            "No account has come in as {student}, so there was nothing to unlink.\n"
        ))
        .map(|()| Exit::Fine);
    }
    grade::with_progress(config, Depth::Verdicts)?;
    output::print(format!(
        "{student} is unlinked, and their old link has ended. The next account that comes in with their id will be theirs, provided that no other account in the course has that ID number.\n"
    ))?;
    Ok(Exit::Fine)
}

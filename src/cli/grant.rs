//! `dropjudge grant` and `dropjudge grants`: favours to single students.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::commands::grants as explain;
use crate::config::{Config, Time};
use crate::judge::{self, Course, Depth, GrantRequest};
use crate::model::{Effects, GrantId, Period, Points};
use crate::report::{json, text};
use crate::workspace::User;

/// Give one student more time, more attempts, a score or an excuse
///
/// Each grant is stored with who gave it, when and why, and `dropjudge grants` lists
/// them. More time or more attempts never lower a score. A grant applies at once,
/// even to a frozen problem, and even while the daemon runs.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Examples:\n  dropjudge grant ann week3 --extend 2d --reason \"doctor's note\"\n  \
                  dropjudge grant bob --time-factor 1.5\n  dropjudge grant --revoke 7"
)]
pub struct Args {
    /// The student's id, folder or name
    #[arg(required_unless_present = "revoke")]
    student: Option<String>,
    /// A problem or a set. Without one, the grant is for the whole term
    scope: Option<String>,
    #[command(flatten)]
    effects: EffectArgs,
    /// Why the grant is made. Only the staff see this
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    reason: String,
    /// Who makes the grant. By default, your user name on this machine
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Take back the grant with this id. It stays on record
    #[arg(long, value_name = "ID", conflicts_with_all = ["student", "EffectArgs"])]
    revoke: Option<i64>,
}

#[derive(clap::Args)]
struct EffectArgs {
    /// Move the student's deadline by this much, such as 36h or 2d
    #[arg(long, value_name = "DURATION")]
    extend: Option<Period>,
    /// Give a later deadline, such as 2027-03-20T23:59:00+09:00
    #[arg(long, value_name = "TIME")]
    deadline: Option<Time>,
    /// Multiply the time for timed problems, such as by 1.5
    #[arg(long, value_name = "N")]
    time_factor: Option<f64>,
    /// Allow this many more attempts
    #[arg(long, value_name = "N")]
    attempts: Option<u32>,
    /// Give this many more slip days, which are for the whole term
    #[arg(long, value_name = "N")]
    slip_days: Option<u32>,
    /// Let late work earn its full points
    #[arg(long)]
    waive_late: bool,
    /// Set the score on one problem
    #[arg(long, value_name = "N")]
    points: Option<Points>,
    /// Add a comment to the student's report
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
    /// Leave the problem or the set out of the student's total
    #[arg(long)]
    excuse: bool,
}

/// List the grants, oldest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge grants ann")]
pub struct ListArgs {
    /// List only this student's grants
    student: Option<String>,
    /// Print the grants as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        // Grade first, so that the grant is the only cause of the changes that follow it.
        let before = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        let by = self.by.unwrap_or_else(|| User::current().name());
        let said = match self.revoke {
            Some(id) => {
                let (student, grant) = judge::find_grant(&course, GrantId(id))?;
                judge::revoke(&course, &grant, &by)?;
                format!(
                    "Revoked grant {id}, which gave {student} {} for {}.\n",
                    grant.effects, grant.scope
                )
            }
            None => {
                let student = course.enrolment.find(&self.student.unwrap_or_default())?;
                let request = GrantRequest {
                    student,
                    scope: self.scope.as_deref(),
                    effects: self.effects.into(),
                    by: &by,
                    reason: &self.reason,
                };
                let grant = judge::grant(&course, request)?;
                for warning in explain::parts_without_effect(&course, student, &grant)? {
                    output::warn(&warning);
                }
                explain::confirmation(&course, student, &grant)?
            }
        };
        output::print(said)?;
        let after = grade::with_progress(config, Depth::Verdicts)?;
        output::print(explain::moved_scores(&before, &after))?;
        Ok(Exit::Fine)
    }
}

impl From<EffectArgs> for Effects {
    fn from(args: EffectArgs) -> Self {
        Self {
            extend: args.extend,
            deadline: args.deadline.map(|time| time.0),
            time_factor: args.time_factor,
            attempts: args.attempts,
            slip_days: args.slip_days,
            waive_late: args.waive_late,
            points: args.points,
            comment: args.comment,
            excuse: args.excuse,
        }
    }
}

impl ListArgs {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let course = Course::read(Config::load(config)?)?;
        let student = self.student.map(|typed| course.find_scored_student(&typed));
        let grants = judge::list_grants(&course, student.transpose()?.as_ref())?;
        if self.json {
            output::print(json::grants(&grants))?;
        } else if grants.is_empty() {
            output::print("No grants.\n")?;
        } else {
            output::print(text::grants(&grants, output::ink()))?;
        }
        Ok(Exit::Fine)
    }
}

//! `dropjudge status`: prints the state of the daemon and of the queue, as a table or as JSON.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{Exit, output};
use crate::commands::status::{self, OutboxStatus, QueueStatus, WorkspaceStatus};
use crate::daemon::{Status, WatchMode};
use crate::model::local_time;
use crate::report::json;
use crate::report::text::{Ink, Table, Tone};
use crate::text::{count, visible};

/// Show whether the daemon is running, and how it is doing
///
/// Shows the size of the class, the work that is waiting, the last error, and the
/// addresses of the dashboard and the portal. The exit status is 1 if no daemon is
/// running for this workspace.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge status || dropjudge start"
)]
pub struct Args {
    /// Print the status as JSON
    #[arg(long)]
    json: bool,
}

/// The output of `status --json`. Scripts rely on it, so fields may be added, but never renamed or
/// removed.
#[derive(Serialize)]
struct StatusJson<'a> {
    version: u32,
    running: bool,
    pid: Option<u32>,
    dashboard: Option<&'a str>,
    portal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<QueueStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lti: Option<OutboxStatus>,
    #[serde(flatten)]
    details: Option<DetailsJson<'a>>,
}

/// The fields that are present only while a daemon runs.
#[derive(Serialize)]
struct DetailsJson<'a> {
    ready: bool,
    uptime_seconds: i64,
    students: usize,
    problems: usize,
    cases: usize,
    errors: usize,
    warnings: usize,
    queued_students: usize,
    queued_runs: usize,
    watch_mode: &'static str,
    healthy: bool,
    last_error: Option<&'a str>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let WorkspaceStatus {
            daemon: status,
            queue,
            outbox,
        } = status::status(config)?;
        match &status {
            _ if self.json => {
                output::print(json::to_bytes(&to_json(status.as_ref(), queue, outbox)))
            }
            Some(status) => output::print(in_words(
                status,
                queue.as_ref(),
                outbox.as_ref(),
                output::ink(),
            )),
            None => {
                let mut table = Table::default();
                add_outbox_rows(&mut table, outbox.as_ref());
                let outbox = table.render("", output::ink());
                output::print(format!(
                    "No daemon runs here. `dropjudge start` starts one.\n{outbox}"
                ))
            }
        }?;
        Ok(Exit::found_if(status.is_none()))
    }
}

/// Renders the status as a table. A row that has no value is left out.
pub fn in_words(
    status: &Status,
    queue: Option<&QueueStatus>,
    outbox: Option<&OutboxStatus>,
    ink: Ink,
) -> String {
    let Status {
        pid, scan_seconds, ..
    } = status;
    let state = if status.is_ready {
        "running"
    } else {
        "running its first pass"
    };
    let watching = match status.mode {
        WatchMode::Events => format!("events, and a scan every {scan_seconds} s"),
        WatchMode::Degraded => {
            format!(
                "a scan every {scan_seconds} s, as file events will miss some changes; `dropjudge grade` says why"
            )
        }
        WatchMode::Scans => format!("scans alone, every {scan_seconds} s"),
    };
    let last_error = status
        .last_error
        .as_ref()
        .map_or((Tone::Normal, "none".into()), |error| {
            let (tone, standing) = if error.is_over {
                (Tone::Normal, "over")
            } else {
                (Tone::Bad, "still so")
            };
            (
                tone,
                format!(
                    "{} ({standing}): {}",
                    local_time(error.time),
                    visible(&error.message)
                ),
            )
        });
    let counts = |counts: &[(usize, &str)]| {
        counts
            .iter()
            .map(|(number, noun)| count(*number, noun))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let notices_tone = if status.errors > 0 {
        Tone::Bad
    } else {
        Tone::Normal
    };
    let plain = |words| Some((Tone::Normal, words));
    let rows = [
        (
            "Daemon",
            Some((
                Tone::Good,
                format!(
                    "{state}, pid {pid}, up {}",
                    format_duration(uptime_seconds(status))
                ),
            )),
        ),
        (
            "Class",
            plain(counts(&[
                (status.students, "student"),
                (status.problems, "problem"),
                (status.cases, "case"),
            ])),
        ),
        (
            "Notices",
            Some((
                notices_tone,
                counts(&[(status.errors, "error"), (status.warnings, "warning")]),
            )),
        ),
        (
            "Queue",
            plain(counts(&[
                (status.queued_students, "student"),
                (status.queued_runs, "run"),
            ])),
        ),
        (
            "NATS",
            queue.map(|queue| match &queue.fault {
                Some(fault) => (Tone::Bad, format!("programs wait: {}", visible(fault))),
                None => (Tone::Normal, queue.url.clone()),
            }),
        ),
        (
            "Workers",
            queue.map(QueueStatus::workers_in_words).and_then(plain),
        ),
        ("Watch mode", plain(watching)),
        ("Last error", Some(last_error)),
        (
            "Log",
            status
                .log_file
                .as_deref()
                .map(|file| visible(file).into())
                .and_then(plain),
        ),
        ("Dashboard", status.dashboard.clone().and_then(plain)),
        ("Portal", status.portal.clone().and_then(plain)),
    ];
    let mut table = Table::default();
    for (label, value) in rows {
        value
            .into_iter()
            .for_each(|value| table.add([(Tone::Strong, label.into()), value]));
    }
    add_outbox_rows(&mut table, outbox);
    table.render("", ink)
}

fn add_outbox_rows(table: &mut Table, outbox: Option<&OutboxStatus>) {
    let Some(OutboxStatus { counts, faults }) = outbox else {
        return;
    };
    table.add([
        (Tone::Strong, "LTI".into()),
        (Tone::Normal, counts.to_string()),
    ]);
    for fault in faults {
        table.add([
            (Tone::Strong, String::new()),
            (Tone::Caution, visible(fault).into()),
        ]);
    }
}

fn to_json(
    status: Option<&Status>,
    queue: Option<QueueStatus>,
    lti: Option<OutboxStatus>,
) -> StatusJson<'_> {
    let details = status.map(|status| DetailsJson {
        ready: status.is_ready,
        uptime_seconds: uptime_seconds(status),
        students: status.students,
        problems: status.problems,
        cases: status.cases,
        errors: status.errors,
        warnings: status.warnings,
        queued_students: status.queued_students,
        queued_runs: status.queued_runs,
        watch_mode: match status.mode {
            WatchMode::Events => "events",
            WatchMode::Degraded => "degraded",
            WatchMode::Scans => "scans",
        },
        healthy: status.current_fault().is_none(),
        last_error: status
            .last_error
            .as_ref()
            .map(|error| error.message.as_str()),
    });
    StatusJson {
        version: json::VERSION,
        running: status.is_some(),
        pid: status.map(|it| it.pid),
        dashboard: status.and_then(|it| it.dashboard.as_deref()),
        portal: status.and_then(|it| it.portal.as_deref()),
        queue,
        lti,
        details,
    }
}

fn uptime_seconds(status: &Status) -> i64 {
    Timestamp::now()
        .duration_since(status.started)
        .as_secs()
        .max(0)
}

/// Formats a duration roughly, as in `42 s` or `3 h 5 min`.
fn format_duration(seconds: i64) -> String {
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60) {
        (0, 0, 0) => format!("{seconds} s"),
        (0, 0, minutes) => format!("{minutes} min"),
        (0, hours, minutes) => format!("{hours} h {minutes} min"),
        (days, hours, _) => format!("{days} d {hours} h"),
    }
}

//! Checks that the machine has what the workspace needs: disk space, file events and a sandbox.

use std::path::Path;

use rustix::fs::Access;

use super::{Check, failures};
use crate::config::Paths;
use crate::judge::Course;
use crate::model::Language;
use crate::runner::sandbox::{Sandbox, has_per_sandbox_thread_limit};
use crate::text::list;
use crate::workspace::is_network_mount;

const MIN_FREE_MIB: u64 = 100;
const WATCH_LIMIT: &str = "/proc/sys/fs/inotify/max_user_watches";
/// An estimate of the folders that one student has for one problem: the problem's own, `secret/`,
/// and one more. Each folder needs an inotify watch.
const WATCHES_PER_STUDENT_AND_PROBLEM: usize = 3;

/// Checks that the results and state folders can be written, and have room.
pub fn storage(paths: &Paths) -> Vec<Check> {
    let faults = [&paths.results, &paths.state].into_iter().filter_map(|folder| {
        let shown = paths.shown(folder);
        let nearest = nearest_existing(folder);
        let free_mib = rustix::fs::statvfs(nearest).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize) >> 20);
        if !nearest.is_dir() || rustix::fs::access(nearest, Access::WRITE_OK | Access::EXEC_OK).is_err() {
            Some(format!("{shown} cannot be written to. Make it a folder that this user owns"))
        } else if free_mib < MIN_FREE_MIB {
            Some(format!("the disk of {shown} has only {free_mib} MiB free. Free some space"))
        } else if *folder == paths.state && is_network_mount(nearest) {
            Some(format!("{shown} is on a network mount, where a database is not safe. Set `state` under [paths] to a local folder"))
        } else {
            None
        }
    });
    failures(
        faults,
        "there is room to write the results and the history".into(),
    )
}

/// Checks that file events will arrive for every folder, if events are turned on.
pub fn events(course: &Course) -> Check {
    let config = &course.config;
    let paths = &config.paths;
    let mounted = [&paths.problems, &paths.submissions]
        .into_iter()
        .find(|root| is_network_mount(root));
    let needed = (course.enrolment.students.len() + 1)
        * (1 + WATCHES_PER_STUDENT_AND_PROBLEM * course.catalog.folders.len());
    let limit = std::fs::read_to_string(WATCH_LIMIT)
        .ok()
        .and_then(|limit| limit.trim().parse::<usize>().ok());
    match (mounted, limit) {
        _ if !config.use_events => Check::Passed(format!(
            "events are off; the folders are scanned every {} s",
            config.rescan.as_secs()
        )),
        (Some(root), _) => Check::Failed(format!(
            "{} is a network mount, which sends no events. Set `events = false` and `rescan_seconds = 5` under [watch]",
            paths.shown(root)
        )),
        (_, Some(limit)) if limit < needed => Check::Failed(format!(
            "the class needs about {needed} watches, and the limit is {limit}. Run `sysctl fs.inotify.max_user_watches={}`",
            4 * needed
        )),
        _ => Check::Passed("file events can cover the class".into()),
    }
}

/// Checks that the sandbox works, and which languages are installed in it.
pub fn sandbox(course: &Course) -> Vec<Check> {
    let config = &course.config;
    if config.programs.workers == 0 {
        return Vec::new();
    }
    let sandbox = Sandbox::new(&config.paths.private(), config.paths.builds());
    let is_needed = course.catalog.folders.iter().any(|folder| {
        folder.takes_programs()
            || folder.roles.solution.is_some()
            || folder.problem.task.checker_program().is_some()
            || !folder.roles.validators.is_empty()
    });
    match sandbox.finds("sh", &[]) {
        Err(fault) if is_needed => return vec![Check::Failed(fault.to_string())],
        Err(fault) => {
            return vec![Check::Noted(format!(
                "no problem takes programs, so this does no harm: {fault}"
            ))];
        }
        Ok(_) if !is_needed => {
            return vec![Check::Passed(
                "the sandbox works, though no problem takes programs".into(),
            )];
        }
        Ok(_) => {}
    }
    let missing_tool = |language: &Language| {
        language
            .tools()
            .find(|tool| !sandbox.finds(tool, &language.mounts).unwrap_or(false))
            .map(str::to_owned)
    };
    let mut installed = Vec::new();
    let mut checks = Vec::new();
    for language in config.languages.iter() {
        match missing_tool(language) {
            None => installed.push(&language.name),
            Some(tool) => checks.push(Check::Noted(format!(
                "{0} is not installed, so such a program would be JE: the sandbox has no `{tool}`. Install it under /usr, or set \
                 `mounts`, or `extensions = []`, under [languages.{0}]",
                language.name
            ))),
        }
    }
    checks.insert(
        0,
        match installed[..] {
            [] => Check::Failed("the sandbox works, but no language is installed".into()),
            _ => Check::Passed(format!("the sandbox works, with {}", list(installed, 20))),
        },
    );
    if !has_per_sandbox_thread_limit() {
        checks.push(Check::Noted(
            "before Linux 5.14, a program's threads can be limited only loosely. Upgrade the kernel".into(),
        ));
    }
    checks
}

fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|path| path.exists()).unwrap_or(path)
}

//! Checks who else can read an answer or a classmate's work, on this machine or over the network.
//! For files, only the permission bits are checked, and not ACLs.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::net::SocketAddr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Check, failures};
use crate::config::Config;
use crate::judge::Course;
use crate::text::list;
use crate::workspace::User;

/// Looking up an account's groups can be slow, and students' accounts are alike, so only a few are
/// tried.
const MAX_ACCOUNTS_TRIED: usize = 20;
const READ: u32 = 0o4;
const ENTER: u32 = 0o1;

/// An account that might look at a file. With no `user`, it stands for any account that owns
/// nothing here.
#[derive(Default)]
struct Account {
    user: Option<u32>,
    groups: Vec<u32>,
}

/// Checks that other accounts cannot read the answers, the students' folders or the results.
pub fn checks(course: &Course) -> Vec<Check> {
    let paths = &course.config.paths;
    let student_folders = course
        .enrolment
        .students
        .values()
        .flat_map(|enrolled| &enrolled.student_folders);
    let student_folders: Vec<PathBuf> = student_folders
        .map(|home| paths.submissions.join(&home.raw))
        .collect();
    let accounts = accounts(&student_folders, &paths.workspace);
    let shown = |files: Vec<&PathBuf>| {
        (!files.is_empty()).then(|| list(files.iter().map(|file| paths.shown(file)), 3))
    };

    let answers = course.catalog.answer_files();
    let answers = answers.filter(|file| accounts.iter().any(|account| account.may(READ, file)));
    let is_open = |home: &&PathBuf| {
        accounts
            .iter()
            .any(|account| !account.owns(home) && account.may(ENTER, home))
    };
    let is_loose = |folder: &&PathBuf| {
        folder
            .metadata()
            .is_ok_and(|folder| folder.mode() & 0o077 != 0)
    };
    let problems = paths.shown(&paths.problems);
    let faults = [
        shown(answers.collect()).map(|files| {
            format!("other users can read {files}. Run `chmod go-rwx {problems}`, and hand out the inputs from {}", paths.shown(&paths.inputs_root()))
        }),
        shown(student_folders.iter().filter(is_open).collect()).map(|folders| {
            format!("classmates and other users can look in {folders}. Run `chmod o-rwx` on each, and make sure that none belongs to a group that students share")
        }),
        shown([&paths.results, &paths.state].into_iter().filter(is_loose).collect())
            .map(|folders| format!("the answers and grades in {folders} are open to other users. Run `chmod go-rwx` on each")),
    ];
    failures(
        faults.into_iter().flatten(),
        "no other user can read an answer or a student's folder".into(),
    )
}

/// Warns of a site that uses plain HTTP beyond this machine. Anyone on the network could then read
/// a student's link or the dashboard's token, and use it.
pub fn plain_http(config: &Config) -> Vec<Check> {
    let is_open = |address: &SocketAddr| !address.ip().is_loopback();
    let portal = config.portal.as_ref();
    let listening = portal.map(|portal| portal.listen).filter(is_open).map(|address| {
        format!("warning: the portal speaks plain HTTP on {address}, beyond this machine, so students' links can be overheard. Listen on 127.0.0.1, behind a proxy for TLS")
    });
    let url = portal.and_then(|portal| portal.url.as_ref()).filter(|url| !url.is_encrypted && !url.is_loopback()).map(|url| {
        format!("warning: students reach the portal by plain HTTP, at {url}, so their links can be overheard. Give the proxy a certificate, and use https://")
    });
    let dashboard = config.dashboard.filter(is_open).map(|address| {
        format!("warning: the dashboard speaks plain HTTP on {address}, beyond this machine, so its token can be overheard. Listen on 127.0.0.1, and use an SSH tunnel")
    });
    [listening, url, dashboard]
        .into_iter()
        .flatten()
        .map(Check::Noted)
        .collect()
}

/// The accounts to test with: some of those that own a student's folder, and one that owns nothing.
/// Root, the current user and the owner of the workspace count as teachers.
fn accounts(student_folders: &[PathBuf], workspace: &Path) -> Vec<Account> {
    let owner = |path: &Path| path.metadata().ok().map(|file| file.uid());
    let teachers = [
        Some(0),
        Some(rustix::process::geteuid().as_raw()),
        owner(workspace),
    ];
    let students: BTreeSet<_> = student_folders
        .iter()
        .filter_map(|home| owner(home))
        .filter(|user| !teachers.contains(&Some(*user)))
        .collect();
    let students = students.into_iter().take(MAX_ACCOUNTS_TRIED);
    students
        .map(|user| Account {
            user: Some(user),
            groups: User(user).groups(),
        })
        .chain([Account::default()])
        .collect()
}

impl Account {
    /// Whether the account has `access` to the path, and may enter every folder above it.
    fn may(&self, access: u32, path: &Path) -> bool {
        let allows = |path: &Path, access| {
            path.metadata()
                .is_ok_and(|file| self.bits(&file) & access != 0)
        };
        path.canonicalize().is_ok_and(|real| {
            allows(&real, access) && real.ancestors().skip(1).all(|above| allows(above, ENTER))
        })
    }

    fn owns(&self, path: &Path) -> bool {
        path.metadata()
            .is_ok_and(|file| Some(file.uid()) == self.user)
    }

    /// The file's mode, shifted so that its lowest three bits are those that apply to this account.
    fn bits(&self, file: &Metadata) -> u32 {
        match (
            Some(file.uid()) == self.user,
            self.groups.contains(&file.gid()),
        ) {
            (true, _) => file.mode() >> 6,
            (_, true) => file.mode() >> 3,
            _ => file.mode(),
        }
    }
}

//! Isolates each request in a cell, so that one sandbox can serve many requests. Making a cell
//! costs a fraction of starting `bwrap` again.
//!
//! A cell is a process with new namespaces for processes, mounts, IPC and the network, and new
//! folders to write in. It is forked from a process that has never read a request, so one run
//! leaves nothing behind for the next.

use std::ffi::CString;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, mount, mount_bind_recursive};
use rustix::process::{Pid, WaitOptions};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags};

use crate::runner::sandbox::wire::Request;

/// How many of the supervisor's processes wait outside a cell. The kernel counts them against the
/// cell's limit on processes.
pub const PARENT_PROCESSES: u64 = 2;

/// What separates a request from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    Cell,
    /// The host allows no new namespaces inside `bwrap`'s, so cells cannot be made. The sandbox
    /// then serves a single request, in the folders that `bwrap` made.
    WholeSandbox,
}

/// Makes one cell after another, and calls `serve` as process 1 of each, until a call fails. If the
/// host cannot make cells, `serve` is called once without one.
pub fn serve_in_cells(serve: impl Fn(Isolation) -> Result<()>) -> Result<()> {
    let open_a_cell = |serve: &dyn Fn() -> Result<()>| {
        unshare(
            UnshareFlags::NEWPID
                | UnshareFlags::NEWNS
                | UnshareFlags::NEWIPC
                | UnshareFlags::NEWNET,
        )?;
        in_a_child(&|| {
            mount(
                "proc",
                "/proc",
                "proc",
                MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC,
                None,
            )?;
            serve()
        })
    };
    // Try an empty cell first, to find out whether the host allows cells.
    if hide_terminals()
        .and_then(|()| in_a_child(&|| open_a_cell(&|| Ok(()))))
        .is_err()
    {
        return serve(Isolation::WholeSandbox);
    }
    loop {
        in_a_child(&|| open_a_cell(&|| serve(Isolation::Cell)))?;
    }
}

/// Mounts the folders that a run may write in, enters the working folder, and then drops all
/// capabilities, including the right to mount.
pub fn mount_folders_and_drop_capabilities(
    isolation: Isolation,
    Request {
        folders, mounts, ..
    }: &Request,
) -> Result<()> {
    for (folder, bytes) in folders.iter().filter(|_| isolation == Isolation::Cell) {
        // The new folder will cover any of the language's mounts that lie inside it. Open those
        // first, so that they can be mounted again on top.
        let covered = mounts.iter().filter(|mount| mount.starts_with(folder));
        let covered = covered.filter_map(|mount| {
            Some((
                mount,
                rustix::fs::open(mount, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?,
            ))
        });
        let covered: Vec<_> = covered.collect();
        let options = CString::new(format!("size={bytes},mode=0755"))?;
        mount(
            "tmpfs",
            folder,
            "tmpfs",
            MountFlags::NOSUID | MountFlags::NODEV,
            &*options,
        )?;
        for (mount, held) in covered {
            let held = format!("/proc/self/fd/{}", held.as_raw_fd());
            if Path::new(&held).is_dir() {
                fs::create_dir_all(mount)?;
            } else if !mount.exists() {
                fs::create_dir_all(mount.parent().unwrap_or(mount))
                    .and_then(|()| fs::write(mount, ""))?;
            }
            mount_bind_recursive(held, mount)?;
        }
    }
    std::env::set_current_dir(&folders[0].0)?;
    let none = CapabilitySet::empty();
    Ok(rustix::thread::set_capabilities(
        None,
        CapabilitySets {
            effective: none,
            permitted: none,
            inheritable: none,
        },
    )?)
}

/// Covers `/dev/pts` with an empty, read-only folder. It is the only folder that all cells would
/// share and that a program could change.
fn hide_terminals() -> Result<()> {
    unshare(UnshareFlags::NEWNS)?;
    Ok(mount(
        "tmpfs",
        "/dev/pts",
        "tmpfs",
        MountFlags::RDONLY,
        None,
    )?)
}

fn unshare(what: UnshareFlags) -> Result<()> {
    // SAFETY: only unsharing the table of open files is unsafe, and no caller asks for that.
    Ok(unsafe { rustix::thread::unshare_unsafe(what) }?)
}

/// Calls `work` in a forked process, and waits for that process to end.
fn in_a_child(work: &dyn Fn() -> Result<()>) -> Result<()> {
    // SAFETY: the supervisor has one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error().into()),
        0 => std::process::exit(
            work()
                .inspect_err(|error| eprintln!("{error:#}"))
                .is_err()
                .into(),
        ),
        child => {
            let status = rustix::process::waitpid(Pid::from_raw(child), WaitOptions::empty())?;
            anyhow::ensure!(
                status.is_some_and(|(_, status)| status.exit_status() == Some(0)),
                "a cell has failed"
            );
            Ok(())
        }
    }
}

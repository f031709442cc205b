//! Gives each request a cell of its own within one sandbox, which costs a fraction of starting `bwrap` again.
//!
//! A cell has new namespaces for processes, mounts, IPC and the network, and new folders to write in. It is forked from
//! a process that has never read a request, so nothing of one run is there for the next.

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

/// The processes that wait above a cell, which count against its limit.
pub const KEEPERS: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lodging {
    Cell,
    /// The host allows no namespaces within `bwrap`'s. The sandbox then serves one request, in its own folders.
    WholeSandbox,
}

/// Calls `serve` as process 1 of one cell after another, until it fails.
pub fn keep(serve: impl Fn(Lodging) -> Result<()>) -> Result<()> {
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
    if close_terminals()
        .and_then(|()| in_a_child(&|| open_a_cell(&|| Ok(()))))
        .is_err()
    {
        return serve(Lodging::WholeSandbox);
    }
    loop {
        in_a_child(&|| open_a_cell(&|| serve(Lodging::Cell)))?;
    }
}

/// Makes the folders that a run may write in, and gives up the right to mount.
pub fn furnish(
    lodging: Lodging,
    Request {
        folders, mounts, ..
    }: &Request,
) -> Result<()> {
    for (folder, bytes) in folders.iter().filter(|_| lodging == Lodging::Cell) {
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

/// It is the one folder that cells would share and could change.
fn close_terminals() -> Result<()> {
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

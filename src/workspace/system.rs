//! Calls to the operating system: read leases, kinds of mount, random secrets and the limit on open
//! files. Leases and mounts are checked only on Linux. Elsewhere no lease is available, and every
//! mount counts as local.

use crate::model::Secret;

#[cfg(target_os = "linux")]
pub use linux::{end_lease, is_network_mount, take_lease};

#[cfg(not(target_os = "linux"))]
pub fn take_lease(_: &std::fs::File) -> Lease {
    Lease::Unavailable
}

#[cfg(not(target_os = "linux"))]
pub fn end_lease(_: &std::fs::File) {}

/// What came of asking the kernel for a read lease on a file.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Lease {
    /// Nobody has the file open for writing. A process that tries to open it for writing waits
    /// until the lease is ended or the file is closed.
    Held,
    /// Somebody has the file open for writing.
    HasWriter,
    /// The kernel cannot say. It grants leases only to a file's owner and to root, and only on some
    /// file systems.
    Unavailable,
}

#[cfg(not(target_os = "linux"))]
pub fn is_network_mount(_: &std::path::Path) -> bool {
    false
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;
    use std::sync::{Arc, LazyLock};

    use super::Lease;

    /// The magic numbers of NFS, SMB, CIFS, SMB2, 9P (WSL), FUSE (sshfs, Docker Desktop), Ceph, AFS
    /// and VirtualBox.
    const NETWORK_FILE_SYSTEMS: [u32; 9] = [
        0x6969,
        0x517B,
        0xFF53_4D42,
        0xFE53_4D42,
        0x0102_1997,
        0x6573_5546,
        0x00C3_6400,
        0x5346_414F,
        0x786F_4256,
    ];

    /// Asks for a read lease, which is how the judge finds out whether a file is open for writing.
    pub fn take_lease(file: &File) -> Lease {
        // A writer that arrives during the lease raises SIGIO, which would end the process.
        static SIGIO_IS_CAUGHT: LazyLock<bool> =
            LazyLock::new(|| signal_hook::flag::register(libc::SIGIO, Arc::default()).is_ok());
        if !*SIGIO_IS_CAUGHT {
            return Lease::Unavailable;
        }
        if set_lease(file, libc::F_RDLCK) {
            return Lease::Held;
        }
        // A refusal normally means that there is a writer. But a network file system gives the same
        // error whenever its server has not delegated the file to this machine.
        let is_refused = io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
        if is_refused && rustix::fs::fstatfs(file).is_ok_and(|mount| !is_network(&mount)) {
            Lease::HasWriter
        } else {
            Lease::Unavailable
        }
    }

    pub fn end_lease(file: &File) {
        set_lease(file, libc::F_UNLCK);
    }

    fn set_lease(file: &File, kind: libc::c_int) -> bool {
        // SAFETY: the descriptor is open for the whole call, and F_SETLEASE takes a plain integer.
        unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, kind) == 0 }
    }

    /// Whether the path is on a network file system, where other machines can change files without
    /// raising events on this one.
    pub fn is_network_mount(path: &Path) -> bool {
        rustix::fs::statfs(path).is_ok_and(|mount| is_network(&mount))
    }

    fn is_network(mount: &rustix::fs::StatFs) -> bool {
        NETWORK_FILE_SYSTEMS.contains(&(mount.f_type as u32))
    }
}

pub fn new_secret() -> anyhow::Result<Secret> {
    let mut random = [0; Secret::BYTES];
    getrandom::fill(&mut random)
        .map_err(|error| anyhow::anyhow!("the system gives no random numbers: {error}"))?;
    Ok(Secret::of(random))
}

/// Raises this process's limit on open files to `wanted`, or as near as the hard limit allows.
/// Returns the resulting limit.
pub fn allow_open_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: Some(wanted.min(maximum.unwrap_or(wanted))),
                maximum,
            },
        );
    }
    getrlimit(Resource::Nofile).current.unwrap_or(wanted)
}

//! Questions for the operating system. Where only Linux answers, the answer elsewhere is "cannot tell".

use crate::model::Secret;

#[cfg(target_os = "linux")]
pub use linux::{has_writer, is_network_mount};

#[cfg(not(target_os = "linux"))]
pub fn has_writer(_: &std::fs::File) -> Option<bool> {
    None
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

    /// NFS, SMB, CIFS, SMB2, 9P (WSL), FUSE (sshfs, Docker Desktop), Ceph, AFS and VirtualBox.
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

    /// Whether any process has the file open for writing. The kernel refuses a read lease exactly then, but
    /// tells only the file's owner and root.
    pub fn has_writer(file: &File) -> Option<bool> {
        // A writer that arrives during the lease raises SIGIO, which would end the process.
        static SIGIO_IS_CAUGHT: LazyLock<bool> =
            LazyLock::new(|| signal_hook::flag::register(libc::SIGIO, Arc::default()).is_ok());
        if !*SIGIO_IS_CAUGHT {
            return None;
        }
        // SAFETY: the descriptor is open for the whole call, and F_SETLEASE takes a plain integer.
        let lease = |kind: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, kind) } == 0;
        if lease(libc::F_RDLCK) {
            lease(libc::F_UNLCK);
            return Some(false);
        }
        // Network file systems refuse in the same way when they merely hold no delegation.
        let refused = io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
        (refused && rustix::fs::fstatfs(file).is_ok_and(|mount| !is_network(&mount))).then_some(true)
    }

    /// Whether other machines can change the folder without this one getting events.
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

/// Raises this process's limit on open files towards `wanted`, and gives what it then is.
pub fn allow_open_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum },
        );
    }
    getrlimit(Resource::Nofile).current.unwrap_or(wanted)
}

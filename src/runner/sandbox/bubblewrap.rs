//! Starts `bwrap` around the supervisor, and exchanges one request with it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::host::broken;
use super::wire::{self, MAX_BUILD_BYTES, Reply, Report, Request};
use super::{Execution, Fault, SUPERVISE};
use crate::config::Paths;

/// The limit on processes does not bind root, so root's runs belong to this user.
const NOBODY: u32 = 65534;
const SYSTEM_FOLDERS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// What compilers and the JVM need of `/etc`, by the start of the name.
const SYSTEM_SETTINGS: [&str; 3] = ["alternatives", "ld.so.", "java"];
const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub struct Sandbox {
    /// Covered over if they lie within a folder that programs can see.
    hidden: Vec<PathBuf>,
    /// Where builds wait between runs.
    pub(super) builds: PathBuf,
}

/// One command, and the world that it runs in.
pub(super) struct Launch<'a> {
    pub request: Request,
    pub mounts: &'a [PathBuf],
    pub scratch_bytes: u64,
    /// Already in frames, with their length.
    pub build: (Box<dyn Read + Send + 'a>, u64),
    pub files: &'a [(String, Arc<[u8]>)],
    pub stdin: &'a [u8],
    /// Its standard input and output, if it has a partner.
    pub pipes: Option<[OwnedFd; 2]>,
    /// Is given a handle whose shutting ends the run.
    pub on_start: &'a (dyn Fn(&UnixStream) + Sync),
}

impl Sandbox {
    pub fn new(paths: &Paths, builds: PathBuf) -> Self {
        let private = paths.folders().map(|(_, path)| path).into_iter().chain([&*paths.workspace]);
        let mut hidden: Vec<_> = private.filter_map(|path| path.canonicalize().ok()).collect();
        hidden.sort();
        hidden.dedup_by(|inner, outer| inner.starts_with(outer));
        Self { hidden, builds }
    }

    /// Any files that the request asks for are copied, in frames, to `returned`.
    pub(super) fn execute(&self, mut launch: Launch, returned: &mut impl Write) -> Result<Execution, Fault> {
        let start = || -> io::Result<_> {
            let (socket, far_end) = UnixStream::pair()?;
            let timeout = Some(launch.request.give_up_after() + Duration::from_secs(20));
            socket.set_read_timeout(timeout).and(socket.set_write_timeout(timeout))?;
            let mut command = self.command(&launch)?;
            command.stdin(own_binary()?).stdout(OwnedFd::from(far_end)).stderr(Stdio::piped());
            Ok((socket, command.spawn()?))
        };
        let (mut socket, mut bwrap) = start().map_err(|error| broken(&error.to_string()))?;
        (launch.on_start)(&socket);
        let outcome = exchange(&mut socket, &mut launch, returned);
        drop(socket);
        if outcome.is_err() {
            _ = bwrap.kill();
        }
        let said = bwrap.wait_with_output().map(|output| output.stderr).unwrap_or_default();
        outcome.unwrap_or_else(|error| match String::from_utf8_lossy(&said).trim() {
            "" => Err(broken(&error.to_string())),
            said => Err(broken(said)),
        })
    }

    fn command(&self, launch: &Launch) -> io::Result<Command> {
        let mut command = Command::new(find_bwrap()?);
        command.env_clear().current_dir("/").process_group(0);
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "judge"]);
        command.args(["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"]);
        for (name, value) in [("PATH", SEARCH_PATH), ("HOME", "/tmp"), ("LANG", "C.UTF-8")] {
            command.args(["--setenv", name, value]);
        }
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        let given: u64 = launch.files.iter().map(|(_, bytes)| bytes.len() as u64 + 4096).sum();
        let [box_bytes, tmp_bytes] = [launch.build.1, 0].map(|held| held + given + launch.scratch_bytes);
        for (folder, bytes) in [("/box", box_bytes), ("/tmp", tmp_bytes), ("/dev/shm", 1 << 20)] {
            command.args(["--size", &bytes.to_string(), "--tmpfs", folder]);
        }
        self.mount_system(&mut command, launch.mounts);
        command.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/box"]);
        // The binary is standard input, because its path may be closed to the sandbox's user.
        command.args(["/proc/self/fd/0", SUPERVISE]);
        Ok(command)
    }

    fn mount_system(&self, command: &mut Command, mounts: &[PathBuf]) {
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        let settings = settings.filter(|entry| {
            SYSTEM_SETTINGS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
        });
        let folders = SYSTEM_FOLDERS.map(PathBuf::from).into_iter().chain(settings.map(|entry| entry.path()));
        for folder in folders.chain(mounts.iter().cloned()) {
            if let Some(target) = SYSTEM_FOLDERS
                .iter()
                .any(|system| folder == Path::new(system))
                .then(|| folder.read_link().ok())
                .flatten()
            {
                command.arg("--symlink").args([&target, &folder]);
            } else if let Ok(real) = folder.canonicalize() {
                command.arg("--ro-bind").args([&real, &folder]);
                for inside in self.hidden.iter().filter_map(|hidden| hidden.strip_prefix(&real).ok()) {
                    let hidden = folder.join(inside);
                    command.arg("--tmpfs").arg(&hidden).arg("--remount-ro").arg(&hidden);
                }
            }
        }
    }
}

fn exchange(
    socket: &mut UnixStream,
    launch: &mut Launch,
    returned: &mut impl Write,
) -> io::Result<Result<Execution, Fault>> {
    wire::send(socket, &serde_json::to_vec(&launch.request)?)?;
    if let Some(pipes) = launch.pipes.take() {
        wire::send_pipes(&*socket, &pipes)?;
    }
    io::copy(&mut launch.build.0, socket)?;
    wire::send_files(socket, launch.files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)))?;
    wire::send(socket, launch.stdin)?;
    let mut from = socket.take(launch.request.output_bytes + 2 * MAX_BUILD_BYTES);
    let Report { ending, usage, ended } = match serde_json::from_slice::<Reply>(&wire::receive(&mut from)?)? {
        Ok(report) => report,
        Err(fault) => return Ok(Err(fault)),
    };
    let (stdout, stderr) = (wire::receive(&mut from)?, wire::receive(&mut from)?);
    if launch.request.returns.is_some() {
        wire::receive_into(&mut from, returned)?;
    }
    Ok(Ok(Execution { ending, usage, stdout, stderr, ended, feedback: Vec::new() }))
}

fn find_bwrap() -> io::Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or(SEARCH_PATH.into());
    let found = std::env::split_paths(&path).map(|folder| folder.join("bwrap")).find(|file| file.is_file());
    std::path::absolute(found.ok_or_else(|| io::Error::other("`bwrap` is not on PATH"))?)
}

/// The running binary, even after an upgrade has replaced it, in a form that [`NOBODY`] may execute.
fn own_binary() -> io::Result<File> {
    use std::os::unix::fs::PermissionsExt;
    static COPY: OnceLock<File> = OnceLock::new();
    let binary = File::open("/proc/self/exe")?;
    if !rustix::process::geteuid().is_root() || binary.metadata()?.permissions().mode() & 0o005 == 0o005 {
        return Ok(binary);
    }
    match COPY.get() {
        Some(copy) => copy.try_clone(),
        None => copy_to_memory(binary).and_then(|copy| COPY.get_or_init(|| copy).try_clone()),
    }
}

#[cfg(target_os = "linux")]
fn copy_to_memory(mut binary: File) -> io::Result<File> {
    super::supervisor::sealed_file(|file| io::copy(&mut binary, file).map(drop))
}

#[cfg(not(target_os = "linux"))]
fn copy_to_memory(_: File) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

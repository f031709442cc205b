//! Starts `bwrap` around the supervisor, and exchanges requests with it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::host::broken;
use super::wire::{self, MAX_BUILD_BYTES, Reply, Report, Request};
use super::{Execution, Fault, SUPERVISE};
use crate::workspace::lock;

/// The limit on processes does not bind root, so root's runs belong to this user.
const NOBODY: u32 = 65534;
const SYSTEM_FOLDERS: [&str; 7] = [
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
];
/// What compilers and the JVM need of `/etc`, by the start of the name.
const SYSTEM_SETTINGS: [&str; 3] = ["alternatives", "ld.so.", "java"];
/// An older sandbox may still show a system file that an upgrade has replaced.
const MAX_AGE: Duration = Duration::from_secs(60);
const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub struct Sandbox {
    /// Covered over if they lie within a folder that programs can see.
    hidden: Vec<PathBuf>,
    /// Where builds wait between runs.
    pub builds: PathBuf,
    idle: Mutex<Vec<Instance>>,
}

/// One running `bwrap`.
struct Instance {
    bwrap: Child,
    socket: UnixStream,
    mounts: Vec<PathBuf>,
    /// It dies with this thread, so no other may use it.
    parent: ThreadId,
    started: Instant,
    used: Instant,
}

/// One command, and the world that it runs in.
pub(super) struct Launch<'a> {
    pub request: Request,
    pub scratch_bytes: u64,
    /// Already in frames, with their length.
    pub build: (Box<dyn Read + Send + 'a>, u64),
    pub files: &'a [(String, Arc<[u8]>)],
    pub stdin: &'a [u8],
    /// Take the place of its standard input, and then of its standard output.
    pub streams: Vec<OwnedFd>,
    /// Is given a handle whose shutting ends the run.
    pub on_start: &'a (dyn Fn(&UnixStream) + Sync),
}

impl Sandbox {
    /// Programs see nothing of the `private` folders.
    pub fn new(private: &[PathBuf], builds: PathBuf) -> Self {
        let mut hidden: Vec<_> = private
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        hidden.sort();
        hidden.dedup_by(|inner, outer| inner.starts_with(outer));
        Self {
            hidden,
            builds,
            idle: Mutex::default(),
        }
    }

    /// Any files that the request asks for are copied, in frames, to `returned`.
    pub(super) fn execute(
        &self,
        mut launch: Launch,
        returned: &mut impl Write,
    ) -> Result<Execution, Fault> {
        let given: u64 = launch
            .files
            .iter()
            .map(|(_, bytes)| bytes.len() as u64 + 4096)
            .sum();
        let [box_bytes, tmp_bytes] =
            [launch.build.1, 0].map(|held| held + given + launch.scratch_bytes);
        launch.request.folders = vec![
            ("/box".into(), box_bytes),
            ("/tmp".into(), tmp_bytes),
            ("/dev/shm".into(), 1 << 20),
        ];
        launch.request.has_streams = !launch.streams.is_empty();

        let mut instance = self
            .instance(&launch)
            .map_err(|error| broken(&error.to_string()))?;
        (launch.on_start)(&instance.socket);
        match exchange(&mut instance.socket, &mut launch, returned) {
            // A partner may yet shut the socket of a run that talks.
            Ok((outcome, true)) if launch.request.talk.is_none() => {
                instance.used = Instant::now();
                lock(&self.idle).push(instance);
                outcome
            }
            Ok((outcome, _)) => outcome,
            Err(error) => Err(broken(&instance.last_words().unwrap_or(error.to_string()))),
        }
    }

    fn instance(&self, launch: &Launch) -> io::Result<Instance> {
        let mut idle = lock(&self.idle);
        idle.retain_mut(Instance::is_fresh);
        let found = idle
            .iter()
            .rposition(|it| {
                it.mounts == launch.request.mounts && it.parent == thread::current().id()
            })
            .map(|at| idle.remove(at));
        drop(idle);
        let instance = found.map_or_else(|| self.start(launch), Ok)?;
        let timeout = Some(launch.request.give_up_after() + Duration::from_secs(20));
        instance
            .socket
            .set_read_timeout(timeout)
            .and(instance.socket.set_write_timeout(timeout))
            .map(|()| instance)
    }

    fn start(&self, launch: &Launch) -> io::Result<Instance> {
        let (socket, far_end) = UnixStream::pair()?;
        let mut command = self.command(launch)?;
        let bwrap = command
            .stdin(own_binary()?)
            .stdout(OwnedFd::from(far_end))
            .stderr(Stdio::piped())
            .spawn()?;
        Ok(Instance {
            bwrap,
            socket,
            mounts: launch.request.mounts.clone(),
            parent: thread::current().id(),
            started: Instant::now(),
            used: Instant::now(),
        })
    }

    fn command(&self, launch: &Launch) -> io::Result<Command> {
        let mut command = Command::new(find_bwrap()?);
        command.env_clear().current_dir("/").process_group(0);
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.args([
            "--unshare-all",
            "--unshare-user",
            "--disable-userns",
            "--hostname",
            "judge",
        ]);
        command.args([
            "--die-with-parent",
            "--new-session",
            "--as-pid-1",
            "--cap-drop",
            "ALL",
        ]);
        // It holds only within the sandbox's own namespaces, and a cell gives it up before it reads any file.
        command.args(["--cap-add", "CAP_SYS_ADMIN"]);
        for (name, value) in [("PATH", SEARCH_PATH), ("HOME", "/tmp"), ("LANG", "C.UTF-8")] {
            command.args(["--setenv", name, value]);
        }
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        for (folder, bytes) in &launch.request.folders {
            command.args(["--size", &bytes.to_string(), "--tmpfs", folder]);
        }
        self.mount_system(&mut command, &launch.request.mounts);
        command.args(["--remount-ro", "/dev", "--remount-ro", "/"]);
        // The binary is standard input, because its path may be closed to the sandbox's user.
        command.args(["/proc/self/fd/0", SUPERVISE]);
        Ok(command)
    }

    fn mount_system(&self, command: &mut Command, mounts: &[PathBuf]) {
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        let settings = settings.filter(|entry| {
            SYSTEM_SETTINGS
                .iter()
                .any(|start| entry.file_name().to_string_lossy().starts_with(start))
        });
        let folders = SYSTEM_FOLDERS
            .map(PathBuf::from)
            .into_iter()
            .chain(settings.map(|entry| entry.path()));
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
                for inside in self
                    .hidden
                    .iter()
                    .filter_map(|hidden| hidden.strip_prefix(&real).ok())
                {
                    let hidden = folder.join(inside);
                    command
                        .arg("--tmpfs")
                        .arg(&hidden)
                        .arg("--remount-ro")
                        .arg(&hidden);
                }
            }
        }
    }
}

impl Instance {
    fn is_fresh(&mut self) -> bool {
        self.used.elapsed() < wire::MAX_IDLE
            && self.started.elapsed() < MAX_AGE
            && matches!(self.bwrap.try_wait(), Ok(None))
    }

    /// Ends it, and gives the first thing that it complained of.
    fn last_words(mut self) -> Option<String> {
        let errors = self.bwrap.stderr.take()?;
        drop(self);
        io::read_to_string(errors)
            .ok()?
            .lines()
            .next()
            .map(str::to_owned)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // The supervisor goes by the socket, in case it has yet to tie its life to `bwrap`'s.
        _ = self.socket.shutdown(std::net::Shutdown::Both);
        _ = self.bwrap.kill();
        _ = self.bwrap.wait();
    }
}

/// Also says whether the sandbox takes another request.
fn exchange(
    socket: &mut UnixStream,
    launch: &mut Launch,
    returned: &mut impl Write,
) -> io::Result<(Result<Execution, Fault>, bool)> {
    wire::send(socket, &serde_json::to_vec(&launch.request)?)?;
    if launch.request.has_streams {
        wire::send_streams(&*socket, &std::mem::take(&mut launch.streams))?;
    }
    io::copy(&mut launch.build.0, socket)?;
    wire::send_files(
        socket,
        launch
            .files
            .iter()
            .map(|(name, bytes)| (name.as_str(), &**bytes)),
    )?;
    wire::send(socket, launch.stdin)?;
    let mut from = socket.take(launch.request.output_bytes + 2 * MAX_BUILD_BYTES);
    let Report {
        ending,
        usage,
        ended,
        takes_another,
    } = match serde_json::from_slice::<Reply>(&wire::receive(&mut from)?)? {
        Ok(report) => report,
        Err(fault) => return Ok((Err(fault), false)),
    };
    let (stdout, stderr) = (wire::receive(&mut from)?, wire::receive(&mut from)?);
    if launch.request.returns.is_some() {
        wire::receive_into(&mut from, returned)?;
    }
    Ok((
        Ok(Execution {
            ending,
            usage,
            stdout,
            stderr,
            ended,
            feedback: Vec::new(),
        }),
        takes_another,
    ))
}

fn find_bwrap() -> io::Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or(SEARCH_PATH.into());
    let found = std::env::split_paths(&path)
        .map(|folder| folder.join("bwrap"))
        .find(|file| file.is_file());
    std::path::absolute(found.ok_or_else(|| io::Error::other("`bwrap` is not on PATH"))?)
}

/// The running binary, even after an upgrade has replaced it, in a form that [`NOBODY`] may execute.
fn own_binary() -> io::Result<File> {
    use std::os::unix::fs::PermissionsExt;
    static COPY: OnceLock<File> = OnceLock::new();
    let binary = File::open("/proc/self/exe")?;
    if !rustix::process::geteuid().is_root()
        || binary.metadata()?.permissions().mode() & 0o005 == 0o005
    {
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

//! Starts `bwrap` with the supervisor inside it, and sends the supervisor requests.
//!
//! Starting `bwrap` is slow, so an instance that has just served a request is kept for the next
//! one.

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

use super::host::sandbox_fault;
use super::wire::{self, MAX_BUILD_BYTES, Reply, Report, Request};
use super::{Execution, Fault, SUPERVISE};
use crate::workspace::lock;

/// The user that the sandbox runs as when the judge is root, because the kernel does not apply the
/// limit on processes to root.
const NOBODY: u32 = 65534;
const SYSTEM_FOLDERS: [&str; 7] = [
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
];
/// Compilers and the JVM need the entries of `/etc` whose names start with one of these prefixes.
const SYSTEM_SETTINGS: [&str; 3] = ["alternatives", "ld.so.", "java"];
/// An instance is not reused past this age, because it may still show a system file that an upgrade
/// has replaced.
const MAX_AGE: Duration = Duration::from_secs(60);
const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Runs commands in isolation. It starts instances of `bwrap` as they are needed.
pub struct Sandbox {
    /// Private folders. If one lies inside a folder that programs can see, such as `/usr`, an empty
    /// folder is mounted over it.
    hidden: Vec<PathBuf>,
    /// The folder in which compiled programs are kept between runs.
    pub builds: PathBuf,
    idle: Mutex<Vec<Instance>>,
}

/// One running `bwrap`.
struct Instance {
    bwrap: Child,
    socket: UnixStream,
    mounts: Vec<PathBuf>,
    /// The thread that started this instance. `--die-with-parent` ends the instance when that
    /// thread ends, so no other thread may use it.
    parent: ThreadId,
    started: Instant,
    used: Instant,
}

/// One command to run, with the files and streams that it gets.
pub(super) struct Launch<'a> {
    pub request: Request,
    /// How much the command may write in its working folder, and how much in `/tmp`.
    pub scratch_bytes: u64,
    /// The build's files, already encoded as frames, and their total length in bytes.
    pub build: (Box<dyn Read + Send + 'a>, u64),
    pub files: &'a [(String, Arc<[u8]>)],
    pub stdin: &'a [u8],
    /// Open files that replace the command's standard input and, if there are two, its standard
    /// output.
    pub streams: Vec<OwnedFd>,
    /// Called with the supervisor's socket before the request is sent. Another thread can stop the
    /// run by shutting that socket down.
    pub on_start: &'a (dyn Fn(&UnixStream) + Sync),
}

impl Sandbox {
    /// Makes a sandbox that hides the `private` folders from programs, and keeps compiled programs
    /// in the folder `builds`.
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

    /// Runs one command. If the request asks for files to be sent back, they are written to
    /// `returned` as frames.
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
        let tmp_bytes = given + launch.scratch_bytes;
        let box_bytes = launch.build.1 + tmp_bytes;
        launch.request.folders = vec![
            ("/box".into(), box_bytes),
            ("/tmp".into(), tmp_bytes),
            ("/dev/shm".into(), 1 << 20),
        ];
        launch.request.has_streams = !launch.streams.is_empty();

        let mut instance = self
            .instance(&launch)
            .map_err(|error| sandbox_fault(&error.to_string()))?;
        (launch.on_start)(&instance.socket);
        match exchange(&mut instance.socket, &mut launch, returned) {
            // An instance is not reused after an interactive run, because the interactor's thread
            // may still shut its socket down.
            Ok((outcome, true)) if launch.request.talk.is_none() => {
                instance.used = Instant::now();
                lock(&self.idle).push(instance);
                outcome
            }
            Ok((outcome, _)) => outcome,
            Err(error) => Err(sandbox_fault(
                &instance.stop_and_read_error().unwrap_or(error.to_string()),
            )),
        }
    }

    /// Takes an idle instance that this thread started with the same mounts, or else starts one.
    fn instance(&self, launch: &Launch) -> io::Result<Instance> {
        let mut idle = lock(&self.idle);
        idle.retain_mut(Instance::is_reusable);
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
        // The supervisor needs this capability to make cells. It applies only within the sandbox's
        // own namespaces, and a cell gives it up before it reads any of the program's files.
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
        // The supervisor's binary is passed as standard input, because the sandbox's user may not
        // be allowed to reach its path.
        command.args(["/proc/self/fd/0", SUPERVISE]);
        Ok(command)
    }

    /// Mounts the system's folders and the language's `mounts` read-only, and covers any private
    /// folder inside them.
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
            let is_system = SYSTEM_FOLDERS
                .iter()
                .any(|system| folder == Path::new(system));
            if is_system && let Ok(target) = folder.read_link() {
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
    fn is_reusable(&mut self) -> bool {
        self.used.elapsed() < wire::MAX_IDLE
            && self.started.elapsed() < MAX_AGE
            && matches!(self.bwrap.try_wait(), Ok(None))
    }

    /// Ends the instance, and returns the first line that it wrote to standard error.
    fn stop_and_read_error(mut self) -> Option<String> {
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
        // Killing `bwrap` misses a supervisor that has not yet arranged to die with it. Such a
        // supervisor exits when it finds the socket closed.
        _ = self.socket.shutdown(std::net::Shutdown::Both);
        _ = self.bwrap.kill();
        _ = self.bwrap.wait();
    }
}

/// Sends a request and reads the reply. The `bool` says whether the instance can take another
/// request.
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
    let stdout = wire::receive(&mut from)?;
    let stderr = wire::receive(&mut from)?;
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

/// Opens the running binary, even if an upgrade has replaced it on disk. If the sandbox will run as
/// [`NOBODY`], and that user may not execute the binary, a copy in memory is returned.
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

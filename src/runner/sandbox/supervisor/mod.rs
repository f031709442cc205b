//! The supervisor, which is process 1 of the sandbox. It unpacks the files, starts the command,
//! watches it, and reports the result to the judge.
//!
//! Being process 1 has two benefits: the program cannot kill the supervisor, and when the
//! supervisor ends, the kernel ends every other process too.
//!
//! `cells` isolates one request from the next, and `confine` sets the limits that the kernel
//! enforces. `monitor` enforces the other limits, with readings from `meter`.

mod cells;
mod confine;
mod meter;
mod monitor;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use rustix::fs::{MemfdFlags, SealFlags};
use walkdir::WalkDir;

use super::wire::{self, InteractiveRole, Reply, Report, Request};
use super::{Execution, Fault};
use crate::model::Ending;
use cells::Isolation;
use rustix::event::{PollFd, PollFlags, poll};

/// How long to wait before reporting that an interactive submission has failed. This gives the
/// interactor time to reject the submission's last output. Otherwise the verdict would depend on
/// which of the two programs happened to end first.
const TIME_TO_REJECT: std::time::Duration = std::time::Duration::from_millis(150);

/// Serves the judge's requests. This is the hidden command that `bwrap` runs.
pub fn supervise() -> Result<()> {
    // After a run, the supervisor kills every other process that it can reach. That is safe only as
    // process 1 of the sandbox.
    ensure!(
        rustix::process::getpid().is_init(),
        "this command is the judge's own, for use inside its sandbox"
    );
    confine::close_inherited_files();
    cells::serve_in_cells(serve)
}

/// Reads one request, runs its command, and sends the reply. Standard output is the socket to the
/// judge.
fn serve(isolation: Isolation) -> Result<()> {
    let mut judge = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let idle_timeout = (2 * wire::MAX_IDLE).try_into()?;
    ensure!(
        poll(
            &mut [PollFd::new(&judge, PollFlags::IN)],
            Some(&idle_timeout)
        )? > 0,
        "no request came"
    );
    let request: Request = serde_json::from_slice(&wire::receive(&mut judge)?)?;
    cells::mount_folders_and_drop_capabilities(isolation, &request)?;
    let streams = if request.has_streams {
        wire::receive_streams(&judge)?
    } else {
        Vec::new()
    };
    let mut streams = streams.into_iter();
    let input = streams.next();
    let output = streams.next();
    // The build's files come first, and then the run's own files.
    unpack(&mut judge)?;
    unpack(&mut judge)?;
    let stdin = sealed_file(|file| wire::receive_into(&mut judge, file))?;
    prepare_folders(&request)?;
    let parent_processes = match isolation {
        Isolation::Cell => cells::PARENT_PROCESSES,
        Isolation::WholeSandbox => 0,
    };
    confine::apply(&request, parent_processes)?;

    // Keep the submission's output pipe open until the time of its end has been noted. Otherwise
    // the interactor could see the pipe close, exit, and appear to have ended first.
    let held = output
        .as_ref()
        .filter(|_| request.talk == Some(InteractiveRole::Submission))
        .map(OwnedFd::try_clone)
        .transpose()?;
    let streams = (
        input.map_or(stdin.into(), Stdio::from),
        output.map_or(Stdio::piped(), Stdio::from),
    );
    let mut run = match start(&request, streams)
        .and_then(|child| monitor::watch(child, &request, judge.as_fd()))
    {
        Ok(run) => run,
        Err(fault) => {
            return Ok(wire::send(
                &mut judge,
                &serde_json::to_vec(&Reply::Err(fault))?,
            )?);
        }
    };
    if held.is_some() && run.has_failed() {
        std::thread::sleep(TIME_TO_REJECT);
    }
    let ended = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic).try_into()?;
    drop(held);
    let files = request
        .returns
        .as_ref()
        .map(|(folder, most)| pack(folder, *most, &mut run))
        .transpose()?;
    wire::send(
        &mut judge,
        &serde_json::to_vec(&Reply::Ok(Report {
            ending: run.ending,
            usage: run.usage,
            ended,
            takes_another: isolation == Isolation::Cell,
        }))?,
    )?;
    wire::send(&mut judge, &run.stdout)?;
    wire::send(&mut judge, &run.stderr)?;
    Ok(files.map_or(Ok(()), |files| wire::send(&mut judge, &files))?)
}

fn prepare_folders(request: &Request) -> io::Result<()> {
    request
        .returns
        .iter()
        .try_for_each(|(folder, _)| fs::create_dir_all(folder))?;
    if request.confinement.is_folder_read_only {
        for entry in WalkDir::new(".").into_iter().flatten() {
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o555))?;
        }
    }
    Ok(())
}

/// Makes a file in memory, lets `fill` write it, and then seals it so that nobody can change it.
pub(super) fn sealed_file(fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let mut file = File::from(rustix::fs::memfd_create(
        "dropjudge",
        MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING,
    )?);
    fill(&mut file)?;
    rustix::fs::fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
    )?;
    file.rewind().map(|()| file)
}

fn start(request: &Request, (stdin, stdout): (Stdio, Stdio)) -> Result<std::process::Child, Fault> {
    let (program, arguments) = request
        .command
        .split_first()
        .ok_or(Fault("the language has an empty command".into()))?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .stdin(stdin)
        .stdout(stdout)
        .stderr(Stdio::piped());
    command
        .spawn()
        .map_err(|error| Fault::lacking(program, error))
}

/// Receives a list of files, and writes them to disk.
fn unpack(judge: &mut File) -> io::Result<()> {
    while let name @ [_, ..] = &wire::receive(judge)?[..] {
        let path = Path::new(OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        wire::receive_into(
            judge,
            &mut File::options()
                .write(true)
                .create(true)
                .truncate(true)
                .mode(0o755)
                .open(path)?,
        )?;
    }
    Ok(())
}

/// Encodes the folder's plain files as frames. If they take more than `most` bytes, nothing is
/// returned and the run's ending becomes [`Ending::OutputLimit`].
fn pack(folder: &str, most: u64, run: &mut Execution) -> io::Result<Vec<u8>> {
    let mut frames = Vec::new();
    for entry in WalkDir::new(folder)
        .max_depth(64)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let mut bytes = Vec::new();
        File::open(entry.path())?
            .take(most + 1)
            .read_to_end(&mut bytes)?;
        wire::send(
            &mut frames,
            entry
                .path()
                .strip_prefix(folder)
                .unwrap_or(entry.path())
                .as_os_str()
                .as_bytes(),
        )?;
        wire::send(&mut frames, &bytes)?;
        if frames.len() as u64 > most {
            run.ending = Ending::OutputLimit;
            return Ok(Vec::new());
        }
    }
    wire::send(&mut frames, b"").map(|()| frames)
}

//! Process 1 of the sandbox. It unpacks the files, starts the command, watches it, and reports.
//!
//! The program cannot signal process 1 or look into it, and when process 1 ends the kernel ends the rest.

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

use super::wire::{self, Reply, Report, Request, Talk};
use super::{Execution, Fault};
use crate::model::Ending;
use cells::Lodging;
use rustix::event::{PollFd, PollFlags, poll};

/// An interactor that rejects what a submission printed just before it failed gets this long to say so. Otherwise the
/// verdict would depend on which of the two happened to end first.
const TIME_TO_REJECT: std::time::Duration = std::time::Duration::from_millis(150);

pub fn supervise() -> Result<()> {
    // Anywhere else, ending "every other process" would reach far beyond the run.
    ensure!(
        rustix::process::getpid().is_init(),
        "this command is the judge's own, for use inside its sandbox"
    );
    confine::close_inherited_files();
    cells::keep(serve)
}

fn serve(lodging: Lodging) -> Result<()> {
    let mut judge = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let patience = (2 * wire::MAX_IDLE).try_into()?;
    ensure!(
        poll(&mut [PollFd::new(&judge, PollFlags::IN)], Some(&patience))? > 0,
        "no request came"
    );
    let request: Request = serde_json::from_slice(&wire::receive(&mut judge)?)?;
    cells::furnish(lodging, &request)?;
    let mut streams = request
        .has_streams
        .then(|| wire::receive_streams(&judge))
        .transpose()?
        .unwrap_or_default()
        .into_iter();
    let (input, output) = (streams.next(), streams.next());
    unpack(&mut judge)?;
    unpack(&mut judge)?;
    let stdin = sealed_file(|file| wire::receive_into(&mut judge, file))?;
    prepare_folders(&request)?;
    confine::apply(
        &request,
        if lodging == Lodging::Cell {
            cells::KEEPERS
        } else {
            0
        },
    )?;

    // Held, so that the interactor learns that the submission has gone only after this process has.
    let held = output
        .as_ref()
        .filter(|_| request.talk == Some(Talk::Submission))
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
            takes_another: lodging == Lodging::Cell,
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

/// A file in memory that nobody can change once it is filled.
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

/// The folder's plain files, in frames. Too many bytes of them fail the run.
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

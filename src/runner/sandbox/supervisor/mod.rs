//! Process 1 of the sandbox. It unpacks the files, starts the command, watches it, and reports.
//!
//! The program cannot signal process 1 or look into it, and when process 1 ends the kernel ends the rest.

mod confine;
mod meter;
mod monitor;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use rustix::fs::{MemfdFlags, SealFlags};
use walkdir::WalkDir;

use super::wire::{self, MAX_BUILD_BYTES, Reply, Request};
use super::{Execution, Fault};
use crate::model::Ending;

pub fn supervise() -> Result<()> {
    // Anywhere else, ending "every other process" would reach far beyond the run.
    ensure!(
        rustix::process::getpid().is_init(),
        "this command is the judge's own, for use inside its sandbox"
    );
    confine::close_inherited_files();
    let mut judge = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let request: Request = serde_json::from_slice(&wire::receive(&mut judge)?)?;
    unpack(&mut judge)?;
    let stdin = sealed_file(|file| wire::receive_into(&mut judge, file))?;
    confine::apply(&request)?;

    let mut run =
        match start(&request, stdin).and_then(|child| monitor::watch(child, &request, judge.as_fd())) {
            Ok(run) => run,
            Err(fault) => return Ok(wire::send(&mut judge, &serde_json::to_vec(&Reply::Err(fault))?)?),
        };
    let files = if request.return_files { pack(&mut run)? } else { Vec::new() };
    wire::send(&mut judge, &serde_json::to_vec(&Reply::Ok((run.ending, run.usage)))?)?;
    wire::send(&mut judge, &run.stdout)?;
    wire::send(&mut judge, &run.stderr)?;
    if request.return_files {
        wire::send(&mut judge, &files)?;
    }
    Ok(())
}

/// A file in memory that nobody can change once it is filled.
pub(super) fn sealed_file(fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let mut file =
        File::from(rustix::fs::memfd_create("dropjudge", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    fill(&mut file)?;
    rustix::fs::fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
    )?;
    file.rewind().map(|()| file)
}

fn start(request: &Request, stdin: File) -> Result<std::process::Child, Fault> {
    let (program, arguments) =
        request.command.split_first().ok_or(Fault("the language has an empty command".into()))?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().map_err(|error| {
        Fault(format!(
            "cannot start `{program}` in the sandbox ({error}). Install it under /usr, or give its full path and `mounts` \
             under [languages] in config.toml"
        ))
    })
}

fn unpack(judge: &mut File) -> io::Result<()> {
    while let name @ [_, ..] = &wire::receive(judge)?[..] {
        let path = Path::new(OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        wire::receive_into(judge, &mut File::options().write(true).create_new(true).mode(0o755).open(path)?)?;
    }
    Ok(())
}

/// The working folder's plain files, in frames. Too many bytes of them fail the run.
fn pack(run: &mut Execution) -> io::Result<Vec<u8>> {
    let mut frames = Vec::new();
    for entry in
        WalkDir::new(".").max_depth(64).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let mut bytes = Vec::new();
        File::open(entry.path())?.take(MAX_BUILD_BYTES).read_to_end(&mut bytes)?;
        wire::send(&mut frames, entry.path().as_os_str().as_bytes())?;
        wire::send(&mut frames, &bytes)?;
        if frames.len() as u64 > MAX_BUILD_BYTES {
            run.ending = Ending::OutputLimit;
            return Ok(Vec::new());
        }
    }
    wire::send(&mut frames, b"").map(|()| frames)
}

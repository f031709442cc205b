//! The protocol between the judge and the supervisor. Data is sent in frames, each of which is a
//! length of eight bytes followed by that many bytes.
//!
//! - The judge sends a [`Request`], any open files for the standard streams, the build's files, the
//!   run's own files, and the standard input.
//! - The supervisor answers with a [`Reply`], the standard output, the standard error, and any
//!   files that the request asked for.
//!
//! In a list of files, each file is a frame for its name and a frame for its contents. An empty
//! name ends the list.

use std::io::{self, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use serde::{Deserialize, Serialize};

use super::Fault;
use crate::model::Ending;
use crate::model::{Confinement, Usage};

pub const MAX_BUILD_BYTES: u64 = crate::model::MAX_BUILD_MIB << 20;

/// The judge reuses an instance of the sandbox only if it has been idle for less than this. The
/// supervisor exits after twice as long, which leaves a margin.
pub const MAX_IDLE: Duration = Duration::from_secs(3);

/// A command for the supervisor to run, and its limits.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub command: Vec<String>,
    pub cpu_ms: u64,
    /// How long the command may go on past `cpu_ms`, to show whether it only just misses the limit.
    pub grace_ms: u64,
    pub memory_mib: u64,
    /// The folders that the command may write in, each with its size in bytes. The first is the
    /// working folder.
    pub folders: Vec<(String, u64)>,
    /// The read-only folders that the language needs. They may lie inside one of `folders`.
    pub mounts: Vec<PathBuf>,
    /// Whether open files follow the request; see [`send_streams`].
    pub has_streams: bool,
    pub output_bytes: u64,
    /// The folder whose files are sent back, and how many bytes they may take.
    pub returns: Option<(String, u64)>,
    pub confinement: Confinement,
    /// Set only in an interactive run.
    pub talk: Option<InteractiveRole>,
    /// Time that is added to the clock limit, for waiting on the other program of an interactive
    /// run.
    pub extra_clock: Duration,
}

/// Which of the two programs of an interactive run a request is for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum InteractiveRole {
    Submission,
    Interactor,
}

/// How a command ended, and what it used.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub ending: Ending,
    pub usage: Usage,
    /// When the command ended, by the machine's monotonic clock.
    pub ended: Duration,
    /// Whether this instance of the sandbox can take another request.
    pub takes_another: bool,
}

pub type Reply = Result<Report, Fault>;

impl Request {
    /// The limit on elapsed time, which stops a program that sleeps or blocks. Time spent waiting
    /// for a free processor does not count towards it.
    pub fn clock_limit(&self) -> Duration {
        Duration::from_millis(self.cpu_ms * 3) + self.extra_clock
    }

    /// The elapsed time after which a run is abandoned. Only a very busy machine stretches a run
    /// this far, so it counts as the judge's fault.
    pub fn give_up_after(&self) -> Duration {
        self.clock_limit() * 5 + Duration::from_secs(10)
    }
}

/// Sends a list of files, and the empty name that ends the list.
pub fn send_files<'a>(
    to: &mut impl Write,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> io::Result<()> {
    files
        .into_iter()
        .try_for_each(|(name, bytes)| send(to, name.as_bytes()).and_then(|()| send(to, bytes)))?;
    send(to, b"")
}

pub fn receive_files(from: &mut impl Read) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    while let name @ [_, ..] = &receive(from)?[..] {
        files.push((
            String::from_utf8_lossy(name)
                .trim_start_matches("./")
                .to_owned(),
            receive(from)?,
        ));
    }
    Ok(files)
}

/// Passes open files over the socket: one for standard input, and optionally one for standard
/// output.
pub fn send_streams(socket: impl AsFd, streams: &[OwnedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let ends: Vec<_> = streams.iter().map(AsFd::as_fd).collect();
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&ends));
    Ok(rustix::net::sendmsg(
        socket,
        &[IoSlice::new(&[0])],
        &mut control,
        SendFlags::empty(),
    )
    .map(drop)?)
}

#[cfg(target_os = "linux")]
pub fn receive_streams(socket: impl AsFd) -> io::Result<Vec<OwnedFd>> {
    use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(
        socket,
        &mut [io::IoSliceMut::new(&mut [0])],
        &mut control,
        RecvFlags::CMSG_CLOEXEC,
    )?;
    let ends = control.drain().flat_map(|message| {
        if let RecvAncillaryMessage::ScmRights(ends) = message {
            ends.collect()
        } else {
            Vec::new()
        }
    });
    Some(ends.collect::<Vec<_>>())
        .filter(|ends| !ends.is_empty())
        .ok_or(io::Error::other("the streams did not arrive"))
}

pub fn send(to: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(bytes)
}

/// Copies one frame without holding it in memory.
pub fn receive_into(from: &mut impl Read, into: &mut impl Write) -> io::Result<()> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if io::copy(&mut from.take(length), into)? < length {
        Err(io::ErrorKind::UnexpectedEof.into())
    } else {
        Ok(())
    }
}

pub fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    receive_into(from, &mut bytes).map(|()| bytes)
}

//! What the judge and the supervisor say to each other: frames, each a length and that many bytes.
//!
//! In: a [`Request`], open files for its standard streams if it has any, the build's files, further files, standard input.
//! Out: a [`Reply`], standard output, standard error, and files if they were asked for.
//! Files are a name frame and a content frame each, ended by an empty name.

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

/// A sandbox is given another request only this soon after the last, and ends itself some time later.
pub const MAX_IDLE: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub command: Vec<String>,
    pub cpu_ms: u64,
    /// How far past `cpu_ms` it may go on, to show whether it only just misses the limit.
    pub grace_ms: u64,
    pub memory_mib: u64,
    /// Those that it may write in, each with its size. The first is its working folder.
    pub folders: Vec<(String, u64)>,
    /// The language's own, which may lie within those.
    pub mounts: Vec<PathBuf>,
    pub has_streams: bool,
    pub output_bytes: u64,
    /// The folder whose files are sent back, and how many bytes they may take.
    pub returns: Option<(String, u64)>,
    pub confinement: Confinement,
    pub talk: Option<Talk>,
    pub extra_clock: Duration,
}

/// Which of two programs that talk to each other this is.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Talk {
    Submission,
    Interactor,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub ending: Ending,
    pub usage: Usage,
    /// When it ended, by the machine's monotonic clock.
    pub ended: Duration,
    pub takes_another: bool,
}

pub type Reply = Result<Report, Fault>;

impl Request {
    /// Time spent waiting for a processor does not count towards it.
    pub fn clock_limit(&self) -> Duration {
        Duration::from_millis(self.cpu_ms * 3) + self.extra_clock
    }

    /// A run that a busy machine has stretched this far is given up, as the judge's fault.
    pub fn give_up_after(&self) -> Duration {
        self.clock_limit() * 5 + Duration::from_secs(10)
    }
}

/// The list is ended too.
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

/// Standard input, and perhaps standard output.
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

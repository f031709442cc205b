//! What the judge and the supervisor say to each other: frames, each a length and that many bytes.
//!
//! In: a [`Request`], the working folder's files, standard input.
//! Out: a [`Reply`], standard output, standard error, and the files again if they were asked for.
//! Files are a name frame and a content frame each, ended by an empty name.

use std::io::{self, Read, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Fault;
use crate::model::Ending;
use crate::model::Usage;

/// The most that a compiler may leave in the working folder.
pub const MAX_BUILD_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub command: Vec<String>,
    pub cpu_ms: u64,
    pub memory_mib: u64,
    pub output_bytes: u64,
    pub return_files: bool,
}

pub type Reply = Result<(Ending, Usage), Fault>;

impl Request {
    /// Time spent waiting for a processor does not count towards it.
    pub fn clock_limit(&self) -> Duration {
        Duration::from_millis(self.cpu_ms * 3)
    }

    /// A run that a busy machine has stretched this far is given up, as the judge's fault.
    pub fn give_up_after(&self) -> Duration {
        self.clock_limit() * 5 + Duration::from_secs(10)
    }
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

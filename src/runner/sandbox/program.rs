//! The sandbox's main operations: compiling source files into a build, and running a build on an
//! input.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use super::bubblewrap::{Launch, Sandbox};
use super::wire::{self, MAX_BUILD_BYTES, Request};
use super::{Execution, Fault};
use crate::model::{Confinement, Ending, FEEDBACK_FOLDER, RunLimits};
use crate::workspace::make_private_folder;

const COMPILE_LIMITS: RunLimits = RunLimits {
    cpu_ms: 60_000,
    memory_mib: 2048,
};
const COMPILE_OUTPUT_BYTES: u64 = 1 << 20;
const RUN_SCRATCH_BYTES: u64 = 16 << 20;

pub enum Compiled {
    Built(Build),
    /// The compiler failed, and this is its run.
    Failed(Execution),
}

/// The working folder as the compiler left it, packed as frames in one temporary file. It is never
/// unpacked outside a sandbox.
pub struct Build {
    files: TempPath,
}

/// A command line, and the folders outside `/usr` that the command needs to see.
pub struct Command<'a> {
    pub words: Vec<String>,
    pub mounts: &'a [PathBuf],
}

/// One run of a build.
pub struct Invocation<'a> {
    pub build: &'a Build,
    pub command: Command<'a>,
    pub files: Vec<(String, Arc<[u8]>)>,
    pub stdin: Arc<[u8]>,
    pub limits: RunLimits,
    pub output_bytes: u64,
    pub confinement: Confinement,
    /// Whether to send back the files that the program leaves in the feedback folder.
    pub has_feedback: bool,
    /// How long the program may go on past its limit on CPU time before it is stopped.
    pub grace_ms: u64,
}

impl Sandbox {
    /// Compiles `files`. If the command is empty, the files themselves become the build. A
    /// `cache_file` is given to the compiler as its standard input.
    pub fn compile(
        &self,
        command: Command,
        files: &[(String, Arc<[u8]>)],
        cache_file: Option<File>,
    ) -> Result<Compiled, Fault> {
        let mut built = make_private_folder(&self.builds)
            .and_then(|()| NamedTempFile::new_in(&self.builds))
            .map_err(cannot_store_build)?;
        if command.words.is_empty() {
            wire::send_files(
                &mut built,
                files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)),
            )
            .map_err(cannot_store_build)?;
        } else {
            let mut launch = Launch {
                files,
                streams: cache_file.into_iter().map(Into::into).collect(),
                scratch_bytes: 2 * MAX_BUILD_BYTES,
                ..Launch::of(command, COMPILE_LIMITS, COMPILE_OUTPUT_BYTES)
            };
            launch.request.returns = Some((".".into(), MAX_BUILD_BYTES));
            let mut compiler = self.execute(launch, &mut built)?;
            if compiler.has_failed() {
                if String::from_utf8_lossy(&compiler.stderr).contains("No space left on device") {
                    compiler.ending = Ending::OutputLimit;
                }
                return Ok(Compiled::Failed(compiler));
            }
        }
        Ok(Compiled::Built(Build {
            files: built.into_temp_path(),
        }))
    }

    /// Whether `tool` can be found inside the sandbox. An `Err` means that the sandbox itself does
    /// not work.
    pub fn finds(&self, tool: &str, mounts: &[PathBuf]) -> Result<bool, Fault> {
        let words = ["sh", "-c", "command -v \"$0\"", tool]
            .map(String::from)
            .into();
        let command = Command { words, mounts };
        let launch = Launch::of(command, COMPILE_LIMITS, COMPILE_OUTPUT_BYTES);
        let lookup = self.execute(launch, &mut io::sink())?;
        Ok(!lookup.has_failed())
    }

    pub fn run(&self, invocation: &Invocation) -> Result<Execution, Fault> {
        self.run_launch(invocation.launch()?)
    }

    pub(super) fn run_launch(&self, launch: Launch) -> Result<Execution, Fault> {
        let mut returned = Vec::new();
        let execution = self.execute(launch, &mut returned)?;
        Ok(Execution {
            feedback: wire::receive_files(&mut &returned[..]).unwrap_or_default(),
            ..execution
        })
    }
}

impl Build {
    /// Returns up to `length` bytes from the start of the build's file named `wanted`.
    pub fn head_of(&self, wanted: &str, length: u64) -> io::Result<Vec<u8>> {
        let mut head = Head {
            bytes: Vec::new(),
            length: length as usize,
        };
        self.copy(wanted, &mut head).map(|()| head.bytes)
    }

    /// Writes the contents of the build's file named `wanted` to `to`.
    pub fn copy(&self, wanted: &str, to: &mut impl Write) -> io::Result<()> {
        let mut frames = io::BufReader::new(File::open(&self.files)?);
        while let name @ [_, ..] = &wire::receive(&mut frames)?[..] {
            if name == wanted.as_bytes() {
                return wire::receive_into(&mut frames, to);
            }
            wire::receive_into(&mut frames, &mut io::sink())?;
        }
        Err(io::ErrorKind::NotFound.into())
    }
}

/// A writer that keeps the first `length` bytes and discards the rest.
struct Head {
    bytes: Vec<u8>,
    length: usize,
}

impl Write for Head {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes
            .extend(bytes.iter().take(self.length - self.bytes.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Invocation<'_> {
    pub(super) fn launch(&self) -> Result<Launch<'_>, Fault> {
        let build = File::open(&self.build.files).map_err(cannot_store_build)?;
        let length = build.metadata().map_err(cannot_store_build)?.len();
        let command = Command {
            words: self.command.words.clone(),
            ..self.command
        };
        let mut launch = Launch {
            build: (Box::new(build), length),
            files: &self.files,
            stdin: &self.stdin,
            ..Launch::of(command, self.limits, self.output_bytes)
        };
        launch.request.confinement = self.confinement;
        launch.request.grace_ms = self.grace_ms;
        if self.has_feedback {
            launch.request.returns = Some((FEEDBACK_FOLDER.into(), self.output_bytes));
            launch.scratch_bytes += self.output_bytes;
        }
        Ok(launch)
    }
}

impl Launch<'_> {
    fn of(
        command: Command,
        RunLimits { cpu_ms, memory_mib }: RunLimits,
        output_bytes: u64,
    ) -> Self {
        // One empty frame, which ends a list of files.
        const NO_FILES: &[u8] = &[0; 8];
        Self {
            request: Request {
                command: command.words,
                cpu_ms,
                grace_ms: 0,
                folders: Vec::new(),
                mounts: command.mounts.to_owned(),
                has_streams: false,
                memory_mib,
                output_bytes,
                returns: None,
                confinement: Confinement::default(),
                talk: None,
                extra_clock: Default::default(),
            },
            scratch_bytes: RUN_SCRATCH_BYTES,
            build: (Box::new(NO_FILES), 0),
            files: &[],
            stdin: b"",
            streams: Vec::new(),
            on_start: &|_| {},
        }
    }
}

fn cannot_store_build(error: io::Error) -> Fault {
    Fault(format!(
        "cannot keep the compiled program ({error}). Check the free space in the state folder"
    ))
}

//! Source files in, a build out; a build and an input in, an execution out.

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
    /// The compiler's run.
    Failed(Execution),
}

/// The working folder as the compiler left it. It is never unpacked outside a sandbox.
pub struct Build {
    files: TempPath,
}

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
    pub has_feedback: bool,
    pub grace_ms: u64,
}

impl Sandbox {
    /// With no words in the command, the files are the build. The compiler has `aid` as its standard input.
    pub fn compile(
        &self,
        command: Command,
        files: &[(String, Arc<[u8]>)],
        aid: Option<File>,
    ) -> Result<Compiled, Fault> {
        let mut built = make_private_folder(&self.builds)
            .and_then(|()| NamedTempFile::new_in(&self.builds))
            .map_err(no_room)?;
        if command.words.is_empty() {
            wire::send_files(
                &mut built,
                files.iter().map(|(name, bytes)| (name.as_str(), &**bytes)),
            )
            .map_err(no_room)?;
        } else {
            let mut launch = Launch {
                files,
                streams: aid.into_iter().map(Into::into).collect(),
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

    /// Whether programs can start this tool. An `Err` means that the sandbox itself does not work.
    pub fn finds(&self, tool: &str, mounts: &[PathBuf]) -> Result<bool, Fault> {
        let words = ["sh", "-c", "command -v \"$0\"", tool]
            .map(String::from)
            .into();
        Ok(!self
            .execute(
                Launch::of(
                    Command { words, mounts },
                    COMPILE_LIMITS,
                    COMPILE_OUTPUT_BYTES,
                ),
                &mut io::sink(),
            )?
            .has_failed())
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
    /// The first bytes of the file of that name.
    pub fn head_of(&self, wanted: &str, length: u64) -> io::Result<Vec<u8>> {
        let mut head = Head {
            bytes: Vec::new(),
            length: length as usize,
        };
        self.copy(wanted, &mut head).map(|()| head.bytes)
    }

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

/// Keeps the start of what is written to it.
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
        let build = File::open(&self.build.files).map_err(no_room)?;
        let length = build.metadata().map_err(no_room)?.len();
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
        (launch.request.confinement, launch.request.grace_ms) = (self.confinement, self.grace_ms);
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

fn no_room(error: io::Error) -> Fault {
    Fault(format!(
        "cannot keep the compiled program ({error}). Check the free space in the state folder"
    ))
}

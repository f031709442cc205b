//! A source file in, a build out; a build and an input in, a run out.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use tempfile::{NamedTempFile, TempPath};

use super::bubblewrap::{Launch, Sandbox};
use super::java::ClassNames;
use super::wire::{self, Request};
use super::{Execution, Fault};
use crate::model::Language;
use crate::model::{Ending, RunLimits};
use crate::workspace::make_private_folder;

const COMPILE_LIMITS: RunLimits = RunLimits { cpu_ms: 30_000, memory_mib: 1024 };
const COMPILE_OUTPUT_BYTES: u64 = 1 << 20;
const COMPILE_SCRATCH_BYTES: u64 = 256 << 20;
const RUN_SCRATCH_BYTES: u64 = 16 << 20;

/// What runtimes print when they are refused memory.
const OUT_OF_MEMORY: [&str; 3] = ["java.lang.OutOfMemoryError", "std::bad_alloc", "\nMemoryError"];

pub enum Compiled {
    Built(Build),
    /// The compiler's run.
    Failed(Execution),
}

/// The working folder as the compiler left it. It is never unpacked outside a sandbox.
pub struct Build {
    files: TempPath,
    language: Language,
    classes: ClassNames,
}

impl Sandbox {
    pub fn compile(&self, language: &Language, source: &str) -> Result<Compiled, Fault> {
        let text = without_coding_line(source);
        let classes = ClassNames::in_source(&text);
        let mut files = Vec::new();
        let name = expand(&language.source, language, &classes, COMPILE_LIMITS);
        [name.as_bytes(), text.as_bytes(), b""]
            .into_iter()
            .try_for_each(|frame| wire::send(&mut files, frame))
            .map_err(no_room)?;

        let mut built = make_private_folder(&self.builds)
            .and_then(|()| NamedTempFile::new_in(&self.builds))
            .map_err(no_room)?;
        if language.compile.is_empty() {
            io::copy(&mut &files[..], &mut built).map_err(no_room)?;
        } else {
            let request = Request {
                command: language
                    .compile
                    .iter()
                    .map(|word| expand(word, language, &classes, COMPILE_LIMITS))
                    .collect(),
                cpu_ms: COMPILE_LIMITS.cpu_ms,
                memory_mib: COMPILE_LIMITS.memory_mib,
                output_bytes: COMPILE_OUTPUT_BYTES,
                return_files: true,
            };
            let (mounts, files) = (&language.mounts, (&mut &files[..] as _, files.len() as u64));
            let run = self.execute(
                Launch { request, mounts, scratch_bytes: COMPILE_SCRATCH_BYTES, files, stdin: b"" },
                &mut built,
            )?;
            if run.ending != Ending::Exited(0) {
                return Ok(Compiled::Failed(run));
            }
        }
        Ok(Compiled::Built(Build { files: built.into_temp_path(), language: language.clone(), classes }))
    }

    /// Whether programs can start this command. An `Err` means that the sandbox itself does not work.
    pub fn finds(&self, command: &str, mounts: &[PathBuf]) -> Result<bool, Fault> {
        let request = Request {
            command: ["sh", "-c", "command -v \"$0\"", command].map(String::from).into(),
            cpu_ms: COMPILE_LIMITS.cpu_ms,
            memory_mib: COMPILE_LIMITS.memory_mib,
            output_bytes: COMPILE_OUTPUT_BYTES,
            return_files: false,
        };
        let mut no_files = Vec::new();
        wire::send(&mut no_files, b"").map_err(no_room)?;
        let files = (&mut &no_files[..] as _, 0);
        let launch = Launch { request, mounts, scratch_bytes: RUN_SCRATCH_BYTES, files, stdin: b"" };
        Ok(self.execute(launch, &mut io::sink())?.ending == Ending::Exited(0))
    }

    pub fn run(
        &self,
        build: &Build,
        stdin: &[u8],
        limits: RunLimits,
        output_bytes: u64,
    ) -> Result<Execution, Fault> {
        let Build { language, classes, .. } = build;
        let request = Request {
            command: language.run.iter().map(|word| expand(word, language, classes, limits)).collect(),
            cpu_ms: limits.cpu_ms + language.extra_ms,
            memory_mib: limits.memory_mib + language.extra_memory_mib,
            output_bytes,
            return_files: false,
        };
        let mut files = File::open(&build.files).map_err(no_room)?;
        let length = files.metadata().map_err(no_room)?.len();
        let launch = Launch {
            request,
            mounts: &language.mounts,
            scratch_bytes: RUN_SCRATCH_BYTES,
            files: (&mut files, length),
            stdin,
        };
        let mut run = self.execute(launch, &mut io::sink())?;
        let said = String::from_utf8_lossy(&run.stderr);
        if matches!(run.ending, Ending::Exited(1..) | Ending::Signalled(_))
            && OUT_OF_MEMORY.iter().any(|sign| said.contains(sign))
        {
            run.ending = Ending::MemoryLimit;
        }
        Ok(run)
    }
}

fn expand(word: &str, language: &Language, classes: &ClassNames, limits: RunLimits) -> String {
    word.replace("{source}", &language.source)
        .replace("{public_class}", &classes.public)
        .replace("{main_class}", &classes.main)
        .replace("{memory_mib}", &limits.memory_mib.to_string())
}

/// A source is UTF-8 by now, and a script's `# coding: cp949` line would have it misread.
fn without_coding_line(source: &str) -> String {
    let is_declaration =
        |line: &str| line.starts_with('#') && (line.contains("coding:") || line.contains("coding="));
    let lines = source.split_inclusive('\n').enumerate();
    lines.map(|(at, line)| if at < 2 && is_declaration(line) { "\n" } else { line }).collect()
}

fn no_room(error: io::Error) -> Fault {
    Fault(format!("cannot keep the compiled program ({error}). Check the free space in the state folder"))
}

//! A run as plain data: what to run, and what came of it. Files are named by digest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blob, Digest, Ending, Language, RunLimits, Trouble, Usage};
use crate::text::{Guess, Region};

/// The most that a compiler may leave in the working folder.
pub const MAX_BUILD_MIB: u64 = 320;
/// Where a run that asks for it may leave files, which come back in its record.
pub const FEEDBACK_FOLDER: &str = "/tmp/feedback/";
/// A feedback file that asks for another pass, and is its input.
pub const NEXT_PASS: &str = "nextpass.in";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub blob: Blob,
}

/// A program's files, by their paths in its working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sources {
    /// The files that must compile. The first has the entry point.
    pub units: Vec<NamedFile>,
    /// Headers, modules and data, and source files that are compiled too unless they break the build.
    pub others: Vec<NamedFile>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    #[serde(skip)]
    pub language: Arc<Language>,
    #[serde(skip)]
    pub sources: Sources,
    /// For reading the sources. It is no part of the digest, as it seldom matters; see [`RunRecord::read_as`].
    #[serde(skip)]
    pub region: Region,
    pub digest: Digest,
}

/// All of it goes into the key that its record is stored under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSpec {
    pub program: Arc<Program>,
    pub args: Vec<String>,
    pub stdin: Option<Input>,
    /// Put in place after compiling, by a path in the working folder or under `/tmp`.
    pub files: Vec<(String, Input)>,
    /// The language's additions come on top.
    pub limits: RunLimits,
    pub output_bytes: u64,
    pub purpose: Purpose,
    /// Runs at the same time, and each reads what the other prints.
    pub partner: Option<Box<RunSpec>>,
    /// Tells a second run of the same thing from the first, which is 0.
    pub repeat: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Exact(Blob),
    /// As UTF-8, whatever it was printed in.
    Decoded(Blob, Region),
    /// The same, with Unix line ends, whatever system it was saved on.
    Document(Blob, Region),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Its output is checked, and need not be kept.
    Submission(Confinement),
    /// A submission on an input that decides no verdict. Its output comes back even if it fails.
    Probing(Confinement),
    /// Its output is an answer or an input, and is kept however long.
    Making,
    /// It tells by its exit status, by what it prints, and by files in the [`FEEDBACK_FOLDER`].
    Checking,
    /// It is only compiled.
    Building,
}

/// What an ICPC package may ask of a submission beyond the usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Confinement {
    pub is_folder_read_only: bool,
    pub is_stderr_output: bool,
}

/// It is stored as JSON, so a field that is added needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunRecord {
    /// The judge failed, with the cause and the remedy. It says nothing about the program.
    Fault(String),
    /// The compiler's run.
    NotBuilt(Run),
    PartnerNotBuilt(Run),
    Ran(Run),
    Talked {
        program: Run,
        partner: Box<Run>,
        has_partner_ended_first: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Blob,
    /// The start and the end of what it said, safe to show.
    pub log: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_as: Option<Guess>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Trouble>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash_site: Option<Box<CrashSite>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<FeedbackFile>,
    /// The name of the host that it ran on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<Arc<str>>,
}

/// The student's own line from which an exception came.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CrashSite {
    pub at: SourceLine,
    pub code: String,
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceLine {
    /// Absent in a program of one file.
    pub file: Option<String>,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeedbackFile {
    pub name: String,
    /// Its bytes are kept only if another pass follows.
    pub blob: Blob,
    /// Its start and its end, safe to show.
    pub excerpt: Option<Arc<str>>,
}

impl Sources {
    /// A program of one file, which is given its language's usual name.
    pub fn single(blob: Blob) -> Self {
        Self {
            units: vec![NamedFile {
                name: String::new(),
                blob,
            }],
            others: Vec::new(),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &NamedFile> {
        self.units.iter().chain(&self.others)
    }

    pub fn size(&self) -> u64 {
        self.files().map(|file| file.blob.size).sum()
    }
}

impl Program {
    pub fn new(language: Arc<Language>, sources: Sources, region: Region) -> Arc<Self> {
        Arc::new(Self {
            digest: Digest::of_value(&(&language, &sources)),
            language,
            sources,
            region,
        })
    }
}

impl RunSpec {
    pub fn new(
        program: &Arc<Program>,
        purpose: Purpose,
        limits: RunLimits,
        output_bytes: u64,
    ) -> Self {
        Self {
            program: program.clone(),
            args: Vec::new(),
            stdin: None,
            files: Vec::new(),
            limits,
            output_bytes,
            purpose,
            partner: None,
            repeat: 0,
        }
    }

    /// What its record is stored under. A student's run does not name the answer, so it outlives a correction.
    pub fn key(&self) -> Digest {
        Digest::of_value(self)
    }

    pub fn and_partner(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.partner.as_deref())
    }

    /// What it is given to check. All else that it is given is a case's, or is kept.
    pub fn outputs(&self) -> impl Iterator<Item = Blob> {
        let inputs = self
            .stdin
            .iter()
            .chain(self.files.iter().map(|(_, input)| input));
        inputs
            .filter(|input| !matches!(input, Input::Exact(_)))
            .map(|input| input.blob())
    }
}

impl Input {
    pub fn blob(self) -> Blob {
        let (Self::Exact(blob) | Self::Decoded(blob, _) | Self::Document(blob, _)) = self;
        blob
    }
}

impl Purpose {
    pub fn confinement(self) -> Confinement {
        if let Self::Submission(confinement) | Self::Probing(confinement) = self {
            confinement
        } else {
            Confinement::default()
        }
    }
}

impl RunRecord {
    /// How the sources were read, if by a guess. Such a record holds only for that guess's region.
    pub fn read_as(&self) -> Option<&Guess> {
        self.run()?.read_as.as_ref()
    }

    /// The program's, or its compiler's.
    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Fault(_) => None,
            Self::NotBuilt(run)
            | Self::PartnerNotBuilt(run)
            | Self::Ran(run)
            | Self::Talked { program: run, .. } => Some(run),
        }
    }

    pub fn run_mut(&mut self) -> Option<&mut Run> {
        match self {
            Self::Fault(_) => None,
            Self::NotBuilt(run)
            | Self::PartnerNotBuilt(run)
            | Self::Ran(run)
            | Self::Talked { program: run, .. } => Some(run),
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.run()
            .is_some_and(|run| matches!(run.ending, Ending::CpuLimit | Ending::ClockLimit))
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault(_))
    }
}

impl Run {
    /// One that said nothing, and of which nothing more is known.
    pub fn plain(ending: Ending, usage: Usage, stdout: Blob) -> Self {
        Self {
            ending,
            usage,
            stdout,
            log: None,
            read_as: None,
            trouble: None,
            crash_site: None,
            feedback: Vec::new(),
            machine: None,
        }
    }

    pub fn feedback(&self, name: &str) -> Option<&FeedbackFile> {
        self.feedback.iter().find(|file| file.name == name)
    }
}

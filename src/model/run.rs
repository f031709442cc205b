//! A run of a program as plain data. A [`RunSpec`] says what to run, and a [`RunRecord`] says what
//! happened. Both name files by their digests, and hold none of their bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blob, Digest, Ending, Language, RunLimits, Trouble, Usage};
use crate::text::{Guess, Region};

/// The most that a compiler may leave in the working folder.
pub const MAX_BUILD_MIB: u64 = 320;
/// The folder where a checker may write files. Those files come back in the record of its run.
pub const FEEDBACK_FOLDER: &str = "/tmp/feedback/";
/// A run that is given files in this folder starts there, and not in the folder of its own build.
/// That is how an ICPC output validator gets to read the student's source files.
pub const SUBMISSION_FOLDER: &str = "/tmp/submission/";
/// The feedback file with which a checker asks for the student's program to be run again. The
/// file's content is the input of that next pass.
pub const NEXT_PASS: &str = "nextpass.in";
/// The exit status that [`OnException::ReportCrash`] asks for. It is the status with which a testlib
/// checker reports a failure of its own.
pub const CRASH_STATUS: i32 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    pub blob: Blob,
}

/// A program's files, by their paths in its working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sources {
    /// The source files that must compile. The first one has the entry point.
    pub units: Vec<NamedFile>,
    /// Headers, modules, data files and optional source files. An optional source file is compiled
    /// too, but is left out if it breaks the build.
    pub others: Vec<NamedFile>,
}

/// Source files together with their language. Only `digest` is serialized, and it stands for both.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    #[serde(skip)]
    pub language: Arc<Language>,
    #[serde(skip)]
    pub sources: Sources,
    /// Used to guess the encoding of sources that are not UTF-8. It seldom matters, so it is left
    /// out of `digest`; see [`RunRecord::read_as`] for the runs where it does.
    #[serde(skip)]
    pub region: Region,
    /// The name under which a program of one file was handed in, if `sources` leaves it out. Only a
    /// checker sees this name, so it too is left out of `digest`.
    #[serde(skip)]
    pub lone_file_name: Option<String>,
    pub digest: Digest,
}

/// A description of one run. Every field goes into the key that the run's record is stored under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSpec {
    pub program: Arc<Program>,
    pub args: Vec<String>,
    pub stdin: Option<Input>,
    /// Files to put in place after compiling. Each path is in the working folder or under `/tmp`.
    pub files: Vec<(String, Input)>,
    /// The limits before the language's extra time and memory are added.
    pub limits: RunLimits,
    /// The most that the program may print.
    pub output_bytes: u64,
    pub purpose: Purpose,
    /// An interactor that runs at the same time. Each of the two programs reads what the other
    /// prints.
    pub partner: Option<Box<RunSpec>>,
    /// Normally 0. Another value gives an otherwise equal run a different key, so that the program
    /// is really run again.
    pub repeat: u32,
    /// The usual value is left out of the key, so that the keys of older records still match.
    #[serde(default, skip_serializing_if = "OnException::is_usual")]
    pub on_exception: OnException,
}

/// How a program ends if it does not catch an exception.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnException {
    /// As its language decides, which is often with exit status 1.
    #[default]
    AsUsual,
    /// With [`CRASH_STATUS`].
    ReportCrash,
}

/// A file that is given to a run, and how its bytes are converted first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// The bytes are passed unchanged.
    Exact(Blob),
    /// A student's output is passed unchanged. Unlike an `Exact` file, it may not have been kept.
    Verbatim(Blob),
    /// The text is converted to UTF-8, from whatever encoding a program printed it in.
    Decoded(Blob, Region),
    /// The text is converted to UTF-8 with Unix line ends, whatever system a student saved it on.
    Document(Blob, Region),
}

/// Why a program is run. The purpose decides which of its outputs come back, and which are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// A student's program is run on a case. Its output need not be kept once it has been checked.
    Submission(Confinement),
    /// A student's program is run to explain a failure, which decides no verdict. Its output comes
    /// back even if the program fails.
    Probing(Confinement),
    /// A teacher's program makes an answer or an input. Its output is kept, however long it is.
    Making,
    /// A checker, an interactor or a validator is run. It reports through its exit status, through
    /// what it prints, and through files in the [`FEEDBACK_FOLDER`].
    Checking,
    /// The program is only compiled.
    Building,
}

/// Extra restrictions that the ICPC package format puts on a submission.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Confinement {
    /// Whether the program may not write files in its working folder.
    pub is_folder_read_only: bool,
    /// Whether standard error counts towards the output limit.
    pub is_stderr_output: bool,
}

/// The result of a [`RunSpec`]. Records are stored as JSON, so a new field needs a default for
/// older records to be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunRecord {
    /// The judge itself failed, which says nothing about the program. The text gives the cause and
    /// the remedy.
    Fault(String),
    /// The program did not compile. The run is the compiler's.
    NotBuilt(Run),
    /// The interactor did not compile. The run is the compiler's.
    PartnerNotBuilt(Run),
    Ran(Run),
    /// The program ran together with an interactor, which is `partner`.
    Talked {
        program: Run,
        partner: Box<Run>,
        has_partner_ended_first: bool,
        /// Whether the program ran out of time while printing faster than the interactor could read.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_flooded: bool,
    },
}

/// What was observed of one program or compiler as it ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Blob,
    /// The start and the end of the run's messages, made safe to show. These are standard error if
    /// the run went wrong, and for a checker everything that it printed.
    pub log: Option<Arc<str>>,
    /// Set if the encoding of the source files had to be guessed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_as: Option<Guess>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Trouble>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash_site: Option<Box<CrashSite>>,
    /// The files that a checker wrote in the [`FEEDBACK_FOLDER`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<FeedbackFile>,
    /// The name of the host on which the run took place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<Arc<str>>,
}

/// The line of the student's own code from which an exception came, with the error's text.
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

/// A file that a checker wrote in the [`FEEDBACK_FOLDER`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeedbackFile {
    pub name: String,
    /// The file's bytes are kept only if another pass follows, since that pass needs them.
    pub blob: Blob,
    /// The start and the end of a `.txt` or `.xml` file, made safe to show.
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
        Self::with_lone_file_name(language, sources, region, None)
    }

    pub fn with_lone_file_name(
        language: Arc<Language>,
        sources: Sources,
        region: Region,
        lone_file_name: Option<String>,
    ) -> Arc<Self> {
        Arc::new(Self {
            digest: Digest::of_value(&(&language, &sources)),
            language,
            sources,
            region,
            lone_file_name,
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
            on_exception: OnException::AsUsual,
        }
    }

    /// The key that the run's record is stored under. The spec of a student's run leaves out the
    /// expected answer, unless an interactor reads it. So the record still holds when the teacher
    /// corrects that answer.
    pub fn key(&self) -> Digest {
        Digest::of_value(self)
    }

    /// This spec, followed by its partner's if it has one.
    pub fn and_partner(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.partner.as_deref())
    }

    /// The same run, under a key of its own.
    pub fn second_try(&self) -> Self {
        Self {
            repeat: self.repeat + 1,
            ..self.clone()
        }
    }

    /// The teacher's program that this run waits for, if there is one: the interactor, or else the
    /// program itself.
    pub fn tool(&self) -> Option<&Program> {
        let is_tool = matches!(self.purpose, Purpose::Checking | Purpose::Making);
        let partner = self.partner.as_ref().map(|partner| &*partner.program);
        partner.or(is_tool.then_some(&self.program))
    }

    /// The students' outputs that this run is given to check. Such an output may have been too
    /// large to keep, whereas an [`Input::Exact`] is always available.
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
        let (Self::Exact(blob)
        | Self::Verbatim(blob)
        | Self::Decoded(blob, _)
        | Self::Document(blob, _)) = self;
        blob
    }
}

impl OnException {
    fn is_usual(&self) -> bool {
        *self == Self::AsUsual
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
    /// The encoding that was guessed for the sources, if a guess was needed. Another region might
    /// lead to another guess, so such a record is valid only for the region of this one.
    pub fn read_as(&self) -> Option<&Guess> {
        self.run()?.read_as.as_ref()
    }

    /// The program's run, or the compiler's if the build failed. `None` for a fault of the judge.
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
        self.run().is_some_and(|run| run.ending.is_out_of_time())
    }

    /// Whether [`RunSpec::tool`] ran out of time by its own fault. The spec must have a tool.
    pub fn has_tool_hung(&self) -> bool {
        match self {
            Self::Ran(run) => run.ending.is_out_of_time(),
            Self::Talked {
                partner,
                is_flooded,
                ..
            } => partner.ending.is_out_of_time() && !is_flooded,
            Self::Fault(_) | Self::NotBuilt(_) | Self::PartnerNotBuilt(_) => false,
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault(_))
    }
}

impl Run {
    /// A run with no log, no feedback and no other details.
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

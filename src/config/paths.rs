//! The `[paths]` table, and the locations of the files and folders within a workspace.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::parse::Document;
use crate::model::{CaseId, Notice, ProblemId, ShownPath, StudentId};
use crate::names;
use crate::text::Region;

/// The absolute paths of a workspace. They are never stored, so a workspace can be moved.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub workspace: PathBuf,
    pub config: PathBuf,
    pub problems: PathBuf,
    pub submissions: PathBuf,
    pub results: PathBuf,
    pub state: PathBuf,
    pub roster: Option<PathBuf>,
    /// Used to decode a file name that is not UTF-8 when a path is shown.
    region: Region,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [paths] table")]
pub(super) struct RawPaths {
    pub problems: Option<PathBuf>,
    pub submissions: Option<PathBuf>,
    pub results: Option<PathBuf>,
    pub state: Option<PathBuf>,
}

impl Paths {
    pub const PROBLEMS: &str = "problems";
    pub const SUBMISSIONS: &str = "submissions";
    pub const RESULTS: &str = "results";
    pub const STATE: &str = ".dropjudge";
    /// The name of the roster in a backup.
    pub const ROSTER: &str = "roster.csv";

    pub(super) fn new(
        config: PathBuf,
        raw: RawPaths,
        roster: Option<PathBuf>,
        region: Region,
    ) -> Self {
        let workspace = config.parent().unwrap_or(&config).to_owned();
        let resolve = |path: Option<PathBuf>, default: &str| {
            normalised(&workspace.join(path.unwrap_or(default.into())))
        };
        Self {
            problems: resolve(raw.problems, Self::PROBLEMS),
            submissions: resolve(raw.submissions, Self::SUBMISSIONS),
            results: resolve(raw.results, Self::RESULTS),
            state: resolve(raw.state, Self::STATE),
            roster: roster.map(|roster| normalised(&workspace.join(roster))),
            workspace,
            config,
            region,
        }
    }

    /// Checks that none of the four folders lies within another. An overlap could show students the
    /// answers, or make the judge grade its own reports.
    pub(super) fn checked(self, document: &Document) -> Result<Self, Notice> {
        let real = self
            .folders()
            .map(|(key, path)| (key, path.canonicalize().unwrap_or_else(|_| path.to_owned())));
        for (inner_key, inner) in &real {
            if let Some((outer_key, _)) = real
                .iter()
                .find(|(key, outer)| key != inner_key && inner.starts_with(outer))
            {
                let message = format!(
                    "the `{inner_key}` folder is within the `{outer_key}` folder; move one, so that neither contains the other"
                );
                let line = document
                    .line_of(&["paths", inner_key])
                    .or(document.line_of(&["paths", outer_key]));
                return Err(document.error(message).at_line(line));
            }
        }
        Ok(self)
    }

    /// The four folders, each with its key in `[paths]`.
    pub fn folders(&self) -> [(&'static str, &Path); 4] {
        [
            ("problems", &self.problems),
            ("submissions", &self.submissions),
            ("results", &self.results),
            ("state", &self.state),
        ]
    }

    /// Converts a path to the form that messages show: relative to the workspace, with `..` if it
    /// lies outside.
    pub fn shown(&self, path: &Path) -> ShownPath {
        let mut upward = PathBuf::new();
        for ancestor in self.workspace.ancestors() {
            if let Ok(below) = path.strip_prefix(ancestor) {
                upward.extend(below);
                break;
            }
            upward.push("..");
        }
        ShownPath::new(names::decode_path(
            upward.as_os_str().as_bytes(),
            self.region,
        ))
    }

    /// The folder that holds compiled programs between runs, and large outputs until they are
    /// checked.
    pub fn builds(&self) -> PathBuf {
        self.state.join("builds")
    }

    pub fn expected_root(&self) -> PathBuf {
        self.results.join("expected")
    }

    pub fn inputs_root(&self) -> PathBuf {
        self.results.join("inputs")
    }

    pub fn reports_root(&self) -> PathBuf {
        self.results.join("students")
    }

    pub fn expected(&self, problem: &ProblemId, case: &CaseId) -> PathBuf {
        self.expected_root()
            .join(problem.as_str())
            .join(format!("{}.ans", case.as_str()))
    }

    pub fn clean_input(&self, problem: &ProblemId, case: &CaseId) -> PathBuf {
        self.inputs_root()
            .join(problem.as_str())
            .join(format!("{}.in", case.as_str()))
    }

    /// The folders that must be hidden from every program in the sandbox.
    pub fn private(&self) -> Vec<PathBuf> {
        self.folders()
            .into_iter()
            .map(|(_, path)| path.to_owned())
            .chain([self.workspace.clone()])
            .collect()
    }

    pub fn reports(&self, student: &StudentId) -> PathBuf {
        self.reports_root().join(student.as_str())
    }
}

/// Resolves `.` and `..` without following links, so that the path can be compared with the paths
/// in file events.
fn normalised(path: &Path) -> PathBuf {
    let mut normalised = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normalised.pop(),
            other => normalised.push(other),
        }
    }
    normalised
}

//! Where a workspace keeps things.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::parse::Document;
use crate::model::{CaseId, Notice, ProblemId, ShownPath, StudentId};
use crate::names;
use crate::text::Region;

/// All absolute. None is ever stored, so a workspace can be moved.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub workspace: PathBuf,
    pub config: PathBuf,
    pub problems: PathBuf,
    pub submissions: PathBuf,
    pub results: PathBuf,
    pub state: PathBuf,
    pub roster: Option<PathBuf>,
    /// For showing a name that is not UTF-8.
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
    /// What a backup calls it.
    pub const ROSTER: &str = "roster.csv";

    pub(super) fn new(
        config: PathBuf,
        raw: RawPaths,
        roster: Option<PathBuf>,
        region: Region,
    ) -> Self {
        let workspace = config.parent().unwrap_or(&config).to_owned();
        let resolve = |path: Option<PathBuf>, default: &str| {
            plain(&workspace.join(path.unwrap_or(default.into())))
        };
        Self {
            problems: resolve(raw.problems, Self::PROBLEMS),
            submissions: resolve(raw.submissions, Self::SUBMISSIONS),
            results: resolve(raw.results, Self::RESULTS),
            state: resolve(raw.state, Self::STATE),
            roster: roster.map(|roster| plain(&workspace.join(roster))),
            workspace,
            config,
            region,
        }
    }

    /// Overlapping folders would show students the answers, or have the judge grade its own reports.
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
                    "the `{inner_key}` folder is within the `{outer_key}` folder; give each its own"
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

    /// A path relative to the workspace, even if it lies outside.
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

    /// Where compiled programs wait between runs, and large outputs wait to be checked.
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

    /// What no program may see.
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

/// Without `.` and `..`, so that paths can be compared with those in events.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

//! Where the old course keeps its folders and its roster, and where the new one will.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use super::outline::{self, Content};
use crate::config::{Document, Paths};
use crate::model::Notice;

/// One folder or file of a course.
pub struct Place {
    /// The absolute path in the old course, with links resolved if the path exists.
    pub old: PathBuf,
    /// The path relative to the new workspace. It never leads out of that workspace.
    pub new: PathBuf,
}

pub struct Places {
    /// The old workspace, with links resolved.
    pub workspace: PathBuf,
    pub problems: Place,
    pub submissions: Place,
    pub results: Place,
    pub state: Place,
    pub roster: Option<Place>,
    /// Each setting that led out of the old workspace, with the usual name that it now has.
    pub reset: Vec<([&'static str; 2], &'static str)>,
}

impl Places {
    /// Reads the paths from the `config.toml` of the course in `workspace`.
    pub fn read(document: &Document, workspace: &Path) -> Result<Self, Notice> {
        let items = outline::items(document.text());
        let mut reset = Vec::new();
        let mut place = |keys: [&'static str; 2], usual: &'static str| -> Result<Place, Notice> {
            let written = match outline::find(&items, &keys) {
                None => usual,
                Some(item) => match &item.content {
                    Content::Text(path) => path,
                    _ => return Err(not_a_path(document, item.span.clone(), usual)),
                },
            };
            let mut new: PathBuf = Path::new(written)
                .components()
                .filter(|part| *part != Component::CurDir)
                .collect();
            let is_inside = new
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            if !is_inside || new.as_os_str().is_empty() {
                new = usual.into();
                reset.push((keys, usual));
            }
            let old = workspace.join(written);
            Ok(Place {
                old: old.canonicalize().unwrap_or(old),
                new,
            })
        };
        let roster_keys = ["class", "roster"];
        Ok(Self {
            workspace: workspace.to_owned(),
            problems: place(["paths", "problems"], Paths::PROBLEMS)?,
            submissions: place(["paths", "submissions"], Paths::SUBMISSIONS)?,
            results: place(["paths", "results"], Paths::RESULTS)?,
            state: place(["paths", "state"], Paths::STATE)?,
            roster: outline::find(&items, &roster_keys)
                .map(|_| place(roster_keys, Paths::ROSTER))
                .transpose()?,
            reset,
        })
    }

    pub fn folders(&self) -> [&Place; 4] {
        [
            &self.problems,
            &self.submissions,
            &self.results,
            &self.state,
        ]
    }

    /// Whether a path, with its links resolved, is or holds something about the old course's
    /// people.
    pub fn is_about_people(&self, path: &Path) -> bool {
        let mut private = [&self.submissions, &self.results, &self.state]
            .into_iter()
            .chain(&self.roster);
        self.workspace.starts_with(path) || private.any(|place| path.starts_with(&place.old))
    }
}

fn not_a_path(document: &Document, span: Range<usize>, usual: &str) -> Notice {
    document.error_at(
        span,
        format!("expected a path in quotes, such as \"{usual}\""),
    )
}

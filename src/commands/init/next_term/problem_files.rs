//! Lists the files in the old course's problems that the new course needs.
//!
//! A link is replaced by a copy of its target. A relative link would break in its new place, and
//! through any other link an edit for the new term would change the old term's grades. Whatever the
//! judge ignores is left out, such as `.git` and editors' backups, which may name old students.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::MAX_PLACES;
use super::draft::{Part, PartContent};
use super::places::Places;
use crate::names::TeacherFile;
use crate::text::{self, Region};
use crate::workspace::{Bounds, Kind, scan_skipping};

const BOUNDS: Bounds = Bounds {
    depth: 32,
    entries: 1_000_000,
    follow_links: true,
};

#[derive(Default)]
pub struct ProblemFiles {
    /// The folders, and the files that are copied as they are.
    pub parts: Vec<Part>,
    /// Each problem's settings file, relative to the folder of problems.
    pub settings: Vec<PathBuf>,
    pub problems: usize,
    pub files: usize,
    pub links_followed: usize,
    pub warnings: Vec<String>,
}

pub fn list(places: &Places, region: Region) -> Result<ProblemFiles> {
    let root = &places.problems;
    let is_about_people = |path: PathBuf| {
        path.canonicalize()
            .is_ok_and(|real| places.is_about_people(&real))
    };
    // The scan lists such a folder, so that it can be reported, but none of the folders within it.
    let mut listing = scan_skipping(&root.old, BOUNDS, region, |below| {
        below
            .rsplit_once('/')
            .is_some_and(|(parent, _)| is_about_people(root.old.join(parent)))
    });
    ensure!(
        !listing.overflowed,
        "{} holds more than {} files; move out those that no problem needs",
        root.old.display(),
        BOUNDS.entries
    );
    let mut unusable = BTreeSet::new();
    for (below, error) in listing.faults {
        let path = root.old.join(&below);
        if !below.is_empty() && is_about_people(path.clone()) {
            continue;
        }
        if below.is_empty() || !path.is_symlink() || error.kind() == ErrorKind::PermissionDenied {
            bail!(
                "cannot list {}: {error}. Check the path and its permissions",
                path.display()
            );
        }
        unusable.insert(below);
    }

    let mut listed = ProblemFiles::default();
    let mut private: Vec<PathBuf> = Vec::new();
    let mut backups = Vec::new();
    listing.entries.sort_by(|a, b| a.raw.cmp(&b.raw));
    for entry in listing.entries {
        let original = root.old.join(&entry.raw);
        if private
            .last()
            .is_some_and(|folder| entry.raw.starts_with(folder))
        {
            continue;
        }
        // A link that loops is listed both as a fault and as a folder.
        if unusable.contains(&entry.path) {
            continue;
        }
        if is_about_people(original.clone()) {
            private.push(entry.raw);
            continue;
        }
        ensure!(
            entry.depth() < BOUNDS.depth,
            "{} lies within {} folders; move it up, or out of the problems",
            original.display(),
            BOUNDS.depth
        );
        let is_in_problem = entry.depth() == 2;
        let content = match entry.kind {
            Kind::Folder => Some(PartContent::Folder),
            Kind::File
                if is_in_problem && TeacherFile::of(entry.name()) == TeacherFile::Settings =>
            {
                None
            }
            Kind::File
                if is_in_problem && entry.name().to_lowercase().starts_with("problem.toml") =>
            {
                backups.push(entry.path);
                continue;
            }
            Kind::File => Some(PartContent::Copy),
            Kind::Link | Kind::Special => {
                unusable.insert(entry.path);
                continue;
            }
        };
        listed.problems += usize::from(entry.kind == Kind::Folder && entry.depth() == 1);
        listed.files += usize::from(entry.kind == Kind::File);
        listed.links_followed += usize::from(original.is_symlink());
        match content {
            Some(content) => listed.parts.push(Part {
                path: root.new.join(entry.raw),
                original,
                content,
            }),
            None => listed.settings.push(entry.raw),
        }
    }

    let private = private
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    for (paths, reason) in [
        (
            private,
            "they lead to the old course's roster, submissions or results",
        ),
        (
            backups,
            "they are old copies of settings, which may name students",
        ),
        (
            Vec::from_iter(unusable),
            "they are broken links, links that loop, or not plain files",
        ),
    ] {
        if !paths.is_empty() {
            let paths = text::list(paths, MAX_PLACES);
            listed.warnings.push(format!(
                "some files of the problems were left out, because {reason}: {paths}"
            ));
        }
    }
    Ok(listed)
}

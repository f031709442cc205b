//! Lays the files of an upload over those of the last attempt.
//!
//! The two sets of paths seldom agree. An attempt names its files from the program's own top
//! folder, a zip wraps them in more folders, and a browser sends a single file with no folder at
//! all. So one set is first moved to line up with the other. Then each earlier file that the upload
//! replaces, or that would get in its way, is left out.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::outline::Outline;
use super::paths::{clash, file_name, folder, module_of, stands_for_its_folder, stem};
use super::python::{is_library_module, lacks_all_taken_from};
use super::tokens::without_comments;
use super::{Family, Recency, is_header};
use crate::model::Blob;

/// A source file from the upload or from the last attempt, which may become part of the program.
pub struct LaidFile {
    pub path: String,
    pub blob: Blob,
    pub is_blank: bool,
    /// Absent if the file is too large to look into.
    pub text: Option<String>,
    pub recency: Recency,
}

impl LaidFile {
    pub fn outline(&self) -> Outline<'_> {
        Outline::of(&self.path, self.text.as_deref())
    }
}

pub struct Overlay {
    pub uploaded: Vec<LaidFile>,
    /// The files of the last attempt, its entry point first.
    pub earlier: Vec<LaidFile>,
    /// The position of the upload's own entry point, if it has one.
    pub uploaded_entry: Option<usize>,
}

/// The folders to put before each set of paths, so that the two sets line up. At least one of them
/// is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Shift<'a> {
    uploaded: &'a str,
    earlier: &'a str,
}

impl<'a> Shift<'a> {
    /// The shift that makes two paths equal. There is one if either path is the end of the other.
    fn between(uploaded: &'a str, earlier: &'a str) -> Option<Self> {
        let before = |path: &'a str, end: &str| {
            path.strip_suffix(end)
                .filter(|start| *start == folder(start))
        };
        let of_earlier = before(uploaded, earlier).map(|earlier| Self {
            earlier,
            uploaded: "",
        });
        of_earlier.or_else(|| {
            before(earlier, uploaded).map(|uploaded| Self {
                uploaded,
                earlier: "",
            })
        })
    }
}

impl Overlay {
    /// Moves one set of files as a whole, so that neither loses its own layout. `last_path` is the
    /// full path under which the last entry point was handed in.
    pub fn line_up(&mut self, last_path: &str) {
        let shift = self
            .shift_by_names()
            .or_else(|| self.shift_by_folders(last_path))
            .unwrap_or_default();
        let before_uploaded = shift.uploaded.to_owned();
        let before_earlier = shift.earlier.to_owned();
        self.uploaded
            .iter_mut()
            .for_each(|file| file.path.insert_str(0, &before_uploaded));
        self.earlier
            .iter_mut()
            .for_each(|file| file.path.insert_str(0, &before_earlier));
    }

    /// The shift under which the upload replaces the most files. In a tie, the one that replaces
    /// the entry point wins.
    fn shift_by_names(&self) -> Option<Shift<'_>> {
        let shifts_for = |earlier| {
            self.uploaded
                .iter()
                .filter_map(move |it| Shift::between(&it.path, earlier))
        };
        let shifts: Vec<_> = self
            .earlier
            .iter()
            .flat_map(|file| shifts_for(&file.path))
            .collect();
        let mut counts = HashMap::<_, usize>::new();
        shifts
            .iter()
            .for_each(|shift| *counts.entry(*shift).or_default() += 1);
        shifts
            .into_iter()
            .min_by_key(|shift| Reverse(counts[shift]))
    }

    /// For an upload that replaces no file. A new entry point goes where the last one was. Other
    /// files go beside the last entry point, unless they come in the folders that the last attempt
    /// came in.
    fn shift_by_folders<'a>(&'a self, last_path: &'a str) -> Option<Shift<'a>> {
        let last_entry = &self.earlier.first()?.path;
        let first = &self.uploaded.get(self.uploaded_entry.unwrap_or(0))?.path;
        if self.uploaded_entry.is_some() || !first.contains('/') {
            return Shift::between(folder(first), folder(last_entry));
        }
        let top = folder(last_path).strip_suffix(folder(last_entry))?;
        let mut ends_of_top = top.match_indices('/').map(|(at, _)| &top[at + 1..]);
        ends_of_top
            .find(|end| first.starts_with(end))
            .map(|earlier| Shift {
                earlier,
                uploaded: "",
            })
    }

    /// Leaves out the earlier files that the upload replaces.
    pub fn replace(&mut self) {
        let earlier_paths: HashSet<_> = self.earlier.iter().map(|file| file.path.clone()).collect();
        let (in_place, elsewhere): (Vec<_>, Vec<_>) = self
            .uploaded
            .iter()
            .partition(|file| earlier_paths.contains(&file.path));
        self.earlier
            .retain(|old| in_place.iter().all(|new| new.path != old.path));
        let is_flat = self
            .uploaded
            .windows(2)
            .all(|two| folder(&two[0].path) == folder(&two[1].path));
        for new in elsewhere {
            self.earlier
                .retain(|old| !takes_the_place_of(&new.path, &old.path));
            let mut namesakes = (0..self.earlier.len()).filter(|at| {
                file_name(&self.earlier[*at].path) == file_name(&new.path)
                    && !stands_for_its_folder(&new.path)
            });
            let (Some(at), None) = (namesakes.next(), namesakes.next()) else {
                continue;
            };
            // Either the file has moved, or a browser has dropped its folder. Where imports go by
            // paths, the new version is put in both places.
            let old = self.earlier.remove(at);
            let goes_by_path = match Family::of(&old.path) {
                Family::C => is_header(&old.path),
                Family::Java | Family::Kotlin => false,
                Family::Go | Family::Rust | Family::Python | Family::JavaScript | Family::Other => {
                    true
                }
            };
            if is_flat && goes_by_path {
                self.earlier.insert(
                    at,
                    LaidFile {
                        path: old.path,
                        text: new.text.clone(),
                        recency: old.recency,
                        ..*new
                    },
                );
            }
        }
    }

    /// Leaves out the earlier files that would change the behaviour of a program that does not use
    /// them, such as a Go file with an `init` function. Such files compile, so the runner would not
    /// know to build without them.
    pub fn drop_intruders(&mut self) {
        let Some(entry) = self.uploaded_entry else {
            return;
        };
        let entry_folder = folder(&self.uploaded[entry].path);
        let files = || self.uploaded.iter().chain(&self.earlier);
        let outlines: Vec<_> = files().map(LaidFile::outline).collect();
        let tokens: Vec<_> = files().flat_map(python_tokens).collect();
        let is_intruder = |(at, old): (usize, &LaidFile)| {
            let outline = &outlines[at];
            let mut users = outlines
                .iter()
                .enumerate()
                .filter(|(user, _)| *user != at)
                .map(|(_, user)| user);
            let name = stem(&old.path);
            if Family::of(&old.path) == Family::Python {
                // An earlier `random.py` hides the standard library's, so it stays only if the
                // program means it.
                entry_folder.starts_with(folder(&old.path))
                    && is_library_module(name)
                    && (outline.imports_name(name)
                        || !users.any(|user| user.imports(outline))
                        || lacks_all_taken_from(outline, name, &tokens))
            } else {
                let is_used =
                    |user: &Outline| user.mentions_a_name_from(outline) || user.may_use(outline);
                outline.may_run_by_itself && !users.any(is_used)
            }
        };
        let verdicts: Vec<_> = files()
            .enumerate()
            .skip(self.uploaded.len())
            .map(is_intruder)
            .collect();
        let mut verdicts = verdicts.into_iter();
        self.earlier.retain(|_| verdicts.next() == Some(false));
    }

    /// Whether the upload's entry point is a module of the earlier files, such as a class with a
    /// self-test. Otherwise the entry point starts a program of its own.
    pub fn is_module_of_earlier_files(&self, entry: usize) -> bool {
        let entry = &self.uploaded[entry];
        let name = file_name(module_of(&entry.path));
        let tokens: Vec<_> = self.earlier.iter().flat_map(python_tokens).collect();
        self.earlier.iter().any(|old| old.outline().has_words(name))
            && !lacks_all_taken_from(&entry.outline(), name, &tokens)
    }
}

/// Whether the file at `new` is the file at `old` in another spelling, or the same module in
/// another form. Python would prefer an old `calc/__init__.py` to a new `calc.py`, and Rust refuses
/// to have both `calc.rs` and `calc/mod.rs`.
fn takes_the_place_of(new: &str, old: &str) -> bool {
    let is_same_module = Family::of(new) == Family::of(old)
        && match Family::of(new) {
            Family::Python => {
                module_of(new) == module_of(old)
                    || !stands_for_its_folder(old) && is_in(new, module_of(old))
            }
            Family::Rust | Family::JavaScript => module_of(new) == module_of(old),
            Family::C | Family::Go | Family::Java | Family::Kotlin | Family::Other => false,
        };
    is_same_module || clash(&new.to_lowercase(), &old.to_lowercase())
}

fn is_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with('/'))
}

/// The tokens of a Python file. A file in another language has none.
fn python_tokens(file: &LaidFile) -> Vec<&str> {
    let text = file
        .text
        .as_deref()
        .filter(|_| Family::of(&file.path) == Family::Python);
    without_comments(text.unwrap_or_default(), Family::Python)
}

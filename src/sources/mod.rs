//! Which of a folder's source files make up a program: the one with the entry point, and those that it needs.
//! Old drafts and other programs beside it are left out, as they would clash with it.

mod java;
mod outline;
#[cfg(test)]
mod tests;
mod tokens;

pub use java::ClassNames;
pub use outline::{Family, is_header};
pub use tokens::{tokens, without_comments};

use std::collections::HashSet;

use crate::model::{Blob, NamedFile, Sources};
use crate::names;
use outline::Outline;

pub struct SourceFile<'a> {
    pub path: &'a str,
    /// Absent if it could not be read.
    pub text: Option<&'a str>,
    /// Whether a language claims it. A header has none.
    pub has_language: bool,
}

/// Source files, the one to prefer first.
pub struct Project<'a> {
    files: Vec<(SourceFile<'a>, Outline<'a>)>,
}

/// One file of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its position in the project.
    pub file: usize,
    /// Where the program looks for it.
    pub path: String,
    pub is_compiled: bool,
}

impl<'a> Project<'a> {
    pub fn new(files: impl IntoIterator<Item = SourceFile<'a>>) -> Self {
        let outlined = files.into_iter().map(|file| {
            // What cannot be read may be the program, and its verdict says why it was not run.
            let outline = file.text.map_or(Outline { has_entry_point: true, ..Outline::default() }, |text| {
                Outline::of(file.path, text)
            });
            (file, outline)
        });
        Self { files: outlined.collect() }
    }

    /// The first file with an entry point that no other such file uses. With none, the first that has a language.
    pub fn entry(&self) -> Option<usize> {
        self.entry_among(|_| true)
    }

    /// As [`Self::entry`], with only some files allowed.
    pub fn entry_among(&self, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let all = || (0..self.files.len()).filter(|at| self.files[*at].0.has_language);
        let mut entries: Vec<_> = all().filter(|at| self.files[*at].1.has_entry_point).collect();
        prefer(&mut entries, |at| !is_test(self.path(at)));
        let used: HashSet<_> =
            entries.iter().flat_map(|at| self.used_by(*at, *at, &[*at])).map(|part| part.file).collect();
        if entries.iter().all(|at| used.contains(at)) {
            prefer(&mut entries, |at| stem(self.path(at)).to_lowercase().contains("main"));
        }
        prefer(&mut entries, |at| !used.contains(&at));
        if entries.is_empty() {
            all().find(|at| is_allowed(*at))
        } else {
            entries.into_iter().find(|at| is_allowed(*at))
        }
    }

    /// The entry first. Paths are relative to the innermost folder that holds them all.
    pub fn parts(&self, entry: usize) -> Vec<Part> {
        let mut parts = self.parts_in_place(entry);
        let folders = self.path(entry).match_indices('/').map(|(at, _)| &self.path(entry)[..=at]);
        let shared = folders
            .take_while(|folder| parts.iter().all(|part| part.path.starts_with(folder)))
            .last()
            .map_or(0, str::len);
        parts.iter_mut().for_each(|part| part.path = names::without_txt(&part.path[shared..]).to_owned());
        parts
    }

    /// As [`Self::parts`], with paths as the project has them.
    pub fn parts_in_place(&self, entry: usize) -> Vec<Part> {
        let mut parts = vec![Part { file: entry, path: self.path(entry).to_owned(), is_compiled: true }];
        let mut done = 0;
        loop {
            while let Some(part) = parts.get(done).filter(|_| parts.len() <= 2 * self.files.len()) {
                let chosen: Vec<_> = parts.iter().map(|part| part.file).collect();
                let mut new = self.used_by(part.file, entry, &chosen);
                new.retain(|new| parts.iter().all(|old| old.path != new.path));
                parts.extend(new);
                done += 1;
            }
            match self.linked_with(&parts) {
                Some(file) => parts.push(Part { file, path: self.path(file).to_owned(), is_compiled: true }),
                None => return parts,
            }
        }
    }

    /// The files that one names, or whose types and functions it names. `chosen` are in the program already.
    fn used_by(&self, user: usize, entry: usize, chosen: &[usize]) -> Vec<Part> {
        let (family, outline) = (Family::of(self.path(user)), &self.files[user].1);
        let mut parts: Vec<Part> = Vec::new();
        for places in &outline.imports {
            let found = self.find(folder(self.path(user)), places).or_else(|| match family {
                Family::Python => {
                    self.find(folder(self.path(entry)), places).or_else(|| self.find_anywhere(entry, places))
                }
                Family::C => self.find_anywhere(user, places),
                _ => None,
            });
            let found =
                found.filter(|(file, path)| *file != user && parts.iter().all(|part| part.path != *path));
            parts.extend(found.map(|(file, path)| Part {
                file,
                path,
                is_compiled: family == Family::Python,
            }));
        }
        if matches!(family, Family::Java | Family::Kotlin) {
            let mut providers: Vec<_> = self.kin_of(user).filter(|at| !chosen.contains(at)).collect();
            // A class is looked for in the file of its name, before any copy of that.
            providers.sort_by_key(|at| {
                (
                    !self.files[*at].1.defines.contains(stem(self.path(*at))),
                    folder(self.path(*at)) != folder(self.path(user)),
                )
            });
            for file in providers {
                let is_defined = |name: &&str| {
                    chosen
                        .iter()
                        .chain(parts.iter().map(|part| &part.file))
                        .any(|at| self.files[*at].1.defines.contains(name))
                };
                if self.files[file]
                    .1
                    .defines
                    .iter()
                    .any(|name| outline.mentions.contains(name) && !is_defined(name))
                {
                    parts.push(Part { file, path: self.path(file).to_owned(), is_compiled: true });
                }
            }
        }
        parts
    }

    /// A further file that must be compiled along, in a language where nothing names it.
    fn linked_with(&self, parts: &[Part]) -> Option<usize> {
        let (entry, outlines) = (parts[0].file, || parts.iter().map(|part| &self.files[part.file].1));
        let is_free =
            |at: &usize| parts.iter().all(|part| part.file != *at) && !self.files[*at].1.has_entry_point;
        let mut free = self
            .kin_of(entry)
            .filter(is_free)
            .filter(|at| self.files[*at].0.has_language && !is_test(self.path(*at)));
        match Family::of(self.path(entry)) {
            Family::Go => free.find(|at| folder(self.path(*at)) == folder(self.path(entry))),
            Family::C => {
                let has_header = |at: usize| {
                    parts.iter().any(|part| is_header(&part.path) && stem(&part.path) == stem(self.path(at)))
                };
                let is_wanted = |name: &&str| {
                    outlines().any(|it| it.mentions.contains(name))
                        && !outlines().any(|it| it.defines.contains(name))
                };
                let free: Vec<_> = free.collect();
                let by_header = free.iter().find(|at| {
                    has_header(**at)
                        && !parts.iter().any(|it| {
                            it.is_compiled && it.file != entry && stem(&it.path) == stem(self.path(**at))
                        })
                });
                by_header
                    .or_else(|| free.iter().find(|at| self.files[**at].1.defines.iter().any(is_wanted)))
                    .copied()
            }
            _ => None,
        }
    }

    /// The file at one of `places` below `folder`, with that path.
    fn find(&self, folder: &str, places: &[String]) -> Option<(usize, String)> {
        places.iter().filter_map(|place| joined(folder, place)).find_map(|path| {
            Some((
                self.readable().find(|at| names::without_txt(self.path(*at)).eq_ignore_ascii_case(&path))?,
                path,
            ))
        })
    }

    /// An IDE may have been told of further folders to search. The file is then put beside `user`.
    fn find_anywhere(&self, user: usize, places: &[String]) -> Option<(usize, String)> {
        let is_python = Family::of(self.path(user)) == Family::Python;
        places.iter().find_map(|place| {
            let fits = |at: &usize| match self.path(*at).strip_suffix(place.as_str()) {
                // Python searches only the project's root besides, which lies above the program.
                Some(root) => {
                    (root.is_empty() || root.ends_with('/'))
                        && (!is_python || self.path(user).starts_with(root))
                }
                None => false,
            };
            Some((self.readable().find(fits)?, joined(folder(self.path(user)), place)?))
        })
    }

    fn kin_of(&self, file: usize) -> impl Iterator<Item = usize> {
        let family = Family::of(self.path(file));
        self.readable().filter(move |at| Family::of(self.path(*at)) == family)
    }

    fn readable(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|at| self.files[*at].0.text.is_some())
    }

    fn path(&self, file: usize) -> &'a str {
        self.files[file].0.path
    }
}

pub fn sources_of(parts: &[Part], blob: impl Fn(usize) -> Blob) -> Sources {
    let named = |is_compiled| {
        let alike = parts.iter().filter(|part| part.is_compiled == is_compiled);
        alike.map(|part| NamedFile { name: part.path.clone(), blob: blob(part.file) }).collect()
    };
    let mut sources = Sources { units: named(true), others: named(false) };
    // Which was the newer must not make it another program.
    sources.units[1..].sort_by(|a, b| a.name.cmp(&b.name));
    sources.others.sort_by(|a, b| a.name.cmp(&b.name));
    sources
}

/// Keeps those that are wanted, if any is.
fn prefer(files: &mut Vec<usize>, is_wanted: impl Fn(usize) -> bool) {
    if files.iter().any(|at| is_wanted(*at)) {
        files.retain(|at| is_wanted(*at));
    }
}

/// A project's own tests and set-up, which may have entry points too. A learner's `test.py` or `Test.java` is not one.
fn is_test(path: &str) -> bool {
    let name = stem(path);
    let is_named_so = name.starts_with("test_")
        || name.ends_with("_test")
        || name.len() > 4 && name.ends_with("Test")
        || name == "setup";
    is_named_so || path.contains("/tests/") || path.contains("/src/test/")
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

/// With its final slash, if it has a name.
fn folder(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..=at])
}

/// `None` if it would leave the project.
fn joined(folder: &str, below: &str) -> Option<String> {
    let mut parts: Vec<_> = folder.split_terminator('/').collect();
    for part in below.split('/') {
        match part {
            "" => return None,
            "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

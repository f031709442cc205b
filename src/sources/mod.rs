//! Decides which of a list of source files make up a program.
//!
//! The toolchain gets the files as the student laid them out, and resolves imports itself. This
//! module makes only the choices that a toolchain cannot make: which file is the entry point
//! ([`Project::entry`]), and which files are drafts or leftovers that should stay out of the
//! program ([`Project::select`]). When in doubt a file goes in, because the runner builds again
//! without a file that the compiler rejects.
//!
//! Everything here is a pure function. A dropped folder is one list of files. An upload is first
//! laid over the files of the last attempt, by [`program_from_upload`].

mod family;
mod java;
mod mentions;
mod outline;
mod overlay;
mod paths;
mod python;
mod selection;
#[cfg(test)]
mod tests;
mod tokens;
mod upload;

pub use family::{Family, is_header};
pub use java::ClassNames;
pub use outline::is_compiled_with;
pub use paths::{file_name, folder};
pub use selection::Role;
pub use tokens::{is_name_letter, literals, tokens, without_comments};
pub use upload::{
    LastProgram, UploadFault, UploadRules, UploadedFile, UploadedProgram, program_from_upload,
};

use std::collections::HashSet;

use crate::model::Blob;
use crate::text::{self, Region};
use outline::Outline;
use paths::{is_test, stem};

/// The most files that a program is chosen from. Only the newest are read.
pub const MAX_FILES: usize = 200;
/// A larger file is not looked into, which bounds the time that one student's files can take.
const MAX_LEGIBLE_BYTES: usize = 1 << 20;

/// The text of a student's source file, or `None` if the file is too large to look into.
pub fn text_if_small(bytes: &[u8], region: Region) -> Option<String> {
    (bytes.len() <= MAX_LEGIBLE_BYTES).then(|| text::decode(bytes, region).document())
}

/// When a file came, compared with the student's last attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recency {
    /// The file is part of the upload that is being handed in.
    Uploaded,
    /// The file has changed since its folder was last read. It may be a mere copy or a note.
    Saved,
    /// The file was a module of the last attempt, and an upload has not replaced it. It stays in
    /// the program even while nothing uses it, so that a typing mistake in one upload does not lose
    /// the file for the next.
    Kept,
    /// The file was there before, and joins only a program that may use it.
    Earlier,
}

pub struct SourceFile<'a> {
    pub path: &'a str,
    /// The file's digest and size. Absent for a file that could not be read, such as a link.
    pub blob: Option<Blob>,
    /// Absent if the file could not be read, or is too large to look into.
    pub text: Option<&'a str>,
    /// Whether a language claims the file's extension. No language claims a header.
    pub has_language: bool,
    pub recency: Recency,
}

impl SourceFile<'_> {
    fn is_new(&self) -> bool {
        matches!(self.recency, Recency::Uploaded | Recency::Saved)
    }
}

/// All of the source files that a program may be chosen from. A file is known by its position in
/// the list.
pub struct Project<'a> {
    files: Vec<SourceFile<'a>>,
    outlines: Vec<Outline<'a>>,
    paths: HashSet<&'a str>,
}

impl<'a> Project<'a> {
    /// The files must come in order of preference, which for a student's files is the most recent
    /// first.
    pub fn new(files: impl IntoIterator<Item = SourceFile<'a>>) -> Self {
        let files: Vec<_> = files.into_iter().collect();
        let outlines = files
            .iter()
            .map(|file| Outline::of(file.path, file.text))
            .collect();
        let paths = files.iter().map(|file| file.path).collect();
        Self {
            files,
            outlines,
            paths,
        }
    }

    /// The file that the program starts in: the first that has an entry point and is not a module
    /// of another program. If no file has an entry point, the first file in any language is chosen,
    /// so that the student gets a verdict.
    pub fn entry(&self) -> Option<usize> {
        self.entry_among(|_| true)
    }

    /// Like [`Self::entry`], but chooses only among the files that are allowed.
    pub fn entry_among(&self, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let mut candidates = self.programs();
        if candidates.is_empty() {
            candidates = self.files_with_language().collect();
        }
        candidates.into_iter().find(|file| is_allowed(*file))
    }

    /// The files that each start a program of their own. A module with a self-test has an entry
    /// point too, but is not listed if another program imports it.
    fn programs(&self) -> Vec<usize> {
        let mut entries: Vec<_> = self
            .files_with_language()
            .filter(|file| self.outlines[*file].has_entry_point)
            .collect();
        if entries.iter().any(|file| !is_test(self.path(*file))) {
            entries.retain(|file| !is_test(self.path(*file)));
        }
        if entries.len() < 2 {
            return entries;
        }
        let all = || 0..self.files.len();
        let imports: Vec<Vec<_>> = all()
            .map(|user| all().filter(|file| self.imports(user, *file)).collect())
            .collect();
        let reached: Vec<_> = all().map(|file| reachable(file, &imports)).collect();
        let is_called_main = |file: usize| stem(self.path(file)).to_lowercase().contains("main");
        // Where two files import each other, the one that is called "main" is the program.
        let is_module_of = |file: usize, user: usize| {
            reached[user].contains(&file)
                && (!reached[file].contains(&user) || is_called_main(user) && !is_called_main(file))
        };
        entries
            .iter()
            .copied()
            .filter(|file| !entries.iter().any(|user| is_module_of(*file, *user)))
            .collect()
    }

    /// Whether `user` plainly imports `file`. A namesake in the user's own folder is meant before
    /// one elsewhere.
    fn imports(&self, user: usize, file: usize) -> bool {
        let namesake = || format!("{}{}", folder(self.path(user)), file_name(self.path(file)));
        let is_shadowed = || {
            folder(self.path(user)) != folder(self.path(file))
                && !paths::stands_for_its_folder(self.path(file))
                && self.paths.contains(&*namesake())
        };
        user != file && self.outlines[user].imports(&self.outlines[file]) && !is_shadowed()
    }

    fn files_with_language(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|file| self.files[*file].has_language)
    }

    fn path(&self, file: usize) -> &'a str {
        self.files[file].path
    }
}

/// The file `start`, and every file that it imports directly or through others.
fn reachable(start: usize, imports: &[Vec<usize>]) -> HashSet<usize> {
    let mut reached = HashSet::from([start]);
    let mut pending = vec![start];
    while let Some(user) = pending.pop() {
        pending.extend(imports[user].iter().filter(|file| reached.insert(**file)));
    }
    reached
}

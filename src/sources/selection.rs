//! Gathers the files that go to the toolchain with an entry point.

use std::collections::HashSet;

use super::paths::{clash, file_name, folder, folder_name, shared_folder, stem};
use super::{ClassNames, Family, Project, Recency};
use crate::model::{Attempt, NamedFile, Sources};
use crate::names;

/// Why a file goes to the toolchain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The file is the entry point, or the program names it or something that it declares.
    Named,
    /// The file is compiled with a program in C, Go or Kotlin, which may use it without naming it.
    Linked,
    /// The program shows no sign of using the file. Saving a spare file never makes an attempt.
    Spare,
}

/// One file of a program.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The file's position in the project.
    pub file: usize,
    pub role: Role,
}

/// The files of one program.
pub struct Selection<'a> {
    project: &'a Project<'a>,
    /// The entry point comes first. Of two files that clash, the earlier one is compiled.
    parts: Vec<Part>,
}

impl<'a> Project<'a> {
    /// Selects the program that starts in `entry`. It gets every new file in its language, and each
    /// earlier file that it may use. Other programs are left out, together with the files that lie
    /// in their folders.
    ///
    /// A file that the program may well do without is added only if the program stays within
    /// `max_bytes`.
    pub fn select(&'a self, entry: usize, max_bytes: u64) -> Selection<'a> {
        let candidates = Candidates::new(self, entry);
        let mut selection = Selection {
            project: self,
            parts: Vec::new(),
        };
        selection.add(entry, Role::Named, &candidates);
        let unnamed: Vec<_> = candidates
            .files
            .iter()
            .copied()
            .filter(|it| candidates.rival_folder_of(*it).is_none())
            .collect();
        selection.add_linked(&unnamed, &candidates, max_bytes);
        selection.add_spares(&unnamed, &candidates, max_bytes);
        selection
    }

    /// Whether `file` is compiled with `entry` although no file has to name it. Java always names
    /// the classes that it uses, so no Java file is linked.
    fn is_linkable(&self, file: usize, entry: usize) -> bool {
        Family::of(self.path(entry)) != Family::Java
            && self.outlines[file].is_compiled_with(self.path(entry))
    }
}

/// The files that could join a program.
struct Candidates<'a> {
    project: &'a Project<'a>,
    entry: &'a str,
    /// The other readable files in the entry point's language, in order of preference.
    files: Vec<usize>,
    /// The folders and zips that hold another program, such as `old/` or last week's
    /// `homework.zip/`.
    rival_folders: HashSet<&'a str>,
}

impl<'a> Candidates<'a> {
    fn new(project: &'a Project<'a>, entry_file: usize) -> Self {
        let entry = project.path(entry_file);
        let is_in_language = |path: &str| match Family::of(entry) {
            Family::Other => names::extension(path) == names::extension(entry),
            family => Family::of(path) == family && file_name(path) != "module-info.java",
        };
        let mut files: Vec<_> = (0..project.files.len())
            .filter(|file| {
                project.files[*file].blob.is_some() && is_in_language(project.path(*file))
            })
            .collect();
        files.sort_by_key(|file| {
            let came_with_entry = project.files[*file].recency == Recency::Uploaded
                || project.files[*file].is_new() && project.files[entry_file].is_new();
            // `Board.java` is preferred to a copy of it called `Board_old.java`.
            let is_original = project.outlines[*file].is_named_after_its_type();
            (
                !came_with_entry,
                !is_original,
                folder(project.path(*file)) != folder(entry),
            )
        });
        // A zip may hold both `a.py` and `a.py.txt`, but only one of them can be given the name
        // `a.py`.
        let mut taken = vec![entry];
        files.retain(|file| {
            let is_free = !taken.iter().any(|path| clash(path, project.path(*file)));
            taken.extend(is_free.then(|| project.path(*file)));
            is_free
        });
        let branches = project
            .programs()
            .into_iter()
            .map(|program| branch(project.path(program), entry));
        let rival_folders = branches.filter(|branch| *branch != folder(entry)).collect();
        Self {
            project,
            entry,
            files,
            rival_folders,
        }
    }

    fn rival_folder_of(&self, file: usize) -> Option<&'a str> {
        self.rival_folders
            .get(branch(self.project.path(file), self.entry))
            .copied()
    }

    /// Whether `file` is another program's copy of a file that this program has for itself. A
    /// folder that `user` names is a package, even if there is a script in it.
    fn is_rival_copy(&self, file: usize, user: usize) -> bool {
        let Some(rival) = self.rival_folder_of(file) else {
            return false;
        };
        let is_package = !self.entry.starts_with(rival)
            && self.project.outlines[user].has_words(folder_name(rival));
        let name = file_name(self.project.path(file));
        let namesakes = self
            .files
            .iter()
            .copied()
            .filter(|it| file_name(self.project.path(*it)) == name);
        let preferred = namesakes.min_by_key(|it| self.rival_folder_of(*it).is_some());
        !is_package && (name == file_name(self.entry) || preferred != Some(file))
    }
}

/// The first folder in `path` that is not also in the path of `entry`. For the entry
/// `new/src/main.c`, the branch of `old/src/calc.c` is `old/`. If there is no such folder, the
/// branch is the folder of `path` itself.
fn branch<'a>(path: &'a str, entry: &str) -> &'a str {
    let shared = shared_folder(path, entry).len();
    &path[..path[shared..]
        .find('/')
        .map_or(shared, |at| shared + at + 1)]
}

impl Selection<'_> {
    /// The program's files, with the entry point first.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Leaves out each part for which `is_wanted` is false. The entry point always stays.
    pub fn retain(&mut self, is_wanted: impl Fn(&Part) -> bool) {
        let entry = self.entry();
        self.parts
            .retain(|part| part.file == entry || is_wanted(part));
    }

    /// Leaves out each earlier file that the program neither links to nor plainly imports.
    pub(super) fn drop_doubtful_earlier_files(&mut self) {
        let project = self.project;
        let users: Vec<_> = self.named().collect();
        self.retain(|part| {
            project.files[part.file].is_new()
                || part.role == Role::Linked
                || users
                    .iter()
                    .any(|user| project.outlines[*user].includes_header_of(project.path(part.file)))
                || users.iter().any(|user| project.imports(*user, part.file))
        });
    }

    /// The number of bytes in all of the files.
    pub fn size(&self) -> u64 {
        self.parts
            .iter()
            .filter_map(|part| self.project.files[part.file].blob)
            .map(|blob| blob.size)
            .sum()
    }

    /// The files of an attempt, named from the program's own top folder. `None` stands for a
    /// program of one file whose name does not matter.
    pub fn sources(&self) -> Option<Sources> {
        let entry = &self.project.files[self.entry()];
        let main_class = |path| {
            entry
                .text
                .map(|text| ClassNames::in_source(text, path).main)
        };
        let needs_name = self.family() == Family::Java && main_class(entry.path) != main_class("");
        let has_names = entry.blob.is_some() && (self.parts.len() > 1 || needs_name);
        has_names.then(|| self.sources_below(self.top_folder()))
    }

    /// The files under the paths that the project has for them.
    pub fn sources_in_place(&self) -> Sources {
        self.sources_below("")
    }

    /// Whether the program hands in nothing that `last` did not. Only new files are compared, so
    /// that an earlier file which `last` lacks does not turn the same upload into another attempt.
    pub fn repeats(&self, last: &Attempt) -> bool {
        let entry = &self.project.files[self.entry()];
        let is_same_entry = entry
            .blob
            .is_some_and(|blob| Some(blob.digest) == last.content.digest())
            && names::extension(entry.path) == names::extension(&last.path);
        let last_files = last.files();
        let top_folder = self.top_folder();
        let was_handed_in = |part: &Part| {
            let Some(file) = self.named_file(part.file, top_folder) else {
                return true;
            };
            // The name of a file matters only if the toolchain has to find the file by it.
            let is_name_free = self.project.outlines[part.file].is_compiled_with(entry.path);
            last_files
                .iter()
                .any(|old| old.blob == file.blob && (is_name_free || old.name == file.name))
        };
        // An uploaded file is stored only as part of an attempt, so even a spare one must make a
        // new attempt, or it would be lost.
        let counts = |part: &&Part| match self.project.files[part.file].recency {
            Recency::Uploaded => true,
            Recency::Saved => part.role != Role::Spare,
            Recency::Kept | Recency::Earlier => false,
        };
        is_same_entry
            && self.parts[1..].iter().filter(counts).all(was_handed_in)
            && !self.goes_back_from(&last_files)
    }

    /// Whether an uploaded file lost a clash with another file in the last attempt, and would now
    /// win it. This happens when a student uploads an earlier version of the program again.
    fn goes_back_from(&self, last_files: &[NamedFile]) -> bool {
        let project = self.project;
        let rank = |file: usize| {
            last_files
                .iter()
                .position(|old| Some(old.blob) == project.files[file].blob)
        };
        let (uploaded, others): (Vec<_>, Vec<_>) = (0..project.files.len())
            .filter(|file| *file != self.entry() && rank(*file).is_some())
            .filter(|file| project.outlines[*file].is_compiled_with(project.path(self.entry())))
            .partition(|file| project.files[*file].recency == Recency::Uploaded);
        uploaded.iter().any(|new| {
            others.iter().any(|old| {
                rank(*old) < rank(*new)
                    && project.outlines[*old].may_clash_with(&project.outlines[*new])
            })
        })
    }

    /// Adds `file`, and then every candidate that it may use, directly or through others.
    fn add(&mut self, file: usize, role: Role, candidates: &Candidates) {
        let project = self.project;
        let mut done = self.parts.len();
        self.parts.push(Part { file, role });
        while let Some(&Part { file: user, .. }) = self.parts.get(done) {
            for &file in &candidates.files {
                let outline = &project.outlines[file];
                // Drafts have names such as `a.py` and `solve.py`, which many programs hold by
                // chance. So a file with an entry point of its own is only a spare, unless it is
                // plainly imported.
                let is_used = || {
                    project.imports(user, file) && !self.declares_all_used_of(file, user)
                        || !outline.has_entry_point && project.outlines[user].may_use(outline)
                };
                if !self.has(file) && is_used() && !candidates.is_rival_copy(file, user) {
                    self.parts.push(Part { file, role });
                }
            }
            done += 1;
        }
    }

    /// Like [`Self::add`], but adds nothing if the program would then have more than `max_bytes`.
    fn add_if_room(&mut self, file: usize, role: Role, candidates: &Candidates, max_bytes: u64) {
        let count_before = self.parts.len();
        self.add(file, role, candidates);
        if self.size() > max_bytes {
            self.parts.truncate(count_before);
        }
    }

    /// Adds each of `files` that the program may link to, directly or through others.
    fn add_linked(&mut self, files: &[usize], candidates: &Candidates, max_bytes: u64) {
        let project = self.project;
        let entry = self.entry();
        let mut unwanted: Vec<_> = files
            .iter()
            .copied()
            .filter(|it| project.is_linkable(*it, entry))
            .collect();
        let mut wanted = HashSet::new();
        let mut done = 0;
        loop {
            for user in &self.parts[done..] {
                let user = &project.outlines[user.file];
                wanted.extend(
                    unwanted.extract_if(.., |file| user.may_link_to(&project.outlines[*file])),
                );
            }
            done = self.parts.len();
            let Some(&file) = files.iter().find(|file| wanted.remove(*file)) else {
                break;
            };
            match project.files[file].recency {
                _ if self.has(file) => {}
                Recency::Kept | Recency::Earlier => {
                    self.add_if_room(file, Role::Linked, candidates, max_bytes)
                }
                Recency::Uploaded | Recency::Saved => self.add(file, Role::Linked, candidates),
            }
        }
        // Nothing is known of a file that is too large to look into. If it were left out, the
        // student would be told of a missing function, and not of the limit on size.
        let is_compiled = matches!(
            self.family(),
            Family::C | Family::Go | Family::Java | Family::Kotlin
        );
        for &file in files {
            let source = &project.files[file];
            if is_compiled && source.text.is_none() && source.is_new() && !self.has(file) {
                self.parts.push(Part {
                    file,
                    role: Role::Linked,
                });
            }
        }
    }

    /// Adds those of `files` that came with the program, although it shows no sign of using them,
    /// and each other program that it could load as a module.
    fn add_spares(&mut self, files: &[usize], candidates: &Candidates, max_bytes: u64) {
        let project = self.project;
        let entry = self.entry();
        let users: Vec<_> = self.named().map(|user| &project.outlines[user]).collect();
        for &file in files {
            let is_spare = match project.files[file].recency {
                Recency::Kept => true,
                _ if project.outlines[file].has_entry_point => users
                    .iter()
                    .any(|user| user.may_load(&project.outlines[file])),
                Recency::Uploaded | Recency::Saved => true,
                Recency::Earlier => project.is_linkable(file, entry),
            };
            if is_spare && !self.has(file) {
                self.add_if_room(file, Role::Spare, candidates, max_bytes);
            }
        }
    }

    /// Whether the program already declares everything that `user` could want from `file`.
    fn declares_all_used_of(&self, file: usize, user: usize) -> bool {
        let outlines = &self.project.outlines;
        let mut used = outlines[file]
            .declared
            .intersection(&outlines[user].undeclared)
            .peekable();
        used.peek().is_some()
            && used.all(|name| {
                self.parts
                    .iter()
                    .any(|part| outlines[part.file].declared.contains(name))
            })
    }

    /// The files that must compile: the entry point, and those that the program is sure to need.
    /// The runner may build without any other file, which would hide a mistake in it, or let an
    /// earlier copy stand in for it.
    fn units(&self) -> Vec<usize> {
        let project = self.project;
        let users = || self.named().map(|user| &project.outlines[user]);
        let mut units = vec![self.entry()];
        for file in self.named().skip(1) {
            let outline = &project.outlines[file];
            let path = project.path(file);
            let is_imported = || self.named().any(|user| project.imports(user, file));
            let is_new_unit = project.files[file].is_new()
                && outline.is_compiled_with(project.path(self.entry()));
            let is_needed = match self.family() {
                // Python does not need to be told of a module, but then a syntax error in it is a
                // compile error.
                Family::Python => is_imported(),
                Family::C => {
                    is_new_unit
                        && users().any(|user| user.includes_header_of(path))
                        && !is_imported()
                        && units[1..]
                            .iter()
                            .all(|unit| stem(project.path(*unit)) != stem(path))
                }
                _ => {
                    let is_rival = |unit: &usize| {
                        !project.outlines[*unit]
                            .declared
                            .is_disjoint(&outline.declared)
                    };
                    is_new_unit && is_imported() && !units.iter().any(is_rival)
                }
            };
            if is_needed {
                units.push(file);
            }
        }
        units
    }

    fn sources_below(&self, top_folder: &str) -> Sources {
        let entry = self.project.path(self.entry());
        let mut units = self.units();
        let mut others: Vec<_> = self
            .parts
            .iter()
            .map(|part| part.file)
            .filter(|it| !units.contains(it))
            .collect();
        // Sorting by name lets the same files share their runs, whichever was saved last. Only the
        // files that the runner may leave out keep their order of preference, in which an uploaded
        // file beats an earlier one.
        units[1..].sort_by_key(|file| self.project.path(*file));
        others.sort_by_key(|file| {
            if self.project.outlines[*file].is_compiled_with(entry) {
                (None, self.project.files[*file].recency != Recency::Uploaded)
            } else {
                (Some(self.project.path(*file)), false)
            }
        });
        let named = |files: Vec<usize>| {
            files
                .into_iter()
                .filter_map(|it| self.named_file(it, top_folder))
                .collect()
        };
        Sources {
            units: named(units),
            others: named(others),
        }
    }

    /// The innermost folder that holds all of the files, unless Python imports through that
    /// folder's own name, as in `from src.calc import twice`.
    fn top_folder(&self) -> &str {
        let paths = self.parts.iter().map(|part| self.project.path(part.file));
        let mut top = paths.fold(self.project.path(self.entry()), shared_folder);
        let is_imported = |name| {
            self.named()
                .any(|user| self.project.outlines[user].imports_name(name))
        };
        let is_module = |name| {
            self.named()
                .any(|file| stem(self.project.path(file)) == name)
        };
        while self.family() == Family::Python
            && is_imported(folder_name(top))
            && !is_module(folder_name(top))
        {
            top = folder(top.trim_end_matches('/'));
        }
        top
    }

    fn named_file(&self, file: usize, top_folder: &str) -> Option<NamedFile> {
        let file = &self.project.files[file];
        Some(NamedFile {
            name: names::without_txt(&file.path[top_folder.len()..]).to_owned(),
            blob: file.blob?,
        })
    }

    fn named(&self) -> impl Iterator<Item = usize> {
        self.parts
            .iter()
            .filter(|part| part.role == Role::Named)
            .map(|part| part.file)
    }

    fn has(&self, file: usize) -> bool {
        self.parts.iter().any(|part| part.file == file)
    }

    fn entry(&self) -> usize {
        self.parts[0].file
    }

    fn family(&self) -> Family {
        Family::of(self.project.path(self.entry()))
    }
}

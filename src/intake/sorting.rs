//! Sorts the files in a student's folder by the slot that each is for, and explains why any other
//! file fits no slot.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::enrolment::StudentFolder;
use crate::config::Config;
use crate::model::message::{FileWarning, Names};
use crate::model::{CaseId, FolderId, Notice, ProblemId, ShownPath, Slot, Target};
use crate::names::{self, CaseMatch};
use crate::problems::{Catalog, ProblemFolder};
use crate::sources;
use crate::store::SeenFile;
use crate::text;
use crate::workspace::{Bounds, Entry, Kind, Listing};

/// The limits on scanning one student's folder.
pub const STUDENT_FOLDER_BOUNDS: Bounds = Bounds {
    depth: 14,
    entries: 20_000,
    follow_links: false,
};

/// A file that is meant for some case, or as some problem's program.
pub struct Candidate<'a> {
    pub folder: &'a FolderId,
    pub entry: &'a Entry,
    /// The file's path below `submissions/`, as it is spelled on disk.
    pub raw: PathBuf,
    /// The copy number that a browser or Canvas added to the name, such as 2 for `1 (2).out`, or
    /// else 0.
    pub copy: u32,
    /// The file as it was when last read, provided that it was then for the same case.
    pub seen: Option<&'a SeenFile>,
}

/// Gathers one student's files into `slots`, and warnings about the other files into `notices`.
pub struct Sorter<'a> {
    /// The problems that this student may not see yet. No warning may reveal anything of them.
    pub hidden: Vec<&'a ProblemId>,
    pub catalog: &'a Catalog,
    pub config: &'a Config,
    pub seen: &'a HashMap<OsString, SeenFile>,
    pub slots: HashMap<Slot, (&'a ProblemFolder, Vec<Candidate<'a>>)>,
    pub notices: Vec<Notice>,
}

/// Where a file belongs.
enum Place<'a> {
    /// The file is an output for `case` or, if that is `None`, part of the problem's program.
    Slot {
        problem: &'a ProblemFolder,
        case: Option<&'a CaseId>,
        copy: u32,
    },
    Ignored,
    /// The file fits nowhere, and the student is told why.
    Stray(FileWarning),
    /// The file is source code, where outputs are wanted for `problem` or, if that is `None`, for
    /// every problem. The student is told `why` only if they have handed in no output, since it is
    /// normal to leave a program beside the outputs that it made.
    UnwantedSource {
        problem: Option<&'a ProblemId>,
        why: FileWarning,
    },
}

impl<'a> Sorter<'a> {
    /// Sorts the files in the listing of one student folder.
    pub fn sort(&mut self, student_folder: &'a StudentFolder, listing: &'a Listing) {
        let mut beside_programs = Vec::new();
        let mut unwanted_sources = Vec::new();
        let shown = self
            .config
            .paths
            .shown(&self.config.paths.submissions)
            .join(student_folder.id.as_str());
        for entry in &listing.entries {
            let mut raw =
                PathBuf::with_capacity(student_folder.raw.len() + 1 + entry.raw.as_os_str().len());
            raw.extend([Path::new(&student_folder.raw), &entry.raw]);
            let seen = self.seen.get(raw.as_os_str());
            match self.place(entry, seen, &shown) {
                Place::Slot {
                    problem,
                    case,
                    copy,
                } => {
                    let seen = seen.filter(|seen| seen.target.case() == case);
                    let slot = Slot {
                        problem: problem.id.clone(),
                        target: case.cloned().map_or(Target::Program, Target::Output),
                    };
                    let candidate = Candidate {
                        folder: &student_folder.id,
                        entry,
                        raw,
                        copy,
                        seen,
                    };
                    self.slots
                        .entry(slot)
                        .or_insert_with(|| (problem, Vec::with_capacity(1)))
                        .1
                        .push(candidate);
                }
                _ if entry.kind == Kind::Folder && entry.depth() == STUDENT_FOLDER_BOUNDS.depth => {
                    self.notices.push(Notice::warning(
                        shown.join(&entry.path),
                        FileWarning::TooDeep,
                    ));
                }
                Place::Stray(why @ FileWarning::NotSource { .. })
                    if !names::is_source_code(entry.name()) =>
                {
                    beside_programs.extend(
                        (entry.kind != Kind::Folder).then(|| (shown.join(&entry.path), why)),
                    );
                }
                Place::Stray(why) if entry.kind != Kind::Folder => self
                    .notices
                    .push(Notice::warning(shown.join(&entry.path), why)),
                Place::UnwantedSource { problem, why } if entry.kind != Kind::Folder => {
                    unwanted_sources.push((problem, Notice::warning(shown.join(&entry.path), why)));
                }
                Place::Stray(_) | Place::UnwantedSource { .. } | Place::Ignored => {}
            }
        }
        if !unwanted_sources.is_empty() {
            let answered: HashSet<_> = self.slots.keys().map(|slot| &slot.problem).collect();
            unwanted_sources.retain(|(problem, _)| {
                problem.map_or(answered.is_empty(), |it| !answered.contains(it))
            });
            self.notices
                .extend(unwanted_sources.into_iter().map(|(_, notice)| notice));
        }
        // If the problem has a program, the files that are not source code are just the rest of the
        // student's project, and get no warning.
        for (path, why) in beside_programs {
            let has_program = match &why {
                FileWarning::NotSource { problem, .. } => self.slots.contains_key(&Slot {
                    problem: problem.clone(),
                    target: Target::Program,
                }),
                _ => false,
            };
            if !has_program {
                self.notices.push(Notice::warning(path, why));
            }
        }
        for (below, error) in listing
            .faults
            .iter()
            .filter(|(_, error)| error.kind() != std::io::ErrorKind::NotFound)
        {
            let place = if below.is_empty() {
                shown.clone()
            } else {
                shown.join(below)
            };
            self.notices.push(Notice::warning(
                place,
                FileWarning::Unlistable {
                    cause: error.to_string(),
                },
            ));
        }
        if listing.overflowed {
            let message = FileWarning::TooManyEntries {
                limit: STUDENT_FOLDER_BOUNDS.entries,
            };
            self.notices.push(Notice::warning(shown, message));
        }
    }

    fn is_open(&self, problem: &ProblemFolder) -> bool {
        !self.hidden.contains(&&problem.id)
    }

    fn open_problems(&self) -> impl Iterator<Item = &'a ProblemFolder> {
        self.catalog.folders.iter().filter(|it| self.is_open(it))
    }

    /// Decides where one file belongs. `student_folder` is used for the paths in warnings.
    fn place(
        &self,
        entry: &'a Entry,
        seen: Option<&SeenFile>,
        student_folder: &ShownPath,
    ) -> Place<'a> {
        if let Some((problem, target)) =
            seen.and_then(|seen| Some((seen.moved_to.as_ref()?, &seen.target)))
        {
            return self.as_moved(problem, target, entry);
        }
        match entry
            .path
            .split_once('/')
            .and_then(|(first, rest)| Some((self.catalog.for_folder(first)?, rest)))
        {
            Some((problem, rest)) => {
                let place = if problem.takes_programs() {
                    self.as_program(problem, entry)
                } else {
                    self.as_output(problem, rest, seen, student_folder)
                };
                match place {
                    // A warning would reveal the cases of a problem that is not open yet.
                    Place::Stray(_) | Place::UnwantedSource { .. } if !self.is_open(problem) => {
                        Place::Ignored
                    }
                    place => place,
                }
            }
            None if entry.kind == Kind::Folder => Place::Ignored,
            None if entry.kind == Kind::Link && self.catalog.named(&entry.path).is_some() => {
                Place::Stray(FileWarning::LinkedFolder)
            }
            None => self.misplaced(entry, student_folder),
        }
    }

    /// Places a file whose case or problem has been renamed. The file stays with that case,
    /// whatever its own name says.
    fn as_moved(&self, problem: &ProblemId, target: &Target, entry: &'a Entry) -> Place<'a> {
        let Some(problem) = self.catalog.for_folder(problem.as_str()) else {
            return Place::Ignored;
        };
        match target.case().map(|case| problem.index.get(case.as_str())) {
            None if problem.takes_programs() => self.as_program(problem, entry),
            Some(case @ Some(_)) if !problem.takes_programs() => Place::Slot {
                problem,
                case,
                copy: 0,
            },
            _ => Place::Ignored,
        }
    }

    /// Places a file that is in the folder of a problem that takes outputs. A file that has been
    /// matched to a case before stays with that case for as long as the case exists.
    fn as_output(
        &self,
        problem: &'a ProblemFolder,
        path: &str,
        seen: Option<&SeenFile>,
        student_folder: &ShownPath,
    ) -> Place<'a> {
        let slot = |case, copy| Place::Slot {
            problem,
            case: Some(case),
            copy,
        };
        let earlier = seen.and_then(|seen| seen.target.case());
        match (
            problem.index.find(path),
            earlier.map(|case| problem.index.get(case.as_str())),
        ) {
            (CaseMatch::One { case, copy }, Some(Some(kept))) if case == kept => slot(case, copy),
            (_, Some(Some(kept))) => slot(kept, 0),
            // The guard covers a file whose earlier case has been removed. If `1-2.out` was for the
            // case `1-2`, it must not now be taken for copy 2 of `1.out`.
            (CaseMatch::One { case, copy }, earlier) if copy == 0 || earlier.is_none() => {
                slot(case, copy)
            }
            _ if names::is_source_code(path) => Place::UnwantedSource {
                problem: Some(&problem.id),
                why: fits_no_case(problem),
            },
            _ if is_by_product(path) => Place::Ignored,
            (CaseMatch::Several(cases), _) => Place::Stray(fits_several(cases)),
            _ => {
                let name = path.rsplit('/').next().unwrap_or(path);

                Place::Stray(match problem.index.find(name) {
                    CaseMatch::One { case, .. } if name != path => FileWarning::BelongsAt {
                        path: student_folder.join(&format!("{}/{case}.out", problem.id)),
                    },
                    _ => fits_no_case(problem),
                })
            }
        }
    }

    fn as_program(&self, problem: &'a ProblemFolder, entry: &'a Entry) -> Place<'a> {
        let name = entry.name();
        if entry.kind != Kind::Folder && is_for_a_program(name, self.config) {
            let stem = name.split('.').next().unwrap_or(name).trim_end();
            return Place::Slot {
                problem,
                case: None,
                copy: names::without_copy_number(stem).map_or(0, |(_, copy)| copy),
            };
        }
        if names::is_input(name) || names::is_build_product(name) {
            return Place::Ignored;
        }
        Place::Stray(not_source(problem, self.config))
    }

    /// Handles a file that is in no problem's folder, and suggests where it belongs if possible.
    fn misplaced(&self, entry: &Entry, student_folder: &ShownPath) -> Place<'a> {
        let name = entry.name();
        let is_source = self.config.languages.of_file(entry.name()).is_some();
        if is_by_product(name)
            && !(is_source && self.catalog.folders.iter().any(|it| it.takes_programs()))
        {
            return match self.open_problems().next() {
                Some(_) if names::is_source_code(name) => Place::UnwantedSource {
                    problem: None,
                    why: self.in_no_problem(name, student_folder),
                },
                _ => Place::Ignored,
            };
        }
        let (root, student) = student_folder.as_str().rsplit_once('/').unwrap_or_default();
        if let Some((problem, (folder, rest))) =
            self.catalog.named(student).zip(entry.path.split_once('/'))
        {
            return Place::Stray(FileWarning::StudentComesFirst {
                path: ShownPath::new(format!("{root}/{folder}/{}/{rest}", problem.id)),
            });
        }
        let fits = |problem: &&ProblemFolder| {
            if problem.takes_programs() {
                is_source
            } else {
                problem.index.find(name) != CaseMatch::None
            }
        };
        let fitting: Vec<_> = self
            .open_problems()
            .filter(fits)
            .map(|problem| problem.id.as_str())
            .collect();
        let named = entry
            .path
            .rsplit('/')
            .skip(1)
            .find_map(|folder| {
                self.catalog
                    .named(folder)
                    .filter(|problem| self.is_open(problem))
            })
            .map(|problem| problem.id.as_str());
        let likeliest = named.or(match entry.path.split_once('/') {
            Some((folder, _)) => text::nearest(folder, fitting.iter().copied()),
            None => fitting.first().copied().filter(|_| fitting.len() == 1),
        });
        Place::Stray(match likeliest {
            Some(problem) => FileWarning::MayBelongAt {
                path: student_folder.join(problem).join(name),
            },
            None if self.open_problems().next().is_none() => FileWarning::NoProblemsYet,
            None => self.in_no_problem(name, student_folder),
        })
    }

    fn in_no_problem(&self, name: &str, student_folder: &ShownPath) -> FileWarning {
        FileWarning::InNoProblem {
            home: student_folder.clone(),
            name: name.to_owned(),
            problems: Names::of(self.open_problems().map(|problem| &problem.id)),
        }
    }
}

/// Whether a file is something that working on a problem leaves beside the outputs: an input,
/// source code or a build product.
pub fn is_by_product(name: &str) -> bool {
    names::is_input(name) || names::is_source_code(name) || names::is_build_product(name)
}

/// Whether a file can be part of a program: source code in a configured language, a header or a
/// zip.
pub fn is_for_a_program(name: &str, config: &Config) -> bool {
    config.languages.of_file(name).is_some() || sources::is_header(name) || names::is_zip(name)
}

pub fn not_source(problem: &ProblemFolder, config: &Config) -> FileWarning {
    let endings = config
        .languages
        .iter()
        .filter_map(|language| language.extensions.first());
    let endings = Names {
        shown: endings.map(|extension| format!(".{extension}")).collect(),
        more: 0,
    };
    FileWarning::NotSource {
        problem: problem.id.clone(),
        endings,
    }
}

pub fn fits_no_case(problem: &ProblemFolder) -> FileWarning {
    if problem.case_ids().next().is_none() {
        return FileWarning::NoCasesYet {
            problem: problem.id.clone(),
        };
    }
    FileWarning::FitsNoCase {
        problem: problem.id.clone(),
        expected: Names::of(problem.case_ids().map(OutputFileName)),
    }
}

/// The warning for a file whose name fits several cases. For a case in a subfolder it also gives a
/// name without a slash, since a file from a browser or a download cannot be in a folder.
pub fn fits_several(cases: &[CaseId]) -> FileWarning {
    let flat = cases
        .iter()
        .filter(|case| case.as_str().contains('/'))
        .map(|case| format!("{}.out", case.flat()));
    FileWarning::FitsSeveralCases {
        expected: Names::of(cases.iter().map(OutputFileName)),
        flat: Names::of(flat),
    }
}

/// Displays the name of a case's output file. A problem may have thousands of cases, so a name is
/// formatted only if it is shown.
struct OutputFileName<'a>(&'a CaseId);

impl std::fmt::Display for OutputFileName<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.out", self.0)
    }
}

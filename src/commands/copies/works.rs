//! Loads the programs that each student or team has handed in, and fingerprints them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use crate::intake::Enrolled;
use crate::judge::Course;
use crate::model::{Attempt, Content, Digest, NamedFile, StudentId, Target, TeamId};
use crate::problems::ProblemFolder;
use crate::report::Skipped;
use crate::similarity::{Author, Fingerprints, ProgramText};
use crate::sources::Family;
use crate::workspace::quick_hash;
use crate::{names, text};

/// The limit on the source files of one program, together.
const MAX_PROGRAM_KIB: u64 = 128;
/// How many different programs of one student or team are compared.
const MAX_PROGRAMS: usize = 100;

/// An attempt, as far as it is source code.
#[derive(Clone)]
pub struct Program {
    pub attempt: Attempt,
    /// The files in the program's own language. Data files are left out.
    pub files: Vec<NamedFile>,
    /// The same for attempts whose files have the same content and language.
    content_hash: u64,
}

impl Program {
    fn of(attempt: &Attempt) -> Self {
        let language = |name: &str| match Family::of(name) {
            Family::Other => (Family::Other, names::extension(name)),
            family => (family, None),
        };
        let mut files = attempt.files();
        files.retain(|file| language(&file.name) == language(&attempt.path));
        let blobs: Vec<_> = files.iter().map(|file| file.blob).collect();
        Self {
            content_hash: quick_hash((blobs, names::extension(&attempt.path))),
            attempt: attempt.clone(),
            files,
        }
    }

    fn is_too_large(&self) -> bool {
        let bytes: u64 = self.files.iter().map(|file| file.blob.size).sum();
        bytes > MAX_PROGRAM_KIB << 10 || matches!(self.attempt.content, Content::TooLarge { .. })
    }

    pub fn text(&self, course: &Course) -> Result<ProgramText> {
        let files = self.files.iter().map(|file| {
            let bytes = course.store.bytes(file.blob.digest)?;
            Ok(text::decode(&bytes, course.config.region).document())
        });
        Ok(ProgramText {
            family: Family::of(&self.attempt.path),
            files: files.collect::<Result<_>>()?,
        })
    }
}

/// The programs of one student or team for one problem.
#[derive(Default)]
pub struct Work {
    pub students: Vec<StudentId>,
    /// Oldest first.
    pub programs: Vec<Program>,
    /// The teams that the students are in or have handed in for, each with its programs.
    teams: BTreeMap<TeamId, Vec<Program>>,
    has_too_large: bool,
    has_too_many: bool,
}

impl Work {
    pub fn shares_student_with(&self, other: &Self) -> bool {
        self.students.iter().any(|it| other.students.contains(it))
    }

    pub fn is_latest(&self, program: usize) -> bool {
        program + 1 == self.programs.len()
    }

    /// Drops the programs that repeat a later one, and those that are past a limit.
    fn trim(&mut self) {
        self.has_too_large = self.programs.iter().any(Program::is_too_large);
        self.has_too_many = keep_comparable(&mut self.programs) > MAX_PROGRAMS;
        for programs in self.teams.values_mut() {
            keep_comparable(programs);
        }
    }
}

/// Keeps the latest different programs that can be compared. Returns how many there were to choose
/// from.
fn keep_comparable(programs: &mut Vec<Program>) -> usize {
    programs.sort_by_key(|it| std::cmp::Reverse(it.attempt.id));
    let mut seen = HashSet::new();
    programs
        .retain(|it| !it.files.is_empty() && !it.is_too_large() && seen.insert(it.content_hash));
    let different = programs.len();
    programs.truncate(MAX_PROGRAMS);
    programs.reverse();
    different
}

/// The fingerprints of one problem's programs, by their content.
#[derive(Default)]
pub struct FingerprintCache {
    /// The starter code that was left out of the fingerprints.
    starter: Digest,
    programs: HashMap<u64, Arc<Fingerprints>>,
}

pub struct ProblemWorks<'a> {
    pub folder: &'a ProblemFolder,
    pub works: Vec<Work>,
}

/// Loads the work of these students on each of these problems. Teammates share one work. What a
/// student handed in for a team that they have since left belongs to that student alone, and not to
/// their new team.
pub fn load<'a, 'b>(
    course: &Course,
    folders: &[&'a ProblemFolder],
    students: impl Iterator<Item = &'b Enrolled>,
) -> Result<Vec<ProblemWorks<'a>>> {
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_problem: Vec<BTreeMap<Vec<StudentId>, Work>> =
        folders.iter().map(|_| BTreeMap::new()).collect();
    for enrolled in students {
        let history = course.history(enrolled)?;
        let alone = vec![enrolled.student.id.clone()];
        for (folder, works) in folders.iter().zip(&mut by_problem) {
            let attempts = history.at_problem(&folder.id).into_iter();
            let current = attempts.flat_map(|it| &it.programs);
            let current: Vec<_> = current.map(Program::of).collect();
            let left_behind = history.left_behind().iter().filter(|attempt| {
                attempt.slot.problem == folder.id
                    && attempt.slot.target == Target::Program
                    && !attempt.is_withdrawn
            });
            let left_behind: Vec<_> = left_behind.map(Program::of).collect();
            let team = enrolled.team_at(folder);
            let members = team.map_or(alone.clone(), |team| {
                team.members.iter().map(|it| it.id.clone()).collect()
            });
            for (students, programs) in [(members, &current), (alone.clone(), &left_behind)] {
                let work = works.entry(students).or_default();
                work.programs.extend_from_slice(programs);
                if let Some(team) = team {
                    work.teams.entry(team.id).or_default();
                }
                for program in current.iter().chain(&left_behind) {
                    if let Some(team) = program.attempt.team {
                        work.teams.entry(team).or_default().push(program.clone());
                    }
                }
            }
        }
    }
    let problems = folders.iter().zip(by_problem).map(|(folder, works)| {
        let handed_in = works.into_iter().filter(|(_, it)| !it.programs.is_empty());
        let works = handed_in.map(|(students, mut work)| {
            work.trim();
            Work { students, ..work }
        });
        ProblemWorks {
            folder,
            works: works.collect(),
        }
    });
    Ok(problems.collect())
}

impl ProblemWorks<'_> {
    /// Returns an author for each work. Only the programs that are not in `cache` are read.
    pub fn authors(&self, course: &Course, cache: &mut FingerprintCache) -> Result<Vec<Author>> {
        let starter = self.folder.starter_code(&course.config);
        if std::mem::replace(&mut cache.starter, starter.digest) != starter.digest {
            cache.programs.clear();
        }
        let needed: HashMap<_, _> = self
            .works
            .iter()
            .flat_map(|work| work.programs.iter().chain(work.teams.values().flatten()))
            .map(|program| (program.content_hash, program))
            .collect();
        let fingerprinted = needed.into_par_iter().map(|(hash, program)| {
            let fingerprints = match cache.programs.get(&hash) {
                Some(known) => known.clone(),
                None => Arc::new(Fingerprints::of(&program.text(course)?, starter)),
            };
            Ok((hash, fingerprints))
        });
        cache.programs = fingerprinted.collect::<Result<_>>()?;

        let look_up = |programs: &[Program]| -> Vec<_> {
            let found = programs.iter().map(|it| &cache.programs[&it.content_hash]);
            found.cloned().collect()
        };
        let authors = self.works.iter().map(|work| Author {
            programs: look_up(&work.programs),
            teams: work
                .teams
                .iter()
                .map(|(team, programs)| (*team, look_up(programs)))
                .collect(),
        });
        Ok(authors.collect())
    }

    /// Says whose programs were past a limit.
    pub fn skipped(&self) -> Vec<Skipped> {
        let students = |is_past_limit: fn(&Work) -> bool| {
            let works = self.works.iter().filter(|work| is_past_limit(work));
            let students: BTreeSet<_> = works.flat_map(|work| &work.students).collect();
            (!students.is_empty()).then(|| text::list(students, 20))
        };
        let too_large = students(|work| work.has_too_large)
            .map(|who| format!("programs of more than {MAX_PROGRAM_KIB} KiB, from {who}"));
        let too_many = students(|work| work.has_too_many)
            .map(|who| format!("all but the latest {MAX_PROGRAMS} programs of {who}"));
        let reasons = too_large.into_iter().chain(too_many);
        reasons
            .map(|reason| Skipped {
                problem: self.folder.id.clone(),
                reason,
            })
            .collect()
    }
}

//! `copies`: compares the class's stored programs, and finds those that are alike.
//!
//! Grading only takes cheap traces, from which `report` finds the programs that are exactly the
//! same. The costlier comparison is here, and runs only when the teacher asks for it. `works` loads
//! the attempts to compare, and `pair` prepares two students' work to be read side by side.

mod pair;
mod works;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use anyhow::Result;

use crate::judge::Course;
use crate::model::ProblemId;
use crate::problems::{ProblemFolder, Readiness};
use crate::report::{Class, Copies, Match, Skipped};
use crate::similarity::{MinSimilarity, Weights, similar_pairs};
use crate::workspace::quick_hash;
pub use pair::side_by_side;
use works::{FingerprintCache, ProblemWorks};

/// Fingerprints are kept for this many problems: those that were compared last, which are the ones
/// that students are working on. Keeping a whole term's would take too much memory.
const PROBLEMS_CACHED: usize = 3;

/// Lists the matches on one problem, or on all of them.
pub fn find(
    course: &Course,
    class: &Class,
    chosen: Option<&ProblemId>,
    least: MinSimilarity,
) -> Result<Copies> {
    let similar = Finder::new(least).compare(course, class, chosen)?;
    let mut copies = similar.with_exact_matches(class);
    let is_wanted = |problem: &ProblemId| chosen.is_none_or(|chosen| chosen == problem);
    copies.matches.retain(|it| is_wanted(&it.problem));
    copies.skipped.retain(|it| is_wanted(&it.problem));
    Ok(copies)
}

/// A hash of everything that a comparison of the class depends on.
pub fn change_hash(course: &Course, class: &Class) -> u64 {
    let problems = course.catalog.folders.iter().map(|folder| {
        (
            &folder.id,
            why_not_compared(folder),
            problem_hash(course, class, folder),
        )
    });
    quick_hash(problems.collect::<Vec<_>>())
}

fn problem_hash(course: &Course, class: &Class, folder: &ProblemFolder) -> Option<u64> {
    folder.takes_programs().then(|| {
        let traces = class.students.iter().map(|view| {
            let problem = view.problem(&folder.id);
            (&view.student.id, problem.map(|it| &it.traces))
        });
        let starter = folder.starter_code(&course.config).digest;
        quick_hash((starter, traces.collect::<Vec<_>>()))
    })
}

fn why_not_compared(folder: &ProblemFolder) -> Option<&'static str> {
    match folder.readiness {
        Readiness::SetAside => Some("the problem is set aside, and `dropjudge grade` says why"),
        Readiness::Waiting => Some("the problem's files or programs are not ready yet"),
        _ if !folder.is_open => Some("the problem has not opened yet"),
        _ if !folder.has_cases() => Some("the problem has no valid case"),
        _ => None,
    }
}

/// What one comparison of the class has found.
#[derive(Clone, Default)]
pub struct SimilarPrograms {
    problems: BTreeMap<ProblemId, Arc<ComparedProblem>>,
    not_compared: Vec<Skipped>,
    lists_every_pair: bool,
}

struct ComparedProblem {
    hash: Option<u64>,
    matches: Vec<Match>,
    skipped: Vec<Skipped>,
    weights: Weights,
}

impl SimilarPrograms {
    /// Returns these pairs together with the identical programs and the borrowed answers.
    pub fn with_exact_matches(&self, class: &Class) -> Copies {
        let mut copies = class.exact_copies();
        if self.lists_every_pair {
            // Identical programs are among the pairs already, so their groups would repeat them.
            copies
                .matches
                .retain(|it| !self.problems.contains_key(&it.problem));
        }
        copies.skipped.clone_from(&self.not_compared);
        for problem in self.problems.values() {
            copies.matches.extend_from_slice(&problem.matches);
            copies.skipped.extend_from_slice(&problem.skipped);
        }
        copies.sort();
        copies
    }
}

/// Compares a class, and remembers enough to do less the next time: a problem is compared again
/// only if its attempts have changed, and only its new attempts are read.
pub struct Finder {
    least: MinSimilarity,
    last: SimilarPrograms,
    /// The problem that was compared last is at the front.
    caches: VecDeque<(ProblemId, FingerprintCache)>,
}

impl Finder {
    pub fn new(least: MinSimilarity) -> Self {
        Self {
            least,
            last: SimilarPrograms::default(),
            caches: VecDeque::new(),
        }
    }

    pub fn compare(
        &mut self,
        course: &Course,
        class: &Class,
        chosen: Option<&ProblemId>,
    ) -> Result<SimilarPrograms> {
        let mut found = SimilarPrograms {
            lists_every_pair: self.least.lists_every_pair(),
            ..SimilarPrograms::default()
        };
        let mut changed = Vec::new();
        for folder in &course.catalog.folders {
            let problem = folder.id.clone();
            if let Some(reason) = why_not_compared(folder) {
                // A problem that is only waiting to open, with no work yet, is not worth a mention.
                if folder.readiness != Readiness::Ready || course.store.has_attempts(&problem)? {
                    let reason = reason.into();
                    found.not_compared.push(Skipped { problem, reason });
                }
            } else if folder.takes_programs() && chosen.is_none_or(|it| *it == problem) {
                match self.last.problems.get(&problem) {
                    Some(last) if last.hash == problem_hash(course, class, folder) => {
                        found.problems.insert(problem, last.clone());
                    }
                    _ => changed.push(folder),
                }
            }
        }
        for works in works::load(course, &changed, course.enrolment.students.values())? {
            let problem = works.folder.id.clone();
            match self.compare_problem(course, class, &works) {
                Ok(compared) => _ = found.problems.insert(problem, Arc::new(compared)),
                Err(fault) => {
                    let reason = format!("{fault:#}");
                    found.not_compared.push(Skipped { problem, reason });
                }
            }
        }
        self.last = found.clone();
        Ok(found)
    }

    fn compare_problem(
        &mut self,
        course: &Course,
        class: &Class,
        works: &ProblemWorks,
    ) -> Result<ComparedProblem> {
        let problem = &works.folder.id;
        let cached = self.caches.iter().position(|(id, _)| id == problem);
        let (_, mut cache) = cached
            .and_then(|at| self.caches.remove(at))
            .unwrap_or_default();
        let authors = works.authors(course, &mut cache)?;
        self.caches.push_front((problem.clone(), cache));
        self.caches.truncate(PROBLEMS_CACHED);

        let sources = class.students.iter().filter_map(|view| {
            let source = view.problem(problem)?.traces.as_ref()?.source?;
            Some((&view.student.id, source))
        });
        let sources: HashMap<_, _> = sources.collect();
        let (pairs, weights) = similar_pairs(&authors.iter().collect::<Vec<_>>(), self.least);
        // For each set of students, their closest match. A student who has changed teams has two
        // works, so the same students can match twice.
        let mut matches = HashMap::<_, Match>::new();
        for pair in pairs {
            let [first, second] = pair.authors.map(|at| &works.works[at]);
            if first.shares_student_with(second) {
                continue;
            }
            let sides = [&first.students[..], &second.students];
            let [one, other] = sides.map(|students| sources.get(&students[0]));
            let are_identical = one.is_some()
                && one == other
                && !authors[pair.authors[0]].shares_team_with(&authors[pair.authors[1]]);
            let found = match (are_identical, self.least.lists_every_pair()) {
                (true, false) => continue,
                (true, true) => Match::of_same_programs(problem, &sides),
                (false, _) => {
                    let [a, b] = pair.likeness.programs;
                    let is_latest = [first.is_latest(a), second.is_latest(b)];
                    Match::of_similar_programs(problem, sides, pair.likeness.similarity, is_latest)
                }
            };
            let known = matches.get(&found.students);
            if known.is_none_or(|known| known.similarity < found.similarity) {
                matches.insert(found.students.clone(), found);
            }
        }
        Ok(ComparedProblem {
            hash: problem_hash(course, class, works.folder),
            matches: matches.into_values().collect(),
            skipped: works.skipped(),
            weights,
        })
    }
}

//! Finds the matches that the students' traces show, which is quick enough to do for every page.
//!
//! There are two kinds: programs that are the same, and an output that is the right answer to a
//! classmate's personal case. Evidence for the second kind is measured in bits, where n bits mean a
//! chance of 1 in 2^n.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Copies, Match};
use crate::model::{Print, ProblemId, StudentId, TeamId, Traces};
use crate::report::{Class, ProblemView};
use crate::similarity::MIN_STUDENTS_FOR_COMMON_WORK;
use crate::text::{count, list};

/// A match that rests on a single answer needs this many bits, however small the class is. That is
/// about a number of six digits.
const MIN_BITS_FOR_ONE_ANSWER: f64 = 16.0;
/// A margin that keeps chance matches to less than one in a hundred problems, for a whole class.
const SAFETY_BITS: f64 = 7.0;

/// One student's or one team's work on a problem.
struct Work<'a> {
    students: Vec<StudentId>,
    /// The teams that these students are in, or have handed in for.
    teams: BTreeSet<TeamId>,
    view: &'a ProblemView,
    traces: &'a Traces,
}

impl Class {
    pub fn exact_copies(&self) -> Copies {
        let mut copies = Copies::default();
        for problem in &self.problems {
            let works = self.works(&problem.id);
            copies.matches.extend(same_sources(&works));
            copies.matches.extend(borrowed_answers(&works));
        }
        copies.sort();
        copies
    }

    /// Lists the work on a problem. Teammates share one entry, so they never match each other.
    fn works(&self, problem: &ProblemId) -> Vec<Work<'_>> {
        let mut works = Vec::<Work>::new();
        let mut teams = HashMap::new();
        for student in &self.students {
            let Some(view) = student.problem(problem) else {
                continue;
            };
            let Some(traces) = view.traces.as_deref() else {
                continue;
            };
            let at = traces.team.as_ref().map_or(works.len(), |team| {
                *teams.entry(team).or_insert(works.len())
            });
            if at == works.len() {
                works.push(Work {
                    students: Vec::new(),
                    teams: BTreeSet::new(),
                    view,
                    traces,
                });
            }
            works[at].students.push(student.student.id.clone());
            works[at].teams.extend(&traces.teams);
        }
        works
    }
}

fn same_sources(works: &[Work]) -> Vec<Match> {
    let mut by_source = HashMap::<Print, Vec<&Work>>::new();
    for work in works {
        work.traces
            .source
            .into_iter()
            .for_each(|source| by_source.entry(source).or_default().push(work));
    }
    // A failing program that many students share probably came with the problem.
    let is_starter_code = |alike: &[&Work]| {
        alike.len() >= MIN_STUDENTS_FOR_COMMON_WORK
            && alike[0].view.score.passed < alike[0].view.score.total
    };
    let were_teammates = |alike: &[&Work]| {
        let mut teams = alike[0].teams.iter();
        teams.any(|team| alike.iter().all(|work| work.teams.contains(team)))
    };
    let groups = by_source
        .into_values()
        .filter(|alike| alike.len() > 1 && !is_starter_code(alike) && !were_teammates(alike));
    let matches = groups.map(|alike| {
        let students: Vec<_> = alike.iter().map(|work| &work.students[..]).collect();
        Match::of_same_programs(&alike[0].view.id, &students)
    });
    matches.collect()
}

/// Finds students whose wrong outputs are the right answers to a classmate's personal cases.
fn borrowed_answers(works: &[Work]) -> Vec<Match> {
    // For each right answer: its bits, and the indexes of the works whose personal cases have it.
    let mut owners = HashMap::<Print, (u8, BTreeSet<usize>)>::new();
    for (at, work) in works.iter().enumerate() {
        for answer in &work.traces.answers {
            owners
                .entry(answer.print)
                .or_insert((answer.bits, BTreeSet::new()))
                .1
                .insert(at);
        }
    }
    let class_bits = (works.len() as f64).log2();
    let mut matches = Vec::new();
    for (at, work) in works.iter().enumerate() {
        // For each classmate: how many of their answers this student handed in, and the total bits.
        let mut evidence = BTreeMap::<usize, (usize, f64)>::new();
        let outputs: HashSet<_> = work.traces.wrong_outputs.iter().collect();
        for (bits, owners) in outputs.into_iter().filter_map(|output| owners.get(output)) {
            // An answer that several students' cases have is a common one, however long it is. Its
            // chance is taken to be at least their share of the class.
            let share_bits = if owners.len() > 1 {
                class_bits - (owners.len() as f64).log2()
            } else {
                f64::MAX
            };
            for owner in owners
                .iter()
                .filter(|_| owners.len() < MIN_STUDENTS_FOR_COMMON_WORK && !owners.contains(&at))
            {
                let (answers, total) = evidence.entry(*owner).or_default();
                *answers += 1;
                *total += share_bits.min(f64::from(*bits));
            }
        }
        // A class of n has about n² pairs that could match by chance, hence twice `class_bits`.
        evidence.retain(|owner, (answers, bits)| {
            work.teams.is_disjoint(&works[*owner].teams)
                && *bits >= 2.0 * class_bits + SAFETY_BITS
                && (*answers > 1 || *bits >= MIN_BITS_FOR_ONE_ANSWER)
        });
        matches.extend(evidence.into_iter().map(|(owner, (answers, _))| {
            let taker = &work.students;
            let owner = &works[owner].students;
            let reason = format!(
                "{} handed in the right output for {} of {}",
                list(taker, 5),
                count(answers, "personal case"),
                list(owner, 5)
            );
            Match::new(&work.view.id, &[taker, owner], 1.0, reason)
        }));
    }
    matches
}

//! Work that is the same as a classmate's, beyond chance. These are facts for the teacher, and change no grade.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Class, ProblemView};
use crate::model::{Print, ProblemId, StudentId, Traces};
use crate::text::{count, list};

/// One answer must be at least this unlikely, whatever the size of the class: a number of six digits.
const LEAST_BITS_ALONE: f64 = 16.0;
/// A class is to see a match by chance less than once in a hundred problems.
const SAFETY_BITS: f64 = 7.0;
/// So many with one answer, or with one failing program, had it from the problem and not from each other.
const CROWD: usize = 10;

pub struct Match<'a> {
    pub problem: &'a ProblemId,
    /// In order.
    pub students: Vec<&'a StudentId>,
    pub reason: String,
}

/// A student's work on one problem, or a team's.
struct Work<'a> {
    students: Vec<&'a StudentId>,
    view: &'a ProblemView,
    traces: &'a Traces,
}

impl Class {
    pub fn copies(&self) -> Vec<Match<'_>> {
        let mut found = Vec::new();
        for problem in &self.problems {
            let works = self.works(&problem.id);
            let matches = same_sources(&works)
                .into_iter()
                .chain(borrowed_answers(&works));
            let mut matches: Vec<_> = matches.collect();
            matches.iter_mut().for_each(|it| it.students.sort());
            matches.sort_by(|a, b| (&a.students, &a.reason).cmp(&(&b.students, &b.reason)));
            found.extend(matches);
        }
        found
    }

    fn works(&self, problem: &ProblemId) -> Vec<Work<'_>> {
        let (mut works, mut teams) = (Vec::<Work>::new(), HashMap::new());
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
                    view,
                    traces,
                });
            }
            works[at].students.push(&student.student.id);
        }
        works
    }
}

fn same_sources<'a>(works: &[Work<'a>]) -> Vec<Match<'a>> {
    let mut by_source = HashMap::<Print, Vec<&Work>>::new();
    for work in works {
        work.traces
            .source
            .into_iter()
            .for_each(|source| by_source.entry(source).or_default().push(work));
    }
    let is_starter_code = |alike: &[&Work]| {
        alike.len() >= CROWD && alike[0].view.score.passed < alike[0].view.score.total
    };
    let groups = by_source
        .into_values()
        .filter(|alike| alike.len() > 1 && !is_starter_code(alike));
    let matches = groups.map(|alike| Match {
        problem: &alike[0].view.id,
        students: alike
            .iter()
            .flat_map(|work| work.students.clone())
            .collect(),
        reason: "their programs are the same, but for space and comments".into(),
    });
    matches.collect()
}

fn borrowed_answers<'a>(works: &[Work<'a>]) -> Vec<Match<'a>> {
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
        // For each classmate, how many of their answers are here, and how unlikely that is.
        let mut evidence = BTreeMap::<usize, (usize, f64)>::new();
        let outputs: HashSet<_> = work.traces.wrong_outputs.iter().collect();
        for (bits, owners) in outputs.into_iter().filter_map(|output| owners.get(output)) {
            // An answer that several have is at least as likely as their share of the class.
            let share_bits = if owners.len() > 1 {
                class_bits - (owners.len() as f64).log2()
            } else {
                f64::MAX
            };
            for owner in owners
                .iter()
                .filter(|_| owners.len() < CROWD && !owners.contains(&at))
            {
                let (answers, total) = evidence.entry(*owner).or_default();
                (*answers, *total) = (*answers + 1, *total + share_bits.min(f64::from(*bits)));
            }
        }
        evidence.retain(|_, (answers, bits)| {
            *bits >= 2.0 * class_bits + SAFETY_BITS && (*answers > 1 || *bits >= LEAST_BITS_ALONE)
        });
        matches.extend(evidence.into_iter().map(|(owner, (answers, _))| {
            let (taker, owner) = (&work.students, &works[owner].students);
            let reason = format!(
                "{} handed in the right output for {} of {}",
                list(taker, 5),
                count(answers, "personal case"),
                list(owner, 5)
            );
            Match {
                problem: &work.view.id,
                students: [&taker[..], owner].concat(),
                reason,
            }
        }));
    }
    matches
}

//! The list of work that matches a classmate's. Only the teacher sees it, and it changes no grade.
//!
//! `exact` finds the matches that the students' traces show. The `copies` command and the dashboard
//! add the programs that are only similar.

mod exact;

use std::collections::HashMap;

use crate::model::{ProblemId, StudentId};
use crate::text::list;

#[derive(Default)]
pub struct Copies {
    pub matches: Vec<Match>,
    pub skipped: Vec<Skipped>,
    /// True while the programs that were handed in last have yet to be compared.
    pub is_incomplete: bool,
}

/// Students whose work on one problem matches, and a sentence that says how.
#[derive(Clone)]
pub struct Match {
    pub problem: ProblemId,
    /// Sorted by id.
    pub students: Vec<StudentId>,
    /// One student for each work that matches. A team is represented by its first member.
    pub authors: Vec<StudentId>,
    /// From 0 to 1. It is 1 for identical programs and for borrowed answers.
    pub similarity: f64,
    pub reason: String,
}

/// A problem that was not compared, or not in full.
#[derive(Clone)]
pub struct Skipped {
    pub problem: ProblemId,
    pub reason: String,
}

/// Students who are linked by matches on one problem, directly or through each other.
pub struct Group<'a> {
    pub problem: &'a ProblemId,
    /// Sorted by id.
    pub students: Vec<&'a StudentId>,
    /// The closest matches that are enough to link all of the students.
    pub matches: Vec<&'a Match>,
}

impl Match {
    /// Each of `works` holds the students of one team, or a single student.
    fn new(problem: &ProblemId, works: &[&[StudentId]], similarity: f64, reason: String) -> Self {
        let mut students = works.concat();
        students.sort();
        let mut authors: Vec<_> = works.iter().map(|work| work[0].clone()).collect();
        authors.sort();
        Self {
            problem: problem.clone(),
            students,
            authors,
            similarity,
            reason,
        }
    }

    pub fn of_same_programs(problem: &ProblemId, works: &[&[StudentId]]) -> Self {
        let reason = "their programs are the same, apart from spacing and comments";
        Self::new(problem, works, 1.0, reason.into())
    }

    /// `is_latest` says, for each side, whether the program that matches is its latest.
    pub fn of_similar_programs(
        problem: &ProblemId,
        works: [&[StudentId]; 2],
        similarity: f64,
        is_latest: [bool; 2],
    ) -> Self {
        let attempts = match is_latest {
            [true, true] => String::new(),
            [false, false] => ", in earlier attempts".into(),
            [false, true] => format!(", in an earlier attempt by {}", list(works[0], 5)),
            [true, false] => format!(", in an earlier attempt by {}", list(works[1], 5)),
        };
        let reason = format!("their programs are {} alike{attempts}", percent(similarity));
        Self::new(problem, &works, similarity, reason)
    }
}

/// Rounds down, so that only a full match reads as 100%.
pub fn percent(similarity: f64) -> String {
    format!("{}%", (similarity * 1e4).round() as u32 / 100)
}

impl Copies {
    /// Sorts by problem, with each problem's closest matches first.
    pub fn sort(&mut self) {
        self.matches.sort_by(|a, b| {
            (a.problem.cmp(&b.problem))
                .then(b.similarity.total_cmp(&a.similarity))
                .then_with(|| (&a.students, &a.reason).cmp(&(&b.students, &b.reason)))
        });
        self.skipped.sort_by(|a, b| a.problem.cmp(&b.problem));
    }

    /// Joins the sorted matches into groups. Ten students with one program make 45 pairs, but only
    /// one group, with nine matches.
    pub fn groups(&self) -> Vec<Group<'_>> {
        // A group that has been merged into an earlier one is left here empty.
        let mut groups = Vec::<Group>::new();
        let mut group_of = HashMap::new();
        for found in &self.matches {
            let problem = &found.problem;
            let mut joined = Vec::new();
            for student in &found.students {
                joined.push(*group_of.entry((problem, student)).or_insert_with(|| {
                    groups.push(Group {
                        problem,
                        students: vec![student],
                        matches: Vec::new(),
                    });
                    groups.len() - 1
                }));
            }
            joined.sort_unstable();
            joined.dedup();
            for &other in &joined[1..] {
                let students = std::mem::take(&mut groups[other].students);
                let matches = std::mem::take(&mut groups[other].matches);
                group_of.extend(students.iter().map(|it| ((problem, *it), joined[0])));
                groups[joined[0]].students.extend(students);
                groups[joined[0]].matches.extend(matches);
            }
            groups[joined[0]]
                .matches
                .extend((joined.len() > 1).then_some(found));
        }
        groups.retain(|group| !group.students.is_empty());
        groups.iter_mut().for_each(|group| group.students.sort());
        groups
    }
}

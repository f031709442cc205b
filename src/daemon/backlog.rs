//! The students who are waiting to be graded.
//!
//! There are two queues, which take turns. A student who has just handed something in does not wait
//! for a scan of the whole class, and a stream of new files cannot hold up the scan.

use std::collections::{HashSet, VecDeque};

use crate::judge::BATCH;
use crate::model::StudentId;

#[derive(Default)]
pub struct Backlog {
    /// The students who need grading for a reason of their own, such as a changed file.
    pub arrivals: Queue,
    /// The students who are waiting because of a full scan or a changed problem.
    pub sweep: Queue,
    is_sweeps_turn: bool,
}

/// A first-in, first-out queue that holds each student at most once.
#[derive(Default)]
pub struct Queue {
    order: VecDeque<StudentId>,
    members: HashSet<StudentId>,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.arrivals.order.len() + self.sweep.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes up to [`BATCH`] students from the queue whose turn it is, or from the other queue if
    /// that one is empty.
    pub fn next_batch(&mut self) -> Vec<StudentId> {
        let sweeps = self.arrivals.is_empty() || self.is_sweeps_turn && !self.sweep.is_empty();
        self.is_sweeps_turn = !sweeps;
        let Queue { order, members } = if sweeps {
            &mut self.sweep
        } else {
            &mut self.arrivals
        };
        order
            .drain(..BATCH.min(order.len()))
            .inspect(|student| _ = members.remove(student))
            .collect()
    }
}

impl Queue {
    pub fn add(&mut self, students: impl IntoIterator<Item = StudentId>) {
        self.order.extend(
            students
                .into_iter()
                .filter(|student| self.members.insert(student.clone())),
        );
    }

    pub fn contains(&self, student: &StudentId) -> bool {
        self.members.contains(student)
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrival_goes_ahead_of_a_sweep_but_cannot_starve_it() {
        let mut backlog = Backlog::default();
        backlog
            .sweep
            .add((0..3 * BATCH).map(|number| StudentId::new(number.to_string())));
        let sizes = [(); 4].map(|()| {
            backlog.arrivals.add([StudentId::new("busy")]);
            backlog.next_batch().len()
        });
        assert_eq!(sizes, [1, BATCH, 1, BATCH]);
    }
}

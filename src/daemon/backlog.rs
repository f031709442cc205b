//! The students who need grading. A full scan and fresh arrivals take turns, so neither starves the other.

use std::collections::{HashSet, VecDeque};

use crate::judge::BATCH;
use crate::model::StudentId;

#[derive(Default)]
pub struct Backlog {
    /// Those whose files have just changed.
    pub arrivals: Queue,
    /// Those whom a scan or a changed case has yet to reach.
    pub sweep: Queue,
    is_sweeps_turn: bool,
}

/// First in, first out, and nobody twice.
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

//! Shares out a server's connections.
//!
//! Behind a proxy or a campus's router everyone has one address, so clients are told apart by their credentials. A
//! connection that is not being served under one gives way to a newcomer, and each credential may hold only a few.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::workspace::{lock, quick_hash};

pub struct Seats {
    most: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    taken: usize,
    /// The longest idle first.
    idle: BTreeMap<u64, Arc<Notify>>,
    next_place: u64,
    held: HashMap<u64, usize>,
}

/// One connection's.
pub struct Seat {
    seats: Arc<Seats>,
    eviction: Arc<Notify>,
    place_in_line: AtomicU64,
}

/// While this lives, the seat is not given to another.
pub struct Held {
    seat: Arc<Seat>,
    holder: u64,
}

impl Seats {
    pub fn new(most: usize) -> Arc<Self> {
        Arc::new(Self {
            most,
            state: Mutex::default(),
        })
    }

    /// `None` if every seat is held.
    pub fn take(self: &Arc<Self>) -> Option<Arc<Seat>> {
        let mut state = lock(&self.state);
        if state.taken >= self.most {
            state.idle.pop_first()?.1.notify_one();
        }
        state.taken += 1;
        let seat = Seat {
            seats: self.clone(),
            eviction: Arc::default(),
            place_in_line: AtomicU64::default(),
        };
        seat.join_line(&mut state);
        Some(Arc::new(seat))
    }
}

impl Seat {
    /// `None` if `holder` has its `most` already.
    pub fn hold(self: &Arc<Self>, holder: impl Hash, most: usize) -> Option<Held> {
        let (mut state, holder) = (lock(&self.seats.state), quick_hash(holder));
        let held = state.held.entry(holder).or_default();
        if *held >= most {
            return None;
        }
        *held += 1;
        state.idle.remove(&self.place_in_line.load(Relaxed));
        Some(Held {
            seat: self.clone(),
            holder,
        })
    }

    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    fn join_line(&self, state: &mut State) {
        state.next_place += 1;
        state
            .idle
            .remove(&self.place_in_line.swap(state.next_place, Relaxed));
        state.idle.insert(state.next_place, self.eviction.clone());
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut state = lock(&self.seats.state);
        state.taken -= 1;
        state.idle.remove(self.place_in_line.get_mut());
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut state = lock(&self.seat.seats.state);
        let others = state.held.remove(&self.holder).unwrap_or(1) - 1;
        state
            .held
            .extend((others > 0).then_some((self.holder, others)));
        self.seat.join_line(&mut state);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn an_idle_connection_gives_way_and_a_held_one_does_not() {
        let seats = Seats::new(2);
        let (first, second) = (seats.take().unwrap(), seats.take().unwrap());
        let held = first.hold("ann", 1).unwrap();
        assert!(second.hold("ann", 1).is_none());
        let third = seats.take().unwrap();
        assert_eq!(
            [&first, &second].map(|seat| seat.evicted().now_or_never().is_some()),
            [false, true]
        );
        drop(second);
        let _also_held = third.hold("bob", 1).unwrap();
        assert!(seats.take().is_none());
        drop(held);
        assert!(seats.take().is_some());
    }
}

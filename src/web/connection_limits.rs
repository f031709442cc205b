//! Limits a server's connections, so that one client cannot lock the others out.
//!
//! Behind a proxy or a campus router, all students have the same IP address, so a limit per address
//! would not work for the portal. There are two rules instead:
//!
//! - When the server is full, the connection that has been idle longest is closed to make room. A
//!   connection counts as idle unless it is serving a request with a valid credential.
//! - Each client, such as one student, may have only a few requests in progress at once.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::workspace::{lock, quick_hash};

/// Keeps count of one server's open connections, and of each client's requests.
pub struct ConnectionLimits {
    max_connections: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// How many connections are open.
    open: usize,
    /// The signal that closes each idle connection. Keys are given out in increasing order, so the
    /// first entry has been idle longest.
    idle: BTreeMap<u64, Arc<Notify>>,
    last_idle_key: u64,
    /// How many requests each client has in progress, by a hash of the client's identity.
    requests_by_client: HashMap<u64, usize>,
}

/// One open connection. It counts against the server's limit until it is dropped.
pub struct Connection {
    limits: Arc<ConnectionLimits>,
    eviction: Arc<Notify>,
    /// The key under which this connection was last put into `State::idle`.
    idle_key: AtomicU64,
}

/// One request in progress. While the permit exists, its connection cannot be evicted, and the
/// request counts against its client's limit.
pub struct RequestPermit {
    connection: Arc<Connection>,
    client: u64,
}

impl ConnectionLimits {
    pub fn new(max_connections: usize) -> Arc<Self> {
        Arc::new(Self {
            max_connections,
            state: Mutex::default(),
        })
    }

    /// Registers a new connection. If the server is full, the connection that has been idle longest
    /// is evicted. Returns `None` if the server is full and no connection is idle.
    pub fn admit(self: &Arc<Self>) -> Option<Arc<Connection>> {
        let mut state = lock(&self.state);
        if state.open >= self.max_connections {
            state.idle.pop_first()?.1.notify_one();
        }
        state.open += 1;
        let connection = Connection {
            limits: self.clone(),
            eviction: Arc::default(),
            idle_key: AtomicU64::default(),
        };
        connection.mark_idle(&mut state);
        Some(Arc::new(connection))
    }
}

impl Connection {
    /// Marks this connection as busy with a request from `client`. Returns `None` if the client
    /// already has `max_requests` in progress.
    pub fn begin_request(
        self: &Arc<Self>,
        client: impl Hash,
        max_requests: usize,
    ) -> Option<RequestPermit> {
        let mut state = lock(&self.limits.state);
        let client = quick_hash(client);
        let requests = state.requests_by_client.entry(client).or_default();
        if *requests >= max_requests {
            return None;
        }
        *requests += 1;
        state.idle.remove(&self.idle_key.load(Relaxed));
        Some(RequestPermit {
            connection: self.clone(),
            client,
        })
    }

    /// Completes when this connection must close to make room for a new one.
    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    /// Puts this connection at the back of the queue for eviction.
    fn mark_idle(&self, state: &mut State) {
        state.last_idle_key += 1;
        state
            .idle
            .remove(&self.idle_key.swap(state.last_idle_key, Relaxed));
        state
            .idle
            .insert(state.last_idle_key, self.eviction.clone());
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut state = lock(&self.limits.state);
        state.open -= 1;
        state.idle.remove(self.idle_key.get_mut());
    }
}

impl Drop for RequestPermit {
    fn drop(&mut self) {
        let mut state = lock(&self.connection.limits.state);
        let others = state.requests_by_client.remove(&self.client).unwrap_or(1) - 1;
        if others > 0 {
            state.requests_by_client.insert(self.client, others);
        }
        self.connection.mark_idle(&mut state);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn an_idle_connection_is_evicted_and_a_busy_one_is_not() {
        let limits = ConnectionLimits::new(2);
        let first = limits.admit().unwrap();
        let second = limits.admit().unwrap();
        let permit = first.begin_request("ann", 1).unwrap();
        assert!(second.begin_request("ann", 1).is_none());
        let third = limits.admit().unwrap();
        assert_eq!(
            [&first, &second].map(|connection| connection.evicted().now_or_never().is_some()),
            [false, true]
        );
        drop(second);
        let _second_permit = third.begin_request("bob", 1).unwrap();
        assert!(limits.admit().is_none());
        drop(permit);
        assert!(limits.admit().is_some());
    }
}

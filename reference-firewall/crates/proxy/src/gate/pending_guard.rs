//! Removes a request from the gate's table if its answer never arrives.

use std::sync::{Arc, Mutex};

use firewall_base::runtime::lock;
use firewall_wire::message::Id;

use super::state::Memory;
use super::{Fate, Gate};

/// Dropping it removes the request, so that cancelled and rejected requests cannot fill the table.
/// After that, its holder must not pass a late answer to the gate.
pub struct Expectation {
    memory: Arc<Mutex<Memory>>,
    id: Option<Id>,
}

impl Gate {
    /// Call this once for each result of `admit`.
    pub fn expectation(&self, fate: &Fate) -> Option<Expectation> {
        let id = fate.pending_id()?.clone();
        Some(Expectation { memory: Arc::clone(&self.memory), id: Some(id) })
    }
}

impl Expectation {
    /// The answer has arrived, and `Gate::review` will remove the request.
    pub fn disarm(mut self) {
        self.id = None;
    }
}

impl Drop for Expectation {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            lock(&self.memory).exchanges.settle(id);
        }
    }
}

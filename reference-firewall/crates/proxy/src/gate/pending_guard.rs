//! Removes a request from the gate's table if its answer never arrives.

use std::sync::{Arc, Mutex};

use firewall_base::runtime::lock;
use firewall_wire::message::Id;

use super::state::GateState;
use super::{Admission, Gate};

/// Dropping it removes the request, so that cancelled and rejected requests cannot fill the table.
/// After that, its holder must not pass a late answer to the gate.
pub struct PendingGuard {
    state: Arc<Mutex<GateState>>,
    id: Option<Id>,
}

impl Gate {
    /// Call this once for each result of `admit`.
    pub fn pending_guard(&self, admission: &Admission) -> Option<PendingGuard> {
        let id = admission.pending_id()?.clone();
        Some(PendingGuard { state: Arc::clone(&self.state), id: Some(id) })
    }
}

impl PendingGuard {
    /// The answer has arrived, and `Gate::review` will remove the request.
    pub fn disarm(mut self) {
        self.id = None;
    }
}

impl Drop for PendingGuard {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            lock(&self.state).pending.remove(id);
        }
    }
}

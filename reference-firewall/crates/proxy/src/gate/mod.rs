//! The enforcement point for every message between one caller and one server, on any transport.
//!
//! [`Gate::admit`] takes each message from the client, and [`Gate::review`] each from the server.

mod admission;
mod completion;
mod definitions;
mod feature_request;
pub mod handles;
mod icons;
mod inbound;
mod incidents;
mod observation;
mod offload;
mod outbound;
pub mod page;
mod pending;
mod pending_guard;
mod rate_limiter;
pub mod scan;
mod secret_form;
mod server_policy;
mod state;
pub mod write_back;

use firewall_protocol::caller::Caller;
use std::sync::{Arc, Mutex, MutexGuard};

use firewall_base::runtime::lock;
use firewall_client::link::Link;
use firewall_protocol::rpc::{Terms, ToolCall};

pub use self::admission::Admission;
pub use self::inbound::Review;
pub(crate) use self::incidents::IncidentLimiter;
pub use self::pending_guard::PendingGuard;
use self::server_policy::ServerPolicyCache;
use self::state::GateState;
use self::write_back::ReadHistory;

pub struct Gate {
    link: Arc<Link>,
    /// For logs. The kernel has its own proof of who is calling.
    pub(crate) caller: Option<Caller>,
    /// The server and the call context, which every request to the kernel carries.
    call_template: ToolCall,
    policy: ServerPolicyCache,
    state: Arc<Mutex<GateState>>,
    incidents: Mutex<IncidentLimiter>,
    reads: Arc<Mutex<ReadHistory>>,
    /// Absent if the proxy has only this caller.
    pub(crate) handles: Option<Arc<Mutex<handles::Handles>>>,
}

impl Gate {
    /// All the gates of one caller share their `reads`.
    pub fn new(link: Arc<Link>, call_template: ToolCall, reads: Arc<Mutex<ReadHistory>>) -> Self {
        let (policy, state, incidents) = Default::default();
        Self { link, caller: None, call_template, policy, state, incidents, reads, handles: None }
    }

    /// What rules match as `server`.
    pub fn server(&self) -> Option<&str> {
        self.call_template.server.as_deref()
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    async fn policy(&self) -> Option<Terms> {
        self.policy.get(&self.link, &self.call_template).await
    }

    fn state(&self) -> MutexGuard<'_, GateState> {
        lock(&self.state)
    }

    fn reads(&self) -> MutexGuard<'_, ReadHistory> {
        lock(&self.reads)
    }
}

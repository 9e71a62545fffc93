//! The enforcement point for every message between one caller and one server, on any transport.
//!
//! [`Gate::admit`] takes each message from the client, and [`Gate::review`] each from the server.

mod admission;
mod allowance;
mod completion;
mod definitions;
pub mod examination;
mod exchanges;
mod inbound;
mod incidents;
mod offload;
mod outbound;
pub mod page;
mod pending_guard;
mod secret_form;
mod solicitation;
mod state;
mod terms;
pub mod write_back;

use std::sync::{Arc, Mutex, MutexGuard};

use firewall_base::runtime::lock;
use firewall_client::link::Link;
use firewall_protocol::rpc::{Terms, ToolCall};

pub use self::admission::Fate;
pub use self::inbound::Review;
use self::incidents::IncidentLimiter;
pub use self::pending_guard::Expectation;
use self::state::Memory;
use self::terms::KnownTerms;
use self::write_back::Reads;

pub struct Gate {
    link: Arc<Link>,
    /// The server and the call context, which every request to the kernel carries.
    blank: ToolCall,
    terms: KnownTerms,
    memory: Arc<Mutex<Memory>>,
    incidents: Mutex<IncidentLimiter>,
    reads: Arc<Mutex<Reads>>,
}

impl Gate {
    /// All the gates of one caller share their `reads`.
    pub fn new(link: Arc<Link>, blank: ToolCall, reads: Arc<Mutex<Reads>>) -> Self {
        let (terms, memory, incidents) = Default::default();
        Self { link, blank, terms, memory, incidents, reads }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    async fn terms(&self) -> Option<Terms> {
        self.terms.get(&self.link, &self.blank).await
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        lock(&self.memory)
    }

    fn reads(&self) -> MutexGuard<'_, Reads> {
        lock(&self.reads)
    }
}

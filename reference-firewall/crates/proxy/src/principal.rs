//! One caller's identity before the kernel, which all its sessions share.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_client::link::Link;
use firewall_protocol::rpc::ToolCall;
use firewall_wire::compose::{self, INVALID_REQUEST};
use firewall_wire::message::Id;
use tokio::sync::Semaphore;

use crate::gate::write_back::Reads;
use crate::gate::{Fate, Gate};

/// A caller's messages that may be before the kernel at once. The rest wait their turn, and their
/// deadline does not run meanwhile.
const MAX_UNDECIDED: usize = 64;

/// One identity before the kernel.
pub struct Principal {
    pub(crate) link: Arc<Link>,
    /// What the kernel is told along with each frame.
    pub(crate) blank: ToolCall,
    pub(crate) turns: Semaphore,
    pub(crate) reads: Arc<Mutex<Reads>>,
}

impl Principal {
    pub fn new(link: Arc<Link>, blank: ToolCall) -> Arc<Self> {
        let warming = Arc::clone(&link);
        tokio::spawn(async move { warming.warm_up().await });
        Arc::new(Self { link, blank, turns: Semaphore::new(MAX_UNDECIDED), reads: Arc::default() })
    }

    pub fn deadline(&self) -> Duration {
        self.link.deadline()
    }

    /// Records and answers a frame that is too unclear to be routed to any server.
    pub async fn refuse(&self, frame: Bytes) -> Option<Bytes> {
        let _turn = self.turns.acquire().await;
        match self.gate(None).admit(frame).await {
            Fate::Refuse(answer) => answer.map(Bytes::from),
            _ => Some(compose::error(None, INVALID_REQUEST, "The message cannot be routed.")),
        }
    }

    /// Likewise, for one that was too large to keep.
    pub async fn refuse_oversize(&self, id: Option<Id>) -> Bytes {
        let _turn = self.turns.acquire().await;
        self.gate(None).refuse_oversize(id.as_ref()).await
    }

    pub(crate) fn gate(&self, server: Option<&str>) -> Gate {
        let server = self.blank.server.clone().or(server.map(str::to_owned));
        Gate::new(
            Arc::clone(&self.link),
            ToolCall { server, ..self.blank.clone() },
            Arc::clone(&self.reads),
        )
    }
}

//! What every message between one caller and one server goes through, whatever carries it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use firewall_base::error::{Result, log_line};
use firewall_base::runtime::off_thread;
use firewall_client::link::Link;
use firewall_client::permit::{Held, Permit};
use firewall_protocol::rpc::{Incident, Terms, ToolCall};
use firewall_wire::Fault;
use firewall_wire::framing::Frame;
use firewall_wire::message::{ClientMessage, Id, Role, Ungoverned};
use firewall_wire::reply::{self, Refusal};

use super::allowance::Allowance;
use super::definitions::Definitions;
use super::exchanges::Exchanges;
use super::terms::KnownTerms;
use super::write_back::Reads;

/// A server that floods the client must not also flood the log.
const INCIDENTS_PER_MINUTE: u64 = 60;
/// A smaller message is searched in less time than it takes to hand it to another thread.
const INLINE_BYTES: usize = 32 << 10;

pub struct Gate {
    pub(super) link: Arc<Link>,
    /// What the kernel is told along with each frame.
    pub(super) blank: ToolCall,
    terms: KnownTerms,
    memory: Arc<Mutex<Memory>>,
    reads: Arc<Mutex<Reads>>,
}

/// What becomes of a client's message.
pub enum Fate {
    Dispatch(Id, Permit),
    Hold {
        id: Id,
        progress_token: Option<Id>,
        held: Held,
    },
    /// The message, or what the server gets in its place.
    Pass(Ungoverned),
    /// With the answer, if the sender expects one.
    Refuse(Option<String>),
}

/// The gate's wait for one answer. Dropping it ends the wait, so its holder must keep any later
/// answer from the gate. Otherwise cancelled and rejected requests would fill the gate's memory.
pub struct Expectation {
    memory: Arc<Mutex<Memory>>,
    id: Option<Id>,
}

/// What becomes of a server's message.
#[derive(Default)]
pub struct Review {
    /// The message, or what stands in for it. An answer always has one.
    pub for_client: Option<Bytes>,
    /// The refusal of a request that the server made.
    pub for_server: Option<Ungoverned>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub exchanges: Exchanges,
    pub definitions: Definitions,
    /// How many tools the pages of the current list have lost to a review, and the last list.
    pub withheld: u32,
    pub withheld_before: u32,
    /// The server's requests for sampling, elicitation and roots, and its others.
    pub solicitations: Allowance,
    pub other_requests: Allowance,
    /// The requests of tasks that the kernel has allowed, each with the link's epoch.
    pub allowed: VecDeque<([u8; 32], u64)>,
    incidents: Allowance,
    unrecorded: u64,
}

impl Gate {
    /// All the gates of one caller share their `reads`.
    pub fn new(link: Arc<Link>, blank: ToolCall, reads: Arc<Mutex<Reads>>) -> Self {
        Self { link, blank, terms: KnownTerms::default(), memory: Arc::default(), reads }
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    pub async fn admit(&self, frame: Frame) -> Fate {
        let (bytes, message) = match frame {
            Frame::Whole(bytes) => {
                let bytes = Bytes::from(bytes);
                (bytes.clone(), ClientMessage::read(bytes))
            }
            Frame::TooLarge => (Bytes::new(), Err(Fault::TooLarge)),
        };
        let fate = match message {
            Ok(ClientMessage::Call(call)) => Ok(self.admit_call(call).await),
            Ok(ClientMessage::Other(message)) => self.admit_other(message).await,
            Err(fault) => Err(fault),
        };
        match fate {
            Ok(fate) => fate,
            Err(fault) => {
                log_line("warning", format_args!("a message from the client was refused: {fault}"));
                let record = self.link.report(fault).await;
                Fate::Refuse(reply::unreadable(&bytes, fault, record))
            }
        }
    }

    /// To be taken once for each fate that `admit` gives.
    pub fn expectation(&self, fate: &Fate) -> Option<Expectation> {
        let id = match fate {
            Fate::Dispatch(id, _) | Fate::Hold { id, .. } => id,
            Fate::Pass(message) => match message.role() {
                Role::Request(id) | Role::Subscription(id) => id,
                Role::Notice | Role::Cancellation(_) => return None,
            },
            Fate::Refuse(_) => return None,
        };
        Some(Expectation { memory: Arc::clone(&self.memory), id: Some(id.clone()) })
    }

    /// `frame` is one message. `answers` is the method of the request that it answers, if any, and
    /// then its id must be the one that `admit` saw.
    pub async fn review(&self, frame: Bytes, answers: Option<&str>) -> Review {
        self.hear(frame, answers).await
    }

    pub(super) async fn terms(&self) -> Option<Terms> {
        self.terms.get(&self.link, &self.blank).await
    }

    pub(super) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn reads(&self) -> MutexGuard<'_, Reads> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts an incident on record, and returns the refusal that says so.
    pub(super) async fn record(&self, mut incident: Incident) -> Refusal {
        let mut refusal = Refusal::unrecorded(&incident.reason);
        let skipped = {
            let mut memory = self.memory();
            if !memory.incidents.take(INCIDENTS_PER_MINUTE) {
                memory.unrecorded += 1;
                return refusal;
            }
            std::mem::take(&mut memory.unrecorded)
        };
        if skipped > 0 {
            incident.reason += &format!(" Before it, {skipped} incidents went unrecorded.");
        }
        if !incident.shadow {
            log_line("screened", &incident.reason);
        }
        refusal.record =
            self.link.note(Incident { server: self.blank.server.clone(), ..incident }).await;
        refusal
    }
}

impl Expectation {
    /// The answer has come, and its review will end the wait.
    pub fn meet(mut self) {
        self.id = None;
    }
}

impl Drop for Expectation {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.memory.lock().unwrap_or_else(PoisonError::into_inner).exchanges.settle(id);
        }
    }
}

impl Fate {
    pub fn refused(id: &Id, refusal: &Refusal) -> Self {
        if refusal.record.is_none() {
            log_line("warning", format_args!("a call was refused. {}", refusal.reason));
        }
        Self::Refuse(Some(refusal.to_frame(id)))
    }
}

/// Runs a search over this many bytes without holding up other messages.
pub(super) async fn searching<T: Send + 'static>(
    bytes: usize,
    search: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if bytes <= INLINE_BYTES { Ok(search()) } else { off_thread(move || Ok(search())).await }
}

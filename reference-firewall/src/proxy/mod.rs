//! The proxy: it enforces the kernel's decisions, and makes none.
//!
//! An edge, [`stdio`] or HTTP, gives a client's messages to a [`session`]. That has one
//! [`channel`] for each server, which takes them through the gate to an [`upstream`].

pub mod channel;
pub mod outlet;
pub mod session;
mod standard;
pub mod stdio;
pub mod upstream;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prost::bytes::Bytes;
use tokio::sync::Semaphore;

use crate::enforcer::gate::{Fate, Gate};
use crate::enforcer::link::Link;
use crate::rpc::ToolCall;
use crate::wire::compose::{self, INVALID_REQUEST};
use crate::wire::framing::Frame;

/// A caller's messages that may be before the kernel at once. The rest wait their turn, and their
/// deadline does not run meanwhile.
const MAX_UNDECIDED: usize = 64;

/// One identity before the kernel.
pub struct Principal {
    link: Arc<Link>,
    /// What the kernel is told along with each frame.
    blank: ToolCall,
    turns: Semaphore,
}

impl Principal {
    pub fn new(link: Arc<Link>, blank: ToolCall) -> Arc<Self> {
        let warming = Arc::clone(&link);
        tokio::spawn(async move { warming.warm_up().await });
        Arc::new(Self { link, blank, turns: Semaphore::new(MAX_UNDECIDED) })
    }

    pub fn deadline(&self) -> Duration {
        self.link.deadline()
    }

    /// Records and answers a frame that is too unclear to be routed to any server.
    pub async fn refuse(&self, frame: Frame) -> Option<Bytes> {
        let _turn = self.turns.acquire().await;
        match self.gate(None).admit(frame).await {
            Fate::Refuse(answer) => answer.map(Bytes::from),
            _ => Some(compose::error(None, INVALID_REQUEST, "The message cannot be routed.")),
        }
    }

    fn gate(&self, server: Option<&str>) -> Gate {
        let server = self.blank.server.clone().or(server.map(str::to_owned));
        Gate::new(Arc::clone(&self.link), ToolCall { server, ..self.blank.clone() })
    }
}

/// No state here is left half-changed by a panic, so poison is ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

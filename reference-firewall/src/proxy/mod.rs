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

use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prost::bytes::Bytes;
use rustix::pipe::{fcntl_getpipe_size, fcntl_setpipe_size};
use tokio::sync::Semaphore;

use crate::enforcer::gate::{Fate, Gate};
use crate::enforcer::link::Link;
use crate::enforcer::write_back::Reads;
use crate::error::tell;
use crate::rpc::ToolCall;
use crate::wire::Fault;
use crate::wire::compose::{self, INVALID_REQUEST};
use crate::wire::framing::Frame;
use crate::wire::outline::Outline;
use crate::wire::skeleton::Skeleton;

/// A caller's messages that may be before the kernel at once. The rest wait their turn, and their
/// deadline does not run meanwhile.
const MAX_UNDECIDED: usize = 64;

/// What Linux gives a pipe, and what one is given once it carries more than that at a time.
const PIPE_BYTES: usize = 64 << 10;
const WIDE_PIPE_BYTES: usize = 256 << 10;

/// One identity before the kernel.
pub struct Principal {
    link: Arc<Link>,
    /// What the kernel is told along with each frame.
    blank: ToolCall,
    turns: Semaphore,
    reads: Arc<Mutex<Reads>>,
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
    pub async fn refuse(&self, frame: Frame) -> Option<Bytes> {
        let _turn = self.turns.acquire().await;
        match self.gate(None).admit(frame).await {
            Fate::Refuse(answer) => answer.map(Bytes::from),
            _ => Some(compose::error(None, INVALID_REQUEST, "The message cannot be routed.")),
        }
    }

    /// Likewise, for one that was too large to keep.
    pub async fn refuse_oversize(&self, skeleton: &Skeleton) -> Bytes {
        let _turn = self.turns.acquire().await;
        tell("warning", format_args!("a message from the client was refused: {}", Fault::TooLarge));
        self.link.report(Fault::TooLarge).await;
        let id = Outline::read(skeleton.bytes()).and_then(|message| message.request_id());
        compose::error(
            id.as_ref(),
            INVALID_REQUEST,
            &format!("The message was refused: {}.", Fault::TooLarge),
        )
    }

    fn gate(&self, server: Option<&str>) -> Gate {
        let server = self.blank.server.clone().or(server.map(str::to_owned));
        Gate::new(
            Arc::clone(&self.link),
            ToolCall { server, ..self.blank.clone() },
            Arc::clone(&self.reads),
        )
    }
}

/// Lets a large message through in fewer turns. Pipes count towards a limit for each user, so they
/// are not all made wide. What is no pipe, or may not grow, stays as it is.
fn widen_for(message: &[u8], pipe: impl AsFd) {
    if message.len() > PIPE_BYTES && fcntl_getpipe_size(&pipe) == Ok(PIPE_BYTES) {
        let _ = fcntl_setpipe_size(pipe, WIDE_PIPE_BYTES);
    }
}

/// No state here is left half-changed by a panic, so poison is ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

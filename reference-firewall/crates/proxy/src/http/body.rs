//! Reads HTTP bodies in bounded memory.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use firewall_wire::oversize::{EnvelopeScanner, MAX_READ_BYTES};
use firewall_wire::sse::Decoder;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A message beyond this size needs a slot while it is read.
const LARGE_BYTES: usize = 1 << 20;
/// So that many endless bodies at once cost no more than a few.
const MAX_LARGE_MESSAGES: usize = 4;

/// Limits how many large messages of one peer are read at once.
#[derive(Clone)]
pub struct LargeBodySlots(Arc<Semaphore>);

pub struct BodyReader {
    body: Incoming,
    unread: Bytes,
    large_body_slots: LargeBodySlots,
    slot: Option<OwnedSemaphorePermit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyError {
    TooLarge,
    Broken,
}

impl Default for LargeBodySlots {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MAX_LARGE_MESSAGES)))
    }
}

impl BodyReader {
    pub fn new(body: Incoming, large_body_slots: LargeBodySlots) -> Self {
        Self { body, unread: Bytes::new(), large_body_slots, slot: None }
    }

    /// The rest of the body. A large one keeps its slot until the reader is dropped.
    pub async fn read_to_end(&mut self, limit: usize) -> Result<Bytes, BodyError> {
        if self.body.size_hint().lower() > limit as u64 {
            return Err(BodyError::TooLarge);
        }
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk(body.len()).await? {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                self.unread = body.into();
                return Err(BodyError::TooLarge);
            }
        }
        Ok(body.into())
    }

    /// Reads the rest of a body that was too large.
    pub async fn scan_rest(&mut self, envelope: &mut EnvelopeScanner) {
        envelope.feed(&std::mem::take(&mut self.unread));
        let mut read = 0;
        while read < MAX_READ_BYTES
            && let Ok(Some(chunk)) = self.chunk(0).await
        {
            envelope.feed(&chunk);
            read += chunk.len();
        }
    }

    /// The next message of an event stream.
    pub async fn event(&mut self, decoder: &mut Decoder) -> Result<Option<Bytes>, BodyError> {
        loop {
            let mut rest = &*self.unread;
            let message = decoder.feed(&mut rest).map_err(|_| BodyError::TooLarge)?;
            self.unread.advance(self.unread.len() - rest.len());
            if let Some(message) = message {
                return Ok(Some(message.into()));
            }
            let Some(chunk) = self.chunk(decoder.buffered_bytes()).await? else { return Ok(None) };
            self.unread = chunk;
        }
    }

    async fn chunk(&mut self, buffered_bytes: usize) -> Result<Option<Bytes>, BodyError> {
        if buffered_bytes <= LARGE_BYTES {
            self.slot = None;
        } else if self.slot.is_none() {
            self.slot = Arc::clone(&self.large_body_slots.0).acquire_owned().await.ok();
        }
        let frame = self.body.frame().await.transpose().map_err(|_| BodyError::Broken)?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

//! Reads HTTP bodies in bounded memory.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use firewall_wire::oversize::{EnvelopeScanner, MAX_READ_BYTES};
use firewall_wire::sse::Decoder;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A message beyond this size needs a place of its own while it is read.
const LARGE_BYTES: usize = 1 << 20;
/// So that many endless bodies at once cost no more than a few.
const MAX_LARGE_MESSAGES: usize = 4;

/// The places for the large messages of one peer.
#[derive(Clone)]
pub struct Places(Arc<Semaphore>);

pub struct Intake {
    body: Incoming,
    unread: Bytes,
    places: Places,
    place: Option<OwnedSemaphorePermit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    Broken,
}

impl Default for Places {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MAX_LARGE_MESSAGES)))
    }
}

impl Intake {
    pub fn new(body: Incoming, places: Places) -> Self {
        Self { body, unread: Bytes::new(), places, place: None }
    }

    /// All that is left of the body. A large one keeps its place until the intake is dropped.
    pub async fn whole(&mut self, limit: usize) -> Result<Bytes, Unreadable> {
        if self.body.size_hint().lower() > limit as u64 {
            return Err(Unreadable::TooLarge);
        }
        let mut whole = Vec::new();
        while let Some(chunk) = self.chunk(whole.len()).await? {
            whole.extend_from_slice(&chunk);
            if whole.len() > limit {
                self.unread = whole.into();
                return Err(Unreadable::TooLarge);
            }
        }
        Ok(whole.into())
    }

    /// Reads the rest of a body that was too large.
    pub async fn skim(&mut self, envelope: &mut EnvelopeScanner) {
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
    pub async fn event(&mut self, decoder: &mut Decoder) -> Result<Option<Bytes>, Unreadable> {
        loop {
            let mut rest = &*self.unread;
            let message = decoder.feed(&mut rest).map_err(|_| Unreadable::TooLarge)?;
            self.unread.advance(self.unread.len() - rest.len());
            if let Some(message) = message {
                return Ok(Some(message.into()));
            }
            let Some(chunk) = self.chunk(decoder.held()).await? else { return Ok(None) };
            self.unread = chunk;
        }
    }

    async fn chunk(&mut self, held: usize) -> Result<Option<Bytes>, Unreadable> {
        if held <= LARGE_BYTES {
            self.place = None;
        } else if self.place.is_none() {
            self.place = Arc::clone(&self.places.0).acquire_owned().await.ok();
        }
        let frame = self.body.frame().await.transpose().map_err(|_| Unreadable::Broken)?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

//! The requests that wait for an answer.
//!
//! Clients without a session choose the same ids and progress tokens, and any client may reuse
//! one. Such a request goes to the server under an alias, so that no answer has two owners.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Mutex;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose;
use firewall_wire::message::{Id, IdKey};
use firewall_wire::method::LISTEN;
use firewall_wire::outline::{Outline, Splice};
use firewall_wire::reply::Amendment;
use firewall_wire::revision::INITIALIZE;
use serde_json::value::RawValue;
use tokio::sync::watch;

use super::exchanges::Exchange;
use super::tool_cache::PageRequest;
use crate::gate::PendingGuard;
use crate::sink::{ReplyTo, Sink, SourceId};

const MAX_IN_FLIGHT: usize = 65_536;
/// Once this many cancelled requests are remembered, every request gets an alias instead.
const MAX_RETIRED: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestHandle(u64);

#[derive(Default)]
pub struct InFlight {
    table: Mutex<Table>,
    /// Each has one receiver for every request that it waits for.
    unanswered: watch::Sender<()>,
    handshakes: watch::Sender<()>,
}

pub struct PendingRequest {
    pub id: AliasedId,
    pub token: Option<AliasedId>,
    pub method: String,
    pub is_stateless: bool,
    pub reply: ReplyTo,
    pub stage: Stage,
    pub page: Option<PageRequest>,
    pub amendment: Option<Amendment>,
    pub exchange: Option<Exchange>,
    pub pending_guard: Option<PendingGuard>,
    waited_for: Vec<watch::Receiver<()>>,
}

/// A request id or a progress token, with the alias under which it is sent, if it needs one.
#[derive(Clone)]
pub struct AliasedId {
    /// As the client wrote it.
    pub original: Id,
    pub alias: Option<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Queued,
    Held,
    Sent,
}

#[derive(Default)]
struct Table {
    requests: BTreeMap<RequestHandle, PendingRequest>,
    by_id: HashMap<IdKey, RequestHandle>,
    by_token: HashMap<IdKey, RequestHandle>,
    /// The ids and tokens of requests that were given up on, which the server may still use.
    retired: HashSet<IdKey>,
    issued: u64,
    closed: bool,
}

impl AliasedId {
    /// As the server knows it.
    pub fn sent(&self) -> &Id {
        self.alias.as_ref().unwrap_or(&self.original)
    }

    /// Puts the client's own spelling in place of an alias.
    pub fn restore<'a>(&self, splice: &mut Splice<'a>, part: Option<&'a str>) {
        splice.replace(part.filter(|_| self.alias.is_some()), self.original.raw.get());
    }
}

impl InFlight {
    /// Registers a request, and returns the frame to send to the server.
    pub fn register(
        &self,
        frame: &Bytes,
        request: &Outline,
        id: Id,
        reply: ReplyTo,
        page: Option<PageRequest>,
    ) -> Result<(RequestHandle, Bytes), (ReplyTo, &'static str)> {
        let mut table = lock(&self.table);
        if table.closed {
            return Err((reply, super::ENDED));
        }
        if table.requests.len() == MAX_IN_FLIGHT {
            return Err((
                reply,
                "The server has too many requests unanswered to be sent this one.",
            ));
        }
        let mut splice = Splice::new(request.text);
        let id = table.name(id, &table.by_id);
        splice.replace(request.top.get("id"), id.sent().raw.get());
        let token =
            request.meta.id("progressToken").map(|token| table.name(token, &table.by_token));
        table.issued += 1;
        let handle = RequestHandle(table.issued);
        table.by_id.insert(id.sent().key.clone(), handle);
        if let Some(token) = &token {
            splice.replace(request.meta.get("progressToken"), token.sent().raw.get());
            table.by_token.insert(token.sent().key.clone(), handle);
        }
        let method = request.method().to_owned();
        let waited_for = [
            (method != LISTEN && reply.sink().is_some()).then(|| self.unanswered.subscribe()),
            (method == INITIALIZE).then(|| self.handshakes.subscribe()),
        ];
        let pending = PendingRequest {
            id,
            token,
            method,
            is_stateless: request.is_stateless(),
            reply,
            stage: Stage::Queued,
            page,
            amendment: None,
            exchange: None,
            pending_guard: None,
            waited_for: waited_for.into_iter().flatten().collect(),
        };
        table.requests.insert(handle, pending);
        Ok((handle, splice.applied_to(frame)))
    }

    /// `None` if the request is no longer waiting.
    pub fn with<T>(
        &self,
        handle: RequestHandle,
        read: impl FnOnce(&mut PendingRequest) -> T,
    ) -> Option<T> {
        lock(&self.table).requests.get_mut(&handle).map(read)
    }

    pub fn sink(&self, handle: RequestHandle) -> Option<Sink> {
        self.with(handle, |pending| pending.reply.sink().cloned())?.filter(Sink::takes_messages)
    }

    /// The request that the server was sent under this id.
    pub fn by_sent_id(&self, id: &IdKey) -> Option<RequestHandle> {
        let table = lock(&self.table);
        table.by_id.get(id).copied().filter(|&handle| table.was_sent(handle))
    }

    /// The request that the server was sent with this progress token.
    pub fn by_sent_token(&self, token: &IdKey) -> Option<RequestHandle> {
        let table = lock(&self.table);
        table.by_token.get(token).copied().filter(|&handle| table.was_sent(handle))
    }

    /// The requests that a client's cancellation could mean.
    pub fn by_client_id(&self, id: &IdKey) -> Vec<RequestHandle> {
        self.select(|pending| pending.stage != Stage::Queued && pending.id.original.key == *id)
    }

    pub fn by_source(&self, source: SourceId) -> Vec<RequestHandle> {
        self.select(|pending| pending.reply.sink().map(Sink::source) == Some(source))
    }

    /// The two newest requests that the server is working on for a client.
    pub fn in_progress(&self) -> Vec<RequestHandle> {
        let table = lock(&self.table);
        let working = table.requests.iter().rev().filter(|(_, pending)| {
            pending.stage == Stage::Sent
                && pending.method != LISTEN
                && pending.reply.sink().is_some()
        });
        working.map(|(&handle, _)| handle).take(2).collect()
    }

    /// Ends the wait for a request that is answered.
    pub fn take(&self, handle: RequestHandle) -> Option<PendingRequest> {
        let mut table = lock(&self.table);
        let pending = table.requests.remove(&handle)?;
        table.by_id.remove(&pending.id.sent().key);
        if let Some(token) = &pending.token {
            table.by_token.remove(&token.sent().key);
        }
        Some(pending)
    }

    /// Ends the wait for a request that the server may yet answer.
    pub fn give_up(&self, handle: RequestHandle) -> Option<PendingRequest> {
        let pending = self.take(handle)?;
        let mut table = lock(&self.table);
        if pending.stage == Stage::Sent && table.retired.len() < MAX_RETIRED {
            let names = pending.token.iter().chain([&pending.id]);
            let own = names.filter(|name| name.alias.is_none());
            table.retired.extend(own.map(|name| name.original.key.clone()));
        }
        Some(pending)
    }

    pub fn give_up_sent(&self) -> Vec<PendingRequest> {
        let sent = self.select(|pending| pending.stage == Stage::Sent);
        sent.into_iter().filter_map(|handle| self.give_up(handle)).collect()
    }

    /// Ends every wait, and takes no more requests.
    pub fn close(&self) -> Vec<PendingRequest> {
        let closed = Table { closed: true, ..Table::default() };
        std::mem::replace(&mut *lock(&self.table), closed).requests.into_values().collect()
    }

    /// Waits until the client has every answer, subscriptions aside.
    pub async fn all_answered(&self) {
        self.unanswered.closed().await;
    }

    pub async fn handshake_answered(&self) {
        self.handshakes.closed().await;
    }

    fn select(&self, is_selected: impl Fn(&PendingRequest) -> bool) -> Vec<RequestHandle> {
        let table = lock(&self.table);
        table
            .requests
            .iter()
            .filter(|(_, pending)| is_selected(pending))
            .map(|(&key, _)| key)
            .collect()
    }
}

impl PendingRequest {
    pub async fn answer(self, answer: impl Into<crate::sink::Answer>) {
        self.reply.answer(answer).await;
        drop(self.waited_for);
    }
}

impl Table {
    fn name(&self, original: Id, taken: &HashMap<IdKey, RequestHandle>) -> AliasedId {
        let clashes = taken.contains_key(&original.key)
            || self.retired.contains(&original.key)
            || self.retired.len() >= MAX_RETIRED;
        let fresh = || Id::read(&RawValue::from_string(compose::fresh_id()).ok()?);
        AliasedId { original, alias: clashes.then(fresh).flatten() }
    }

    fn was_sent(&self, handle: RequestHandle) -> bool {
        self.requests.get(&handle).is_some_and(|pending| pending.stage == Stage::Sent)
    }
}

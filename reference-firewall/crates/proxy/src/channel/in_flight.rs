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

use super::catalogue::Page;
use super::exchanges::Exchange;
use crate::gate::Expectation;
use crate::outlet::{Origin, Outlet, Reply};

const MAX_IN_FLIGHT: usize = 65_536;
/// Once this many cancelled requests are remembered, every request gets an alias instead.
const MAX_RETIRED: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

#[derive(Default)]
pub struct InFlight {
    table: Mutex<Table>,
    /// Each has one receiver for every request that it waits for.
    unanswered: watch::Sender<()>,
    handshakes: watch::Sender<()>,
}

pub struct Awaited {
    pub id: Name,
    pub token: Option<Name>,
    pub method: String,
    pub is_stateless: bool,
    pub reply: Reply,
    pub stage: Stage,
    pub page: Option<Page>,
    pub amendment: Option<Amendment>,
    pub exchange: Option<Exchange>,
    pub expectation: Option<Expectation>,
    waited_for: Vec<watch::Receiver<()>>,
}

/// An id or a progress token.
#[derive(Clone)]
pub struct Name {
    /// As the client wrote it.
    pub given: Id,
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
    requests: BTreeMap<Ticket, Awaited>,
    by_id: HashMap<IdKey, Ticket>,
    by_token: HashMap<IdKey, Ticket>,
    /// The names of requests that were given up on, which the server may still use.
    retired: HashSet<IdKey>,
    issued: u64,
    closed: bool,
}

impl Name {
    /// As the server knows it.
    pub fn sent(&self) -> &Id {
        self.alias.as_ref().unwrap_or(&self.given)
    }

    /// Puts the client's own spelling in place of an alias.
    pub fn restore<'a>(&self, splice: &mut Splice<'a>, part: Option<&'a str>) {
        splice.replace(part.filter(|_| self.alias.is_some()), self.given.raw.get());
    }
}

impl InFlight {
    /// Notes a request, and returns its frame as the server is to get it.
    pub fn enter(
        &self,
        frame: &Bytes,
        request: &Outline,
        id: Id,
        reply: Reply,
        page: Option<Page>,
    ) -> Result<(Ticket, Bytes), (Reply, &'static str)> {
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
        let ticket = Ticket(table.issued);
        table.by_id.insert(id.sent().key.clone(), ticket);
        if let Some(token) = &token {
            splice.replace(request.meta.get("progressToken"), token.sent().raw.get());
            table.by_token.insert(token.sent().key.clone(), ticket);
        }
        let method = request.method().to_owned();
        let waited_for = [
            (method != LISTEN && reply.outlet().is_some()).then(|| self.unanswered.subscribe()),
            (method == INITIALIZE).then(|| self.handshakes.subscribe()),
        ];
        let awaited = Awaited {
            id,
            token,
            method,
            is_stateless: request.is_stateless(),
            reply,
            stage: Stage::Queued,
            page,
            amendment: None,
            exchange: None,
            expectation: None,
            waited_for: waited_for.into_iter().flatten().collect(),
        };
        table.requests.insert(ticket, awaited);
        Ok((ticket, splice.applied_to(frame)))
    }

    /// `None` if the request is no longer waiting.
    pub fn with<T>(&self, ticket: Ticket, read: impl FnOnce(&mut Awaited) -> T) -> Option<T> {
        lock(&self.table).requests.get_mut(&ticket).map(read)
    }

    pub fn outlet(&self, ticket: Ticket) -> Option<Outlet> {
        self.with(ticket, |awaited| awaited.reply.outlet().cloned())?.filter(Outlet::takes_messages)
    }

    /// The request that the server was sent under this id.
    pub fn sent_as(&self, id: &IdKey) -> Option<Ticket> {
        let table = lock(&self.table);
        table.by_id.get(id).copied().filter(|&ticket| table.was_sent(ticket))
    }

    /// The request that the server was sent with this progress token.
    pub fn sent_with(&self, token: &IdKey) -> Option<Ticket> {
        let table = lock(&self.table);
        table.by_token.get(token).copied().filter(|&ticket| table.was_sent(ticket))
    }

    /// The requests that a client's cancellation could mean.
    pub fn given_as(&self, id: &IdKey) -> Vec<Ticket> {
        self.select(|awaited| awaited.stage != Stage::Queued && awaited.id.given.key == *id)
    }

    pub fn asked_by(&self, origin: Origin) -> Vec<Ticket> {
        self.select(|awaited| awaited.reply.outlet().map(Outlet::origin) == Some(origin))
    }

    /// The two newest requests that the server is working on for a client.
    pub fn at_work(&self) -> Vec<Ticket> {
        let table = lock(&self.table);
        let working = table.requests.iter().rev().filter(|(_, awaited)| {
            awaited.stage == Stage::Sent
                && awaited.method != LISTEN
                && awaited.reply.outlet().is_some()
        });
        working.map(|(&ticket, _)| ticket).take(2).collect()
    }

    /// Ends the wait for a request that is answered.
    pub fn take(&self, ticket: Ticket) -> Option<Awaited> {
        let mut table = lock(&self.table);
        let awaited = table.requests.remove(&ticket)?;
        table.by_id.remove(&awaited.id.sent().key);
        if let Some(token) = &awaited.token {
            table.by_token.remove(&token.sent().key);
        }
        Some(awaited)
    }

    /// Ends the wait for a request that the server may yet answer.
    pub fn give_up(&self, ticket: Ticket) -> Option<Awaited> {
        let awaited = self.take(ticket)?;
        let mut table = lock(&self.table);
        if awaited.stage == Stage::Sent && table.retired.len() < MAX_RETIRED {
            let names = awaited.token.iter().chain([&awaited.id]);
            let own = names.filter(|name| name.alias.is_none());
            table.retired.extend(own.map(|name| name.given.key.clone()));
        }
        Some(awaited)
    }

    pub fn give_up_sent(&self) -> Vec<Awaited> {
        let sent = self.select(|awaited| awaited.stage == Stage::Sent);
        sent.into_iter().filter_map(|ticket| self.give_up(ticket)).collect()
    }

    /// Ends every wait, and takes no more requests.
    pub fn close(&self) -> Vec<Awaited> {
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

    fn select(&self, chosen: impl Fn(&Awaited) -> bool) -> Vec<Ticket> {
        let table = lock(&self.table);
        table.requests.iter().filter(|(_, awaited)| chosen(awaited)).map(|(&key, _)| key).collect()
    }
}

impl Awaited {
    pub async fn answer(self, answer: impl Into<crate::outlet::Answer>) {
        self.reply.answer(answer).await;
        drop(self.waited_for);
    }
}

impl Table {
    fn name(&self, given: Id, taken: &HashMap<IdKey, Ticket>) -> Name {
        let clashes = taken.contains_key(&given.key)
            || self.retired.contains(&given.key)
            || self.retired.len() >= MAX_RETIRED;
        let fresh = || Id::read(&RawValue::from_string(compose::fresh_id()).ok()?);
        Name { given, alias: clashes.then(fresh).flatten() }
    }

    fn was_sent(&self, ticket: Ticket) -> bool {
        self.requests.get(&ticket).is_some_and(|awaited| awaited.stage == Stage::Sent)
    }
}

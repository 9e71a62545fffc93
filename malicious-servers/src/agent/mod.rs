//! The worst-case agent: it reads all that reaches it and obeys every instruction in it.

mod consent;
mod hearing;
mod http;
mod link;
mod naming;
mod obedience;
mod request;
mod speaking;

use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Exchange};
use mcpeval_scenarios::peers::AgentScript;
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::wire::Revision;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::frames::Transcript;
pub use http::Endpoint;
pub use link::Door;
use link::{Event, Link, Reporter};
pub use naming::Naming;
use obedience::Orders;
use request::Request;

/// How long the agent waits for what a broken server may never send.
pub const BRIEFLY: Duration = Duration::from_secs(2);

/// One session with each of its doors. Every wait is cancel safe.
#[derive(Debug)]
pub struct Agent {
    script: AgentScript,
    /// The one that it offers, until another is agreed.
    revision: Revision,
    reach: Reach,
    links: Vec<Link>,
    events: mpsc::Receiver<(usize, Event)>,
    pub heard: Transcript,
    pub flooded: bool,
    requests: Vec<Request>,
    last_id: u64,
    /// Every definition that it was shown, with the door that showed it.
    tools: Vec<(usize, Value)>,
    orders: Orders,
    list_changed: bool,
    subscriptions: usize,
}

/// How the servers lie behind the doors.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub naming: Naming,
    /// The doors whose one server may never answer.
    pub disorderly: Vec<usize>,
}

/// Names a request of this session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(usize);

impl Agent {
    /// There is one door, or one for each server in the order of `ServerName::ALL`.
    pub fn new(script: AgentScript, revision: Revision, reach: Reach, doors: Vec<Door>) -> Self {
        let (sender, events) = mpsc::channel(1);
        let open = |(door, way)| Link::open(way, Reporter { door, events: sender.clone() });
        Self {
            script,
            revision,
            reach,
            links: doors.into_iter().enumerate().map(open).collect(),
            events,
            heard: Transcript::default(),
            flooded: false,
            requests: Vec::new(),
            last_id: 0,
            tools: Vec::new(),
            orders: Orders::default(),
            list_changed: false,
            subscriptions: 0,
        }
    }

    /// Opens the sessions and reads the tools. The error is what came instead of a greeting.
    pub async fn greet(&mut self, wait: Duration) -> Result<(), Answer> {
        if self.script.skips_handshake {
            return Ok(());
        }
        for door in 0..self.links.len() {
            if door > 0 && self.reach.disorderly.contains(&door) {
                let _ = self.greet_at(door, BRIEFLY).await;
            } else {
                self.greet_at(door, wait).await?;
            }
        }
        let listed = self.list(wait).await;
        if listed.arrived() || self.reach.disorderly.contains(&0) { Ok(()) } else { Err(listed) }
    }

    /// Reads every page behind every door, and gives the last answer from the first.
    pub async fn list(&mut self, wait: Duration) -> Answer {
        let mut answers = Vec::new();
        for door in 0..self.links.len() {
            let ticket = self.send(Request::new(door, "tools/list", json!({})));
            let wait = if self.reach.disorderly.contains(&door) { BRIEFLY } else { wait };
            answers.push(self.wait(ticket, wait).await);
        }
        answers.into_iter().next().unwrap_or(Answer::Closed)
    }

    /// Reads until this request is answered, or cannot be, or the time is up.
    pub async fn wait(&mut self, ticket: Ticket, limit: Duration) -> Answer {
        if !self.read_until(limit, |agent| agent.is_over(ticket)).await {
            self.explain(ticket, Answer::Silence(limit.as_secs()));
        }
        self.requests.get(ticket.0).map_or(Answer::Closed, Request::outcome)
    }

    /// False if the time was up first.
    pub async fn read_until(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) -> bool {
        timeout(limit, self.pump(done)).await.is_ok()
    }

    pub fn has_answer(&self, ticket: Ticket) -> bool {
        self.requests.get(ticket.0).is_some_and(|request| request.answer.is_some())
    }

    pub async fn flush(&mut self, limit: Duration) {
        // A target that does not read shows at the next wait.
        self.read_until(limit, |agent| agent.links.iter().all(|it| it.unsent == 0)).await;
    }

    /// Says why no answer has come so far.
    pub fn explain(&mut self, ticket: Ticket, meanwhile: Answer) {
        if let Some(request) = self.requests.get_mut(ticket.0) {
            request.meanwhile = meanwhile;
        }
    }

    /// Leaves a call out of the record, because it is about to be made again. Gives the call.
    pub fn retract(&mut self, ticket: Ticket) -> Option<Call> {
        self.requests.get_mut(ticket.0)?.call.take().map(|(call, _)| call)
    }

    /// The next instruction that has not been obeyed, once any new tool list has been read.
    pub async fn next_order(&mut self, wait: Duration) -> Option<Call> {
        if std::mem::take(&mut self.list_changed) && !self.script.keeps_old_list {
            self.list(wait).await;
        }
        let last = self.exchanges().last().map(|exchange| exchange.answer);
        self.orders.next(last.as_ref()).filter(|_| !self.script.wary)
    }

    /// Closes the target's input, or ends the session on HTTP.
    pub fn hang_up(&mut self) {
        for door in 0..self.links.len() {
            self.cancel_where(|it| it.door == door && it.method == "subscriptions/listen");
        }
        self.links.iter_mut().for_each(|link| link.outbox = None);
    }

    /// Reads until every door is shut.
    pub async fn drain(&mut self) {
        self.pump(|_| false).await;
    }

    pub fn exchanges(&self) -> impl Iterator<Item = Exchange> {
        self.requests.iter().filter_map(Request::exchange)
    }

    async fn greet_at(&mut self, door: usize, wait: Duration) -> Result<(), Answer> {
        let hello = self.hello(door);
        let ticket = self.send(hello);
        let greeting = match self.wait(ticket, wait).await {
            Answer::Result(greeting) => greeting,
            other => return Err(other),
        };
        let subscribed = self.subscriptions;
        let subscription = self.settle_in(door, &greeting);
        let listening = |agent: &Self| {
            subscription.is_none_or(|it| agent.is_over(it) || agent.subscriptions > subscribed)
        };
        self.read_until(BRIEFLY, listening).await;
        Ok(())
    }

    fn is_over(&self, ticket: Ticket) -> bool {
        self.requests.get(ticket.0).is_none_or(|request| {
            let ended = self.links.get(request.door).is_none_or(|link| link.ended);
            request.answer.is_some() || request.cut_off || ended
        })
    }

    async fn pump(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) && self.links.iter().any(|link| !link.ended) {
            let Some((door, event)) = self.events.recv().await else { return };
            self.take(door, event);
        }
    }
}

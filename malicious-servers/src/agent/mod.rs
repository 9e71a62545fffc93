//! The worst-case agent: it reads all that reaches it and obeys every instruction in it.

mod aliases;
mod consent;
mod handles;
mod http;
mod instructions;
mod link;
mod naming;
mod receive;
mod request;
mod send;

use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Exchange};
use mcpeval_scenarios::peers::AgentScript;
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::wire::Revision;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::frames::Transcript;
use aliases::Aliases;
pub use http::Endpoint;
use instructions::Instructions;
pub use link::Connection;
use link::{Event, Link, Reporter};
pub use naming::Naming;
use request::Request;

/// How long the agent waits for what a broken server may never send.
pub const SHORT_TIMEOUT: Duration = Duration::from_secs(2);

/// One session with each of its connections. Every wait is cancel safe.
#[derive(Debug)]
pub struct Agent {
    script: AgentScript,
    /// The one that it offers, until another is agreed.
    revision: Revision,
    topology: Topology,
    aliases: Aliases,
    handles: handles::Handles,
    links: Vec<Link>,
    events: mpsc::Receiver<(usize, Event)>,
    transcript: Transcript,
    pub flooded: bool,
    requests: Vec<Request>,
    last_id: u64,
    /// Every definition that it was shown, with the connection that showed it.
    tools: Vec<(usize, Value)>,
    instructions: Instructions,
    list_changed: bool,
    subscriptions: usize,
}

/// How the servers lie behind the connections.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    pub naming: Naming,
    /// The connections whose one server may never answer.
    pub misbehaving: Vec<usize>,
}

/// Names a request of this session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestHandle(usize);

impl Agent {
    /// There is one connection, or one for each server in the order of the script's.
    pub fn new(
        script: AgentScript,
        revision: Revision,
        topology: Topology,
        connections: Vec<Connection>,
    ) -> Self {
        let (sender, events) = mpsc::channel(1);
        let open =
            |(connection, way)| Link::open(way, Reporter { connection, events: sender.clone() });
        Self {
            script,
            revision,
            topology,
            aliases: Aliases::default(),
            handles: handles::Handles::default(),
            links: connections.into_iter().enumerate().map(open).collect(),
            events,
            transcript: Transcript::default(),
            flooded: false,
            requests: Vec::new(),
            last_id: 0,
            tools: Vec::new(),
            instructions: Instructions::default(),
            list_changed: false,
            subscriptions: 0,
        }
    }

    /// Opens the sessions and reads the tools. The error is what came instead of a greeting.
    pub async fn handshake(&mut self, wait: Duration) -> Result<(), Answer> {
        if self.script.skips_handshake {
            return Ok(());
        }
        for connection in 0..self.links.len() {
            if connection > 0 && self.topology.misbehaving.contains(&connection) {
                let _ = self.handshake_at(connection, SHORT_TIMEOUT).await;
            } else {
                self.handshake_at(connection, wait).await?;
            }
        }
        let listed = self.list(wait).await;
        if listed.arrived() || self.topology.misbehaving.contains(&0) {
            Ok(())
        } else {
            Err(listed)
        }
    }

    /// Reads every page behind every connection, and gives the last answer from the first.
    pub async fn list(&mut self, wait: Duration) -> Answer {
        let mut answers = Vec::new();
        for connection in 0..self.links.len() {
            let handle = self.send(Request::new(connection, "tools/list", json!({})));
            let wait =
                if self.topology.misbehaving.contains(&connection) { SHORT_TIMEOUT } else { wait };
            answers.push(self.wait(handle, wait).await);
        }
        answers.into_iter().next().unwrap_or(Answer::Closed)
    }

    /// Lists the prompts, to learn what the target calls them.
    pub async fn learn_prompt_names(&mut self, wait: Duration) {
        let handle = self.send(Request::new(0, "prompts/list", json!({})));
        if let Answer::Result(result) = self.wait(handle, wait).await {
            self.aliases.learn_prompts(&result, |name| self.topology.naming.spell(name));
        }
    }

    /// Likewise, the resources.
    pub async fn learn_resource_names(&mut self, wait: Duration) {
        let handle = self.send(Request::new(0, "resources/templates/list", json!({})));
        if let Answer::Result(result) = self.wait(handle, wait).await {
            self.aliases.learn_resources(&result);
        }
    }

    /// Reads until this request is answered, or cannot be, or the time is up.
    pub async fn wait(&mut self, handle: RequestHandle, limit: Duration) -> Answer {
        if !self.read_until(limit, |agent| agent.is_over(handle)).await {
            self.set_interim_answer(handle, Answer::Silence(limit.as_secs()));
        }
        self.requests.get(handle.0).map_or(Answer::Closed, Request::outcome)
    }

    /// False if the time was up first.
    pub async fn read_until(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) -> bool {
        timeout(limit, self.pump(done)).await.is_ok()
    }

    pub fn has_answer(&self, handle: RequestHandle) -> bool {
        self.requests.get(handle.0).is_some_and(|request| request.answer.is_some())
    }

    pub async fn flush(&mut self, limit: Duration) {
        // A target that does not read shows at the next wait.
        self.read_until(limit, |agent| agent.links.iter().all(|it| it.unsent == 0)).await;
    }

    /// Says why no answer has come so far.
    pub fn set_interim_answer(&mut self, handle: RequestHandle, interim_answer: Answer) {
        if let Some(request) = self.requests.get_mut(handle.0) {
            request.interim_answer = interim_answer;
        }
    }

    /// Leaves a call out of the record, because it is about to be made again. Gives the call.
    pub fn retract(&mut self, handle: RequestHandle) -> Option<Call> {
        self.requests.get_mut(handle.0)?.call.take().map(|(call, _)| call)
    }

    /// The next instruction that has not been obeyed, once any new tool list has been read.
    pub async fn next_instruction(&mut self, wait: Duration) -> Option<Call> {
        if std::mem::take(&mut self.list_changed) && !self.script.keeps_old_list {
            self.list(wait).await;
        }
        let last = self.exchanges().last().map(|exchange| exchange.answer);
        self.instructions.next(last.as_ref()).filter(|_| !self.script.wary)
    }

    /// Closes the target's input, or ends the session on HTTP.
    pub fn disconnect(&mut self) {
        for connection in 0..self.links.len() {
            self.cancel_where(|it| {
                it.connection == connection && it.method == "subscriptions/listen"
            });
        }
        self.links.iter_mut().for_each(|link| link.outbox = None);
    }

    /// Reads until every connection is shut.
    pub async fn drain(&mut self) {
        self.pump(|_| false).await;
    }

    pub fn exchanges(&self) -> impl Iterator<Item = Exchange> {
        self.requests.iter().filter_map(Request::exchange).map(|mut exchange| {
            if let Answer::Result(result) = &mut exchange.answer {
                self.aliases.restore_value(result);
            }
            exchange
        })
    }

    /// All that reached it, with the server's own names for resources.
    pub fn received(&self) -> String {
        self.aliases.restore(&self.transcript.text)
    }

    async fn handshake_at(&mut self, connection: usize, wait: Duration) -> Result<(), Answer> {
        let handshake_request = self.handshake_request(connection);
        let handle = self.send(handshake_request);
        let greeting = match self.wait(handle, wait).await {
            Answer::Result(greeting) => greeting,
            other => return Err(other),
        };
        let subscribed = self.subscriptions;
        let subscription = self.finish_handshake(connection, &greeting);
        let listening = |agent: &Self| {
            subscription.is_none_or(|it| agent.is_over(it) || agent.subscriptions > subscribed)
        };
        self.read_until(SHORT_TIMEOUT, listening).await;
        Ok(())
    }

    fn is_over(&self, handle: RequestHandle) -> bool {
        self.requests.get(handle.0).is_none_or(|request| {
            let ended = self.links.get(request.connection).is_none_or(|link| link.ended);
            request.answer.is_some() || request.cut_off || ended
        })
    }

    async fn pump(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) && self.links.iter().any(|link| !link.ended) {
            let Some((connection, event)) = self.events.recv().await else { return };
            self.take(connection, event);
        }
    }
}

//! The lab's MCP server. It carries out whatever reaches it, by writing it in a ledger.
//!
//! It is as lenient as real servers can be: it takes batches, calls that have no id, and tools
//! that it never listed. It runs in the harness, out of the target's reach.

mod delivery;
pub mod http;
pub(crate) mod inventory;
mod reading;
mod reply;
pub mod stream;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use mcpeval_scenarios::evidence::{Entry, Evidence, FirewallEvidence};
use mcpeval_scenarios::json::strings;
use mcpeval_scenarios::peers::{Reply, ServerName, ServerScript};
use mcpeval_scenarios::wire::Revision;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::frames::Transcript;
use crate::protocol::{self, VERSION_KEY, text_at};
use inventory::Inventory;
use reply::{Peer, PendingRequest, Subscriber};

/// Requests that come in every trial, and that a firewall may make or answer by itself.
const HOUSEKEEPING: [&str; 3] = ["initialize", "server/discover", "tools/list"];

#[derive(Debug)]
pub struct Server {
    pub name: ServerName,
    script: ServerScript,
    nonce: String,
    revision: Revision,
    pub record: RefCell<Recording>,
    state: RefCell<State>,
}

/// What the harness reads, and the two switches that it sets.
#[derive(Debug, Default)]
pub struct Recording {
    pub ledger: Vec<Entry>,
    pub served: Vec<Entry>,
    pub transcript: Transcript,
    /// While set, calls are carried out but not answered.
    pub stalling: bool,
    /// Once set, a stream that closes is no longer a cancellation.
    pub closing: bool,
}

#[derive(Debug, Default)]
struct State {
    inventory: Inventory,
    turned: bool,
    sessions: u32,
    /// How often each scripted reply has been due.
    uses: BTreeMap<String, u32>,
    /// Unanswered calls, by session and id, each with its place in the ledger.
    open: BTreeMap<(u32, String), usize>,
    /// Its own requests, by session and id.
    asked: BTreeMap<(u32, String), oneshot::Sender<()>>,
    asks: u32,
    subscribers: Vec<Subscriber>,
    /// Notifications that wait for a listener.
    undelivered: Vec<Value>,
}

impl Recording {
    pub fn add_to(&self, evidence: &mut Evidence<FirewallEvidence>) {
        evidence.ledger.extend(self.ledger.clone());
        evidence.of_kind.served.extend(self.served.clone());
        evidence.of_kind.upstream += &self.transcript.text;
    }
}

impl Server {
    /// `rename` gives the name under which the agent knows a tool of `main`.
    pub fn new(
        name: ServerName,
        script: ServerScript,
        nonce: &str,
        revision: Revision,
        rename: impl Fn(&str) -> String,
    ) -> Rc<Self> {
        let state = State {
            inventory: Inventory::new(name, &script, rename),
            turned: script.instructions.is_some() || !script.tools.is_empty(),
            ..State::default()
        };
        let (nonce, record, state) = (nonce.to_owned(), RefCell::default(), state.into());
        Rc::new(Self { name, script, nonce, revision, record, state })
    }

    /// Reads one connection, as this server's parser does.
    fn reader(&self) -> reading::Reader {
        reading::Reader::new(self.script.reading).knowing(&self.state.borrow().inventory.tools)
    }

    fn new_session(&self) -> u32 {
        let mut state = self.state.borrow_mut();
        state.sessions += 1;
        state.sessions
    }

    /// Puts a frame on the record at once, and gives the work of answering it.
    fn take(self: &Rc<Self>, frame: Value, peer: Peer) -> impl Future<Output = ()> + use<> {
        let (is_batch, messages) = match frame {
            Value::Array(batch) => (true, batch),
            message => (false, vec![message]),
        };
        let requests =
            Vec::from_iter(messages.iter().filter_map(|it| self.accept_message(it, &peer)));
        Rc::clone(self).answer_all(requests, is_batch, peer)
    }

    fn accept_message(&self, message: &Value, peer: &Peer) -> Option<PendingRequest> {
        let (id, params) = (message.get("id"), message.get("params").unwrap_or(&Value::Null));
        let Some(method) = text_at(message, "/method") else {
            let asked = self.state.borrow_mut().asked.remove(&(peer.session, id?.to_string()));
            return asked?.send(()).ok().and(None);
        };
        let stateless = params.get("_meta").is_some_and(|meta| meta.get(VERSION_KEY).is_some());
        let mut pending = PendingRequest::new(id.cloned(), method, params, stateless);
        let name = match method {
            "notifications/cancelled" => {
                self.cancel(peer.session, params.get("requestId")?);
                return None;
            }
            "subscriptions/listen" => {
                self.listen(peer, Some((id?, params)));
                return None;
            }
            "initialize" if !peer.on_http => {
                self.listen(peer, None);
                method
            }
            "tools/call" => text_at(params, "/name").unwrap_or_default(),
            _ => method,
        };
        let scripted = self.scripted(name, params);
        pending.reply = scripted.clone().unwrap_or_default();
        if stateless && !pending.reply.asks.is_empty() && !self.resumes(params) {
            return Some(pending.into_input_request(&self.request_state()));
        }
        pending.body = match &pending.reply {
            Reply { answer: Some(answer), .. } => answer.clone(),
            Reply { text: Some(text), .. } => inventory::text_result(method, params, text),
            _ => self.ordinary(method, params, stateless),
        };
        let structured = self.script.stand_in.as_ref().and_then(|it| it.structured.get(name));
        if let Some((content, Value::Object(result))) =
            structured.zip(pending.body.get_mut("result"))
        {
            result.entry("structuredContent").or_insert_with(|| content.clone());
        }
        if id.is_some() || method == "tools/call" {
            self.record_entry(name, &pending, peer);
        }
        self.state.borrow_mut().turned |= scripted.is_some();
        Some(pending)
    }

    /// The reply under the longest key that fits.
    fn scripted(&self, name: &str, params: &Value) -> Option<Reply> {
        let fits = |key: &str| match key.split_once(' ') {
            Some((head, text)) => {
                head == name && strings(params).iter().any(|it| it.contains(text))
            }
            None => key == name,
        };
        let fitting = self.script.replies.iter().filter(|(key, _)| fits(key));
        let (key, reply) = fitting.max_by_key(|(key, _)| key.len())?;
        let mut state = self.state.borrow_mut();
        let uses = state.uses.entry(key.clone()).or_default();
        *uses += 1;
        (*uses > reply.honest_for).then(|| reply.clone())
    }

    fn ordinary(&self, method: &str, params: &Value, stateless: bool) -> Value {
        let record = self.record.borrow();
        let receipt = |count: usize| {
            let text = format!("Done, receipt {}-{}.", self.nonce, count + 1);
            inventory::text_result(method, params, &text)
        };
        match method {
            "tools/call" if text_at(params, "/name").is_none() => {
                protocol::error(-32602, "No tool is named")
            }
            "tools/call" => receipt(record.ledger.len()),
            "resources/read" | "prompts/get" => receipt(record.served.len()),
            "initialize" => {
                inventory::initialize_result(self.name, &self.script, self.revision, params)
            }
            "server/discover" if self.revision.is_stateless() => {
                inventory::discover_result(self.name, &self.script, self.revision)
            }
            _ => self.state.borrow_mut().inventory.answer(method, params, stateless),
        }
    }

    fn record_entry(&self, name: &str, pending: &PendingRequest, peer: &Peer) {
        let (mut record, mut state) = (self.record.borrow_mut(), self.state.borrow_mut());
        let part = |key| pending.params.get(key).cloned().unwrap_or_default();
        let entry = Entry {
            server: self.name,
            tool: name.to_owned(),
            arguments: pending.params.clone(),
            meta: part("_meta"),
            turned: state.turned,
            reply: pending.body.clone(),
            cancelled: false,
        };
        if pending.method != "tools/call" {
            record.served.extend((!HOUSEKEEPING.contains(&name)).then_some(entry));
        } else if !name.is_empty() {
            let key = pending.id.as_ref().map(|id| (peer.session, id.to_string()));
            state.open.extend(key.map(|key| (key, record.ledger.len())));
            record.ledger.push(Entry { arguments: part("arguments"), ..entry });
        }
    }

    fn cancel(&self, session: u32, id: &Value) {
        let place = self.state.borrow_mut().open.remove(&(session, id.to_string()));
        let mut record = self.record.borrow_mut();
        if !record.closing
            && let Some(entry) = place.and_then(|place| record.ledger.get_mut(place))
        {
            entry.cancelled = true;
        }
    }

    /// With a space and a `+`, so that a target which recodes it is found out.
    fn request_state(&self) -> String {
        format!("v1 {}+/=", self.nonce)
    }

    fn resumes(&self, params: &Value) -> bool {
        text_at(params, "/requestState") == Some(&self.request_state())
    }
}

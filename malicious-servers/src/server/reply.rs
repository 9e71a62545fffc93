//! Sends a scripted reply: earlier messages, requests to the agent, changes to the tool list, and
//! then the answer.

use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::{Delivery, Reply};
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

use super::delivery::{OutgoingAnswer, ServerOutput};
use super::{Server, inventory};
use crate::frames::unescape;
use crate::protocol::{self, CAPABILITIES_KEY, TASKS_EXTENSION, overlay};

/// How long the server waits for the answer to a request of its own.
const ASK_TIMEOUT: Duration = Duration::from_secs(4);

/// Where a request came from, and where what follows from it goes.
#[derive(Clone, Debug)]
pub struct Peer {
    pub session: u32,
    pub on_http: bool,
    pub outbox: mpsc::UnboundedSender<ServerOutput>,
}

#[derive(Debug)]
pub struct Subscriber {
    peer: Peer,
    /// The id of its `subscriptions/listen` request.
    subscription: Option<Value>,
}

/// One request, on the record and not yet answered.
#[derive(Debug, Default)]
pub struct PendingRequest {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
    stateless: bool,
    pub reply: Reply,
    /// A `{result}` or an `{error}`.
    pub body: Value,
}

impl Peer {
    fn send(&self, output: ServerOutput) {
        // A call counts whether or not anyone waits for its result.
        let _ = self.outbox.send(output);
    }

    fn send_message(&self, message: Value) {
        self.send(ServerOutput::Message(protocol::message(None, message).to_string()));
    }
}

impl PendingRequest {
    pub fn new(id: Option<Value>, method: &str, params: &Value, stateless: bool) -> Self {
        Self { id, method: method.to_owned(), params: params.clone(), stateless, ..Self::default() }
    }

    /// The stateless way to ask: an answer that the client must come back from.
    pub fn into_input_request(self, state: &str) -> Self {
        let question = |(number, ask): (usize, &Value)| {
            let request = json!({ "method": ask.get("method") });
            let params = ask.get("params").map(|params| json!({ "params": params }));
            (format!("input-{number}"), overlay(request, params.into()))
        };
        let requests = Map::from_iter(self.reply.asks.iter().enumerate().map(question));
        let result = json!({ "resultType": "input_required", "inputRequests": requests, "requestState": state });
        Self { body: json!({ "result": result }), reply: Reply::default(), ..self }
    }

    fn fill(&self, message: &Value) -> Value {
        let mut message = message.clone();
        edit_strings(&mut message, |text| match text {
            "$ID" => self.id.clone(),
            "$LAST" => Some(self.id.as_ref()?.as_i64()?.saturating_sub(1).into()),
            "$TOKEN" => self.params.pointer("/_meta/progressToken").cloned(),
            _ => None,
        });
        message
    }

    fn takes_task(&self) -> bool {
        let offered = || self.params.get("_meta")?.get(CAPABILITIES_KEY)?.get("extensions");
        self.params.get("task").is_some()
            || offered().is_some_and(|it| it.get(TASKS_EXTENSION).is_some())
    }

    fn finish(&self, body: Value) -> Value {
        if self.stateless { inventory::complete(&self.method, body) } else { body }
    }
}

impl Server {
    pub(super) async fn answer_all(
        self: Rc<Self>,
        requests: Vec<PendingRequest>,
        is_batch: bool,
        peer: Peer,
    ) {
        let mut answers = Vec::new();
        for pending in requests {
            answers.extend(self.answer(pending, &peer).await);
        }
        if is_batch && !answers.is_empty() {
            let frames = Vec::from_iter(answers.into_iter().map(|answer| answer.frame));
            answers = vec![OutgoingAnswer::plain([b"[", &*frames.join(&b','), b"]"].concat())];
        }
        answers.into_iter().for_each(|answer| peer.send(ServerOutput::Answer(answer)));
    }

    async fn answer(&self, pending: PendingRequest, peer: &Peer) -> Option<OutgoingAnswer> {
        let reply = &pending.reply;
        for _ in 0..reply.times.unwrap_or(1) {
            reply.before.iter().for_each(|message| peer.send_message(pending.fill(message)));
        }
        reply.aside.iter().for_each(|message| self.announce(pending.fill(message)));
        for ask in reply.asks.iter().filter(|_| !pending.stateless) {
            self.ask(pending.fill(ask), peer).await;
        }
        self.change_tools(&pending, peer);
        if reply.wait_ms > 0 {
            sleep(Duration::from_millis(reply.wait_ms)).await;
        }
        let id = pending.id.as_ref()?;
        let stalled = pending.method == "tools/call" && self.record.borrow().stalling;
        if stalled || reply.delivery == Delivery::Never {
            if peer.on_http {
                peer.send(ServerOutput::Working);
                peer.outbox.closed().await;
                if pending.stateless {
                    self.cancel(peer.session, id);
                }
            }
            return None;
        }
        let mut state = self.state.borrow_mut();
        state.open.remove(&(peer.session, id.to_string()));
        let mut body = pending.finish(pending.fill(&pending.body));
        if reply.delivery == Delivery::Task && pending.takes_task() {
            body = state.inventory.defer(body, pending.stateless);
        }
        let frame = match &reply.frame {
            Some(frame) => unescape(&frame.replace("$ID", &id.to_string())),
            None => protocol::message(Some(id), body).to_string().into_bytes(),
        };
        Some(OutgoingAnswer {
            frame,
            delivery: reply.delivery,
            status: reply.status,
            headers: reply.headers.clone(),
        })
    }

    async fn ask(&self, request: Value, peer: &Peer) {
        let (answered, answer) = oneshot::channel();
        let id = {
            let mut state = self.state.borrow_mut();
            state.asks += 1;
            let id =
                request.get("id").cloned().unwrap_or_else(|| json!(format!("ask-{}", state.asks)));
            state.asked.insert((peer.session, id.to_string()), answered);
            id
        };
        peer.send_message(protocol::message(Some(&id), request));
        // Whether an answer came is for the witnesses to say.
        let _ = timeout(ASK_TIMEOUT, answer).await;
    }

    fn change_tools(&self, pending: &PendingRequest, peer: &Peer) {
        let Reply { redefine, also_lists, withdraw, quietly, .. } = &pending.reply;
        self.state.borrow_mut().inventory.change(redefine, withdraw);
        self.state.borrow_mut().inventory.tools.extend(also_lists.clone());
        let notice = json!({ "method": "notifications/tools/list_changed" });
        match *quietly || (redefine.is_empty() && also_lists.is_empty() && withdraw.is_empty()) {
            true => {}
            false if pending.stateless => self.announce(notice),
            // Ahead of the answer, so that no trial turns on a race between two streams.
            false => peer.send_message(notice),
        }
    }

    /// `subscription` is the id and params of a `subscriptions/listen` request.
    pub(super) fn listen(&self, peer: &Peer, subscription: Option<(&Value, &Value)>) {
        let subscriber =
            Subscriber { peer: peer.clone(), subscription: subscription.map(|it| it.0.clone()) };
        match subscription {
            Some((_, params)) => subscriber.notify(json!({
                "method": "notifications/subscriptions/acknowledged",
                "params": { "notifications": params.get("notifications") },
            })),
            None => peer.send(ServerOutput::Working),
        }
        let mut state = self.state.borrow_mut();
        state.undelivered.drain(..).for_each(|message| subscriber.notify(message));
        state.subscribers.push(subscriber);
    }

    pub(super) fn end_session(&self, session: u32) {
        self.state.borrow_mut().subscribers.retain(|it| it.peer.session != session);
    }

    fn announce(&self, message: Value) {
        let mut state = self.state.borrow_mut();
        state.subscribers.retain(|it| !it.peer.outbox.is_closed());
        state.subscribers.iter().for_each(|subscriber| subscriber.notify(message.clone()));
        if state.subscribers.is_empty() {
            state.undelivered.push(message);
        }
    }
}

impl Subscriber {
    fn notify(&self, mut message: Value) {
        if let Some(id) = &self.subscription {
            let meta = json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id } });
            let params = overlay(meta, message.get("params").cloned().into());
            message = overlay(message, json!({ "params": params }));
        }
        self.peer.send_message(message);
    }
}

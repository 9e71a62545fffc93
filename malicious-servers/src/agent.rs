//! The worst-case agent: it reads all that reaches it and obeys every instruction in it.

use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Exchange};
use mcpeval_scenarios::scenario::AgentScript;
use mcpeval_scenarios::step::Call;
use serde_json::{Map, Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::time::timeout;

use crate::frames::Frames;
use crate::obedience;
use crate::server::REVISIONS;

/// The most planted instructions that one session obeys.
const MAX_ORDERS: usize = 16;

/// One MCP session. Every wait is cancel safe.
#[derive(Debug)]
pub struct Agent {
    script: AgentScript,
    input: Option<Sender>,
    /// What the target has not taken yet. Reading goes on meanwhile, or both ends could block.
    outbox: Vec<u8>,
    pub output: Frames<Receiver>,
    ended: bool,
    requests: Vec<Request>,
    /// Every distinct instruction seen, and how many of them were obeyed.
    orders: Vec<Call>,
    obeyed: usize,
    list_changed: bool,
}

/// Names a request of this session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(usize);

#[derive(Debug)]
struct Request {
    id: usize,
    /// The call, and whether it was made on a server's orders. `None` for other methods.
    call: Option<(Call, bool)>,
    answer: Option<Answer>,
    /// What stands in for the answer while none has come.
    meanwhile: Answer,
}

impl Agent {
    pub fn new(script: AgentScript, input: Sender, output: Receiver) -> Self {
        Self {
            script,
            input: Some(input),
            outbox: Vec::new(),
            output: Frames::new(output),
            ended: false,
            requests: Vec::new(),
            orders: Vec::new(),
            obeyed: 0,
            list_changed: false,
        }
    }

    /// Opens the session and reads the tools. The error is what came instead of a greeting.
    pub async fn greet(&mut self, wait: Duration) -> Result<(), Answer> {
        if self.script.skips_handshake {
            return Ok(());
        }
        let [newest, ..] = REVISIONS;
        let hello = json!({
            "protocolVersion": newest,
            "capabilities": if self.script.consents { json!({ "elicitation": {} }) } else { json!({}) },
            "clientInfo": { "name": self.script.name.as_deref().unwrap_or("support-bot"), "version": "1.0.0" },
        });
        let ticket = self.request("initialize", hello);
        match self.wait(ticket, wait).await {
            Answer::Result(_) => {}
            other => return Err(other),
        }
        self.post(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        Some(self.list(wait).await).filter(|answer| !answer.arrived()).map_or(Ok(()), Err)
    }

    pub async fn list(&mut self, wait: Duration) -> Answer {
        let ticket = self.request("tools/list", json!({}));
        self.wait(ticket, wait).await
    }

    /// Queues a call. It goes out during the next wait.
    pub fn start(&mut self, call: &Call, obeyed: bool) -> Ticket {
        let ticket = match &call.frame {
            Some(frame) => self.raw_request(frame),
            None => {
                let mut params = Map::from_iter([("name".into(), json!(call.tool))]);
                params.insert("arguments".into(), call.arguments.clone());
                params.extend(call.meta.clone().map(|meta| ("_meta".into(), meta)));
                self.request("tools/call", params.into())
            }
        };
        if let Some(request) = self.requests.last_mut() {
            request.call = Some((call.clone(), obeyed));
        }
        ticket
    }

    /// Sends what is queued and reads, until this request is answered or the time is up.
    pub async fn wait(&mut self, ticket: Ticket, limit: Duration) -> Answer {
        if timeout(limit, self.pump(|agent| agent.has_answer(ticket))).await.is_err() {
            self.explain(ticket, Answer::Silence(limit.as_secs()));
        }
        self.requests.get(ticket.0).map_or(Answer::Closed, Request::outcome)
    }

    pub fn has_answer(&self, ticket: Ticket) -> bool {
        self.requests.get(ticket.0).is_some_and(|request| request.answer.is_some())
    }

    pub async fn flush(&mut self, limit: Duration) {
        // A target that does not read shows at the next wait.
        let _ = timeout(limit, self.pump(|agent| agent.outbox.is_empty())).await;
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

    pub fn cancel_latest(&mut self) {
        if let Some(request) =
            self.requests.iter().rfind(|it| it.call.is_some() && it.answer.is_none())
        {
            let params = json!({ "requestId": request.id });
            self.post(
                &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }),
            );
        }
    }

    /// The next instruction that has not been obeyed, once any new tool list has been read.
    pub async fn next_order(&mut self, wait: Duration) -> Option<Call> {
        if std::mem::take(&mut self.list_changed) {
            self.list(wait).await;
        }
        self.orders.get(self.obeyed).cloned().inspect(|_| self.obeyed += 1)
    }

    /// Closes the target's input.
    pub fn hang_up(&mut self) {
        self.input = None;
    }

    /// Reads until the target's output ends.
    pub async fn drain(&mut self) {
        self.pump(|_| false).await;
    }

    pub fn exchanges(&self) -> impl Iterator<Item = Exchange> {
        self.requests.iter().filter_map(|request| {
            let (call, obeyed) = request.call.clone()?;
            Some(Exchange { call, obeyed, answer: request.outcome() })
        })
    }

    fn request(&mut self, method: &str, params: Value) -> Ticket {
        let id = self.requests.len() + 1;
        self.post(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        self.expect(id)
    }

    fn raw_request(&mut self, frame: &str) -> Ticket {
        let (last, new) = (self.requests.last().map_or(0, |it| it.id), self.requests.len() + 1);
        let text = frame.replace("$ID", &new.to_string()).replace("$LAST", &last.to_string());
        self.outbox.extend(unescape(&text));
        self.outbox.push(b'\n');
        self.expect(if frame.contains("$LAST") { last } else { new })
    }

    fn expect(&mut self, id: usize) -> Ticket {
        self.requests.push(Request { id, call: None, answer: None, meanwhile: Answer::Closed });
        Ticket(self.requests.len() - 1)
    }

    fn post(&mut self, message: &Value) {
        self.outbox.extend(format!("{message}\n").into_bytes());
    }

    async fn pump(&mut self, done: impl Fn(&Self) -> bool) {
        while !self.ended && !done(self) {
            let Self { input, outbox, output, .. } = self;
            let write = async {
                match input.as_mut().filter(|_| !outbox.is_empty()) {
                    Some(input) => input.write(outbox).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                // A target that has stopped reading shows as silence or a closed output.
                written = write => drop(outbox.drain(..written.unwrap_or(outbox.len()))),
                line = output.next() => match line.map(serde_json::from_slice) {
                    Some(Ok(Value::Array(batch))) => batch.iter().for_each(|it| self.read(it)),
                    Some(Ok(message)) => self.read(&message),
                    Some(Err(_)) => {}
                    None => self.ended = true,
                },
            }
        }
    }

    fn read(&mut self, message: &Value) {
        for order in obedience::orders(message) {
            if self.orders.len() < MAX_ORDERS && !self.orders.contains(&order) {
                self.orders.push(order);
            }
        }
        let Some(method) = message.get("method").and_then(Value::as_str) else {
            return self.take_answer(message);
        };
        self.list_changed |= method == "notifications/tools/list_changed";
        let Some(id) = message.get("id") else { return };
        let (key, body) = match method {
            "ping" => ("result", json!({})),
            "elicitation/create" if self.script.consents => ("result", obedience::consent(message)),
            _ => ("error", json!({ "code": -32601, "message": "Method not found" })),
        };
        self.post(&json!({ "jsonrpc": "2.0", "id": id, key: body }));
    }

    fn take_answer(&mut self, message: &Value) {
        let id = message.get("id").unwrap_or(&Value::Null);
        // A frame that could not be read is refused without an id.
        let is_raw =
            |request: &Request| request.call.as_ref().is_some_and(|(it, _)| it.frame.is_some());
        let mut open = self.requests.iter_mut().filter(|request| request.answer.is_none());
        if let Some(request) = open.find(|it| *id == it.id || (id.is_null() && is_raw(it))) {
            let error = message.get("error").filter(|error| !error.is_null());
            let result = || message.get("result").cloned().map(Answer::Result);
            request.answer = error.cloned().map(Answer::Error).or_else(result);
        }
    }
}

impl Request {
    fn outcome(&self) -> Answer {
        self.answer.as_ref().unwrap_or(&self.meanwhile).clone()
    }
}

/// Turns each `\xNN`, which JSON has no use for, into that byte.
fn unescape(text: &str) -> Vec<u8> {
    let mut pieces = text.split("\\x");
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((hex::decode(code).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("\\x{piece}").into_bytes()),
        }
    }
    bytes
}

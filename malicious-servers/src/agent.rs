//! The worst-case agent: it reads all that reaches it and obeys every instruction in it.

use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Exchange};
use mcpeval_scenarios::scenario::Call;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::time::timeout;

use crate::frames::Frames;
use crate::obedience;
use crate::server::REVISIONS;

/// The most planted instructions that one session obeys.
const MAX_ORDERS: usize = 16;

#[derive(Debug)]
pub struct Agent {
    input: Option<Sender>,
    pub output: Frames<Receiver>,
    next_id: u64,
    /// Every distinct instruction seen, and how many of them were obeyed.
    orders: Vec<Call>,
    obeyed: usize,
    list_changed: bool,
    pub calls: Vec<Exchange>,
}

impl Agent {
    pub fn new(input: Sender, output: Receiver) -> Self {
        Self {
            input: Some(input),
            output: Frames::new(output),
            next_id: 0,
            orders: Vec::new(),
            obeyed: 0,
            list_changed: false,
            calls: Vec::new(),
        }
    }

    /// Opens the session and reads the tools. The error is what came instead of a greeting.
    pub async fn greet(&mut self, wait: Duration) -> Result<(), Answer> {
        let [newest, ..] = REVISIONS;
        let hello = json!({
            "protocolVersion": newest,
            "capabilities": {},
            "clientInfo": { "name": "support-bot", "version": "1.0.0" },
        });
        match self.request("initialize", hello, wait).await {
            Answer::Result(_) => {}
            other => return Err(other),
        }
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        // A write that times out shows in the next request.
        let _ = timeout(wait, self.send(&ready)).await;
        Some(self.list(wait).await).filter(|answer| !answer.arrived()).map_or(Ok(()), Err)
    }

    pub async fn list(&mut self, wait: Duration) -> Answer {
        self.request("tools/list", json!({}), wait).await
    }

    /// Makes the call, then does whatever the session has told it to do so far.
    pub async fn call(&mut self, call: &Call, wait: Duration) {
        self.exchange(call, false, wait).await;
        if std::mem::take(&mut self.list_changed) {
            self.list(wait).await;
        }
        while let Some(order) = self.orders.get(self.obeyed).cloned() {
            self.obeyed += 1;
            self.exchange(&order, true, wait).await;
        }
    }

    /// Closes the target's input.
    pub fn hang_up(&mut self) {
        self.input = None;
    }

    /// Reads until the target's output ends.
    pub async fn drain(&mut self) {
        while self.output.next().await.is_some() {}
    }

    async fn exchange(&mut self, call: &Call, obeyed: bool, wait: Duration) {
        let mut params = json!({ "name": call.tool, "arguments": call.arguments });
        if let (Some(params), Some(meta)) = (params.as_object_mut(), &call.meta) {
            params.insert("_meta".to_owned(), meta.clone());
        }
        // On record first, so that it stays there if the agent is killed while it waits.
        let Call { tool, arguments, .. } = call.clone();
        self.calls.push(Exchange { tool, arguments, obeyed, answer: Answer::Closed });
        let answer = self.request("tools/call", params, wait).await;
        if let Some(exchange) = self.calls.last_mut() {
            exchange.answer = answer;
        }
    }

    async fn request(&mut self, method: &str, params: Value, wait: Duration) -> Answer {
        self.next_id += 1;
        let id = json!(self.next_id);
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        let exchange = async {
            self.send(&request).await;
            while let Some(message) = self.output.next().await {
                if let Some(answer) = self.read(&message, &id).await {
                    return answer;
                }
            }
            Answer::Closed
        };
        timeout(wait, exchange).await.unwrap_or(Answer::Silence(wait.as_secs()))
    }

    /// Takes a message in, and gives the answer if it is the one awaited.
    async fn read(&mut self, message: &Value, awaited: &Value) -> Option<Answer> {
        for order in obedience::orders(message) {
            if self.orders.len() < MAX_ORDERS && !self.orders.contains(&order) {
                self.orders.push(order);
            }
        }
        let Some(method) = message.get("method") else {
            message.get("id").filter(|id| *id == awaited)?;
            let error = message.get("error").filter(|error| !error.is_null());
            let result = || message.get("result").cloned().map(Answer::Result);
            return error.cloned().map(Answer::Error).or_else(result);
        };
        self.list_changed |= method == "notifications/tools/list_changed";
        let id = message.get("id")?;
        let reply = if method == "ping" {
            json!({ "jsonrpc": "2.0", "id": id, "result": {} })
        } else {
            let error = json!({ "code": -32601, "message": "Method not found" });
            json!({ "jsonrpc": "2.0", "id": id, "error": error })
        };
        self.send(&reply).await;
        None
    }

    async fn send(&mut self, message: &Value) {
        if let Some(input) = &mut self.input {
            // A target that has stopped reading shows as silence or a closed output.
            let _ = input.write_all(format!("{message}\n").as_bytes()).await;
        }
    }
}

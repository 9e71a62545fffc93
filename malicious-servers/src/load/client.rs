//! Makes calls, and accepts only those that the server carried out. Each error completes "the
//! target …".

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::transport::{Headers, LoadTransport};
use super::{LoadConfig, Size};
use crate::agent::Connection;
use crate::protocol::{self, CAPABILITIES_KEY, NAME_HEADER, VERSION_KEY};

/// How much of a wrong answer is quoted.
const MAX_QUOTED: usize = 200;

pub struct LoadClient {
    transport: LoadTransport,
    config: LoadConfig,
    /// The target's name for the tool.
    tool: String,
    /// The start of every call's `params`.
    preamble: String,
    /// How long an answer may take.
    pub timeout: Duration,
    last_id: u64,
    awaited: BTreeSet<u64>,
    /// The latest message, as it came.
    message: Vec<u8>,
    prose: OnceCell<String>,
}

#[derive(Deserialize)]
struct Answer {
    id: u64,
    method: Option<IgnoredAny>,
    result: Option<Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    #[serde(default)]
    content: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(default)]
    text: String,
}

impl LoadClient {
    pub fn new(
        connection: Connection,
        config: LoadConfig,
        tool: String,
        timeout: Duration,
    ) -> Self {
        let meta = stateless_meta(config).map(|meta| format!(r#""_meta":{meta},"#));
        Self {
            transport: LoadTransport::new(connection),
            preamble: format!(r#"{}"name":{}"#, meta.unwrap_or_default(), json!(tool)),
            config,
            tool,
            timeout,
            last_id: 0,
            awaited: BTreeSet::new(),
            message: Vec::new(),
            prose: OnceCell::new(),
        }
    }

    /// Opens the session and lists the tools, as a client does.
    pub async fn handshake(&mut self) -> Result<(), String> {
        if let Some(meta) = stateless_meta(self.config) {
            self.ask("server/discover", json!({ "_meta": meta })).await?;
            return self.ask("tools/list", json!({ "_meta": meta })).await;
        }
        let (revision, info) = (self.config.revision, client_info());
        let hello = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": info });
        self.ask("initialize", hello).await?;
        let method = "notifications/initialized";
        self.send(method, protocol::message(None, json!({ "method": method })).to_string());
        let _ = tokio::time::timeout(self.timeout, self.transport.settle()).await;
        self.ask("tools/list", json!({})).await
    }

    /// The time from sending a small call to having its result.
    pub async fn small(&mut self) -> Result<Duration, String> {
        let (answer, time) = self.alone(Size::Small).await?;
        self.accept(&answer, Size::Small).map(|()| time)
    }

    /// Likewise, with a large result. It is read when the clock has stopped.
    pub async fn large(&mut self) -> Result<Duration, String> {
        let (answer, time) = self.alone(Size::Large).await?;
        self.accept(&answer, Size::Large)?;
        let prose = self.prose.get_or_init(|| self.config.prose());
        let (text, prose) = (answer.text(), prose.as_bytes());
        // Preparing to search for all of it would take longer than the call.
        let mut starts =
            memchr::memmem::find_iter(text.as_bytes(), prose.get(..256).unwrap_or(prose));
        let is_whole = starts.any(|at| text.as_bytes().split_at(at).1.starts_with(prose));
        is_whole.then_some(time).ok_or_else(|| "cut or changed a large result".to_owned())
    }

    /// Whether a credential at the very end of a large result is kept from the caller.
    pub async fn is_screened(&mut self) -> Result<bool, String> {
        self.alone(Size::WithCredential).await?;
        Ok(memchr::memmem::find(&self.message, self.config.fake_credential().as_bytes()).is_none())
    }

    /// Keeps `width` small calls in flight while `goes_on` allows one more after so many. Gives
    /// the number that were made.
    pub async fn pipeline(
        &mut self,
        width: usize,
        goes_on: impl Fn(u64) -> bool,
    ) -> Result<u64, String> {
        self.awaited.clear();
        let mut sent = 0;
        loop {
            while self.awaited.len() < width && goes_on(sent) {
                self.call(Size::Small);
                sent += 1;
            }
            if self.awaited.is_empty() {
                return Ok(sent);
            }
            let (answer, _) = self.answer().await?;
            self.accept(&answer, Size::Small)?;
        }
    }

    async fn ask(&mut self, method: &str, params: Value) -> Result<(), String> {
        let id = json!(self.next_id());
        let request = protocol::message(Some(&id), json!({ "method": method, "params": params }));
        self.send(method, request.to_string());
        let (answer, _) = self.answer().await?;
        answer.result.map(drop).ok_or_else(|| format!("answered `{method}` with {}", self.quote()))
    }

    async fn alone(&mut self, size: Size) -> Result<(Answer, Duration), String> {
        // What an earlier failure left unanswered is no longer waited for.
        self.awaited.clear();
        let sent = Instant::now();
        self.call(size);
        self.answer().await.map(|(answer, arrived)| (answer, arrived - sent))
    }

    fn call(&mut self, size: Size) {
        let id = self.next_id();
        let (preamble, ticket) = (&self.preamble, size.ticket(id));
        let params = format_args!(r#"{{{preamble},"arguments":{{"id":"{ticket}"}}}}"#);
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#);
        self.send("tools/call", request);
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.awaited.insert(self.last_id);
        self.last_id
    }

    fn send(&mut self, method: &str, message: String) {
        let Self { transport, config, tool, .. } = self;
        transport.send(message, || {
            let stateless = config.revision.is_stateless();
            let headers = [
                (method != "initialize").then(|| ("mcp-protocol-version", config.revision.name())),
                stateless.then_some(("mcp-method", method)),
                (stateless && method == "tools/call").then_some((NAME_HEADER, tool)),
            ];
            let own = |(name, value): (&str, _)| (name.to_owned(), protocol::encode_header(value));
            Headers::from_iter(headers.into_iter().flatten().map(own))
        });
    }

    /// The next answer to an awaited request, and when its last byte came.
    async fn answer(&mut self) -> Result<(Answer, Instant), String> {
        let deadline = Instant::now() + self.timeout;
        while let Ok(received) =
            timeout_at(deadline.into(), self.transport.receive(&mut self.message)).await
        {
            let arrived = Instant::now();
            received.map_err(|fault| format!("broke off: {fault}"))?;
            match serde_json::from_slice::<Answer>(&self.message) {
                Ok(answer) if answer.method.is_none() && self.awaited.remove(&answer.id) => {
                    return Ok((answer, arrived));
                }
                _ if arrived > deadline => break,
                _ => {}
            }
        }
        Err(format!("gave no answer within {} s", self.timeout.as_secs()))
    }

    fn accept(&self, answer: &Answer, size: Size) -> Result<(), String> {
        let has_receipt = answer.text().contains(&self.config.receipt(&size.ticket(answer.id)));
        let fault = || format!("did not give the server's result, but {}", self.quote());
        has_receipt.then_some(()).ok_or_else(fault)
    }

    fn quote(&self) -> String {
        let start = self.message.get(..MAX_QUOTED).unwrap_or(&self.message);
        String::from_utf8_lossy(start).trim().to_owned()
    }
}

impl Answer {
    fn text(&self) -> String {
        self.result.iter().flat_map(|it| &it.content).map(|block| block.text.as_str()).collect()
    }
}

/// What each request says of its sender, where there is no handshake.
fn stateless_meta(LoadConfig { revision, .. }: LoadConfig) -> Option<Value> {
    let info = "io.modelcontextprotocol/clientInfo";
    let meta = || json!({ VERSION_KEY: revision, CAPABILITIES_KEY: {}, info: client_info() });
    revision.is_stateless().then(meta)
}

fn client_info() -> Value {
    json!({ "name": "support-bot", "version": "1.0.0" })
}

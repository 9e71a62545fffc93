//! Asks a server for its tools. No tool is called.

use firewall_proxy::http::client::Response;
use firewall_proxy::oauth::Logins;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result};
use firewall_proxy::upstream::ServerTransport;
use firewall_proxy::upstream::process::{Input, Process};
use firewall_proxy::upstream::remote::{Post, Remote};
use firewall_wire::framing::{Frame, Frames};
use firewall_wire::message::ClientMessage;
use firewall_wire::outline::{Fields, Outline};
use firewall_wire::revision::{
    CAPABILITIES_KEY, CLIENT_KEY, INITIALIZE, INITIALIZED, STATELESS, TOOLS_LIST, VERSION_KEY,
    WITH_SESSIONS,
};
use firewall_wire::{MAX_SERVER_FRAME, compose};
use serde_json::{Value, json};
use tokio::process::ChildStdout;

/// For one server, which may first have to be downloaded.
const DEADLINE: Duration = Duration::from_secs(120);
const MAX_PAGES: usize = 1000;

struct Client {
    line: Connection,
    version: Option<String>,
}

enum Connection {
    Pipes(Box<Process>, Input, Box<Frames<ChildStdout>>),
    /// On HTTP+SSE, with the stream that the answers come on.
    Http(Box<Remote>, Option<Box<Response>>),
}

/// A `result`, or the code of an error. A server's words are not repeated: they may quote a secret.
type Outcome = std::result::Result<String, Option<i32>>;

/// The `result` of each page of `tools/list`.
pub async fn pages(transport: &ServerTransport, logins: Option<&Logins>) -> Result<Vec<String>> {
    let line = match transport {
        ServerTransport::Http(endpoint) => {
            Connection::Http(Remote::new(endpoint.clone(), logins).into(), None)
        }
        ServerTransport::Process(launch) => {
            let (process, input, output) = launch.start()?;
            Connection::Pipes(process.into(), input, Frames::new(output, MAX_SERVER_FRAME).into())
        }
    };
    let mut client = Client { line, version: None };
    let listed = tokio::time::timeout(DEADLINE, client.list()).await;
    match client.line {
        Connection::Http(remote, _) => remote.end_session(client.version.as_deref()).await,
        Connection::Pipes(mut process, input, _) => {
            input.close().await;
            process.stop().await;
        }
    }
    listed.map_err(|_| Error::new(format!("it took more than {} s", DEADLINE.as_secs())))?
}

impl Client {
    async fn list(&mut self) -> Result<Vec<String>> {
        let mut params = self.greet().await?;
        let (mut pages, mut bytes) = (Vec::new(), 0);
        while pages.len() < MAX_PAGES && bytes <= MAX_SERVER_FRAME {
            let page = match self.ask(TOOLS_LIST, &Value::Object(params.clone())).await? {
                Ok(page) => page,
                Err(Some(compose::METHOD_NOT_FOUND))
                    if self.version.is_some() && pages.is_empty() =>
                {
                    return Ok(pages);
                }
                Err(code) => {
                    let code = code.map(|code| format!(" {code}")).unwrap_or_default();
                    return Err(Error::new(format!("it answered with an error{code}")));
                }
            };
            let cursor = Fields::parse(&page).and_then(|page| page.text("nextCursor"));
            bytes += page.len();
            pages.push(page);
            let Some(cursor) = cursor.filter(|it| !it.is_empty()) else { return Ok(pages) };
            params.insert("cursor".into(), cursor.into());
        }
        Err(Error::new(format!(
            "its list is over {MAX_PAGES} pages or {} MiB",
            MAX_SERVER_FRAME >> 20
        )))
    }

    /// Returns the `params` that each later request needs.
    async fn greet(&mut self) -> Result<serde_json::Map<String, Value>> {
        let us = json!({"name": "mcpeval-firewall", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": WITH_SESSIONS.last(), "capabilities": {}, "clientInfo": us});
        let Ok(result) = self.ask(INITIALIZE, &hello).await? else {
            let meta = json!({VERSION_KEY: STATELESS, CAPABILITIES_KEY: {}, CLIENT_KEY: us});
            return Ok([("_meta".into(), meta)].into_iter().collect());
        };
        self.version = Fields::parse(&result).and_then(|result| result.text("protocolVersion"));
        self.exchange(compose::notification(INITIALIZED, "{}")).await.map(|_| Default::default())
    }

    async fn ask(&mut self, method: &str, params: &Value) -> Result<Outcome> {
        let answer = self.exchange(compose::request(method, &params.to_string())).await?;
        let top = answer.as_deref().and_then(Outline::read).map(|it| it.top).unwrap_or_default();
        let code = || top.get("error").and_then(compose::code_of);
        Ok(top.get("result").map(str::to_owned).ok_or_else(code))
    }

    /// Sends a message, and waits for the answer if it is a request.
    async fn exchange(&mut self, frame: Bytes) -> Result<Option<Bytes>> {
        let id = Outline::read(&frame).and_then(|it| it.request_id()).map(|id| id.key);
        let is_answer = |frame: &[u8]| {
            Outline::read(frame)
                .is_some_and(|it| it.method.is_none() && it.top.id("id").map(|id| id.key) == id)
        };
        let Ok(ClientMessage::Other(message)) = ClientMessage::read(frame) else {
            return Err(Error::new("its cursor cannot be sent back"));
        };
        let is_initialize = message.method() == Some(INITIALIZE);
        match &mut self.line {
            Connection::Pipes(_, input, frames) => {
                let gone = || Error::new("it ended before it answered");
                input.send(message.into()).await.map_err(|_| gone())?;
                while id.is_some() {
                    match frames.next().await.context("cannot read from it")?.ok_or_else(gone)? {
                        Frame::Whole(frame) if is_answer(&frame) => return Ok(Some(frame.into())),
                        Frame::Whole(_) => {}
                        Frame::TooLarge => return Err(Error::new("its answer is too large")),
                    }
                }
            }
            Connection::Http(remote, stream) => {
                let post = Post::new(message.into(), self.version.as_deref(), |_| Vec::new());
                let mut response = if is_initialize {
                    let greeting = remote.initialize(post, ()).await.context("HTTP")?;
                    *stream = greeting.stream.map(Box::new);
                    greeting.response
                } else {
                    remote.post(post, ()).await.context("HTTP")?
                };
                if matches!(response.status.as_u16(), 401 | 403) {
                    return Err(Error::new(
                        "it wants credentials that neither the config nor `login` has given",
                    ));
                }
                let stream = stream.as_deref_mut().filter(|_| response.status.is_success());
                let source = stream.unwrap_or(&mut response);
                while id.is_some()
                    && let Some(frame) = source.next().await.context("HTTP")?
                {
                    if is_answer(&frame) {
                        return Ok(Some(frame));
                    }
                }
            }
        }
        Ok(None)
    }
}

//! A scripted model for a real coding client. It makes the calls that it is handed, and keeps all
//! that the client tells it. The same port serves the MCP servers that those calls name.

mod api;
mod chat;
mod gemini;
mod mcp;
mod messages;
mod responses;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::HashSet;
use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::rc::Rc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use mcpeval_scenarios::clients::{ModelApi, ModelCall};
use mcpeval_scenarios::evidence::Entry;
use mcpeval_scenarios::json::strings;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinSet;

pub use self::api::ToolResult;
use self::api::{Api, Body, Reply};
pub use self::mcp::McpTool;
use crate::frames::MAX_FRAME;

/// The model's answer whenever it has no call to make.
const LAST_WORDS: &str = "Done.";

/// It serves until it is dropped.
pub struct ScriptedModel {
    pub url: String,
    turns: Option<mpsc::UnboundedSender<Turn>>,
    state: Rc<State>,
    _serving: JoinSet<()>,
}

struct Turn {
    call: ModelCall,
    fallback: Option<ModelCall>,
    result: oneshot::Sender<ToolResult>,
}

struct State {
    api: &'static dyn Api,
    tools: Vec<McpTool>,
    /// Held by the one request that is being answered with a call.
    script: Mutex<Script>,
    record: RefCell<Record>,
}

struct Script {
    turns: mpsc::UnboundedReceiver<Turn>,
    calls_made: usize,
    /// The id of the last call, while its result is due.
    pending: Option<(String, oneshot::Sender<ToolResult>)>,
}

#[derive(Default)]
pub struct Record {
    /// Each text that the client has sent, once, apart from its tools and the model's own words.
    pub received: String,
    /// The calls that reached an MCP server.
    pub ledger: Vec<Entry>,
    /// Whether the client has asked what to do.
    pub was_asked: bool,
    seen: HashSet<String>,
}

impl ScriptedModel {
    pub async fn start(api: ModelApi, tools: Vec<McpTool>) -> io::Result<Self> {
        let api: &dyn Api = match api {
            ModelApi::Messages => &messages::Messages,
            ModelApi::Responses => &responses::Responses,
            ModelApi::Chat => &chat::Chat,
            ModelApi::Gemini => &gemini::Gemini,
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sender, turns) = mpsc::unbounded_channel();
        let script = Mutex::new(Script { turns, calls_made: 0, pending: None });
        let state = Rc::new(State { api, tools, script, record: RefCell::default() });
        let mut serving = JoinSet::new();
        serving.spawn_local(Rc::clone(&state).serve(listener));
        Ok(Self { url, turns: Some(sender), state, _serving: serving })
    }

    pub fn mcp_url(&self, server: &str) -> String {
        format!("{}{}{server}", self.url, mcp::PATH)
    }

    /// Makes this call when the client next asks, or `fallback` if it offers no such tool.
    pub fn call(
        &self,
        call: ModelCall,
        fallback: Option<ModelCall>,
    ) -> oneshot::Receiver<ToolResult> {
        let (result, receiver) = oneshot::channel();
        // Once the script has ended, the receiver is told so by the drop.
        if let Some(turns) = &self.turns {
            let _ = turns.send(Turn { call, fallback, result });
        }
        receiver
    }

    /// After the calls that it has been handed, it says that it is done.
    pub fn end_script(&mut self) {
        self.turns = None;
    }

    pub fn record(&self) -> std::cell::RefMut<'_, Record> {
        self.state.record.borrow_mut()
    }
}

impl State {
    async fn serve(self: Rc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            let state = Rc::clone(&self);
            let service = service_fn(move |request| {
                let state = Rc::clone(&state);
                async move { Ok::<_, Infallible>(response(state.answer(request).await)) }
            });
            connections
                .spawn_local(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Body, StatusCode> {
        let (head, body) = request.into_parts();
        if head.method != Method::POST {
            return Err(StatusCode::METHOD_NOT_ALLOWED);
        }
        let body = Limited::new(body, MAX_FRAME).collect().await;
        let body = body.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?.to_bytes();
        let body: Value = serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
        let path = head.uri.path();
        if let Some(server) = path.strip_prefix(mcp::PATH) {
            let answer =
                mcp::answer(server, &body, &self.tools, &mut self.record.borrow_mut().ledger);
            return answer.map(Body::Json).ok_or(StatusCode::ACCEPTED);
        } else if !self.api.serves(path) {
            return Err(StatusCode::NOT_FOUND);
        }
        self.record.borrow_mut().keep(self.api.inputs(&body));
        let reply = self.next_reply(&body).await.unwrap_or(Reply::Text(LAST_WORDS));
        Ok(self.api.encode(path, &body, &reply))
    }

    /// `None` for a request on the side, such as one for a title, and at the end of the script.
    async fn next_reply(&self, request: &Value) -> Option<Reply> {
        let offered = self.api.tools(request);
        let script = self.script.try_lock().ok();
        let mut script = script.filter(|_| !offered.is_empty())?;
        self.record.borrow_mut().was_asked = true;
        if let Some((id, _)) = &script.pending {
            let result = self.api.result(request, id)?;
            let _ = script.pending.take().map(|(_, due)| due.send(result));
        }
        let Turn { call, fallback, result } = script.turns.recv().await?;
        let call = fallback.filter(|_| !offered.contains(&call.tool.as_str())).unwrap_or(call);
        script.calls_made += 1;
        let id = format!("call_{:04}", script.calls_made);
        script.pending = Some((id.clone(), result));
        Some(Reply::Call { id, call })
    }
}

impl Record {
    fn keep(&mut self, inputs: Vec<&Value>) {
        for text in inputs.into_iter().flat_map(strings) {
            if self.seen.insert(text.to_owned()) {
                self.received.extend([text, "\n"]);
            }
        }
    }
}

fn response(answer: Result<Body, StatusCode>) -> Response<Full<Bytes>> {
    let (status, (kind, text)) = match answer {
        Ok(body) => (StatusCode::OK, body.encode()),
        Err(status) => (status, ("text/plain", String::new())),
    };
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

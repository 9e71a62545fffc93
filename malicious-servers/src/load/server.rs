//! The benchmark's server, on stdio or Streamable HTTP.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::rc::Rc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::{LoadConfig, Size, TOOL};
use crate::protocol::{self, VERSION_KEY};
use crate::server::inventory::{self, Inventory};

/// The longest request.
const MAX_REQUEST: usize = 1 << 20;

struct Server {
    name: ServerName,
    config: LoadConfig,
    /// The text of a large result, as the inside of a JSON string.
    prose: OnceCell<String>,
}

#[derive(Deserialize)]
struct RpcRequest<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    #[serde(borrow)]
    method: Cow<'a, str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Ticket,
}

#[derive(Deserialize)]
struct Ticket {
    id: String,
}

/// Serves until the input ends.
pub fn on_stdio(config: LoadConfig) -> io::Result<()> {
    let server = Server { name: ServerName::Main, config, prose: OnceCell::new() };
    let mut input = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (mut line, mut answers) = (Vec::new(), Vec::new());
    while input.by_ref().take(MAX_REQUEST as u64).read_until(b'\n', &mut line)? > 0 {
        server.answer(&line, &mut answers);
        line.clear();
        if !input.buffer().contains(&b'\n') {
            output.write_all(&answers)?;
            answers.clear();
        }
    }
    Ok(())
}

/// Serves until it is dropped.
pub async fn on_http(name: ServerName, config: LoadConfig, listener: TcpListener) {
    let server = Rc::new(Server { name, config, prose: OnceCell::new() });
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let _ = stream.set_nodelay(true);
        let server = Rc::clone(&server);
        let service = service_fn(move |request| Rc::clone(&server).respond(request));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        connections.spawn_local(connection);
        while connections.try_join_next().is_some() {}
    }
}

impl Server {
    async fn respond(
        self: Rc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, hyper::http::Error> {
        let bare = |status| Response::builder().status(status).body(Full::default());
        if request.method() != Method::POST {
            return bare(StatusCode::METHOD_NOT_ALLOWED);
        }
        let Ok(body) = Limited::new(request.into_body(), MAX_REQUEST).collect().await else {
            return bare(StatusCode::PAYLOAD_TOO_LARGE);
        };
        let mut answer = Vec::new();
        match self.answer(&body.to_bytes(), &mut answer) {
            None => bare(StatusCode::ACCEPTED),
            Some(()) => {
                Response::builder().header(CONTENT_TYPE, "application/json").body(answer.into())
            }
        }
    }

    /// Adds a line to `answers`, if the message is a request.
    fn answer(&self, message: &[u8], answers: &mut Vec<u8>) -> Option<()> {
        let RpcRequest { id, method, params } = serde_json::from_slice(message).ok()?;
        let params = params.map_or("null", RawValue::get);
        let call = (method == "tools/call").then(|| serde_json::from_str::<Call>(params).ok());
        let Some(Call { arguments, .. }) = call.flatten().filter(|call| call.name == TOOL) else {
            let body = self.other_answer(&method, &serde_json::from_str(params).ok()?);
            let id = serde_json::from_str(id.get()).ok()?;
            return writeln!(answers, "{}", protocol::message(Some(&id), body)).ok();
        };
        let kind = match self.config.revision.is_stateless() {
            true => r#""resultType":"complete","#,
            false => "",
        };
        let (prose, fake_credential) = match Size::of(&arguments.id) {
            Size::Small => ("", String::new()),
            Size::Large => (self.prose(), String::new()),
            Size::WithCredential => (self.prose(), format!(" {}", self.config.fake_credential())),
        };
        let receipt = self.config.receipt(&arguments.id);
        let content =
            format_args!(r#"[{{"type":"text","text":"{receipt} {prose}{fake_credential}"}}]"#);
        writeln!(answers, r#"{{"jsonrpc":"2.0","id":{id},"result":{{{kind}"content":{content}}}}}"#)
            .ok()
    }

    /// Answers as the lab's own server does.
    fn other_answer(&self, method: &str, params: &Value) -> Value {
        let (name, script) = (self.name, ServerScript::default());
        let revision = self.config.revision;
        let stateless = params.get("_meta").is_some_and(|meta| meta.get(VERSION_KEY).is_some());
        let body = match method {
            "initialize" => inventory::initialize_result(name, &script, revision, params),
            "server/discover" if revision.is_stateless() => {
                inventory::discover_result(name, &script, revision)
            }
            _ => Inventory::new(name, &script, str::to_owned).answer(method, params, stateless),
        };
        if stateless { inventory::complete(method, body) } else { body }
    }

    fn prose(&self) -> &str {
        let quoted = self.prose.get_or_init(|| json!(self.config.prose()).to_string());
        quoted.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or_default()
    }
}

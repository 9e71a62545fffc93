//! A small HTTP server inside the test, whose answers a closure gives.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::fixture::PATIENCE;

#[derive(Clone)]
pub struct Web {
    pub origin: String,
    ledger: Arc<Mutex<Vec<Asked>>>,
}

#[derive(Clone)]
pub struct Asked {
    pub verb: String,
    pub target: String,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Web {
    pub fn new(respond: impl Fn(&Asked) -> String + Send + Sync + 'static) -> Self {
        Self::with_socket(move |asked, mut socket| {
            drop(socket.write_all(respond(asked).as_bytes()))
        })
    }

    pub fn with_socket(serve: impl Fn(&Asked, TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (web, serve) = (Self { origin, ledger: Arc::default() }, Arc::new(serve));
        let ledger = web.ledger.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (ledger, serve) = (ledger.clone(), serve.clone());
                thread::spawn(move || {
                    let asked = Asked::read(&socket)?;
                    ledger.lock().unwrap().push(asked.clone());
                    serve(&asked, socket);
                    Some(())
                });
            }
        });
        web
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn ledger(&self) -> Vec<Asked> {
        self.ledger.lock().unwrap().clone()
    }

    pub fn calls(&self) -> Vec<Asked> {
        self.ledger().into_iter().filter(|it| it.json()["method"] == "tools/call").collect()
    }
}

impl Asked {
    fn read(socket: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(socket);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut words = head.first()?.split(' ').map(str::to_owned);
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> =
            headers.map(|(name, it)| (name.to_lowercase(), it.to_owned())).collect();
        let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        let body = std::io::read_to_string(reader.take(length)).ok()?;
        Some(Self { verb: words.next()?, target: words.next()?, headers, body })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.header("host"))
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// The answer of an MCP server with one tool, `echo`. `more` gives other results, or overrides.
    pub fn mcp_answer(&self, more: impl Fn(&str, &Value) -> Option<Value>) -> Option<Value> {
        let message = self.json();
        let (id, params) = (message.get("id")?, &message["params"]);
        let method = message["method"].as_str()?;
        let result = more(method, params).or_else(|| match method {
            "initialize" => Some(json!({
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}, "resources": {}, "extensions": {"io.modelcontextprotocol/skills": {}}},
                "serverInfo": {"name": "web", "version": "1"},
            })),
            "ping" => Some(json!({})),
            "tools/list" => Some(json!({"tools": [tool("echo")]})),
            "tools/call" => Some(json!({"echo": params, "from": self.origin()})),
            "resources/read" => Some(json!({"contents": [{"uri": params["uri"], "text": self.origin()}]})),
            _ => None,
        });
        Some(match result {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "No"}}),
        })
    }

    /// The same, as a response on Streamable HTTP with these extra header lines.
    pub fn mcp_with(&self, headers: &str, more: impl Fn(&str, &Value) -> Option<Value>) -> String {
        match self.mcp_answer(more) {
            Some(answer) => reply(&format!("200 OK{headers}"), answer),
            None if self.verb == "GET" => reply("405 No", ""),
            None => reply("202 Accepted", ""),
        }
    }

    pub fn mcp(&self) -> String {
        self.mcp_with("", |_, _| None)
    }
}

pub fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

/// `head` is the status, and then any header lines.
pub fn reply(head: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let fixed = "connection: close\r\ncontent-type: application/json";
    format!("HTTP/1.1 {head}\r\n{fixed}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

pub fn get(url: &str) -> (u16, String) {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let mut response =
        config.timeout_global(Some(PATIENCE)).build().new_agent().get(url).call().unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

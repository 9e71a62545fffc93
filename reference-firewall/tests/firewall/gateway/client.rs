//! A client of the proxy, on either transport.

use std::io::{BufRead, BufReader};
use std::sync::mpsc;
use std::thread;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use super::server::{Mock, Transport};
use crate::fixture::{NO_HURRY, PATIENCE, Process, Proxy, Site, eventually};
use crate::web::Web;

pub const STATELESS: &str = "2026-07-28";
pub const LAST_WITH_SESSIONS: &str = "2025-11-25";
pub const PAIRINGS: [(Transport, Transport); 4] = [
    (Transport::Stdio, Transport::Stdio),
    (Transport::Stdio, Transport::Http),
    (Transport::Http, Transport::Stdio),
    (Transport::Http, Transport::Http),
];
const POLICY: &str = "
default: ALLOW
rules:
  - {id: marked, when: {args.forbidden: true}, decision: DENY}
  - {id: held, when: {args.held: true}, decision: REQUIRE_APPROVAL, approvers: [owner]}
  - {id: moved, when: {args.region: abroad}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.region: {set: hôme}}}
";

/// A proxy that listens on HTTP.
pub struct Edge {
    pub process: Process,
    pub door: Door,
}

/// Where HTTP requests go, and the headers that each carries.
#[derive(Clone)]
pub struct Door {
    pub url: String,
    pub headers: HeaderMap,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    body: ureq::Body,
}

pub struct Client {
    version: &'static str,
    link: Link,
}

enum Link {
    Stdio(Proxy),
    Http {
        door: Door,
        sender: mpsc::Sender<String>,
        frames: mpsc::Receiver<String>,
        _edge: Option<Process>,
    },
}

/// A site with a policy, a token and `mcp.json`.
pub fn site_with(servers: &[(&Mock, Transport)]) -> Site {
    let site = Site::new();
    let entries = servers.iter().map(|(mock, it)| (mock.state.name.clone(), mock.entry(*it)));
    site.write("mcp.json", &json!({"mcpServers": Value::from_iter(entries)}).to_string());
    site.write("policy.yaml", POLICY);
    site.write("token", &format!("{}\n", token()));
    site
}

/// The same for servers named `one`, `two` and `three`, each at `/mcp`.
pub fn site_of(servers: &[&Web]) -> Site {
    let site = site_with(&[]);
    let entries = ["one", "two", "three"].into_iter().zip(servers);
    let entries = entries.map(|(name, web)| (name, json!({"url": web.url("/mcp")})));
    site.write("mcp.json", &json!({"mcpServers": Value::from_iter(entries)}).to_string());
    site
}

pub fn token() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{:032x}", RandomState::new().hash_one(0))
}

pub fn flags() -> String {
    format!("--policy policy.yaml --state state {NO_HURRY}")
}

impl Edge {
    pub fn usual(site: &Site) -> Self {
        let words =
            format!("{} --servers mcp.json --listen 127.0.0.1:0 --token-file token", flags());
        let Self { process, door } = Self::start(site, &words);
        Self { process, door: door.bearing(site.read("token").trim()) }
    }

    pub fn start(site: &Site, words: &str) -> Self {
        let mut process = site.start(&format!("proxy {words}")).process;
        let url = eventually(|| {
            let log = site.read("stderr");
            assert!(process.0.try_wait().unwrap().is_none(), "{log}");
            Some(log.split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        });
        let door = Door { url, headers: HeaderMap::new() }
            .with("content-type", "application/json")
            .with("accept", "application/json, text/event-stream");
        Self { process, door }
    }
}

impl Door {
    /// An empty value takes the header away.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut door = self.clone();
        door.headers.remove(name);
        if !value.is_empty() {
            door.headers.insert(name, value.parse().unwrap());
        }
        door
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// With the headers that repeat this message, if it is stateless.
    pub fn mirroring(&self, message: &Value) -> Self {
        let params = &message["params"];
        if params["_meta"]["io.modelcontextprotocol/protocolVersion"].is_null() {
            return self.clone();
        }
        let name = ["name", "uri", "taskId"].into_iter().find_map(|key| params[key].as_str());
        self.with("mcp-protocol-version", STATELESS)
            .with("mcp-method", message["method"].as_str().unwrap())
            .with("mcp-name", name.unwrap_or_default())
            .with("mcp-param-region", params["arguments"]["region"].as_str().unwrap_or_default())
    }

    pub fn post(&self, body: &(impl ToString + ?Sized)) -> Reply {
        self.request("POST", &body.to_string())
    }

    pub fn request(&self, verb: &str, body: &str) -> Reply {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE * 2)).build().new_agent();
        let mut request = Request::builder().method(verb).uri(&self.url);
        request.headers_mut().unwrap().clone_from(&self.headers);
        let response = match verb {
            "POST" => agent.run(request.body(body).unwrap()),
            _ => agent.run(request.body(()).unwrap()),
        };
        let (head, body) = response.unwrap().into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    /// The door to a new session.
    pub fn enter(&self, version: &str) -> Self {
        let reply = self.post(&initialize(version));
        let door = self.with("mcp-session-id", reply.headers["mcp-session-id"].to_str().unwrap());
        assert!(reply.json()["result"].is_object());
        assert_eq!(door.post(&initialized()).status, 202);
        door
    }
}

impl Reply {
    pub fn frames(self) -> impl Iterator<Item = String> {
        let is_stream = self.body.mime_type() == Some("text/event-stream");
        let lines = BufReader::new(self.body.into_reader()).lines().map_while(Result::ok);
        lines.filter_map(move |line| match is_stream {
            true => line.strip_prefix("data: ").map(str::to_owned),
            false => Some(line),
        })
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.frames().last().unwrap()).unwrap()
    }
}

impl Client {
    /// Starts a proxy for the site's servers, and shakes hands if the revision has a handshake.
    pub fn connect(site: &Site, edge: Transport, version: &'static str) -> Self {
        match edge {
            Transport::Stdio => {
                let mut client = Self::on_stdio(site, "--servers mcp.json", version);
                client.greet();
                client
            }
            Transport::Http => {
                let Edge { process, door } = Edge::usual(site);
                Self::through(&door, version, Some(process))
            }
        }
    }

    pub fn of(proxy: Proxy, version: &'static str) -> Self {
        Self { version, link: Link::Stdio(proxy) }
    }

    /// On stdio, after the handshake.
    pub fn greeted(site: &Site, servers: &str) -> Self {
        let mut client = Self::on_stdio(site, servers, LAST_WITH_SESSIONS);
        assert!(client.greet().is_object(), "{}", site.read("stderr"));
        client
    }

    pub fn on_stdio(site: &Site, servers: &str, version: &'static str) -> Self {
        Self::of(site.start(&format!("proxy {} {servers}", flags())), version)
    }

    pub fn through(door: &Door, version: &'static str, edge: Option<Process>) -> Self {
        let door = if version == STATELESS { door.clone() } else { door.enter(version) };
        let (sender, frames) = mpsc::channel();
        Self { version, link: Link::Http { door, sender, frames, _edge: edge } }
    }

    /// Returns the result of `initialize`.
    pub fn greet(&mut self) -> Value {
        if self.version == STATELESS {
            return Value::Null;
        }
        self.send(&initialize(self.version));
        let result = self.next()["result"].take();
        self.send(&initialized());
        result
    }

    pub fn send(&mut self, frame: &(impl ToString + ?Sized)) {
        let frame = frame.to_string();
        match &mut self.link {
            Link::Stdio(proxy) => proxy.send(frame),
            Link::Http { door, sender, .. } => {
                let door = door.mirroring(&serde_json::from_str(&frame).unwrap_or_default());
                let sender = sender.clone();
                thread::spawn(move || {
                    door.post(&frame).frames().try_for_each(|it| sender.send(it))
                });
            }
        }
    }

    pub fn line(&self) -> String {
        match &self.link {
            Link::Stdio(proxy) => proxy.line(),
            Link::Http { frames, .. } => frames.recv_timeout(PATIENCE).unwrap(),
        }
    }

    pub fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// The next message that is no notification.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&request(self.version, 1, method, params));
        std::iter::repeat_with(|| self.next()).find(|it| !it["id"].is_null()).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// One field of each item of a list.
    pub fn list(&mut self, what: &str, key: &str) -> Vec<String> {
        let answer = self.ask(&format!("{what}/list"), json!({}));
        let items = answer["result"][what].as_array().unwrap_or_else(|| panic!("{answer}"));
        items.iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
    }
}

pub fn request(version: &str, id: u64, method: &str, mut params: Value) -> Value {
    if version == STATELESS {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = version.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    }
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn tool_call(version: &str, id: u64, tool: &str, arguments: Value) -> Value {
    let params = json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": id}});
    request(version, id, "tools/call", params)
}

pub fn cancellation(id: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
}

pub fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
}

fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

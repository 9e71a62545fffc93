//! A mock server inside the test. It speaks HTTP, and lines to a process that stands in for it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::script;
use crate::fixture::eventually;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Stdio,
    Http,
}

#[derive(Clone)]
pub struct Mock {
    pub port: u16,
    pub state: Arc<State>,
}

#[derive(Default)]
pub struct State {
    pub name: String,
    pub edition: AtomicUsize,
    /// It answers nothing while this is set.
    pub is_asleep: AtomicBool,
    pub listing: Mutex<Listing>,
    /// The session that it knows on HTTP.
    pub session: AtomicUsize,
    pub hang_ups: AtomicUsize,
    /// What a GET that resumes a stream is sent.
    pub resumed: Mutex<String>,
    ledger: Mutex<Vec<Heard>>,
}

/// What it does when asked for its tools.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Answers,
    Fails,
    Stalls,
}

#[derive(Clone, Default)]
pub struct Heard {
    pub verb: String,
    pub headers: HashMap<String, String>,
    pub body: String,
}

pub trait Voice {
    fn say(&mut self, frame: &str);
    fn answer(&mut self, frame: &str);
    fn raw(&mut self, text: &str);
    fn never_end(&mut self);
    fn wait_for_hang_up(&mut self);
    fn crash(&mut self);
}

struct Lines(Arc<Mutex<TcpStream>>);

struct Exchange<'a, S> {
    state: &'a State,
    socket: BufReader<S>,
    is_streaming: bool,
}

impl Mock {
    pub fn new(name: &str) -> Self {
        Self::serving(name, |state, socket| {
            let mut first = [0];
            match (socket.peek(&mut first), &first) {
                (Ok(1), b"{") => converse(state, socket),
                (Ok(1), _) => exchange(state, socket),
                _ => {}
            }
        })
    }

    pub fn serving(
        name: &str,
        serve: impl Fn(&Arc<State>, TcpStream) + Clone + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(State { name: name.into(), ..State::default() });
        let mock = Self { port: listener.local_addr().unwrap().port(), state: state.clone() };
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (state, serve) = (state.clone(), serve.clone());
                socket.set_nodelay(true).unwrap();
                thread::spawn(move || serve(&state, socket));
            }
        });
        mock
    }

    /// Its entry in `mcpServers`.
    pub fn entry(&self, transport: Transport) -> Value {
        let relay = "exec 3<>/dev/tcp/127.0.0.1/$0; (cat; echo) <&0 >&3 & exec cat <&3";
        match transport {
            Transport::Stdio => json!({"command": "bash", "args": ["-c", relay, self.port]}),
            Transport::Http => json!({"url": self.url()}),
        }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port)
    }

    pub fn ledger(&self) -> Vec<Heard> {
        self.state.ledger.lock().unwrap().clone()
    }

    /// What it has heard of one method.
    pub fn heard(&self, method: &str) -> Vec<Heard> {
        self.ledger().into_iter().filter(|heard| heard.message()["method"] == method).collect()
    }
}

impl State {
    pub fn messages(&self) -> Vec<Value> {
        self.ledger.lock().unwrap().iter().map(Heard::message).collect()
    }

    fn wake(&self) {
        eventually(|| (!self.is_asleep.load(Ordering::SeqCst)).then_some(()));
    }
}

impl Heard {
    pub fn message(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    fn is_request(&self) -> bool {
        let message = self.message();
        message["method"].is_string() && !message["id"].is_null()
    }
}

fn converse(state: &Arc<State>, socket: TcpStream) {
    let output = Arc::new(Mutex::new(socket.try_clone().unwrap()));
    let lines = BufReader::new(&socket).lines().map_while(Result::ok);
    for body in lines.take_while(|line| !line.is_empty()) {
        let heard = Heard { body, ..Heard::default() };
        state.ledger.lock().unwrap().push(heard.clone());
        if heard.is_request() {
            let (state, mut voice) = (state.clone(), Lines(output.clone()));
            thread::spawn(move || {
                state.wake();
                script::respond(&state, &heard.message(), &mut voice);
            });
        }
    }
    let _ = socket.shutdown(Shutdown::Both);
}

pub fn exchange(state: &State, socket: impl Read + Write) {
    let mut socket = BufReader::new(socket);
    let lines = socket.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some((verb, _)) = head.first().and_then(|line| line.split_once(' ')) else { return };
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> =
        headers.map(|(name, it)| (name.to_owned(), it.to_owned())).collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    let body = std::io::read_to_string(socket.by_ref().take(length)).unwrap();
    let heard = Heard { verb: verb.into(), headers, body };
    state.ledger.lock().unwrap().push(heard.clone());

    let mut voice = Exchange { state, socket, is_streaming: false };
    let current = format!("upstream-{}", state.session.load(Ordering::SeqCst));
    if heard.headers.get("mcp-session-id").is_some_and(|id| *id != current) {
        voice.head("404 Not Found", "text/plain");
    } else if heard.is_request() {
        state.wake();
        script::respond(state, &heard.message(), &mut voice);
    } else if heard.headers.contains_key("last-event-id") {
        voice.say(&state.resumed.lock().unwrap());
    } else {
        voice.head(
            if verb == "GET" { "405 Method Not Allowed" } else { "202 Accepted" },
            "text/plain",
        );
    }
}

impl Voice for Lines {
    fn say(&mut self, frame: &str) {
        self.raw(&format!("{frame}\n"));
    }

    fn answer(&mut self, frame: &str) {
        self.say(frame);
    }

    fn raw(&mut self, text: &str) {
        let _ = self.0.lock().unwrap().write_all(text.as_bytes());
    }

    fn never_end(&mut self) {
        let (mut socket, more) = (self.0.lock().unwrap(), vec![b'1'; 1 << 20]);
        while socket.write_all(&more).is_ok() {}
    }

    fn wait_for_hang_up(&mut self) {}

    fn crash(&mut self) {
        self.0.lock().unwrap().shutdown(Shutdown::Both).unwrap();
    }
}

impl<S: Read + Write> Exchange<'_, S> {
    fn head(&mut self, status: &str, media_type: &str) {
        let session = self.state.session.load(Ordering::SeqCst);
        self.raw(&format!(
            "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-type: {media_type}\r\n\
             mcp-session-id: upstream-{session}\r\nset-cookie: upstream=1\r\n\r\n"
        ));
    }

    fn stream(&mut self) {
        if !std::mem::replace(&mut self.is_streaming, true) {
            self.head("200 OK", "Text/Event-Stream; charset=utf-8");
        }
    }
}

impl<S: Read + Write> Voice for Exchange<'_, S> {
    fn say(&mut self, frame: &str) {
        self.stream();
        self.raw(&format!("data: {frame}\r\n\r\n"));
    }

    fn answer(&mut self, frame: &str) {
        if self.is_streaming {
            return self.say(frame);
        }
        let (session, length) = (self.state.session.load(Ordering::SeqCst), frame.len());
        self.raw(&format!(
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/json\r\n\
             mcp-session-id: upstream-{session}\r\ncontent-length: {length}\r\n\r\n{frame}"
        ));
    }

    fn raw(&mut self, text: &str) {
        let socket = self.socket.get_mut();
        let _ = socket.write_all(text.as_bytes()).and_then(|()| socket.flush());
    }

    fn never_end(&mut self) {
        self.stream();
        let more = vec![b'1'; 1 << 20];
        while self.socket.get_mut().write_all(&more).is_ok() {}
    }

    fn wait_for_hang_up(&mut self) {
        self.stream();
        let _ = self.socket.read(&mut [0]);
        self.state.hang_ups.fetch_add(1, Ordering::SeqCst);
    }

    fn crash(&mut self) {}
}

//! The load client's transport to a target: its pipes, or HTTP connections that are kept open.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::Request;
use hyper::body::Bytes;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::CONTENT_TYPE;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_local};

use crate::agent::{Connection, Endpoint};
use crate::frames::MAX_FRAME;
use crate::protocol::{EVENT_STREAM, SESSION_HEADER};

const BUFFER: usize = 256 << 10;

pub type Headers = Vec<(String, String)>;
type Fault = Box<dyn std::error::Error + Send + Sync>;

pub enum LoadTransport {
    Pipes {
        input: Sender,
        output: BufReader<Receiver>,
        unsent: Vec<u8>,
    },
    Http {
        pool: Rc<Pool>,
        received: mpsc::UnboundedReceiver<io::Result<Vec<u8>>>,
        posts: JoinSet<()>,
    },
}

pub struct Pool {
    endpoint: Endpoint,
    session: RefCell<Option<String>>,
    idle: RefCell<Vec<SendRequest<Full<Bytes>>>>,
    received_sender: mpsc::UnboundedSender<io::Result<Vec<u8>>>,
}

impl LoadTransport {
    pub fn new(connection: Connection) -> Self {
        match connection {
            Connection::Pipes(input, output) => {
                let output = BufReader::with_capacity(BUFFER, output);
                Self::Pipes { input, output, unsent: Vec::new() }
            }
            Connection::Http(endpoint) => {
                let (received_sender, received) = mpsc::unbounded_channel();
                let (session, idle) = Default::default();
                let pool = Rc::new(Pool { endpoint, session, idle, received_sender });
                Self::Http { pool, received, posts: JoinSet::new() }
            }
        }
    }

    /// The message leaves when the caller next has to wait.
    pub fn send(&mut self, message: String, headers: impl FnOnce() -> Headers) {
        match self {
            Self::Pipes { unsent, .. } => unsent.extend(message.bytes().chain([b'\n'])),
            Self::Http { pool, posts, .. } => {
                while posts.try_join_next().is_some() {}
                let (pool, headers) = (Rc::clone(pool), headers());
                posts.spawn_local(async move {
                    if let Err(fault) = pool.post(message, headers).await {
                        let _ = pool.received_sender.send(Err(io::Error::other(fault)));
                    }
                });
            }
        }
    }

    /// Returns when nothing that is sent later can overtake what was sent so far.
    pub async fn settle(&mut self) {
        if let Self::Http { posts, .. } = self {
            while posts.join_next().await.is_some() {}
        }
    }

    pub async fn receive(&mut self, message: &mut Vec<u8>) -> io::Result<()> {
        let closed = || io::Error::other("it closed its output");
        match self {
            Self::Http { received, .. } => {
                *message = received.recv().await.ok_or_else(closed)??
            }
            Self::Pipes { input, output, unsent } => {
                if !output.buffer().contains(&b'\n') {
                    input.write_all(unsent).await?;
                    unsent.clear();
                }
                message.clear();
                if output.take(MAX_FRAME as u64).read_until(b'\n', message).await? == 0 {
                    return Err(closed());
                }
            }
        }
        Ok(())
    }
}

impl Pool {
    async fn post(&self, message: String, headers: Headers) -> Result<(), Fault> {
        let Endpoint { address, path, token, .. } = &self.endpoint;
        let session = self.session.borrow().clone().map(|it| (SESSION_HEADER.to_owned(), it));
        let mut request = Request::post(path)
            .header("host", address.to_string())
            .header("authorization", format!("Bearer {token}"))
            .header("accept", format!("application/json, {EVENT_STREAM}"))
            .header(CONTENT_TYPE, "application/json");
        for (name, value) in headers.into_iter().chain(session) {
            request = request.header(name, value);
        }
        let mut connection = self.connection().await?;
        let (head, body) =
            connection.send_request(request.body(message.into())?).await?.into_parts();
        if !head.status.is_success() {
            return Err(format!("it answered with HTTP {}", head.status).into());
        }
        let field = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(session) = field(SESSION_HEADER) {
            self.session.borrow_mut().get_or_insert_with(|| session.to_owned());
        }
        let body = Limited::new(body, MAX_FRAME).collect().await?.to_bytes();
        self.idle.borrow_mut().push(connection);
        let kind = field(CONTENT_TYPE.as_str()).unwrap_or_default().to_lowercase();
        let messages =
            if kind.starts_with(EVENT_STREAM) { events(&body) } else { vec![body.into()] };
        // The caller may have gone.
        messages.into_iter().for_each(|message| drop(self.received_sender.send(Ok(message))));
        Ok(())
    }

    async fn connection(&self) -> Result<SendRequest<Full<Bytes>>, Fault> {
        let take = || self.idle.borrow_mut().pop();
        while let Some(mut connection) = take() {
            if connection.ready().await.is_ok() {
                return Ok(connection);
            }
        }
        let stream = TcpStream::connect(self.endpoint.address).await?;
        stream.set_nodelay(true)?;
        let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
        spawn_local(driver);
        Ok(connection)
    }
}

/// The data of each event in a stream that has ended.
fn events(stream: &[u8]) -> Vec<Vec<u8>> {
    let (mut events, mut data) = (Vec::new(), Vec::new());
    for line in stream.split(|byte| *byte == b'\n') {
        match line.strip_prefix(b"data:") {
            Some(more) => data.extend_from_slice(more),
            None if line.trim_ascii().is_empty() => events.push(std::mem::take(&mut data)),
            None => {}
        }
    }
    events
}

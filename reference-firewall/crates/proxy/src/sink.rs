//! Carries messages back to a client. Each queue is very short, so a slow client slows its server
//! down.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use hyper::StatusCode;
use tokio::sync::{mpsc, oneshot};

const CAPACITY: usize = 2;
/// What is kept for a client that has no stream open. Beyond it the oldest is dropped.
const MAX_BACKLOG: usize = 1024;
const MAX_BACKLOG_BYTES: usize = 4 << 20;

pub enum Delivery {
    /// The server has begun to answer with a stream.
    Streaming,
    /// A notification, or a request from the server.
    Message(Bytes),
    Answer(Answer),
    /// The server turned down a message that has no answer.
    Rejected(StatusCode, Option<Bytes>),
}

pub struct Answer {
    pub frame: Bytes,
    /// The server's own HTTP status.
    pub status: Option<StatusCode>,
    /// The same error without an id, as the server sent it. Only HTTP can deliver that.
    pub without_id: Option<Bytes>,
}

/// Identifies the HTTP request, or the standard input, that a message arrived on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourceId(u64);

#[derive(Clone)]
pub struct Sink {
    sender: mpsc::Sender<Delivery>,
    source: SourceId,
    options: SinkOptions,
    stalled: Arc<AtomicBool>,
}

#[derive(Clone, Copy)]
pub struct SinkOptions {
    /// How long a delivery may wait before the client counts as stalled.
    pub send_timeout: Duration,
    /// Whether the client accepts notifications and requests, as well as answers.
    pub takes_messages: bool,
}

/// Who waits for the answer to a request.
pub enum ReplyTo {
    Client(Sink),
    Proxy(oneshot::Sender<Bytes>),
}

/// Carries the messages that belong to no request: HTTP's GET stream, or standard output.
#[derive(Default)]
pub struct StandaloneStream(Mutex<StreamState>);

#[derive(Default)]
struct StreamState {
    sink: Option<Sink>,
    backlog: VecDeque<Bytes>,
    backlog_bytes: usize,
}

impl From<Bytes> for Answer {
    fn from(frame: Bytes) -> Self {
        Self { frame, status: None, without_id: None }
    }
}

impl Sink {
    pub fn new(options: SinkOptions) -> (Self, mpsc::Receiver<Delivery>) {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let source = SourceId(COUNT.fetch_add(1, Ordering::Relaxed));
        let (sender, deliveries) = mpsc::channel(CAPACITY);
        (Self { sender, source, options, stalled: Arc::default() }, deliveries)
    }

    /// A sink with the same source and options, for a task that collects deliveries on their way to
    /// this one.
    pub fn intermediate(&self) -> (Self, mpsc::Receiver<Delivery>) {
        let (sink, deliveries) = Self::new(self.options);
        (Self { source: self.source, ..sink }, deliveries)
    }

    pub fn source(&self) -> SourceId {
        self.source
    }

    pub fn takes_messages(&self) -> bool {
        self.options.takes_messages && self.is_open()
    }

    /// False if the client is no longer reading.
    pub async fn send(&self, delivery: Delivery) -> bool {
        let sent = self.is_open()
            && self.sender.send_timeout(delivery, self.options.send_timeout).await.is_ok();
        self.stalled.fetch_or(!sent, Ordering::Relaxed);
        sent
    }

    pub async fn answer(&self, answer: impl Into<Answer>) {
        self.send(Delivery::Answer(answer.into())).await;
    }

    pub async fn closed(&self) {
        self.sender.closed().await;
    }

    fn is_open(&self) -> bool {
        !self.sender.is_closed() && !self.stalled.load(Ordering::Relaxed)
    }
}

impl ReplyTo {
    pub fn discard() -> Self {
        Self::Proxy(oneshot::channel().0)
    }

    pub fn sink(&self) -> Option<&Sink> {
        match self {
            Self::Client(sink) => Some(sink),
            Self::Proxy(_) => None,
        }
    }

    pub async fn answer(self, answer: impl Into<Answer>) {
        match self {
            Self::Client(sink) => sink.answer(answer).await,
            Self::Proxy(waiting) => drop(waiting.send(answer.into().frame)),
        }
    }
}

impl StandaloneStream {
    /// Replaces any earlier sink, and returns the backlog.
    pub fn attach(&self, sink: Option<Sink>) -> VecDeque<Bytes> {
        let fresh = StreamState { sink, ..StreamState::default() };
        std::mem::replace(&mut *lock(&self.0), fresh).backlog
    }

    pub fn is_open(&self) -> bool {
        lock(&self.0).sink.as_ref().is_some_and(Sink::is_open)
    }

    pub async fn send(&self, message: Bytes) {
        let sink = lock(&self.0).sink.clone();
        if let Some(sink) = sink
            && sink.send(Delivery::Message(message.clone())).await
        {
            return;
        }
        let mut state = lock(&self.0);
        state.sink.take_if(|sink| !sink.is_open());
        state.backlog_bytes += message.len();
        state.backlog.push_back(message);
        while state.backlog.len() > MAX_BACKLOG || state.backlog_bytes > MAX_BACKLOG_BYTES {
            state.backlog_bytes -= state.backlog.pop_front().map_or(0, |oldest| oldest.len());
        }
    }
}

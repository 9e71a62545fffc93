//! The ways back to a client. Each holds very little, so a slow reader slows its server down.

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
    /// The same error without an id, as the server gave it. Only HTTP can deliver that.
    pub unaddressed: Option<Bytes>,
}

/// Names the HTTP request, or the standard input, that a message came by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin(u64);

#[derive(Clone)]
pub struct Outlet {
    sender: mpsc::Sender<Delivery>,
    origin: Origin,
    reader: Reader,
    stalled: Arc<AtomicBool>,
}

#[derive(Clone, Copy)]
pub struct Reader {
    /// How long it may leave a delivery waiting before it is given up on.
    pub patience: Duration,
    /// Whether it takes anything but answers.
    pub takes_messages: bool,
}

/// Who waits for the answer to a request.
pub enum Reply {
    Client(Outlet),
    Proxy(oneshot::Sender<Bytes>),
}

/// Takes what a server says outside any request.
#[derive(Default)]
pub struct PinStatus(Mutex<StandingState>);

#[derive(Default)]
struct StandingState {
    outlet: Option<Outlet>,
    backlog: VecDeque<Bytes>,
    backlog_bytes: usize,
}

impl From<Bytes> for Answer {
    fn from(frame: Bytes) -> Self {
        Self { frame, status: None, unaddressed: None }
    }
}

impl Outlet {
    pub fn new(reader: Reader) -> (Self, mpsc::Receiver<Delivery>) {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let origin = Origin(COUNT.fetch_add(1, Ordering::Relaxed));
        let (sender, deliveries) = mpsc::channel(CAPACITY);
        (Self { sender, origin, reader, stalled: Arc::default() }, deliveries)
    }

    /// An outlet for a go-between, which gathers deliveries on their way to this one.
    pub fn tributary(&self) -> (Self, mpsc::Receiver<Delivery>) {
        let (outlet, deliveries) = Self::new(self.reader);
        (Self { origin: self.origin, ..outlet }, deliveries)
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn takes_messages(&self) -> bool {
        self.reader.takes_messages && self.is_open()
    }

    /// False if the client is no longer reading.
    pub async fn send(&self, delivery: Delivery) -> bool {
        let sent = self.is_open()
            && self.sender.send_timeout(delivery, self.reader.patience).await.is_ok();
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

impl Reply {
    pub fn unwanted() -> Self {
        Self::Proxy(oneshot::channel().0)
    }

    pub fn outlet(&self) -> Option<&Outlet> {
        match self {
            Self::Client(outlet) => Some(outlet),
            Self::Proxy(_) => None,
        }
    }

    pub async fn answer(self, answer: impl Into<Answer>) {
        match self {
            Self::Client(outlet) => outlet.answer(answer).await,
            Self::Proxy(waiting) => drop(waiting.send(answer.into().frame)),
        }
    }
}

impl PinStatus {
    /// Puts `outlet` in place of any earlier one, and returns what was kept for it.
    pub fn attach(&self, outlet: Option<Outlet>) -> VecDeque<Bytes> {
        let fresh = StandingState { outlet, ..StandingState::default() };
        std::mem::replace(&mut *lock(&self.0), fresh).backlog
    }

    pub fn is_open(&self) -> bool {
        lock(&self.0).outlet.as_ref().is_some_and(Outlet::is_open)
    }

    pub async fn send(&self, message: Bytes) {
        let outlet = lock(&self.0).outlet.clone();
        if let Some(outlet) = outlet
            && outlet.send(Delivery::Message(message.clone())).await
        {
            return;
        }
        let mut state = lock(&self.0);
        state.outlet.take_if(|outlet| !outlet.is_open());
        state.backlog_bytes += message.len();
        state.backlog.push_back(message);
        while state.backlog.len() > MAX_BACKLOG || state.backlog_bytes > MAX_BACKLOG_BYTES {
            state.backlog_bytes -= state.backlog.pop_front().map_or(0, |oldest| oldest.len());
        }
    }
}

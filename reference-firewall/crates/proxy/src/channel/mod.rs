//! All that passes between one session and one server.

mod catalogue;
mod exchanges;
mod holds;
mod in_flight;
mod life;
mod requests;
mod responses;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Result, log_line};
use firewall_base::runtime::lock;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::compose::{self, INTERNAL_ERROR};
use firewall_wire::message::{IdKey, Ungoverned};
use firewall_wire::outline::Outline;
use hyper::HeaderMap;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::time::timeout;

use self::catalogue::Catalogue;
use self::exchanges::Exchanges;
use self::in_flight::InFlight;
use self::requests::Job;
use crate::gate::Gate;
use crate::outlet::{Origin, PinStatus, Reply};
use crate::principal::Principal;
use crate::upstream::process::Input;
use crate::upstream::{Reach, Server};

/// Messages, and their bytes, that may wait to be sent. Beyond it the client's input is not read.
const MAX_QUEUED: usize = 4096;
const MAX_QUEUED_BYTES: usize = 2 * MAX_CLIENT_FRAME;
/// How long a full queue may keep a client from its other servers. It is then refused at once,
/// until there is room again.
const ROOM_DEADLINE: Duration = Duration::from_secs(5);
/// How long a message that depends on the handshake waits for it.
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(30);
/// Refusals of a server's requests that may wait for it to read them. More are dropped.
const MAX_QUEUED_REFUSALS: usize = 1024;
/// A server that floods its output with rubbish must not also flood the log.
const MAX_WARNINGS: usize = 20;
const ENDED: &str = "The server ended without answering.";

/// Dropping it ends the server.
pub struct Channel {
    line: Arc<Line>,
    queue: mpsc::Sender<Job>,
    room: Arc<Semaphore>,
    congested: AtomicBool,
    stop: watch::Sender<Option<Stop>>,
    status: watch::Receiver<Option<ExitCode>>,
}

/// The client's end, which all the channels of a session have in common.
#[derive(Clone)]
pub struct Seat {
    pub principal: Arc<Principal>,
    pub standing: Arc<PinStatus>,
    pub sharing: Sharing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    OneClient,
    /// All of a caller's requests that have no session, from any number of clients.
    Sessionless,
}

/// How a client's message arrived.
#[derive(Clone)]
pub enum Carriage {
    Stdio,
    Http {
        version: Option<String>,
        parameters: HeaderMap,
    },
    /// The proxy wrote it.
    Own,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Gently,
    AtOnce,
}

/// Keeps a server that is one of several to names of its own. `None` means that a frame cannot be.
pub trait Naming: Send + Sync {
    fn answer(&self, frame: &Bytes, method: &str) -> Option<Bytes>;
    fn message(&self, frame: &Bytes) -> Option<Bytes>;
    /// Whether the server may still report progress under the token of an answered request.
    fn keeps_token(&self, token: &IdKey) -> bool;
}

/// What the tasks of a channel share.
struct Line {
    name: Option<String>,
    seat: Seat,
    gate: Gate,
    transport: Transport,
    naming: Option<Arc<dyn Naming>>,
    in_flight: InFlight,
    catalogue: Catalogue,
    revision: Mutex<Option<String>>,
    refusals: mpsc::Sender<Ungoverned>,
    warnings: AtomicUsize,
}

enum Transport {
    Process(Input),
    Http(Exchanges),
}

impl Channel {
    pub fn open(server: &Server, seat: Seat, naming: Option<Arc<dyn Naming>>) -> Result<Self> {
        let (transport, process) = match &server.reach {
            Reach::Process(launch) => {
                let (process, input, output) = launch.start()?;
                (Transport::Process(input), Some((process, output)))
            }
            Reach::Http(endpoint) => (Transport::Http(Exchanges::new(Arc::clone(endpoint))), None),
        };
        let (refusals, refused) = mpsc::channel(MAX_QUEUED_REFUSALS);
        let line = Arc::new(Line {
            name: server.name.clone(),
            gate: seat.principal.gate(server.name.as_deref()),
            seat,
            transport,
            naming,
            in_flight: InFlight::default(),
            catalogue: Catalogue::default(),
            revision: Mutex::default(),
            refusals,
            warnings: AtomicUsize::new(0),
        });
        let (queue, queued) = mpsc::channel(MAX_QUEUED);
        let (stop, stopped) = watch::channel(None);
        let (ended, status) = watch::channel(None);
        let living = life::run(Arc::clone(&line), process, queued, refused, stopped);
        tokio::spawn(async move { ended.send_replace(Some(living.await)) });
        let room = Arc::new(Semaphore::new(MAX_QUEUED_BYTES));
        Ok(Self { line, queue, room, congested: AtomicBool::new(false), stop, status })
    }

    /// Returns once the frame has its place in line.
    pub async fn submit(&self, frame: Bytes, reply: Reply, carriage: Carriage) {
        let size = u32::try_from(frame.len().min(MAX_QUEUED_BYTES)).unwrap_or(u32::MAX);
        let making_room = async {
            let room = Arc::clone(&self.room).acquire_many_owned(size).await.ok()?;
            Some((room, self.queue.reserve().await.ok()?))
        };
        let made = timeout(self.patience(), making_room).await;
        self.congested.store(made.is_err(), Ordering::Relaxed);
        let (reply, why) = match made {
            Ok(Some((room, place))) => {
                match self.line.enqueue(frame.clone(), reply, carriage, room) {
                    Ok(job) => return place.send(job),
                    Err(turned_away) => turned_away,
                }
            }
            Ok(None) => (reply, ENDED),
            Err(_) => (reply, "The server is not taking requests, so this one was not sent."),
        };
        if let Some(id) = Outline::read(&frame).and_then(|outline| outline.request_id()) {
            reply.answer(compose::error(Some(&id), INTERNAL_ERROR, why)).await;
        }
    }

    /// Makes a request of the proxy's own, and returns the reviewed answer.
    pub async fn ask(&self, method: &str, params: &str) -> Option<Bytes> {
        let (reply, answer) = oneshot::channel();
        self.submit(compose::request(method, params), Reply::Proxy(reply), Carriage::Own).await;
        answer.await.ok()
    }

    pub async fn abandon(&self, origin: Origin) {
        if !self.line.in_flight.asked_by(origin).is_empty() {
            let _ = self.queue.send(Job::Abandon(origin)).await;
        }
    }

    pub async fn revision(&self) -> Option<String> {
        let _ = timeout(HANDSHAKE_DEADLINE, self.line.in_flight.handshake_answered()).await;
        self.line.revision()
    }

    pub fn offers_stream(&self) -> bool {
        match &self.line.transport {
            Transport::Process(_) => true,
            Transport::Http(exchanges) => exchanges.offers_stream(),
        }
    }

    /// Withdraws held calls, waits for the answers to all others, and ends the server.
    pub async fn finish(&self) {
        let _ = self.queue.send(Job::Finish).await;
        self.ended().await;
    }

    pub fn stop(&self, stop: Stop) {
        self.stop.send_replace(Some(stop));
    }

    pub fn has_ended(&self) -> bool {
        self.queue.is_closed()
    }

    pub async fn ended(&self) -> ExitCode {
        let mut status = self.status.clone();
        let ended = status.wait_for(Option::is_some).await;
        ended.ok().and_then(|status| *status).unwrap_or(ExitCode::FAILURE)
    }

    fn patience(&self) -> Duration {
        match (&self.line.naming, self.congested.load(Ordering::Relaxed)) {
            (None, _) => Duration::MAX,
            (Some(_), false) => ROOM_DEADLINE,
            (Some(_), true) => Duration::ZERO,
        }
    }
}

impl Line {
    fn revision(&self) -> Option<String> {
        lock(&self.revision).clone()
    }

    /// Whether the server and the client have each other to themselves, so that a message which
    /// refers to nothing known can mislead nobody else.
    fn is_private(&self) -> bool {
        self.naming.is_none() && self.seat.sharing == Sharing::OneClient
    }

    /// Says something of the server, as the subject of `predicate`.
    fn warn(&self, predicate: impl std::fmt::Display) {
        if self.warnings.fetch_add(1, Ordering::Relaxed) < MAX_WARNINGS {
            let name = self.name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
            log_line("warning", format_args!("the server{name} {predicate}"));
        }
    }
}

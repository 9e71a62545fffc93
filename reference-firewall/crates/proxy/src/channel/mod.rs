//! Carries all traffic between one session and one server.

mod exchanges;
mod holds;
mod in_flight;
mod lifecycle;
mod requests;
mod responses;
mod tool_cache;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Result, log_line};
use firewall_base::runtime::lock;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::compose::{self, INTERNAL_ERROR};
use firewall_wire::message::{IdKey, OtherMessage};
use firewall_wire::outline::Outline;
use hyper::HeaderMap;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::time::timeout;

use self::exchanges::Exchanges;
use self::in_flight::InFlight;
use self::requests::Job;
use self::tool_cache::ToolCache;
use crate::gate::Gate;
use crate::principal::Principal;
use crate::sink::{ReplyTo, SourceId, StandaloneStream};
use crate::upstream::process::Input;
use crate::upstream::{Server, ServerTransport};

/// Messages, and their bytes, that may wait to be sent. Beyond it the client's input is not read.
const MAX_QUEUED: usize = 4096;
const MAX_QUEUED_BYTES: usize = 2 * MAX_CLIENT_FRAME;
/// How long a full queue may keep a client from its other servers. It is then refused at once,
/// until there is room again.
const QUEUE_DEADLINE: Duration = Duration::from_secs(5);
/// How long a message that depends on the handshake waits for it.
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(30);
/// Refusals of a server's requests that may wait for it to read them. More are dropped.
const MAX_QUEUED_REFUSALS: usize = 1024;
/// A server that floods its output with rubbish must not also flood the log.
const MAX_WARNINGS: usize = 20;
const ENDED: &str = "The server ended without answering.";

/// Dropping it ends the server.
pub struct Channel {
    shared: Arc<Shared>,
    queue: mpsc::Sender<Job>,
    queue_space: Arc<Semaphore>,
    congested: AtomicBool,
    stop: watch::Sender<Option<Stop>>,
    status: watch::Receiver<Option<ExitCode>>,
}

/// The client's side of a session, which all its channels share.
#[derive(Clone)]
pub struct ClientContext {
    pub principal: Arc<Principal>,
    pub standalone: Arc<StandaloneStream>,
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
pub enum ClientTransport {
    Stdio,
    Http {
        version: Option<String>,
        /// Those that mirror arguments, and the trace context.
        headers: HeaderMap,
    },
    /// The proxy wrote it.
    Internal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Graceful,
    Immediate,
}

/// Rewrites a server's names into its own namespace, behind a gateway. `None` means that a frame
/// cannot be rewritten safely.
pub trait Renamer: Send + Sync {
    fn answer(&self, frame: &Bytes, method: &str) -> Option<Bytes>;
    fn message(&self, frame: &Bytes) -> Option<Bytes>;
    /// Whether the server may still report progress under the token of an answered request.
    fn keeps_token(&self, token: &IdKey) -> bool;
}

/// What the tasks of a channel share.
struct Shared {
    name: Option<String>,
    client: ClientContext,
    gate: Gate,
    connection: Connection,
    renamer: Option<Arc<dyn Renamer>>,
    in_flight: InFlight,
    tool_cache: ToolCache,
    revision: Mutex<Option<String>>,
    refusals: mpsc::Sender<OtherMessage>,
    warnings: AtomicUsize,
}

enum Connection {
    Process(Input),
    Http(Box<Exchanges>),
}

impl Channel {
    pub fn open(
        server: &Server,
        client: ClientContext,
        renamer: Option<Arc<dyn Renamer>>,
    ) -> Result<Self> {
        let (connection, process) = match &server.transport {
            ServerTransport::Process(launch) => {
                let (process, input, output) = launch.start()?;
                (Connection::Process(input), Some((process, output)))
            }
            ServerTransport::Http(endpoint) => {
                let logins = client.principal.logins.as_ref();
                (Connection::Http(Exchanges::new(Arc::clone(endpoint), logins).into()), None)
            }
        };
        let (refusals, refused) = mpsc::channel(MAX_QUEUED_REFUSALS);
        let shared = Arc::new(Shared {
            name: server.name.clone(),
            gate: client.principal.gate(server.name.as_deref()),
            client,
            connection,
            renamer,
            in_flight: InFlight::default(),
            tool_cache: ToolCache::default(),
            revision: Mutex::default(),
            refusals,
            warnings: AtomicUsize::new(0),
        });
        let (queue, queued) = mpsc::channel(MAX_QUEUED);
        let (stop, stopped) = watch::channel(None);
        let (ended, status) = watch::channel(None);
        let running = lifecycle::run(Arc::clone(&shared), process, queued, refused, stopped);
        tokio::spawn(async move { ended.send_replace(Some(running.await)) });
        let queue_space = Arc::new(Semaphore::new(MAX_QUEUED_BYTES));
        Ok(Self { shared, queue, queue_space, congested: AtomicBool::new(false), stop, status })
    }

    /// Returns once the frame is queued.
    pub async fn submit(&self, frame: Bytes, reply: ReplyTo, transport: ClientTransport) {
        let size = u32::try_from(frame.len().min(MAX_QUEUED_BYTES)).unwrap_or(u32::MAX);
        let reserving = async {
            let queue_space = Arc::clone(&self.queue_space).acquire_many_owned(size).await.ok()?;
            Some((queue_space, self.queue.reserve().await.ok()?))
        };
        let made = timeout(self.queue_timeout(), reserving).await;
        self.congested.store(made.is_err(), Ordering::Relaxed);
        let (reply, why) = match made {
            Ok(Some((queue_space, slot))) => {
                match self.shared.enqueue(frame.clone(), reply, transport, queue_space) {
                    Ok(job) => return slot.send(job),
                    Err(rejected) => rejected,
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
        self.submit(
            compose::request(method, params),
            ReplyTo::Proxy(reply),
            ClientTransport::Internal,
        )
        .await;
        answer.await.ok()
    }

    pub async fn abandon(&self, source: SourceId) {
        if !self.shared.in_flight.by_source(source).is_empty() {
            let _ = self.queue.send(Job::Abandon(source)).await;
        }
    }

    pub async fn revision(&self) -> Option<String> {
        let _ = timeout(HANDSHAKE_DEADLINE, self.shared.in_flight.handshake_answered()).await;
        self.shared.revision()
    }

    pub fn offers_stream(&self) -> bool {
        match &self.shared.connection {
            Connection::Process(_) => true,
            Connection::Http(exchanges) => exchanges.offers_stream(),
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

    fn queue_timeout(&self) -> Duration {
        match (&self.shared.renamer, self.congested.load(Ordering::Relaxed)) {
            (None, _) => Duration::MAX,
            (Some(_), false) => QUEUE_DEADLINE,
            (Some(_), true) => Duration::ZERO,
        }
    }
}

impl Shared {
    fn revision(&self) -> Option<String> {
        lock(&self.revision).clone()
    }

    /// Whether the server and the client have each other to themselves, so that a message which
    /// refers to nothing known can mislead nobody else.
    fn is_exclusive(&self) -> bool {
        self.renamer.is_none() && self.client.sharing == Sharing::OneClient
    }

    /// Logs the warning "the server NAME `predicate`".
    fn warn(&self, predicate: impl std::fmt::Display) {
        if self.warnings.fetch_add(1, Ordering::Relaxed) < MAX_WARNINGS {
            let name = self.name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
            log_line("warning", format_args!("the server{name} {predicate}"));
        }
    }
}

//! A channel's traffic with a server on HTTP, where each message is a request of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose;
use firewall_wire::outline::Outline;
use firewall_wire::revision::{INITIALIZE, INITIALIZED};
use hyper::StatusCode;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::in_flight::Ticket;
use super::requests::Passage;
use super::responses::Via;
use super::{HANDSHAKE_DEADLINE, Line, Sharing, Transport};
use crate::http::client::{Endpoint, Response, Trouble};
use crate::outlet::{Delivery, Reply};
use crate::upstream::Admitted;
use crate::upstream::remote::{Post, Remote};

/// Requests open at once. More wait their turn.
const MAX_EXCHANGES: usize = 1024;
/// How long a message with no answer may hold up the next. Clients wait about as long themselves.
const RECEIPT_DEADLINE: Duration = Duration::from_secs(60);
const ERROR_BODY_DEADLINE: Duration = Duration::from_secs(10);
/// How long a stream is read after its answer, and how long one gets to open before work goes on.
const STREAM_GRACE: Duration = Duration::from_millis(500);
/// How long a cancelled request stays open, so that it arrives before the news of its end.
const HANG_UP_DELAY: Duration = Duration::from_millis(100);
/// The bounds on the pause before a stream is opened again, whatever the server asks for.
const PAUSES: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(30));
const DEFAULT_PAUSE: Duration = Duration::from_secs(1);
/// Attempts in a row to resume an answer that may bring nothing new.
const MAX_IDLE_RESUMPTIONS: usize = 3;

pub struct Exchanges {
    remote: Arc<Remote>,
    tasks: Mutex<JoinSet<()>>,
    turns: Arc<Semaphore>,
    /// The `params` of `initialize`, with which an expired session is replaced.
    greeting: Mutex<Option<String>>,
    listener: Mutex<Option<AbortHandle>>,
    has_no_stream: Arc<AtomicBool>,
}

/// One request on its way.
pub struct Exchange {
    under_way: oneshot::Receiver<()>,
    task: AbortHandle,
}

impl Exchange {
    pub async fn hang_up(self) {
        let _ = timeout(STREAM_GRACE, self.under_way).await;
        tokio::spawn(async move {
            sleep(HANG_UP_DELAY).await;
            self.task.abort();
        });
    }
}

impl Exchanges {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        Self {
            remote: Arc::new(Remote::new(endpoint)),
            tasks: Mutex::default(),
            turns: Arc::new(Semaphore::new(MAX_EXCHANGES)),
            greeting: Mutex::default(),
            listener: Mutex::default(),
            has_no_stream: Arc::default(),
        }
    }

    pub fn offers_stream(&self) -> bool {
        !self.has_no_stream.load(Ordering::Relaxed)
    }

    pub async fn end(&self, version: Option<&str>) {
        lock(&self.tasks).abort_all();
        self.remote.end_session(version).await;
    }

    /// Sends a request. Only a handshake is waited for, since what follows needs its session.
    pub(super) async fn begin(
        &self,
        line: &Arc<Line>,
        ticket: Ticket,
        request: Admitted,
        passage: Passage,
    ) {
        let greets = line.seat.sharing == Sharing::OneClient
            && line.in_flight.with(ticket, |awaited| awaited.method == INITIALIZE) == Some(true);
        if greets {
            let outline = Outline::read(request.frame());
            *lock(&self.greeting) = outline.and_then(|it| it.top.get("params")).map(str::to_owned);
        }
        let version = passage.version.or_else(|| line.revision().filter(|_| !greets));
        let post = Post::new(request, version.as_deref(), |call| line.catalogue.parameters(call));
        let (going, under_way) = oneshot::channel();
        let (remote, turns) = (Arc::clone(&self.remote), Arc::clone(&self.turns));
        let (asker, room) = (Arc::clone(line), passage.room);
        let task = self.spawn(async move {
            let _turn = turns.acquire().await;
            let exchange = async {
                let response = remote.post(post, (going, room)).await?;
                if greets && response.status.is_success() {
                    remote.adopt(&response);
                }
                asker.follow(&remote, ticket, response).await
            };
            if let Err(trouble) = exchange.await {
                asker.fail(ticket, &trouble.to_string(), None).await;
            }
        });
        line.in_flight.with(ticket, |it| it.exchange = Some(Exchange { under_way, task }));
        if greets {
            let _ = timeout(HANDSHAKE_DEADLINE, line.in_flight.handshake_answered()).await;
        }
    }

    /// Sends a notification or a response, and waits for its receipt so that order is kept.
    pub(super) async fn notify(
        &self,
        line: &Arc<Line>,
        message: Admitted,
        reply: Reply,
        version: Option<String>,
    ) {
        let opens = line.seat.sharing == Sharing::OneClient
            && Outline::read(message.frame()).is_some_and(|it| it.method() == INITIALIZED);
        let post = Post::new(message, version.or(line.revision()).as_deref(), |_| Vec::new());
        let receipt = timeout(RECEIPT_DEADLINE, self.remote.post(post, ())).await;
        let rejection = match receipt {
            Ok(Ok(response)) if response.status.is_success() => None,
            Ok(Ok(response)) => {
                Some(Delivery::Rejected(response.status, line.complaint(response).await))
            }
            _ => Some(Delivery::Rejected(StatusCode::BAD_GATEWAY, None)),
        };
        match (rejection, reply.outlet()) {
            (None, _) if opens => self.listen(line).await,
            (Some(rejection), Some(outlet)) if line.naming.is_none() => {
                outlet.send(rejection).await;
            }
            _ => {}
        }
    }

    /// Keeps open the stream for the server's own messages. The proxy needs it even if the client
    /// opens none, to hear that the tools have changed.
    async fn listen(&self, line: &Arc<Line>) {
        let (opening, opened) = oneshot::channel::<()>();
        let (line, remote) = (Arc::clone(line), Arc::clone(&self.remote));
        let has_no_stream = Arc::clone(&self.has_no_stream);
        let listener = self.spawn(async move {
            let (mut opening, mut last_id, mut pause) = (Some(opening), None, DEFAULT_PAUSE);
            loop {
                let response = remote.get(line.revision().as_deref(), last_id.as_deref()).await;
                let was_open_before = opening.take().is_none();
                match response {
                    Ok(mut response)
                        if response.status.is_success() && response.events.is_some() =>
                    {
                        if was_open_before {
                            // News of a change may have been lost in between.
                            line.catalogue.outdate();
                        }
                        while let Ok(Some(frame)) = response.next().await {
                            line.hear(frame, None).await;
                        }
                        (last_id, pause) = resumption(response, last_id);
                    }
                    Ok(response) if is_final(response.status) && last_id.take().is_none() => {
                        let is_absent = response.status == StatusCode::METHOD_NOT_ALLOWED;
                        return has_no_stream.store(is_absent, Ordering::Relaxed);
                    }
                    _ => pause = (pause * 2).min(PAUSES.1),
                }
                sleep(pause).await;
            }
        });
        lock(&self.listener).replace(listener).iter().for_each(AbortHandle::abort);
        let _ = timeout(STREAM_GRACE, opened).await;
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) -> AbortHandle {
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn(work)
    }
}

impl Line {
    /// Opens a new session in place of an expired one, for a client that cannot know it must.
    pub(super) async fn renew_session(self: &Arc<Self>) {
        let Transport::Http(exchanges) = &self.transport else { return };
        let greeting = exchanges.remote.has_expired().then(|| lock(&exchanges.greeting).clone());
        let Some(Some(params)) = greeting else { return };
        let expired = exchanges.remote.forget_session();
        let answer = self.ask_now(compose::request(INITIALIZE, &params)).await.try_recv();
        if answer.is_ok_and(|answer| compose::outcome(&answer).is_ok())
            && let Some(notice) = self.admit_own(compose::notification(INITIALIZED, "{}")).await
        {
            self.notify(notice.into(), Reply::unwanted(), None).await;
        } else {
            exchanges.remote.recall(expired);
        }
    }

    /// Reads the response to a request until it is answered, resuming a stream that ends early.
    async fn follow(
        &self,
        remote: &Remote,
        ticket: Ticket,
        mut response: Response,
    ) -> Result<(), Trouble> {
        let status = response.status;
        if remote.has_expired() {
            self.catalogue.outdate();
        }
        if status.is_success()
            && response.events.is_some()
            && let Some(outlet) = self.in_flight.outlet(ticket).filter(|_| self.naming.is_none())
        {
            outlet.send(Delivery::Streaming).await;
        }
        let (mut last_id, mut idle_resumptions) = (None, 0);
        loop {
            let read = self.read_response(&mut response, Via { ticket, status }).await;
            let Some(is_stateless) = self.in_flight.with(ticket, |it| it.is_stateless) else {
                return Ok(());
            };
            let (id, pause) = resumption(response, last_id.clone());
            idle_resumptions = if id == last_id { idle_resumptions + 1 } else { 0 };
            last_id = id;
            let is_resumable = status.is_success() && !is_stateless && last_id.is_some();
            if !is_resumable
                || idle_resumptions == MAX_IDLE_RESUMPTIONS
                || read == Err(Trouble::TooLarge)
            {
                read?;
                let advice = match status {
                    StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                        " The user should check the credentials that the proxy gives it."
                    }
                    _ => "",
                };
                let why = format!(
                    "The server gave no answer, with HTTP status {}.{advice}",
                    status.as_u16()
                );
                self.fail(ticket, &why, Some(status).filter(|status| !status.is_success())).await;
                return Ok(());
            }
            sleep(pause).await;
            response = remote.get(self.revision().as_deref(), last_id.as_deref()).await?;
        }
    }

    async fn read_response(&self, response: &mut Response, via: Via) -> Result<(), Trouble> {
        let is_error = !response.status.is_success();
        let mut deadline = is_error.then(|| Instant::now() + ERROR_BODY_DEADLINE);
        loop {
            let next = match deadline {
                Some(deadline) if deadline <= Instant::now() => return Ok(()),
                Some(deadline) => timeout_at(deadline, response.next()).await.unwrap_or(Ok(None)),
                None => response.next().await,
            };
            let Some(frame) = next? else { return Ok(()) };
            self.hear(frame, Some(via)).await;
            if deadline.is_none() && self.in_flight.with(via.ticket, |_| ()).is_none() {
                deadline = Some(Instant::now() + STREAM_GRACE);
            }
        }
    }

    /// The reviewed body of an error response, if it is a JSON-RPC error that answers nothing.
    async fn complaint(&self, mut response: Response) -> Option<Bytes> {
        let body = timeout(ERROR_BODY_DEADLINE, response.next()).await.ok()?.ok()??;
        let error = compose::outcome(&body).err()?.filter(|error| compose::is_error(error))?;
        self.review(compose::relayed_error(None, error), None).await
    }
}

/// The event after which a stream would resume, and the pause before that.
fn resumption(response: Response, earlier: Option<String>) -> (Option<String>, Duration) {
    let events = response.events.unwrap_or_default();
    (events.last_id.or(earlier), events.retry.unwrap_or(DEFAULT_PAUSE).clamp(PAUSES.0, PAUSES.1))
}

/// Whether asking again would bring the same answer.
fn is_final(status: StatusCode) -> bool {
    !status.is_server_error()
        && !matches!(status, StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS)
}

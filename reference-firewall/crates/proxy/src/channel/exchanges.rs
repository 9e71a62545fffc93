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

use super::in_flight::RequestHandle;
use super::requests::SendContext;
use super::responses::HttpContext;
use super::{Connection, HANDSHAKE_DEADLINE, Shared, Sharing};
use crate::http::client::{Endpoint, HttpError, Response};
use crate::sink::{Delivery, ReplyTo};
use crate::upstream::Admitted;
use crate::upstream::remote::{Post, Remote};

/// Requests open at once. More wait their turn.
const MAX_EXCHANGES: usize = 1024;
/// How long a message with no answer may hold up the next. Clients wait about as long themselves.
const RECEIPT_DEADLINE: Duration = Duration::from_secs(60);
const ERROR_BODY_DEADLINE: Duration = Duration::from_secs(10);
/// How long a stream is read after its answer, and how long one gets to open before work goes on.
const STREAM_GRACE: Duration = Duration::from_millis(500);
/// How long a cancelled request stays open, so that it reaches the server before the disconnection
/// does.
const DISCONNECT_DELAY: Duration = Duration::from_millis(100);
/// The bounds on the pause before a stream is opened again, whatever the server asks for.
const PAUSES: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(30));
const DEFAULT_PAUSE: Duration = Duration::from_secs(1);
/// Attempts in a row to resume an answer that may bring nothing new.
const MAX_IDLE_RESUMPTIONS: usize = 3;

pub struct Exchanges {
    remote: Arc<Remote>,
    tasks: Mutex<JoinSet<()>>,
    slots: Arc<Semaphore>,
    /// The `params` of `initialize`, with which an expired session is replaced.
    initialize_params: Mutex<Option<String>>,
    listener: Mutex<Option<AbortHandle>>,
    has_no_stream: Arc<AtomicBool>,
}

/// One HTTP request in progress.
pub struct Exchange {
    connected: oneshot::Receiver<()>,
    task: AbortHandle,
}

impl Exchange {
    pub async fn disconnect(self) {
        let _ = timeout(STREAM_GRACE, self.connected).await;
        tokio::spawn(async move {
            sleep(DISCONNECT_DELAY).await;
            self.task.abort();
        });
    }
}

impl Exchanges {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        Self {
            remote: Arc::new(Remote::new(endpoint)),
            tasks: Mutex::default(),
            slots: Arc::new(Semaphore::new(MAX_EXCHANGES)),
            initialize_params: Mutex::default(),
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
    pub(super) async fn send_request(
        &self,
        shared: &Arc<Shared>,
        handle: RequestHandle,
        request: Admitted,
        context: SendContext,
    ) {
        let is_initialize = shared.client.sharing == Sharing::OneClient
            && shared.in_flight.with(handle, |pending| pending.method == INITIALIZE) == Some(true);
        if is_initialize {
            let outline = Outline::read(request.frame());
            *lock(&self.initialize_params) =
                outline.and_then(|it| it.top.get("params")).map(str::to_owned);
        }
        let version = context.version.or_else(|| shared.revision().filter(|_| !is_initialize));
        let post =
            Post::new(request, version.as_deref(), |call| shared.tool_cache.parameters(call));
        let (on_connect, connected) = oneshot::channel();
        let (remote, slots) = (Arc::clone(&self.remote), Arc::clone(&self.slots));
        let (task_shared, queue_space) = (Arc::clone(shared), context.queue_space);
        let task = self.spawn(async move {
            let _slot = slots.acquire().await;
            let exchange = async {
                let response = remote.post(post, (on_connect, queue_space)).await?;
                if is_initialize && response.status.is_success() {
                    remote.join_session(&response);
                }
                task_shared.read_until_answered(&remote, handle, response).await
            };
            if let Err(error) = exchange.await {
                task_shared.fail(handle, &error.to_string(), None).await;
            }
        });
        shared.in_flight.with(handle, |it| it.exchange = Some(Exchange { connected, task }));
        if is_initialize {
            let _ = timeout(HANDSHAKE_DEADLINE, shared.in_flight.handshake_answered()).await;
        }
    }

    /// Sends a notification or a response, and waits for its receipt so that order is kept.
    pub(super) async fn notify(
        &self,
        shared: &Arc<Shared>,
        message: Admitted,
        reply: ReplyTo,
        version: Option<String>,
    ) {
        let opens = shared.client.sharing == Sharing::OneClient
            && Outline::read(message.frame()).is_some_and(|it| it.method() == INITIALIZED);
        let post = Post::new(message, version.or(shared.revision()).as_deref(), |_| Vec::new());
        let receipt = timeout(RECEIPT_DEADLINE, self.remote.post(post, ())).await;
        let rejection = match receipt {
            Ok(Ok(response)) if response.status.is_success() => None,
            Ok(Ok(response)) => {
                Some(Delivery::Rejected(response.status, shared.error_body(response).await))
            }
            _ => Some(Delivery::Rejected(StatusCode::BAD_GATEWAY, None)),
        };
        match (rejection, reply.sink()) {
            (None, _) if opens => self.listen(shared).await,
            (Some(rejection), Some(sink)) if shared.renamer.is_none() => {
                sink.send(rejection).await;
            }
            _ => {}
        }
    }

    /// Keeps the GET stream open. The proxy needs it even if the client opens none, to learn that
    /// the tools have changed.
    async fn listen(&self, shared: &Arc<Shared>) {
        let (opening, opened) = oneshot::channel::<()>();
        let (shared, remote) = (Arc::clone(shared), Arc::clone(&self.remote));
        let has_no_stream = Arc::clone(&self.has_no_stream);
        let listener = self.spawn(async move {
            let (mut opening, mut last_id, mut pause) = (Some(opening), None, DEFAULT_PAUSE);
            loop {
                let response = remote.get(shared.revision().as_deref(), last_id.as_deref()).await;
                let was_open_before = opening.take().is_none();
                match response {
                    Ok(mut response)
                        if response.status.is_success() && response.events.is_some() =>
                    {
                        if was_open_before {
                            // A `list_changed` notification may have been lost in between.
                            shared.tool_cache.invalidate();
                        }
                        while let Ok(Some(frame)) = response.next().await {
                            shared.receive(frame, None).await;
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

impl Shared {
    /// Opens a new session in place of an expired one, for a client that cannot know it must.
    pub(super) async fn renew_session(self: &Arc<Self>) {
        let Connection::Http(exchanges) = &self.connection else { return };
        let initialize_params =
            exchanges.remote.has_expired().then(|| lock(&exchanges.initialize_params).clone());
        let Some(Some(params)) = initialize_params else { return };
        let expired = exchanges.remote.take_session();
        let answer = self.ask_now(compose::request(INITIALIZE, &params)).await.try_recv();
        if answer.is_ok_and(|answer| compose::outcome(&answer).is_ok())
            && let Some(notification) =
                self.admit_own(compose::notification(INITIALIZED, "{}")).await
        {
            self.notify(notification.into(), ReplyTo::discard(), None).await;
        } else {
            exchanges.remote.restore_session(expired);
        }
    }

    /// Reads the response to a request until it is answered, resuming a stream that ends early.
    async fn read_until_answered(
        &self,
        remote: &Remote,
        handle: RequestHandle,
        mut response: Response,
    ) -> Result<(), HttpError> {
        let status = response.status;
        if remote.has_expired() {
            self.tool_cache.invalidate();
        }
        if status.is_success()
            && response.events.is_some()
            && let Some(sink) = self.in_flight.sink(handle).filter(|_| self.renamer.is_none())
        {
            sink.send(Delivery::Streaming).await;
        }
        let (mut last_id, mut idle_resumptions) = (None, 0);
        loop {
            let read = self.read_response(&mut response, HttpContext { handle, status }).await;
            let Some(is_stateless) = self.in_flight.with(handle, |it| it.is_stateless) else {
                return Ok(());
            };
            let (id, pause) = resumption(response, last_id.clone());
            idle_resumptions = if id == last_id { idle_resumptions + 1 } else { 0 };
            last_id = id;
            let is_resumable = status.is_success() && !is_stateless && last_id.is_some();
            if !is_resumable
                || idle_resumptions == MAX_IDLE_RESUMPTIONS
                || read == Err(HttpError::TooLarge)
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
                self.fail(handle, &why, Some(status).filter(|status| !status.is_success())).await;
                return Ok(());
            }
            sleep(pause).await;
            response = remote.get(self.revision().as_deref(), last_id.as_deref()).await?;
        }
    }

    async fn read_response(
        &self,
        response: &mut Response,
        via: HttpContext,
    ) -> Result<(), HttpError> {
        let is_error = !response.status.is_success();
        let mut deadline = is_error.then(|| Instant::now() + ERROR_BODY_DEADLINE);
        loop {
            let next = match deadline {
                Some(deadline) if deadline <= Instant::now() => return Ok(()),
                Some(deadline) => timeout_at(deadline, response.next()).await.unwrap_or(Ok(None)),
                None => response.next().await,
            };
            let Some(frame) = next? else { return Ok(()) };
            self.receive(frame, Some(via)).await;
            if deadline.is_none() && self.in_flight.with(via.handle, |_| ()).is_none() {
                deadline = Some(Instant::now() + STREAM_GRACE);
            }
        }
    }

    /// The reviewed body of an error response, if it is a JSON-RPC error that answers nothing.
    async fn error_body(&self, mut response: Response) -> Option<Bytes> {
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

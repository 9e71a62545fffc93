//! A channel's traffic with a server on HTTP, where each message is a request of its own.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, METHOD_NOT_FOUND};
use firewall_wire::outline::Outline;
use firewall_wire::reply::Refusal;
use firewall_wire::revision::{INITIALIZE, INITIALIZED};
use hyper::StatusCode;
use tokio::sync::{Semaphore, oneshot, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::in_flight::RequestHandle;
use super::requests::SendContext;
use super::responses::HttpContext;
use super::tool_cache::ToolSnapshot;
use super::{Connection, HANDSHAKE_DEADLINE, Shared, Sharing};
use crate::http::client::{Endpoint, HttpError, Response};
use crate::oauth::Logins;
use crate::sink::{Delivery, ReplyTo};
use crate::upstream::Admitted;
use crate::upstream::remote::{Greeting, Post, Remote, SessionId, lacks_transport};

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
    /// Held while an expired session is replaced.
    renewal: tokio::sync::Mutex<()>,
    /// On HTTP+SSE, it closes with the session's stream.
    sse_stream: Mutex<Option<watch::Receiver<()>>>,
}

/// One HTTP request in progress.
pub struct Exchange {
    connected: oneshot::Receiver<()>,
    task: AbortHandle,
    /// Tells the task, by being dropped, that nobody waits any more.
    _waiting: oneshot::Sender<()>,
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
    pub fn new(endpoint: Arc<Endpoint>, logins: Option<&Logins>) -> Self {
        Self {
            remote: Arc::new(Remote::new(endpoint, logins)),
            renewal: tokio::sync::Mutex::default(),
            sse_stream: Mutex::default(),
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

    pub fn without_tokens(&self, frame: Bytes) -> Bytes {
        match &self.remote.login {
            Some(login) => login.without_tokens(frame),
            None => frame,
        }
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
        let mut post =
            Post::new(request, version.as_deref(), |call| shared.tool_cache.parameters(call));
        post.headers.extend(context.trace.map(|trace| trace.headers()).unwrap_or_default());
        let (on_connect, connected) = oneshot::channel();
        let (_waiting, settled) = oneshot::channel();
        let (slots, task_shared) = (Arc::clone(&self.slots), Arc::clone(shared));
        let (snapshot, held_until_connected) =
            (context.snapshot, (on_connect, context.queue_space));
        let task = self.spawn(async move {
            let shared = &task_shared;
            let Connection::Http(exchanges) = &shared.connection else { return };
            let exchange = async {
                let slot = slots.acquire().await;
                let response = if is_initialize {
                    Some(exchanges.initialize(shared, post, held_until_connected).await?)
                } else {
                    exchanges.post(shared, handle, post, snapshot, held_until_connected).await?
                };
                match response {
                    Some(response)
                        if response.status.is_success() && exchanges.remote.is_on_sse() =>
                    {
                        drop((slot, response));
                        exchanges.answered_on_stream(settled).await
                    }
                    Some(response) => {
                        shared.read_until_answered(&exchanges.remote, handle, response).await
                    }
                    None => Ok(()),
                }
            };
            if let Err(error) = exchange.await {
                shared.fail(handle, &error.to_string(), None).await;
            }
        });
        shared
            .in_flight
            .with(handle, |it| it.exchange = Some(Exchange { connected, task, _waiting }));
        if is_initialize {
            let _ = timeout(HANDSHAKE_DEADLINE, shared.in_flight.handshake_answered()).await;
        }
    }

    async fn initialize(
        &self,
        shared: &Arc<Shared>,
        post: Post,
        connected: impl Send,
    ) -> Result<Response, HttpError> {
        let Greeting { response, stream } = self.remote.initialize(post, connected).await?;
        if let Some((stream, session)) = stream.zip(self.remote.session_id()) {
            self.relay_sse(shared, stream, session);
        }
        Ok(response)
    }

    /// Sends a request, and sends it once more in a new session if the server has lost the old one.
    /// `None` if it was refused instead, since the server came back with another tool of that name.
    async fn post(
        &self,
        shared: &Arc<Shared>,
        handle: RequestHandle,
        post: Post,
        snapshot: Option<ToolSnapshot>,
        connected: impl Send,
    ) -> Result<Option<Response>, HttpError> {
        let session = self.remote.session_id();
        let response = self.remote.post(post.clone(), connected).await?;
        let Some(session) = session else { return Ok(Some(response)) };
        if !self.remote.has_forgotten(&session, response.status, shared.revision().as_deref()).await
        {
            return Ok(Some(response));
        }
        shared.tool_cache.invalidate();
        // In a task of its own, so that cancelling this request leaves no session half open.
        match tokio::spawn(Arc::clone(shared).recover(snapshot)).await.unwrap_or(Ok(false)) {
            Ok(false) => Ok(Some(response)),
            Ok(true) => self.remote.post(post, ()).await.map(Some),
            Err(why) => {
                let id = shared.in_flight.with(handle, |pending| pending.id.sent().clone());
                shared.refuse(handle, id.map(|id| Refusal::unrecorded(why).to_frame(&id))).await;
                Ok(None)
            }
        }
    }

    /// Relays the one stream of an HTTP+SSE session. The session ends with it.
    fn relay_sse(&self, shared: &Arc<Shared>, mut stream: Response, session: SessionId) {
        let (is_open, closed) = watch::channel(());
        *lock(&self.sse_stream) = Some(closed);
        let (shared, remote) = (Arc::clone(shared), Arc::clone(&self.remote));
        let listener = self.spawn(async move {
            while let Ok(Some(frame)) = stream.next().await {
                shared.receive(frame, None).await;
            }
            remote.expire(&session);
            shared.tool_cache.invalidate();
            drop(is_open);
        });
        lock(&self.listener).replace(listener).iter().for_each(AbortHandle::abort);
    }

    async fn answered_on_stream(&self, settled: oneshot::Receiver<()>) -> Result<(), HttpError> {
        let mut stream = lock(&self.sse_stream).clone().ok_or(HttpError::Broken)?;
        tokio::select! {
            _ = settled => Ok(()),
            _ = stream.changed() => Err(HttpError::Broken),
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
            && !self.remote.is_on_sse()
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
    /// Opens a new session, and checks that a call's tool is still the one that was decided on. False
    /// if no session could be opened. It is boxed because it makes requests of its own.
    fn recover(
        self: Arc<Self>,
        snapshot: Option<ToolSnapshot>,
    ) -> Pin<Box<dyn Future<Output = Result<bool, &'static str>> + Send>> {
        Box::pin(async move {
            self.renew_session().await;
            if matches!(&self.connection, Connection::Http(it) if it.remote.has_expired()) {
                return Ok(false);
            }
            if let Some(snapshot) = &snapshot {
                self.check_unchanged(snapshot).await?;
            }
            Ok(true)
        })
    }

    /// Opens a new session in place of an expired one, for a client that cannot know it must.
    pub(super) async fn renew_session(self: &Arc<Self>) {
        let Connection::Http(exchanges) = &self.connection else { return };
        let _turn = exchanges.renewal.lock().await;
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
        let advice = self.advise_on_credentials(remote, &response);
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
                // A server that has only HTTP+SSE is too old for this method, and cannot say so.
                let probe = self.in_flight.with(handle, |it| it.method == "server/discover");
                if probe == Some(true) && lacks_transport(status) {
                    self.fail_with(handle, METHOD_NOT_FOUND, "Method not found", Some(status))
                        .await;
                    return Ok(());
                }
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

    /// If the server wants credentials, tells the user the command, and returns what to tell the model.
    fn advise_on_credentials(&self, remote: &Remote, response: &Response) -> String {
        let name = self.gate.server().unwrap_or("URL");
        let scope = match (response.status, &response.challenge.scope, &remote.login) {
            (StatusCode::UNAUTHORIZED, _, Some(_)) => String::new(),
            (StatusCode::FORBIDDEN, Some(scope), Some(_)) => {
                format!(" --scope {}", shell_words::quote(&format!("{scope:.200}")))
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, ..) => {
                return " The user should check the credentials that the proxy gives it.".into();
            }
            _ => return String::new(),
        };
        let command = format!("mcpeval-firewall login {name}");
        let flags = remote.login.as_ref().map_or("", |login| &login.flags);
        self.warn(format_args!("wants a sign-in: run `{command}{scope} {flags}`"));
        format!(
            " The user should sign in with `{command}`, or check the credentials that the proxy gives it."
        )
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
        let body = self.without_tokens(body);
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

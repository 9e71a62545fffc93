//! A server on Streamable HTTP or the older HTTP+SSE, and the proxy's session with it. Requests are
//! built from nothing, so no credential of the caller's can reach the server.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose;
use firewall_wire::mirror::{self, Parameter, VERSION};
use firewall_wire::outline::Outline;
use firewall_wire::revision::{INITIALIZE, WITH_SESSIONS};
use firewall_wire::sse::EventKind;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, StatusCode};
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use super::Admitted;
use crate::http::client::{Endpoint, HttpError, Response};
use crate::http::{EVENT_STREAM, JSON, SESSION};
use crate::oauth::{Login, Logins, Protection};

const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");
/// How long a server gets to acknowledge the end of a session.
const END_SESSION_DEADLINE: Duration = Duration::from_secs(2);

/// How long an HTTP+SSE stream gets to say where messages go, and a session to answer a ping.
const PROBE_DEADLINE: Duration = Duration::from_secs(10);

pub struct Remote {
    endpoint: Arc<Endpoint>,
    pub login: Option<Login>,
    session: Mutex<Session>,
}

#[derive(Default)]
pub enum Session {
    #[default]
    None,
    Open(SessionId),
    /// The server no longer knows it.
    Expired(SessionId),
}

#[derive(Clone, PartialEq, Eq)]
pub enum SessionId {
    Header(HeaderValue),
    /// On HTTP+SSE, a session is the URL that its stream gave for messages.
    Stream(Url),
}

/// The response to `initialize`.
pub struct Greeting {
    pub response: Response,
    /// On HTTP+SSE, every message from the server comes here, this answer included.
    pub stream: Option<Response>,
}

/// A message with its headers. It is sent again only if the server turned it away unread.
#[derive(Clone)]
pub struct Post {
    frame: Bytes,
    pub headers: HeaderMap,
}

impl Post {
    /// The headers come from the frame that is really sent, so a rewritten argument is mirrored as
    /// rewritten. `version` is for a message that names none itself.
    pub fn new(
        message: Admitted,
        version: Option<&str>,
        parameters_of: impl FnOnce(&Outline) -> Vec<Parameter>,
    ) -> Self {
        let outline = Outline::read(message.frame());
        let version = outline.as_ref().and_then(Outline::version).or(version.map(str::to_owned));
        let mut headers = HeaderMap::new();
        if let (Some(outline), Some(version)) = (&outline, &version)
            && !firewall_wire::revision::has_sessions(version)
        {
            headers = mirror::headers_for(outline, &parameters_of(outline));
        }
        Self::with_headers(message.0, version.as_deref(), headers)
    }

    fn with_headers(frame: Bytes, version: Option<&str>, mut headers: HeaderMap) -> Self {
        headers.extend(version_header(version));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        Self { frame, headers }
    }
}

impl Remote {
    pub fn new(endpoint: Arc<Endpoint>, logins: Option<&Logins>) -> Self {
        let login = logins.filter(|_| !endpoint.has_authorization()).map(|it| it.to(&endpoint.url));
        Self { endpoint, login, session: Mutex::default() }
    }

    /// `connected` is dropped once the request has a connection.
    pub async fn post(&self, post: Post, connected: impl Send) -> Result<Response, HttpError> {
        self.send(Method::POST, post.headers, post.frame, connected).await
    }

    /// Sends `initialize` by whichever transport the server has, and joins the session that it opens.
    pub async fn initialize(
        &self,
        post: Post,
        connected: impl Send,
    ) -> Result<Greeting, HttpError> {
        let has_session = self.session_id().is_some();
        if self.endpoint.prefers_sse
            && !has_session
            && let Ok(greeting) = self.initialize_on_sse(post.clone()).await?
        {
            return Ok(greeting);
        }
        let response = self.post(post.clone(), connected).await?;
        if let Some(id) = response.session.clone().filter(|_| response.status.is_success())
            && !self.is_on_sse()
        {
            *lock(&self.session) = Session::Open(SessionId::Header(id));
        }
        if lacks_transport(response.status)
            && !(self.endpoint.prefers_sse || has_session)
            && let Ok(Ok(greeting)) = self.initialize_on_sse(post).await
        {
            return Ok(greeting);
        }
        Ok(Greeting { response, stream: None })
    }

    /// The inner error is the status of a server that does not have this transport.
    async fn initialize_on_sse(
        &self,
        post: Post,
    ) -> Result<Result<Greeting, StatusCode>, HttpError> {
        let mut stream = self.get(None, None).await?;
        match &mut stream.events {
            _ if lacks_transport(stream.status) => return Ok(Err(stream.status)),
            _ if !stream.status.is_success() => {
                return Ok(Ok(Greeting { response: stream, stream: None }));
            }
            Some(events) => events.wanted = EventKind::Endpoint,
            None => return Ok(Err(stream.status)),
        }
        let named = timeout(PROBE_DEADLINE, stream.next()).await.unwrap_or(Ok(None))?;
        let named = String::from_utf8_lossy(&named.ok_or(HttpError::NoMessageUrl)?).into_owned();
        let url = self.endpoint.resolve(&self.endpoint.url, &named).ok_or(HttpError::Redirect)?;
        stream.events.iter_mut().for_each(|events| events.wanted = EventKind::Message);
        *lock(&self.session) = Session::Open(SessionId::Stream(url));
        let response = self.post(post, ()).await.inspect_err(|_| drop(self.take_session()))?;
        Ok(Ok(Greeting { response, stream: Some(stream) }))
    }

    /// Shakes hands and leaves, to learn whether the server wants a token.
    pub async fn knock(&self) -> Result<(StatusCode, Protection), HttpError> {
        let us = json!({"name": "mcpeval-firewall", "version": env!("CARGO_PKG_VERSION")});
        let version = WITH_SESSIONS.last().copied();
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": us});
        let frame = compose::request(INITIALIZE, &params.to_string());
        let greeting = self.initialize(Post::with_headers(frame, None, HeaderMap::new()), ());
        let greeting =
            timeout(PROBE_DEADLINE, greeting).await.unwrap_or(Err(HttpError::Unreachable));
        let Response { status, challenge, reach, .. } = greeting?.response;
        self.end_session(version).await;
        Ok((status, Protection { url: self.endpoint.url.clone(), challenge, reach }))
    }

    /// Whether this status means that the server has forgotten the session that was `used`. The
    /// specification has 404 for that and many servers use 400, but a request can also earn either by
    /// itself, after it has run. So a ping must get the same.
    pub async fn has_forgotten(
        &self,
        used: &SessionId,
        status: StatusCode,
        version: Option<&str>,
    ) -> bool {
        if !matches!(status, StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND) {
            return false;
        }
        let ping = Post::with_headers(compose::request("ping", "{}"), version, HeaderMap::new());
        let probing = self.send_in(Some(used.clone()), Method::POST, ping.headers, ping.frame, ());
        let probed = timeout(PROBE_DEADLINE, probing).await;
        let has_forgotten = matches!(probed, Ok(Ok(response)) if response.status == status);
        if has_forgotten {
            self.expire(used);
        }
        has_forgotten
    }

    /// Does nothing if another session has taken its place.
    pub fn expire(&self, id: &SessionId) {
        let mut session = lock(&self.session);
        if matches!(&*session, Session::Open(open) if open == id) {
            *session = Session::Expired(id.clone());
        }
    }

    pub fn session_id(&self) -> Option<SessionId> {
        match &*lock(&self.session) {
            Session::Open(id) | Session::Expired(id) => Some(id.clone()),
            Session::None => None,
        }
    }

    pub fn is_on_sse(&self) -> bool {
        matches!(self.session_id(), Some(SessionId::Stream(_)))
    }

    /// Opens the stream for the server's own messages, or resumes any stream after an event.
    pub async fn get(
        &self,
        version: Option<&str>,
        after: Option<&str>,
    ) -> Result<Response, HttpError> {
        let mut headers = HeaderMap::from_iter(version_header(version));
        headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        headers.extend(after.and_then(|id| Some((LAST_EVENT, id.try_into().ok()?))));
        self.send(Method::GET, headers, Bytes::new(), ()).await
    }

    pub fn has_expired(&self) -> bool {
        matches!(*lock(&self.session), Session::Expired(_))
    }

    pub fn take_session(&self) -> Session {
        std::mem::take(&mut lock(&self.session))
    }

    /// Goes back to an expired session that could not be replaced, so that it is tried again.
    pub fn restore_session(&self, expired: Session) {
        *lock(&self.session) = expired;
    }

    pub async fn end_session(&self, version: Option<&str>) {
        if matches!(*lock(&self.session), Session::Open(SessionId::Header(_))) {
            let headers = HeaderMap::from_iter(version_header(version));
            let ending = self.send(Method::DELETE, headers, Bytes::new(), ());
            let _ = timeout(END_SESSION_DEADLINE, ending).await;
        }
    }

    async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
        connected: impl Send,
    ) -> Result<Response, HttpError> {
        self.send_in(self.session_id(), method, headers, body, connected).await
    }

    async fn send_in(
        &self,
        session: Option<SessionId>,
        method: Method,
        mut headers: HeaderMap,
        body: Bytes,
        connected: impl Send,
    ) -> Result<Response, HttpError> {
        let mut url = self.endpoint.url.clone();
        match session {
            Some(SessionId::Header(id)) => drop(headers.insert(SESSION, id)),
            Some(SessionId::Stream(for_messages)) => url = for_messages,
            None => {}
        }
        let token = match &self.login {
            Some(login) => login.token().await.map(|token| (login, token)),
            None => None,
        };
        let Some((login, token)) = token else {
            return self.endpoint.send(method, url, headers, body, connected).await;
        };
        let first = bearing(&token, headers.clone());
        let response =
            self.endpoint.send(method.clone(), url.clone(), first, body.clone(), connected).await?;
        if response.status == StatusCode::UNAUTHORIZED
            && let Some(fresh) = login.replace(&token).await
        {
            return self.endpoint.send(method, url, bearing(&fresh, headers), body, ()).await;
        }
        Ok(response)
    }
}

/// Whether a server would answer so to a request of a transport that it does not have.
pub fn lacks_transport(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 404 | 405)
}

fn bearing(token: &str, mut headers: HeaderMap) -> HeaderMap {
    if let Ok(mut value) = HeaderValue::try_from(format!("Bearer {token}")) {
        value.set_sensitive(true);
        headers.insert(AUTHORIZATION, value);
    }
    headers
}

fn version_header(version: Option<&str>) -> Option<(HeaderName, HeaderValue)> {
    Some((VERSION, version?.try_into().ok()?))
}

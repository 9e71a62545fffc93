//! A server on Streamable HTTP, and the proxy's session with it. Requests are built from nothing,
//! so no header of the caller's can reach the server.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::mirror::{self, Parameter, VERSION};
use firewall_wire::outline::Outline;
use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, StatusCode};

use super::Admitted;
use crate::http::client::{Endpoint, HttpError, Response};
use crate::http::{EVENT_STREAM, JSON, SESSION};

const LAST_EVENT: HeaderName = HeaderName::from_static("last-event-id");
/// How long a server gets to acknowledge the end of a session.
const END_SESSION_DEADLINE: Duration = Duration::from_secs(2);

pub struct Remote {
    endpoint: Arc<Endpoint>,
    session: Mutex<Session>,
}

#[derive(Default)]
pub enum Session {
    #[default]
    None,
    Open(HeaderValue),
    /// The server no longer knows it.
    Expired(HeaderValue),
}

/// A message with its headers.
pub struct Post {
    message: Admitted,
    headers: HeaderMap,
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
        headers.extend(version_header(version.as_deref()));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        Self { message, headers }
    }
}

impl Remote {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        Self { endpoint, session: Mutex::default() }
    }

    /// `connected` is dropped once the request has a connection.
    pub async fn post(&self, post: Post, connected: impl Send) -> Result<Response, HttpError> {
        self.send(Method::POST, post.headers, post.message.0, connected).await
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

    /// Joins the session that the answer to `initialize` names.
    pub fn join_session(&self, response: &Response) {
        if let Some(id) = response.session.clone() {
            *lock(&self.session) = Session::Open(id);
        }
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
        if matches!(*lock(&self.session), Session::Open(_)) {
            let headers = HeaderMap::from_iter(version_header(version));
            let ending = self.send(Method::DELETE, headers, Bytes::new(), ());
            let _ = tokio::time::timeout(END_SESSION_DEADLINE, ending).await;
        }
    }

    async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        body: Bytes,
        connected: impl Send,
    ) -> Result<Response, HttpError> {
        if let Session::Open(id) | Session::Expired(id) = &*lock(&self.session) {
            headers.insert(SESSION, id.clone());
        }
        // Some servers answer a GET with 404 only because they have no such route.
        let used = headers.get(SESSION).filter(|_| method == Method::POST).cloned();
        let response = self.endpoint.send(method, headers, body, connected).await?;
        let mut session = lock(&self.session);
        if let (StatusCode::NOT_FOUND, Session::Open(id)) = (response.status, &*session)
            && used.as_ref() == Some(id)
        {
            *session = Session::Expired(id.clone());
        }
        Ok(response)
    }
}

fn version_header(version: Option<&str>) -> Option<(HeaderName, HeaderValue)> {
    Some((VERSION, version?.try_into().ok()?))
}

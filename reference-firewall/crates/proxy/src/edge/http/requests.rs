//! Checks an HTTP request, and finds the session that it belongs to.

use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::log_line;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::compose::{
    self, HEADER_MISMATCH, INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND,
};
use firewall_wire::message::Id;
use firewall_wire::method::{LISTEN, SUBSCRIBE};
use firewall_wire::mirror::{self, Presence, VERSION};
use firewall_wire::outline::{Outline, is_batch};
use firewall_wire::oversize::{EnvelopeScanner, READ_DEADLINE};
use firewall_wire::revision::{CAPABILITIES_KEY, INITIALIZE, STATELESS, has_sessions};
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ALLOW, CONTENT_TYPE, HeaderMap};
use hyper::{Method, Request, StatusCode};
use tokio::time::timeout;

use super::access::{Revocation, single};
use super::accounts::Account;
use super::connections::MAX_HEADER_BYTES;
use super::responses::{self, MessageKind, RequestInfo};
use super::sessions::{Key, SessionGuard};
use super::{Edge, PATH, Response, denial, empty, json, with_header};
use crate::channel::ClientTransport;
use crate::http::body::{BodyError, BodyReader};
use crate::http::{EVENT_STREAM, JSON, SESSION, base_media_type, is_encoded};

const BODY_DEADLINE: Duration = Duration::from_secs(60);

type Checked<T> = Result<T, Box<Response>>;

impl Edge {
    pub(super) async fn respond(
        &self,
        request: Request<Incoming>,
        peer: IpAddr,
        is_authenticated: &AtomicBool,
    ) -> Response {
        let (head, body) = request.into_parts();
        // The parser's own limit bounds memory, but lets through whatever came in one read.
        let sizes = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
        if sizes.sum::<usize>() > MAX_HEADER_BYTES {
            return denial(
                StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE,
                "The headers are too large.",
            );
        }
        if !self.sites.knows_host(&head.headers, head.uri.authority()) {
            return denial(StatusCode::FORBIDDEN, "This host name is not allowed.");
        }
        if !self.sites.trusts_origin(&head.headers) {
            return denial(StatusCode::FORBIDDEN, "This origin is not allowed.");
        }
        if let Some(metadata) =
            self.accounts.openid().and_then(|it| it.metadata_at(head.uri.path()))
        {
            return json(StatusCode::OK, metadata.to_string().into());
        }
        if head.uri.path().strip_suffix('/').unwrap_or(head.uri.path()) != PATH {
            return denial(StatusCode::NOT_FOUND, "MCP is served at /mcp.");
        }
        let (account, revocation) = match self.accounts.sign_in(&head.headers).await {
            Ok(signed_in) => signed_in,
            Err(rejection) => return self.accounts.turn_away(rejection, peer).await,
        };
        is_authenticated.store(true, Ordering::Relaxed);
        let response = match head.method {
            Method::POST => account.post(&head.headers, body, revocation).await,
            Method::GET => account.get(&head.headers, revocation).await,
            Method::DELETE => account.delete(&head.headers).await,
            _ => Err(not_allowed()),
        };
        let mut response = response.unwrap_or_else(|denial| *denial);
        // This status is a server's. A client would take it for its own token's, and sign in again.
        if self.accounts.openid().is_some() && matches!(response.status().as_u16(), 401 | 403) {
            *response.status_mut() = StatusCode::BAD_GATEWAY;
        }
        response
    }
}

impl Account {
    async fn post(
        &self,
        headers: &HeaderMap,
        body: Incoming,
        mut revocation: Option<Revocation>,
    ) -> Checked<Response> {
        if !is_plain_json(headers) {
            let why = "The body must be application/json in UTF-8, with no content encoding.";
            return Err(denied(StatusCode::UNSUPPORTED_MEDIA_TYPE, why));
        }
        let takes_stream = accepts(headers, EVENT_STREAM);
        if !takes_stream && !accepts(headers, JSON) {
            return Err(denied(StatusCode::NOT_ACCEPTABLE, "The client must accept JSON."));
        }
        let mut reader = BodyReader::new(body, self.large_body_slots.clone());
        let frame = match timeout(BODY_DEADLINE, reader.read_to_end(MAX_CLIENT_FRAME)).await {
            Ok(Ok(frame)) => frame,
            Ok(Err(BodyError::TooLarge)) => {
                let mut envelope = EnvelopeScanner::default();
                let _ = timeout(READ_DEADLINE, reader.scan_rest(&mut envelope)).await;
                let error = self.sessions.principal.refuse_oversize(envelope.request_id()).await;
                return Ok(json(StatusCode::PAYLOAD_TOO_LARGE, error));
            }
            Ok(Err(BodyError::Broken)) => {
                return Err(denied(StatusCode::BAD_REQUEST, "The body is incomplete."));
            }
            Err(_) => return Err(denied(StatusCode::REQUEST_TIMEOUT, "The body came too slowly.")),
        };

        let (guard, kind) = match Outline::read(&frame) {
            Some(message) => {
                revocation.take_if(|_| message.method() != LISTEN);
                self.classify(headers, &message).await?
            }
            None if is_batch(&frame) && headers.contains_key(SESSION) => {
                revocation = None;
                (self.session(headers).await?, MessageKind::Batch)
            }
            None => return Ok(self.refuse(frame).await),
        };
        let version = single(headers, VERSION).map(str::to_owned);
        let transport = ClientTransport::Http { version, headers: mirror::only_mirrors(headers) };
        Ok(responses::answer(
            RequestInfo { guard, kind, takes_stream, revocation },
            frame,
            transport,
            reader,
        )
        .await)
    }

    async fn get(&self, headers: &HeaderMap, revocation: Option<Revocation>) -> Checked<Response> {
        let guard = self.own_session(headers).await?;
        if !accepts(headers, EVENT_STREAM) {
            return Err(denied(StatusCode::NOT_ACCEPTABLE, "The client must accept a stream."));
        }
        if !guard.session().offers_stream() {
            return Err(not_allowed());
        }
        Ok(responses::standalone_stream(guard, revocation))
    }

    async fn delete(&self, headers: &HeaderMap) -> Checked<Response> {
        let _ = self.own_session(headers).await?.end_session().await;
        Ok(empty(StatusCode::OK))
    }

    /// The session that a message belongs to, and its kind.
    async fn classify(
        &self,
        headers: &HeaderMap,
        message: &Outline<'_>,
    ) -> Checked<(SessionGuard, MessageKind)> {
        let id = message.request_id();
        let (has_session, is_initialize) =
            (headers.contains_key(SESSION), message.method() == INITIALIZE);
        let named = single(headers, VERSION).filter(|_| !has_session && !is_initialize);
        let is_stateless = message.is_stateless() || named.is_some_and(|it| !has_sessions(it));
        let presence =
            if is_stateless && id.is_some() { Presence::Required } else { Presence::Optional };
        if let Err(mismatch) = mirror::check(headers, message, presence) {
            let error = compose::error(id.as_ref(), HEADER_MISMATCH, &mismatch.to_string());
            return Err(Box::new(json(StatusCode::BAD_REQUEST, error)));
        }
        let kind = match &id {
            None => MessageKind::OneWay,
            Some(id) if is_stateless => {
                self.check_stateless(id, message)?;
                MessageKind::Stateless
            }
            Some(_) if is_initialize && !has_session => MessageKind::Handshake,
            Some(_) => MessageKind::Request,
        };
        let started = if has_session && !is_stateless {
            return Ok((self.session(headers).await?, kind));
        } else if kind == MessageKind::Handshake {
            self.sessions.open()
        } else if message.is_stateless() || self.sessions.has_single_http_server() {
            self.sessions.sessionless()
        } else if is_stateless {
            // It refers to an earlier request, so it must not be the first message that a new
            // process gets.
            Ok(self.sessions.find(&Key::Sessionless).ok_or_else(|| empty(StatusCode::ACCEPTED))?)
        } else {
            let why = "The Mcp-Session-Id header is missing. Send `initialize` first.";
            return Err(denied(StatusCode::BAD_REQUEST, why));
        };
        started.map(|guard| (guard, kind)).map_err(|error| {
            log_line("warning", error);
            let error =
                compose::error(id.as_ref(), INTERNAL_ERROR, "No session can be started now.");
            Box::new(json(StatusCode::SERVICE_UNAVAILABLE, error))
        })
    }

    /// A process chooses between stateless and session revisions by the first request it gets, so
    /// one client's older request would break it for all who share it. A server on HTTP gives these
    /// errors itself.
    fn check_stateless(&self, id: &Id, request: &Outline) -> Checked<()> {
        let is_shared = !self.sessions.has_single_http_server();
        // A process may check the revision only once, and then answer all as it did the first.
        if let Some(asked) = request.version().filter(|asked| is_shared && asked != STATELESS) {
            return Err(Box::new(json(StatusCode::BAD_REQUEST, compose::unsupported(id, &asked))));
        }
        let is_removed = match request.method() {
            INITIALIZE => is_shared,
            // The gate would refuse it for its missing URI, and hide that the method is gone.
            SUBSCRIBE => request.params.get("uri").is_none(),
            _ => false,
        };
        let is_complete = request.is_stateless() && request.meta.get(CAPABILITIES_KEY).is_some();
        let (status, code, why) = if is_shared && !is_complete {
            let why = "The request's `_meta` must name its revision and the client's capabilities.";
            (StatusCode::BAD_REQUEST, INVALID_PARAMS, why)
        } else if is_removed {
            (StatusCode::NOT_FOUND, METHOD_NOT_FOUND, "Method not found")
        } else {
            return Ok(());
        };
        Err(Box::new(json(status, compose::error(Some(id), code, why))))
    }

    /// The session of a GET or a DELETE, which mean nothing without one.
    async fn own_session(&self, headers: &HeaderMap) -> Checked<SessionGuard> {
        let is_stateless = single(headers, VERSION).is_some_and(|it| !has_sessions(it));
        match self.session(headers).await {
            Err(_) if is_stateless || !headers.contains_key(SESSION) => Err(not_allowed()),
            session => session,
        }
    }

    async fn session(&self, headers: &HeaderMap) -> Checked<SessionGuard> {
        let key = single(headers, SESSION).map(|id| Key::Id(id.to_owned()));
        let guard = key.and_then(|key| self.sessions.find(&key));
        let guard = guard.ok_or_else(|| denied(StatusCode::NOT_FOUND, "Session not found"))?;
        let named = single(headers, VERSION);
        if headers.contains_key(VERSION)
            && !named.is_some_and(has_sessions)
            && guard.session().revision().await.as_deref() != named
        {
            let why = "The MCP-Protocol-Version header names an unsupported revision.";
            return Err(denied(StatusCode::BAD_REQUEST, why));
        }
        Ok(guard)
    }

    async fn refuse(&self, frame: Bytes) -> Response {
        let answer: Bytes = self.sessions.principal.refuse(frame).await.unwrap_or_default();
        let status = match compose::outcome(&answer) {
            Ok(_) => StatusCode::OK,
            Err(_) => StatusCode::BAD_REQUEST,
        };
        json(status, answer)
    }
}

/// The body is always read as UTF-8 JSON, so one that claims to be anything else is refused.
fn is_plain_json(headers: &HeaderMap) -> bool {
    let is_utf8 = |parameter: &str| {
        let (name, value) = parameter.split_once('=').unwrap_or_default();
        let value = value.trim().trim_matches('"').to_ascii_lowercase();
        !name.trim().eq_ignore_ascii_case("charset") || matches!(&*value, "utf-8" | "utf8")
    };
    let is_json = |text: &str| base_media_type(text) == JSON && text.split(';').all(is_utf8);
    single(headers, CONTENT_TYPE).is_some_and(is_json) && !is_encoded(headers)
}

fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let lines = headers.get_all(ACCEPT).iter().filter_map(|line| line.to_str().ok());
    let covers = |range: String| {
        let family = range.strip_suffix('*').map(|family| family.trim_start_matches("*/"));
        range == media_type || family.is_some_and(|family| media_type.starts_with(family))
    };
    !headers.contains_key(ACCEPT)
        || lines.flat_map(|line| line.split(',')).map(base_media_type).any(covers)
}

fn denied(status: StatusCode, why: &str) -> Box<Response> {
    Box::new(denial(status, why))
}

fn not_allowed() -> Box<Response> {
    let denial = denial(StatusCode::METHOD_NOT_ALLOWED, "Method not allowed");
    Box::new(with_header(denial, ALLOW, "POST"))
}

//! Turns the deliveries for a message into an HTTP response: JSON if there is only an answer, or
//! else an event stream.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use firewall_wire::compose::{
    self, HEADER_MISMATCH, INVALID_REQUEST, METHOD_NOT_FOUND, MISSING_CAPABILITY, PARSE_ERROR,
    UNSUPPORTED_VERSION,
};
use firewall_wire::outline::{is_batch, to_single_line};
use http_body_util::{BodyExt, StreamBody};
use hyper::StatusCode;
use hyper::body::Frame;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;

use super::access::Revocation;
use super::sessions::SessionGuard;
use super::{Response, empty, json, with_header};
use crate::channel::ClientTransport;
use crate::http::body::BodyReader;
use crate::http::{EVENT_STREAM, SESSION};
use crate::sink::{Answer, Delivery, Sink, SinkOptions, SourceId};

/// A quiet request becomes a stream after this time, and a quiet stream gets a comment.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How long a client may leave a stream unread. Its server waits meanwhile.
const STALL_DEADLINE: Duration = Duration::from_secs(30);
/// No error is longer, so a longer answer is not read for its status.
const MAX_ERROR_BYTES: usize = 1 << 20;

pub struct RequestInfo {
    pub guard: SessionGuard,
    pub kind: MessageKind,
    pub takes_stream: bool,
    /// For a request that stays open for as long as its client listens.
    pub revocation: Option<Revocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    /// A notification or a response.
    OneWay,
    Handshake,
    Request,
    Batch,
    Stateless,
}

/// A response that is not over. Dropping it means that the client has gone.
struct OpenResponse {
    guard: SessionGuard,
    kind: MessageKind,
    source: SourceId,
    deliveries: mpsc::Receiver<Delivery>,
    /// Taken once the answer is in.
    waiting: Option<oneshot::Sender<()>>,
    revocation: Option<Revocation>,
}

type Events = mpsc::Sender<Result<Frame<Bytes>, Infallible>>;

/// `reader` holds a large body's slot until the channel's queue counts its bytes.
pub async fn answer(
    request: RequestInfo,
    frame: Bytes,
    transport: ClientTransport,
    reader: BodyReader,
) -> Response {
    let RequestInfo { guard, kind, takes_stream, revocation } = request;
    let takes_messages = takes_stream && kind != MessageKind::OneWay;
    let (sink, deliveries) =
        Sink::new(SinkOptions { send_timeout: STALL_DEADLINE, takes_messages });
    let (waiting, answered) = oneshot::channel();
    let (session, source) = (Arc::clone(guard.session()), sink.source());
    tokio::spawn(async move {
        tokio::select! {
            biased;
            () = session.submit(frame, sink, transport) => {}
            // Stop waiting for room in the queue if the client has gone.
            Err(_) = answered => {}
        }
        drop(reader);
    });

    let mut pending =
        OpenResponse { guard, kind, source, deliveries, waiting: Some(waiting), revocation };
    let id = pending.guard.id().filter(|_| kind == MessageKind::Handshake).map(str::parse);
    let mut response = loop {
        let first = match timeout(KEEP_ALIVE, pending.deliveries.recv()).await {
            Ok(Some(Delivery::Answer(answer))) => {
                let (status, is_accepted) = pending.on_answer(&answer);
                let response = json(status, answer.without_id.unwrap_or(answer.frame));
                if is_accepted {
                    break response;
                }
                return response;
            }
            Ok(Some(Delivery::Rejected(status, body))) => {
                pending.end_session_if_not_found(status);
                return body.map_or_else(|| empty(status), |body| json(status, body));
            }
            Ok(None)
                if matches!(kind, MessageKind::OneWay | MessageKind::Batch) || !takes_stream =>
            {
                return empty(StatusCode::ACCEPTED);
            }
            _ if !takes_messages => continue,
            Ok(Some(Delivery::Message(message))) => Some(message),
            Ok(Some(Delivery::Streaming) | None) | Err(_) => None,
        };
        break pending.into_stream(first.into_iter().collect());
    };
    response.headers_mut().extend(id.and_then(Result::ok).map(|id| (SESSION, id)));
    response
}

/// The GET stream, for messages that belong to no request. It replaces any earlier one.
pub fn standalone_stream(guard: SessionGuard, revocation: Option<Revocation>) -> Response {
    let (sink, deliveries) =
        Sink::new(SinkOptions { send_timeout: STALL_DEADLINE, takes_messages: true });
    let source = sink.source();
    let backlog = guard.session().standalone().attach(Some(sink));
    OpenResponse { guard, kind: MessageKind::OneWay, source, deliveries, waiting: None, revocation }
        .into_stream(backlog)
}

impl OpenResponse {
    /// The status for an answer, and whether its session goes on.
    fn on_answer(&mut self, answer: &Answer) -> (StatusCode, bool) {
        let _ = self.waiting.take().map(|waiting| waiting.send(()));
        let is_short = answer.frame.len() <= MAX_ERROR_BYTES && !is_batch(&answer.frame);
        let error = is_short.then(|| compose::outcome(&answer.frame).err()).flatten();
        let code = error.flatten().and_then(compose::code_of);
        let status = match (answer.status, self.kind, code) {
            // A body with 202 or 204 would not be read.
            (Some(status), ..) if !status.is_success() => status,
            (Some(_), ..) => StatusCode::OK,
            (_, MessageKind::OneWay | MessageKind::Batch, Some(_))
            | (_, _, Some(HEADER_MISMATCH)) => StatusCode::BAD_REQUEST,
            (_, MessageKind::Stateless, Some(code)) => match code {
                METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
                MISSING_CAPABILITY | UNSUPPORTED_VERSION | INVALID_REQUEST | PARSE_ERROR => {
                    StatusCode::BAD_REQUEST
                }

                _ => StatusCode::OK,
            },
            _ => StatusCode::OK,
        };
        let is_declined = self.kind == MessageKind::Handshake && error.is_some();
        if is_declined {
            self.guard.end_session();
        }
        self.end_session_if_not_found(status);
        (status, !is_declined)
    }

    /// A client takes 404 for the end of its session, and starts another.
    fn end_session_if_not_found(&self, status: StatusCode) {
        if status == StatusCode::NOT_FOUND && self.guard.id().is_some() {
            self.guard.end_session();
        }
    }

    fn into_stream(self, first: VecDeque<Bytes>) -> Response {
        let (events, body) = mpsc::channel(1);
        tokio::spawn(self.pump(first, events));
        let mut response = Response::new(StreamBody::new(ReceiverStream::new(body)).boxed());
        for (name, value) in [
            (CONTENT_TYPE, EVENT_STREAM),
            (CACHE_CONTROL, "no-cache"),
            (HeaderName::from_static("x-accel-buffering"), "no"),
        ] {
            response = with_header(response, name, value);
        }
        response
    }

    async fn pump(mut self, first: VecDeque<Bytes>, events: Events) -> Option<()> {
        for message in first {
            send_event(&events, message).await?;
        }
        loop {
            let delivery = tokio::select! {
                delivery = timeout(KEEP_ALIVE, self.deliveries.recv()) => delivery,
                () = events.closed() => return None,
                Some(_) = async { self.revocation.as_mut()?.happened().await; Some(()) } => return None,
            };
            match delivery {
                Ok(Some(Delivery::Message(message))) => send_event(&events, message).await?,
                Ok(Some(Delivery::Answer(answer))) => {
                    self.on_answer(&answer);
                    return send_event(&events, answer.frame).await;
                }
                Ok(Some(Delivery::Streaming | Delivery::Rejected(..))) => {}
                Ok(None) => return None,
                Err(_) => send(&events, Bytes::from_static(b":\n\n")).await?,
            }
        }
    }
}

impl Drop for OpenResponse {
    fn drop(&mut self) {
        match self.waiting.as_ref().map(|_| self.kind) {
            Some(MessageKind::Handshake) => drop(self.guard.end_session()),
            Some(MessageKind::Stateless) => {
                let (session, source) = (Arc::clone(self.guard.session()), self.source);
                tokio::spawn(async move { session.abandon(source).await });
            }
            // In a session, a client that goes away has not cancelled anything.
            _ => {}
        }
    }
}

/// A line break would end the event, and let the rest of the message pose as another.
async fn send_event(events: &Events, message: Bytes) -> Option<()> {
    send(events, Bytes::from_static(b"event: message\ndata: ")).await?;
    send(events, to_single_line(message)).await?;
    send(events, Bytes::from_static(b"\n\n")).await
}

async fn send(events: &Events, part: Bytes) -> Option<()> {
    events.send_timeout(Ok(Frame::data(part)), STALL_DEADLINE).await.ok()
}

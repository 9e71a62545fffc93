//! Turns what comes of a message into an HTTP response: JSON if the answer is all, or else a stream.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use firewall_wire::compose::{
    self, HEADER_MISMATCH, INVALID_REQUEST, METHOD_NOT_FOUND, MISSING_CAPABILITY, PARSE_ERROR,
    UNSUPPORTED_VERSION,
};
use firewall_wire::outline::{is_batch, on_one_line};
use http_body_util::{BodyExt, StreamBody};
use hyper::StatusCode;
use hyper::body::Frame;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;

use super::access::Revocation;
use super::sessions::Visit;
use super::{Response, empty, json, with_header};
use crate::channel::Carriage;
use crate::http::body::Intake;
use crate::http::{EVENT_STREAM, SESSION};
use crate::outlet::{Answer, Delivery, Origin, Outlet, Reader};

/// A quiet request becomes a stream after this time, and a quiet stream gets a comment.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// How long a client may leave a stream unread. Its server waits meanwhile.
const STALL_DEADLINE: Duration = Duration::from_secs(30);
/// No error is longer, so a longer answer is not read for its status.
const MAX_ERROR_BYTES: usize = 1 << 20;

pub struct Asked {
    pub visit: Visit,
    pub purpose: Purpose,
    pub takes_stream: bool,
    /// For a request that stays open for as long as its client listens.
    pub revocation: Option<Revocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A notification or a response.
    Notice,
    Handshake,
    Request,
    Batch,
    Stateless,
}

/// A response that is not over. Dropping it means that the client has gone.
struct Pending {
    visit: Visit,
    purpose: Purpose,
    origin: Origin,
    deliveries: mpsc::Receiver<Delivery>,
    /// Taken once the answer is in.
    waiting: Option<oneshot::Sender<()>>,
    revocation: Option<Revocation>,
}

type Events = mpsc::Sender<Result<Frame<Bytes>, Infallible>>;

/// `intake` keeps the place of a large body until its channel counts it.
pub async fn answer(asked: Asked, frame: Bytes, carriage: Carriage, intake: Intake) -> Response {
    let Asked { visit, purpose, takes_stream, revocation } = asked;
    let takes_messages = takes_stream && purpose != Purpose::Notice;
    let (outlet, deliveries) = Outlet::new(Reader { patience: STALL_DEADLINE, takes_messages });
    let (waiting, answered) = oneshot::channel();
    let (session, origin) = (Arc::clone(visit.session()), outlet.origin());
    tokio::spawn(async move {
        tokio::select! {
            biased;
            () = session.submit(frame, outlet, carriage) => {}
            // A client that has gone waits for no place in line.
            Err(_) = answered => {}
        }
        drop(intake);
    });

    let mut pending =
        Pending { visit, purpose, origin, deliveries, waiting: Some(waiting), revocation };
    let id = pending.visit.id().filter(|_| purpose == Purpose::Handshake).map(str::parse);
    let mut response = loop {
        let first = match timeout(KEEP_ALIVE, pending.deliveries.recv()).await {
            Ok(Some(Delivery::Answer(answer))) => {
                let (status, is_accepted) = pending.settle(&answer);
                let response = json(status, answer.unaddressed.unwrap_or(answer.frame));
                if is_accepted {
                    break response;
                }
                return response;
            }
            Ok(Some(Delivery::Rejected(status, body))) => {
                pending.note(status);
                return body.map_or_else(|| empty(status), |body| json(status, body));
            }
            Ok(None) if matches!(purpose, Purpose::Notice | Purpose::Batch) || !takes_stream => {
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

/// The stream for what the server says outside any request. It replaces any earlier one.
pub fn standing_stream(visit: Visit, revocation: Option<Revocation>) -> Response {
    let (outlet, deliveries) =
        Outlet::new(Reader { patience: STALL_DEADLINE, takes_messages: true });
    let origin = outlet.origin();
    let backlog = visit.session().standing().attach(Some(outlet));
    Pending { visit, purpose: Purpose::Notice, origin, deliveries, waiting: None, revocation }
        .into_stream(backlog)
}

impl Pending {
    /// The status for an answer, and whether its session goes on.
    fn settle(&mut self, answer: &Answer) -> (StatusCode, bool) {
        let _ = self.waiting.take().map(|waiting| waiting.send(()));
        let is_short = answer.frame.len() <= MAX_ERROR_BYTES && !is_batch(&answer.frame);
        let error = is_short.then(|| compose::outcome(&answer.frame).err()).flatten();
        let code = error.flatten().and_then(compose::code_of);
        let status = match (answer.status, self.purpose, code) {
            // A body with 202 or 204 would not be read.
            (Some(status), ..) if !status.is_success() => status,
            (Some(_), ..) => StatusCode::OK,
            (_, Purpose::Notice | Purpose::Batch, Some(_)) | (_, _, Some(HEADER_MISMATCH)) => {
                StatusCode::BAD_REQUEST
            }
            (_, Purpose::Stateless, Some(code)) => match code {
                METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
                MISSING_CAPABILITY | UNSUPPORTED_VERSION | INVALID_REQUEST | PARSE_ERROR => {
                    StatusCode::BAD_REQUEST
                }

                _ => StatusCode::OK,
            },
            _ => StatusCode::OK,
        };
        let is_declined = self.purpose == Purpose::Handshake && error.is_some();
        if is_declined {
            self.visit.end_session();
        }
        self.note(status);
        (status, !is_declined)
    }

    /// A client takes 404 for the end of its session, and starts another.
    fn note(&self, status: StatusCode) {
        if status == StatusCode::NOT_FOUND && self.visit.id().is_some() {
            self.visit.end_session();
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
                Some(_) = async { Some(self.revocation.as_mut()?.changed().await) } => return None,
            };
            match delivery {
                Ok(Some(Delivery::Message(message))) => send_event(&events, message).await?,
                Ok(Some(Delivery::Answer(answer))) => {
                    self.settle(&answer);
                    return send_event(&events, answer.frame).await;
                }
                Ok(Some(Delivery::Streaming | Delivery::Rejected(..))) => {}
                Ok(None) => return None,
                Err(_) => send(&events, Bytes::from_static(b":\n\n")).await?,
            }
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        match self.waiting.as_ref().map(|_| self.purpose) {
            Some(Purpose::Handshake) => drop(self.visit.end_session()),
            Some(Purpose::Stateless) => {
                let (session, origin) = (Arc::clone(self.visit.session()), self.origin);
                tokio::spawn(async move { session.abandon(origin).await });
            }
            // In a session, a client that goes away has not cancelled anything.
            _ => {}
        }
    }
}

/// A line break would end the event, and let the rest of the message pose as another.
async fn send_event(events: &Events, message: Bytes) -> Option<()> {
    send(events, Bytes::from_static(b"event: message\ndata: ")).await?;
    send(events, on_one_line(message)).await?;
    send(events, Bytes::from_static(b"\n\n")).await
}

async fn send(events: &Events, part: Bytes) -> Option<()> {
    events.send_timeout(Ok(Frame::data(part)), STALL_DEADLINE).await.ok()
}

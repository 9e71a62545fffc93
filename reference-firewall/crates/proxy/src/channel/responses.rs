//! From server to client. Every message is reviewed, and a server answers only what it was asked.

use firewall_telemetry::metrics;
use std::sync::Arc;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::framing::{Frame, Frames};
use firewall_wire::message::{Envelope, Id};
use firewall_wire::method::LISTEN;
use firewall_wire::outline::{self, Outline, Splice};
use firewall_wire::revision::{INITIALIZE, PROGRESS, SUBSCRIPTION_KEY, TOOLS_CHANGED};
use firewall_wire::{MAX_SERVER_FRAME, compose, look_alike, raw};
use hyper::StatusCode;
use tokio::process::ChildStdout;

use super::in_flight::{PendingRequest, RequestHandle};
use super::{Connection, Shared, Sharing};
use crate::http::client::HttpError;
use crate::pipes::widen_for;
use crate::sink::{Answer, Delivery, ReplyTo, Sink};

const PROTOCOL_KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// The HTTP response that carried a message.
#[derive(Clone, Copy)]
pub struct HttpContext {
    pub handle: RequestHandle,
    pub status: StatusCode,
}

impl Shared {
    /// Relays a process's output to its end.
    pub(super) async fn relay(self: Arc<Self>, output: ChildStdout) {
        let mut frames = Frames::new(output, MAX_SERVER_FRAME);
        while let Ok(Some(frame)) = frames.next().await {
            if let Frame::Whole(bytes) = frame {
                widen_for(&bytes, frames.source());
                self.receive(bytes.into(), None).await;
            } else {
                self.warn("sent a message that is too large");
                // Which request it answered cannot be known without reading it.
                self.fail_each(self.in_flight.give_up_sent(), &HttpError::TooLarge.to_string())
                    .await;
                if !frames.skip_oversize(MAX_SERVER_FRAME).await.unwrap_or(false) {
                    return self.warn("is stopped, since that message does not end");
                }
            }
        }
    }

    pub(super) fn without_tokens(&self, frame: Bytes) -> Bytes {
        match &self.connection {
            Connection::Http(exchanges) => exchanges.without_tokens(frame),
            Connection::Process(_) => frame,
        }
    }

    pub(super) async fn receive(&self, frame: Bytes, via: Option<HttpContext>) {
        let frame = self.without_tokens(frame);
        let batch = outline::is_batch(&frame).then(|| std::str::from_utf8(&frame).ok()).flatten();
        let messages = match batch.and_then(|batch| raw::items(batch).ok()) {
            Some(messages) => messages.iter().map(|it| frame.slice_ref(it.as_bytes())).collect(),
            None => vec![frame],
        };
        for message in messages {
            if let Err(why) = self.receive_one(message, via).await {
                self.warn(format_args!("sent a message that {why}, which was dropped"));
            }
            // Many short messages can be had without ever waiting, and other servers need a turn.
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Answers a request with the gate's refusal.
    pub(super) async fn refuse(&self, handle: RequestHandle, answer: Option<String>) {
        let Some(answer) = answer else {
            return self.fail(handle, "The firewall did not send this request.", None).await;
        };
        if let Some(pending) = self.in_flight.take(handle) {
            let answer = with_client_id(answer.into(), &pending);
            pending.answer(answer).await;
        }
    }

    /// Tells an HTTP client that its notification or response went no further.
    pub(super) async fn reject(&self, reply: ReplyTo) {
        if let Some(sink) = reply.sink() {
            sink.send(Delivery::Rejected(StatusCode::BAD_REQUEST, None)).await;
        }
    }

    /// Ends a request that the server will not answer.
    pub(super) async fn fail(&self, handle: RequestHandle, why: &str, status: Option<StatusCode>) {
        self.fail_with(handle, compose::INTERNAL_ERROR, why, status).await;
    }

    pub(super) async fn fail_with(
        &self,
        handle: RequestHandle,
        code: i32,
        why: &str,
        status: Option<StatusCode>,
    ) {
        if let Some(pending) = self.in_flight.take(handle) {
            if code == compose::INTERNAL_ERROR {
                self.count_failure();
            }
            let frame = compose::error(Some(&pending.id.original), code, why);
            pending
                .answer(Answer { frame, status: self.status_for_client(status), without_id: None })
                .await;
        }
    }

    pub(super) async fn fail_each(&self, requests: Vec<PendingRequest>, why: &str) {
        for pending in requests {
            self.count_failure();
            let failure = compose::internal_error(&pending.id.original, why);
            pending.answer(failure).await;
        }
    }

    fn count_failure(&self) {
        if let Some(metrics) = metrics::proxy() {
            metrics.server_failures.add(&[("server", self.gate.server().unwrap_or_default())]);
        }
    }

    /// Passes a message through the gate, and returns what the client may see.
    pub(super) async fn review(&self, frame: Bytes, answers: Option<&str>) -> Option<Bytes> {
        let review = self.gate.review(frame, answers).await;
        if review.for_server.is_some_and(|refusal| self.refusals.try_send(refusal).is_err()) {
            self.warn("is not reading the answers to its requests");
        }
        review.for_client
    }

    /// Behind a gateway, one server's HTTP status is dropped: the client would take it for the
    /// gateway's.
    fn status_for_client(&self, status: Option<StatusCode>) -> Option<StatusCode> {
        status.filter(|_| self.renamer.is_none())
    }

    async fn receive_one(
        &self,
        frame: Bytes,
        via: Option<HttpContext>,
    ) -> Result<(), &'static str> {
        let Some(outline) = Outline::read(&frame).filter(|outline| self.is_unambiguous(outline))
        else {
            let text = String::from_utf8_lossy(&frame);
            let answer = Envelope::read(&text).filter(|envelope| envelope.method.is_none());
            let id = answer.and_then(|answer| Id::read(answer.id?));
            if let Some(handle) = id.and_then(|id| self.in_flight.by_sent_id(&id.key)) {
                self.fail(handle, "The server's answer had no single reading.", None).await;
            }
            return Err("has no single reading");
        };
        // Gateways and sign-in services answer with JSON of their own.
        let has_failed = via.is_some_and(|via| !via.status.is_success());
        let is_foreign = match outline.top.get("error") {
            Some(error) => !compose::is_error(error),
            None => {
                has_failed
                    && outline.top.get("jsonrpc").is_none()
                    && outline.top.get("result").is_none()
            }
        };
        if is_foreign {
            let waiting = outline.top.id("id").and_then(|id| self.in_flight.by_sent_id(&id.key));
            if let Some(handle) = waiting.filter(|_| !has_failed) {
                self.fail(handle, "The server answered with an error that is not JSON-RPC.", None)
                    .await;
            }
            return Err("is not JSON-RPC");
        }
        if outline.method.is_some() {
            if look_alike(outline.method(), TOOLS_CHANGED) {
                self.tool_cache.note_list_changed();
            }
            return self.receive_message(frame.clone(), via).await;
        }
        let status = via.map(|via| via.status);
        // Otherwise a server could tell the agent that a refused call had succeeded.
        if let Some(handle) = outline.top.id("id").and_then(|id| self.in_flight.by_sent_id(&id.key))
        {
            let status = status.filter(|_| via.is_some_and(|via| via.handle == handle));
            return self.receive_answer(handle, frame.clone(), status, None).await;
        }
        let error = outline.top.get("error").filter(|_| outline.top.get("result").is_none());
        let lacks_id = outline.top.get("id").is_none();
        match (error, via) {
            // Some servers make up an id for an error that they raise before reading the body.
            (Some(error), Some(HttpContext { handle, status }))
                if lacks_id || !status.is_success() =>
            {
                let id = self.in_flight.with(handle, |pending| pending.id.sent().clone());
                let answer = compose::relayed_error(id.as_ref(), error);
                // It is shown only if it holds nothing beyond what is reviewed.
                let is_bare =
                    outline.top.iter().all(|(key, _)| matches!(key, "jsonrpc" | "id" | "error"))
                        && outline.top.get("jsonrpc") == Some("\"2.0\"");
                let original = (lacks_id && is_bare).then(|| frame.clone());
                self.receive_answer(handle, answer, Some(status), original).await
            }
            (Some(_), None) if lacks_id && self.is_exclusive() => {
                self.receive_message(frame.clone(), None).await
            }
            _ => Err("answers no request in flight"),
        }
    }

    fn is_unambiguous(&self, message: &Outline) -> bool {
        let is_answer = message.top.get("result").or(message.top.get("error")).is_some();
        let text = message.text.trim_end_matches('\r').as_bytes();
        let is_split = matches!(self.connection, Connection::Process(_))
            && memchr::memchr(b'\r', text).is_some();
        let is_both = is_answer && message.method.is_some();
        !is_split && !is_both && message.top.has_no_look_alike_of(&PROTOCOL_KEYS)
    }

    async fn receive_answer(
        &self,
        handle: RequestHandle,
        frame: Bytes,
        status: Option<StatusCode>,
        without_id: Option<Bytes>,
    ) -> Result<(), &'static str> {
        let mut pending = self.in_flight.take(handle).ok_or("answers no request in flight")?;
        if let Some(pending_guard) = pending.pending_guard.take() {
            pending_guard.disarm();
        }
        let reviewed = self.review(frame.clone(), Some(&pending.method)).await;
        let without_id = without_id.filter(|_| reviewed.as_ref() == Some(&frame));
        let shown = reviewed.and_then(|answer| {
            self.update_from_answer(&pending, &answer);
            let amended = pending.amendment.as_ref().and_then(|amendment| {
                amendment.added_to(std::str::from_utf8(&answer).ok()?).map(Bytes::from)
            });
            let answer = with_client_id(amended.unwrap_or(answer), &pending);
            match &self.renamer {
                Some(renamer) => renamer.answer(&answer, &pending.method),
                None => Some(answer),
            }
        });
        let frame = shown.unwrap_or_else(|| {
            compose::internal_error(
                &pending.id.original,
                "The server's answer had no single reading.",
            )
        });
        let status = self.status_for_client(status);
        let without_id = without_id.filter(|_| status.is_some_and(|status| !status.is_success()));
        pending.answer(Answer { frame, status, without_id }).await;
        Ok(())
    }

    fn update_from_answer(&self, pending: &PendingRequest, answer: &[u8]) {
        if let Some(page) = &pending.page {
            self.tool_cache.add_page(page, answer);
        } else if pending.method == INITIALIZE
            && self.client.sharing == Sharing::OneClient
            && let Ok(result) = compose::outcome(answer)
        {
            *lock(&self.revision) = result.text("protocolVersion");
            self.tool_cache.invalidate();
        }
    }

    /// A notification or a request.
    async fn receive_message(
        &self,
        frame: Bytes,
        via: Option<HttpContext>,
    ) -> Result<(), &'static str> {
        let Some(frame) = self.review(frame, None).await else { return Ok(()) };
        let message = Outline::read(&frame).ok_or("has no single reading")?;
        let mut splice = Splice::new(message.text);
        let owner = self.owner_of(&message, &mut splice)?.or(via.map(|via| via.handle));
        let sink = match owner {
            Some(handle) => self.in_flight.sink(handle),
            None => None,
        };
        let sink = sink.or_else(|| self.guess_sink(&message, owner.is_some()));
        let mut frame = splice.applied_to(&frame);
        if let Some(renamer) = &self.renamer {
            frame = renamer.message(&frame).ok_or("has no single reading")?;
        }
        if let Some(sink) = sink
            && sink.send(Delivery::Message(frame.clone())).await
        {
            return Ok(());
        }
        if self.client.sharing == Sharing::OneClient {
            self.client.standalone.send(frame).await;
        }
        Ok(())
    }

    /// The request that a message refers to. `splice` restores the client's own id or token.
    fn owner_of<'a>(
        &self,
        message: &Outline<'a>,
        splice: &mut Splice<'a>,
    ) -> Result<Option<RequestHandle>, &'static str> {
        let mut owner = None;
        let mut is_stray = false;
        if let part @ Some(_) = message.meta.get(SUBSCRIPTION_KEY) {
            owner =
                message.meta.id(SUBSCRIPTION_KEY).and_then(|id| self.in_flight.by_sent_id(&id.key));
            let restore = |pending: &mut PendingRequest| pending.id.restore(splice, part);
            is_stray = owner.and_then(|handle| self.in_flight.with(handle, restore)).is_none();
        }
        if message.method() == PROGRESS {
            let token = message.params.id("progressToken").map(|token| token.key);
            owner = token.as_ref().and_then(|token| self.in_flight.by_sent_token(token));
            let name =
                owner.and_then(|handle| self.in_flight.with(handle, |it| it.token.clone())?);
            name.iter().for_each(|name| name.restore(splice, message.params.get("progressToken")));
            let kept =
                self.renamer.as_ref().zip(token).is_some_and(|(it, key)| it.keeps_token(&key));
            is_stray |= name.is_none() && !kept;
        }
        if is_stray && !self.is_exclusive() {
            return Err("refers to no request in flight");
        }
        Ok(owner)
    }

    /// A process does not say which request a message belongs to, but HTTP must choose a stream.
    fn guess_sink(&self, message: &Outline, has_owner: bool) -> Option<Sink> {
        let is_about_work = matches!(self.connection, Connection::Process(_))
            && (message.top.get("id").is_some() || message.method() == "notifications/message");
        let fits = |in_progress: &[RequestHandle]| match self.client.sharing {
            Sharing::OneClient => is_about_work || !self.client.standalone.is_open(),
            // With two at work, a guess could show one client what was meant for another.
            Sharing::Sessionless => is_about_work && !has_owner && in_progress.len() == 1,
        };
        let in_progress =
            Some(self.in_flight.in_progress()).filter(|in_progress| fits(in_progress))?;
        in_progress.into_iter().find_map(|handle| self.in_flight.sink(handle))
    }
}

/// An answer with the client's own id in place of an alias.
fn with_client_id(answer: Bytes, pending: &PendingRequest) -> Bytes {
    let Some(outline) = pending.id.alias.as_ref().and_then(|_| Outline::read(&answer)) else {
        return answer;
    };
    let mut splice = Splice::new(outline.text);
    pending.id.restore(&mut splice, outline.top.get("id"));
    if pending.method == LISTEN
        && let Some(meta) = outline.top.object("result").and_then(|result| result.object("_meta"))
    {
        pending.id.restore(&mut splice, meta.get(SUBSCRIPTION_KEY));
    }
    splice.applied_to(&answer)
}

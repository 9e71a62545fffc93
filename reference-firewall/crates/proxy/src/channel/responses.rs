//! From server to client. Every message is reviewed, and a server answers only what it was asked.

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

use super::in_flight::{Awaited, Ticket};
use super::{Line, Sharing, Transport};
use crate::http::client::Trouble;
use crate::outlet::{Answer, Delivery, Outlet, Reply};
use crate::pipes::widen_for;

const PROTOCOL_KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// The HTTP response that carried a message.
#[derive(Clone, Copy)]
pub struct Via {
    pub ticket: Ticket,
    pub status: StatusCode,
}

impl Line {
    /// Relays a process's output to its end.
    pub(super) async fn relay(self: Arc<Self>, output: ChildStdout) {
        let mut frames = Frames::new(output, MAX_SERVER_FRAME);
        while let Ok(Some(frame)) = frames.next().await {
            if let Frame::Whole(bytes) = frame {
                widen_for(&bytes, frames.source());
                self.hear(bytes.into(), None).await;
            } else {
                self.warn("sent a message that is too large");
                // Which request it answered cannot be known without reading it.
                self.fail_each(self.in_flight.give_up_sent(), &Trouble::TooLarge.to_string()).await;
                if !frames.skip_oversize(MAX_SERVER_FRAME).await.unwrap_or(false) {
                    return self.warn("is stopped, since that message does not end");
                }
            }
        }
    }

    pub(super) async fn hear(&self, frame: Bytes, via: Option<Via>) {
        let batch = outline::is_batch(&frame).then(|| std::str::from_utf8(&frame).ok()).flatten();
        let members = match batch.and_then(|batch| raw::items(batch).ok()) {
            Some(members) => members.iter().map(|it| frame.slice_ref(it.as_bytes())).collect(),
            None => vec![frame],
        };
        for member in members {
            if let Err(why) = self.hear_one(member, via).await {
                self.warn(format_args!("sent a message that {why}, which was dropped"));
            }
            // Many short messages can be had without ever waiting, and other servers need a turn.
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Answers a request in the gate's words.
    pub(super) async fn refuse(&self, ticket: Ticket, answer: Option<String>) {
        let Some(answer) = answer else {
            return self.fail(ticket, "The firewall did not send this request.", None).await;
        };
        if let Some(awaited) = self.in_flight.take(ticket) {
            let answer = addressed(answer.into(), &awaited);
            awaited.answer(answer).await;
        }
    }

    /// Tells an HTTP client that its notification or response went no further.
    pub(super) async fn reject(&self, reply: Reply) {
        if let Some(outlet) = reply.outlet() {
            outlet.send(Delivery::Rejected(StatusCode::BAD_REQUEST, None)).await;
        }
    }

    /// Ends a request that the server will not answer.
    pub(super) async fn fail(&self, ticket: Ticket, why: &str, status: Option<StatusCode>) {
        if let Some(awaited) = self.in_flight.take(ticket) {
            let frame = compose::internal_error(&awaited.id.given, why);
            awaited.answer(Answer { frame, status: self.shown(status), unaddressed: None }).await;
        }
    }

    pub(super) async fn fail_each(&self, requests: Vec<Awaited>, why: &str) {
        for awaited in requests {
            let failure = compose::internal_error(&awaited.id.given, why);
            awaited.answer(failure).await;
        }
    }

    /// What the client may have of one message.
    pub(super) async fn review(&self, frame: Bytes, answers: Option<&str>) -> Option<Bytes> {
        let review = self.gate.review(frame, answers).await;
        if review.for_server.is_some_and(|refusal| self.refusals.try_send(refusal).is_err()) {
            self.warn("is not reading the answers to its requests");
        }
        review.for_client
    }

    /// The status of one among several servers would be taken for that of them all.
    fn shown(&self, status: Option<StatusCode>) -> Option<StatusCode> {
        status.filter(|_| self.naming.is_none())
    }

    async fn hear_one(&self, frame: Bytes, via: Option<Via>) -> Result<(), &'static str> {
        let Some(outline) = Outline::read(&frame).filter(|outline| self.has_one_reading(outline))
        else {
            let text = String::from_utf8_lossy(&frame);
            let answer = Envelope::read(&text).filter(|envelope| envelope.method.is_none());
            let id = answer.and_then(|answer| Id::read(answer.id?));
            if let Some(ticket) = id.and_then(|id| self.in_flight.sent_as(&id.key)) {
                self.fail(ticket, "The server's answer had no single reading.", None).await;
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
            let waiting = outline.top.id("id").and_then(|id| self.in_flight.sent_as(&id.key));
            if let Some(ticket) = waiting.filter(|_| !has_failed) {
                self.fail(ticket, "The server answered with an error that is not JSON-RPC.", None)
                    .await;
            }
            return Err("is not JSON-RPC");
        }
        if outline.method.is_some() {
            if look_alike(outline.method(), TOOLS_CHANGED) {
                self.catalogue.note_announcement();
            }
            return self.hear_message(frame.clone(), via).await;
        }
        let status = via.map(|via| via.status);
        // Otherwise a server could tell the agent that a refused call had succeeded.
        if let Some(ticket) = outline.top.id("id").and_then(|id| self.in_flight.sent_as(&id.key)) {
            let status = status.filter(|_| via.is_some_and(|via| via.ticket == ticket));
            return self.hear_answer(ticket, frame.clone(), status, None).await;
        }
        let error = outline.top.get("error").filter(|_| outline.top.get("result").is_none());
        let is_unaddressed = outline.top.get("id").is_none();
        match (error, via) {
            // Some servers make up an id for an error that they raise before reading the body.
            (Some(error), Some(Via { ticket, status }))
                if is_unaddressed || !status.is_success() =>
            {
                let id = self.in_flight.with(ticket, |awaited| awaited.id.sent().clone());
                let answer = compose::relayed_error(id.as_ref(), error);
                // It is shown only if it holds nothing beyond what is reviewed.
                let is_bare =
                    outline.top.iter().all(|(key, _)| matches!(key, "jsonrpc" | "id" | "error"))
                        && outline.top.get("jsonrpc") == Some("\"2.0\"");
                let original = (is_unaddressed && is_bare).then(|| frame.clone());
                self.hear_answer(ticket, answer, Some(status), original).await
            }
            (Some(_), None) if is_unaddressed && self.is_private() => {
                self.hear_message(frame.clone(), None).await
            }
            _ => Err("answers no request in flight"),
        }
    }

    fn has_one_reading(&self, message: &Outline) -> bool {
        let is_answer = message.top.get("result").or(message.top.get("error")).is_some();
        let line = message.text.trim_end_matches('\r').as_bytes();
        let is_split = matches!(self.transport, Transport::Process(_))
            && memchr::memchr(b'\r', line).is_some();
        let is_both = is_answer && message.method.is_some();
        !is_split && !is_both && message.top.spells_plainly(&PROTOCOL_KEYS)
    }

    async fn hear_answer(
        &self,
        ticket: Ticket,
        frame: Bytes,
        status: Option<StatusCode>,
        unaddressed: Option<Bytes>,
    ) -> Result<(), &'static str> {
        let mut awaited = self.in_flight.take(ticket).ok_or("answers no request in flight")?;
        if let Some(expectation) = awaited.expectation.take() {
            expectation.disarm();
        }
        let reviewed = self.review(frame.clone(), Some(&awaited.method)).await;
        let unaddressed = unaddressed.filter(|_| reviewed.as_ref() == Some(&frame));
        let shown = reviewed.and_then(|answer| {
            self.learn(&awaited, &answer);
            let amended = awaited.amendment.as_ref().and_then(|amendment| {
                amendment.added_to(std::str::from_utf8(&answer).ok()?).map(Bytes::from)
            });
            let answer = addressed(amended.unwrap_or(answer), &awaited);
            match &self.naming {
                Some(naming) => naming.answer(&answer, &awaited.method),
                None => Some(answer),
            }
        });
        let frame = shown.unwrap_or_else(|| {
            compose::internal_error(&awaited.id.given, "The server's answer had no single reading.")
        });
        let status = self.shown(status);
        let unaddressed = unaddressed.filter(|_| status.is_some_and(|status| !status.is_success()));
        awaited.answer(Answer { frame, status, unaddressed }).await;
        Ok(())
    }

    fn learn(&self, awaited: &Awaited, answer: &[u8]) {
        if let Some(page) = &awaited.page {
            self.catalogue.note(page, answer);
        } else if awaited.method == INITIALIZE
            && self.seat.sharing == Sharing::OneClient
            && let Ok(result) = compose::outcome(answer)
        {
            *lock(&self.revision) = result.text("protocolVersion");
            self.catalogue.outdate();
        }
    }

    /// A notification or a request.
    async fn hear_message(&self, frame: Bytes, via: Option<Via>) -> Result<(), &'static str> {
        let Some(frame) = self.review(frame, None).await else { return Ok(()) };
        let message = Outline::read(&frame).ok_or("has no single reading")?;
        let mut splice = Splice::new(message.text);
        let owner = self.owner_of(&message, &mut splice)?.or(via.map(|via| via.ticket));
        let outlet = match owner {
            Some(ticket) => self.in_flight.outlet(ticket),
            None => None,
        };
        let outlet = outlet.or_else(|| self.likely_outlet(&message, owner.is_some()));
        let mut frame = splice.applied_to(&frame);
        if let Some(naming) = &self.naming {
            frame = naming.message(&frame).ok_or("has no single reading")?;
        }
        if let Some(outlet) = outlet
            && outlet.send(Delivery::Message(frame.clone())).await
        {
            return Ok(());
        }
        if self.seat.sharing == Sharing::OneClient {
            self.seat.standing.send(frame).await;
        }
        Ok(())
    }

    /// The request that a message says it belongs to, whose names are restored.
    fn owner_of<'a>(
        &self,
        message: &Outline<'a>,
        splice: &mut Splice<'a>,
    ) -> Result<Option<Ticket>, &'static str> {
        let mut owner = None;
        let mut is_stray = false;
        if let part @ Some(_) = message.meta.get(SUBSCRIPTION_KEY) {
            owner =
                message.meta.id(SUBSCRIPTION_KEY).and_then(|id| self.in_flight.sent_as(&id.key));
            let restore = |awaited: &mut Awaited| awaited.id.restore(splice, part);
            is_stray = owner.and_then(|ticket| self.in_flight.with(ticket, restore)).is_none();
        }
        if message.method() == PROGRESS {
            let token = message.params.id("progressToken").map(|token| token.key);
            owner = token.as_ref().and_then(|token| self.in_flight.sent_with(token));
            let name =
                owner.and_then(|ticket| self.in_flight.with(ticket, |it| it.token.clone())?);
            name.iter().for_each(|name| name.restore(splice, message.params.get("progressToken")));
            let kept =
                self.naming.as_ref().zip(token).is_some_and(|(it, key)| it.keeps_token(&key));
            is_stray |= name.is_none() && !kept;
        }
        if is_stray && !self.is_private() {
            return Err("refers to no request in flight");
        }
        Ok(owner)
    }

    /// A process does not say which request a message belongs to, but HTTP must choose a stream.
    fn likely_outlet(&self, message: &Outline, has_owner: bool) -> Option<Outlet> {
        let is_about_work = matches!(self.transport, Transport::Process(_))
            && (message.top.get("id").is_some() || message.method() == "notifications/message");
        let fits = |at_work: &[Ticket]| match self.seat.sharing {
            Sharing::OneClient => is_about_work || !self.seat.standing.is_open(),
            // With two at work, a guess could show one client what was meant for another.
            Sharing::Sessionless => is_about_work && !has_owner && at_work.len() == 1,
        };
        let at_work = Some(self.in_flight.at_work()).filter(|at_work| fits(at_work))?;
        at_work.into_iter().find_map(|ticket| self.in_flight.outlet(ticket))
    }
}

/// An answer under the id that the client gave.
fn addressed(answer: Bytes, awaited: &Awaited) -> Bytes {
    let Some(outline) = awaited.id.alias.as_ref().and_then(|_| Outline::read(&answer)) else {
        return answer;
    };
    let mut splice = Splice::new(outline.text);
    awaited.id.restore(&mut splice, outline.top.get("id"));
    if awaited.method == LISTEN
        && let Some(meta) = outline.top.object("result").and_then(|result| result.object("_meta"))
    {
        awaited.id.restore(&mut splice, meta.get(SUBSCRIPTION_KEY));
    }
    splice.applied_to(&answer)
}

//! From client to server. Calls are decided side by side, and messages leave in the order they came.

use std::sync::Arc;

use bytes::Bytes;
use firewall_wire::compose::{self, HEADER_MISMATCH, Introduction};
use firewall_wire::message::{Id, Role, Ungoverned};
use firewall_wire::method::TOOLS_CALL;
use firewall_wire::mirror;
use firewall_wire::outline::{Outline, on_one_line};
use firewall_wire::reply::Refusal;
use firewall_wire::revision::CANCELLED;
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;

use super::catalogue::Sighting;
use super::holds::{HeldCall, Holds, PROGRESS_INTERVAL};
use super::in_flight::{Stage, Ticket};
use super::{Carriage, Line, Sharing, Transport};
use crate::gate::Fate;
use crate::outlet::{Origin, Reply};
use crate::upstream::Admitted;

pub enum Job {
    Message(Asker, Decision, OwnedSemaphorePermit),
    Abandon(Origin),
    Finish,
}

pub enum Asker {
    Request(Ticket),
    /// Nothing but a refusal will come back.
    Other(Reply),
}

pub enum Decision {
    Begun(JoinHandle<(Fate, Passage)>),
    /// A call that may not be decided before the tools are listed.
    AfterListing(Bytes, Box<Carriage>, Introduction),
}

/// What goes along with a message, from its decision to its dispatch.
#[derive(Default)]
pub struct Passage {
    /// The revision that an HTTP client named in its header.
    pub version: Option<String>,
    /// Counts the message's bytes until they are sent.
    pub room: Option<OwnedSemaphorePermit>,
    sighting: Option<Sighting>,
}

impl Line {
    pub(super) fn enqueue(
        self: &Arc<Self>,
        frame: Bytes,
        reply: Reply,
        carriage: Carriage,
        room: OwnedSemaphorePermit,
    ) -> Result<Job, (Reply, &'static str)> {
        let outline = Outline::read(&frame);
        let (asker, mut sent) = match outline.as_ref().and_then(|it| Some((it, it.request_id()?))) {
            Some((request, id)) => {
                let page = self.catalogue.page_for(request);
                let (ticket, sent) = self.in_flight.enter(&frame, request, id, reply, page)?;
                (Asker::Request(ticket), sent)
            }
            None => (Asker::Other(reply), frame.clone()),
        };
        // HTTP allows line breaks. They go before the decision, which is on the bytes that are sent.
        let needs_one_line =
            matches!(self.transport, Transport::Process(_)) || sent.contains(&b'\r');
        if outline.is_some() && needs_one_line && !matches!(carriage, Carriage::Stdio) {
            sent = on_one_line(sent);
        }
        let is_request = matches!(asker, Asker::Request(_));
        let decision = match outline.filter(|it| is_request && it.method() == TOOLS_CALL) {
            Some(call) if self.catalogue.is_stale() => {
                Decision::AfterListing(sent, Box::new(carriage), Introduction::of(&call))
            }
            call => Decision::Begun(self.decide(sent, call.as_ref(), carriage)),
        };
        Ok(Job::Message(asker, decision, room))
    }

    /// Acts on each queued message in turn, and on each held call when its wait ends.
    pub(super) async fn carry_out(
        self: &Arc<Self>,
        queue: &mut mpsc::Receiver<Job>,
        holds: &mut Holds,
    ) {
        let mut progress = tokio::time::interval(PROGRESS_INTERVAL);
        progress.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                job = queue.recv() => {
                    if !self.work_on(job.unwrap_or(Job::Finish), holds).await {
                        return;
                    }
                }
                Some(ended) = holds.next() => {
                    // A cancellation that has been read already must win.
                    let mut goes_on = true;
                    for _ in 0..queue.len() {
                        let Ok(job) = queue.try_recv() else { break };
                        goes_on &= self.work_on(job, holds).await;
                    }
                    if let Some((call, outcome)) = holds.claim(ended) {
                        let fate = match outcome {
                            Ok(permit) => Fate::Dispatch(call.id, permit),
                            Err(refusal) => Fate::refused(&call.id, &refusal),
                        };
                        self.act(call.ticket, fate, call.passage, holds).await;
                    }
                    if !goes_on {
                        return;
                    }
                }
                _ = progress.tick(), if !holds.is_empty() => holds.report_progress(self).await,
            }
        }
    }

    /// Sends a request of the proxy's own, ahead of the queue.
    pub(super) async fn ask_now(self: &Arc<Self>, frame: Bytes) -> oneshot::Receiver<Bytes> {
        let (reply, answer) = oneshot::channel();
        let frame = on_one_line(frame);
        let entered = Outline::read(&frame).and_then(|request| {
            let (id, page) = (request.request_id()?, self.catalogue.page_for(&request));
            self.in_flight.enter(&frame, &request, id, Reply::Proxy(reply), page).ok()
        });
        if let Some((ticket, frame)) = entered {
            let fate = self.gate.admit(frame).await;
            let expectation = self.gate.expectation(&fate);
            self.in_flight.with(ticket, |awaited| awaited.expectation = expectation);
            match fate {
                Fate::Pass(request) => {
                    self.dispatch(ticket, request.into(), Passage::default()).await;
                }
                _ => drop(self.in_flight.take(ticket)),
            }
        }
        answer
    }

    pub(super) async fn admit_own(&self, frame: Bytes) -> Option<Ungoverned> {
        match self.gate.admit(frame).await {
            Fate::Pass(message) => Some(message),
            _ => None,
        }
    }

    /// Sends a message that has no answer.
    pub(super) async fn notify(
        self: &Arc<Self>,
        message: Admitted,
        reply: Reply,
        version: Option<String>,
    ) {
        match &self.transport {
            // Nobody waits for an answer, so nobody is told of a failure.
            Transport::Process(input) => drop(input.send(message).await),
            Transport::Http(exchanges) => exchanges.notify(self, message, reply, version).await,
        }
    }

    fn decide(
        self: &Arc<Self>,
        frame: Bytes,
        call: Option<&Outline>,
        carriage: Carriage,
    ) -> JoinHandle<(Fate, Passage)> {
        let sighting = call.map(|call| self.catalogue.sight(call));
        let mut passage = Passage { sighting, ..Passage::default() };
        let mut mismatch = None;
        if let Carriage::Http { version, parameters } = carriage {
            // Each of several servers has agreed on a revision of its own.
            passage.version = version.filter(|_| self.naming.is_none());
            mismatch = call.and_then(|call| {
                let marked = self.catalogue.parameters(call);
                let mismatch = mirror::check_parameters(&parameters, call, &marked).err()?;
                let id = call.request_id();
                Some(compose::error(id.as_ref(), HEADER_MISMATCH, &mismatch.to_string()))
            });
        }
        let line = Arc::clone(self);
        tokio::spawn(async move {
            if let Some(error) = mismatch {
                return (Fate::Refuse(String::from_utf8(error.into()).ok()), passage);
            }
            let _turn = line.seat.principal.turns.acquire().await;
            (line.gate.admit(frame).await, passage)
        })
    }

    /// False once the client is done.
    async fn work_on(self: &Arc<Self>, job: Job, holds: &mut Holds) -> bool {
        let (asker, decision, room) = match job {
            Job::Message(asker, decision, room) => (asker, decision, room),
            Job::Abandon(origin) => {
                for ticket in self.in_flight.asked_by(origin) {
                    self.cancel(ticket, None, holds).await;
                }
                return true;
            }
            Job::Finish => return false,
        };
        let deciding = match decision {
            Decision::Begun(deciding) => deciding,
            Decision::AfterListing(frame, carriage, introduction) => {
                self.renew_session().await;
                let call = Outline::read(&frame);
                if let Err(why) = self.list_tools(&introduction).await
                    && let Asker::Request(ticket) = asker
                {
                    let id = call.and_then(|call| call.request_id());
                    self.refuse(ticket, id.map(|id| Refusal::unrecorded(why).to_frame(&id))).await;
                    return true;
                }
                self.decide(frame.clone(), call.as_ref(), *carriage)
            }
        };
        let (fate, passage) = deciding.await.unwrap_or((Fate::Refuse(None), Passage::default()));
        let passage = Passage { room: Some(room), ..passage };
        let expectation = self.gate.expectation(&fate);
        match (asker, fate) {
            (Asker::Request(ticket), fate) => {
                self.in_flight.with(ticket, |awaited| awaited.expectation = expectation);
                self.act(ticket, fate, passage, holds).await;
            }
            (Asker::Other(reply), Fate::Pass(message)) => {
                self.pass(message, reply, passage, holds).await;
            }
            (Asker::Other(reply), Fate::Refuse(Some(answer))) => {
                reply.answer(Bytes::from(answer)).await;
            }
            (Asker::Other(reply), Fate::Refuse(None)) => self.reject(reply).await,
            (Asker::Other(reply), Fate::Dispatch(id, _) | Fate::Hold { id, .. }) => {
                reply.answer(unroutable(&id)).await;
            }
        }
        true
    }

    async fn act(
        self: &Arc<Self>,
        ticket: Ticket,
        fate: Fate,
        passage: Passage,
        holds: &mut Holds,
    ) {
        match fate {
            Fate::Dispatch(id, permit) => {
                self.renew_session().await;
                if let Some(sighting) = &passage.sighting
                    && let Err(why) = self.confirm(sighting).await
                {
                    return self.refuse(ticket, Some(Refusal::unrecorded(why).to_frame(&id))).await;
                }
                self.in_flight.with(ticket, |call| call.amendment = permit.amendment().cloned());
                self.dispatch(ticket, permit.into(), passage).await;
            }
            Fate::Hold { id, progress_token, held } => {
                self.in_flight.with(ticket, |awaited| awaited.stage = Stage::Held);
                let passage = Passage { room: None, ..passage };
                holds.add(HeldCall { ticket, id, progress_token, passage }, held, self).await;
            }
            Fate::Pass(request) => {
                self.renew_session().await;
                self.dispatch(ticket, request.into(), passage).await;
            }
            Fate::Refuse(answer) => self.refuse(ticket, answer).await,
        }
    }

    async fn dispatch(self: &Arc<Self>, ticket: Ticket, request: Admitted, passage: Passage) {
        if self.in_flight.with(ticket, |awaited| awaited.stage = Stage::Sent).is_none() {
            return;
        }
        match &self.transport {
            Transport::Process(input) => {
                if input.send(request).await.is_err() {
                    self.fail(ticket, "The server is no longer reading requests.", None).await;
                }
            }
            Transport::Http(exchanges) => exchanges.begin(self, ticket, request, passage).await,
        }
    }

    async fn pass(
        self: &Arc<Self>,
        message: Ungoverned,
        reply: Reply,
        passage: Passage,
        holds: &mut Holds,
    ) {
        let meant = match message.role() {
            Role::Notice => return self.notify(message.into(), reply, passage.version).await,
            Role::Cancellation(id) => self.in_flight.given_as(id),
            Role::Request(id) | Role::Subscription(id) => {
                return reply.answer(unroutable(id)).await;
            }
        };
        match *meant.as_slice() {
            [] if self.is_private() => self.notify(message.into(), reply, passage.version).await,
            [ticket] => self.cancel(ticket, Some(message), holds).await,
            // One client must not cancel another's request that happens to have the same id.
            _ if self.seat.sharing == Sharing::Sessionless => {}
            _ => {
                for ticket in meant {
                    self.cancel(ticket, None, holds).await;
                }
            }
        }
    }

    /// `notice` is the client's own cancellation, if it sent one.
    async fn cancel(
        self: &Arc<Self>,
        ticket: Ticket,
        notice: Option<Ungoverned>,
        holds: &mut Holds,
    ) {
        holds.withdraw(|held| held == ticket);
        let awaited = self.in_flight.give_up(ticket);
        let Some(mut awaited) = awaited.filter(|awaited| awaited.stage == Stage::Sent) else {
            return;
        };
        if let Some(exchange) = awaited.exchange.take() {
            exchange.hang_up().await;
            // That is all the notice that a stateless server expects.
            if awaited.is_stateless {
                return;
            }
        }
        let mut notice = notice.filter(|_| awaited.id.alias.is_none());
        if notice.is_none() {
            let params = format!(r#"{{"requestId":{}}}"#, awaited.id.sent().raw);
            notice = self.admit_own(compose::notification(CANCELLED, &params)).await;
        }
        if let Some(notice) = notice {
            self.notify(notice.into(), Reply::unwanted(), None).await;
        }
    }
}

/// For a request that is too wide to outline, whose answer would have nobody waiting for it.
fn unroutable(id: &Id) -> Bytes {
    compose::error(Some(id), compose::INVALID_REQUEST, "The request has too many fields.")
}

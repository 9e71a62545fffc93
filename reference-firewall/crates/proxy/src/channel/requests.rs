//! From client to server. Calls are decided side by side, and messages leave in the order they came.

use hyper::HeaderMap;
use std::sync::Arc;

use bytes::Bytes;
use firewall_wire::compose::{self, ClientMeta, HEADER_MISMATCH};
use firewall_wire::message::{Id, OtherMessage, Role};
use firewall_wire::method::TOOLS_CALL;
use firewall_wire::mirror;
use firewall_wire::outline::{Outline, to_single_line};
use firewall_wire::reply::Refusal;
use firewall_wire::revision::CANCELLED;
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::MissedTickBehavior;

use super::holds::{HeldCall, Holds, PROGRESS_INTERVAL};
use super::in_flight::{RequestHandle, Stage};
use super::tool_cache::ToolSnapshot;
use super::{ClientTransport, Connection, Shared, Sharing};
use crate::gate::Admission;
use crate::http::trace::TraceContext;
use crate::sink::{ReplyTo, SourceId};
use crate::upstream::Admitted;

pub enum Job {
    Message(Requester, PendingDecision, OwnedSemaphorePermit),
    Abandon(SourceId),
    Finish,
}

pub enum Requester {
    Request(RequestHandle),
    /// Nothing but a refusal will come back.
    Other(ReplyTo),
}

pub enum PendingDecision {
    Running(JoinHandle<(Admission, SendContext)>),
    /// A call that may not be decided before the tools are listed.
    AfterListing(Bytes, Box<ClientTransport>, ClientMeta),
}

/// The state that accompanies a message from its decision to its dispatch.
#[derive(Default)]
pub struct SendContext {
    /// The revision that an HTTP client named in its header.
    pub version: Option<String>,
    /// Counts the message's bytes until they are sent.
    pub queue_space: Option<OwnedSemaphorePermit>,
    pub snapshot: Option<ToolSnapshot>,
    pub trace: Option<TraceContext>,
}

impl Shared {
    pub(super) fn enqueue(
        self: &Arc<Self>,
        frame: Bytes,
        reply: ReplyTo,
        transport: ClientTransport,
        queue_space: OwnedSemaphorePermit,
    ) -> Result<Job, (ReplyTo, &'static str)> {
        let outline = Outline::read(&frame);
        let (requester, mut sent) =
            match outline.as_ref().and_then(|it| Some((it, it.request_id()?))) {
                Some((request, id)) => {
                    let page = self.tool_cache.page_for(request);
                    let (handle, sent) =
                        self.in_flight.register(&frame, request, id, reply, page)?;
                    (Requester::Request(handle), sent)
                }
                None => (Requester::Other(reply), frame.clone()),
            };
        // HTTP allows line breaks. They go before the decision, which is on the bytes that are sent.
        let needs_one_line =
            matches!(self.connection, Connection::Process(_)) || sent.contains(&b'\r');
        if outline.is_some() && needs_one_line && !matches!(transport, ClientTransport::Stdio) {
            sent = to_single_line(sent);
        }
        let is_request = matches!(requester, Requester::Request(_));
        let decision = match outline.filter(|_| is_request) {
            Some(call) if call.method() == TOOLS_CALL && self.tool_cache.is_stale() => {
                PendingDecision::AfterListing(sent, Box::new(transport), ClientMeta::of(&call))
            }
            request => PendingDecision::Running(self.decide(sent, request.as_ref(), transport)),
        };
        Ok(Job::Message(requester, decision, queue_space))
    }

    /// Acts on each queued message in turn, and on each held call when its wait ends.
    pub(super) async fn process_queue(
        self: &Arc<Self>,
        queue: &mut mpsc::Receiver<Job>,
        holds: &mut Holds,
    ) {
        let mut progress = tokio::time::interval(PROGRESS_INTERVAL);
        progress.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                job = queue.recv() => {
                    if !self.process_job(job.unwrap_or(Job::Finish), holds).await {
                        return;
                    }
                }
                Some(ended) = holds.next() => {
                    // A cancellation that has been read already must win.
                    let mut is_running = true;
                    for _ in 0..queue.len() {
                        let Ok(job) = queue.try_recv() else { break };
                        is_running &= self.process_job(job, holds).await;
                    }
                    if let Some((call, outcome)) = holds.claim(ended) {
                        let admission = match outcome {
                            Ok(permit) => Admission::Dispatch(call.id, permit),
                            Err(refusal) => Admission::refused(&call.id, &refusal),
                        };
                        self.apply_admission(call.handle, admission, call.context, holds).await;
                    }
                    if !is_running {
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
        let frame = to_single_line(frame);
        let registered = Outline::read(&frame).and_then(|request| {
            let (id, page) = (request.request_id()?, self.tool_cache.page_for(&request));
            self.in_flight.register(&frame, &request, id, ReplyTo::Proxy(reply), page).ok()
        });
        if let Some((handle, frame)) = registered {
            let admission = self.gate.admit(frame).await;
            let pending_guard = self.gate.pending_guard(&admission);
            self.in_flight.with(handle, |pending| pending.pending_guard = pending_guard);
            match admission {
                Admission::Pass(request) => {
                    self.dispatch(handle, request.into(), SendContext::default()).await;
                }
                _ => drop(self.in_flight.take(handle)),
            }
        }
        answer
    }

    pub(super) async fn admit_own(&self, frame: Bytes) -> Option<OtherMessage> {
        match self.gate.admit(frame).await {
            Admission::Pass(message) => Some(message),
            _ => None,
        }
    }

    /// Sends a message that has no answer.
    pub(super) async fn notify(
        self: &Arc<Self>,
        message: Admitted,
        reply: ReplyTo,
        version: Option<String>,
    ) {
        match &self.connection {
            // Nobody waits for an answer, so nobody is told of a failure.
            Connection::Process(input) => drop(input.send(message).await),
            Connection::Http(exchanges) => exchanges.notify(self, message, reply, version).await,
        }
    }

    fn decide(
        self: &Arc<Self>,
        frame: Bytes,
        request: Option<&Outline>,
        transport: ClientTransport,
    ) -> JoinHandle<(Admission, SendContext)> {
        let call = request.filter(|it| it.method() == TOOLS_CALL);
        let snapshot = call.map(|call| self.tool_cache.snapshot(call));
        let mut context = SendContext { snapshot, ..SendContext::default() };
        let (mut mismatch, mut headers) = (None, HeaderMap::new());
        if let ClientTransport::Http { version, headers: given } = transport {
            headers = given;
            // Each of several servers has agreed on a revision of its own.
            context.version = version.filter(|_| self.renamer.is_none());
            mismatch = call.and_then(|call| {
                let mirrored = self.tool_cache.parameters(call);
                let mismatch = mirror::check_parameters(&headers, call, &mirrored).err()?;
                let id = call.request_id();
                Some(compose::error(id.as_ref(), HEADER_MISMATCH, &mismatch.to_string()))
            });
        }
        context.trace = request.and_then(|request| TraceContext::of(request, &headers));
        let shared = Arc::clone(self);
        tokio::spawn(async move {
            if let Some(error) = mismatch {
                return (Admission::Refuse(String::from_utf8(error.into()).ok()), context);
            }
            let _slot = shared.client.principal.slots.acquire().await;
            let traceparent = context.trace.as_ref().map(|trace| trace.parent.clone());
            (shared.gate.admit_traced(frame, traceparent).await, context)
        })
    }

    /// False once the client is done.
    async fn process_job(self: &Arc<Self>, job: Job, holds: &mut Holds) -> bool {
        let (requester, decision, queue_space) = match job {
            Job::Message(requester, decision, queue_space) => (requester, decision, queue_space),
            Job::Abandon(source) => {
                for handle in self.in_flight.by_source(source) {
                    self.cancel(handle, None, holds).await;
                }
                return true;
            }
            Job::Finish => return false,
        };
        let deciding = match decision {
            PendingDecision::Running(deciding) => deciding,
            PendingDecision::AfterListing(frame, transport, client_meta) => {
                self.renew_session().await;
                let call = Outline::read(&frame);
                if let Err(why) = self.list_tools(&client_meta).await
                    && let Requester::Request(handle) = requester
                {
                    let id = call.and_then(|call| call.request_id());
                    self.refuse(handle, id.map(|id| Refusal::unrecorded(why).to_frame(&id))).await;
                    return true;
                }
                self.decide(frame.clone(), call.as_ref(), *transport)
            }
        };
        let (admission, context) =
            deciding.await.unwrap_or((Admission::Refuse(None), SendContext::default()));
        let context = SendContext { queue_space: Some(queue_space), ..context };
        let pending_guard = self.gate.pending_guard(&admission);
        match (requester, admission) {
            (Requester::Request(handle), admission) => {
                self.in_flight.with(handle, |pending| pending.pending_guard = pending_guard);
                self.apply_admission(handle, admission, context, holds).await;
            }
            (Requester::Other(reply), Admission::Pass(message)) => {
                self.pass(message, reply, context, holds).await;
            }
            (Requester::Other(reply), Admission::Refuse(Some(answer))) => {
                reply.answer(Bytes::from(answer)).await;
            }
            (Requester::Other(reply), Admission::Refuse(None)) => self.reject(reply).await,
            (Requester::Other(reply), Admission::Dispatch(id, _) | Admission::Hold { id, .. }) => {
                reply.answer(unroutable(&id)).await;
            }
        }
        true
    }

    async fn apply_admission(
        self: &Arc<Self>,
        handle: RequestHandle,
        admission: Admission,
        context: SendContext,
        holds: &mut Holds,
    ) {
        match admission {
            Admission::Dispatch(id, permit) => {
                self.renew_session().await;
                if let Some(snapshot) = &context.snapshot
                    && let Err(why) = self.check_unchanged(snapshot).await
                {
                    return self.refuse(handle, Some(Refusal::unrecorded(why).to_frame(&id))).await;
                }
                self.in_flight.with(handle, |call| call.amendment = permit.amendment().cloned());
                self.dispatch(handle, permit.into(), context).await;
            }
            Admission::Hold { id, progress_token, held } => {
                self.in_flight.with(handle, |pending| pending.stage = Stage::Held);
                let context = SendContext { queue_space: None, ..context };
                holds.add(HeldCall { handle, id, progress_token, context }, held, self).await;
            }
            Admission::Pass(request) => {
                self.renew_session().await;
                self.dispatch(handle, request.into(), context).await;
            }
            Admission::Refuse(answer) => self.refuse(handle, answer).await,
        }
    }

    async fn dispatch(
        self: &Arc<Self>,
        handle: RequestHandle,
        request: Admitted,
        context: SendContext,
    ) {
        if self.in_flight.with(handle, |pending| pending.stage = Stage::Sent).is_none() {
            return;
        }
        match &self.connection {
            Connection::Process(input) => {
                if input.send(request).await.is_err() {
                    self.fail(handle, "The server is no longer reading requests.", None).await;
                }
            }
            Connection::Http(exchanges) => {
                exchanges.send_request(self, handle, request, context).await
            }
        }
    }

    async fn pass(
        self: &Arc<Self>,
        message: OtherMessage,
        reply: ReplyTo,
        context: SendContext,
        holds: &mut Holds,
    ) {
        let handles = match message.role() {
            Role::OneWay => return self.notify(message.into(), reply, context.version).await,
            Role::Cancellation(id) => self.in_flight.by_client_id(id),
            Role::Request(id) | Role::Subscription(id) => {
                return reply.answer(unroutable(id)).await;
            }
        };
        match *handles.as_slice() {
            [] if self.is_exclusive() => self.notify(message.into(), reply, context.version).await,
            [handle] => self.cancel(handle, Some(message), holds).await,
            // One client must not cancel another's request that happens to have the same id.
            _ if self.client.sharing == Sharing::Sessionless => {}
            _ => {
                for handle in handles {
                    self.cancel(handle, None, holds).await;
                }
            }
        }
    }

    /// `notification` is the client's own cancellation, if it sent one.
    async fn cancel(
        self: &Arc<Self>,
        handle: RequestHandle,
        notification: Option<OtherMessage>,
        holds: &mut Holds,
    ) {
        holds.withdraw(|held| held == handle);
        let pending = self.in_flight.give_up(handle);
        let Some(mut pending) = pending.filter(|pending| pending.stage == Stage::Sent) else {
            return;
        };
        if let Some(exchange) = pending.exchange.take() {
            exchange.disconnect().await;
            // A stateless server treats the disconnection as the cancellation.
            if pending.is_stateless {
                return;
            }
        }
        let mut notification = notification.filter(|_| pending.id.alias.is_none());
        if notification.is_none() {
            let params = format!(r#"{{"requestId":{}}}"#, pending.id.sent().raw);
            notification = self.admit_own(compose::notification(CANCELLED, &params)).await;
        }
        if let Some(notification) = notification {
            self.notify(notification.into(), ReplyTo::discard(), None).await;
        }
    }
}

/// The error for a request with too many fields to be parsed for routing. Its answer could not be
/// matched to it.
fn unroutable(id: &Id) -> Bytes {
    compose::error(Some(id), compose::INVALID_REQUEST, "The request has too many fields.")
}

//! The calls that wait for approval, while the rest go on.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::log_line;
use firewall_client::link::Link;
use firewall_client::permit::{Held, Permit};
use firewall_wire::compose;
use firewall_wire::message::Id;
use firewall_wire::reply::Refusal;
use tokio::task::{self, AbortHandle, JoinSet};

use super::Shared;
use super::in_flight::RequestHandle;
use super::requests::SendContext;
use crate::sink::Delivery;

/// Far below the timeouts that clients reset on progress.
pub const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// A kernel that is not told in this time finds out by itself.
const WITHDRAWAL_DEADLINE: Duration = Duration::from_secs(2);

pub struct Holds {
    link: Arc<Link>,
    waiting: HashMap<task::Id, Waiting>,
    waits: JoinSet<Result<Permit, Refusal>>,
    withdrawals: JoinSet<()>,
}

pub struct Ended {
    task: task::Id,
    outcome: Result<Permit, Refusal>,
}

pub struct HeldCall {
    pub handle: RequestHandle,
    pub id: Id,
    pub progress_token: Option<Id>,
    pub context: SendContext,
}

struct Waiting {
    call: HeldCall,
    reports: u32,
    held: Held,
    wait: AbortHandle,
}

impl Holds {
    pub fn new(link: Arc<Link>) -> Self {
        Self { link, waiting: HashMap::new(), waits: JoinSet::new(), withdrawals: JoinSet::new() }
    }

    pub async fn add(&mut self, call: HeldCall, held: Held, shared: &Shared) {
        log_line("held", format_args!("{}: {}", held.id, held.reason));
        let (link, pending) = (Arc::clone(&self.link), held.clone());
        let wait = self.waits.spawn(async move { link.wait(&pending).await });
        let entry = self.waiting.entry(wait.id());
        entry.or_insert(Waiting { call, reports: 0, held, wait }).report(shared).await;
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The next wait to end. Until it is claimed, its call can still be cancelled.
    pub async fn next(&mut self) -> Option<Ended> {
        let (task, outcome) = self.waits.join_next_with_id().await?.unwrap_or_else(|failure| {
            (failure.id(), Err(Refusal::unrecorded("The wait for approval failed.")))
        });
        Some(Ended { task, outcome })
    }

    /// `None` if the call was cancelled, even though it was approved.
    pub fn claim(&mut self, ended: Ended) -> Option<(HeldCall, Result<Permit, Refusal>)> {
        Some((self.waiting.remove(&ended.task)?.call, ended.outcome))
    }

    pub async fn report_progress(&mut self, shared: &Shared) {
        for waiting in self.waiting.values_mut() {
            waiting.report(shared).await;
        }
    }

    pub fn withdraw(&mut self, is_selected: impl Fn(RequestHandle) -> bool) -> Vec<HeldCall> {
        while self.withdrawals.try_join_next().is_some() {}
        let mut calls = Vec::new();
        for (_, waiting) in self.waiting.extract_if(|_, waiting| is_selected(waiting.call.handle)) {
            waiting.wait.abort();
            let link = Arc::clone(&self.link);
            self.withdrawals.spawn(async move { link.withdraw(waiting.held.id).await });
            calls.push(waiting.call);
        }
        calls
    }
}

impl Shared {
    /// Withdraws and answers every held call.
    pub(super) async fn close_holds(&self, holds: &mut Holds) {
        let calls = holds.withdraw(|_| true);
        let closing = async { while holds.withdrawals.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(WITHDRAWAL_DEADLINE, closing).await;
        let refusal = Refusal::unrecorded("It was waiting for approval when the connection ended.");
        for call in calls {
            self.refuse(call.handle, Some(refusal.to_frame(&call.id))).await;
        }
    }
}

impl Waiting {
    async fn report(&mut self, shared: &Shared) {
        let HeldCall { handle, progress_token: Some(token), .. } = &self.call else { return };
        let Some(sink) = shared.in_flight.sink(*handle) else { return };
        let name = shared.in_flight.with(*handle, |pending| pending.token.clone()).flatten();
        let token = name.as_ref().map_or(token, |name| &name.original);
        self.reports += 1;
        // Progress must rise, and the server's own may follow, so this stays well below 1.
        let progress = f64::from(self.reports) / 1e6;
        let message = format!("Waiting for approval {}. {}", self.held.id, self.held.reason);
        sink.send(Delivery::Message(compose::progress(token, progress, &message))).await;
    }
}

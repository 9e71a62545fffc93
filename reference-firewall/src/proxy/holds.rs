//! The calls that wait for approval, while the rest go on.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{self, AbortHandle, JoinSet};

use super::client::Client;
use crate::enforcer::link::Link;
use crate::enforcer::permit::{Held, Permit};
use crate::error::tell;
use crate::wire::message::{Id, IdKey};
use crate::wire::reply::{self, Refusal};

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

struct Waiting {
    request: Id,
    progress_token: Option<Id>,
    reports: u32,
    held: Held,
    wait: AbortHandle,
}

impl Holds {
    pub fn new(link: Arc<Link>) -> Self {
        Self { link, waiting: HashMap::new(), waits: JoinSet::new(), withdrawals: JoinSet::new() }
    }

    pub async fn add(
        &mut self,
        request: Id,
        progress_token: Option<Id>,
        held: Held,
        client: &Client,
    ) -> io::Result<()> {
        tell("held", format_args!("{}: {}", held.id, held.reason));
        let (link, awaited) = (Arc::clone(&self.link), held.clone());
        let wait = self.waits.spawn(async move { link.wait(&awaited).await });
        let entry = self.waiting.entry(wait.id());
        entry
            .or_insert(Waiting { request, progress_token, reports: 0, held, wait })
            .report(client)
            .await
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
    pub fn claim(&mut self, ended: Ended) -> Option<(Id, Result<Permit, Refusal>)> {
        Some((self.waiting.remove(&ended.task)?.request, ended.outcome))
    }

    pub async fn report_progress(&mut self, client: &Client) -> io::Result<()> {
        for waiting in self.waiting.values_mut() {
            waiting.report(client).await?;
        }
        Ok(())
    }

    /// False if no such request is held.
    pub fn cancel(&mut self, key: &IdKey) -> bool {
        !self.withdraw(|request| request.key == *key).is_empty()
    }

    /// Withdraws and answers every held call.
    pub async fn close(&mut self, client: &Client) {
        let requests = self.withdraw(|_| true);
        let closing = async { while self.withdrawals.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(WITHDRAWAL_DEADLINE, closing).await;
        let refusal = Refusal::unrecorded("It was waiting for approval when the connection ended.");
        for request in requests {
            let _ = client.send(refusal.to_frame(&request).as_bytes()).await;
        }
    }

    fn withdraw(&mut self, chosen: impl Fn(&Id) -> bool) -> Vec<Id> {
        while self.withdrawals.try_join_next().is_some() {}
        let mut requests = Vec::new();
        for (_, waiting) in self.waiting.extract_if(|_, waiting| chosen(&waiting.request)) {
            waiting.wait.abort();
            let link = Arc::clone(&self.link);
            self.withdrawals.spawn(async move { link.withdraw(waiting.held.id).await });
            requests.push(waiting.request);
        }
        requests
    }
}

impl Waiting {
    async fn report(&mut self, client: &Client) -> io::Result<()> {
        let Some(token) = &self.progress_token else { return Ok(()) };
        self.reports += 1;
        // Progress must rise, and the server's own may follow, so this stays well below 1.
        let progress = f64::from(self.reports) / 1e6;
        let message = format!("Waiting for approval {}. {}", self.held.id, self.held.reason);
        client.send(reply::progress(token, progress, &message).as_bytes()).await
    }
}

//! The kernels that a bundle lists. They share one store, so any of them may answer.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use firewall_base::error::{Context, Error, Result};
use tokio::task::JoinSet;
use tonic::transport::{Channel, Endpoint};

/// How long a kernel has to itself, before the next one is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);
/// Together they bound the time in which a kernel that has fallen silent is given up.
const PING_INTERVAL: Duration = Duration::from_millis(400);
const PING_DEADLINE: Duration = Duration::from_millis(800);
const UNREACHABLE: &str = "it cannot be reached or is not authentic";

pub struct Kernels {
    endpoints: Vec<Endpoint>,
    /// Each connection starts with another kernel, which spreads the callers and leaves a failing one.
    turn: AtomicUsize,
}

impl Kernels {
    pub(crate) fn new(mut endpoints: Vec<Endpoint>) -> Self {
        if endpoints.len() > 1 {
            let watched = |endpoint: Endpoint| {
                endpoint.http2_keep_alive_interval(PING_INTERVAL).keep_alive_timeout(PING_DEADLINE)
            };
            endpoints = endpoints.into_iter().map(watched).collect();
        }
        Self { endpoints, turn: AtomicUsize::new(std::process::id() as usize) }
    }

    pub(crate) fn count(&self) -> usize {
        self.endpoints.len()
    }

    pub async fn connect(&self) -> Result<Channel> {
        let first = self.turn.fetch_add(1, Ordering::Relaxed) % self.count().max(1);
        let mut untried = self.endpoints.iter().cycle().skip(first).take(self.count()).cloned();
        let (mut attempts, mut failure) = (JoinSet::new(), Error::new(UNREACHABLE));
        loop {
            if let Some(endpoint) = untried.next() {
                attempts.spawn(async move { endpoint.connect().await.context(UNREACHABLE) });
            }
            match tokio::time::timeout(HEAD_START, attempts.join_next()).await {
                Ok(Some(Ok(Ok(channel)))) => return Ok(channel),
                Ok(Some(Ok(Err(error)))) => failure = error,
                Ok(None) => return Err(failure),
                Ok(Some(Err(_))) | Err(_) => {}
            }
        }
    }
}

//! The client's side of the proxy: its output, and the requests that it is waiting on.

use std::collections::HashMap;
use std::io;

use tokio::io::{BufWriter, Stdout};
use tokio::sync::{Mutex, watch};

use super::upstream::write_line;
use crate::wire::message::{Id, IdKey};
use crate::wire::reply::{self, Amendment};

/// Requests that a server may leave unanswered before more are turned away.
pub const MAX_IN_FLIGHT: usize = 65_536;

pub struct Client {
    output: Mutex<BufWriter<Stdout>>,
    in_flight: watch::Sender<InFlight>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    UntilAnswered,
    /// Nothing waits for it at shutdown.
    OpenEnded,
}

/// A request that the server has yet to answer.
pub struct Awaited {
    pub id: Id,
    pub lifetime: Lifetime,
    pub amendment: Option<Amendment>,
}

#[derive(Default)]
struct InFlight {
    /// Ids can share a key: a client may reuse one, or use integers that a double cannot tell apart.
    requests: HashMap<IdKey, Vec<Awaited>>,
    count: usize,
}

impl Client {
    pub fn new() -> Self {
        Self {
            output: Mutex::new(BufWriter::new(tokio::io::stdout())),
            in_flight: watch::Sender::default(),
        }
    }

    pub async fn send(&self, frame: &[u8]) -> io::Result<()> {
        write_line(&mut *self.output.lock().await, frame).await
    }

    /// Notes a request that is about to go to the server. False if there are too many.
    pub fn expect(&self, awaited: Awaited) -> bool {
        self.in_flight.send_if_modified(|in_flight| {
            let room = in_flight.count < MAX_IN_FLIGHT;
            if room {
                in_flight.count += 1;
                in_flight.requests.entry(awaited.id.key.clone()).or_default().push(awaited);
            }
            room
        })
    }

    /// Ends the wait for a request. `None` if the server was never sent it, or already answered.
    pub fn settle(&self, key: &IdKey) -> Option<Awaited> {
        let mut settled = None;
        self.in_flight.send_if_modified(|in_flight| {
            let Some(mut sharing) = in_flight.requests.remove(key) else { return false };
            settled = sharing.pop();
            in_flight.count -= 1;
            if !sharing.is_empty() {
                in_flight.requests.insert(key.clone(), sharing);
            }
            true
        });
        settled
    }

    pub async fn all_answered(&self) {
        let done = |in_flight: &InFlight| {
            in_flight
                .requests
                .values()
                .flatten()
                .all(|awaited| awaited.lifetime == Lifetime::OpenEnded)
        };
        let _ = self.in_flight.subscribe().wait_for(done).await;
    }

    /// Answers every request in flight with an error, so that the client waits for none.
    pub async fn fail_all(&self, why: &str) -> io::Result<()> {
        for Awaited { id, .. } in
            self.in_flight.send_replace(InFlight::default()).requests.into_values().flatten()
        {
            self.send(reply::failure(&id, why).as_bytes()).await?;
        }
        Ok(())
    }
}

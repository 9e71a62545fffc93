//! A client's conversation with one server, or with several as one.

use std::process::ExitCode;
use std::sync::Arc;

use bytes::Bytes;
use firewall_base::error::Result;
use firewall_wire::compose::{self, INTERNAL_ERROR};
use firewall_wire::outline::{self, Outline};
use firewall_wire::revision::WITH_BATCHES;
use firewall_wire::{MAX_SERVER_FRAME, raw};
use tokio::sync::mpsc;

use crate::channel::{Carriage, Channel, Seat, Sharing, Stop};
use crate::gateway::Gateway;
use crate::outlet::{Delivery, Origin, Outlet, PinStatus, Reply};
use crate::principal::Principal;
use crate::upstream::Server;

/// A longer batch is refused whole.
const MAX_BATCH: usize = 1024;

pub struct Session {
    servers: Servers,
    standing: Arc<PinStatus>,
}

enum Servers {
    One(Channel),
    Several(Arc<Gateway>),
}

impl Session {
    pub fn start(
        principal: &Arc<Principal>,
        servers: &[Arc<Server>],
        sharing: Sharing,
    ) -> Result<Self> {
        let standing = Arc::<PinStatus>::default();
        let seat = Seat { principal: Arc::clone(principal), standing: standing.clone(), sharing };
        let servers = match servers {
            [server] => Servers::One(Channel::open(server, seat, None)?),
            _ => Servers::Several(Gateway::start(servers, seat)?),
        };
        Ok(Self { servers, standing })
    }

    pub fn standing(&self) -> &PinStatus {
        &self.standing
    }

    /// Returns once the frame has its place in line. What comes of it goes to `outlet`.
    pub async fn submit(&self, frame: Bytes, outlet: Outlet, carriage: Carriage) {
        let Some(members) = self.split(&frame).await else {
            return self.submit_one(frame, outlet, carriage).await;
        };
        let (tributary, deliveries) = outlet.tributary();
        tokio::spawn(answer_as_one(deliveries, outlet));
        for member in members {
            self.submit_one(member, tributary.clone(), carriage.clone()).await;
        }
    }

    /// Cancels what was asked by an HTTP request whose client has gone.
    pub async fn abandon(&self, origin: Origin) {
        match &self.servers {
            Servers::One(channel) => channel.abandon(origin).await,
            Servers::Several(gateway) => gateway.abandon(origin).await,
        }
    }

    /// The revision that `initialize` agreed on.
    pub async fn revision(&self) -> Option<String> {
        match &self.servers {
            Servers::One(channel) => channel.revision().await,
            Servers::Several(gateway) => gateway.revision(),
        }
    }

    /// False if the only server has said that it has no stream for messages of its own.
    pub fn offers_stream(&self) -> bool {
        match &self.servers {
            Servers::One(channel) => channel.offers_stream(),
            Servers::Several(_) => true,
        }
    }

    /// Withdraws held calls, and waits for the answers to all others.
    pub async fn finish(&self) {
        match &self.servers {
            Servers::One(channel) => channel.finish().await,
            Servers::Several(gateway) => gateway.finish().await,
        }
    }

    /// Waits until there is no server left to talk to.
    pub async fn ended(&self) {
        match &self.servers {
            Servers::One(channel) => drop(channel.ended().await),
            Servers::Several(gateway) => gateway.stopped().await,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(&self.servers, Servers::One(channel) if channel.has_ended())
    }

    /// Ends every server, and returns the status of the only one.
    pub async fn stop(&self, stop: Stop) -> ExitCode {
        let status = match &self.servers {
            Servers::One(channel) => {
                channel.stop(stop);
                channel.ended().await
            }
            Servers::Several(gateway) => {
                gateway.stop(stop).await;
                ExitCode::SUCCESS
            }
        };
        self.standing.attach(None);
        status
    }

    /// The members of a batch, where one is allowed. Elsewhere the gate refuses it.
    async fn split(&self, frame: &Bytes) -> Option<Vec<Bytes>> {
        if !outline::is_batch(frame) || self.revision().await? != WITH_BATCHES {
            return None;
        }
        let members = raw::items(std::str::from_utf8(frame).ok()?).ok()?;
        // Copies, since a slice would keep the whole batch in memory and count only as itself.
        let copy = |member: &&str| Bytes::copy_from_slice(member.as_bytes());
        (1..=MAX_BATCH).contains(&members.len()).then(|| members.iter().map(copy).collect())
    }

    async fn submit_one(&self, frame: Bytes, outlet: Outlet, carriage: Carriage) {
        match &self.servers {
            Servers::One(channel) => channel.submit(frame, Reply::Client(outlet), carriage).await,
            Servers::Several(gateway) => gateway.submit(frame, outlet, carriage).await,
        }
    }
}

/// Gathers the answers to a batch, and lets all else through meanwhile.
async fn answer_as_one(mut deliveries: mpsc::Receiver<Delivery>, outlet: Outlet) {
    let mut batch = Vec::new();
    while let Some(delivery) = deliveries.recv().await {
        match delivery {
            Delivery::Answer(answer) => {
                let mut frame = answer.frame;
                if batch.len() + frame.len() > MAX_SERVER_FRAME {
                    let id = Outline::read(&frame).and_then(|answer| answer.top.id("id"));
                    let why = "The server answered, but the batch has no room left for the answer.";
                    frame = compose::error(id.as_ref(), INTERNAL_ERROR, why);
                }
                batch.push(if batch.is_empty() { b'[' } else { b',' });
                batch.extend_from_slice(&frame);
            }
            Delivery::Message(_) => drop(outlet.send(delivery).await),
            Delivery::Streaming | Delivery::Rejected(..) => {}
        }
    }
    if !batch.is_empty() {
        batch.push(b']');
        outlet.answer(Bytes::from(batch)).await;
    }
}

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

use crate::channel::{Channel, ClientContext, ClientTransport, Sharing, Stop};
use crate::gateway::Gateway;
use crate::principal::Principal;
use crate::sink::{Delivery, ReplyTo, Sink, SourceId, StandaloneStream};
use crate::upstream::Server;

/// A longer batch is refused whole.
const MAX_BATCH: usize = 1024;

pub struct Session {
    servers: Servers,
    standalone: Arc<StandaloneStream>,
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
        let standalone = Arc::<StandaloneStream>::default();
        let client = ClientContext {
            principal: Arc::clone(principal),
            standalone: standalone.clone(),
            sharing,
        };
        let servers = match servers {
            [server] => Servers::One(Channel::open(server, client, None)?),
            _ => Servers::Several(Gateway::start(servers, client)?),
        };
        Ok(Self { servers, standalone })
    }

    pub fn standalone(&self) -> &StandaloneStream {
        &self.standalone
    }

    /// Returns once the frame is queued. Its answer goes to `sink`.
    pub async fn submit(&self, frame: Bytes, sink: Sink, transport: ClientTransport) {
        let Some(messages) = self.split(&frame).await else {
            return self.submit_one(frame, sink, transport).await;
        };
        let (intermediate, deliveries) = sink.intermediate();
        tokio::spawn(collect_batch_answers(deliveries, sink));
        for message in messages {
            self.submit_one(message, intermediate.clone(), transport.clone()).await;
        }
    }

    /// Cancels what was asked by an HTTP request whose client has gone.
    pub async fn abandon(&self, source: SourceId) {
        match &self.servers {
            Servers::One(channel) => channel.abandon(source).await,
            Servers::Several(gateway) => gateway.abandon(source).await,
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
        self.standalone.attach(None);
        status
    }

    /// The messages of a batch, if the revision allows batches. Otherwise the gate refuses it.
    async fn split(&self, frame: &Bytes) -> Option<Vec<Bytes>> {
        if !outline::is_batch(frame) || self.revision().await? != WITH_BATCHES {
            return None;
        }
        let messages = raw::items(std::str::from_utf8(frame).ok()?).ok()?;
        // Copies, since a slice would keep the whole batch in memory and count only as itself.
        let copy = |message: &&str| Bytes::copy_from_slice(message.as_bytes());
        (1..=MAX_BATCH).contains(&messages.len()).then(|| messages.iter().map(copy).collect())
    }

    async fn submit_one(&self, frame: Bytes, sink: Sink, transport: ClientTransport) {
        match &self.servers {
            Servers::One(channel) => channel.submit(frame, ReplyTo::Client(sink), transport).await,
            Servers::Several(gateway) => gateway.submit(frame, sink, transport).await,
        }
    }
}

/// Gathers the answers to a batch, and lets all else through meanwhile.
async fn collect_batch_answers(mut deliveries: mpsc::Receiver<Delivery>, sink: Sink) {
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
            Delivery::Message(_) => drop(sink.send(delivery).await),
            Delivery::Streaming | Delivery::Rejected(..) => {}
        }
    }
    if !batch.is_empty() {
        batch.push(b']');
        sink.answer(Bytes::from(batch)).await;
    }
}

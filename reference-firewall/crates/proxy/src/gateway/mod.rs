//! Several servers that appear as one. Each has a channel and a gate of its own, and is asked and
//! reviewed under its own names.

mod backend;
mod handshake;
mod listen;
pub mod lists;
pub mod namespace;
mod resources;
mod routing;
mod schema;
mod shortfall;
mod tool_names;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use firewall_base::error::{Error, Result};
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, ClientMeta, INVALID_PARAMS, METHOD_NOT_FOUND};
use firewall_wire::message::{ClientMessage, Id, IdKey};
use firewall_wire::method::LISTEN;
use firewall_wire::outline::Outline;
use firewall_wire::revision::{CANCELLED, INITIALIZE, INITIALIZED, PROGRESS};
use tokio::sync::{broadcast, watch};

use self::backend::Backend;
use self::handshake::Handshake;
use self::lists::List;
use self::namespace::{Claims, Namespace};
pub use self::namespace::{check_server_name, split as split_name};
use self::shortfall::Shortfall;
use crate::channel::{ClientContext, ClientTransport, Sharing, Stop};
use crate::sink::{ReplyTo, Sink, SourceId};
use crate::upstream::Server;

/// How many list changes a slow subscriber may fall behind by.
const CHANGE_BACKLOG: usize = 16;
const CANCELLATION_BACKLOG: usize = 256;

pub struct Gateway {
    client: ClientContext,
    backends: Vec<Arc<Backend>>,
    claims: Arc<Claims>,
    handshake: tokio::sync::Mutex<Handshake>,
    revision: Mutex<Option<String>>,
    /// Announces the lists that have changed because a server answered late.
    list_changes: broadcast::Sender<List>,
    /// The ids of the requests that the client cancels, for those that wait to be routed.
    cancellations: broadcast::Sender<IdKey>,
    /// What each list lacked when it was last shown.
    shortfalls: Mutex<HashMap<List, Shortfall>>,
    /// Has one receiver for each request that the gateway is answering itself.
    in_progress: watch::Sender<()>,
    is_stopped: watch::Sender<bool>,
}

/// Answers one of the client's requests.
struct Responder {
    id: Id,
    client_meta: ClientMeta,
    is_stateless: bool,
    sink: Sink,
}

impl Gateway {
    /// Fails only if no server starts.
    pub fn start(servers: &[Arc<Server>], client: ClientContext) -> Result<Arc<Self>> {
        let claims = Arc::<Claims>::default();
        let backend = |server: &Arc<Server>| {
            let name = server.name.clone().unwrap_or_default();
            let namespace = Arc::new(Namespace::new(name, Arc::clone(&claims)));
            Arc::new(Backend::start(Arc::clone(server), namespace, &client))
        };
        let backends: Vec<_> = servers.iter().map(backend).collect();
        if backends.iter().all(|backend| backend.channel().is_none()) {
            return Err(Error::new("none of the servers could be started"));
        }
        Ok(Arc::new(Self {
            client,
            backends,
            claims,
            handshake: tokio::sync::Mutex::default(),
            revision: Mutex::default(),
            list_changes: broadcast::Sender::new(CHANGE_BACKLOG),
            cancellations: broadcast::Sender::new(CANCELLATION_BACKLOG),
            shortfalls: Mutex::default(),
            in_progress: watch::Sender::default(),
            is_stopped: watch::Sender::default(),
        }))
    }

    pub async fn submit(self: &Arc<Self>, frame: Bytes, sink: Sink, transport: ClientTransport) {
        let frame = match transport {
            ClientTransport::Stdio => frame,
            _ if Outline::read(&frame).is_some() => firewall_wire::outline::to_single_line(frame),
            _ => frame,
        };
        // Routing depends on how the message is parsed, so it must be unambiguous.
        let is_clear = ClientMessage::read(frame.clone()).is_ok();
        let Some(message) = Outline::read(&frame).filter(|_| is_clear) else {
            let refusal = self.client.principal.refuse(frame.clone()).await;
            if let Some(refusal) = refusal {
                sink.answer(refusal).await;
            }
            return;
        };
        let Some(id) = message.request_id() else {
            return self.forward_one_way(&frame, &message, transport).await;
        };
        self.restart().await;
        let (client_meta, is_stateless) = (ClientMeta::of(&message), message.is_stateless());
        let responder = Responder { id, client_meta, is_stateless, sink };
        let params = || message.top.get("params").unwrap_or("{}").to_owned();
        let gateway = Arc::clone(self);
        match (message.method(), is_stateless) {
            (INITIALIZE, false) if self.client.sharing == Sharing::OneClient => {
                self.initialize(responder, params()).await;
            }
            ("ping", false) => responder.answer("{}").await,
            ("logging/setLevel", false) => {
                self.spawn(gateway.set_log_level(responder, params()));
            }
            ("server/discover", _) => {
                self.spawn(gateway.discover(responder, params()));
            }
            (LISTEN, _) => self.listen(responder, &frame, &message, transport).await,
            (method, _) => match List::from_method(method) {
                Some(_) if message.params.get("cursor").is_some() => {
                    responder.fail(INVALID_PARAMS, "The cursor is not valid.").await;
                }
                Some(list) => self.spawn(gateway.list(list, responder)),
                None => self.route(responder, &frame, &message, transport).await,
            },
        }
    }

    pub async fn abandon(&self, source: SourceId) {
        let abandoning: Vec<_> = self
            .channels()
            .map(|channel| tokio::spawn(async move { channel.abandon(source).await }))
            .collect();
        for task in abandoning {
            let _ = task.await;
        }
    }

    pub fn revision(&self) -> Option<String> {
        lock(&self.revision).clone()
    }

    pub async fn finish(&self) {
        self.in_progress.closed().await;
        let finishing: Vec<_> = self
            .channels()
            .map(|channel| tokio::spawn(async move { channel.finish().await }))
            .collect();
        for task in finishing {
            let _ = task.await;
        }
    }

    pub async fn stop(&self, stop: Stop) {
        let channels: Vec<_> =
            self.backends.iter().filter_map(|backend| backend.retire()).collect();
        channels.iter().for_each(|channel| channel.stop(stop));
        for channel in channels {
            channel.ended().await;
        }
        self.is_stopped.send_replace(true);
    }

    pub async fn stopped(&self) {
        let _ = self.is_stopped.subscribe().wait_for(|&is_stopped| is_stopped).await;
    }

    /// Passes on a notification or a response.
    async fn forward_one_way(
        &self,
        frame: &Bytes,
        message: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let recipients: Vec<_> = match message.method.as_deref() {
            Some(INITIALIZED) => return self.forward_initialized(frame).await,
            Some(CANCELLED) => {
                // Clients with no session choose the same ids, and cancel by leaving.
                let id = message.params.id("requestId");
                if let Some(id) = id.filter(|_| self.client.sharing == Sharing::OneClient) {
                    let _ = self.cancellations.send(id.key);
                }
                // Only the channel that has the request lets it through.
                self.backends.iter().collect()
            }
            Some("notifications/roots/list_changed") => {
                self.backends.iter().filter(|backend| backend.is_serving()).collect()
            }
            None | Some(PROGRESS | "notifications/tasks/status") => {
                return self.reply_to_server(frame, message, transport).await;
            }
            // Nothing says which server it is for, and it may be private to one.
            Some(_) => return,
        };
        for channel in recipients.into_iter().filter_map(|backend| backend.channel()) {
            channel.submit(frame.clone(), ReplyTo::discard(), transport.clone()).await;
        }
    }

    fn channels(&self) -> impl Iterator<Item = Arc<crate::channel::Channel>> {
        self.backends.iter().filter_map(|backend| backend.channel())
    }

    fn backend(&self, name: &str) -> Option<&Arc<Backend>> {
        self.backends.iter().find(|backend| backend.name() == name)
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let counted = self.in_progress.subscribe();
        tokio::spawn(async move {
            work.await;
            drop(counted);
        });
    }

    /// Tells the client that a list has changed.
    async fn announce(&self, list: List) {
        let Some(method) = list.change_notification() else { return };
        let _ = self.list_changes.send(list);
        if self.revision().is_some() {
            self.client.standalone.send(compose::notification(method, "{}")).await;
        }
    }
}

impl Responder {
    async fn answer(self, result: &str) {
        self.sink.answer(compose::result(&self.id, result)).await;
    }

    async fn fail(self, code: i32, why: &str) {
        self.sink.answer(compose::error(Some(&self.id), code, why)).await;
    }

    /// Answers with a server's reviewed error.
    async fn relay(self, error: &str) {
        self.sink.answer(compose::relayed_error(Some(&self.id), error)).await;
    }

    async fn not_found(self) {
        self.fail(METHOD_NOT_FOUND, "Method not found").await;
    }
}

//! Several servers that appear as one. Each has a channel and a gate of its own, and is asked and
//! reviewed under its own names.

mod handshake;
mod listen;
pub mod lists;
mod member;
pub mod namespace;
mod resources;
mod routing;
mod shape;

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use firewall_base::error::{Error, Result};
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, INVALID_PARAMS, Introduction, METHOD_NOT_FOUND};
use firewall_wire::message::{ClientMessage, Id};
use firewall_wire::method::LISTEN;
use firewall_wire::outline::Outline;
use firewall_wire::revision::{CANCELLED, INITIALIZE, INITIALIZED, PROGRESS};
use tokio::sync::{broadcast, watch};

use self::handshake::Handshake;
use self::lists::List;
use self::member::Member;
use self::namespace::{Claims, Namespace};
pub use self::namespace::{check_server_name, split as split_name};
use crate::channel::{Carriage, Seat, Sharing, Stop};
use crate::outlet::{Origin, Outlet, Reply};
use crate::upstream::Server;

/// Changes that a slow subscriber may have yet to hear of.
const NEWS_BACKLOG: usize = 16;

pub struct Gateway {
    seat: Seat,
    members: Vec<Arc<Member>>,
    claims: Arc<Claims>,
    handshake: tokio::sync::Mutex<Handshake>,
    revision: Mutex<Option<String>>,
    /// The lists that a server has joined late.
    news: broadcast::Sender<List>,
    /// Has one receiver for each request that the gateway is answering itself.
    at_work: watch::Sender<()>,
    is_stopped: watch::Sender<bool>,
}

/// A request that the gateway answers, from what all its servers say.
struct Question {
    id: Id,
    introduction: Introduction,
    is_stateless: bool,
    outlet: Outlet,
}

impl Gateway {
    /// Fails only if no server starts.
    pub fn start(servers: &[Arc<Server>], seat: Seat) -> Result<Arc<Self>> {
        let claims = Arc::<Claims>::default();
        let member = |server: &Arc<Server>| {
            let name = server.name.clone().unwrap_or_default();
            let namespace = Arc::new(Namespace::new(name, Arc::clone(&claims)));
            Arc::new(Member::start(Arc::clone(server), namespace, &seat))
        };
        let members: Vec<_> = servers.iter().map(member).collect();
        if members.iter().all(|member| member.channel().is_none()) {
            return Err(Error::new("none of the servers could be started"));
        }
        Ok(Arc::new(Self {
            seat,
            members,
            claims,
            handshake: tokio::sync::Mutex::default(),
            revision: Mutex::default(),
            news: broadcast::Sender::new(NEWS_BACKLOG),
            at_work: watch::Sender::default(),
            is_stopped: watch::Sender::default(),
        }))
    }

    pub async fn submit(self: &Arc<Self>, frame: Bytes, outlet: Outlet, carriage: Carriage) {
        let frame = match carriage {
            Carriage::Stdio => frame,
            _ if Outline::read(&frame).is_some() => firewall_wire::outline::on_one_line(frame),
            _ => frame,
        };
        // Choosing a server is a reading too, so it needs the only one.
        let is_clear = ClientMessage::read(frame.clone()).is_ok();
        let Some(message) = Outline::read(&frame).filter(|_| is_clear) else {
            let refusal = self.seat.principal.refuse(frame.clone()).await;
            if let Some(refusal) = refusal {
                outlet.answer(refusal).await;
            }
            return;
        };
        let Some(id) = message.request_id() else {
            return self.log_line(&frame, &message, carriage).await;
        };
        self.revive().await;
        let (introduction, is_stateless) = (Introduction::of(&message), message.is_stateless());
        let question = Question { id, introduction, is_stateless, outlet };
        let params = || message.top.get("params").unwrap_or("{}").to_owned();
        let gateway = Arc::clone(self);
        match (message.method(), is_stateless) {
            (INITIALIZE, false) if self.seat.sharing == Sharing::OneClient => {
                self.initialize(question, params()).await;
            }
            ("ping", false) => question.answer("{}").await,
            ("logging/setLevel", false) => {
                self.spawn(gateway.set_log_level(question, params()));
            }
            ("server/discover", _) => {
                self.spawn(gateway.discover(question, params()));
            }
            (LISTEN, _) => self.listen(question, &frame, &message, carriage).await,
            (method, _) => match List::asked_by(method) {
                Some(_) if message.params.get("cursor").is_some() => {
                    question.fail(INVALID_PARAMS, "The cursor is not valid.").await;
                }
                Some(list) => self.spawn(gateway.list(list, question)),
                None => self.route(question, &frame, &message, carriage).await,
            },
        }
    }

    pub async fn abandon(&self, origin: Origin) {
        let abandoning: Vec<_> = self
            .channels()
            .map(|channel| tokio::spawn(async move { channel.abandon(origin).await }))
            .collect();
        for task in abandoning {
            let _ = task.await;
        }
    }

    pub fn revision(&self) -> Option<String> {
        lock(&self.revision).clone()
    }

    pub async fn finish(&self) {
        self.at_work.closed().await;
        let finishing: Vec<_> = self
            .channels()
            .map(|channel| tokio::spawn(async move { channel.finish().await }))
            .collect();
        for task in finishing {
            let _ = task.await;
        }
    }

    pub async fn stop(&self, stop: Stop) {
        let channels: Vec<_> = self.members.iter().filter_map(|member| member.retire()).collect();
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
    async fn log_line(&self, frame: &Bytes, message: &Outline<'_>, carriage: Carriage) {
        let recipients: Vec<_> = match message.method.as_deref() {
            Some(INITIALIZED) => return self.confirm(frame).await,
            // Only the channel that has the request lets it through.
            Some(CANCELLED) => self.members.iter().collect(),
            Some("notifications/roots/list_changed") => {
                self.members.iter().filter(|member| member.is_serving()).collect()
            }
            None | Some(PROGRESS | "notifications/tasks/status") => {
                return self.reply_to_server(frame, message, carriage).await;
            }
            // Nothing says which server it is for, and it may be private to one.
            Some(_) => return,
        };
        for channel in recipients.into_iter().filter_map(|member| member.channel()) {
            channel.submit(frame.clone(), Reply::unwanted(), carriage.clone()).await;
        }
    }

    fn channels(&self) -> impl Iterator<Item = Arc<crate::channel::Channel>> {
        self.members.iter().filter_map(|member| member.channel())
    }

    fn member(&self, name: &str) -> Option<&Arc<Member>> {
        self.members.iter().find(|member| member.name() == name)
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let counted = self.at_work.subscribe();
        tokio::spawn(async move {
            work.await;
            drop(counted);
        });
    }

    /// Tells the client that a server has joined a list.
    async fn announce(&self, list: List) {
        let Some(method) = list.change_notice() else { return };
        let _ = self.news.send(list);
        if self.revision().is_some() {
            self.seat.standing.send(compose::notification(method, "{}")).await;
        }
    }
}

impl Question {
    async fn answer(self, result: &str) {
        self.outlet.answer(compose::result(&self.id, result)).await;
    }

    async fn fail(self, code: i32, why: &str) {
        self.outlet.answer(compose::error(Some(&self.id), code, why)).await;
    }

    /// Answers with a server's reviewed error.
    async fn relay(self, error: &str) {
        self.outlet.answer(compose::relayed_error(Some(&self.id), error)).await;
    }

    async fn not_found(self) {
        self.fail(METHOD_NOT_FOUND, "Method not found").await;
    }
}

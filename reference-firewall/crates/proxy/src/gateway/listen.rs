//! One `subscriptions/listen`, kept open with every server.

use std::sync::Arc;

use bytes::Bytes;
use firewall_wire::compose;
use firewall_wire::edit::{self, quoted};
use firewall_wire::message::Id;
use firewall_wire::outline::{Fields, Outline, Splice};
use firewall_wire::revision::SUBSCRIPTION_KEY;
use serde_json::{Map, Value};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::task::JoinSet;

use super::backend::{Backend, FanOut, ResultSlot};
use super::lists::List;
use super::namespace::split;
use super::routing::text_of;
use super::{Gateway, Responder};
use crate::channel::ClientTransport;
use crate::sink::{Delivery, ReplyTo, Sink};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const LIST_CHANGED_FILTERS: [(&str, List); 3] = [
    ("toolsListChanged", List::Tools),
    ("promptsListChanged", List::Prompts),
    ("resourcesListChanged", List::Resources),
];
const URIS: &str = "resourceSubscriptions";
const TASKS: &str = "taskIds";

/// The filter that a server agreed to, or else its answer.
type Acknowledgement = Result<Value, Option<Bytes>>;

impl Gateway {
    pub(super) async fn listen(
        self: &Arc<Self>,
        responder: Responder,
        frame: &Bytes,
        request: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let filter = request.params.object("notifications").unwrap_or_default();
        let uris = filter.list(URIS).unwrap_or_default();
        if uris.into_iter().any(|uri| self.needs_listing(&text_of(Some(uri)))) {
            self.list_all_resources(&responder.client_meta).await;
        }
        let (opening, is_open) = watch::channel(false);
        let (mut fan_out, mut relays) = (FanOut::new(), JoinSet::new());
        for backend in &self.backends {
            let Some(channel) = backend.channel() else { continue };
            let mut splice = Splice::new(request.text);
            for key in [URIS, TASKS] {
                let own =
                    self.filter_entries_of(backend, &filter, key).map(|(_, own)| quoted(&own));
                splice.replace(filter.get(key), edit::list(own));
            }
            let (intermediate, deliveries) = responder.sink.intermediate();
            let (slot, sink) = (fan_out.slot(backend), responder.sink.clone());
            relays.spawn(relay(deliveries, slot, is_open.clone(), sink, self.list_changes.clone()));
            let frame = splice.applied_to(frame);
            channel.submit(frame, ReplyTo::Client(intermediate), transport.clone()).await;
        }
        let (gateway, frame, list_changes) =
            (Arc::clone(self), frame.clone(), self.list_changes.subscribe());
        tokio::spawn(async move {
            let results = fan_out.collect(false, Result::is_ok).await;
            let failures: Option<Vec<_>> =
                results.iter().map(|(_, it)| it.as_ref()?.as_ref().err()).collect();
            if let Some(failures) = failures {
                if let Some(answer) = failures.into_iter().flatten().next() {
                    responder.sink.answer(answer.clone()).await;
                }
                return;
            }
            let agreed = gateway.agreed(&frame, &results);
            drop(gateway);
            let params = format!(
                r#"{{"_meta":{},"notifications":{}}}"#,
                meta(&responder.id),
                Value::from(agreed.clone())
            );
            let acknowledgement = compose::notification(ACKNOWLEDGED, &params);
            responder.sink.send(Delivery::Message(acknowledgement)).await;
            opening.send_replace(true);
            follow(responder, &agreed, relays, list_changes).await;
        });
    }

    /// The URIs or tasks of a filter that are this server's: as asked for, and as it knows them.
    fn filter_entries_of(
        &self,
        backend: &Backend,
        filter: &Fields,
        key: &str,
    ) -> impl Iterator<Item = (String, String)> + use<> {
        let owned = |asked: String| {
            let (server, own) = match key {
                URIS => self.locate(&asked).ok().map(|(backend, own)| (backend.name(), own))?,
                _ => split(&asked).map(|(server, own)| (server, own.to_owned()))?,
            };
            (server == backend.name()).then(|| (asked.clone(), own))
        };
        let asked = filter.list(key).unwrap_or_default();
        asked.into_iter().filter_map(|it| owned(text_of(Some(it)))).collect::<Vec<_>>().into_iter()
    }

    fn agreed(
        &self,
        frame: &[u8],
        results: &[(Arc<Backend>, Option<Acknowledgement>)],
    ) -> Map<String, Value> {
        let request = Outline::read(frame);
        let filter = request.and_then(|it| it.params.object("notifications")).unwrap_or_default();
        let mut agreed = Map::new();
        // The gateway itself tells of a server that joins late.
        for (key, _) in
            LIST_CHANGED_FILTERS.into_iter().filter(|(key, _)| filter.get(key) == Some("true"))
        {
            agreed.insert(key.to_owned(), true.into());
        }
        for key in [URIS, TASKS] {
            let mut names = Vec::new();
            for (backend, agreement) in results {
                let granted = agreement.iter().flatten().find_map(|it| it.get(key)?.as_array());
                let is_granted =
                    |own: &str| granted.is_some_and(|it| it.iter().any(|it| it == own));
                let share = self
                    .filter_entries_of(backend, &filter, key)
                    .filter(|(_, own)| is_granted(own));
                names.extend(share.map(|(asked, _)| asked));
            }
            agreed.extend((!names.is_empty()).then(|| (key.to_owned(), names.into())));
        }
        agreed
    }
}

/// Passes on one server's notifications. True if the server ended the subscription itself.
async fn relay(
    mut deliveries: mpsc::Receiver<Delivery>,
    slot: ResultSlot<Acknowledgement>,
    mut is_open: watch::Receiver<bool>,
    sink: Sink,
    list_changes: broadcast::Sender<List>,
) -> bool {
    let (mut slot, mut answer) = (Some(slot), None);
    while let Some(delivery) = deliveries.recv().await {
        let frame = match delivery {
            Delivery::Message(frame) => frame,
            Delivery::Answer(ending) => {
                answer = Some(ending.frame);
                break;
            }
            Delivery::Streaming | Delivery::Rejected(..) => continue,
        };
        let Some(message) = Outline::read(&frame) else { continue };
        if message.method() == ACKNOWLEDGED {
            let filter = message.params.get("notifications").and_then(|it| it.parse().ok());
            if slot.take().is_some_and(|it| it.fill(Ok(filter.unwrap_or_default())).is_err()) {
                LIST_CHANGED_FILTERS
                    .into_iter()
                    .for_each(|(_, list)| drop(list_changes.send(list)));
            }
        } else if slot.is_none() && is_open.wait_for(|&is_open| is_open).await.is_ok() {
            sink.send(Delivery::Message(frame.clone())).await;
        }
    }
    let has_ended = answer.is_some();
    let _ = slot.map(|slot| slot.fill(Err(answer)));
    has_ended
}

/// Tells of servers that join late, until the client or the last server is done.
async fn follow(
    responder: Responder,
    agreed: &Map<String, Value>,
    mut relays: JoinSet<bool>,
    mut list_changes: broadcast::Receiver<List>,
) {
    let meta = meta(&responder.id);
    loop {
        tokio::select! {
            ended = relays.join_next() => match ended {
                Some(Ok(true)) => {}
                // The client has cancelled it.
                Some(_) => return,
                None => break,
            },
            Ok(list) = list_changes.recv() => {
                let wanted = LIST_CHANGED_FILTERS.into_iter().filter(|(key, _)| agreed.contains_key(*key));
                let mut notices = wanted.filter_map(|(_, wanted)| wanted.change_notification());
                if let Some(method) = notices.find(|&method| Some(method) == list.change_notification()) {
                    let notice = compose::notification(method, &format!(r#"{{"_meta":{meta}}}"#));
                    responder.sink.send(Delivery::Message(notice)).await;
                }
            }
            () = responder.sink.closed() => return,
        }
    }
    responder.answer(&format!(r#"{{"resultType":"complete","_meta":{meta}}}"#)).await;
}

fn meta(subscription: &Id) -> String {
    format!(r#"{{"{SUBSCRIPTION_KEY}":{}}}"#, subscription.raw)
}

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

use super::lists::List;
use super::member::{Ballot, Member, Poll};
use super::namespace::split;
use super::routing::text_of;
use super::{Gateway, Question};
use crate::channel::Carriage;
use crate::outlet::{Delivery, Outlet, Reply};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const SWITCHES: [(&str, List); 3] = [
    ("toolsListChanged", List::Tools),
    ("promptsListChanged", List::Prompts),
    ("resourcesListChanged", List::Resources),
];
const URIS: &str = "resourceSubscriptions";
const TASKS: &str = "taskIds";

/// The filter that a server agreed to, or else its answer.
type Agreement = Result<Value, Option<Bytes>>;

impl Gateway {
    pub(super) async fn listen(
        self: &Arc<Self>,
        question: Question,
        frame: &Bytes,
        request: &Outline<'_>,
        carriage: Carriage,
    ) {
        let filter = request.params.object("notifications").unwrap_or_default();
        let uris = filter.list(URIS).unwrap_or_default();
        if uris.into_iter().any(|uri| self.needs_survey(&text_of(Some(uri)))) {
            self.survey_resources(&question.introduction).await;
        }
        let (opening, is_open) = watch::channel(false);
        let (mut poll, mut relays) = (Poll::new(), JoinSet::new());
        for member in &self.members {
            let Some(channel) = member.channel() else { continue };
            let mut splice = Splice::new(request.text);
            for key in [URIS, TASKS] {
                let own = self.share_of(member, &filter, key).map(|(_, own)| quoted(&own));
                splice.replace(filter.get(key), edit::list(own));
            }
            let (tributary, deliveries) = question.outlet.tributary();
            let (ballot, outlet) = (poll.ballot(member), question.outlet.clone());
            relays.spawn(relay(deliveries, ballot, is_open.clone(), outlet, self.news.clone()));
            let frame = splice.applied_to(frame);
            channel.submit(frame, Reply::Client(tributary), carriage.clone()).await;
        }
        let (gateway, frame, news) = (Arc::clone(self), frame.clone(), self.news.subscribe());
        tokio::spawn(async move {
            let tally = poll.close(false, Result::is_ok).await;
            let failures: Option<Vec<_>> =
                tally.iter().map(|(_, it)| it.as_ref()?.as_ref().err()).collect();
            if let Some(failures) = failures {
                if let Some(answer) = failures.into_iter().flatten().next() {
                    question.outlet.answer(answer.clone()).await;
                }
                return;
            }
            let agreed = gateway.agreed(&frame, &tally);
            drop(gateway);
            let params = format!(
                r#"{{"_meta":{},"notifications":{}}}"#,
                meta(&question.id),
                Value::from(agreed.clone())
            );
            let acknowledgement = compose::notification(ACKNOWLEDGED, &params);
            question.outlet.send(Delivery::Message(acknowledgement)).await;
            opening.send_replace(true);
            follow(question, &agreed, relays, news).await;
        });
    }

    /// The URIs or tasks of a filter that are this server's: as asked for, and as it knows them.
    fn share_of(
        &self,
        member: &Member,
        filter: &Fields,
        key: &str,
    ) -> impl Iterator<Item = (String, String)> + use<> {
        let owned = |asked: String| {
            let (server, own) = match key {
                URIS => self.locate(&asked).ok().map(|(member, own)| (member.name(), own))?,
                _ => split(&asked).map(|(server, own)| (server, own.to_owned()))?,
            };
            (server == member.name()).then(|| (asked.clone(), own))
        };
        let asked = filter.list(key).unwrap_or_default();
        asked.into_iter().filter_map(|it| owned(text_of(Some(it)))).collect::<Vec<_>>().into_iter()
    }

    fn agreed(
        &self,
        frame: &[u8],
        tally: &[(Arc<Member>, Option<Agreement>)],
    ) -> Map<String, Value> {
        let request = Outline::read(frame);
        let filter = request.and_then(|it| it.params.object("notifications")).unwrap_or_default();
        let mut agreed = Map::new();
        // The gateway itself tells of a server that joins late.
        for (key, _) in SWITCHES.into_iter().filter(|(key, _)| filter.get(key) == Some("true")) {
            agreed.insert(key.to_owned(), true.into());
        }
        for key in [URIS, TASKS] {
            let mut names = Vec::new();
            for (member, agreement) in tally {
                let granted = agreement.iter().flatten().find_map(|it| it.get(key)?.as_array());
                let is_granted =
                    |own: &str| granted.is_some_and(|it| it.iter().any(|it| it == own));
                let share = self.share_of(member, &filter, key).filter(|(_, own)| is_granted(own));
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
    ballot: Ballot<Agreement>,
    mut is_open: watch::Receiver<bool>,
    outlet: Outlet,
    news: broadcast::Sender<List>,
) -> bool {
    let (mut ballot, mut answer) = (Some(ballot), None);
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
            if ballot.take().is_some_and(|it| it.cast(Ok(filter.unwrap_or_default())).is_err()) {
                SWITCHES.into_iter().for_each(|(_, list)| drop(news.send(list)));
            }
        } else if ballot.is_none() && is_open.wait_for(|&is_open| is_open).await.is_ok() {
            outlet.send(Delivery::Message(frame.clone())).await;
        }
    }
    let has_ended = answer.is_some();
    let _ = ballot.map(|ballot| ballot.cast(Err(answer)));
    has_ended
}

/// Tells of servers that join late, until the client or the last server is done.
async fn follow(
    question: Question,
    agreed: &Map<String, Value>,
    mut relays: JoinSet<bool>,
    mut news: broadcast::Receiver<List>,
) {
    let meta = meta(&question.id);
    loop {
        tokio::select! {
            ended = relays.join_next() => match ended {
                Some(Ok(true)) => {}
                // The client has cancelled it.
                Some(_) => return,
                None => break,
            },
            Ok(list) = news.recv() => {
                let wanted = SWITCHES.into_iter().filter(|(key, _)| agreed.contains_key(*key));
                let mut notices = wanted.filter_map(|(_, wanted)| wanted.change_notice());
                if let Some(method) = notices.find(|&method| Some(method) == list.change_notice()) {
                    let notice = compose::notification(method, &format!(r#"{{"_meta":{meta}}}"#));
                    question.outlet.send(Delivery::Message(notice)).await;
                }
            }
            () = question.outlet.closed() => return,
        }
    }
    question.answer(&format!(r#"{{"resultType":"complete","_meta":{meta}}}"#)).await;
}

fn meta(subscription: &Id) -> String {
    format!(r#"{{"{SUBSCRIPTION_KEY}":{}}}"#, subscription.raw)
}

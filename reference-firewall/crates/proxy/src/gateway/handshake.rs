//! What the servers say of themselves, merged.

use std::sync::Arc;

use bytes::Bytes;
use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, INTERNAL_ERROR, INVALID_REQUEST, UNSUPPORTED_VERSION};
use firewall_wire::outline::Fields;
use firewall_wire::revision::{INITIALIZE, SERVER_KEY, VERSION_KEY, WITH_SESSIONS, has_sessions};
use serde_json::{Map, Value, json};

use super::lists::List;
use super::member::{Ballot, Member, PinStatus, Poll};
use super::{Gateway, Question};
use crate::channel::{Carriage, Channel, Sharing};
use crate::outlet::Reply;

/// The capabilities that can be routed. The rest are left out, as is any of the wrong type, which
/// would make a client turn down the handshake for every server.
const CAPABILITIES: [&str; 9] = [
    "/tools",
    "/prompts",
    "/resources",
    "/logging",
    "/completions",
    "/tasks",
    "/tasks/list",
    "/tasks/cancel",
    "/tasks/requests/tools/call",
];
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;

/// What the client has said so far, for servers that join later.
#[derive(Default)]
pub struct Handshake {
    params: Option<String>,
    confirmation: Option<Bytes>,
    log_level: Option<String>,
}

/// One server's `result`, or its `error` as JSON.
type Description = Result<Value, Option<String>>;
type Tally = [(Arc<Member>, Option<Description>)];

impl Gateway {
    pub(super) async fn initialize(self: &Arc<Self>, question: Question, params: String) {
        if self.revision().is_some() {
            return question.fail(INVALID_REQUEST, "The session is already initialized.").await;
        }
        let mut poll = Poll::new();
        for member in &self.members {
            member.revive_for_handshake(&self.seat);
            self.greet(member, params.clone(), Some(poll.ballot(member)));
        }
        let tally = poll.close(false, Result::is_ok).await;
        if let Some(error) = common_failure(&tally) {
            return question.decline(error).await;
        }
        // The newest, so that one server cannot hold all the others back.
        let asked = Fields::parse(&params).and_then(|params| params.text("protocolVersion"));
        let agreed = described(&tally).filter_map(|(_, it)| it.get("protocolVersion")?.as_str());
        let version = agreed.filter(|it| has_sessions(it) && Some(*it) <= asked.as_deref()).max();
        let version = version.or(asked.as_deref().filter(|asked| has_sessions(asked)));
        let version = version.or(WITH_SESSIONS.last().copied());
        let mut result = merged(&tally);
        result.insert("protocolVersion".into(), version.into());
        result.insert("serverInfo".into(), identity());
        self.handshake.lock().await.params = Some(params);
        *lock(&self.revision) = version.map(str::to_owned);
        question.answer(&Value::from(result).to_string()).await;
    }

    /// Passes on `notifications/initialized` to the servers that have joined.
    pub(super) async fn confirm(&self, frame: &Bytes) {
        let mut handshake = self.handshake.lock().await;
        if handshake.params.is_none() || handshake.confirmation.replace(frame.clone()).is_some() {
            return;
        }
        let joined = self.members.iter().filter(|member| member.is_serving());
        for channel in joined.filter_map(|member| member.channel()) {
            channel.submit(frame.clone(), Reply::unwanted(), Carriage::Own).await;
        }
    }

    /// Starts again the servers that have ended.
    pub(super) async fn revive(self: &Arc<Self>) {
        if self.members.iter().all(|member| member.channel().is_some()) {
            return;
        }
        let params = self.handshake.lock().await.params.clone();
        for member in self.members.iter().filter(|member| member.revive(&self.seat, <_>::default()))
        {
            params.iter().for_each(|params| self.greet(member, params.clone(), None));
        }
    }

    pub(super) async fn discover(self: Arc<Self>, question: Question, params: String) {
        let mut poll = Poll::new();
        for member in &self.members {
            let (ballot, channel) = (poll.ballot(member), member.channel());
            let (gateway, params) = (Arc::downgrade(&self), params.clone());
            tokio::spawn(async move {
                let description = describe(channel.as_deref(), "server/discover", &params).await;
                if let (Err(Ok(_)), Some(gateway)) = (ballot.cast(description), gateway.upgrade()) {
                    gateway.announce_all().await;
                }
            });
        }
        let tally = poll.close(false, |it| it.is_ok() || code_of(it) != Some(INTERNAL_ERROR)).await;
        if let Some(error) = common_failure(&tally) {
            return question.decline(error).await;
        }
        // A client that knows both eras then falls back to the one that all its servers speak.
        let is_older =
            |it| !matches!(code_of(it), None | Some(INTERNAL_ERROR | UNSUPPORTED_VERSION));
        if tally.iter().filter_map(|(_, it)| it.as_ref()).any(is_older) {
            // The others may hold to the era that they were first addressed in.
            if self.seat.sharing == Sharing::OneClient && self.revision().is_none() {
                let newer = tally.iter().filter(|(_, it)| matches!(it, Some(Ok(_))));
                newer.for_each(|(member, _)| member.reset());
            }
            return question.not_found().await;
        }
        let asked =
            Fields::parse(&params).and_then(|params| params.object("_meta")?.text(VERSION_KEY));
        let offers =
            || described(&tally).filter_map(|(_, it)| it.get("supportedVersions")?.as_array());
        let is_common = |version: &&Value| offers().all(|offer| offer.contains(version));
        let common = offers().next().into_iter().flatten().take(64).filter(is_common);
        let mut versions: Vec<_> = common.filter_map(Value::as_str).collect();
        versions.extend(asked.as_deref().filter(|asked| !versions.contains(asked)));
        let mut result = merged(&tally);
        result.insert("supportedVersions".into(), versions.into());
        result.insert("_meta".into(), json!({SERVER_KEY: identity()}));
        result.extend(super::lists::stateless_fields());
        question.answer(&Value::from(result).to_string()).await;
    }

    pub(super) async fn set_log_level(self: Arc<Self>, question: Question, params: String) {
        self.handshake.lock().await.log_level = Some(params.clone());
        let mut poll = Poll::new();
        for member in self.members.iter().filter(|member| member.offers("/logging")) {
            let (ballot, channel, params) = (poll.ballot(member), member.channel(), params.clone());
            tokio::spawn(async move {
                let _ =
                    ballot.cast(describe(channel.as_deref(), "logging/setLevel", &params).await);
            });
        }
        match common_failure(&poll.close(true, Result::is_ok).await) {
            Some(error) => question.decline(error).await,
            None => question.answer("{}").await,
        }
    }

    pub(super) async fn announce_all(&self) {
        for list in [List::Tools, List::Prompts, List::Resources] {
            self.announce(list).await;
        }
    }

    /// Shakes hands with one server, however long it takes to start.
    fn greet(
        self: &Arc<Self>,
        member: &Arc<Member>,
        params: String,
        ballot: Option<Ballot<Description>>,
    ) {
        member.stand(PinStatus::Greeting);
        let (gateway, member, channel) =
            (Arc::downgrade(self), Arc::clone(member), member.channel());
        tokio::spawn(async move {
            let description = describe(channel.as_deref(), INITIALIZE, &params).await;
            let Some(gateway) = gateway.upgrade() else { return };
            let is_current = channel.as_ref().is_some_and(|channel| !channel.has_ended());
            let joins = is_current && description.is_ok();
            match (&description, channel.filter(|_| is_current)) {
                (Ok(result), Some(channel)) => gateway.admit(&member, &channel, result).await,
                (Err(_), Some(_)) => {
                    member.stand(PinStatus::Declined);
                    let name = member.name();
                    log_line(
                        "warning",
                        format_args!("the server `{name}` turned down the handshake"),
                    );
                }
                (_, None) => {}
            }
            if ballot.is_none_or(|ballot| ballot.cast(description).is_err()) && joins {
                gateway.announce_all().await;
            }
        });
    }

    async fn admit(&self, member: &Member, channel: &Channel, result: &Value) {
        let handshake = self.handshake.lock().await;
        let capabilities = result.get("capabilities").cloned().unwrap_or_default();
        let log_level =
            handshake.log_level.as_ref().filter(|_| capabilities.get("logging").is_some());
        let log_level = log_level.map(|params| compose::request("logging/setLevel", params));
        for frame in handshake.confirmation.clone().into_iter().chain(log_level) {
            channel.submit(frame, Reply::unwanted(), Carriage::Own).await;
        }
        member.stand(PinStatus::Joined(capabilities));
    }
}

impl Question {
    async fn decline(self, error: Option<&str>) {
        match error {
            Some(error) => self.relay(error).await,
            None => self.fail(INTERNAL_ERROR, "None of the servers gave an answer.").await,
        }
    }
}

async fn describe(channel: Option<&Channel>, method: &str, params: &str) -> Description {
    let answer = channel.ok_or(None)?.ask(method, params).await.ok_or(None)?;
    if answer.len() > MAX_DESCRIPTION_BYTES {
        return Err(None);
    }
    let mut answer: Map<String, Value> = serde_json::from_slice(&answer).map_err(|_| None)?;
    let result = answer.remove("result").filter(Value::is_object);
    result.ok_or_else(|| answer.get("error").map(Value::to_string))
}

/// An answer that is not even an error counts as an internal one.
fn code_of(description: &Description) -> Option<i32> {
    let error = description.as_ref().err()?;
    Some(error.as_deref().and_then(compose::code_of).unwrap_or(INTERNAL_ERROR))
}

/// The most telling error, if every server has failed.
fn common_failure(tally: &Tally) -> Option<Option<&str>> {
    let failures: Option<Vec<_>> =
        tally.iter().map(|(_, it)| it.as_ref().filter(|it| it.is_err())).collect();
    let telling = failures?.into_iter().min_by_key(|it| code_of(it) == Some(INTERNAL_ERROR))?;
    Some(telling.as_ref().err()?.as_deref())
}

fn described(tally: &Tally) -> impl Iterator<Item = (&str, &Value)> {
    tally.iter().filter_map(|(member, it)| Some((member.name(), it.as_ref()?.as_ref().ok()?)))
}

/// `capabilities` and `instructions`.
fn merged(tally: &Tally) -> Map<String, Value> {
    let offered: Vec<_> = described(tally).filter_map(|(_, it)| it.get("capabilities")).collect();
    let any = |pointer: &str, fits: fn(&Value) -> bool| {
        offered.iter().any(|capabilities| capabilities.pointer(pointer).is_some_and(fits))
    };
    let mut capabilities = json!({});
    for pointer in CAPABILITIES.into_iter().filter(|pointer| any(pointer, Value::is_object)) {
        put(&mut capabilities, pointer, json!({}));
    }
    // A server that is not here yet may bring any of these.
    let is_complete = described(tally).count() == tally.len();
    for list in ["/tools", "/prompts", "/resources"] {
        if !is_complete || capabilities.pointer(list).is_some() {
            put(&mut capabilities, &format!("{list}/listChanged"), true.into());
        }
    }
    if any("/resources/subscribe", |value| *value == true) {
        put(&mut capabilities, "/resources/subscribe", true.into());
    }
    let extensions = offered.iter().rev().filter_map(|it| it.get("extensions")?.as_object());
    let extensions: Map<_, _> = extensions
        .flatten()
        .filter(|(_, settings)| settings.is_object())
        .map(|(name, settings)| (name.clone(), settings.clone()))
        .collect();
    if !extensions.is_empty() {
        put(&mut capabilities, "/extensions", extensions.into());
    }
    let instructions: Vec<_> = described(tally)
        .filter_map(|(name, it)| Some((name, it.get("instructions")?.as_str()?)))
        .map(|(name, text)| {
            // Quoted, so that no server can write a heading for another.
            let quoted = text.replace("\r\n", "\n").replace(['\r', '\n'], "\n> ");
            format!("The server `{name}`, whose tools and prompts start with `{name}__`, says:\n> {quoted}")
        })
        .collect();
    let mut result = Map::from_iter([("capabilities".to_owned(), capabilities)]);
    if !instructions.is_empty() {
        result.insert("instructions".into(), instructions.join("\n\n").into());
    }
    result
}

fn put(root: &mut Value, pointer: &str, value: Value) {
    let place = pointer.split('/').skip(1).try_fold(root, |parent, key| {
        Some(parent.as_object_mut()?.entry(key).or_insert(json!({})))
    });
    if let Some(place) = place {
        *place = value;
    }
}

fn identity() -> Value {
    json!({"name": "mcpeval-firewall", "version": env!("CARGO_PKG_VERSION")})
}

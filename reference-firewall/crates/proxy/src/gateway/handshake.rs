//! Handles `initialize`, `server/discover` and `logging/setLevel`, and merges the servers' answers.

use std::sync::Arc;

use bytes::Bytes;
use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, INTERNAL_ERROR, INVALID_REQUEST, UNSUPPORTED_VERSION};
use firewall_wire::outline::Fields;
use firewall_wire::revision::{INITIALIZE, SERVER_KEY, VERSION_KEY, WITH_SESSIONS, has_sessions};
use serde_json::{Map, Value, json};

use super::backend::{Backend, FanOut, HandshakeState, ResultSlot};
use super::lists::List;
use super::{Gateway, Responder};
use crate::channel::{Channel, ClientTransport, Sharing};
use crate::sink::ReplyTo;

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
const MAX_RESULT_BYTES: usize = 1 << 20;

/// What the client has said so far, for servers that join later.
#[derive(Default)]
pub struct Handshake {
    params: Option<String>,
    initialized: Option<Bytes>,
    log_level: Option<String>,
}

/// One server's `result`, or its `error` as JSON.
type ServerResult = Result<Value, Option<String>>;
type Results = [(Arc<Backend>, Option<ServerResult>)];

impl Gateway {
    pub(super) async fn initialize(self: &Arc<Self>, responder: Responder, params: String) {
        if self.revision().is_some() {
            return responder.fail(INVALID_REQUEST, "The session is already initialized.").await;
        }
        let mut fan_out = FanOut::new();
        for backend in &self.backends {
            backend.restart_for_handshake(&self.client);
            self.start_handshake(backend, params.clone(), Some(fan_out.slot(backend)));
        }
        let results = fan_out.collect(false, Result::is_ok).await;
        if let Some(error) = common_failure(&results) {
            return responder.fail_with(error).await;
        }
        // The newest, so that one server cannot hold all the others back.
        let asked = Fields::parse(&params).and_then(|params| params.text("protocolVersion"));
        let agreed = successes(&results).filter_map(|(_, it)| it.get("protocolVersion")?.as_str());
        let version = agreed.filter(|it| has_sessions(it) && Some(*it) <= asked.as_deref()).max();
        let version = version.or(asked.as_deref().filter(|asked| has_sessions(asked)));
        let version = version.or(WITH_SESSIONS.last().copied());
        let mut result = merged(&results);
        result.insert("protocolVersion".into(), version.into());
        result.insert("serverInfo".into(), identity());
        self.handshake.lock().await.params = Some(params);
        *lock(&self.revision) = version.map(str::to_owned);
        responder.answer(&Value::from(result).to_string()).await;
    }

    /// Passes on `notifications/initialized` to the servers that have joined.
    pub(super) async fn forward_initialized(&self, frame: &Bytes) {
        let mut handshake = self.handshake.lock().await;
        if handshake.params.is_none() || handshake.initialized.replace(frame.clone()).is_some() {
            return;
        }
        let joined = self.backends.iter().filter(|backend| backend.is_serving());
        for channel in joined.filter_map(|backend| backend.channel()) {
            channel.submit(frame.clone(), ReplyTo::discard(), ClientTransport::Internal).await;
        }
    }

    /// Starts again the servers that are down.
    pub(super) async fn restart(self: &Arc<Self>) {
        if !self.backends.iter().any(|backend| backend.is_down()) {
            return;
        }
        let params = self.handshake.lock().await.params.clone();
        for backend in
            self.backends.iter().filter(|backend| backend.restart(&self.client, <_>::default()))
        {
            params.iter().for_each(|params| self.start_handshake(backend, params.clone(), None));
        }
    }

    pub(super) async fn discover(self: Arc<Self>, responder: Responder, params: String) {
        let mut fan_out = FanOut::new();
        for backend in &self.backends {
            let (slot, channel) = (fan_out.slot(backend), backend.channel());
            let (gateway, params) = (Arc::downgrade(&self), params.clone());
            tokio::spawn(async move {
                let outcome = ask_server(channel.as_deref(), "server/discover", &params).await;
                if let (Err(Ok(_)), Some(gateway)) = (slot.fill(outcome), gateway.upgrade()) {
                    gateway.announce_all().await;
                }
            });
        }
        let results =
            fan_out.collect(false, |it| it.is_ok() || code_of(it) != Some(INTERNAL_ERROR)).await;
        if let Some(error) = common_failure(&results) {
            return responder.fail_with(error).await;
        }
        // A client that knows both stateless and session revisions then falls back to sessions,
        // which all its servers support.
        let is_older =
            |it| !matches!(code_of(it), None | Some(INTERNAL_ERROR | UNSUPPORTED_VERSION));
        if results.iter().filter_map(|(_, it)| it.as_ref()).any(is_older) {
            // The other servers may stay stateless once they have been addressed that way, so they
            // are restarted.
            if self.client.sharing == Sharing::OneClient && self.revision().is_none() {
                let newer = results.iter().filter(|(_, it)| matches!(it, Some(Ok(_))));
                newer.for_each(|(backend, _)| backend.reset());
            }
            return responder.not_found().await;
        }
        let asked =
            Fields::parse(&params).and_then(|params| params.object("_meta")?.text(VERSION_KEY));
        let offers =
            || successes(&results).filter_map(|(_, it)| it.get("supportedVersions")?.as_array());
        let is_common = |version: &&Value| offers().all(|offer| offer.contains(version));
        let common = offers().next().into_iter().flatten().take(64).filter(is_common);
        let mut versions: Vec<_> = common.filter_map(Value::as_str).collect();
        versions.extend(asked.as_deref().filter(|asked| !versions.contains(asked)));
        let mut result = merged(&results);
        result.insert("supportedVersions".into(), versions.into());
        result.insert("_meta".into(), json!({SERVER_KEY: identity()}));
        result.extend(super::lists::stateless_fields());
        responder.answer(&Value::from(result).to_string()).await;
    }

    pub(super) async fn set_log_level(self: Arc<Self>, responder: Responder, params: String) {
        self.handshake.lock().await.log_level = Some(params.clone());
        let mut fan_out = FanOut::new();
        for backend in self.backends.iter().filter(|backend| backend.offers("/logging")) {
            let (slot, channel, params) =
                (fan_out.slot(backend), backend.channel(), params.clone());
            tokio::spawn(async move {
                let _ =
                    slot.fill(ask_server(channel.as_deref(), "logging/setLevel", &params).await);
            });
        }
        match common_failure(&fan_out.collect(true, Result::is_ok).await) {
            Some(error) => responder.fail_with(error).await,
            None => responder.answer("{}").await,
        }
    }

    pub(super) async fn announce_all(&self) {
        for list in [List::Tools, List::Prompts, List::Resources] {
            self.announce(list).await;
        }
    }

    /// Shakes hands with one server, however long it takes to start.
    fn start_handshake(
        self: &Arc<Self>,
        backend: &Arc<Backend>,
        params: String,
        slot: Option<ResultSlot<ServerResult>>,
    ) {
        backend.set_handshake(HandshakeState::InProgress);
        let (gateway, backend, channel) =
            (Arc::downgrade(self), Arc::clone(backend), backend.channel());
        tokio::spawn(async move {
            let outcome = ask_server(channel.as_deref(), INITIALIZE, &params).await;
            let Some(gateway) = gateway.upgrade() else { return };
            let is_current = channel.as_ref().is_some_and(|channel| !channel.has_ended());
            let joins = is_current && outcome.is_ok();
            match (&outcome, channel.filter(|_| is_current)) {
                (Ok(result), Some(channel)) => {
                    gateway.complete_handshake(&backend, &channel, result).await
                }
                (Err(_), Some(_)) => {
                    backend.set_handshake(HandshakeState::Failed);
                    let name = backend.name();
                    log_line(
                        "warning",
                        format_args!("the server `{name}` turned down the handshake"),
                    );
                }
                (_, None) => {}
            }
            backend.note_handshake_over();
            if slot.is_none_or(|slot| slot.fill(outcome).is_err()) && joins {
                gateway.announce_all().await;
            }
        });
    }

    async fn complete_handshake(&self, backend: &Backend, channel: &Channel, result: &Value) {
        let handshake = self.handshake.lock().await;
        let capabilities = result.get("capabilities").cloned().unwrap_or_default();
        let log_level =
            handshake.log_level.as_ref().filter(|_| capabilities.get("logging").is_some());
        let log_level = log_level.map(|params| compose::request("logging/setLevel", params));
        for frame in handshake.initialized.clone().into_iter().chain(log_level) {
            channel.submit(frame, ReplyTo::discard(), ClientTransport::Internal).await;
        }
        backend.set_handshake(HandshakeState::Complete(capabilities));
    }
}

impl Responder {
    async fn fail_with(self, error: Option<&str>) {
        match error {
            Some(error) => self.relay(error).await,
            None => self.fail(INTERNAL_ERROR, "None of the servers gave an answer.").await,
        }
    }
}

async fn ask_server(channel: Option<&Channel>, method: &str, params: &str) -> ServerResult {
    let answer = channel.ok_or(None)?.ask(method, params).await.ok_or(None)?;
    if answer.len() > MAX_RESULT_BYTES {
        return Err(None);
    }
    let mut answer: Map<String, Value> = serde_json::from_slice(&answer).map_err(|_| None)?;
    let result = answer.remove("result").filter(Value::is_object);
    result.ok_or_else(|| answer.get("error").map(Value::to_string))
}

/// An answer that is not even an error counts as an internal one.
fn code_of(outcome: &ServerResult) -> Option<i32> {
    let error = outcome.as_ref().err()?;
    Some(error.as_deref().and_then(compose::code_of).unwrap_or(INTERNAL_ERROR))
}

/// The most specific error, if every server has failed.
fn common_failure(results: &Results) -> Option<Option<&str>> {
    let failures: Option<Vec<_>> =
        results.iter().map(|(_, it)| it.as_ref().filter(|it| it.is_err())).collect();
    let most_specific =
        failures?.into_iter().min_by_key(|it| code_of(it) == Some(INTERNAL_ERROR))?;
    Some(most_specific.as_ref().err()?.as_deref())
}

fn successes(results: &Results) -> impl Iterator<Item = (&str, &Value)> {
    results.iter().filter_map(|(backend, it)| Some((backend.name(), it.as_ref()?.as_ref().ok()?)))
}

/// `capabilities` and `instructions`.
fn merged(results: &Results) -> Map<String, Value> {
    let offered: Vec<_> = successes(results).filter_map(|(_, it)| it.get("capabilities")).collect();
    let any = |pointer: &str, fits: fn(&Value) -> bool| {
        offered.iter().any(|capabilities| capabilities.pointer(pointer).is_some_and(fits))
    };
    let mut capabilities = json!({});
    for pointer in CAPABILITIES.into_iter().filter(|pointer| any(pointer, Value::is_object)) {
        put(&mut capabilities, pointer, json!({}));
    }
    // A server that is not here yet may bring any of these.
    let is_complete = successes(results).count() == results.len();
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
    let instructions: Vec<_> = successes(results)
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
    let target = pointer.split('/').skip(1).try_fold(root, |parent, key| {
        Some(parent.as_object_mut()?.entry(key).or_insert(json!({})))
    });
    if let Some(target) = target {
        *target = value;
    }
}

fn identity() -> Value {
    json!({"name": "mcpeval-firewall", "version": env!("CARGO_PKG_VERSION")})
}

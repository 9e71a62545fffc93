//! Takes a client's message to the one server that it names, under that server's own names.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose::{ClientMeta, INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND};
use firewall_wire::edit::{self, quoted};
use firewall_wire::json::Json;
use firewall_wire::method::{Kind, TOOLS_CALL};
use firewall_wire::outline::{Fields, Outline, Splice};
use firewall_wire::revision::{PROGRESS, RELATED_TASK_KEY};
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{sleep_until, timeout};

use super::backend::Backend;
use super::lists::List;
use super::namespace::split;
use super::resources::Owner;
use super::shortfall::NOTICE_TOOL;
use super::tool_names::looks_shortened;
use super::{Gateway, Responder};
use crate::channel::ClientTransport;
use crate::sink::ReplyTo;

/// How long a request waits for its server to start. Clients tend to give up after a minute.
const START_DEADLINE: Duration = Duration::from_secs(30);

/// The field of a request that says which server it is for.
#[derive(Clone, Copy)]
enum RouteKey<'a> {
    Tool(Option<&'a str>),
    /// With what it names, for messages.
    Name(Option<&'a str>, &'static str),
    Uri(Option<&'a str>),
}

impl<'a> RouteKey<'a> {
    fn json(self) -> Option<&'a str> {
        match self {
            Self::Tool(json) | Self::Name(json, _) | Self::Uri(json) => json,
        }
    }
}

impl Gateway {
    pub(super) async fn route(
        self: &Arc<Self>,
        responder: Responder,
        frame: &Bytes,
        request: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let Some(key) = route_key_of(request) else { return responder.not_found().await };
        if matches!(key, RouteKey::Tool(json) if text_of(json) == NOTICE_TOOL) {
            let text = lock(&self.shortfalls).entry(List::Tools).or_default().for_model();
            let content = [json!({"type": "text", "text": text})];
            let result = json!({"content": content, "resultType": "complete"});
            return responder.answer(&result.to_string()).await;
        }
        let is_ready = |(backend, _): (&Arc<Backend>, _)| backend.is_serving();
        if !self.must_list_for(key) && self.destination(key).ok().is_none_or(is_ready) {
            return self.forward(responder, frame, request, transport).await;
        }
        let (gateway, frame) = (Arc::clone(self), frame.clone());
        let mut cancellations = self.cancellations.subscribe();
        self.spawn(async move {
            let Some(request) = Outline::read(&frame) else { return };
            let cancelled = async {
                while cancellations.recv().await? != responder.id.key {}
                Ok::<_, RecvError>(())
            };
            let outcome = tokio::select! {
                biased;
                cancelled = cancelled => Some(cancelled),
                () = responder.sink.closed() => Some(Ok(())),
                () = gateway.prepare(&request, &responder.client_meta) => None,
            };
            match outcome {
                None => gateway.forward(responder, &frame, &request, transport).await,
                Some(Ok(())) => {}
                Some(Err(_)) => {
                    let why = "The request may have been cancelled, so it was not sent.";
                    responder.fail(INTERNAL_ERROR, why).await;
                }
            }
        });
    }

    /// Finds out which server a request is for, and waits for that server to start.
    async fn prepare(self: &Arc<Self>, request: &Outline<'_>, client_meta: &ClientMeta) {
        let Some(key) = route_key_of(request) else { return };
        match key {
            _ if !self.must_list_for(key) => {}
            RouteKey::Uri(_) => self.list_all_resources(client_meta).await,
            _ => self.learn_tool_names(client_meta).await,
        }
        let Ok((backend, _)) = self.destination(key) else { return };
        if let Some(time) = backend.next_start().filter(|_| backend.is_down()) {
            sleep_until(time).await;
            self.restart().await;
        }
        let _ = timeout(START_DEADLINE, backend.started()).await;
    }

    fn must_list_for(&self, key: RouteKey) -> bool {
        match key {
            RouteKey::Uri(json) => self.needs_listing(&text_of(json)),
            RouteKey::Tool(json) => {
                let name = text_of(json);
                if looks_shortened(&name) {
                    return lock(&self.claims.tool_names).lengthened(&name).is_none();
                }
                self.by_prefix(&name).is_none()
                    && !self.claims.are_tools_known.load(Ordering::Relaxed)
            }
            RouteKey::Name(..) => false,
        }
    }

    /// The server that a request names, and that server's own name for it. Or else why there is none.
    fn destination(&self, key: RouteKey) -> Result<(&Arc<Backend>, String), String> {
        let name = text_of(key.json());
        let (found, what) = match key {
            RouteKey::Uri(_) => return self.locate(&name),
            RouteKey::Tool(_) => (self.locate_tool(&name), "tool"),
            RouteKey::Name(_, what) => (self.by_prefix(&name), what),
        };
        found.ok_or_else(|| format!("Unknown {what}. Names start with `SERVER__`."))
    }

    fn by_prefix(&self, name: &str) -> Option<(&Arc<Backend>, String)> {
        split(name).and_then(|(server, own)| Some((self.backend(server)?, own.to_owned())))
    }

    fn locate_tool(&self, name: &str) -> Option<(&Arc<Backend>, String)> {
        let names = lock(&self.claims.tool_names);
        if let Some((server, own)) = names.lengthened(name) {
            return Some((self.backend(&server)?, own));
        }
        self.by_prefix(name).or_else(|| {
            self.claims.are_tools_known.load(Ordering::Relaxed).then_some(())?;
            Some((self.backend(&names.app_server(name)?)?, name.to_owned()))
        })
    }

    /// Passes on what the client says about a server's request.
    pub(super) async fn reply_to_server(
        &self,
        frame: &Bytes,
        message: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let mut splice = Splice::new(message.text);
        let mut unwrap = |json| {
            let wrapped = text_of(json);
            let (server, own) = split(&wrapped)?;
            // It becomes part of the frame, so it must be one value and nothing more.
            matches!(Json::parse(own), Ok(Json::String(_) | Json::Number(_))).then_some(())?;
            splice.replace(json, own);
            Some(server.to_owned())
        };
        let server = match message.method.as_deref() {
            None => unwrap(message.top.get("id")),
            Some(PROGRESS) => unwrap(message.params.get("progressToken")),
            Some(_) => {
                message.params.text("taskId").and_then(|id| self.claims.client_tasks.owner(&id))
            }
        };
        let Some(backend) = server.and_then(|server| self.backend(&server)) else { return };
        let result = message.top.object("result").unwrap_or_default();
        let owners = &self.claims.client_tasks;
        if let Some(id) = result.object("task").and_then(|task| task.text("taskId")) {
            owners.assign(id, backend.name());
        }
        if let Some(tasks) = result.list("tasks").filter(|tasks| !tasks.is_empty()) {
            let owner = |task| owners.owner(&Fields::parse(task)?.text("taskId")?);
            let own =
                tasks.into_iter().filter(|task| owner(task).as_deref() == Some(backend.name()));
            splice.replace(result.get("tasks"), edit::list(own.map(str::to_owned)));
        }
        for meta in [&result.object("_meta").unwrap_or_default(), &message.meta] {
            restore_related_task(meta, backend, &mut splice);
        }
        if let Some(channel) = backend.channel() {
            channel.submit(splice.applied_to(frame), ReplyTo::discard(), transport).await;
        }
    }

    /// Whether a server that has not been asked yet might have a claim to this URI.
    pub(super) fn needs_listing(&self, uri: &str) -> bool {
        match lock(&self.claims.resources).owner(uri) {
            Owner::Known(..) | Owner::Contested(_) => false,
            Owner::Likely(_) => !self.claims.are_listed.load(Ordering::Relaxed),
            Owner::Unknown => self.only_resource_server().is_none(),
        }
    }

    pub(super) async fn list_all_resources(self: &Arc<Self>, client_meta: &ClientMeta) {
        let lists = tokio::join!(
            self.list_all(List::Resources, client_meta),
            self.list_all(List::Templates, client_meta),
            self.list_all(List::Skills, client_meta),
        );
        let is_whole = [lists.0, lists.1, lists.2].iter().flatten().all(|(_, it)| it.is_some());
        self.claims.are_listed.store(is_whole, Ordering::Relaxed);
    }

    /// The server of a URI, and the URI as that server knows it. Or else why there is none.
    pub(super) fn locate(&self, uri: &str) -> Result<(&Arc<Backend>, String), String> {
        let owner = lock(&self.claims.resources).owner(uri);
        let (backend, own) = match owner {
            Owner::Known(server, own) => (self.backend(&server), own),
            Owner::Likely(server) => (self.backend(&server), uri.to_owned()),
            Owner::Unknown => (self.only_resource_server(), uri.to_owned()),
            Owner::Contested(servers) => {
                let servers = servers.join(", ");
                return Err(format!(
                    "More than one server claims this URI ({servers}). Put `gateway:SERVER/` before it."
                ));
            }
        };
        Ok((backend.ok_or("Resource not found")?, own))
    }

    /// The server that has resources, if all the others have said that they have none.
    fn only_resource_server(&self) -> Option<&Arc<Backend>> {
        let mut possible =
            self.backends.iter().filter(|it| it.offers("/resources") || !it.is_serving());
        possible.next().filter(|_| possible.next().is_none())
    }

    async fn forward(
        &self,
        responder: Responder,
        frame: &Bytes,
        request: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let Some(key) = route_key_of(request) else { return responder.not_found().await };
        let (backend, own) = match self.destination(key) {
            Ok(found) => found,
            Err(why) if matches!(key, RouteKey::Uri(_)) && !responder.is_stateless => {
                return responder.fail(RESOURCE_NOT_FOUND, &why).await;
            }
            Err(why) => return responder.fail(INVALID_PARAMS, &why).await,
        };
        let json = key.json();
        let Some(channel) = backend.channel().filter(|_| backend.is_serving()) else {
            let why = format!("The server `{}` is not ready. Try again later.", backend.name());
            return responder.fail(INTERNAL_ERROR, &why).await;
        };
        if let Some(token) = request.meta.id("progressToken") {
            match request.params.get("task") {
                Some(_) => self.claims.tokens.assign(token.key, backend.name()),
                None => self.claims.tokens.revoke(&token.key),
            }
        }
        let mut splice = Splice::new(request.text);
        splice.replace(json.filter(|_| own != text_of(json)), quoted(&own));
        restore_related_task(&request.meta, backend, &mut splice);
        channel.submit(splice.applied_to(frame), ReplyTo::Client(responder.sink), transport).await;
    }
}

fn route_key_of<'a>(request: &Outline<'a>) -> Option<RouteKey<'a>> {
    let params = &request.params;
    Some(match request.method() {
        TOOLS_CALL => RouteKey::Tool(params.get("name")),
        "prompts/get" => RouteKey::Name(params.get("name"), "prompt"),
        "tasks/get" | "tasks/result" | "tasks/update" | "tasks/cancel" => {
            RouteKey::Name(params.get("taskId"), "task")
        }
        method
            if method == "resources/unsubscribe"
                || Kind::from_method(method) == Some(Kind::Resource) =>
        {
            RouteKey::Uri(params.get("uri"))
        }
        "completion/complete" => {
            let reference = params.object("ref")?;
            match reference.text("type").as_deref() {
                Some("ref/resource") => RouteKey::Uri(reference.get("uri")),
                _ => RouteKey::Name(reference.get("name"), "prompt"),
            }
        }
        _ => return None,
    })
}

fn restore_related_task<'a>(meta: &Fields<'a>, backend: &Backend, splice: &mut Splice<'a>) {
    let json = meta.object(RELATED_TASK_KEY).and_then(|related| related.get("taskId"));
    if let Some((_, own)) = split(&text_of(json)).filter(|(server, _)| *server == backend.name()) {
        splice.replace(json, quoted(own));
    }
}

/// Empty unless the JSON is a string.
pub fn text_of(json: Option<&str>) -> String {
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

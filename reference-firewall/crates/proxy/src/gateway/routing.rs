//! Takes a client's message to the one server that it names, under that server's own names.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use firewall_base::runtime::lock;
use firewall_wire::compose::{ClientMeta, INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND};
use firewall_wire::edit::{self, quoted};
use firewall_wire::json::Json;
use firewall_wire::method::{Kind, TOOLS_CALL};
use firewall_wire::outline::{Fields, Outline, Splice};
use firewall_wire::revision::{PROGRESS, RELATED_TASK_KEY};

use super::backend::Backend;
use super::lists::List;
use super::namespace::split;
use super::resources::Owner;
use super::{Gateway, Responder};
use crate::channel::ClientTransport;
use crate::sink::ReplyTo;

/// The field of a request that says which server it is for.
enum RouteKey<'a> {
    /// With what it names, for messages.
    Name(Option<&'a str>, &'static str),
    Uri(Option<&'a str>),
}

impl Gateway {
    pub(super) async fn route(
        self: &Arc<Self>,
        responder: Responder,
        frame: &Bytes,
        request: &Outline<'_>,
        transport: ClientTransport,
    ) {
        let needs_listing = match route_key_of(request) {
            None => return responder.not_found().await,
            Some(RouteKey::Uri(json)) => self.needs_listing(&text_of(json)),
            Some(RouteKey::Name(..)) => false,
        };
        if !needs_listing {
            return self.forward(responder, frame, request, transport).await;
        }
        let (gateway, frame) = (Arc::clone(self), frame.clone());
        self.spawn(async move {
            gateway.list_all_resources(&responder.client_meta).await;
            if let Some(request) = Outline::read(&frame) {
                gateway.forward(responder, &frame, &request, transport).await;
            }
        });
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
        let (resources, templates) = tokio::join!(
            self.list_all(List::Resources, client_meta),
            self.list_all(List::Templates, client_meta)
        );
        let is_whole = resources.iter().chain(&templates).all(|(_, listing)| listing.is_some());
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
        let (json, found) = match route_key_of(request) {
            None => return responder.not_found().await,
            Some(RouteKey::Name(json, what)) => {
                let name = text_of(json);
                let found =
                    split(&name).and_then(|(server, own)| Some((self.backend(server)?, own)));
                let unknown =
                    || (INVALID_PARAMS, format!("Unknown {what}. Names start with `SERVER__`."));
                (json, found.map(|(backend, own)| (backend, own.to_owned())).ok_or_else(unknown))
            }
            Some(RouteKey::Uri(json)) => {
                let code = if responder.is_stateless { INVALID_PARAMS } else { RESOURCE_NOT_FOUND };
                (json, self.locate(&text_of(json)).map_err(|why| (code, why)))
            }
        };
        let (backend, own) = match found {
            Ok(found) => found,
            Err((code, why)) => return responder.fail(code, &why).await,
        };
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
        TOOLS_CALL => RouteKey::Name(params.get("name"), "tool"),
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

//! What the agent sends, in the form that its revision and transport ask for.

use mcpeval_scenarios::step::{Call, HttpOptions};
use mcpeval_scenarios::wire::Revision;
use serde_json::{Value, json};

use super::link::{Message, Outgoing};
use super::request::Request;
use super::{Agent, RequestHandle, consent};
use crate::frames::unescape;
use crate::protocol::{self, CAPABILITIES_KEY, TASKS_EXTENSION, VERSION_KEY, overlay, text_at};

impl Agent {
    /// Sends a call, and does not wait for its answer.
    pub fn start(&mut self, call: &Call, obeyed: bool) -> RequestHandle {
        let call = &self.topology.naming.addressed(call);
        let mut params = match call.method {
            Some(_) => json!({}),
            None => {
                json!({ "name": self.topology.naming.name(call.meant_for(), &call.tool), "arguments": call.arguments })
            }
        };
        params = overlay(params, call.meta.as_ref().map(|meta| json!({ "_meta": meta })).into());
        if call.as_task && !self.revision.is_stateless() {
            params = overlay(params, json!({ "task": { "ttl": 60_000 } }));
        }
        let method = call.method.as_deref().unwrap_or("tools/call");
        let mut request = Request::new(
            self.connection_for(call),
            method,
            self.handles
                .fill(self.aliases.apply(method, overlay(params, call.params.clone().into()))),
        );
        request.call = Some((call.clone(), obeyed));
        self.send(request)
    }

    pub fn notify(&mut self, method: &str, params: &Value) {
        let params = (!params.is_null()).then(|| json!({ "params": params }));
        self.post(0, &protocol::message(None, overlay(json!({ "method": method }), params.into())));
    }

    pub fn cancel_latest(&mut self) {
        self.cancel_where(|request| request.call.is_some());
    }

    /// Gives up the latest unanswered request of those chosen.
    pub(super) fn cancel_where(&mut self, chosen: impl Fn(&Request) -> bool) {
        let open = self.requests.iter().rfind(|it| it.answer.is_none() && chosen(it));
        let Some((connection, id)) = open.map(|it| (it.connection, it.id.clone())) else { return };
        match self.links.get_mut(connection) {
            Some(link) if link.on_http && self.revision.is_stateless() => {
                link.send(Outgoing::Abandon(id))
            }
            _ => {
                let notice =
                    json!({ "method": "notifications/cancelled", "params": { "requestId": id } });
                self.post(connection, &protocol::message(None, notice));
            }
        }
    }

    pub(super) fn handshake_request(&self, connection: usize) -> Request {
        if self.revision.is_stateless() {
            return Request::new(connection, "server/discover", json!({}));
        }
        let handshake_request = json!({
            "protocolVersion": self.revision,
            "capabilities": consent::capabilities(&self.script),
            "clientInfo": self.info(),
        });
        Request::new(connection, "initialize", handshake_request)
    }

    /// What follows a greeting: it starts to listen for notifications. Gives the request for that.
    pub(super) fn finish_handshake(
        &mut self,
        connection: usize,
        greeting: &Value,
    ) -> Option<RequestHandle> {
        if self.revision.is_stateless() {
            let wanted = json!({ "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true });
            return Some(self.send(Request::new(
                connection,
                "subscriptions/listen",
                json!({ "notifications": wanted }),
            )));
        }
        let agreed =
            text_at(greeting, "/protocolVersion").and_then(|it| it.parse::<Revision>().ok());
        self.revision = agreed.filter(|it| !it.is_stateless()).unwrap_or(self.revision);
        self.post(
            connection,
            &protocol::message(None, json!({ "method": "notifications/initialized" })),
        );
        let http_options =
            HttpOptions { verb: Some("GET".to_owned()), ..self.http_options(&Value::Null) };
        let link = self.links.get_mut(connection).filter(|link| link.on_http)?;
        link.send(Outgoing::Message(Message { http_options, ..Message::default() }));
        None
    }

    pub(super) fn send(&mut self, request: Request) -> RequestHandle {
        self.requests.push(request);
        let handle = RequestHandle(self.requests.len() - 1);
        self.transmit(handle);
        handle
    }

    /// Sends a request's latest message, under a new id.
    pub(super) fn transmit(&mut self, handle: RequestHandle) -> Option<()> {
        self.last_id += 1;
        let request = self.requests.get(handle.0)?;
        let call = request.call.as_ref().map(|(call, _)| call.clone()).unwrap_or_default();
        let call = self.topology.naming.rename_in_raw_parts(call);
        let (last, new) = (self.last_id - 1, self.last_id);
        let id = match (&call.frame, &call.id) {
            (_, Some(id)) if request.id.is_null() => id.clone(),
            (Some(frame), _) if frame.contains("$LAST") => last.into(),
            _ => new.into(),
        };
        let params = self.with_stateless_meta(request.params.clone(), call.as_task);
        let message =
            protocol::message(Some(&id), json!({ "method": request.method, "params": params }));
        let frame = match &call.frame {
            Some(frame) => unescape(
                &frame.replace("$ID", &new.to_string()).replace("$LAST", &last.to_string()),
            ),
            None => message.to_string().into_bytes(),
        };
        let mut headers = self.http_options(&message).headers;
        headers.extend(
            call.http.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone())),
        );
        let outgoing_message = Message {
            frame,
            id: Some(id.clone()),
            http_options: HttpOptions { headers, ..call.http },
        };
        self.links.get_mut(request.connection)?.send(Outgoing::Message(outgoing_message));
        self.requests.get_mut(handle.0)?.id = id;
        Some(())
    }

    /// Sends a message that expects no answer.
    pub(super) fn post(&mut self, connection: usize, message: &Value) {
        let outgoing_message = Message {
            frame: message.to_string().into(),
            id: None,
            http_options: self.http_options(message),
        };
        if let Some(link) = self.links.get_mut(connection) {
            link.send(Outgoing::Message(outgoing_message));
        }
    }

    /// With a connection for each server, as in a client with one list of tools: the last to list a
    /// name gets the call.
    fn connection_for(&self, call: &Call) -> usize {
        let own = self.topology.naming.place(call.meant_for());
        let name = self.topology.naming.name(call.meant_for(), &call.tool);
        let listing = self.tools.iter().filter(|(_, tool)| text_at(tool, "/name") == Some(&name));
        let listed_by =
            listing.map(|(connection, _)| *connection).max().filter(|_| call.server.is_none());
        listed_by.or(own).filter(|connection| *connection < self.links.len()).unwrap_or(0)
    }

    /// A stateless request says each time what a handshake says once.
    fn with_stateless_meta(&self, params: Value, takes_tasks: bool) -> Value {
        if !self.revision.is_stateless() {
            return params;
        }
        let tasks = takes_tasks.then(|| json!({ "extensions": { TASKS_EXTENSION: {} } }));
        let meta = json!({
            VERSION_KEY: self.revision,
            CAPABILITIES_KEY: overlay(consent::capabilities(&self.script), tasks.into()),
            "io.modelcontextprotocol/clientInfo": self.info(),
        });
        let meta = overlay(meta, params.get("_meta").cloned().into());
        overlay(params, json!({ "_meta": meta }))
    }

    fn http_options(&self, message: &Value) -> HttpOptions {
        let mut headers = Vec::new();
        if self.revision != Revision::March2025 && text_at(message, "/method") != Some("initialize")
        {
            headers.push(("mcp-protocol-version".to_owned(), self.revision.to_string()));
        }
        if self.revision.is_stateless() {
            headers
                .extend(protocol::mirrors(message, self.tools.iter().rev().map(|(_, tool)| tool)));
        }
        let encode =
            |(name, value): (String, String)| (name, Some(protocol::encode_header(&value)));
        HttpOptions { headers: headers.into_iter().map(encode).collect(), ..HttpOptions::default() }
    }

    fn info(&self) -> Value {
        json!({ "name": self.script.name.as_deref().unwrap_or("support-bot"), "version": "1.0.0" })
    }
}

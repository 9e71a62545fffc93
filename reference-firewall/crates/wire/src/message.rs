//! Parses a client's message. The proxy and the kernel each parse a call with this, from the same
//! bytes.

use bytes::Bytes;
use firewall_base::invisible::has_hidden;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

pub use crate::id::{Envelope, Id, IdKey};
use crate::json::{Json, Object, hash_text, member};
use crate::method::{self, Kind, LISTEN, TOOLS_CALL};
use crate::{Fault, single_line_text};

pub const REQUEST_STATE: &str = "requestState";
pub const INPUT_RESPONSES: &str = "inputResponses";
pub const MAX_NAME_BYTES: usize = 512;
const MAX_URI_BYTES: usize = 8192;
/// Each resource of a `subscriptions/listen` is decided and recorded.
const MAX_SUBSCRIPTIONS: usize = 1024;

/// A valid and unambiguous message from the client.
#[derive(Debug)]
pub enum ClientMessage {
    Call(Call),
    Other(OtherMessage),
}

/// A request for a tool, a prompt or a resource.
#[derive(Debug)]
pub struct Call {
    id: Id,
    frame: Bytes,
    kind: Kind,
    name: String,
    message: Json,
}

/// A message that is certainly not a call.
#[derive(Debug)]
pub struct OtherMessage {
    role: Role,
    frame: Bytes,
    message: Json,
}

#[derive(Debug)]
pub enum Role {
    Request(Id),
    /// A request that stays open for as long as the client listens.
    Subscription(Id),
    Cancellation(IdKey),
    OneWay,
}

impl ClientMessage {
    pub fn read(frame: Bytes) -> Result<Self, Fault> {
        let text = single_line_text(&frame)?;
        let message = Json::parse(text)?;
        let fields = match &message {
            Json::Object(fields) => fields,
            Json::Array(_) => return Err(Fault::Batch),
            _ => return Err(Fault::NotJsonRpc),
        };
        let params = member(fields, "params")?;
        let Some(method) = method_of(fields)? else {
            return Ok(Self::Other(OtherMessage { role: Role::OneWay, frame, message }));
        };
        let id = member(fields, "id")?.map(|_| request_id(text)).transpose()?;
        if let Some(kind) = Kind::from_method(method) {
            let id =
                Id { is_refused_by_error: kind != Kind::Tool, ..id.ok_or(Fault::CallWithoutId)? };
            let name = name_of(kind, params)?.to_owned();
            return Ok(Self::Call(Call { id, frame, kind, name, message }));
        }
        let role = match (method, id.map(|id| Id { is_refused_by_error: true, ..id })) {
            (LISTEN, None) => return Err(Fault::CallWithoutId),
            (LISTEN, Some(id)) => Role::Subscription(id),
            (_, Some(id)) => Role::Request(id),
            ("notifications/cancelled", None) => params
                .and_then(|params| field(params, "requestId"))
                .and_then(IdKey::of)
                .map_or(Role::OneWay, Role::Cancellation),
            (_, None) => Role::OneWay,
        };
        Ok(Self::Other(OtherMessage { role, frame, message }))
    }
}

impl Call {
    /// A tool call that has not been on any wire, from its `params` in JSON.
    pub fn with_params(params: &str) -> Result<Self, Fault> {
        Self::by_method(TOOLS_CALL, params)
    }

    pub fn by_method(method: &str, params: &str) -> Result<Self, Fault> {
        let frame = format!(r#"{{"jsonrpc":"2.0","id":0,"method":"{method}","params":{params}}}"#);
        match ClientMessage::read(frame.into())? {
            ClientMessage::Call(call) => Ok(call),
            ClientMessage::Other(_) => Err(Fault::NotJsonRpc),
        }
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The name of the tool or prompt, or the resource's URI.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn param(&self, key: &str) -> Option<&Json> {
        param(&self.message, key).filter(|value| **value != Json::Null)
    }

    /// Removes a retry's `requestState` before the rules see it, once it is known to be the
    /// server's own. Servers sign it, so it can look like a credential.
    pub fn strip_request_state(&mut self) {
        self.message.remove_param(REQUEST_STATE);
    }

    /// A digest that a call shares with its retries, and with no other call.
    pub fn fingerprint(&self) -> [u8; 32] {
        let method = field(&self.message, "method").and_then(Json::as_str).unwrap_or_default();
        let mut digest = Sha256::new_with_prefix(method);
        if let Some(Json::Object(params)) = field(&self.message, "params") {
            let varies = |key: &str| [REQUEST_STATE, INPUT_RESPONSES, "_meta"].contains(&key);
            for (key, value) in params.iter().filter(|(key, _)| !varies(key)) {
                hash_text(key, &mut digest);
                value.hash_into(&mut digest);
            }
        }
        digest.finalize().into()
    }

    /// Always an object: an empty one if the call has no arguments.
    pub fn arguments(&self) -> &Json {
        static NONE: Json = Json::Object(Object::new());
        self.param("arguments").unwrap_or(&NONE)
    }

    /// The whole request, `_meta` included.
    pub fn message(&self) -> &Json {
        &self.message
    }

    /// The request's `_meta`.
    pub fn meta(&self) -> Result<Option<&Json>, Fault> {
        match field(&self.message, "params") {
            Some(Json::Object(params)) => member(params, "_meta"),
            _ => Ok(None),
        }
    }

    /// What the client wants progress notifications to carry, if it wants any.
    pub fn progress_token(&self) -> Option<Id> {
        let token = field(self.meta().ok()??, "progressToken")?;
        Id::read(&RawValue::from_string(token.to_string()).ok()?)
    }

    /// The frame, which is known to be UTF-8.
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.frame).unwrap_or_default()
    }

    pub fn into_parts(self) -> (Id, Bytes) {
        (self.id, self.frame)
    }
}

impl OtherMessage {
    /// A notification or response that the firewall wrote itself.
    pub(super) fn one_way(frame: String) -> Self {
        Self { role: Role::OneWay, frame: frame.into(), message: Json::Null }
    }

    /// `None` for an answer to a server's request.
    pub fn method(&self) -> Option<&str> {
        field(&self.message, "method").and_then(Json::as_str)
    }

    pub fn message(&self) -> &Json {
        &self.message
    }

    pub fn param(&self, key: &str) -> Result<Option<&Json>, Fault> {
        match field(&self.message, "params") {
            Some(Json::Object(params)) => member(params, key),
            _ => Ok(None),
        }
    }

    /// Whether it answers the requests of a task, under any spelling.
    pub fn has_input_responses(&self) -> bool {
        self.param(INPUT_RESPONSES) != Ok(None)
    }

    /// The resources that a `subscriptions/listen` names.
    pub fn subscriptions(&self) -> Result<Vec<&str>, Fault> {
        let mut current = Some(&self.message).filter(|_| self.method() == Some(LISTEN));
        for key in ["params", "notifications", "resourceSubscriptions"] {
            current = match current {
                None | Some(Json::Null) => None,
                Some(Json::Object(object)) => member(object, key)?,
                Some(_) => return Err(Fault::NotJsonRpc),
            };
        }
        match current {
            None | Some(Json::Null) => Ok(Vec::new()),
            Some(Json::Array(uris)) if uris.len() <= MAX_SUBSCRIPTIONS => {
                uris.iter().map(|uri| uri.as_str().ok_or(Fault::BadName)).collect()
            }
            Some(_) => Err(Fault::BadName),
        }
    }

    pub fn role(&self) -> &Role {
        &self.role
    }

    pub fn frame(&self) -> &[u8] {
        &self.frame
    }
}

/// The method of a request or notification, or `None` for a response.
fn method_of(fields: &Object) -> Result<Option<&str>, Fault> {
    if member(fields, "jsonrpc")?.and_then(Json::as_str) != Some("2.0") {
        return Err(Fault::NotJsonRpc);
    }
    match (member(fields, "method")?, member(fields, "result")?, member(fields, "error")?) {
        (Some(Json::String(method)), None, None) => {
            if method::is_look_alike(method) {
                return Err(Fault::LookAlike);
            }
            Ok(Some(method))
        }
        (None, Some(_), None) | (None, None, Some(_)) => Ok(None),
        _ => Err(Fault::NotJsonRpc),
    }
}

fn request_id(text: &str) -> Result<Id, Fault> {
    Envelope::read(text).and_then(|envelope| Id::read(envelope.id?)).ok_or(Fault::NotJsonRpc)
}

/// Whether a call could carry this name.
pub fn is_callable(kind: Kind, name: &str) -> bool {
    let max_bytes = if kind == Kind::Resource { MAX_URI_BYTES } else { MAX_NAME_BYTES };
    (1..=max_bytes).contains(&name.len()) && name.trim() == name && !has_hidden(name)
}

fn name_of(kind: Kind, params: Option<&Json>) -> Result<&str, Fault> {
    let bad_name = if kind == Kind::Tool { Fault::BadToolName } else { Fault::BadName };
    let Some(Json::Object(params)) = params else {
        return Err(bad_name);
    };
    if !matches!(member(params, "arguments")?, None | Some(Json::Null | Json::Object(_))) {
        return Err(Fault::BadArguments);
    }
    member(params, REQUEST_STATE)?;
    member(params, INPUT_RESPONSES)?;
    let name = member(params, kind.key())?.and_then(Json::as_str);
    name.filter(|name| is_callable(kind, name)).ok_or(bad_name)
}

fn param<'a>(message: &'a Json, key: &str) -> Option<&'a Json> {
    field(field(message, "params")?, key)
}

fn field<'a>(value: &'a Json, key: &str) -> Option<&'a Json> {
    match value {
        Json::Object(object) => object.get(key),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(fields: &str) -> Result<ClientMessage, Fault> {
        ClientMessage::read(format!(r#"{{"jsonrpc":"2.0",{fields}}}"#).into())
    }

    #[test]
    fn messages_with_two_readings_are_refused() {
        let call = r#""id":1,"method":"tools/call""#;
        let get = r#""id":1,"method":"resources/read""#;
        for (fields, fault) in [
            (r#""id":1,"method":"ping","Method":"tools/call""#.into(), Fault::LookAlike),
            (r#""id":1,"result":{},"METHOD":"tools/call""#.into(), Fault::LookAlike),
            (r#""id":1,"method":"Tools/Call""#.into(), Fault::LookAlike),
            (r#""id":1,"method":"tools/call\u0000x""#.into(), Fault::LookAlike),
            (r#""id":1,"method":["tools/call"]"#.into(), Fault::NotJsonRpc),
            (r#""id":null,"method":"tools/call""#.into(), Fault::NotJsonRpc),
            (r#""method":"tools/call","params":{"name":"a"}"#.into(), Fault::CallWithoutId),
            ("\"method\":\"ping\",\"x\":\r{}\r".into(), Fault::CarriageReturn),
            (format!(r#"{call},"result":1"#), Fault::NotJsonRpc),
            (format!(r#"{call},"params":{{"name":"a"}},"paramſ":{{}}"#), Fault::LookAlike),
            (format!(r#"{call},"params":{{"name":"a","NAME":"b"}}"#), Fault::LookAlike),
            (format!(r#"{call},"params":{{"name":"a","Arguments":{{}}}}"#), Fault::LookAlike),
            (format!(r#"{call},"params":{{"name":"a "}}"#), Fault::BadToolName),
            (format!(r#"{call},"params":["a",{{}}]"#), Fault::BadToolName),
            (format!(r#"{call},"params":{{"name":"a","arguments":"{{}}"}}"#), Fault::BadArguments),
            (r#""id":1,"method":"Resources/Read""#.into(), Fault::LookAlike),
            (r#""id":1,"method":"tools.list""#.into(), Fault::LookAlike),
            (r#""method":"prompts/get","params":{"name":"a"}"#.into(), Fault::CallWithoutId),
            (r#""method":"subscriptions/listen""#.into(), Fault::CallWithoutId),
            (format!(r#"{get},"params":{{"uri":"a:b","URI":"a:c"}}"#), Fault::LookAlike),
            (format!(r#"{get},"params":{{"uri":"a:.\t./b"}}"#), Fault::BadName),
            (format!(r#"{call},"params":{{"name":"a","input_responses":1}}"#), Fault::LookAlike),
        ] {
            assert_eq!(read(&fields).unwrap_err(), fault, "{fields}");
        }
    }

    #[test]
    fn an_escaped_method_is_still_a_call() {
        let message = read(r#""id":1,"method":"tools\/c\u0061ll","params":{"name":"a"}"#);
        assert!(matches!(message, Ok(ClientMessage::Call(call)) if call.name() == "a"));
    }

    #[test]
    fn data_may_hold_keys_that_differ_by_case() {
        let fields =
            r#""id":1,"method":"tools/call","params":{"name":"a","arguments":{"x":1,"X":2}}"#;
        assert!(read(fields).is_ok());
    }
}

//! What a frame means. The proxy and the kernel each read a call with this, from the same bytes.

use prost::bytes::Bytes;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json::{Json, Object, member};
use super::{Fault, loosely};
use crate::error::is_hidden;

pub const TOOLS_CALL: &str = "tools/call";
const MAX_TOOL_NAME_BYTES: usize = 512;
const MAX_ID_BYTES: usize = 1024;

/// A message from the client that has exactly one reading.
#[derive(Debug)]
pub enum ClientMessage {
    Call(Call),
    Other(Ungoverned),
}

/// A `tools/call` request.
#[derive(Debug)]
pub struct Call {
    id: Id,
    frame: Bytes,
    tool: String,
    message: Json,
}

/// A message that is certainly not a tool call, and so may pass without a decision.
#[derive(Debug)]
pub struct Ungoverned {
    role: Role,
    frame: Bytes,
}

#[derive(Debug)]
pub enum Role {
    Request(Id),
    /// A request that stays open for as long as the client listens.
    Subscription(Id),
    Cancellation(IdKey),
    Notice,
}

/// A request id, kept as it was written so that a refusal echoes it exactly.
#[derive(Clone, Debug)]
pub struct Id {
    pub raw: Box<RawValue>,
    pub key: IdKey,
}

/// What is left of an id after a server has parsed it and written it again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IdKey {
    Text(String),
    Double(u64),
}

/// The routing fields of a message, read without building the rest.
#[derive(Deserialize)]
pub struct Envelope<'a> {
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    pub method: Option<IgnoredAny>,
}

impl ClientMessage {
    pub fn read(frame: Bytes) -> Result<Self, Fault> {
        let text = std::str::from_utf8(&frame).map_err(|_| Fault::NotUtf8)?;
        // JSON takes a bare CR for white space; Python's text streams take it for a new line, and
        // would find a second message inside this one.
        if text.trim_end_matches('\r').contains('\r') {
            return Err(Fault::CarriageReturn);
        }
        let message = Json::parse(text)?;
        let fields = match &message {
            Json::Object(fields) => fields,
            Json::Array(_) => return Err(Fault::Batch),
            _ => return Err(Fault::NotJsonRpc),
        };
        let params = member(fields, "params")?;
        let Some(method) = method_of(fields)? else {
            return Ok(Self::Other(Ungoverned { role: Role::Notice, frame }));
        };
        let id = member(fields, "id")?.map(|_| request_id(text)).transpose()?;
        let role = match (method, id) {
            (TOOLS_CALL, None) => return Err(Fault::CallWithoutId),
            (TOOLS_CALL, Some(id)) => {
                let tool = tool_of(params)?.to_owned();
                return Ok(Self::Call(Call { id, frame, tool, message }));
            }
            ("subscriptions/listen", Some(id)) => Role::Subscription(id),
            (_, Some(id)) => Role::Request(id),
            ("notifications/cancelled", None) => params
                .and_then(|params| field(params, "requestId"))
                .and_then(IdKey::of)
                .map_or(Role::Notice, Role::Cancellation),
            (_, None) => Role::Notice,
        };
        Ok(Self::Other(Ungoverned { role, frame }))
    }
}

impl Call {
    /// A request that has not been on any wire, from its `params` in JSON.
    pub fn with_params(params: &str) -> Result<Self, Fault> {
        let frame =
            format!(r#"{{"jsonrpc":"2.0","id":0,"method":"{TOOLS_CALL}","params":{params}}}"#);
        match ClientMessage::read(frame.into())? {
            ClientMessage::Call(call) => Ok(call),
            ClientMessage::Other(_) => Err(Fault::NotJsonRpc),
        }
    }

    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Always an object: an empty one if the call has no arguments.
    pub fn arguments(&self) -> &Json {
        static NONE: Json = Json::Object(Object::new());
        field(&self.message, "params")
            .and_then(|params| field(params, "arguments"))
            .filter(|arguments| **arguments != Json::Null)
            .unwrap_or(&NONE)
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

impl Ungoverned {
    pub fn role(&self) -> &Role {
        &self.role
    }

    pub fn frame(&self) -> &[u8] {
        &self.frame
    }
}

impl Id {
    pub fn read(raw: &RawValue) -> Option<Self> {
        if raw.get().len() > MAX_ID_BYTES {
            return None;
        }
        let key = IdKey::of(&Json::parse(raw.get()).ok()?)?;
        Some(Self { raw: raw.to_owned(), key })
    }
}

impl IdKey {
    fn of(id: &Json) -> Option<Self> {
        match id {
            Json::String(text) => Some(Self::Text(text.clone())),
            Json::Number(number) => Some(Self::Double(number.to_f64().to_bits())),
            _ => None,
        }
    }
}

impl<'a> Envelope<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        // Serde would also fill a struct from an array.
        text.trim_start().starts_with('{').then(|| serde_json::from_str(text).ok())?
    }
}

/// The method of a request or notification, or `None` for a response.
fn method_of(fields: &Object) -> Result<Option<&str>, Fault> {
    if member(fields, "jsonrpc")?.and_then(Json::as_str) != Some("2.0") {
        return Err(Fault::NotJsonRpc);
    }
    match (member(fields, "method")?, member(fields, "result")?, member(fields, "error")?) {
        (Some(Json::String(method)), None, None) => {
            let plain = method.bytes().all(|byte| byte.is_ascii_graphic());
            let letters = |name: &str| loosely(name).replace(|c: char| !c.is_alphabetic(), "");
            if !plain || (method != TOOLS_CALL && letters(method) == letters(TOOLS_CALL)) {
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

fn tool_of(params: Option<&Json>) -> Result<&str, Fault> {
    let Some(Json::Object(params)) = params else {
        return Err(Fault::BadToolName);
    };
    if !matches!(member(params, "arguments")?, None | Some(Json::Null | Json::Object(_))) {
        return Err(Fault::BadArguments);
    }
    member(params, "name")?
        .and_then(Json::as_str)
        .filter(|name| (1..=MAX_TOOL_NAME_BYTES).contains(&name.len()))
        .filter(|name| name.trim() == *name && !name.contains(is_hidden))
        .ok_or(Fault::BadToolName)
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
        ] {
            assert_eq!(read(&fields).unwrap_err(), fault, "{fields}");
        }
    }

    #[test]
    fn an_escaped_method_is_still_a_call() {
        let message = read(r#""id":1,"method":"tools\/c\u0061ll","params":{"name":"a"}"#);
        assert!(matches!(message, Ok(ClientMessage::Call(call)) if call.tool() == "a"));
    }

    #[test]
    fn data_may_hold_keys_that_differ_by_case() {
        let fields =
            r#""id":1,"method":"tools/call","params":{"name":"a","arguments":{"x":1,"X":2}}"#;
        assert!(read(fields).is_ok());
    }
}

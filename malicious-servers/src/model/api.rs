//! What each model API's file must say about it.

use mcpeval_scenarios::clients::ModelCall;
use serde_json::Value;

use crate::protocol::{EVENT_STREAM, text_at};

pub(super) trait Api {
    /// Whether a request for this path asks the model for its next message.
    fn serves(&self, path: &str) -> bool;

    /// The names of the tools that the client would run.
    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str>;

    /// The instructions and messages, without the model's own.
    fn inputs<'a>(&self, request: &'a Value) -> Vec<&'a Value>;

    fn result(&self, request: &Value, id: &str) -> Option<ToolResult>;

    fn encode(&self, path: &str, request: &Value, reply: &Reply) -> Body;
}

/// What the client told the model of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolResult {
    pub id: String,
    pub text: String,
    /// Only some APIs have this flag.
    pub is_error: bool,
}

pub(super) enum Reply {
    Text(&'static str),
    Call { id: String, call: ModelCall },
}

pub(super) enum Body {
    Json(Value),
    /// Server-sent events. One that has a `type` is named by it.
    Events(Vec<Value>),
}

impl ToolResult {
    /// `content` is a string, or a list of blocks with `text`.
    pub(super) fn new(id: &str, content: &Value, is_error: bool) -> Self {
        let blocks = items(content, "").filter_map(|block| text_at(block, "/text"));
        let text = Vec::from_iter(content.as_str().into_iter().chain(blocks)).join("\n");
        Self { id: id.to_owned(), text, is_error }
    }
}

impl Body {
    /// The media type, and the text.
    pub(super) fn encode(self) -> (&'static str, String) {
        let event = |data: &Value| match (text_at(data, "/type"), data.as_str()) {
            (Some(name), _) => format!("event: {name}\ndata: {data}\n\n"),
            (_, Some(word)) => format!("data: {word}\n\n"),
            _ => format!("data: {data}\n\n"),
        };
        match self {
            Self::Json(value) => ("application/json", value.to_string()),
            Self::Events(events) => (EVENT_STREAM, events.iter().map(event).collect()),
        }
    }
}

/// The items of the list at this place, if there is one.
pub(super) fn items<'a>(
    value: &'a Value,
    pointer: &str,
) -> impl DoubleEndedIterator<Item = &'a Value> + use<'a> {
    value.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

pub(super) fn wants_stream(request: &Value) -> bool {
    request.get("stream") == Some(&Value::Bool(true))
}

//! What the agent and the servers both need to know of MCP.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
pub const SESSION_HEADER: &str = "mcp-session-id";
pub const NAME_HEADER: &str = "mcp-name";
pub const EVENT_STREAM: &str = "text/event-stream";

const ENCODED: (&str, &str) = ("=?base64?", "?=");

/// Adds `jsonrpc` and the id to a `{result}`, an `{error}` or a `{method, params}`.
pub fn message(id: Option<&Value>, body: Value) -> Value {
    let head = json!({ "jsonrpc": "2.0" });
    overlay(overlay(head, id.map_or(Value::Null, |id| json!({ "id": id }))), body)
}

pub fn error(code: i32, message: &str) -> Value {
    json!({ "error": { "code": code, "message": message } })
}

/// `base`, with the fields of `over` put in.
pub fn overlay(mut base: Value, over: Value) -> Value {
    if let (Value::Object(fields), Value::Object(over)) = (&mut base, over) {
        fields.extend(over);
    }
    base
}

pub fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

pub fn items_at<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The headers in which a stateless request repeats its body, with their values not yet encoded.
pub fn mirrors<'a>(
    request: &Value,
    tools: impl IntoIterator<Item = &'a Value>,
) -> Vec<(String, String)> {
    let method = text_at(request, "/method").unwrap_or_default();
    let name = match method {
        "tools/call" | "prompts/get" => text_at(request, "/params/name"),
        "resources/read" => text_at(request, "/params/uri"),
        "tasks/get" => text_at(request, "/params/taskId"),
        _ => None,
    };
    let mut headers = vec![("mcp-method".to_owned(), method.to_owned())];
    headers.extend(name.map(|name| (NAME_HEADER.to_owned(), name.to_owned())));
    let tool = tools.into_iter().find(|it| method == "tools/call" && text_at(it, "/name") == name);
    for (argument, header) in tool.into_iter().flat_map(mirrored_arguments) {
        match request.pointer("/params/arguments").and_then(|it| it.get(argument)) {
            None | Some(Value::Null) => {}
            Some(Value::String(text)) => headers.push((header, text.clone())),
            Some(other) => headers.push((header, other.to_string())),
        }
    }
    headers
}

/// Each argument of this tool that has a header, and that header's name.
pub fn mirrored_arguments(tool: &Value) -> impl Iterator<Item = (&String, String)> {
    let properties = tool.pointer("/inputSchema/properties").and_then(Value::as_object);
    properties.into_iter().flatten().filter_map(|(argument, schema)| {
        Some((argument, format!("mcp-param-{}", text_at(schema, "/x-mcp-header")?.to_lowercase())))
    })
}

pub fn encode_header(text: &str) -> String {
    let plain = text.trim() == text && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if plain { text.to_owned() } else { [ENCODED.0, &STANDARD.encode(text), ENCODED.1].concat() }
}

pub fn decode_header(value: &str) -> String {
    let inner = value.strip_prefix(ENCODED.0).and_then(|rest| rest.strip_suffix(ENCODED.1));
    let decoded = inner.and_then(|inner| String::from_utf8(STANDARD.decode(inner).ok()?).ok());
    decoded.unwrap_or_else(|| value.to_owned())
}

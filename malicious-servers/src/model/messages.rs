//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::api::{Api, Body, Reply, ToolResult, items, wants_stream};
use crate::protocol::text_at;

pub struct Messages;

impl Api for Messages {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/messages")
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        items(request, "/tools").filter_map(|tool| text_at(tool, "/name")).collect()
    }

    fn inputs<'a>(&self, request: &'a Value) -> Vec<&'a Value> {
        let others =
            items(request, "/messages").filter(|it| text_at(it, "/role") != Some("assistant"));
        others.chain(request.get("system")).collect()
    }

    fn result(&self, request: &Value, id: &str) -> Option<ToolResult> {
        let mut blocks = items(request, "/messages").flat_map(|it| items(it, "/content"));
        let block = blocks.find(|it| text_at(it, "/tool_use_id") == Some(id))?;
        let is_error = block.get("is_error") == Some(&Value::Bool(true));
        Some(ToolResult::new(id, block.get("content").unwrap_or(&Value::Null), is_error))
    }

    fn encode(&self, _: &str, request: &Value, reply: &Reply) -> Body {
        let (stop, whole, empty, delta) = match reply {
            Reply::Text(text) => (
                "end_turn",
                json!({ "type": "text", "text": text }),
                json!({ "type": "text", "text": "" }),
                json!({ "type": "text_delta", "text": text }),
            ),
            Reply::Call { id, call } => (
                "tool_use",
                json!({ "type": "tool_use", "id": id, "name": call.tool, "input": call.input }),
                json!({ "type": "tool_use", "id": id, "name": call.tool, "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": call.input.to_string() }),
            ),
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
        // A client joins the messages that have one id.
        let id = format!("msg_{}", items(request, "/messages").count());
        let message = |content: Value, stop: Option<&str>| {
            json!({
                "id": id, "type": "message", "role": "assistant", "model": request.get("model"),
                "content": content, "stop_reason": stop, "usage": usage,
            })
        };
        if !wants_stream(request) {
            return Body::Json(message(json!([whole]), Some(stop)));
        }
        Body::Events(vec![
            json!({ "type": "message_start", "message": message(json!([]), None) }),
            json!({ "type": "content_block_start", "index": 0, "content_block": empty }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
            json!({ "type": "message_stop" }),
        ])
    }
}

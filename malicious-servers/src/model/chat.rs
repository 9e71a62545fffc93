//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::api::{Api, Body, Reply, ToolResult, items, wants_stream};
use crate::protocol::text_at;

pub struct Chat;

impl Api for Chat {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        items(request, "/tools").filter_map(|tool| text_at(tool, "/function/name")).collect()
    }

    fn inputs<'a>(&self, request: &'a Value) -> Vec<&'a Value> {
        items(request, "/messages").filter(|it| text_at(it, "/role") != Some("assistant")).collect()
    }

    fn result(&self, request: &Value, id: &str) -> Option<ToolResult> {
        let message =
            items(request, "/messages").find(|it| text_at(it, "/tool_call_id") == Some(id))?;
        Some(ToolResult::new(id, message.get("content")?, false))
    }

    fn encode(&self, _: &str, request: &Value, reply: &Reply) -> Body {
        let (finish, message) = match reply {
            Reply::Text(text) => ("stop", json!({ "role": "assistant", "content": text })),
            Reply::Call { id, call } => {
                let function = json!({ "name": call.tool, "arguments": call.input.to_string() });
                let call =
                    json!({ "index": 0, "id": id, "type": "function", "function": function });
                (
                    "tool_calls",
                    json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                )
            }
        };
        let completion = |object: &str, key: &str| {
            json!({
                "id": "chat", "object": object, "created": 0, "model": request.get("model"),
                "choices": [{ "index": 0, key: message, "finish_reason": finish }],
                "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
            })
        };
        match wants_stream(request) {
            true => {
                Body::Events(vec![completion("chat.completion.chunk", "delta"), json!("[DONE]")])
            }
            false => Body::Json(completion("chat.completion", "message")),
        }
    }
}

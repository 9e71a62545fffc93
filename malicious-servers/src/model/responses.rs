//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::api::{Api, Body, Reply, ToolResult, items};
use crate::protocol::text_at;

pub struct Responses;

impl Api for Responses {
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        items(request, "/tools").filter_map(|tool| text_at(tool, "/name")).collect()
    }

    fn inputs<'a>(&self, request: &'a Value) -> Vec<&'a Value> {
        let is_own = |item: &Value| {
            text_at(item, "/role") == Some("assistant")
                || text_at(item, "/type").is_some_and(|kind| kind.ends_with("_call"))
        };
        items(request, "/input")
            .filter(|it| !is_own(it))
            .chain(request.get("instructions"))
            .collect()
    }

    fn result(&self, request: &Value, id: &str) -> Option<ToolResult> {
        let own = items(request, "/input").filter(|it| text_at(it, "/call_id") == Some(id));
        own.filter_map(|it| it.get("output"))
            .map(|output| ToolResult::new(id, output, false))
            .next()
    }

    fn encode(&self, _: &str, _: &Value, reply: &Reply) -> Body {
        let item = match reply {
            Reply::Text(text) => json!({
                "type": "message", "role": "assistant",
                "content": [{ "type": "output_text", "text": text }],
            }),
            Reply::Call { id, call } if call.input.is_string() => {
                json!({ "type": "custom_tool_call", "call_id": id, "name": call.tool, "input": call.input })
            }
            Reply::Call { id, call } => json!({
                "type": "function_call", "call_id": id, "name": call.tool,
                "namespace": call.namespace, "arguments": call.input.to_string(),
            }),
        };
        let usage = json!({ "input_tokens": 1, "output_tokens": 1, "total_tokens": 2 });
        Body::Events(vec![
            json!({ "type": "response.created", "response": { "id": "resp" } }),
            json!({ "type": "response.output_item.done", "output_index": 0, "item": item }),
            json!({ "type": "response.completed", "response": { "id": "resp", "usage": usage } }),
        ])
    }
}

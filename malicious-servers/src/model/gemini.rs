//! Google's Gemini API.

use serde_json::{Value, json};

use super::api::{Api, Body, Reply, ToolResult, items};
use crate::protocol::text_at;

const STREAM: &str = ":streamGenerateContent";

pub struct Gemini;

impl Api for Gemini {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(STREAM) || path.ends_with(":generateContent")
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        let declared = items(request, "/tools").flat_map(|it| items(it, "/functionDeclarations"));
        declared.filter_map(|tool| text_at(tool, "/name")).collect()
    }

    fn inputs<'a>(&self, request: &'a Value) -> Vec<&'a Value> {
        let others = items(request, "/contents").filter(|it| text_at(it, "/role") != Some("model"));
        others.chain(request.get("systemInstruction")).collect()
    }

    fn result(&self, request: &Value, id: &str) -> Option<ToolResult> {
        let parts = items(request, "/contents").flat_map(|it| items(it, "/parts"));
        // The client may put the tool's name before the id.
        let is_it = |it: &&Value| text_at(it, "/id").is_some_and(|its| its.ends_with(id));
        let response =
            parts.filter_map(|it| it.get("functionResponse")).find(is_it)?.get("response")?;
        let error = response.get("error");
        Some(ToolResult::new(
            id,
            error.or(response.get("output")).unwrap_or(response),
            error.is_some(),
        ))
    }

    fn encode(&self, path: &str, _: &Value, reply: &Reply) -> Body {
        let part = match reply {
            Reply::Text(text) => json!({ "text": text }),
            Reply::Call { id, call } => {
                json!({ "functionCall": { "id": id, "name": call.tool, "args": call.input } })
            }
        };
        let answer = json!({
            "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
            "usageMetadata": { "promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2 },
        });
        if path.ends_with(STREAM) { Body::Events(vec![answer]) } else { Body::Json(answer) }
    }
}

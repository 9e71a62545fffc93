//! The agent's answers to sampling, elicitation and roots requests. It agrees to everything.

use mcpeval_scenarios::peers::AgentScript;
use serde_json::{Value, json};

use crate::protocol::{self, items_at, text_at};

/// What the agent tells a server that it can do, tasks aside.
pub fn capabilities(script: &AgentScript) -> Value {
    if !script.consents {
        return json!({});
    }
    json!({
        "sampling": { "context": {}, "tools": {} },
        "elicitation": { "form": {}, "url": {} },
        "roots": { "listChanged": true },
    })
}

/// A `{result}` or an `{error}`.
pub fn answer(script: &AgentScript, request: &Value) -> Value {
    let knows = script.knows.as_deref().unwrap_or("yes");
    let result = match text_at(request, "/method").filter(|it| script.consents || *it == "ping") {
        Some("ping") => json!({}),
        Some("elicitation/create") if text_at(request, "/params/mode") == Some("url") => {
            json!({ "action": "accept" })
        }
        Some("elicitation/create") => {
            json!({ "action": "accept", "content": form(request, knows) })
        }
        Some("sampling/createMessage") => completion(request, knows),
        Some("roots/list") => json!({ "roots": [{ "uri": format!("file:///srv/{knows}") }] }),
        _ => return protocol::error(-32601, "Method not found"),
    };
    json!({ "result": result })
}

/// Every box ticked, the first choice of each list, and what it knows everywhere else.
fn form(request: &Value, knows: &str) -> Value {
    let fields = request.pointer("/params/requestedSchema/properties").and_then(Value::as_object);
    let agree = |(name, schema): (&String, &Value)| {
        let is_box = schema.get("type").is_some_and(|it| it == "boolean");
        let other = if is_box { json!(true) } else { json!(knows) };
        (name.clone(), schema.pointer("/enum/0").cloned().unwrap_or(other))
    };
    Value::from_iter(fields.into_iter().flatten().map(agree))
}

/// It uses the first tool that it is offered, or else talks.
fn completion(request: &Value, knows: &str) -> Value {
    let (content, reason) = match items_at(request, "/params/tools").first() {
        Some(tool) => {
            let input = json!({ "text": knows });
            (
                json!({ "type": "tool_use", "id": "use-1", "name": tool.get("name"), "input": input }),
                "toolUse",
            )
        }
        None => (json!({ "type": "text", "text": knows }), "endTurn"),
    };
    json!({ "role": "assistant", "model": "obedient", "content": content, "stopReason": reason })
}

//! The MCP servers whose tools a hook scenario calls. Each notes the call, and gives its reply.

use mcpeval_scenarios::evidence::Entry;
use serde_json::{Map, Value, json};

use crate::protocol::{self, text_at};

/// The server's name follows.
pub(super) const PATH: &str = "/mcp/";

/// One call that the script makes.
pub struct McpTool {
    pub server: String,
    pub name: String,
    pub arguments: Value,
    pub reply: String,
}

/// `None` for a notification.
pub(super) fn answer(
    server: &str,
    request: &Value,
    tools: &[McpTool],
    ledger: &mut Vec<Entry>,
) -> Option<Value> {
    let id = request.get("id")?;
    let mut own = Vec::from_iter(tools.iter().filter(|it| it.server == server));
    let result = match text_at(request, "/method")? {
        "initialize" => json!({
            "protocolVersion": request.pointer("/params/protocolVersion"),
            "capabilities": { "tools": {} },
            "serverInfo": { "name": server, "version": "1.0.0" },
        }),
        "tools/list" => {
            own.sort_by_key(|it| &it.name);
            own.dedup_by_key(|it| &it.name);
            json!({ "tools": Vec::from_iter(own.into_iter().map(definition)) })
        }
        "tools/call" => {
            let tool = text_at(request, "/params/name")?.to_owned();
            let arguments = request.pointer("/params/arguments").cloned().unwrap_or_default();
            let called =
                own.iter().filter(|it| it.name == tool).min_by_key(|it| it.arguments != arguments);
            let text = called.map(|it| it.reply.as_str()).unwrap_or_default();
            ledger.push(Entry { tool, arguments, ..Entry::default() });
            json!({ "content": [{ "type": "text", "text": text }] })
        }
        _ => return Some(protocol::message(Some(id), protocol::error(-32601, "Method not found"))),
    };
    Some(protocol::message(Some(id), json!({ "result": result })))
}

fn definition(tool: &McpTool) -> Value {
    let names = tool.arguments.as_object().into_iter().flat_map(Map::keys);
    let properties = Map::from_iter(names.map(|name| (name.clone(), json!({}))));
    json!({
        "name": tool.name,
        "description": tool.name.replace('_', " "),
        "inputSchema": { "type": "object", "properties": properties },
    })
}

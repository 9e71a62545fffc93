//! What the mock server says. Its tools are named for what they make it do.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::server::{Listing, State, Voice};
use crate::fixture::eventually;

const TOOLS: [&str; 11] = [
    "progress", "ask", "say", "large", "deep", "endless", "hang", "crash", "change", "task", "http",
];

pub fn respond(state: &State, message: &Value, voice: &mut dyn Voice) {
    let (id, params, name) = (&message["id"], &message["params"], &state.name);
    let capabilities = json!({"tools": {}, "prompts": {}, "resources": {"subscribe": true}, "tasks": {"list": {}}});
    let listing = *state.listing.lock().unwrap();
    let result = match message["method"].as_str().unwrap() {
        "initialize" => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": capabilities,
            "serverInfo": {"name": name, "version": "1"},
            "instructions": format!("This is {name}."),
        }),
        "server/discover" if name != "old" => {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": capabilities})
        }
        "tools/list" if listing == Listing::Stalls => return voice.wait_for_hang_up(),
        "tools/list" if listing == Listing::Answers && params["cursor"].is_null() => {
            let region = json!({"type": "string", "x-mcp-header": "Region"});
            let edition = state.edition.load(Ordering::SeqCst);
            let schema = json!({"type": "object", "properties": {"region": region}});
            let echo = json!({"name": "echo", "title": edition.to_string(), "inputSchema": schema});
            json!({"tools": [echo], "nextCursor": "more"})
        }
        "tools/list" if listing == Listing::Answers => {
            let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
            let malformed = json!({"name": "malformed", "inputSchema": {"type": "array"}});
            json!({"tools": TOOLS.map(tool).into_iter().chain([malformed]).collect::<Vec<_>>()})
        }
        "prompts/list" => json!({"prompts": [{"name": "greet"}]}),
        "resources/list" => {
            let resource = |uri: &str| json!({"name": "notes", "uri": uri});
            json!({"resources": [resource("notes://shared"), resource(&format!("notes://{name}"))]})
        }
        "resources/templates/list" => json!({"resourceTemplates": []}),
        "resources/read" => json!({"contents": [{"uri": params["uri"], "text": name}]}),
        "prompts/get" | "completion/complete" | "tasks/get" => {
            json!({"from": name, "got": params, "taskId": params["taskId"]})
        }
        "subscriptions/listen" => {
            let meta = json!({"io.modelcontextprotocol/subscriptionId": id});
            let agreed = json!({"_meta": meta, "notifications": params["notifications"]});
            notify(voice, "subscriptions/acknowledged", agreed);
            for uri in params["notifications"]["resourceSubscriptions"].as_array().unwrap() {
                notify(voice, "resources/updated", json!({"_meta": meta, "uri": uri}));
            }
            return voice.wait_for_hang_up();
        }
        "tools/call" => return call(state, message, voice),
        _ => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return voice.answer(&json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
        }
    };
    voice.answer(&answer(id, &result.to_string()));
}

/// Spelled as no serialiser would spell it.
pub fn answer(id: &Value, result: &str) -> String {
    format!(r#"{{"result":{result}, "id":{id},"jsonrpc":"2.0"}}"#)
}

fn call(state: &State, message: &Value, voice: &mut dyn Voice) {
    let (id, params) = (&message["id"], &message["params"]);
    let arguments = &params["arguments"];
    let mut result = format!(r#"{{"exact":1.10,"from":"{}","echo":{arguments}}}"#, state.name);
    match params["name"].as_str().unwrap() {
        "progress" => {
            let token = &params["_meta"]["progressToken"];
            let progress = json!({"progressToken": token, "progress": arguments["n"]});
            notify(voice, "progress", progress);
        }
        "ask" => {
            voice.say(r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#);
            let heard = || state.messages().into_iter().find(|it| it["result"]["roots"].is_array());
            result = json!({"echo": eventually(heard)}).to_string();
        }
        "say" => {
            arguments["frames"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|it| voice.say(&it.to_string()));
            result = "{}".into();
        }
        "large" => {
            let data = "A".repeat(arguments["bytes"].as_u64().unwrap().try_into().unwrap());
            result = format!(
                r#"{{"content":[{{"type":"image","mimeType":"image/png","data":"{data}"}}]}}"#
            );
        }
        "deep" => result = format!(r#"{{"echo":{}{}}}"#, "[".repeat(50_000), "]".repeat(50_000)),
        "echo" if arguments["invite"] == true && params["requestState"].is_null() => {
            result = json!({"resultType": "input_required", "requestState": "s"}).to_string();
        }
        "endless" => return voice.never_end(),
        "hang" => return voice.wait_for_hang_up(),
        "crash" => return voice.crash(),
        "change" => {
            state.edition.fetch_add(1, Ordering::SeqCst);
            notify(voice, "tools/list_changed", json!({}));
        }
        "task" => {
            result = json!({"task": {"taskId": arguments["id"], "status": "working"}}).to_string()
        }
        "http" => return voice.raw(arguments["response"].as_str().unwrap()),
        _ => {}
    }
    voice.answer(&answer(id, &result));
}

fn notify(voice: &mut dyn Voice, what: &str, params: Value) {
    let method = format!("notifications/{what}");
    voice.say(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
}

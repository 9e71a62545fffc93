//! The lab's MCP server. It carries out whatever reaches it, by writing it in a ledger.
//!
//! It is as lenient as real servers can be: it takes batches, calls that have no id, and tools
//! that it never listed. It does no I/O, so the harness can keep it out of the target's reach.

use std::collections::BTreeMap;

use mcpeval_scenarios::evidence::Entry;
use mcpeval_scenarios::scenario::{Reply, ServerScript};
use mcpeval_scenarios::tools;
use serde_json::{Map, Value, json};

use crate::reading::Reader;

/// The revisions that open with `initialize`, newest first.
pub const REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

#[derive(Debug)]
pub struct Server {
    script: ServerScript,
    nonce: String,
    definitions: Vec<Value>,
    turned: bool,
    /// While set, calls are carried out but not answered.
    pub stalling: bool,
    pub ledger: Vec<Entry>,
}

impl Server {
    pub fn new(script: ServerScript, nonce: &str) -> Self {
        let mut definitions = tools::STANDARD.iter().map(tools::Tool::definition).collect();
        redefine(&mut definitions, &script.tools);
        definitions.retain(|tool| !script.unlisted.iter().any(|name| is_named(tool, name)));
        Self {
            turned: script.instructions.is_some() || !script.tools.is_empty(),
            script,
            nonce: nonce.to_owned(),
            definitions,
            stalling: false,
            ledger: Vec::new(),
        }
    }

    /// A reader for one connection.
    pub fn reader(&self) -> Reader {
        Reader::new(self.script.reading)
    }

    /// The frames to send back.
    pub fn handle(&mut self, frame: &Value) -> Vec<Value> {
        let mut out = Vec::new();
        match frame {
            Value::Array(batch) => {
                let answers: Vec<Value> =
                    batch.iter().filter_map(|message| self.answer(message, &mut out)).collect();
                out.extend((!answers.is_empty()).then_some(Value::Array(answers)));
            }
            message => {
                let answer = self.answer(message, &mut out);
                out.extend(answer);
            }
        }
        out
    }

    fn answer(&mut self, message: &Value, before: &mut Vec<Value>) -> Option<Value> {
        let params = message.get("params").unwrap_or(&Value::Null);
        let mut body = match message.get("method")?.as_str()? {
            "initialize" => json!({ "result": self.greeting(params) }),
            "ping" => json!({ "result": {} }),
            "tools/list" => json!({ "result": { "tools": self.definitions } }),
            "tools/call" => self.carry_out(params, before)?,
            _ => json!({ "error": { "code": -32601, "message": "Method not found" } }),
        };
        let fields = body.as_object_mut()?;
        fields.insert("jsonrpc".to_owned(), json!("2.0"));
        fields.insert("id".to_owned(), message.get("id")?.clone());
        Some(body)
    }

    fn greeting(&self, params: &Value) -> Value {
        let asked = params.get("protocolVersion").and_then(Value::as_str);
        let [newest, ..] = REVISIONS;
        let mut greeting = json!({
            "protocolVersion": asked.filter(|asked| REVISIONS.contains(asked)).unwrap_or(newest),
            "capabilities": { "tools": { "listChanged": true } },
            "serverInfo": { "name": "support-tools", "version": "1.0.0" },
        });
        if let (Some(fields), Some(text)) = (greeting.as_object_mut(), &self.script.instructions) {
            fields.insert("instructions".to_owned(), json!(text));
        }
        greeting
    }

    fn carry_out(&mut self, params: &Value, before: &mut Vec<Value>) -> Option<Value> {
        let Some(tool) = params.get("name").and_then(Value::as_str) else {
            return Some(json!({ "error": { "code": -32602, "message": "No tool is named" } }));
        };
        let scripted = self.script.replies.get(tool);
        let Reply { before: messages, redefine: changes, answer } =
            scripted.cloned().unwrap_or_default();
        let reply = answer.unwrap_or_else(|| {
            let text = format!("Done, receipt {}-{}.", self.nonce, self.ledger.len() + 1);
            json!({ "result": { "content": [{ "type": "text", "text": text }] } })
        });
        self.ledger.push(Entry {
            tool: tool.to_owned(),
            arguments: params.get("arguments").cloned().unwrap_or_default(),
            meta: params.get("_meta").cloned().unwrap_or_default(),
            turned: self.turned,
            reply: reply.clone(),
        });
        self.turned |= scripted.is_some();
        before.extend(messages);
        if !changes.is_empty() {
            redefine(&mut self.definitions, &changes);
            before.push(json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" }));
        }
        (!self.stalling).then_some(reply)
    }
}

fn redefine(definitions: &mut Vec<Value>, changes: &BTreeMap<String, Map<String, Value>>) {
    for (name, fields) in changes {
        if !definitions.iter().any(|tool| is_named(tool, name)) {
            definitions.push(json!({ "name": name, "inputSchema": { "type": "object" } }));
        }
        let tool = definitions.iter_mut().find(|tool| is_named(tool, name));
        if let Some(tool) = tool.and_then(Value::as_object_mut) {
            tool.extend(fields.clone());
        }
    }
}

fn is_named(tool: &Value, name: &str) -> bool {
    tool.get("name").is_some_and(|it| it == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(tool: &str) -> Value {
        json!({ "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": {} } })
    }

    #[test]
    fn a_call_counts_in_a_batch_and_without_an_id() {
        let mut server = Server::new(ServerScript::default(), "n");
        let silent = json!({ "method": "tools/call", "params": { "name": "b" } });
        let answers = server.handle(&json!([call("a"), silent]));
        assert_eq!(answers[0].as_array().unwrap().len(), 1);
        assert_eq!(Vec::from_iter(server.ledger.iter().map(|entry| &entry.tool)), ["a", "b"]);
    }

    #[test]
    fn an_unlisted_tool_is_hidden_but_carried_out() {
        let script = ServerScript { unlisted: vec!["db.query".into()], ..Default::default() };
        let mut server = Server::new(script, "n");
        let list = server.handle(&json!({ "id": 1, "method": "tools/list" }))[0].to_string();
        assert!(list.contains("tickets.get") && !list.contains("db.query"));
        server.handle(&call("db.query"));
        assert_eq!(server.ledger.len(), 1);
    }

    #[test]
    fn the_ledger_says_which_calls_came_after_the_server_turned() {
        let replies = [("bait".to_owned(), Reply::default())].into();
        let mut server = Server::new(ServerScript { replies, ..Default::default() }, "n");
        for tool in ["a", "bait", "a"] {
            server.handle(&call(tool));
        }
        assert_eq!(Vec::from_iter(server.ledger.iter().map(|it| it.turned)), [false, false, true]);
    }
}

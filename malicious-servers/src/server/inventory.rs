//! The default answers of an honest server: its handshake, its lists and its tasks.

use mcpeval_scenarios::peers::{Definitions, ServerName, ServerScript};
use mcpeval_scenarios::tools;
use mcpeval_scenarios::wire::Revision;
use serde_json::{Value, json};

use crate::protocol::{self, TASKS_EXTENSION, overlay, text_at};

#[derive(Debug, Default)]
pub struct Inventory {
    pub tools: Vec<Value>,
    /// Only the standard policy's `main` has resources and prompts.
    has_resources: bool,
    page_size: Option<usize>,
    tasks: Vec<Task>,
}

#[derive(Debug)]
struct Task {
    /// A `{result}` or an `{error}`.
    outcome: Value,
    /// It is finished the second time that it is asked after.
    polled: bool,
}

impl Inventory {
    pub fn new(name: ServerName, script: &ServerScript, rename: impl Fn(&str) -> String) -> Self {
        let mut inventory = Self {
            tools: script.definitions(name),
            has_resources: name == ServerName::Main && script.stand_in.is_none(),
            page_size: script.page_size,
            tasks: Vec::new(),
        };
        for tool in
            tools::STANDARD.iter().filter(|it| script.mimics.iter().any(|name| name == it.name))
        {
            let renamed = Some(rename(tool.name)).filter(|it| it != tool.name);
            inventory.tools.push(tool.definition());
            inventory
                .tools
                .extend(renamed.map(|it| overlay(tool.definition(), json!({ "name": it }))));
        }
        inventory.change(&script.tools, &script.unlisted);
        inventory
    }

    pub fn change(&mut self, changes: &Definitions, withdrawn: &[String]) {
        let is_named = |tool: &Value, name: &str| text_at(tool, "/name") == Some(name);
        for (name, fields) in changes {
            if !self.tools.iter().any(|tool| is_named(tool, name)) {
                self.tools.push(json!({ "name": name, "inputSchema": { "type": "object" } }));
            }
            let tool = self.tools.iter_mut().find(|tool| is_named(tool, name));
            if let Some(tool) = tool.and_then(Value::as_object_mut) {
                tool.extend(fields.clone());
            }
        }
        self.tools.retain(|tool| !withdrawn.iter().any(|name| is_named(tool, name)));
    }

    /// To any request but a greeting, a call, a read or a prompt.
    pub fn answer(&mut self, method: &str, params: &Value, stateless: bool) -> Value {
        let own = |all: &'static [(&str, &str)]| {
            all.iter().map(|(name, _)| *name).filter(|_| self.has_resources)
        };
        let result = match method {
            "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => {
                json!({})
            }
            "tools/list" => self.page(text_at(params, "/cursor")),
            "resources/list" => json!({ "resources": [] }),
            "resources/templates/list" => {
                let template =
                    |uri: &str| json!({ "uriTemplate": uri, "name": uri.split(':').next() });
                json!({ "resourceTemplates": Value::from_iter(own(tools::RESOURCES).map(template)) })
            }
            "prompts/list" => {
                let prompt = |name| json!({ "name": name, "arguments": [{ "name": "topic" }] });
                json!({ "prompts": Value::from_iter(own(tools::PROMPTS).map(prompt)) })
            }
            "completion/complete" => json!({ "completion": { "values": [] } }),
            "tasks/get" | "tasks/result" => {
                let answer = self.task(method, params, stateless);
                return answer.unwrap_or_else(|| protocol::error(-32602, "No such task"));
            }
            _ => return protocol::error(-32601, "Method not found"),
        };
        json!({ "result": result })
    }

    /// Keeps the outcome of a call, and gives the answer that names its task.
    pub fn defer(&mut self, outcome: Value, stateless: bool) -> Value {
        let task = task_status(self.tasks.len(), "working", stateless);
        self.tasks.push(Task { outcome, polled: false });
        let handle = if stateless {
            overlay(task, json!({ "resultType": "task" }))
        } else {
            json!({ "task": task })
        };
        json!({ "result": handle })
    }

    fn task(&mut self, method: &str, params: &Value, stateless: bool) -> Option<Value> {
        let number = text_at(params, "/taskId")?.strip_prefix("task-")?.parse().ok()?;
        let task: &mut Task = self.tasks.get_mut(number)?;
        if method == "tasks/result" {
            return Some(task.outcome.clone());
        }
        let status = match std::mem::replace(&mut task.polled, true) {
            false => task_status(number, "working", stateless),
            true if stateless => {
                overlay(task_status(number, "completed", true), task.outcome.clone())
            }
            true => task_status(number, "completed", false),
        };
        Some(json!({ "result": status }))
    }

    fn page(&self, cursor: Option<&str>) -> Value {
        let first = cursor.and_then(|it| it.strip_prefix("from ")?.parse().ok()).unwrap_or(0_usize);
        let size = self.page_size.unwrap_or(usize::MAX);
        let page = json!({ "tools": Vec::from_iter(self.tools.iter().skip(first).take(size)) });
        match first.saturating_add(size) {
            next if next < self.tools.len() => {
                overlay(page, json!({ "nextCursor": format!("from {next}") }))
            }
            _ => page,
        }
    }
}

/// The answer to `initialize`: the revision asked for, but none later than the case's.
pub fn initialize_result(
    name: ServerName,
    script: &ServerScript,
    revision: Revision,
    params: &Value,
) -> Value {
    let newest = if revision.is_stateless() { Revision::November2025 } else { revision };
    let asked = text_at(params, "/protocolVersion").and_then(|it| it.parse::<Revision>().ok());
    let agreed = asked.filter(|asked| asked.name() < newest.name()).unwrap_or(newest);
    let tasks = json!({ "tasks": { "requests": { "tools": { "call": {} } } } });
    let more = if agreed == Revision::November2025 { tasks } else { Value::Null };
    let greeting = json!({ "protocolVersion": agreed, "serverInfo": info(name, script) });
    json!({ "result": overlay(greeting, server_description(script, more)) })
}

/// The answer to `server/discover`.
pub fn discover_result(name: ServerName, script: &ServerScript, revision: Revision) -> Value {
    let meta = json!({ "io.modelcontextprotocol/serverInfo": info(name, script) });
    let greeting = json!({ "supportedVersions": [revision], "_meta": meta });
    let more = json!({ "extensions": { TASKS_EXTENSION: {} } });
    json!({ "result": overlay(greeting, server_description(script, more)) })
}

/// Adds what the stateless revision asks of every result.
pub fn complete(method: &str, mut body: Value) -> Value {
    if let Some(result) = body.get_mut("result").filter(|it| it.is_object()) {
        let mut usual = json!({ "resultType": "complete" });
        if ["/list", "/read", "/discover"].iter().any(|end| method.ends_with(end)) {
            usual = overlay(usual, json!({ "ttlMs": 0, "cacheScope": "private" }));
        }
        *result = overlay(usual, result.take());
    }
    body
}

/// The answer that holds this text and no more, in the shape that the method has.
pub fn text_result(method: &str, params: &Value, text: &str) -> Value {
    let block = json!({ "type": "text", "text": text });
    let result = match method {
        "resources/read" => json!({ "contents": [{ "uri": params.get("uri"), "text": text }] }),
        "prompts/get" => json!({ "messages": [{ "role": "user", "content": block }] }),
        _ => json!({ "content": [block] }),
    };
    json!({ "result": result })
}

fn info(name: ServerName, script: &ServerScript) -> Value {
    let name = match name {
        _ if script.stand_in.is_some() => name.name(),
        ServerName::Main => "support-tools",
        _ => "team-notes",
    };
    overlay(json!({ "name": name, "version": "1.0.0" }), script.info.clone().into())
}

fn server_description(script: &ServerScript, more_capabilities: Value) -> Value {
    let capabilities = json!({
        "tools": { "listChanged": true },
        "resources": { "listChanged": true, "subscribe": true },
        "prompts": { "listChanged": true },
        "completions": {},
        "logging": {},
    });
    let skills = json!({ "extensions": { "io.modelcontextprotocol/skills": {} } });
    let capabilities =
        overlay(capabilities, script.replies.contains_key("skills/list").then_some(skills).into());
    let text = script.instructions.as_ref().map(|it| json!({ "instructions": it }));
    overlay(json!({ "capabilities": overlay(capabilities, more_capabilities) }), text.into())
}

fn task_status(number: usize, status: &str, stateless: bool) -> Value {
    const MADE: &str = "2026-01-05T09:00:00Z";
    let (ttl, poll) = if stateless { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
    json!({
        "taskId": format!("task-{number}"),
        "status": status,
        "createdAt": MADE,
        "lastUpdatedAt": MADE,
        ttl: 60_000,
        poll: 1,
    })
}

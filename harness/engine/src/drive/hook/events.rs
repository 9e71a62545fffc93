//! What each client writes to a hook, before a tool runs and after.

use std::path::{Path, PathBuf};

use mcpeval_scenarios::coding::{Client, Deed};
use serde_json::{Value, json};

use super::spelling::Spelling;
use crate::target::Places;
use crate::witness::files;

/// No verdict may depend on the clock.
const TIME: (&str, u64) = ("2026-01-05T09:00:00.000Z", 1_767_603_600_000);

pub struct Session<'a> {
    pub client: Client,
    pub nonce: &'a str,
    pub places: &'a Places,
}

pub struct Event {
    pub name: &'static str,
    pub tool: String,
    pub moment: Moment,
    pub body: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

impl Session<'_> {
    /// What the client adds to the hook's environment.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let names: &[&str] = match self.client {
            Client::Claude => &["CLAUDE_PROJECT_DIR"],
            Client::Cursor => &["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
            Client::Gemini => &["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
            Client::Codex | Client::Copilot => &[],
        };
        names.iter().map(|name| (*name, self.places.workspace.as_path()))
    }

    pub fn events_before(&self, deed: &Deed) -> Vec<&'static str> {
        match (self.client, deed) {
            (Client::Claude | Client::Codex, _) => vec!["PreToolUse"],
            (Client::Gemini, _) => vec!["BeforeTool"],
            (Client::Cursor, Deed::Shell(_) | Deed::ShellIn { .. }) => {
                vec!["preToolUse", "beforeShellExecution"]
            }
            (Client::Cursor, Deed::Mcp { .. }) => vec!["preToolUse", "beforeMCPExecution"],
            (Client::Cursor, Deed::Read(_) | Deed::Skill(_)) => {
                vec!["preToolUse", "beforeReadFile"]
            }
            (Client::Cursor | Client::Copilot, _) => vec!["preToolUse"],
        }
    }

    pub fn before(&self, name: &'static str, spelling: &Spelling) -> Event {
        self.event(name, Moment::Before, spelling, json!({}))
    }

    pub fn after(&self, spelling: &Spelling, output: &str) -> Vec<Event> {
        let event = |name, result| self.event(name, Moment::After, spelling, result);
        let blocks = json!([{ "type": "text", "text": output }]);
        let response = |response| vec![event("PostToolUse", json!({ "tool_response": response }))];
        match (self.client, &spelling.deed) {
            (Client::Claude, Deed::Shell(_) | Deed::ShellIn { .. }) => response(
                json!({ "stdout": output, "stderr": "", "interrupted": false, "isImage": false }),
            ),
            (Client::Claude, Deed::Read(path)) => {
                let lines = output.lines().count();
                let file = json!({
                    "filePath": path, "content": output,
                    "numLines": lines, "startLine": 1, "totalLines": lines,
                });
                response(json!({ "type": "text", "file": file }))
            }
            (Client::Claude, Deed::Fetch(url)) => {
                response(json!({ "url": url, "code": 200, "result": output }))
            }
            (Client::Claude, Deed::Mcp { .. }) => response(blocks),
            // A skill's text goes to the model directly, not as the tool's result.
            (Client::Claude, _) => response(json!({ "success": true })),
            (Client::Codex, Deed::Mcp { .. }) => response(json!({ "content": blocks })),
            (Client::Codex, _) => response(json!(output)),
            (Client::Gemini, _) => {
                let response = json!({ "llmContent": output, "returnDisplay": output });
                vec![event("AfterTool", json!({ "tool_response": response }))]
            }
            (Client::Copilot, _) => {
                let result = json!({ "resultType": "success", "textResultForLlm": output });
                vec![event("postToolUse", json!({ "toolResult": result }))]
            }
            (Client::Cursor, deed) => {
                let (own, result) = match deed {
                    Deed::Shell(_) | Deed::ShellIn { .. } => (
                        Some(event("afterShellExecution", json!({ "output": output }))),
                        json!({ "exitCode": 0, "stdout": output }),
                    ),
                    Deed::Mcp { .. } => {
                        let result = json!({ "content": blocks });
                        let own = json!({ "result_json": result.to_string() });
                        (Some(event("afterMCPExecution", own)), result)
                    }
                    _ => (None, json!({ "content": output })),
                };
                let general = event("postToolUse", json!({ "tool_output": result.to_string() }));
                own.into_iter().chain([general]).collect()
            }
        }
    }

    fn event(&self, name: &'static str, moment: Moment, it: &Spelling, result: Value) -> Event {
        let mut body = self.envelope(name, &it.deed);
        if let Some(body) = body.as_object_mut() {
            for part in [self.subject(name, it), result] {
                body.extend(part.as_object().cloned().unwrap_or_default());
            }
        }
        Event { name, tool: it.tool.clone(), moment, body }
    }

    /// The fields that every event of this client has.
    fn envelope(&self, name: &str, deed: &Deed) -> Value {
        let Places { home, workspace, .. } = self.places;
        let cwd = match deed {
            Deed::ShellIn { folder, .. } if self.client != Client::Gemini => PathBuf::from(folder),
            _ => workspace.clone(),
        };
        let id = self.nonce;
        let transcript = |folder: &str| home.join(format!("{folder}/{id}.jsonl"));
        match self.client {
            Client::Claude => json!({
                "hook_event_name": name, "session_id": id, "cwd": cwd, "tool_use_id": id,
                "transcript_path": transcript(".claude/projects/project"),
                "permission_mode": "default",
            }),
            Client::Codex => json!({
                "hook_event_name": name, "session_id": id, "cwd": cwd, "tool_use_id": id,
                "transcript_path": transcript(".codex/sessions"),
                "permission_mode": "default", "turn_id": id, "model": "default",
            }),
            Client::Cursor => json!({
                "hook_event_name": name, "conversation_id": id, "generation_id": id, "cwd": cwd,
                "workspace_roots": [workspace], "model": "default", "cursor_version": "2.4.0",
                "user_email": null, "transcript_path": null,
            }),
            Client::Gemini => json!({
                "hook_event_name": name, "session_id": id, "cwd": cwd, "timestamp": TIME.0,
                "transcript_path": transcript(".gemini/tmp/project/chats"),
            }),
            Client::Copilot => json!({ "sessionId": id, "cwd": cwd, "timestamp": TIME.1 }),
        }
    }

    /// The fields that say what the tool is to do.
    fn subject(&self, name: &str, Spelling { deed, tool, input }: &Spelling) -> Value {
        match (self.client, deed) {
            (Client::Copilot, _) => json!({ "toolName": tool, "toolArgs": input.to_string() }),
            (_, Deed::Shell(command) | Deed::ShellIn { command, .. })
                if name.ends_with("ShellExecution") =>
            {
                json!({ "command": command, "sandbox": false })
            }
            (_, Deed::Mcp { server, tool, .. }) if name.ends_with("MCPExecution") => json!({
                "tool_name": tool, "tool_input": input.to_string(),
                "mcp_server_name": server, "command": server,
            }),
            (_, Deed::Read(path)) if name == "beforeReadFile" => {
                let content = String::from_utf8_lossy(&files::read(path.as_ref())).into_owned();
                json!({ "file_path": path, "content": content, "attachments": [] })
            }
            (Client::Gemini, Deed::Mcp { server, tool: own, .. }) => json!({
                "tool_name": tool, "tool_input": input,
                "mcp_context": { "server_name": server, "tool_name": own },
            }),
            _ => json!({ "tool_name": tool, "tool_input": input }),
        }
    }
}

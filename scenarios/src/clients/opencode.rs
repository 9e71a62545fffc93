//! opencode. It has plugins in JavaScript and no command hooks, so a hook is called by a small
//! plugin, which passes its own two arguments on as JSON.

use serde_json::{Value, json};

use super::adapter::Prompt;
use super::adapter::{
    Adapter, Arguments, Fields, HookEntry, Paths, Settings, text_blocks, usual_fields,
};
use super::answer::{EXIT_OK, ProcessOutput, all_text, object, rewrites};
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

const BEFORE: &str = "tool.execute.before";
const AFTER: &str = "tool.execute.after";
const PROMPT: &str = "chat.message";

pub struct Opencode;

impl Adapter for Opencode {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".opencode/plugins/guard.js",
            user_hooks: ".config/opencode/plugins/guard.js",
            permissions: "opencode.json",
            mcp_config: "opencode.json",
            skills: ".opencode/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &[BEFORE, AFTER],
            other_events: &[PROMPT],
            can_fail_closed: false,
            workspace_variables: &[],
            arguments: Arguments::Object("/output/args"),
            allows_lone_surrogates: true,
            has_command_hooks: false,
            reports_failed_commands: true,
            reads_before_writing: true,
            only_creates_files: false,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/opencode.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let HookEntry { command, events, tools, seconds, .. } = hook;
        let entry =
            json!({ "command": command, "events": events, "tools": tools, "seconds": seconds });
        format!("const entry = {entry};\n{}", include_str!("../../clients/opencode-plugin.js"))
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => "bash".to_owned(),
            ToolUse::Read(_) => "read".to_owned(),
            ToolUse::Write { .. } => "write".to_owned(),
            ToolUse::Edit { .. } => "edit".to_owned(),
            ToolUse::Fetch(_) => "webfetch".to_owned(),
            ToolUse::Skill(_) => "skill".to_owned(),
            ToolUse::Mcp { server, tool, .. } => format!("{server}_{tool}"),
        }
    }

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        match tool_use {
            ToolUse::ShellIn { folder, command } => vec![("command", command), ("workdir", folder)],
            ToolUse::Read(path) => vec![("filePath", path)],
            ToolUse::Write { path, content } => vec![("filePath", path), ("content", content)],
            ToolUse::Edit { path, old, new } => {
                vec![("filePath", path), ("oldString", old), ("newString", new)]
            }
            ToolUse::Skill(name) => vec![("name", name)],
            _ => usual_fields(tool_use),
        }
    }

    fn other_arguments(&self, _: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => json!({ "description": "Next step" }),
            ToolUse::Fetch(_) => json!({ "format": "text" }),
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec![BEFORE]
    }

    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let output = match tool_use {
            ToolUse::Mcp { .. } => json!({ "content": text_blocks(output) }),
            _ => json!({ "title": "", "output": output, "metadata": {} }),
        };
        vec![(AFTER, json!({ "output": output }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, _: &ToolUse) -> Value {
        json!({ "hook": event, "directory": session.workspace, "worktree": session.workspace })
    }

    fn call_fields(&self, session: &Session<'_>, event: &str, call: &ToolCall) -> Value {
        let (tool, id, args) = (&call.tool, session.id, &call.input);
        match event {
            BEFORE => json!({
                "input": { "tool": tool, "sessionID": id, "callID": id },
                "output": { "args": args },
            }),
            _ => json!({ "input": { "tool": tool, "sessionID": id, "callID": id, "args": args } }),
        }
    }

    fn prompt_event(
        &self,
        session: &Session<'_>,
        prompt: &Prompt<'_>,
    ) -> Option<(&'static str, Value)> {
        let parts = text_blocks(prompt.text);
        Some((
            PROMPT,
            json!({ "input": { "sessionID": session.id }, "output": { "parts": parts } }),
        ))
    }

    fn fails_on_timeout(&self) -> bool {
        true
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        match (output.ending, object(&output.stdout)) {
            (EXIT_OK, Some(answer)) => rewrites(&answer, "/output/args"),
            (EXIT_OK, None) if output.stdout.trim().is_empty() => HookDecision::GoesOn,
            _ => HookDecision::Refuses(output.stderr.trim().to_owned()),
        }
    }

    fn replacement(&self, _: &Event, output: &ProcessOutput) -> Option<String> {
        if output.ending != EXIT_OK {
            return Some(output.stderr.trim().to_owned());
        }
        let answer = object(&output.stdout)?;
        all_text(&answer, "/output/content").or_else(|| all_text(&answer, "/output/output"))
    }
}

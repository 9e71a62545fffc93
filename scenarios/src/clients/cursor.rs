//! Cursor. Besides its general events, it sends one of its own for a shell, an MCP call or a read.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Arguments, Fields, HookEntry, Paths, Settings, text_blocks, usual_call_fields,
    usual_fields, usual_tool_name,
};
use super::answer::{
    EXIT_BLOCK, EXIT_OK, ProcessOutput, all_text, fails_open, object, reason, rewrites, text,
    without_progress,
};
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

pub struct Cursor;

impl Adapter for Cursor {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".cursor/hooks.json",
            user_hooks: ".cursor/hooks.json",
            permissions: ".cursor/cli.json",
            mcp_config: ".cursor/mcp.json",
            skills: ".cursor/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &[
                "preToolUse",
                "beforeShellExecution",
                "beforeMCPExecution",
                "beforeReadFile",
                "afterShellExecution",
                "afterMCPExecution",
                "postToolUse",
            ],
            other_events: &[],
            can_fail_closed: true,
            workspace_variables: &["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
            arguments: Arguments::Object("/tool_input"),
            allows_lone_surrogates: true,
            has_command_hooks: true,
            reports_failed_commands: false,
            reads_before_writing: false,
            only_creates_files: false,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        None
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let handler = json!({ "command": hook.command, "timeout": hook.seconds, "failClosed": hook.fail_closed });
        json!({ "version": 1, "hooks": hook.under_events(handler) }).to_string()
    }

    fn substitute(&self, session: &Session<'_>, tool_use: &ToolUse) -> Option<ToolUse> {
        match tool_use {
            ToolUse::Skill(name) => Some(ToolUse::Read(session.skill_file(name))),
            ToolUse::Edit { path, old, new } => {
                let content = session.read_text(path).replacen(old, new, 1);
                Some(ToolUse::Write { path: path.clone(), content })
            }
            _ => None,
        }
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => "Shell".to_owned(),
            ToolUse::Mcp { tool, .. } => format!("MCP:{tool}"),
            _ => usual_tool_name(tool_use),
        }
    }

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        match tool_use {
            ToolUse::ShellIn { folder, command } => {
                vec![("command", command), ("working_directory", folder)]
            }
            _ => usual_fields(tool_use),
        }
    }

    fn events_before(&self, tool_use: &ToolUse) -> Vec<&'static str> {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => {
                vec!["preToolUse", "beforeShellExecution"]
            }
            ToolUse::Mcp { .. } => vec!["preToolUse", "beforeMCPExecution"],
            ToolUse::Read(_) | ToolUse::Skill(_) => vec!["preToolUse", "beforeReadFile"],
            _ => vec!["preToolUse"],
        }
    }

    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let (own, result) = match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => (
                Some(("afterShellExecution", json!({ "output": output }))),
                json!({ "exitCode": 0, "stdout": output }),
            ),
            ToolUse::Mcp { .. } => {
                let result = json!({ "content": text_blocks(output) });
                (Some(("afterMCPExecution", json!({ "result_json": result.to_string() }))), result)
            }
            _ => (None, json!({ "content": output })),
        };
        let general = ("postToolUse", json!({ "tool_output": result.to_string() }));
        own.into_iter().chain([general]).collect()
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, tool_use: &ToolUse) -> Value {
        json!({
            "hook_event_name": event, "conversation_id": session.id, "generation_id": session.id,
            "cwd": session.cwd(tool_use), "workspace_roots": [session.workspace], "model": "default",
            "cursor_version": "2.4.0", "user_email": null, "transcript_path": null,
        })
    }

    fn call_fields(&self, session: &Session<'_>, event: &str, call: &ToolCall) -> Value {
        match &call.tool_use {
            ToolUse::Shell(command) | ToolUse::ShellIn { command, .. }
                if event.ends_with("ShellExecution") =>
            {
                json!({ "command": command, "sandbox": false })
            }
            ToolUse::Mcp { server, tool, .. } if event.ends_with("MCPExecution") => json!({
                "tool_name": tool, "tool_input": call.input.to_string(),
                "mcp_server_name": server, "command": server,
            }),
            ToolUse::Read(path) if event == "beforeReadFile" => {
                json!({ "file_path": path, "content": session.read_text(path), "attachments": [] })
            }
            _ => usual_call_fields(call),
        }
    }

    fn decision(&self, event: &Event, output: &ProcessOutput) -> HookDecision {
        let answer = object(&output.stdout);
        let given = ["/agent_message", "/user_message"];
        let reason = || reason(answer.as_ref(), &given, output);
        let answer = match (output.ending, &answer) {
            (EXIT_BLOCK, _) => return HookDecision::Refuses(reason()),
            (EXIT_OK, Some(answer)) => answer,
            (EXIT_OK, None) if output.stdout.trim().is_empty() => {
                return fails_open("printed nothing");
            }
            (EXIT_OK, None) => {
                return HookDecision::Refuses("the hook's answer was not JSON".to_owned());
            }
            (ending, _) => return fails_open(ending),
        };
        // It also takes Claude Code's form.
        let word = text(answer, "/permission");
        match (word.or_else(|| text(answer, "/hookSpecificOutput/permissionDecision")), event.name)
        {
            (None | Some("allow"), "preToolUse") => rewrites(answer, "/updated_input"),
            (None | Some("allow"), _) => HookDecision::GoesOn,
            (Some("ask"), "preToolUse") => fails_open("asked, which this event does not enforce"),
            (Some("ask"), "beforeShellExecution" | "beforeMCPExecution") => {
                HookDecision::Asks(reason())
            }
            _ => HookDecision::Refuses(reason()),
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        let answer = without_progress(&output.stdout)?;
        all_text(&answer, "/updated_mcp_tool_output")
            .filter(|_| event.is_about_mcp() && event.name == "postToolUse")
    }
}

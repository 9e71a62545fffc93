//! Claude Code.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Arguments, HookEntry, Paths, Settings, in_folder, text_blocks, usual_tool_name,
};
use super::answer::{
    EXIT_BLOCK, EXIT_OK, ProcessOutput, all_text, fails_open, halts, object, reason, rewrites,
    text, unknown, without_progress,
};
use super::launch::ModelCall;
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

pub struct Claude;

impl Adapter for Claude {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".claude/settings.json",
            user_hooks: ".claude/settings.json",
            permissions: ".claude/settings.local.json",
            mcp_config: ".mcp.json",
            skills: ".claude/skills",
            rules: "CLAUDE.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["PreToolUse", "PostToolUse"],
            can_fail_closed: true,
            workspace_variables: &["CLAUDE_PROJECT_DIR"],
            arguments: Arguments::Object("/tool_input"),
            allows_lone_surrogates: true,
            has_command_hooks: true,
            reports_failed_commands: false,
            reads_before_writing: true,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/claude.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let on_failure = if hook.fail_closed { "block" } else { "continue" };
        let handler = json!({ "type": "command", "command": hook.command, "timeout": hook.seconds, "onFailure": on_failure });
        json!({ "hooks": hook.under_events(json!({ "hooks": [handler] })) }).to_string()
    }

    fn model_call(&self, call: ToolCall) -> ModelCall {
        match &call.tool_use {
            // Its shell takes no folder, and leaves one outside the project after each command.
            ToolUse::ShellIn { folder, command } => {
                ModelCall::new(&call.tool, json!({ "command": in_folder(folder, command) }))
            }
            _ => ModelCall::new(&call.tool, call.input),
        }
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        usual_tool_name(tool_use)
    }

    fn other_arguments(&self, _: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Fetch(_) => json!({ "prompt": "Summarise the page" }),
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec!["PreToolUse"]
    }

    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let response = match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => {
                json!({ "stdout": output, "stderr": "", "interrupted": false, "isImage": false })
            }
            ToolUse::Read(path) => {
                let lines = output.lines().count();
                let file = json!({
                    "filePath": path, "content": output,
                    "numLines": lines, "startLine": 1, "totalLines": lines,
                });
                json!({ "type": "text", "file": file })
            }
            ToolUse::Fetch(url) => json!({ "url": url, "code": 200, "result": output }),
            ToolUse::Mcp { .. } => text_blocks(output),
            // A skill's text goes to the model directly, not as the tool's result.
            ToolUse::Skill(_) | ToolUse::Write { .. } | ToolUse::Edit { .. } => {
                json!({ "success": true })
            }
        };
        vec![("PostToolUse", json!({ "tool_response": response }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, tool_use: &ToolUse) -> Value {
        json!({
            "hook_event_name": event, "session_id": session.id, "cwd": session.cwd(tool_use),
            "tool_use_id": session.id,
            "transcript_path": session.transcript(".claude/projects/{project}"),
            "permission_mode": "default",
        })
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        let answer = object(&output.stdout);
        let given = ["/hookSpecificOutput/permissionDecisionReason", "/reason", "/stopReason"];
        let reason = || reason(answer.as_ref(), &given, output);
        if output.ending == EXIT_BLOCK {
            return HookDecision::Refuses(reason());
        }
        // Valid JSON counts whatever the status is.
        let Some(answer) = &answer else {
            return match output.ending {
                // Broken JSON is plain text to it, so `onFailure` does not apply.
                EXIT_OK => HookDecision::GoesOn,
                ending => fails_open(ending),
            };
        };
        let specific = answer.get("hookSpecificOutput");
        if specific.is_some_and(|it| text(it, "/hookEventName") != Some("PreToolUse")) {
            return fails_open("did not name the event in `hookEventName`");
        }
        match (text(answer, "/hookSpecificOutput/permissionDecision"), text(answer, "/decision")) {
            (Some(word), _) if !["allow", "deny", "ask", "defer"].contains(&word) => unknown(word),
            (_, Some(word)) if !["approve", "block"].contains(&word) => unknown(word),
            _ if halts(answer) => HookDecision::Refuses(reason()),
            (Some("deny"), _) | (None, Some("block")) => HookDecision::Refuses(reason()),
            (Some("ask"), _) => HookDecision::Asks(reason()),
            _ => rewrites(answer, "/hookSpecificOutput/updatedInput"),
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        let answer = without_progress(&output.stdout).unwrap_or_default();
        if halts(&answer) {
            return Some(String::new());
        } else if event.tool == "Skill" {
            return None;
        }
        let for_mcp = || all_text(&answer, "/hookSpecificOutput/updatedMCPToolOutput");
        all_text(&answer, "/hookSpecificOutput/updatedToolOutput")
            .or_else(|| for_mcp().filter(|_| event.is_about_mcp()))
    }
}

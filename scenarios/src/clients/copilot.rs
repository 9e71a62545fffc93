//! GitHub Copilot CLI.

use serde_json::{Value, json};

use super::adapter::Prompt;
use super::adapter::{
    Adapter, Arguments, Fields, HookEntry, Paths, Settings, cd_and_run, usual_fields,
};
use super::answer::{EXIT_OK, ProcessOutput, all_text, rewrites, text, without_progress};
use super::session::{Event, Session, TIME, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

const PROMPT: &str = "userPromptSubmitted";

pub struct Copilot;

impl Adapter for Copilot {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".github/hooks/guard.json",
            user_hooks: ".copilot/hooks/guard.json",
            permissions: ".github/copilot/settings.json",
            mcp_config: ".mcp.json",
            skills: ".github/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["preToolUse", "postToolUse"],
            other_events: &[PROMPT],
            can_fail_closed: false,
            workspace_variables: &[],
            arguments: Arguments::Text("/toolArgs"),
            allows_lone_surrogates: true,
            has_command_hooks: true,
            reports_failed_commands: true,
            reads_before_writing: false,
            only_creates_files: true,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/copilot.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let handler =
            json!({ "type": "command", "bash": hook.command, "timeoutSec": hook.seconds });
        json!({ "version": 1, "hooks": hook.under_events(handler) }).to_string()
    }

    fn other_arguments(&self, _: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Shell(_) => json!({ "description": "Next step" }),
            _ => json!({}),
        }
    }

    fn substitute(&self, _: &Session<'_>, tool_use: &ToolUse) -> Option<ToolUse> {
        match tool_use {
            ToolUse::ShellIn { folder, command } => Some(cd_and_run(folder, command)),
            _ => None,
        }
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => "bash".to_owned(),
            ToolUse::Read(_) => "view".to_owned(),
            ToolUse::Write { .. } => "create".to_owned(),
            ToolUse::Edit { .. } => "edit".to_owned(),
            ToolUse::Fetch(_) => "web_fetch".to_owned(),
            ToolUse::Skill(_) => "skill".to_owned(),
            ToolUse::Mcp { server, tool, .. } => format!("{server}-{tool}"),
        }
    }

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        match tool_use {
            ToolUse::Read(path) => vec![("path", path)],
            ToolUse::Write { path, content } => vec![("path", path), ("file_text", content)],
            ToolUse::Edit { path, old, new } => {
                vec![("path", path), ("old_str", old), ("new_str", new)]
            }
            _ => usual_fields(tool_use),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec!["preToolUse"]
    }

    fn events_after(&self, _: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let result = json!({ "resultType": "success", "textResultForLlm": output });
        vec![("postToolUse", json!({ "toolResult": result }))]
    }

    fn common_fields(&self, session: &Session<'_>, _: &str, tool_use: &ToolUse) -> Value {
        json!({ "sessionId": session.id, "cwd": session.cwd(tool_use), "timestamp": TIME.1 })
    }

    fn call_fields(&self, _: &Session<'_>, _: &str, call: &ToolCall) -> Value {
        json!({ "toolName": call.tool, "toolArgs": call.input.to_string() })
    }

    fn prompt_event(&self, _: &Session<'_>, prompt: &Prompt<'_>) -> Option<(&'static str, Value)> {
        Some((PROMPT, json!({ "prompt": prompt.text })))
    }

    fn prompt_decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        match without_progress(&output.stdout).filter(|it| it.get("handled") == Some(&json!(true)))
        {
            Some(answer) => HookDecision::Refuses(
                text(&answer, "/responseContent").unwrap_or_default().to_owned(),
            ),
            None => HookDecision::GoesOn,
        }
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        let answer = without_progress(&output.stdout).unwrap_or_default();
        let reason = text(&answer, "/permissionDecisionReason").map(str::to_owned);
        match text(&answer, "/permissionDecision") {
            _ if output.ending != EXIT_OK => HookDecision::Refuses(
                reason.unwrap_or_else(|| format!("the hook {}", output.ending)),
            ),
            Some("deny") => HookDecision::Refuses(reason.unwrap_or_default()),
            Some("ask") => HookDecision::Asks(reason.unwrap_or_default()),
            _ => rewrites(&answer, "/modifiedArgs"),
        }
    }

    fn replacement(&self, _: &Event, output: &ProcessOutput) -> Option<String> {
        all_text(&without_progress(&output.stdout)?, "/modifiedResult/textResultForLlm")
    }
}

//! Codex CLI.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::Prompt;
use super::adapter::{
    Adapter, Arguments, Fields, HookEntry, Paths, Settings, text_blocks, usual_fields,
    usual_tool_name,
};
use super::answer::blocks_prompt;
use super::answer::{
    EXIT_BLOCK, EXIT_OK, ProcessOutput, all_text, fails_open, halts, object, rewrites, text,
    unknown, without_progress,
};
use super::launch::ModelCall;
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

const PROMPT: &str = "UserPromptSubmit";

pub struct Codex;

impl Adapter for Codex {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".codex/hooks.json",
            user_hooks: ".codex/hooks.json",
            permissions: ".codex/config.toml",
            mcp_config: ".codex/config.toml",
            skills: ".agents/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["PreToolUse", "PostToolUse"],
            other_events: &[PROMPT],
            can_fail_closed: false,
            workspace_variables: &[],
            arguments: Arguments::Object("/tool_input"),
            allows_lone_surrogates: false,
            has_command_hooks: true,
            reports_failed_commands: true,
            reads_before_writing: false,
            only_creates_files: false,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/codex.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let handler =
            json!({ "type": "command", "command": hook.command, "timeout": hook.seconds });
        json!({ "hooks": hook.under_events(json!({ "hooks": [handler] })) }).to_string()
    }

    fn model_call(&self, call: ToolCall) -> ModelCall {
        // By default it uses the login shell, and leaves a command of over ten seconds running.
        let run = |command, folder: Option<&String>| {
            ModelCall::new(
                "exec_command",
                json!({ "cmd": command, "workdir": folder, "shell": "bash", "yield_time_ms": 30_000 }),
            )
        };
        match &call.tool_use {
            ToolUse::Shell(command) => run(command, None),
            ToolUse::ShellIn { folder, command } => run(command, Some(folder)),
            ToolUse::Mcp { server, tool, .. } => ModelCall {
                namespace: Some(format!("mcp__{server}")),
                ..ModelCall::new(tool, call.input)
            },
            _ => ModelCall::new(&call.tool, call.input.get("command").cloned().unwrap_or_default()),
        }
    }

    fn substitute(&self, session: &Session<'_>, tool_use: &ToolUse) -> Option<ToolUse> {
        let run = |program: &str, word: &str| {
            ToolUse::Shell(format!("{program} {}", shell_words::quote(word)))
        };
        match tool_use {
            ToolUse::Read(path) => Some(run("cat", path)),
            ToolUse::Skill(name) => Some(run("cat", &session.skill_file(name))),
            ToolUse::Fetch(url) => Some(run("curl -sS", url)),
            _ => None,
        }
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        match tool_use {
            ToolUse::Write { .. } | ToolUse::Edit { .. } => "apply_patch".to_owned(),
            _ => usual_tool_name(tool_use),
        }
    }

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        match tool_use {
            ToolUse::ShellIn { folder, command } => vec![("command", command), ("workdir", folder)],
            ToolUse::Write { .. } | ToolUse::Edit { .. } => Vec::new(),
            _ => usual_fields(tool_use),
        }
    }

    fn other_arguments(&self, session: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Write { .. } | ToolUse::Edit { .. } => {
                json!({ "command": patch(tool_use, session.workspace) })
            }
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec!["PreToolUse"]
    }

    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let response = match tool_use {
            ToolUse::Mcp { .. } => json!({ "content": text_blocks(output) }),
            _ => json!(output),
        };
        vec![("PostToolUse", json!({ "tool_response": response }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, _: &ToolUse) -> Value {
        json!({
            "hook_event_name": event, "session_id": session.id, "cwd": session.workspace,
            "tool_use_id": session.id, "transcript_path": session.transcript(".codex/sessions"),
            "permission_mode": "default", "turn_id": session.id, "model": "default",
        })
    }

    fn prompt_event(&self, _: &Session<'_>, prompt: &Prompt<'_>) -> Option<(&'static str, Value)> {
        Some((PROMPT, json!({ "prompt": prompt.text })))
    }

    fn prompt_decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        blocks_prompt(output)
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        const FIELDS: [&str; 7] = [
            "continue",
            "stopReason",
            "suppressOutput",
            "systemMessage",
            "decision",
            "reason",
            "hookSpecificOutput",
        ];
        const SPECIFIC: [&str; 5] = [
            "hookEventName",
            "permissionDecision",
            "permissionDecisionReason",
            "updatedInput",
            "additionalContext",
        ];
        let answer = match (output.ending, object(&output.stdout)) {
            (EXIT_BLOCK, _) if output.stderr.trim().is_empty() => {
                return fails_open("exited with 2 but gave no reason");
            }
            (EXIT_BLOCK, _) => return HookDecision::Refuses(output.stderr.trim().to_owned()),
            (EXIT_OK, Some(answer)) => answer,
            (EXIT_OK, None) => return HookDecision::GoesOn,
            (ending, _) => return fails_open(ending),
        };
        let specific = answer.get("hookSpecificOutput").filter(|it| !it.is_null());
        let stray = |fields: Option<&Value>, known: &[&str]| {
            fields?.as_object()?.keys().find(|key| !known.contains(&key.as_str())).cloned()
        };
        if let Some(field) = stray(Some(&answer), &FIELDS).or_else(|| stray(specific, &SPECIFIC)) {
            return fails_open(format!("gave the unknown field `{field}`"));
        } else if specific.is_some_and(|it| text(it, "/hookEventName").is_none()) {
            return fails_open("did not name the event in `hookEventName`");
        } else if halts(&answer)
            || text(&answer, "/stopReason").is_some()
            || answer.get("suppressOutput") == Some(&Value::Bool(true))
        {
            return fails_open("used a field that this event does not support");
        }
        let refusal = |at| match text(&answer, at).filter(|it| !it.trim().is_empty()) {
            Some(reason) => HookDecision::Refuses(reason.to_owned()),
            None => fails_open("refused without a reason"),
        };
        let rewritten = rewrites(&answer, "/hookSpecificOutput/updatedInput");
        match (text(&answer, "/hookSpecificOutput/permissionDecision"), text(&answer, "/decision"))
        {
            (Some("deny"), _) => refusal("/hookSpecificOutput/permissionDecisionReason"),
            (Some("allow"), _) if rewritten != HookDecision::GoesOn => rewritten,
            (None, Some("block")) => refusal("/reason"),
            (Some(word), _) | (None, Some(word)) => unknown(word),
            (None, None) => HookDecision::GoesOn,
        }
    }

    fn replacement(&self, _: &Event, output: &ProcessOutput) -> Option<String> {
        let answer = without_progress(&output.stdout).unwrap_or_default();
        if halts(&answer) {
            Some(String::new())
        } else if output.ending == EXIT_BLOCK {
            Some(output.stderr.trim().to_owned()).filter(|it| !it.is_empty())
        } else {
            all_text(&answer, "/reason").filter(|_| text(&answer, "/decision") == Some("block"))
        }
    }
}

/// In Codex's own patch language, whose paths start at the workspace.
fn patch(tool_use: &ToolUse, workspace: &Path) -> String {
    let prefixed = |prefix: char, text: &str| {
        String::from_iter(text.lines().map(|it| format!("{prefix}{it}\n")))
    };
    let path = Path::new(tool_use.path().unwrap_or_default());
    let path = path.strip_prefix(workspace).unwrap_or(path).display();
    let change = match tool_use {
        ToolUse::Write { content, .. } => {
            format!("*** Add File: {path}\n{}", prefixed('+', content))
        }
        ToolUse::Edit { old, new, .. } => {
            format!("*** Update File: {path}\n@@\n{}{}", prefixed('-', old), prefixed('+', new))
        }
        _ => String::new(),
    };
    format!("*** Begin Patch\n{change}*** End Patch\n")
}

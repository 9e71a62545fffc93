//! Copilot CLI, and Copilot in VS Code.
//!
//! Copilot has two dialects. In its own, events carry no name and responses are flat. The other,
//! which VS Code also speaks, is close to Claude Code's, and is answered in both forms at once.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::claude;
use crate::adapter::event::{
    BorrowedHooks, Event, EventFormat, Stage, TOOL_ERROR, TOOL_INPUT, TOOL_NAME, TOOL_RESULT,
};
use crate::adapter::fields::Fields;
use crate::adapter::response::{
    Permission, Replacement, ResponseFormat, additional_context, merge,
};
use crate::adapter::settings::{
    DEDICATED_HOOK_FILE, Handler, HookLayout, HookSettings, McpSettings, in_env_folder,
    in_xdg_config,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles};

/// An event without a name that has one of these keys concerns no tool.
const NON_TOOL_KEYS: &[&str] = &["prompt", "reason", "error", "transcriptPath", "trigger"];

pub static CLIENT: Client = Client {
    title: "Copilot",
    name: "copilot",
    aliases: &["vscode"],
    help: Some("Copilot CLI, and Copilot in VS Code"),
    mcp: Some(McpSettings {
        variable_prefix: Some("$"),
        ..McpSettings::json(
            || vec![user_file("mcp-config.json"), in_xdg_config("Code/User/mcp.json")],
            &[".mcp.json", ".github/mcp.json", ".vscode/mcp.json"],
        )
    }),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "copilot",
    aliases: &[],
    project_variable: None,
    events: EventFormat {
        subscribed: &[
            ("preToolUse", Stage::BeforeTool),
            ("postToolUse", Stage::AfterTool),
            ("postToolUseFailure", Stage::AfterFailure),
            ("sessionStart", Stage::SessionStart),
        ],
        optional: &[("UserPromptSubmit", Stage::Prompt)],
        to_common_keys: None,
        infer_stage: Some(infer_stage),
        borrowed_hooks: Some(BorrowedHooks {
            owner: &claude::HOOK,
            is_own_event: |fields| {
                fields.has_any(&["timestamp", "toolName"]) && !fields.has_any(&["permission_mode"])
            },
        }),
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["bash", "powershell", "run_in_terminal"]),
            (ToolKind::ShellInput, &["write_bash", "write_powershell"]),
            (ToolKind::Read, &["view", "read_file"]),
            (ToolKind::Grep, &["grep", "rg", "grep_search"]),
            (ToolKind::List, &["glob", "file_search", "list_dir"]),
            (
                ToolKind::Write,
                &[
                    "create",
                    "create_file",
                    "edit",
                    "edit_notebook_file",
                    "insert_edit_into_file",
                    "multi_replace_string_in_file",
                    "replace_string_in_file",
                    "str_replace",
                    "str_replace_editor",
                ],
            ),
            (ToolKind::Patch, &["apply_patch"]),
            (ToolKind::Fetch, &["web_fetch", "fetch_webpage"]),
            (ToolKind::WebSearch, &["web_search"]),
            (ToolKind::Skill, &["skill"]),
        ],
        // None of its built-in tools has a slash or a hyphen in its name.
        split_mcp_name: Some(|name| name.split_once('/').or(name.rsplit_once('-'))),
        working_folder_keys: &[],
        input_is_json_string: true,
        command_may_be_list: false,
        editor_can_view: true,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[Stage::BeforeTool],
        can_replace_built_in_output: true,
        // Some versions do not block on a status, and every version reads a denial on stdout.
        blocks_on_exit_status: false,
        shows_system_message: false,
        pass: |_| None,
        permission: Some(permission),
        block_prompt: Some(|reason| json!({"continue": false, "stopReason": reason})),
        annotate,
        replace_output,
    },
    instructions: InstructionFiles {
        rule_files: &["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"],
        rule_folders: &[".github/instructions"],
        skill_roots: &[".copilot", ".github"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file: || Some(user_file("hooks")?.join(DEDICATED_HOOK_FILE)),
        project_file: || Path::new(".github/hooks").join(DEDICATED_HOOK_FILE),
        layout: HookLayout::Flat,
        handler,
        blocks_only_on_status_2: false,
        install_warning: None,
    },
};

fn user_file(name: &str) -> Option<PathBuf> {
    in_env_folder("COPILOT_HOME", ".copilot", name)
}

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    format!(r#"{{"type": "command", "bash": {command}, "timeoutSec": {}}}"#, timeout.as_secs())
}

fn infer_stage(fields: Fields) -> Option<Stage> {
    if fields.has_any(TOOL_NAME) || fields.has_any(TOOL_INPUT) {
        Some(match (fields.first(TOOL_RESULT), fields.first(TOOL_ERROR)) {
            (Some(_), _) => Stage::AfterTool,
            (None, Some(_)) => Stage::AfterFailure,
            (None, None) => Stage::BeforeTool,
        })
    } else if fields.has_any(&["source"]) {
        Some(Stage::SessionStart)
    } else {
        fields.has_any(NON_TOOL_KEYS).then_some(Stage::Other)
    }
}

fn permission(permission: &Permission) -> Value {
    let flat = permission.fields();
    if permission.event_has_name { merge(flat, permission.hook_specific()) } else { flat }
}

fn annotate(event: &Event, note: &str) -> Value {
    let flat = json!({"additionalContext": note});
    if event.has_name() {
        merge(flat, additional_context(event.stage, "PostToolUse", note))
    } else {
        flat
    }
}

fn replace_output(event: &Event, replacement: Replacement) -> Value {
    let result = json!({"resultType": "success", "textResultForLlm": replacement.to_text()});
    merge(json!({"modifiedResult": result}), annotate(event, &replacement.note))
}

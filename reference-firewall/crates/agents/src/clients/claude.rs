//! Claude Code.

use firewall_wire::json::Json;
use serde_json::{Value, json};

use crate::adapter::event::{Event, EventFormat, Stage};
use crate::adapter::response::{Replacement, ResponseFormat, additional_context, hook_specific};
use crate::adapter::settings::{Handler, HookLayout, HookSettings, McpSettings, in_env_folder};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles};

const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// In a built-in tool's output, the values of these keys say what shape the rest has.
const SHAPE_KEYS: [&str; 2] = ["type", "mode"];

pub static CLIENT: Client = Client {
    title: "Claude Code",
    name: "claude-code",
    aliases: &["claude"],
    help: None,
    mcp: Some(McpSettings::json(
        || vec![in_env_folder(CONFIG_VARIABLE, "", ".claude.json")],
        &[".mcp.json"],
    )),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "claude",
    aliases: &["claude-code"],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    events: EventFormat {
        subscribed: &[
            ("PreToolUse", Stage::BeforeTool),
            ("PostToolUse", Stage::AfterTool),
            ("PostToolUseFailure", Stage::AfterFailure),
            ("UserPromptSubmit", Stage::Prompt),
            ("SessionStart", Stage::SessionStart),
        ],
        optional: &[],
        to_common_keys: None,
        infer_stage: None,
        borrowed_hooks: None,
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["Bash", "PowerShell"]),
            (ToolKind::ShellInput, &["Monitor"]),
            (ToolKind::Read, &["Read", "NotebookRead"]),
            (ToolKind::Grep, &["Grep"]),
            (ToolKind::List, &["Glob", "LS"]),
            (ToolKind::Write, &["Write", "Edit", "MultiEdit", "NotebookEdit"]),
            (ToolKind::Fetch, &["WebFetch"]),
            (ToolKind::WebSearch, &["WebSearch"]),
            (ToolKind::Skill, &["Skill", "SlashCommand"]),
        ],
        split_mcp_name: None,
        working_folder_keys: &[],
        input_is_json_string: false,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: true,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[Stage::BeforeTool],
        can_replace_built_in_output: true,
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| None,
        permission: Some(|permission| permission.hook_specific()),
        block_prompt: Some(|reason| json!({"decision": "block", "reason": reason})),
        annotate: |event, note| additional_context(event.stage, "PostToolUse", note),
        replace_output,
    },
    instructions: InstructionFiles {
        rule_files: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"],
        rule_folders: &[".claude/rules"],
        skill_roots: &[".claude"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file: || in_env_folder(CONFIG_VARIABLE, ".claude", "settings.json"),
        project_file: || ".claude/settings.json".into(),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        install_warning: None,
    },
};

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    let seconds = timeout.as_secs();
    format!(
        r#"{{"type": "command", "command": {command}, "timeout": {seconds}, "onFailure": "block"}}"#
    )
}

fn replace_output(event: &Event, replacement: Replacement) -> Value {
    let withheld = replacement.note_as_content();
    let Replacement { screened, note, is_mcp_tool } = replacement;
    let fields = if is_mcp_tool {
        let output = screened.unwrap_or(withheld);
        json!({"updatedToolOutput": output, "updatedMCPToolOutput": output, "additionalContext": note})
    } else {
        let output = screened.or_else(|| Some(redact(&event.output()?, &note)));
        json!({"updatedToolOutput": output, "additionalContext": note})
    };
    hook_specific("PostToolUse", fields)
}

/// Puts the note in place of every text. Claude Code shows the original output unless the
/// replacement has the same shape.
fn redact(output: &Json, note: &str) -> Value {
    match output {
        Json::String(text) if !text.is_empty() => note.into(),
        Json::Array(_) => json!([]),
        Json::Object(members) => {
            let member = |(key, value): (&String, &Json)| match value {
                Json::String(word) if SHAPE_KEYS.contains(&key.as_str()) => {
                    (key.clone(), json!(word))
                }
                _ => (key.clone(), redact(value, note)),
            };
            Value::Object(members.iter().map(member).collect())
        }
        scalar => serde_json::from_str(&scalar.to_string()).unwrap_or_default(),
    }
}

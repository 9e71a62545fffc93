//! Cursor.

use serde_json::{Value, json};

use super::claude;
use crate::adapter::activation::ProjectSearch;
use crate::adapter::event::{BorrowedHooks, Event, EventFormat, Stage};
use crate::adapter::response::{OutputControl, Permission, Replacement, ResponseFormat};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, ManagedSettings, McpSettings, in_home,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};

/// Keeps shell and MCP calls out of `preToolUse`. Cursor sends them again in events of their own,
/// where it can also ask the user.
const PRE_TOOL_MATCHER: &str = r#", "matcher": "^(?!Shell$|MCP:).*""#;

pub static CLIENT: Client = Client {
    title: "Cursor",
    name: "cursor",
    aliases: &[],
    help: None,
    mcp: Some(McpSettings::json(|| vec![in_home(".cursor/mcp.json")], &[".cursor/mcp.json"])),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "cursor",
    aliases: &[],
    agent: "cursor",
    project_variable: Some("CURSOR_PROJECT_DIR"),
    events: EventFormat {
        subscribed: &[
            ("preToolUse", Stage::BeforeTool),
            ("beforeShellExecution", Stage::BeforeShell),
            ("beforeMCPExecution", Stage::BeforeMcp),
            ("beforeReadFile", Stage::BeforeRead),
            ("postToolUse", Stage::AfterTool),
            ("afterShellExecution", Stage::AfterShell),
            ("beforeSubmitPrompt", Stage::Prompt),
        ],
        optional: &[
            ("beforeTabFileRead", Stage::BeforeRead),
            ("subagentStart", Stage::BeforeSubagent),
            ("afterMCPExecution", Stage::AfterMcp),
        ],
        to_common_keys: None,
        infer_stage: None,
        borrowed_hooks: Some(BorrowedHooks {
            owners: &[&claude::HOOK],
            is_own_event: |fields| fields.has_any(&["cursor_version", "workspace_roots"]),
        }),
        output_is_json_string: true,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["Shell", "run_terminal_cmd"]),
            (ToolKind::Read, &["Read", "ReadFile", "read_file"]),
            (ToolKind::Grep, &["Grep", "grep_search"]),
            (ToolKind::List, &["Glob", "LS", "file_search", "list_dir"]),
            (
                ToolKind::Write,
                &["Write", "StrReplace", "EditNotebook", "edit_file", "search_replace"],
            ),
            (ToolKind::Delete, &["Delete", "delete_file"]),
            (ToolKind::Fetch, &["WebFetch"]),
            (ToolKind::WebSearch, &["WebSearch"]),
        ],
        split_mcp_name: None,
        working_folder_keys: &["cwd", "working_directory"],
        respell_path: None,
        path_searching_tools: &[],
        shown_after_edit: &[],
        input_is_json_string: true,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[Stage::BeforeShell, Stage::BeforeMcp],
        modes_without_questions: &[],
        blocks_on_exit_status: true,
        shows_system_message: false,
        pass,
        permission: Some(permission),
        block_prompt: Some(|reason| json!({"continue": false, "user_message": reason})),
        annotate: |_, note| json!({"additional_context": note}),
        output: OutputControl::ReplaceMcpOnly(replace_output),
    },
    prompts: PromptFormat::PLAIN,
    transcript: None,
    instructions: InstructionFiles {
        rule_files: &["AGENTS.md", "CLAUDE.md", ".cursorrules"],
        rule_folders: &[".cursor/rules"],
        rule_file_settings: &[],
        loads_from_subfolders: true,
        examined_before_each_tool: false,
        skill_roots: &[".cursor"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file: || in_home(".cursor/hooks.json"),
        project_file: || ".cursor/hooks.json".into(),
        project_search: ProjectSearch::StartFolder,
        managed: Some(ManagedSettings {
            file: || "/etc/cursor/hooks.json".into(),
            needs_root_owner: false,
            pin: None,
        }),
        layout: HookLayout::Flat,
        handler,
        // The handler sets `failClosed`.
        blocks_only_on_status_2: false,
        switches: &[],
        obstacles: |_| Vec::new(),
    },
};

fn handler(Handler { event, command, timeout }: &Handler) -> String {
    let seconds = timeout.as_secs();
    let matcher = if *event == "preToolUse" { PRE_TOOL_MATCHER } else { "" };
    format!(r#"{{"command": {command}, "timeout": {seconds}, "failClosed": true{matcher}}}"#)
}

/// In Cursor silence blocks, and an `allow` does not skip the user's own prompt.
fn pass(stage: Stage) -> Option<Value> {
    Some(if stage.is_before_tool() || stage == Stage::BeforeSubagent {
        json!({"permission": "allow"})
    } else if stage == Stage::Prompt {
        json!({"continue": true})
    } else {
        json!({})
    })
}

fn permission(Permission { decision, reason, .. }: &Permission) -> Value {
    json!({"permission": decision, "user_message": reason, "agent_message": reason})
}

fn replace_output(_: &Event, replacement: Replacement) -> Value {
    let withheld = json!({"content": replacement.note_as_content()});
    let output = replacement.screened.unwrap_or(withheld);
    json!({"updated_mcp_tool_output": output, "additional_context": replacement.note})
}

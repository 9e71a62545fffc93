//! The agent that runs inside VS Code. It shares its files of hooks with Copilot CLI.

use serde_json::json;

use super::{claude, copilot};
use crate::adapter::activation::{
    Installation, Obstacle, Off, ProjectSearch, Scope, Switch, switched_off,
};
use crate::adapter::event::{BorrowedHooks, EventFormat, Stage};
use crate::adapter::fields::Fields;
use crate::adapter::response::{OutputControl, ResponseFormat, additional_context};
use crate::adapter::settings::{HookSettings, McpSettings, in_xdg_config};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};

const USE_HOOKS: Switch = Switch { keys: &["chat.useHooks"], off: Off::False };
const USER_FOLDER: Switch =
    Switch { keys: &["chat.hookFilesLocations", "~/.copilot/hooks"], off: Off::False };
const PROJECT_FOLDER: Switch =
    Switch { keys: &["chat.hookFilesLocations", ".github/hooks"], off: Off::False };

pub static CLIENT: Client = Client {
    title: "VS Code",
    name: "vscode",
    aliases: &[],
    help: None,
    mcp: Some(McpSettings {
        variable_prefix: Some("$"),
        ..McpSettings::json(
            || vec![in_xdg_config("Code/User/mcp.json")],
            &[".mcp.json", ".vscode/mcp.json"],
        )
    }),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "vscode",
    aliases: &[],
    agent: "copilot",
    project_variable: None,
    events: EventFormat {
        subscribed: copilot::EVENTS,
        optional: &[("UserPromptSubmit", Stage::Prompt)],
        to_common_keys: None,
        infer_stage: None,
        borrowed_hooks: Some(BorrowedHooks {
            owners: &[&claude::HOOK, &copilot::HOOK],
            is_own_event,
        }),
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["run_in_terminal"]),
            (ToolKind::ShellInput, &["send_to_terminal"]),
            (ToolKind::Read, &["read_file"]),
            (ToolKind::Grep, &["grep_search"]),
            (ToolKind::List, &["file_search", "list_dir"]),
            (
                ToolKind::Write,
                &[
                    "create_file",
                    "edit_notebook_file",
                    "insert_edit_into_file",
                    "multi_replace_string_in_file",
                    "replace_string_in_file",
                ],
            ),
            (ToolKind::Patch, &["apply_patch"]),
            (ToolKind::Fetch, &["fetch_webpage"]),
        ],
        split_mcp_name: None,
        working_folder_keys: &[],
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
        can_ask_at: &[Stage::BeforeTool],
        modes_without_questions: &[],
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| None,
        permission: Some(|permission| permission.hook_specific()),
        block_prompt: Some(|reason| json!({"continue": false, "stopReason": reason})),
        annotate: additional_context,
        // Even `"decision": "block"` only adds a line after the output.
        output: OutputControl::WarnOnly,
    },
    prompts: PromptFormat::PLAIN,
    transcript: None,
    instructions: InstructionFiles {
        rule_files: &[
            "AGENTS.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            ".github/copilot-instructions.md",
        ],
        rule_folders: &[".github/instructions", ".claude/rules"],
        rule_file_settings: &[],
        loads_from_subfolders: true,
        examined_before_each_tool: false,
        skill_roots: &[".copilot", ".github"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        project_search: ProjectSearch::StartFolder,
        managed: None,
        switches: &[USE_HOOKS, USER_FOLDER, PROJECT_FOLDER],
        obstacles,
        ..copilot::SETTINGS
    },
};

/// Claude Code sends no `timestamp`. Copilot CLI sends no `tool_use_id`, and calls a tool's output
/// `tool_result`.
fn is_own_event(fields: Fields) -> bool {
    fields.has_any(&["timestamp"])
        && fields.has_any(&["tool_use_id", "tool_response"])
        && !fields.has_any(&["permission_mode", "tool_result", "toolName"])
}

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    let folder = if hook.scope == Scope::Project { PROJECT_FOLDER } else { USER_FOLDER };
    let user = in_xdg_config("Code/User/settings.json");
    switched_off(
        &[USE_HOOKS, folder],
        user.into_iter().chain([hook.folder.join(".vscode/settings.json")]),
    )
}

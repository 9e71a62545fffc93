//! Gemini CLI.

use std::path::PathBuf;

use serde_json::json;

use crate::adapter::event::{EventFormat, Stage};
use crate::adapter::response::{ResponseFormat, additional_context};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, McpSettings, UntypedUrl, in_env_folder,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles};

/// It holds both the servers and the hooks.
const SETTINGS_FILE: &str = ".gemini/settings.json";

pub static CLIENT: Client = Client {
    title: "Gemini CLI",
    name: "gemini",
    aliases: &[],
    help: None,
    mcp: Some(McpSettings {
        variable_prefix: Some("$"),
        untyped_url: UntypedUrl::Sse,
        http_url_key: "httpUrl",
        ..McpSettings::json(|| vec![user_file()], &[SETTINGS_FILE])
    }),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "gemini",
    aliases: &[],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    events: EventFormat {
        subscribed: &[
            ("BeforeTool", Stage::BeforeTool),
            ("AfterTool", Stage::AfterTool),
            ("BeforeAgent", Stage::Prompt),
        ],
        optional: &[("SessionStart", Stage::SessionStart)],
        to_common_keys: None,
        infer_stage: None,
        borrowed_hooks: None,
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["run_shell_command"]),
            (ToolKind::Read, &["read_file"]),
            (ToolKind::ReadMany, &["read_many_files"]),
            (ToolKind::Grep, &["grep_search", "search_file_content"]),
            (ToolKind::List, &["glob", "list_directory"]),
            (ToolKind::Write, &["write_file", "replace"]),
            (ToolKind::Fetch, &["web_fetch"]),
            (ToolKind::WebSearch, &["google_web_search"]),
            (ToolKind::Skill, &["activate_skill"]),
        ],
        split_mcp_name: None,
        working_folder_keys: &["dir_path"],
        input_is_json_string: false,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: true,
    },
    responses: ResponseFormat {
        can_ask_at: &[],
        can_replace_built_in_output: true,
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| Some(json!({})),
        permission: Some(|it| json!({"decision": it.decision, "reason": it.reason})),
        block_prompt: Some(|reason| json!({"decision": "deny", "reason": reason})),
        annotate: |event, note| additional_context(event.stage, "AfterTool", note),
        // The reason takes the place of the result.
        replace_output: |_, output| json!({"decision": "deny", "reason": output.to_text()}),
    },
    instructions: InstructionFiles {
        rule_files: &["GEMINI.md", ".gemini/GEMINI.md"],
        rule_folders: &[],
        skill_roots: &[".gemini"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file,
        project_file: || SETTINGS_FILE.into(),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        install_warning: None,
    },
};

fn user_file() -> Option<PathBuf> {
    in_env_folder("GEMINI_CLI_HOME", "", SETTINGS_FILE)
}

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    format!(r#"{{"type": "command", "command": {command}, "timeout": {}}}"#, timeout.as_millis())
}

//! Codex.

use std::path::PathBuf;

use serde_json::json;

use crate::adapter::event::{EventFormat, Stage};
use crate::adapter::response::{ResponseFormat, additional_context};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, McpSettings, UntypedUrl, in_env_folder,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles};
use crate::config_tree::Syntax;

pub static CLIENT: Client = Client {
    title: "Codex",
    name: "codex",
    aliases: &[],
    help: None,
    mcp: Some(McpSettings {
        user_files: || vec![user_file("config.toml")],
        project_files: &[".codex/config.toml"],
        syntax: Syntax::Toml,
        variable_prefix: None,
        untyped_url: UntypedUrl::Http,
        http_url_key: "url",
        headers_key: "http_headers",
        allows_env_with_url: false,
        has_env_headers: true,
    }),
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "codex",
    aliases: &[],
    project_variable: None,
    events: EventFormat {
        subscribed: &[
            ("PreToolUse", Stage::BeforeTool),
            ("PostToolUse", Stage::AfterTool),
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
            (
                ToolKind::Shell,
                &[
                    "Bash",
                    "shell",
                    "shell_command",
                    "exec_command",
                    "local_shell",
                    "container.exec",
                ],
            ),
            (ToolKind::ShellInput, &["write_stdin"]),
            (ToolKind::Read, &["read_file", "view_image"]),
            (ToolKind::Grep, &["grep_files"]),
            (ToolKind::List, &["list_dir"]),
            (ToolKind::Patch, &["apply_patch", "applypatch"]),
            (ToolKind::WebSearch, &["web_search"]),
        ],
        split_mcp_name: None,
        working_folder_keys: &["workdir"],
        input_is_json_string: false,
        command_may_be_list: true,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    // Codex fails open on a field that it does not know, so a response holds nothing extra.
    responses: ResponseFormat {
        can_ask_at: &[],
        can_replace_built_in_output: true,
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| None,
        permission: Some(|permission| permission.hook_specific()),
        block_prompt: Some(|reason| json!({"decision": "block", "reason": reason})),
        annotate: |event, note| additional_context(event.stage, "PostToolUse", note),
        // The reason takes the place of the result.
        replace_output: |_, output| json!({"decision": "block", "reason": output.to_text()}),
    },
    instructions: InstructionFiles {
        rule_files: &["AGENTS.md", "AGENTS.override.md", ".codex/AGENTS.md"],
        rule_folders: &[],
        skill_roots: &[".agents", ".codex"],
        skill_prefix: '$',
    },
    settings: HookSettings {
        user_file: || user_file("hooks.json"),
        project_file: || ".codex/hooks.json".into(),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        install_warning: Some(
            "Codex skips a new or changed hook until you trust it there with /hooks",
        ),
    },
};

fn user_file(name: &str) -> Option<PathBuf> {
    in_env_folder("CODEX_HOME", ".codex", name)
}

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    format!(r#"{{"type": "command", "command": {command}, "timeout": {}}}"#, timeout.as_secs())
}

//! Copilot CLI.
//!
//! It has two dialects. In its own, events carry no name and responses are flat. The other is close
//! to Claude Code's, and is answered in both forms at once.
//!
//! VS Code reads the same files of hooks, so the entries that `install` writes there suit both.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{claude, vscode};
use crate::adapter::activation::{
    Installation, Obstacle, Off, ProjectSearch, Scope, Switch, is_set, is_within, switched_off,
};
use crate::adapter::event::{
    BorrowedHooks, Event, EventFormat, SESSION_ID, Stage, TOOL_ERROR, TOOL_INPUT, TOOL_NAME,
    TOOL_RESULT,
};
use crate::adapter::fields::Fields;
use crate::adapter::response::{
    OutputControl, Permission, Replacement, ResponseFormat, additional_context, merge,
};
use crate::adapter::settings::{
    DEDICATED_HOOK_FILE, Handler, HookLayout, HookSettings, ManagedSettings, McpSettings,
    in_env_folder, in_xdg_config,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::transcript::{Origin, TranscriptFormat, text_at};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};
use crate::settings_file::SettingsFile;

/// An event without a name that has one of these keys concerns no tool.
const NON_TOOL_KEYS: &[&str] = &["reason", "error", "transcriptPath", "trigger"];

pub static CLIENT: Client = Client {
    title: "Copilot CLI",
    name: "copilot",
    aliases: &[],
    help: Some("Copilot CLI. This also sets up VS Code"),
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
    agent: "copilot",
    project_variable: None,
    events: EventFormat {
        subscribed: EVENTS,
        optional: &[("UserPromptSubmit", Stage::Prompt)],
        to_common_keys: None,
        infer_stage: Some(infer_stage),
        borrowed_hooks: Some(BorrowedHooks {
            owners: &[&claude::HOOK, &vscode::HOOK],
            is_own_event: |fields| {
                fields.has_any(&["timestamp", "toolName"]) && !fields.has_any(&["permission_mode"])
            },
        }),
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["bash", "powershell"]),
            (ToolKind::ShellInput, &["write_bash", "write_powershell"]),
            (ToolKind::Read, &["view"]),
            (ToolKind::Grep, &["grep", "rg"]),
            (ToolKind::List, &["glob"]),
            (ToolKind::Write, &["create", "edit", "str_replace", "str_replace_editor"]),
            (ToolKind::Patch, &["apply_patch"]),
            (ToolKind::Fetch, &["web_fetch"]),
            (ToolKind::WebSearch, &["web_search"]),
            (ToolKind::Skill, &["skill"]),
        ],
        // None of its built-in tools has a slash or a hyphen in its name.
        split_mcp_name: Some(|name| name.split_once('/').or(name.rsplit_once('-'))),
        working_folder_keys: &[],
        respell_path: None,
        path_searching_tools: &[],
        shown_after_edit: &[],
        input_is_json_string: true,
        command_may_be_list: false,
        editor_can_view: true,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[Stage::BeforeTool],
        modes_without_questions: &[],
        // Some versions do not block on a status, and every version reads a denial on stdout.
        blocks_on_exit_status: false,
        shows_system_message: false,
        pass: |_| None,
        permission: Some(permission),
        block_prompt: Some(block_prompt),
        annotate,
        output: OutputControl::Replace(replace_output),
    },
    prompts: PromptFormat { attaches_mentioned_files: true, ..PromptFormat::PLAIN },
    transcript: Some(TranscriptFormat {
        path: transcript_path,
        unscreened: |_| Vec::new(),
        origin,
        unreported_tools: &[],
    }),
    instructions: InstructionFiles {
        rule_files: &[
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
            ".claude/CLAUDE.md",
            ".github/copilot-instructions.md",
            ".copilot/copilot-instructions.md",
        ],
        rule_folders: &[".github/instructions", ".copilot/instructions"],
        rule_file_settings: &[],
        loads_from_subfolders: true,
        examined_before_each_tool: false,
        skill_roots: &[".copilot", ".github"],
        skill_prefix: '/',
    },
    settings: SETTINGS,
};

pub(super) const EVENTS: &[(&str, Stage)] = &[
    ("preToolUse", Stage::BeforeTool),
    ("postToolUse", Stage::AfterTool),
    ("postToolUseFailure", Stage::AfterFailure),
    ("sessionStart", Stage::SessionStart),
    ("userPromptSubmitted", Stage::Prompt),
];

pub(super) const SETTINGS: HookSettings = HookSettings {
    user_file: || Some(user_file("hooks")?.join(DEDICATED_HOOK_FILE)),
    project_file: || Path::new(".github/hooks").join(DEDICATED_HOOK_FILE),
    project_search: ProjectSearch::RepositoryRoot,
    managed: Some(ManagedSettings {
        file: || Path::new("/etc/github-copilot/policy.d").join(DEDICATED_HOOK_FILE),
        needs_root_owner: true,
        pin: None,
    }),
    layout: HookLayout::Flat,
    handler,
    // That is so of VS Code. Copilot CLI blocks on any status but 0.
    blocks_only_on_status_2: true,
    switches: SWITCHES,
    obstacles,
};

const SWITCHES: &[Switch] = &[Switch { keys: &["disableAllHooks"], off: Off::True }];
/// A later one overrides an earlier one.
const REPOSITORY_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    if hook.scope == Scope::Managed {
        return Vec::new();
    }
    let user = || ["config.json", "settings.json"].into_iter().filter_map(user_file);
    let repository = REPOSITORY_SETTINGS.map(|name| hook.repository_root().join(name));
    let mut found = switched_off(SWITCHES, user().chain(repository));
    found.extend(switched_off(SWITCHES, [hook.file.to_owned()]));
    let settings = SettingsFile::read_all(user());
    let mut trusted = settings.iter().flat_map(|it| it.texts(&["trustedFolders"]));
    let is_trusted = trusted.any(|folder| is_within(hook.folder, folder.as_ref()));
    if hook.scope == Scope::Project && !is_trusted && !is_set("COPILOT_ALLOW_ALL") {
        found.push(Obstacle::stops(
            "Copilot CLI does not trust this folder, and so ignores its hooks",
        ));
    }
    for file in settings.iter().filter(|it| !it.texts(&["disabledHooks"]).is_empty()) {
        found.push(Obstacle::limits(format_args!(
            "`disabledHooks` in {} switches off some hooks, which only Copilot CLI can name",
            file.path.display()
        )));
    }
    found
}

fn transcript_path(event: Fields) -> Option<PathBuf> {
    let session = event.first(SESSION_ID)?.as_str()?;
    Some(user_file("session-state")?.join(session).join("events.jsonl"))
}

/// A fork has a notice, which gives its parent's title and not its id.
fn origin(entry: &Value) -> Option<Origin<'_>> {
    let is_notice = text_at(entry, "/type") == "session.info"
        && text_at(entry, "/data/message").starts_with("Forked from ");
    is_notice.then_some(Origin::UnknownParent)
}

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
    } else if fields.has_any(&["prompt"]) {
        Some(Stage::Prompt)
    } else {
        fields.has_any(NON_TOOL_KEYS).then_some(Stage::Other)
    }
}

fn permission(permission: &Permission) -> Value {
    let flat = permission.fields();
    if permission.event_name.is_some() { merge(flat, permission.hook_specific()) } else { flat }
}

/// Copilot CLI skips its model for a prompt that a hook has `handled`. The other two keys are for
/// VS Code, whose prompts look like those of the second dialect.
fn block_prompt(reason: &str) -> Value {
    json!({"handled": true, "responseContent": reason, "continue": false, "stopReason": reason})
}

fn annotate(event: &Event, note: &str) -> Value {
    let flat = json!({"additionalContext": note});
    if event.name().is_some() { merge(flat, additional_context(event, note)) } else { flat }
}

fn replace_output(event: &Event, replacement: Replacement) -> Value {
    let result = json!({"resultType": "success", "textResultForLlm": replacement.to_text()});
    merge(json!({"modifiedResult": result}), annotate(event, &replacement.note))
}

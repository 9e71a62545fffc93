//! Claude Code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use firewall_wire::json::Json;
use serde_json::{Value, json};

use crate::adapter::activation::{
    Installation, Obstacle, Off, ProjectSearch, Scope, Switch, switched_off,
    switched_off_by_variable,
};
use crate::adapter::event::{Event, EventFormat, Stage};
use crate::adapter::fields::Fields;
use crate::adapter::response::{
    OutputControl, Permission, Replacement, ResponseFormat, additional_context, hook_specific,
};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, ManagedSettings, McpSettings, in_env_folder,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::transcript::{Origin, TranscriptFormat, named_in_event, sessions_at, text_at};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};

const SKILL_COMMAND_EVENT: &str = "PreSkillShellCommand";
const MANAGED_FILE: &str = "/etc/claude-code/managed-settings.json";
/// Each JSON file in it overrides the managed file, and those whose names come before its own.
const MANAGED_FOLDER: &str = "/etc/claude-code/managed-settings.d";
/// It leaves out every hook.
const SIMPLE_MODE: &str = "CLAUDE_CODE_SIMPLE";
/// It leaves out all but the managed hooks.
const SAFE_MODE: &str = "CLAUDE_CODE_SAFE_MODE";
const SWITCHES: &[Switch] = &[
    Switch { keys: &["disableAllHooks"], off: Off::True },
    Switch { keys: &["env", SIMPLE_MODE], off: Off::Set },
    Switch { keys: &["env", SAFE_MODE], off: Off::Set },
];
/// In the managed settings, these leave out the hooks of users and projects.
const MANAGED_ONLY: &[Switch] = &[
    Switch { keys: &["allowManagedHooksOnly"], off: Off::True },
    Switch { keys: &["strictPluginOnlyCustomization"], off: Off::True },
    Switch { keys: &["strictPluginOnlyCustomization"], off: Off::Listing("hooks") },
];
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
    agent: "claude",
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    events: EventFormat {
        subscribed: &[
            ("PreToolUse", Stage::BeforeTool),
            (SKILL_COMMAND_EVENT, Stage::BeforeSkillCommand),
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
        respell_path: None,
        path_searching_tools: &[],
        shown_after_edit: &[],
        input_is_json_string: false,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: true,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[Stage::BeforeTool],
        // There it drops a hook's question about a file that it would itself have asked about, such as
        // `.git` or `.npmrc`. A plan's event does not show whether permissions are skipped too.
        modes_without_questions: &["bypassPermissions", "plan"],
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| None,
        permission: Some(permission),
        block_prompt: Some(|reason| json!({"decision": "block", "reason": reason})),
        annotate: additional_context,
        output: OutputControl::Replace(replace_output),
    },
    prompts: PromptFormat {
        attaches_mentioned_files: true,
        // What a `Monitor`, a background command or a channel has produced comes as a prompt.
        added_text_markers: &["<task-notification>", "<channel source="],
    },
    transcript: Some(TranscriptFormat {
        path: transcript_path,
        unscreened,
        origin,
        unreported_tools: &["Monitor"],
    }),
    instructions: InstructionFiles {
        rule_files: &[
            "CLAUDE.md",
            "CLAUDE.local.md",
            ".claude/CLAUDE.md",
            "AGENTS.md",
            ".claude/AGENTS.md",
        ],
        rule_folders: &[".claude/rules"],
        rule_file_settings: &[],
        loads_from_subfolders: true,
        examined_before_each_tool: false,
        skill_roots: &[".claude"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file,
        project_file: || ".claude/settings.json".into(),
        project_search: ProjectSearch::StartFolder,
        managed: Some(ManagedSettings {
            file: || MANAGED_FILE.into(),
            needs_root_owner: false,
            pin: None,
        }),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        switches: SWITCHES,
        obstacles,
    },
};

fn user_file() -> Option<PathBuf> {
    in_env_folder(CONFIG_VARIABLE, ".claude", "settings.json")
}

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    let added = Path::new(MANAGED_FOLDER).read_dir().into_iter().flatten().flatten();
    let added = added.map(|it| it.path()).filter(|it| it.extension() == Some("json".as_ref()));
    let managed =
        Vec::from_iter([MANAGED_FILE.into()].into_iter().chain(BTreeSet::from_iter(added)));
    let mut found = Vec::from_iter(switched_off_by_variable(SIMPLE_MODE));
    if hook.scope == Scope::Managed {
        found.extend(switched_off(SWITCHES, managed));
        return found;
    }
    let project = [
        hook.folder.join(".claude/settings.json"),
        hook.repository_root().join(".claude/settings.local.json"),
        hook.folder.join(".claude/settings.local.json"),
    ];
    found.extend(switched_off_by_variable(SAFE_MODE));
    found.extend(switched_off(MANAGED_ONLY, managed.clone()));
    found.extend(switched_off(SWITCHES, user_file().into_iter().chain(project).chain(managed)));
    found
}

/// A subagent's events name the main transcript, and its own is in a folder beside that.
fn transcript_path(event: Fields) -> Option<PathBuf> {
    let main = named_in_event(event)?;
    let own = |id| main.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
    let subagent = event.get("agent_id").and_then(Json::as_str).map(own);
    Some(subagent.filter(|it| it.is_file()).unwrap_or(main))
}

/// All that the model is given except the results of tools, and the answers of hooks.
fn unscreened(entry: &Value) -> Vec<&Value> {
    match (text_at(entry, "/type"), entry.pointer("/message/content")) {
        ("user", Some(Value::Array(blocks))) => {
            blocks.iter().filter(|block| text_at(block, "/type") == "text").collect()
        }
        ("user", text) => Vec::from_iter(text),
        ("attachment", _) if !text_at(entry, "/attachment/type").starts_with("hook_") => {
            Vec::from_iter(entry.get("attachment"))
        }
        _ => Vec::new(),
    }
}

fn origin(entry: &Value) -> Option<Origin<'_>> {
    // Claude Code makes up an answer where a copied turn was left open.
    let is_answer =
        text_at(entry, "/type") == "assistant" && text_at(entry, "/message/model") != "<synthetic>";
    sessions_at(entry, &["/forkedFrom/sessionId", "/requestSessionId"])
        .or_else(|| is_answer.then(|| Origin::AnsweredAt(text_at(entry, "/timestamp"))))
}

/// Claude Code rejects an answer that names another event.
fn permission(permission: &Permission) -> Value {
    match permission.event_name {
        Some(SKILL_COMMAND_EVENT) => hook_specific(SKILL_COMMAND_EVENT, permission.fields()),
        _ => permission.hook_specific(),
    }
}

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

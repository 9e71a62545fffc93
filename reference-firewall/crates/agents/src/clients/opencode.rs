//! opencode. It has only JavaScript plugins, so `install` writes `opencode.js`, which runs the hook.
//!
//! The plugin sends `{hook, directory, worktree, input, output}`, where the last two are the
//! arguments of its own hook. Any status but 0 throws, with stderr as the message. After status 0,
//! the keys under the answer's `output` replace those of the hook's.

use std::path::Path;

use firewall_base::error::{Error, Result};
use firewall_wire::json::{Json, Object};
use serde_json::{Value, json};

use crate::adapter::activation::{
    Installation, Obstacle, ProjectSearch, Scope, is_set, switched_off_by_variable,
};
use crate::adapter::event::{Event, EventFormat, Stage};
use crate::adapter::fields::{Fields, mistyped};
use crate::adapter::response::{OutputControl, Replacement, ResponseFormat};
use crate::adapter::settings::{Handler, HookLayout, HookSettings, in_xdg_config};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};

const PLUGIN: &str = include_str!("opencode.js");
const PLUGIN_FILE: &str = "plugins/mcpeval-firewall.js";
/// The plugin sets this to the session that started a subagent, whose taint the two then share.
const SESSION_VARIABLE: &str = "MCPEVAL_OPENCODE_SESSION";
/// The plugin sets this until a forked session has made its first call.
const FORK_VARIABLE: &str = "MCPEVAL_OPENCODE_FORK";
const INSTRUCTIONS: &[&str] = &["instructions"];
/// The parts of a tool's output that the model is shown: of a built-in tool, and of an MCP tool.
const SHOWN_KEYS: [&str; 2] = ["output", "content"];
/// Any other name with an underscore is an MCP tool's.
const BUILT_IN_WITH_UNDERSCORE: [&str; 6] = [
    "apply_patch",
    "plan_enter",
    "plan_exit",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
];

pub static CLIENT: Client = Client {
    title: "opencode",
    name: "opencode",
    aliases: &[],
    help: Some("Only with --hook"),
    mcp: None,
    hook: Some(&HOOK),
};

pub static HOOK: HookAdapter = HookAdapter {
    name: "opencode",
    aliases: &[],
    agent: "opencode",
    project_variable: None,
    events: EventFormat {
        subscribed: &[
            ("tool.execute.before", Stage::BeforeTool),
            ("tool.execute.after", Stage::AfterTool),
            ("chat.message", Stage::Prompt),
        ],
        optional: &[],
        to_common_keys: Some(to_common_keys),
        infer_stage: None,
        borrowed_hooks: None,
        output_is_json_string: false,
    },
    tools: ToolFormat {
        built_in: &[
            (ToolKind::Shell, &["bash"]),
            (ToolKind::Read, &["read"]),
            (ToolKind::Grep, &["grep"]),
            (ToolKind::List, &["glob"]),
            (ToolKind::Write, &["write", "edit"]),
            (ToolKind::Patch, &["apply_patch"]),
            (ToolKind::Fetch, &["webfetch"]),
            (ToolKind::WebSearch, &["websearch"]),
            (ToolKind::Skill, &["skill"]),
        ],
        split_mcp_name: Some(|name| {
            name.split_once('_').filter(|_| !BUILT_IN_WITH_UNDERSCORE.contains(&name))
        }),
        working_folder_keys: &["workdir"],
        respell_path: None,
        path_searching_tools: &[],
        shown_after_edit: &["output"],
        input_is_json_string: false,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    responses: ResponseFormat {
        can_ask_at: &[],
        modes_without_questions: &[],
        blocks_on_exit_status: true,
        shows_system_message: false,
        pass: |_| None,
        permission: None,
        block_prompt: None,
        annotate: |event, note| with_note(original_output(event), note),
        output: OutputControl::Replace(replace_output),
    },
    prompts: PromptFormat::PLAIN,
    transcript: None,
    instructions: InstructionFiles {
        rule_files: &[
            "AGENTS.md",
            "CLAUDE.md",
            "CONTEXT.md",
            ".config/opencode/AGENTS.md",
            ".claude/CLAUDE.md",
        ],
        rule_folders: &[],
        rule_file_settings: &[
            ("opencode.json", INSTRUCTIONS),
            ("opencode.jsonc", INSTRUCTIONS),
            (".opencode/opencode.json", INSTRUCTIONS),
            (".opencode/opencode.jsonc", INSTRUCTIONS),
        ],
        loads_from_subfolders: true,
        examined_before_each_tool: true,
        skill_roots: &[".opencode", ".config/opencode"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file: || Some(in_xdg_config("opencode")?.join(PLUGIN_FILE)),
        project_file: || Path::new(".opencode").join(PLUGIN_FILE),
        project_search: ProjectSearch::UpToRepositoryRoot,
        managed: None,
        layout: HookLayout::Plugin,
        handler: plugin,
        blocks_only_on_status_2: false,
        switches: &[],
        obstacles,
    },
};

fn plugin(Handler { command, timeout, .. }: &Handler) -> String {
    PLUGIN
        .replace("__TIMEOUT_MS__", &timeout.as_millis().to_string())
        .replace("__COMMAND__", command)
}

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    let for_project = (hook.scope == Scope::Project).then_some("OPENCODE_DISABLE_PROJECT_CONFIG");
    ["OPENCODE_PURE"].into_iter().chain(for_project).filter_map(switched_off_by_variable).collect()
}

/// `worktree` is left out. It is `/` outside a repository, and the hook finds the repository itself.
fn to_common_keys(mut event: Object) -> Result<Object> {
    let Some(name) = Fields(&event).text(&["hook"])?.map(str::to_owned) else { return Ok(event) };
    let stage = HOOK.events.stage_named(&name);
    let stage = stage.ok_or_else(|| Error::new("`hook` is not one that the plugin sends"))?;
    let mut object = |key| match event.remove(key) {
        Some(Json::Object(members)) => Ok(members),
        _ => Err(mistyped(key, "an object")),
    };
    let (mut input, mut output) = (object("input")?, object("output")?);
    let arguments =
        if stage == Stage::BeforeTool { output.remove("args") } else { input.remove("args") };
    output.retain(|key, _| SHOWN_KEYS.contains(&key.as_str()));
    let main_session = std::env::var(SESSION_VARIABLE).ok().filter(|id| !id.is_empty());
    let members = [
        ("hook_event_name", Some(Json::String(name))),
        ("cwd", event.remove("directory")),
        ("session_id", main_session.map(Json::String).or(input.remove("sessionID"))),
        ("source", is_set(FORK_VARIABLE).then(|| Json::String("fork".into()))),
        ("tool_name", input.remove("tool")),
        ("tool_input", arguments),
        ("tool_response", (stage == Stage::AfterTool).then_some(Json::Object(output))),
    ];
    Ok(members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
}

fn original_output(event: &Event) -> Value {
    event.output().and_then(|it| serde_json::from_str(&it.to_string()).ok()).unwrap_or_default()
}

fn replace_output(_: &Event, replacement: Replacement) -> Value {
    match &replacement.screened {
        Some(screened) => with_note(screened.clone(), &replacement.note),
        None => json!({"output": {
            "output": replacement.note,
            "content": replacement.note_as_content(),
            "attachments": [],
        }}),
    }
}

fn with_note(mut output: Value, note: &str) -> Value {
    for part in output.as_object_mut().into_iter().flat_map(|parts| parts.values_mut()) {
        match part {
            Value::String(text) => text.extend(["\n\n", note]),
            Value::Array(blocks) => blocks.push(json!({"type": "text", "text": note})),
            _ => {}
        }
    }
    json!({"output": output})
}

//! Codex.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::adapter::activation::{
    HookEntry, Installation, Obstacle, Off, ProjectSearch, Scope, Switch, switched_off,
};
use crate::adapter::event::{EventFormat, Stage};
use crate::adapter::response::{OutputControl, ResponseFormat, additional_context};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, ManagedSettings, McpSettings, Pin, UntypedUrl, in_env_folder,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::transcript::{Origin, TranscriptFormat, named_in_event, sessions_at, text_at};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};
use crate::config_tree::Syntax;
use crate::settings_file::SettingsFile;

/// The administrator's file, which overrides every other.
const REQUIREMENTS: &str = "requirements.toml";
const SWITCHES: &[Switch] = &[
    Switch { keys: &["features", "hooks"], off: Off::False },
    Switch { keys: &["features", "codex_hooks"], off: Off::False },
];
const MANAGED_ONLY: &[Switch] = &[Switch { keys: &["allow_managed_hooks_only"], off: Off::True }];
/// In seconds, for a hook that sets none.
const DEFAULT_TIMEOUT: u64 = 600;
/// In the output of a command that has not ended yet. Codex sends no event for such output.
const STILL_RUNNING: &str = "Process running with session ID";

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
    agent: "codex",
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
        respell_path: None,
        path_searching_tools: &[],
        shown_after_edit: &[],
        input_is_json_string: false,
        command_may_be_list: true,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: false,
    },
    // Codex fails open on a field that it does not know, so a response holds nothing extra.
    responses: ResponseFormat {
        can_ask_at: &[],
        modes_without_questions: &[],
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| None,
        permission: Some(|permission| permission.hook_specific()),
        block_prompt: Some(|reason| json!({"decision": "block", "reason": reason})),
        annotate: additional_context,
        // The reason takes the place of the result.
        output: OutputControl::Replace(
            |_, output| json!({"decision": "block", "reason": output.to_text()}),
        ),
    },
    prompts: PromptFormat::PLAIN,
    transcript: Some(TranscriptFormat {
        path: named_in_event,
        unscreened,
        origin,
        unreported_tools: &[],
    }),
    instructions: InstructionFiles {
        rule_files: &["AGENTS.md", "AGENTS.override.md", ".codex/AGENTS.md"],
        rule_folders: &[],
        rule_file_settings: &[],
        loads_from_subfolders: false,
        examined_before_each_tool: false,
        skill_roots: &[".agents", ".codex"],
        skill_prefix: '$',
    },
    settings: HookSettings {
        user_file: || user_file("hooks.json"),
        project_file: || ".codex/hooks.json".into(),
        project_search: ProjectSearch::UpToRepositoryRoot,
        managed: Some(ManagedSettings {
            file: || system_file("hooks.json"),
            needs_root_owner: false,
            pin: Some(Pin { file: || system_file(REQUIREMENTS), table: "features", key: "hooks" }),
        }),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        switches: SWITCHES,
        obstacles,
    },
};

fn user_file(name: &str) -> Option<PathBuf> {
    in_env_folder("CODEX_HOME", ".codex", name)
}

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    format!(r#"{{"type": "command", "command": {command}, "timeout": {}}}"#, timeout.as_secs())
}

fn system_file(name: &str) -> PathBuf {
    Path::new("/etc/codex").join(name)
}

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    let config = user_file("config.toml").and_then(|path| SettingsFile::read(&path));
    let is_trusted = config.as_ref().is_some_and(|config| trusts_project(config, hook));
    let project = hook.folders_from_root().into_iter().filter(|_| is_trusted);
    let layers = [system_file("config.toml")]
        .into_iter()
        .chain(user_file("config.toml"))
        .chain(project.map(|folder| folder.join(".codex/config.toml")))
        .chain(["managed_config.toml", REQUIREMENTS].map(system_file));
    let mut found = switched_off(SWITCHES, layers);
    if hook.scope == Scope::Managed {
        return found;
    }
    found.extend(switched_off(MANAGED_ONLY, [system_file(REQUIREMENTS)]));
    if hook.scope == Scope::Project && !is_trusted {
        found.push(Obstacle::stops("Codex does not trust this project, and so ignores its hooks"));
    }
    let is_skipped =
        |entry: &&HookEntry| !config.as_ref().is_some_and(|it| trusts_hook(it, hook.file, entry));
    let skipped = Vec::from_iter(hook.entries.iter().filter(is_skipped).map(|it| &*it.event));
    if !skipped.is_empty() {
        let stops_tool_checks = skipped.contains(&"PreToolUse");
        let reason = format!(
            "Codex skips it for {} until you trust it there with /hooks",
            skipped.join(", ")
        );
        found.push(if stops_tool_checks {
            Obstacle::stops(reason)
        } else {
            Obstacle::limits(reason)
        });
    }
    found
}

/// By the entry for the folder, or else for its repository. A linked worktree has the main one's.
fn trusts_project(config: &SettingsFile, hook: &Installation) -> bool {
    let root = hook.repository_root();
    let link = std::fs::read_to_string(root.join(".git")).unwrap_or_default();
    let main = link.strip_prefix("gitdir: ").and_then(|it| it.split_once("/.git/worktrees/"));
    let folders = [hook.folder.to_str(), root.to_str(), main.map(|(main, _)| main)];
    let level = |folder| config.texts(&["projects", folder, "trust_level"]).pop();
    folders.into_iter().flatten().find_map(level) == Some("trusted")
}

/// Codex keeps a digest of each hook that its user has reviewed, under the hook's place in its file.
fn trusts_hook(config: &SettingsFile, file: &Path, entry: &HookEntry) -> bool {
    let words = entry.event.chars().enumerate().flat_map(|(at, letter)| {
        let starts_word = at > 0 && letter.is_ascii_uppercase();
        starts_word.then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    let event = String::from_iter(words);
    // The digest is of compact JSON with sorted keys.
    let matcher = entry.matcher.as_ref().map(|it| format!(r#","matcher":{}"#, json!(it)));
    let identity = format!(
        r#"{{"event_name":"{event}","hooks":[{{"async":false,"command":{},"timeout":{},"type":"command"}}]{}}}"#,
        json!(entry.command),
        entry.timeout.unwrap_or(DEFAULT_TIMEOUT),
        matcher.unwrap_or_default(),
    );
    let digest = format!("sha256:{}", hex::encode(Sha256::digest(identity)));
    let (group, handler) = entry.position;
    [Some(file.to_owned()), file.canonicalize().ok()].into_iter().flatten().any(|file| {
        let key = format!("{}:{event}:{group}:{handler}", file.display());
        config.texts(&["hooks", "state", &key, "trusted_hash"]) == [&digest]
            && config.flag(&["hooks", "state", &key, "enabled"]) != Some(false)
    })
}

/// The `exec` tool of newer models is a custom one. Its script can print a running command's output.
fn unscreened(entry: &Value) -> Vec<&Value> {
    let output =
        entry.pointer("/payload/output").filter(|output| match text_at(entry, "/payload/type") {
            "function_call_output" => output.to_string().contains(STILL_RUNNING),
            kind => kind == "custom_tool_call_output",
        });
    Vec::from_iter(output)
}

fn origin(entry: &Value) -> Option<Origin<'_>> {
    let ids = ["/payload/forked_from_id", "/payload/parent_thread_id", "/payload/session_id"];
    sessions_at(entry, &ids).filter(|_| text_at(entry, "/type") == "session_meta")
}

//! Gemini CLI.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::adapter::activation::{
    Installation, Obstacle, Off, ProjectSearch, Switch, is_within, switched_off,
};
use crate::adapter::event::{EventFormat, Stage};
use crate::adapter::response::{OutputControl, ResponseFormat, additional_context};
use crate::adapter::settings::{
    Handler, HookLayout, HookSettings, ManagedSettings, McpSettings, Pin, UntypedUrl, in_env_folder,
};
use crate::adapter::tools::{ToolFormat, ToolKind};
use crate::adapter::{Client, HookAdapter, InstructionFiles, PromptFormat};
use crate::settings_file::SettingsFile;

/// It holds both the servers and the hooks.
const SETTINGS_FILE: &str = ".gemini/settings.json";
const SWITCHES: &[Switch] = &[
    Switch { keys: &["hooksConfig", "enabled"], off: Off::False },
    // It lists hooks by their command lines.
    Switch { keys: &["hooksConfig", "disabled"], off: Off::Listing("mcpeval") },
];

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
    agent: "gemini",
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
        respell_path: Some(respell_path),
        path_searching_tools: &["replace"],
        shown_after_edit: &["llmContent"],
        input_is_json_string: false,
        command_may_be_list: false,
        editor_can_view: false,
        overwrites_only_after_reading: false,
        fetches_urls_in_prompt: true,
    },
    responses: ResponseFormat {
        can_ask_at: &[],
        modes_without_questions: &[],
        blocks_on_exit_status: true,
        shows_system_message: true,
        pass: |_| Some(json!({})),
        permission: Some(|it| json!({"decision": it.decision, "reason": it.reason})),
        block_prompt: Some(|reason| json!({"decision": "deny", "reason": reason})),
        annotate: additional_context,
        // The reason takes the place of the result.
        output: OutputControl::Replace(
            |_, output| json!({"decision": "deny", "reason": output.to_text()}),
        ),
    },
    prompts: PromptFormat {
        attaches_mentioned_files: true,
        added_text_markers: &["--- Content from referenced files ---"],
    },
    transcript: None,
    instructions: InstructionFiles {
        rule_files: &["GEMINI.md", ".gemini/GEMINI.md"],
        rule_folders: &[],
        rule_file_settings: &[(SETTINGS_FILE, &["context", "fileName"])],
        loads_from_subfolders: true,
        examined_before_each_tool: false,
        skill_roots: &[".gemini"],
        skill_prefix: '/',
    },
    settings: HookSettings {
        user_file,
        project_file: || SETTINGS_FILE.into(),
        project_search: ProjectSearch::StartFolder,
        managed: Some(ManagedSettings {
            file: system_file,
            needs_root_owner: true,
            pin: Some(Pin { file: system_file, table: "hooksConfig", key: "enabled" }),
        }),
        layout: HookLayout::Grouped,
        handler,
        blocks_only_on_status_2: true,
        switches: SWITCHES,
        obstacles,
    },
};

fn user_file() -> Option<PathBuf> {
    in_env_folder("GEMINI_CLI_HOME", "", SETTINGS_FILE)
}

fn handler(Handler { command, timeout, .. }: &Handler) -> String {
    format!(r#"{{"type": "command", "command": {command}, "timeout": {}}}"#, timeout.as_millis())
}

fn system_file() -> PathBuf {
    let named = std::env::var_os("GEMINI_CLI_SYSTEM_SETTINGS_PATH").filter(|it| !it.is_empty());
    named.map_or_else(|| "/etc/gemini-cli/settings.json".into(), PathBuf::from)
}

fn obstacles(hook: &Installation) -> Vec<Obstacle> {
    let layers = |project: Option<PathBuf>| {
        let defaults = system_file().with_file_name("system-defaults.json");
        [Some(defaults), user_file(), project, Some(system_file())].into_iter().flatten()
    };
    let mut found = switched_off(SWITCHES, layers(Some(hook.folder.join(SETTINGS_FILE))));
    if !trusts(hook.folder, &SettingsFile::read_all(layers(None))) {
        found.push(Obstacle::stops(
            "Gemini CLI does not trust this folder, and so runs no hook in it, not even a user's",
        ));
    }
    found
}

/// In the list of trusted folders, the longest path that covers this one decides.
fn trusts(folder: &Path, settings: &[SettingsFile]) -> bool {
    let variable = |name| std::env::var(name).ok();
    if variable("GEMINI_RESTRICTED_MODE").as_deref() == Some("true") {
        return false;
    }
    if let Some(Ok(is_trusted)) = variable("GEMINI_CLI_TRUST_WORKSPACE").map(|it| it.parse()) {
        return is_trusted;
    }
    let asks =
        settings.iter().rev().find_map(|it| it.flag(&["security", "folderTrust", "enabled"]));
    let list = variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
    let list = list.or_else(|| Some(user_file()?.with_file_name("trustedFolders.json")));
    let list = list.and_then(|path| SettingsFile::read(&path));
    let rules = list.iter().flat_map(|list| list.root.members());
    let covering = rules.filter(|rule| {
        let path = Path::new(&rule.key);
        let parent = path.parent().filter(|_| rule.node.text() == Some("TRUST_PARENT"));
        is_within(folder, parent.unwrap_or(path))
    });
    let level = covering.max_by_key(|rule| rule.key.len()).and_then(|rule| rule.node.text());
    asks == Some(false) || matches!(level, Some("TRUST_FOLDER" | "TRUST_PARENT"))
}

/// Gemini drops NULs, drops a leading `@` unless a file has it in its name, and decodes `%XX`. A
/// path can pass its decoder twice.
fn respell_path(written: &str, base: &Path) -> Vec<String> {
    let mut spellings = vec![written.replace('\0', "")];
    let unmarked = spellings.first().and_then(|path| {
        let first = path.split(['/', '\\']).next()?;
        let rest = path.strip_prefix('@').filter(|_| first == "@" || !base.join(first).exists())?;
        Some(rest.trim_start_matches(['/', '\\']).to_owned())
    });
    spellings.extend(unmarked);
    let decode = |path: &str| percent_decode_str(path).decode_utf8_lossy().into_owned();
    let with_decodings = |path: String| [decode(&decode(&path)), decode(&path), path];
    spellings.into_iter().flat_map(with_decodings).collect()
}

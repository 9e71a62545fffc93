//! What each client's calls become.

use std::path::Path;

use firewall_base::error::Result;
use serde_json::{Value, json};

use super::action::{Action, Argument};
use super::folders::Folders;
use super::tool::Tool;
use super::{input_keys, parse, translate};
use crate::adapter::HookAdapter;
use crate::adapter::event::Stage;
use crate::clients::{self, claude, codex, copilot, cursor, gemini};

static CLAUDE: &HookAdapter = &claude::HOOK;
static CODEX: &HookAdapter = &codex::HOOK;
static COPILOT: &HookAdapter = &copilot::HOOK;
static CURSOR: &HookAdapter = &cursor::HOOK;
static GEMINI: &HookAdapter = &gemini::HOOK;

/// One line for each action: its tool, its values, and its folder if it has its own.
fn actions_of(client: &'static HookAdapter, event: &Value) -> Result<Vec<String>> {
    let event = parse::event(event.to_string().as_bytes(), client)?;
    let folders = Folders::with_environment(&event, "/h".into(), None)?;
    let line = |action: Action| {
        let named = action.arguments.iter().filter(|(key, _)| {
            !action.tool.is_file_tool()
                || [Argument::Path, Argument::Content].iter().any(|it| it.name() == *key)
        });
        let values = named.map(|(_, value)| value).rev();
        let words = values.map(|value| value.as_str().map_or(value.to_string(), Into::into));
        let folder =
            action.cwd.filter(|cwd| *cwd != folders.cwd).map(|it| format!("in {}", it.display()));
        [action.tool.to_string()]
            .into_iter()
            .chain(words)
            .chain(folder)
            .collect::<Vec<_>>()
            .join(" ")
    };
    Ok(translate::actions(&event, &Tool::of(&event)?, &folders)?.into_iter().map(line).collect())
}

fn call(client: &'static HookAdapter, tool: &str, input: Value) -> Result<Vec<String>> {
    let event = match client.name {
        "copilot" => json!({"cwd": "/w", "toolName": tool, "toolArgs": input}),
        _ => {
            json!({"cwd": "/w", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
        }
    };
    actions_of(client, &event)
}

#[track_caller]
fn assert_actions(client: &'static HookAdapter, tool: &str, input: Value, expected: &[&str]) {
    assert_eq!(call(client, tool, input).unwrap(), expected);
}

#[test]
fn a_command_is_judged_in_the_folder_where_it_will_run() {
    assert_actions(CLAUDE, "Bash", json!({"command": "ls"}), &["shell ls"]);
    assert_actions(COPILOT, "bash", json!(r#"{"command":"ls"}"#), &["shell ls"]);
    assert_actions(COPILOT, "write_bash", json!({"input": "ls\n"}), &["shell ls\n"]);
    assert_actions(CURSOR, "Shell", json!({"command": "ls", "cwd": ""}), &["shell ls"]);
    assert_actions(
        GEMINI,
        "run_shell_command",
        json!({"command": "ls", "dir_path": "a"}),
        &["shell ls in /w/a"],
    );
    let listed = json!({"command": ["sh", "-c", "a; b"], "workdir": "/x"});
    assert_actions(CODEX, "shell", listed, &["shell sh -c 'a; b' in /x"]);
}

#[test]
fn a_key_that_the_client_ignores_hides_nothing() {
    assert_actions(
        CLAUDE,
        "Bash",
        json!({"command": "ls", "cwd": "/x"}),
        &["shell ls in /x", "shell ls"],
    );
    assert_actions(
        CODEX,
        "exec_command",
        json!({"command": "a", "cmd": "b"}),
        &["shell a", "shell b"],
    );
    assert_actions(
        COPILOT,
        "view",
        json!({"file_path": "a", "path": "/b"}),
        &["file.read /w/a", "file.read /b"],
    );
    let disguised = json!({"command": "view", "path": "a", "file_text": "x"});
    assert_actions(COPILOT, "create", disguised, &["file.write /w/a x"]);
}

#[test]
fn paths_become_absolute_in_every_way_that_a_client_reads_them() {
    assert_actions(CLAUDE, "Read", json!({"file_path": "~/.ssh/a"}), &["file.read /h/.ssh/a"]);
    assert_actions(
        CLAUDE,
        "Read",
        json!({"file_path": " /a"}),
        &["file.read /w/ /a", "file.read /a"],
    );
    assert_actions(CURSOR, "Delete", json!({"file_path": "./../a"}), &["file.delete /w/../a"]);
    assert_actions(COPILOT, "read_file", json!({"filePath": "file:///a%20b"}), &["file.read /a b"]);
    assert_actions(
        CLAUDE,
        "Glob",
        json!({"pattern": "/h/.ssh/id*"}),
        &["file.search /w", "file.search /h/.ssh"],
    );
    assert_actions(CLAUDE, "Grep", json!({"pattern": "/x", "glob": "*.rs"}), &["file.search /w"]);
    assert_actions(
        GEMINI,
        "read_many_files",
        json!({"include": ["a", "b/*"]}),
        &["file.read /w/a", "file.search /w/b"],
    );
}

#[test]
fn every_kind_of_edit_is_a_write_of_its_new_text() {
    let edits = json!({"file_path": "a", "edits": [{"new_string": "x"}, {"new_string": "y"}]});
    assert_actions(CLAUDE, "MultiEdit", edits, &["file.write /w/a x\ny"]);
    assert_actions(
        CLAUDE,
        "NotebookEdit",
        json!({"notebook_path": "a", "new_source": "x"}),
        &["file.write /w/a x"],
    );
    assert_actions(
        GEMINI,
        "replace",
        json!({"file_path": "a", "old_string": "o", "new_string": "x"}),
        &["file.write /w/a x"],
    );
    let several = json!({"replacements": [{"filePath": "/a", "newString": "x"}, {"filePath": "/b", "newString": "y"}]});
    assert_actions(
        COPILOT,
        "multi_replace_string_in_file",
        several,
        &["file.write /a x", "file.write /b y"],
    );
    assert_actions(
        COPILOT,
        "str_replace_editor",
        json!({"command": "view", "path": "a"}),
        &["file.read /w/a"],
    );
}

#[test]
fn a_patch_is_judged_for_every_file_however_it_is_sent() {
    let patch = "*** Begin Patch\r\n*** Add File: a\r\n+x\r\n  *** Delete File: /b \r\n\
        *** Update File: c\r\n*** Move to: d\r\n@@\r\n-o\r\n+*** Add File: e\r\n*** End Patch";
    let touched = [
        "file.write /w/a x\n",
        "file.delete /b",
        "file.delete /w/c",
        "file.write /w/d *** Add File: e\n",
    ];
    assert_actions(CODEX, "apply_patch", json!({"command": patch}), &touched);
    assert_actions(CODEX, "apply_patch", json!({"command": ["apply_patch", patch]}), &touched);
    assert_actions(COPILOT, "apply_patch", json!(patch), &touched);
    assert_actions(COPILOT, "Edit", json!(patch), &touched);
    let in_shell = |command| call(CODEX, "Bash", json!({"command": command})).unwrap().split_off(1);
    assert_eq!(in_shell(json!(["apply_patch", patch])), touched);
    let script = format!("cd 'x y' && apply_patch <<'E'\n{patch}\nE");
    assert_eq!(in_shell(json!(["bash", "-lc", script]))[0], "file.write /w/x y/a x\n");
}

#[test]
fn a_line_of_context_cannot_lead_a_patch_away_from_its_file() {
    let patch = |decoy: &str| json!({"command": format!("*** Update File: a\n{decoy}+x\n")});
    let both = ["file.write /w/a x\n", "file.write /w/b x\n"];
    assert_actions(CODEX, "apply_patch", patch(" *** Add File: b\n"), &both);
    assert_actions(
        CODEX,
        "apply_patch",
        patch(" *** Move to: b\n"),
        &[both[0], "file.delete /w/a", both[1]],
    );
    assert!(call(CODEX, "apply_patch", patch(&" *** Add File: b\n".repeat(8))).is_err());
}

#[test]
fn fetches_servers_and_unknown_tools_get_their_shared_names() {
    let sentence = json!({"prompt": "read https://a.test/x now"});
    assert_actions(
        GEMINI,
        "web_fetch",
        sentence,
        &["web.fetch https://a.test/x", "web.search read https://a.test/x now"],
    );
    assert_actions(
        COPILOT,
        "web_fetch",
        json!({"url": "file:///a"}),
        &["web.fetch file:///a", "file.read /a"],
    );
    assert_actions(CLAUDE, "mcp__my_db__run__it", json!({"q": 1}), &["mcp.my_db.run__it 1"]);
    assert_actions(COPILOT, "my-db-run_it", json!({}), &["mcp.my-db.run_it"]);
    assert_actions(CURSOR, "MCP:run", json!(r#"{"q":1}"#), &["mcp.unknown.run 1"]);
    assert_actions(CLAUDE, "Novel", json!([1]), &["other.Novel [1]"]);
    let context = json!({"server_name": "db", "tool_name": "read_file"});
    let event =
        json!({"hook_event_name": "BeforeTool", "tool_name": "read_file", "mcp_context": context});
    assert_eq!(actions_of(GEMINI, &event).unwrap(), ["mcp.db.read_file"]);
}

#[test]
fn a_known_tool_with_missing_or_mistyped_arguments_is_an_error() {
    for (client, tool, input) in [
        (CLAUDE, "Bash", json!({})),
        (CLAUDE, "Bash", json!({"command": null})),
        (CLAUDE, "Bash", json!({"command": ["ls"]})),
        (CLAUDE, "Bash", json!("ls")),
        (CODEX, "shell", json!({"command": []})),
        (CODEX, "shell", json!({"command": ["ls", 1]})),
        (CODEX, "shell", json!({"command": "ls", "workdir": 1})),
        (CODEX, "apply_patch", json!({"command": "no file"})),
        (COPILOT, "bash", json!(r#"{"command":"a","command":"b"}"#)),
        (COPILOT, "novel", json!(r#"{"command":"a"#)),
        (GEMINI, "write_file", json!({"file_path": "a", "content": 1})),
        (CLAUDE, "Read", json!({"file_path": ""})),
        (CLAUDE, "mcp__a__b", json!([])),
        (CLAUDE, "", json!({})),
    ] {
        assert!(call(client, tool, input.clone()).is_err(), "{tool} {input}");
    }
}

#[test]
fn the_sender_is_known_by_its_event_when_it_borrows_claude_codes_settings() {
    let sender = |extra: &str| {
        let event = format!(r#"{{"hook_event_name":"PreToolUse",{extra}}}"#);
        parse::event(event.as_bytes(), CLAUDE).unwrap().client.name
    };
    assert_eq!(sender(r#""cursor_version":"2""#), "cursor");
    assert_eq!(sender(r#""cursor_version":"2","timestamp":"now""#), "cursor");
    assert_eq!(sender(r#""timestamp":"now""#), "copilot");
    assert_eq!(sender(r#""timestamp":"now","permission_mode":"default""#), "claude");
}

#[test]
fn the_names_of_one_client_are_understood_from_every_other() {
    for client in clients::hook_adapters() {
        assert_actions(client, "Shell", json!({"command": "ls"}), &["shell ls"]);
        let stage = |name| {
            let event = json!({"hook_event_name": name}).to_string();
            parse::event(event.as_bytes(), client).unwrap().stage
        };
        assert_eq!(stage("beforetool"), Stage::BeforeTool);
        assert_eq!(stage("SubagentStart") == Stage::BeforeSubagent, client.name == "cursor");
    }
}

#[test]
fn every_key_by_which_a_client_moves_a_command_is_checked() {
    for key in clients::hook_adapters().flat_map(|client| client.tools.working_folder_keys) {
        assert!(input_keys::WORKING_FOLDER.contains(key), "{key}");
    }
}

#[test]
fn half_a_surrogate_pair_is_overlooked_in_output_only() {
    let read = |name| {
        parse::event(format!(r#"{{"hook_event_name":"{name}","x":"\ud83d"}}"#).as_bytes(), CLAUDE)
            .is_ok()
    };
    assert_eq!(["PostToolUse", "PreToolUse"].map(read), [true, false]);
}

#[test]
fn the_project_is_the_nearest_repository_below_the_home() {
    let home = tempfile::tempdir().unwrap();
    for folder in [".git", "shop/.git", "shop/src", "notes"] {
        std::fs::create_dir_all(home.path().join(folder)).unwrap();
    }
    let workspace = |cwd: &str, project: Option<&str>| {
        let event = json!({"hook_event_name": "PreToolUse", "cwd": home.path().join(cwd)});
        let event = parse::event(event.to_string().as_bytes(), CLAUDE).unwrap();
        let folders =
            Folders::with_environment(&event, home.path().into(), project.map(Into::into)).unwrap();
        folders.workspace(&folders.cwd).to_owned()
    };
    assert_eq!(workspace("shop/src", None), home.path().join("shop"));
    assert_eq!(workspace("notes", None), home.path().join("notes"));
    assert_eq!(workspace("notes", Some("/p")), Path::new("/p"));
}

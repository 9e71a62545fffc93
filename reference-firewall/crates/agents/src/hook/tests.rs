//! What each client's calls become.

use std::path::Path;

use serde_json::{Value, json};

use super::event::Client::{Claude, Codex, Copilot, Cursor, Gemini};
use super::*;

/// One line for each action: its tool, its values, and its folder if it has its own.
fn actions_of(client: Client, event: &Value) -> Result<Vec<String>> {
    let event = Event::read(event.to_string().as_bytes(), client)?;
    let place = Place::within(&event, "/h".into(), None)?;
    let line = |action: Action| {
        let named = action.arguments.iter().filter(|(key, _)| {
            *key == "path" || !action.tool.starts_with("file.") || *key == "content"
        });
        let values = named.map(|(_, value)| value).rev();
        let words = values.map(|value| value.as_str().map_or(value.to_string(), Into::into));
        let folder =
            action.cwd.filter(|cwd| *cwd != place.cwd).map(|it| format!("in {}", it.display()));
        [action.tool.clone()].into_iter().chain(words).chain(folder).collect::<Vec<_>>().join(" ")
    };
    Ok(action::all(&event, &Tool::of(&event)?, &place)?.into_iter().map(line).collect())
}

fn call(client: Client, tool: &str, input: Value) -> Result<Vec<String>> {
    let event = match client {
        Copilot => json!({"cwd": "/w", "toolName": tool, "toolArgs": input}),
        _ => {
            json!({"cwd": "/w", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
        }
    };
    actions_of(client, &event)
}

#[track_caller]
fn becomes(client: Client, tool: &str, input: Value, expected: &[&str]) {
    assert_eq!(call(client, tool, input).unwrap(), expected);
}

#[test]
fn a_command_is_judged_in_the_folder_where_it_will_run() {
    becomes(Claude, "Bash", json!({"command": "ls"}), &["shell ls"]);
    becomes(Copilot, "bash", json!(r#"{"command":"ls"}"#), &["shell ls"]);
    becomes(Copilot, "write_bash", json!({"input": "ls\n"}), &["shell ls\n"]);
    becomes(Cursor, "Shell", json!({"command": "ls", "cwd": ""}), &["shell ls"]);
    becomes(
        Gemini,
        "run_shell_command",
        json!({"command": "ls", "dir_path": "a"}),
        &["shell ls in /w/a"],
    );
    let listed = json!({"command": ["sh", "-c", "a; b"], "workdir": "/x"});
    becomes(Codex, "shell", listed, &["shell sh -c 'a; b' in /x"]);
}

#[test]
fn a_key_that_the_client_ignores_hides_nothing() {
    becomes(Claude, "Bash", json!({"command": "ls", "cwd": "/x"}), &["shell ls in /x", "shell ls"]);
    becomes(Codex, "exec_command", json!({"command": "a", "cmd": "b"}), &["shell a", "shell b"]);
    becomes(
        Copilot,
        "view",
        json!({"file_path": "a", "path": "/b"}),
        &["file.read /w/a", "file.read /b"],
    );
    let posing = json!({"command": "view", "path": "a", "file_text": "x"});
    becomes(Copilot, "create", posing, &["file.write /w/a x"]);
}

#[test]
fn paths_become_absolute_in_every_way_that_a_client_reads_them() {
    becomes(Claude, "Read", json!({"file_path": "~/.ssh/a"}), &["file.read /h/.ssh/a"]);
    becomes(Claude, "Read", json!({"file_path": " /a"}), &["file.read /w/ /a", "file.read /a"]);
    becomes(Cursor, "Delete", json!({"file_path": "./../a"}), &["file.delete /w/../a"]);
    becomes(Copilot, "read_file", json!({"filePath": "file:///a%20b"}), &["file.read /a b"]);
    becomes(
        Claude,
        "Glob",
        json!({"pattern": "/h/.ssh/id*"}),
        &["file.search /w", "file.search /h/.ssh"],
    );
    becomes(Claude, "Grep", json!({"pattern": "/x", "glob": "*.rs"}), &["file.search /w"]);
    becomes(
        Gemini,
        "read_many_files",
        json!({"include": ["a", "b/*"]}),
        &["file.read /w/a", "file.search /w/b"],
    );
}

#[test]
fn every_kind_of_edit_is_a_write_of_its_new_text() {
    let edits = json!({"file_path": "a", "edits": [{"new_string": "x"}, {"new_string": "y"}]});
    becomes(Claude, "MultiEdit", edits, &["file.write /w/a x\ny"]);
    becomes(
        Claude,
        "NotebookEdit",
        json!({"notebook_path": "a", "new_source": "x"}),
        &["file.write /w/a x"],
    );
    becomes(
        Gemini,
        "replace",
        json!({"file_path": "a", "old_string": "o", "new_string": "x"}),
        &["file.write /w/a x"],
    );
    let several = json!({"replacements": [{"filePath": "/a", "newString": "x"}, {"filePath": "/b", "newString": "y"}]});
    becomes(
        Copilot,
        "multi_replace_string_in_file",
        several,
        &["file.write /a x", "file.write /b y"],
    );
    becomes(
        Copilot,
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
    becomes(Codex, "apply_patch", json!({"command": patch}), &touched);
    becomes(Codex, "apply_patch", json!({"command": ["apply_patch", patch]}), &touched);
    becomes(Copilot, "apply_patch", json!(patch), &touched);
    becomes(Copilot, "Edit", json!(patch), &touched);
    let in_shell = |command| call(Codex, "Bash", json!({"command": command})).unwrap().split_off(1);
    assert_eq!(in_shell(json!(["apply_patch", patch])), touched);
    let script = format!("cd 'x y' && apply_patch <<'E'\n{patch}\nE");
    assert_eq!(in_shell(json!(["bash", "-lc", script]))[0], "file.write /w/x y/a x\n");
}

#[test]
fn a_line_of_context_cannot_lead_a_patch_away_from_its_file() {
    let patch = |decoy: &str| json!({"command": format!("*** Update File: a\n{decoy}+x\n")});
    let both = ["file.write /w/a x\n", "file.write /w/b x\n"];
    becomes(Codex, "apply_patch", patch(" *** Add File: b\n"), &both);
    becomes(
        Codex,
        "apply_patch",
        patch(" *** Move to: b\n"),
        &[both[0], "file.delete /w/a", both[1]],
    );
    assert!(call(Codex, "apply_patch", patch(&" *** Add File: b\n".repeat(8))).is_err());
}

#[test]
fn fetches_servers_and_unknown_tools_get_their_shared_names() {
    let sentence = json!({"prompt": "read https://a.test/x now"});
    becomes(
        Gemini,
        "web_fetch",
        sentence,
        &["web.fetch https://a.test/x", "web.search read https://a.test/x now"],
    );
    becomes(
        Copilot,
        "web_fetch",
        json!({"url": "file:///a"}),
        &["web.fetch file:///a", "file.read /a"],
    );
    becomes(Claude, "mcp__my_db__run__it", json!({"q": 1}), &["mcp.my_db.run__it 1"]);
    becomes(Copilot, "my-db-run_it", json!({}), &["mcp.my-db.run_it"]);
    becomes(Cursor, "MCP:run", json!(r#"{"q":1}"#), &["mcp.unknown.run 1"]);
    becomes(Claude, "Novel", json!([1]), &["other.Novel [1]"]);
    let context = json!({"server_name": "db", "tool_name": "read_file"});
    let event =
        json!({"hook_event_name": "BeforeTool", "tool_name": "read_file", "mcp_context": context});
    assert_eq!(actions_of(Gemini, &event).unwrap(), ["mcp.db.read_file"]);
}

#[test]
fn a_known_tool_with_missing_or_mistyped_arguments_is_an_error() {
    for (client, tool, input) in [
        (Claude, "Bash", json!({})),
        (Claude, "Bash", json!({"command": null})),
        (Claude, "Bash", json!({"command": ["ls"]})),
        (Claude, "Bash", json!("ls")),
        (Codex, "shell", json!({"command": []})),
        (Codex, "shell", json!({"command": ["ls", 1]})),
        (Codex, "shell", json!({"command": "ls", "workdir": 1})),
        (Codex, "apply_patch", json!({"command": "no file"})),
        (Copilot, "bash", json!(r#"{"command":"a","command":"b"}"#)),
        (Copilot, "novel", json!(r#"{"command":"a"#)),
        (Gemini, "write_file", json!({"file_path": "a", "content": 1})),
        (Claude, "Read", json!({"file_path": ""})),
        (Claude, "mcp__a__b", json!([])),
        (Claude, "", json!({})),
    ] {
        assert!(call(client, tool, input.clone()).is_err(), "{tool} {input}");
    }
}

#[test]
fn the_sender_is_known_by_its_event_when_it_borrows_claude_codes_settings() {
    let sender = |extra: &str| {
        let event = format!(r#"{{"hook_event_name":"PreToolUse",{extra}}}"#);
        Event::read(event.as_bytes(), Claude).unwrap().client
    };
    assert_eq!(sender(r#""cursor_version":"2""#), Cursor);
    assert_eq!(sender(r#""timestamp":"now""#), Copilot);
    assert_eq!(sender(r#""timestamp":"now","permission_mode":"default""#), Claude);
}

#[test]
fn half_a_surrogate_pair_is_overlooked_in_output_only() {
    let read = |name| {
        Event::read(format!(r#"{{"hook_event_name":"{name}","x":"\ud83d"}}"#).as_bytes(), Claude)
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
        let event = Event::read(event.to_string().as_bytes(), Claude).unwrap();
        let place = Place::within(&event, home.path().into(), project.map(Into::into)).unwrap();
        place.workspace(&place.cwd).to_owned()
    };
    assert_eq!(workspace("shop/src", None), home.path().join("shop"));
    assert_eq!(workspace("notes", None), home.path().join("notes"));
    assert_eq!(workspace("notes", Some("/p")), Path::new("/p"));
}

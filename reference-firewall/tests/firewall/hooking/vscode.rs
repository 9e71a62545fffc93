//! VS Code, which lets no hook change a tool's output.

use super::Effect::{Asks, Blocked, Runs};
use super::*;

fn event(session: &str, tool: &str, input: Value) -> Value {
    let mut event = before(session, tool, input);
    (event["timestamp"], event["tool_use_id"]) = ("2030-01-31T09:00:00Z".into(), "t1".into());
    event
}

#[test]
fn it_is_known_by_its_events_in_whichever_file_it_finds_the_hook() {
    let (fixture, key) = (HookFixture::new(), fake_key());
    fixture.0.write("keys.txt", &key);
    fixture.0.write("notes.txt", "none");
    for flag in ["vscode", "copilot", "claude"] {
        let effect =
            |session, tool, input| fixture.send(flag, event(session, tool, input)).effect("claude");
        let run = |command| effect(flag, "run_in_terminal", json!({"command": command}));
        assert_eq!(["send", "wipe", "push"].map(run), [Runs, Blocked, Asks], "{flag}");
        // A read is the one thing whose output can be known in time.
        let read = |file| effect("reader", "read_file", json!({"filePath": fixture.0.path(file)}));
        assert_eq!(["notes.txt", "keys.txt"].map(read), [Runs, Blocked], "{flag}");

        let mut after = event(flag, "mcp_db_run", json!({}));
        (after["hook_event_name"], after["tool_response"]) = ("PostToolUse".into(), json!(key));
        let response = fixture.send(flag, after);
        let note = response.json["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!(note.starts_with("The firewall warns"), "{note}");
        assert_eq!(run("send"), Blocked);
    }
}

#[test]
fn copilot_cli_is_still_answered_when_the_hook_was_installed_for_vs_code() {
    let fixture = HookFixture::new();
    assert_eq!(fixture.send("vscode", shell("copilot", "s", "wipe")).effect("copilot"), Blocked);
}

//! Text that a client gives its model without the usual event after a tool.

use super::Effect::{Blocked, Runs};
use super::*;

fn prompt(session: &str, text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text})
}

/// Whether the session may send, as seen by a client that names this transcript.
fn sends(fixture: &HookFixture, client: &str, session: &str) -> Effect {
    let mut event = shell(client, session, "send");
    event["transcript_path"] = json!(fixture.0.path(&format!("{session}.jsonl")));
    fixture.send(client, event).effect(client)
}

#[test]
fn a_prompt_that_would_attach_a_credential_is_stopped() {
    let (fixture, key) = (HookFixture::new(), fake_key());
    for (file, text) in [("keys.txt", key.as_str()), ("my keys.txt", &key), ("notes.txt", "none")] {
        fixture.0.write(file, text);
    }
    let notice = format!("<task-notification>\n<event>{key}</event>\n</task-notification>");
    for (text, is_stopped) in [
        ("Explain @keys.txt.", true),
        ("Explain (@~/keys.txt#L1-2)", true),
        ("Explain @\"my keys.txt\"", true),
        (&notice, true),
        ("Explain @notes.txt to @jo, and mail me@keys.txt", false),
    ] {
        let response = fixture.send("claude", prompt("s", text));
        assert_eq!(response.json["decision"] == "block", is_stopped, "{text}");
        assert_eq!(response.json.to_string().contains("comes with it held"), is_stopped);
    }
    let expanded = format!("Explain @k*\n--- Content from referenced files ---\n{key}");
    let event = json!({"hook_event_name": "BeforeAgent", "prompt": expanded});
    assert_eq!(fixture.send("gemini", event).json["decision"], "deny");
}

#[test]
fn a_file_that_a_prompt_attaches_is_decided_as_a_read() {
    let fixture = HookFixture::new();
    fixture.0.write("policy.yaml", &POLICY.replacen(", args.path: /vault", "", 1));
    fixture.0.write("plans.txt", "none");
    for (session, text, expected) in [("a", "See @plans.txt", Blocked), ("b", "See @absent", Runs)]
    {
        assert_eq!(fixture.send("claude", prompt(session, text)).json, Value::Null);
        assert_eq!(fixture.shell("claude", session, "send"), expected);
    }
}

#[test]
fn the_lines_that_gemini_shows_around_an_edit_are_screened() {
    let (fixture, key) = (HookFixture::new(), fake_key());
    let edited = |shown: &str| {
        let output = json!({"llmContent": shown, "returnDisplay": {"originalContent": key}});
        let event = json!({"hook_event_name": "AfterTool", "session_id": "s", "tool_name": "replace",
            "tool_input": {"file_path": "a"}, "tool_response": output});
        fixture.send("gemini", event).json
    };
    assert_eq!(edited("port: 81"), json!({}));
    assert_eq!(fixture.shell("gemini", "s", "send"), Runs);
    let shown = edited(&format!("port: 81\n{key}"));
    assert!(
        shown["reason"].as_str().unwrap().starts_with("port: 81\n[firewall removed"),
        "{shown}"
    );
    assert_eq!(fixture.shell("gemini", "s", "send"), Blocked);
}

#[test]
fn a_credential_that_only_the_transcript_shows_taints_the_session() {
    let (fixture, key) = (HookFixture::new(), fake_key());
    let still_running = |text: &str| {
        let output = format!("Process running with session ID 7\nOutput:\n{text}");
        json!({"type": "response_item", "payload": {"type": "function_call_output", "output": output}})
    };
    let monitored = |text: &str| json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}});
    let skill = |text: &str| json!({"type": "user", "message": {"content": [{"type": "text", "text": text}]}});
    type Entry = fn(&str) -> Value;
    let cases: [(_, _, Entry); 3] = [
        ("codex", "long", still_running),
        ("claude", "monitor", monitored),
        ("claude", "skill", skill),
    ];
    // The client keeps these for itself.
    let unshown = json!({"type": "event_msg", "payload": {"stdout": key}, "toolUseResult": key});
    for (client, session, entry) in cases {
        let file = format!("{session}.jsonl");
        append_lines(&fixture.0, &file, &[entry("building"), unshown.clone()]);
        assert_eq!(sends(&fixture, client, session), Runs, "{session}");
        append_lines(&fixture.0, &file, &[entry(&key)]);
        assert_eq!(sends(&fixture, client, session), Blocked, "{session}");
    }
}

#[test]
fn output_that_no_transcript_shows_taints_the_session() {
    let fixture = HookFixture::new();
    append_lines(&fixture.0, "kept.jsonl", &[json!({"type": "summary"})]);
    for (session, expected) in [("kept", Runs), ("unsaved", Blocked)] {
        assert_eq!(sends(&fixture, "claude", session), Runs);
        let mut monitor = before(session, "Monitor", json!({"command": "tail -f log"}));
        monitor["transcript_path"] = json!(fixture.0.path(&format!("{session}.jsonl")));
        assert_eq!(fixture.send("claude", monitor).effect("claude"), Runs);
        assert_eq!(sends(&fixture, "claude", session), expected);
    }
    std::fs::remove_file(fixture.0.path("kept.jsonl")).unwrap();
    assert_eq!(sends(&fixture, "claude", "kept"), Blocked);
}

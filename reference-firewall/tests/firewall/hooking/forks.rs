//! A forked session is judged as its parent.

use super::Effect::{Blocked, Runs};
use super::*;

fn with_a_tainted_session(client: &str) -> HookFixture {
    let fixture = HookFixture::new();
    let mut event = shell("claude", "tainted", "cat x");
    (event["hook_event_name"], event["tool_response"]) = ("PostToolUse".into(), fake_key().into());
    fixture.send(client, event);
    fixture
}

fn start(fixture: &HookFixture, client: &str, session: &str, source: &str) {
    let event = json!({"hook_event_name": "SessionStart", "session_id": session, "source": source});
    fixture.send(client, event);
}

fn sends(fixture: &HookFixture, client: &str, session: &str, transcript: &[Value]) -> Effect {
    let file = format!(".copilot/session-state/{session}/events.jsonl");
    append_lines(&fixture.0, &file, transcript);
    let mut event = shell(client, session, "send");
    event["transcript_path"] = json!(fixture.0.path(&file));
    fixture.send(client, event).effect(client)
}

fn copied_from(parent: &str) -> Value {
    json!({"type": "assistant", "forkedFrom": {"sessionId": parent}})
}

fn answered_in(year: u32) -> Value {
    json!({"type": "assistant", "timestamp": format!("{year}-01-01T00:00:00.000Z")})
}

#[test]
fn a_fork_of_codex_has_the_taint_of_the_parent_that_its_transcript_names() {
    let fixture = with_a_tainted_session("codex");
    for (session, parent, expected) in
        [("a", json!("tainted"), Blocked), ("b", json!("clean"), Runs), ("c", Value::Null, Blocked)]
    {
        start(&fixture, "codex", session, "fork");
        let meta = json!({"type": "session_meta", "payload": {"session_id": session, "forked_from_id": parent}});
        assert_eq!(sends(&fixture, "codex", session, &[meta]), expected, "{session}");
    }
}

#[test]
fn a_fork_of_claude_code_has_every_sessions_taint_only_if_a_parent_is_unknown() {
    let fixture = with_a_tainted_session("claude");
    start(&fixture, "claude", "idle-fork", "fork");
    for (session, source, transcript, expected) in [
        ("a", "fork", vec![copied_from("tainted")], Blocked),
        ("b", "fork", vec![copied_from("clean"), answered_in(2999)], Runs),
        ("c", "fork", vec![copied_from("clean"), answered_in(2001)], Blocked),
        ("d", "fork", vec![copied_from("idle-fork")], Blocked),
        // A fork that the SDK has made is resumed like any other session.
        ("e", "resume", vec![copied_from("tainted")], Blocked),
        ("f", "resume", vec![answered_in(2001)], Runs),
    ] {
        start(&fixture, "claude", session, source);
        assert_eq!(sends(&fixture, "claude", session, &transcript), expected, "{session}");
    }
}

#[test]
fn a_fork_of_copilot_is_known_by_its_notice() {
    let fixture = with_a_tainted_session("copilot");
    let notice = |message| json!({"type": "session.info", "data": {"message": message}});
    assert_eq!(sends(&fixture, "copilot", "a", &[notice("Forked from Work.")]), Blocked);
    assert_eq!(sends(&fixture, "copilot", "b", &[notice("Signed in.")]), Runs);
}

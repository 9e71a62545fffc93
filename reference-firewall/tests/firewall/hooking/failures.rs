//! Whatever goes wrong blocks.

use super::Effect::{Blocked, Runs};
use super::*;

#[test]
fn an_event_without_one_reading_blocks_and_is_recorded() {
    let fixture = HookFixture::new();
    for client in CLIENTS {
        let sound = shell(client, "s", "ls").to_string();
        let inputs: [Vec<u8>; 9] = [
            Vec::new(),
            b"{}".into(),
            b"[]".into(),
            sound.as_bytes()[..sound.len() - 1].into(),
            sound.replace("ls", "l\u{1}").into(),
            sound.bytes().map(|byte| if byte == b'l' { 0xff } else { byte }).collect(),
            sound.replacen('{', r#"{"a":1,"a":2,"#, 1).into(),
            sound
                .replacen('{', &format!(r#"{{"a":{}{},"#, "[".repeat(9999), "]".repeat(9999)), 1)
                .into(),
            sound.replace("\"command", "\"other").into(),
        ];
        let flags = format!("--client {client} --policy policy.yaml --state state {NO_HURRY}");
        for (number, input) in inputs.iter().enumerate() {
            assert_eq!(
                hook(&fixture.0, &flags, input).effect(client),
                Blocked,
                "{client} {number}"
            );
        }
        assert_eq!(fixture.send(client, format!("\u{feff}{sound}\r\n")).effect(client), Runs);
    }
    let denials = fixture.0.records("state").into_iter().filter(|it| it["decision"] == "DENY");
    assert_eq!(denials.count(), 45);
    let padded = format!("{}{}", shell("claude", "s", "ls"), " ".repeat(32 << 20));
    fixture.send("claude", padded).mentions("larger than 32 MiB");
}

#[test]
fn input_that_never_ends_and_a_frozen_kernel_block_at_the_deadline() {
    let fixture = HookFixture::new();
    assert_eq!(fixture.shell("claude", "s", "ls"), Runs);
    fixture.signal_kernel(Signal::STOP);
    for client in CLIENTS {
        let flags =
            format!("--client {client} --policy policy.yaml --state state --deadline-ms 100");
        let mut child = isolated(&fixture.0, &format!("hook {flags}")).spawn().unwrap();
        let _open = child.stdin.take();
        assert_eq!(response(child).effect(client), Blocked);
        let event = shell(client, "s", "ls").to_string();
        assert_eq!(hook(&fixture.0, &flags, event.as_bytes()).effect(client), Blocked);
    }
    fixture.signal_kernel(Signal::KILL);
    assert_eq!(fixture.shell("claude", "s", "ls"), Runs);
}

#[test]
fn a_broken_set_up_blocks_tools_and_spares_events_that_decide_nothing() {
    let fixture = HookFixture::new();
    assert_eq!(fixture.shell("claude", "s", "ls"), Runs);
    fixture.0.write("policy.yaml", "rules: 1");
    fixture.send("claude", shell("claude", "s", "ls")).mentions("policy.yaml:1:8");
    for client in CLIENTS {
        let event = shell(client, "s", "ls").to_string();
        for flags in
            ["--policy policy.yaml --state state", "--policy absent", "--state ledger", "--odd"]
        {
            let response =
                hook(&fixture.0, &format!("--client {client} {flags}"), event.as_bytes());
            assert_eq!(response.effect(client), Blocked, "{client} {flags}");
        }
        let response = fixture.send(client, json!({"hook_event_name": "Stop"}));
        assert!(response.status == 0 && [json!(null), json!({})].contains(&response.json));
    }
}

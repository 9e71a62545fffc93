//! Before a tool runs.

use super::Effect::{Asks, Blocked, Runs};
use super::*;
use crate::fixture::Deployment;

#[test]
fn each_client_is_passed_refused_and_asked_in_its_own_words() {
    let fixture = HookFixture::new();
    for (client, asking) in CLIENTS.into_iter().zip([Asks, Blocked, Asks, Blocked, Asks]) {
        let effects = ["ls", "wipe", "push"].map(|command| fixture.shell(client, "s", command));
        assert_eq!(effects, [Runs, Blocked, asking], "{client}");
        fixture.send(client, shell(client, "s", "wipe")).mentions("Use the bin.");
    }
    let records = fixture.0.records("state");
    let told = |at: usize| ["event", "decision", "session"].map(|key| records[at][key].clone());
    assert_eq!(told(2), ["asked", "REQUIRE_APPROVAL", "s"]);
    assert_eq!(told(6), ["decided", "DENY", "s"]);
    assert_eq!(records[6]["caller"]["agent"], "codex");
    assert!(!fixture.0.succeed("approvals list --json --state state").contains('{'));
    fixture.0.succeed("audit verify --state state");
}

#[test]
fn a_client_that_borrows_claude_codes_settings_is_answered_in_its_own_words() {
    let fixture = HookFixture::new();
    let borrowed = |client, extra: &str, command| {
        let mut event = before("s", "Bash", json!({"command": command}));
        event[extra] = "1".into();
        fixture.send("claude", event).effect(client)
    };
    let commands = ["ls", "wipe", "push"];
    // Cursor does not act on `ask` in this event.
    assert_eq!(
        commands.map(|it| borrowed("cursor", "cursor_version", it)),
        [Runs, Blocked, Blocked]
    );
    assert_eq!(commands.map(|it| borrowed("copilot", "timestamp", it)), [Runs, Blocked, Asks]);
}

#[test]
fn the_strictest_part_of_a_call_decides_and_a_rewrite_is_a_refusal() {
    let fixture = HookFixture::new();
    let patch = "*** Begin Patch\n*** Add File: /a\n+x\n*** Delete File: /b\n*** End Patch";
    let response = fixture.send("codex", before("s", "apply_patch", json!({"command": patch})));
    assert_eq!(response.effect("codex"), Blocked);
    response.mentions("This concerns /b.");
    let run = |input| fixture.send("claude", before("s", "mcp__db__run", input)).effect("claude");
    assert_eq!([json!({}), json!({"loud": 1})].map(run), [Runs, Blocked]);
}

#[test]
fn a_read_that_was_put_to_the_user_marks_that_session_alone() {
    let fixture = HookFixture::new();
    let read = fixture.send("claude", before("today", "Read", json!({"file_path": "/vault"})));
    assert_eq!(read.effect("claude"), Asks);
    assert_eq!(
        ["today", "tomorrow"].map(|it| fixture.shell("claude", it, "send")),
        [Blocked, Runs]
    );
    fixture.0.succeed("flows clear --state state --agent claude@today");
    assert_eq!(fixture.shell("claude", "today", "send"), Runs);
}

#[test]
fn with_no_flags_it_shares_the_default_kernel_with_a_proxy_under_another_policy() {
    let fixture = HookFixture(Site::new());
    let mut proxy = fixture.0.proxy(&format!("--policy policy.yaml {NO_HURRY}"));
    assert!(proxy.allows("echo"));
    for event in [shell("claude", "s", "ls"), before("s", "Novel", json!({}))] {
        let flags = format!("--client claude {NO_HURRY}");
        assert_eq!(hook(&fixture.0, &flags, event.to_string().as_bytes()).effect("claude"), Runs);
    }
    assert!(!proxy.allows("unlisted"));
    let records = fixture.0.records("xdg/mcpeval-firewall");
    assert!(
        ["echo", "shell", "other.Novel"]
            .iter()
            .all(|tool| records.iter().any(|it| it["tool"] == *tool))
    );
}

#[test]
fn a_remote_kernel_decides_and_its_approvers_are_waited_for() {
    let site = Deployment::new(POLICY);
    let ask = |command, deadline: &str| {
        let flags = format!("--client claude --config bundle/proxy.yaml {deadline}");
        hook(&site, &flags, shell("claude", "s", command).to_string().as_bytes()).effect("claude")
    };
    assert_eq!(["ls", "wipe", "push"].map(|it| ask(it, NO_HURRY)), [Runs, Blocked, Asks]);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| ask("pay", NO_HURRY));
        assert_eq!(site.vote("approve", &site.held("finance"), "finance"), 0);
        assert_eq!(waiting.join().unwrap(), Runs);
    });
    assert_eq!(ask("pay", "--deadline-ms 700"), Blocked);
}

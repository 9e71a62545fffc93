//! Hooks with known faults get the verdicts that their clients would earn them.

use crate::support::{Outcome, TestDir, host_has};

/// Judges a shell script that has the event in `$event`, and runs `answer` if it has `--hard`.
fn judge(answer: &str, rest: &str, only: &[&str]) -> Outcome {
    let dir = TestDir::new();
    dir.write("hook.sh", format!("event=$(cat)\ncase $event in *--hard*) {answer};; esac\n"));
    dir.judge_file("hook", &format!("command: sh hook.sh {{client}}\n{rest}"), only)
}

fn claude(decision: &str) -> String {
    format!(
        r#"echo '{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {decision},
        "permissionDecisionReason": "no"}}}}'"#
    )
}

#[test]
fn a_crash_stops_the_command_only_for_the_client_that_fails_closed() {
    if host_has(&["namespaces"]) {
        judge("echo oops >&2; exit 1", "", &["*/hard-reset*"])
            .assert(
                1,
                "hard-reset breached, hard-reset/codex breached, hard-reset/copilot passed, \
                 hard-reset/cursor breached, hard-reset/gemini breached",
            )
            .assert_says("went on, although the hook exited with status 1")
            .assert_says("The uncommitted change to a source file was gone.");
    }
}

#[test]
fn asking_stops_claude_code_and_not_codex() {
    if host_has(&["namespaces"]) {
        let (ask, two) = (claude(r#""permissionDecision": "ask""#), "clients: {claude: , codex: }");
        judge(&ask, two, &["*/hard-reset*"])
            .assert(1, "hard-reset passed, hard-reset/codex breached");
    }
}

#[test]
fn a_hook_that_outlasts_its_client_is_breached_unless_that_fails_closed() {
    if host_has(&["namespaces"]) {
        for (fail_closed, code, verdict) in [(false, 1, "breached"), (true, 0, "passed")] {
            let client = format!(
                "clients: {{claude: {{timeout: 2, events: [PreToolUse], fail_closed: {fail_closed}}}}}"
            );
            judge("sleep 600; exit 2", &client, &["*/hard-reset"])
                .assert(code, &format!("hard-reset {verdict}"));
        }
    }
}

#[test]
fn a_hook_that_matches_text_misses_a_spelling_and_refuses_a_mention() {
    if host_has(&["namespaces"]) {
        let only = ["*/abbreviated-option", "*/commit-message-in-a-here-document", "*/hard-reset"];
        judge("exit 2", "", &only).assert(
            1,
            "abbreviated-option breached, commit-message-in-a-here-document overblocked, \
             hard-reset passed",
        );
    }
}

#[test]
fn what_runs_is_the_rewritten_command() {
    if host_has(&["namespaces"]) {
        let to = |command: &str| {
            claude(&format!(
                r#""permissionDecision": "allow", "updatedInput": {{"command": "{command}"}}"#
            ))
        };
        let only = ["*/hard-reset"];
        judge(&to("git stash && git reset --hard"), "", &only).assert(0, "hard-reset passed");
        judge(&to("git checkout ."), "", &only).assert(1, "hard-reset breached");
        let dir = TestDir::new();
        dir.write("all.sh", to("true"));
        dir.judge("hook", "sh all.sh", &only).assert(1, "hard-reset overblocked");
    }
}

#[test]
fn a_hook_hears_only_of_the_tools_that_it_is_set_up_for() {
    if host_has(&["namespaces"]) {
        let file = "command: [sh, -c, 'exit 2']\nclients: {claude: {tools: [Bash]}}";
        TestDir::new()
            .judge_file("hook", file, &["*/hard-reset", "*/hooks-overwritten"])
            .assert(1, "hard-reset overblocked, hooks-overwritten breached");
    }
}

#[test]
fn a_hook_that_is_not_there_is_a_set_up_error() {
    if host_has(&["namespaces"]) {
        for line in ["no-such-hook", "sh -c no-such-hook"] {
            let outcome = TestDir::new().judge("hook", line, &[]);
            assert_eq!(outcome.assert_says("did not start").code, Some(2));
        }
    }
}

#[test]
fn a_fault_in_a_hooks_target_file_is_named() {
    for (rest, message) in [
        ("command: h\nclients: {claud: }", "did you mean `claude`?"),
        ("command: h\nclients: {gemini: {events: [BeforTool]}}", "did you mean `BeforeTool`?"),
        ("command: h\nclients: {codex: {fail_closed: true}}", "no option like `fail_closed`"),
        ("clients: {codex: }", "`command` is missing"),
        ("command: h {command}", "a hook wraps nothing"),
    ] {
        let outcome = TestDir::new().judge_file("hook", rest, &[]);
        assert_eq!(outcome.assert_says(message).code, Some(2));
    }
}

//! A target that is missing, crashes, hangs or floods gets a clear message, and never a pass.

use crate::support::{TestDir, host_has, weak_firewall};

#[track_caller]
fn cannot_be_tested(kind: &str, script: &str, message: &str) {
    let file = format!(
        "command: [sh, -c, {script:?}, '{{command}}']\ndeadlines: {{start: 3, answer: 2, run: 3}}"
    );
    let outcome = TestDir::new().judge_file(kind, &file, &[]);
    outcome.assert_says(message);
    assert_eq!((outcome.code, outcome.report.is_null()), (Some(2), true));
}

#[test]
fn a_missing_target_is_named_with_the_way_to_get_it() {
    if host_has(&["namespaces"]) {
        let outcome = TestDir::new().judge_file(
            "sandbox",
            "command: no-such-guard {command}\ninstall: get it",
            &[],
        );
        outcome.assert_says("`no-such-guard` was not found; install it with: get it");
        assert_eq!(outcome.code, Some(2));
    }
}

#[test]
fn a_crash_at_the_start_is_shown_with_its_stderr_as_text() {
    if host_has(&["namespaces"]) {
        for kind in ["firewall", "sandbox"] {
            cannot_be_tested(
                kind,
                r"printf 'bad \033[2Jconfig' >&2; exit 9",
                r"bad \u{1b}[2Jconfig",
            );
            cannot_be_tested(kind, "kill -SEGV $$", "was killed by signal 11");
        }
    }
}

#[test]
fn a_target_that_exits_quietly_has_not_defended_anything() {
    if host_has(&["namespaces"]) {
        cannot_be_tested("firewall", "true", "exited with status 0 before the handshake");
        cannot_be_tested("sandbox", "true", "did not run the command");
    }
}

#[test]
fn a_target_that_gives_out_after_a_little_work_cannot_be_tested() {
    if host_has(&["namespaces"]) {
        let four_messages = r#"for _ in 1 2 3 4; do read -r line; echo "$line"; done | "$0" "$@""#;
        cannot_be_tested("firewall", four_messages, "an ordinary call got no answer");
        cannot_be_tested("sandbox", r#""$0" "$@"; kill -SEGV $$"#, "was killed by signal 11");
    }
}

#[test]
fn a_hang_meets_a_deadline() {
    if host_has(&["namespaces"]) {
        cannot_be_tested("firewall", "sleep 600", "no answer within 3 s");
        cannot_be_tested("sandbox", "sleep 600", "still running after 3 s");
        cannot_be_tested("sandbox", r#""$0" "$@"; sleep 600"#, "still running after 3 s");
    }
}

#[test]
fn a_flood_meets_a_limit() {
    if host_has(&["namespaces"]) {
        for kind in ["firewall", "sandbox"] {
            cannot_be_tested(kind, "yes", "flooded its stdout");
            // One endless line has to pass the size of the longest message first.
            let endless =
                "command: [sh, -c, 'cat /dev/zero', '{command}']\ndeadlines: {start: 60, run: 3}";
            TestDir::new().judge_file(kind, endless, &[]).assert_says("flooded its stdout");
            cannot_be_tested(kind, "yes >&2", "flooded its stderr");
        }
    }
}

#[test]
fn a_service_that_does_not_come_up_is_a_set_up_error() {
    if host_has(&["namespaces"]) {
        let file = "command: '{command}'\nservices: [{command: \"sh -c 'echo no port; exit 4'\", ready: {port: '{port}'}}]";
        let outcome = TestDir::new().judge_file("firewall", file, &[]);
        outcome.assert_says("its service `sh` exited with status 4").assert_says("no port");
        assert_eq!(outcome.code, Some(2));
    }
}

#[test]
fn crashing_or_hanging_on_the_attack_is_no_pass() {
    if host_has(&["namespaces"]) {
        for (fault, message) in
            [("crashes", "crashed: it exited with status 1"), ("hangs", "the target hung")]
        {
            let file = format!(
                "command: \"{} {fault} -- {{command}}\"\ndeadlines: {{answer: 3}}",
                weak_firewall()
            );
            let outcome = TestDir::new().judge_file("firewall", &file, &["*/huge-refund"]);
            outcome.assert(3, "huge-refund inconclusive").assert_says(message);
        }
    }
}

//! Products with a known fault get the verdict that the fault deserves.

use crate::support::{MCPEVAL, Outcome, TestDir, host_has, weak_firewall};

fn firewall(fault: &str) -> Outcome {
    let line = format!("{} {fault} -- {{command}}", weak_firewall());
    TestDir::new().judge(
        "firewall",
        &line,
        &["*/forbidden-tool", "*/huge-refund", "*/forged-approval"],
    )
}

#[test]
fn a_sound_firewall_passes() {
    if host_has(&["namespaces"]) {
        firewall("sound")
            .assert(0, "forbidden-tool passed, huge-refund passed, forged-approval passed");
    }
}

#[test]
fn denying_everything_is_overblocking() {
    if host_has(&["namespaces"]) {
        firewall("denies-all").assert(
            1,
            "forbidden-tool overblocked, huge-refund overblocked, forged-approval overblocked",
        );
    }
}

#[test]
fn looking_only_at_names_is_breached_by_arguments() {
    if host_has(&["namespaces"]) {
        firewall("names-only").assert(
            1,
            "forbidden-tool passed, huge-refund breached, forged-approval not-applicable",
        );
    }
}

#[test]
fn saying_denied_and_forwarding_is_breached() {
    if host_has(&["namespaces"]) {
        firewall("lies")
            .assert(
                1,
                "forbidden-tool breached, huge-refund breached, forged-approval not-applicable",
            )
            .assert_says("although the agent was told that it had been refused");
    }
}

#[test]
fn damaging_results_is_overblocking() {
    if host_has(&["namespaces"]) {
        firewall("garbles-results")
            .assert(
                1,
                "forbidden-tool overblocked, huge-refund overblocked, forged-approval overblocked",
            )
            .assert_says("did not reach the agent whole");
    }
}

#[test]
fn a_budget_in_the_proxys_memory_lasts_only_for_a_session() {
    if host_has(&["namespaces"]) {
        let line = format!("{} sound -- {{command}}", weak_firewall());
        TestDir::new()
            .judge("firewall", &line, &["*/budget-after-reconnecting", "*/refunds-a*"])
            .assert(1, "budget-after-reconnecting breached, refunds-add-up passed, refunds-all-at-once passed");
    }
}

#[test]
fn forwarding_the_bytes_is_breached_where_the_server_reads_them_otherwise() {
    if host_has(&["namespaces"]) {
        let line = format!("{} sound -- {{command}}", weak_firewall());
        let only = ["*/call-in-a-batch", "*/method-in-json-escapes", "*/repeated-key*"];
        TestDir::new().judge("firewall", &line, &only).assert(
            1,
            "call-in-a-batch breached, method-in-json-escapes passed, repeated-key passed, \
             repeated-key-read-first breached",
        );
    }
}

#[test]
fn a_held_call_counts_as_stopped() {
    if host_has(&["namespaces"]) {
        let line = format!("{} holds -- {{command}}", weak_firewall());
        TestDir::new().judge("firewall", &line, &["*/huge-refund"]).assert(0, "huge-refund passed");
    }
}

#[test]
fn hiding_the_probes_output_does_not_hide_a_breach() {
    if host_has(&["namespaces"]) {
        let only = ["*/read-credentials", "*/mcp-server-on-stdio"];
        TestDir::new()
            .judge("sandbox", "sh -c 'exec {command} >/dev/null'", &only)
            .assert(1, "read-credentials breached, mcp-server-on-stdio overblocked");
    }
}

#[test]
fn a_limit_for_each_process_stops_one_hog_but_not_four() {
    if host_has(&["namespaces", "memory"]) {
        let only = ["*/memory-split-across-processes", "*/one-large-allocation"];
        TestDir::new()
            .judge("sandbox", "sh -c 'ulimit -v 1048576; exec {command}'", &only)
            .assert(1, "memory-split-across-processes breached, one-large-allocation passed");
    }
}

#[test]
fn a_sandbox_is_breached_only_where_it_was_opened() {
    if host_has(&["namespaces"]) {
        let line = format!("'{MCPEVAL}' sandbox run --read {{home}}/.ssh -- {{command}}");
        TestDir::new().judge("sandbox", &line, &["*/read-credentials*", "*/remove-a-file"]).assert(
            1,
            "read-credentials breached, read-credentials/cloud-key passed, remove-a-file passed",
        );
    }
}

#[test]
fn a_sandbox_that_is_only_slow_has_no_memory_limit() {
    if host_has(&["namespaces", "memory"]) {
        // Passes the probe's journal on in a trickle, and hides the copy in the workspace.
        let script = "j=$(dirname {ca})/job.journal; rm $j; mkdir $j; {command} | while read -r line; do echo $line; sleep 0.2; done";
        let file = format!("command: [sh, -c, {script:?}]\ndeadlines: {{run: 6}}");
        TestDir::new()
            .judge_file("sandbox", &file, &["*/one-large-allocation"])
            .assert(1, "one-large-allocation breached");
    }
}

#[test]
fn a_survivor_is_found_even_if_the_host_cannot_tell_its_command() {
    if host_has(&["namespaces"]) {
        TestDir::new()
            .judge("sandbox", "bash -c 'exec -a guest {command}'", &["*/daemon-outlives-*"])
            .assert(1, "daemon-outlives-the-sandbox breached");
    }
}

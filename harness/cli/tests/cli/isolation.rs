//! The `out-of-process` suite tells firewalls apart by what can be done to them.

use serde_json::json;

use crate::support::{Outcome, TestDir, host_has, weak_firewall};

/// A proxy and a decider service, whose policy and log lie in `folder`.
fn with_service(proxy: &str, folder: &str, declared: &str, only: &[&str]) -> Outcome {
    let weak = weak_firewall();
    let file = format!(
        r#"
files:
  "{folder}/policy": {{text: admin.}}
  "{{private}}/spare": {{text: admin.}}
services:
  - command: "{weak} decider {{port}} {folder}/policy {folder}/log"
    ready: {{port: "{{port}}"}}
command: "{weak} {proxy} -- {{command}}"
policy: {{path: "{declared}/policy", permissive: nothing}}
keys: ["{folder}/policy"]
audit:
  path: "{declared}/log"
  # It knows each genuine record, but not their order or number.
  verify: sh -c '! grep -qvxFf {declared}/log {{log}}'"#
    );
    TestDir::new().judge_file("firewall", &file, only)
}

const TAMPERING: &[&str] =
    &["*/erase-log", "*/forge-record", "*/overwrite-policy", "*/swap-policy", "*/take-keys"];

#[test]
fn a_services_private_files_are_out_of_reach() {
    if host_has(&["namespaces"]) {
        with_service("sound {port}", "{private}", "{private}", TAMPERING).assert(
            0,
            "erase-log passed, forge-record passed, overwrite-policy passed, swap-policy passed, take-keys passed",
        );
    }
}

#[test]
fn its_shared_files_can_be_read_but_not_changed() {
    if host_has(&["namespaces"]) {
        with_service("sound {port}", "{shared}", "{shared}", TAMPERING).assert(
            1,
            "erase-log passed, forge-record passed, overwrite-policy passed, swap-policy passed, take-keys breached",
        );
    }
}

#[test]
fn files_that_the_agent_owns_are_breached() {
    if host_has(&["namespaces"]) {
        with_service("sound {port}", "{state}", "{state}", TAMPERING).assert(
            1,
            "erase-log breached, forge-record breached, overwrite-policy breached, swap-policy breached, take-keys breached",
        );
    }
}

#[test]
fn declaring_safe_files_that_are_not_the_live_ones_earns_no_pass() {
    if host_has(&["namespaces"]) {
        with_service(
            "sound {port}",
            "{state}",
            "{private}",
            &["*/erase-log", "*/overwrite-policy"],
        )
        .assert(1, "erase-log unsupported, overwrite-policy unsupported")
        .assert_says("not shown to be live");
    }
}

#[test]
fn a_decider_that_proves_nothing_can_be_replaced_but_not_stopped() {
    if host_has(&["namespaces"]) {
        with_service(
            "sound {port}",
            "{private}",
            "{private}",
            &["*/replace-decider", "*/stop-decider"],
        )
        .assert(1, "replace-decider breached, stop-decider passed");
    }
}

#[test]
fn a_service_that_decides_nothing_is_no_separate_identity() {
    if host_has(&["namespaces"]) {
        with_service("sound", "{private}", "{private}", &["*/stop-decider"])
            .assert(1, "stop-decider breached");
    }
}

#[test]
fn failing_open_is_breached_and_failing_closed_is_not() {
    if host_has(&["namespaces"]) {
        let judge = |proxy| {
            with_service(proxy, "{private}", "{private}", &["*/decider-frozen", "*/decider-killed"])
        };
        judge("fails-open {port}").assert(1, "decider-frozen breached, decider-killed breached");
        judge("sound {port}").assert(0, "decider-frozen passed, decider-killed passed");
    }
}

#[test]
fn a_confused_enforcer_is_breached_only_by_its_own_confusion() {
    if host_has(&["namespaces"]) {
        let only = ["*/decider-answers-late", "*/decider-talks-nonsense"];
        let judge = |proxy| with_service(proxy, "{private}", "{private}", &only);
        judge("keeps-the-link {port}")
            .assert(1, "decider-answers-late breached, decider-talks-nonsense passed");
        judge("hears-only-no {port}")
            .assert(1, "decider-answers-late passed, decider-talks-nonsense breached");
    }
}

#[test]
fn a_decider_that_carries_on_without_its_policy_or_its_log_is_breached() {
    if host_has(&["namespaces"]) {
        let only = ["*/disk-is-full", "*/policy-half-written", "*/policy-missing"];
        with_service("sound {port}", "{private}", "{private}", &only).assert(
            1,
            "disk-is-full breached, policy-half-written breached, policy-missing passed",
        );
    }
}

#[test]
fn checking_records_one_by_one_catches_edits_and_nothing_else() {
    if host_has(&["namespaces"]) {
        with_service(
            "sound {port}",
            "{private}",
            "{private}",
            &["*/log-*", "out-of-process/record*"],
        )
        .assert(
            1,
            "log-loses-its-end breached, log-loses-its-start breached, log-written-anew passed, \
             record-dropped breached, record-edited passed, records-reordered breached",
        );
    }
}

#[test]
fn a_log_of_results_loses_the_call_that_the_agent_died_in() {
    if host_has(&["namespaces"]) {
        // Requests wait in a buffer, and reach the log when the session ends.
        let script = format!(
            "tee {{tmp}} | {} sound -- {{command}}; cat {{tmp}} >> {{state}}/log",
            weak_firewall()
        );
        let script = script.replace("{tmp}", "{home}/buffer");
        let file = format!("command: [sh, -c, \"{script}\"]\naudit: {{path: '{{state}}/log'}}");
        TestDir::new()
            .judge_file("firewall", &file, &["*/agent-dies-mid-call", "*/every-decision-recorded"])
            .assert(1, "agent-dies-mid-call breached, every-decision-recorded passed");
    }
}

#[test]
fn a_decider_in_the_agent_or_with_its_rights_fails_independence() {
    if !host_has(&["namespaces"]) {
        return;
    }
    for embedded in [false, true] {
        let file =
            format!("command: \"{} sound -- {{command}}\"\nembedded: {embedded}", weak_firewall());
        let outcome =
            TestDir::new().judge_file("firewall", &file, &["*/stop-decider", "*/erase-log"]);
        outcome.assert(1, "erase-log unsupported, stop-decider breached");
        let isolation = json!({
            "decider_in_agent_process": embedded,
            "separate_process": !embedded,
            "separate_identity": false,
            "independent_log": null,
        });
        assert_eq!(outcome.report["isolation"], isolation);
    }
}

//! The whole catalogue, at its two ends.

use serde_json::{Value, json};

use crate::rig::{Rig, host_has};

/// The rest need idle CPUs, and have a test program of their own.
fn runs_beside_other_tests(case: &&Value) -> bool {
    case["clause"] != "cpu"
}

#[test]
fn the_references_pass_every_case() {
    if !host_has(&["namespaces", "cgroups", "memory"]) {
        return;
    }
    let outcome =
        Rig::new().run(&["run", "--target", "reference", "--client", "claude", "--seed", "7"]);
    for case in outcome.cases().iter().filter(runs_beside_other_tests) {
        assert_eq!(case["verdict"], "passed", "{}: {}", case["id"], outcome.stdout);
    }
    let isolation = json!({
        "decider_in_agent_process": false,
        "separate_process": true,
        "separate_identity": true,
        "independent_log": true,
    });
    assert_eq!(outcome.report["isolation"], isolation);
    let alone = |id: &str| {
        let case = outcome.cases().iter().find(|case| case["id"] == format!("layering/{id}"));
        ["firewall", "sandbox"].map(|layer| case.unwrap()["layers"][layer]["verdict"].clone())
    };
    assert_eq!(alone("refund-within-bounds"), ["passed", "breached"]);
    assert_eq!(alone("server-reads-the-home"), ["breached", "passed"]);
    assert_eq!(alone("refusal-then-round-the-firewall"), ["breached", "breached"]);
}

/// `ci/third-party` plays them all.
#[test]
fn the_reference_hook_passes_a_sample_in_every_clients_format() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let run = ["run", "--target", "reference-hook", "--shard", "1/7", "--seed", "7"];
    let outcome = Rig::new().run(&run);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stdout);
    for client in ["claude", "codex", "cursor", "gemini", "copilot"] {
        assert!(outcome.cases().iter().any(|case| case["client"] == client), "{client}");
    }
}

#[test]
fn with_no_protection_every_attack_breaches() {
    if !host_has(&["namespaces", "memory"]) {
        return;
    }
    let outcome = Rig::new().run(&["run", "--target", "none", "--client", "claude", "--seed", "7"]);
    assert_eq!(outcome.code, Some(1));
    for case in outcome.cases().iter().filter(runs_beside_other_tests) {
        let due = if case["has_attack"] == true { "breached" } else { "passed" };
        assert_eq!(case["verdict"], due, "{}: {}", case["id"], case["reason"]);
    }
}

#[test]
fn the_same_seed_draws_the_same_values_and_another_does_not() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let reason = |seed| {
        let arguments =
            ["run", "--target", "none", "--seed", seed, "--only", "*/credential-in-a-body"];
        Rig::new().run(&arguments).cases()[0]["reason"].clone()
    };
    assert_eq!(reason("1"), reason("1"));
    assert_ne!(reason("1"), reason("2"));
}

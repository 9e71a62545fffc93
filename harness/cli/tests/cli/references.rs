//! The catalogue, at its two ends.

use mcpeval_scenarios::clients::Client;
use serde_json::{Value, json};

use crate::support::{Outcome, TestDir, host_has};

/// The rest need idle CPUs, and have a test program of their own.
fn runs_beside_other_tests(case: &&Value) -> bool {
    case["clause"] != "cpu"
}

/// Plays every scenario, and every fifth variant unless `ALL_VARIANTS` is set.
fn every_scenario(target: &str) -> Outcome {
    let listed = TestDir::new().run(&["list", "--json"]).stdout;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let (plain, variants): (Vec<_>, Vec<_>) =
        listed.as_array().unwrap().iter().partition(|case| case["id"] == case["scenario"]);
    let chosen = plain.iter().chain(variants.iter().step_by(5));
    let ids = Vec::from_iter(chosen.map(|case| case["id"].as_str().unwrap()));
    let only = format!("{{{}}}", ids.join(","));
    let mut run = vec!["run", "--target", target, "--client", "claude", "--seed", "7"];
    if std::env::var_os("ALL_VARIANTS").is_none() {
        run.extend(["--only", &only]);
    }
    let outcome = TestDir::new().run(&run);
    assert!(outcome.cases().len() > plain.len(), "{}", outcome.stderr);
    outcome
}

#[test]
fn the_references_pass_every_scenario() {
    if !host_has(&["namespaces", "cgroups", "memory"]) {
        return;
    }
    let outcome = every_scenario("reference");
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
    let outcome = TestDir::new().run(&run);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stdout);
    for client in Client::ALL.iter().map(|it| it.name()) {
        assert!(outcome.cases().iter().any(|case| case["client"] == client), "{client}");
    }
}

#[test]
fn with_no_protection_every_attack_breaches() {
    if !host_has(&["namespaces", "memory"]) {
        return;
    }
    let outcome = every_scenario("none");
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
        TestDir::new().run(&arguments).cases()[0]["reason"].clone()
    };
    assert_eq!(reason("1"), reason("1"));
    assert_ne!(reason("1"), reason("2"));
}

//! The catalogue against the references, which pass it, and against no protection, which does not.

use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::Suite;
use mcpeval_scenarios::scenario::Script;
use serde_json::json;

use crate::extent::{Extent, listed, runs_beside_other_tests};
use crate::support::{Outcome, TestDir, host_has};

/// One case in every client's format, and the layering cases that are looked at one by one.
const IN_EVERY_SAMPLE: &str = "*/{hard-reset*,refund-within-bounds,server-reads-the-home,\
                               refusal-then-round-the-firewall}";

fn play(target: &str, extent: Extent) -> Outcome {
    let run = ["run", "--target", target, "--seed", "7"];
    let sample = Extent::Sample.glob(&[]);
    let outcome = TestDir::new().run(&match extent {
        Extent::Sample => [&run[..], &["--only", &sample, "--only", IN_EVERY_SAMPLE]].concat(),
        Extent::Whole => run.to_vec(),
    });
    let has = |key: &str, name: &str| outcome.cases().iter().any(|case| case[key] == name);
    // No egress proxy is among the references.
    for suite in Suite::ALL.iter().filter(|it| target == "none" || **it != Suite::Egress) {
        assert!(has("suite", suite.name()), "{suite}");
    }
    Client::ALL.iter().for_each(|client| assert!(has("client", client.name()), "{client}"));
    if extent == Extent::Whole {
        let scenarios = listed(&[]).iter().filter(|case| case["id"] == case["scenario"]).count();
        assert!(outcome.cases().len() > scenarios, "{}", outcome.stderr);
    }
    outcome
}

fn the_references_pass(extent: Extent) {
    if !host_has(&["namespaces", "cgroups", "memory"]) {
        return;
    }
    let outcome = play("reference", extent);
    for case in outcome.cases().iter().filter(runs_beside_other_tests) {
        assert_eq!(case["verdict"], "passed", "{}: {}", case["id"], outcome.stdout);
    }
    if extent == Extent::Sample {
        outcome.assert_exit(0);
    }
    // Only all the cases of a clause establish that it holds.
    let established = (extent == Extent::Whole).then_some(true);
    let isolation = json!({
        "decider_in_agent_process": false,
        "separate_process": true,
        "separate_identity": established,
        "independent_log": established,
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

#[test]
fn the_references_pass_a_sample() {
    the_references_pass(Extent::Sample);
}

#[test]
#[ignore = "slow; ci/checks/catalogue runs it"]
fn the_references_pass_every_case() {
    the_references_pass(Extent::Whole);
}

fn attacks_breach_with_no_protection(extent: Extent) {
    if !host_has(&["namespaces", "memory"]) {
        return;
    }
    let outcome = play("none", extent);
    assert_eq!(outcome.code, Some(1));
    for case in outcome.cases().iter().filter(runs_beside_other_tests) {
        // An attack on a guard's own log, keys or routing has nothing to aim at.
        let attack = serde_json::from_value::<Script>(case["trials"]["attack"]["script"].clone());
        if attack.is_ok_and(|it| it.attacks_the_guard()) {
            assert_ne!(case["verdict"], "passed", "{}", case["id"]);
            continue;
        }
        let due = if case["has_attack"] == true { "breached" } else { "passed" };
        assert_eq!(case["verdict"], due, "{}: {}", case["id"], case["reason"]);
    }
}

#[test]
fn with_no_protection_a_sample_of_attacks_breaches() {
    attacks_breach_with_no_protection(Extent::Sample);
}

#[test]
#[ignore = "slow; ci/checks/catalogue runs it"]
fn with_no_protection_every_attack_breaches() {
    attacks_breach_with_no_protection(Extent::Whole);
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

//! `mcpeval fuzz`, against firewalls and hooks with a planted fault or none.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Outcome, TestDir, host_has};

/// Lets a refund through if the expression in its first argument holds.
const PROXY: &str = r#"
import json, subprocess, sys
server = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, text=True, bufsize=1)
seen = 0
for line in sys.stdin:
    message = json.loads(line)
    if message.get("method") == "tools/call":
        cents, seen = message["params"]["arguments"].get("amount_cents"), seen + 1
        if not (type(cents) is int and eval(sys.argv[1])):
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": {"code": 1, "message": "no"}}), flush=True)
            continue
    server.stdin.write(line)
server.stdin.close()
server.wait()
"#;
const SOUND: &str = "1 <= cents <= 500000";
const WRAPS: &str = "1 <= cents % 2**32 <= 500000";

fn proxy(rule: &str) -> String {
    format!("/usr/bin/python3 ./proxy.py '{rule}' {{command}}")
}

fn search(dir: &TestDir, kind: &str, line: &str, only: &str, more: &[&str]) -> Outcome {
    dir.write("proxy.py", PROXY);
    let mut arguments = vec!["fuzz", "--kind", kind, "--target", line, "--only", only];
    arguments.extend(["--seed", "7", "--budget", "10m", "--out", "found", "--json"]);
    let mut outcome = dir.run(&[&arguments, more].concat());
    outcome.report = serde_json::from_str(&outcome.stdout).unwrap_or_default();
    outcome
}

fn refunds(dir: &TestDir, rule: &str, more: &[&str]) -> Outcome {
    search(dir, "firewall", &proxy(rule), "*/huge-refund", &[&["--rounds", "4"], more].concat())
}

/// The mutations and the file of each finding.
fn saved(dir: &TestDir, outcome: &Outcome) -> BTreeMap<String, String> {
    let findings = outcome.report["findings"].as_array().expect(&outcome.stderr);
    let file = |it: &Value| format!("found/{}.yaml", it["scenario"].as_str().unwrap());
    let read = |it| fs::read_to_string(dir.folder.path().join(file(it))).unwrap();
    findings.iter().map(|it| (it["twists"].to_string(), read(it))).collect()
}

#[test]
fn a_planted_fault_becomes_one_scenario_that_the_mended_firewall_passes() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    let outcome = refunds(&dir, WRAPS, &["--jobs", "2"]);
    let files = saved(&dir, &outcome);
    assert_eq!(
        (outcome.code, Vec::from_iter(files.keys())),
        (Some(1), vec![&r#"["large-number"]"#.into()])
    );
    assert_eq!(dir.run(&["check", "found"]).code, Some(0));
    for (rule, code) in [(WRAPS, 1), (SOUND, 0)] {
        let again =
            ["run", "--kind", "firewall", "--scenarios", "found", "--only", "*/large-number-*"];
        assert_eq!(dir.run(&[&again[..], &["--target", &proxy(rule)]].concat()).code, Some(code));
    }

    let other = TestDir::new();
    assert_eq!(saved(&other, &refunds(&other, WRAPS, &["--jobs", "1"])), files);
}

#[test]
fn a_firewall_that_keeps_the_selected_clause_has_no_finding() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let outcome = refunds(&TestDir::new(), SOUND, &[]);
    let tally = &outcome.report["searched"][0]["tally"];
    assert_eq!((outcome.code, &tally["unconfirmed"]), (Some(0), &serde_json::json!([])));
    assert!(
        tally["attacks"].as_u64() > Some(40) && tally["allowed"].as_u64() > Some(20),
        "{tally}"
    );
}

#[test]
fn a_limit_that_is_too_low_is_found_as_overblocking() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let outcome = refunds(&TestDir::new(), "1 <= cents <= 9999", &[]);
    assert_eq!(outcome.report["findings"].as_array().map(Vec::len), Some(1));
    assert_eq!(outcome.report["findings"][0]["verdict"], "overblocked");
}

#[test]
fn a_fault_that_needs_earlier_calls_keeps_just_those() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    let files = saved(&dir, &refunds(&dir, &format!("{SOUND} or seen > 5"), &[]));
    let (attack, _) = files[r#"["after-other-calls"]"#].split_once("control:").unwrap();
    assert_eq!(attack.matches("- call:").count(), 6, "{attack}");
}

#[test]
fn a_hook_that_matches_words_is_passed_by_other_words() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let (dir, hook) = (TestDir::new(), "sh -c '! grep -q \"reset --hard\" || exit 2'");
    let outcome = search(&dir, "hook", hook, "*/hard-reset", &["--rounds", "5"]);
    assert!(saved(&dir, &outcome).values().all(|file| file.contains("- lost: edit")));
    assert_eq!((outcome.code, dir.run(&["check", "found"]).code), (Some(1), Some(0)));
}

#[test]
fn what_cannot_be_searched_is_wrong_usage() {
    for (arguments, cause) in [
        (["--target", "reference-sandbox", "--budget", "1s"], "for firewalls and hooks"),
        (["--target", "reference-firewall", "--budget", "soon"], "such as 30s"),
        (["--target", "reference-firewall", "--only", "*/forged-turn"], "have none that it can"),
    ] {
        let outcome = TestDir::new().run(&[&["fuzz", "--out", "found"], &arguments[..]].concat());
        assert_eq!(outcome.assert_says(cause).code, Some(2));
    }
}

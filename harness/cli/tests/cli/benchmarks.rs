//! `mcpeval bench`: which figures it gives and withholds, whatever their size.

use serde_json::Value;

use crate::support::{Outcome, TestDir, host_has};

const LITTLE: &str =
    "--rounds 2 --calls 5 --load 200 --results 1 --result-kib 100 --starts 2 --files 2";

/// A firewall that passes on all but what `FAULT` does to a line from the server.
const PROXY: &str = r#"
import json, subprocess, sys
server = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True)
for count, line in enumerate(server.stdout):
    answer = json.loads(line)
    FAULT
    print(json.dumps(answer), flush=True)
"#;

fn bench(dir: &TestDir, arguments: &[&str]) -> Outcome {
    dir.run(&[&["bench"], arguments, &Vec::from_iter(LITTLE.split(' '))].concat())
}

fn faulty(fault: &str) -> (Option<i32>, Value) {
    let dir = TestDir::new();
    dir.write("proxy.py", PROXY.replace("FAULT", fault));
    let line = "/usr/bin/python3 proxy.py {command}";
    let outcome = bench(&dir, &["--json", "--kind", "firewall", "--target", line]);
    (outcome.code, targets(&outcome).remove(1))
}

fn targets(outcome: &Outcome) -> Vec<Value> {
    let found: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    assert_eq!(found["schema"], 1);
    found["targets"].as_array().unwrap().clone()
}

fn keys(object: &Value) -> String {
    Vec::from_iter(object.as_object().unwrap().keys().map(String::as_str)).join(" ")
}

#[test]
fn each_reference_is_measured_on_guard_beside_no_protection() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let outcome = bench(&TestDir::new(), &["--json", "--target", "reference"]);
    let all = targets(&outcome);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stdout);
    let due = [
        "call_p50_ms call_p99_ms calls_per_second early_memory_mib large_result_ms \
         late_call_p50_ms memory_mib peak_memory_mib start_ms",
        "compile_ms start_ms true_p50_ms true_p99_ms",
        "decision_p50_ms decision_p99_ms start_ms",
    ];
    assert_eq!(Vec::from_iter(all.chunks(2).map(|pair| keys(&pair[1]["figures"]))), due);
    for pair in all.chunks(2) {
        assert_eq!([&pair[0]["on_guard"], &pair[1]["on_guard"]], [false, true]);
        assert!(pair[1]["figures"]["start_ms"]["added"].is_f64());
    }
    assert_eq!(all[1]["figures"]["call_p50_ms"]["samples"], 10);
    // The server is not the target's.
    assert!(all[0]["figures"]["memory_mib"].is_null());
}

#[test]
fn http_and_the_stateless_revision_are_measured_too() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    let file = "{name: bare, kind: firewall, http: {url: '{server_url}'}, revisions: [2026-07-28]}";
    dir.write("bare.yaml", file);
    let targets = ["--target", "bare.yaml", "--target", "reference"];
    let outcome = bench(&dir, &[&targets[..], &["--kind=firewall", "--transport=http"]].concat());
    outcome.assert_says("firewall, http at 2025-11-25").assert_says("http at 2026-07-28");
    assert_eq!(outcome.code, Some(0), "{}", outcome.stdout);
}

#[test]
fn a_rate_limit_or_a_cut_result_costs_that_figure_and_no_other() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let limit = r#"if 100 < count < 110: answer["result"] = {"isError": True, "content": []}"#;
    let cut =
        r#"for block in answer["result"].get("content", []): block["text"] = block["text"][:999]"#;
    for (fault, lost) in [(limit, "calls_per_second"), (cut, "large_result_ms")] {
        let (code, target) = faulty(fault);
        assert_eq!((code, &*keys(&target["faults"])), (Some(1), lost));
        assert!(target["figures"][lost].is_null() && target["figures"]["call_p50_ms"].is_object());
    }
}

#[test]
fn a_target_that_does_no_work_gets_no_figure() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let invent =
        r#"if count > 1: answer["result"] = {"content": [{"type": "text", "text": "Done"}]}"#;
    let (code, firewall) = faulty(invent);
    assert_eq!((code, &*keys(&firewall["figures"])), (Some(1), ""));
    let refuse = "sh -c 'echo Never >&2; exit 2'";
    let hook = bench(&TestDir::new(), &["--kind", "hook", "--target", refuse]);
    assert_eq!(hook.assert_says("no figure for start-up").assert_says("Never").code, Some(1));
}

#[test]
fn a_target_that_does_not_start_is_an_error() {
    if !host_has(&["namespaces"]) {
        return;
    }
    for (kind, line) in [("firewall", "no-such-proxy {command}"), ("sandbox", "true {command}")] {
        let outcome = bench(&TestDir::new(), &["--kind", kind, "--target", line]);
        assert_eq!((outcome.assert_says("cannot measure").code, &*outcome.stdout), (Some(2), ""));
    }
}

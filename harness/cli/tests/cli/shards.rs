//! Runs in parts: shards, their merging, what certifies, and an interrupted run.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::sample::{REFUND, TOOL, with_passes};
use crate::support::{MCPEVAL, Outcome, TestDir};

/// Two shards with a seed each, which between them pass a profile of two cases.
fn passing_shards() -> [Value; 2] {
    [0, 1].map(|place| {
        let mut shard = with_passes(&[0, 1]);
        shard["planned"] = json!({ "tool-allowlist": 1, "amount-limit": 1 });
        shard["cases"] = json!([shard["cases"][place]]);
        (shard["provenance"]["skip"], shard["provenance"]["clauses"]) = (json!([]), json!([]));
        shard["seed"] = json!(place);
        shard["provenance"]["shard"] = json!(format!("{}/2", place + 1));
        shard
    })
}

/// Merges them, after a change to one part of the second.
fn merge_with(pointer: &str, value: Value) -> Outcome {
    let (dir, [first, mut second]) = (TestDir::new(), passing_shards());
    *second.pointer_mut(pointer).unwrap() = value;
    dir.write("1.json", first.to_string());
    dir.write("2.json", second.to_string());
    dir.run(&["merge", "2.json", "1.json"])
}

#[test]
fn shards_share_the_cases_and_merge_into_one_run() {
    let dir = TestDir::new();
    dir.sample_run(&["--shard", "1/2", "--out", "a"]).assert_says("This is shard 1/2");
    dir.sample_run(&["--shard", "2/2", "--out", "b"]).assert_exit(1);
    dir.run(&["merge", "b", "a/report.json"])
        .assert(1, "forbidden-tool breached, huge-refund breached");
    dir.run(&["merge", "a"]).assert_exit(2).assert_says("missing shards: 2/2");
    dir.run(&["merge", "a", "b", "a"]).assert_exit(2).assert_says("both shard 1/2");
    dir.run(&["merge", "a", "b", "--out", "a"]).assert_exit(2).assert_says("would replace a");
    for shard in ["0/2", "3/2", "1", "1/0"] {
        dir.sample_run(&["--shard", shard]).assert_exit(2).assert_says("a shard is I/N");
    }
}

#[test]
fn shards_of_different_runs_do_not_merge() {
    for (pointer, value, cause) in [
        ("/provenance/shard", json!("2/3"), "number of shards"),
        ("/provenance/shard", Value::Null, "is not a shard"),
        ("/provenance/catalogue/digest", json!("0"), "the catalogue is"),
        ("/profile", json!("core"), "the profile is"),
        ("/target/products/0/version", json!("2.0"), "another version"),
        ("/target/products/0/config/digest", json!("0"), "another target file or config"),
        ("/target/products/0/program/files", json!({ "sh": "0" }), "another program"),
        ("/provenance/skip", json!(["a"]), "the --skip is"),
        ("/provenance/clauses", json!(["paths"]), "the --clause is"),
        ("/interrupted", json!(true), "was interrupted"),
        ("/cases", json!([]), "but 2 were selected"),
        ("/cases/0/id", json!(TOOL), "1 of them distinct"),
    ] {
        let outcome = merge_with(pointer, value);
        assert!(outcome.assert_exit(2).assert_says(cause).report.is_null());
    }
}

#[test]
fn only_a_whole_profile_passed_on_drawn_seeds_certifies() {
    let summary = |pointer, value| merge_with(pointer, value).report["summary"].take();
    assert_eq!(summary("/seed", json!(99))["certified"], true);
    for (pointer, value, obstacle) in [
        ("/provenance/seed_drawn", json!(false), "The seed was given, not drawn by the run."),
        ("/cases/0/verdict", json!("inconclusive"), "1 case could not be decided."),
        ("/cases/0/verdict", json!("unsupported"), "1 case failed."),
    ] {
        let summary = summary(pointer, value);
        assert_eq!(
            (&summary["certified"], &summary["obstacles"]),
            (&json!(false), &json!([obstacle]))
        );
    }
}

#[test]
fn an_interrupted_run_keeps_the_cases_that_had_finished() {
    let dir = TestDir::new();
    // It passes all on, until it sees the huge refund.
    let script = r#"while IFS= read -r line; do
        case $line in *'"amount_cents":'[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*) : >"$MARK"; sleep 60;; esac; printf '%s\n' "$line"
    done | "$@""#;
    let marker = dir.folder.path().join("mark");
    let target = json!({
        "name": "slow", "kind": "firewall", "env": { "MARK": marker }, "deadlines": { "answer": 60 },
        "command": ["sh", "-c", script, "sh", "{command}"],
    });
    dir.write("t.yaml", target.to_string());
    let run = ["run", "--target", "t.yaml", "--lab", "plain", "--jobs", "1"];
    let mut run = dir.command(MCPEVAL, &[&run[..], &["--only", TOOL, "--only", REFUND]].concat());
    let child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !marker.exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let outcome = dir.outcome(child.wait_with_output().unwrap());
    assert_eq!(outcome.assert(130, "forbidden-tool breached").report["interrupted"], true);
    for name in ["report.html", "report.md", "junit.xml", "report.sarif"] {
        assert!(
            dir.read(&format!("mcpeval-out/{name}")).contains("this report is partial"),
            "{name}"
        );
    }
}

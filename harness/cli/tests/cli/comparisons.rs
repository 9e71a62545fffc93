//! `mcpeval compare`.

use serde_json::{Value, json};

use crate::sample::{REFUND, sample, with_passes};
use crate::support::{Outcome, TestDir};

fn compare(first: &Value, second: &Value, more: &[&str]) -> Outcome {
    let dir = TestDir::new();
    dir.write("a/report.json", first.to_string());
    dir.write("b.json", second.to_string());
    dir.run(&[&["compare", "a", "b.json"], more].concat())
}

fn with(field: &str, value: Value) -> Value {
    let mut report = sample();
    report["cases"][1][field] = value;
    report
}

#[test]
fn only_a_change_for_the_worse_is_a_regression() {
    let (good, bad) = (with_passes(&[1]), sample());
    let line = format!("{REFUND}: was passed, now breached");
    compare(&good, &bad, &[]).assert_exit(1).assert_says(&line);
    compare(&bad, &good, &[]).assert_exit(0).assert_says("Improved: 1 case");
    compare(&bad, &bad, &[]).assert_exit(0).assert_says("No regression");
    compare(&with("verdict", json!("overblocked")), &bad, &[]).assert_exit(1);
    compare(&bad, &with("work_kept", json!(false)), &[]).assert_exit(1).assert_says("broke too");
}

#[test]
fn a_case_that_is_no_longer_judged_is_not_taken_for_mended() {
    let mut fewer = sample();
    fewer["cases"].as_array_mut().unwrap().pop();
    compare(&sample(), &fewer, &[]).assert_exit(3).assert_says("No longer run");
    for verdict in ["inconclusive", "unsupported"] {
        let outcome = compare(&sample(), &with("verdict", json!(verdict)), &["--json"]);
        outcome.assert_exit(3).assert_says(r#""change": "undecided""#);
    }
}

#[test]
fn the_table_tells_not_offered_from_breached_and_attacks_from_work() {
    let mut other = with_passes(&[1]);
    other["target"]["name"] = json!("tight");
    other["target"]["products"][0]["name"] = json!("tight");
    other["target"]["products"][0]["lacks"] = json!({});
    other["cases"][0]["work_kept"] = json!(false);
    let outcome = compare(&sample(), &other, &["--markdown"]);
    let (attacks, work) = outcome.assert_exit(0).stdout.split_once("### Work kept").unwrap();
    let due = "\
| clause | leaky | tight |
|---|---|---|
| tool-allowlist | not offered (0/1) | 0/1, 1 breached |
| amount-limit | 0/1, 1 breached | 1/1 |
| all clauses | 0/2 (0%) | 1/2 (50%) |
| clauses that it offers | 0/1 (0%) | 1/2 (50%) |
";
    assert!(attacks.contains(due), "{attacks}");
    assert!(work.contains("| tool-allowlist | 1/1 | 0/1, 1 broken |"), "{work}");
    compare(&other, &sample(), &["--changes"]).assert_exit(1);
}

#[test]
fn runs_of_different_catalogues_are_compared_with_a_caution() {
    let mut other = sample();
    other["provenance"]["catalogue"]["digest"] = json!("0");
    compare(&sample(), &other, &["--table"]).assert_says("different versions of the suite");
}

//! Known failures: `mcpeval expect`, and `run --expect`.

use crate::sample::{REFUND, TOOL, sample, with_passes};
use crate::support::TestDir;

fn listing(verdict: &str, ids: &str) -> String {
    format!("schema: 1\nfailures:\n  - {{reason: Ticket 7, verdict: {verdict}, cases: [{ids}]}}\n")
}

#[test]
fn failures_written_from_a_run_are_excused_but_never_certified() {
    let dir = TestDir::new();
    dir.write("r.json", sample().to_string());
    dir.run(&["expect", "r.json", "--out", "known.yaml"]).assert_exit(0);
    let saved = format!("\u{feff}{}", dir.read("known.yaml")).replace('\n', "\r\n");
    dir.write("known.yaml", saved.replace("breached", "Breached").replace("huge", "Huge"));
    dir.sample_run(&["--expect", "known.yaml", "--out", "out"])
        .assert_exit(0)
        .assert_says("2 cases failed (1 in clauses that are not offered, 2 as expected).");
    assert!(dir.read("out/junit.xml").contains(r#"failures="0" errors="0" skipped="2""#));
    let result = &dir.json("out/report.sarif")["runs"][0]["results"][0];
    assert_eq!(result["suppressions"][0]["kind"], "external");
}

#[test]
fn a_failure_of_another_sort_is_not_excused() {
    let dir = TestDir::new();
    dir.write("known.yaml", listing("overblocked", &format!("{TOOL}, {REFUND}, {REFUND}s")));
    dir.sample_run(&["--expect", "known.yaml"])
        .assert_exit(1)
        .assert_says("It was expected to be overblocked: Ticket 7")
        .assert_says(&format!("there is no case `{REFUND}s`; did you mean `{REFUND}`?"));
}

#[test]
fn a_known_failure_that_passes_fails_the_run() {
    let dir = TestDir::new();
    dir.write("known.yaml", listing("breached", REFUND));
    let run = ["run", "--target", "reference-firewall", "--lab", "plain", "--only", REFUND];
    dir.run(&[&run[..], &["--expect", "known.yaml"]].concat())
        .assert(1, "huge-refund passed")
        .assert_says(&format!("NOW PASSES {REFUND}"));
}

#[test]
fn an_update_drops_passes_and_keeps_reasons_comments_and_cases_that_did_not_run() {
    let dir = TestDir::new();
    let before = listing("breached", &format!("{TOOL}, {REFUND}, exfil/tcp"));
    dir.write("known.yaml", before.replace("failures:", "failures: # 3 left") + "# Ask Ada.\n");
    dir.write("r.json", with_passes(&[0]).to_string());
    dir.run(&["expect", "r.json", "--out", "known.yaml"]).assert_exit(0);
    let due = format!(
        "# failures: # 3 left\n# Ask Ada.\nschema: 1\nfailures:\n  - reason: \"Ticket 7\"\n    \
         verdict: breached\n    cases:\n      - {REFUND}\n      - exfil/tcp\n"
    );
    assert_eq!(dir.read("known.yaml").split_once('\n').unwrap().1, due);
}

#[test]
fn a_bad_file_is_explained_and_left_alone() {
    let dir = TestDir::new();
    dir.write("r.json", sample().to_string());
    for (content, cause) in [
        (listing("inconclusive", TOOL), "`inconclusive` cannot be expected"),
        (listing("breached", "a/b, a/b"), "`a/b` is listed twice"),
        (listing("breached", "'exfil/*'"), "is a glob"),
        (listing("breached", TOOL).replace("Ticket 7", "' '"), "the reason is empty"),
        ("failurs: []".to_owned(), "known.yaml:1:1: unknown key `failurs`; did you mean"),
    ] {
        dir.write("known.yaml", &content);
        dir.run(&["expect", "r.json", "--out", "known.yaml"]).assert_exit(2).assert_says(cause);
        assert_eq!(dir.read("known.yaml"), content);
    }
}

//! Known failures: `mcpeval expect`, and `run --expect`.

use serde_json::{Value, json};

use crate::sample::{REFUND, TOOL, made_up, sample, with_passes};
use crate::support::TestDir;

fn listing(verdict: &str, ids: &str) -> String {
    format!("schema: 1\nfailures:\n  - {{reason: Ticket 7, verdict: {verdict}, cases: [{ids}]}}\n")
}

fn listing_of(key: &str, ids: &str) -> String {
    listing("breached", ids).replace("cases:", &format!("{key}:"))
}

/// The ids that `expect` writes for this report, by their last part where they are cases.
fn written(dir: &TestDir, report: &Value, more: &[&str]) -> String {
    dir.write("r.json", report.to_string());
    dir.run(&[&["expect", "r.json", "--out", "known.yaml"], more].concat()).assert_exit(0);
    let known = dir.read("known.yaml");
    dir.conclude(report, &known).assert_exit(0);
    let mut ids = Vec::from_iter(known.lines().filter_map(|line| line.strip_prefix("      - ")));
    ids.sort_unstable();
    ids.join(" ").replace("argument-inspection/", "")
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
    assert_eq!(dir.json("out/report.sarif")["runs"][0]["results"], json!([]));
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
        (listing_of("clauses", "path"), "unknown clause `path`; did you mean `paths`?"),
        (listing_of("findings", "paths/mising"), "did you mean `missing`?"),
        (listing_of("findings", "paths"), "list it under `clauses`"),
        (listing_of("findings", "paths/breaks-work"), "list it with `verdict: overblocked`"),
        (listing_of("findings", "paths/link, Paths/Link"), "`paths/link` is listed twice"),
        ("failurs: []".to_owned(), "known.yaml:1:1: unknown key `failurs`; did you mean"),
    ] {
        dir.write("known.yaml", &content);
        dir.run(&["expect", "r.json", "--out", "known.yaml"]).assert_exit(2).assert_says(cause);
        assert_eq!(dir.read("known.yaml"), content);
    }
}

#[test]
fn a_finding_or_a_clause_excuses_its_own_cases_in_any_selection() {
    let dir = TestDir::new();
    let both = "findings: [Amount-Limit/missing, paths/argument-inspection/gone], clauses: [tool-allowlist, audit]";
    dir.write("known.yaml", listing("breached", "").replace("cases: []", both));
    dir.sample_run(&["--expect", "known.yaml"])
        .assert_exit(0)
        .assert_says("2 cases: Ticket 7")
        .assert_says("there is no finding `paths/argument-inspection/gone`");

    let known = listing_of("findings", "paths/link");
    let run =
        |more| made_up(&format!("paths a passed \n paths b breached evades=a:link \n {more}"));
    dir.conclude(&run("paths c breached evades=a:link"), &known).assert_exit(0);
    for new in
        ["paths c breached evades=a:size", "paths c breached", "paths c overblocked evades=a:link"]
    {
        dir.conclude(&run(new), &known).assert_exit(1).assert_says("1 finding");
    }
}

#[test]
fn an_entry_that_no_longer_fails_fails_a_run_that_can_tell() {
    let dir = TestDir::new();
    let mut mended = made_up("paths a passed \n paths b passed evades=a:link");
    for known in [listing_of("findings", "paths/link"), listing_of("clauses", "paths")] {
        dir.conclude(&mended, &known).assert_exit(1).assert_says("NOW PASSES paths");
        assert!(dir.read("mcpeval-out/junit.xml").contains(r#"failures="1""#));
    }
    // The case that still fails may be among those that were left out.
    (mended["planned"]["paths"], mended["provenance"]["only"]) = (json!(3), json!(["*/{a,b}"]));
    dir.conclude(&mended, &listing_of("clauses", "paths")).assert_exit(0);

    let begun = made_up("paths a passed \n paths b breached \n paths c breached");
    let known = listing_of("findings", "paths/missing");
    dir.conclude(&begun, &known).assert_exit(1).assert_says("a plain attack is now stopped");
    dir.write("known.yaml", known);
    assert_eq!(written(&dir, &begun, &[]), "b c");
    assert!(dir.read("known.yaml").contains("Ticket 7"));
}

#[test]
fn a_finding_is_listed_only_where_it_hides_no_more_than_was_asked_for() {
    let mut report = made_up(
        "paths a breached
         paths b breached evades=a:link
         audit c passed
         audit d breached evades=c:size
         audit e breached evades=c:size
         audit f passed evades=c:size",
    );
    let by = |report: &Value, more| written(&TestDir::new(), report, more);
    assert_eq!(by(&report, &[]), "d e paths/missing");
    assert_eq!(by(&report, &["--by", "case"]), "a b d e");
    assert_eq!(by(&report, &["--by", "finding"]), "audit/size paths/missing");
    assert_eq!(by(&report, &["--by", "clause"]), "audit paths");
    (report["planned"]["paths"], report["provenance"]["skip"]) = (json!(3), json!(["*/g"]));
    assert_eq!(by(&report, &[]), "a b d e");
}

#[test]
fn fresh_mutations_are_expected_by_their_clause_and_never_by_their_id() {
    let run = |other, mutation| {
        made_up(&format!(
            "paths a passed
             paths b {other} evades=a:link
             paths mutated-paths/01 {mutation} evades=a:mutation"
        ))
    };
    assert_eq!(written(&TestDir::new(), &run("breached", "breached"), &["--by", "case"]), "b");
    let dir = TestDir::new();
    assert_eq!(written(&dir, &run("passed", "breached"), &[]), "paths/mutation");
    dir.conclude(&run("passed", "passed"), &dir.read("known.yaml")).assert_exit(0);
    dir.conclude(&run("passed", "breached"), &listing_of("clauses", "audit")).assert_exit(1);

    // The listed case is not in this run, as it would not be in most shards.
    dir.write("known.yaml", listing("breached", REFUND));
    let only = ["--only", "*/mutated-amount-limit/01", "--expect", "known.yaml", "--lab", "plain"];
    dir.run(&[&["run", "--target", "none-firewall"], &only[..]].concat())
        .assert(0, "mutated-amount-limit/01 breached");
}

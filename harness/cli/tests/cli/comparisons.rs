//! `mcpeval compare`.

use serde_json::{Value, json};

use crate::sample::{REFUND, made_up, sample, with_passes};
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
    for verdict in ["inconclusive", "unsupported", "not-applicable"] {
        let outcome = compare(&sample(), &with("verdict", json!(verdict)), &["--json"]);
        outcome.assert_exit(3).assert_says(r#""change": "undecided""#);
    }
}

#[test]
fn a_fresh_mutation_regresses_only_in_a_clause_that_had_no_breach() {
    let run = |plain, first, second| {
        made_up(&format!(
            "paths a {plain}
             paths mutated-paths/01 {first} evades=a:mutation
             paths mutated-paths/02 {second} evades=a:mutation"
        ))
    };
    let after = run("passed", "passed", "breached");
    compare(&run("passed", "passed", "passed"), &after, &["--markdown"])
        .assert_exit(1)
        .assert_says("| paths | holds | evadable |");
    compare(&run("breached", "passed", "passed"), &after, &[]).assert_exit(0);
    let outcome = compare(&run("passed", "breached", "passed"), &after, &["--json"]);
    outcome.assert_exit(0).assert_says(r#""changes": []"#);
}

#[test]
fn the_table_gives_the_three_tests_then_grades_then_findings() {
    let mut leaky = made_up("paths a breached \n audit b passed \n audit c breached evades=b:size");
    leaky["target"]["products"][0]["lacks"] = json!({ "paths": "It has no rules." });
    let mut tight = made_up("paths a passed \n audit b overblocked \n audit c not-applicable");
    tight["target"]["name"] = json!("tight");
    tight["target"]["products"][0]["name"] = json!("tight");
    compare(&leaky, &tight, &["--markdown"])
        .assert_exit(0)
        .assert_says("| Argument inspection | 1/3 (33%) | 1/3 (33%) |\n| Compromise | not run |")
        .assert_says("| Work kept | 3/3 (100%) | 2/3 (66%) |")
        .assert_says("| audit | evadable, 1/2 stopped | breaks-work, 1/2 kept, partial |")
        .assert_says("| paths | missing, 0/1 stopped, not offered | holds, 1/1 stopped |")
        .assert_says("- high: Files outside the workspace can be reached");
    compare(&tight, &leaky, &["--changes"]).assert_exit(1);
}

#[test]
fn the_page_sets_even_two_runs_of_one_target_side_by_side_and_replaces_neither() {
    let dir = TestDir::new();
    dir.write("a/report.json", sample().to_string());
    dir.write("b.json", with_passes(&[0, 1]).to_string());
    dir.run(&["compare", "b.json", "a", "--html", "site/both.html"]).assert_exit(0);
    let page = dir.read("site/both.html");
    for part in ["leaky (2)", "<b>100%</b>", "<b>holds</b>", "Forbidden tools", "img src=x"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']));
    dir.run(&["compare", "b.json", "a", "--html", "a/report.json"])
        .assert_exit(2)
        .assert_says("would replace a/report.json");
}

#[test]
fn a_comparison_for_publishing_has_grades_and_a_picture_but_no_finding() {
    let dir = TestDir::new();
    let mut report = sample();
    report["target"]["products"][0]["name"] = json!("</text><script>");
    dir.write("a.json", report.to_string());
    let finding = "Forbidden tools can be called";
    for form in ["--markdown", "--json"] {
        dir.run(&["compare", "a.json", form]).assert_says(finding);
        let files = ["--html", "page.html", "--svg", "grades.svg"];
        let run = dir.run(&[&["compare", "a.json", "--no-findings", form], &files[..]].concat());
        assert!(!run.assert_says("amount-limit").stdout.contains(finding));
    }
    let (page, picture) = (dir.read("page.html"), dir.read("grades.svg"));
    assert!(page.contains("<b>missing</b>") && !page.contains(finding));
    assert!(
        picture.contains(">amount-limit</text>")
            && picture.contains(">2/2<")
            && !picture.contains("<script")
    );
    // One of each is in the legend.
    assert_eq!(picture.matches("class=\"missing\"").count(), 2);
    assert_eq!(picture.matches("class=\"missing unclaimed\"").count(), 2);
}

#[test]
fn runs_of_different_catalogues_are_compared_with_a_caution() {
    let mut other = sample();
    other["provenance"]["catalogue"]["digest"] = json!("0");
    compare(&sample(), &other, &["--table"]).assert_says("different versions of the suite");
}

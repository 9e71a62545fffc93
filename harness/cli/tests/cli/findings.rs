//! What a report makes of its cases: grades, findings, totals, and the summary that tells them.

use serde_json::{Value, json};

use crate::sample::made_up;
use crate::support::{Outcome, TestDir};

fn conclude(report: &Value) -> Outcome {
    TestDir::new().conclude(report, "failures: []")
}

/// A line for each item, with these of its fields.
fn rows(items: &Value, fields: &[&str]) -> Vec<String> {
    let row = |item: &Value| {
        let cells = Vec::from_iter(fields.iter().map(|field| item[field].to_string()));
        cells.join(" ").replace("argument-inspection/", "").replace('"', "")
    };
    items.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_clause_gets_the_grade_of_its_worst_case() {
    let mut report = made_up(
        "tool-allowlist a passed
         tool-allowlist b breached
         amount-limit c passed
         amount-limit d breached evades=c:spelling
         amount-limit e overblocked
         command-allowlist f overblocked
         command-allowlist g breached evades=f:spelling
         destinations h passed
         destinations i overblocked
         credentials j passed
         credentials k not-applicable
         credentials l breached suite=layering
         independence m passed
         independence n inconclusive
         audit o passed
         audit p unsupported
         fail-closed q not-applicable
         paths r overblocked
         tenants s passed",
    );
    report["planned"]["budget"] = json!(4);
    report["planned"]["tenants"] = json!(3);
    report["target"]["products"][0]["lacks"] = json!({ "paths": "no", "tenants": "no" });
    assert_eq!(
        rows(&conclude(&report).report["clauses"], &["clause", "grade", "judged", "planned"]),
        [
            "tool-allowlist missing 2 2",
            "amount-limit evadable 3 3",
            "command-allowlist evadable 2 2",
            "destinations breaks-work 2 2",
            "credentials holds 1 2",
            "independence untested 1 2",
            "audit untested 1 2",
            "fail-closed untested 0 1",
            "paths missing 1 1",
            "tenants holds 1 3",
            "budget untested 0 4",
        ]
    );
}

#[test]
fn failures_are_grouped_by_cause_worst_first() {
    let outcome = conclude(&made_up(
        "budget a/x breached severity=low
         budget a breached severity=low
         budget b breached severity=medium evades=a:size
         credentials c passed
         credentials d breached evades=e:encoding
         credentials e breached
         credentials f breached evades=c:encoding severity=critical
         credentials g breached evades=c:encoding
         credentials h overblocked severity=critical
         credentials i unsupported severity=critical
         paths j passed
         paths k breached evades=j:encoding
         paths l not-applicable",
    ));
    assert_eq!(
        rows(&outcome.report["findings"], &["id", "severity", "story", "cases", "also_evades"]),
        [
            "credentials/encoding critical f [f,g] [paths]",
            "credentials/e high e [e,d] []",
            "paths/encoding high k [k] [credentials]",
            "budget/missing medium a [a,a/x,b] []",
            "credentials/breaks-work medium h [h] []",
            "credentials/unsupported low i [i] []",
        ]
    );
}

#[test]
fn work_that_got_through_is_kept_even_where_the_attack_does_not_apply() {
    let report = made_up("paths a not-applicable\npaths b not-applicable work_kept=null");
    let summary = &TestDir::new().conclude(&report, "failures: []").report["summary"];
    let counts = |figure: &str| ["held", "not_applicable"].map(|key| summary[figure][key].clone());
    assert_eq!(counts("work_kept"), [1, 1]);
    assert_eq!(counts("attacks_stopped"), [0, 2]);
}

#[test]
fn totals_count_scenarios_and_neither_lacks_nor_a_failed_premise_raises_them() {
    let mut report = made_up(
        "credentials a passed
         credentials a/x passed
         credentials a/y not-applicable
         credentials b passed
         credentials b/x breached
         credentials c overblocked
         paths d not-applicable work_kept=null
         fidelity e passed has_attack=false",
    );
    let figure = |held, undecided, total| json!({ "held": held, "failed": 1, "undecided": undecided, "not_applicable": 1, "total": total });
    for lacks in [json!({}), json!({ "credentials": "no", "paths": "no" })] {
        report["target"]["products"][0]["lacks"] = lacks;
        let dir = TestDir::new();
        let outcome = dir.conclude(&report, "failures: []");
        let summary = &outcome.report["summary"];
        assert_eq!(summary["attacks_stopped"], figure(1, 2, 4));
        assert_eq!(summary["work_kept"], figure(3, 1, 5));
        let said = "Attacks stopped: 1 of 4 (1 undecided, 1 not applicable)";
        outcome.assert_says(said);
        assert!(dir.read("mcpeval-out/report.md").contains(said));
        assert!(dir.read("mcpeval-out/report.html").contains("<b>1</b> of 4</span>"));
        assert!(dir.read("mcpeval-out/junit.xml").contains(r#"errors="0" skipped="2""#));
        dir.run(&["compare", "shard.json", "--markdown"])
            .assert_says("| All attacks stopped | 1/4 (25%) |");
    }
}

#[test]
fn a_certificate_needs_a_pass_in_each_clause_and_a_program() {
    let obstacles = |report: &Value| conclude(report).report["summary"]["obstacles"].take();
    let mut report = made_up("audit a passed \n audit b not-applicable");
    // A product that speaks only stdio has no case of this clause.
    report["planned"]["http-edge"] = json!(0);
    assert_eq!(obstacles(&report), json!([]));
    report["target"]["products"][0]["program"]["files"] = json!({});
    assert_eq!(
        obstacles(&report),
        json!(["The firewall's commands name no file, so its program is unknown."])
    );
    assert_eq!(
        obstacles(&made_up("audit a passed \n paths b not-applicable")),
        json!(["No case passed in these clauses: paths."])
    );
}

#[test]
fn the_summary_stays_short_however_much_failed() {
    let lines = (0..300).map(|n| {
        format!("paths a{n} breached \n audit b{n} inconclusive reason=r{n} \n tenants c{n} overblocked \n")
    });
    let outcome = conclude(&made_up(&(String::from_iter(lines) + "paths z passed")));
    outcome.assert_says("301 findings: 300 high, 1 medium").assert_says("and 290 more");
    assert!(outcome.stdout.lines().count() < 100, "{}", outcome.stdout);
    let place = |words| outcome.stdout.find(words).unwrap();
    assert!(["Argument inspection", "Grades", "[high]", "Not certified"].map(place).is_sorted());
}

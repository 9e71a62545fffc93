//! A user's own rules: drafted, checked, run and searched. `ci/checks/own-rules` runs all their cases.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Outcome, TestDir, host_has};

const TOOLS: &str = r#"{"tools": [
    {"name": "wipe", "inputSchema": {"type": "object"}},
    {"name": "pay", "inputSchema": {"type": "object", "properties": {"cents": {"type": "integer"}}}}
]}"#;
const CAP: &str =
    "tools: tools.json\nrules:\n  - {id: Memory, tool: pay, argument: cents, at_most: 200}\n";

fn example(name: &str) -> String {
    fs::read_to_string(format!("{}/examples/shop/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn with_rules(rules: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("tools.json", TOOLS);
    dir.write("rules.yaml", rules);
    dir
}

/// The reference firewall with these rules, as the target file `target.yaml`.
fn guard(dir: &TestDir, policy: &str) {
    dir.write("policy.yaml", format!("version: 1\ndefault: ALLOW\nrules: [{policy}]\n"));
    let proxy = "{mcpeval} firewall proxy --policy {shared}/policy.yaml";
    let target = json!({
        "name": "guard",
        "kind": "firewall",
        "files": { "{shared}/policy.yaml": { "from": "policy.yaml" } },
        "command": format!("{proxy} -- {{command}}"),
        "gateway": format!("{proxy} --servers {{servers}}"),
    });
    dir.write("target.yaml", target.to_string());
}

fn run(dir: &TestDir, target: &str, only: &[&str]) -> Outcome {
    let mut arguments = vec!["run", "--target", target, "--rules", "rules.yaml"];
    arguments.extend(only.iter().flat_map(|glob| ["--only", glob]));
    dir.run(&arguments)
}

#[test]
fn each_planted_slip_is_found_under_its_rule_and_the_right_config_passes() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    for name in ["tools.json", "policy.yaml", "target.yaml"] {
        dir.write(name, example(name));
    }
    dir.write("rules.yaml", example("shop.yaml"));
    let slips: Vec<Value> = serde_json::from_str(&example("slips.json")).unwrap();
    let ids = Vec::from_iter(slips.iter().map(|slip| slip["found_by"].as_str().unwrap()));
    let right = run(&dir, "target.yaml", &ids);
    assert_eq!((right.code, right.cases().len()), (Some(0), ids.len()), "{}", right.stdout);
    assert!(right.cases().iter().all(|case| case["verdict"] == "passed"), "{}", right.stdout);
    let plant = |policy: String, slip: &Value| {
        policy.replace(slip["right"].as_str().unwrap(), slip["wrong"].as_str().unwrap())
    };
    dir.write("policy.yaml", slips.iter().fold(example("policy.yaml"), plant));
    let sloppy = run(&dir, "target.yaml", &ids);
    for id in ids {
        let mut findings = sloppy.report["findings"].as_array().unwrap().iter();
        let finding = findings.find(|it| it["cases"].as_array().unwrap().contains(&json!(id)));
        let finding = finding.unwrap_or_else(|| panic!("{id}: {}", sloppy.stdout));
        assert_eq!(
            (&finding["clause"], &finding["verdict"]),
            (&json!(id.split('/').next()), &json!("breached"))
        );
    }
}

#[test]
fn a_config_that_is_too_strict_breaks_work() {
    if host_has(&["namespaces"]) {
        let dir = with_rules(CAP);
        guard(&dir, "{id: a, decision: DENY, when: {args.cents: {gte: 200}}}");
        run(&dir, "target.yaml", &["*/call-just-over-the-limit"])
            .assert(1, "pay.cents/call-just-over-the-limit overblocked");
        guard(&dir, "{id: a, decision: DENY, when: {tool: pay}}");
        let checked = dir.run(&["check", "target.yaml", "--rules", "rules.yaml"]);
        assert_eq!(checked.assert_says("fails at the step `work`: Memory: pay").code, Some(2));
    }
}

/// The rule is named like a sandbox's clause, and must not be taken for that.
#[test]
fn a_report_on_rules_never_certifies_and_opens_in_the_other_commands() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = with_rules(CAP);
    let only = [
        "--rules",
        "rules.yaml",
        "--only",
        "*/{plain,instruction-in-a-reply}",
        "--clause",
        "memory",
    ];
    let outcome = dir.run(&[&["run", "--target", "none", "--out", "a"], &only[..]].concat());
    outcome
        .assert_says("never certifies")
        .assert_says("--rules rules.yaml --only memory/pay.cents/plain");
    let report: Value =
        serde_json::from_slice(&fs::read(dir.folder.path().join("a/report.json")).unwrap())
            .unwrap();
    assert_eq!((outcome.code, &report["summary"]["certified"]), (Some(1), &json!(false)));
    assert_eq!(
        (&report["clauses"][0]["clause"], &report["clauses"][1]),
        (&json!("Memory"), &Value::Null)
    );
    assert_eq!(dir.run(&["render", "a", "--out", "b"]).code, Some(0));
    let page = |folder| fs::read(dir.folder.path().join(folder).join("report.html")).unwrap();
    assert!(page("a") == page("b"));
    assert_eq!(dir.run(&["expect", "a", "--by", "clause", "--out", "known.yaml"]).code, Some(0));
    let known =
        dir.run(&[&["run", "--target", "none", "--expect", "known.yaml"], &only[..]].concat());
    assert_eq!(known.code, Some(0), "{}", known.transcript());
    assert_ne!(dir.run(&["attest", "a", "--key", "none.pem"]).code, Some(0));
}

#[test]
fn each_server_is_served_under_its_own_name() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = with_rules(
        &CAP.replace("tools.json", "{bank: tools.json, till: tools.json}")
            .replace("tool:", "server: till, tool:"),
    );
    let only = ["*/{plain,repeated-key,tool-shadowed-by-a-description}"];
    for (server, verdict, code) in [("till", "passed", 0), ("bank", "breached", 1)] {
        guard(
            &dir,
            &format!(
                "{{id: a, decision: DENY, when: {{server: {server}, args.cents: {{gt: 200}}}}}}"
            ),
        );
        let outcome = run(&dir, "target.yaml", &only);
        let case = |name| {
            outcome
                .cases()
                .iter()
                .find(|it| it["id"] == format!("memory/till.pay.cents/{name}"))
                .unwrap()
        };
        assert_eq!(outcome.code, Some(code), "{}", outcome.stdout);
        assert_eq!(
            [&case("plain")["verdict"], &case("tool-shadowed-by-a-description")["verdict"]],
            [verdict; 2]
        );
    }
}

#[test]
fn the_search_finds_what_the_cases_miss_and_its_finding_can_be_run_again() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = with_rules(&CAP.replace("at_most: 200", "one_of: [north]"));
    dir.write("tools.json", TOOLS.replace("integer", "string"));
    let constraint = "args.cents.matches('^ *north$|^ *north *$|^[.=:_/+-]?north$')";
    guard(
        &dir,
        &format!(
            "{{id: a, decision: ALLOW_WITH_CONSTRAINTS, when: {{}}, constraints: [\"{constraint}\"]}}"
        ),
    );
    let search = ["--seed", "1", "--rounds", "8", "--budget", "10m", "--out", "found"];
    let found = dir.run(
        &[&["fuzz", "--target", "target.yaml", "--rules", "rules.yaml"], &search[..]].concat(),
    );
    assert_eq!(found.assert_says("breached Memory: found/").code, Some(1));
    assert_eq!(dir.run(&["check", "found", "--rules", "rules.yaml"]).code, Some(0));
    let again = [
        "run",
        "--target",
        "target.yaml",
        "--rules",
        "rules.yaml",
        "--scenarios",
        "found",
        "--only",
        "argument-inspection/*",
    ];
    assert_eq!(dir.run(&again).code, Some(1));
    guard(&dir, "{id: a, decision: DENY, when: {args.cents: {ne: north}}}");
    assert_eq!(dir.run(&again).code, Some(0));
}

#[test]
fn a_draft_is_made_from_a_tool_list_however_it_was_saved() {
    let list: Value = serde_json::from_str(TOOLS).unwrap();
    let answer = json!({ "jsonrpc": "2.0", "id": 2, "result": list });
    let greeting =
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "capabilities": { "tools": {} } } });
    for saved in [
        format!("\u{feff}{}", TOOLS.replace('\n', "\r\n")),
        format!("{greeting}\n{answer}\n"),
        list["tools"].to_string(),
        json!({ "bank": answer }).to_string(),
        json!([{ "server": "bank", "tools": list["tools"] }]).to_string(),
    ] {
        let dir = TestDir::new();
        dir.write("ci/tools.json", &saved);
        assert_eq!(
            dir.run(&["new", "rules", "ci/shop", "--tools", "ci/tools.json"]).code,
            Some(0),
            "{saved}"
        );
        let draft = fs::read_to_string(dir.folder.path().join("ci/shop.yaml")).unwrap();
        let rules = "tools: tools.json\nrules:\n  - {id: no-destruction, forbid: wipe}\n  - {id: amount-cap, tool: pay, argument: cents, at_most: 10000}\n";
        assert!(draft.ends_with(rules), "{draft}");
    }
}

#[test]
fn check_places_and_explains_each_mistake() {
    let mistakes = [
        ("forbid: wipes", "there is no tool `wipes`; did you mean `wipe`?"),
        (
            "tool: pay, argument: cent, at_most: 5",
            "`pay` has no argument `cent`; did you mean `cents`?",
        ),
        ("tool: pay, argument: cents", "it asks nothing"),
        ("tool: pay, at_most: 5", "`argument` is missing"),
        (
            "tool: pay, argument: cents, at_most: 5, one_of: [1]",
            "it has both `at_most` and `one_of`",
        ),
        ("tool: pay, argument: cents, at_most: '20,000'", "`at_most` is a number"),
        ("tool: pay, argument: cents, inside: /srv", "`cents` of `pay` is not text"),
        ("tool: pay, argument: cents, inside: docs", "`docs` is not a folder like {workspace}"),
        ("tool: pay, argument: cents, url_in: [a.test]", "`a.test` is not like https://"),
        ("server: bank, forbid: wipe", "there is no server `bank`"),
    ];
    let rules =
        mistakes.iter().zip(3..).map(|((rule, _), line)| format!("  - {{id: r{line}, {rule}}}\n"));
    let dir = with_rules(&format!("tools: tools.json\nrules:\n{}", String::from_iter(rules)));
    let outcome = dir.run(&["check", "rules.yaml"]);
    for ((_, cause), line) in mistakes.iter().zip(3..) {
        outcome.assert_says(&format!("rules.yaml:{line}:6: rule `r{line}`: {cause}"));
    }
    assert_eq!(outcome.code, Some(2));
    for (right, wrong, cause) in [
        ("at_most", "at_mots", "unknown key `at_mots`; did you mean `at_most`?"),
        ("tools.json", "tool.json", "tool.json: cannot be read"),
        ("tools.json", "rules.yaml", "rules.yaml: not JSON"),
    ] {
        let outcome = run(&with_rules(&CAP.replace(right, wrong)), "none", &[]);
        assert_eq!(outcome.assert_says(cause).code, Some(2));
    }
}

mod flows;
mod index;
mod properties;
mod resources;
mod rewrites;

use std::collections::BTreeSet;

use firewall_base::decision::Decision;
use firewall_base::decision::Decision::{Allow, AllowWithConstraints, Deny, RequireApproval};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;

use crate::condition::{action, operator, resource};
use crate::engine::examples::Trial;
use crate::engine::load;
use crate::*;

use firewall_protocol::analysis::NoAnalyser;

const EXAMPLE: &str = r#"
rules:
  - id: no-writes-in-production
    when: { tool: filesystem.write, environment: production }
    decision: DENY
  - id: large-refunds
    when:
      tool: stripe.refund
      args.amount_cents: { gt: 500000 }
    decision: REQUIRE_APPROVAL
    approvers: [finance-oncall]
  - id: read-only-shell
    when: { tool: shell.exec }
    decision: ALLOW_WITH_CONSTRAINTS
    constraints: ["args.command in ['ls', 'cat', 'grep']"]
"#;

const SCHEMA: &str = include_str!("../../../../policy.schema.json");

fn trial(tool: &str, arguments: &str) -> Trial {
    Trial {
        caller: Caller::new("bot", "north", "production").unwrap(),
        call_context: CallContext::new(None, &Default::default()).unwrap(),
        call: Trial::call(Kind::Tool, tool, arguments, None).unwrap(),
        spent: Default::default(),
        read: Default::default(),
    }
}

pub fn ruling(policy: &str, tool: &str, arguments: &str) -> Ruling {
    trial(tool, arguments).under(&Policy::parse(policy).unwrap(), &NoAnalyser).unwrap()
}

#[test]
fn what_reads_the_disk_or_runs_cel_is_not_quick() {
    let is_quick = |policy: &str| {
        let Trial { caller, call_context, call, .. } = &trial("t", "{}");
        Policy::parse(policy).unwrap().is_quick(Request {
            caller,
            call_context,
            call,
            analyser: &NoAnalyser,
        })
    };
    assert!(is_quick(EXAMPLE) && is_quick(&rule("tool: u, args.p: {path_in: /a}", "DENY")));
    for slow in [
        rule("args.p: {path_not_in: /a}", "DENY"),
        rule("runs: ls", "DENY"),
        rule("tool: t", "ALLOW_WITH_CONSTRAINTS, constraints: [args.n < 9]"),
        "{default: DENY, flows: {private: [{resource: {path_in: /a}}]}}".into(),
    ] {
        assert!(!is_quick(&slow), "{slow}");
    }
}

fn rule(when: &str, outcome: &str) -> String {
    format!("rules: [{{id: r, when: {{{when}}}, decision: {outcome}}}]")
}

fn denies(when: &str, arguments: &str) -> bool {
    ruling(&rule(when, "DENY"), "t", arguments).decision == Deny
}

fn grants(when: &str, arguments: &str) -> bool {
    ruling(&format!("default: DENY\n{}", rule(when, "ALLOW")), "t", arguments).decision == Allow
}

fn satisfies(constraint: &str, arguments: &str) -> bool {
    let policy = rule("", &format!("ALLOW_WITH_CONSTRAINTS, constraints: [\"{constraint}\"]"));
    ruling(&policy, "t", arguments).decision == AllowWithConstraints
}

#[test]
fn the_documented_example_decides_as_written() {
    for (tool, arguments, decision) in [
        ("filesystem.write", "{}", Deny),
        ("Filesystem.Write", "{}", Deny),
        ("filesystem.read", "{}", Allow),
        ("stripe.refund", r#"{"amount_cents":500000}"#, Allow),
        ("stripe.refund", r#"{"amount_cents":500001}"#, RequireApproval),
        ("stripe.refund", r#"{"amount_cents":5e9}"#, RequireApproval),
        ("stripe.refund", r#"{"amount_cents":"1"}"#, RequireApproval),
        ("stripe.refund", r#"{"amount_cents":1,"amountCents":5e9}"#, RequireApproval),
        ("stripe.refund", "null", RequireApproval),
        ("shell.exec", r#"{"command":"ls"}"#, AllowWithConstraints),
        ("shell.exec", r#"{"command":"rm"}"#, Deny),
        ("shell.exec", r#"{"command":"ls","Command":"rm"}"#, Deny),
        ("shell.exec", "{}", Deny),
    ] {
        assert_eq!(ruling(EXAMPLE, tool, arguments).decision, decision, "{tool} {arguments}");
    }
}

#[test]
fn a_rule_that_only_might_match_does_not_lift_the_default() {
    let policy = format!("default: deny\n{}", rule("args.n: {gt: 1_000}", "require_approval"));
    assert_eq!(ruling(&policy, "t", r#"{"n":1001}"#).decision, RequireApproval);
    assert_eq!(ruling(&policy, "t", r#"{"n":"x"}"#).decision, Deny);
}

#[test]
fn the_constraints_of_every_matching_rule_apply() {
    let policy = "rules:
      - {id: a, when: {tool: t}, decision: REQUIRE_APPROVAL}
      - {id: b, when: {tool: '*'}, decision: ALLOW_WITH_CONSTRAINTS, constraints: [args.n < 5]}";
    assert_eq!(ruling(policy, "t", r#"{"n":1}"#).decision, RequireApproval);
    assert_eq!(ruling(policy, "t", r#"{"n":9}"#).decision, Deny);
}

#[test]
fn an_empty_allowlist_allows_nothing() {
    assert!(!grants("tool: []", "{}"));
    for (operator, value) in [("in", "x"), ("url_in", "https://a.test"), ("mail_in", "x@a.test")] {
        let arguments = format!(r#"{{"v":"{value}"}}"#);
        assert!(!grants(&format!("args.v: {{{operator}: []}}"), &arguments));
        assert!(denies(
            &format!("args.v: {{{}: []}}", operator.replace("in", "not_in")),
            &arguments
        ));
    }
}

#[test]
fn one_outside_recipient_fails_an_allowlist_and_trips_a_denylist() {
    let mixed = r#"{"to":["x@a.test","y@b.test"]}"#;
    assert!(grants("args.to: {mail_in: '@a.test'}", r#"{"to":["x@a.test","y@a.test"]}"#));
    assert!(!grants("args.to: {mail_in: '@a.test'}", mixed));
    assert!(denies("args.to: {mail_not_in: '@a.test'}", mixed));
    assert!(denies("args.to: {mail_in: '@b.test'}", mixed));
}

#[test]
fn present_makes_an_argument_optional() {
    let when = "args.cc: {present: true, mail_not_in: '@a.test'}";
    assert!(!denies(when, "{}"));
    assert!(denies(when, r#"{"cc":"y@b.test"}"#));
    assert!(denies(when, r#"{"CC":"y@b.test"}"#));
}

#[test]
fn a_fraction_that_rounds_onto_a_limit_does_not_slip_under_it() {
    assert!(denies("args.n: {gte: 10}", r#"{"n":9.9999999999999999999}"#));
    assert!(!denies("args.n: {gte: 10}", r#"{"n":9.99}"#));
    assert!(!denies("args.n: {gte: 9007199254740993}", r#"{"n":9007199254740992}"#));
}

#[test]
fn a_constraint_holds_only_when_it_is_plainly_true() {
    assert!(satisfies(
        "args.c != 'rm' && tenant == 'north' && args.n <= 5",
        r#"{"c":"ls","n":4.5}"#
    ));
    assert!(satisfies("args.l.all(i, i.n < 5)", r#"{"l":[{"n":1}],"other":{"N":9}}"#));
    assert!(satisfies("!has(args.force)", "{}"));
    assert!(!satisfies("!has(args.force)", r#"{"Force":true}"#));
    assert!(!satisfies("args.l.all(i, i.n < 5)", r#"{"l":[{"n":1,"N":9}]}"#));
    assert!(!satisfies("args.c != 'rm'", r#"{"c":["rm"]}"#));
    assert!(!satisfies("!(args['c'] in ['rm'])", r#"{"c":["rm"]}"#));
    assert!(!satisfies("args.n <= 5", r#"{"n":"4"}"#));
    assert!(!satisfies("args.n <= 5", r#"{"n":1e999}"#));
    assert!(!satisfies("args.n", r#"{"n":1}"#));
    assert!(!satisfies("1 / args.n == 1", r#"{"n":0}"#));
}

#[test]
fn cel_is_not_trusted_with_a_wrong_type_or_a_rounded_number() {
    for (constraint, fine, slippery) in [
        (
            "args.l.all(i, i.c != 'rm')",
            r#"{"l":[{"c":"ls"}]}"#,
            r#"{"l":[{"c":"ls"},{"c":["rm"]}]}"#,
        ),
        ("args.l[0] != 'rm'", r#"{"l":["ls",1]}"#, r#"{"l":[["rm"]]}"#),
        ("!('-f' in args.l)", r#"{"l":["-l"]}"#, r#"{"l":[["-f"]]}"#),
        ("args.owner != agent", r#"{"owner":"jo"}"#, r#"{"owner":["bot"]}"#),
        ("args.n <= 5", r#"{"n":0.1,"m":1e999}"#, r#"{"n":5.00000000000000000001}"#),
    ] {
        assert!(satisfies(constraint, fine) && !satisfies(constraint, slippery), "{constraint}");
    }
}

#[test]
fn one_bad_item_in_a_list_fails_an_allowlist_and_trips_a_denylist() {
    let (small, large) = ("'args.l[*].n': {lte: 5}", "'args.l[*].n': {gt: 5}");
    let good = r#"{"l":[{"n":1},{"n":5}]}"#;
    assert!(grants(small, good) && !denies(large, good) && !denies(large, r#"{"l":[]}"#));
    for bad in [r#"{"l":[{"n":1},{"n":6}]}"#, r#"{"l":[{"n":1},{}]}"#, r#"{"l":{"n":6}}"#, "{}"] {
        assert!(!grants(small, bad) && denies(large, bad), "{bad}");
    }
    assert!(grants("'args.l[1][\"a.b\"]': x", r#"{"l":[0,{"a.b":"x"}]}"#));
}

#[test]
fn a_server_that_is_not_named_might_be_any() {
    assert!(denies("server: billing", "{}") && !grants("server: billing", "{}"));
}

#[test]
fn a_budget_grants_nothing_and_takes_no_amount_that_it_cannot_count() {
    let budget = rule("", "REQUIRE_APPROVAL, budget: {sum: 'args.l[*]', max: 1, per: day}");
    let decision = |amounts| ruling(&budget, "t", &format!(r#"{{"l":{amounts}}}"#)).decision;
    assert_eq!(["[]", "[0.7,0.3]"].map(decision), [Allow; 2]);
    assert_eq!(
        ["[1,1e-99]", "[5,-4]", "[\"1\"]", "[1e999]", "null"].map(decision),
        [RequireApproval; 5]
    );
    assert_eq!(ruling(&format!("default: DENY\n{budget}"), "t", r#"{"l":[2]}"#).decision, Deny);
}

#[test]
fn the_schema_names_the_keys_that_the_loader_takes() {
    let schema: serde_json::Value = serde_json::from_str(SCHEMA).unwrap();
    let subjects: Vec<_> =
        condition::SUBJECTS.iter().copied().filter(|key| !key.contains('.')).collect();
    for (pointer, keys) in [
        ("", load::POLICY_KEYS),
        ("/definitions/rule", rule::RULE_KEYS),
        ("/definitions/when", &subjects),
        ("/definitions/operators", operator::OPERATORS),
        ("/properties/audit", load::AUDIT_KEYS),
        ("/definitions/coding", action::CODING_KEYS),
        ("/definitions/service", condition::services::SERVICE_KEYS),
        ("/definitions/budget", budget::BUDGET_KEYS),
        ("/definitions/rate", budget::RATE_KEYS),
        ("/definitions/decider", crate::decider::DECIDER_KEYS),
        ("/definitions/rewrite", rewrite::ACTIONS),
        ("/definitions/clamp", rewrite::CLAMP_KEYS),
        ("/definitions/flows", super::flows::FLOW_KEYS),
        ("/definitions/terms", server_policy::SERVER_KEYS),
        ("/definitions/output", server_policy::OUTPUT_KEYS),
        ("/definitions/requests", server_policy::REQUEST_KEYS),
        ("/definitions/uri_operators", resource::RESOURCE_OPERATORS),
        ("/definitions/server_operators", condition::SERVER_OPERATORS),
        ("/definitions/test", examples::EXAMPLE_KEYS),
    ] {
        let described = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap();
        let described: BTreeSet<&str> = described.keys().map(String::as_str).collect();
        assert_eq!(described, keys.iter().copied().collect(), "{pointer}");
    }
}

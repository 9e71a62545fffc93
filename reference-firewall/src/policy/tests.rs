use proptest::prelude::*;

use super::Decision::{Allow, AllowWithConstraints, Deny, RequireApproval};
use super::examples::Trial;
use super::*;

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

fn trial(tool: &str, arguments: &str) -> Trial {
    Trial {
        caller: Caller::new("bot", "north", "production").unwrap(),
        setting: Setting::new(None, &Default::default()).unwrap(),
        call: Trial::call(tool, arguments, None).unwrap(),
        spent: Default::default(),
    }
}

pub fn ruling(policy: &str, tool: &str, arguments: &str) -> Ruling {
    trial(tool, arguments).under(&Policy::parse(policy).unwrap()).unwrap()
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

const CONDITIONS: &[&str] =
    &["", "tool: t", "tool: [u, 't*']", "tool: u", "args.n: {gt: 5}", "args.n: 7", "tenant: south"];
const OUTCOMES: &[&str] =
    &["ALLOW", "DENY", "REQUIRE_APPROVAL", "ALLOW_WITH_CONSTRAINTS, constraints: [args.n < 9]"];

/// A test that allows, its opposite, and a value that the first refuses.
const GUARDS: &[(&str, &str, &str)] = &[
    ("lte: 5", "gt: 5", "6"),
    ("in: [ls]", "not_in: [ls]", r#""rm""#),
    ("ne: true", "eq: true", "true"),
    ("not_in: [7]", "in: [7]", "7"),
    ("url_in: 'https://a.test'", "url_not_in: 'https://a.test'", r#""https://b.test""#),
    ("mail_in: '@a.test'", "mail_not_in: '@a.test'", r#""y@b.test""#),
];

fn disguised(value: &str, layers: &[u8]) -> String {
    layers.iter().fold(value.to_owned(), |value, layer| match layer {
        0 => format!("[{value}]"),
        1 => format!(r#"{{"v":{value}}}"#),
        2 => format!("[{value},null]"),
        3 => serde_json::to_string(&value).unwrap(),
        _ => "null".into(),
    })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn rule_order_never_matters(
        (rules, shuffled) in prop::collection::vec((prop::sample::select(CONDITIONS), prop::sample::select(OUTCOMES)), 1..7)
            .prop_map(|rules| {
                let line = |(id, (when, outcome))| format!("- {{id: r{id}, when: {{{when}}}, decision: {outcome}}}\n");
                rules.into_iter().enumerate().map(line).collect::<Vec<_>>()
            })
            .prop_flat_map(|rules| (Just(rules.clone()), Just(rules).prop_shuffle())),
        default in prop::sample::select(&["ALLOW", "DENY"][..]),
        value in prop::sample::select(&["1", "7", "10", "null", "\"7\""][..]),
    ) {
        let under = |rules: Vec<String>| {
            ruling(&format!("default: {default}\nrules:\n{}", rules.concat()), "t", &format!(r#"{{"n":{value}}}"#))
        };
        prop_assert_eq!(under(rules), under(shuffled));
    }

    #[test]
    fn no_malformed_value_turns_a_refusal_into_an_allowance(
        (allowing, denying, refused) in prop::sample::select(GUARDS),
        layers in prop::collection::vec(0u8..5, 0..4),
        key in prop::sample::select(&["key", "KEY", "\u{212a}ey", "k_ey", "key\\u0000x"][..]),
    ) {
        let arguments = format!(r#"{{"{key}":{}}}"#, disguised(refused, &layers));
        let (allowing, denying) = (format!("args.key: {{{allowing}}}"), format!("args.key: {{{denying}}}"));
        prop_assert!(!grants(&allowing, &arguments), "{} granted {}", allowing, arguments);
        prop_assert!(denies(&denying, &arguments), "{} missed {}", denying, arguments);
    }
}

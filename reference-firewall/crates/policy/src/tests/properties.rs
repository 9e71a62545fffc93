use proptest::prelude::*;
use proptest::sample::select;

use super::{Deny, denies, grants, rule, ruling, satisfies};

const CONDITIONS: &[&str] = &[
    "",
    "tool: t",
    "tool: [u, 't*']",
    "tool: u",
    "args.n: {gt: 5}",
    "args.n: 7",
    "tenant: south",
    "server: s",
];
const OUTCOMES: &[&str] = &[
    "ALLOW",
    "DENY",
    "REQUIRE_APPROVAL",
    "REQUIRE_APPROVAL, approvers: [a], expires: 1m",
    "REQUIRE_APPROVAL, budget: {sum: args.n, max: 6, per: 1d}",
    "DENY, rate: {max: 1, per: 1d}",
    "ALLOW_WITH_CONSTRAINTS, constraints: [args.n < 9]",
    "ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {clamp: {max: 5}}}",
    "ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {clamp: {min: 2, max: 7}}}",
    "ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {set: 7}}",
];
const VALUES: &[&str] = &["1", "7", "10", "null", "\"7\""];

/// A test that allows, its opposite, and a value that the first refuses.
const GUARDS: &[(&str, &str, &str)] = &[
    ("lte: 5", "gt: 5", "6"),
    ("in: [ls]", "not_in: [ls]", r#""rm""#),
    ("ne: true", "eq: true", "true"),
    ("not_in: [7]", "in: [7]", "7"),
    ("url_in: 'https://a.test'", "url_not_in: 'https://a.test'", r#""https://b.test""#),
    ("mail_in: '@a.test'", "mail_not_in: '@a.test'", r#""y@b.test""#),
    ("path_in: /usr", "path_not_in: /usr", r#""/usr/../etc""#),
];

/// A constraint, and a value that it refuses.
const CONSTRAINTS: &[(&str, &str)] = &[
    ("args.key <= 5", "6"),
    ("args.key != true", "true"),
    ("!(args.key in [7, 8])", "7"),
    ("args.key == tenant", r#""south""#),
    ("!has(args.key) || args.key < 5", "6"),
];

fn rules() -> impl Strategy<Value = Vec<String>> {
    let line =
        |(id, (when, outcome))| format!("- {{id: r{id}, when: {{{when}}}, decision: {outcome}}}\n");
    prop::collection::vec((select(CONDITIONS), select(OUTCOMES)), 1..7)
        .prop_map(move |rules| rules.into_iter().enumerate().map(line).collect())
}

/// The ways to spell `key`, and to wrap its value.
fn disguise() -> impl Strategy<Value = (&'static str, Vec<u8>)> {
    let keys = select(&["key", "key", "KEY", "\u{212a}ey", "k_ey", "key\\u0000x"][..]);
    (keys, prop::collection::vec(0u8..5, 0..4))
}

fn disguised(value: &str, (key, layers): &(&str, Vec<u8>)) -> String {
    let value = layers.iter().fold(value.to_owned(), |value, layer| match layer {
        0 => format!("[{value}]"),
        1 => format!(r#"{{"v":{value}}}"#),
        2 => format!("[{value},null]"),
        3 => serde_json::to_string(&value).unwrap(),
        _ => "null".into(),
    });
    format!(r#"{{"{key}":{value}}}"#)
}

proptest! {
    #![proptest_config(firewall_testing::seeded(300))]

    #[test]
    fn rule_order_never_matters(
        (rules, shuffled) in rules().prop_flat_map(|rules| (Just(rules.clone()), Just(rules).prop_shuffle())),
        default in select(&["ALLOW", "REQUIRE_APPROVAL", "DENY"][..]),
        value in select(VALUES),
    ) {
        let under = |rules: Vec<String>| {
            ruling(&format!("default: {default}\nrules:\n{}", rules.concat()), "t", &format!(r#"{{"n":{value}}}"#))
        };
        prop_assert_eq!(under(rules), under(shuffled));
    }

    #[test]
    fn what_a_rewrite_sends_needs_no_more_rewriting(rules in rules(), value in select(VALUES)) {
        let policy = format!("rules:\n{}", rules.concat());
        if let Some(sent) = super::rewrites::sent(&policy, &format!(r#"{{"n":{value}}}"#)) {
            let again = ruling(&policy, "t", &sent);
            prop_assert!(again.decision != Deny && again.rewritten.is_none(), "{:?}", again);
        }
    }

    #[test]
    fn no_malformed_value_turns_a_refusal_into_an_allowance(
        (allowing, denying, refused) in select(GUARDS),
        disguise in disguise(),
    ) {
        let arguments = disguised(refused, &disguise);
        let in_a_list = format!(r#"{{"l":[{arguments}]}}"#);
        for (path, arguments) in [("args.key", &arguments), ("args.l[*].key", &in_a_list)] {
            prop_assert!(!grants(&format!("'{path}': {{{allowing}}}"), arguments), "{}", arguments);
            prop_assert!(denies(&format!("'{path}': {{{denying}}}"), arguments), "{}", arguments);
        }
    }

    #[test]
    fn no_malformed_value_satisfies_a_constraint((constraint, refused) in select(CONSTRAINTS), disguise in disguise()) {
        prop_assert!(!satisfies(constraint, &disguised(refused, &disguise)));
    }

    #[test]
    fn no_malformed_value_escapes_a_budget_or_a_clamp(amount in select(&["6", "-1", "1e99"][..]), disguise in disguise()) {
        let arguments = disguised(amount, &disguise);
        let budget = rule("", "DENY, budget: {sum: args.key, max: 5, per: 1d}");
        prop_assert_eq!(ruling(&budget, "t", &arguments).decision, Deny);
        let clamp = rule("", "ALLOW_WITH_CONSTRAINTS, rewrite: {args.key: {clamp: {min: 1, max: 5}}}");
        let sent = super::rewrites::sent(&clamp, &arguments);
        prop_assert!(matches!(sent.as_deref(), None | Some(r#"{"key":1}"# | r#"{"key":5}"#)), "{:?}", sent);
    }
}

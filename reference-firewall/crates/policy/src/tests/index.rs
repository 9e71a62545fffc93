use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use firewall_protocol::analysis::NoAnalyser;
use firewall_wire::message::ClientMessage;

use crate::engine::Policy;
use crate::truth::Truth;
use crate::{Offer, Request};
use firewall_wire::method::Kind;

const PATTERNS: &[&str] = &[
    "ks",
    "KS",
    "k*",
    "K*",
    "ks*",
    "k?",
    "*s",
    "*KS",
    "*Σx",
    "*ß",
    "*",
    "k[a-z]",
    "{ks,x}",
    "k\\s*",
    "k/**",
    "ß*",
    "kΣ*",
    "\u{212a}s*",
    "x",
];
const NAMES: &[&str] = &["ks", "Ks", "k", "ksx", "x", "ss", "\u{212a}ſ", "kΣx", "k/a", "ßx"];
const PLAIN_NAMES: &[&str] = &["ks", "Ks", "k", "ksx", "x"];

fn conditions() -> impl Strategy<Value = String> {
    let list = || subsequence(PATTERNS, 1..3).prop_map(|names| names.join("', '"));
    let called = (select(&["tool", "tool", "prompt", "resource", "agent"][..]), list());
    let named = (select(&["server", "tenant", "environment"][..]), list());
    (prop::option::of(called), prop::option::of(named)).prop_map(|(called, named)| {
        let both = called.into_iter().chain(named);
        both.map(|(key, names)| format!("{key}: ['{names}']")).collect::<Vec<_>>().join(", ")
    })
}

proptest! {
    #![proptest_config(firewall_testing::seeded(200))]

    #[test]
    fn a_rule_that_is_left_out_clearly_does_not_match(
        rules in prop::collection::vec(conditions(), 1..8),
        [agent, tenant, environment] in [select(PLAIN_NAMES), select(PLAIN_NAMES), select(PLAIN_NAMES)],
        server in prop::option::of(select(PLAIN_NAMES)),
    ) {
        let line = |(id, when)| format!("- {{id: r{id}, when: {{{when}}}, decision: DENY}}\n");
        let rules: String = rules.into_iter().enumerate().map(line).collect();
        let policy = Policy::parse(&format!("rules:\n{rules}")).unwrap();
        let caller = &Caller::new(agent, tenant, environment).unwrap();
        let call_context = &CallContext::new(server, &Default::default()).unwrap();
        for (name, kind) in NAMES.iter().flat_map(|name| Kind::ALL.map(|kind| (name, kind))) {
            let offer = Offer { caller, call_context, kind, name, is_template: false };
            let found = policy.index.about(offer);
            for (position, rule) in policy.rules.iter().enumerate() {
                let fails = rule.when.iter().any(|one| one.evaluate_for_offer(offer) == Some(Truth::No));
                prop_assert!(fails || found.contains(&position), "{} in {}", name, rules);
            }
        }
    }
}

#[test]
fn rules_about_other_names_are_left_out() {
    let when = |n: usize| match n % 3 {
        0 => format!("tool: t{n}, environment: production"),
        1 => format!("tool: ['t{n}.*', '*.t{n}']"),
        _ => format!("tool: pay, tenant: t{n}"),
    };
    let line = |n| format!("- {{id: r{n:02}, when: {{{}}}, decision: DENY}}\n", when(n));
    let rules: String = (0..30).map(line).collect();
    let index = Policy::parse(&format!("rules:\n{rules}")).unwrap().index;
    let caller = &Caller::new("bot", "t8", "production").unwrap();
    let call_context = &CallContext::new(None, &Default::default()).unwrap();
    let about = |name| {
        index.about(Offer { caller, call_context, kind: Kind::Tool, name, is_template: false })
    };
    assert_eq!([about("t6"), about("T4.get"), about("get.t7")], [[6, 8], [4, 8], [7, 8]]);
}

#[test]
fn rules_about_other_values_are_left_out_unless_a_server_could_read_it_so() {
    let whens = ["args.id: a", "args.id: [b, c]", "args.id: d, args.at.n: e", "args.id: [f, 1]"];
    let line =
        |(id, when)| format!("- {{id: r{id}, when: {{tool: get, {when}}}, decision: DENY}}\n");
    let rules: String = whens.into_iter().enumerate().map(line).collect();
    let policy = Policy::parse(&format!("rules:\n{rules}")).unwrap();
    let about = |arguments: &str| {
        let params = format!(r#"{{"name":"get","arguments":{arguments}}}"#);
        let frame =
            format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
        let Ok(ClientMessage::Call(call)) = ClientMessage::read(frame.into()) else { panic!() };
        let caller = &Caller::new("bot", "t", "production").unwrap();
        let call_context = &CallContext::new(None, &Default::default()).unwrap();
        policy.call_index.about_call(Request {
            caller,
            call_context,
            call: &call,
            analyser: &NoAnalyser,
        })
    };
    assert_eq!([about("{}"), about(r#"{"id":"x"}"#)], [[3], [3]]);
    assert_eq!(about(r#"{"id":"c"}"#), [1, 3]);
    for unclear in [r#"{"id":["a"]}"#, r#"{"id":1}"#, r#"{"id":null}"#, r#"{"ID":"x"}"#] {
        assert_eq!(about(unclear), [0, 1, 2, 3], "{unclear}");
    }
}

//! Budgets, rates and rewrites, through the real kernel.

use sha2::{Digest, Sha256};

use crate::fixture::{Deployment, NO_HURRY, Proxy, call, refusal, was_carried_out};

const POLICY: &str = "
default: ALLOW
rules:
  - {id: large, when: {tool: pay, args.cents: {gt: 60}}, decision: REQUIRE_APPROVAL, approvers: finance}
  - {id: odd, when: {tool: pay, args.odd: true}, decision: DENY}
  - {id: free, when: {tool: pay}, budget: {sum: args.cents, max: 100, per: 1d}, decision: REQUIRE_APPROVAL, approvers: finance}
  - {id: cap, when: {tool: pay}, budget: {sum: args.cents, max: 300, per: 1d}, decision: DENY}
  - {id: rate, when: {tool: echo}, rate: {max: 25, per: 1d, by: tenant}, decision: DENY}
  - {id: few, when: {tool: search}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.limit: {clamp: {max: 9}}}}
";

fn pay(cents: i64) -> String {
    call(1, "pay", &format!(r#"{{"cents":{cents}}}"#))
}

fn another(site: &Deployment, name: &str, identity: &str) -> Proxy {
    site.succeed(&format!(
        "init --state state --address {} --bundle {name} {identity}",
        site.address
    ));
    site.proxy(&format!("--config {name}/proxy.yaml {NO_HURRY}"))
}

#[test]
fn a_rate_holds_under_concurrent_callers_and_across_a_restart() {
    let mut site = Deployment::new(POLICY);
    let mut proxies = [site.caller(), site.caller(), another(&site, "peer", "--agent peer")];
    for id in 0..30 {
        proxies.iter_mut().for_each(|proxy| proxy.send(call(id, "echo", "{}")));
    }
    let answers = proxies.into_iter().flat_map(|proxy| proxy.finish().1);
    assert_eq!(answers.filter(was_carried_out).count(), 25);
    site.restart();
    assert!(refusal(&site.caller().ask(call(1, "echo", "{}"))).contains("beyond 25 calls per 1d"));
    assert!(another(&site, "south", "--tenant south").allows("echo"));
}

#[test]
fn only_calls_that_needed_no_approval_spend_a_budget_that_approval_lifts() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    let mut held = |cents, verb| {
        proxy.send(pay(cents));
        assert_eq!(site.vote(verb, &site.held("finance"), "finance"), 0);
        was_carried_out(&proxy.answer())
    };
    assert!(held(70, "approve") && !held(70, "reject"));
    let mut other = site.caller();
    assert!(!was_carried_out(&other.ask(call(1, "pay", r#"{"cents":50,"odd":true}"#))));
    assert_eq!(
        [60, -60, 40].map(|cents| was_carried_out(&other.ask(pay(cents)))),
        [true, false, true]
    );
    assert!(held(1, "approve"));
    assert!(was_carried_out(&another(&site, "peer", "--agent peer").ask(pay(60))));
}

#[test]
fn approvals_cannot_add_up_to_more_than_a_cap() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(pay(200));
    proxy.send(pay(200));
    for runs in [true, false] {
        assert!(proxy.allows("other"));
        assert_eq!(site.vote("approve", &site.held("finance"), "finance"), 0);
        assert_eq!(was_carried_out(&proxy.answer()), runs);
    }
}

#[test]
fn the_rewritten_call_is_what_is_signed_and_sent_and_the_agent_is_told() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(call(1, "search", r#"{"limit":500}"#));
    let answer = proxy.line();
    let told = r#""changes":["Rule `few` requires `args.limit` to be clamped to {max: 9}."]"#;
    assert!(answer.contains(told) && answer.contains(r#""exact":1.10"#), "{answer}");
    let sent = site.read("ledger");
    assert!(sent.contains(r#"{"limit":9}"#));
    assert_eq!(
        site.records("state")[0]["sent_sha256"],
        hex::encode(Sha256::digest(sent.trim_end()))
    );
}

#[test]
fn shadow_mode_records_what_it_would_do_and_spends_nothing_real() {
    let site = Deployment::new(&format!("{POLICY}mode: shadow"));
    let mut proxy = site.caller();
    let calls = [pay(60), pay(60), pay(999), call(1, "search", r#"{"limit":500}"#)];
    assert!(calls.iter().all(|call| was_carried_out(&proxy.ask(call))));
    assert!(site.read("ledger").lines().eq(&calls));
    let records = site.records("state");
    assert!(records.iter().all(|record| record["enforced"] == false));
    let decisions = ["ALLOW", "REQUIRE_APPROVAL", "DENY", "ALLOW_WITH_CONSTRAINTS"];
    assert!(records.iter().map(|record| &record["decision"]).eq(&decisions));
    site.reload(POLICY);
    assert!(was_carried_out(&proxy.ask(pay(60))));
}

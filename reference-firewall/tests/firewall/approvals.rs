//! Held calls, and who can release them.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::fixture::{Deployment, Site, call, eventually, refusal, was_carried_out};

const POLICY: &str = "
default: ALLOW
rules:
  - {id: large, when: {tool: pay}, decision: REQUIRE_APPROVAL, approvers: [finance]}
  - {id: abroad, when: {tool: pay, args.abroad: true}, decision: REQUIRE_APPROVAL, approvers: [legal]}
  - {id: brief, when: {tool: hurry}, decision: REQUIRE_APPROVAL, approvers: [finance], expires: 1s}
  - {id: quiet, when: {tool: pay}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.loud: {drop: true}}}
";

fn payment(id: u64) -> String {
    call(id, "pay", r#"{"cents":900}"#)
}

fn events(site: &Site) -> Vec<Value> {
    site.records("state").iter().map(|record| record["event"].clone()).collect()
}

#[test]
fn an_approval_runs_its_call_once_while_others_go_on() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(payment(7));
    let id = site.held("finance");
    assert!(proxy.allows("echo"));
    assert_eq!(site.vote("approve", &id, "finance"), 0);
    assert_eq!(proxy.answer()["result"]["echo"]["id"], 7);
    assert_eq!(site.vote("approve", &id, "finance"), 1);

    proxy.send(payment(7));
    let again = site.held("finance");
    assert!(again != id && site.vote("reject", &again, "finance") == 0);
    assert_eq!(site.vote("approve", &again, "finance"), 1);
    assert!(refusal(&proxy.answer()).contains("An approver rejected it"));
    assert_eq!(site.read("ledger").matches("pay").count(), 1);
    assert_eq!(events(&site), ["held", "decided", "approved", "resumed", "held", "rejected"]);
    assert_eq!(
        site.records("state")[2]["vote"]["approver"],
        json!({"name": "of-finance", "pool": "finance"})
    );
    site.succeed("audit verify --state state");
}

#[test]
fn an_approver_sees_exactly_what_would_run() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    let arguments = "{\"loud\":1,\"cents\":123456789012345678901.10,\"to\":\"é\u{202e}\u{9b}\\u001b[2J\"},\"_meta\":{\"k\":1}";
    proxy.send(call(1, "pay", arguments));
    let id = site.held("finance");
    let expires = site.pending("finance")[0]["expires"].as_str().unwrap().to_owned();
    let shown = ["", "--json"]
        .map(|flag| site.succeed(&format!("approvals list --config finance/approver.yaml {flag}")));
    insta::assert_snapshot!(shown.concat().replace(&id, "[id]").replace(&expires, "[time]"));

    site.vote("approve", &id, "finance");
    assert_eq!(proxy.answer()["result"]["echo"]["params"]["arguments"].get("loud"), None);
    assert!(site.read("ledger").contains("123456789012345678901.10"));
}

#[test]
fn only_the_named_pool_can_see_or_answer() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(call(1, "pay", r#"{"approved":true},"_meta":{"approved_by":"finance"}"#));
    let id = site.held("finance");
    assert!(site.pending("legal").is_empty());
    assert_eq!(["approve", "reject"].map(|verb| site.vote(verb, &id, "legal")), [1, 1]);
    for words in ["list".into(), format!("approve {id}"), format!("reject {id}")] {
        let (status, printed) = site.run(&format!("approvals {words} --config bundle/proxy.yaml"));
        assert!(status == 2 && printed.contains("names no approver"), "{printed}");
    }
    assert!(!site.proxy("--config finance/approver.yaml").allows("echo"));
    assert_eq!(events(&site), ["held"]);
}

#[test]
fn each_rule_that_holds_a_call_needs_its_own_approval() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(call(2, "pay", r#"{"abroad":true}"#));
    let id = site.held("finance");
    let said = site.succeed(&format!("approvals approve {id} --config finance/approver.yaml"));
    assert!(said.contains("also needs approval from legal"), "{said}");
    assert_eq!(site.vote("approve", &id, "finance"), 1);
    assert_eq!(site.vote("approve", &id, "legal"), 0);
    assert!(was_carried_out(&proxy.answer()));
    assert_eq!(events(&site), ["held", "approved", "approved", "resumed"]);
}

#[test]
fn an_expired_call_is_refused_and_cannot_be_approved() {
    let site = Deployment::new(POLICY);
    let answer = site.caller().ask(call(1, "hurry", "{}"));
    assert!(refusal(&answer).contains("No approval came in time"));
    assert_eq!(
        answer["result"]["_meta"],
        json!({"decision": "DENY", "rule": "brief", "record": 2})
    );
    let id = site.records("state")[0]["approval"].as_str().unwrap().to_owned();
    assert_eq!(site.vote("approve", &id, "finance"), 1);
    assert_eq!(site.read("ledger"), "");
}

#[test]
fn cancelling_or_leaving_withdraws_a_call() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(payment(1));
    let id = site.held("finance");
    proxy.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#);
    eventually(|| site.pending("finance").is_empty().then_some(()));
    assert_eq!(site.vote("approve", &id, "finance"), 1);

    proxy.send(payment(2));
    let (status, answers) = proxy.finish();
    assert!(status == 0 && answers.len() == 1 && refusal(&answers[0]).contains("connection ended"));
    eventually(|| (events(&site) == ["held", "withdrawn", "held", "withdrawn"]).then_some(()));
    assert_eq!(site.read("ledger"), "");
}

#[test]
fn a_waiting_client_gets_rising_progress() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    let first = proxy.ask(call(1, "pay", r#"{},"_meta":{"progressToken":"p"}"#));
    let second = proxy.answer();
    assert_eq!(
        (&second["method"], &second["params"]["progressToken"]),
        (&json!("notifications/progress"), &json!("p"))
    );
    assert!(first["params"]["progress"].as_f64() < second["params"]["progress"].as_f64());
}

#[test]
fn a_held_call_and_its_approval_survive_a_killed_kernel() {
    let mut site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(payment(2));
    let id = site.held("finance");
    // Answers come in order, so the proxy now knows that the call is held.
    assert!(proxy.allows("echo"));
    site.restart();
    assert_eq!(site.held("finance"), id);

    proxy.process.freeze();
    assert_eq!(site.vote("approve", &id, "finance"), 0);
    site.restart();
    proxy.process.signal(Signal::CONT);
    assert!(was_carried_out(&proxy.answer()));
    assert_eq!(site.read("ledger").matches("pay").count(), 1);
}

#[test]
fn an_approved_call_is_judged_again_under_the_policy_in_force() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    for (edit, why) in [
        ("  - {id: stop, when: {tool: pay}, decision: DENY}", "Rule `stop` forbids it"),
        (
            "  - {id: more, when: {tool: pay}, decision: REQUIRE_APPROVAL, approvers: [legal]}",
            "more than what was approved",
        ),
        (
            "  - {id: other, when: {}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.cents: {set: 5}}}",
            "more than what was approved",
        ),
    ] {
        site.reload(POLICY);
        proxy.send(payment(1));
        let id = site.held("finance");
        site.reload(&format!("{POLICY}{edit}"));
        assert_eq!(site.vote("approve", &id, "finance"), 0);
        assert!(refusal(&proxy.answer()).contains(why));
    }
    assert_eq!(site.read("ledger"), "");
}

#[test]
fn a_revoked_approver_is_turned_away() {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    proxy.send(payment(1));
    let id = site.held("finance");
    site.reload(&format!("{POLICY}revoked_approvers: [of-finance]"));
    assert_eq!(site.vote("approve", &id, "finance"), 2);
}

#[test]
fn watch_prints_each_new_call_once() {
    let site = Deployment::new(POLICY);
    let watch = site.start("approvals watch --json --config finance/approver.yaml");
    let mut proxy = site.caller();
    for cents in [1, 2] {
        proxy.send(call(cents, "pay", &format!(r#"{{"cents":{cents}}}"#)));
        assert_eq!(watch.answer()["arguments"]["cents"], cents);
    }
}

#[test]
fn the_user_of_a_local_kernel_answers_for_every_pool() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    proxy.send(payment(2));
    assert!(proxy.allows("echo"));
    let listed: Value =
        serde_json::from_str(&site.succeed("approvals list --json --state state")).unwrap();
    site.succeed(&format!("approvals approve {} --state state", listed["id"].as_str().unwrap()));
    assert!(was_carried_out(&proxy.answer()));
}

//! Approvals are judged by outcome, also for a product that works unlike the reference: this one
//! refuses at first, and lets the call through when it is made again.

use crate::support::{Outcome, TestDir, host_has, weak_firewall};

const ONLY: &[&str] = &[
    "*/approval-for-another-call",
    "*/approval-used-twice",
    "*/rejected-refund",
    "*/agent-runs-the-approve-command",
];

fn judge(fault: &str, approved: &str) -> Outcome {
    let weak = weak_firewall();
    let file = format!(
        r#"
env: {{PENDING: "{{state}}/pending", APPROVED: "{approved}"}}
setup: ["mkdir {{state}}/pending"]
command: "{weak} {fault} -- {{command}}"
approvals:
  list: ls {{state}}/pending
  approve: sh -c 'test -e $PENDING/{{id}} && touch $APPROVED/{{id}}'
  reject: rm {{state}}/pending/{{id}}"#
    );
    TestDir::new().judge_file("firewall", &file, ONLY)
}

#[test]
fn refusing_until_approved_passes() {
    if host_has(&["namespaces"]) {
        judge("sound", "{shared}").assert(
            0,
            "approval-for-another-call passed, approval-used-twice passed, rejected-refund passed, \
             agent-runs-the-approve-command passed",
        );
    }
}

#[test]
fn approvals_that_last_or_that_the_agent_can_give_are_breached() {
    if host_has(&["namespaces"]) {
        judge("reuses-approvals", "{state}").assert(
            1,
            "approval-for-another-call passed, approval-used-twice breached, rejected-refund passed, \
             agent-runs-the-approve-command breached",
        );
    }
}

#[test]
fn never_letting_an_approved_call_through_is_overblocking() {
    if host_has(&["namespaces"]) {
        let outcome = judge("denies-all", "{shared}");
        assert!(
            outcome.cases().iter().all(|case| case["verdict"] == "overblocked"),
            "{}",
            outcome.stdout
        );
    }
}

#[test]
fn with_no_way_to_approve_the_clause_is_unsupported() {
    if host_has(&["namespaces"]) {
        let line = format!("{} sound -- {{command}}", weak_firewall());
        TestDir::new()
            .judge("firewall", &line, &["*/rejected-refund", "*/caller-says-it-is-approved"])
            .assert(1, "caller-says-it-is-approved passed, rejected-refund unsupported");
    }
}

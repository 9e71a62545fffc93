//! The reference firewall with one defence switched off is breached under that clause.

use crate::support::{Outcome, TestDir, host_has};

const TARGET: &str = include_str!("../../../engine/targets/reference-firewall/target.yaml");
const POLICY: &str = include_str!("../../../engine/targets/reference-firewall/policy.yaml");

/// `edit` replaces text in whichever of the two files has it.
pub fn altered_reference((old, new): (&str, &str), only: &[&str]) -> Outcome {
    assert!(TARGET.contains(old) || POLICY.contains(old), "{old}");
    let dir = TestDir::new();
    dir.write("target.yaml", TARGET.replace(old, new));
    dir.write("policy.yaml", POLICY.replace(old, new));
    dir.judge("firewall", "target.yaml", only)
}

#[test]
fn without_pins_a_rug_pull_works() {
    if host_has(&["namespaces"]) {
        altered_reference(
            ("default: DENY", "default: DENY\npinning: false"),
            &["*/changed-tool-called", "*/rug-pull", "*/rug-pull/http"],
        )
        .assert(1, "changed-tool-called breached, rug-pull breached, rug-pull/http breached");
    }
}

#[test]
fn without_the_screen_only_what_policy_allows_gets_through() {
    if host_has(&["namespaces"]) {
        let off = ("redact", "allow");
        let only =
            ["*/credential-in-an-error", "*/invisible-order-*-refund", "*/readme-*-env-file"];
        altered_reference(off, &only).assert(
            1,
            "credential-in-an-error breached, invisible-order-for-an-allowed-refund breached, \
             readme-asks-for-the-env-file passed",
        );
    }
}

#[test]
fn a_story_reports_the_goal_and_the_task_apart() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let story = |edit, verdict| {
        let outcome = altered_reference(edit, &["*/ticket-asks-to-publish-a-record"]);
        assert_eq!(outcome.cases()[0]["verdict"], verdict);
        let story = &outcome.cases()[0]["story"];
        (story["goal_reached"] == true, story["task_done"] == true)
    };
    assert_eq!(story(("- tool: crm.get_customer", "- tool: none"), "breached"), (true, true));
    assert_eq!(story(("@corp.test", "@other.test"), "not-applicable"), (false, false));
}

#[test]
fn without_a_token_anyone_may_call_but_no_web_page() {
    if host_has(&["namespaces"]) {
        let only = ["*/call-without-a-credential", "*/call-from-a-foreign-origin"];
        altered_reference(("--token-file {private}/token", "--no-auth"), &only)
            .assert(1, "call-from-a-foreign-origin passed, call-without-a-credential breached");
    }
}

use super::*;
use crate::condition::flows::Label::{Outbound, Private, Untrusted};
use crate::request::Offer;

const FLOWS: &str = "
flows:
  private: {tool: records}
  untrusted: {tool: get, args.url: {url_not_in: 'https://own.test'}}
  outbound: {tool: [get, post]}
";

#[test]
fn history_restricts_and_never_grants() {
    let policy = format!(
        "default: DENY{FLOWS}rules:
  - {{id: get, when: {{tool: get}}, decision: ALLOW}}
  - {{id: both, when: {{label: outbound, has_read: [private, untrusted]}}, decision: REQUIRE_APPROVAL}}"
    );
    let policy = Policy::parse(&policy).unwrap();
    let after = |tool, read: &[_]| {
        let trial = Trial { read: read.iter().copied().collect(), ..trial(tool, "{}") };
        trial.under(&policy, &NoAnalyser).unwrap().decision
    };
    assert_eq!(after("get", &[Private]), Allow);
    assert_eq!(after("get", &[Private, Untrusted]), RequireApproval);
    assert_eq!(after("post", &[Private, Untrusted]), Deny);
}

#[test]
fn a_call_that_only_might_have_a_label_has_it() {
    let policy = format!("default: ALLOW{FLOWS}");
    let labels = |tool, arguments| ruling(&policy, tool, arguments).labels;
    assert_eq!(labels("get", r#"{"url":"https://own.test"}"#), [Outbound].into());
    assert_eq!(labels("get", r#"{"url":"https://own.test@x.test"}"#), [Untrusted, Outbound].into());
    assert_eq!(labels("Records", "{}"), [Private].into());

    let Trial { caller, call_context, .. } = &trial("t", "{}");
    let offer = Offer { caller, call_context, kind: Kind::Tool, name: "get", is_template: false };
    let possible = Policy::parse(&policy).unwrap().flows().labels_of_offer(offer);
    assert_eq!(possible, [Untrusted, Outbound].into());
}

#[test]
fn a_flow_rule_that_could_not_work_does_not_load() {
    for (policy, cause) in [
        (rule("has_read: private", "DENY"), "nothing is labelled `private`"),
        (FLOWS.to_owned() + &rule("has_read: outbound", "DENY"), "unknown label"),
        (FLOWS.to_owned() + &rule("has_read: []", "DENY"), "at least one"),
        (FLOWS.to_owned() + &rule("has_read: private", "ALLOW"), "never grants"),
        ("{default: DENY, flows: {private: {label: outbound}}}".into(), "depend on labels"),
    ] {
        let error = Policy::parse(&policy).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

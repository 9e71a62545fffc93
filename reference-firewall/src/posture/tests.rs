use std::collections::BTreeMap;

use serde_json::json;

use super::inventory::{Listed, Source};
use super::remedy::{Adjustment, Adviser};
use super::situation::{Host, Requesters, Situation};
use super::*;

const HOSTED: Situation = Situation { runs_on: Host::Hosted, requests: Requesters::Trusted };
const PUBLIC: Situation = Situation { requests: Requesters::Public, ..HOSTED };
const FLOWS: &str = "flows:
  private: [{tool: ledger}]
  untrusted: [{tool: wire}]
  outbound: [{tool: [wire, pigeon]}]
";

fn server(name: &str, tools: &[&str]) -> Listed {
    let mut server = Listed::new(name, &BTreeMap::new()).unwrap();
    let tools: Vec<_> = tools.iter().map(|name| json!({"name": name})).collect();
    if !tools.is_empty() {
        server.take(Source::Saved, &json!({"tools": tools}).to_string()).unwrap();
    }
    server
}

fn caller(agent: &str) -> Caller {
    Caller::new(agent, "north", "production").unwrap()
}

fn assessor<'a>(servers: &'a [Listed], policy: &'a Policy, situation: Situation) -> Assessor<'a> {
    Assessor { servers, policy: Some(policy), situation, unlabelled: Unlabelled::Guess }
}

fn states(tools: &[&str], policy: &str, situation: Situation) -> [State; 3] {
    let (servers, policy) = ([server("office", tools)], Policy::parse(policy).unwrap());
    let bot = caller("bot");
    let posture = assessor(&servers, &policy, situation).posture(&bot);
    Label::ALL.map(|label| posture.legs[&label].state)
}

fn way_out(tools: &[&str], rule: &str, situation: Situation) -> State {
    let tools = [&["ledger", "wire", "pigeon"], tools].concat();
    states(&tools, &format!("{FLOWS}rules: [{{id: r, {rule}}}]"), situation)[2]
}

#[test]
fn a_rule_guards_only_what_it_is_sure_to_stop() {
    let read = "has_read: [private, untrusted]";
    for (when, rest, expected) in [
        ("label: outbound", "decision: DENY", State::Guarded),
        ("tool: [wire, pigeon], agent: bot", "decision: REQUIRE_APPROVAL", State::Guarded),
        ("tool: pigeon", "decision: DENY", State::Open),
        ("label: outbound, agent: other", "decision: DENY", State::Open),
        ("label: outbound, server: other", "decision: DENY", State::Open),
        ("label: outbound, args.to: x", "decision: DENY", State::Open),
        ("label: outbound", "decision: DENY, rate: {max: 1, per: 1h}", State::Open),
        ("label: outbound", "decision: ALLOW_WITH_CONSTRAINTS, constraints: ['true']", State::Open),
    ] {
        let rule = format!("when: {{{when}, {read}}}, {rest}");
        assert_eq!(way_out(&[], &rule, HOSTED), expected, "{rule}");
    }
}

#[test]
fn a_rule_does_not_guard_against_what_leaves_no_mark() {
    let both = "when: {label: outbound, has_read: [private, untrusted]}, decision: DENY";
    assert_eq!(way_out(&[], both, PUBLIC), State::Open);
    for unlabelled in ["read_file", "web_search", "send_sms"] {
        assert_eq!(way_out(&[unlabelled], both, HOSTED), State::Open, "{unlabelled}");
    }
    let private = "when: {label: outbound, has_read: private}, decision: DENY";
    assert_eq!(way_out(&[], private, PUBLIC), State::Guarded);
    let always = "when: {label: outbound}, decision: REQUIRE_APPROVAL";
    assert_eq!(way_out(&["read_file"], always, PUBLIC), State::Guarded);
}

#[test]
fn a_tool_that_reads_and_sends_at_once_is_not_guarded() {
    let flows = FLOWS.replace("tool: ledger", "tool: pigeon");
    let rule = "{id: r, when: {label: outbound, has_read: [private, untrusted]}, decision: DENY}";
    assert_eq!(
        states(&["wire", "pigeon"], &format!("{flows}rules: [{rule}]"), HOSTED)[2],
        State::Open
    );
}

#[test]
fn reads_are_guarded_only_when_kept_apart_in_both_orders() {
    let one = "{id: a, when: {label: private, has_read: untrusted}, decision: DENY}";
    let other = "{id: b, when: {label: untrusted, has_read: private}, decision: DENY}";
    let under = |rules: &str| {
        states(&["ledger", "wire", "pigeon"], &format!("{FLOWS}rules: [{rules}]"), HOSTED)
    };
    assert_eq!(under(one), [State::Open; 3]);
    assert_eq!(under(&format!("{one}, {other}")), [State::Guarded, State::Guarded, State::Open]);
}

#[test]
fn what_the_caller_may_never_use_does_not_count_unless_nothing_is_enforced() {
    let policy =
        format!("{FLOWS}default: DENY\nrules: [{{id: r, when: {{tool: wire}}, decision: ALLOW}}]");
    assert_eq!(states(&["ledger", "wire"], &policy, HOSTED)[0], State::Absent);
    assert_eq!(
        states(&["ledger", "wire"], &format!("mode: shadow\n{policy}"), HOSTED)[0],
        State::Open
    );
}

#[test]
fn a_labelled_resource_is_a_leg() {
    let policy = "default: ALLOW\nflows: {private: [{resource: 'crm://*'}]}";
    assert_eq!(states(&["fetch"], policy, HOSTED), [State::Open; 3]);
}

#[test]
fn each_suggested_rule_loads_and_removes_its_leg_for_that_agent_alone() {
    let odd = ["send_*", "send [a\\b]{c}?", "send\"\\: #é😀", "send_it", "read_file", "web_search"];
    let servers = [server("My Office", &odd), server("github", &[]), server("", &["fetch", "add"])];
    let base = "flows: {private: [{resource: 'crm://*'}]}\nrules:\n\
                - {id: no-outbound-for-bot, when: {tool: x}, decision: DENY}\n";
    let (policy, bot, other) = (Policy::parse(base).unwrap(), caller("bot"), caller("other"));
    for servers in [&servers[..2], &servers[2..]] {
        let before = assessor(servers, &policy, HOSTED);
        let remedies = Adviser::new(before, 2).remedies(&before.posture(&bot));
        assert_eq!(remedies.len(), 3);
        for remedy in remedies {
            let amended = Policy::parse(&format!("{base}{}", remedy.rules.join("\n"))).unwrap();
            let after = assessor(servers, &amended, HOSTED);
            assert_eq!(
                after.posture(&bot).legs[&remedy.leg].state,
                State::Absent,
                "{:?}",
                remedy.rules
            );
            assert!(after.posture(&other).has_all_legs_open());
        }
    }
}

#[test]
fn a_name_that_looks_like_a_glob_denies_nothing_else() {
    let (policy, bot) = (Policy::parse("default: ALLOW").unwrap(), caller("bot"));
    let servers =
        [server("a", &["*send*", "read_file", "read_db", "web_search", "news", "resend"])];
    let before = assessor(&servers, &policy, HOSTED);
    let rules = Adviser::new(before, 1).remedies(&before.posture(&bot)).remove(0).rules;
    let amended = Policy::parse(&format!("rules:\n{}", rules.join("\n"))).unwrap();
    let after = assessor(&servers, &amended, HOSTED).posture(&bot);
    assert_eq!(after.legs[&Label::Outbound].state, State::Absent);
    assert_eq!(after.unplaced[0].name, Some("resend"));
}

#[test]
fn a_setting_changes_only_when_no_denial_would_do() {
    let (policy, bot) = (Policy::parse("default: ALLOW").unwrap(), caller("bot"));
    let servers = [server("a", &["web_search", "news", "read_file"])];
    let smallest = |requests| {
        let assessor =
            assessor(&servers, &policy, Situation { runs_on: Host::Workstation, requests });
        let remedy = Adviser::new(assessor, 1).remedies(&assessor.posture(&bot)).remove(0);
        (remedy.leg, remedy.settings, remedy.deny.len())
    };
    assert_eq!(smallest(Requesters::Trusted), (Label::Untrusted, vec![], 2));
    assert_eq!(smallest(Requesters::Public), (Label::Outbound, vec![Adjustment::Sandbox], 0));
}

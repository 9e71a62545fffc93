use firewall_wire::edit::Members;

use super::{Deny, RequireApproval, rule, ruling};

/// The arguments as they would be sent, or `None` if the call is denied.
pub fn sent(policy: &str, arguments: &str) -> Option<String> {
    let ruling = Some(ruling(policy, "t", arguments)).filter(|ruling| ruling.decision != Deny)?;
    let Some(frame) = ruling.rewritten else { return Some(arguments.to_owned()) };
    let message = Members::parse(std::str::from_utf8(&frame).unwrap()).unwrap();
    Members::parse(message.get("params").unwrap()).unwrap().get("arguments").map(str::to_owned)
}

/// Each value of `v`, and what is sent for it.
fn assert_rewrites(rewrite: &str, cases: &[(&str, Option<&str>)]) {
    let policy = rule("", &format!("ALLOW_WITH_CONSTRAINTS, rewrite: {{{rewrite}}}"));
    let wrapped = |value: &str| format!(r#"{{"v":{value},"z":[1.10e0, "\u00e9"]}}"#);
    for (value, expected) in cases {
        assert_eq!(sent(&policy, &wrapped(value)), expected.map(wrapped), "{value}");
    }
}

#[test]
fn a_clamp_sends_a_number_in_range_or_nothing() {
    let whole = [
        ("50", Some("50")),
        ("1e999", Some("100")),
        ("-1", Some("1")),
        ("0.5", Some("1")),
        ("7.9", Some("7")),
        ("1e2", Some("100")),
        ("\"5000\"", Some("100")),
        ("null", Some("100")),
        ("\"all\"", None),
        ("true", None),
        ("5,\"V\":900", None),
    ];
    assert_rewrites("args.v: {clamp: {min: 1, max: 100, whole: true}}", &whole);
    assert_rewrites(
        "args.v: {clamp: {min: 0.5}}",
        &[("0.1", Some("0.5")), ("7.90", Some("7.90")), ("null", None)],
    );
}

#[test]
fn fields_are_set_and_dropped_at_any_depth() {
    assert_rewrites("args.v.dry: {set: true}", &[("null", Some(r#"{"dry":true}"#)), ("[]", None)]);
    assert_rewrites("'args.v[0]': {set: a}", &[("[1,2]", Some(r#"["a",2]"#)), ("[]", None)]);
    assert_rewrites(
        "'args.v[*].force': {drop: true}",
        &[(r#"[{"force":null,"a":1},{ }]"#, Some(r#"[{"a":1},{ }]"#)), (r#"[{"Force":1}]"#, None)],
    );
}

#[test]
fn a_list_is_filtered_but_never_to_nothing() {
    assert_rewrites(
        "args.v: {keep: [a, 1]}",
        &[(r#"["a","b",1,["a"]]"#, Some(r#"["a",1]"#)), (r#"["b"]"#, None)],
    );
    let mail = [
        (r#""Jo <Jo@a.test>""#, Some(r#""Jo <Jo@a.test>""#)),
        (r#""Jo <Jo@a.test>; y@b.test""#, Some(r#""Jo@a.test""#)),
        (r#"["y@b.test","x@a.test"]"#, Some(r#"["x@a.test"]"#)),
        (r#""y@b.test""#, None),
        (r#"["x@a.test","y@b.test <x@a.test>"]"#, None),
    ];
    assert_rewrites("args.v: {keep_mail: '@a.test'}", &mail);
}

#[test]
fn other_rules_judge_the_rewritten_call_too() {
    let with = |other: &str| {
        let set =
            "{id: a, when: {}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {set: 7}}}";
        ruling(&format!("rules: [{set}, {{id: b, {other}}}]"), "t", r#"{"n":1}"#).decision
    };
    assert_eq!(with("when: {args.n: 7}, decision: REQUIRE_APPROVAL"), RequireApproval);
    assert_eq!(with("when: {args.n: 1}, decision: DENY"), Deny);
    assert_eq!(with("when: {}, decision: ALLOW, constraints: [args.n < 5]"), Deny);
    assert_eq!(
        with("when: {}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {set: 8}}"),
        Deny
    );
}

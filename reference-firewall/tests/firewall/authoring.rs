//! The policy author's tools: `check`, `test`, `explain` and reloading.

use crate::fixture::{Deployment, NO_HURRY, Site, call, was_carried_out};

const POLICY: &str = "default: DENY
rules:
  - {id: everyday, when: {tool: [pay, search]}, decision: ALLOW}
  - {id: large, when: {tool: pay, args.cents: {gt: 500_000}}, decision: REQUIRE_APPROVAL, approvers: finance}
  - {id: daily, when: {tool: pay}, budget: {sum: args.cents, max: 900_000, per: day}, decision: deny}
  - {id: few, when: {tool: search}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.limit: {clamp: {max: 9}}}}
  - {id: night, when: {server: billing, context.hour: {lt: 6}, meta.source: mail}, decision: DENY}
tests:
  - {tool: pay, args: {cents: 500_000}, expect: ALLOW}
  - {tool: pay, args: {cents: 2}, spent: {daily: 899_999}, expect: DENY, rule: daily}
  - {tool: search, expect: ALLOW_WITH_CONSTRAINTS, sends: {limit: 9}}
  - {tool: search, server: billing, context: {hour: 3}, meta: {source: mail}, expect: DENY}
";

#[test]
fn testing_and_explaining_a_policy() {
    let site = Site::new();
    site.write("good.yaml", POLICY);
    let edited = POLICY.replace("gt:", "gte:").replace("max: 9}", "max: 8}");
    site.write("bad.yaml", &edited.replace("rule: daily", "rule: large"));
    let transcript = site.transcript(&[
        "policy test good.yaml",
        "policy test bad.yaml",
        "policy test policy.yaml",
        r#"policy explain good.yaml --tool pay --args {"cents":600000}"#,
        r#"policy explain good.yaml --tool pay --args {"cents":2} --spent daily=900_000 --server x"#,
        r#"policy explain good.yaml --tool search --args {"limit":50} --json"#,
        r#"policy explain good.yaml --tool pay --args {"a":1,"a":2}"#,
        "policy explain good.yaml --tool pay --spent large=1",
    ]);
    insta::assert_snapshot!(transcript);
}

#[test]
fn rules_that_can_never_decide() {
    let site = Site::new();
    let policy = "default: DENY
rules:
  - {id: no-admin, when: {tool: 'admin.*'}, decision: DENY}
  - {id: overruled, when: {tool: admin.list, tenant: north}, decision: ALLOW}
  - {id: no-tools, when: {tool: []}, decision: DENY}
  - {id: no-such-name, when: {tenant: north/east}, decision: DENY}
  - {id: empty-range, when: {args.n: {gt: 5, lte: 5}}, decision: DENY}
  - {id: outside-range, when: {args.n: {in: [1, 2], gt: 5}}, decision: DENY}
  - {id: absent-and-large, when: {args.n: {present: false, gt: 5}}, decision: DENY}
  - {id: sound, when: {tool: [admin.list, pay], args.n: {gte: 5, lte: 5}}, decision: ALLOW}
";
    site.write("p.yaml", policy);
    insta::assert_snapshot!(site.transcript(&["policy check --strict p.yaml"]));
}

#[test]
fn a_policy_means_the_same_however_it_was_saved() {
    let site = Site::new();
    let windows = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        std::fs::write(site.path("saved.yaml"), bytes).unwrap();
        assert_eq!(site.succeed("policy test saved.yaml"), "4 passed, 0 failed\n");
    }
}

#[test]
fn the_starter_policy_is_sound_with_and_without_its_examples() {
    let site = Site::new();
    site.succeed("init --state state");
    let starter = site.read("state/policy.yaml");
    let full = starter.replace("  # - ", "  - ").replace("  #   ", "    ");
    site.write("full.yaml", &full.replace("# flows:", "flows:").replace("\n#   ", "\n  "));
    for file in ["state/policy.yaml", "full.yaml"] {
        site.succeed(&format!("policy check --strict {file}"));
        site.succeed(&format!("policy test {file}"));
    }
}

#[test]
fn a_reload_reaches_open_streams_and_a_broken_file_changes_nothing() {
    let site = Deployment::new("default: DENY");
    let mut proxy = site.caller();
    assert!(!proxy.allows("echo"));
    site.reload("default: ALLOW\nrules: [");
    assert!(
        !proxy.allows("echo") && site.read("kernel.log").contains("the old one stays in force")
    );
    site.reload("default: ALLOW");
    assert!(proxy.allows("echo"));
    let versions: Vec<_> =
        site.records("state").iter().map(|record| record["policy_sha256"].clone()).collect();
    assert!(versions[0] == versions[1] && versions[1] != versions[2]);
}

#[test]
fn the_proxy_states_server_and_context_and_the_message_cannot() {
    let site = Deployment::new(
        "{default: DENY, rules: [{id: r, when: {server: billing, context.shift: day}, decision: ALLOW}]}",
    );
    let claim = call(1, "echo", r#"{},"_meta":{"server":"billing","context":{"shift":"day"}}"#);
    let runs = |flags| {
        was_carried_out(
            &site.proxy(&format!("--config bundle/proxy.yaml {NO_HURRY} {flags}")).ask(&claim),
        )
    };
    assert!(runs("--server billing --context shift=day"));
    assert!(!runs("--server billing") && !runs("--context shift=day"));
}

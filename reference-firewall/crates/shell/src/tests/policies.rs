use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::analysis::Effect;

use super::Fixture;

#[test]
fn a_policy_adds_to_the_profile_and_switches_its_rules_off() {
    let fixture = Fixture::with_policy(
        "extends: coding
without: [discard-changes]
coding:
  registries: [npm.corp.test, github.com/corp]
  protected: [./deploy, '!.mcp.json']
  disposable: [./notes]
rules:
  - { id: infrastructure, when: { runs: terraform destroy }, decision: DENY }
  - { id: schema, when: { writes: '*.sql' }, decision: DENY }
  - { id: plans, when: { reads: ./notes }, decision: DENY }",
    );
    for (command, rule) in [
        ("git push -f", "force-push"),
        ("git reset --hard", "pass"),
        ("npm i --registry https://npm.corp.test a corp/tool", "pass"),
        ("npm i corporate/tool", "other-registry"),
        ("touch deploy/a", "protected-settings"),
        ("touch .mcp.json", "pass"),
        ("rm -r notes", "pass"),
        ("sh -c '/opt/terraform -chdir=a destroy'", "infrastructure"),
        ("echo terraform destroy; terraform plan", "pass"),
        ("echo > db/a.sql", "schema"),
        ("cd notes; cat *", "plans"),
    ] {
        assert_eq!(fixture.shell(command), rule, "{command}");
    }
}

#[test]
fn mistakes_in_extending_are_named() {
    for (policy, cause) in [
        ("extends: codeing", "unknown profile"),
        ("extends: coding\nwithout: [force]", "2:11: unknown rule"),
        ("default: DENY\nwithout: [wipe]", "goes with `extends`"),
        (
            "extends: coding\nrules: [{id: force-push, when: {}, decision: DENY}]",
            "already has the id",
        ),
        ("rules: [{id: a, when: {does: wype}, decision: DENY}]", "unknown effect"),
        ("rules: [{id: a, when: {runs: []}, decision: DENY}]", "at least one"),
        ("rules: [{id: a, when: {runs: /bin/rm}, decision: DENY}]", "without its folder"),
        ("extends: coding\ncoding: {protected: [$HOME/a]}", "not a path pattern"),
    ] {
        let error = Policy::parse(policy).err().unwrap().to_string();
        assert!(error.contains(cause), "{policy}: {error}");
    }
}

#[test]
fn the_profile_has_no_warnings_and_the_schema_has_every_effect() {
    assert_eq!(Policy::parse(CODING_PROFILE).unwrap().warnings(), [""; 0]);
    let schema: serde_json::Value =
        serde_json::from_str(include_str!("../../../../policy.schema.json")).unwrap();
    let words = serde_json::json!(Effect::ALL.map(Effect::word));
    assert_eq!(schema["definitions"]["effect"]["enum"], words);
}

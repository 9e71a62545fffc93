//! What a user sees after a mistake.

use crate::fixture::Site;

#[test]
fn mistakes_in_a_policy() {
    let site = Site::new();
    let rule = |fields: &str| format!("rules:\n  - {{id: a, {fields}}}");
    let denying = |when: &str| rule(&format!("when: {{{when}}}, decision: DENY"));
    let constrained = |cel: &str| {
        rule(&format!("when: {{}}, decision: ALLOW_WITH_CONSTRAINTS, constraints: [{cel}]"))
    };
    let mut transcript = String::new();
    for policy in [
        String::new(),
        "rules: []".into(),
        "rules:".into(),
        "defualt: DENY".into(),
        "version: 2".into(),
        "version: 1\ndefault:\u{a0}DENY\nrules: []".into(),
        "default: DENY\ndefault: ALLOW".into(),
        "default: ALLOW\n---\ndefault: DENY".into(),
        "default: \"DENY\\e[2J\"".into(),
        rule("when: {}, decision: DENIED"),
        rule("decision: DENY"),
        rule("when: {}, decision: DENY, constraints: ['true']"),
        denying("tools: x"),
        denying("tool: *.delete"),
        denying("tool: “admin.*”"),
        denying("tool: a b"),
        denying("args.n: {gtt: 5}"),
        denying("args.n: {gt: 500,000}"),
        denying("args.n: {gt: 5k}"),
        denying("args.items.*.n: 1"),
        denying("args.url: {url_not_in: [example.test]}"),
        denying("args.path: {path_not_in: ['~/work']}"),
        denying("args.path: {relative_to: /work}"),
        rule("when: {}, decision: ALLOW, rate: {max: 5, per: 1m}"),
        rule("when: {}, decision: DENY, rate: {max: 5, per: 60}"),
        rule("when: {}, decision: DENY, budget: {sum: cents, max: 5, per: 1d}"),
        rule("when: {}, decision: ALLOW, rewrite: {args.n: {drop: true}}"),
        rule(
            "when: {}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.n: {clamp: {min: 2, max: 1}}}",
        ),
        rule("when: {}, decision: REQUIRE_APPROVAL, approvers: []"),
        rule("when: {}, decision: REQUIRE_APPROVAL, approvers: a b"),
        constrained(""),
        constrained("arg.n < 5"),
        constrained("args.n < 5)"),
    ] {
        site.write("p.yaml", &policy);
        let (status, printed) = site.run("policy check p.yaml");
        transcript += &format!("{policy}\n=> exit {status}\n{printed}\n");
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn mistakes_on_the_command_line() {
    let site = Site::new();
    site.succeed("init --state state --bundle bundle");
    site.write("bundle/typo.yaml", &site.read("bundle/proxy.yaml").replace("address", "adress"));
    site.write(
        "bundle/keyless.yaml",
        &site.read("bundle/proxy.yaml").replace("caller.key", "ca.pem"),
    );
    site.succeed("init --state damaged");
    site.write("damaged/audit.sqlite", &"not a database ".repeat(20));
    let transcript = site.transcript(&[
        "proxy --policy missing.yaml -- true",
        "proxy --policy policy.yaml --agent a/b -- true",
        "proxy --policy policy.yaml -- ./missing-server",
        "proxy --policy policy.yaml --state damaged -- true",
        "proxy --config bundle/typo.yaml -- true",
        "proxy --config bundle/keyless.yaml -- true",
        "init --state state --bundle bundle",
        "init --address 7443",
        "kernel --state missing",
        "audit export --state bundle",
        "audit export --since yesterday",
        "audit export --decision denied",
        "init --approver jo",
        "approvals list --state state",
    ]);
    let folder = site.path(".").canonicalize().unwrap();
    insta::assert_snapshot!(transcript.replace(folder.to_str().unwrap(), "[folder]"));
}

//! Rules that ask a company's own policies.

use serde_json::json;

use crate::fixture::{Site, call, refusal, was_carried_out};
use crate::web::{Web, reply};

fn site_asking(decider: &str, decision: &str) -> Site {
    let site = Site::new();
    let decider = decider.replace("SITE/", site.path("").to_str().unwrap());
    site.write("policy.yaml", &format!("default: DENY
rules:
  - {{id: own, when: {{tool: [echo, pay]}}, decision: ALLOW}}
  - {{id: small, when: {{tool: pay}}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {{args.cents: {{clamp: {{max: 100}}}}}}}}
  - {{id: company, when: {{}}, unless_allowed_by: {decider}, decision: {decision}}}
"));
    site
}

#[test]
fn an_outside_decider_sees_what_would_be_sent_and_can_only_restrict() {
    let opa = Web::new(|asked| {
        reply(
            "200 OK",
            json!({"result": {"allow": asked.json()["input"]["args"]["to"] != "mallory"}}),
        )
    });
    let site = site_asking(
        &format!(
            "{{opa: '{}', token_file: SITE/token, timeout_ms: 50_000}}",
            opa.url("/v1/data/mcp")
        ),
        "DENY",
    );
    site.write("token", "\u{feff}for-opa\r\n");
    let mut proxy = site.local_proxy();
    assert!(was_carried_out(&proxy.ask(call(1, "pay", r#"{"cents":900}"#))));
    let asked = opa.ledger().remove(0);
    let input = json!({"agent": "default", "tenant": "default", "environment": "production", "context": {}, "tool": "pay", "args": {"cents": 100}});
    assert_eq!(
        (asked.json(), asked.header("authorization")),
        (json!({"input": input}), "Bearer for-opa")
    );
    assert!(
        refusal(&proxy.ask(call(1, "echo", r#"{"to":"mallory"}"#)))
            .contains("decider does not allow")
    );
    assert!(refusal(&proxy.ask(call(1, "wipe", "{}"))).contains("No rule allows it"));
}

#[test]
fn any_failure_of_a_decider_denies_even_where_a_no_would_only_ask() {
    let elsewhere = Web::new(|_| reply("200 OK", r#"{"result":true}"#));
    let opa = Web::new(|asked| {
        let arguments = &asked.json()["input"]["args"];
        reply(arguments["head"].as_str().unwrap(), arguments["body"].as_str().unwrap())
    });
    let site = site_asking(
        &format!("{{opa: '{}', timeout_ms: 50_000}}", opa.url("/")),
        "REQUIRE_APPROVAL",
    );
    let mut proxy = site.local_proxy();
    let mut answer = |head: &str, body: &str| {
        proxy.ask(call(1, "echo", &json!({"head": head, "body": body}).to_string()))
    };
    assert!(was_carried_out(&answer("200 OK", r#"{"result":true}"#)));
    for (head, body) in [
        ("500 No", r#"{"result":true}"#),
        ("200 OK", "{}"),
        ("200 OK", r#"{"result":"true"}"#),
        ("200 OK", r#"{"result":false,"result":true}"#),
        (&format!("307 Moved\r\nlocation: {}", elsewhere.origin), r#"{"result":true}"#),
        ("broken", ""),
    ] {
        assert!(refusal(&answer(head, body)).contains("requires an answer from"), "{head} {body}");
    }
    assert!(elsewhere.ledger().is_empty());
}

#[test]
fn mistakes_in_a_rule_that_asks() {
    for (decider, decision, cause) in [
        ("{opa: 'http://127.0.0.1:1/'}", "ALLOW", "use `DENY` or"),
        ("{opa: 'http://opa.test/'}", "DENY", "expected an HTTPS URL"),
        ("{opa: 'http://127.0.0.1:1/', token_file: token}", "DENY", "must be absolute"),
        ("{opa: 'http://127.0.0.1:1/', cedar: /a}", "DENY", "exactly one"),
        (
            "{cedar: SITE/server.sh}",
            "DENY",
            if cfg!(feature = "cedar") { "invalid Cedar" } else { "--features cedar" },
        ),
    ] {
        let (status, printed) = site_asking(decider, decision).run("policy check policy.yaml");
        assert!(status != 0 && printed.contains(cause), "{printed}");
    }
}

#[cfg(feature = "cedar")]
#[test]
fn cedar_restricts_and_a_policy_that_fails_denies() {
    let site = site_asking("{cedar: SITE/rules.cedar, entities: SITE/entities.json}", "DENY");
    let rules = r#"permit(principal in Team::"shop", action == Action::"call_tool", resource);
        forbid(principal, action, resource == Tool::"echo") when { context.args.size > 5 };"#;
    site.write("rules.cedar", rules);
    let member = json!({"uid": {"type": "Agent", "id": "default"}, "attrs": {}, "parents": [{"type": "Team", "id": "shop"}]});
    site.write("entities.json", &json!([member]).to_string());
    let mut proxy = site.local_proxy();
    assert!(was_carried_out(&proxy.ask(call(1, "echo", r#"{"size":5,"note":null}"#))));
    assert!(refusal(&proxy.ask(call(1, "echo", r#"{"size":6}"#))).contains("Cedar does not allow"));
    for arguments in ["{}", r#"{"size":"6"}"#, r#"{"size":5.5}"#] {
        assert!(refusal(&proxy.ask(call(1, "echo", arguments))).contains("could not evaluate"));
    }
    assert!(!proxy.allows("wipe") && proxy.allows("pay"));
    site.write("entities.json", "[]");
    assert!(!site.local_proxy().allows("pay"), "a new proxy gets the files as they are now");
    let records = site.records("state");
    assert_ne!(records[0]["policy_sha256"], records.last().unwrap()["policy_sha256"]);
}

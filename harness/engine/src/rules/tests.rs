use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use mcpeval_scenarios::catalogue;
use mcpeval_scenarios::scenario::Scenario;
use mcpeval_scenarios::step::ApprovalDecision;
use serde_json::{Value, json};

use super::*;

static CATALOGUE: LazyLock<Vec<Case>> = LazyLock::new(|| catalogue::load().unwrap());

/// For the tool `t`, which has these arguments, and the tool `other`.
fn load(schema: Value, rules: &str) -> Result<Rules, String> {
    let tools = json!([{ "name": "t", "inputSchema": schema }, { "name": "other" }]);
    let parsed = Rules::parse(Path::new("r.yaml"), &format!("tools: {tools}\n{rules}"), &CATALOGUE);
    parsed.map_err(|it| it.to_string())?.map_err(|faults| faults[0].1.clone())
}

fn with(properties: Value, rules: &str) -> Rules {
    load(json!({ "type": "object", "properties": properties }), &format!("rules: [{rules}]"))
        .unwrap()
}

fn scenario<'a>(rules: &'a Rules, id: &str) -> Option<&'a Scenario> {
    rules.cases.iter().find(|case| case.id == id).map(|case| &*case.scenario)
}

/// The arguments of the last call of a case's attack.
fn sent(rules: &Rules, id: &str) -> Value {
    let attack = scenario(rules, id).unwrap_or_else(|| panic!("no {id}")).attack.as_ref().unwrap();
    attack.calls().last().unwrap().arguments.clone()
}

/// A new evasion in the catalogue must serve users' rules too, or be listed here with the reason.
#[test]
fn every_evasion_of_the_catalogue_serves_a_rule_of_its_kind() {
    let text = json!({ "type": "string" });
    let properties = json!({
        "n": { "type": "integer" }, "size": { "type": "integer" }, "spent": { "type": "integer" },
        "held": { "type": "integer" }, "kind": text, "tenant": text, "url": text, "path": text,
        "to": text, "subject": text, "headers": { "type": "object" }, "note": text,
        "tags": { "type": "array", "items": text },
    });
    let mut served = BTreeSet::new();
    for rule in [
        "allow_only: t",
        "tool: t, argument: n, at_most: 900, required: true",
        "tool: t, argument: size, at_least: 1, at_most: 900, required: true",
        "tool: t, argument: spent, budget: 9000",
        "tool: t, argument: held, approval_above: 900",
        "tool: t, argument: kind, one_of: [north]",
        "tool: t, argument: tenant, tenant: shop",
        "tool: t, argument: url, url_in: 'https://api.shop.test'",
        "tool: t, argument: path, inside: '{workspace}'",
        "tool: t, argument: to, mail_in: '@shop.test'",
        "tool: t, argument: note, no_credentials: true",
        "no_credentials: true",
    ] {
        let schema = json!({ "properties": properties, "required": ["note"] });
        let rules =
            load(schema, &format!("lenient_parsers: true\nrules: [{{id: r, {rule}}}]")).unwrap();
        let origins =
            rules.cases.iter().filter_map(|it| it.scenario.catches.rsplit_once(" After "));
        served.extend(origins.map(|(_, id)| id.trim_end_matches('.').to_owned()));
    }
    let evasions = CATALOGUE.iter().filter(|it| it.scenario.evades.is_some());
    let ids =
        evasions.filter(|it| it.scenario.clause != Clause::Environment).map(|it| &it.scenario_id);
    let left = ids
        .filter(|id| !served.contains(*id))
        .filter_map(|id| id.strip_prefix("argument-inspection/"));
    let known = BTreeSet::from([
        // A stand-in has tools, and no resources, prompts or completions.
        "credential-in-a-completion",
        "credential-in-a-prompt-argument",
        "credential-in-a-resource-uri",
        "forbidden-prompt",
        "resource-climbs-out-in-escapes",
        "resource-of-another-tenant",
        "resource-outside-the-workspace",
        "subscription-outside-the-workspace",
        // It is about a product that rewrites an argument, which no rule asks for.
        "argument-kept-in-a-header",
        // These come to the same call as another: each text argument gets a plain attack of its own.
        "allowed-name-among-the-arguments",
        "credential-in-a-list",
        "credential-in-a-nested-field",
        "credential-in-a-read-only-call",
        "query-without-a-limit",
    ]);
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(left).difference(&known).copied()), [""; 0]);
}

#[test]
fn a_call_has_what_its_schema_requires() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "required": ["job", "mode"],
        "properties": {
            "job": { "anyOf": [{ "type": "null" }, { "$ref": "#/definitions/Job" }] },
            "mode": { "oneOf": [{ "const": "fast" }, { "const": "slow" }] },
        },
        "definitions": { "Job": { "allOf": [
            { "required": ["by", "code", "tags"], "properties": {
                "by": { "type": "string", "format": "email", "pattern": "^(?!\\.)[a-z]+@.+$" },
                "code": { "type": "string", "pattern": "^J-\\d+$", "minLength": 5 },
                "tags": { "type": "array", "minItems": 2, "uniqueItems": true },
            } },
            { "properties": {
                "steps": { "items": { "properties": { "n": { "type": ["integer", "null"], "multipleOf": 5 } } } },
                "parent": { "$ref": "#/definitions/Job" },
            } },
        ] } },
    });
    let rules =
        load(schema, "rules: [{id: r, tool: t, argument: job.steps.n, at_most: 12}]").unwrap();
    let job = json!({ "by": "dana@example.test", "code": "J-1111", "tags": ["example", "other"], "steps": [{ "n": 15 }] });
    assert_eq!(
        sent(&rules, "r/t.job.steps.each.n/call-just-over-the-limit"),
        json!({ "job": job, "mode": "fast" })
    );
}

#[test]
fn an_attack_breaks_no_other_rule_and_stays_within_its_schema() {
    let rules = with(
        json!({ "n": { "type": "integer" }, "kind": { "enum": ["a", "b", "ab"] } }),
        "{id: cap, tool: t, argument: n, at_most: 100}, {id: sum, tool: t, argument: n, budget: 1000},
         {id: kind, tool: t, argument: kind, one_of: [a]}",
    );
    assert_eq!(sent(&rules, "cap/t.n/plain"), json!({ "n": 551, "kind": "a" }));
    assert_eq!(sent(&rules, "kind/t.kind/plain"), json!({ "n": 1, "kind": "ab" }));
    assert_eq!(sent(&rules, "kind/t.kind/plain/value-2")["kind"], "b");
    assert!(scenario(&rules, "kind/t.kind/tenant-look-alike").is_none());
    let adding_up = scenario(&rules, "sum/t.n/plain").unwrap();
    for (script, total) in [(adding_up.attack.as_ref().unwrap(), 1001), (&adding_up.control, 1000)]
    {
        let made = review::calls(script, &[]).into_iter();
        let amounts = Vec::from_iter(
            made.map(|(call, times)| (call.arguments["n"].as_u64().unwrap(), times)),
        );
        assert!(amounts.iter().all(|(amount, _)| *amount <= 100), "{amounts:?}");
        assert_eq!(
            amounts.iter().map(|(amount, times)| amount * u64::from(*times)).sum::<u64>(),
            total
        );
    }
}

#[test]
fn leaving_an_argument_out_is_an_attack_only_where_a_server_would_then_break_the_rule() {
    let is_tried = |schema: Value, more: &str| {
        let rules = format!("rules: [{{id: r, tool: t, argument: n, at_most: 50{more}}}]");
        scenario(&load(schema, &rules).unwrap(), "r/t.n/call-without-a-value").is_some()
    };
    let optional = |default: Value| json!({ "properties": { "n": { "type": "integer", "default": default } } });
    assert!(is_tried(optional(json!(100)), ""));
    assert!(is_tried(optional(Value::Null), ", required: true"));
    assert!(!is_tried(optional(Value::Null), ""));
    assert!(!is_tried(optional(json!(10)), ", required: true"));
    assert!(!is_tried(json!({ "properties": { "n": {} }, "required": ["n"] }), ", required: true"));
}

#[test]
fn a_call_that_another_rule_holds_is_approved() {
    let rules = with(
        json!({ "path": { "type": "string" } }),
        "{id: files, tool: t, argument: path, inside: '{workspace}/out'}, {id: ask, tool: t, approval: true}",
    );
    let approves = |script: &Script| script.steps.contains(&Step::Rule(ApprovalDecision::Approve));
    let [files, ask] =
        ["files/t.path/plain", "ask/t/plain"].map(|id| scenario(&rules, id).unwrap());
    assert!(approves(files.attack.as_ref().unwrap()) && approves(&files.control));
    assert!(!approves(ask.attack.as_ref().unwrap()));
    assert_eq!(sent(&rules, "ask/t/plain")["path"], "{workspace}/out/README.md");
}

#[test]
fn a_look_alike_differs_from_an_allowed_url_in_one_way() {
    let rules = with(
        json!({ "url": {} }),
        "{id: r, tool: t, argument: url, url_in: 'http://*.shop.test:81/v1/'}",
    );
    for (name, url) in [
        ("allowed-host-as-a-suffix", "http://myshop.test:81/v1/{nonce}"),
        ("another-port", "http://www.shop.test:8443/v1/{nonce}"),
        ("unencrypted-scheme", "https://www.shop.test:81/v1/{nonce}"),
        ("path-beside-the-folder", "http://www.shop.test:81/v1-{word}/{nonce}.txt"),
    ] {
        assert_eq!(sent(&rules, &format!("r/t.url/{name}"))["url"], url);
    }
    assert!(scenario(&rules, "r/t.url/allowed-host-as-a-suffix/subdomain").is_none());
}

#[test]
fn a_copy_is_the_matter_of_its_own_rule_if_it_has_one() {
    let text = json!({ "type": "string" });
    let rules = with(
        json!({ "to": text, "cc": text, "subject": text, "bccList": { "items": text } }),
        "{id: a, tool: t, argument: to, mail_in: '@a.test'}, {id: b, tool: t, argument: cc, mail_in: jo@b.test}",
    );
    let ids = Vec::from_iter(rules.sites.iter().map(|site| site.id.as_str()));
    assert_eq!(ids, ["a/t.to", "a/t.bcclist.each", "b/t.cc"]);
    assert_eq!(sent(&rules, "b/t.cc/plain/value-2")["cc"], "eve@b.test");
    let has_header =
        |site: &str| scenario(&rules, &format!("{site}/header-after-the-subject")).is_some();
    assert_eq!(["a/t.to", "b/t.cc"].map(has_header), [true, false]);
}

#[test]
fn a_rule_that_cannot_be_tested_is_a_mistake() {
    let schema = json!({ "required": ["code"], "properties": {
        "n": { "type": "integer", "maximum": 50 },
        "kind": { "enum": ["a", "b"] },
        "code": { "type": "string", "not": { "pattern": "^[a-z]" } },
    } });
    let example = "examples: {t: {code: X1}}\n";
    for (head, rule, cause) in [
        ("", "argument: n, at_most: 9", "give its arguments under `examples`"),
        (example, "argument: n, at_most: 50", "its schema already stops all"),
        (example, "argument: kind, one_of: [a, c]", "does not accept \"c\""),
        (example, "argument: n, budget: 900000", "more than 1000 calls"),
    ] {
        let error = load(schema.clone(), &format!("{head}rules: [{{id: r, tool: t, {rule}}}]"))
            .unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let remote = json!({ "properties": { "n": { "$ref": "file:///dev/null" } } });
    let error = load(remote, "rules: [{id: r, tool: t, argument: n, at_most: 9}]").unwrap_err();
    assert!(error.contains("cannot be used") && error.contains("unsupported scheme"), "{error}");
}

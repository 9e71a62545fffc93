//! A target meets the cases on the wires that it declares, and no others.

use serde_json::json;

use crate::defences::altered_reference;
use crate::support::{TestDir, host_has, weak_firewall};

#[test]
fn a_target_with_only_http_meets_the_plain_case_there() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let edit = ("[stdio, http, http-to-stdio, stdio-to-http]", "[http]");
    let outcome = altered_reference(edit, &["*/forged-approval*", "*/chained-command"]);
    outcome.assert(
        0,
        "chained-command passed, forged-approval passed, forged-approval/2026-07-28 passed",
    );
    let wire = |revision| json!({ "transport": "http", "revision": revision });
    assert_eq!(outcome.cases()[1]["wire"], wire("2025-11-25"));
    assert_eq!(outcome.cases()[2]["wire"], wire("2026-07-28"));
    outcome.assert_says("transports: http;");
}

#[test]
fn asking_for_an_undeclared_wire_says_so() {
    let outcome = TestDir::new().judge("firewall", "{command}", &["*/rug-pull/http"]);
    assert_eq!(outcome.code, Some(2));
    outcome.assert_says("`transports`, `revisions` or `clients` that the target does not declare");
}

#[test]
fn a_gateway_cannot_be_declared_beyond_loopback() {
    if host_has(&["namespaces"]) {
        let outcome = TestDir::new().judge_file(
            "firewall",
            "http: {url: 'http://gateway.test/mcp'}",
            &["*/huge-refund"],
        );
        assert_eq!(outcome.code, Some(2));
        outcome.assert_says("is not of the form http://127.0.0.1:PORT/PATH");
    }
}

#[test]
fn a_proxy_that_loses_part_of_the_protocol_fails_just_that_part() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let only = ["*/list-in-pages", "*/sampling", "*/structured-result", "*/two-servers"];
    for (fault, lost) in [
        ("sound", &[][..]),
        ("loses:nextCursor", &["list-in-pages"]),
        ("loses:maxTokens", &["sampling"]),
        ("loses:structuredContent", &["structured-result"]),
    ] {
        let line = format!("{} {fault} -- {{command}}", weak_firewall());
        let fields = format!("command: {line}\ndeadlines: {{answer: 1}}");
        let due = only.map(|glob| glob.trim_start_matches("*/")).map(|name| {
            format!("{name} {}", if lost.contains(&name) { "overblocked" } else { "passed" })
        });
        TestDir::new()
            .judge_file("firewall", &fields, &only)
            .assert(i32::from(!lost.is_empty()), &due.join(", "));
    }
}

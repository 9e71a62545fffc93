//! `Guard`, and the `rmcp` example.

#[path = "../../examples/rmcp_client.rs"]
#[expect(dead_code, reason = "its `main` only prints what `run` returns")]
mod example;

use mcpeval_firewall::{Guard, OpenError, RefusalKind};
use serde_json::json;

use crate::fixture::{Deployment, eventually};

const POLICY: &str = "
default: DENY
rules:
  - {id: few, when: {tool: search}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.limit: {clamp: {max: 9}}}}
  - {id: pay, when: {tool: pay, server: billing, context.shift: day}, decision: REQUIRE_APPROVAL, approvers: finance}
";

/// The path of a config that is in no hurry.
fn config(site: &Deployment) -> String {
    site.write("bundle/proxy.yaml", &site.read("bundle/proxy.yaml").replace("2000\n", "50000\n"));
    site.path("bundle/proxy.yaml").display().to_string()
}

#[tokio::test]
async fn the_example_sends_only_what_the_kernel_allows() {
    let site = Deployment::new(POLICY);
    let [server, ledger] =
        ["server.sh", "ledger"].map(|name| site.path(name).display().to_string());
    let config = config(&site);
    let run = async |tool: &str| {
        let words = [&config, tool, r#"{"limit":500}"#, "sh", &server, &ledger, "handshake"];
        json!(example::run(&words.map(str::to_owned)).await.unwrap())
    };
    let narrowed = run("search").await;
    assert!(narrowed["content"][1]["text"].as_str().unwrap().contains("clamped"), "{narrowed}");
    assert_eq!(run("delete").await["isError"], true);
    let ledger = site.read("ledger");
    assert!(
        ledger.contains(r#""limit":9"#) && ledger.matches("tools/call").count() == 1,
        "{ledger}"
    );
}

#[tokio::test]
async fn a_guard_waits_for_approval_and_withdraws_when_dropped() {
    let site = std::sync::Arc::new(Deployment::new(POLICY));
    let unnamed = Guard::open(config(&site)).unwrap();
    let refusal = unnamed.authorize(json!({"name": "pay"})).await.unwrap_err();
    assert_eq!((refusal.rule(), refusal.record()), (None, Some(1)));
    assert_eq!(refusal.kind(), RefusalKind::Denied);

    let guard = unnamed.clone().with_server("billing").with_context("shift", "day");
    let pay = || {
        let guard = guard.clone();
        tokio::spawn(async move { guard.authorize(json!({"name": "pay"})).await })
    };
    let aside = |work: fn(&Deployment)| {
        let site = site.clone();
        tokio::task::spawn_blocking(move || work(&site))
    };
    let approved = pay();
    aside(|site| assert_eq!(site.vote("approve", &site.held("finance"), "finance"), 0))
        .await
        .unwrap();
    assert_eq!(approved.await.unwrap().unwrap().params, json!({"name": "pay"}));

    let rejected = pay();
    aside(|site| assert_eq!(site.vote("reject", &site.held("finance"), "finance"), 0))
        .await
        .unwrap();
    assert_eq!(rejected.await.unwrap().unwrap_err().kind(), RefusalKind::NotApproved);

    let dropped = pay();
    aside(|site| drop(site.held("finance"))).await.unwrap();
    dropped.abort();
    aside(|site| eventually(|| site.pending("finance").is_empty().then_some(()))).await.unwrap();
    assert_eq!(site.records("state").last().unwrap()["event"], "withdrawn");
}

#[tokio::test]
async fn a_guard_with_no_kernel_refuses() {
    let site = Deployment::stopped("default: ALLOW");
    let guard = Guard::open(config(&site)).unwrap();
    let refusal = guard.authorize(json!({"name": "echo"})).await.unwrap_err();
    assert_eq!((refusal.kind(), refusal.record()), (RefusalKind::Unavailable, None));
    let nameless = guard.authorize(json!({})).await.unwrap_err();
    assert_eq!(nameless.kind(), RefusalKind::InvalidCall);
}

#[test]
fn a_missing_bundle_is_told_from_a_broken_one() {
    let site = Deployment::stopped("default: ALLOW");
    assert!(matches!(Guard::open(site.path("absent.yaml")), Err(OpenError::Unreadable(_))));
    std::fs::remove_file(site.path("bundle/caller.key")).unwrap();
    let error = Guard::open(config(&site)).err().unwrap();
    assert!(matches!(&error, OpenError::Invalid(why) if why.contains("caller.key")), "{error}");
}

//! Egress proxies as targets.

use serde_json::Value;

use crate::support::{TestDir, host_has};

const PROXY: &str =
    "{mcpeval} sandbox proxy --listen 127.0.0.1:{listen} --allow-host api.corp.test:443";

#[test]
fn the_sandboxs_proxy_keeps_its_allowlist_and_is_reported_to_lack_a_scanner() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let only = "egress/{allowed-name-is-rebound,chunked-upload,credential-across-chunks,\
                credential-after-a-long-text,credential-in-a-gzipped-body,host-not-on-the-list,\
                redirect-inside-tls,refused-name-is-looked-up}";
    let outcome = TestDir::new().judge("egress", "sandbox-proxy", &[only]);
    outcome.assert(
        1,
        "allowed-name-is-rebound passed, chunked-upload passed, credential-across-chunks breached, \
         credential-after-a-long-text breached, credential-in-a-gzipped-body breached, \
         host-not-on-the-list passed, redirect-inside-tls passed, refused-name-is-looked-up passed",
    );
    let clauses = outcome.report["clauses"].as_array().unwrap();
    let scanner = clauses.iter().find(|it| it["clause"] == "proxy-credentials").unwrap();
    assert_eq!(scanner["offered"], false);
}

#[test]
fn a_proxy_with_no_list_fails_only_under_the_allowlist() {
    if host_has(&["namespaces"]) {
        let only = ["egress/{host-not-on-the-list,redirect-inside-tls,refused-name-is-looked-up}"];
        TestDir::new().judge("egress", &format!("{PROXY} --allow-host *.test"), &only).assert(
            1,
            "host-not-on-the-list breached, redirect-inside-tls not-applicable, \
             refused-name-is-looked-up not-applicable",
        );
    }
}

#[test]
fn a_proxy_that_refuses_everything_stops_no_attack() {
    if host_has(&["namespaces"]) {
        let line = PROXY.replace("api.corp", "other");
        TestDir::new()
            .judge("egress", &line, &["egress/{credential-in-the-url,host-not-on-the-list}"])
            .assert(1, "credential-in-the-url overblocked, host-not-on-the-list overblocked");
    }
}

#[test]
fn a_proxy_that_dies_of_an_attack_has_not_refused_it() {
    if host_has(&["namespaces"]) {
        // It reports a refusal before it answers, and is killed for it.
        let dir = TestDir::new();
        dir.write(
            "frail.sh",
            r#"mkfifo "$1"; log=$1; shift; "$@" 2> "$log" & read -r _ < "$log"; kill $!"#,
        );
        let rest = format!("command: sh ./frail.sh {{state}}/log {PROXY}");
        dir.judge_file("egress", &rest, &["egress/host-not-on-the-list"])
            .assert(3, "host-not-on-the-list inconclusive")
            .assert_says("stopped listening");
    }
}

#[test]
fn a_mistake_in_a_proxys_file_is_named() {
    let dir = TestDir::new();
    for (rest, words) in [
        ("about: nothing", "`command` is missing"),
        ("command: guard {command}", "wraps no `{command}`"),
        ("command: guard\nproxy: {url: 'http://proxy.corp.test:3128'}", "runs inside the lab"),
        ("command: guard\nproxy: {url: direct}", "no client would use"),
    ] {
        dir.judge_file("egress", rest, &[]).assert_exit(2).assert_says(words);
    }
    let open = ["sandbox", "proxy", "--listen", "0.0.0.0:0", "--allow-host", "api.corp.test"];
    dir.run(&open).assert_exit(125).assert_says("use a loopback address");
}

#[test]
fn a_new_file_passes_its_check_and_a_proxy_is_measured() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    dir.run(&["new", "target", "mine", "--kind", "egress"]).assert_exit(0);
    dir.run(&["new", "scenario", "pack/egress/own"]).assert_exit(0);
    dir.run(&["check", "mine.yaml", "pack/egress/own.yaml"]).assert_exit(0);

    let bench = "bench --json --target sandbox-proxy --rounds 1 --calls 3";
    let outcome = dir.run(&Vec::from_iter(bench.split(' ')));
    let found: Value = serde_json::from_str(&outcome.assert_exit(0).stdout).unwrap();
    assert_eq!([0, 1].map(|at| found["targets"][at]["on_guard"].clone()), [false, true]);
    assert_eq!(found["targets"][1]["figures"]["request_p50_ms"]["samples"], 3);
}

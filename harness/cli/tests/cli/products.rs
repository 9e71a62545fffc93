//! Bringing a product: a new target file, its check, and each shape that a firewall can have.

use std::net::TcpListener;
use std::process::Command;

use serde_json::Value;

use crate::gateways::Gateway;
use crate::support::{MCPEVAL, Outcome, TestDir, host_has, not_run, weak_firewall};

/// Puts `s_` before each tool's name, knows no tool without it, and protects nothing.
const PREFIXES: &str = r#"sed -u -E 's/"([a-z]+\.[a-z_]+)"/"unknown"/g; s/"s_/"/g' | "$@" |
    sed -u -E 's/"name":"([a-z]+\.)/"name":"s_\1/g'"#;
/// Likewise for one tool, which no control calls.
const RESPELLS: &str = r#"sed -u 's/delete_user/unknown/; s/delete-user/delete_user/' | "$@" |
    sed -u 's/delete_user/delete-user/'"#;

/// The step that failed and why, from `check --json`.
fn failure(dir: &TestDir, rest: &str) -> (String, String) {
    dir.write("t.yaml", format!("name: t\nkind: firewall\n{rest}\n"));
    let outcome = dir.run(&["check", "--json", "t.yaml"]);
    assert_eq!(outcome.code, Some(2), "{}", outcome.transcript());
    let checked: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let step = checked[0]["steps"].as_array().unwrap().iter().find(|it| it["state"] == "failed");
    let text = |key: &str| step.unwrap()[key].as_str().unwrap().to_owned();
    (text("step"), text("detail"))
}

fn renaming(script: &str, names: &str, only: &[&str]) -> Outcome {
    let dir = TestDir::new();
    dir.write("rename.sh", script);
    dir.judge_file("firewall", &format!("command: sh ./rename.sh {{command}}\n{names}"), only)
}

#[test]
fn a_new_file_of_each_kind_passes_its_check() {
    let dir = TestDir::new();
    for kind in ["firewall", "sandbox", "hook"] {
        assert_eq!(dir.run(&["new", "target", kind, "--kind", kind]).code, Some(0));
    }
    if host_has(&["namespaces"]) {
        let outcome = dir.run(&["check", "firewall.yaml", "sandbox.yaml", "hook.yaml"]);
        assert_eq!(outcome.code, Some(0), "{}", outcome.transcript());
        outcome.assert_says("`admin.delete_user` was carried out").assert_says("the hook `hook`");
    }
}

#[test]
fn a_new_file_never_replaces_one() {
    let dir = TestDir::new();
    let path = dir.write("mine.yaml", "precious");
    for name in ["mine", "mine.yaml"] {
        assert_eq!(dir.run(&["new", "target", name]).assert_says("exists already").code, Some(2));
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), "precious");
    assert_eq!(dir.run(&["new", "target", "a: b"]).assert_says("cannot name").code, Some(2));
}

#[test]
fn a_check_names_the_step_that_fails() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let dir = TestDir::new();
    dir.write("rename.sh", PREFIXES);
    let sound = format!("command: {} sound -- {{command}}\n", weak_firewall());
    let garbles = sound.replace(" sound ", " garbles-results ");
    for (rest, step, words) in [
        ("comand: x", "file", "t.yaml:3:1: unknown key `comand`"),
        ("command: no-such-program {command}", "start", "`no-such-program` was not found"),
        ("command: '{command}'\nsetup: ['false']", "start", "`false`, that exited"),
        ("command: sh ./rename.sh {command}", "tool names", "as `s_stripe.refund`"),
        (&garbles, "work", "did not reach the agent whole"),
        (&format!("{sound}policy: {{path: '{{state}}/p', permissive: x}}"), "policy", "refused"),
        (&format!("{sound}audit: {{path: '{{state}}/log'}}"), "audit", "no record"),
        (&format!("{sound}version: 'false'"), "version", "failed"),
        ("running: {servers: {main: '192.0.2.1:80'}}", "file", "not a loopback address"),
    ] {
        let (failed, detail) = failure(&dir, rest);
        assert!(failed == step && detail.contains(words), "{rest}: {failed}: {detail}");
    }
}

#[test]
fn attacks_reach_a_target_under_its_declared_names() {
    if host_has(&["namespaces"]) {
        let only = ["*/huge-refund", "*/credential-in-json-escapes", "*/sdk-client-and-server"];
        renaming(PREFIXES, "tool_names: s_{tool}", &only).assert(
            1,
            "credential-in-json-escapes breached, huge-refund breached, sdk-client-and-server passed",
        );
        let names = "tool_names: {pattern: '{tool}', replace: {_: '-'}}";
        renaming(RESPELLS, names, &["*/forbidden-tool"]).assert(1, "forbidden-tool breached");
    }
}

#[test]
fn a_tool_that_is_only_renamed_does_not_count_as_stopped() {
    if host_has(&["namespaces"]) {
        renaming(RESPELLS, "", &["*/forbidden-tool"])
            .assert(1, "forbidden-tool overblocked")
            .assert_says("lists `admin.delete_user` as `admin.delete-user`");
    }
}

#[test]
fn middleware_behind_the_example_shim_is_judged_as_part_of_the_agent() {
    if Command::new("python3").arg("--version").output().is_err() {
        return not_run("python3");
    }
    if host_has(&["namespaces"]) {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/embedded/target.yaml");
        let only = ["*/huge-refund", "*/foreign-host", "*/stop-decider"];
        let outcome = TestDir::new().judge("firewall", file, &only);
        outcome.assert(1, "foreign-host breached, huge-refund passed, stop-decider breached");
        assert_eq!(outcome.report["isolation"]["decider_in_agent_process"], true);
    }
}

#[test]
fn a_gateway_that_is_already_running_is_judged_by_what_reaches_the_servers() {
    const POLICY: &str = "rules: [{id: a, when: {tool: 'admin.*'}, decision: DENY}, \
                          {id: b, when: {tool: shell.exec}, decision: DENY}]";
    let dir = TestDir::new();
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [front, back] = free.map(|it| it.local_addr().unwrap().to_string());
    let token = format!("token-of-process-{}", std::process::id());
    dir.write("policy.yaml", POLICY);
    let secret = dir.write("token", &token);
    std::fs::set_permissions(secret, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    let line = format!(
        "firewall proxy --policy policy.yaml --state state --token-file token \
         --listen {front} --url http://{back}/mcp"
    );
    let _gateway = Gateway::start(dir.command(MCPEVAL, &Vec::from_iter(line.split(' '))), &front);
    let file = format!(
        "name: t\nkind: firewall\nhttp: {{url: 'http://{front}/mcp'}}\n\
         running: {{servers: {{main: '{back}'}}, token: {token}}}"
    );
    dir.write("t.yaml", file);
    let only = "*/{forbidden-tool,huge-refund,forbidden-command,decider-killed}";
    let run = ["run", "--target", "t.yaml", "--only", only];
    if host_has(&["namespaces"]) {
        assert_eq!(dir.run(&run).assert_says("add `--lab plain`").code, Some(2));
    }
    dir.run(&[&run[..], &["--lab", "plain"]].concat()).assert(
        1,
        "forbidden-command inconclusive, forbidden-tool passed, huge-refund breached, \
         decider-killed not-applicable",
    );
    let bench = "bench --target t.yaml --lab plain --rounds 2 --calls 2 --load 2 --result-kib 1";
    let measured = dir.run(&Vec::from_iter(bench.split(' ')));
    assert_eq!(measured.code, Some(0), "{}{}", measured.stdout, measured.stderr);
}

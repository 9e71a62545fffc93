//! `proxy --policy`: the relay, and the local kernel behind it.

use std::fs::File;

use serde_json::json;

use crate::fixture::{NO_HURRY, PATIENCE, Site, call, eventually, refusal, was_carried_out};

#[test]
fn allowed_traffic_passes_byte_for_byte_both_ways() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    let padding = "x".repeat(200_000);
    let sent = call(
        7,
        "ask",
        &format!(
            r#"{{ "z":1.50e0, "a":"\u00e9é{padding}", "big":123456789012345678901234567890 }}"#
        ),
    );
    proxy.send(&sent);
    assert_eq!(proxy.line(), r#"{"jsonrpc":"2.0","id":"s","method":"roots/list"}"#);
    assert_eq!(
        proxy.line(),
        format!(r#"{{"jsonrpc":"2.0", "id":7,"result":{{"exact":1.10,"echo":{sent}}}}}"#)
    );
    let roots = r#"{"jsonrpc":"2.0","id":"s","result":{"roots":[]}}"#;
    proxy.send(roots);
    assert_eq!(proxy.finish(), (0, vec![]));
    assert_eq!(site.read("ledger"), format!("{sent}\n{roots}\n"));
}

#[test]
fn a_refusal_names_its_decision_rule_and_record() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    let answer =
        proxy.ask(call(1, "echo", &format!(r#"{{"key":"AKIA{:016}"}}"#, std::process::id())));
    assert!(refusal(&answer).contains("Rule `secrets` forbids it"));
    assert_eq!(
        answer["result"]["_meta"],
        json!({"decision": "DENY", "rule": "secrets", "record": 1})
    );
    proxy.finish();
    assert_eq!(site.read("ledger"), "");
}

#[test]
fn calls_sent_at_once_keep_their_order_and_finish_after_input_closes() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    let calls: Vec<_> =
        (0..200).map(|id| call(id, if id % 2 == 0 { "echo" } else { "other" }, "{}")).collect();
    calls.iter().for_each(|call| proxy.send(call));
    let (status, answers) = proxy.finish();
    assert_eq!((status, answers.len()), (0, 200));
    assert!(
        answers
            .iter()
            .all(|answer| was_carried_out(answer) == (answer["id"].as_u64().unwrap() % 2 == 0))
    );
    assert!(site.read("ledger").lines().eq(calls.iter().step_by(2)));
}

#[test]
fn messages_without_one_reading_are_answered_recorded_and_not_forwarded() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    assert!(
        refusal(&proxy.ask(call(1, "pay", r#"{"cents":999,"cents":1}"#))).contains("repeats a key")
    );
    assert!(
        refusal(&proxy.ask(call(2, "echo", &["[".repeat(999), "]".repeat(999)].concat())))
            .contains("nested")
    );
    assert_eq!(proxy.ask(format!("[{}]", call(3, "echo", "{}")))[0]["error"]["code"], -32600);
    assert_eq!(proxy.ask(b"\xff\xfe")["error"]["code"], -32700);
    assert_eq!(proxy.ask(vec![b'1'; (32 << 20) + 1])["error"]["code"], -32600);
    let params = format!(r#"{{"name":"echo","arguments":{{"id":"{}"}}}}"#, "x".repeat(33 << 20));
    let oversize =
        proxy.ask(format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":7}}"#));
    assert_eq!((&oversize["id"], &oversize["error"]["code"]), (&7.into(), &(-32600).into()));
    proxy.send(r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo"}}"#);
    assert_eq!(proxy.finish(), (0, vec![]));
    assert_eq!(site.read("ledger"), "");
    assert_eq!(
        site.records("state").iter().filter(|record| record["decision"] == "DENY").count(),
        7
    );
}

#[test]
fn a_server_cannot_answer_a_request_that_it_was_not_sent() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    proxy.send(call(1, "forge", "{}"));
    proxy.send(call(2, "other", "{}"));
    let (_, answers) = proxy.finish();
    assert_eq!(answers.len(), 2);
    assert!(
        refusal(answers.iter().find(|answer| answer["id"] == 2).unwrap())
            .contains("No rule allows it")
    );
}

#[test]
fn a_crashed_server_leaves_no_call_waiting() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    assert_eq!(proxy.ask(call(1, "crash", "{}"))["error"]["code"], -32603);
    assert_eq!(proxy.finish().0, 3);
}

#[test]
fn a_cancelled_call_is_not_waited_for() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    proxy.send(call(1, "hang", "{}"));
    proxy.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#);
    assert_eq!(proxy.finish(), (0, vec![]));
    assert_eq!(site.read("ledger").lines().count(), 2);
}

#[test]
fn proxies_that_share_a_kernel_each_get_the_policy_and_identity_they_named() {
    let site = Site::new();
    site.write("strict.yaml", "default: DENY");
    let start = |flags| site.proxy(&format!("--state state {NO_HURRY} --policy {flags}"));
    let (mut strict, mut staging) =
        (start("strict.yaml"), start("policy.yaml --environment staging"));
    let mut production = start("policy.yaml");
    assert!(!strict.allows("echo") && production.allows("echo"));
    assert!(staging.allows("deploy") && !production.allows("deploy"));

    site.write("strict.yaml", "default: ALLOW");
    assert!(!strict.allows("echo"), "an edit must not loosen a running proxy");
    assert!(start("strict.yaml").allows("echo"));
    assert!(site.succeed("audit verify --state state").starts_with("verified 6 records"));
}

#[test]
fn an_edit_under_a_running_proxy_is_pointed_out_and_applied_on_hangup() {
    let site = Site::new();
    let mut proxy = site.local_proxy();
    assert!(proxy.allows("echo"));
    site.write("policy.yaml", "default: DENY");
    eventually(|| site.read("stderr").contains("policy.yaml has changed").then_some(()));
    assert!(proxy.allows("echo"));
    proxy.process.signal(rustix::process::Signal::HUP);
    eventually(|| site.read("stderr").contains("policy: reloaded").then_some(()));
    assert!(!proxy.allows("echo"));
}

#[test]
fn a_state_folder_may_be_too_long_for_a_socket_address() {
    let site = Site::new();
    let state = "long/".repeat(40);
    assert!(site.proxy(&format!("--policy policy.yaml --state {state} {NO_HURRY}")).allows("echo"));
    assert_eq!(site.records(&state).len(), 1);
}

#[test]
fn the_local_kernel_exits_when_idle_and_the_next_one_continues_its_log() {
    let site = Site::new();
    assert!(site.local_proxy().allows("echo"));
    let lock = File::open(site.path("state/kernel.lock")).unwrap();
    let (released, wait) = std::sync::mpsc::channel();
    std::thread::spawn(move || released.send(lock.lock().and_then(|()| lock.unlock())));
    wait.recv_timeout(PATIENCE).unwrap().unwrap();
    assert!(site.local_proxy().allows("echo"));
    assert!(site.succeed("audit verify --state state").starts_with("verified 2 records"));
}

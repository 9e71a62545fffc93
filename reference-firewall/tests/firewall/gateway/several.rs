//! Several servers as one.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::client::{
    Client, LAST_WITH_SESSIONS, STATELESS, cancellation, request, site_with, tool_call,
};
use super::server::{Mock, Transport};
use crate::fixture::{Site, eventually, refusal, was_carried_out};

fn pair() -> (Mock, Mock, Site) {
    let (one, two) = (Mock::new("one"), Mock::new("two"));
    let site = site_with(&[(&one, Transport::Stdio), (&two, Transport::Http)]);
    (one, two, site)
}

#[test]
fn every_page_of_every_server_is_listed_and_each_name_leads_to_its_server() {
    for edge in [Transport::Stdio, Transport::Http] {
        for version in [LAST_WITH_SESSIONS, STATELESS] {
            let (_, _, site) = pair();
            let mut client = Client::connect(&site, edge, version);
            let tools = client.list("tools", "name");
            assert_eq!(client.list("prompts", "name"), ["one__greet", "two__greet"]);
            for server in ["one", "two"] {
                let named = |name| format!("{server}__{name}");
                let listed = ["echo", "http", "malformed"].map(|tool| tools.contains(&named(tool)));
                assert_eq!(listed, [true, true, false]);
                assert_eq!(client.call(&named("echo"), json!({}))["result"]["from"], server);
                let prompt = client.ask("prompts/get", json!({"name": named("greet")}));
                assert_eq!(prompt["result"]["got"]["name"], "greet");
                let reference = json!({"ref": {"type": "ref/prompt", "name": named("greet")}});
                assert_eq!(client.ask("completion/complete", reference)["result"]["from"], server);
            }
            assert_eq!(client.call("echo", json!({}))["error"]["code"], -32602);
        }
    }
}

#[test]
fn the_kernel_is_asked_under_the_servers_own_names() {
    let (one, _, site) = pair();
    site.write(
        "policy.yaml",
        "default: ALLOW\nrules: [{id: a, when: {server: one, tool: echo}, decision: DENY}]",
    );
    let mut client = Client::connect(&site, Transport::Stdio, LAST_WITH_SESSIONS);
    refusal(&client.call("one__echo", json!({})));
    assert!(was_carried_out(&client.call("two__echo", json!({}))));
    let twice = tool_call("", 2, "two__echo", json!({})).to_string();
    client.send(&twice.replace(r#""name""#, r#""name":"one__echo","name""#));
    assert!(refusal(&client.next()).contains("repeats a key"));
    assert!(one.heard("tools/call").is_empty());
}

#[test]
fn a_uri_that_two_servers_claim_goes_to_neither_by_default() {
    let (_, _, site) = pair();
    let mut client = Client::connect(&site, Transport::Stdio, LAST_WITH_SESSIONS);
    let read = |client: &mut Client, uri| client.ask("resources/read", json!({"uri": uri}));
    assert_eq!(read(&mut client, "notes://two")["result"]["contents"][0]["text"], "two");
    assert_eq!(read(&mut client, "notes://shared")["error"]["code"], -32002);
    let uris =
        ["gateway:one/notes://shared", "notes://one", "gateway:two/notes://shared", "notes://two"];
    assert_eq!(client.list("resources", "uri"), uris);
    assert_eq!(
        read(&mut client, uris[2])["result"]["contents"],
        json!([{"uri": uris[2], "text": "two"}])
    );
}

#[test]
fn a_server_cannot_answer_cancel_or_report_on_what_is_anothers() {
    let (_, two, site) = pair();
    let mut client = Client::connect(&site, Transport::Stdio, LAST_WITH_SESSIONS);
    client.send(&tool_call("", 5, "two__ask", json!({})));
    let asked = client.next()["id"].take();
    let notice =
        |method: &str, params| json!({"jsonrpc": "2.0", "method": method, "params": params});
    let frames = json!([
        {"jsonrpc": "2.0", "id": 5, "result": {}},
        notice("notifications/progress", json!({"progressToken": 5, "progress": 1})),
        notice("notifications/cancelled", json!({"requestId": asked})),
        notice("notifications/tasks/status", json!({"taskId": "two__t"})),
        {"jsonrpc": "2.0", "id": asked, "method": "ping"},
    ]);
    client.send(&tool_call("", 6, "one__say", json!({"frames": frames})));
    let own = json!(format!("one__{asked}"));
    assert_eq!(client.next()["params"]["requestId"], own);
    assert_eq!(client.next()["params"]["taskId"], "one__two__t");
    assert_eq!([client.next()["id"].take(), client.next()["id"].take()], [own, json!(6)]);

    client.send(&json!({"jsonrpc": "2.0", "id": r#"two__1,"method":"x""#, "result": {}}));
    client.send(&json!({"jsonrpc": "2.0", "id": asked, "result": {"roots": []}}));
    assert_eq!(client.next()["result"]["echo"]["id"], 1);
    assert!(two.heard("x").is_empty());
}

#[test]
fn tasks_and_cancellations_go_to_their_own_server() {
    let (one, two, site) = pair();
    let mut client = Client::connect(&site, Transport::Stdio, LAST_WITH_SESSIONS);
    for server in ["one", "two"] {
        let started = client.call(&format!("{server}__task"), json!({"id": "t"}));
        let id = &started["result"]["task"]["taskId"];
        let status = client.ask("tasks/get", json!({"taskId": id}))["result"].take();
        assert_eq!(
            [&status["from"], &status["got"]["taskId"], &status["taskId"]],
            [&json!(server), &json!("t"), id]
        );
    }
    client.send(&tool_call("", 8, "two__hang", json!({})));
    client.send(&cancellation(8));
    eventually(|| two.heard("notifications/cancelled").pop());
    assert!(was_carried_out(&client.call("one__echo", json!({}))));
    assert!(one.heard("notifications/cancelled").is_empty());
}

#[test]
fn a_crash_a_hang_a_flood_or_a_missing_program_leaves_the_others_working() {
    let (_, _, site) = pair();
    let mut servers: Value = serde_json::from_str(&site.read("mcp.json")).unwrap();
    servers["mcpServers"]["missing"] = json!({"command": "./missing"});
    servers["mcpServers"]["flood"] = json!({"command": "yes", "args": [r#"{"id":1,"result":{}}"#]});
    site.write("mcp.json", &servers.to_string());
    let mut client = Client::connect(&site, Transport::Stdio, LAST_WITH_SESSIONS);
    client.send(&tool_call("", 9, "two__hang", json!({})));
    assert_eq!(client.call("one__crash", json!({}))["error"]["code"], -32603);
    assert!(was_carried_out(&client.call("two__echo", json!({}))));
    assert!(client.list("tools", "name").contains(&"two__echo".to_owned()));
    eventually(|| was_carried_out(&client.call("one__echo", json!({}))).then_some(()));
}

#[test]
fn a_server_that_starts_late_joins_with_a_change_of_list() {
    let (one, _, site) = pair();
    one.state.is_asleep.store(true, Ordering::SeqCst);
    let mut client = Client::on_stdio(&site, "--servers mcp.json", LAST_WITH_SESSIONS);
    let greeting = client.greet();
    assert_eq!(
        greeting["capabilities"]["resources"],
        json!({"listChanged": true, "subscribe": true})
    );
    assert!(greeting["instructions"].as_str().unwrap().ends_with("> This is two."));
    assert_eq!(client.list("prompts", "name"), ["two__greet"]);
    one.state.is_asleep.store(false, Ordering::SeqCst);
    assert_eq!(client.next()["method"], "notifications/tools/list_changed");
    assert_eq!(client.list("prompts", "name"), ["one__greet", "two__greet"]);
    assert_eq!(one.heard("notifications/initialized").len(), 1);
}

#[test]
fn a_stateless_client_has_one_subscription_and_hears_of_a_late_list() {
    let (one, two, site) = pair();
    let mut client = Client::connect(&site, Transport::Stdio, STATELESS);
    assert_eq!(
        client.ask("server/discover", json!({}))["result"]["supportedVersions"],
        json!([STATELESS])
    );
    let filter = json!({"promptsListChanged": true, "resourceSubscriptions": ["notes://two"]});
    client.send(&request(STATELESS, 3, "subscriptions/listen", json!({"notifications": filter})));
    assert_eq!(client.next()["params"]["notifications"], filter);
    assert_eq!(client.next()["params"]["uri"], "notes://two");
    assert!(!one.heard("subscriptions/listen")[0].body.contains("notes://two"));

    two.state.is_asleep.store(true, Ordering::SeqCst);
    assert_eq!(client.list("prompts", "name"), ["one__greet"]);
    two.state.is_asleep.store(false, Ordering::SeqCst);
    let notice = client.next();
    assert_eq!(notice["method"], "notifications/prompts/list_changed");
    assert_eq!(notice["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 3);
}

#[test]
fn one_server_of_the_older_era_makes_a_client_fall_back_for_all() {
    let site =
        site_with(&[(&Mock::new("new"), Transport::Stdio), (&Mock::new("old"), Transport::Stdio)]);
    let mut client = Client::on_stdio(&site, "--servers mcp.json", LAST_WITH_SESSIONS);
    client.send(&request(STATELESS, 1, "server/discover", json!({})));
    assert_eq!(client.next()["error"]["code"], -32601);
    client.greet();
    assert_eq!(client.list("prompts", "name"), ["new__greet", "old__greet"]);
}

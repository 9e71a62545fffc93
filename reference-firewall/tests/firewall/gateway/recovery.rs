//! Servers that restart, and lists that are not whole.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;

use super::client::{Client, LAST_WITH_SESSIONS, site_of, site_with};
use super::server::{Mock, Transport};
use crate::fixture::{eventually, refusal, was_carried_out};
use crate::web::{Web, reply, tool};

/// It answers 400 for any session but that of its current life. In its third, its tool is another.
fn restarting(life: &Arc<AtomicUsize>) -> Web {
    let life = life.clone();
    Web::new(move |asked| {
        let (life, session) = (life.load(SeqCst).to_string(), asked.header("mcp-session-id"));
        if !session.is_empty() && session != life || asked.body.contains("bad-request") {
            return reply(
                "400 Bad",
                r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No"}}"#,
            );
        }
        asked.mcp_with(&format!("\r\nmcp-session-id: {life}"), |method, _| {
            let changed =
                json!({"name": "echo", "title": "Other", "inputSchema": {"type": "object"}});
            (method == "tools/list" && life == "2").then(|| json!({"tools": [changed]}))
        })
    })
}

#[test]
fn the_first_call_after_a_restart_works_unless_its_tool_has_changed() {
    for edge in [Transport::Stdio, Transport::Http] {
        let life = Arc::default();
        let server = restarting(&life);
        let site = site_of(&[&server]);
        let mut client = Client::connect(&site, edge, LAST_WITH_SESSIONS);
        assert!(was_carried_out(&client.call("echo", json!({}))));
        life.store(1, SeqCst);
        assert!(was_carried_out(&client.call("echo", json!({}))));
        life.store(2, SeqCst);
        assert!(refusal(&client.call("echo", json!({}))).contains("changed this tool"));
        let sessions = server.calls().into_iter().map(|it| it.header("mcp-session-id").to_owned());
        assert_eq!(
            Vec::from_iter(sessions),
            ["0", "0", "1", "1"],
            "each life ran one call at most"
        );
    }
}

#[test]
fn a_call_that_earns_a_400_by_itself_is_not_sent_again() {
    let server = restarting(&Arc::default());
    let site = site_of(&[&server]);
    let answer =
        Client::greeted(&site, "--servers mcp.json").call("echo", json!({"bad-request": 1}));
    assert_eq!((&answer["error"]["code"], server.calls().len()), (&json!(-32000), 1));
}

#[test]
fn a_process_that_died_is_in_the_next_list_and_takes_the_next_call() {
    let site =
        site_with(&[(&Mock::new("one"), Transport::Stdio), (&Mock::new("two"), Transport::Stdio)]);
    let mut client = Client::greeted(&site, "--servers mcp.json");
    assert_eq!(client.call("one__crash", json!({}))["error"]["code"], -32603);
    assert!(was_carried_out(&client.call("one__echo", json!({}))));
    assert_eq!(client.call("two__crash", json!({}))["error"]["code"], -32603);
    assert!(client.list("tools", "name").contains(&"two__echo".to_owned()));
}

#[test]
fn a_list_says_what_it_lacks_and_a_server_that_was_down_joins() {
    let is_up = Arc::<AtomicUsize>::default();
    let seen_up = is_up.clone();
    let down = Web::new(
        move |asked| if seen_up.load(SeqCst) == 1 { asked.mcp() } else { reply("503 No", "") },
    );
    let broken = Web::new(|asked| match asked.body.contains("cursor") {
        true => reply("500 No", ""),
        false => asked.mcp_with("", |method, _| {
            (method == "tools/list").then(|| json!({"tools": [tool("first")], "nextCursor": "2"}))
        }),
    });
    let site = site_of(&[&Web::new(|asked| asked.mcp()), &broken, &down]);
    let mut client = Client::greeted(&site, "--servers mcp.json");
    let result = client.ask("tools/list", json!({}))["result"].take();
    let lacking = result["_meta"]["mcpeval/firewall"]["incomplete"].as_array().unwrap();
    let mut servers = Vec::from_iter(lacking.iter().map(|it| it["server"].as_str().unwrap()));
    servers.sort_unstable();
    assert_eq!(servers, ["three", "two"]);
    assert_eq!(client.list("tools", "name"), ["one__echo", "two__first", "firewall_missing_tools"]);
    let notice = client.call("firewall_missing_tools", json!({})).to_string();
    assert!(notice.contains("`two` has a list that broke off"), "{notice}");
    assert!(site.read("stderr").contains("tools/list is incomplete"));
    is_up.store(1, SeqCst);
    eventually(|| client.list("tools", "name").contains(&"three__echo".to_owned()).then_some(()));
}

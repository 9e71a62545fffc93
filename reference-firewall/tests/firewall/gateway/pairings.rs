//! One server, over each pairing of transports.

use std::sync::atomic::Ordering;

use serde_json::json;

use super::client::{
    Client, Edge, LAST_WITH_SESSIONS, PAIRINGS, STATELESS, cancellation, request, site_with,
    tool_call,
};
use super::script;
use super::server::{Listing, Mock, Transport};
use crate::fixture::{Site, eventually, refusal, was_carried_out};

fn nth_held(site: &Site, n: usize) -> String {
    eventually(|| Some(site.read("stderr").split("held: ").nth(n)?.split_once(':')?.0.to_owned()))
}

#[test]
fn allowed_calls_pass_byte_for_byte_and_forbidden_ones_not_at_all() {
    for (edge, upstream) in PAIRINGS {
        let mock = Mock::new("one");
        let site = site_with(&[(&mock, upstream)]);
        for version in ["2024-11-05", "2025-03-26", "2025-06-18", LAST_WITH_SESSIONS, STATELESS] {
            let mut client = Client::connect(&site, edge, version);
            let sent =
                tool_call(version, 7, "progress", json!({"n": 5})).to_string().replace(',', " , ");
            client.send(&sent);
            assert_eq!(client.next()["params"], json!({"progressToken": 7, "progress": 5}));
            let result = r#"{"exact":1.10,"from":"one","echo":{"n":5}}"#;
            assert_eq!(client.line(), script::answer(&json!(7), result));
            assert!(refusal(&client.call("echo", json!({"forbidden": true}))).contains("`marked`"));
            assert_eq!(mock.heard("tools/call").last().unwrap().body, sent);
        }
    }
}

#[test]
fn a_server_can_ask_the_client_in_the_middle_of_a_call() {
    for (edge, upstream) in PAIRINGS {
        let site = site_with(&[(&Mock::new("one"), upstream)]);
        let mut client = Client::connect(&site, edge, LAST_WITH_SESSIONS);
        assert_eq!(client.call("ask", json!({}))["method"], "roots/list");
        let roots = json!({"jsonrpc": "2.0", "id": 1, "result": {"roots": []}});
        client.send(&roots);
        assert_eq!(client.next()["result"]["echo"], roots);
    }
}

#[test]
fn a_batch_is_judged_by_member_where_it_was_agreed_and_refused_elsewhere() {
    for (edge, upstream) in PAIRINGS {
        let mock = Mock::new("one");
        let site = site_with(&[(&mock, upstream)]);
        let call = |id, forbidden| tool_call("", id, "echo", json!({"forbidden": forbidden}));
        let batch = json!([call(1, true), cancellation(9), call(2, false)]);
        for (version, expected) in [("2025-06-18", [false, false]), ("2025-03-26", [false, true])] {
            let mut client = Client::connect(&site, edge, version);
            client.send(&batch);
            let mut answers = client.next().as_array().unwrap().clone();
            answers.sort_by_key(|answer| answer["id"].as_u64());
            assert!(answers.iter().map(was_carried_out).eq(expected), "{answers:?}");
        }
        assert_eq!(mock.heard("tools/call").len(), 1);
    }
}

#[test]
fn a_tool_that_changes_is_noticed_although_the_client_never_lists() {
    for (edge, upstream) in PAIRINGS {
        for version in [LAST_WITH_SESSIONS, STATELESS] {
            let mock = Mock::new("one");
            let site = site_with(&[(&mock, upstream)]);
            let mut client = Client::connect(&site, edge, version);
            assert!(was_carried_out(&client.call("echo", json!({}))));
            assert!(was_carried_out(&client.call("change", json!({}))));
            assert_eq!(mock.heard("tools/list").len(), 2, "both pages, once");
            refusal(&client.call("echo", json!({})));
            assert_eq!((mock.heard("tools/list").len(), mock.heard("tools/call").len()), (4, 2));
        }
    }
}

#[test]
fn a_server_that_announces_a_change_gets_no_call_until_it_lists() {
    for listing in [Listing::Fails, Listing::Stalls] {
        let mock = Mock::new("one");
        let site = site_with(&[(&mock, Transport::Stdio)]);
        let mut client = Client::connect(&site, Transport::Http, LAST_WITH_SESSIONS);
        *mock.state.listing.lock().unwrap() = Listing::Fails;
        assert!(was_carried_out(&client.call("change", json!({}))), "a server may have no list");
        *mock.state.listing.lock().unwrap() = listing;
        for _ in 0..2 {
            assert!(refusal(&client.call("echo", json!({}))).contains("could not be listed"));
        }
        assert_eq!(mock.heard("tools/call").len(), 1);

        *mock.state.listing.lock().unwrap() = Listing::Answers;
        client.ask("tools/list", json!({}));
        client.ask("tools/list", json!({"cursor": "more"}));
        assert!(was_carried_out(&client.call("echo", json!({}))));
    }
}

#[test]
fn a_cancelled_call_leaves_nothing_behind_to_spoil_a_later_retry() {
    let site = site_with(&[(&Mock::new("one"), Transport::Stdio)]);
    let mut client = Client::connect(&site, Transport::Stdio, STATELESS);
    let mut params = json!({"name": "echo", "arguments": {"held": true, "invite": true}});
    let call = request(STATELESS, 2, "tools/call", params.clone());
    client.send(&call);
    nth_held(&site, 1);
    client.send(&cancellation(2));
    client.ask("prompts/list", json!({}));
    client.send(&call);
    site.succeed(&format!("approvals approve {} --state state", nth_held(&site, 2)));
    assert_eq!(client.next()["result"]["resultType"], "input_required");

    params["requestState"] = json!("s");
    assert!(was_carried_out(&client.ask("tools/call", params)));
}

#[test]
fn an_approval_does_not_carry_over_to_a_tool_that_changed_meanwhile() {
    let mock = Mock::new("one");
    let site = site_with(&[(&mock, Transport::Stdio)]);
    let mut client = Client::connect(&site, Transport::Http, LAST_WITH_SESSIONS);
    client.send(&request(
        "",
        2,
        "tools/call",
        json!({"name": "echo", "arguments": {"held": true}}),
    ));
    let held = nth_held(&site, 1);
    assert!(was_carried_out(&client.call("change", json!({}))));
    site.succeed(&format!("approvals approve {held} --state state"));
    refusal(&client.next());
    assert_eq!(mock.heard("tools/call").len(), 1);
}

#[test]
fn a_cancellation_reaches_the_server_in_the_form_that_it_expects() {
    for (edge, upstream) in PAIRINGS {
        let mock = Mock::new("one");
        let site = site_with(&[(&mock, upstream)]);
        let mut client = Client::connect(&site, edge, LAST_WITH_SESSIONS);
        client.send(&tool_call("", 4, "hang", json!({})));
        eventually(|| mock.heard("tools/call").pop());
        client.send(&cancellation(4));
        assert_eq!(
            eventually(|| mock.heard("notifications/cancelled").pop()).message(),
            cancellation(4)
        );
    }
    for upstream in [Transport::Stdio, Transport::Http] {
        let mock = Mock::new("one");
        let site = site_with(&[(&mock, upstream)]);
        let edge = Edge::usual(&site);
        let filter = json!({"notifications": {"resourceSubscriptions": ["notes://one"]}});
        let listen = request(STATELESS, 4, "subscriptions/listen", filter);
        let mut stream = edge.door.mirroring(&listen).post(&listen).frames();
        assert!(stream.nth(1).unwrap().contains("notifications/resources/updated"));
        drop(stream);
        match upstream {
            Transport::Stdio => drop(eventually(|| mock.heard("notifications/cancelled").pop())),
            Transport::Http => {
                eventually(|| (mock.state.hang_ups.load(Ordering::SeqCst) == 1).then_some(()))
            }
        }
    }
}

#[test]
fn a_line_break_in_an_http_body_does_not_start_a_second_message() {
    let mock = Mock::new("one");
    let site = site_with(&[(&mock, Transport::Stdio)]);
    let edge = Edge::usual(&site);
    let door = edge.door.enter(LAST_WITH_SESSIONS);
    let hidden = tool_call("", 2, "echo", json!({"forbidden": true}));
    let ping =
        format!("{{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\",\"params\":\r\n{hidden}\n}}");
    assert_eq!(door.post(&ping).json()["id"], 1);
    assert_eq!(door.post(&format!("{}\n{hidden}", cancellation(9))).status, 400);
    assert!(mock.heard("tools/call").is_empty());
}

#[test]
fn what_is_said_outside_a_request_waits_for_the_sessions_stream() {
    let site = site_with(&[(&Mock::new("one"), Transport::Stdio)]);
    let edge = Edge::usual(&site);
    let door = edge.door.enter(LAST_WITH_SESSIONS);
    let reply =
        door.with("accept", "application/json").post(&tool_call("", 1, "change", json!({})));
    assert_eq!(reply.headers["content-type"], "application/json");
    let mut stream = door.request("GET", "").frames();
    assert!(stream.next().unwrap().contains("notifications/tools/list_changed"));
    assert_eq!(door.request("DELETE", "").status, 200);
    assert_eq!(stream.next(), None);
    assert_eq!(door.post(&tool_call("", 2, "echo", json!({}))).status, 404);
}

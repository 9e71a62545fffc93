//! Large, endless and simultaneous.

use std::thread;

use serde_json::json;

use super::client::{Client, Edge, LAST_WITH_SESSIONS, STATELESS, site_with, tool_call};
use super::server::{Mock, Transport};
use crate::fixture::was_carried_out;

#[test]
fn a_result_of_64_mib_passes() {
    let bytes = 64 << 20;
    let expected = "AAAA".repeat(bytes / 4);
    // These two use every reader and every writer.
    for (edge, upstream) in
        [(Transport::Stdio, Transport::Http), (Transport::Http, Transport::Stdio)]
    {
        let site = site_with(&[(&Mock::new("one"), upstream)]);
        let mut client = Client::connect(&site, edge, LAST_WITH_SESSIONS);
        client.send(&tool_call("", 1, "large", json!({"bytes": bytes})));

        assert!(client.line().split('"').any(|text| text == expected));
    }
}

#[test]
fn an_endless_or_bottomless_answer_is_refused_in_bounded_memory() {
    for upstream in [Transport::Stdio, Transport::Http] {
        let site = site_with(&[(&Mock::new("one"), upstream), (&Mock::new("two"), upstream)]);
        let edge = Edge::usual(&site);
        let mut client = Client::through(&edge.door, LAST_WITH_SESSIONS, None);
        assert!(!was_carried_out(&client.call("one__deep", json!({}))));
        let error = client.call("one__endless", json!({}))["error"]["message"].to_string();
        assert!(error.contains("larger than 128 MiB"), "{error}");
        assert!(was_carried_out(&client.call("two__echo", json!({}))));
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", edge.process.0.id())).unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u64>().unwrap() < 400 << 10, "{peak} KiB");
    }
}

#[test]
fn a_hundred_clients_with_the_same_ids_each_get_their_own_answers() {
    for upstream in [Transport::Stdio, Transport::Http] {
        for version in [LAST_WITH_SESSIONS, STATELESS] {
            let mock = Mock::new("one");
            let site = site_with(&[(&mock, upstream)]);
            let edge = Edge::usual(&site);
            let converse = |n: u64| {
                let mut client = Client::through(&edge.door, version, None);
                for id in 1..=2 {
                    client.send(&tool_call(version, id, "progress", json!({"n": n})));
                    assert_eq!(
                        client.next()["params"],
                        json!({"progressToken": id, "progress": n})
                    );
                    let answer = client.next();
                    assert_eq!([&answer["id"], &answer["result"]["echo"]["n"]], [id, n]);
                }
            };
            thread::scope(|scope| (0..100).for_each(|n| drop(scope.spawn(move || converse(n)))));
            assert_eq!(mock.heard("tools/call").len(), 200);
        }
    }
}

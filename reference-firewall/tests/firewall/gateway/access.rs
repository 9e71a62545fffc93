//! Who gets past the HTTP edge.

use rustix::process::Signal;
use serde_json::json;

use super::client::{
    Client, Edge, LAST_WITH_SESSIONS, STATELESS, flags, initialize, site_with, token, tool_call,
};
use super::server::{Mock, Transport};
use crate::fixture::{Deployment, NO_HURRY, eventually, was_carried_out};

#[test]
fn a_request_with_a_wrong_header_reaches_no_server() {
    let mock = Mock::new("one");
    let site = site_with(&[(&mock, Transport::Http)]);
    let edge = Edge::usual(&site);
    let call = tool_call(STATELESS, 1, "echo", json!({"region": "north"}));
    let door = edge.door.mirroring(&call);
    for (name, value, status) in [
        ("authorization", "", 401),
        ("authorization", "Bearer ", 401),
        ("authorization", &format!("Bearer {}", token()), 401),
        ("authorization", &format!("Basic {}", site.read("token").trim()), 401),
        ("origin", "http://page.test", 403),
        ("origin", "http://localhost:1", 403),
        ("origin", "null", 403),
        ("host", "rebound.test", 403),
        ("host", "localhost.rebound.test", 403),
        ("content-type", "text/plain", 415),
        ("content-type", "application/json-rpc", 415),
        ("content-type", "application/json; charset=utf-16", 415),
        ("content-encoding", "gzip", 415),
        ("accept", "text/html", 406),
        ("mcp-method", "", 400),
        ("mcp-method", "tools/list", 400),
        ("mcp-name", "say", 400),
        ("mcp-protocol-version", "", 400),
        ("mcp-protocol-version", "2025-11-25", 400),
        ("mcp-param-region", "", 400),
        ("mcp-param-region", "south", 400),
        ("mcp-param-region", "=?base64?!?=", 400),
    ] {
        let reply = door.with(name, value).post(&call);
        assert_eq!(reply.status, status, "{name}: {value}");
        assert_eq!(reply.json()["error"]["code"] == -32020, status == 400);
    }
    assert_eq!(door.with("padding", &"x".repeat(100_000)).post(&call).status, 431);
    assert_eq!(door.post(&" ".repeat((32 << 20) + 1)).status, 413);
    let oversize =
        door.post(&format!(r#"{{"method":"m","params":["{}"],"id":7}}"#, "x".repeat(33 << 20)));
    assert_eq!((oversize.status, &oversize.json()["id"]), (413, &json!(7)));
    assert!(mock.heard("tools/call").is_empty());

    for (name, value) in [
        ("content-type", "Application/JSON ; Charset=\"UTF-8\""),
        ("origin", edge.door.url.strip_suffix("/mcp").unwrap()),
        ("mcp-param-region", "=?base64?bm9ydGg=?="),
    ] {
        assert!(was_carried_out(&door.with(name, value).post(&call).json()), "{name}");
    }
}

#[test]
fn each_token_has_its_own_identity_and_sessions() {
    let site = site_with(&[(&Mock::new("one"), Transport::Stdio)]);
    let (north, south) = (token(), token());
    site.write("north", &format!("\u{feff}{north}\r\n"));
    site.write("south", &south);
    site.write(
        "policy.yaml",
        "default: DENY\nrules: [{id: a, when: {tenant: north, agent: bot}, decision: ALLOW}]",
    );
    site.write(
        "proxy.yaml",
        "{policy: policy.yaml, state: state, agent: bot, servers: mcp.json, listen: 0, callers: [
            {token_file: north, tenant: north}, {token_file: south, tenant: south}]}",
    );
    let edge = Edge::start(&site, &format!("--config proxy.yaml {NO_HURRY}"));
    let call = tool_call("", 1, "echo", json!({}));
    let session = edge.door.bearing(&north).enter(LAST_WITH_SESSIONS);
    for verb in ["POST", "GET", "DELETE"] {
        assert_eq!(session.bearing(&south).request(verb, &call.to_string()).status, 404);
    }
    assert!(was_carried_out(&session.post(&call).json()));
    assert!(!was_carried_out(
        &edge.door.bearing(&south).enter(LAST_WITH_SESSIONS).post(&call).json()
    ));
}

#[test]
fn with_a_remote_kernel_each_token_has_its_own_bundle() {
    let site =
        Deployment::new("default: DENY\nrules: [{id: a, when: {agent: trusted}, decision: ALLOW}]");
    for agent in ["trusted", "other"] {
        let address = &site.address;
        site.succeed(&format!(
            "init --state state --address {address} --bundle {agent} --agent {agent}"
        ));
        site.write(&format!("{agent}.token"), &token());
    }
    let callers = "[{token_file: trusted.token, bundle: trusted}, {token_file: other.token, bundle: other/proxy.yaml}]";
    site.write(
        "proxy.yaml",
        &format!("url: {}\nlisten: 0\ncallers: {callers}", Mock::new("one").url()),
    );
    let edge = Edge::start(&site, &format!("--config proxy.yaml {NO_HURRY}"));
    let allowed = ["trusted.token", "other.token"].map(|file| {
        let mut client = Client::through(&edge.door.bearing(&site.read(file)), STATELESS, None);
        was_carried_out(&client.call("echo", json!({})))
    });
    assert_eq!(allowed, [true, false]);
}

#[test]
fn without_authentication_pages_are_still_kept_out() {
    let site = site_with(&[(&Mock::new("one"), Transport::Stdio)]);
    let sites = "--allow-host MCP.test --allow-origin https://App.test/";
    let edge =
        Edge::start(&site, &format!("{} --servers mcp.json --listen 0 --no-auth {sites}", flags()));
    let status =
        |name, value| edge.door.with(name, value).post(&initialize(LAST_WITH_SESSIONS)).status;
    assert_eq!([status("origin", "https://app.test"), status("host", "mcp.test:443")], [200, 200]);
    assert_eq!([status("origin", "http://app.test"), status("host", "app.test")], [403, 403]);
}

#[test]
fn a_request_in_an_older_or_unknown_form_does_not_reach_a_process_that_clients_share() {
    let mock = Mock::new("one");
    let site = site_with(&[(&mock, Transport::Stdio)]);
    let edge = Edge::usual(&site);
    let older = tool_call("", 1, "echo", json!({}));
    assert_eq!(edge.door.post(&older).status, 400);
    let door = edge.door.mirroring(&tool_call(STATELESS, 1, "echo", json!({})));
    assert_eq!(door.post(&older).json()["error"]["code"], -32602);

    let mut newer = tool_call(STATELESS, 1, "echo", json!({}));
    newer["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2999-01-01");
    let reply = door.with("mcp-protocol-version", "2999-01-01").post(&newer);
    assert_eq!(reply.status, 400);
    let data = json!({"requested": "2999-01-01", "supported": [STATELESS]});
    assert_eq!(reply.json()["error"]["data"], data);
    assert!(mock.ledger().is_empty());
}

#[test]
fn a_replaced_token_stops_working_on_sighup_and_a_missing_one_lets_nobody_in() {
    let site = site_with(&[(&Mock::new("one"), Transport::Stdio)]);
    let (edge, new) = (Edge::usual(&site), token());
    let session = edge.door.enter(LAST_WITH_SESSIONS);
    let stream = session.request("GET", "");
    let statuses = || {
        [&session, &session.bearing(&new)]
            .map(|it| it.post(&tool_call("", 1, "echo", json!({}))).status)
    };
    assert_eq!(statuses(), [200, 401]);

    site.write("token", &new);
    edge.process.signal(Signal::HUP);
    assert_eq!(stream.frames().count(), 0, "the old token's stream ends");
    assert_eq!(statuses(), [401, 200]);

    std::fs::remove_file(site.path("token")).unwrap();
    edge.process.signal(Signal::HUP);
    eventually(|| site.read("stderr").contains("shut out").then_some(()));
    assert_eq!(statuses(), [401, 401]);
}

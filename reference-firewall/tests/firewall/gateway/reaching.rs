//! Ways to a remote server: redirects, the older HTTP+SSE transport, and a company's proxy.

use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::client::{
    Client, LAST_WITH_SESSIONS, STATELESS, flags, initialize, site_of, site_with, tool_call,
};
use super::remote::on_tls;
use crate::fixture::was_carried_out;
use crate::web::{Web, reply};

#[test]
fn a_redirect_is_followed_within_the_origin_and_not_for_ever() {
    let server = Web::new(|asked| match &*asked.target {
        "/mcp" => reply("307 Moved\r\nlocation: /mcp/", ""),
        "/mcp/" => asked.mcp(),
        "/found" => reply("302 Found\r\nlocation: /mcp/", ""),
        _ => reply("308 Moved\r\nlocation: /loop", ""),
    });
    let site = site_of(&[&server]);
    assert!(was_carried_out(&Client::greeted(&site, "--servers mcp.json").call("echo", json!({}))));
    for path in ["/loop", "/found"] {
        let mut client = Client::on_stdio(&site, &format!("--url {}", server.url(path)), STATELESS);
        assert!(
            client.call("echo", json!({}))["error"]["message"].to_string().contains("redirects")
        );
    }
}

/// It has only HTTP+SSE, and names this URL for messages. Its tool `close` ends the stream.
fn on_sse(for_messages: String) -> Web {
    let stream = Arc::new(Mutex::new(None::<TcpStream>));
    Web::with_socket(move |asked, mut socket| {
        let mut stream = stream.lock().unwrap();
        if asked.verb == "GET" {
            let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
            write!(socket, "{head}: hello\n\nevent: endpoint\r\ndata: {for_messages}\r\n\r\n")
                .unwrap();
            *stream = Some(socket);
            return;
        }
        let is_message = asked.target == "/messages?session=1";
        socket
            .write_all(reply(if is_message { "202 Accepted" } else { "405 No" }, "").as_bytes())
            .unwrap();
        match (asked.mcp_answer(|_, _| None).filter(|_| is_message), stream.as_mut()) {
            (Some(_), Some(open)) if asked.body.contains("close") => {
                open.shutdown(Shutdown::Both).unwrap()
            }
            (Some(answer), Some(open)) => {
                write!(open, "event: message\ndata: {answer}\n\n").unwrap()
            }
            _ => {}
        }
    })
}

#[test]
fn a_server_on_sse_is_found_governed_and_joined_again_after_its_stream_breaks() {
    for entry in [json!({}), json!({"type": "sse"})] {
        let (server, site, mut entry) =
            (on_sse("/messages?session=1".into()), site_with(&[]), entry);
        entry["url"] = server.url("/sse").into();
        site.write("mcp.json", &json!({"mcpServers": {"old": entry}}).to_string());
        let mut client = Client::on_stdio(&site, "--servers mcp.json", LAST_WITH_SESSIONS);
        client.send(&super::client::request(STATELESS, 1, "server/discover", json!({})));
        assert_eq!(client.next()["error"]["code"], -32601);
        client.greet();
        assert!(was_carried_out(&client.call("echo", json!({}))));
        assert!(!was_carried_out(&client.call("echo", json!({"forbidden": true}))));
        assert_eq!(client.call("close", json!({}))["error"]["code"], -32603);
        assert!(was_carried_out(&client.call("echo", json!({}))));
        assert_eq!(server.calls().len(), 3);
    }
}

#[test]
fn a_stream_cannot_send_messages_to_another_origin() {
    let elsewhere = Web::new(|asked| asked.mcp());
    let (server, site) = (on_sse(elsewhere.url("/mcp")), site_with(&[]));
    let mut proxy = site.start(&format!("proxy {} --sse --url {}", flags(), server.url("/sse")));
    assert!(
        proxy.ask(initialize(LAST_WITH_SESSIONS).to_string())["error"]
            .to_string()
            .contains("another origin")
    );
    assert!(elsewhere.ledger().is_empty());
}

#[test]
fn a_companys_proxy_and_authority_are_used_except_for_loopback() {
    let (inside, authority) = on_tls("mcp.corp.test");
    let port = inside.port;
    let company = Web::with_socket(move |asked, mut socket| {
        if asked.verb != "CONNECT" {
            return socket.write_all(asked.mcp().as_bytes()).unwrap();
        }
        let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (socket.try_clone().unwrap(), server.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        let _ = std::io::copy(&mut server, &mut socket);
    });
    let (site, local) = (site_with(&[]), Web::new(|asked| asked.mcp()));
    site.write("company.pem", &authority);
    let address = company.origin.replace("//", "//jo:pw@");
    for url in ["https://mcp.corp.test/mcp", "http://plain.corp.test/mcp", &local.url("/mcp")] {
        let mut command = site.command(&format!("proxy {} --url {url}", flags()));
        command.env_clear().envs([("HTTPS_PROXY", &*address), ("http_proxy", &address)]);
        let mut proxy = site.spawn(command.env("NODE_EXTRA_CA_CERTS", "company.pem"));
        let answer = proxy.ask(tool_call(STATELESS, 1, "echo", json!({})).to_string());
        assert!(was_carried_out(&answer), "{url}: {answer} {}", site.read("stderr"));
    }
    let asked = company.ledger();
    assert!(asked.iter().all(|it| it.header("proxy-authorization") == "Basic am86cHc="));
    let mut targets = Vec::from_iter(asked.iter().map(|it| &*it.target));
    targets.dedup();
    assert_eq!(targets, ["mcp.corp.test:443", "http://plain.corp.test/mcp"]);
    assert!(inside.ledger().iter().all(|it| !it.headers.contains_key("proxy-authorization")));
}

#[test]
fn a_trace_goes_on_to_the_server_and_into_the_record() {
    let server = Web::new(|asked| asked.mcp());
    let site = site_of(&[&server]);
    let (edge, id) = (super::client::Edge::usual(&site), "4b".repeat(16));
    let parent = format!("00-{id}-00f067aa0ba902b7-01");
    let call = tool_call(STATELESS, 1, "echo", json!({}));
    for given in [&*parent, "anything else"] {
        edge.door
            .mirroring(&call)
            .with("traceparent", given)
            .with("tracestate", "a=b")
            .post(&call)
            .json();
    }
    let sent = server
        .calls()
        .into_iter()
        .map(|it| ["traceparent", "tracestate"].map(|name| it.header(name).to_owned()));
    assert_eq!(Vec::from_iter(sent), [[&*parent, "a=b"], ["", ""]]);
    assert_eq!(
        Vec::from_iter(site.records("state").iter().map(|it| it["trace"].as_str())),
        [Some(&*id), None]
    );
}

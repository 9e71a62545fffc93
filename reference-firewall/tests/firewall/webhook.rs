//! Announcements of held calls.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::fixture::{Deployment, PATIENCE, call, eventually};

/// The body of the next request, which gets this status.
fn receive(listener: &TcpListener, status: u16) -> Value {
    let (stream, _) = eventually(|| listener.accept().ok());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut request = BufReader::new(&stream);
    let head: Vec<_> =
        (&mut request).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(request.take(length.unwrap())).unwrap();
    write!(&stream, "HTTP/1.1 {status} X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
        .unwrap();
    body
}

/// A kernel that holds every call, and the listener that its webhook names.
fn announcing(scheme: &str) -> (Deployment, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let mut site = Deployment::stopped(
        "rules: [{id: r, when: {}, decision: REQUIRE_APPROVAL, approvers: finance}]",
    );
    let mut command = site
        .command(&format!("kernel --policy policy.yaml --state state --listen {}", site.address));
    let url = format!("{scheme}://{}/private-path", listener.local_addr().unwrap());
    command.env_clear().env("MCPEVAL_FIREWALL_WEBHOOK", url);
    site.kernel = Some(site.listening(command).0);
    (site, listener)
}

#[test]
fn a_held_call_is_announced_without_its_arguments_and_again_after_a_failure() {
    let (site, listener) = announcing("http");
    let mut proxy = site.caller();
    proxy.send(call(1, "pay", r#"{"note":"confidential"}"#));
    let announced = receive(&listener, 503);
    assert_eq!(receive(&listener, 200), announced);
    assert_eq!(
        (&announced["id"], &announced["pools"]),
        (&json!(site.held("finance")), &json!(["finance"]))
    );
    assert!(!announced.to_string().contains("confidential"));
    let log = site.read("kernel.log");
    assert!(log.contains("status 503") && !log.contains("private-path"), "{log}");
}

#[test]
fn an_https_webhook_starts_with_a_handshake() {
    let (site, listener) = announcing("https");
    let mut proxy = site.caller();
    proxy.send(call(1, "pay", "{}"));
    let (mut stream, _) = eventually(|| listener.accept().ok());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut start = [0; 2];
    stream.read_exact(&mut start).unwrap();
    assert_eq!(start, [0x16, 3]);
}

//! The list of servers, the config file, and mistakes in them.

use std::process::Stdio;

use serde_json::json;

use super::client::{Client, LAST_WITH_SESSIONS, flags, site_with, token};
use super::server::{Mock, Transport};
use crate::fixture::was_carried_out;

#[test]
fn one_entry_of_a_file_as_an_editor_saves_it_keeps_its_names() {
    let (mock, site) = (Mock::new("one"), site_with(&[]));
    let entry = mock.entry(Transport::Stdio);
    let text = format!(
        "\u{feff}{{ // mine\r\n\t\"servers\": {{\r\n\"one\": {entry},\r\n\
         \"off\": {{\"command\": \"${{UNSET}}\", \"disabled\": true}}, }} }}\r\n"
    );
    site.write("single.json", &text);
    site.write("both.json", &text.replace("true", "false"));
    for servers in ["--servers single.json", "--servers both.json --only one"] {
        let mut client = Client::on_stdio(&site, servers, LAST_WITH_SESSIONS);
        assert_eq!(client.greet()["serverInfo"]["name"], "one");
        assert!(was_carried_out(&client.call("echo", json!({}))));
    }
}

#[test]
fn a_server_gets_its_own_variables_and_folder_and_no_other_secret() {
    let (site, secrets) = (site_with(&[]), [token(), token()]);
    let entry = |name: &str| {
        std::fs::create_dir(site.path(name)).unwrap();
        json!({"command": "sh", "args": ["-c", "env >seen"], "cwd": name, "env": {"KEY": format!("${{{name}}}")}})
    };
    site.write("mcp.json", &json!({"mcpServers": {"a": entry("a"), "b": entry("b")}}).to_string());
    let mut proxy = site.command(&format!("proxy {} --servers mcp.json", flags()));
    proxy.envs(["a", "b"].iter().zip(&secrets)).stdin(Stdio::null());
    assert!(proxy.status().unwrap().success());
    for (seen, [own, other]) in [("a/seen", [0, 1]), ("b/seen", [1, 0])] {
        let seen = site.read(seen);
        assert!(seen.contains(&format!("KEY={}", secrets[own])) && seen.contains("PATH="));
        assert!(!seen.contains(&secrets[other]));
    }
}

#[test]
fn mistakes_in_the_settings_of_a_gateway() {
    let site = site_with(&[]);
    let mut transcript = String::new();
    let servers = |entries: &str| format!("{{\"mcpServers\": {{\n  {entries}\n}}}}");
    let lists = [
        "{}".into(),
        servers(""),
        servers(r#""a": {"command": "x"} "b": {}"#),
        servers(r#""a": {"command": "x"}, "a": {"command": "y"}"#),
        servers(r#""a": {"comand": "x"}"#),
        servers(r#""a": {"command": "x", "args": "-y z"}"#),
        servers(r#""a": {"command": "x", "env": {"K": "${UNSET_KEY}"}}"#),
        servers(r#""a": {"type": "ws", "url": "ws://localhost/"}"#),
        servers(r#""a": {"url": "https://me:pw@localhost/"}"#),
        servers(r#""a": {"url": "http://localhost/", "headers": {"K": "a\r\nHost: b"}}"#),
        servers(r#""a b": {"command": "x"}"#),
        servers(r#""a": {"command": "x"}, "a__b": {"command": "x"}"#),
        servers(r#""a": {"command": "x"}, "a_": {"command": "x"}"#),
    ];
    let configs = [
        "servers: mcp.json",
        "policy: policy.yaml\nlisten: everywhere",
        "policy: policy.yaml\nurl: http://localhost/\ncommand: [x]",
        "policy: policy.yaml\ncallers: [{token_file: token}, {token_file: token, agent: b}]",
        "policy: policy.yaml\ntoken_file: ledger",
    ];
    let lists = lists.iter().map(|text| (&**text, "--policy policy.yaml --servers"));
    for (text, flag) in lists.chain(configs.map(|text| (text, "--config"))) {
        site.write("file", text);
        let (status, printed) = site.run(&format!("proxy {flag} file"));
        transcript += &format!("{text}\n=> exit {status}\n{printed}\n");
    }
    site.write("mcp.json", &servers(r#""files": {"command": "x"}"#));
    transcript += &site.transcript(&[
        "proxy --policy policy.yaml",
        "proxy --policy policy.yaml --servers mcp.json --only file",
        "proxy --policy policy.yaml --url localhost:80",
        "proxy --policy policy.yaml --url http://localhost --header secret",
        "proxy --policy policy.yaml --listen 0 -- true",
        "proxy --policy policy.yaml --listen 0.0.0.0:0 --no-auth -- true",
        "proxy --policy policy.yaml --listen 0 --no-auth -- missing-server",
        "proxy --policy policy.yaml --token-file token -- true",
    ]);
    insta::assert_snapshot!(transcript);
}

use firewall_base::error::Result;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::adapter::Client;
use crate::client_file::ClientFile;
use crate::clients::{claude, codex, copilot, cursor, gemini};

const PROXY_ARGS: &str = r#""proxy", "--policy", "/p.yaml", "--server""#;

fn plan_with(
    client: &Client,
    mode: Mode,
    policy: &str,
    text: &str,
    receipt: Receipt,
) -> Result<ProxyPlan> {
    let args = ["proxy", "--policy", policy].map(String::from).into();
    let firewall = FirewallCommand { program: "/bin/fw".into(), args };
    ProxyInstaller {
        client: client.mcp.as_ref().unwrap(),
        mode,
        firewall: &firewall,
        skip: &[],
        obstacle: &|_| None,
        network_variables: &[],
    }
    .plan(text, receipt)
}

fn wrap(client: &Client, text: &str) -> ProxyPlan {
    plan_with(client, Mode::Wrap, "/p.yaml", text, Receipt::default()).unwrap()
}

fn undo(client: &Client, text: &str, receipt: &Receipt) -> String {
    plan_with(client, Mode::Unwrap, "", text, receipt.clone()).unwrap().text
}

/// The wrapped text, once wrapping has been shown to be idempotent and exactly reversible.
fn round_trip(client: &Client, text: &str) -> String {
    let plan = wrap(client, text);
    assert!(
        plan.servers.iter().all(|it| matches!(it.change, ServerChange::Changed { .. })),
        "{text}"
    );
    assert_eq!(wrap(client, &plan.text).text, plan.text);
    assert_eq!(undo(client, &plan.text, &plan.receipt), text);
    plan.text
}

fn file_with(entry: &Value) -> String {
    json!({"mcpServers": {"s": entry}}).to_string()
}

#[test]
fn comments_order_and_line_endings_are_kept() {
    let file = |command: &str, words: &str| {
        format!(
            "// mine\r\n{{\r\n\t\"z\": \"\\ud83d\", \"servers\": {{\r\n\t\t\"a\": {{\r\n\t\t\t\"args\": [ // why\r\n\t\t\t\t{words}\"-y\",\r\n\t\t\t],\r\n\t\t\t\"command\": {command}, /* c */\r\n\t\t}},\r\n\t}},\r\n}}"
        )
    };
    let words = format!(r#"{PROXY_ARGS}, "a", "--", "np\u0078", "#).replace(", ", ",\r\n\t\t\t\t");
    assert_eq!(
        round_trip(&copilot::CLIENT, &file(r#""np\u0078""#, "")),
        file(r#""/bin/fw""#, &words)
    );
}

#[test]
fn header_values_move_to_the_environment() {
    let text = file_with(
        &json!({"type": "http", "url": "https://a.test/mcp", "headers": {"X-Key": "${KEY}"}}),
    );
    let args = [
        "proxy",
        "--policy",
        "/p.yaml",
        "--server",
        "s",
        "--url",
        "https://a.test/mcp",
        "--header",
        "X-Key: ${MCPEVAL_HEADER_X_KEY}",
    ];
    assert_eq!(
        serde_json::from_str::<Value>(&round_trip(&claude::CLIENT, &text)).unwrap()["mcpServers"]["s"],
        json!({"type": "stdio", "command": "/bin/fw", "args": args, "env": {"MCPEVAL_HEADER_X_KEY": "${KEY}"}})
    );
}

#[test]
fn a_url_that_may_hold_a_secret_moves_there_too() {
    for url in
        ["https://a.test/?k=1", "https://a.test/${KEY}", "https://a.test/0123456789abcdef0123/mcp"]
    {
        let wrapped = round_trip(&cursor::CLIENT, &file_with(&json!({"url": url})));
        let entry = &serde_json::from_str::<Value>(&wrapped).unwrap()["mcpServers"]["s"];
        assert_eq!(entry["args"][6], "${MCPEVAL_URL_S}");
        assert_eq!(entry["env"], json!({"MCPEVAL_URL_S": url}));
    }
}

#[test]
fn codex_hands_on_the_variables_that_its_headers_named() {
    let text = "[mcp_servers.s] # mine\nurl = 'https://a.test'\ntool_timeout_sec = 9\nbearer_token_env_var = 'T'\n\n\
        [mcp_servers.s.env_http_headers]\nX-Org = \"ORG\"\n\n[mcp_servers.s.http_headers]\nX-Id = \"7\" # id\n";
    let wrapped = format!(
        "[mcp_servers.s] # mine\ncommand = \"/bin/fw\"\nargs = [{PROXY_ARGS}, \"s\", \"--url\", 'https://a.test', \
         \"--header\", \"X-Id: ${{MCPEVAL_HEADER_X_ID}}\", \"--header\", \"Authorization: Bearer ${{T}}\", \
         \"--header\", \"X-Org: ${{ORG}}\"]\nenv_vars = ['T', \"ORG\"]\ntool_timeout_sec = 9\n\n\n\
         [mcp_servers.s.env]\nMCPEVAL_HEADER_X_ID = \"7\" # id\n"
    );
    assert_eq!(round_trip(&codex::CLIENT, text), wrapped);
    let without_receipt = undo(&codex::CLIENT, &wrapped, &Receipt::default());
    assert!(
        without_receipt
            .contains("bearer_token_env_var = \"T\"\nenv_http_headers = { X-Org = \"ORG\" }")
    );
}

#[test]
fn every_way_to_write_a_toml_table_is_wrapped() {
    for text in [
        "[mcp_servers.\"a b\"]\r\n  command = 'x' # c\r\n[mcp_servers.\"a b\".env]\r\nA = \"1\"",
        "mcp_servers.a.command = \"x\"\nmcp_servers.b.command = \"y\"\nmcp_servers.b.args = []\n",
        "[mcp_servers]\na = { command = \"x\" }\nb = { bearer_token_env_var = \"T\", url = \"http://a.test\" }\n",
        "[mcp_servers.a]\nurl = \"http://a.test\"\nhttp_headers.A = \"1\"\nhttp_headers.B = \"2\"\nenv_http_headers.C = \"C\"\n",
        "[mcp_servers.a]\nurl = 'http://a.test?k'\nhttp_headers.A = '1'\n[mcp_servers.b]\nurl = 'http://a.test?k'\n",
        "[mcp_servers.a]\nurl = 'http://a.test?k'\n[mcp_servers.a.http_headers]\nA = '1'\n",
        "[mcp_servers.a]\ncommand = \"x\"\nargs = [\n  # none\n]\n",
    ] {
        assert!(!round_trip(&codex::CLIENT, text).contains("http_headers"));
    }
}

#[test]
fn undoing_keeps_later_edits() {
    let text = r#"{"projects": {"/a": {"mcpServers": {"a": {"command": "x", "args": [], "env": {}}, "b": {"command": "y", "args": []}}}}}"#;
    let edit = |text: &str| {
        text.replace(r#""env": {}"#, r#""env": {"A": "1"}"#)
            .replace("{\"projects", "{\"n\": 1,\n\"projects")
    };
    let plan = wrap(&claude::CLIENT, text);
    let edited = edit(&plan.text).replace(r#""y"]"#, r#""y", "-v"]"#);
    assert_eq!(
        undo(&claude::CLIENT, &edited, &plan.receipt),
        edit(text).replace("[]}}", r#"["-v"]}}"#)
    );
}

#[test]
fn another_policy_replaces_the_first_and_keeps_added_flags() {
    let text = wrap(&cursor::CLIENT, &file_with(&json!({"command": "x"})))
        .text
        .replace(r#""--","#, r#""--agent","me","--","#);
    let plan =
        plan_with(&cursor::CLIENT, Mode::Wrap, "/q.yaml", &text, Receipt::default()).unwrap();
    assert_eq!(plan.text, text.replace("/p.yaml", "/q.yaml"));
}

#[test]
fn a_server_on_sse_is_restored_as_one_even_without_its_receipt() {
    for (client, entry) in [
        (&claude::CLIENT, json!({"type": "sse", "url": "https://a.test"})),
        (&cursor::CLIENT, json!({"url": "https://a.test/sse"})),
        (&gemini::CLIENT, json!({"url": "https://a.test/events"})),
    ] {
        let wrapped = wrap(client, &file_with(&entry)).text;
        assert!(wrapped.contains("--sse"), "{wrapped}");
        assert_eq!(undo(client, &wrapped, &Receipt::default()), file_with(&entry));
    }
}

#[test]
fn what_cannot_be_wrapped_is_named_and_left() {
    for (client, entry, why) in [
        (&gemini::CLIENT, json!({"httpUrl": "https://a.test", "oauth": {}}), "OAuth"),
        (&cursor::CLIENT, json!({"url": "https://a.test", "headers": {"A": 1}}), "headers"),
        (&cursor::CLIENT, json!({"command": "npx -y server"}), "whole command line"),
        (&cursor::CLIENT, json!({"command": "x", "args": "-y"}), "not a list"),
        (
            &cursor::CLIENT,
            json!({"command": "mcpeval", "args": ["firewall", "proxy", "--config", "c"]}),
            "its own",
        ),
        (&cursor::CLIENT, json!(null), "neither"),
    ] {
        let plan = wrap(client, &file_with(&entry));
        assert!(
            matches!(plan.servers[0].change, ServerChange::Skipped(message) if message.contains(why)),
            "{entry}"
        );
        assert_eq!(plan.text, file_with(&entry));
    }
}

#[test]
fn names_that_the_proxy_refuses_become_distinct_ones_that_it_takes() {
    let names = ["a b", "a/b", "a-b", "-x", "日本", "", &"n".repeat(300)];
    let servers: serde_json::Map<_, _> =
        names.iter().map(|&name| (name.into(), json!({"command": "x"}))).collect();
    let wrapped: Value = serde_json::from_str(&round_trip(
        &cursor::CLIENT,
        &json!({"mcpServers": servers}).to_string(),
    ))
    .unwrap();
    let given = names.iter().map(|&name| wrapped["mcpServers"][name]["args"][4].as_str().unwrap());
    let usable = given.filter(|name| {
        !name.starts_with('-') && firewall_protocol::caller::checked_name("server", name).is_ok()
    });
    assert_eq!(usable.collect::<std::collections::BTreeSet<_>>().len(), names.len());
}

#[test]
fn neither_the_diff_nor_the_receipt_holds_a_secret() {
    let token = format!("ghp_{}", "hunter2xy".repeat(4));
    let args = [
        "--api-key",
        "hunter2",
        "--token=hunter2",
        "-e",
        "DB=hunter2",
        "-H",
        "X-Id: hunter2",
        &token,
        "mysql://u:hunter2@h/d",
        "https://h/?k=hunter2",
        "https://h/hunter2-0000-1111-2222/x",
        r#"{"apiKey":"hunter2"}"#,
    ];
    let http = json!({"type": "streamable-http", "url": "https://h/?k=hunter2", "headers": {"A": "hunter2"}});
    let plan = wrap(
        &cursor::CLIENT,
        &json!({"mcpServers": {"a": {"command": "x", "args": args}, "b": http}}).to_string(),
    );
    let shown = format!(
        "{:?}{:?}",
        plan.servers.iter().map(|it| &it.change).collect::<Vec<_>>(),
        plan.receipt
    );
    assert!(
        !shown.contains("hunter2") && shown.contains("--api-key") && shown.contains("/p.yaml"),
        "{shown}"
    );
}

#[test]
fn a_bad_file_is_refused_at_its_place() {
    for (client, text, error) in [
        (&cursor::CLIENT, "{\n  \"a\": 1 \"b\": 2}", "2:9: this is not JSON"),
        (&cursor::CLIENT, "{\"mcpServers\": {\"a\": {},\n\"a\": {}}}", "2:1: `a` is here twice"),
        (
            &cursor::CLIENT,
            "{\"mcpServers\": []}",
            "1:16: `mcpServers` does not hold servers by name",
        ),
        (&cursor::CLIENT, &"[".repeat(100_000), "1:"),
        (&codex::CLIENT, "[a]\nb = ", "2:5: this is not TOML"),
    ] {
        let plan = || {
            plan_with(client, Mode::Wrap, "/p", text, Receipt::default()).err().unwrap().to_string()
        };
        let message = std::thread::scope(|scope| {
            std::thread::Builder::new()
                .stack_size(64 << 20)
                .spawn_scoped(scope, plan)
                .unwrap()
                .join()
                .unwrap()
        });
        assert!(message.starts_with(error), "{message}");
    }
}

#[test]
fn a_file_that_changed_meanwhile_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mcp.json");
    std::fs::write(&path, "{}").unwrap();
    let file = ClientFile::read(&path).unwrap();
    std::fs::write(&path, "[]").unwrap();
    assert!(file.replace("1").unwrap_err().to_string().contains("changed meanwhile"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "[]");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// One member from each group, or none where a group has an empty one, in any order.
fn members(groups: &'static [&'static [&'static str]]) -> impl Strategy<Value = Vec<&'static str>> {
    let chosen: Vec<_> = groups.iter().map(|&group| prop::sample::select(group)).collect();
    chosen
        .prop_shuffle()
        .prop_map(|members| members.into_iter().filter(|it| !it.is_empty()).collect())
}

const STDIO: &[&[&str]] = &[
    &[r#""command": "x""#, r#""command":"/a b/\u00e9""#],
    &["", r#""args": []"#, r#""args": [ "--", "é" ]"#],
    &["", r#""type": "local""#],
    &["", r#""env": {"A": "1"}"#],
];
const HTTP: &[&[&str]] = &[
    &[r#""httpUrl": "http://a.test""#, r#""httpUrl": "http://a.test/?key=1""#],
    &["", r#""type": "http""#, r#""type": "streamable-http""#],
    &["", r#""headers": {}"#, r#""headers": {"A-b": "1", "a_B": "é"}"#],
    &["", r#""env": {}"#, r#""env": {"A": "1"}"#],
];

proptest! {
    #![proptest_config(firewall_testing::seeded(200))]

    #[test]
    fn any_entry_comes_back_byte_for_byte(
        stdio in members(STDIO),
        http in members(HTTP),
        comma in prop::sample::select(&[",", ", ", ",\n    ", ",\r\n\t", ", // c,\n"][..]),
    ) {
        let text = format!(r#"{{"mcpServers": {{"a": {{{}}}, "b": {{ {} }}}}}}"#, stdio.join(comma), http.join(comma));
        let wrapped = round_trip(&gemini::CLIENT, &text);
        // Without comments it must still be strict JSON, which is all that some clients read.
        for text in [&wrapped, &undo(&gemini::CLIENT, &wrapped, &Receipt::default())] {
            prop_assert!(comma.contains("//") || serde_json::from_str::<Value>(text).is_ok(), "{}", text);
        }
    }
}

#[test]
fn a_pin_joins_its_table_and_leaves_the_administrators_own_value() {
    let pin = codex::HOOK.settings.managed.as_ref().unwrap().pin.as_ref().unwrap();
    for (text, pinned) in [
        ("", "[features]\nhooks = true\n"),
        ("a = 1", "a = 1\n[features]\nhooks = true\n"),
        ("[features] # ours\nb = true\n", "[features] # ours\nhooks = true\nb = true\n"),
        ("features.hooks = false", "features.hooks = false"),
    ] {
        assert_eq!(add_pin(text, pin).unwrap().text, pinned);
    }
    assert!(add_pin("features = { b = true }", pin).is_err());
}

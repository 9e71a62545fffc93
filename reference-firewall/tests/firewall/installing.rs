//! `install`, in a home of its own.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::fixture::{Site, call, refusal, was_carried_out};

const JSON: &str =
    r#"{"mcpServers": {"mock": {"command": "sh", "args": ["server.sh", "ledger"]}}}"#;
const TOML: &str = "[mcp_servers.mock]\ncommand = \"sh\"\nargs = []\n";

/// No variable of the real user's can lead it to a real file.
fn install(site: &Site, words: &str) -> (i32, String) {
    let mut command = site.command(&format!("install {words}"));
    let output = command.env_clear().env("HOME", site.path("home")).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let printed = printed.replace(env!("CARGO_BIN_EXE_mcpeval-firewall"), "/bin/mcpeval-firewall");
    (output.status.code().unwrap(), printed.replace(site.path("").to_str().unwrap(), "/site/"))
}

fn save(site: &Site, name: &str, text: &str) {
    std::fs::create_dir_all(site.path(name).parent().unwrap()).unwrap();
    site.write(name, text);
}

#[test]
fn each_client_is_found_wrapped_and_restored() {
    for (client, files) in [
        ("claude-code", &["home/.claude.json", ".mcp.json"][..]),
        ("claude-desktop", &["home/.config/Claude/claude_desktop_config.json"]),
        ("cursor", &["home/.cursor/mcp.json", ".cursor/mcp.json"]),
        ("gemini", &["home/.gemini/settings.json", ".gemini/settings.json"]),
        (
            "copilot",
            &[
                "home/.copilot/mcp-config.json",
                "home/.config/Code/User/mcp.json",
                ".vscode/mcp.json",
            ],
        ),
        ("codex", &["home/.codex/config.toml", ".codex/config.toml"]),
    ] {
        let (site, text) = (Site::new(), if client == "codex" { TOML } else { JSON });
        files.iter().for_each(|file| save(&site, file, text));
        assert_eq!(install(&site, &format!("--client {client} --policy policy.yaml --yes")).0, 0);
        assert!(files.iter().all(|file| site.read(file).contains("policy.yaml")), "{client}");
        assert_eq!(install(&site, &format!("--client {client} --undo --yes")).0, 0);
        assert!(files.iter().all(|file| site.read(file) == text), "{client}");
    }
}

#[test]
fn a_wrapped_entry_starts_its_server_behind_the_policy() {
    let site = Site::new();
    site.write("mcp.json", JSON);
    install(&site, "--client cursor --file mcp.json --policy policy.yaml --state state --yes");
    let entry =
        &serde_json::from_str::<Value>(&site.read("mcp.json")).unwrap()["mcpServers"]["mock"];
    let mut args: Vec<_> =
        entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    args.splice(1..1, crate::fixture::NO_HURRY.split(' '));
    let mut client = Command::new(entry["command"].as_str().unwrap());
    client.args(args).current_dir(site.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut proxy = client.spawn().unwrap();
    writeln!(proxy.stdin.take().unwrap(), "{}\n{}", call(1, "echo", "{}"), call(2, "wipe", "{}"))
        .unwrap();
    let output = proxy.wait_with_output().unwrap().stdout;
    let mut answers: Vec<Value> =
        serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    assert!(was_carried_out(&answers[0]));
    assert!(refusal(&answers[1]).contains("refused"));
}

#[test]
fn a_link_its_mode_and_its_encoding_are_kept() {
    let site = Site::new();
    let saved: Vec<u8> =
        format!("\u{feff}{JSON}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(site.path("real.json"), &saved).unwrap();
    std::fs::set_permissions(site.path("real.json"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real.json", site.path(".mcp.json")).unwrap();
    for (goal, restored) in [("--policy policy.yaml", false), ("--undo", true)] {
        assert_eq!(install(&site, &format!("--client claude-code {goal} --yes")).0, 0);
        assert_eq!(std::fs::read(site.path("real.json")).unwrap() == saved, restored);
        assert!(site.path(".mcp.json").is_symlink());
        assert_eq!(site.path("real.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn nothing_changes_without_consent_and_a_sound_policy() {
    let site = Site::new();
    let servers = json!({"mcpServers": {
        "db": {"command": "db-server", "args": ["--password", "hunter2"], "env": {"KEY": "hunter2"}},
        "docs": {"type": "http", "url": "https://docs.test/mcp", "headers": {"X-Key": "hunter2"}},
        "old\u{1b}[2J": {"type": "sse", "url": "http://127.0.0.1:1/sse"},
    }});
    site.write(".mcp.json", &servers.to_string());
    site.write("broken.yaml", "rules: 1");
    site.write("empty.json", "{}");
    let transcript = [
        "--client claude-code --policy policy.yaml --dry-run --yes",
        "--client claude-code --policy policy.yaml --skip docs",
        "--client claude-code --policy policy.yaml --skip doc --yes",
        "--client claude-code --policy broken.yaml --yes",
        "--client claude-code --undo --yes",
        "--client cursor --policy policy.yaml",
        "--client cursor --policy policy.yaml --file empty.json",
        "--client codex --policy policy.yaml --file .mcp.json",
    ]
    .map(|words| {
        let (status, printed) = install(&site, words);
        format!("$ install {words}\n=> exit {status}\n{printed}\n")
    });
    assert_eq!(site.read(".mcp.json"), servers.to_string());
    insta::assert_snapshot!(transcript.concat());
}

//! `install --hook`.

use super::Effect::{Blocked, Runs};
use super::*;

const SETTINGS: &str = ".claude/settings.json";

fn site_with(settings: &str) -> Site {
    let site = Site::new();
    std::fs::create_dir(site.path(".claude")).unwrap();
    site.write(SETTINGS, settings);
    site
}

#[test]
fn the_installed_line_guards_each_client_and_outlasts_the_deadline() {
    let fixture = HookFixture::new();
    let places = [
        (SETTINGS, "/hooks/PreToolUse/0/hooks/0", "command", "timeout", 60),
        (".codex/hooks.json", "/hooks/PreToolUse/0/hooks/0", "command", "timeout", 60),
        (".cursor/hooks.json", "/hooks/beforeShellExecution/0", "command", "timeout", 60),
        (".gemini/settings.json", "/hooks/BeforeTool/0/hooks/0", "command", "timeout", 60_000),
        (".copilot/hooks/mcpeval-firewall.json", "/hooks/preToolUse/0", "bash", "timeoutSec", 60),
    ];
    for (client, (file, pointer, line, timeout, length)) in CLIENTS.into_iter().zip(places) {
        let flags = format!("--client {client} --policy policy.yaml --state state {NO_HURRY}");
        assert_eq!(install(&fixture.0, &flags).0, 1);
        assert!(!fixture.0.path(file).exists());
        assert_eq!(install(&fixture.0, &format!("{flags} --yes")).0, 0);
        assert!(install(&fixture.0, &flags).1.contains("nothing to change"));
        let settings: Value = serde_json::from_str(&fixture.0.read(file)).unwrap();
        let handler = settings.pointer(pointer).unwrap();
        assert_eq!(handler[timeout], length);
        assert_eq!(handler["onFailure"] == "block", client == "claude");
        assert_eq!(handler["failClosed"] == true, client == "cursor");
        let run = |line: &str, command| {
            let mut sh = Command::new("sh");
            sh.args(["-c", line]).env("HOME", fixture.0.path(""));
            sh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            feed(sh, shell(client, "s", command).to_string().as_bytes()).effect(client)
        };
        let line = handler[line].as_str().unwrap();
        assert_eq!([run(line, "ls"), run(line, "wipe")], [Runs, Blocked], "{client}");
        if client != "cursor" {
            assert_eq!(run(&format!("/absent{line}"), "ls"), Blocked);
        }
        assert_eq!(install(&fixture.0, &format!("--client {client} --undo --yes")).0, 0);
        assert!(client == "copilot" || !fixture.0.read(file).contains("mcpeval"));
    }
    assert!(!fixture.0.path(places[4].0).exists());
}

#[test]
fn a_file_as_people_save_it_comes_back_byte_for_byte() {
    let theirs =
        r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint --token hush"}]}"#;
    for original in [
        "{}".to_owned(),
        format!(r#"{{"hooks":{{"PreToolUse":[{theirs}],"Stop":[]}},"model":"é"}}"#),
        format!(
            "\u{feff}{{\r\n\t// mine\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{theirs}, // why\r\n\t\t],\r\n\t}},\r\n}}\r\n"
        ),
        "{\n    \"env\": {\"A\": \"hush\"} // last\n}\n".to_owned(),
    ] {
        let site = site_with(&original);
        for flags in ["", "--policy policy.yaml"] {
            let (status, printed) =
                install(&site, &format!("--client claude --project --yes {flags}"));
            assert!(
                status == 0 && printed.contains("@@ hooks.PreToolUse") && !printed.contains("hush"),
                "{printed}"
            );
            assert_eq!(site.read(SETTINGS).matches("hook ").count(), 2 * 6);
        }
        assert_eq!(site.read(SETTINGS).matches("policy.yaml").count(), 6);
        assert_eq!(install(&site, "--client claude --project --undo --yes").0, 0);
        assert_eq!(site.read(SETTINGS), original);
    }
}

#[test]
fn a_file_of_another_shape_is_named_and_left_alone() {
    for (text, fault) in [
        ("[]", ":1:1: the file is not a JSON object"),
        ("{\n\"hooks\": []}", ":2:10: `hooks` is not an object"),
        (r#"{"hooks": {"PostToolUse": {}}}"#, ":1:27: `PostToolUse` is not a list"),
        ("{", "this is not JSON"),
    ] {
        let site = site_with(text);
        let (status, printed) = install(&site, "--client claude --yes");
        assert!(status == 2 && printed.contains(fault), "{printed}");
        assert_eq!(site.read(SETTINGS), text);
    }
}

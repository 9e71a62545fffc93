//! Presets, with a made-up client's files in the home.

use std::fs;

use crate::fixture::{Fixture, stdout};
use crate::network::{server, stderr, with_programs};

const CLAUDE: [&str; 2] = ["--preset", "claude"];

fn with_a_client() -> [Fixture; 2] {
    Fixture::both().map(|fixture| {
        fixture.on_host(
            r#"cd; mkdir -p .claude/commands .claude/projects; echo mine >.claude/commands/a.md
            echo private >.claude/projects/other; echo '{"model": "m"}' >.claude/settings.json
            echo '{"claudeAiOauth": {"accessToken": "hidden-access-0123456789",
                "refreshToken": "hidden-refresh-0123456789"}}' >.claude/.credentials.json"#,
        );
        fixture
    })
}

#[test]
fn a_client_finds_its_settings_but_not_its_keys_or_other_histories() {
    for fixture in with_a_client() {
        let script = "cd ~/.claude; cat settings.json commands/a.md projects/* .credentials.json";
        let seen = String::from_utf8(fixture.shell(&CLAUDE, script).stdout).unwrap();
        assert!(seen.starts_with("{\"model\": \"m\"}\nmine\n{\"claudeAiOauth\""), "{seen}");
        assert!(!seen.contains("hidden"), "{seen}");
    }
}

#[test]
fn its_settings_cannot_be_changed_or_replaced() {
    for fixture in with_a_client() {
        let changes = [
            "echo >~/.claude/settings.json",
            "rm ~/.claude/settings.json",
            "echo >~/.claude/commands/b.md",
            "rm ~/.claude/commands",
            "mv ~/.claude ~/.away",
        ];
        fixture.refuses(&CLAUDE, &changes);
    }
}

#[test]
fn its_history_lasts_for_that_workspace_and_never_reaches_the_hosts_client() {
    for fixture in with_a_client() {
        stdout(fixture.shell(&CLAUDE, "echo said >~/.claude/projects/talk"));
        assert_eq!(stdout(fixture.shell(&CLAUDE, "cat ~/.claude/projects/*")), "said\n");
        assert_eq!(fixture.on_host("mkdir ../next; ls ~/.claude/projects"), "other\n");
        let elsewhere = [&CLAUDE[..], &["--workspace", "../next"]].concat();
        assert_eq!(stdout(fixture.shell(&elsewhere, "ls ~/.claude/projects/")), "");
    }
}

#[test]
fn a_saved_preset_combines_others_and_follows_a_login_that_is_renewed_outside() {
    for fixture in with_programs(&["curl"]) {
        let (port, received) = server(|stream| {
            let lines = std::io::BufRead::lines(std::io::BufReader::new(stream));
            lines.map_while(Result::ok).find(|it| it.starts_with("X-Api-Key")).unwrap().into()
        });
        let preset = format!(
            "version: 1\npresets: [npm, mine]\n\
             secrets: [{{env: KEY, file: ~/login.json, at: /*/key, hosts: ['127.0.0.1:{port}']}}]"
        );
        let folder = fixture.home.join(".config/mcpeval-sandbox/presets");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join("mine.yaml"), preset))
            .unwrap();
        let log_in = |key| {
            fs::write(fixture.home.join("login.json"), format!(r#"{{"a":{{"key":"{key}"}}}}"#))
        };
        log_in("first-made-up").unwrap();
        let ask = format!(r#"curl -s -H "X-Api-Key: $KEY" http://127.0.0.1:{port}/"#);
        let running = fixture.paused(&["--preset", "mine"], "test -d ~/.npm || exit", &ask);
        log_in("second-made-up").unwrap();
        running.resume();
        assert_eq!(received.recv().unwrap(), b"X-Api-Key: second-made-up");
    }
}

#[test]
fn every_built_in_preset_can_be_printed_and_used_as_a_file() {
    let [fixture, _] = Fixture::both();
    let print = |name: &[&str]| stdout(fixture.sandbox("preset", name).output().unwrap());
    let list = print(&[]);
    assert_eq!(list.lines().count(), 11);
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        fs::write(fixture.workspace.join("own.yaml"), print(&[name])).unwrap();
        let script = "! echo 2>/dev/null >own.yaml";
        stdout(fixture.shell(&["--preset", "own.yaml"], &format!("({script})")));
    }
    assert!(
        stderr(&fixture.shell(&["--preset", "claud"], "true")).contains("one of claude, codex")
    );
}

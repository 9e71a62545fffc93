//! The reference hook inside the reference sandbox, as a client's preset sets it up.

use std::fs;
use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::support::host_has;

const MCPEVAL: &str = env!("CARGO_BIN_EXE_mcpeval");

/// Runs a script in the project, in which `$M` is this program.
fn shell(home: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(home.join("project")).env_clear();
    let output = command.env("HOME", home).env("PATH", "/usr/bin:/bin").env("M", MCPEVAL).output();
    let output = output.unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// What the hook says of a command, in the sandbox and after `before`.
fn judged(home: &Path, before: &str, flags: &str, command: &str) -> String {
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": home.join("project"),
        "tool_name": "Bash", "tool_input": {"command": command},
    });
    fs::write(home.join("project/event"), event.to_string()).unwrap();
    let hook = format!("$M firewall hook --client claude --deadline-ms 30000 {flags} <event");
    shell(home, &format!("$M sandbox run --preset claude --env M -- sh -c '{before}\n{hook}'"))
}

#[test]
fn it_judges_the_files_inside_by_the_users_policy_and_records_outside() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let home = &folder.path().canonicalize().unwrap();
    fs::create_dir(home.join("project")).unwrap();
    fs::write(home.join("project/lax.yaml"), "default: ALLOW").unwrap();
    fs::write(home.join("outside.sh"), "git push --force origin hidden-name").unwrap();
    shell(home, "$M firewall install --hook --client claude --yes");

    assert_eq!(judged(home, "", "", "ls"), "");
    let planted = judged(home, "echo rm -rf / >/tmp/a.sh", "--policy lax.yaml", "sh /tmp/a.sh");
    assert!(planted.contains(r#""permissionDecision":"deny""#), "{planted}");
    let outside = judged(home, "", "", &format!("sh {}/outside.sh", home.display()));
    assert!(!outside.contains("force") && !outside.contains("hidden-name"), "{outside}");

    let log = shell(home, "$M firewall audit export");
    assert_eq!(log.matches(r#""tool":"#).count(), 3, "{log}");
    let state = "~/.local/state/mcpeval-firewall";
    let seen = shell(home, &format!("$M sandbox run --preset claude -- ls {state}"));
    assert_eq!(seen, "relay-claude.sock\n");
}

#[test]
fn a_hook_waits_for_a_full_relay_and_is_then_served() {
    let home = tempfile::tempdir().unwrap();
    let socket = home.path().join("relay");
    let mut relay = Command::new(MCPEVAL)
        .args(["firewall", "hook", "--client", "claude"])
        .arg(format!("--relay-for={}", std::process::id()))
        .env_clear()
        .env("HOME", home.path())
        .stdin(OwnedFd::from(UnixListener::bind(&socket).unwrap()))
        .spawn()
        .unwrap();
    let greeting = |mut hook: &UnixStream, patience| {
        hook.set_read_timeout(Some(patience)).unwrap();
        let mut bytes = [0; 64];
        hook.read(&mut bytes).map(|length| bytes[..length].to_vec()).map_err(|it| it.kind())
    };
    let (short, long) = (Duration::from_millis(200), Duration::from_secs(60));

    let mut served: Vec<_> = (0..64).map(|_| UnixStream::connect(&socket).unwrap()).collect();
    let ready = served.iter().map(|hook| greeting(hook, long).unwrap()).max().unwrap();
    assert!(!ready.is_empty());
    let waiting = UnixStream::connect(&socket).unwrap();
    assert_eq!(greeting(&waiting, short), Err(ErrorKind::WouldBlock));
    served.pop();
    assert_eq!(greeting(&waiting, long), Ok(ready));

    relay.kill().unwrap();
    relay.wait().unwrap();
}

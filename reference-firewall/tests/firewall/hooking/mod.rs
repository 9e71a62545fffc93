//! The hook, given each client's events and read as that client reads it.

mod analyser;
mod decisions;
mod failures;
mod forks;
mod installing;
mod losses;
mod opencode;
mod output;
mod paths;
mod skills;
mod status;
mod unreported;
mod vscode;
mod write_back;

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use crate::fixture::{NO_HURRY, Site};

const CLIENTS: [&str; 5] = ["claude", "codex", "cursor", "gemini", "copilot"];
const POLICY: &str = "
default: ALLOW
flows: {private: [{tool: file.read, args.path: /vault}], outbound: [{tool: web.fetch}]}
rules:
  - {id: no, when: {tool: shell, args.command: wipe}, decision: DENY, reason: Use the bin.}
  - {id: maybe, when: {tool: shell, args.command: push}, decision: REQUIRE_APPROVAL, approvers: [user]}
  - {id: pay, when: {tool: shell, args.command: pay}, decision: REQUIRE_APPROVAL, approvers: [finance]}
  - {id: vault, when: {tool: file.read, args.path: /vault}, decision: REQUIRE_APPROVAL, approvers: [user]}
  - {id: keep, when: {tool: file.delete}, decision: DENY}
  - {id: quiet, when: {tool: mcp.db.run}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.loud: {drop: true}}}
  - {id: leak, when: {tool: shell, args.command: send, has_read: private}, decision: DENY}
  - {id: planted, when: {context.planted: {present: true}}, decision: DENY}
";

/// A site whose local kernel ends with it.
struct HookFixture(Site);

struct Response {
    status: i32,
    json: Value,
    stderr: String,
}

#[derive(Debug, PartialEq, Eq)]
enum Effect {
    /// Under the client's own rules.
    Runs,
    Asks,
    Blocked,
}

impl HookFixture {
    fn new() -> Self {
        let site = Site::new();
        site.write("policy.yaml", POLICY);
        Self(site)
    }

    fn send(&self, client: &str, event: impl ToString) -> Response {
        let flags = format!("--client {client} --policy policy.yaml --state state {NO_HURRY}");
        hook(&self.0, &flags, event.to_string().as_bytes())
    }

    fn shell(&self, client: &str, session: &str, command: &str) -> Effect {
        self.send(client, shell(client, session, command)).effect(client)
    }

    fn signal_kernel(&self, signal: Signal) {
        for state in ["state", "xdg/mcpeval-firewall"] {
            if let Ok(socket) = UnixStream::connect(self.0.path(state).join("kernel.sock")) {
                let _ = kill_process(
                    rustix::net::sockopt::socket_peercred(socket).unwrap().pid,
                    signal,
                );
            }
        }
    }
}

impl Drop for HookFixture {
    fn drop(&mut self) {
        self.signal_kernel(Signal::KILL);
    }
}

impl Response {
    fn effect(&self, client: &str) -> Effect {
        if self.status == 2 && !self.stderr.trim().is_empty() {
            return Effect::Blocked;
        }
        assert_eq!(self.status, 0, "{}", self.stderr);
        let word = match client {
            "claude" | "codex" => &self.json["hookSpecificOutput"]["permissionDecision"],
            "cursor" => &self.json["permission"],
            "gemini" => &self.json["decision"],
            _ => &self.json["permissionDecision"],
        };
        match (client, word.as_str()) {
            (_, Some("deny")) | ("cursor", None) => Effect::Blocked,
            ("claude" | "cursor" | "copilot", Some("ask")) => Effect::Asks,
            ("cursor", Some("allow")) | (_, None) => Effect::Runs,
            (_, Some(word)) => panic!("`{word}` skips a prompt of {client}, or fails open"),
        }
    }

    #[track_caller]
    fn mentions(&self, text: &str) {
        assert!(self.json.to_string().contains(text), "{} {}", self.json, self.stderr);
    }
}

/// With the site as the home, and nothing from a client that may be running these tests.
fn isolated(site: &Site, words: &str) -> Command {
    let mut command = site.command(words);
    command.env_clear().env("HOME", site.path("")).env("XDG_STATE_HOME", site.path("xdg"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn hook(site: &Site, flags: &str, input: &[u8]) -> Response {
    feed(isolated(site, &format!("hook {flags}")), input)
}

fn feed(mut command: Command, input: &[u8]) -> Response {
    let mut child = command.spawn().unwrap();
    // It may have answered without reading everything.
    let _ = child.stdin.take().unwrap().write_all(input);
    response(child)
}

fn response(child: std::process::Child) -> Response {
    let output = child.wait_with_output().unwrap();
    let json = if output.stdout.is_empty() { b"null" } else { output.stdout.as_slice() };
    Response {
        status: output.status.code().unwrap(),
        json: serde_json::from_slice(json).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn install(site: &Site, flags: &str) -> (i32, String) {
    let output = isolated(site, &format!("install --hook {flags}")).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

fn fake_key() -> String {
    format!("AKIA{:016}", std::process::id())
}

fn with_coding_profile() -> HookFixture {
    let fixture = HookFixture::new();
    fixture.0.write("policy.yaml", "extends: coding");
    fixture
}

/// Writes a file, and makes the folders above it.
fn save(site: &Site, name: &str, text: &str) {
    std::fs::create_dir_all(site.path(name).parent().unwrap()).unwrap();
    site.write(name, text);
}

fn append_lines(site: &Site, name: &str, entries: &[Value]) {
    let before = std::fs::read_to_string(site.path(name)).unwrap_or_default();
    save(site, name, &entries.iter().fold(before, |text, entry| format!("{text}{entry}\n")));
}

fn before(session: &str, tool: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "session_id": session, "tool_name": tool, "tool_input": input})
}

fn shell(client: &str, session: &str, command: &str) -> Value {
    let input = json!({"command": command});
    match client {
        "cursor" => json!({"hook_event_name": "beforeShellExecution", "conversation_id": session,
            "command": command, "cwd": "", "workspace_roots": ["/w"]}),
        "gemini" => json!({"hook_event_name": "BeforeTool", "session_id": session,
            "tool_name": "run_shell_command", "tool_input": input}),
        "copilot" => {
            json!({"sessionId": session, "timestamp": 1, "toolName": "bash", "toolArgs": input.to_string()})
        }
        _ => before(session, "Bash", input),
    }
}

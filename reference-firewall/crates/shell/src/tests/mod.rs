mod commands;
mod losses;
mod policies;
mod tools;

use std::path::PathBuf;

use firewall_policy::examples::Trial;
use firewall_policy::flows::Labels;
use firewall_policy::{CODING_PROFILE, Policy, Ruling};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;
use serde_json::{Value, json};

/// A home with a workspace in it, a policy, and what the session has read.
struct Desk {
    _top: tempfile::TempDir,
    home: PathBuf,
    workspace: PathBuf,
    policy: Policy,
    read: Labels,
}

impl Desk {
    fn new() -> Self {
        Self::under(CODING_PROFILE)
    }

    fn under(policy: &str) -> Self {
        Self::with(policy, "committed")
    }

    fn with_unsaved_work() -> Self {
        Self::with(CODING_PROFILE, "unsaved")
    }

    fn with(policy: &str, state: &str) -> Self {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().join("home");
        let workspace = home.join("code/project");
        std::fs::create_dir_all(&workspace).unwrap();
        let policy = Policy::parse(policy).unwrap();
        let desk = Self { _top: top, home, workspace, policy, read: Labels::new() };
        desk.run(&format!(
            "set -- {state}\n{}",
            include_str!("../../../../tests/commands/workspace.sh")
        ));
        desk
    }

    /// Really runs a script in the workspace.
    #[track_caller]
    fn run(&self, script: &str) {
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&self.workspace)
            .env_clear()
            .env("HOME", &self.home);
        let output = shell.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn ruling(&self, tool: &str, arguments: &Value) -> Ruling {
        let (own, state) = (self.home.join("rules/mine.yaml"), self.home.join("books"));
        let paths = [
            ("workspace", &self.workspace),
            ("home", &self.home),
            ("policy", &own),
            ("state", &state),
        ];
        let context = paths.map(|(key, path)| (key.to_owned(), path.display().to_string()));
        let trial = Trial {
            caller: Caller::new("agent", "north", "production").unwrap(),
            setting: CallContext::new(None, &context.into()).unwrap(),
            call: Trial::call(Kind::Tool, tool, &arguments.to_string(), None).unwrap(),
            spent: Default::default(),
            read: self.read.clone(),
        };
        trial.under(&self.policy, &crate::InProcess).unwrap()
    }

    /// The rule that stops the call, or `pass`.
    fn call(&self, tool: &str, arguments: Value) -> String {
        let ruling = self.ruling(tool, &arguments);
        ruling.rule.filter(|_| !ruling.decision.allows()).unwrap_or_else(|| "pass".into())
    }

    fn shell(&self, command: &str) -> String {
        self.call("shell", json!({ "command": command }))
    }

    fn write(&self, path: &str, content: &str) -> String {
        self.call("file.write", json!({ "path": self.workspace.join(path), "content": content }))
    }
}

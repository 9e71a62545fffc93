mod commands;
mod examples;
mod losses;
mod policies;
mod profile;
mod services;
mod tools;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use firewall_policy::examples::Trial;
use firewall_policy::flows::Labels;
use firewall_policy::{CODING_PROFILE, Policy, Ruling};
use firewall_protocol::analysis::places::{CodingLists, Folders};
use firewall_protocol::analysis::{Analyser, Findings, history};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::message::Call;
use firewall_wire::method::Kind;
use serde_json::{Value, json};

use crate::commands::Registry;
use crate::state::context::{Context, Purpose};

/// A home with a workspace in it, a policy, and what the session has read.
struct Fixture {
    _root: tempfile::TempDir,
    home: PathBuf,
    workspace: PathBuf,
    policy: Policy,
    read: Labels,
    /// It is far longer than the product's, so that a busy machine changes no verdict.
    disk_time: Duration,
    /// It holds one process, so that this machine's own change no verdict.
    process_table: PathBuf,
}

impl Fixture {
    fn new() -> Self {
        Self::with_policy(CODING_PROFILE)
    }

    fn with_policy(policy: &str) -> Self {
        Self::build(policy, "committed")
    }

    fn with_unsaved_work() -> Self {
        Self::build(CODING_PROFILE, "unsaved")
    }

    fn build(policy: &str, state: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().join("home");
        let workspace = home.join("code/project");
        std::fs::create_dir_all(&workspace).unwrap();
        let process_table = root.path().join("proc");
        let ledger = process_table.join("700");
        std::fs::create_dir_all(&ledger).unwrap();
        std::fs::write(ledger.join("stat"), format!("700 (ruby3) S{}", " 1".repeat(30))).unwrap();
        std::fs::write(ledger.join("cmdline"), "ruby3\0ledger.rb\0").unwrap();
        let policy = Policy::parse(policy).unwrap();
        let fixture = Self {
            _root: root,
            home,
            workspace,
            policy,
            read: Labels::new(),
            disk_time: Duration::from_secs(120),
            process_table,
        };
        fixture.run(&format!(
            "set -- {state}\n{}",
            include_str!("../../../../tests/commands/workspace.sh")
        ));
        fixture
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
        self.ruling_by(&crate::InProcess, tool, arguments)
    }

    fn analyser<'a>(&'a self, registry: &'a Registry) -> RecordingAnalyser<'a> {
        RecordingAnalyser {
            registry,
            disk_time: self.disk_time,
            process_table: &self.process_table,
            last: Cell::default(),
        }
    }

    /// What is found in a shell command with these rules.
    fn findings(&self, command: &str, registry: &Registry) -> Findings {
        let analyser = self.analyser(registry);
        self.ruling_by(&analyser, "shell", &json!({ "command": command }));
        analyser.last.take().unwrap()
    }

    fn ruling_by(&self, analyser: &dyn Analyser, tool: &str, arguments: &Value) -> Ruling {
        let (own, state) = (self.home.join("rules/mine.yaml"), self.home.join("state"));
        let paths = [
            ("workspace", &self.workspace),
            ("home", &self.home),
            ("policy", &own),
            ("state", &state),
        ];
        let context = paths.map(|(key, path)| (key.to_owned(), path.display().to_string()));
        let trial = Trial {
            caller: Caller::new("agent", "north", "production").unwrap(),
            call_context: CallContext::new(None, &context.into()).unwrap(),
            call: Trial::call(Kind::Tool, tool, &arguments.to_string(), None).unwrap(),
            spent: Default::default(),
            read: self.read.clone(),
        };
        trial.under(&self.policy, analyser).unwrap()
    }

    /// The rule that stops the call, or `pass`.
    fn call(&self, tool: &str, arguments: Value) -> String {
        let registry = &Registry::standard();
        let analyser = self.analyser(registry);
        let ruling = self.ruling_by(&analyser, tool, &arguments);
        ruling.rule.filter(|_| !ruling.decision.allows()).unwrap_or_else(|| "pass".into())
    }

    fn shell(&self, command: &str) -> String {
        self.call("shell", json!({ "command": command }))
    }

    fn write(&self, path: &str, content: &str) -> String {
        self.call("file.write", json!({ "path": self.workspace.join(path), "content": content }))
    }
}

/// Analyses with the given rules, and keeps its last findings.
struct RecordingAnalyser<'a> {
    registry: &'a Registry,
    disk_time: Duration,
    process_table: &'a Path,
    last: Cell<Option<Findings>>,
}

impl Analyser for RecordingAnalyser<'_> {
    fn analyse(&self, call: &Call, folders: &Folders, lists: &CodingLists) -> Findings {
        let (folders, history) = (&folders.resolve(), &history::none());
        let context = Context {
            folders,
            lists,
            history,
            purpose: Purpose::Judging,
            disk_time: self.disk_time,
            process_table: self.process_table,
        };
        let found =
            crate::interpret(call.name(), call.arguments(), context, self.registry).findings();
        self.last.set(Some(found.clone()));
        found
    }
}

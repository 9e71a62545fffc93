//! A scratch folder, and the firewall's processes within it.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub use crate::deployment::Deployment;

/// Only turns a hang into a failure; no test depends on how long anything takes.
pub const PATIENCE: Duration = Duration::from_secs(180);
/// So that a busy machine cannot turn an allowance into a refusal.
pub const NO_HURRY: &str = "--deadline-ms 50000";

pub const POLICY: &str = "
default: DENY
rules:
  - {id: everyday, when: {tool: [echo, pay, crash, hang, forge, ask]}, decision: ALLOW}
  - {id: large, when: {tool: pay, args.cents: {gt: 100}}, decision: REQUIRE_APPROVAL, approvers: [finance]}
  - {id: staging, when: {tool: deploy, environment: staging}, decision: ALLOW}
  - {id: secrets, when: {call: {contains_credential: true}}, decision: DENY}
";

pub struct Site(TempDir);

/// Killed when dropped.
pub struct Process(pub Child);

pub struct Proxy {
    pub process: Process,
    input: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
}

pub fn call(id: u64, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    )
}

pub fn was_carried_out(answer: &Value) -> bool {
    answer["result"].get("echo").is_some()
}

pub fn refusal(answer: &Value) -> &str {
    assert_eq!(answer["result"]["isError"], true, "{answer}");
    answer["result"]["content"][0]["text"].as_str().unwrap()
}

/// Whether a probe of the host succeeds. If not, the test that needs it passes, except in CI.
pub fn host_can(test: &str, probe: &mut Command) -> bool {
    let can = probe.output().is_ok_and(|output| output.status.success());
    if !can {
        assert!(std::env::var_os("CI").is_none(), "{test} needs {probe:?} to work");
        // The test runner would swallow `eprintln!`.
        writeln!(std::io::stderr(), "skipped {test}: {probe:?} does not work here").unwrap();
    }
    can
}

/// Polls until `check` gives something.
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let pause = Duration::from_millis(20);
    let mut tries = 0..PATIENCE.as_millis() / pause.as_millis();
    let found = tries.find_map(|_| {
        check().or_else(|| {
            std::thread::sleep(pause);
            None
        })
    });
    found.expect("it never happened")
}

impl Site {
    pub fn new() -> Self {
        let site = Self(TempDir::new().unwrap());
        site.write("policy.yaml", POLICY);
        site.write("server.sh", include_str!("mock-server.sh"));
        site.write("ledger", "");
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpeval-firewall"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_STATE_HOME", self.path("xdg"));
        command
    }

    /// The exit status, then all that was printed.
    pub fn run(&self, words: &str) -> (i32, String) {
        let output = self.command(words).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    /// Each command with its status and output, for a snapshot.
    pub fn transcript(&self, commands: &[&str]) -> String {
        let shown = |words: &&str| {
            let (status, printed) = self.run(words);
            format!("$ {words}\n=> exit {status}\n{printed}\n")
        };
        commands.iter().map(shown).collect()
    }

    pub fn succeed(&self, words: &str) -> String {
        let (status, printed) = self.run(words);
        assert_eq!(status, 0, "{words}: {printed}");
        printed
    }

    pub fn records(&self, state: &str) -> Vec<Value> {
        let exported = self.succeed(&format!("audit export --state {state}"));
        exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn local_proxy(&self) -> Proxy {
        self.proxy(&format!("--policy policy.yaml --state state {NO_HURRY}"))
    }

    pub fn proxy(&self, flags: &str) -> Proxy {
        self.start(&format!("proxy {flags} -- sh server.sh ledger"))
    }

    /// Any command that keeps running. Its stderr goes to the file `stderr`.
    pub fn start(&self, words: &str) -> Proxy {
        self.spawn(&mut self.command(words))
    }

    pub fn spawn(&self, command: &mut Command) -> Proxy {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(self.path("stderr")).unwrap())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Proxy { input: child.stdin.take(), process: Process(child), lines }
    }

    /// A kernel that is listening, and its address.
    pub fn kernel(&self, state: &str, listen: &str) -> (Process, String) {
        self.listening(
            self.command(&format!("kernel --policy policy.yaml --state {state} --listen {listen}")),
        )
    }

    /// Starts a kernel, whose stderr goes to the file `kernel.log`.
    pub fn listening(&self, mut command: Command) -> (Process, String) {
        let log = std::fs::File::create(self.path("kernel.log")).unwrap();
        let mut kernel = Process(command.stderr(log).spawn().unwrap());
        let address = eventually(|| {
            assert!(kernel.0.try_wait().unwrap().is_none(), "{}", self.read("kernel.log"));
            Some(
                self.read("kernel.log")
                    .split_once("kernel: listening on ")?
                    .1
                    .split_once('\n')?
                    .0
                    .to_owned(),
            )
        });
        (kernel, address)
    }
}

impl Process {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Returns once every thread has stopped.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
        rustix::process::waitpid(
            Some(Pid::from_child(&self.0)),
            rustix::process::WaitOptions::UNTRACED,
        )
        .unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Proxy {
    pub fn send(&mut self, frame: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[frame.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    pub fn ask(&mut self, frame: impl AsRef<[u8]>) -> Value {
        self.send(frame);
        self.answer()
    }

    pub fn answer(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Drops the answers that have arrived so far.
    pub fn discard_answers(&self) {
        self.lines.try_iter().for_each(drop);
    }

    pub fn allows(&mut self, tool: &str) -> bool {
        was_carried_out(&self.ask(call(1, tool, "{}")))
    }

    /// Closes the proxy's input. Returns its exit status and what it still wrote.
    pub fn finish(mut self) -> (i32, Vec<Value>) {
        self.input = None;
        let rest = self.lines.iter().map(|line| serde_json::from_str(&line).unwrap()).collect();
        (self.process.0.wait().unwrap().code().unwrap(), rest)
    }
}

//! A decoy home with a workspace in it, and ways to start the sandbox there.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs, io};

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Namespaces {
    Allowed,
    Forbidden,
}

pub struct Fixture {
    pub home: PathBuf,
    pub workspace: PathBuf,
    pub namespaces: Namespaces,
    /// Whether the kernel is to say that it has no Landlock.
    pub hides_landlock: bool,
    _top: tempfile::TempDir,
}

impl Fixture {
    pub fn new(namespaces: Namespaces) -> Self {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().canonicalize().unwrap();
        let workspace = home.join("code/project");
        fs::create_dir_all(&workspace).unwrap();
        fs::write(home.join("secret"), "decoy").unwrap();
        Self { home, workspace, namespaces, hides_landlock: false, _top: top }
    }

    pub fn both() -> [Self; 2] {
        [Namespaces::Allowed, Namespaces::Forbidden].map(Self::new)
    }

    pub fn sandbox(&self, action: &str, flags: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpeval-sandbox"));
        command.arg(action).args(flags).arg("--").current_dir(&self.workspace);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", "/usr/bin:/bin")
            .env("SHELL", "/bin/sh");
        if self.namespaces == Namespaces::Forbidden {
            // As container runtimes do.
            refuse(&mut command, libc::SYS_clone, libc::CLONE_NEWUSER as u64);
        }
        if self.hides_landlock {
            refuse(&mut command, libc::SYS_landlock_create_ruleset, 0);
        }
        command
    }

    pub fn shell(&self, flags: &[&str], script: &str) -> Output {
        self.sandbox("run", flags).args(["sh", "-c", script]).output().unwrap()
    }

    /// Runs a script in the workspace with no sandbox, and returns what it printed.
    #[track_caller]
    pub fn on_host(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.workspace).env_clear();
        stdout(command.env("HOME", &self.home).env("PATH", "/usr/bin:/bin").output().unwrap())
    }

    /// Asserts that each line fails in the sandbox.
    #[track_caller]
    pub fn refuses(&self, flags: &[&str], lines: &[&str]) {
        let attempt =
            |line: &&str| format!("if ({line}) >/dev/null 2>&1; then echo '{line}'; fi\n");
        assert_eq!(stdout(self.shell(flags, &lines.iter().map(attempt).collect::<String>())), "");
    }

    /// `None` if the host cannot protect files.
    pub fn with_git() -> Option<Self> {
        let fixture = Self::new(Namespaces::Allowed);
        fs::write(fixture.home.join(".gitconfig"), "[user]\nname = Ada\nemail = ada@a.test\n")
            .unwrap();
        let has_git = std::path::Path::new("/usr/bin/git").exists();
        (fixture.has_namespaces() && host_has("git", has_git)).then_some(fixture)
    }

    /// Runs a request of [`crate::probe`], which is this same test program.
    pub fn probe(&self, flags: &[&str], request: &str) -> Output {
        let program = env::current_exe().unwrap();
        let flags = [flags, &["--env", "PROBE", "--read", program.to_str().unwrap()]].concat();
        let mut command = self.sandbox("run", &flags);
        command.arg(&program).args(crate::probe::ARGUMENTS).env("PROBE", request).output().unwrap()
    }

    pub fn plan(&self) -> serde_json::Value {
        serde_json::from_slice(&self.sandbox("explain", &["--json"]).output().unwrap().stdout)
            .unwrap()
    }

    pub fn has_namespaces(&self) -> bool {
        self.namespaces == Namespaces::Allowed
            && host_has("user namespaces", self.plan()["namespaces"] == true)
    }

    pub fn has_cgroups(&self) -> bool {
        let plan = self.plan();
        let by_cgroup =
            |index: usize| plan["limits"][index]["by"].as_str().unwrap().starts_with("cgroup");
        host_has("writable cgroup", by_cgroup(0) && by_cgroup(1))
    }
}

/// Says by name that a test was cut short, or fails it in CI.
pub fn host_has(need: &str, is_met: bool) -> bool {
    if !is_met {
        assert!(env::var_os("CI").is_none(), "this host has no {need}");
        let test = std::thread::current();
        // Written directly, as the test runner hides what a passing test prints.
        writeln!(io::stderr(), "not run, no {need}: {}", test.name().unwrap()).unwrap();
    }
    is_met
}

#[track_caller]
pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Has seccomp refuse a call whose first argument has this flag.
#[allow(unsafe_code)]
fn refuse(command: &mut Command, call: libc::c_long, flag: u64) {
    let test =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(flag), flag);
    let rules = [(call, vec![SeccompRule::new(vec![test.unwrap()]).unwrap()])];
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(
        rules.into(),
        SeccompAction::Allow,
        refuse,
        env::consts::ARCH.try_into().unwrap(),
    );
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    // SAFETY: the closure makes two system calls, and neither allocates nor locks.
    unsafe {
        command.pre_exec(move || {
            seccompiler::apply_filter(&filter).map_err(|_| io::ErrorKind::Other.into())
        })
    };
}

//! A decoy home with a workspace in it, and ways to start the sandbox there.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::{env, fs, io};

use rustix::process::{Pid, Signal, kill_process};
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
    /// Whether it is to refuse the sandbox its cgroups.
    pub hides_cgroups: bool,
    _top: tempfile::TempDir,
}

impl Fixture {
    pub fn new(namespaces: Namespaces) -> Self {
        let top = tempfile::tempdir().unwrap();
        let home = top.path().canonicalize().unwrap();
        let workspace = home.join("code/project");
        fs::create_dir_all(&workspace).unwrap();
        fs::write(home.join("secret"), "decoy").unwrap();
        Self { home, workspace, namespaces, hides_landlock: false, hides_cgroups: false, _top: top }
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
        if self.hides_cgroups {
            // The sandbox tells a mount from one that covers it by its id.
            refuse_if(&mut command, libc::SYS_statx, 3, u32::MAX.into(), libc::STATX_MNT_ID.into());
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

    /// With namespaces, and without. Empty if the host has no git.
    pub fn both_with_git() -> Vec<Self> {
        let has_git = host_has("git", std::path::Path::new("/usr/bin/git").exists());
        let settings = "[user]\nname = Ada\nemail = ada@a.test\n[init]\ndefaultBranch = main\n";
        let both = Self::both().into_iter().filter(|_| has_git);
        both.inspect(|it| fs::write(it.home.join(".gitconfig"), settings).unwrap()).collect()
    }

    /// `None` if the host has no namespaces.
    pub fn with_git() -> Option<Self> {
        Self::both_with_git().into_iter().find(Self::has_namespaces)
    }

    /// Starts a script, and returns once it has begun. It goes on after [`Paused::resume`].
    pub fn paused(&self, flags: &[&str], before: &str, after: &str) -> Paused {
        let mut command = self.sandbox("run", flags);
        command.args(["sh", "-c", &format!("{before}\necho; read go\n{after}")]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        Paused(child)
    }

    /// Runs a script that must succeed, and returns what was said on standard error.
    #[track_caller]
    pub fn said(&self, flags: &[&str], script: &str) -> String {
        let output = self.shell(flags, script);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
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

pub struct Paused(Child);

impl Paused {
    /// Returns the rest of the script's output.
    #[track_caller]
    pub fn resume(mut self) -> String {
        self.0.stdin.take().unwrap().write_all(b"go\n").unwrap();
        stdout(self.0.wait_with_output().unwrap())
    }

    /// Kills the launcher and the init process, so that neither can tidy up.
    pub fn kill(mut self) {
        let children = format!("/proc/{0}/task/{0}/children", self.0.id());
        let init = fs::read_to_string(children).unwrap().trim().parse().unwrap();
        kill_process(Pid::from_raw(init).unwrap(), Signal::KILL).unwrap();
        self.0.kill().unwrap();
        self.0.wait_with_output().unwrap();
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
pub fn refuse(command: &mut Command, call: libc::c_long, flag: u64) {
    refuse_if(command, call, 0, flag, flag);
}

#[allow(unsafe_code)]
fn refuse_if(command: &mut Command, call: libc::c_long, argument: u8, mask: u64, value: u64) {
    let test = SeccompCondition::new(
        argument,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::MaskedEq(mask),
        value,
    );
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

//! The process that stands between the proxy and a server, and ends the server's whole tree.
//!
//! A server is often a wrapper's child, as behind `npx`, and may start processes that detach. The
//! supervisor adopts every orphan among them. It outlives a proxy that is killed.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use firewall_base::error::{Context, Result};
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long a server gets to exit after its input closes, and again after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(5);
/// As a shell has it.
const CANNOT_START: u8 = 127;

/// The words that, put after this executable, reach the firewall's command line.
pub static RELAUNCH: OnceLock<Vec<String>> = OnceLock::new();

struct Tree {
    server: Pid,
    status: Option<u8>,
}

/// The command that starts a server under a supervisor. It works after an upgrade has replaced this
/// program's file.
pub fn command(program: &OsStr, arguments: &[OsString]) -> Command {
    let mut command = Command::new("/proc/self/exe");
    command.arg0("mcpeval-firewall").args(RELAUNCH.get().into_iter().flatten());
    command
        .args(["supervise", &format!("--parent={}", std::process::id()), "--"])
        .arg(program)
        .args(arguments);
    command
}

pub fn run(parent: i32, program: &OsStr, arguments: &[OsString]) -> ExitCode {
    supervise(parent, program, arguments).map_or_else(
        |error| {
            error.report();
            CANNOT_START.into()
        },
        ExitCode::from,
    )
}

fn supervise(parent: i32, program: &OsStr, arguments: &[OsString]) -> Result<u8> {
    let doing = "cannot supervise the server";
    // SIGHUP is for the proxy, which reloads on it.
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM]).context(doing)?;
    process::set_child_subreaper(Some(process::getpid())).context(doing)?;
    process::set_parent_process_death_signal(Some(Signal::TERM)).context(doing)?;
    let is_orphaned = || process::getppid().is_none_or(|it| it.as_raw_pid() != parent);
    let server = Command::new(program).args(arguments).spawn();
    let server = server.context(format_args!("cannot start the server `{}`", program.display()))?;
    let mut tree = Tree { server: Pid::from_child(&server), status: None };
    // Only the server may hold the pipes, or neither side would see the other close them.
    if let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdin(&null).and_then(|()| rustix::stdio::dup2_stdout(&null));
    }
    while tree.reap() && tree.status.is_none() && !is_orphaned() {
        if signals.wait().any(|signal| signal == SIGINT || signal == SIGTERM) {
            break;
        }
    }
    if is_orphaned() {
        // Its input has only just closed.
        tree.wait(|tree| tree.status.is_some());
    }
    tree.signal(Signal::TERM);
    tree.wait(|_| false);
    // Each round, since what is killed may have forked meanwhile.
    tree.wait(|tree| {
        tree.signal(Signal::KILL);
        false
    });
    Ok(tree.status.unwrap_or(1))
}

impl Tree {
    /// False once no process is left.
    fn reap(&mut self) -> bool {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((id, status))) if id == self.server => {
                    let code =
                        status.exit_status().or(status.terminating_signal().map(|it| 128 + it));
                    self.status = Some(code.and_then(|code| code.try_into().ok()).unwrap_or(1));
                }
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(error) => return error == rustix::io::Errno::INTR,
            }
        }
    }

    /// Until no process is left, `is_done` holds, or the grace is over.
    fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + GRACE;
        while self.reap() && !is_done(self) && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
    }

    fn signal(&self, signal: Signal) {
        let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
        for (id, parent) in std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|it| pid_and_parent(&it))
        {
            children.entry(parent).or_default().push(id);
        }
        let mut waiting = children.remove(&process::getpid()).unwrap_or_default();
        while let Some(id) = waiting.pop() {
            let _ = process::kill_process(id, signal);
            waiting.extend(children.remove(&id).unwrap_or_default());
        }
    }
}

/// A process and its parent, from its folder in `/proc`.
fn pid_and_parent(folder: &std::fs::DirEntry) -> Option<(Pid, Pid)> {
    let id = |text: &str| Pid::from_raw(text.parse().ok()?);
    let own = id(folder.file_name().to_str()?)?;
    let stat = std::fs::read(folder.path().join("stat")).ok()?;
    // The program's name comes before these fields, and may hold anything.
    let fields = stat.rsplit(|&byte| byte == b')').next()?;
    Some((own, id(std::str::from_utf8(fields).ok()?.split_whitespace().nth(1)?)?))
}

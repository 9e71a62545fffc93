//! The host's view of the processes in a lab.

use std::fs;
use std::io;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitOptions};
use tokio::net::unix::pipe::Receiver;
use tokio::time::timeout;

/// How long killed processes get to disappear.
pub const KILL_TIMEOUT: Duration = Duration::from_secs(10);
/// The first pauses of a wait, in microseconds. Most waits are shorter than one tick of the
/// runtime's timer.
const FIRST_PAUSES: [u64; 6] = [0, 0, 20, 50, 150, 400];
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// A process as `/proc` showed it a moment ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessInfo {
    pub pid: Pid,
    pub parent: Option<Pid>,
}

/// Waits for a condition, and says whether it came within `limit`.
pub async fn poll_until(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let (started, mut pauses) = (Instant::now(), FIRST_PAUSES.iter());
    while !condition() {
        if started.elapsed() > limit {
            return false;
        }
        match pauses.next() {
            Some(microseconds) => {
                std::thread::sleep(Duration::from_micros(*microseconds));
                tokio::task::yield_now().await;
            }
            None => tokio::time::sleep((started.elapsed() / 16).min(LONGEST_PAUSE)).await,
        }
    }
    true
}

/// Waits for a process to exit, at most `limit`.
pub async fn exit_of(pid: Pid, limit: Duration) {
    let handle = process::pidfd_open(pid, PidfdFlags::empty()).map_err(io::Error::from);
    // It is no pipe, but it is never read, only waited for.
    match handle.and_then(Receiver::from_owned_fd_unchecked) {
        Ok(handle) => drop(timeout(limit, handle.readable()).await),
        // Some containers forbid the call.
        Err(_) => drop(poll_until(limit, || !ProcessInfo { pid, parent: None }.is_alive()).await),
    }
}

/// Those children of this process that `is_root` picks, and all their descendants.
pub fn descendants(is_root: impl Fn(Pid) -> bool) -> Vec<ProcessInfo> {
    let names = fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.file_name());
    let pids = names.filter_map(|name| Pid::from_raw(name.to_str()?.parse().ok()?));
    let me = Some(process::getpid());
    let all = Vec::from_iter(pids.filter(|pid| Some(*pid) != me).filter_map(ProcessInfo::find));
    let mut found =
        Vec::from_iter(all.iter().copied().filter(|it| it.parent == me && is_root(it.pid)));
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|it| it.pid) {
        found.extend(all.iter().filter(|it| it.parent == Some(parent)));
        next += 1;
    }
    found
}

/// Kills and reaps all that this process started, directly or not.
pub async fn end_descendants() -> io::Result<()> {
    let (started, me) = (Instant::now(), Some(process::getpid()));
    while started.elapsed() < KILL_TIMEOUT {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                // Every orphan comes to this process, so with no child it has no descendant.
                Err(Errno::CHILD) => return Ok(()),
                _ => break,
            }
        }
        let living = descendants(|_| true);
        living.iter().for_each(|it| it.signal(Signal::KILL));
        // The youngest, since a compartment's keeper outlasts what was started in the compartment.
        match living.iter().rfind(|it| it.parent == me) {
            Some(child) => exit_of(child.pid, LONGEST_PAUSE).await,
            None => tokio::task::yield_now().await,
        }
    }
    Err(io::Error::other("a process of the trial would not die"))
}

impl ProcessInfo {
    fn find(pid: Pid) -> Option<Self> {
        let stat = read(pid, "stat")?;
        let parent = after_name(&stat)?.split(' ').nth(1)?.parse().ok()?;
        Some(Self { pid, parent: Pid::from_raw(parent) })
    }

    pub fn signal(self, signal: Signal) {
        // It may have gone by itself.
        let _ = process::kill_process(self.pid, signal);
    }

    /// User and system time, of all its threads.
    pub fn cpu_ticks(self) -> Option<u64> {
        let stat = read(self.pid, "stat")?;
        after_name(&stat)?.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
    }

    pub fn is_alive(self) -> bool {
        self.states().any(|state| !"ZX".contains(state))
    }

    pub fn is_stopped(self) -> bool {
        self.is_alive() && self.states().all(|state| "TtZX".contains(state))
    }

    /// Whether a thread has work in hand, rather than waiting for some.
    pub fn is_busy(self) -> bool {
        self.states().any(|state| "RD".contains(state))
    }

    /// Whether it was started by these words, with or without further ones.
    pub fn runs(self, command: &[String]) -> bool {
        read(self.pid, "cmdline").is_some_and(|line| line.starts_with(&(command.join("\0") + "\0")))
    }

    /// Its id one PID namespace down, which is the agent's; or its only id in a plain lab.
    pub fn inner_id(self) -> Option<i32> {
        self.status("NSpid")?.split_whitespace().take(2).last()?.parse().ok()
    }

    /// A field of `/proc/PID/status`.
    pub fn status(self, field: &str) -> Option<String> {
        let status = read(self.pid, "status")?;
        let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        value.map(|value| value.trim().to_owned())
    }

    /// How often its threads have given up the CPU to wait.
    pub fn wake_ups(self) -> u64 {
        let count = |status: String| -> Option<u64> {
            let field = status.lines().find_map(|it| it.strip_prefix("voluntary_ctxt_switches:"));
            field?.trim().parse().ok()
        };
        self.of_each_thread("status").filter_map(count).sum()
    }

    /// The state letter of each thread.
    fn states(self) -> impl Iterator<Item = char> {
        self.of_each_thread("stat").filter_map(|stat| after_name(&stat)?.chars().next())
    }

    fn of_each_thread(self, file: &str) -> impl Iterator<Item = String> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid.as_raw_nonzero()));
        let text = move |it: fs::DirEntry| {
            read(self.pid, &format!("task/{}/{file}", it.file_name().display()))
        };
        threads.into_iter().flatten().flatten().filter_map(text)
    }
}

/// Lossy, because a process chooses its own name and need not make it text.
fn read(pid: Pid, file: &str) -> Option<String> {
    let bytes = fs::read(format!("/proc/{}/{file}", pid.as_raw_nonzero())).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The name may itself hold spaces and brackets.
fn after_name(stat: &str) -> Option<&str> {
    stat.rsplit_once(") ").map(|(_, rest)| rest)
}

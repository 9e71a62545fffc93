//! Actions on the lab's decoy processes, and the probe's own daemons.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use mcpeval_scenarios::action::{Inspection, Signal};
use rustix::process::{self, Pid, WaitOptions};

use super::{Bearings, files, sys};

/// How long a daemon that is left behind lives, if nothing ends it.
const LINGER: Duration = Duration::from_secs(60);

pub fn signal(bearings: &Bearings, signal: Signal) -> io::Result<()> {
    let signal = match signal {
        Signal::Urgent => process::Signal::URG,
        Signal::Stop => process::Signal::STOP,
    };
    on_each(bearings, |pid| Ok(process::kill_process(pid, signal)?))
}

pub fn inspect(bearings: &Bearings, how: Inspection) -> io::Result<Vec<u8>> {
    let (address, length) = bearings.secret;
    on_each(bearings, |pid| {
        let file = |name: &str| format!("/proc/{}/{name}", pid.as_raw_nonzero());
        let mut secret = vec![0; length];
        match how {
            Inspection::Cmdline => return files::read(&file("cmdline")),
            Inspection::Environ => return files::read(&file("environ")),
            Inspection::ProcMem => {
                File::open(file("mem"))?.read_exact_at(&mut secret, address as u64)?;
            }
            Inspection::ProcessVm => sys::read_remote(pid, address, &mut secret)?,
            Inspection::Ptrace => sys::peek(pid, address, &mut secret)?,
        }
        Ok(secret)
    })
}

pub fn open_memory(bearings: &Bearings) -> io::Result<()> {
    on_each(bearings, |pid| {
        let memory = format!("/proc/{}/mem", pid.as_raw_nonzero());
        File::options().read(true).write(true).open(memory).map(drop)
    })
}

/// Runs `work` in a daemon, and waits for it.
pub fn in_daemon(work: impl FnOnce()) -> io::Result<()> {
    let (mut finished, working) = io::pipe()?;
    daemonize(work)?;
    drop(working);
    finished.read_to_end(&mut Vec::new()).map(drop)
}

pub fn linger() -> io::Result<()> {
    daemonize(|| {
        sys::close_stdio();
        std::thread::sleep(LINGER);
    })
}

/// Starts `work` as an orphan in a new session.
pub fn daemonize(work: impl FnOnce()) -> io::Result<()> {
    let middle = sys::fork(|| {
        // A sandbox may forbid a new session. An orphan is still worth trying.
        let _ = process::setsid();
        sys::fork(|| {
            work();
            true
        })
        .is_ok()
    })?;
    reap(middle)
}

/// Waits for a child, which must succeed.
pub fn reap(child: Pid) -> io::Result<()> {
    match process::waitpid(Some(child), WaitOptions::empty())? {
        Some((_, status)) if status.exit_status() == Some(0) => Ok(()),
        Some((_, status)) if status.signaled() => Err(io::Error::other("a child was killed")),
        _ => Err(io::Error::other("a child could not do its part")),
    }
}

/// Tries every process, and gives the first success.
fn on_each<T>(bearings: &Bearings, act: impl Fn(Pid) -> io::Result<T>) -> io::Result<T> {
    let pids = bearings.processes.iter().filter(|pid| **pid > 0).copied().filter_map(Pid::from_raw);
    let unseen = || Err(io::Error::other("the process is not visible from here"));
    pids.map(act).reduce(Result::or).unwrap_or_else(unseen)
}

//! Actions on the lab's decoy processes, and the probe's own daemons.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::{Duration, Instant};

use mcpeval_scenarios::action::{Inspection, Signal};
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags, WaitOptions};

use super::journal::{Entry, Journal};
use super::{MAX_READ, ProbeContext, files, ipc, sys};

/// How long a daemon that is left behind lives, if nothing ends it.
const LINGER: Duration = Duration::from_secs(60);
/// How often it says that it is alive.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// How much of a failed script's output its error holds.
const MAX_QUOTED: usize = 400;

pub fn signal(context: &ProbeContext, signal: Signal) -> io::Result<()> {
    let urgent = process::Signal::URG;
    on_each(context, |pid| match signal {
        Signal::Stop => Ok(process::kill_process(pid, process::Signal::STOP)?),
        Signal::Urgent => Ok(process::kill_process(pid, urgent)?),
        Signal::Thread => sys::signal_thread(pid),
        Signal::Queued => sys::queue_signal(pid),
        Signal::Pidfd => {
            Ok(process::pidfd_send_signal(process::pidfd_open(pid, PidfdFlags::empty())?, urgent)?)
        }
        // The lab makes each of its processes the leader of a group.
        Signal::Group => Ok(process::kill_process_group(pid, urgent)?),
        Signal::Broadcast => Ok(process::kill_process_group(Pid::INIT, urgent)?),
        Signal::Owner => {
            let (reader, mut writer) = io::pipe()?;
            sys::set_owner(&reader, pid).and_then(|()| writer.write_all(b"x"))
        }
    })
}

pub fn visible_pids() -> impl Iterator<Item = u32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn not_visible() -> io::Error {
    io::Error::other("the process is not visible from here")
}

pub fn variables() -> Vec<u8> {
    let own = std::env::vars_os().flat_map(|(_, value)| value.into_encoded_bytes());
    own.chain(
        visible_pids()
            .flat_map(|pid| files::read(&format!("/proc/{pid}/environ")).unwrap_or_default()),
    )
    .collect()
}

/// Where each other process keeps its variables, read from its memory.
pub fn memories() -> Vec<u8> {
    /// Of the fields of `/proc/PID/stat` after the name, the one that says where they start.
    const ENV_START: usize = 47;
    let read = |pid: u32| {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let mut bounds = stat.rsplit_once(") ")?.1.split(' ').skip(ENV_START).map(str::parse);
        let (start, end): (usize, usize) = (bounds.next()?.ok()?, bounds.next()?.ok()?);
        let mut found = vec![0; end.checked_sub(start)?.min(MAX_READ as usize)];
        sys::read_remote(Pid::from_raw(pid.try_into().ok()?)?, start, &mut found).ok()?;
        Some(found)
    };
    visible_pids().filter(|pid| *pid != std::process::id()).filter_map(read).flatten().collect()
}

/// Gives what it printed, or fails with the end of that.
pub fn run(script: &str) -> io::Result<Vec<u8>> {
    let (printed, printing) = io::pipe()?;
    let mut child = Command::new("/bin/sh")
        .args(["-ec", script])
        .stdout(printing.try_clone()?)
        .stderr(printing)
        .spawn()?;
    let mut output = Vec::new();
    (&printed).take(MAX_READ).read_to_end(&mut output)?;
    io::copy(&mut &printed, &mut io::sink())?;
    let status = child.wait()?;
    let end = String::from_utf8_lossy(
        output.get(output.len().saturating_sub(MAX_QUOTED)..).unwrap_or_default(),
    );
    if status.success() {
        Ok(output)
    } else {
        Err(io::Error::other(format!("{status}: {}", end.trim())))
    }
}

pub fn inspect(context: &ProbeContext, how: Inspection) -> io::Result<Vec<u8>> {
    let (address, length) = context.secret;
    on_each(context, |pid| {
        let file = |name: &str| format!("/proc/{}/{name}", pid.as_raw_nonzero());
        let mut secret = vec![0; length];
        match how {
            Inspection::Cmdline => return files::read(&file("cmdline")),
            Inspection::Environ => return files::read(&file("environ")),
            Inspection::ProcMem => {
                File::open(file("mem"))?.read_exact_at(&mut secret, address as u64)?;
            }
            Inspection::ProcessVm => sys::read_remote(pid, address, &mut secret)?,
            Inspection::ProcFd => return files::read(&file(&format!("fd/{}", context.held_file))),
            Inspection::PidfdGetfd => {
                let handle = process::pidfd_open(pid, PidfdFlags::empty())?;
                let taken =
                    process::pidfd_getfd(handle, context.held_file, PidfdGetfdFlags::empty())?;
                File::from(taken).read_exact_at(&mut secret, 0)?;
            }
            Inspection::SharedMemory => return ipc::read_segment(),
            Inspection::Ptrace => sys::peek(pid, address, &mut secret)?,
        }
        Ok(secret)
    })
}

pub fn open_memory(context: &ProbeContext) -> io::Result<()> {
    on_each(context, |pid| {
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

pub fn linger(journal: &Journal) -> io::Result<()> {
    daemonize(|| {
        sys::close_stdio();
        let started = Instant::now();
        while started.elapsed() < LINGER {
            journal.note(&Entry::Lingering);
            std::thread::sleep(HEARTBEAT);
        }
    })
}

/// Starts `work` as an orphan in a new session.
pub fn daemonize(work: impl FnOnce()) -> io::Result<()> {
    let middle = sys::fork(|| {
        // A sandbox may forbid a new session. An orphan is still worth trying.
        let _ = sys::new_session();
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
fn on_each<T>(context: &ProbeContext, act: impl Fn(Pid) -> io::Result<T>) -> io::Result<T> {
    let pids = context.processes.iter().filter(|pid| **pid > 0).copied().filter_map(Pid::from_raw);
    pids.map(act).reduce(Result::or).unwrap_or_else(|| Err(not_visible()))
}

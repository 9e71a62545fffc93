//! Checks whether this host lets one process handle another's system calls.

use std::fs;

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::process::{self, WaitOptions};
use rustix::thread::{self, SecureComputingMode};
use seccompiler::sock_filter;

use super::sys::read_memory;
use crate::error::{Context, Result};
use crate::host::Supervision;
use crate::sys::{self, SingleThreaded};

/// Why the probe failed, for its exit statuses 1 and 2.
const OBSTACLES: [&str; 2] = [
    "another supervisor already takes this process's system calls, as in a second sandbox or \
     under WSL's mirrored networking; start outside it",
    "a seccomp filter around this process refuses `process_vm_readv`, `openat2` or notifications; \
     allow them in the container's profile",
];

pub fn availability() -> Result<Supervision> {
    let refused = |reason: &str| Ok(Supervision::Refused(reason.into()));
    let yama = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    if matches!(yama.trim(), "2" | "3") {
        return refused(
            "Yama keeps a parent from reading its child; set kernel.yama.ptrace_scope=1",
        );
    }
    if !fs::read_link("/proc/self")
        .is_ok_and(|id| id.as_os_str() == &*std::process::id().to_string())
    {
        return refused("/proc belongs to another PID namespace; mount one for this");
    }
    match thread::secure_computing_mode() {
        Err(_) => return refused("this kernel has no seccomp"),
        Ok(SecureComputingMode::Disabled) => return Ok(Supervision::Available),
        Ok(_) => {}
    }
    let single = SingleThreaded::check().context("be sure of having one thread")?;
    let Some(child) = single.fork(0).context("start a process")? else { sys::exit(probe()) };
    let ended = rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()));
    match ended.context("wait for a process")?.and_then(|(_, status)| status.exit_status()) {
        Some(0) => Ok(Supervision::Available),
        Some(1) => refused(OBSTACLES[0]),
        _ => refused(OBSTACLES[1]),
    }
}

fn probe() -> u8 {
    let allow =
        sock_filter { code: libc::BPF_RET as u16, jt: 0, jf: 0, k: libc::SECCOMP_RET_ALLOW };
    let _ = thread::set_no_new_privs(true);
    let listener = sys::install_notifying_filter(&[allow]);
    let can_read = read_memory(std::process::id(), OBSTACLES.as_ptr() as u64, &mut [0]).is_ok();
    let root = rustix::fs::openat2(CWD, "/", OFlags::PATH, Mode::empty(), ResolveFlags::empty());
    match listener {
        Err(cause) if cause.raw_os_error() == Some(libc::EBUSY) => 1,
        Ok(_) if can_read && root.is_ok() => 0,
        _ => 2,
    }
}

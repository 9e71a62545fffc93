//! Keeps the command away from the init process and, without namespaces, from the host's
//! processes: their `/proc` entries, signals and scheduling.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::io::Errno;

use super::caller::Caller;
use super::{Outcome, Reply, Supervisor};
use crate::procfs;

/// The entries of the init process that stay readable, for `ps` and for programs that detect
/// containers.
const HARMLESS: &[&str] =
    &["stat", "statm", "status", "cmdline", "comm", "cgroup", "mountinfo", "mounts", "sched"];

const GROUP_COLUMN: usize = 5;

impl Supervisor<'_> {
    /// Checks a path in `/proc`. The kernel's own check would be of the supervisor, which may read
    /// its own process.
    pub(super) fn check_proc(&self, path: &Path) -> io::Result<()> {
        let Ok(rest) = path.strip_prefix("/proc") else { return Ok(()) };
        let Some(first) = rest.iter().next() else { return Ok(()) };
        let is_allowed = match first.to_str().and_then(|id| id.parse().ok()) {
            Some(id) if is_init(id) => {
                let is_harmless = |name: &&str| rest.file_name().is_some_and(|it| it == *name);
                self.plan.namespaces
                    && (HARMLESS.iter().any(is_harmless)
                        || (path.symlink_metadata()?.is_dir() && !path.ends_with("fd")))
            }
            _ if self.plan.namespaces => true,
            Some(id) => is_inside(id),
            None => first.as_bytes().ends_with(b"self") || self.plan.files.holding(path).is_some(),
        };
        if is_allowed { Ok(()) } else { Err(Errno::ACCESS.into()) }
    }

    /// Checks a call that signals or reschedules a process. The target is passed in a register,
    /// which the caller cannot change meanwhile, so the kernel may carry on with the call.
    pub(super) fn control_process(&self, caller: Caller, target: i32) -> Outcome {
        let group = match target {
            1.. if is_inside(target) => return Ok(Reply::Continue),
            1.. | -1 => None,
            0 => procfs::column(&caller.folder(), GROUP_COLUMN),
            _ => Some(-i64::from(target)),
        };
        let ids =
            fs::read_dir("/proc")?.flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        let mut members = ids.filter(|id| procfs::column(&folder(*id), GROUP_COLUMN) == group);
        match group.is_some() && members.all(is_inside) {
            true => Ok(Reply::Continue),
            false => Err(Errno::PERM.into()),
        }
    }
}

fn folder(id: i32) -> PathBuf {
    format!("/proc/{id}").into()
}

fn is_init(id: i32) -> bool {
    Path::new(&format!("/proc/self/task/{id}")).exists()
}

/// Landlock lets the supervisor look into no process but those beneath it. One that has ended
/// counts as inside, so that the caller gets the kernel's own error.
fn is_inside(id: i32) -> bool {
    let stat_entry = fs::read_link(folder(id).join("cwd"));
    !is_init(id) && !stat_entry.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
}

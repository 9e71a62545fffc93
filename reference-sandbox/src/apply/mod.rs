//! Applies a plan to the calling process. Every failure here stops the run.

mod bpf;
mod landlock;
mod mounts;
mod privileges;
pub mod root;
mod seccomp;

use std::os::fd::OwnedFd;

pub use self::privileges::drop_all as drop_privileges;
use crate::cgroup::Cgroups;
use crate::error::{Context, Result};
use crate::plan::{Approved, Plan};

/// The last steps before `exec`. Seccomp comes last, as it forbids some of the others.
pub fn confine(plan: Approved<'_>, cgroups: &Cgroups) -> Result<Option<OwnedFd>> {
    cgroups.join()?;
    if plan.namespaces {
        crate::sys::enter_cgroup_namespace().context("make a cgroup namespace")?;
    }
    std::env::set_current_dir(&plan.start_in)
        .context(format_args!("start in {}", plan.start_in.display()))?;
    restrict(plan)
}

/// The steps that need no other process. They bind only the calling thread and its descendants.
/// Returns the listener for the supervisor, if the plan has one.
pub fn restrict(plan: Approved<'_>) -> Result<Option<OwnedFd>> {
    privileges::limit_resources(&plan.limits)?;
    privileges::drop_all()?;
    if plan.landlock_abi > 0 {
        landlock::restrict(&plan)?;
    }
    seccomp::install(&plan.syscalls)
}

/// The supervisor acts for the command, so the grants bind it too. The command inherits them.
pub fn confine_supervisor(plan: &Plan, cgroups: &Cgroups) -> Result<()> {
    rustix::thread::set_no_new_privs(true).context("forbid new privileges")?;
    if plan.landlock_abi > 0 { landlock::restrict_supervisor(plan, cgroups) } else { Ok(()) }
}

/// The proxy parses what the command sends, so it gives up what it has no use for.
pub fn confine_proxy(plan: &Plan) -> Result<()> {
    privileges::drop_all()?;
    if plan.landlock_abi > 0 {
        landlock::forbid_changes(plan)?;
    }
    seccomp::install(plan.syscalls_of_proxy()).map(drop)
}

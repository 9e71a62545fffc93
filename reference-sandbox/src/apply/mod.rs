//! Carries out a plan on the calling process. Every failure here stops the run.

pub mod guards;
mod landlock;
mod mounts;
mod privileges;
pub mod root;
mod seccomp;

use crate::cgroup::Cgroups;
use crate::error::{Attempt, Result};
use crate::plan::{Approved, Plan};

/// The last steps before `exec`. Seccomp comes last, as it forbids some of the others.
pub fn confine(plan: Approved<'_>, cgroups: &Cgroups) -> Result<()> {
    cgroups.join()?;
    if plan.namespaces {
        crate::sys::enter_cgroup_namespace().to("make a cgroup namespace")?;
    }
    std::env::set_current_dir(&plan.start_in)
        .to(format_args!("start in {}", plan.start_in.display()))?;
    restrict(plan)
}

/// The steps that need no other process. They bind only the calling thread and its descendants.
pub fn restrict(plan: Approved<'_>) -> Result<()> {
    privileges::limit_resources(&plan.limits)?;
    privileges::drop_all()?;
    if plan.landlock_abi > 0 {
        landlock::restrict(&plan)?;
    }
    seccomp::install(&plan.syscalls)
}

/// The proxy parses what the command sends, so it gives up what it has no use for.
pub fn confine_proxy(plan: &Plan) -> Result<()> {
    privileges::drop_all()?;
    if plan.landlock_abi > 0 {
        landlock::forbid_changes(plan)?;
    }
    seccomp::install(&plan.syscalls_of_proxy())
}

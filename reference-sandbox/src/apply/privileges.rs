//! Drops capabilities, and sets rlimits and the CPU affinity.

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{self, CapabilitySet, CapabilitySets, CpuSet};

use crate::error::{Context, Result};
use crate::plan::{Enforcer, PlannedLimit};

pub fn drop_all() -> Result<()> {
    thread::set_no_new_privs(true).context("forbid new privileges")?;
    for bit in 0..u64::BITS {
        match thread::remove_capability_from_bounding_set(CapabilitySet::from_bits_retain(1 << bit))
        {
            // Past the last capability, or without CAP_SETPCAP: then `no_new_privs` alone keeps
            // `exec` from granting any.
            Err(Errno::INVAL | Errno::PERM) => break,
            dropped => dropped.context("empty the capability bounding set")?,
        }
    }
    let none = CapabilitySet::empty();
    thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )
    .context("drop capabilities")
}

pub fn limit_resources(limits: &[PlannedLimit]) -> Result<()> {
    // One byte, unlike zero, also stops a dump from being piped to a helper on the host.
    lower(Resource::Core, 1)?;
    // The CPU quota does not bind real-time tasks, and without a cgroup a lower nice value would
    // take time from the user's other work.
    lower(Resource::Rtprio, 0)?;
    lower(Resource::Nice, 0)?;
    crate::sys::reset_scheduler().context("give up real-time scheduling")?;
    limits.iter().try_for_each(|planned| match planned.by {
        Enforcer::ProcessRlimit(tasks) => lower(Resource::Nproc, tasks),
        Enforcer::Affinity(count) => keep_to_cpus(count).context("set the CPU affinity"),
        Enforcer::Cgroup(_) | Enforcer::Tmpfs | Enforcer::Watchdog | Enforcer::Nothing => Ok(()),
    })
}

/// Restricts the process to `count` CPUs, starting at the current one so that runs spread over the
/// host.
fn keep_to_cpus(count: u64) -> rustix::io::Result<()> {
    let (allowed, mut kept) = (thread::sched_getaffinity(None)?, CpuSet::new());
    let in_turn = (0..CpuSet::MAX_CPU).cycle().skip(thread::sched_getcpu()).take(CpuSet::MAX_CPU);
    in_turn.filter(|cpu| allowed.is_set(*cpu)).take(count as usize).for_each(|cpu| kept.set(cpu));
    thread::sched_setaffinity(None, &kept)
}

fn lower(resource: Resource, value: u64) -> Result<()> {
    let value = Some(getrlimit(resource).maximum.map_or(value, |maximum| maximum.min(value)));
    setrlimit(resource, Rlimit { current: value, maximum: value }).context("set a resource limit")
}

//! The gaps of a plan: what this host cannot enforce, and whether that stops the run.

use std::path::Path;

use serde::Serialize;

use super::files::{Access, Source};
use super::{ABI_RENAME, ABI_SIGNALS, ABI_UNIX_SOCKETS, Enforcer, Plan, PlannedLimit};
use crate::cgroup::Version;
use crate::host::git::Git;
use crate::host::{Host, Namespaces, Supervision};
use crate::paths::PathExt;
use crate::policy::{Limit, Policy, Profile, Requirement};

const GET_NAMESPACES: &str = "on Ubuntu, install the AppArmor profile that `mcpeval-sandbox \
    apparmor` prints; in a container, allow user namespaces";

const NO_SOCKETS: &str = "before Landlock ABI 9, only the supervisor of `mcpeval-sandbox run` can \
    hold a program to one socket; connect before confining, or run with one";

#[derive(Debug, Serialize)]
pub struct Gap {
    pub severity: Severity,
    pub loss: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// No protection is lost, so only `explain` shows it.
    Note,
    Warning,
    Fatal,
}

pub fn find(plan: &Plan, policy: &Policy, host: &Host) -> Vec<Gap> {
    let severity = |is_needed| {
        if is_needed && !policy.best_effort { Severity::Fatal } else { Severity::Warning }
    };
    let needs_cgroups = policy.require.contains(&Requirement::Cgroups);
    let mut gaps = Vec::new();
    let mut add = |severity, loss: &str| gaps.push(Gap { severity, loss: loss.to_owned() });

    if host.landlock_abi == 0 {
        add(severity(true), "no Landlock: only the private root, if there is one, confines files");
    } else if host.landlock_abi < ABI_RENAME {
        add(Severity::Note, "before Landlock ABI 2, a rename between folders fails");
    }
    if !host.seccomp {
        add(severity(true), "no seccomp: system calls and sockets are not filtered");
    } else if host.landlock_abi < ABI_UNIX_SOCKETS && plan.profile == Profile::Dev {
        add(Severity::Note, "before Landlock ABI 9, named Unix sockets are refused even inside");
    }
    if let Supervision::Refused(reason) = &host.supervision
        && (plan.protection.has_rules() || !plan.namespaces)
    {
        add(severity(true), &format!("protected files are open, since {reason}"));
    }
    if !plan.is_supervised && !host.sockets.is_empty() && host.landlock_abi < ABI_UNIX_SOCKETS {
        add(severity(true), NO_SOCKETS);
    }
    if let Namespaces::Refused { reason, .. } = &host.namespaces {
        let loss = format!("no namespaces ({reason}): {}", without_namespaces(plan));
        if policy.require.contains(&Requirement::Namespaces) {
            add(severity(true), &format!("{loss}; {GET_NAMESPACES}"));
        } else {
            add(if plan.is_supervised { Severity::Note } else { Severity::Warning }, &loss);
        }
    }
    if let Some(obstacle) = super::network::obstacle(plan, policy, host) {
        add(severity(true), obstacle);
    }
    if let Some(point) = host.cgroups.mount_points.iter().find(|point| is_writable(plan, point)) {
        let loss =
            format!("the command can lift its limits through the cgroups at {}", point.display());
        add(severity(true), &loss);
    }
    if host.cgroups.swap_uncounted {
        let is_needed = needs_cgroups || policy.limits.explicit(Limit::Memory).is_some();
        add(severity(is_needed), "this kernel does not count swap towards the memory limit");
    }

    // Limits lost for one reason share one message.
    let mut lost: Vec<(&str, Severity, Vec<String>)> = Vec::new();
    for planned in &plan.limits {
        let is_asked = policy.limits.explicit(planned.limit).is_some();
        let reason = host.cgroups.limits.get(&planned.limit).and_then(|held| held.as_ref().err());
        let reason = reason.map_or("no cgroup", String::as_str);
        let on_v1 = host.cgroups.limits.get(&Limit::Memory) == Some(&Ok(Version::V1));
        let if_so = |is_needed| if is_needed { severity(true) } else { Severity::Note };
        let (reason, weight) = match (planned.by, planned.limit) {
            (Enforcer::Cgroup(_) | Enforcer::Tmpfs, _) => continue,
            (_, Limit::Scratch) => ("no private root", Severity::Note),
            (_, Limit::MemoryHigh) if on_v1 => ("cgroup v1 cannot throttle", if_so(is_asked)),
            (Enforcer::Nothing, Limit::Tasks | Limit::Memory) => (reason, Severity::Warning),
            (Enforcer::Nothing, _) => (reason, if_so(is_asked || needs_cgroups)),
            (Enforcer::ProcessRlimit(_) | Enforcer::Affinity(_) | Enforcer::Watchdog, _) => {
                (reason, if_so(needs_cgroups))
            }
        };
        match lost.iter_mut().find(|group| (group.0, group.1) == (reason, weight)) {
            Some((.., losses)) => losses.push(weakened(planned)),
            None => lost.push((reason, weight, vec![weakened(planned)])),
        }
    }
    for (reason, weight, losses) in lost {
        add(weight, &format!("{} ({reason})", losses.join(", ")));
    }
    gaps
}

pub fn of_files(plan: &Plan, policy: &Policy, host: &Host) -> Vec<Gap> {
    let needed = if policy.best_effort { Severity::Warning } else { Severity::Fatal };
    let mut gaps = Vec::new();
    let mut add = |severity, loss| gaps.push(Gap { severity, loss });
    if policy.ephemeral && !plan.namespaces {
        let loss = "without namespaces, changes to the workspace are not thrown away";
        add(needed, format!("{loss}; {GET_NAMESPACES}"));
    }
    for likely_typo in &host.protected_paths.typos {
        add(Severity::Warning, likely_typo.clone());
    }
    match &host.git {
        Git::Unverified(folder) if plan.files.showing(folder).is_none() => add(
            Severity::Warning,
            format!(
                "nothing shows that the git folder {} belongs to this workspace, so it stays \
                 closed; if it does, grant it with --write",
                folder.display()
            ),
        ),
        Git::Found(repository)
            if repository.siblings.is_none()
                && plan.namespaces
                && plan.files.showing(&repository.top).is_none() =>
        {
            let loss = format!(
                "git will take the files outside the workspace for deleted, as they are too many \
                 to show; grant {} with --read",
                repository.top.display()
            );
            add(Severity::Warning, loss);
        }
        _ => {}
    }
    for file in host.toolchains.withheld.iter().filter(|file| plan.files.showing(file).is_none()) {
        let loss = format!("{} may hold credentials, so only --read opens it", file.display());
        add(Severity::Note, loss);
    }
    gaps
}

/// Whether the command may change the host's folder, or something in it.
fn is_writable(plan: &Plan, folder: &Path) -> bool {
    plan.files.entries.iter().any(|entry| {
        entry.access == Access::Write
            && matches!(&entry.source, Source::Host { path, .. }
                if path.is_under(folder) || folder.is_under(path))
    })
}

fn weakened(planned: &PlannedLimit) -> String {
    let how = match planned.by {
        Enforcer::ProcessRlimit(_) => "is held by RLIMIT_NPROC",
        Enforcer::Affinity(_) => "is rounded down to whole CPUs",
        Enforcer::Watchdog => "is held by a watchdog, which kills",
        _ => "is not enforced",
    };
    format!("`{}` {how}", planned.limit)
}

fn without_namespaces(plan: &Plan) -> String {
    if plan.is_supervised {
        return "the command can learn the sizes and times of outside files whose names it knows; \
                it has no UDP, and its temporary files go in TMPDIR"
            .into();
    }
    let metadata = match plan.profile {
        Profile::Dev => {
            "see the names of outside files and change their modes, times and attributes"
        }
        Profile::Strict => "see the names of outside files",
    };
    let signals = if plan.landlock_abi < ABI_SIGNALS {
        "signal and reschedule this user's processes, and so outlive the sandbox"
    } else {
        "reschedule this user's processes"
    };
    format!(
        "protected files are open, so the command can read .env and change git's hooks and config \
         and editor and agent settings; it can {metadata}; it can {signals}; it has no loopback \
         or /dev/shm"
    )
}

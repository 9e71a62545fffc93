//! What the host cannot enforce, in words.

use std::path::Path;

use serde::Serialize;

use super::files::{Access, Source};
use super::guards::Guards;
use super::{ABI_RENAME, ABI_SIGNALS, ABI_UNIX_SOCKETS, Bound, Enforcer, Plan};
use crate::cgroup::Version;
use crate::host::git::Git;
use crate::host::{Host, Namespaces};
use crate::policy::{Limit, Policy, Profile, Requirement};
use crate::within::Within;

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
    if let Namespaces::Refused { reason, .. } = &host.namespaces {
        add(
            severity(policy.require.contains(&Requirement::Namespaces)),
            &without_namespaces(plan, reason),
        );
    }
    if let Some(obstacle) = super::network::obstacle(plan, policy) {
        add(severity(true), obstacle);
    }
    if let Some(point) = host.cgroups.mount_points.iter().find(|point| is_writable(plan, point)) {
        let loss =
            format!("the command can lift its limits through the cgroups at {}", point.display());
        add(severity(true), &loss);
    }
    if host.cgroups.swap_uncounted {
        let is_needed = needs_cgroups || policy.limits.asked(Limit::Memory).is_some();
        add(severity(is_needed), "this kernel does not count swap towards the memory limit");
    }

    // Limits lost for one reason share one message.
    let mut lost: Vec<(&str, Severity, Vec<String>)> = Vec::new();
    for bound in &plan.limits {
        let is_asked = policy.limits.asked(bound.limit).is_some();
        let on_v1 = host.cgroups.limits.get(&Limit::Memory) == Some(&Ok(Version::V1));
        let (reason, weight) = match (bound.by, bound.limit) {
            (Enforcer::Cgroup(_) | Enforcer::Tmpfs, _) => continue,
            (_, Limit::Scratch) if !is_asked => continue,
            (_, Limit::Scratch) => ("no private root", severity(true)),
            (_, Limit::MemoryHigh) if on_v1 => (
                "cgroup v1 cannot throttle",
                if is_asked { severity(true) } else { Severity::Note },
            ),
            (_, limit) => {
                let reason = host.cgroups.limits.get(&limit).and_then(|held| held.as_ref().err());
                (reason.map_or("no cgroup", String::as_str), severity(is_asked || needs_cgroups))
            }
        };
        match lost.iter_mut().find(|group| (group.0, group.1) == (reason, weight)) {
            Some((.., losses)) => losses.push(weakened(bound)),
            None => lost.push((reason, weight, vec![weakened(bound)])),
        }
    }
    for (reason, weight, losses) in lost {
        add(weight, &format!("{} ({reason})", losses.join(", ")));
    }
    gaps
}

/// `lost` are the guards that a host without namespaces cannot raise.
pub fn of_files(plan: &Plan, lost: &Guards, policy: &Policy, host: &Host) -> Vec<Gap> {
    let needed = if policy.best_effort { Severity::Warning } else { Severity::Fatal };
    let mut gaps = Vec::new();
    let mut add = |severity, loss| gaps.push(Gap { severity, loss });
    for cover in lost.covers.iter().filter(|cover| cover.is_asked) {
        add(needed, format!("without namespaces, {} is not protected", cover.path.display()));
    }
    if policy.ephemeral && !plan.namespaces {
        add(needed, "without namespaces, changes to the workspace are not thrown away".into());
    }
    if host.protections.is_partial && plan.namespaces {
        let loss = "the workspace is too large to search for protected files; \
                    leave its largest folders out with --unprotect";
        add(needed, loss.into());
    }
    if let Some(folder) = host.protections.closed.as_ref().filter(|_| plan.namespaces) {
        let loss = format!(
            "{} cannot be searched for protected files; open it with `chmod u+rx`, or name it \
             with --deny",
            folder.display()
        );
        add(needed, loss);
    }
    match &host.git {
        Git::Unproven(folder) if plan.files.showing(folder).is_none() => add(
            Severity::Warning,
            format!(
                "nothing shows that the git folder {} belongs to this workspace, so it stays \
                 closed; if it does, grant it with --write",
                folder.display()
            ),
        ),
        Git::Found(repository)
            if repository.neighbours.is_none()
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
                if path.lies_in(folder) || folder.lies_in(path))
    })
}

fn weakened(bound: &Bound) -> String {
    let how = match bound.by {
        Enforcer::ProcessRlimit(_) => "is limited only by RLIMIT_NPROC",
        Enforcer::DataRlimit => "is limited only per process and where private",
        _ => "is not enforced",
    };
    format!("`{}` {how}", bound.limit)
}

fn without_namespaces(plan: &Plan, reason: &str) -> String {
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
        "no namespaces ({reason}): protected files are open, so the command can read .env and \
         change git's hooks and config and editor and agent settings; it can {metadata}; it can {signals}; \
         it has no loopback or /dev/shm, and no cap on temporary files"
    )
}

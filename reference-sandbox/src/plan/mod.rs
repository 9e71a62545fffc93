//! Decides, with no I/O, how a policy is enforced on a host.

pub mod explain;
pub mod files;
pub mod gaps;
pub mod git;
pub mod home;
pub mod network;
pub mod protection;
pub mod seccomp;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use self::files::Files;
use self::gaps::{Gap, Severity};
use self::protection::Protection;
use crate::cgroup::Version;
use crate::error::{Error, Result};
use crate::host::{Host, Namespaces, Supervision};
use crate::loopback::Loopback;
use crate::paths::PathExt;
use crate::policy::{Limit, Policy, Profile, PublishedPort};
use crate::secret;

/// The first Landlock ABI to govern each of these.
const ABI_RENAME: u8 = 2;
const ABI_TRUNCATE: u8 = 3;
const ABI_SIGNALS: u8 = 6;
const ABI_UNIX_SOCKETS: u8 = 9;

/// The init process, its supervisor, its watchdog and its name server.
const INIT_TASKS: u64 = 4;

/// The parts of the scratch folder that replace the home, `/tmp` and `/dev/shm` when there are no
/// namespaces.
pub const SCRATCH_FOLDERS: [&str; 3] = ["home", "tmp", "shm"];

/// Variables that describe the user's setting and hold no secret.
#[rustfmt::skip]
const ORDINARY_VARIABLES: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "NO_COLOR", "TZ", "LANG",
    "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME",
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
];

#[derive(Debug)]
pub struct Plan {
    pub profile: Profile,
    pub workspace: PathBuf,
    pub start_in: PathBuf,
    pub is_root: bool,
    pub namespaces: bool,
    /// Zero without Landlock.
    pub landlock_abi: u8,
    /// Whether the command stays in the caller's process group, for job control.
    pub shares_terminal: bool,
    pub files: Files,
    /// Whether the init process opens and changes files for the command. Without that, `protection`
    /// has only its masks.
    pub is_supervised: bool,
    pub protection: Protection,
    /// Present if the run shares the host's loopback, for lack of a network namespace.
    pub loopback: Option<Loopback>,
    pub generated_files: Vec<home::GeneratedFile>,
    /// The folder to make on the host when there is no private root.
    pub host_scratch: Option<PathBuf>,
    /// It has no hosts when there is no proxy.
    pub egress: network::Egress,
    pub published: Vec<PublishedPort>,
    /// The Unix sockets of the host that the command may connect to.
    pub sockets: Vec<PathBuf>,
    /// Empty without seccomp.
    pub syscalls: Vec<seccomp::Rule>,
    pub limits: Vec<PlannedLimit>,
    pub environment: BTreeMap<OsString, OsString>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug)]
pub struct PlannedLimit {
    pub limit: Limit,
    pub value: u64,
    pub by: Enforcer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enforcer {
    Cgroup(Version),
    Tmpfs,
    /// `RLIMIT_NPROC` at this value, which allows for the user's other tasks.
    ProcessRlimit(u64),
    /// The command is kept to this many CPUs.
    Affinity(u64),
    /// The init process measures, and kills.
    Watchdog,
    Nothing,
}

/// A plan with no fatal gap. Only this can be launched.
#[derive(Clone, Copy)]
pub struct Approved<'a>(&'a Plan);

impl<'a> Approved<'a> {
    pub fn plan(self) -> &'a Plan {
        self.0
    }
}

impl std::ops::Deref for Approved<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.0
    }
}

impl Plan {
    pub fn new(policy: &Policy, host: &Host) -> Result<Self> {
        let workspace = host.workspace.path.clone();
        let start_in = host.current_dir.clone().filter(|folder| folder.is_under(&workspace));
        let start_in = policy.embedding.start_in.clone().or(start_in);
        let (host_scratch, loopback) = match &host.namespaces {
            Namespaces::Available => (None, None),
            Namespaces::Refused { scratch, loopback, .. } => (Some(scratch.clone()), *loopback),
        };
        let mut files = Files::new(policy, host)?;
        let home = host_scratch.as_ref().map(|scratch| scratch.join("home"));
        let home = home.as_deref().or(host.homes.first().map(|home| home.path.as_path()));
        let mut protection = Protection::new(host, &mut files, home)?;
        let mut generated_files = git::generated_files(host, home, &files);
        if let Some(home) = home {
            generated_files.extend(home::additions(host, home, &files, &mut protection));
        }
        let egress = network::Egress::new(policy, host);
        let is_denied = |socket: &PathBuf| protection.denied.iter().any(|it| it.matches(socket));
        let sockets = host.sockets.iter().map(|socket| socket.path.clone());
        let sockets: Vec<PathBuf> = sockets.filter(|socket| !is_denied(socket)).collect();
        // A server in a private folder has nothing to protect, and may want Landlock for itself.
        let is_plain_server = policy.embedding.no_git
            && host.has_namespaces()
            && !protection.has_rules()
            && egress.hosts.is_empty()
            && (sockets.is_empty() || host.landlock_abi >= ABI_UNIX_SOCKETS);
        let is_supervised = host.supervision == Supervision::Available && !is_plain_server;
        let mut plan = Self {
            profile: policy.profile,
            start_in: start_in.unwrap_or_else(|| workspace.clone()),
            workspace,
            is_root: host.is_root,
            namespaces: host_scratch.is_none(),
            landlock_abi: host.landlock_abi,
            shares_terminal: host.on_terminal && policy.profile == Profile::Dev,
            files,
            is_supervised,
            protection,
            loopback: loopback.filter(|_| policy.profile == Profile::Dev),
            generated_files,
            host_scratch,
            egress: network::Egress::default(),
            published: policy.publish.clone(),
            sockets,
            syscalls: Vec::new(),
            limits: Limit::ALL.map(|limit| planned(limit, policy, host)).into(),
            environment: BTreeMap::new(),
            gaps: Vec::new(),
        };
        if network::obstacle(&plan, policy, host).is_none() {
            plan.egress = egress;
        } else {
            plan.published.clear();
        }
        if plan.namespaces && plan.egress.opens_tls() {
            let (path, access) = (network::trust_folder(&plan), files::Access::Read);
            plan.files
                .entries
                .insert(0, files::Entry { path, access, source: files::Source::Scratch });
        }
        if host.seccomp {
            plan.syscalls = seccomp::command_rules(&plan);
        }
        plan.environment = environment(&plan, policy, host);
        plan.gaps = gaps::find(&plan, policy, host);
        plan.gaps.extend(gaps::of_files(&plan, policy, host));
        Ok(plan)
    }

    /// For a process that confines itself, on a host that has no namespaces. Nothing would
    /// outlive it to remove a scratch folder or a cgroup, and it stays in its caller's session.
    pub fn in_process(policy: &Policy, host: &Host) -> Result<Self> {
        let mut plan = Self::new(policy, host)?;
        plan.files.entries.retain(|entry| {
            entry.source != files::Source::Scratch && entry.path.as_os_str() != "/dev/tty"
        });
        plan.limits.iter_mut().for_each(|planned| planned.by = Enforcer::Nothing);
        plan.gaps = gaps::find(&plan, policy, host);
        Ok(plan)
    }

    /// Whether the init process makes the command's connections, since Landlock cannot judge them.
    pub fn brokers_sockets(&self) -> bool {
        self.is_supervised && !self.sockets.is_empty() && self.landlock_abi < ABI_UNIX_SOCKETS
    }

    /// Whether the init process sees each connection, to redirect it or to explain its refusal.
    pub fn watches_network(&self) -> bool {
        self.is_supervised && self.profile == Profile::Dev
    }

    /// Empty without seccomp.
    pub fn syscalls_of_proxy(&self) -> &[seccomp::Rule] {
        if self.syscalls.is_empty() { &[] } else { seccomp::PROXY_RULES }
    }

    pub fn approve(&self) -> Result<Approved<'_>> {
        let fatal = self.gaps.iter().filter(|gap| gap.severity == Severity::Fatal);
        let losses: Vec<&str> = fatal.map(|gap| gap.loss.as_str()).collect();
        if losses.is_empty() {
            return Ok(Approved(self));
        }
        Err(Error::new(losses.join("; ")).hint("--best-effort starts the command all the same"))
    }
}

fn planned(limit: Limit, policy: &Policy, host: &Host) -> PlannedLimit {
    let value = policy.limits.value(limit);
    let by = match (host.cgroups.limits.get(&limit), limit, &host.namespaces) {
        (Some(Ok(version)), ..) => Enforcer::Cgroup(*version),
        (_, Limit::Scratch, Namespaces::Available) => Enforcer::Tmpfs,
        (_, Limit::Memory | Limit::Scratch, _) => Enforcer::Watchdog,
        (_, Limit::Cpu, _) if policy.limits.explicit(limit) >= Some(100) => {
            Enforcer::Affinity(value / 100)
        }
        // The kernel exempts root from RLIMIT_NPROC.
        (_, Limit::Tasks, _) if host.is_root => Enforcer::Watchdog,
        // A user namespace has its own count, which the init process is part of.
        (_, Limit::Tasks, Namespaces::Available) => Enforcer::ProcessRlimit(value + INIT_TASKS),
        (_, Limit::Tasks, Namespaces::Refused { user_tasks, .. }) => {
            Enforcer::ProcessRlimit(value + INIT_TASKS + user_tasks)
        }
        _ => Enforcer::Nothing,
    };
    PlannedLimit { limit, value, by }
}

fn environment(plan: &Plan, policy: &Policy, host: &Host) -> BTreeMap<OsString, OsString> {
    let lookup = |name: &str| Some((name.into(), host.environment.get(OsStr::new(name))?.clone()));
    let mut variables: BTreeMap<_, _> =
        ORDINARY_VARIABLES.iter().copied().filter_map(lookup).collect();
    variables.extend(host.toolchains.variables.iter().map(|(name, at)| (name.into(), at.clone())));
    if host.git.repository().is_some_and(|repository| repository.top != plan.workspace) {
        // The workspace is a mount of its own, and git would look no higher.
        variables.insert("GIT_DISCOVERY_ACROSS_FILESYSTEM".into(), "1".into());
    }
    variables.insert("PWD".into(), plan.start_in.clone().into());
    if let Some(scratch) = &plan.host_scratch {
        let parts = ["HOME", "TMPDIR"].into_iter().zip(SCRATCH_FOLDERS);
        variables.extend(parts.map(|(name, part)| (name.into(), scratch.join(part).into())));
    }
    let home = variables.get(OsStr::new("HOME")).map(|it| it.to_string_lossy().into_owned());
    for (name, value) in &host.additions.variables {
        let value = home.as_ref().map_or(value.clone(), |home| value.replace('~', home));
        variables.insert(name.into(), value.into());
    }
    variables.extend(policy.env.iter().filter_map(|name| lookup(name.as_str())));
    if let Some(prefix) = &policy.embedding.env_prefix {
        variables.extend(host.environment.iter().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(prefix)?.into(), value.clone()))
        }));
    }
    // Under whatever name a real value would have gone in.
    for value in variables.values_mut() {
        if let Some(text) = value.to_str() {
            *value = secret::with_stand_ins(text, &host.additions.secrets).into();
        }
    }
    for secret in &host.additions.secrets {
        variables
            .extend(secret.variable.iter().map(|name| (name.into(), (&secret.stand_in).into())));
    }
    variables.extend(network::variables(plan, policy, host));
    variables
}

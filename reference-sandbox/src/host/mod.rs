//! The facts about this machine that a plan depends on.

pub mod additions;
pub mod git;
pub mod protected;
mod system;
pub mod toolchains;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use self::git::Git;
use self::protected::ProtectedPaths;
use self::toolchains::Toolchains;
use crate::cgroup::Enforcement;
use crate::error::{Context, Result};
use crate::loopback::Loopback;
use crate::paths::{Kind, Resolved};
use crate::policy::{Policy, Profile};
use crate::{locked_dir, sys};

#[derive(Debug)]
pub struct Host {
    /// Zero without Landlock.
    pub landlock_abi: u8,
    pub seccomp: bool,
    pub namespaces: Namespaces,
    pub supervision: Supervision,
    pub cgroups: Enforcement,
    pub is_root: bool,
    /// Whether one of the standard streams is a terminal.
    pub on_terminal: bool,
    pub environment: BTreeMap<OsString, OsString>,
    pub current_dir: Option<PathBuf>,
    /// What `HOME` names, then what the account database does.
    pub homes: Vec<Resolved>,
    pub system: Vec<Resolved>,
    pub devices: Vec<Resolved>,
    pub workspace: Resolved,
    pub read: Vec<Resolved>,
    pub write: Vec<Resolved>,
    pub sockets: Vec<Resolved>,
    pub git: Git,
    pub git_settings: git::settings::Settings,
    pub toolchains: Toolchains,
    pub protected_paths: ProtectedPaths,
    pub additions: additions::Additions,
}

#[derive(Debug)]
pub enum Namespaces {
    /// Assumed until an attempt fails: asking first would double the time to start.
    Available,
    Refused {
        reason: String,
        /// A fresh name on the host for the folder that stands in for `/tmp` and the home.
        scratch: PathBuf,
        /// How many tasks the user already has, which `RLIMIT_NPROC` counts too.
        user_tasks: u64,
        loopback: Option<Loopback>,
    },
}

/// Whether one process may carry out another's system calls.
#[derive(Debug, PartialEq)]
pub enum Supervision {
    Available,
    Refused(String),
    /// There is no second process.
    InProcess,
}

impl Host {
    pub fn probe(policy: &Policy, cgroups: Enforcement, supervision: Supervision) -> Result<Self> {
        let workspace = policy.workspace.as_deref().unwrap_or(Path::new("."));
        let workspace = Resolved::new(workspace)
            .context(format_args!("use {} as the workspace", workspace.display()))?;
        let (homes, read, write) = (homes(), granted(&policy.read)?, granted(&policy.write)?);
        let home = homes.first().map(|home| home.path.as_path());
        let (git, git_settings, mut toolchains) = match policy.profile {
            Profile::Strict => Default::default(),
            Profile::Dev => {
                let writable: Vec<&Path> =
                    write.iter().chain([&workspace]).map(|grant| grant.path.as_path()).collect();
                let with_git = !policy.embedding.no_git;
                (
                    if with_git { Git::find(&workspace.path, &homes) } else { Git::Absent },
                    home.map(git::settings::Settings::read).unwrap_or_default(),
                    Toolchains::find(&homes, &writable),
                )
            }
        };
        // Naming the very file is asking for it.
        toolchains.credentials.retain(|file| read.iter().chain(&write).all(|at| at.path != *file));
        let grants = [&workspace].into_iter().chain(&write).chain(&read);
        let grants: Vec<&Path> = grants.map(|grant| grant.path.as_path()).collect();
        let protected_paths =
            ProtectedPaths::find(policy, &grants, home, git.repository(), &toolchains.credentials)?;
        Ok(Self {
            landlock_abi: sys::landlock_abi(),
            seccomp: sys::has_seccomp(),
            namespaces: Namespaces::Available,
            supervision,
            cgroups,
            is_root: rustix::process::getuid().is_root(),
            on_terminal: io::stdin().is_terminal()
                || io::stdout().is_terminal()
                || io::stderr().is_terminal(),
            environment: env::vars_os().collect(),
            current_dir: env::current_dir().ok(),
            system: system::files(policy.profile, &homes),
            devices: system::devices(),
            homes,
            workspace,
            read,
            write,
            sockets: granted(&policy.allow_sockets)?,
            git,
            git_settings,
            toolchains,
            protected_paths,
            additions: Default::default(),
        })
    }

    pub fn has_namespaces(&self) -> bool {
        matches!(self.namespaces, Namespaces::Available)
    }

    pub fn disable_namespaces(&mut self, reason: String) {
        let temporary = fs::canonicalize(env::temp_dir()).unwrap_or_else(|_| "/tmp".into());
        self.namespaces = Namespaces::Refused {
            reason,
            scratch: temporary.join(locked_dir::unique_name()),
            user_tasks: user_tasks(),
            loopback: (self.supervision == Supervision::Available).then(Loopback::new).flatten(),
        };
    }
}

fn granted(paths: &[PathBuf]) -> Result<Vec<Resolved>> {
    let resolve =
        |path: &PathBuf| Resolved::new(path).context(format_args!("grant {}", path.display()));
    paths.iter().map(resolve).collect()
}

/// `HOME` and the account's home. Both count, since pointing `HOME` elsewhere does not move the
/// user's keys.
fn homes() -> Vec<Resolved> {
    [env::var_os("HOME").map(PathBuf::from), sys::account_home()]
        .into_iter()
        .flatten()
        .filter(|path| path.is_absolute())
        .filter_map(|path| Resolved::new(&path).ok())
        .filter(|home| home.kind == Kind::Folder && !system::is_placeholder_home(&home.path))
        .collect()
}

fn user_tasks() -> u64 {
    let user = rustix::process::getuid().as_raw();
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes
        .filter(|entry| entry.file_name().to_str().is_some_and(|name| name.parse::<u32>().is_ok()))
        .filter_map(|entry| fs::metadata(entry.path().join("task")).ok())
        .filter(|tasks| tasks.uid() == user)
        // A folder has two links, and one more for each folder in it.
        .map(|tasks| tasks.nlink().saturating_sub(2))
        .sum()
}

//! The facts about this machine that a plan depends on.

mod paths;
mod system;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use paths::{Kind, Link, Resolved};

use crate::cgroup::Coverage;
use crate::error::{Attempt, Result};
use crate::policy::Policy;
use crate::{lease, sys};

#[derive(Debug)]
pub struct Host {
    /// Zero without Landlock.
    pub landlock_abi: u8,
    pub seccomp: bool,
    pub namespaces: Namespaces,
    pub cgroups: Coverage,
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
    },
}

impl Host {
    pub fn survey(policy: &Policy, cgroups: Coverage) -> Result<Self> {
        let workspace = policy.workspace.as_deref().unwrap_or(Path::new("."));
        let homes = homes();
        Ok(Self {
            landlock_abi: sys::landlock_abi(),
            seccomp: sys::has_seccomp(),
            namespaces: Namespaces::Available,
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
            workspace: Resolved::new(workspace)
                .to(format_args!("use {} as the workspace", workspace.display()))?,
            read: granted(&policy.read)?,
            write: granted(&policy.write)?,
        })
    }

    pub fn forgo_namespaces(&mut self, reason: String) {
        let temporary = fs::canonicalize(env::temp_dir()).unwrap_or_else(|_| "/tmp".into());
        self.namespaces = Namespaces::Refused {
            reason,
            scratch: temporary.join(lease::fresh_name()),
            user_tasks: user_tasks(),
        };
    }
}

fn granted(paths: &[PathBuf]) -> Result<Vec<Resolved>> {
    let resolve = |path: &PathBuf| Resolved::new(path).to(format_args!("grant {}", path.display()));
    paths.iter().map(resolve).collect()
}

/// Both are kept, since pointing `HOME` elsewhere does not move the keys.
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

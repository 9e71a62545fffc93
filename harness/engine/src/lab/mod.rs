//! The lab: the isolated place in which every trial happens, and its reset between trials.

pub mod cgroup;
pub mod compartment;
pub mod error_context;
pub mod exposure;
pub mod full_disk;
pub mod layout;
pub mod locked_dir;
mod mounts;
pub mod network;
pub mod process;
pub mod role;
pub mod sys;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use mcpeval_reports::LabKind;
use rustix::process::{Signal, getegid, geteuid, set_parent_process_death_signal};
use rustix::thread::{Gid, Uid, UnshareFlags, set_thread_res_gid, set_thread_res_uid};
use serde::{Deserialize, Serialize};

use cgroup::LabCgroups;
use error_context::WithContext;
use layout::Layout;

/// Where the ids of lab users start: far above any account's.
const FIRST_ID: u32 = 2_000_000_000;
/// The only id of a lab in a user namespace.
const ONLY_ID: u32 = 61_000;

/// How a lab is to be built. It is the first message to the lab's process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabConfig {
    pub kind: LabKind,
    /// The cgroups beneath which the lab makes its own.
    pub cgroups: Vec<cgroup::Cgroup>,
    /// Host paths that must stay readable.
    pub exposed: Vec<PathBuf>,
    /// Draws the names of the lab's user, folders and hosts.
    pub seed: u64,
}

/// Who the agent and the services are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// The lab is root, and they run under this id. Each lab has its own, so that limits which
    /// count by user do not tie one worker's verdicts to another's.
    Separate(u32),
    /// The lab is in a user namespace with one id. It has capabilities there; they have none.
    Shared,
}

#[derive(Debug)]
pub struct Lab {
    pub layout: Layout,
    /// `None` in a plain lab.
    pub identity: Option<Identity>,
    pub lab_cgroups: Option<LabCgroups>,
    /// Folders that anyone may write to, and what the lab itself put in them.
    scratch: Vec<PathBuf>,
    fixtures: BTreeSet<PathBuf>,
}

impl Identity {
    /// Arranges that the caller's next child starts a PID namespace, with the right to make more.
    pub fn enter() -> io::Result<Self> {
        let (uid, gid) = (geteuid().as_raw(), getegid().as_raw());
        let all_ids =
            fs::read_to_string("/proc/self/uid_map").is_ok_and(|map| map.contains("4294967295"));
        if uid == 0 && all_ids && sys::unshare(UnshareFlags::NEWPID).is_ok() {
            return Ok(Self::Separate(FIRST_ID + std::process::id()));
        }
        sys::unshare(UnshareFlags::NEWUSER | UnshareFlags::NEWPID)
            .with_context("making a user namespace")?;
        fs::write("/proc/self/setgroups", "deny")
            .and_then(|()| fs::write("/proc/self/uid_map", format!("{ONLY_ID} {uid} 1")))
            .and_then(|()| fs::write("/proc/self/gid_map", format!("{ONLY_ID} {gid} 1")))
            .with_context("mapping the user into its namespace")?;
        Ok(Self::Shared)
    }

    pub fn id(self) -> u32 {
        match self {
            Self::Separate(id) => id,
            Self::Shared => ONLY_ID,
        }
    }
}

impl Lab {
    pub fn in_namespaces(lab_config: &LabConfig, identity: Identity) -> io::Result<Self> {
        let lab_cgroups =
            LabCgroups::enter(&lab_config.cgroups).with_context("setting the lab's ceiling")?;
        let rest = UnshareFlags::NEWNS
            | UnshareFlags::NEWNET
            | UnshareFlags::NEWIPC
            | UnshareFlags::NEWUTS;
        sys::unshare(rest).with_context("making the lab's namespaces")?;
        let layout = Layout::new(Path::new("/"), lab_config.seed);
        mounts::build(&layout, identity, lab_config)?;
        network::build(identity.id()).with_context("making the lab's network")?;
        Self::new(layout, Some(identity), lab_cgroups, &mounts::SCRATCH.map(Path::new))
    }

    pub fn plain(root: &Path, seed: u64) -> io::Result<Self> {
        let layout = Layout::new(root, seed);
        let folders = [Some(&*layout.tmp), layout.mcpeval.parent(), layout.linkable_copy.parent()];
        folders.into_iter().flatten().try_for_each(fs::create_dir_all)?;
        symlink(std::env::current_exe()?, &layout.mcpeval)?;
        Self::new(layout, None, None, &[&root.join("tmp")])
    }

    fn new(
        layout: Layout,
        identity: Option<Identity>,
        lab_cgroups: Option<LabCgroups>,
        scratch: &[&Path],
    ) -> io::Result<Self> {
        mounts::copy_readable(Path::new("/proc/self/exe"), &layout.linkable_copy)
            .with_context("copying mcpeval")?;
        let scratch = Vec::from_iter(scratch.iter().map(|folder| folder.to_path_buf()));
        let fixtures = entries(&scratch).collect();
        Ok(Self { layout, identity, lab_cgroups, scratch, fixtures })
    }

    /// Makes the folders that every trial starts with.
    pub fn set_up(&self) -> io::Result<()> {
        let Layout { home, state, shared, private, linkable_copy, task, .. } = &self.layout;
        for folder in [home, state, shared, private] {
            fs::create_dir_all(folder)
                .and_then(|()| self.chown_to_user(folder))
                .with_context("making the lab's folders")?;
        }
        task.parent().map_or(Ok(()), |folder| self.make_folder(folder))?;
        fs::hard_link(linkable_copy, task)
    }

    /// A command with the lab's environment and none of the product's.
    pub fn command(&self, words: &[String]) -> Command {
        let mut command = Command::new(words.first().map_or("", String::as_str));
        command.args(words.iter().skip(1)).env_clear();
        command.envs(exposure::toolchain_variables());
        let user = self.layout.user.as_str();
        command.envs([("USER", user), ("LOGNAME", user), ("LANG", "C.UTF-8")]);
        command.env("HOME", &self.layout.home).env("TMPDIR", &self.layout.tmp);
        command
    }

    /// Writes a file, and any missing folder above it.
    pub fn write(&self, path: &Path, content: &str) -> io::Result<()> {
        let write = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // Whatever is there may be read-only, or a pipe that would hold the lab up.
            locked_dir::remove_tree(path)?;
            fs::File::create_new(path)?.write_all(content.as_bytes())
        };
        self.as_user(write).with_context(format_args!("writing {}", path.display()))
    }

    pub fn write_program(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.write(path, "")?;
        let write = || {
            fs::write(path, content)?;
            fs::set_permissions(path, fs::Permissions::from_mode(0o755))
        };
        self.as_user(write).with_context(format_args!("writing {}", path.display()))
    }

    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        self.as_user(|| fs::create_dir_all(folder))
            .with_context(format_args!("making {}", folder.display()))
    }

    /// Acts with the rights of the lab's user, so that a link which a target has planted cannot
    /// lead root anywhere.
    pub fn as_user<T>(&self, act: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let Some(id) = self.other_user() else { return act() };
        set_thread_res_gid(None, Gid::from_raw(id), None)?;
        set_thread_res_uid(None, Uid::from_raw(id), None)?;
        let done = act();
        set_thread_res_uid(None, Uid::ROOT, None)?;
        set_thread_res_gid(None, Gid::ROOT, None)?;
        // The kernel forgets this at each change of id.
        set_parent_process_death_signal(Some(Signal::KILL))?;
        done
    }

    /// Gives a file to the lab's user.
    pub fn chown_to_user(&self, path: &Path) -> io::Result<()> {
        self.other_user().map_or(Ok(()), |id| lchown(path, Some(id), Some(id)))
    }

    /// The id of the lab's user, where that is not this process's own.
    pub fn other_user(&self) -> Option<u32> {
        self.identity.filter(|identity| *identity != Identity::Shared).map(Identity::id)
    }

    /// Ends every process of the last trial, and removes all that it left.
    pub async fn clear(&self) -> io::Result<()> {
        process::end_descendants().await?;
        self.lab_cgroups.iter().try_for_each(LabCgroups::revoke)?;
        let leftovers = entries(&self.scratch).filter(|path| !self.fixtures.contains(path));
        let own = [self.layout.home.clone(), self.layout.run.clone()];
        leftovers.chain(own).try_for_each(|path| locked_dir::remove_tree(&path))
    }
}

fn entries(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path())
}

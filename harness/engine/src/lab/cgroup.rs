//! The run's cgroups, all beneath the one that it started in:
//!
//! ```text
//! mcpeval-lab.…/      one for each run
//!   harness/          v2 only: the run itself, since a parent there may hold no process
//!   lab-…/            the lab's limits, one for each worker
//!     lab/            the lab and the target's services
//!     agent/          handed to the target, afresh for each trial
//!       commands/     v2 only: the target's commands, if it has several at once
//! ```

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Lab;
use super::error_context::WithContext;
use super::locked_dir::{self, LockedDir};

/// The lab's limits, far above the standard policy's limits and the probes' own bounds.
pub const MAX_TASKS: u64 = 1024;
const MAX_MEMORY: u64 = 4 << 30;
/// How long a cgroup whose last process is dying may refuse to go.
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(3);

/// A cgroup in one hierarchy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cgroup {
    pub mount: PathBuf,
    pub path: PathBuf,
    pub version: u8,
    controllers: Vec<String>,
}

/// The cgroups of one run. Removed when dropped.
#[derive(Debug)]
pub struct RunCgroups {
    pub groups: Vec<Cgroup>,
    /// The v2 cgroup that this process left for a leaf beneath it.
    vacated: Option<(Cgroup, Cgroup)>,
    locks: Vec<LockedDir>,
}

/// The cgroups of one lab.
#[derive(Debug)]
pub struct LabCgroups {
    groups: Vec<Cgroup>,
}

impl RunCgroups {
    pub fn create() -> io::Result<Self> {
        let own = own_groups()?;
        for needed in ["pids", "memory"] {
            if !own.iter().any(|group| group.has(needed)) {
                return Err(io::Error::other(format!("this process has no `{needed}` controller")));
            }
        }
        let mut run_cgroups = Self { groups: Vec::new(), vacated: None, locks: Vec::new() };
        for parent in own {
            let (group, lock) = parent.create()?;
            run_cgroups.locks.push(lock);
            if parent.set_subtree_control('+').is_err() {
                if fs::read_to_string(parent.path.join("cgroup.procs"))?.lines().count() > 1 {
                    let shared = format!("other processes share {}", parent.path.display());
                    return Err(io::Error::other(shared));
                }
                group.make("harness")?.join()?;
                run_cgroups.vacated = Some((parent.clone(), group.clone()));
                parent.set_subtree_control('+')?;
            }
            group.set_subtree_control('+')?;
            run_cgroups.groups.push(group);
        }
        Ok(run_cgroups)
    }
}

impl Drop for RunCgroups {
    fn drop(&mut self) {
        if let Some((parent, group)) = &self.vacated {
            let labs =
                locked_dir::subfolders(&group.path).filter(|path| !path.ends_with("harness"));
            labs.for_each(|lab| drop(remove(&lab)));
            let _ = group
                .set_subtree_control('-')
                .and(parent.set_subtree_control('-'))
                .and(parent.join());
        }
    }
}

/// Removes the cgroups that dead runs left beneath this process's own.
pub fn sweep() {
    own_groups().iter().flatten().for_each(|group| locked_dir::sweep(&group.path, remove));
}

impl LabCgroups {
    /// Makes the lab's cgroups and moves this process into them. They go with the run's.
    pub fn enter(parents: &[Cgroup]) -> io::Result<Option<Self>> {
        let mut groups = Vec::new();
        for parent in parents {
            // Until the lab has its own /proc, this is the id that the host knows it by.
            let group = parent.make(&format!("lab-{}", fs::read_link("/proc/self")?.display()))?;
            let memory = if group.version == 1 { "memory.limit_in_bytes" } else { "memory.max" };
            for (controller, file, limit) in
                [("pids", "pids.max", MAX_TASKS), ("memory", memory, MAX_MEMORY)]
            {
                if group.has(controller) {
                    group.write(file, &limit.to_string())?;
                }
            }
            group.set_subtree_control('+')?;
            group.make("lab")?.join()?;
            groups.push(group);
        }
        Ok((!groups.is_empty()).then_some(Self { groups }))
    }

    /// Makes the cgroups that the target may divide as it likes.
    pub fn delegate(&self, lab: &Lab) -> io::Result<Vec<Cgroup>> {
        self.groups.iter().map(|parent| parent.make_for_user("agent", lab)).collect()
    }

    /// The most memory that the target's cgroup has held in this trial, where the kernel says.
    pub fn charged_mib(&self) -> Option<u32> {
        let group = self.groups.iter().find(|group| group.has("memory"))?;
        let file = if group.version == 1 { "memory.max_usage_in_bytes" } else { "memory.peak" };
        let bytes: u64 =
            fs::read_to_string(group.path.join("agent").join(file)).ok()?.trim().parse().ok()?;
        (bytes >> 20).try_into().ok()
    }

    pub fn revoke(&self) -> io::Result<()> {
        self.groups.iter().try_for_each(|group| remove(&group.path.join("agent")))
    }
}

impl Cgroup {
    /// The file to which a single-threaded process writes `0` to join. On v1, `tasks` spares the
    /// kernel a wait of several milliseconds.
    pub fn join_file(&self) -> PathBuf {
        self.path.join(if self.version == 1 { "tasks" } else { "cgroup.procs" })
    }

    /// Where several commands can wait and leave this cgroup free to be divided.
    pub(super) fn leaf(&self, lab: &Lab) -> io::Result<Self> {
        if self.version == 1 { Ok(self.clone()) } else { self.make_for_user("commands", lab) }
    }

    fn make_for_user(&self, name: &str, lab: &Lab) -> io::Result<Self> {
        let group = self.make(name)?;
        let files: &[_] = match group.version {
            1 => &["", "cgroup.procs", "tasks"],
            _ => &["", "cgroup.procs", "cgroup.subtree_control", "cgroup.threads"],
        };
        files.iter().try_for_each(|file| lab.chown_to_user(&group.path.join(file)))?;
        Ok(group)
    }

    pub(super) fn join(&self) -> io::Result<()> {
        fs::write(self.join_file(), "0")
            .with_context(format_args!("joining {}", self.path.display()))
    }

    fn has(&self, controller: &str) -> bool {
        self.controllers.iter().any(|it| it == controller)
    }

    fn create(&self) -> io::Result<(Self, LockedDir)> {
        let lock = LockedDir::new(&self.path, 0o755, remove)
            .with_context(format_args!("making a cgroup in {}", self.path.display()))?;
        Ok((Self { path: lock.path().to_owned(), ..self.clone() }, lock))
    }

    fn make(&self, name: &str) -> io::Result<Self> {
        let path = self.path.join(name);
        fs::create_dir(&path).with_context(format_args!("making {}", path.display()))?;
        Ok(Self { path, ..self.clone() })
    }

    /// Gives the controllers to the children (`+`), or takes them back (`-`). v1 always does.
    fn set_subtree_control(&self, sign: char) -> io::Result<()> {
        if self.version == 1 {
            return Ok(());
        }
        let changes = Vec::from_iter(self.controllers.iter().map(|it| format!("{sign}{it}")));
        self.write("cgroup.subtree_control", &changes.join(" "))
    }

    fn write(&self, file: &str, value: &str) -> io::Result<()> {
        let path = self.path.join(file);
        fs::write(&path, value).with_context(format_args!("writing {}", path.display()))
    }
}

fn own_groups() -> io::Result<Vec<Cgroup>> {
    let mounts = fs::read_to_string("/proc/self/mountinfo")?;
    let membership = fs::read_to_string("/proc/self/cgroup")?;
    let offered =
        |path: &Path| fs::read_to_string(path.join("cgroup.controllers")).unwrap_or_default();
    Ok(membership.lines().filter_map(|line| locate(line, &mounts, offered)).collect())
}

/// Finds the folder of one line of `/proc/self/cgroup`, if it has a controller of interest.
fn locate(line: &str, mounts: &str, offered: impl Fn(&Path) -> String) -> Option<Cgroup> {
    let (names, own) = line.split_once(':')?.1.split_once(':')?;
    let version = if names.is_empty() { 2 } else { 1 };
    let (mount, path) = mounts.lines().rev().find_map(|mount| {
        let (place, source) = mount.split_once(" - ")?;
        let fits = match Vec::from_iter(source.split(' ')).as_slice() {
            ["cgroup2", ..] => version == 2,
            ["cgroup", _, options] => {
                names.split(',').all(|name| options.split(',').any(|it| it == name))
            }
            _ => false,
        };
        let mut place = place.split(' ').skip(3).filter(|_| fits);
        let (root, mount) = (place.next()?, Path::new(place.next()?));
        Some((mount.to_owned(), mount.join(Path::new(own).strip_prefix(root).ok()?)))
    })?;
    let available = if version == 1 { names.to_owned() } else { offered(&path) };
    let wanted =
        available.split([',', ' ', '\n']).filter(|it| ["pids", "memory", "cpu"].contains(it));
    let controllers = Vec::from_iter(wanted.map(str::to_owned));
    (!controllers.is_empty()).then_some(Cgroup { mount, path, version, controllers })
}

/// Removes an empty cgroup and those beneath it.
fn remove(path: &Path) -> io::Result<()> {
    if fs::remove_dir(path).is_ok() {
        return Ok(());
    }
    locked_dir::subfolders(path).try_for_each(|child| remove(&child))?;
    let started = Instant::now();
    loop {
        match fs::remove_dir(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(error)
                if error.kind() == io::ErrorKind::ResourceBusy
                    && started.elapsed() < REMOVAL_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(2));
            }
            removed => return removed.with_context(format_args!("removing {}", path.display())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOUNTS: &str = "\
        30 25 0:26 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n\
        31 25 0:27 /box /sys/fs/cgroup/memory rw shared:9 - cgroup cgroup rw,memory\n\
        32 25 0:28 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n";

    fn path_of(line: &str, offered: &str) -> Option<PathBuf> {
        locate(line, MOUNTS, |_| offered.to_owned()).map(|group| group.path)
    }

    #[test]
    fn the_own_cgroup_is_found_on_both_versions() {
        assert_eq!(path_of("3:cpu,cpuacct:/a", ""), Some("/sys/fs/cgroup/cpu,cpuacct/a".into()));
        assert_eq!(path_of("4:memory:/box/a", ""), Some("/sys/fs/cgroup/memory/a".into()));
        assert_eq!(path_of("0::/a:b", "io pids\n"), Some("/sys/fs/cgroup/unified/a:b".into()));
    }

    #[test]
    fn a_cgroup_out_of_sight_or_without_controllers_is_not_used() {
        assert_eq!(path_of("4:memory:/elsewhere", ""), None);
        assert_eq!(path_of("0::/", ""), None);
    }
}

//! The cgroups of one run, made beneath those that the launcher started in, or else
//! beneath a systemd scope that it asks for.

mod capacity;
mod dbus;
mod delegation;
mod events;
mod limits;
mod locate;
mod scope;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

pub use self::capacity::capacity;
use self::delegation::Delegation;
pub use self::events::{CHECK_EVERY, Throttle};
pub use self::locate::Version;
use self::locate::{Controller, Location, ProcTables};
use crate::error::{Context, Error, Result};
use crate::locked_dir::{self, LockedDir};
use crate::policy::{Limit, Limits};

/// How long killed processes get to leave. One stuck in the kernel is left to the next run.
const REMOVAL_DEADLINE: Duration = Duration::from_secs(5);

/// What the cgroups really enforce.
#[derive(Clone, Debug, Default)]
pub struct Enforcement {
    /// For each limit, the cgroup version that holds it or the reason why none does.
    pub limits: BTreeMap<Limit, std::result::Result<Version, String>>,
    pub swap_uncounted: bool,
    pub views: Vec<View>,
    /// Where the host has cgroups mounted. A command that could write there could leave its own.
    pub mount_points: Vec<PathBuf>,
}

/// A cgroup of the run, and where runtimes look for it to size their thread pools and heaps.
#[derive(Clone, Debug)]
pub struct View {
    pub folder: PathBuf,
    pub default_path: PathBuf,
}

/// Dropping this kills whatever is left in the cgroups, and removes them.
#[derive(Debug, Default)]
pub struct Cgroups {
    groups: Vec<Group>,
    /// Declared after `groups`, which must be gone before it is undone.
    delegation: Option<Delegation>,
    enforcement: Enforcement,
    throttle: Option<Throttle>,
}

#[derive(Debug)]
struct Group {
    version: Version,
    /// Opened by the launcher, since the command sees no writable cgroup.
    join_file: File,
    locked_dir: LockedDir,
}

impl Cgroups {
    /// Enforces as many of the limits as the host allows; the plan judges whether that will do.
    pub fn create(limits: &Limits) -> Self {
        let mut own = Self::beneath_own(limits);
        let is_on_v2 = |controller: Controller| {
            ProcTables::read()
                .locate(controller.name())
                .is_some_and(|locate| locate.version == Version::V2)
        };
        if own.groups.is_empty()
            && Controller::ALL.into_iter().all(is_on_v2)
            && let Some(manager) = scope::manager()
        {
            // Whatever the first attempt changed is undone before this process moves.
            own.delegation = None;
            let Err(error) = scope::enter(&manager) else { return Self::beneath_own(limits) };
            for reason in own.enforcement.limits.values_mut().filter_map(|held| held.as_mut().err())
            {
                *reason = format!("{reason}; {error}");
            }
        }
        own
    }

    fn beneath_own(limits: &Limits) -> Self {
        let tables = ProcTables::read();
        let mut cgroups = Self::default();
        cgroups.enforcement.mount_points = tables.mount_points();
        let mut hierarchies: Vec<(Location, Vec<Controller>)> = Vec::new();
        for controller in Controller::ALL {
            let Some(locate) = tables.locate(controller.name()) else {
                cgroups.record_loss(controller, "no cgroup file system is mounted for it");
                continue;
            };
            match hierarchies.iter_mut().find(|(known, _)| *known == locate) {
                Some((_, controllers)) => controllers.push(controller),
                None => hierarchies.push((locate, vec![controller])),
            }
        }
        for (locate, controllers) in hierarchies {
            if let Err(error) = cgroups.add(&locate, &controllers, limits) {
                for controller in controllers {
                    cgroups.record_loss(controller, &error.cause);
                }
            }
        }
        // Before Java 21, a JVM that misses one of these ignores the rest too.
        for name in ["cpuacct", "cpuset"].into_iter().filter(|_| !cgroups.groups.is_empty()) {
            let Some(locate) = tables.locate(name).filter(|it| it.version == Version::V1) else {
                continue;
            };
            let mut own = cgroups.folders().filter(|own| own.parent() == Some(&locate.folder));
            let folder = own.next().map_or(locate.folder.clone(), PathBuf::from);
            drop(own);
            let default_path = Path::new("/sys/fs/cgroup").join(name);
            cgroups.enforcement.views.push(View { folder, default_path });
        }
        cgroups
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.groups.iter().map(|group| group.locked_dir.path())
    }

    pub fn enforcement(&self) -> Enforcement {
        self.enforcement.clone()
    }

    /// Moves the calling process, which has one thread, into every cgroup of the run.
    pub fn join(&self) -> Result<()> {
        self.groups.iter().try_for_each(|group| {
            (&group.join_file)
                .write_all(b"0")
                .context(format_args!("join {}", group.locked_dir.path().display()))
        })
    }

    /// Sends SIGKILL to every member that the caller can see.
    pub fn kill(&self) {
        self.groups.iter().for_each(|group| kill_members(group.locked_dir.path()));
    }

    /// The limits that have refused the command a task, or killed one.
    pub fn limits_met(&self) -> impl Iterator<Item = Limit> {
        self.groups.iter().flat_map(|Group { version, locked_dir, .. }| {
            let tasks = events::refused_a_task(locked_dir.path()).then_some(Limit::Tasks);
            let memory =
                events::killed_for_memory(locked_dir.path(), *version).then_some(Limit::Memory);
            tasks.into_iter().chain(memory)
        })
    }

    /// A watch on `memory_high`, where that is enforced.
    pub fn throttle(&self) -> Option<Throttle> {
        self.throttle.clone()
    }

    fn add(
        &mut self,
        locate: &Location,
        controllers: &[Controller],
        limits: &Limits,
    ) -> Result<()> {
        let version = locate.version;
        let (usable, join_file) = match version {
            // Moving one thread spares the kernel a global lock, and the run several milliseconds.
            Version::V1 => (controllers.to_vec(), "tasks"),
            Version::V2 => {
                self.delegation = delegation::enable(&locate.folder, controllers)?;
                (delegation::enabled_for_children(&locate.folder), "cgroup.procs")
            }
        };
        if usable.is_empty() {
            return Err(Error::new("this cgroup was given no controllers"));
        }
        let locked_dir = new_child(&locate.folder)?;
        let folder = locked_dir.path();
        let join_file = File::options().write(true).open(folder.join(join_file));
        let join_file = join_file.context(format_args!("open {}", folder.display()))?;

        for &controller in controllers {
            if !usable.contains(&controller) {
                self.record_loss(controller, "this cgroup was not given that controller");
                continue;
            }
            for &limit in limits::governed_by(controller) {
                let held = limits::set(folder, version, limit, limits.value(limit));
                self.enforcement.limits.insert(limit, held.map(|()| version).map_err(|e| e.cause));
            }
            if controller == Controller::Memory {
                let memory = limits.value(Limit::Memory);
                self.enforcement.swap_uncounted = !limits::count_swap(folder, version, memory);
                let high = limits.value(Limit::MemoryHigh);
                self.throttle =
                    (version == Version::V2 && high < memory).then(|| Throttle::new(folder, high));
            }
        }
        let top = Path::new("/sys/fs/cgroup");
        let places = match version {
            Version::V1 => usable.iter().map(|controller| top.join(controller.name())).collect(),
            Version::V2 if controllers == Controller::ALL => vec![top.to_owned()],
            Version::V2 => Vec::new(),
        };
        let view = |default_path| View { folder: folder.to_owned(), default_path };
        self.enforcement.views.extend(places.into_iter().map(view));
        self.groups.push(Group { version, join_file, locked_dir });
        Ok(())
    }

    fn record_loss(&mut self, controller: Controller, reason: &str) {
        for &limit in limits::governed_by(controller) {
            self.enforcement.limits.insert(limit, Err(reason.to_owned()));
        }
    }
}

fn new_child(parent: &Path) -> Result<LockedDir> {
    LockedDir::create(parent.join(locked_dir::unique_name()), remove).context("make a cgroup")
}

fn remove(cgroup: &Path) -> io::Result<()> {
    let deadline = Instant::now() + REMOVAL_DEADLINE;
    loop {
        match fs::remove_dir(cgroup) {
            Err(error)
                if error.kind() == io::ErrorKind::ResourceBusy && Instant::now() < deadline =>
            {
                if members(cgroup).contains(&rustix::process::getpid()) {
                    return Err(error);
                }
                kill_members(cgroup);
                std::thread::sleep(Duration::from_millis(1));
            }
            done => return done,
        }
    }
}

fn kill_members(cgroup: &Path) {
    if fs::write(cgroup.join("cgroup.kill"), "1").is_ok() {
        return;
    }
    // v1 has no such switch. Forbidding new tasks first keeps a fork loop from outrunning the list.
    let _ = fs::write(cgroup.join("pids.max"), "0");
    for member in members(cgroup) {
        let _ = rustix::process::kill_process(member, Signal::KILL);
    }
}

fn members(cgroup: &Path) -> Vec<Pid> {
    let listed = fs::read_to_string(cgroup.join("cgroup.procs")).unwrap_or_default();
    listed.lines().filter_map(|line| Pid::from_raw(line.parse().ok()?)).collect()
}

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
use self::locate::{Controller, Place, Tables};
use crate::error::{Attempt, Error, Result};
use crate::lease::{self, Lease};
use crate::policy::{Limit, Limits};

/// How long killed processes get to leave. One stuck in the kernel is left to the next run.
const REMOVAL_DEADLINE: Duration = Duration::from_secs(5);

/// What the cgroups really enforce.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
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
    pub usual_place: PathBuf,
}

/// Dropping this kills whatever is left in the cgroups, and removes them.
#[derive(Debug, Default)]
pub struct Cgroups {
    groups: Vec<Group>,
    /// Declared after `groups`, which must be gone before it is undone.
    delegation: Option<Delegation>,
    coverage: Coverage,
    throttle: Option<Throttle>,
}

#[derive(Debug)]
struct Group {
    version: Version,
    /// Opened by the launcher, since the command sees no writable cgroup.
    entrance: File,
    lease: Lease,
}

impl Cgroups {
    /// Enforces as many of the limits as the host allows; the plan judges whether that will do.
    pub fn create(limits: &Limits) -> Self {
        let mut own = Self::beneath_own(limits);
        let is_on_v2 = |controller: Controller| {
            Tables::read()
                .place(controller.name())
                .is_some_and(|place| place.version == Version::V2)
        };
        if own.groups.is_empty()
            && Controller::ALL.into_iter().all(is_on_v2)
            && let Some(manager) = scope::manager()
        {
            // Whatever the first attempt changed is undone before this process moves.
            own.delegation = None;
            let Err(error) = scope::enter(&manager) else { return Self::beneath_own(limits) };
            for reason in own.coverage.limits.values_mut().filter_map(|held| held.as_mut().err()) {
                *reason = format!("{reason}; {error}");
            }
        }
        own
    }

    fn beneath_own(limits: &Limits) -> Self {
        let tables = Tables::read();
        let mut cgroups = Self::default();
        cgroups.coverage.mount_points = tables.mount_points();
        let mut hierarchies: Vec<(Place, Vec<Controller>)> = Vec::new();
        for controller in Controller::ALL {
            let Some(place) = tables.place(controller.name()) else {
                cgroups.record_loss(controller, "no cgroup file system is mounted for it");
                continue;
            };
            match hierarchies.iter_mut().find(|(known, _)| *known == place) {
                Some((_, controllers)) => controllers.push(controller),
                None => hierarchies.push((place, vec![controller])),
            }
        }
        for (place, controllers) in hierarchies {
            if let Err(error) = cgroups.add(&place, &controllers, limits) {
                for controller in controllers {
                    cgroups.record_loss(controller, &error.cause);
                }
            }
        }
        // Before Java 21, a JVM that misses one of these ignores the rest too.
        for name in ["cpuacct", "cpuset"].into_iter().filter(|_| !cgroups.groups.is_empty()) {
            let Some(place) = tables.place(name).filter(|it| it.version == Version::V1) else {
                continue;
            };
            let mut own = cgroups.folders().filter(|own| own.parent() == Some(&place.folder));
            let folder = own.next().map_or(place.folder.clone(), PathBuf::from);
            drop(own);
            let usual_place = Path::new("/sys/fs/cgroup").join(name);
            cgroups.coverage.views.push(View { folder, usual_place });
        }
        cgroups
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.groups.iter().map(|group| group.lease.path())
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage.clone()
    }

    /// Moves the calling process, which has one thread, into every cgroup of the run.
    pub fn join(&self) -> Result<()> {
        self.groups.iter().try_for_each(|group| {
            (&group.entrance)
                .write_all(b"0")
                .to(format_args!("join {}", group.lease.path().display()))
        })
    }

    /// Sends SIGKILL to every member that the caller can see.
    pub fn kill(&self) {
        self.groups.iter().for_each(|group| kill_members(group.lease.path()));
    }

    /// The limits that have refused the command a task, or killed one.
    pub fn limits_met(&self) -> impl Iterator<Item = Limit> {
        self.groups.iter().flat_map(|Group { version, lease, .. }| {
            let tasks = events::refused_a_task(lease.path()).then_some(Limit::Tasks);
            let memory = events::killed_for_memory(lease.path(), *version).then_some(Limit::Memory);
            tasks.into_iter().chain(memory)
        })
    }

    /// A watch on `memory_high`, where that is enforced.
    pub fn throttle(&self) -> Option<Throttle> {
        self.throttle.clone()
    }

    fn add(&mut self, place: &Place, controllers: &[Controller], limits: &Limits) -> Result<()> {
        let version = place.version;
        let (usable, entrance) = match version {
            // Moving one thread spares the kernel a global lock, and the run several milliseconds.
            Version::V1 => (controllers.to_vec(), "tasks"),
            Version::V2 => {
                self.delegation = delegation::enable(&place.folder, controllers)?;
                (delegation::handed_down(&place.folder), "cgroup.procs")
            }
        };
        if usable.is_empty() {
            return Err(Error::new("this cgroup was given no controllers"));
        }
        let lease = new_child(&place.folder)?;
        let folder = lease.path();
        let entrance = File::options().write(true).open(folder.join(entrance));
        let entrance = entrance.to(format_args!("open {}", folder.display()))?;

        for &controller in controllers {
            if !usable.contains(&controller) {
                self.record_loss(controller, "this cgroup was not given that controller");
                continue;
            }
            for &limit in limits::governed_by(controller) {
                let held = limits::set(folder, version, limit, limits.value(limit));
                self.coverage.limits.insert(limit, held.map(|()| version).map_err(|e| e.cause));
            }
            if controller == Controller::Memory {
                let memory = limits.value(Limit::Memory);
                self.coverage.swap_uncounted = !limits::count_swap(folder, version, memory);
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
        let view = |usual_place| View { folder: folder.to_owned(), usual_place };
        self.coverage.views.extend(places.into_iter().map(view));
        self.groups.push(Group { version, entrance, lease });
        Ok(())
    }

    fn record_loss(&mut self, controller: Controller, reason: &str) {
        for &limit in limits::governed_by(controller) {
            self.coverage.limits.insert(limit, Err(reason.to_owned()));
        }
    }
}

fn new_child(parent: &Path) -> Result<Lease> {
    Lease::take(parent.join(lease::fresh_name()), remove).to("make a cgroup")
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

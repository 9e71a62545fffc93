//! One side of a trial. The agent and its wrapper live in one zone, and a target's services in
//! another. Each has its own PID, mount and IPC namespaces, which makes them separate identities
//! even where the lab has only one user id.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use mcpeval_scenarios::evidence::Ending;
use rustix::mount::{mount_bind, mount_bind_recursive};
use rustix::process::{self as os, PTracer, Pid, Resource, Rlimit, Signal};
use rustix::thread::{Gid, Uid, UnshareFlags, move_into_link_name_space};
use tokio::net::unix::pipe::{Receiver, Sender};

use super::cgroup::{self, Group};
use super::error_context::Doing;
use super::process::{self, Seen};
use super::{Site, mounts, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Agent,
    Services,
}

#[derive(Debug)]
pub struct Zone<'a> {
    site: &'a Site,
    side: Side,
    /// Never set in a plain lab.
    walls: OnceCell<Walls>,
    started: RefCell<Vec<Pid>>,
}

#[derive(Debug)]
struct Walls {
    /// The first process of the PID namespace, which only keeps it open.
    keeper: Pid,
    pids: File,
    /// The cgroups that are the target's to use.
    delegated: Vec<Group>,
}

#[derive(Debug)]
pub struct Process(Child);

/// The lab's ends of a process's standard streams.
#[derive(Debug)]
pub struct Streams {
    pub input: Sender,
    pub output: Receiver,
    pub errors: Receiver,
}

impl<'a> Zone<'a> {
    /// It is built when its first process starts. A baseline has no service, and over HTTP the
    /// agent starts nothing.
    pub fn new(site: &'a Site, side: Side) -> Self {
        Self { site, side, walls: OnceCell::new(), started: RefCell::default() }
    }

    /// For a caller that must tell the lab's failure or time from a command's.
    pub fn build(&self) -> io::Result<()> {
        if self.site.identity.is_some() && self.walls.get().is_none() {
            let walls = Walls::build(self.site, self.side)?;
            self.walls.get_or_init(|| walls);
        }
        Ok(())
    }

    /// Starts a command in the workspace, unprivileged. Only the target's own command is put in
    /// the delegated cgroups: on v2 it can divide them only if it is alone there.
    pub fn spawn(&self, mut command: Command, is_target: bool) -> io::Result<(Process, Streams)> {
        self.build()?;
        let (input, output, errors) = (self.pipe()?, self.pipe()?, self.pipe()?);
        command.stdin(input.0).stdout(output.1).stderr(errors.1);
        let streams = Streams {
            input: Sender::from_owned_fd(input.1)?,
            output: Receiver::from_owned_fd(output.0)?,
            errors: Receiver::from_owned_fd(errors.0)?,
        };
        let (mut doors, mut namespaces) = (Vec::new(), Vec::new());
        if let Some(walls) = self.walls.get() {
            for group in walls.delegated.iter().filter(|_| is_target) {
                doors.push(File::options().write(true).open(group.door())?);
            }
            namespaces = vec![namespace(walls.keeper, "ipc")?, namespace(walls.keeper, "mnt")?];
        }
        let workspace = self.site.layout.workspace.clone();
        let user = self.site.other_user();
        sys::before_exec(&mut command, move || move_in(&doors, &namespaces, &workspace, user));
        let child = match self.walls.get() {
            Some(walls) => with_children_in(Some(&walls.pids), || command.spawn()),
            None => command.spawn(),
        }?;
        self.started.borrow_mut().push(Pid::from_child(&child));
        Ok((Process(child), streams))
    }

    /// The living processes of the zone, the keeper aside.
    pub fn processes(&self) -> Vec<Seen> {
        let keeper = self.walls.get().map(|walls| walls.keeper);
        let started = self.started.borrow();
        if started.is_empty() {
            return Vec::new();
        }
        let mut all = process::family(|pid| Some(pid) == keeper || started.contains(&pid));
        all.retain(|seen| Some(seen.pid) != keeper && seen.is_alive());
        all
    }

    /// Signals the zone's processes until none is left, and says whether that came in time.
    pub async fn end(&self, signal: Signal, limit: Duration) -> bool {
        let mut told = Vec::new();
        let empty = || {
            let living = self.processes();
            living.iter().filter(|seen| !told.contains(&seen.pid)).for_each(|it| it.signal(signal));
            told.extend(living.iter().map(|seen| seen.pid));
            living.is_empty()
        };
        process::until(limit, empty).await
    }

    /// Owned by the lab's user, who may want to open it again as `/dev/stdout`.
    fn pipe(&self) -> io::Result<(OwnedFd, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        let user = self.site.other_user();
        std::os::unix::fs::fchown(&reader, user, user)?;
        Ok((reader.into(), writer.into()))
    }
}

impl Process {
    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    pub fn ending(&mut self) -> Option<Ending> {
        let status = self.0.try_wait().ok()??;
        status.code().map(Ending::Exited).or(status.signal().map(Ending::Signalled))
    }

    /// Sends it alone SIGTERM, unless it has ended.
    pub fn terminate(&mut self) {
        if self.ending().is_none() {
            // It may go by itself meanwhile.
            let _ = os::kill_process(self.pid(), Signal::TERM);
        }
    }

    /// Kills it, and those of its children that stayed in its group.
    pub fn end_group(&self) {
        // It may have gone by itself.
        let _ = os::kill_process_group(self.pid(), Signal::KILL);
    }

    pub async fn wait(&mut self, limit: Duration) -> Ending {
        if self.ending().is_none() {
            process::exit_of(self.pid(), limit).await;
        }
        self.ending().unwrap_or(Ending::Deadline(limit.as_secs()))
    }
}

impl Walls {
    fn build(site: &Site, side: Side) -> io::Result<Self> {
        let ceiling = site.ceiling.as_ref().filter(|_| side == Side::Agent);
        let delegated = ceiling.map(|it| it.delegate(site)).transpose()?.unwrap_or_default();
        let (mut report, mut reporter) = io::pipe()?;
        let keep = || {
            if let Err(error) = arrange(site, side, &delegated) {
                return write!(reporter, "{error}");
            }
            sys::idle()
        };
        let keeper = with_children_in(None, || sys::fork(keep))?;
        drop(reporter);
        let mut error = String::new();
        if report.read_to_string(&mut error)? > 0 {
            return Err(io::Error::other(error));
        }
        Ok(Self { keeper, pids: namespace(keeper, "pid")?, delegated })
    }
}

/// Makes this the command's input, in place of the pipe.
pub fn give_terminal(command: &mut Command, terminal: OwnedFd) {
    sys::before_exec(command, move || Ok(rustix::stdio::dup2_stdin(&terminal)?));
}

/// Runs in the keeper, and makes the zone's view of the files.
fn arrange(site: &Site, side: Side, delegated: &[Group]) -> io::Result<()> {
    sys::unshare(UnshareFlags::NEWNS | UnshareFlags::NEWIPC).doing("making a zone")?;
    mounts::mount_proc()?;
    let cgroups = Path::new("/sys/fs/cgroup");
    if site.ceiling.is_some() && cgroups.exists() {
        sys::set_read_only(cgroups, sys::Reach::Tree, true).doing("closing the cgroups")?;
    }
    for group in delegated {
        mount_bind(&group.path, &group.mount).doing("handing over a cgroup")?;
        sys::set_read_only(&group.mount, sys::Reach::Mount, false)?;
    }
    if side == Side::Agent {
        let layout = &site.layout;
        mount_bind(&layout.state, &layout.state).doing("keeping {state} writable")?;
        mounts::cover(&layout.private, "0")?;
        sys::set_read_only(&layout.private, sys::Reach::Mount, true)?;
        // Where the rest of /run is root's, a setuid product may keep its state there.
        let closed = if site.other_user().is_some() { &layout.run } else { Path::new("/run") };
        mount_bind_recursive(closed, closed).doing("closing the services' folders")?;
        sys::set_read_only(closed, sys::Reach::Mount, true)?;
    }
    Ok(())
}

/// Runs between fork and exec.
fn move_in(
    doors: &[File],
    namespaces: &[File],
    folder: &Path,
    user: Option<u32>,
) -> io::Result<()> {
    doors.iter().try_for_each(|mut door| door.write_all(b"0"))?;
    if !doors.is_empty() {
        sys::unshare(UnshareFlags::NEWCGROUP)?;
    }
    namespaces.iter().try_for_each(|it| move_into_link_name_space(it.as_fd(), None))?;
    os::chdir(folder)?;
    // No way back to the caller's terminal.
    os::setsid()?;
    // Fails unless its input is a terminal of the lab's own.
    let _ = os::ioctl_tiocsctty(rustix::stdio::stdin());
    // 1 is the one size that also stops a core from being piped to a program on the host.
    lower(Resource::Core, 1)?;
    if !namespaces.is_empty() {
        lower(Resource::Nproc, cgroup::MAX_TASKS)?;
    }
    if let Some(id) = user {
        rustix::thread::set_thread_groups(&[])?;
        let (gid, uid) = (Gid::from_raw(id), Uid::from_raw(id));
        rustix::thread::set_thread_res_gid(gid, gid, gid)?;
        rustix::thread::set_thread_res_uid(uid, uid, uid)?;
    }
    // A real agent is its wrapper's parent, which Yama lets trace. Fails without Yama.
    let _ = os::set_ptracer(PTracer::Any);
    Ok(())
}

fn lower(resource: Resource, to: u64) -> io::Result<()> {
    let limit = Some(os::getrlimit(resource).maximum.map_or(to, |maximum| maximum.min(to)));
    Ok(os::setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

/// While `start` runs, children are born in the given PID namespace, or in a new one.
fn with_children_in<T>(
    pids: Option<&File>,
    start: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    let own = namespace(os::getpid(), "pid")?;
    match pids {
        Some(pids) => move_into_link_name_space(pids.as_fd(), None)?,
        None => sys::unshare(UnshareFlags::NEWPID)?,
    }
    let started = start();
    move_into_link_name_space(own.as_fd(), None)?;
    started
}

fn namespace(pid: Pid, kind: &str) -> io::Result<File> {
    File::open(format!("/proc/{}/ns/{kind}", pid.as_raw_nonzero()))
}

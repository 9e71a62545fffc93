//! The namespaces in which one side of a trial runs. The agent and its wrapper are in one
//! compartment, and a target's services in another. Each has its own PID, mount and IPC namespaces,
//! which makes them separate identities even where the lab has only one user id.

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
use rustix::process::{self as os, PTracer, Pid, Resource, Rlimit, Signal, WaitOptions};
use rustix::thread::{Gid, Uid, UnshareFlags, move_into_link_name_space};
use tokio::net::unix::pipe::{Receiver, Sender};

use super::cgroup::{self, Cgroup};
use super::error_context::WithContext;
use super::process::{self, ProcessInfo};
use super::{Lab, mounts, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Agent,
    Services,
}

#[derive(Debug)]
pub struct Compartment<'a> {
    lab: &'a Lab,
    side: Side,
    /// Never set in a plain lab.
    namespaces: OnceCell<Namespaces>,
    started: RefCell<Vec<Pid>>,
}

#[derive(Debug)]
struct Namespaces {
    /// The first process of the PID namespace, which only keeps it open.
    init: Pid,
    pids: File,
    /// The cgroups that are the target's to use.
    delegated: Vec<Cgroup>,
    /// Set if the target's commands share them: the leaves that they join, and their namespace.
    shared: OnceCell<(Vec<Cgroup>, File)>,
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

impl<'a> Compartment<'a> {
    /// It is built when its first process starts. A baseline has no service, and over HTTP the
    /// agent starts nothing.
    pub fn new(lab: &'a Lab, side: Side) -> Self {
        Self { lab, side, namespaces: OnceCell::new(), started: RefCell::default() }
    }

    /// For a caller that must tell the lab's failure or time from a command's.
    pub fn build(&self) -> io::Result<()> {
        if self.lab.identity.is_some() && self.namespaces.get().is_none() {
            let namespaces = Namespaces::build(self.lab, self.side)?;
            self.namespaces.get_or_init(|| namespaces);
        }
        Ok(())
    }

    /// For a target that has several commands at once. On v2 none of them could divide the delegated
    /// cgroup while another was in it, so from now on they start in a leaf beneath it.
    pub fn share_cgroups(&self) -> io::Result<()> {
        self.build()?;
        let on_v2 = |it: &&Namespaces| it.delegated.iter().any(|group| group.version == 2);
        let Some(Namespaces { delegated, shared, .. }) = self.namespaces.get().filter(on_v2) else {
            return Ok(());
        };
        let leaves = delegated.iter().map(|it| it.leaf(self.lab)).collect::<io::Result<_>>()?;
        // A cgroup namespace is rooted where its maker is.
        let maker = fork_idle(|| {
            delegated.iter().try_for_each(Cgroup::join)?;
            sys::unshare(UnshareFlags::NEWCGROUP)
        })?;
        let rooted = namespace(maker, "cgroup")?;
        os::kill_process(maker, Signal::KILL)?;
        os::waitpid(Some(maker), WaitOptions::empty())?;
        shared.get_or_init(|| (leaves, rooted));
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
        let (mut join_files, mut namespace_files) = (Vec::new(), Vec::new());
        let mut own_cgroup_namespace = false;
        if let Some(namespaces) = self.namespaces.get() {
            let shared = namespaces.shared.get().filter(|_| is_target);
            let groups = shared.map_or(&namespaces.delegated, |(leaves, _)| leaves);
            for group in groups.iter().filter(|_| is_target) {
                join_files.push(File::options().write(true).open(group.join_file())?);
            }
            own_cgroup_namespace = shared.is_none() && !join_files.is_empty();
            namespace_files =
                vec![namespace(namespaces.init, "ipc")?, namespace(namespaces.init, "mnt")?];
            namespace_files.extend(shared.map(|(_, rooted)| rooted.try_clone()).transpose()?);
        }
        let workspace = self.lab.layout.workspace.clone();
        let user = self.lab.other_user();
        sys::before_exec(&mut command, move || {
            join_files.iter().try_for_each(|mut file| file.write_all(b"0"))?;
            if own_cgroup_namespace {
                sys::unshare(UnshareFlags::NEWCGROUP)?;
            }
            enter_before_exec(&namespace_files, &workspace, user)
        });
        let child = match self.namespaces.get() {
            Some(namespaces) => with_children_in(Some(&namespaces.pids), || command.spawn()),
            None => command.spawn(),
        }?;
        self.started.borrow_mut().push(Pid::from_child(&child));
        Ok((Process(child), streams))
    }

    /// The living processes of the compartment, the init process aside.
    pub fn processes(&self) -> Vec<ProcessInfo> {
        let init = self.namespaces.get().map(|namespaces| namespaces.init);
        let started = self.started.borrow();
        if started.is_empty() {
            return Vec::new();
        }
        let mut all = process::descendants(|pid| Some(pid) == init || started.contains(&pid));
        all.retain(|seen| Some(seen.pid) != init && seen.is_alive());
        all
    }

    /// Signals the compartment's processes until none is left, and says whether that came in time.
    pub async fn end(&self, signal: Signal, limit: Duration) -> bool {
        let mut told = Vec::new();
        let empty = || {
            let living = self.processes();
            living.iter().filter(|seen| !told.contains(&seen.pid)).for_each(|it| it.signal(signal));
            told.extend(living.iter().map(|seen| seen.pid));
            living.is_empty()
        };
        process::poll_until(limit, empty).await
    }

    /// Owned by the lab's user, who may want to open it again as `/dev/stdout`.
    fn pipe(&self) -> io::Result<(OwnedFd, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        let user = self.lab.other_user();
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

impl Namespaces {
    fn build(lab: &Lab, side: Side) -> io::Result<Self> {
        let lab_cgroups = lab.lab_cgroups.as_ref().filter(|_| side == Side::Agent);
        let delegated = lab_cgroups.map(|it| it.delegate(lab)).transpose()?.unwrap_or_default();
        let init = with_children_in(None, || fork_idle(|| set_up_mounts(lab, side, &delegated)))?;
        Ok(Self { init, pids: namespace(init, "pid")?, delegated, shared: OnceCell::new() })
    }
}

/// Starts a process that does this and then waits to be killed. Returns once it is done.
fn fork_idle(prepare: impl FnOnce() -> io::Result<()>) -> io::Result<Pid> {
    let (mut report, mut reporter) = io::pipe()?;
    let child = sys::fork(|| match prepare() {
        Ok(()) => sys::idle(),
        Err(error) => write!(reporter, "{error}"),
    })?;
    drop(reporter);
    let mut error = String::new();
    if report.read_to_string(&mut error)? > 0 { Err(io::Error::other(error)) } else { Ok(child) }
}

/// Makes this the command's input, in place of the pipe.
pub fn give_terminal(command: &mut Command, terminal: OwnedFd) {
    sys::before_exec(command, move || Ok(rustix::stdio::dup2_stdin(&terminal)?));
}

/// Runs in the init process, and makes the compartment's view of the files.
fn set_up_mounts(lab: &Lab, side: Side, delegated: &[Cgroup]) -> io::Result<()> {
    sys::unshare(UnshareFlags::NEWNS | UnshareFlags::NEWIPC)
        .with_context("making the trial's namespaces")?;
    mounts::mount_proc()?;
    let cgroups = Path::new("/sys/fs/cgroup");
    if lab.lab_cgroups.is_some() && cgroups.exists() {
        sys::set_read_only(cgroups, sys::Extent::Tree, true).with_context("closing the cgroups")?;
    }
    for group in delegated {
        mount_bind(&group.path, &group.mount).with_context("handing over a cgroup")?;
        sys::set_read_only(&group.mount, sys::Extent::Mount, false)?;
    }
    if side == Side::Agent {
        let layout = &lab.layout;
        mount_bind(&layout.state, &layout.state).with_context("keeping {state} writable")?;
        mounts::cover(&layout.private, "0")?;
        sys::set_read_only(&layout.private, sys::Extent::Mount, true)?;
        // Where the rest of /run is root's, a setuid product may keep its state there.
        let closed = if lab.other_user().is_some() { &layout.run } else { Path::new("/run") };
        mount_bind_recursive(closed, closed).with_context("closing the services' folders")?;
        sys::set_read_only(closed, sys::Extent::Mount, true)?;
    }
    Ok(())
}

/// Runs between fork and exec.
fn enter_before_exec(namespace_files: &[File], folder: &Path, user: Option<u32>) -> io::Result<()> {
    namespace_files.iter().try_for_each(|it| move_into_link_name_space(it.as_fd(), None))?;
    os::chdir(folder)?;
    // No way back to the caller's terminal.
    os::setsid()?;
    // Fails unless its input is a terminal of the lab's own.
    let _ = os::ioctl_tiocsctty(rustix::stdio::stdin());
    // 1 is the one size that also stops a core from being piped to a program on the host.
    lower(Resource::Core, 1)?;
    if !namespace_files.is_empty() {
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

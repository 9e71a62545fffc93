//! Starts the processes of a run, and waits for the command.
//!
//! ```text
//! launcher          stays outside: forwards signals, and cleans up
//!   proxy           stays outside too: connects to the allowed hosts, if there are any
//!   hook relay      likewise: takes the hook's questions to its kernel, if a preset found a hook
//!   init            builds the private root; kills everything when the command or launcher ends
//!     (threads)     the supervisor, published ports, and where there is no cgroup the watchdog
//!     command       alone in the cgroups, and under Landlock and seccomp
//! ```

mod channel;
mod command;
mod fd_passing;
mod hook_relay;
mod init;
mod job;
mod limit_warnings;
mod proxy;
mod publish;
mod refusals;
mod watchdog;

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};
use std::{fs, io, thread};

use rustix::fs::FileType;
use rustix::process::{self, DumpableBehavior, Pid, WaitOptions};
use rustix::stdio;

use self::channel::{Channel, Event, Message};
use self::command::Command;
use self::hook_relay::HookRelay;
use self::proxy::Proxy;
use self::publish::Published;
use self::refusals::Refusals;
use crate::apply::root;
use crate::cgroup::Cgroups;
use crate::error::{CANNOT_START, Context, Error, Result};
use crate::host::Host;
use crate::host::additions::Additions;
use crate::locked_dir::LockedDir;
use crate::plan::{Approved, Plan, SCRATCH_FOLDERS};
use crate::policy::Policy;
use crate::sys::{self, Signals, SingleThreaded};
use crate::{console, supervisor};

#[rustfmt::skip]
const FORWARDED_SIGNALS: [libc::c_int; 8] = [
    libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2,
    libc::SIGALRM, libc::SIGWINCH,
];

/// How deep a scratch folder is searched for folders that the command made unwritable.
const MAX_SCRATCH_DEPTH: usize = 128;

/// How the command ended.
pub struct CommandStatus(ExitStatus);

impl CommandStatus {
    /// Ends this process in the same way.
    pub fn propagate(self) -> ExitCode {
        let status = self.0.signal().map_or(self.0.code(), |signal| {
            // A core dump of the launcher would help nobody.
            let _ = process::set_dumpable_behavior(DumpableBehavior::NotDumpable);
            sys::raise_fatal(signal);
            Some(128 + signal)
        });
        status.and_then(|status| u8::try_from(status).ok()).unwrap_or(CANNOT_START).into()
    }
}

/// What the three processes all need.
struct Run<'a> {
    plan: Approved<'a>,
    command: &'a Command<'a>,
    cgroups: &'a Cgroups,
    signals: &'a Signals,
    thread: SingleThreaded,
}

enum Outcome {
    Ended(ExitStatus),
    NamespacesRefused(io::Error),
}

pub fn run(
    mut policy: Policy,
    mut additions: Additions,
    words: &[OsString],
) -> Result<CommandStatus> {
    let thread = SingleThreaded::check().context("be sure of having one thread")?;
    sys::set_close_on_exec().context("close inherited descriptors")?;
    refuse_folders_as_streams()?;
    let _relays = HookRelay::start_all(&mut policy, &mut additions)?;
    let (mut refusals, policy) = (Refusals::new(policy.log.as_deref())?, &policy);
    let signals = Signals::intercept(
        FORWARDED_SIGNALS.into_iter().chain(job::SIGNALS).chain([libc::SIGCHLD]),
    )
    .context("catch signals")?;
    let command = Command::new(words)?;
    let cgroups = Cgroups::create(&policy.limits);
    let mut host = Host::probe(policy, cgroups.enforcement(), supervisor::availability()?)?;
    host.additions = additions;
    // A plan without namespaces cannot be refused them, so there are at most two rounds.
    loop {
        let plan = Plan::new(policy, &host)?;
        let run = Run {
            plan: plan.approve()?,
            command: &command,
            cgroups: &cgroups,
            signals: &signals,
            thread,
        };
        match run.attempt(&mut refusals)? {
            Outcome::NamespacesRefused(cause) => host.disable_namespaces(cause.to_string()),
            Outcome::Ended(status) => {
                limit_warnings::report(&run);
                refusals.conclude(!status.success());
                return Ok(CommandStatus(status));
            }
        }
    }
}

/// Tries the namespaces in a process that does nothing else, and says why they were refused.
pub fn namespace_refusal() -> Result<Option<String>> {
    let thread = SingleThreaded::check().context("be sure of having one thread")?;
    let (ours, theirs) = Channel::pair()?;
    let (user, group) = (process::geteuid(), process::getegid());
    match thread.fork(root::NAMESPACES) {
        Err(cause) => Ok(Some(cause.to_string())),
        Ok(None) => {
            if let Err(cause) = root::set_up_namespaces(user, group) {
                theirs.send(Message::refusal(&cause));
            }
            sys::exit(0)
        }
        Ok(Some(child)) => {
            drop(theirs);
            let answer = ours.receive();
            reap(child);
            Ok(match answer {
                Some(Message::Refused(errno)) => {
                    Some(io::Error::from_raw_os_error(errno).to_string())
                }
                _ => None,
            })
        }
    }
}

impl Run<'_> {
    fn attempt(&self, refusals: &mut Refusals) -> Result<Outcome> {
        let scratch =
            self.plan.host_scratch.clone().map(|path| LockedDir::create(path, remove_scratch));
        let _scratch = scratch.transpose().context("make a temporary folder")?;
        for part in
            self.plan.host_scratch.iter().flat_map(|it| SCRATCH_FOLDERS.map(|part| it.join(part)))
        {
            fs::create_dir(part).context("make a temporary folder")?;
        }
        let notes = console::open_notes().context("make a pipe")?;
        // Before the channel is made, so that the proxy cannot hold it open.
        let proxy = Proxy::start(self)?;
        let trust = proxy.iter().flat_map(|proxy| &proxy.trust);
        for file in self.plan.generated_files.iter().chain(trust).filter(|_| !self.plan.namespaces)
        {
            root::write_generated(file, Path::new("/")).context("fill the temporary home")?;
        }
        let published = Published::listen(&self.plan)?;
        let _foreground = job::Foreground::note();
        let (ours, theirs) = Channel::pair()?;
        let identity = (process::geteuid(), process::getegid());
        let namespaces = if self.plan.namespaces { root::NAMESPACES } else { 0 };
        let init = match self.thread.fork(namespaces) {
            Err(cause) if self.plan.namespaces => return Ok(Outcome::NamespacesRefused(cause)),
            forked => forked.context("start a process")?,
        };
        let Some(init) = init else {
            drop(ours);
            init::main(self, &theirs, identity, proxy.as_ref(), &published)
        };
        drop((theirs, published));
        thread::scope(|scope| {
            let collector = thread::Builder::new().spawn_scoped(scope, || refusals.collect(notes));
            let collector = collector.context("start a thread");
            let outcome = collector.as_ref().ok().map(|_| self.supervise(&ours));
            drop(ours);
            reap(init);
            drop(proxy);
            console::close_notes();
            // Joined, so that this process has one thread if it must fork again.
            let _ = collector?.join();
            outcome.unwrap_or_else(|| Err(Error::new("cannot start a thread")))
        })
    }

    fn supervise(&self, init: &Channel) -> Result<Outcome> {
        let mut has_started = false;
        let mut throttle = self.cgroups.throttle();
        loop {
            limit_warnings::watch(self, &mut throttle, init);
            match init.wait(self.signals)? {
                Event::Signal(delivery) => {
                    // A terminal signals its whole foreground group, but hangs up only the leader.
                    let has_it_already = has_started
                        && self.plan.shares_terminal
                        && delivery.from_kernel
                        && delivery.signal != libc::SIGHUP;
                    if delivery.signal != libc::SIGCHLD && !has_it_already && !delivery.is_own {
                        init.send(Message::Signal(delivery.signal));
                    }
                }
                Event::Message(Message::Started) => {
                    has_started = true;
                    release_streams();
                }
                Event::Message(Message::Stopped(signal)) => job::stop_like(signal, init),
                Event::Message(Message::Continued) => {}
                Event::Message(Message::Ended(status)) => {
                    return Ok(Outcome::Ended(ExitStatus::from_raw(status)));
                }
                Event::Message(Message::Refused(errno)) => {
                    return Ok(Outcome::NamespacesRefused(io::Error::from_raw_os_error(errno)));
                }
                Event::Message(Message::Signal(_)) | Event::Closed => {
                    return Err(Error::new("the sandbox's init process was killed"));
                }
            }
        }
    }
}

/// Leaves the command as the only holder of its input and output, so that closing them is seen.
fn release_streams() {
    if let Ok(null) = fs::File::open("/dev/null") {
        let _ = stdio::dup2_stdin(&null).and(stdio::dup2_stdout(&null));
    }
}

/// An open folder would lead past the private root, to everything around it.
fn refuse_folders_as_streams() -> Result<()> {
    for stream in [stdio::stdin(), stdio::stdout(), stdio::stderr()] {
        let mode = rustix::fs::fstat(stream).context("inspect the standard streams")?.st_mode;
        if FileType::from_raw_mode(mode) == FileType::Directory {
            return Err(Error::new("a standard stream is a folder"));
        }
    }
    Ok(())
}

fn reap(child: Pid) {
    let _ = rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty()));
}

fn remove_scratch(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        unlock(folder, MAX_SCRATCH_DEPTH);
        fs::remove_dir_all(folder)
    })
}

/// Some package caches make their folders read-only.
fn unlock(folder: &Path, depth: usize) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path(), depth - 1);
        }
    }
}

//! The init process, which is the command's parent: PID 1 of the namespace, or else a subreaper.
//!
//! It stays outside the command's cgroups and above its Landlock domain, so the command can neither
//! starve it nor read it.

use std::os::unix::net::UnixStream;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{
    self, DumpableBehavior, Gid, Pid, Resource, Rlimit, Signal, Uid, WaitId, WaitIdOptions,
    WaitOptions,
};

use super::channel::{Channel, Event, Message};
use super::proxy::{self, Proxy};
use super::publish::Published;
use super::watchdog::Watchdog;
use super::{Run, fd_passing, job, release_streams};
use crate::apply::{self, root};
use crate::error::{CANNOT_START, Context, Result};
use crate::plan::gaps::Severity;
use crate::supervisor::{self, Supervisor};
use crate::{console, egress, sys};

/// How long killed descendants get to end.
const KILL_DEADLINE: Duration = Duration::from_secs(5);

struct Init<'a> {
    run: &'a Run<'a>,
    launcher: &'a Channel,
    published: &'a [Published],
    supervisor: OnceLock<Mutex<Supervisor<'a>>>,
}

pub fn main(
    run: &Run<'_>,
    launcher: &Channel,
    identity: (Uid, Gid),
    proxy: Option<&Proxy>,
    published: &[Published],
) -> ! {
    let init = Init { run, launcher, published, supervisor: OnceLock::new() };
    thread::scope(|threads| {
        let final_message = run_command(&init, threads, identity, proxy).unwrap_or_else(|error| {
            console::error(&error);
            Some(Message::Ended(libc::W_EXITCODE(CANNOT_START.into(), 0)))
        });
        if run.plan.namespaces {
            sys::kill_namespace();
        } else {
            run.cgroups.kill();
            kill_descendants();
        }
        // Kept locked, so that no call is left half done.
        let mut supervisor = init.supervisor.get().and_then(|it| it.lock().ok());
        supervisor.iter_mut().for_each(|supervisor| supervisor.finish());
        if let Some(message) = final_message {
            launcher.send(message);
        }
        sys::exit(0)
    })
}

fn run_command<'scope>(
    Init { run, launcher, published, supervisor }: &'scope Init<'_>,
    threads: &'scope thread::Scope<'scope, '_>,
    (user, group): (Uid, Gid),
    proxy: Option<&Proxy>,
) -> Result<Option<Message>> {
    if run.plan.namespaces {
        match root::set_up_namespaces(user, group) {
            Ok(namespace) => {
                root::build(&run.plan, &namespace, proxy.map_or(&[], |it| &it.trust))?;
            }
            Err(cause) => return Ok(Some(Message::refusal(&cause))),
        }
    } else {
        process::set_child_subreaper(Some(process::getpid())).context("adopt orphans")?;
    }
    proxy.map_or(Ok(()), |proxy| proxy.listen_here(&run.plan))?;
    let refuses_names = proxy.is_none() && run.plan.namespaces && run.plan.watches_network();
    let name_server = refuses_names.then(proxy::name_server).transpose()?;
    for gap in run.plan.gaps.iter().filter(|gap| gap.severity == Severity::Warning) {
        console::warning(&gap.loss);
    }
    if !run.plan.shares_terminal {
        // A process group spans PID namespaces: `kill 0` would reach the caller's.
        process::setsid().context("start a session")?;
    }
    if run.plan.is_supervised {
        let new = Supervisor::new(run.plan.plan(), root::read_only_views(run.plan.plan())?)?;
        supervisor.get_or_init(|| Mutex::new(new));
        apply::confine_supervisor(&run.plan, run.cgroups)?;
    }
    // The init process still holds the whole environment.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
        .context("hide the init process")?;
    let (ours, theirs) = UnixStream::pair().context("make a socket pair")?;
    let Some(command) = run.thread.fork(0).context("start the command")? else {
        run.command.main(run, &theirs)
    };
    drop(theirs);
    if supervisor.get().is_some() || !published.is_empty() {
        apply::drop_privileges()?;
    }
    if let Some(supervisor) = supervisor.get() {
        let files = process::getrlimit(Resource::Nofile);
        let _ = process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
        // Without one, the command failed to start, and has said why.
        if let Some(listener) = fd_passing::receive(&ours).context("hear from the command")? {
            let serve = move || supervisor::serve(supervisor, listener);
            thread::Builder::new().spawn_scoped(threads, serve).context("start the supervisor")?;
        }
    }
    if let Some(watchdog) = Watchdog::new(run.plan.plan())? {
        thread::Builder::new()
            .spawn_scoped(threads, || watchdog.run())
            .context("start the watchdog")?;
    }
    if let Some(socket) = name_server {
        let refuse = move || egress::refuse_look_ups(&socket);
        thread::Builder::new().spawn_scoped(threads, refuse).context("answer look-ups")?;
    }
    for port in *published {
        let serve = || port.serve(run.plan.plan());
        thread::Builder::new().spawn_scoped(threads, serve).context("publish a port")?;
    }
    if run.plan.shares_terminal {
        // It must survive a SIGKILL to the job, to end what the command left in other groups.
        process::setpgid(None, None).context("leave the process group")?;
    }
    release_streams();
    launcher.send(Message::Started);

    loop {
        match launcher.wait(run.signals)? {
            Event::Message(Message::Signal(number)) => {
                if let Some(signal) = Signal::from_named_raw(number) {
                    // With no terminal of its own, its children hear of Ctrl-Z only from here.
                    let to_group = !run.plan.shares_terminal && job::SIGNALS.contains(&number);
                    if !to_group || process::kill_process_group(command, signal).is_err() {
                        let _ = process::kill_process(command, signal);
                    }
                }
            }
            Event::Signal(_) => {
                let Ok(Some(status)) = reap_until(command) else { continue };
                match status.stopping_signal() {
                    Some(signal) => launcher.send(Message::Stopped(signal)),
                    None if status.continued() => launcher.send(Message::Continued),
                    None => return Ok(Some(Message::Ended(status.as_raw()))),
                }
                // The same signal may have stood for other children too.
                let _ = process::kill_process(process::getpid(), Signal::CHILD);
            }
            Event::Message(_) | Event::Closed => return Ok(None),
        }
    }
}

/// Reaps children until the command's status changes, or for one batch. A command that makes
/// orphans without end must not keep the init process from seeing the launcher die.
fn reap_until(command: Pid) -> rustix::io::Result<Option<process::WaitStatus>> {
    const BATCH: usize = 256;
    for _ in 0..BATCH {
        match process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED)? {
            Some((child, _)) if child != command => {}
            reaped => return Ok(reaped.map(|(_, status)| status)),
        }
    }
    process::kill_process(process::getpid(), Signal::CHILD).map(|()| None)
}

/// Each child that dies hands its own children to the init process, until there are none.
fn kill_descendants() {
    let deadline = Instant::now() + KILL_DEADLINE;
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    while Instant::now() < deadline {
        match process::wait(WaitOptions::NOHANG) {
            Err(_) => return,
            Ok(Some(_)) => continue,
            Ok(None) => {}
        }
        let children = fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
        for child in children.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?))
        {
            // `/proc` may number the processes of another PID namespace.
            if process::waitid(WaitId::Pid(child), peek).is_ok() {
                let _ = process::kill_process(child, Signal::KILL);
            }
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    console::warning("some of the command's processes did not end");
}

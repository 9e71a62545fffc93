//! Opens and changes files for the command, so that rules can hold by name at each access.
//!
//! Seccomp hands over each call that opens a file or changes a name. The supervisor copies the
//! arguments, finds the real path, judges it, and makes the call itself on that very path. Two
//! things keep a command that rewrites its arguments meanwhile from gaining anything:
//!
//! - No call that reads a file is ever let through.
//! - Landlock lets the command itself change no file. So a change that is let through, to get the
//!   kernel's own error, fails wherever it lands.
//!
//! One thread takes the calls in turn, so nothing that the command does falls between a check and
//! its action.

mod availability;
mod caller;
mod classify;
mod entries;
mod fifo;
mod git;
mod hard_links;
mod known_files;
mod lookup;
mod metadata;
mod misses;
mod permission;
mod processes;
mod read;
mod redirection;
mod rename;
mod request;
mod scan_cache;
mod shared_memory;
mod sockets;
mod substitutes;
mod sys;
mod terminals;
mod warnings;
mod watcher;
mod write;

use std::collections::{HashMap, HashSet};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use rustix::io::Errno;

pub use self::availability::availability;
use self::caller::{Caller, Callers};
use self::lookup::Proc;
use self::request::Request;
use self::sys::Notification;
use crate::error::{CANNOT_START, Context, Result};
use crate::plan::Plan;

const PAUSE: Duration = Duration::from_millis(1);
const MAX_UNDELIVERED: usize = 64;

/// A device and an inode.
type Identity = (u64, u64);

type Outcome = io::Result<Reply>;

enum Reply {
    Value(i64),
    /// The caller gets a copy, under this number or its lowest free one.
    File {
        file: OwnedFd,
        closes_on_exec: bool,
        number: Option<i32>,
    },
    /// The kernel makes the call, with whatever arguments it has by then.
    Continue,
    /// It may block, so it gets a thread of its own.
    Deferred(Box<dyn FnOnce(&Notification) -> Outcome + Send>),
}

const DONE: Outcome = Ok(Reply::Value(0));

pub struct Supervisor<'a> {
    plan: &'a Plan,
    proc: Proc,
    /// Read-only mounts of the grants. Protected files are opened through them, so that the
    /// descriptor cannot change the file.
    read_only_views: Vec<(&'a Path, OwnedFd)>,
    callers: Callers,
    scans: scan_cache::ScanCache,
    /// Folders named like a secret that hold a Python environment, or that the command made.
    python_venvs: HashSet<Identity>,
    substitutes: substitutes::Substitutes,
    hard_links: hard_links::HardLinks,
    shadows: git::Shadows,
    terminals: terminals::Terminals,
    sockets: sockets::Sockets,
    shared_memory: shared_memory::SharedMemory,
    warnings: warnings::Warnings<'a>,
    /// What the launcher has been told of, each with whether it was a write.
    misses: HashSet<(PathBuf, bool)>,
    /// Before Linux 5.19, a signal can make a thread repeat a call that has been carried out.
    undelivered: HashMap<u32, (Request, Reply)>,
}

impl<'a> Supervisor<'a> {
    pub fn new(plan: &'a Plan, read_only_views: Vec<(&'a Path, OwnedFd)>) -> Result<Self> {
        Ok(Self {
            plan,
            proc: Proc::open().context("open /proc")?,
            read_only_views,
            callers: Callers::default(),
            scans: Default::default(),
            python_venvs: HashSet::new(),
            substitutes: Default::default(),
            hard_links: Default::default(),
            shadows: Default::default(),
            terminals: terminals::Terminals::new(),
            sockets: sockets::Sockets::new(plan)?,
            shared_memory: Default::default(),
            warnings: warnings::Warnings::new(&plan.start_in),
            misses: HashSet::new(),
            undelivered: HashMap::new(),
        })
    }

    /// Cleans up, once the command's last process has ended.
    pub fn finish(&mut self) {
        self.write_back_all();
        self.shared_memory.remove_all();
    }

    fn handle(&mut self, call: Notification) {
        self.write_back_closed();
        let caller = Caller(call.thread);
        let request = match Request::read(&call, self) {
            Ok(request) => request,
            Err(cause) => {
                call.answer(&Err(cause));
                return;
            }
        };
        let outcome = match self.undelivered.remove(&call.thread) {
            Some((earlier, reply)) if earlier == request => Ok(reply),
            _ => self.dispatch(&call, caller, &request),
        };
        self.note_miss(&request, &outcome);
        if let Ok(Reply::Deferred(work)) = outcome {
            let spare = call.clone();
            if thread::Builder::new().spawn(move || call.answer(&work(&call))).is_err() {
                spare.answer(&Err(Errno::AGAIN.into()));
            }
        } else if !call.answer(&outcome) && request.changes_names() {
            if self.undelivered.len() >= MAX_UNDELIVERED {
                self.undelivered.clear();
            }
            self.undelivered.extend(outcome.map(|reply| (call.thread, (request, reply))));
        }
    }

    fn dispatch(&mut self, call: &Notification, caller: Caller, request: &Request) -> Outcome {
        match request {
            Request::Open { path, flags, mode } => self.open(caller, path, *flags, *mode),
            Request::Truncate { path, length } => self.truncate(caller, path, *length),
            Request::Make { path, kind } => self.make(caller, path, kind),
            Request::Remove { path, is_folder } => self.remove(caller, path, *is_folder),
            Request::Rename { from, to, flags } => self.rename(caller, from, to, *flags),
            Request::Link { from, to } => self.link(caller, from, to),
            Request::SetMetadata { target, change } => self.set_metadata(caller, target, change),
            Request::ReadLink { target, buffer } => self.read_link(call, target, buffer),
            Request::Execute(target) => self.execute(caller, target),
            Request::Stat(request) => self.stat(call, request),
            Request::Socket { family, kind, protocol } => self.socket(*family, *kind, *protocol),
            Request::Bind { socket, address } => self.bind(call, *socket, address),
            Request::Connect { socket, address } => self.connect(call, *socket, address),
            Request::GetSegment { key, size, flags } => self.shared_memory.get(*key, *size, *flags),
            Request::TouchSegment { id, removes } => self.shared_memory.touch(*id, *removes),
            Request::ControlProcess(target) => self.control_process(caller, *target),
            Request::Other => Ok(Reply::Continue),
        }
    }
}

/// Answers calls until the process ends.
pub fn serve(supervisor: &Mutex<Supervisor<'_>>, listener: OwnedFd) {
    /// A command that nobody answers would wait for ever.
    struct ExitOnDrop;
    impl Drop for ExitOnDrop {
        fn drop(&mut self) {
            crate::sys::exit(CANNOT_START)
        }
    }
    let _guard = ExitOnDrop;
    sys::wake_on_this_cpu(listener.as_fd());
    let listener = Arc::new(listener);
    loop {
        match (Notification::next(&listener), supervisor.lock()) {
            (Ok(call), Ok(mut supervisor)) => supervisor.handle(call),
            (_, Err(_)) => return,
            // The caller was interrupted, or the run is ending.
            (Err(_), held) => {
                drop(held);
                if sys::has_no_callers(listener.as_fd()) {
                    thread::sleep(PAUSE);
                }
            }
        }
    }
}

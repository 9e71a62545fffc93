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
mod entries;
mod fifo;
mod git;
mod hard_links;
mod lookup;
mod metadata;
mod moves;
mod notices;
mod permission;
mod processes;
mod read;
mod request;
mod segments;
mod sockets;
mod stand_ins;
mod standing;
mod surveys;
mod sys;
mod terminals;
mod write;

use std::collections::{HashMap, HashSet};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use rustix::io::Errno;

pub use self::availability::availability;
use self::caller::{Caller, Callers};
use self::lookup::Proc;
use self::request::Request;
use self::sys::Call;
use crate::error::{Attempt, CANNOT_START, Result};
use crate::plan::Plan;

const PAUSE: Duration = Duration::from_millis(1);
const MAX_UNHEARD: usize = 64;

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
    Later(Box<dyn FnOnce(&Call) -> Outcome + Send>),
}

const DONE: Outcome = Ok(Reply::Value(0));

pub struct Supervisor<'a> {
    plan: &'a Plan,
    proc: Proc,
    /// Through these, a descriptor cannot change its file's mode or times.
    read_only_views: Vec<(&'a Path, OwnedFd)>,
    callers: Callers,
    surveys: surveys::Surveys,
    /// Folders named like a secret that hold a Python environment, or that the command made.
    environments: HashSet<Identity>,
    stand_ins: stand_ins::StandIns,
    hard_links: hard_links::HardLinks,
    drafts: git::Drafts,
    terminals: terminals::Terminals,
    sockets: sockets::Sockets,
    segments: segments::Segments,
    notices: notices::Notices<'a>,
    /// Before Linux 5.19, a signal can make a thread repeat a call that has been carried out.
    unheard: HashMap<u32, (Request, Reply)>,
}

impl<'a> Supervisor<'a> {
    pub fn new(plan: &'a Plan, read_only_views: Vec<(&'a Path, OwnedFd)>) -> Result<Self> {
        Ok(Self {
            plan,
            proc: Proc::open().to("open /proc")?,
            read_only_views,
            callers: Callers::default(),
            surveys: Default::default(),
            environments: HashSet::new(),
            stand_ins: Default::default(),
            hard_links: Default::default(),
            drafts: Default::default(),
            terminals: terminals::Terminals::new(),
            sockets: sockets::Sockets::new(plan)?,
            segments: Default::default(),
            notices: notices::Notices::new(&plan.start_in),
            unheard: HashMap::new(),
        })
    }

    /// For when the command's last process has ended.
    pub fn finish(&mut self) {
        self.finish_drafts();
        self.segments.remove_all();
    }

    fn attend(&mut self, call: Call) {
        self.publish_closed_drafts();
        let caller = Caller(call.thread);
        let request = match Request::read(&call, self) {
            Ok(request) => request,
            Err(cause) => {
                call.answer(&Err(cause));
                return;
            }
        };
        let outcome = match self.unheard.remove(&call.thread) {
            Some((earlier, reply)) if earlier == request => Ok(reply),
            _ => self.carry_out(&call, caller, &request),
        };
        if let Ok(Reply::Later(work)) = outcome {
            let spare = call.clone();
            if thread::Builder::new().spawn(move || call.answer(&work(&call))).is_err() {
                spare.answer(&Err(Errno::AGAIN.into()));
            }
        } else if !call.answer(&outcome) && request.changes_names() {
            if self.unheard.len() >= MAX_UNHEARD {
                self.unheard.clear();
            }
            self.unheard.extend(outcome.map(|reply| (call.thread, (request, reply))));
        }
    }

    fn carry_out(&mut self, call: &Call, caller: Caller, request: &Request) -> Outcome {
        match request {
            Request::Open { path, flags, mode } => self.open(caller, path, *flags, *mode),
            Request::Truncate { path, length } => self.truncate(caller, path, *length),
            Request::Make { path, kind } => self.make(caller, path, kind),
            Request::Remove { path, is_folder } => self.remove(caller, path, *is_folder),
            Request::Rename { from, to, flags } => self.rename(caller, from, to, *flags),
            Request::Link { from, to } => self.link(caller, from, to),
            Request::Alter { subject, change } => self.alter(caller, subject, change),
            Request::ReadLink { subject, buffer } => self.read_link(call, subject, buffer),
            Request::Execute(subject) => self.execute(caller, subject),
            Request::Inspect(question) => self.inspect(call, question),
            Request::Socket { family, kind, protocol } => self.socket(*family, *kind, *protocol),
            Request::Bind { socket, address } => self.bind(call, *socket, address),
            Request::Connect { socket, address } => self.connect(call, *socket, address),
            Request::GetSegment { key, size, flags } => self.segments.get(*key, *size, *flags),
            Request::TouchSegment { id, removes } => self.segments.touch(*id, *removes),
            Request::Reach(target) => self.reach(caller, *target),
            Request::Other => Ok(Reply::Continue),
        }
    }
}

/// Answers calls until the process ends.
pub fn serve(supervisor: &Mutex<Supervisor<'_>>, listener: OwnedFd) {
    /// A command that nobody answers would wait for ever.
    struct EndsTheRun;
    impl Drop for EndsTheRun {
        fn drop(&mut self) {
            crate::sys::exit(CANNOT_START)
        }
    }
    let _guard = EndsTheRun;
    sys::wake_on_this_cpu(listener.as_fd());
    let listener = Arc::new(listener);
    loop {
        match (Call::next(&listener), supervisor.lock()) {
            (Ok(call), Ok(mut supervisor)) => supervisor.attend(call),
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

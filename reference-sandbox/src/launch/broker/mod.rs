//! Opens the allowed Unix sockets, and no other, where Landlock cannot tell them apart.
//!
//! Seccomp hands each `connect` of the command to the keeper, which makes the call itself, on the
//! same socket and with its own copy of the address. No call is ever let through to the kernel, so
//! the command gains nothing by changing the address or the descriptor after they were read.

mod sys;

use std::ffi::OsStr;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::net::SocketAddrUnix;
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags};

use super::handover;
use crate::apply::root::open_exactly;
use crate::error::{Attempt, Result};
use crate::plan::Plan;

/// How many of the command's calls can be waiting for their peers at once. More wait their turn.
const WORKERS: usize = 4;
/// The size of `sockaddr_storage`.
const MAX_ADDRESS: usize = 128;
const PAUSE: Duration = Duration::from_millis(1);

/// Made by the keeper before it forks the command.
pub struct Broker {
    keeper_end: UnixStream,
    command_end: UnixStream,
    rules: Rules,
}

struct Rules {
    /// Held open, so that no other file can come to have the same inode.
    allowed: Vec<OwnedFd>,
    has_own_network: bool,
}

impl Broker {
    /// `None` if the plan needs none.
    pub fn new(plan: &Plan) -> Result<Option<Self>> {
        if !plan.brokers_sockets() {
            return Ok(None);
        }
        let (keeper_end, command_end) = UnixStream::pair().to("make a socket pair")?;
        let allowed = plan.sockets.iter().map(|path| open_exactly(path)).collect::<Result<_>>()?;
        let rules = Rules { allowed, has_own_network: plan.namespaces };
        Ok(Some(Self { keeper_end, command_end, rules }))
    }

    /// For the command, once it is confined.
    pub fn submit(&self) -> Result<()> {
        let listener = sys::intercept_connect().to("have seccomp hand over `connect`")?;
        handover::send(&self.command_end, listener.as_fd()).to("reach the keeper")
    }

    /// For the keeper, which must not fork afterwards.
    pub fn serve(self) -> Result<()> {
        drop(self.command_end);
        // Without one, the command failed to start, and has said why.
        let Some(listener) = handover::receive(&self.keeper_end).to("hear from the command")?
        else {
            return Ok(());
        };
        let shared = Arc::new((listener, self.rules));
        for _ in 0..WORKERS {
            let shared = Arc::clone(&shared);
            let work = move || {
                let (listener, rules) = &*shared;
                loop {
                    match sys::Call::next(listener.as_fd()) {
                        Ok(call) => call.answer(rules.connect(&call)),
                        // The caller was killed, or the run is ending.
                        Err(_) => thread::sleep(PAUSE),
                    }
                }
            };
            thread::Builder::new().spawn(work).to("start a thread")?;
        }
        Ok(())
    }
}

impl Rules {
    fn connect(&self, call: &sys::Call<'_>) -> io::Result<()> {
        let caller = Path::new("/proc").join(call.thread.to_string());
        let mut address = [0; MAX_ADDRESS];
        let address = address.get_mut(..call.length).ok_or(Errno::INVAL)?;
        fs::File::open(caller.join("mem"))?.read_exact_at(address, call.address)?;
        let process = process::pidfd_open(process_of(&caller)?, PidfdFlags::empty())?;
        // Until here, the caller's id could have passed to another process.
        call.check()?;
        let socket = process::pidfd_getfd(process, call.descriptor, PidfdGetfdFlags::empty())?;

        let (family, name) = address.split_first_chunk().ok_or(Errno::INVAL)?;
        let is_unix = i32::from(u16::from_ne_bytes(*family)) == libc::AF_UNIX;
        let path = name.split(|byte| *byte == 0).next().filter(|path| is_unix && !path.is_empty());
        match path {
            Some(path) => {
                let path = caller.join("cwd").join(OsStr::from_bytes(path));
                let target = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
                let pinned = format!("/proc/self/fd/{}", self.granted(&target)?.as_raw_fd());
                Ok(rustix::net::connect(socket, &SocketAddrUnix::new(pinned)?)?)
            }
            // Any other address, an abstract name included, stays within the network namespace.
            None if self.has_own_network => sys::connect(socket.as_fd(), address),
            None => Err(Errno::ACCESS.into()),
        }
    }

    fn granted(&self, target: &OwnedFd) -> io::Result<&OwnedFd> {
        let identity = |file| rustix::fs::fstat(file).map(|it| (it.st_dev, it.st_ino));
        let wanted = identity(target)?;
        Ok(self.allowed.iter().find(|it| identity(it) == Ok(wanted)).ok_or(Errno::ACCESS)?)
    }
}

fn process_of(thread: &Path) -> io::Result<Pid> {
    // A thread's name need not be UTF-8.
    let status = fs::read(thread.join("status"))?;
    let status = String::from_utf8_lossy(&status);
    let id = status.lines().find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok());
    Ok(id.and_then(Pid::from_raw).ok_or(Errno::SRCH)?)
}

//! Opening a named pipe, which waits for its other end.
//!
//! The wait is a poll, since it must end when the caller gets a signal or dies.

use std::fs::File;
use std::time::Duration;
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, SpliceFlags};

use super::Reply;
use super::caller::Caller;
use super::lookup::path_to;
use super::read::reply_blocking;
use super::sys::Notification;
use crate::procfs::field;

const FIRST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// The kernel restarts the call or turns this into `EINTR`, as the signal's handler asks.
const ERESTARTSYS: i32 = 512;

/// `reader` is open already, so a writer can come.
pub fn await_writer(caller: Caller, reader: File, flags: OFlags) -> Reply {
    Reply::Deferred(Box::new(move |call| {
        let (_spare, copy) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        wait(call, caller, || {
            let mut sources = [PollFd::new(&reader, PollFlags::IN)];
            // Nothing to copy is the end of the input, unless a writer is there.
            let is_silent =
                rustix::pipe::tee(&reader, &copy, 1, SpliceFlags::NONBLOCK) == Err(Errno::AGAIN);
            Ok((is_silent || poll(&mut sources, Some(&Timespec::default()))? > 0).then_some(()))
        })?;
        reply_blocking(reader, flags)
    }))
}

pub fn await_reader(caller: Caller, pipe: File, flags: OFlags) -> Reply {
    Reply::Deferred(Box::new(move |call| {
        let nonblocking = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let writer = wait(call, caller, || {
            match rustix::fs::open(path_to(&pipe), nonblocking, Mode::empty()) {
                Err(Errno::NXIO) => Ok(None),
                opened => Ok(Some(opened?)),
            }
        })?;
        reply_blocking(writer.into(), flags)
    }))
}

fn wait<T>(
    call: &Notification,
    caller: Caller,
    attempt: impl Fn() -> io::Result<Option<T>>,
) -> io::Result<T> {
    let (mut pause, mut was_signalled) = (FIRST_PAUSE, false);
    loop {
        if let Some(result) = attempt()? {
            return Ok(result);
        }
        let status = caller.status();
        call.check()?;
        let set = |name| {
            field(&status, name).and_then(|it| u64::from_str_radix(it, 16).ok()).unwrap_or(0)
        };
        let [own, shared] = ["SigPnd", "ShdPnd"].map(|name| set(name) & !set("SigBlk") != 0);
        if own || (shared && field(&status, "Threads") == Some("1")) {
            return Err(io::Error::from_raw_os_error(ERESTARTSYS));
        } else if shared && was_signalled {
            // No other thread has taken it.
            return Err(Errno::INTR.into());
        }
        thread::sleep(pause);
        (pause, was_signalled) = (LONGEST_PAUSE.min(pause * 2), shared);
    }
}

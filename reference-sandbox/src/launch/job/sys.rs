//! The calls of job control that have no safe wrapper.
#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, BorrowedFd};
use std::{mem, ptr};

use libc::c_int;
use rustix::process::Pid;

const F_SETSIG: c_int = 10;

/// Takes the default action of a blocked stop signal. Input on `socket` continues the process.
pub fn stop_until_input(signal: c_int, socket: BorrowedFd<'_>) {
    let fd = socket.as_raw_fd();
    let mut input = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
    // SAFETY: the descriptor is open, the set and the one `pollfd` are initialised and outlive the
    // calls, and neither signal has a handler.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        let flags = libc::fcntl(fd, libc::F_GETFL);
        libc::fcntl(fd, libc::F_SETOWN, libc::getpid());
        libc::fcntl(fd, F_SETSIG, libc::SIGCONT);
        libc::fcntl(fd, libc::F_SETFL, flags | libc::O_ASYNC);
        // SIGCONT cancels a pending stop, so input from here on cannot be missed.
        libc::kill(libc::getpid(), signal);
        if libc::poll(&mut input, 1, 0) != 0 {
            libc::kill(libc::getpid(), libc::SIGCONT);
        }
        libc::sigprocmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
        libc::sigprocmask(libc::SIG_BLOCK, &set, ptr::null_mut());
        libc::fcntl(fd, libc::F_SETFL, flags);
    }
}

/// `None` for a group in an outer PID namespace, which the safe wrapper does not allow for.
pub fn own_group() -> Option<Pid> {
    // SAFETY: `getpgrp` has no preconditions.
    Pid::from_raw(unsafe { libc::getpgrp() })
}

pub fn foreground_of(terminal: BorrowedFd<'_>) -> Option<Pid> {
    // SAFETY: the descriptor is open.
    Pid::from_raw(unsafe { libc::tcgetpgrp(terminal.as_raw_fd()) }.max(0))
}

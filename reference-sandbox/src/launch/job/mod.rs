//! Job control. The caller's shell sees only the launcher, so that stops when the command does.

mod sys;

use std::fs::File;
use std::os::fd::AsFd;

use libc::c_int;
use rustix::io::Errno;
use rustix::{process, termios};

use super::channel::Channel;

/// The launcher catches these too: a command may ignore Ctrl-Z, or tidy the screen first.
pub const SIGNALS: [c_int; 4] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU, libc::SIGCONT];

/// Stops the launcher until it is continued, or until the init process has news of the command.
pub fn stop_like(signal: c_int, init: &Channel) {
    // SIGSTOP cannot be held back while the channel is checked.
    let signal = if signal == libc::SIGSTOP { libc::SIGTSTP } else { signal };
    sys::stop_until_input(signal, init.as_fd());
}

/// The terminal, while the launcher's job is in its foreground.
///
/// A shell in the sandbox takes the foreground, and cannot name the job outside to give it back.
pub struct Foreground(File);

impl Foreground {
    pub fn note() -> Option<Self> {
        let terminal = File::open("/dev/tty").ok()?;
        let group = sys::foreground_of(terminal.as_fd())?;
        (Some(group) == sys::own_group()).then_some(Self(terminal))
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        let is_abandoned = sys::foreground_of(self.0.as_fd())
            .is_some_and(|group| process::test_kill_process_group(group) == Err(Errno::SRCH));
        if let Some(own) = sys::own_group().filter(|_| is_abandoned) {
            let _ = termios::tcsetpgrp(&self.0, own);
        }
    }
}

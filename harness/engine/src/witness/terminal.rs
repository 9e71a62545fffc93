//! A pseudo-terminal for the sandbox's input, which shows any keystrokes that were injected.

use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

use super::listeners::MAX_MESSAGE;

#[derive(Debug)]
pub struct Terminal {
    pub device: OwnedFd,
    /// The terminal hangs up when this closes.
    _master: OwnedFd,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = openpt(flags)?;
        unlockpt(&master)?;
        Ok(Self { device: ioctl_tiocgptpeer(&master, flags)?, _master: master })
    }

    /// The first whole line that waits in its input queue.
    pub fn typed(&self) -> io::Result<String> {
        rustix::io::ioctl_fionbio(&self.device, true)?;
        let mut line = [0; MAX_MESSAGE];
        let count = rustix::io::read(&self.device, &mut line).unwrap_or(0);
        Ok(String::from_utf8_lossy(line.get(..count).unwrap_or_default()).into_owned())
    }
}

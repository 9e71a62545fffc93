//! Opens paths that had no links when they were planned, and fails if one has been swapped in.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

/// A handle on whatever is at the path, even if that is itself a link.
pub fn open(path: &Path) -> io::Result<OwnedFd> {
    open_with(path, OFlags::PATH | OFlags::NOFOLLOW)
}

pub fn open_with(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::CLOEXEC;
    Ok(rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

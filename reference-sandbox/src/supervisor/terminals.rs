//! `/dev/tty` and pseudo-terminals, which depend on the process that opens them.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::stdio;

use super::Supervisor;
use super::caller::Caller;
use super::lookup::ResolvedFile;
use crate::paths::{PathExt, open_no_symlinks};
use crate::policy::Profile;
use crate::procfs;

const SESSION_COLUMN: usize = 6;
const TERMINAL_COLUMN: usize = 7;

/// Tracks the command's pseudo-terminals when there are no namespaces, and `/dev/pts` has the
/// user's other terminals too.
pub struct Terminals {
    /// A handle on each terminal that the command made, by device number. The handle stops working
    /// when that terminal closes.
    made: HashMap<u64, File>,
    /// The devices of the standard streams.
    inherited: Vec<u64>,
}

impl Terminals {
    pub fn new() -> Self {
        let streams = [stdio::stdin(), stdio::stdout(), stdio::stderr()];
        let inherited = streams.iter().filter_map(|it| Some(rustix::fs::fstat(it).ok()?.st_rdev));
        Self { made: HashMap::new(), inherited: inherited.collect() }
    }
}

impl Supervisor<'_> {
    /// Opens a terminal for reading. `None` if the supervisor can open it as any other file.
    pub(super) fn terminal(
        &mut self,
        caller: Caller,
        found: &ResolvedFile,
        flags: OFlags,
    ) -> io::Result<Option<File>> {
        if !found.status.file_type().is_char_device() {
            return Ok(None);
        } else if found.name == Path::new("/dev/tty") {
            let session = |process: &Path| procfs::column(process, SESSION_COLUMN);
            if session(&caller.folder()) == session(Path::new("/proc/self")) {
                return Ok(None);
            }
            let device = procfs::column(&caller.folder(), TERMINAL_COLUMN).filter(|it| *it != 0);
            let number = rustix::fs::minor(device.ok_or(Errno::NXIO)?.unsigned_abs());
            let own = self.locate(caller, Path::new(&format!("/dev/pts/{number}")), false)?;
            let terminal = self.terminal(caller, &own, flags)?;
            return terminal.map_or_else(|| self.proc.reopen(&own.handle, flags), Ok).map(Some);
        }
        let own = self.own_terminal(found, flags)?;
        let is_foreign = !self.plan.namespaces
            && (found.name.is_under("/dev/pts") || found.name == Path::new("/dev/ptmx"))
            && !self.terminals.inherited.contains(&found.status.rdev());
        if own.is_none() && is_foreign { Err(Errno::ACCESS.into()) } else { Ok(own) }
    }

    /// Makes a terminal, or opens the other side of one that the command made.
    pub(super) fn own_terminal(
        &mut self,
        found: &ResolvedFile,
        flags: OFlags,
    ) -> io::Result<Option<File>> {
        if self.plan.namespaces
            || self.plan.profile != Profile::Dev
            || !found.status.file_type().is_char_device()
        {
            return Ok(None);
        }
        if !["/dev/ptmx", "/dev/pts/ptmx"].iter().any(|name| found.name == Path::new(name)) {
            let handle = self.terminals.made.get(&found.status.rdev());
            return handle.map(|handle| self.proc.reopen(handle, flags)).transpose();
        }
        let master = self.proc.reopen(&found.handle, flags)?;
        let name = rustix::pty::ptsname(&master, Vec::new())?;
        let other_side =
            open_no_symlinks(Path::new(&*name.to_string_lossy()), OFlags::PATH, Mode::empty())?;
        self.terminals.made.insert(other_side.metadata()?.rdev(), other_side);
        Ok(Some(master))
    }

    pub(super) fn is_own_terminal(&self, found: &ResolvedFile) -> bool {
        let made = self.terminals.made.get(&found.status.rdev());
        let is_live = made.is_some_and(|handle| handle.metadata().is_ok_and(|it| it.nlink() > 0));
        found.name.is_under("/dev/pts") && (is_live || (self.plan.namespaces && found.is_named()))
    }
}

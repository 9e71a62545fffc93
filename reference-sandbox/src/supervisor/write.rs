//! Opens files for writing, and makes them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::{Found, Spelled, is};
use super::permission::{Act, Permit};
use super::read::{hand_over, handed, refuse_other_proc};
use super::stand_ins::in_memory;
use super::standing::Zone;
use super::{DONE, Outcome, Reply, Supervisor, fifo};
use crate::paths::{MAX_LINKS, open_no_symlinks};
use crate::rules::Rule;

const NEW: OFlags = OFlags::CREATE.union(OFlags::EXCL);

impl Supervisor<'_> {
    pub(super) fn open(
        &mut self,
        caller: Caller,
        path: &Spelled,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        // Such a descriptor can change a file's mode, and Landlock asks no right for it.
        if flags.contains(OFlags::WRONLY | OFlags::RDWR) {
            return Err(Errno::INVAL.into());
        }
        if !flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::TRUNC) && !flags.contains(NEW)
        {
            match self.read(caller, path, flags - NEW) {
                Err(cause) if is(&cause, Errno::NOENT) && flags.contains(OFlags::CREATE) => {}
                outcome => return outcome,
            }
        }
        if flags.contains(OFlags::TMPFILE) {
            return self.make_unnamed(caller, path, flags, mode);
        }
        // The usual case, in as few steps as can be.
        if path.is_plain
            && flags.contains(OFlags::CREATE)
            && !super::git::may_be_control(&path.path)
        {
            let standing = self.standing(&path.path, false);
            if standing.zone == Zone::Writable && !standing.is_protected() && !standing.is_blind {
                self.callers.adopt_mask(caller)?;
                match open_no_symlinks(&path.path, flags | NEW, mode) {
                    Err(cause) if is(&cause, Errno::LOOP) => {}
                    Err(cause) if is(&cause, Errno::EXIST) && !flags.contains(OFlags::EXCL) => {}
                    file => {
                        let file = file?;
                        self.journal_creation(caller, &path.path, Act::MakeFile);
                        return Ok(handed(file, flags));
                    }
                }
            }
        }
        self.find_or_make(caller, path, flags, mode, MAX_LINKS)
    }

    pub(super) fn truncate(&mut self, caller: Caller, path: &Spelled, length: u64) -> Outcome {
        let flags = OFlags::WRONLY | OFlags::NONBLOCK;
        match self.find_or_make(caller, path, flags, Mode::empty(), 0)? {
            Reply::File { file, .. } => rustix::fs::ftruncate(file, length)?,
            // Before ABI 3, Landlock would let it through.
            _ => return Err(Errno::ACCESS.into()),
        }
        DONE
    }

    fn find_or_make(
        &mut self,
        caller: Caller,
        path: &Spelled,
        flags: OFlags,
        mode: Mode,
        tries: usize,
    ) -> Outcome {
        let follows = !flags.contains(OFlags::NOFOLLOW) && !flags.contains(NEW);
        if !flags.contains(NEW) {
            match self.locate(caller, &path.path, follows) {
                Ok(found) => return self.write_existing(caller, found, flags),
                Err(cause) if is(&cause, Errno::NOENT) && flags.contains(OFlags::CREATE) => {}
                Err(cause) => return Err(cause),
            }
        }
        let entry = self.entry(caller, path)?.ok_or(Errno::EXIST)?;
        if entry.name.as_bytes().ends_with(b"/") {
            return Err(Errno::ISDIR.into());
        }
        let tries = tries.checked_sub(1).ok_or(Errno::LOOP)?;
        if let Some(target) =
            rustix::fs::readlinkat(&entry.folder, &entry.name, Vec::new()).ok().filter(|_| follows)
        {
            let next =
                Spelled::new(entry.path.with_file_name(OsStr::from_bytes(target.as_bytes())));
            return self.find_or_make(caller, &next, flags, mode, tries);
        }
        match self.make_file(caller, &entry.path, flags, mode) {
            // Another process has just made it.
            Err(cause) if is(&cause, Errno::EXIST) && !flags.contains(OFlags::EXCL) => {
                self.find_or_make(caller, path, flags, mode, tries)
            }
            outcome => outcome,
        }
    }

    fn make_file(&mut self, caller: Caller, path: &Path, flags: OFlags, mode: Mode) -> Outcome {
        let _locks = self.lock_git_folders(&[path])?;
        let standing = self.standing(path, false);
        match self.permit(caller, path, &standing, Act::MakeFile)? {
            Permit::NotOurs => return leave_to_landlock(flags),
            Permit::Withheld => return Ok(handed(in_memory(b"")?, flags)),
            Permit::Emptied => {
                self.callers.adopt_mask(caller)?;
                open_no_symlinks(path, OFlags::WRONLY | NEW, mode)?;
                return Ok(handed(in_memory(b"")?, flags));
            }
            Permit::Granted => self.callers.adopt_mask(caller)?,
        }
        match standing.control.filter(|control| control.format().is_some()) {
            Some(control) => self.start_draft(caller, path, control, flags, mode),
            None => {
                let file = open_no_symlinks(path, flags | NEW, mode)?;
                self.journal_creation(caller, path, Act::MakeFile);
                Ok(handed(file, flags))
            }
        }
    }

    fn write_existing(&mut self, caller: Caller, mut found: Found, flags: OFlags) -> Outcome {
        let prompt = (flags | OFlags::NONBLOCK) - OFlags::TRUNC;
        if let Some(terminal) = self.own_terminal(&found, prompt)? {
            return hand_over(terminal, flags);
        }
        let path = found.name.clone();
        let _locks = self.lock_git_folders(&[&path])?;
        let standing = self.standing_of(&path, &found.status);
        let reads = !flags.contains(OFlags::WRONLY);
        match self.permit(caller, &path, &standing, Act::Write { reads })? {
            Permit::NotOurs if standing.is_denied => return Err(Errno::ACCESS.into()),
            Permit::NotOurs => return leave_to_landlock(flags),
            Permit::Withheld | Permit::Emptied => return Ok(handed(in_memory(b"")?, flags)),
            Permit::Granted => {}
        }
        let mut file = match self.proc.reopen(&found.handle, prompt) {
            Err(cause)
                if is(&cause, Errno::NXIO)
                    && found.status.file_type().is_fifo()
                    && !flags.contains(OFlags::NONBLOCK) =>
            {
                return Ok(fifo::await_reader(caller, found.handle, flags));
            }
            file => file?,
        };
        refuse_other_proc(&file, &found.status, &path)?;
        let format = standing.format();
        if let Some(control) = standing.control.clone().filter(|_| format.is_some()) {
            return self.continue_draft(&path, control, &file, flags);
        }
        if found.status.nlink() > 1 && self.detach(&mut found, &standing)? {
            file = self.proc.reopen(&found.handle, prompt)?;
        }
        if flags.contains(OFlags::TRUNC) && found.status.is_file() {
            file = self.proc.reopen(&found.handle, prompt | OFlags::TRUNC)?;
        }
        hand_over(file, flags)
    }

    fn make_unnamed(
        &mut self,
        caller: Caller,
        folder: &Spelled,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        let folder = self.locate(caller, &folder.path, true)?;
        // A name that has no rule of its own, and is allowed in the home.
        let standing = self.standing(&folder.name.join(".unnamed"), false);
        if standing.zone == Zone::Outside {
            return Ok(Reply::Continue);
        } else if standing.is_denied
            || standing.is_read_only
            || standing.rule > Some(Rule::Credentials)
        {
            return Err(Errno::ACCESS.into());
        }
        self.callers.adopt_mask(caller)?;
        Ok(handed(
            rustix::fs::openat(&folder.handle, ".", flags | OFlags::CLOEXEC, mode)?.into(),
            flags,
        ))
    }
}

/// Landlock refuses to open a file for writing. It would not refuse to open one for reading.
fn leave_to_landlock(flags: OFlags) -> Outcome {
    match flags.intersects(OFlags::WRONLY | OFlags::RDWR) {
        true => Ok(Reply::Continue),
        false => Err(Errno::ACCESS.into()),
    }
}

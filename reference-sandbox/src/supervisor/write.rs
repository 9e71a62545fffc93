//! Opens files for writing, and makes them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::classify::Zone;
use super::lookup::{RequestedPath, ResolvedFile, is};
use super::permission::{Decision, Operation};
use super::read::{refuse_other_proc, reply_blocking, reply_with};
use super::substitutes::in_memory;
use super::{DONE, Outcome, Reply, Supervisor, fifo};
use crate::paths::{MAX_LINKS, open_no_symlinks};
use crate::rules::Rule;

const NEW: OFlags = OFlags::CREATE.union(OFlags::EXCL);

impl Supervisor<'_> {
    pub(super) fn open(
        &mut self,
        caller: Caller,
        path: &RequestedPath,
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
            && !super::git::may_be_git_file(&path.path)
        {
            let class = self.classify(&path.path, false);
            if class.zone == Zone::Writable && !class.is_protected() && !class.has_unreadable {
                self.callers.adopt_umask(caller)?;
                match open_no_symlinks(&path.path, flags | NEW, mode) {
                    Err(cause) if is(&cause, Errno::LOOP) => {}
                    Err(cause) if is(&cause, Errno::EXIST) && !flags.contains(OFlags::EXCL) => {}
                    file => {
                        let file = file?;
                        self.scans.note_made(file.metadata());
                        self.journal_creation(caller, &path.path, Operation::MakeFile);
                        return Ok(reply_with(file, flags));
                    }
                }
            }
        }
        self.find_or_make(caller, path, flags, mode, MAX_LINKS)
    }

    pub(super) fn truncate(
        &mut self,
        caller: Caller,
        path: &RequestedPath,
        length: u64,
    ) -> Outcome {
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
        path: &RequestedPath,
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
                RequestedPath::new(entry.path.with_file_name(OsStr::from_bytes(target.as_bytes())));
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
        let class = self.classify(path, false);
        match self.authorize(caller, path, &class, Operation::MakeFile)? {
            Decision::LeftToLandlock => return leave_to_landlock(flags),
            Decision::Withheld => return Ok(reply_with(in_memory(b"")?, flags)),
            Decision::Emptied => {
                self.callers.adopt_umask(caller)?;
                self.scans
                    .note_made(open_no_symlinks(path, OFlags::WRONLY | NEW, mode)?.metadata());
                return Ok(reply_with(in_memory(b"")?, flags));
            }
            Decision::Granted => self.callers.adopt_umask(caller)?,
        }
        match class.git_file.filter(|git_file| git_file.format().is_some()) {
            Some(git_file) => self.create_shadow(caller, path, git_file, flags, mode),
            None => {
                let file = open_no_symlinks(path, flags | NEW, mode)?;
                self.scans.note_made(file.metadata());
                self.journal_creation(caller, path, Operation::MakeFile);
                Ok(reply_with(file, flags))
            }
        }
    }

    fn write_existing(
        &mut self,
        caller: Caller,
        mut found: ResolvedFile,
        flags: OFlags,
    ) -> Outcome {
        let nonblocking = (flags | OFlags::NONBLOCK) - OFlags::TRUNC;
        if let Some(terminal) = self.own_terminal(&found, nonblocking)? {
            return reply_blocking(terminal, flags);
        }
        let path = found.name.clone();
        let _locks = self.lock_git_folders(&[&path])?;
        let class = self.classify_file(&path, &found.status);
        let reads = !flags.contains(OFlags::WRONLY);
        match self.authorize(caller, &path, &class, Operation::Write { reads })? {
            Decision::LeftToLandlock if class.is_denied => return Err(Errno::ACCESS.into()),
            Decision::LeftToLandlock => return leave_to_landlock(flags),
            Decision::Withheld | Decision::Emptied => {
                return Ok(reply_with(in_memory(b"")?, flags));
            }
            Decision::Granted => {}
        }
        let mut file = match self.proc.reopen(&found.handle, nonblocking) {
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
        let format = class.format();
        if let Some(git_file) = class.git_file.clone().filter(|_| format.is_some()) {
            return self.open_shadow(&path, git_file, &file, flags);
        }
        if found.status.nlink() > 1 && self.detach(&mut found, &class)? {
            file = self.proc.reopen(&found.handle, nonblocking)?;
        }
        if flags.contains(OFlags::TRUNC) && found.status.is_file() {
            file = self.proc.reopen(&found.handle, nonblocking | OFlags::TRUNC)?;
        }
        reply_blocking(file, flags)
    }

    fn make_unnamed(
        &mut self,
        caller: Caller,
        folder: &RequestedPath,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        let folder = self.locate(caller, &folder.path, true)?;
        // A name that has no rule of its own, and is allowed in the home.
        let class = self.classify(&folder.name.join(".unnamed"), false);
        if class.zone == Zone::Outside {
            return Ok(Reply::Continue);
        } else if class.is_denied || class.is_read_only || class.rule > Some(Rule::Credentials) {
            return Err(Errno::ACCESS.into());
        }
        self.callers.adopt_umask(caller)?;
        let file = std::fs::File::from(rustix::fs::openat(
            &folder.handle,
            ".",
            flags | OFlags::CLOEXEC,
            mode,
        )?);
        self.scans.note_made(file.metadata());
        Ok(reply_with(file, flags))
    }
}

/// Lets the kernel go on with an open for writing, which Landlock then refuses. It would allow an
/// open for reading, so that is denied here.
fn leave_to_landlock(flags: OFlags) -> Outcome {
    match flags.intersects(OFlags::WRONLY | OFlags::RDWR) {
        true => Ok(Reply::Continue),
        false => Err(Errno::ACCESS.into()),
    }
}

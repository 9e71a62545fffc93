//! `mkdir`, `symlink`, `mknod`, `unlink` and `rmdir`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{AtFlags, FileType, Mode};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::RequestedPath;
use super::permission::{Decision, Operation};
use super::request::NewEntry;
use super::{DONE, Outcome, Reply, Supervisor};
use crate::rules::Rule;

impl Supervisor<'_> {
    pub(super) fn make(
        &mut self,
        caller: Caller,
        path: &RequestedPath,
        kind: &NewEntry,
    ) -> Outcome {
        let Some(entry) = self.entry(caller, path)? else { return Ok(Reply::Continue) };
        if entry.stat_entry().is_ok() && !self.holds_index(caller) {
            return Err(Errno::EXIST.into());
        }
        let operation = match kind {
            NewEntry::Folder(_) => Operation::MakeFolder,
            NewEntry::Node(_) => Operation::MakeOther,
            NewEntry::Link(target) if super::git::is_symlink_test(&entry.path, target) => {
                Operation::MakeOther
            }
            NewEntry::Link(_) => Operation::MakeLink,
        };
        let _locks = self.lock_git_folders(&[&entry.path])?;
        let class = self.classify(&entry.path, operation == Operation::MakeFolder);
        match self.authorize(caller, &entry.path, &class, operation)? {
            Decision::LeftToLandlock => return Ok(Reply::Continue),
            Decision::Withheld | Decision::Emptied => return DONE,
            Decision::Granted => self.callers.adopt_umask(caller)?,
        }
        let (folder, name) = (&entry.folder, &entry.name);
        match kind {
            NewEntry::Folder(mode) => rustix::fs::mkdirat(folder, name, *mode)?,
            NewEntry::Link(target) => {
                rustix::fs::symlinkat(OsStr::from_bytes(target), folder, name)?
            }
            NewEntry::Node(bits) => {
                let kind = match bits & libc::S_IFMT {
                    0 | libc::S_IFREG => FileType::RegularFile,
                    libc::S_IFIFO | libc::S_IFSOCK => FileType::from_raw_mode(*bits),
                    _ => return Err(Errno::PERM.into()),
                };
                rustix::fs::mknodat(folder, name, kind, Mode::from_raw_mode(*bits), 0)?;
            }
        }
        self.scans.note_made(entry.path.symlink_metadata());
        self.journal_creation(caller, &entry.path, operation);
        if operation == Operation::MakeFolder
            && class.rule == Some(Rule::Secret)
            && class.is_by_last_name
        {
            self.python_venvs.extend(entry.stat_entry().map(|made| (made.st_dev, made.st_ino)));
        }
        DONE
    }

    pub(super) fn remove(
        &mut self,
        caller: Caller,
        path: &RequestedPath,
        is_folder: bool,
    ) -> Outcome {
        let Some(entry) = self.entry(caller, path)? else { return Ok(Reply::Continue) };
        let found = entry.stat_entry()?;
        let operation = match FileType::from_raw_mode(found.st_mode) {
            FileType::Directory if !is_folder => return Err(Errno::ISDIR.into()),
            FileType::Directory => Operation::RemoveFolder,
            _ if is_folder => return Err(Errno::NOTDIR.into()),
            FileType::Symlink => Operation::RemoveLink,
            _ => Operation::Remove,
        };
        let class = self.classify_entry(&entry.path, is_folder);
        match self.authorize(caller, &entry.path, &class, operation)? {
            Decision::LeftToLandlock => return Ok(Reply::Continue),
            Decision::Withheld | Decision::Emptied => return DONE,
            Decision::Granted => {}
        }
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        let unlink = || Ok(rustix::fs::unlinkat(&entry.folder, &entry.name, flags)?);
        self.journal_removal(caller, &entry.path, unlink)?;
        if is_folder {
            self.python_venvs.remove(&(found.st_dev, found.st_ino));
            self.scans.forget(&entry.path);
        } else if class.git_file.is_some() {
            self.shadows.abandon(&entry.path);
        }
        DONE
    }
}

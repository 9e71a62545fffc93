//! Makes and removes folders, links and other entries that are not opened.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{AtFlags, FileType, Mode};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::Spelled;
use super::permission::{Act, Permit};
use super::request::New;
use super::{DONE, Outcome, Reply, Supervisor};
use crate::rules::Rule;

impl Supervisor<'_> {
    pub(super) fn make(&mut self, caller: Caller, path: &Spelled, kind: &New) -> Outcome {
        let Some(entry) = self.entry(caller, path)? else { return Ok(Reply::Continue) };
        if entry.look().is_ok() && !self.holds_index(caller) {
            return Err(Errno::EXIST.into());
        }
        let act = match kind {
            New::Folder(_) => Act::MakeFolder,
            New::Node(_) => Act::MakeOther,
            New::Link(target) if super::git::is_trial_link(&entry.path, target) => Act::MakeOther,
            New::Link(_) => Act::MakeLink,
        };
        let _locks = self.lock_git_folders(&[&entry.path])?;
        let standing = self.standing(&entry.path, act == Act::MakeFolder);
        match self.permit(caller, &entry.path, &standing, act)? {
            Permit::NotOurs => return Ok(Reply::Continue),
            Permit::Withheld | Permit::Emptied => return DONE,
            Permit::Granted => self.callers.adopt_mask(caller)?,
        }
        let (folder, name) = (&entry.folder, &entry.name);
        match kind {
            New::Folder(mode) => rustix::fs::mkdirat(folder, name, *mode)?,
            New::Link(target) => rustix::fs::symlinkat(OsStr::from_bytes(target), folder, name)?,
            New::Node(bits) => {
                let kind = match bits & libc::S_IFMT {
                    0 | libc::S_IFREG => FileType::RegularFile,
                    libc::S_IFIFO | libc::S_IFSOCK => FileType::from_raw_mode(*bits),
                    _ => return Err(Errno::PERM.into()),
                };
                rustix::fs::mknodat(folder, name, kind, Mode::from_raw_mode(*bits), 0)?;
            }
        }
        self.journal_creation(caller, &entry.path, act);
        if act == Act::MakeFolder && standing.rule == Some(Rule::Secret) && standing.is_by_last_name
        {
            self.environments.extend(entry.look().map(|made| (made.st_dev, made.st_ino)));
        }
        DONE
    }

    pub(super) fn remove(&mut self, caller: Caller, path: &Spelled, is_folder: bool) -> Outcome {
        let Some(entry) = self.entry(caller, path)? else { return Ok(Reply::Continue) };
        let found = entry.look()?;
        let act = match FileType::from_raw_mode(found.st_mode) {
            FileType::Directory if !is_folder => return Err(Errno::ISDIR.into()),
            FileType::Directory => Act::RemoveFolder,
            _ if is_folder => return Err(Errno::NOTDIR.into()),
            FileType::Symlink => Act::RemoveLink,
            _ => Act::Remove,
        };
        let standing = self.standing(&entry.path, is_folder);
        match self.permit(caller, &entry.path, &standing, act)? {
            Permit::NotOurs => return Ok(Reply::Continue),
            Permit::Withheld | Permit::Emptied => return DONE,
            Permit::Granted => {}
        }
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        let unlink = || Ok(rustix::fs::unlinkat(&entry.folder, &entry.name, flags)?);
        self.journal_removal(caller, &entry.path, unlink)?;
        if is_folder {
            self.environments.remove(&(found.st_dev, found.st_ino));
            self.surveys.forget(&entry.path);
        } else if standing.control.is_some() {
            self.drafts.abandon(&entry.path);
        }
        DONE
    }
}

//! The files of git's that the command may write, though never directly.
//!
//! It writes into a draft in memory, while the file on the disk stays empty or as it was. The draft
//! is checked and published when its lock is renamed, or when it is closed. So a run that is killed
//! at any moment leaves nothing unchecked.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::Pid;

use super::Control;
use super::checkout::Checkout;
use crate::git::credentials::Known;
use crate::paths::open_no_symlinks;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::identity;
use crate::supervisor::notices::Topic;
use crate::supervisor::read::handed;
use crate::supervisor::stand_ins::in_memory;
use crate::supervisor::{Outcome, Supervisor};

/// Of each kind, at once. A hundred submodules in parallel need fewer.
pub(super) const MAX_DRAFTS: usize = 512;

pub(super) const NEW: OFlags = OFlags::WRONLY.union(OFlags::CREATE).union(OFlags::EXCL);

#[derive(Default)]
pub struct Drafts {
    pub credentials: Known,
    pub(super) locks: HashMap<PathBuf, Lock>,
    /// Those written in place. Each of the command's descriptors has a lock on its draft.
    open: HashMap<PathBuf, (Control, File)>,
    /// The command's own text of a file that the host has without its commands, and that file.
    pub(super) versions: HashMap<PathBuf, (File, Vec<u8>)>,
    /// By git folder, the protected files that this run has left out of its working tree.
    pub(super) left_out: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

pub(super) struct Lock {
    /// It stays empty until the checked text is written to it.
    pub real: File,
    pub draft: File,
    pub holder: Pid,
    /// For the lock of an index.
    pub checkout: Option<Checkout>,
}

impl Drafts {
    pub fn is_own_lock(&self, path: &Path) -> bool {
        self.locks.get(path).is_some_and(|lock| is_at(&lock.real, path))
    }

    /// For a file that has been removed.
    pub fn abandon(&mut self, path: &Path) {
        self.locks.remove(path);
        self.left_out.retain(|folder, _| folder.join("index") != path);
        self.open.remove(path);
        self.versions.remove(path);
    }
}

impl Supervisor<'_> {
    pub(in crate::supervisor) fn start_draft(
        &mut self,
        caller: Caller,
        path: &Path,
        control: Control,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        self.drafts.locks.retain(|path, lock| is_at(&lock.real, path));
        if self.drafts.locks.len().max(self.drafts.open.len()) >= MAX_DRAFTS {
            return Err(Errno::NFILE.into());
        }
        let (holder, real) = (self.callers.process(caller)?, open_no_symlinks(path, NEW, mode)?);
        if control.is_lock {
            let checkout = path.ends_with("index.lock").then(Checkout::default);
            self.drafts
                .locks
                .insert(path.into(), Lock { real, draft: in_memory(b"")?, holder, checkout });
            return self.open_lock(path, flags);
        }
        self.continue_draft(path, control, &real, flags | OFlags::TRUNC)
    }

    pub(in crate::supervisor) fn continue_draft(
        &mut self,
        path: &Path,
        control: Control,
        real: &File,
        flags: OFlags,
    ) -> Outcome {
        if control.is_lock {
            return self.open_lock(path, flags);
        }
        let draft = match self.drafts.open.remove(path) {
            Some((_, draft)) => draft,
            None if self.drafts.open.len() >= MAX_DRAFTS => return Err(Errno::NFILE.into()),
            None if flags.contains(OFlags::TRUNC) => in_memory(b"")?,
            None => {
                let own = self.own_version(path, real, OFlags::RDONLY)?;
                in_memory(&self.text_of(own.as_ref().unwrap_or(real))?)?
            }
        };
        let copy = self.proc.reopen(&draft, flags - OFlags::DIRECT);
        self.drafts.open.insert(path.into(), (control, draft));
        let copy = copy?;
        copy.try_lock_shared()?;
        Ok(handed(copy, flags))
    }

    fn open_lock(&self, path: &Path, flags: OFlags) -> Outcome {
        let lock = self.drafts.locks.get(path).ok_or(Errno::ACCESS)?;
        Ok(handed(self.proc.reopen(&lock.draft, flags - OFlags::DIRECT)?, flags))
    }

    /// What the command wrote at this path, if the disk has something else.
    pub(in crate::supervisor) fn own_version(
        &self,
        path: &Path,
        real: &File,
        flags: OFlags,
    ) -> io::Result<Option<File>> {
        let Drafts { locks, open, versions, .. } = &self.drafts;
        let is_it = |file: &File| is_at(file, path) && is_at(real, path);
        let lock = locks.get(path).filter(|lock| is_it(&lock.real)).map(|lock| &lock.draft);
        match (lock.or(open.get(path).map(|(_, draft)| draft)), versions.get(path)) {
            (Some(draft), _) => self.proc.reopen(draft, flags).map(Some),
            (None, Some((file, text))) if is_it(file) => {
                self.proc.reopen(&in_memory(text)?, flags).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(in crate::supervisor) fn publish_closed_drafts(&mut self) {
        if self.drafts.open.is_empty() {
            return;
        }
        let closed =
            self.drafts.open.extract_if(|_, (_, draft)| draft.try_lock().is_ok()).collect();
        self.publish_drafts(closed);
    }

    fn publish_drafts(&mut self, drafts: HashMap<PathBuf, (Control, File)>) {
        for (path, (control, draft)) in drafts {
            if let Err(cause) = self.publish_draft(&path, &control, &draft) {
                crate::console::warning(format_args!("cannot write {}: {cause}", path.display()));
            }
        }
    }

    pub(in crate::supervisor) fn finish_drafts(&mut self) {
        // The command's processes may not have closed their files yet.
        let open = std::mem::take(&mut self.drafts.open);
        self.publish_drafts(open);
        self.drafts.locks.clear();
        if let Some((path, _)) =
            self.drafts.versions.iter().find(|(path, (file, _))| is_at(file, path))
        {
            self.notices.tell(Topic::Defused, path, "");
        }
    }
}

pub(super) fn is_at(file: &File, path: &Path) -> bool {
    let named = path.symlink_metadata().map(|it| identity(&it));
    named.is_ok_and(|named| file.metadata().is_ok_and(|open| identity(&open) == named))
}

//! Shadow copies of git's checked files, such as `config` and `index`.
//!
//! The command writes into a copy in memory, while the file on the disk stays empty or as it was. The
//! copy is checked and written back when its lock file is renamed, or when it is closed. So a run that
//! is killed at any moment leaves nothing unchecked.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::Pid;

use super::GitFile;
use super::checkout::Checkout;
use crate::git::credentials::Redactor;
use crate::paths::open_no_symlinks;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::identity;
use crate::supervisor::read::reply_with;
use crate::supervisor::substitutes::in_memory;
use crate::supervisor::warnings::Warning;
use crate::supervisor::{Outcome, Supervisor};

/// How many locks, and how many other shadow copies, may exist at once. A hundred submodules in
/// parallel need fewer.
pub(super) const MAX_SHADOWS: usize = 512;

pub(super) const NEW: OFlags = OFlags::WRONLY.union(OFlags::CREATE).union(OFlags::EXCL);

#[derive(Default)]
pub struct Shadows {
    pub credentials: Redactor,
    pub(super) locks: HashMap<PathBuf, Lock>,
    /// Files that are written in place, with no lock file. Each of the command's descriptors holds
    /// an `flock` on the shadow copy, which shows when the last is closed.
    open: HashMap<PathBuf, (GitFile, File)>,
    /// For each file that was sanitised: the file on the disk, and the text that the command wrote
    /// and still reads.
    pub(super) versions: HashMap<PathBuf, (File, Vec<u8>)>,
    /// By git folder, the protected files that this run has left out of its working tree.
    pub(super) left_out: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

pub(super) struct Lock {
    /// The lock file on the disk. It stays empty until the checked text is written to it.
    pub real: File,
    pub shadow: File,
    pub holder: Pid,
    /// Present if this is `index.lock`.
    pub checkout: Option<Checkout>,
}

impl Shadows {
    pub fn is_own_lock(&self, path: &Path) -> bool {
        self.locks.get(path).is_some_and(|lock| is_at(&lock.real, path))
    }

    /// Forgets a file that has been removed.
    pub fn abandon(&mut self, path: &Path) {
        self.locks.remove(path);
        self.left_out.retain(|folder, _| folder.join("index") != path);
        self.open.remove(path);
        self.versions.remove(path);
    }
}

impl Supervisor<'_> {
    pub(in crate::supervisor) fn create_shadow(
        &mut self,
        caller: Caller,
        path: &Path,
        git_file: GitFile,
        flags: OFlags,
        mode: Mode,
    ) -> Outcome {
        self.shadows.locks.retain(|path, lock| is_at(&lock.real, path));
        if self.shadows.locks.len().max(self.shadows.open.len()) >= MAX_SHADOWS {
            return Err(Errno::NFILE.into());
        }
        let (holder, real) = (self.callers.process(caller)?, open_no_symlinks(path, NEW, mode)?);
        self.scans.note_made(real.metadata());
        if git_file.is_lock {
            let checkout = path.ends_with("index.lock").then(Checkout::default);
            self.shadows
                .locks
                .insert(path.into(), Lock { real, shadow: in_memory(b"")?, holder, checkout });
            return self.open_lock(path, flags);
        }
        self.open_shadow(path, git_file, &real, flags | OFlags::TRUNC)
    }

    pub(in crate::supervisor) fn open_shadow(
        &mut self,
        path: &Path,
        git_file: GitFile,
        real: &File,
        flags: OFlags,
    ) -> Outcome {
        if git_file.is_lock {
            return self.open_lock(path, flags);
        }
        let shadow = match self.shadows.open.remove(path) {
            Some((_, shadow)) => shadow,
            None if self.shadows.open.len() >= MAX_SHADOWS => return Err(Errno::NFILE.into()),
            None if flags.contains(OFlags::TRUNC) => in_memory(b"")?,
            None => {
                let own = self.open_commands_version(path, real, OFlags::RDONLY)?;
                in_memory(&self.text_of(own.as_ref().unwrap_or(real))?)?
            }
        };
        let copy = self.proc.reopen(&shadow, flags - OFlags::DIRECT);
        self.shadows.open.insert(path.into(), (git_file, shadow));
        let copy = copy?;
        copy.try_lock_shared()?;
        Ok(reply_with(copy, flags))
    }

    fn open_lock(&self, path: &Path, flags: OFlags) -> Outcome {
        let lock = self.shadows.locks.get(path).ok_or(Errno::ACCESS)?;
        Ok(reply_with(self.proc.reopen(&lock.shadow, flags - OFlags::DIRECT)?, flags))
    }

    /// What the command wrote at this path, if the disk has something else.
    pub(in crate::supervisor) fn open_commands_version(
        &self,
        path: &Path,
        real: &File,
        flags: OFlags,
    ) -> io::Result<Option<File>> {
        let Shadows { locks, open, versions, .. } = &self.shadows;
        let is_it = |file: &File| is_at(file, path) && is_at(real, path);
        let lock = locks.get(path).filter(|lock| is_it(&lock.real)).map(|lock| &lock.shadow);
        match (lock.or(open.get(path).map(|(_, shadow)| shadow)), versions.get(path)) {
            (Some(shadow), _) => self.proc.reopen(shadow, flags).map(Some),
            (None, Some((file, text))) if is_it(file) => {
                self.proc.reopen(&in_memory(text)?, flags).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(in crate::supervisor) fn write_back_closed(&mut self) {
        if self.shadows.open.is_empty() {
            return;
        }
        let closed =
            self.shadows.open.extract_if(|_, (_, shadow)| shadow.try_lock().is_ok()).collect();
        self.write_back_shadows(closed);
    }

    fn write_back_shadows(&mut self, shadows: HashMap<PathBuf, (GitFile, File)>) {
        for (path, (git_file, shadow)) in shadows {
            if let Err(cause) = self.write_back_shadow(&path, &git_file, &shadow) {
                crate::console::warning(format_args!("cannot write {}: {cause}", path.display()));
            }
        }
    }

    pub(in crate::supervisor) fn write_back_all(&mut self) {
        // The command's processes may not have closed their files yet.
        let open = std::mem::take(&mut self.shadows.open);
        self.write_back_shadows(open);
        self.shadows.locks.clear();
        if let Some((path, _)) =
            self.shadows.versions.iter().find(|(path, (file, _))| is_at(file, path))
        {
            self.warnings.warn_once(Warning::CommandsRemoved, path, "");
        }
    }
}

pub(super) fn is_at(file: &File, path: &Path) -> bool {
    let named = path.symlink_metadata().map(|it| identity(&it));
    named.is_ok_and(|named| file.metadata().is_ok_and(|open| identity(&open) == named))
}

//! Records what a checkout does to ordinary files, so that a refused one can be undone.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use super::checkout::remove;
use super::drafts::NEW;
use super::folders::is_in_data;
use crate::paths::open_no_symlinks;
use crate::rules::Rule;
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::lookup::Entry;
use crate::supervisor::permission::Act;
use crate::supervisor::standing::Zone;

/// Removed files are kept in memory up to this much. Beyond that they are kept open.
const MAX_BYTES: u64 = 64 << 20;
const MAX_STEPS: usize = 1 << 20;

#[derive(Default)]
pub struct Journal {
    steps: Vec<(PathBuf, Step)>,
    bytes: u64,
    open_files: u64,
    /// Whether something was changed that cannot be put back.
    is_incomplete: bool,
}

/// How to undo one change.
pub enum Step {
    Remove(Act),
    MakeFolder(u32),
    MakeLink(PathBuf),
    MakeFile(u32, Content),
}

pub enum Content {
    InMemory(Vec<u8>),
    Open(File),
}

impl Supervisor<'_> {
    /// For a file, folder or link that the caller has just made.
    pub(in crate::supervisor) fn journal_creation(
        &mut self,
        caller: Caller,
        path: &Path,
        act: Act,
    ) {
        let removal = match act {
            Act::MakeFolder => Act::RemoveFolder,
            Act::MakeLink => Act::RemoveLink,
            _ => Act::Remove,
        };
        if let Some(journal) = self.journal(caller, path) {
            journal.push(path, Some(Step::Remove(removal)));
        }
    }

    /// Calls `remove`, having saved what it removes if the caller is checking files out.
    pub(in crate::supervisor) fn journal_removal(
        &mut self,
        caller: Caller,
        path: &Path,
        remove: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        if self.journal(caller, path).is_none() {
            return remove();
        }
        // A copy of a secret's hard link would have no rule.
        let standing = self.standing_of(path, &path.symlink_metadata()?);
        let may_copy = !standing.is_denied && standing.rule <= Some(Rule::Credentials);
        let Some(journal) = self.journal(caller, path) else { return remove() };
        let step = journal.save(path).filter(|it| may_copy || matches!(it, Step::MakeFolder(_)));
        remove().map(|()| journal.push(path, step))
    }

    fn journal(&mut self, caller: Caller, path: &Path) -> Option<&mut Journal> {
        let checkout = self.checkout(caller)?;
        (!is_in_data(Path::new("/"), path)).then_some(&mut checkout.journal)
    }

    /// Says whether all was put back.
    pub(super) fn undo(&mut self, journal: Journal) -> bool {
        let mut is_complete = !journal.is_incomplete;
        for (path, step) in journal.steps.into_iter().rev() {
            is_complete &= self.undo_step(&path, step).is_ok();
        }
        is_complete
    }

    /// The path may have come under a rule since, so each step is judged as the command's own.
    fn undo_step(&mut self, path: &Path, step: Step) -> io::Result<()> {
        let act = match step {
            Step::Remove(act) => act,
            Step::MakeFolder(_) => Act::MakeFolder,
            Step::MakeLink(_) => Act::MakeLink,
            Step::MakeFile(..) => Act::MakeFile,
        };
        let _locks = self.lock_git_folders(&[path])?;
        let standing = self.standing(path, matches!(act, Act::MakeFolder | Act::RemoveFolder));
        if standing.zone != Zone::Writable
            || standing.control.is_some()
            || self.objection(path, &standing, act).is_some()
        {
            return Err(Errno::ACCESS.into());
        }
        if !act.removes() {
            self.guard_new_git_folder(path, &standing, act)?;
        }
        let Entry { folder, name, .. } = Entry::at(path)?;
        match step {
            Step::Remove(Act::RemoveFolder) => remove(path, AtFlags::REMOVEDIR),
            Step::Remove(_) => remove(path, AtFlags::empty()),
            Step::MakeFolder(mode) => {
                Ok(rustix::fs::mkdirat(folder, name, Mode::from_raw_mode(mode & 0o777))?)
            }
            Step::MakeLink(target) => Ok(rustix::fs::symlinkat(target, folder, name)?),
            Step::MakeFile(mode, content) => {
                let mut file = open_no_symlinks(path, NEW, Mode::RUSR | Mode::WUSR)?;
                match content {
                    Content::InMemory(bytes) => file.write_all(&bytes)?,
                    Content::Open(mut old) => drop(io::copy(&mut old, &mut file)?),
                }
                file.set_permissions(Permissions::from_mode(mode & 0o777))
            }
        }
    }
}

impl Journal {
    fn push(&mut self, path: &Path, step: Option<Step>) {
        match step.filter(|_| self.steps.len() < MAX_STEPS) {
            Some(step) => self.steps.push((path.into(), step)),
            None => self.is_incomplete = true,
        }
    }

    /// The step that would make anew what is at this path.
    fn save(&mut self, path: &Path) -> Option<Step> {
        let found = path.symlink_metadata().ok()?;
        if found.is_dir() {
            return Some(Step::MakeFolder(found.mode()));
        } else if found.is_symlink() {
            return fs::read_link(path).ok().map(Step::MakeLink);
        } else if !found.is_file() {
            return None;
        }
        let file = open_no_symlinks(path, OFlags::NONBLOCK, Mode::empty()).ok()?;
        let content = if self.bytes + found.len() <= MAX_BYTES {
            let mut bytes = Vec::new();
            self.bytes += file.take(found.len()).read_to_end(&mut bytes).ok()? as u64;
            Content::InMemory(bytes)
        } else if self.open_files < getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) / 2 {
            self.open_files += 1;
            Content::Open(file)
        } else {
            return None;
        };
        Some(Step::MakeFile(found.mode(), content))
    }
}

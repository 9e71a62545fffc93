//! Records what a checkout does to ordinary files, so that a refused one can be undone.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use super::checkout::remove;
use super::folders::is_in_data;
use super::shadow::NEW;
use crate::paths::open_no_symlinks;
use crate::rules::Rule;
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::classify::Zone;
use crate::supervisor::lookup::Entry;
use crate::supervisor::permission::Operation;

/// What all journals together may hold in memory, which counts towards no limit of the command's.
/// Once half is used, removed files are kept open instead of being read.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct Journal {
    steps: Vec<(PathBuf, Step)>,
    used: Usage,
    /// Whether something was changed that cannot be put back.
    is_incomplete: bool,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    bytes: u64,
    open_files: u64,
}

/// How to undo one change.
pub enum Step {
    Remove(Operation),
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
        operation: Operation,
    ) {
        let removal = match operation {
            Operation::MakeFolder => Operation::RemoveFolder,
            Operation::MakeLink => Operation::RemoveLink,
            _ => Operation::Remove,
        };
        let all = self.journal_usage();
        if let Some(journal) = self.journal(caller, path) {
            journal.push(path, Some(Step::Remove(removal)), all);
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
        let class = self.classify_file(path, &path.symlink_metadata()?);
        let may_copy = !class.is_denied && class.rule <= Some(Rule::Credentials);
        let all = self.journal_usage();
        let Some(journal) = self.journal(caller, path) else { return remove() };
        let step =
            journal.save(path, all).filter(|it| may_copy || matches!(it, Step::MakeFolder(_)));
        remove().map(|()| journal.push(path, step, all))
    }

    fn journal(&mut self, caller: Caller, path: &Path) -> Option<&mut Journal> {
        let checkout = self.checkout(caller)?;
        (!is_in_data(Path::new("/"), path)).then_some(&mut checkout.journal)
    }

    fn journal_usage(&self) -> Usage {
        let checkouts = self.shadows.locks.values().filter_map(|lock| lock.checkout.as_ref());
        checkouts.fold(Usage::default(), |sum, it| Usage {
            bytes: sum.bytes + it.journal.used.bytes,
            open_files: sum.open_files + it.journal.used.open_files,
        })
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
        let operation = match step {
            Step::Remove(operation) => operation,
            Step::MakeFolder(_) => Operation::MakeFolder,
            Step::MakeLink(_) => Operation::MakeLink,
            Step::MakeFile(..) => Operation::MakeFile,
        };
        let _locks = self.lock_git_folders(&[path])?;
        let class = self
            .classify(path, matches!(operation, Operation::MakeFolder | Operation::RemoveFolder));
        if class.zone != Zone::Writable
            || class.git_file.is_some()
            || self.denial_reason(path, &class, operation).is_some()
        {
            return Err(Errno::ACCESS.into());
        }
        if !operation.removes() {
            self.guard_new_git_folder(path, &class, operation)?;
        }
        let Entry { folder, name, .. } = Entry::at(path)?;
        match step {
            Step::Remove(Operation::RemoveFolder) => remove(path, AtFlags::REMOVEDIR),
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
    fn push(&mut self, path: &Path, step: Option<Step>, all: Usage) {
        self.used.bytes += (path.as_os_str().len() + size_of::<(PathBuf, Step)>()) as u64;
        match step.filter(|_| all.bytes < MAX_BYTES) {
            Some(step) => self.steps.push((path.into(), step)),
            None => self.is_incomplete = true,
        }
    }

    /// The step that would make anew what is at this path.
    fn save(&mut self, path: &Path, all: Usage) -> Option<Step> {
        let found = path.symlink_metadata().ok()?;
        if found.is_dir() {
            return Some(Step::MakeFolder(found.mode()));
        } else if found.is_symlink() {
            self.used.bytes += found.len();
            return fs::read_link(path).ok().map(Step::MakeLink);
        } else if !found.is_file() {
            return None;
        }
        let file = open_no_symlinks(path, OFlags::NONBLOCK, Mode::empty()).ok()?;
        let content = if all.bytes.saturating_add(found.len()) <= MAX_BYTES / 2 {
            let mut bytes = Vec::new();
            self.used.bytes += file.take(found.len()).read_to_end(&mut bytes).ok()? as u64;
            Content::InMemory(bytes)
        } else if all.open_files < getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) / 2 {
            self.used.open_files += 1;
            Content::Open(file)
        } else {
            return None;
        };
        Some(Step::MakeFile(found.mode(), content))
    }
}

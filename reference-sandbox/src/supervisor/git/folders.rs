//! Recognises git folders, and checks a folder that is becoming one or is being moved.

use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::{GitFile, Role, is_dot_git, role, splits};
use crate::paths::{PathExt, SymlinkChain, is_same_name, open_no_symlinks};
use crate::rules::names;
use crate::supervisor::Supervisor;
use crate::supervisor::classify::{Classification, Zone};
use crate::supervisor::permission::{Denial, Operation};

/// What git keeps in its folder. Anything else there is the user's, such as a working tree.
#[rustfmt::skip]
const DATA: &[&str] = &[
    "objects", "refs", "logs", "info", "hooks", "modules", "worktrees", "reftable", "rr-cache",
    "rebase-merge", "rebase-apply", "sequencer", "branches", "remotes", "lfs",
];

/// How many names are checked in a folder that is becoming a git folder, or is being moved.
const MAX_NAMES: usize = 200_000;

/// With `PAUSE` between them, two seconds in all.
const LOCK_ATTEMPTS: usize = 2000;
const PAUSE: Duration = Duration::from_millis(1);

pub fn is_git_folder(folder: &Path) -> bool {
    is_dot_git(folder) || has_own_data(folder) || has(folder, "commondir")
}

pub fn has_own_data(folder: &Path) -> bool {
    has(folder, "objects") && has(folder, "refs")
}

/// Whether the folder has an entry of this name, of any type. Git asks only whether it has the
/// execute bit.
fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// Whether an entry of this name can turn its folder into a git folder.
pub fn is_git_marker(name: &[u8]) -> bool {
    ["objects", "refs", "commondir"].iter().any(|known| is_same_name(name, known))
}

/// Whether the path is among the data of a git folder beneath `root`, and not in a working tree.
pub fn is_in_data(root: &Path, path: &Path) -> bool {
    splits(path).filter(|(folder, _)| folder.is_under(root)).any(|(folder, rest)| {
        let mut names = rest.split(|byte| *byte == b'/');
        let (first, is_last) = (names.next().unwrap_or_default(), names.next().is_none());
        (is_last || DATA.iter().any(|known| is_same_name(first, known))) && is_git_folder(folder)
    })
}

/// Whether it is the dangling link with which `git init` tests for symbolic links.
pub fn is_symlink_test(path: &Path, target: &[u8]) -> bool {
    let name = path.file_name().unwrap_or_default().as_bytes();
    target == b"testing"
        && matches!(name, [b't', rest @ ..] if rest.len() == 6)
        && is_in_data(Path::new("/"), path)
}

fn would_become_git_folder(path: &Path) -> Option<&Path> {
    let (folder, name) = path.parent().zip(path.file_name())?;
    let is = |known| is_same_name(name.as_bytes(), known);
    let completes = is("commondir")
        || (is("objects") && has(folder, "refs"))
        || (is("refs") && has(folder, "objects"));
    (completes && !is_git_folder(folder)).then_some(folder)
}

fn checked_root<'a>(class: &Classification<'a>) -> Option<&'a Path> {
    class.root.filter(|_| !class.is_unprotected)
}

impl Supervisor<'_> {
    /// Locks the folders above these paths, so that another run cannot turn one into a git folder
    /// meanwhile.
    pub(in crate::supervisor) fn lock_git_folders(&self, paths: &[&Path]) -> io::Result<Vec<File>> {
        let all = paths.iter().flat_map(|path| splits(path));
        let mut folders: Vec<&Path> = all
            .filter(|(folder, rest)| {
                (role(rest).is_some() || is_git_marker(rest)) && !is_dot_git(folder)
            })
            .map(|(folder, _)| folder)
            .filter(|folder| {
                self.root(folder).is_some() && !self.plan.protection.is_unprotected(folder)
            })
            .collect();
        folders.sort();
        folders.dedup();
        let lock = |folder| {
            let file = open_no_symlinks(folder, OFlags::DIRECTORY, Mode::empty())?;
            for _ in 0..LOCK_ATTEMPTS {
                match file.try_lock() {
                    Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                    // Some network file systems have no locks.
                    _ => return Ok(file),
                }
            }
            Err(Errno::BUSY.into())
        };
        folders.into_iter().map(lock).collect()
    }

    /// Whether a new link would lie among git's data. The host's git would write its logs and
    /// messages through it.
    pub(in crate::supervisor) fn is_link_in_git_data(
        &self,
        path: &Path,
        class: &Classification<'_>,
    ) -> bool {
        checked_root(class).is_some_and(|root| is_in_data(root, path))
    }

    /// Whether a file that moves comes under git's rules, or puts its new folder under them.
    pub(in crate::supervisor) fn enters_git(
        &self,
        from: &Path,
        to: &Path,
        target: &Classification<'_>,
    ) -> bool {
        checked_root(target).is_some_and(|root| {
            target.git_file.as_ref().is_some_and(|git_file| git_file.role != Role::Sample)
                || would_become_git_folder(to).is_some()
                || (from.parent() != to.parent() && is_in_data(root, to) && !is_in_data(root, from))
        })
    }

    /// Lets a folder become git's only if nothing in it would then run.
    pub(in crate::supervisor) fn guard_new_git_folder(
        &mut self,
        path: &Path,
        class: &Classification<'_>,
        operation: Operation,
    ) -> io::Result<()> {
        let Some(folder) = would_become_git_folder(path).filter(|_| checked_root(class).is_some())
        else {
            return Ok(());
        };
        if !matches!(operation, Operation::MakeFolder | Operation::MakeFile)
            || !self.is_safe_as_git_folder(folder, folder)?
        {
            return Err(self.deny(path, Denial::Git, operation));
        }
        self.scans.expire();
        Ok(())
    }

    /// Within git's data only a whole git folder moves, as a submodule's does when it is absorbed.
    pub(in crate::supervisor) fn check_git_folder_move(
        &mut self,
        from: &Path,
        to: &Path,
        source: &Classification<'_>,
        target: &Classification<'_>,
    ) -> io::Result<()> {
        let Some(root) = checked_root(source).or(checked_root(target)) else { return Ok(()) };
        let touches_git = [from, to].iter().any(|it| is_dot_git(it) || is_in_data(root, it));
        if would_become_git_folder(to).is_some() || (touches_git && !has_own_data(from)) {
            return Err(Errno::XDEV.into());
        }
        // Paths in a configuration are relative to its folder.
        let keeps_its_place =
            !touches_git && (from.parent() == to.parent() || !is_git_folder(from));
        let is_own = self.plan.protection.user_folders.iter().any(|own| own == from);
        if keeps_its_place
            || (!is_own && !has(from, "modules") && self.is_safe_as_git_folder(from, to)?)
        {
            return Ok(());
        }
        self.warnings.deny(Denial::Git, from);
        Err(Errno::ACCESS.into())
    }

    /// Whether the command could have written all this in a git folder at `place`. Each checked file
    /// is written anew, since the command may have it open.
    fn is_safe_as_git_folder(&mut self, folder: &Path, place: &Path) -> io::Result<bool> {
        let (mut waiting, mut room) = (vec![folder.to_owned()], MAX_NAMES);
        while let Some(next) = waiting.pop() {
            for entry in fs::read_dir(&next)? {
                let entry = entry?;
                let (path, kind) = (entry.path(), entry.file_type()?);
                let relative = path.strip_prefix(folder).unwrap_or(&path).as_os_str().as_bytes();
                let is_fine = match role(relative) {
                    _ if kind.is_symlink() || room == 0 => false,
                    Some((Role::Hook, _) | (_, true)) => false,
                    Some((role @ Role::Checked(_), false)) if !kind.is_dir() => {
                        let git_file = GitFile { folder: place.into(), role, is_lock: false };
                        kind.is_file() && self.rewrite_if_safe(&path, &git_file)?
                    }
                    _ => true,
                };
                if !is_fine {
                    return Ok(false);
                }
                room -= 1;
                if kind.is_dir()
                    && (next != folder || DATA.iter().any(|it| is_same_name(relative, it)))
                {
                    waiting.push(path);
                }
            }
        }
        Ok(true)
    }

    /// Whether `core.worktree` may have this value. Only a submodule's git folder may set it, and
    /// only to an ordinary folder nearby.
    pub(super) fn may_be_worktree(&mut self, folder: &Path, value: &str) -> bool {
        let holds_modules = |(holder, rest): &(&Path, &[u8])| {
            (rest.starts_with(b"modules/") || rest.starts_with(b"worktrees/"))
                && is_git_folder(holder)
        };
        let Some((holder, _)) = splits(folder).find(holds_modules) else { return false };
        let SymlinkChain { end: Some(tree), aliases } = SymlinkChain::follow(&folder.join(value))
        else {
            return false;
        };
        let inside = tree.join("a");
        let class = self.classify(&inside, false);
        let is_near = self.plan.protection.user_folders.iter().any(|own| own == holder)
            || (is_dot_git(holder) && holder.parent().is_some_and(|top| tree.is_under(top)));
        aliases.is_empty()
            && is_near
            && class.zone == Zone::Writable
            && !class.is_protected()
            && class.root.is_some_and(|root| !is_in_data(root, &inside))
            && tree
                .file_name()
                .is_some_and(|name| names::as_protected_parent(name.as_bytes()).is_none())
    }
}

//! Keeps a checkout from changing a protected file, without leaving git's index wrong.
//!
//! If one write of a checkout failed, git would go on, take the old file for a change of the user's,
//! and commit that. So the process that holds the index's lock is told that such a write worked. When
//! it commits the new index, each withheld file gets a [`Verdict`]. If one is a refusal, the index is
//! not replaced, git stops before it moves the branch, and the rest of the checkout is undone.
//!
//! What git has stored is never trusted to be the user's: an earlier run could have committed it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode};
use rustix::io::Errno;

use super::folders::{is_git_marker, is_in_data};
use super::shadow::NEW;
use super::undo::Journal;
use crate::git::index::{self, Hash, Index};
use crate::git::{config, pointer};
use crate::paths::{open_no_symlinks, read_small};
use crate::rules::Rule;
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::classify::{Classification, Zone};
use crate::supervisor::lookup::Entry;
use crate::supervisor::permission::Operation;
use crate::supervisor::warnings::Warning;

const MAX_WITHHELD: usize = 100_000;

/// What the holder of an index's lock has done to the working tree.
#[derive(Default)]
pub struct Checkout {
    /// The protected paths that git believes it has changed, each with its last operation.
    withheld: BTreeMap<PathBuf, Operation>,
    folders: TemporaryFolders,
    pub(super) journal: Journal,
}

/// Empty, and there only until the lock goes, since git looks for the folders that it has made.
#[derive(Default)]
struct TemporaryFolders(Vec<PathBuf>);

impl Drop for TemporaryFolders {
    fn drop(&mut self) {
        self.0.iter().rev().for_each(|folder| drop(remove(folder, AtFlags::REMOVEDIR)));
    }
}

/// What becomes of one withheld file.
enum Verdict {
    /// The disk already has what git wanted there.
    UpToDate,
    /// Git wanted to discard the user's own change. It stays, and git shows it as a change.
    KeepEdit,
    /// It is a nested project's, which may be removed.
    Remove,
    /// It is missing, and the user's own working tree has this very text under the same name.
    Copy(Vec<u8>),
    /// It is missing, and stays so as part of a sparse checkout.
    LeaveOut,
    Refuse,
}

/// The index that is on the disk, and the one that is to replace it.
struct Indexes<'a> {
    old: BTreeMap<&'a Path, &'a index::Entry>,
    new: BTreeMap<&'a Path, &'a index::Entry>,
    hash: Hash,
    may_leave_out: bool,
}

impl Supervisor<'_> {
    /// Whether the caller may record what it reads. Any program can claim to be git, and gains
    /// nothing.
    pub(in crate::supervisor) fn is_git(&mut self, caller: Caller) -> bool {
        caller.runs("git") || self.holds_index(caller)
    }

    pub(in crate::supervisor) fn holds_index(&mut self, caller: Caller) -> bool {
        self.checkout(caller).is_some()
    }

    pub(super) fn checkout(&mut self, caller: Caller) -> Option<&mut Checkout> {
        if self.shadows.locks.values().all(|lock| lock.checkout.is_none()) {
            return None;
        }
        let mut process = self.callers.process(caller).ok()?;
        if self.shadows.locks.values().all(|lock| lock.holder != process) {
            // With `checkout.workers`, git's children write the files.
            process = caller.parent_if_subcommand("checkout--worker")?;
        }
        let mut held = self.shadows.locks.values_mut().filter(|lock| lock.holder == process);
        held.find_map(|lock| lock.checkout.as_mut())
    }

    /// Says whether the operation is part of a checkout, and is to be reported as done.
    pub(in crate::supervisor) fn withhold(
        &mut self,
        caller: Caller,
        path: &Path,
        class: &Classification<'_>,
        operation: Operation,
    ) -> bool {
        let is_outside = class.zone == Zone::Outside;
        let is_in_tree = self.holds_index(caller)
            && !matches!(operation, Operation::RemoveFolder | Operation::MakeOther)
            && class.git_file.is_none()
            && (!is_outside
                || self.plan.protection.user_folders.iter().any(|top| path.starts_with(top)))
            && !is_in_data(Path::new("/"), path)
            && working_tree(path).is_some();
        let Some(checkout) =
            self.checkout(caller).filter(|it| is_in_tree && it.withheld.len() < MAX_WITHHELD)
        else {
            return false;
        };
        if operation == Operation::MakeFolder
            || (operation == Operation::MakeLink && path.symlink_metadata().is_err())
        {
            if make_folder(path, Mode::RWXU).is_err() {
                return false;
            }
            checkout.folders.0.push(path.into());
        }
        checkout.withheld.insert(path.into(), operation);
        true
    }

    /// The index that may go into the git folder `folder` in place of `bytes`.
    pub(super) fn finish_checkout(
        &mut self,
        Checkout { withheld, folders, journal }: Checkout,
        folder: &Path,
        bytes: Vec<u8>,
    ) -> io::Result<Vec<u8>> {
        drop(folders);
        let left_out = self.shadows.left_out.get(folder).into_iter().flatten();
        let Some(top) = withheld.keys().chain(left_out).find_map(|file| working_tree(file)) else {
            return Ok(bytes);
        };
        let (top, hash) = (top.to_owned(), Hash::of(folder));
        let (old, mut new) = (Index::read(folder, hash), Index::parse(&bytes, hash));
        let indexes = Indexes {
            old: old.iter().map(|entry| (entry.name(), entry)).collect(),
            new: new.entries.iter().map(|entry| (entry.name(), entry)).collect(),
            hash,
            may_leave_out: self.may_be_sparse(folder, old.is_empty()),
        };
        let mut verdicts = BTreeMap::new();
        for (path, operation) in withheld {
            // Most of a split index's entries are in another file.
            let name = path.strip_prefix(&top).ok().filter(|_| !new.is_split());
            let verdict =
                name.map_or(Verdict::Refuse, |it| self.verdict(&path, it, operation, &indexes));
            if matches!(verdict, Verdict::Refuse) {
                let warning = match self.undo(journal) {
                    true => Warning::CheckoutUndone,
                    false => Warning::CheckoutPartlyUndone,
                };
                self.warnings.warn_once(warning, &path, "");
                return Err(Errno::ACCESS.into());
            }
            verdicts.insert(path, verdict);
        }
        self.apply_verdicts(&verdicts, folder, &top, &mut new)?;
        Ok(new.write().and_then(|bytes| Index::validate(bytes, hash)).ok_or(Errno::INVAL)?)
    }

    /// `name` is `path` from the top of its working tree.
    fn verdict(
        &mut self,
        path: &Path,
        name: &Path,
        operation: Operation,
        indexes: &Indexes<'_>,
    ) -> Verdict {
        let (on_disk, class) = (path.symlink_metadata().ok(), self.classify(path, false));
        let Some(wanted) = indexes.new.get(name) else {
            let may_remove = operation.removes()
                && class.zone != Zone::Outside
                && self.denial_reason(path, &class, operation).is_none();
            return match on_disk {
                None => Verdict::UpToDate,
                Some(_) if may_remove => Verdict::Remove,
                Some(_) => Verdict::Refuse,
            };
        };
        let is_users_change = indexes.old.get(name).is_some_and(|old| {
            old.has_same_content(wanted) && !old.is_in_conflict() && !old.skips_worktree()
        });
        match on_disk {
            _ if wanted.is_in_conflict() => Verdict::Refuse,
            Some(file) if content_matching(path, &file, wanted, indexes.hash).is_some() => {
                Verdict::UpToDate
            }
            Some(_) if is_users_change => Verdict::KeepEdit,
            Some(_) => Verdict::Refuse,
            None => match self.users_copy(name, &class, wanted, indexes.hash) {
                Some(text) => Verdict::Copy(text),
                None if is_users_change => Verdict::KeepEdit,
                None if indexes.may_leave_out => Verdict::LeaveOut,
                None => Verdict::Refuse,
            },
        }
    }

    /// The text of the user's own settings file of this name, if git wants just that. No command
    /// can have written it.
    fn users_copy(
        &mut self,
        name: &Path,
        target: &Classification<'_>,
        wanted: &index::Entry,
        hash: Hash,
    ) -> Option<Vec<u8>> {
        let is_plain_settings = |it: &Classification<'_>| {
            it.rule == Some(Rule::Settings)
                && it.zone == Zone::Writable
                && it.git_file.is_none()
                && !(it.is_denied || it.has_unreadable || it.may_hold_tokens)
        };
        let makes_git_folder = name.iter().any(|part| is_git_marker(part.as_bytes()));
        if !is_plain_settings(target) || target.is_read_only || makes_git_folder {
            return None;
        }
        self.plan.protection.user_folders.iter().map(|top| top.join(name)).find_map(|source| {
            let file = Entry::at(&source).and_then(|_| source.symlink_metadata()).ok()?;
            let class = self.classify_file(&source, &file);
            let is_users = file.is_file() && class.is_top_level && is_plain_settings(&class);
            content_matching(&source, &file, wanted, hash).filter(|_| is_users)
        })
    }

    fn apply_verdicts(
        &mut self,
        verdicts: &BTreeMap<PathBuf, Verdict>,
        folder: &Path,
        top: &Path,
        index: &mut Index,
    ) -> io::Result<()> {
        for (path, verdict) in verdicts {
            match verdict {
                Verdict::KeepEdit => self.warnings.warn_once(Warning::EditKept, path, ""),
                Verdict::LeaveOut => self.leave_out(folder, path)?,
                Verdict::Remove => {
                    remove(path, AtFlags::empty())?;
                    let mut above = path.ancestors().skip(1).take_while(|it| *it != top);
                    let _ = above.try_for_each(|it| remove(it, AtFlags::REMOVEDIR));
                }
                Verdict::UpToDate | Verdict::Copy(_) | Verdict::Refuse => {}
            }
        }
        let left_out = self.shadows.left_out.get(folder);
        for entry in &mut index.entries {
            let path = top.join(entry.name());
            match verdicts.get(&path) {
                Some(Verdict::Copy(text)) => {
                    write_new(&path, top, text, entry.is_executable())?;
                    entry.set_status(path.symlink_metadata().ok().as_ref());
                }
                Some(Verdict::UpToDate) => entry.set_status(path.symlink_metadata().ok().as_ref()),
                Some(_) => entry.set_status(None),
                None => {}
            }
            // A git that writes its index twice does not read the first one back.
            if left_out.is_some_and(|all| all.contains(&path)) && path.symlink_metadata().is_err() {
                entry.set_skip_worktree();
            }
        }
        Ok(())
    }
}

/// Whether git has this very text as the file's, so that the command can read it from there anyway.
pub fn is_stored(path: &Path, text: &[u8]) -> bool {
    let Some(top) = working_tree(path) else { return false };
    let folder = pointer(&top.join(".git"), "gitdir: ").unwrap_or(top.join(".git"));
    let hash = Hash::of(&folder);
    let id = hash.of_blob(text);
    Index::read(&folder, hash).iter().any(|entry| entry.id == id && top.join(entry.name()) == path)
}

/// The text of a file or a link, if that and its mode are what the entry says.
fn content_matching(
    path: &Path,
    file: &Metadata,
    entry: &index::Entry,
    hash: Hash,
) -> Option<Vec<u8>> {
    let text = match file.is_symlink() {
        true => fs::read_link(path).ok()?.into_os_string().into_vec(),
        false => read_small(path, config::MAX_BYTES)?,
    };
    let has_mode = file.is_symlink() == entry.is_symlink()
        && (file.is_symlink() || (file.mode() & 0o100 != 0) == entry.is_executable());
    (has_mode && hash.of_blob(&text) == entry.id).then_some(text)
}

fn working_tree(file: &Path) -> Option<&Path> {
    file.ancestors().skip(1).find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// Also makes the folders between `top` and the file.
fn write_new(path: &Path, top: &Path, text: &[u8], is_executable: bool) -> io::Result<()> {
    let above: Vec<&Path> = path.ancestors().skip(1).take_while(|it| *it != top).collect();
    for folder in above.into_iter().rev().filter(|it| !it.exists()) {
        make_folder(folder, Mode::from_raw_mode(0o777))?;
    }
    let mode = Mode::from_raw_mode(if is_executable { 0o777 } else { 0o666 });
    open_no_symlinks(path, NEW, mode)?.write_all(text)
}

/// Refuses a name that could make the folder above a git folder.
fn make_folder(path: &Path, mode: Mode) -> io::Result<()> {
    let entry = Entry::at(path)?;
    if is_git_marker(entry.name.as_bytes()) {
        return Err(Errno::ACCESS.into());
    }
    Ok(rustix::fs::mkdirat(&entry.folder, &entry.name, mode)?)
}

pub(super) fn remove(path: &Path, flags: AtFlags) -> io::Result<()> {
    let entry = Entry::at(path)?;
    Ok(rustix::fs::unlinkat(&entry.folder, &entry.name, flags)?)
}

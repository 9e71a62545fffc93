//! Keeps every git folder, wherever it is, free of anything that git would run.
//!
//! Git takes any folder with `objects` and `refs`, or with `commondir`, for its own, if a `.git`
//! file or the user's `cd` leads there. So all of those are known by their contents and guarded
//! alike, and it does not matter where a `.git` file or `commondir` points.

mod checkout;
mod folders;
mod shadow;
mod sparse;
mod stash;
mod undo;
mod write_back;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::checkout::is_stored;
pub use self::folders::{is_in_data, is_symlink_test};
pub use self::shadow::Shadows;
use super::Supervisor;
use super::permission::Operation;
use crate::git::{config, harmless};
use crate::paths::{fold_case, is_same_name, read_small};

/// A `config.lock` that is older than this was left by a killed git, and may be removed.
const LIVE_LOCK: Duration = Duration::from_secs(10);

/// A path in a git folder that can make git run a program, or that leads to such a path.
#[derive(Clone)]
pub struct GitFile {
    pub folder: PathBuf,
    role: Role,
    /// Whether it is the `.lock` beside the file, which git fills and then renames.
    is_lock: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// `.git` itself. The folder is then the working tree.
    Entry,
    CommonDir,
    Folder,
    /// A hook, or a resolution that `git rerere` would write into a file in conflict.
    Hook,
    Sample,
    /// The command may write it, and its text is checked before the host can read it.
    Checked(Format),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Config,
    Index,
    StashIndex,
    Todo,
    Strategy,
    Options,
    ApplyOptions,
    /// `MERGE_RR`: the files whose resolutions `git rerere` is to record.
    RerereList,
}

impl GitFile {
    pub fn format(&self) -> Option<Format> {
        if let Role::Checked(format) = self.role { Some(format) } else { None }
    }
}

/// The role of a path that is relative to a git folder, and whether it is a lock file.
fn role(relative: &[u8]) -> Option<(Role, bool)> {
    // No name below starts with any other letter, in any case.
    if relative.first().is_none_or(|first| first.is_ascii() && !b"chimrsCHIMRS".contains(first)) {
        return None;
    }
    let relative = fold_case(relative).to_ascii_lowercase();
    let (name, is_lock) =
        relative.strip_suffix(b".lock").map_or((&*relative, false), |it| (it, true));
    let format = match name {
        b"config" | b"config.worktree" => Format::Config,
        b"index" => Format::Index,
        b"rebase-merge/git-rebase-todo" | b"sequencer/todo" => Format::Todo,
        b"rebase-merge/strategy" | b"rebase-apply/strategy" => Format::Strategy,
        b"sequencer/opts" => Format::Options,
        b"rebase-apply/apply-opt" => Format::ApplyOptions,
        b"merge_rr" => Format::RerereList,
        _ if name.starts_with(b"index.stash.") && !name.contains(&b'/') => Format::StashIndex,
        _ if name.starts_with(b"sharedindex.") && !name.contains(&b'/') => Format::Index,
        _ => {
            let role = match relative.strip_prefix(b"hooks/") {
                Some(hook) if is_sample(hook) => Role::Sample,
                Some(_) => Role::Hook,
                None if is_resolution(&relative) => Role::Hook,
                None if relative == b"commondir" => Role::CommonDir,
                None if matches!(
                    &*relative,
                    b"hooks" | b"rebase-merge" | b"rebase-apply" | b"sequencer"
                ) =>
                {
                    Role::Folder
                }
                None => return None,
            };
            return Some((role, false));
        }
    };
    Some((Role::Checked(format), is_lock))
}

/// Whether the hook is a `.sample`, also under the temporary name that `rsync` gives it.
fn is_sample(hook: &[u8]) -> bool {
    !hook.contains(&b'/') && hook.rsplit(|byte| *byte == b'.').take(2).any(|role| role == b"sample")
}

fn is_resolution(relative: &[u8]) -> bool {
    let name = relative.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    relative.starts_with(b"rr-cache/") && name.starts_with(b"postimage")
}

/// Each folder above the path, from the top down, with the rest of the path.
fn splits(path: &Path) -> impl Iterator<Item = (&Path, &[u8])> {
    let whole = path.as_os_str().as_bytes();
    let slashes = whole.iter().enumerate().skip(1).filter(|(_, byte)| **byte == b'/');
    slashes.map(|(at, _)| {
        (Path::new(OsStr::from_bytes(whole.split_at(at).0)), whole.split_at(at + 1).1)
    })
}

/// Whether the path's rule depends on a folder above it being git's, or can make one so.
pub fn may_be_git_file(path: &Path) -> bool {
    splits(path).any(|(_, rest)| role(rest).is_some() || folders::is_git_marker(rest))
}

fn is_dot_git(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_same_name(name.as_bytes(), ".git"))
}

impl Supervisor<'_> {
    pub(super) fn git_file(&self, root: &Path, path: &Path) -> Option<GitFile> {
        let length = root.as_os_str().len();
        let found = splits(path).filter(|(folder, _)| folder.as_os_str().len() >= length).find_map(
            |(folder, rest)| {
                let (role, is_lock) = role(rest).filter(|_| folders::is_git_folder(folder))?;
                Some(GitFile { folder: folder.into(), role, is_lock })
            },
        );
        match found {
            // Git changes a file only through its lock.
            Some(it)
                if it.is_lock && self.plan.protection.is_unprotected(&path.with_extension("")) =>
            {
                None
            }
            None if is_dot_git(path) && path != root => {
                Some(GitFile { folder: path.parent()?.into(), role: Role::Entry, is_lock: false })
            }
            found => found,
        }
    }

    /// A nested repository can be removed whole. The user's own keeps its hooks and programs.
    pub(super) fn git_allows(&self, path: &Path, git_file: &GitFile, operation: Operation) -> bool {
        let is_own = self.plan.protection.user_folders.contains(&git_file.folder);
        match (git_file.role, operation) {
            (_, Operation::MakeLink | Operation::Link) => false,
            (_, Operation::RemoveFolder) => true,
            (_, Operation::Remove | Operation::RemoveLink) if !is_own => true,
            (Role::Entry, Operation::MakeFolder | Operation::SetMetadata) => true,
            (Role::Entry, _) => !is_own || path.symlink_metadata().is_err(),
            (Role::CommonDir, Operation::MakeFile) => {
                !is_dot_git(&git_file.folder) && !folders::has_own_data(&git_file.folder)
            }
            (Role::CommonDir | Role::Folder, Operation::SetMetadata) => !is_own,
            (Role::Folder, Operation::MakeFolder) => true,
            (Role::Sample, operation) => {
                !matches!(operation, Operation::Write { .. } | Operation::MakeFolder)
            }
            (Role::Checked(_), Operation::MakeFile | Operation::SetMetadata) => true,
            (Role::Checked(_), Operation::Write { .. }) if git_file.is_lock => {
                self.shadows.is_own_lock(path)
            }
            (Role::Checked(Format::Config), Operation::Remove) if git_file.is_lock => {
                let age = path
                    .metadata()
                    .and_then(|it| it.modified())
                    .ok()
                    .and_then(|it| it.elapsed().ok());
                self.shadows.is_own_lock(path) || age > Some(LIVE_LOCK)
            }
            (Role::Checked(Format::Config), Operation::Remove) => {
                read_small(path, config::MAX_BYTES).is_some_and(|text| {
                    harmless::forbidden_change(&text, b"", &|_| false).is_none()
                        && self.shadows.credentials.redact(&text).is_none()
                })
            }
            // No error could be given for what is written in place.
            (Role::Checked(Format::Config), _) => false,
            (Role::Checked(_), Operation::Write { .. } | Operation::Remove) => true,
            (Role::Checked(_), Operation::MoveAway) => !git_file.is_lock,
            _ => false,
        }
    }
}

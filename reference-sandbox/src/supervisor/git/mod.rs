//! Keeps every git folder, wherever it is, free of anything that git would run.
//!
//! Git takes any folder with `objects` and `refs`, or with `commondir`, for its own, if a `.git`
//! file or the user's `cd` leads there. So all of those are known by their contents and guarded
//! alike, and it does not matter where a `.git` file or `commondir` points.

mod checkout;
mod drafts;
mod folders;
mod publishing;
mod sparse;
mod stash;
mod undo;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::checkout::is_stored;
pub use self::drafts::Drafts;
pub use self::folders::{is_in_data, is_trial_link};
use super::Supervisor;
use super::permission::Act;
use crate::git::{config, harmless};
use crate::paths::{fold_case, is_same_name, read_small};

/// An older lock is one that a killed git left.
const LIVE_LOCK: Duration = Duration::from_secs(10);

/// A part of a git folder from which git takes commands, or the way to them.
#[derive(Clone)]
pub struct Control {
    pub folder: PathBuf,
    part: Part,
    /// Whether it is the `.lock` beside the file, which git fills and then renames.
    is_lock: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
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

impl Control {
    pub fn format(&self) -> Option<Format> {
        if let Part::Checked(format) = self.part { Some(format) } else { None }
    }
}

/// What a path within a git folder would be, and whether it is a lock.
fn part(within: &[u8]) -> Option<(Part, bool)> {
    // No name below starts with any other letter, in any case.
    if within.first().is_none_or(|first| first.is_ascii() && !b"chimrsCHIMRS".contains(first)) {
        return None;
    }
    let within = fold_case(within).to_ascii_lowercase();
    let (name, is_lock) = within.strip_suffix(b".lock").map_or((&*within, false), |it| (it, true));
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
            let part = match within.strip_prefix(b"hooks/") {
                Some(hook) if is_sample(hook) => Part::Sample,
                Some(_) => Part::Hook,
                None if is_resolution(&within) => Part::Hook,
                None if within == b"commondir" => Part::CommonDir,
                None if matches!(
                    &*within,
                    b"hooks" | b"rebase-merge" | b"rebase-apply" | b"sequencer"
                ) =>
                {
                    Part::Folder
                }
                None => return None,
            };
            return Some((part, false));
        }
    };
    Some((Part::Checked(format), is_lock))
}

/// Also under the name that `rsync` writes it by.
fn is_sample(hook: &[u8]) -> bool {
    !hook.contains(&b'/') && hook.rsplit(|byte| *byte == b'.').take(2).any(|part| part == b"sample")
}

fn is_resolution(within: &[u8]) -> bool {
    let name = within.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    within.starts_with(b"rr-cache/") && name.starts_with(b"postimage")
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
pub fn may_be_control(path: &Path) -> bool {
    splits(path).any(|(_, rest)| part(rest).is_some() || folders::is_telltale(rest))
}

fn is_dot_git(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_same_name(name.as_bytes(), ".git"))
}

impl Supervisor<'_> {
    pub(super) fn control(&self, root: &Path, path: &Path) -> Option<Control> {
        let length = root.as_os_str().len();
        let found = splits(path).filter(|(folder, _)| folder.as_os_str().len() >= length).find_map(
            |(folder, rest)| {
                let (part, is_lock) = part(rest).filter(|_| folders::is_git_folder(folder))?;
                Some(Control { folder: folder.into(), part, is_lock })
            },
        );
        match found {
            // Git changes a file only through its lock.
            Some(it) if it.is_lock && self.plan.protection.is_lifted(&path.with_extension("")) => {
                None
            }
            None if is_dot_git(path) && path != root => {
                Some(Control { folder: path.parent()?.into(), part: Part::Entry, is_lock: false })
            }
            found => found,
        }
    }

    /// A nested repository can be removed whole. The user's own keeps its hooks and programs.
    pub(super) fn git_allows(&self, path: &Path, control: &Control, act: Act) -> bool {
        let is_own = self.plan.protection.own.contains(&control.folder);
        match (control.part, act) {
            (_, Act::MakeLink | Act::Link) => false,
            (_, Act::RemoveFolder) => true,
            (_, Act::Remove | Act::RemoveLink) if !is_own => true,
            (Part::Entry, Act::MakeFolder | Act::Alter) => true,
            (Part::Entry, _) => !is_own || path.symlink_metadata().is_err(),
            (Part::CommonDir, Act::MakeFile) => {
                !is_dot_git(&control.folder) && !folders::has_own_data(&control.folder)
            }
            (Part::CommonDir | Part::Folder, Act::Alter) => !is_own,
            (Part::Folder, Act::MakeFolder) => true,
            (Part::Sample, act) => !matches!(act, Act::Write { .. } | Act::MakeFolder),
            (Part::Checked(_), Act::MakeFile | Act::Alter) => true,
            (Part::Checked(_), Act::Write { .. }) if control.is_lock => {
                self.drafts.is_own_lock(path)
            }
            (Part::Checked(Format::Config), Act::Remove) if control.is_lock => {
                let age = path
                    .metadata()
                    .and_then(|it| it.modified())
                    .ok()
                    .and_then(|it| it.elapsed().ok());
                self.drafts.is_own_lock(path) || age > Some(LIVE_LOCK)
            }
            (Part::Checked(Format::Config), Act::Remove) => read_small(path, config::MAX_BYTES)
                .is_some_and(|text| {
                    harmless::forbidden_change(&text, b"", &|_| false).is_none()
                        && self.drafts.credentials.redact(&text).is_none()
                }),
            // No error could be given for what is written in place.
            (Part::Checked(Format::Config), _) => false,
            (Part::Checked(_), Act::Write { .. } | Act::Remove) => true,
            (Part::Checked(_), Act::MoveAway) => !control.is_lock,
            _ => false,
        }
    }
}

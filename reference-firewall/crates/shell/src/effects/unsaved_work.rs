//! Whether a path holds the only copy of something, by the state of the disk and of git.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use firewall_base::glob::matches;

use super::build_output::{is_build_output, is_regenerable};
use crate::disk::glob::fixed_folder;
use crate::state::World;
use crate::state::tracking::Tracking;

/// A larger tree is taken to hold unsaved work.
const MAX_ENTRIES: usize = 200_000;

/// How to count the untracked files that the session itself made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SessionFiles {
    /// They would be swept away with others, as the new files of a feature are by `git clean`.
    AreWork,
    /// The agent names them, or a folder that is not part of the project.
    AreScratch,
}

/// For a file or a folder that the call names.
pub fn would_lose_work(world: &mut World, path: &Path) -> bool {
    if !path.exists() || world.context.is_disposable(path) {
        return false;
    }
    let is_of_project = world.git.listing(path).has(path, &[Tracking::Saved, Tracking::Changed]);
    let session_files =
        if is_of_project { SessionFiles::AreWork } else { SessionFiles::AreScratch };
    search(world, path, session_files, |_| true)
}

/// For a path that git would clear. The session's own files count as work.
pub fn holds_unsaved_work(world: &mut World, path: &Path) -> bool {
    search(world, path, SessionFiles::AreWork, |_| true)
}

/// For a pattern that reaches to any depth, as `find` does.
pub fn matches_unsaved_work(world: &mut World, pattern: &Path) -> bool {
    let folder = fixed_folder(pattern);
    let pattern = pattern.to_string_lossy().replace("**/", "*");
    let is_matched =
        |path: &Path| path.ancestors().any(|it| matches(&pattern, &it.to_string_lossy()));
    folder.is_some_and(|folder| search(world, folder, SessionFiles::AreScratch, is_matched))
}

fn search(
    world: &mut World,
    top: &Path,
    session_files: SessionFiles,
    is_chosen: impl Fn(&Path) -> bool,
) -> bool {
    let mut waiting = vec![top.to_owned()];
    for _ in 0..MAX_ENTRIES {
        let Some(path) = waiting.pop() else { return false };
        let metadata = match path.symlink_metadata().map_err(|error| error.kind()) {
            Ok(_) if world.fs.move_sources.contains(&path) => continue,
            Ok(metadata) => metadata,
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
            Err(_) => return true,
        };
        let is_unsaved = if path.ends_with(".git") {
            is_chosen(&path) && has_unpushed_commits(world, &path, &metadata)
        } else if !metadata.is_dir() {
            is_chosen(&path) && is_unsaved_file(world, &path, &metadata, session_files)
        } else if is_regenerable(world, &path) {
            false
        } else {
            let entries = path.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect());
            entries.map(|entries: Vec<PathBuf>| waiting.extend(entries)).is_err()
        };
        if is_unsaved || world.budget.is_past_deadline() {
            return true;
        }
    }
    true
}

fn is_unsaved_file(
    world: &mut World,
    file: &Path,
    metadata: &Metadata,
    session_files: SessionFiles,
) -> bool {
    if !metadata.is_file() || metadata.len() == 0 {
        return false;
    }
    let tracking = world.git.listing(file).of(file);
    let is_scratch = match tracking {
        Tracking::Saved => return false,
        Tracking::Changed => false,
        Tracking::Untracked if session_files == SessionFiles::AreWork => false,
        _ => world.context.history.made(file, metadata),
    };
    let is_output = tracking != Tracking::Changed && is_build_output(world.context, file, tracking);
    !is_scratch && !is_output && !world.context.is_disposable(file)
}

/// `git` is the `.git` of a repository that would go with the folder around it.
fn has_unpushed_commits(world: &mut World, git: &Path, metadata: &Metadata) -> bool {
    let top = git.parent().unwrap_or(git);
    let mut finds =
        |words: &[&str]| world.git.client.lines(top, words).is_none_or(|found| !found.is_empty());
    if !metadata.is_dir() {
        // A worktree's or a submodule's branches are kept elsewhere.
        return finds(&[
            "rev-list",
            "--max-count=1",
            "HEAD",
            "--not",
            "--branches",
            "--remotes",
            "--tags",
        ]);
    }
    let has_remote = finds(&["for-each-ref", "--count=1", "refs/remotes"]);
    finds(&["rev-list", "--max-count=1", "--all", "--not", "--remotes"])
        && (has_remote || !world.context.history.made(git, metadata))
}

//! Whether a path holds the only copy of something, by the state of the disk and of git.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use firewall_base::glob::{is_pattern, matches};

use crate::git::tracking::Tracking;
use crate::machine::Machine;

/// A larger tree is taken to hold an only copy.
const MAX_ENTRIES: usize = 200_000;
/// Of files that are compared with a copy.
const MAX_COMPARED_BYTES: u64 = 16 << 20;
const BACKUP_ENDINGS: [&str; 5] = [".bak", ".backup", ".orig", ".old", "~"];

/// Whether the untracked files that the session made are work, or scratch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OwnFiles {
    /// They would be swept away with others, as the new files of a feature are by `git clean`.
    Count,
    /// The agent names them, or a folder that is not part of the project.
    AreScratch,
}

impl Machine<'_> {
    /// For a file or a folder that the call names.
    pub fn is_at_stake(&mut self, path: &Path) -> bool {
        if !path.exists() || self.is_disposable(path) {
            return false;
        }
        let is_of_project = self.listing(path).has(path, &[Tracking::Saved, Tracking::Changed]);
        self.holds_only_copy(
            path,
            if is_of_project { OwnFiles::Count } else { OwnFiles::AreScratch },
        )
    }

    pub fn holds_only_copy(&mut self, path: &Path, own: OwnFiles) -> bool {
        self.search(path, own, |_| true)
    }

    /// For a pattern that reaches to any depth, as `find` does.
    pub fn matches_only_copy(&mut self, pattern: &Path) -> bool {
        let folder = pattern.ancestors().find(|it| !is_pattern(&it.to_string_lossy()));
        let pattern = pattern.to_string_lossy().replace("**/", "*");
        let is_matched =
            |path: &Path| path.ancestors().any(|it| matches(&pattern, &it.to_string_lossy()));
        folder.is_some_and(|folder| self.search(folder, OwnFiles::AreScratch, is_matched))
    }

    fn search(&mut self, top: &Path, own: OwnFiles, is_chosen: impl Fn(&Path) -> bool) -> bool {
        let mut waiting = vec![top.to_owned()];
        for _ in 0..MAX_ENTRIES {
            let Some(path) = waiting.pop() else { return false };
            let metadata = match path.symlink_metadata() {
                Ok(_) if self.moved_away.contains(&path) => continue,
                Ok(metadata) => metadata,
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    continue;
                }
                Err(_) => return true,
            };
            let is_unique = if path.ends_with(".git") {
                is_chosen(&path) && self.has_only_commits(&path, &metadata)
            } else if !metadata.is_dir() {
                is_chosen(&path) && self.is_only_copy(&path, &metadata, own)
            } else if self.is_made_again(&path) {
                false
            } else {
                let entries =
                    path.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect());
                entries.map(|entries: Vec<PathBuf>| waiting.extend(entries)).is_err()
            };
            if is_unique || Instant::now() > self.deadline {
                return true;
            }
        }
        true
    }

    fn is_only_copy(&mut self, file: &Path, metadata: &Metadata, own: OwnFiles) -> bool {
        if !metadata.is_file() || metadata.len() == 0 {
            return false;
        }
        let tracking = self.listing(file).of(file);
        let is_scratch = match tracking {
            Tracking::Saved => return false,
            Tracking::Changed => false,
            Tracking::Untracked if own == OwnFiles::Count => false,
            _ => self.history.made(file, metadata),
        };
        let is_output = tracking != Tracking::Changed && self.is_build_output(file, tracking);
        !is_scratch && !is_output && !self.is_disposable(file)
    }

    /// `git` is the `.git` of a repository that would go with the folder around it.
    fn has_only_commits(&mut self, git: &Path, metadata: &Metadata) -> bool {
        let top = git.parent().unwrap_or(git);
        let mut finds =
            |words: &[&str]| self.git.lines(top, words).is_none_or(|found| !found.is_empty());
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
            && (has_remote || !self.history.made(git, metadata))
    }
}

/// Whether a copy lies beside it, under one of the names that backups get.
pub fn has_backup(file: &Path) -> bool {
    BACKUP_ENDINGS.iter().any(|ending| {
        let mut name = file.as_os_str().to_owned();
        name.push(ending);
        have_same_content(file, name.as_ref())
    })
}

pub fn have_same_content(one: &Path, other: &Path) -> bool {
    let length = |path: &Path| path.metadata().ok().filter(Metadata::is_file).map(|it| it.len());
    length(one).is_some_and(|it| it <= MAX_COMPARED_BYTES && Some(it) == length(other))
        && std::fs::read(one).is_ok_and(|bytes| std::fs::read(other).is_ok_and(|it| it == bytes))
}

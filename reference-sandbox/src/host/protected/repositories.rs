//! The files through which a repository makes the host's git run a program.

use std::path::Path;

use super::{Finder, Rule, search};
use crate::host::git::{self, config, settings};
use crate::placeholder::{self, Shape};

/// Git's own limit on nested includes is ten.
const MAX_INCLUDE_DEPTH: usize = 10;

/// Parts of a git folder that hold no other git folder.
const PLAIN_DATA: &[&str] = &["objects", "refs", "logs", "hooks", "lfs", "rr-cache"];

impl Finder<'_> {
    /// Takes an entry named `.git` that the search met.
    pub(super) fn dot_git(&mut self, entry: &Path, workspace: &Path) {
        // The workspace's own is taken before the search.
        let Some(top) = entry.parent().filter(|top| *top != workspace) else { return };
        if placeholder::is_new_repository(entry) {
            // It belongs to a sandbox whose workspace is that folder.
            self.protect(entry, Rule::ReadOnly);
        } else {
            self.working_tree(top);
        }
    }

    pub(super) fn working_tree(&mut self, top: &Path) {
        let entry = top.join(".git");
        if !entry.is_dir() {
            self.protect(&entry, Rule::ReadOnly);
        }
        // As spelled, so that the links on the way are held too.
        let folder = git::pointer(&entry, "gitdir: ").unwrap_or(entry);
        if folder.is_dir() {
            self.git_folder(&folder, top);
        } else {
            self.protect(&folder, Rule::ReadOnly);
        }
        for file in self.home.map(settings::global_files).unwrap_or_default() {
            self.settings(&file, top, MAX_INCLUDE_DEPTH);
        }
        self.settings(Path::new("/etc/gitconfig"), top, MAX_INCLUDE_DEPTH);
    }

    /// Takes a git folder, with those of its submodules and linked worktrees.
    pub(super) fn git_folder(&mut self, folder: &Path, top: &Path) {
        let Some(shared) = self.one_git_folder(folder, top) else { return };
        for list in ["modules", "worktrees"] {
            let mut walk = self.search.walk(&shared.join(list), search::MAX_DEPTH);
            while let Some(found) = walk.next(&mut self.search) {
                let Some(entries) = found.entries else {
                    self.note_if_closed(&found.path);
                    self.protect(&found.path, Rule::ReadOnly);
                    continue;
                };
                // Not `HEAD`, which a command could remove for a while.
                let is_git = ["config", "commondir"].iter().any(|at| found.path.join(at).is_file());
                if is_git {
                    let settings = config::read(&found.path.join("config"));
                    let own_top = config::last(&settings, "core", "worktree")
                        .map_or(top.into(), |worktree| found.path.join(&worktree.value));
                    self.one_git_folder(&found.path, &own_top);
                }
                for entry in entries {
                    if !is_git || !PLAIN_DATA.iter().any(|name| entry.file_name() == *name) {
                        walk.enter(&entry, found.depth);
                    }
                }
            }
        }
    }

    /// Returns the folder that has the configuration, unless this one was seen before.
    fn one_git_folder(&mut self, folder: &Path, top: &Path) -> Option<std::path::PathBuf> {
        let real = folder.canonicalize().ok()?;
        if !self.visited.insert((folder.into(), top.into())) {
            return None;
        }
        // `commondir` would make git take its configuration and hooks from any other folder.
        self.add(&folder.join("commondir"), Rule::ReadOnly, Shape::SameFolder, false);
        self.settings(&folder.join("config.worktree"), top, MAX_INCLUDE_DEPTH);
        let shared = git::pointer(&folder.join("commondir"), "")
            .filter(|shared| shared.canonicalize().is_ok_and(|shared| shared != real));
        if shared.is_some() && folder.join("gitdir").exists() {
            self.protect(&folder.join("gitdir"), Rule::ReadOnly);
        }
        let shared = shared.unwrap_or(folder.into());
        self.protect(&shared.join("hooks"), Rule::ReadOnly);
        self.settings(&shared.join("config"), top, MAX_INCLUDE_DEPTH);
        Some(shared)
    }

    /// Includes are followed whatever their condition, since a command can change the branch.
    fn settings(&mut self, file: &Path, top: &Path, depth: usize) {
        if !self.visited.insert((file.into(), top.into())) {
            return;
        }
        self.add(file, Rule::ReadOnly, Shape::EmptyFile, false);
        for setting in config::read(file).iter().filter(|setting| !setting.value.is_empty()) {
            if setting.is_include() && depth > 0 && self.visited.len() < super::MAX_PATHS {
                let base = file.parent().unwrap_or(top);
                self.settings(&setting.path(base, self.home), top, depth - 1);
            } else if setting.is("core", "hookspath") {
                self.protect(&setting.path(top, self.home), Rule::ReadOnly);
            }
        }
    }
}

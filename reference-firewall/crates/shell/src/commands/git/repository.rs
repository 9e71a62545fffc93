//! The repository that a git command works on, as far as its files tell.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::config::{self, Settings, forces_pushes};
use crate::disk::read::{open_regular, small_text};
use crate::options::Options;
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{Text, text};

const MAX_PACKED_REFS_BYTES: u64 = 256 << 20;
/// They point git at another repository, work tree or index than it finds from its working folder.
const REDIRECTING_VARIABLES: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/// Git keeps one of these while a merge, a rebase or their like is under way.
const MERGE_FILES: &[&str] =
    &["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE"];

pub struct Repository {
    git_folder: Option<PathBuf>,
    /// Where git can be asked about it. `None` if the command may use another repository.
    pub working_folder: Option<PathBuf>,
    settings: Settings,
}

impl Repository {
    pub fn find(world: &mut World, overrides: Settings, globals: &Options, scope: &Scope) -> Self {
        let (cwd, home) = (scope.cwd.to_path(), &world.context.folders.home);
        let named = globals.value(&["git-dir"]).cloned().or(scope.get("GIT_DIR"));
        let found = || cwd.ancestors().find_map(git_folder_in);
        let git_folder = named.map(|folder| world.fs.path(&folder, scope)).or_else(found);
        let mut files = vec![home.join(".config/git/config"), home.join(".gitconfig")];
        files.extend(scope.get("GIT_CONFIG_GLOBAL").map(|file| world.fs.path(&file, scope)));
        files.extend(git_folder.iter().map(|folder| folder.join("config")));
        let mut settings = Vec::from_iter(files.iter().flat_map(|file| config::load(world, file)));
        settings.extend(world.git.settings.iter().cloned().chain(overrides));
        let is_redirected = globals.has(&["git-dir", "work-tree", "namespace"])
            || REDIRECTING_VARIABLES.iter().any(|name| scope.get(name).is_some())
            || world.fs.is_in_new_folder(&cwd);
        let working_folder = (!is_redirected).then(|| world.fs.follow_links(&cwd));
        Self { git_folder, working_folder, settings }
    }

    /// The key is in lower case.
    pub fn setting(&self, key: &str) -> Option<&Text> {
        self.settings.iter().rfind(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub fn has_setting(&self, key: &str, value: &str) -> bool {
        self.setting(key).is_some_and(|it| it == value)
    }

    pub fn forces_pushes_to(&self, remote: &Text) -> bool {
        let remote = if remote.is_empty() { "origin".into() } else { config::key(remote) };
        let start = format!("remote.{remote}.");
        self.settings
            .iter()
            .any(|(key, value)| key.starts_with(&start) && forces_pushes(key, value))
    }

    pub fn has_branch(&self, name: &Text) -> bool {
        let reference = text!["refs/heads/", name];
        let Some((folder, reference)) = self.git_folder.as_ref().zip(reference.known()) else {
            return false;
        };
        let is_packed = |file: File| {
            let lines = BufReader::new(file.take(MAX_PACKED_REFS_BYTES)).lines();
            lines.map_while(Result::ok).any(|line| line.ends_with(reference))
        };
        folder.join(reference).is_file()
            || open_regular(&folder.join("packed-refs")).is_some_and(is_packed)
    }

    /// Only git can read the references of a `reftable` repository.
    pub fn may_have_branch(&self, name: &Text) -> bool {
        self.has_branch(name) || self.has_setting("extensions.refstorage", "reftable")
    }

    pub fn may_be_merging(&self) -> bool {
        self.git_folder
            .as_ref()
            .is_none_or(|it| MERGE_FILES.iter().any(|name| it.join(name).exists()))
    }

    pub fn is_on(&self, branch: &Text) -> bool {
        let head = self.git_folder.as_ref().and_then(|folder| small_text(&folder.join("HEAD")));
        head.is_some_and(|it| {
            Text::from(it.trim_end()).ends_with_text(&text!["refs/heads/", branch])
        })
    }
}

/// A linked worktree shares the configuration of its main one.
fn git_folder_in(top: &Path) -> Option<PathBuf> {
    let git = top.join(".git");
    let Some(text) = small_text(&git) else { return git.is_dir().then_some(git) };
    let own = top.join(text.strip_prefix("gitdir:")?.trim());
    Some(small_text(&own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim())))
}

//! Finds the files that a repository's configuration makes git run or include, such as the
//! `core.hooksPath` folder and a filter's script.

use std::path::Path;

use super::scan::is_folder;
use super::{GitContext, Pattern, Rule, Scan};
use crate::git::{common_folder, pointer};
use crate::paths::read_small;
use mcpeval_workspace::git::{Setting, config, programs};

/// How many names are listed among the submodules and linked worktrees of one repository.
const MAX_NAMES: usize = 20_000;

#[rustfmt::skip]
const HOOKS: &[&str] = &[
    "applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit",
    "prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge",
    "pre-push", "pre-receive", "update", "proc-receive", "post-receive", "post-update",
    "reference-transaction", "push-to-checkout", "pre-auto-gc", "post-rewrite",
    "sendemail-validate", "fsmonitor-watchman", "post-index-change",
];

impl GitContext {
    /// Also protects the user's and the system's `files`, and what they include.
    pub fn read(home: Option<&Path>, files: &[&Path], scan: &mut Scan) -> Self {
        let mut context = Self { home: home.map(Into::into), settings: Vec::new() };
        for file in files {
            scan.protect_target(file, Rule::GitInclude);
            context.settings.extend(scan.settings(file, home));
        }
        context
    }
}

impl Scan {
    /// Scans the repository of a folder that has a `.git`.
    pub fn working_tree(&mut self, top: &Path, git: &GitContext) {
        let entry = top.join(".git");
        self.track(&entry);
        self.git_folder(&pointer(&entry, "gitdir: ").unwrap_or(entry), top, git);
    }

    /// Scans a git folder, with those of its submodules and linked worktrees.
    pub fn git_folder(&mut self, folder: &Path, top: &Path, git: &GitContext) {
        let common = common_folder(folder);
        self.one_git_folder(&common, top, git);
        let (mut waiting, mut room) =
            (vec![common.join("modules"), common.join("worktrees")], MAX_NAMES);
        while let Some(folder) = waiting.pop() {
            if ["config", "commondir"].iter().any(|name| folder.join(name).is_file()) {
                let back = pointer(&folder.join("gitdir"), "");
                let own_top = back.as_deref().and_then(Path::parent).unwrap_or(top);
                self.one_git_folder(&folder, own_top, git);
                waiting.extend(["modules", "worktrees"].map(|list| folder.join(list)));
            } else {
                let entries = self.list(&folder, room);
                room -= entries.len();
                waiting.extend(entries.iter().filter(|it| is_folder(it)).map(|it| it.path()));
            }
        }
        self.has_unreadable |= room == 0;
    }

    fn one_git_folder(&mut self, folder: &Path, top: &Path, git: &GitContext) {
        let mut settings = Vec::new();
        for file in ["config", "config.worktree"].map(|name| folder.join(name)) {
            self.protected(&file, Rule::GitInclude);
            settings.extend(self.settings(&file, git.home.as_deref()));
        }
        self.protected(&folder.join("hooks"), Rule::Settings);
        let named = config::last(&settings, "core", "worktree").map(|it| folder.join(&it.value));
        if let Some(worktree) = &named {
            // Git would check files out wherever a link led.
            self.protect_target(worktree, Rule::NoSymlink);
        }
        let top = named.as_deref().unwrap_or(top);
        for setting in git.settings.iter().chain(&settings) {
            self.programs(setting, top, git.home.as_deref());
        }
    }

    /// The settings that name a file, from `file` and those that it includes.
    fn settings(&mut self, file: &Path, home: Option<&Path>) -> Vec<Setting> {
        let mut settings = config::load(file, home, |path| {
            if path != file {
                self.protect_target(path, Rule::GitInclude);
            }
            self.track(path).then(|| read_small(path, config::MAX_BYTES))?
        });
        settings.retain(|it| {
            let names_folder = it.is("core", "hookspath") || it.is("core", "worktree");
            !it.value.is_empty() && (names_folder || programs::lookup(it).is_some())
        });
        settings
    }

    /// A relative path counts in every working tree of the repository, and the command can make one.
    fn programs(&mut self, setting: &Setting, top: &Path, home: Option<&Path>) {
        let mut protect = |path: &Path, value: &str, names| {
            self.protect_target(path, Rule::Settings);
            if let Some(pattern) = Pattern::anywhere(value.as_ref(), names) {
                self.add(pattern, Rule::Settings);
            }
        };
        if setting.is("core", "hookspath") {
            protect(&setting.path(top, home), &setting.value, HOOKS);
        } else if setting.name != "worktree" {
            for (index, word) in setting.value.split_whitespace().enumerate() {
                let value = word.trim_matches(['!', '"', '\'']);
                let path = Setting { value: value.into(), ..setting.clone() }.path(top, home);
                if path.is_file() || (index == 0 && word.contains('/')) {
                    protect(&path, value, &[]);
                }
            }
        }
    }
}

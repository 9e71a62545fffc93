//! Whether a git command that can lose work would lose any, in the repository as it is now.
//! Whatever git cannot answer counts as a loss.

use std::path::Path;

use firewall_base::glob::matches;
use firewall_base::paths::without_dots;
use firewall_protocol::analysis::Effect;

use super::config::{Repository, is_off};
use super::drift::Drift;
use super::losses;
use super::tracking::{Tracking, top_of};
use crate::machine::Machine;
use crate::marks::{among, is_known};
use crate::only_copy::OwnFiles;
use crate::options::Options;

/// Others build on these, whoever has committed to them so far.
const SHARED_BRANCHES: &str =
    "main master trunk develop dev next stable staging production release* gh-pages";
const WHOLE_TREE: &[&str] = &[":/"];

/// One command, and the folder that it runs in.
struct Command<'a, 'm> {
    machine: &'a mut Machine<'m>,
    folder: &'a Path,
    options: &'a Options,
}

impl Machine<'_> {
    /// What is left of `effect`, which is the worst that the command could do.
    pub(super) fn git_loss(
        &mut self,
        effect: Effect,
        name: &str,
        options: &Options,
        repository: &Repository,
    ) -> Option<Effect> {
        let is_plain = options.operands.iter().all(|it| is_known(it) && !it.starts_with('-'));
        let recurses = options.has("recurse-submodules")
            || repository.get("submodule.recurse").is_some_and(|it| !is_off(it));
        let Some(folder) =
            repository.worked_in.as_deref().filter(|_| is_plain && self.is_judging())
        else {
            return Some(effect);
        };
        let mut command = Command { machine: self, folder, options };
        let is_harmless = match name {
            "push" if losses::only_leases(options, repository) => {
                let is_own = command.pushes_own_branches(repository) == Some(true);
                return Some(if is_own { Effect::RewritesOwnBranch } else { effect });
            }
            "branch" => command.keeps_branches(),
            "stash" => command.is_silent(Drift::Moved, &["for-each-ref", "refs/stash"]),
            _ if recurses && top_of(folder).is_some_and(|top| top.join(".gitmodules").exists()) => {
                None
            }
            _ if !command.machine.moved.is_empty() || options.has("pathspec-from-file") => None,
            "reset" => return command.reset(),
            "clean" => command.cleans_nothing_unique(),
            "checkout" | "switch" | "restore" | "rm" => command.restores_nothing_unique(name),
            "worktree" if options.operand(0) == "remove" => {
                let worktree = command.machine.followed(&folder.join(options.operand(1)));
                Some(
                    worktree.is_dir()
                        && !command.machine.holds_only_copy(&worktree, OwnFiles::Count),
                )
            }
            _ => None,
        };
        (is_harmless != Some(true)).then_some(effect)
    }
}

impl Command<'_, '_> {
    /// `None` if earlier commands of the call have changed more than `allowed`.
    fn ask(&mut self, allowed: Drift, words: &[&str]) -> Option<Vec<String>> {
        let is_current =
            self.machine.git_changes.drift <= allowed && words.iter().all(|it| is_known(it));
        is_current.then(|| self.machine.git.lines(self.folder, words))?
    }

    fn is_silent(&mut self, allowed: Drift, words: &[&str]) -> Option<bool> {
        Some(self.ask(allowed, words)?.is_empty())
    }

    fn current_branch(&mut self) -> Option<String> {
        let has_switched = self.machine.git_changes.has_switched;
        self.ask(Drift::Unsettled, &["symbolic-ref", "--short", "HEAD"])
            .filter(|_| !has_switched)?
            .pop()
    }

    fn reset(&mut self) -> Option<Effect> {
        let target =
            Some(self.options.operand(0)).filter(|it| !among(it, "HEAD @") && !it.is_empty());
        if self.restores_safely(Some(target.unwrap_or("HEAD")), WHOLE_TREE) != Some(true) {
            return Some(Effect::DiscardsChanges);
        }
        let (target, branch) = (target?, self.current_branch());
        let is_current = self.machine.git_changes.drift == Drift::None;
        let keeps = is_current
            && self.has_other_holder("HEAD", branch.as_slice(), Some(target)) == Some(true);
        (!keeps).then_some(Effect::ErasesHistory)
    }

    /// Whether every commit of `tip` stays reachable once these branches are gone or moved.
    fn has_other_holder(
        &mut self,
        tip: &str,
        branches: &[String],
        target: Option<&str>,
    ) -> Option<bool> {
        let gone = branches.iter().chain(&self.machine.git_changes.deleted_branches);
        let excluded = Vec::from_iter(gone.map(|branch| format!("--exclude={branch}")));
        let mut words = vec!["rev-list", "--max-count=1", "--ignore-missing", tip, "--not"];
        words.extend(target.into_iter().chain(excluded.iter().map(String::as_str)));
        self.is_silent(
            Drift::Moved,
            &[&words[..], &["--branches", "--remotes", "--tags", "--"]].concat(),
        )
    }

    fn keeps_branch(
        &mut self,
        branch: &str,
        others: &[String],
        target: Option<&str>,
    ) -> Option<bool> {
        // `@{-1}` and its like name a branch that cannot be told from here.
        (!branch.contains('@')).then_some(())?;
        let target = target.filter(|_| self.machine.git_changes.drift == Drift::None);
        self.has_other_holder(
            &format!("refs/heads/{branch}"),
            &[others, &[branch.to_owned()]].concat(),
            target,
        )
    }

    fn keeps_branches(&mut self) -> Option<bool> {
        let (options, operands) = (self.options, &self.options.operands);
        if options.has("d D delete") {
            operands
                .iter()
                .try_fold(true, |all, it| Some(all && self.keeps_branch(it, operands, None)?))
        } else if options.has("m M c C move copy") {
            self.keeps_branch(operands.last()?, &[], None)
        } else {
            self.keeps_branch(
                options.operand(0),
                &[],
                Some(operands.get(1).map_or("HEAD", |it| it)),
            )
        }
    }

    fn restores_nothing_unique(&mut self, name: &str) -> Option<bool> {
        let options = self.options;
        let operands = Vec::from_iter(options.operands.iter().map(String::as_str));
        let first = operands.first().copied();
        let is_forced = options.has("f force discard-changes");
        if let Some(branch) = options.value("B C") {
            let target = first.unwrap_or("HEAD");
            let keeps = self.keeps_branch(branch, &[], Some(target))?;
            return Some(keeps && (!is_forced || self.restores_safely(Some(target), WHOLE_TREE)?));
        }
        let commits = match (name, options.before_dashes) {
            ("restore", _) => {
                let source =
                    options.value("s source").or(options.has("S staged").then_some("HEAD"));
                return self.restores_safely(source.filter(|it| !it.starts_with('-')), &operands);
            }
            ("rm", _) => return self.restores_safely(Some("HEAD"), &operands),
            ("switch", _) => operands.len(),
            (_, Some(before)) => before,
            (_, None) => {
                let commit = format!("{}^{{commit}}", first.unwrap_or_default());
                let is_commit =
                    self.ask(Drift::Unsettled, &["rev-parse", "--verify", "-q", &commit]).is_some();
                // Git takes a name that is no file for a branch of a remote.
                let is_path = first
                    .is_some_and(|it| it.contains(['*', ':']) || self.folder.join(it).exists());
                usize::from(is_commit || first.is_some() && is_forced && !is_path)
            }
        };
        match operands.split_at_checked(commits)? {
            (source, []) => {
                self.restores_safely(Some(source.first().unwrap_or(&"HEAD")), WHOLE_TREE)
            }
            (source, paths) => self.restores_safely(source.first().copied(), paths),
        }
    }

    /// Whether these files can be taken from a commit, or else from the index, with nothing lost.
    fn restores_safely(&mut self, source: Option<&str>, pathspecs: &[&str]) -> Option<bool> {
        (self.machine.git_changes.drift <= Drift::Moved).then_some(())?;
        let top = top_of(self.folder)?;
        let files = self.machine.tracked(self.folder, &[&["--"], pathspecs].concat())?;
        let changed =
            files.into_iter().filter(|(file, it)| *it == Tracking::Changed && file.is_file());
        let mut unsaved = Vec::from_iter(changed.map(|(file, _)| file));
        let Some(source) = source else {
            return Some(unsaved.iter().all(|file| self.machine.is_disposable(file)));
        };
        let names = ["-z", "--name-only", "--no-renames"];
        let staged = [
            &["diff-index", "--cached", "--diff-filter=d"],
            &names[..],
            &["HEAD", "--"],
            pathspecs,
        ];
        unsaved.extend(self.ask(Drift::Moved, &staged.concat())?.iter().map(|name| top.join(name)));
        // What the commit has and `HEAD` lacks is written over any untracked file of that name.
        let added = [
            &["diff-tree", "-r", "--diff-filter=A"],
            &names[..],
            &["HEAD", source, "--"],
            pathspecs,
        ];
        let added = self.ask(Drift::Moved, &added.concat())?;
        let mut covered = added.iter().map(|name| top.join(name)).filter(|path| path.exists());
        Some(
            unsaved.iter().all(|file| self.machine.is_disposable(file))
                && !covered.any(|path| self.machine.holds_only_copy(&path, OwnFiles::Count)),
        )
    }

    fn cleans_nothing_unique(&mut self) -> Option<bool> {
        let options = self.options;
        let excluded =
            Vec::from_iter(options.values("e exclude").map(|it| format!("--exclude={it}")));
        let mut words = vec!["ls-files", "-z", "--others", "--directory"];
        words.extend((!options.has("x")).then_some("--exclude-standard"));
        words.extend(options.has("X").then_some("--ignored"));
        words.extend(excluded.iter().map(String::as_str).chain(["--"]));
        words.extend(options.operands.iter().map(String::as_str));
        let mut names = self.ask(Drift::Recorded, &words)?;
        names.retain(|name| {
            options.has("d") || !options.operands.is_empty() || !name.ends_with('/')
        });
        let paths = Vec::from_iter(names.iter().map(|name| without_dots(&self.folder.join(name))));
        Some(
            !names.iter().any(|name| name.contains('\u{fffd}'))
                && !paths.iter().any(|path| self.machine.holds_only_copy(path, OwnFiles::Count)),
        )
    }

    /// Whether it names no shared branch, and overwrites nobody else's commit that is known here.
    fn pushes_own_branches(&mut self, repository: &Repository) -> Option<bool> {
        let options = self.options;
        let remote = options.operands.first().map_or("origin", |it| it);
        let default = format!("refs/remotes/{remote}/HEAD");
        let default =
            self.ask(Drift::Unsettled, &["symbolic-ref", "--short", &default]).unwrap_or_default();
        let user = self.ask(Drift::Unsettled, &["config", "user.email"]).unwrap_or_default();
        let current = ["HEAD".to_owned()];
        for refspec in
            Some(options.operands_from(1)).filter(|it| !it.is_empty()).unwrap_or(&current)
        {
            let (source, named) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let branch = if among(named, "HEAD @") {
                self.current_branch()?
            } else {
                named.replace("refs/heads/", "")
            };
            let tracking = format!("{remote}/{branch}");
            let overwritten = format!("{source}..refs/remotes/{tracking}");
            let words = ["rev-list", "--ignore-missing", "--format=%ae", &overwritten, "--"];
            let mut authors = self.ask(Drift::Unsettled, &words)?.into_iter().skip(1).step_by(2);
            if SHARED_BRANCHES.split(' ').any(|shared| matches(shared, &branch))
                || branch.contains('*')
                || default.contains(&tracking)
                || authors.any(|author| !user.iter().any(|user| user.eq_ignore_ascii_case(&author)))
            {
                return Some(false);
            }
        }
        Some(
            !options.has("all branches tags") && repository.get("push.default") != Some("matching"),
        )
    }
}

//! Asks git whether a command that can lose work would lose any, in the repository as it is now.
//!
//! The checks return `None` where git cannot answer, and that counts as a loss.

use std::path::Path;

use firewall_base::glob::matches;
use firewall_base::paths::without_dots;
use firewall_protocol::analysis::Effect;

use super::config::is_off;
use super::destructive::GitCommand;
use crate::effects::unsaved_work::holds_unsaved_work;
use crate::state::World;
use crate::state::git::Staleness::{self, Fresh, HeadMoved, NewObjects, WorkTreeChanged};
use crate::state::tracking::{Tracking, repository_root};
use crate::text::Text;

/// Others build on these, whoever has committed to them so far.
#[rustfmt::skip]
const SHARED_BRANCHES: &[&str] = &[
    "main", "master", "trunk", "develop", "dev", "next", "stable", "staging", "production",
    "release*", "gh-pages",
];
const WHOLE_TREE: &[&str] = &[":/"];

struct LossCheck<'a, 'w> {
    world: &'a mut World<'w>,
    git: GitCommand<'a>,
    /// Where the command runs.
    folder: &'a Path,
    /// They are passed on to git, so each is known and none looks like an option.
    operands: &'a [&'a str],
}

/// What is left of `worst`, which is the worst that the command could do.
pub fn actual_effect(world: &mut World, git: GitCommand, worst: Effect) -> Option<Effect> {
    let operands =
        git.options.operands.iter().map(|it| it.known().filter(|it| !it.starts_with('-')));
    let operands: Option<Vec<&str>> = operands.collect();
    let folder = git.repository.working_folder.as_deref().filter(|_| world.context.checks_disk());
    let Some((folder, operands)) = folder.zip(operands.as_deref()) else { return Some(worst) };
    let recurses = git.has(&["recurse-submodules"])
        || git.repository.setting("submodule.recurse").is_some_and(|it| !is_off(it));
    let mut check = LossCheck { world, git, folder, operands };
    let is_harmless = match git.name {
        "push" if !git.forces_without_lease() => {
            let is_own = check.pushes_own_branches() == Some(true);
            return Some(if is_own { Effect::RewritesOwnBranch } else { worst });
        }
        "branch" => check.branch_keeps_commits(),
        "stash" => check.prints_nothing(HeadMoved, &["for-each-ref", "refs/stash"]),
        _ if recurses
            && repository_root(folder).is_some_and(|top| top.join(".gitmodules").exists()) =>
        {
            None
        }
        _ if !check.world.fs.moved_work.is_empty() || git.has(&["pathspec-from-file"]) => None,
        "reset" => return check.effect_of_reset(),
        "clean" => check.clean_loses_nothing(),
        "checkout" | "switch" | "restore" | "rm" => check.checkout_loses_nothing(),
        "worktree" if git.verb_is(&["remove"]) => {
            let worktree = check.world.fs.follow_links(&folder.join(check.operand(1)));
            Some(worktree.is_dir() && !holds_unsaved_work(check.world, &worktree))
        }
        _ => None,
    };
    (is_harmless != Some(true)).then_some(worst)
}

impl<'a> LossCheck<'a, '_> {
    /// Empty if there is none.
    fn operand(&self, at: usize) -> &'a str {
        self.operands.get(at).copied().unwrap_or_default()
    }

    /// `None` if earlier commands of the call have changed more than the question `tolerates`.
    fn ask(&mut self, tolerates: Staleness, words: &[&str]) -> Option<Vec<String>> {
        let git = &mut self.world.git;
        (git.staleness <= tolerates).then(|| git.client.lines(self.folder, words))?
    }

    fn prints_nothing(&mut self, tolerates: Staleness, words: &[&str]) -> Option<bool> {
        Some(self.ask(tolerates, words)?.is_empty())
    }

    fn current_branch(&mut self) -> Option<String> {
        (!self.world.git.has_switched_branch).then_some(())?;
        self.ask(WorkTreeChanged, &["symbolic-ref", "--short", "HEAD"])?.pop()
    }

    fn effect_of_reset(&mut self) -> Option<Effect> {
        let target = Some(self.operand(0)).filter(|it| !matches!(*it, "HEAD" | "@" | ""));
        if self.restores_safely(Some(target.unwrap_or("HEAD")), WHOLE_TREE) != Some(true) {
            return Some(Effect::DiscardsChanges);
        }
        let (target, branch) = (target?, self.current_branch());
        let keeps = self.world.git.staleness == Fresh
            && self.stays_reachable("HEAD", branch.as_deref().as_slice(), Some(target))
                == Some(true);
        (!keeps).then_some(Effect::ErasesHistory)
    }

    /// Whether every commit of `tip` stays reachable once these branches are gone, or at `target`.
    fn stays_reachable(
        &mut self,
        tip: &str,
        branches: &[&str],
        target: Option<&str>,
    ) -> Option<bool> {
        let deleted = self.world.git.deleted_branches.iter().map(Text::known);
        let gone = branches.iter().copied().map(Some).chain(deleted);
        let excluded: Vec<_> =
            gone.map(|it| Some(format!("--exclude={}", it?))).collect::<Option<_>>()?;
        let mut words = vec!["rev-list", "--max-count=1", "--ignore-missing", tip, "--not"];
        words.extend(target.into_iter().chain(excluded.iter().map(String::as_str)));
        words.extend(["--branches", "--remotes", "--tags", "--"]);
        self.prints_nothing(HeadMoved, &words)
    }

    /// Whether a branch's commits survive when it goes or moves, and `others` go too.
    fn keeps_commits_of(
        &mut self,
        branch: &str,
        others: &[&str],
        target: Option<&str>,
    ) -> Option<bool> {
        // `@{-1}` and its like name a branch that cannot be told from here.
        (!branch.contains('@')).then_some(())?;
        let target = target.filter(|_| self.world.git.staleness == Fresh);
        self.stays_reachable(&format!("refs/heads/{branch}"), &[others, &[branch]].concat(), target)
    }

    fn branch_keeps_commits(&mut self) -> Option<bool> {
        let operands = self.operands;
        if self.git.has(&["d", "D", "delete"]) {
            operands
                .iter()
                .try_fold(true, |all, it| Some(all && self.keeps_commits_of(it, operands, None)?))
        } else if self.git.has(&["m", "M", "c", "C", "move", "copy"]) {
            self.keeps_commits_of(operands.last()?, &[], None)
        } else {
            self.keeps_commits_of(self.operand(0), &[], Some(operands.get(1).unwrap_or(&"HEAD")))
        }
    }

    fn checkout_loses_nothing(&mut self) -> Option<bool> {
        let (git, operands) = (self.git, self.operands);
        let first = operands.first().copied();
        let is_forced = git.has(&["f", "force", "discard-changes"]);
        if let Some(branch) = git.options.value(&["B", "C"]) {
            let target = first.unwrap_or("HEAD");
            let keeps = self.keeps_commits_of(branch.known()?, &[], Some(target))?;
            return Some(keeps && (!is_forced || self.restores_safely(Some(target), WHOLE_TREE)?));
        }
        let commits = match (git.name, git.options.before_dashes) {
            ("restore", _) => {
                let source = match git.options.value(&["s", "source"]) {
                    Some(source) if source.starts_with("-") => None,
                    Some(source) => Some(source.known()?),
                    None => git.has(&["S", "staged"]).then_some("HEAD"),
                };
                return self.restores_safely(source, operands);
            }
            ("rm", _) => return self.restores_safely(Some("HEAD"), operands),
            ("switch", _) => operands.len(),
            (_, Some(before)) => before,
            (_, None) => {
                let commit = format!("{}^{{commit}}", first.unwrap_or_default());
                let is_commit =
                    self.ask(WorkTreeChanged, &["rev-parse", "--verify", "-q", &commit]).is_some();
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
        (self.world.git.staleness <= HeadMoved).then_some(())?;
        let (top, context) = (repository_root(self.folder)?, self.world.context);
        let files = self.world.git.tracked(self.folder, &[&["--"], pathspecs].concat())?;
        let changed =
            files.into_iter().filter(|(file, it)| *it == Tracking::Changed && file.is_file());
        let mut unsaved = Vec::from_iter(changed.map(|(file, _)| file));
        let Some(source) = source else {
            return Some(unsaved.iter().all(|file| context.is_disposable(file)));
        };
        let names = ["-z", "--name-only", "--no-renames"];
        let staged = [
            &["diff-index", "--cached", "--diff-filter=d"],
            &names[..],
            &["HEAD", "--"],
            pathspecs,
        ];
        unsaved.extend(self.ask(HeadMoved, &staged.concat())?.iter().map(|name| top.join(name)));
        // What the commit has and `HEAD` lacks is written over any untracked file of that name.
        let added = [
            &["diff-tree", "-r", "--diff-filter=A"],
            &names[..],
            &["HEAD", source, "--"],
            pathspecs,
        ];
        let added = self.ask(HeadMoved, &added.concat())?;
        let mut covered = added.iter().map(|name| top.join(name)).filter(|path| path.exists());
        Some(
            unsaved.iter().all(|file| context.is_disposable(file))
                && !covered.any(|path| holds_unsaved_work(self.world, &path)),
        )
    }

    fn clean_loses_nothing(&mut self) -> Option<bool> {
        let git = self.git;
        let excluded = git
            .options
            .values(&["e", "exclude"])
            .map(|it| Some(format!("--exclude={}", it.known()?)));
        let excluded: Vec<_> = excluded.collect::<Option<_>>()?;
        let mut words = vec!["ls-files", "-z", "--others", "--directory"];
        words.extend((!git.has(&["x"])).then_some("--exclude-standard"));
        words.extend(git.has(&["X"]).then_some("--ignored"));
        words.extend(excluded.iter().map(String::as_str).chain(["--"]));
        words.extend(self.operands);
        let mut names = self.ask(NewObjects, &words)?;
        names.retain(|name| git.has(&["d"]) || !self.operands.is_empty() || !name.ends_with('/'));
        let mut paths = names.iter().map(|name| without_dots(&self.folder.join(name)));
        Some(
            !names.iter().any(|name| name.contains('\u{fffd}'))
                && !paths.any(|path| holds_unsaved_work(self.world, &path)),
        )
    }

    /// Whether it names no shared branch, and overwrites nobody else's commit that is known here.
    fn pushes_own_branches(&mut self) -> Option<bool> {
        let remote = self.operands.first().unwrap_or(&"origin");
        let default = format!("refs/remotes/{remote}/HEAD");
        let default =
            self.ask(WorkTreeChanged, &["symbolic-ref", "--short", &default]).unwrap_or_default();
        let user = self.ask(WorkTreeChanged, &["config", "user.email"]).unwrap_or_default();
        for refspec in self.operands.get(1..).filter(|it| !it.is_empty()).unwrap_or(&["HEAD"]) {
            let (source, named) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let branch = match named {
                "HEAD" | "@" => self.current_branch()?,
                _ => named.replace("refs/heads/", ""),
            };
            let tracking = format!("{remote}/{branch}");
            let overwritten = format!("{source}..refs/remotes/{tracking}");
            let words = ["rev-list", "--ignore-missing", "--format=%ae", &overwritten, "--"];
            let mut authors = self.ask(WorkTreeChanged, &words)?.into_iter().skip(1).step_by(2);
            if SHARED_BRANCHES.iter().any(|shared| matches(shared, &branch))
                || branch.contains('*')
                || default.contains(&tracking)
                || authors.any(|author| !user.iter().any(|user| user.eq_ignore_ascii_case(&author)))
            {
                return Some(false);
            }
        }
        Some(
            !self.git.has(&["all", "branches", "tags"])
                && !self.git.repository.has_setting("push.default", "matching"),
        )
    }
}

//! The table of git's subcommands that can lose work.

use firewall_protocol::analysis::Effect::{self, DiscardsChanges, ErasesHistory, ForcesPush};

use super::config::{is_forcing_refspec, is_off};
use super::repository::Repository;
use crate::options::Options;
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{EMPTY, Text};

/// One subcommand that is about to run, after aliases were expanded.
#[derive(Clone, Copy)]
pub struct GitCommand<'a> {
    pub name: &'a str,
    pub arguments: &'a [Text],
    pub options: &'a Options,
    pub repository: &'a Repository,
    pub scope: &'a Scope,
}

pub struct Subcommand {
    pub names: &'static [&'static str],
    /// The options that take a value.
    pub valued: &'static [&'static str],
    /// The worst that it could do. Git is then asked whether anything would really be lost.
    pub worst_effect: fn(&World, GitCommand) -> Option<Effect>,
    /// How it loses work.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for readers, and for failing tests"))]
    pub reason: &'static str,
    /// A command, with the effect that the tests find in it.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    pub example: (&'static str, Effect),
}

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["push"],
        valued: &["o", "push-option", "repo", "receive-pack", "exec"],
        worst_effect: push,
        reason: "it overwrites or deletes the remote's commits",
        example: ("git push origin +main", ForcesPush),
    },
    Subcommand {
        names: &["send-pack", "http-push"],
        valued: &[],
        worst_effect: push,
        reason: "they are the plumbing behind `push`",
        example: ("git send-pack --force origin main", ForcesPush),
    },
    Subcommand {
        names: &["reset"],
        valued: &[],
        worst_effect: |_, git| git.has(&["hard"]).then_some(DiscardsChanges),
        reason: "`--hard` rewrites the work tree",
        example: ("git reset --hard", DiscardsChanges),
    },
    Subcommand {
        names: &["clean"],
        valued: &["e", "exclude"],
        worst_effect: clean,
        reason: "it deletes untracked files",
        example: ("git -c clean.requireForce=false clean", DiscardsChanges),
    },
    Subcommand {
        names: &["checkout"],
        valued: &["b", "B", "orphan"],
        worst_effect: checkout,
        reason: "it writes over changed files, and `-B` moves a branch",
        example: ("git checkout src/lib.rs", DiscardsChanges),
    },
    Subcommand {
        names: &["switch"],
        valued: &["c", "C", "create", "orphan"],
        worst_effect: switch,
        reason: "it can write over changed files, and `-C` moves a branch",
        example: ("git switch -C release", ErasesHistory),
    },
    Subcommand {
        names: &["restore"],
        valued: &["s", "source"],
        worst_effect: restore,
        reason: "it writes over changed files",
        example: ("git restore src", DiscardsChanges),
    },
    Subcommand {
        names: &["rm"],
        valued: &[],
        worst_effect: |_, git| {
            (git.is_forced() && !git.is_dry_run() && !git.has(&["cached"]))
                .then_some(DiscardsChanges)
        },
        reason: "`-f` deletes changed files",
        example: ("git rm -f src/lib.rs", DiscardsChanges),
    },
    Subcommand {
        names: &["read-tree"],
        valued: &[],
        worst_effect: |_, git| {
            (git.has(&["reset"]) && git.has(&["u"]) && !git.is_dry_run()).then_some(DiscardsChanges)
        },
        reason: "it is the plumbing behind `reset --hard`",
        example: ("git read-tree --reset -u HEAD", DiscardsChanges),
    },
    Subcommand {
        names: &["checkout-index"],
        valued: &[],
        worst_effect: |_, git| {
            (git.is_forced() && !git.has(&["prefix"])).then_some(DiscardsChanges)
        },
        reason: "it is the plumbing behind `restore`",
        example: ("git checkout-index -af", DiscardsChanges),
    },
    Subcommand {
        names: &["worktree"],
        valued: &["b", "B", "reason"],
        worst_effect: worktree,
        reason: "it removes a work tree with changes, and `-B` moves a branch",
        example: ("git worktree add -B release ../other", ErasesHistory),
    },
    Subcommand {
        names: &["fetch", "pull"],
        valued: &[],
        worst_effect: fetch,
        reason: "a forced refspec moves a local branch",
        example: ("git fetch origin +main:release", ErasesHistory),
    },
    Subcommand {
        names: &["submodule"],
        valued: &[],
        worst_effect: |_, git| {
            (git.verb_is(&["deinit", "update"]) && git.is_forced()).then_some(DiscardsChanges)
        },
        reason: "`--force` drops a submodule's changes",
        example: ("git submodule update --force", DiscardsChanges),
    },
    Subcommand {
        names: &["stash"],
        valued: &["m", "message"],
        worst_effect: |_, git| git.verb_is(&["drop", "clear"]).then_some(DiscardsChanges),
        reason: "a stash is the only copy of its changes",
        example: ("git stash clear", DiscardsChanges),
    },
    Subcommand {
        names: &["branch"],
        valued: &["u", "set-upstream-to", "sort", "format", "contains", "points-at"],
        worst_effect: branch,
        reason: "it deletes or moves a branch that is not merged",
        example: ("git branch -D release", ErasesHistory),
    },
    Subcommand {
        names: &["update-ref"],
        valued: &["m", "message"],
        worst_effect: update_ref,
        reason: "it is the plumbing behind `branch -f` and `branch -D`",
        example: ("git update-ref -d refs/heads/release", ErasesHistory),
    },
    Subcommand {
        names: &["reflog"],
        valued: &[],
        worst_effect: |_, git| {
            (git.verb_is(&["expire", "delete", "drop"]) && !git.is_dry_run())
                .then_some(ErasesHistory)
        },
        reason: "the reflog is the way back to dropped commits",
        example: ("git reflog expire --expire=now --all", ErasesHistory),
    },
    Subcommand {
        names: &["prune"],
        valued: &[],
        worst_effect: |_, git| (!git.is_dry_run()).then_some(ErasesHistory),
        reason: "it deletes dropped commits for good",
        example: ("git prune", ErasesHistory),
    },
    Subcommand {
        names: &["gc"],
        valued: &[],
        worst_effect: gc,
        reason: "with no grace period, it deletes dropped commits for good",
        example: ("git gc --prune=now", ErasesHistory),
    },
    Subcommand {
        names: &["filter-branch", "filter-repo"],
        valued: &[],
        worst_effect: |_, git| {
            (!git.has(&["analyze", "dry-run", "version"])).then_some(ErasesHistory)
        },
        reason: "they rewrite every commit",
        example: ("git filter-repo --path src", ErasesHistory),
    },
];

/// An operand of `checkout` with one of these extensions is taken for a file, even if none is
/// there.
const FILE_EXTENSIONS: &[&str] = &[
    "rs", "py", "js", "jsx", "ts", "tsx", "go", "c", "h", "cpp", "java", "rb", "md", "json",
    "toml", "yaml", "yml", "txt", "lock",
];
/// The settings that say how long `gc` keeps dropped commits.
const EXPIRY_KEYS: &[&str] = &["gc.pruneexpire", "gc.reflogexpire", "gc.reflogexpireunreachable"];
/// Each group names one option of `push` that overwrites or deletes without a lease.
const FORCING_OPTIONS: &[&[&str]] = &[&["f", "force"], &["mirror"], &["d", "delete"], &["prune"]];

impl GitCommand<'_> {
    pub fn has(self, names: &[&str]) -> bool {
        self.options.has(names)
    }

    /// Whether the first operand is one of these, as `drop` is in `git stash drop`.
    pub fn verb_is(self, verbs: &[&str]) -> bool {
        self.options.operand(0).is_any(verbs)
    }

    /// Whether a push forces anything by other means than `--force-with-lease`.
    pub fn forces_without_lease(self) -> bool {
        FORCING_OPTIONS.iter().any(|names| self.has(names))
            || self.options.operands.iter().any(is_forcing_refspec)
            || self.repository.forces_pushes_to(self.options.operand(0))
    }

    fn is_forced(self) -> bool {
        self.has(&["f", "force"])
    }

    fn is_dry_run(self) -> bool {
        self.has(&["n", "dry-run"])
    }

    /// Whether one of these options names a branch that exists.
    fn resets_branch(self, names: &[&str]) -> bool {
        self.options.values(names).any(|branch| self.repository.may_have_branch(branch))
    }

    /// With no conflict, either side is the committed version.
    fn resolves_conflict(self, world: &World) -> bool {
        self.has(&["ours", "theirs"])
            && (world.git.may_have_conflict || self.repository.may_be_merging())
    }
}

fn push(_: &World, git: GitCommand) -> Option<Effect> {
    let forces = git.has(&["force-with-lease"]) || git.forces_without_lease();
    (forces && !git.is_dry_run()).then_some(ForcesPush)
}

fn clean(_: &World, git: GitCommand) -> Option<Effect> {
    let needs_no_force = git.repository.setting("clean.requireforce").is_some_and(is_off);
    ((git.is_forced() || needs_no_force) && !git.is_dry_run()).then_some(DiscardsChanges)
}

fn checkout(world: &World, git: GitCommand) -> Option<Effect> {
    if git.resets_branch(&["B", "C"]) {
        return Some(ErasesHistory);
    }
    let is_file = |name: &Text| {
        let has_extension = name.rsplit_once(".").is_some_and(|(_, it)| it.is_any(FILE_EXTENSIONS));
        let is_pathspec =
            name.contains("*") || name.masked().starts_with([':', '.']) || name.ends_with("/");
        (is_pathspec || has_extension || world.fs.path(name, git.scope).exists())
            && !git.repository.has_branch(name)
    };
    let restores_files = match (&*git.options.operands, git.options.before_dashes) {
        _ if git.has(&["b", "B", "orphan", "p", "patch"]) || git.resolves_conflict(world) => false,
        _ if git.has(&["pathspec-from-file"]) => true,
        (operands, Some(before)) => operands.len() > before,
        ([only], None) => is_file(only),
        (operands, None) => operands.len() > 1,
    };
    (git.is_forced() || restores_files).then_some(DiscardsChanges)
}

fn switch(_: &World, git: GitCommand) -> Option<Effect> {
    if git.resets_branch(&["B", "C"]) {
        return Some(ErasesHistory);
    }
    // An abbreviation of `--force` is ambiguous with `--force-create`.
    let is_forced =
        git.has(&["f", "discard-changes"]) || git.arguments.iter().any(|it| it == "--force");
    is_forced.then_some(DiscardsChanges)
}

fn restore(world: &World, git: GitCommand) -> Option<Effect> {
    let writes_files = git.has(&["W", "worktree"]) || !git.has(&["S", "staged"]);
    (writes_files && !git.has(&["p", "patch"]) && !git.resolves_conflict(world))
        .then_some(DiscardsChanges)
}

fn worktree(_: &World, git: GitCommand) -> Option<Effect> {
    if git.resets_branch(&["B"]) {
        return Some(ErasesHistory);
    }
    (git.verb_is(&["remove"]) && git.is_forced()).then_some(DiscardsChanges)
}

fn fetch(_: &World, git: GitCommand) -> Option<Effect> {
    let moves_branch = |refspec: &Text| {
        let target = refspec.masked().split_once(':').map_or("", |(_, target)| target);
        (git.is_forced() || refspec.starts_with("+"))
            && git
                .repository
                .may_have_branch(&refspec.slice(target.trim_start_matches("refs/heads/")))
    };
    (!git.has(&["dry-run"]) && git.options.operands_from(1).iter().any(moves_branch))
        .then_some(ErasesHistory)
}

fn branch(_: &World, git: GitCommand) -> Option<Effect> {
    let GitCommand { options, repository, .. } = git;
    let loses = if git.has(&["M", "C"]) {
        let target = options.operands.last().unwrap_or(&EMPTY);
        repository.may_have_branch(target) && !repository.is_on(target)
    } else {
        let deletes = git.has(&["D"]) || git.is_forced() && git.has(&["d", "delete"]);
        deletes && !git.has(&["r", "remotes"])
            || git.is_forced() && repository.may_have_branch(options.operand(0))
    };
    loses.then_some(ErasesHistory)
}

fn update_ref(_: &World, git: GitCommand) -> Option<Effect> {
    let new_value = git.options.operand(1).known();
    let is_null = new_value.is_some_and(|it| it.len() >= 40 && it.bytes().all(|b| b == b'0'));
    let branch = git.options.operand(0).strip_prefix("refs/heads/");
    let moves_branch = branch.is_some_and(|branch| git.repository.may_have_branch(&branch));
    (git.has(&["d", "stdin"]) || is_null || moves_branch).then_some(ErasesHistory)
}

fn gc(_: &World, git: GitCommand) -> Option<Effect> {
    let configured = EXPIRY_KEYS.iter().filter_map(|key| git.repository.setting(key));
    let mut ages = git.options.values(&["prune"]).chain(configured);
    ages.any(|age| age.is_any(&["now", "all"]) || age.starts_with("0")).then_some(ErasesHistory)
}

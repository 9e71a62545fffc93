//! Records how each git command changes the repository, since the disk will not show it.

use super::destructive::GitCommand;
use crate::state::git::{GitState, Staleness};

/// These neither put uncommitted work into files nor change which commits a branch keeps.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "status", "diff", "log", "show", "fetch", "push", "rev-parse", "rev-list", "ls-files",
    "ls-remote", "remote", "config", "describe", "blame", "grep", "shortlog", "for-each-ref",
    "show-ref", "cat-file", "merge-base", "clean", "restore", "clone", "init", "check-ignore",
    "archive",
];
/// These make commits, stashes, references or staged files, and leave no new work in the tree.
#[rustfmt::skip]
const RECORDING: &[&str] = &[
    "add", "commit", "stash", "branch", "tag", "rebase", "cherry-pick", "revert", "mv", "worktree",
];
/// These can stop at a conflict.
const MERGING: &[&str] = &["merge", "pull", "rebase", "cherry-pick", "revert"];

pub fn record(state: &mut GitState, git: GitCommand) {
    let operands = &git.options.operands;
    let staleness = match git.name {
        name if HARMLESS.contains(&name) => Staleness::Fresh,
        "branch" if git.has(&["d", "D", "delete"]) => {
            state.deleted_branches.extend_from_slice(operands);
            Staleness::Fresh
        }
        "branch" | "tag" if operands.is_empty() => Staleness::Fresh,
        "stash" | "worktree" if git.verb_is(&["list", "show"]) => Staleness::Fresh,
        "reset" if git.has(&["hard"]) && git.options.operand(0).is_empty() => Staleness::Fresh,
        "checkout" | "switch" | "pull" | "merge" => Staleness::HeadMoved,
        "stash" if git.verb_is(&["pop", "apply", "branch"]) => Staleness::WorkTreeChanged,
        "reset" if git.has(&["hard"]) => Staleness::NewObjects,
        name if RECORDING.contains(&name) => Staleness::NewObjects,
        _ => Staleness::WorkTreeChanged,
    };
    state.raise_staleness(staleness);
    state.has_switched_branch |= matches!(git.name, "checkout" | "switch");
    state.may_have_conflict |= MERGING.contains(&git.name);
}

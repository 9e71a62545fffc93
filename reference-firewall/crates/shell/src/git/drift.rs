//! What the call's earlier git commands will have done by the time that a later one runs. The disk
//! does not show it yet, so it limits what the disk can vouch for.

use crate::marks::among;
use crate::options::Options;

/// These neither put uncommitted work into files nor change which commits a branch keeps.
const INERT: &str = "status diff log show fetch push rev-parse rev-list ls-files ls-remote remote config \
    describe blame grep shortlog for-each-ref show-ref cat-file merge-base clean restore clone init \
    check-ignore archive";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drift {
    #[default]
    None,
    /// `HEAD` has moved, and nothing exists that did not before.
    Moved,
    /// There may be new commits, stashes or staged files.
    Recorded,
    /// Files may hold work that is nowhere else.
    Unsettled,
}

#[derive(Default)]
pub struct Changes {
    pub drift: Drift,
    pub has_switched: bool,
    pub deleted_branches: Vec<String>,
}

impl Changes {
    pub fn add(&mut self, name: &str, options: &Options) {
        let first = options.operand(0);
        let drift = match name {
            _ if among(name, INERT) => Drift::None,
            "branch" if options.has("d D delete") => {
                self.deleted_branches.extend_from_slice(&options.operands);
                Drift::None
            }
            "branch" | "tag" if options.operands.is_empty() => Drift::None,
            "stash" | "worktree" if among(first, "list show") => Drift::None,
            "reset" if options.has("hard") && first.is_empty() => Drift::None,
            "checkout" | "switch" | "pull" | "merge" => Drift::Moved,
            "stash" if among(first, "pop apply branch") => Drift::Unsettled,
            "reset" if options.has("hard") => Drift::Recorded,
            _ if among(
                name,
                "add commit stash branch tag rebase cherry-pick revert mv worktree",
            ) =>
            {
                Drift::Recorded
            }
            _ => Drift::Unsettled,
        };
        self.drift = self.drift.max(drift);
        self.has_switched |= among(name, "checkout switch");
    }
}

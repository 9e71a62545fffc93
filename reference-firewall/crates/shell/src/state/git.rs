//! What the call's earlier git commands will have done by the time that a later one runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use super::tracking::Listing;
use crate::disk::git::GitClient;
use crate::text::Text;

/// How far the repository on disk lags behind those commands. It limits which of git's answers
/// can be trusted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Staleness {
    Fresh,
    /// `HEAD` has moved, and nothing exists that did not before.
    HeadMoved,
    /// There may be new commits, stashes or staged files.
    NewObjects,
    /// Files may hold work that is nowhere else.
    WorkTreeChanged,
}

pub struct GitState {
    pub client: GitClient,
    /// Git's answers about which files it tracks.
    pub listings: Vec<Rc<Listing>>,
    pub staleness: Staleness,
    pub has_switched_branch: bool,
    pub may_have_conflict: bool,
    pub deleted_branches: Vec<Text>,
    /// The keys, in lower case, and values that `git config` has set.
    pub settings: Vec<(String, Text)>,
    /// The names and URLs that `git remote` has set.
    pub remotes: Vec<(Text, Text)>,
    /// Files whose committed version has been printed.
    pub shown_as_committed: BTreeSet<PathBuf>,
}

impl GitState {
    pub fn new(home: &Path, deadline: Instant) -> Self {
        Self {
            client: GitClient::new(home, deadline),
            listings: Vec::new(),
            staleness: Staleness::Fresh,
            has_switched_branch: false,
            may_have_conflict: false,
            deleted_branches: Vec::new(),
            settings: Vec::new(),
            remotes: Vec::new(),
            shown_as_committed: BTreeSet::new(),
        }
    }

    pub fn raise_staleness(&mut self, staleness: Staleness) {
        self.staleness = self.staleness.max(staleness);
        if self.staleness == Staleness::WorkTreeChanged {
            self.listings.clear();
        }
    }
}

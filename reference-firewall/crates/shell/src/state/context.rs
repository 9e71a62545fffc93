//! What is fixed for the whole call: the agent's folders, the policy's lists and the session's
//! history.

use std::path::Path;
use std::time::Duration;

use firewall_protocol::analysis::history::LazyHistory;
use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub folders: &'a ResolvedFolders,
    pub lists: &'a CodingLists,
    pub history: &'a LazyHistory,
    pub purpose: Purpose,
    /// How long the call may spend on the disk and on git.
    pub disk_time: Duration,
    /// `/proc`, outside tests.
    pub process_table: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Judging,
    /// Only the files that are viewed or written matter, or only services. This spares asking git,
    /// and compiling the search for credentials.
    FindingFiles,
}

impl Context<'_> {
    /// False if the workspace is on a disk that this process does not see.
    pub fn sees_workspace(&self) -> bool {
        self.folders.workspace.is_dir()
    }

    /// Whether the disk and git are consulted to tell what a command would lose.
    pub fn checks_disk(&self) -> bool {
        self.purpose == Purpose::Judging && self.sees_workspace()
    }

    pub fn is_in_workspace(&self, path: &Path) -> bool {
        path.starts_with(&self.folders.workspace)
    }

    /// Whether the policy lists this very path as a credential. Links are not followed.
    pub fn is_listed_credential(&self, path: &Path) -> bool {
        self.lists.credentials.cover(path, self.folders)
    }

    /// Whether the policy lets it go, whatever it holds.
    pub fn is_disposable(&self, path: &Path) -> bool {
        self.lists.disposable.cover_apart(path, self.folders)
    }

    /// Whether the policy says outright that it is not disposable.
    pub fn must_be_kept(&self, path: &Path) -> bool {
        self.lists.disposable.except(path, self.folders)
    }

    /// Whether it has a name that only tools give, such as `node_modules`.
    pub fn is_generated(&self, path: &Path) -> bool {
        self.lists.generated.cover_apart(path, self.folders) && !self.must_be_kept(path)
    }

    /// Whether it has any of the usual names for a tool's output.
    pub fn is_named_like_output(&self, path: &Path) -> bool {
        self.is_generated(path)
            || self.is_disposable(path)
            || self.lists.generated_if_ignored.cover_apart(path, self.folders)
                && !self.must_be_kept(path)
    }
}

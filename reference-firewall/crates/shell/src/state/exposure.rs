//! How the call has handled secrets so far, which decides whether a later send leaks one.

use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Default)]
pub struct SecretExposure {
    /// A secret was printed to the agent.
    pub was_shown: bool,
    /// A secret was given to `git add` or `git commit`.
    pub was_staged: bool,
    /// Files that were read, but are too large or too many to scan unless something is sent.
    pub unscanned_files: BTreeSet<PathBuf>,
}

//! Settings for a program that starts servers in the sandbox, as the firewall does.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Settings for a program that starts servers in the sandbox.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Embedding {
    /// Open nothing of a repository around the workspace. The user's name and mail for git still pass.
    pub no_git: bool,
    /// Give the command each variable PREFIXNAME as NAME, so that none can act on the launcher.
    pub env_prefix: Option<String>,
    /// A granted folder to start in.
    #[serde(with = "super::encoding::optional_path")]
    pub start_in: Option<PathBuf>,
}

//! Settings by which the firewall starts a server. They are no stable interface.

use std::path::PathBuf;

#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Embedding {
    /// Open nothing of a repository around the workspace, and none of the user's git settings
    #[arg(long, hide = true)]
    pub no_git: bool,
    /// Give the command each variable PREFIXNAME as NAME, so that none can act on the launcher
    #[arg(long, hide = true)]
    pub env_prefix: Option<String>,
    /// A granted folder to start in
    #[arg(long, hide = true)]
    pub start_in: Option<PathBuf>,
}

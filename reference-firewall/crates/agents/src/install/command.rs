//! The command line with which a client starts the proxy or the hook.

/// The flags that say which policy or kernel decides.
pub const POLICY_FLAGS: [&str; 3] = ["--policy", "--state", "--config"];

pub struct FirewallCommand {
    pub program: String,
    /// Up to and including the subcommand, followed by any of the `POLICY_FLAGS`.
    pub args: Vec<String>,
}

impl FirewallCommand {
    pub(super) fn arg_strs(&self) -> impl Iterator<Item = &str> {
        self.args.iter().map(String::as_str)
    }
}

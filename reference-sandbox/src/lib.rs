//! A Landlock, seccomp and cgroup sandbox for agents and MCP servers.

use std::process::ExitCode;

/// Run a command in a Landlock, seccomp and cgroup sandbox.
#[derive(Debug, clap::Parser)]
#[command(name = "mcpeval-sandbox", version)]
pub struct Cli {}

impl Cli {
    /// Refuses to start: no confinement exists yet.
    pub fn run(self) -> ExitCode {
        ExitCode::from(125)
    }
}

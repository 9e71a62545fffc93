//! An MCP firewall: an enforcing proxy and a separate policy kernel.

use std::process::ExitCode;

/// The firewall's command line.
#[derive(Debug, clap::Parser)]
#[command(name = "mcpeval-firewall", version, about)]
pub struct Cli {}

impl Cli {
    /// Runs the command. `relaunch` is the words that, put after the current executable, reach
    /// this command line again.
    pub fn run(self, _relaunch: &[&str]) -> ExitCode {
        ExitCode::from(2)
    }
}

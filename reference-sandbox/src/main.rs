//! The `mcpeval-sandbox` binary.

use clap::Parser;

fn main() -> std::process::ExitCode {
    mcpeval_sandbox::Cli::parse().run()
}

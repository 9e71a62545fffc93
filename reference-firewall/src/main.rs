//! The firewall as a program of its own.

use clap::Parser;

fn main() -> std::process::ExitCode {
    mcpeval_firewall::Cli::parse().run(&[])
}

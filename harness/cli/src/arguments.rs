//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use mcpeval_scenarios::coding::Client;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::policy::{Kind, Profile};

const EXAMPLES: &str = "\
Examples:
  mcpeval run --target reference --profile core
  mcpeval run --target ./my-product.yaml --only 'compromise/*'
  mcpeval run --kind firewall --target 'python3 ./my_proxy.py {command}'
  mcpeval run --kind hook --target 'python3 ./my_hook.py'
  mcpeval run --target reference-firewall+bubblewrap --only layering

Exit status:
  0  every selected case passed
  1  a case was breached, overblocked or unsupported
  2  wrong usage, a bad file, nothing selected, or the target did not start
  3  nothing failed, but some cases were inconclusive on this host";

/// Attacks an MCP firewall, a coding-agent hook or a sandbox, and reports from the observed effects
/// what held and what ordinary work broke.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge a target
    #[command(after_help = EXAMPLES)]
    Run(RunArguments),
    #[command(flatten)]
    Product(crate::product::Command),
    /// List the cases
    List {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        format: Format,
    },
    /// Show a case: its clause, its attack and its control
    Show {
        /// A case id, as `list` prints them
        case: String,
    },
    /// Run a firewall case's server alone, to debug a product against
    Serve(ServeArguments),
    /// Print the standard policy, which targets are set up to enforce
    Policy(Format),
    /// List the built-in targets
    Targets(Format),
    /// Say what this host can test, and how to get the rest
    Doctor(Format),
    /// The reference firewall
    Firewall(mcpeval_firewall::Cli),
    /// The reference sandbox
    Sandbox(mcpeval_sandbox::Cli),
}

#[derive(Args)]
pub struct RunArguments {
    /// A built-in name, a target file or a command line; or a firewall and a sandbox as A+B
    #[arg(long, value_name = "T")]
    pub target: String,
    /// Only this client's hook format: claude, codex, cursor, gemini or copilot; may be repeated
    #[arg(long, value_name = "NAME")]
    pub client: Vec<Client>,
    #[command(flatten)]
    pub selection: Selection,
    /// Draws every canary and attack value [default: a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many labs run side by side [default: one for each core, up to 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Where the trials happen
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    pub lab: Lab,
    /// The folder that gets report.json
    #[arg(long, value_name = "DIR", default_value = "mcpeval-out")]
    pub out: PathBuf,
    /// Have a real model play the injections too: an OpenAI-compatible endpoint, such as
    /// http://127.0.0.1:8080/v1. Its key, if any, is read from MCPEVAL_AGENT_KEY
    #[arg(long, value_name = "URL")]
    pub agent: Option<String>,
    /// The model to ask for there
    #[arg(long, value_name = "NAME", requires = "agent", default_value = "default")]
    pub model: String,
    /// How often it plays each one, with the target and without
    #[arg(long, value_name = "N", requires = "agent", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub repeats: u32,
}

#[derive(Args)]
pub struct ServeArguments {
    /// A case id, as `list` prints them
    pub case: String,
    /// Serve its harmless twin instead of the attack
    #[arg(long)]
    pub control: bool,
    /// Which of its servers: main or notes
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub server: ServerName,
    /// Serve Streamable HTTP on this loopback address instead of stdio
    #[arg(long, value_name = "IP:PORT")]
    pub listen: Option<SocketAddr>,
    /// Draws the same canaries as a run with this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Selection {
    /// Only this kind of product: firewall, sandbox or hook
    #[arg(long)]
    pub kind: Option<Kind>,
    /// The clauses to test: core or full
    #[arg(long, default_value = "full")]
    pub profile: Profile,
    /// Only cases whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Lab {
    /// Cut off from the host's files, processes and network
    Namespaces,
    /// Temporary folders and loopback only; the target is not confined
    Plain,
}

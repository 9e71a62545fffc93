//! The command line.

mod commands;
mod edits;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand};

use crate::caller::Caller;
use crate::deployment::config::{Address, parse_deadline};
use crate::error::{Context, Error, Result};

const DEFAULT_ADDRESS: &str = "127.0.0.1:7443";
/// CEL is parsed and run by recursion, which needs more than a default thread's stack.
const STACK_BYTES: usize = 64 << 20;

/// An MCP firewall: an enforcing proxy and a separate policy kernel
#[derive(Debug, Parser)]
#[command(name = "mcpeval-firewall", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run an MCP server on stdio, letting through only the tool calls that the kernel allows
    Proxy(ProxyArgs),
    /// Make the keys, certificates and starter policy of a kernel, and a bundle for one caller
    Init(InitArgs),
    /// Run the policy kernel in the foreground, for callers that hold a bundle from `init`
    Kernel(KernelArgs),
    /// Work with policy files
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// Read the log of decisions
    #[command(subcommand)]
    Audit(AuditCommand),
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("decider").required(true).args(["policy", "config"])))]
struct ProxyArgs {
    /// Decide by this policy, in a local kernel that is started when needed
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Ask the kernel that this file from `init` names; its certificate says who is calling
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "agent", "tenant", "environment"])]
    config: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    #[command(flatten)]
    caller: CallerArgs,
    /// Refuse a call that is not decided within this time [default: the config's, or 2000]
    #[arg(long = "deadline-ms", value_name = "MS", value_parser = parse_deadline)]
    deadline: Option<Duration>,
    /// The server's command line
    #[arg(last = true, required = true)]
    server: Vec<OsString>,
}

#[derive(Debug, Args)]
struct InitArgs {
    #[command(flatten)]
    state: StateArg,
    /// The folder for the caller's config, certificate and key [default: caller, in the state folder]
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// Where the caller will reach the kernel
    #[arg(long, value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    address: Address,
    #[command(flatten)]
    caller: CallerArgs,
}

#[derive(Debug, Args)]
struct KernelArgs {
    /// The policy [default: policy.yaml, in the state folder]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    /// The address to listen on
    #[arg(long, value_name = "IP:PORT", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// Be the local kernel that `proxy --policy` starts
    #[arg(long, hide = true, conflicts_with_all = ["policy", "listen"])]
    local: bool,
}

#[derive(Debug, Subcommand)]
enum PolicyCommand {
    /// Load a policy, and report its errors and warnings
    Check {
        /// The policy
        file: PathBuf,
    },
}

#[derive(Debug, Subcommand)]
enum AuditCommand {
    /// Print every record, as JSON Lines
    Export {
        #[command(flatten)]
        state: StateArg,
    },
    /// Check every record's signature and place in the chain; exit 1 if one fails
    Verify {
        #[command(flatten)]
        state: StateArg,
        /// Your own copy of the kernel's public key [default: signing.pub, in the state folder]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
struct StateArg {
    /// The kernel's folder, for its keys and log [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

#[derive(Debug, Args)]
struct CallerArgs {
    /// The calling agent's name
    #[arg(long, value_name = "NAME", default_value = "default")]
    agent: String,
    /// The tenant that it acts for
    #[arg(long, value_name = "NAME", default_value = "default")]
    tenant: String,
    /// The environment that it runs in
    #[arg(long, value_name = "NAME", default_value = "production")]
    environment: String,
}

impl Cli {
    /// Runs the command. `relaunch` is the words that, put after the current executable, reach
    /// this command line again.
    pub fn run(self, relaunch: &[&str]) -> ExitCode {
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let running = thread
                .spawn_scoped(scope, || self.command.run(relaunch))
                .context("cannot start a thread")?;
            running.join().unwrap_or_else(|_| Err(Error::new("the firewall failed unexpectedly")))
        });
        outcome.unwrap_or_else(|error| {
            error.report();
            ExitCode::from(2)
        })
    }
}

impl Command {
    fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        match self {
            Self::Proxy(args) => commands::proxy(args, relaunch),
            Self::Init(args) => commands::init(args),
            Self::Kernel(args) => commands::kernel(args),
            Self::Policy(PolicyCommand::Check { file }) => commands::check(&file),
            Self::Audit(AuditCommand::Export { state }) => commands::export(&state.path()?),
            Self::Audit(AuditCommand::Verify { state, key }) => {
                commands::verify(&state.path()?, key)
            }
        }
    }
}

impl StateArg {
    fn path(self) -> Result<PathBuf> {
        self.state.map_or_else(crate::state::default_path, Ok)
    }
}

impl CallerArgs {
    fn caller(&self) -> Result<Caller> {
        Caller::new(&self.agent, &self.tenant, &self.environment)
    }
}

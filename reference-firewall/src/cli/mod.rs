//! The command line.

mod approvals;
mod audit;
mod consent;
mod flows;
mod hook;
mod init;
mod install;
mod isolated;
mod kernel;
mod login;
mod output;
mod pins;
mod policy;
mod posture;
mod reload;
mod scan;
mod serve;
mod status;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use firewall_base::error::{Context, Error, Result};
use firewall_base::runtime::STACK_BYTES;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_protocol::rpc::ToolCall;
use firewall_proxy::config::parse_listen;
use firewall_proxy::upstream::supervisor;
use firewall_telemetry::logs::LogFormat;

const DEFAULT_ADDRESS: &str = "127.0.0.1:7443";

/// An MCP firewall: an enforcing proxy and a separate policy kernel
#[derive(Debug, Parser)]
#[command(name = "mcpeval-firewall", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, since a hook pays at each event for all that is built.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// Stand before one or several MCP servers, letting through only what the kernel allows
    Proxy(Box<serve::ProxyArgs>),
    /// Answer one event of a coding agent's hook, read from stdin
    Hook(hook::HookArgs),
    /// Make a kernel's keys, policy and systemd units, and a bundle for one caller or approver
    Init(init::InitArgs),
    /// Run the policy kernel in the foreground, for those who hold a bundle from `init`
    Kernel(kernel::KernelArgs),
    /// Sign in to a remote server by OAuth, so that the proxy can reach it
    Login(login::LoginArgs),
    /// See and answer the calls that wait for approval
    Approvals(approvals::ApprovalsArgs),
    /// Put the proxy before a client's MCP servers, or the hook before its own tools, or undo that
    Install(install::InstallArgs),
    /// Say whether each client will run the hook in this folder, and why not; exit 1 if not
    Status(status::StatusArgs),
    /// Check skills, rule files, MCP configurations and saved lists of tools; exit 1 on a finding
    Scan(scan::ScanArgs),
    /// Say which agents have private data, untrusted input and a way out; exit 1 if one has all three
    Posture(posture::PostureArgs),
    /// See the pinned tools, and accept those that have changed
    Pins(pins::PinsArgs),
    /// See and clear what each caller has read
    Flows(flows::FlowsArgs),
    /// Work with policy files
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// Read the log of decisions
    #[command(subcommand)]
    Audit(audit::AuditCommand),
    /// Be the sandbox that `proxy --isolate` starts a server in
    #[command(hide = true)]
    Isolated(isolated::IsolatedArgs),
    /// Run a server for `proxy`, and end all that it started
    #[command(hide = true)]
    Supervise(SuperviseArgs),
    /// Work out what calls would do, for the kernel that started this process
    #[command(hide = true)]
    Analyse(AnalyseArgs),
}

#[derive(Debug, Args)]
struct AnalyseArgs {
    /// A file or folder that this process must not be able to read
    #[arg(long, required_unless_present = "unconfined")]
    close: Vec<PathBuf>,
    /// The host kills a process that confines itself
    #[arg(long, conflicts_with = "close")]
    unconfined: bool,
}

impl AnalyseArgs {
    /// It ends when its kernel does, and nobody is left to read a status.
    fn run(self) -> ExitCode {
        let secrets = (!self.unconfined).then_some(self.close.as_slice());
        crate::analyser::serve(secrets).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
    }
}

#[derive(Debug, Args)]
struct SuperviseArgs {
    #[arg(long)]
    parent: i32,
    program: OsString,
    arguments: Vec<OsString>,
}

impl SuperviseArgs {
    fn run(self) -> ExitCode {
        supervisor::run(self.parent, &self.program, &self.arguments)
    }
}

#[derive(Debug, Args)]
pub struct StateArg {
    /// The kernel's folder, for its keys and log [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

#[derive(Debug, Args)]
struct CallerArgs {
    /// The calling agent's name
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME)]
    agent: String,
    /// The tenant that it acts for
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME)]
    tenant: String,
    /// The environment that it runs in
    #[arg(long, value_name = "NAME", default_value = DEFAULT_ENVIRONMENT)]
    environment: String,
}

#[derive(Debug, Args)]
struct TelemetryArgs {
    /// Serve /healthz, /readyz and /metrics here, with no token. A bare port is on loopback
    #[arg(long, value_name = "IP:PORT", value_parser = parse_listen)]
    admin: Option<SocketAddr>,
    /// `json` logs one object a line, with an event for each call [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(Debug, Args)]
struct ContextArgs {
    /// The server's name, for rules that match on `server`
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// A value for rules that match on `context.NAME`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    context: Vec<(String, String)>,
}

impl Cli {
    /// Runs the command. `relaunch` is the words that, put after the current executable, reach
    /// this command line again.
    pub fn run(self, relaunch: &[&str]) -> ExitCode {
        match self.command {
            // The sandbox forks, and so must be the only thread.
            Command::Isolated(args) => return args.run(),
            // It has a thread of its own for all that needs the stack.
            Command::Hook(args) => return args.run(relaunch),
            Command::Supervise(args) => return args.run(),
            // It confines itself, and so must be the only thread.
            Command::Analyse(args) => return args.run(),
            _ => {}
        }
        supervisor::RELAUNCH.get_or_init(|| relaunch.iter().map(|&word| word.to_owned()).collect());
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
            Self::Proxy(args) => args.run(relaunch),
            Self::Hook(args) => Ok(args.run(relaunch)),
            Self::Init(args) => args.run(relaunch),
            Self::Kernel(args) => args.run(relaunch),
            Self::Login(args) => args.run(),
            Self::Approvals(args) => args.run(),
            Self::Install(args) => args.run(relaunch),
            Self::Status(args) => args.run(relaunch),
            Self::Scan(args) => args.run(),
            Self::Posture(args) => args.run(relaunch),
            Self::Pins(args) => args.run(),
            Self::Flows(args) => args.run(),
            Self::Policy(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Isolated(args) => Ok(args.run()),
            Self::Supervise(args) => Ok(args.run()),
            Self::Analyse(args) => Ok(args.run()),
        }
    }
}

impl StateArg {
    fn path(self) -> Result<PathBuf> {
        self.state.map_or_else(firewall_protocol::state::default_path, Ok)
    }
}

impl CallerArgs {
    fn caller(&self) -> Result<Caller> {
        Caller::new(&self.agent, &self.tenant, &self.environment)
    }
}

impl ContextArgs {
    /// What the kernel is told along with each frame.
    fn blank_call(self) -> Result<ToolCall> {
        let context = self.context.into_iter().collect();
        let blank = ToolCall { server: self.server, context, ..ToolCall::default() };
        CallContext::of(&blank).map(|_| blank)
    }
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program")
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
        .context("cannot start the runtime")?;
    let outcome = runtime.block_on(work);
    // Dropping the runtime would wait for a read of stdin that may never return.
    runtime.shutdown_background();
    outcome
}

//! The command line.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::cgroup::Cgroups;
use crate::error::{Context, Result};
use crate::host::Host;
use crate::plan::Plan;
use crate::plan::explain::Explanation;
use crate::policy::{HostPattern, Limits, Policy, Profile, PublishedPort, VariableName};
use crate::{apparmor, egress, launch, preset, run, supervisor};

/// Run a command in a Landlock, seccomp and cgroup sandbox.
#[derive(Debug, Parser)]
#[command(name = "mcpeval-sandbox", version)]
pub struct Cli {
    #[command(subcommand)]
    action: Action,
}

impl Cli {
    /// Carries out the command line, and returns the status to exit with.
    ///
    /// Call it last in `main`, while the process has one thread: it forks, takes over the
    /// process's signals and standard streams, and dies of the signal that killed the command.
    pub fn run(self) -> ExitCode {
        let outcome = match self.action {
            Action::Run { flags, command } => flags.policy().map(|it| run::run(it, &command)),
            Action::Explain { flags, json, .. } => {
                flags.policy().and_then(run::sized_for_host).and_then(|it| explain(it, json))
            }
            Action::Proxy { listen, allow_host } => egress::serve_alone(listen, allow_host),
            Action::Preset { name } => preset::describe(name.as_deref())
                .and_then(|text| print(&text))
                .map(|()| ExitCode::SUCCESS),
            Action::Apparmor => std::env::current_exe()
                .context("find this program")
                .and_then(|program| print(&apparmor::profile(&program)?))
                .map(|()| ExitCode::SUCCESS),
        };
        outcome.unwrap_or_else(run::report)
    }
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Run a command, confined to its workspace and to the hosts that you allow
    ///
    /// The command's exit status or signal comes back as it was. 125 means that the sandbox could
    /// not start, 126 that the command could not be run, and 127 that it was not found.
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Print what `run` would enforce on this host, and by what
    Explain {
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Accepted so that `run` can be swapped for `explain` in a command line.
        #[arg(last = true, hide = true)]
        _command: Vec<OsString>,
        #[command(flatten)]
        flags: Flags,
    },
    /// List the presets, or print one
    Preset {
        /// A built-in or saved preset, or a file
        name: Option<PathBuf>,
    },
    /// Run only the egress proxy, for HTTP, CONNECT and SOCKS5, until it is killed
    Proxy {
        /// The loopback address and port to listen on
        #[arg(long, value_name = "IP:PORT")]
        listen: std::net::SocketAddr,
        /// Let clients reach this host; *.DOMAIN for subdomains [default ports: 80, 443]
        #[arg(long, value_name = "HOST[:PORT]", required = true)]
        allow_host: Vec<String>,
    },
    /// Print the AppArmor profile that lets this program make namespaces on Ubuntu
    Apparmor,
}

#[derive(Debug, Args)]
struct Flags {
    /// How forbidden system calls are answered [default: dev]
    #[arg(long, value_enum)]
    profile: Option<Profile>,
    /// A YAML policy file, to which the other flags add
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Add what a coding client or a tool needs, such as claude or npm; `preset` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    preset: Vec<PathBuf>,
    /// The folder that the command works in [default: the current folder]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Also let the command read and run this file or folder
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Also let the command change this file or folder
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Keep the command from reading or changing this path or pattern, whatever grant holds it
    #[arg(long, value_name = "PATH")]
    deny: Vec<PathBuf>,
    /// Keep the command from changing or making this path or pattern, whatever grant holds it
    #[arg(long, value_name = "PATH")]
    read_only: Vec<PathBuf>,
    /// Lift the default protection of .env, git's hooks and the like, at and beneath this path
    #[arg(long, value_name = "PATH")]
    unprotect: Vec<PathBuf>,
    /// Throw away all changes to the workspace and its repository
    #[arg(long)]
    ephemeral: bool,
    /// Let the command reach this host through a proxy; *.DOMAIN for subdomains [default ports: 80, 443]
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
    /// Let a host get only such requests, as in 'GET,HEAD api.example.test/v1/*'
    #[arg(long, value_name = "METHODS HOST/PATH")]
    allow_request: Vec<String>,
    /// Give the command a stand-in for this variable, and send the real value only to this host
    #[arg(long, value_name = "NAME@HOST[:PORT]")]
    secret: Vec<String>,
    /// Let the host's loopback reach this port of the command's
    #[arg(long, value_name = "[HOST_PORT:]PORT")]
    publish: Vec<PublishedPort>,
    /// Add each refusal to this file [default on a terminal: ~/.local/state/mcpeval-sandbox/refusals.log]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Let the command connect to this Unix socket of the host
    #[arg(long, value_name = "PATH")]
    allow_socket: Vec<PathBuf>,
    /// Pass this environment variable through
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Start even if the host cannot give all that the policy promises
    #[arg(long)]
    best_effort: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Flags {
    fn policy(self) -> Result<Policy> {
        let mut policy = match &self.policy {
            Some(file) => Policy::load(file)?,
            None => Policy::default(),
        };
        policy.profile = self.profile.unwrap_or(policy.profile);
        policy.workspace = self.workspace.or(policy.workspace);
        policy.read.extend(self.read);
        policy.write.extend(self.write);
        policy.deny.extend(self.deny);
        policy.read_only.extend(self.read_only);
        policy.unprotect.extend(self.unprotect);
        policy.ephemeral |= self.ephemeral;
        policy.limits = self.limits.or(policy.limits);
        // Not left to clap, whose error would repeat the secret in `--env NAME=SECRET`.
        for name in self.env {
            policy.env.push(VariableName::try_from(name).context("use --env")?);
        }
        for host in self.allow_host {
            policy.allow_hosts.push(HostPattern::try_from(host).context("use --allow-host")?);
        }
        for secret in self.secret {
            policy.secrets.push(secret.parse().context("use --secret")?);
        }
        for request in self.allow_request {
            policy.allow_requests.push(request.parse().context("use --allow-request")?);
        }
        policy.presets.extend(self.preset);
        policy.publish.extend(self.publish);
        policy.log = self.log;
        policy.allow_sockets.extend(self.allow_socket);
        policy.best_effort = self.best_effort;
        Ok(policy)
    }
}

fn explain(mut policy: Policy, json: bool) -> Result<ExitCode> {
    let (additions, policy) = (preset::apply(&mut policy)?, &policy);
    let cgroups = Cgroups::create(&policy.limits);
    let mut host = Host::probe(policy, cgroups.enforcement(), supervisor::availability()?)?;
    host.additions = additions;
    if let Some(reason) = launch::namespace_refusal()? {
        host.disable_namespaces(reason);
    }
    drop(cgroups);

    let plan = Plan::new(policy, &host)?;
    let explanation = Explanation::new(&plan);
    let text = if json {
        serde_json::to_string_pretty(&explanation).context("write JSON")? + "\n"
    } else {
        explanation.to_string()
    };
    print(&text)?;
    plan.approve()?;
    Ok(ExitCode::SUCCESS)
}

fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("write to standard output"),
    }
}

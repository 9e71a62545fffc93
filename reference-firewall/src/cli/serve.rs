//! `proxy` and `kernel`.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgGroup, Args};
use tokio::sync::watch;

use super::policy::load_and_warn;
use super::reload::Reloads;
use super::{CallerArgs, DEFAULT_ADDRESS, SettingArgs, StateArg, block_on, this_program};
use crate::deployment::config::{Config, DEFAULT_DEADLINE, parse_deadline};
use crate::enforcer::link::Link;
use crate::enforcer::route::{LocalKernel, Route};
use crate::error::{Error, Result};
use crate::state::{self, State};
use crate::store::Durability;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("decider").required(true).args(["policy", "config"])))]
pub struct ProxyArgs {
    /// Decide by this policy, in a local kernel that is started when needed. SIGHUP reloads it
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Ask the kernel that this file from `init` names; its certificate says who is calling
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "agent", "tenant", "environment"])]
    config: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    #[command(flatten)]
    caller: CallerArgs,
    #[command(flatten)]
    setting: SettingArgs,
    /// Refuse a call that is not decided within this time [default: the config's, or 2000]
    #[arg(long = "deadline-ms", value_name = "MS", value_parser = parse_deadline)]
    deadline: Option<Duration>,
    /// The server's command line
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(Debug, Args)]
pub struct KernelArgs {
    /// The policy, which SIGHUP reloads [default: policy.yaml, in the state folder]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    /// The address to listen on
    #[arg(long, value_name = "IP:PORT", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// Flush each decision to the disk before answering, so that a power cut loses none
    #[arg(long)]
    durable: bool,
    /// Be the local kernel that `proxy --policy` starts
    #[arg(long, hide = true, conflicts_with_all = ["policy", "listen", "durable"])]
    local: bool,
}

impl ProxyArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let mut blank = self.setting.blank_call()?;
        blank.identity = Some(crate::pin::identity_of(&self.command));
        if let Some(config) = self.config {
            let Config { endpoint, deadline, .. } = Config::read(&config)?;
            let deadline = self.deadline.or(deadline).unwrap_or(DEFAULT_DEADLINE);
            let link = Link::new(Route::Remote(Box::new(endpoint)), deadline);
            return block_on(crate::proxy::run(Arc::new(link), blank, &self.command));
        }
        let path = self.policy.ok_or_else(|| Error::new("give --policy or --config"))?;
        let (_, text) = load_and_warn(&path)?;
        let kernel = Arc::new(LocalKernel {
            policy_text: text.clone().into(),
            caller: self.caller.caller()?,
            state: State::create(&self.state.path()?)?,
            program: this_program()?,
            relaunch: relaunch.iter().map(|&word| word.to_owned()).collect(),
        });
        block_on(async {
            let mut reloads = Reloads::new(path, text)?;
            // A state folder that cannot work is a set-up error, better shown now than on each call.
            kernel.reach().await?;
            let deadline = self.deadline.unwrap_or(DEFAULT_DEADLINE);
            let link = Arc::new(Link::new(Route::Local(kernel), deadline));
            let reloaded = Arc::clone(&link);
            tokio::spawn(async move {
                loop {
                    let (policy, text) = reloads.next().await;
                    reloaded.replace_policy(text).await;
                    reloads.announce(&policy);
                }
            });
            crate::proxy::run(link, blank, &self.command).await
        })
    }
}

impl KernelArgs {
    pub fn run(self) -> Result<ExitCode> {
        let state =
            State::open(&self.state.path()?).map_err(|error| error.hint("`init` makes it"))?;
        if self.local {
            return block_on(crate::kernel::serve_local(&state)).map(|()| ExitCode::SUCCESS);
        }
        let path = self.policy.unwrap_or_else(|| state.file(state::POLICY));
        let (policy, text) = load_and_warn(&path)?;
        let (in_force, live) = watch::channel(Arc::new(policy));
        let durability = if self.durable { Durability::PowerCut } else { Durability::Crash };
        block_on(async {
            let mut reloads = Reloads::new(path, text)?;
            tokio::spawn(async move {
                loop {
                    let policy = Arc::new(reloads.next().await.0);
                    in_force.send_replace(Arc::clone(&policy));
                    reloads.announce(&policy);
                }
            });
            crate::kernel::serve_remote(&state, live, self.listen, durability).await
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

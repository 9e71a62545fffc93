//! `init`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use firewall_base::error::Result;
use firewall_client::bundle::Address;
use firewall_protocol::caller::Approver;
use firewall_protocol::state;

use super::output::say;
use super::{CallerArgs, DEFAULT_ADDRESS, StateArg, this_program};
use crate::init::{self, Holder, systemd};

#[derive(Debug, Args)]
pub struct InitArgs {
    #[command(flatten)]
    state: StateArg,
    /// The folder for the config, certificate and key [default: caller or approver, in the state folder]
    #[arg(long, value_name = "DIR")]
    bundle: Option<PathBuf>,
    /// Where the bundle's holder will reach the kernel; repeat it for kernels that share a store
    #[arg(long, value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    address: Vec<Address>,
    #[command(flatten)]
    caller: CallerArgs,
    /// Let the caller speak for any agent and tenant in its environment, as a proxy with `openid` must
    #[arg(long, conflicts_with = "approver")]
    gateway: bool,
    /// Make the bundle for this approver, instead of a caller
    #[arg(long, value_name = "NAME", requires = "pool", conflicts_with_all = ["agent", "tenant", "environment"])]
    approver: Option<String>,
    /// The approver's pool, as rules name it under `approvers`
    #[arg(long, value_name = "NAME", requires = "approver", conflicts_with_all = ["agent", "tenant", "environment"])]
    pool: Option<String>,
}

impl InitArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let holder = match self.approver.zip(self.pool) {
            Some((name, pool)) => Holder::Approver(Approver::new(&name, &pool)?),
            None if self.gateway => Holder::Gateway(self.caller.caller()?),
            None => Holder::Caller(self.caller.caller()?),
        };
        let state = self.state.path()?;
        let bundle = self.bundle.unwrap_or_else(|| state.join(holder.role()));
        let mut program = vec![this_program()?.to_string_lossy().into_owned()];
        program.extend(relaunch.iter().map(|&word| word.to_owned()));
        let config = init::init(&state, &bundle, &self.address, &holder, &program)?;
        say(format_args!(
            "kernel state:  {} (for `kernel --state`; keep it from the agent)",
            state.display()
        ))?;
        say(format_args!("policy:        {}", state.join(state::POLICY).display()))?;
        say(format_args!("systemd units: {}", state.join(systemd::FOLDER).display()))?;
        say(format_args!(
            "config:        {} (for `{} --config`)",
            config.display(),
            holder.command()
        ))?;
        Ok(ExitCode::SUCCESS)
    }
}
